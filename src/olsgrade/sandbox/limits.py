"""The time, memory and files that student code may use. `docs/isolation.md` gives the same figures to users."""

MB = 1 << 20

# The time for one call or one statement. Idle time is spent asleep or blocked. Waiting for a free core does not count.
CPU_SECONDS = 4.0
IDLE_SECONDS = 4.0
# A call is hurried if it is likely to hang and decides no check.
HURRIED_IDLE_SECONDS = 0.1  # in place of IDLE_SECONDS
HURRIED_LAPS = 1000  # how often one loop may go round
# The CPU time, and the idle time, for a batch of calls. If a batch takes longer, its calls are only made one by one.
BULK_SECONDS = 0.5
INTERRUPT_SECONDS = 4.0  # for a notebook's cell to end, once the course's timeout has interrupted it
WALL_SECONDS = 300.0  # by the clock. Reaching this backstop is the machine's fault, and never the student's

MEMORY = 400 * MB
ADDRESS_SPACE = 1024 * MB  # on top of what the loaded libraries take
FILE_SIZE = 16 * MB
OPEN_FILES = 32
SCRATCH_SIZE = 64 * MB  # of the one folder that student code may write to
SCRATCH_FILES = 200
NOTEBOOK_SCALE = 5  # the six limits above are multiplied by this for a whole notebook of an nbgrader assignment
