"""Lets the grader call a student's function, which runs in another process in the sandbox.

The function's code is loaded on its first call, and again in a new process if the old one has died. A *stand-in* is a
right function of ours that takes the place of a student's wrong answer to an earlier exercise. It runs in the grader,
and the student's process asks for its results. `StoppedError` means that the student's code hung, crashed or passed one
of the sandbox's limits, and its `what_happened` says which.
"""

import contextlib
import posixpath
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from olsgrade.common.messages import Message, message
from olsgrade.grading.case import Case
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.student import Caller, identity_of
from olsgrade.grading.suites.suite import Check, steps_of
from olsgrade.sandbox import limits, wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import Process, SandboxError, StoppedError

MAX_RESTARTS = 3  # how often to start again after a statement or cell hangs or crashes the process
MAX_LOADING_SECONDS = 60
LOADING_PASSES = 2
BATCH_SIZE = 48  # the most requests that are sent to the process at once

# The largest arguments that a stand-in takes. An integer may be a number of steps.
MAX_STAND_IN_SHAPE = (2000, 100)
MAX_STAND_IN_INTEGER = 1000
PATH_SIGNS = re.compile(r"[/\\:~]|\.\.")  # as in `/etc`, `a\b`, `C:`, `~` and `..`

# Takes a call by the student's code, and returns our function with the call to make of it.
StandIn = Callable[[wire.Call], tuple[Caller, wire.Call]]


@dataclass(frozen=True)
class FunctionSetup:
    """All that is set up in the student's process before their function is called."""

    program: list[Statement]  # the statements to run, which define the function
    primers: list[wire.Call]  # calls to make once after that, for the global variables that they set
    stand_ins: Mapping[str, StandIn]  # by the name of the function
    begin: wire.Begin  # the first request, which empties the namespace
    afresh: bool = False  # the program is loaded again for each call

    @property
    def key(self) -> object:
        """A hashable value that is equal for two set-ups of one answer if they would run it in the same way."""
        return (
            tuple(self.program),
            self.begin.stand_ins,  # their names
            self.begin.own_form,  # whether they return their results in the form that the student's functions use
            self.begin.imitates_old_libraries,
            self.afresh,
        )


class StudentProcess:
    """One student's process, which is kept from exercise to exercise, and what has gone wrong in it so far."""

    def __init__(self, sandbox: Sandbox, data: Mapping[str, bytes] | None = None) -> None:
        """Start nothing yet. `data` has the assignment's data files, by name."""
        self.sandbox = sandbox
        self.data = data or {}
        self.process: Process | None = None  # None while none is running
        self.loaded_function: RemoteFunction | None = None  # the one whose code the process now holds
        self.has_older_libraries = False  # the process imitates older libraries, which cannot be undone
        # The statements that hung or crashed, each with the message that says how. They are not run again.
        self.fatal_statements: dict[Statement, Message] = {}
        self.hung: set[str] = set()  # the exercises whose calls hung or crashed
        self.loading_seconds = 0.0  # spent on running the notebook's statements, in all

    @property
    def is_overtaxed(self) -> bool:
        """Whether loading the student's code has hung or crashed too often, or taken too long, to try any extra run."""
        return len(self.fatal_statements) >= MAX_RESTARTS or self.loading_seconds > MAX_LOADING_SECONDS

    def start(self) -> None:
        """Start a clean process, and put the data files in its folder."""
        self.process = self.sandbox.start()
        self.loaded_function = None
        for name, content in self.data.items():
            reply = self.process.request(wire.DataFile(name, content), no_stand_in)
            if error := reply.raised:
                raise SandboxError(f"the data file {name} could not be put in the sandbox: {error.message}")

    def unload_code(self) -> None:
        """Make the next call load its code again, in the same process."""
        self.loaded_function = None

    def discard(self) -> None:
        """End the process. The next call starts a new one."""
        self.sandbox.stop()
        self.process = None
        self.loaded_function = None


