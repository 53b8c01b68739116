"""What student code may use. `docs/isolation.md` gives the same figures to users."""

MB = 1 << 20

CPU_SECONDS = 4.0  # for one call or one statement
IDLE_SECONDS = 4.0  # asleep or blocked; waiting for a free core does not count
HURRIED_IDLE_SECONDS = 0.1  # in place of that, for a call that decides no check
HURRIED_LAPS = 1000  # of one loop, in such a call
BULK_SECONDS = 0.5  # in place of the first two, for several calls at once; passing it only has them made singly
INTERRUPT_SECONDS = 4.0  # for a notebook's cell to end, once the course's timeout has interrupted it
WALL_SECONDS = 300.0  # the backstop: reaching it is the machine's fault
MEMORY = 400 * MB
ADDRESS_SPACE = 1024 * MB  # on top of the warm process
FILE_SIZE = 16 * MB
OPEN_FILES = 32
SCRATCH_SIZE = 64 * MB
SCRATCH_FILES = 200
NOTEBOOK_SCALE = 5  # a whole notebook of an nbgrader assignment gets so many times each of these six