class RemoteFunction:
    """A student's function in the sandbox. Call it with a request, such as a `wire.Call`, to get the reply."""

    def __init__(self, student_process: StudentProcess, setup: FunctionSetup) -> None:
        self.student_process = student_process
        self.setup = setup
        self._loading_errors: dict[Statement, wire.Raised] = {}  # what statements raised at the last loading
        self._loading_stops: list[Message] = []  # how each loading that hung or crashed came to its end

    def __call__(self, request: wire.Payload) -> wire.Reply:
        """Load the function's code if need be, send the request, and return the reply.

        Raise `StoppedError` if the request hangs or crashes, or if loading the code has done so too often.
        """
        if self.setup.afresh and isinstance(request, wire.Call | wire.Calls):
            self.student_process.unload_code()
        while self.student_process.loaded_function is not self:  # a loading that hangs or crashes is tried again
            if len(self._loading_stops) >= MAX_RESTARTS:
                raise StoppedError(self._loading_stops[0])
            start = time.monotonic()
            self._load()
            self.student_process.loading_seconds += time.monotonic() - start
        reply = self._request(request)
        # In a call that is marked `hurried`, a loop raises an exception after `HURRIED_LAPS` laps. Report it as a hang.
        if reply.raised and reply.raised.is_endless_loop:
            raise StoppedError(message("stopped.looping", laps=limits.HURRIED_LAPS))
        return reply

    def with_setup(self, **changes: Any) -> "RemoteFunction":
        """Return the same function in the same process, with these parts of its set-up changed."""
        return RemoteFunction(self.student_process, replace(self.setup, **changes))

    def causes(self, raised: wire.Raised) -> list[wire.Raised]:
        """Return the errors from loading the code that led to this NameError, the nearest cause first.

        Say that `import scipy` failed, so `solve = scipy.linalg.solve` failed, and so the function lacks `solve`. The
        list then has the assignment's error and the import's. If `raised` is no NameError, the list is empty.
        """
        if "NameError" not in raised.types:
            return []
        causes = []
        to_explain = raised
        for statement, error in reversed(self._loading_errors.items()):  # the latest first
            # A NameError's message is like "name 'tol' is not defined".
            sets_missing_name = any(f"'{name}'" in to_explain.message for name in statement.binds)
            if sets_missing_name or statement.is_blanket_import:  # `from x import *` might have set any name
                causes.append(error)
                to_explain = error
        return causes

    def _load(self) -> None:
        """Run the statements that define the function in an empty namespace, and note that it is now loaded.

        A statement that raises an error is noted, and the rest still run. If one hangs or crashes, note that and return
        with nothing loaded. The next try leaves it out.
        """
        self._begin()
        self._loading_errors = {}
        pending = [
            statement for statement in self.setup.program if statement not in self.student_process.fatal_statements
        ]
        for _ in range(LOADING_PASSES):
            for statement in pending:
                self._loading_errors.pop(statement, None)  # its error from the pass before
                try:
                    reply = self._request(wire.Run(statement.cell_number, statement.line, statement.source))
                except StoppedError as stop:
                    self.student_process.fatal_statements[statement] = stop.what_happened
                    self._loading_stops.append(stop.what_happened)
                    return
                if reply.raised:
                    self._loading_errors[statement] = reply.raised
            # A statement that lacked a name gets another turn, in case the cells were put out of order.
            pending = [statement for statement, error in self._loading_errors.items() if "NameError" in error.types]
        for call in self.setup.primers:  # calls of earlier answers that set a global which this one may need
            self._request(call)
        self.student_process.loaded_function = self

    def _begin(self) -> None:
        """Make sure that a process is running, and empty its namespace.

        A run may imitate older versions of NumPy and Matplotlib. That cannot be undone, so such a run gets a new
        process, and so does the run after it.
        """
        wants_older_libraries = self.setup.begin.imitates_old_libraries
        if wants_older_libraries or self.student_process.has_older_libraries:
            self.student_process.discard()
        self.student_process.has_older_libraries = wants_older_libraries
        if self.student_process.process is None:
            self.student_process.start()
        error = self._request(self.setup.begin).raised
        if error and wants_older_libraries:  # no student's code has run in this new process, so the fault is ours
            raise SandboxError(f"the older libraries could not be imitated: {error.message}")

    def _request(self, request: wire.Payload) -> wire.Reply:
        """Send one request to the running process and return its reply. On a `StoppedError`, end the process too."""
        assert self.student_process.process
        try:
            # The lambda answers any call of a stand-in that the student's code makes in the meantime.
            return self.student_process.process.request(request, lambda call: self._ask_stand_in(call, request))
        except StoppedError:
            self.student_process.sandbox.ensure_healthy()  # raises `SandboxError` if the fault was ours
            self.student_process.discard()
            raise

    def _ask_stand_in(self, call: wire.Call, running_request: wire.Payload) -> wire.Reply:
        """Return a stand-in's reply to a call that the student's code makes while it works on `running_request`.

        The reply is a ValueError if there is no such stand-in, or if an argument could harm the grader.
        """
        if call.function in self.setup.stand_ins:
            stand_in = self.setup.stand_ins[call.function]
            our_function, our_call = stand_in(call)  # `our_call` has the student's arguments, all by position
            # We trust what we gave the student ourselves: the names of the data files, and the test case's arguments.
            case_arguments = running_request.args if isinstance(running_request, wire.Call) else ()
            trusted = (*self.student_process.data.keys(), *case_arguments)
            if all(_is_harmless(value, trusted) for value in our_call.args):
                reply = our_function(our_call)
                # Our reply holds a tuple or a dict in `items`, but the student's process reads any result from `value`.
                result = reply.items or reply.value
                return wire.Reply(result, reply.raised)
        return wire.Reply(raised=wire.Raised(["ValueError"], f"{call.function} is not meant for such arguments"))


def no_stand_in(call: wire.Call) -> wire.Reply:
    """Give an empty reply to a process that asks for a stand-in where there is none."""
    return wire.Reply()


def _is_harmless(value: wire.Value, trusted: tuple[wire.Value, ...]) -> bool:
    """Tell whether an argument from a student's code is safe to give to a stand-in, which runs in the grader.

    It must not be so large that it ties up the grader, nor be a path to one of the grader's files. `trusted` has what
    we gave the student ourselves: the names of the data files, and the arguments of our own call.
    """
    if value in trusted:
        return True
    if isinstance(value, wire.Items):  # a tuple, a list or a dict
        return all(_is_harmless(item, trusted) for item in (*value.keys, *value.values))
    if isinstance(value, str):
        names_a_trusted_file = posixpath.normpath(value) in trusted  # `./tips.csv` is `tips.csv`
        looks_like_a_path = PATH_SIGNS.search(value)
        return names_a_trusted_file or not looks_like_a_path
    is_numpy_integer = isinstance(value, wire.Array) and not value.shape and value.dtype == "<i8"
    if is_numpy_integer or isinstance(value, int):
        return bool(abs(wire.unpack(value)) <= MAX_STAND_IN_INTEGER)
    if isinstance(value, wire.Array):
        has_too_many_axes = len(value.shape) > len(MAX_STAND_IN_SHAPE)
        lengths = zip(value.shape, MAX_STAND_IN_SHAPE, strict=False)
        return not has_too_many_axes and all(length <= longest for length, longest in lengths)
    return True


def batched_caller(remote: RemoteFunction, cases: list[tuple[Check, Case]]) -> Caller:
    """Return a function that answers calls as `remote` does, but faster.

    The first call of each test case is made now, many to a request, and the replies are kept. The returned function
    looks a call up among those, and passes any other on to `remote`. If a batch hangs or crashes, no reply is kept.

    Return `remote` itself if it has stand-ins, or if its code is loaded afresh for each call.
    """
    if remote.setup.stand_ins or remote.setup.afresh:
        return remote
    first_calls = (steps_of(check, case)[0].call for check, case in cases)  # a check may make several calls for a case
    distinct_calls = {identity_of(call): call for call in first_calls}
    batched_replies = replies(remote, list(distinct_calls.values()))  # one for each call, or none at all
    known_replies = dict(zip(distinct_calls.keys(), batched_replies, strict=False))
    return lambda call: known_replies.get(identity_of(call)) or remote(call)


def replies(remote: RemoteFunction, requests: Sequence[wire.Run | wire.Call]) -> list[wire.Reply]:
    """Send the requests in batches, and return a reply for each.

    If any request hangs or crashes, end the process and return no replies at all.
    """
    received: list[wire.Reply] = []
    with contextlib.suppress(StoppedError):
        while len(received) < len(requests):
            unanswered = requests[len(received) :]
            # The process may answer only the start of a batch, if time is short. The rest is then sent again.
            new_replies = remote(wire.Calls(list(unanswered[:BATCH_SIZE]))).batch_replies
            if not new_replies:  # a sound process answers at least one
                break
            received += new_replies
    if len(received) == len(requests):
        return received
    remote.student_process.discard()
    return []
