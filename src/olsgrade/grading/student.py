"""What a check sees of the student's function, and the one assertion that checks make.

A check cannot look at a result, so what it does depends on its case alone. It is run once, to record its calls and
what it expects of each. Every student's answer is then taken through those calls.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from olsgrade.common.messages import Message, message
from olsgrade.grading.case import Case
from olsgrade.grading.expected import Expected, Fault, like
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

Caller = Callable[[wire.Call], wire.Reply]  # makes a call of some answer, such as a student's in the sandbox


class Verdict(msgspec.Struct, frozen=True, gc=False):
    """How one call of an answer did against one thing that was expected of it."""

    case: Case
    call: wire.Call
    reply: wire.Reply
    expected: Expected
    fault: Fault | None  # None if the answer is right
    stopped: Message | None = None  # what the call did, if it was stopped for passing a limit

    @property
    def is_looping(self) -> bool:
        """Whether the call was stopped because a loop went round too often. That is quicker than a time-out."""
        return self.stopped is not None and self.stopped.key == "stopped.looping"


@dataclass
class Called:
    """One call that a check makes, as recorded, with all that `assert_agrees` expects of it.

    A call of which nothing is expected is still made, because it may leave something behind for the next.
    """

    case: Case
    call: wire.Call
    expected: list[Expected] = field(default_factory=list)

    def fit(self, *args: object) -> "Called":
        """Add these arguments to the recorded call, and return it again. `predict` does the same.

        So `student.Ridge(lam).fit(X, y).predict(X_new)` records the one call `Ridge(lam, X, y, X_new)`. When that call
        is made, `ModelFunction` splits the arguments again among the constructor, `fit` and `predict`.
        """
        self.call = replace(self.call, args=(*self.call.args, *map(wire.pack_argument, args)))
        return self

    predict = fit

    def verdicts(self, caller: Caller, may_change_arguments: bool) -> list[Verdict]:
        """Make the call through `caller`, and return a verdict for each thing that is expected of it.

        If the call is stopped for passing a limit, every verdict has that as its fault. A right result still has a
        fault if the call changed an argument, unless `may_change_arguments`, or if a model's `fit` lacks `return self`.
        """
        try:
            reply = caller(self.call)
        except StoppedError as error:
            deed = error.what_happened  # the message that says what the call did, such as running out of time
            stop = Fault("stopped", message("fault.stopped", deed=deed))
            no_reply = wire.Reply()
            return [Verdict(self.case, self.call, no_reply, expected, stop, deed) for expected in self.expected]
        if may_change_arguments:
            reply = replace(reply, changed_args=())  # so that it is no fault below
        verdicts = []
        for expected in self.expected:
            fault = expected.fault(reply) or self._side_effect_fault(reply)
            verdicts.append(Verdict(self.case, self.call, reply, expected, fault))
        return verdicts

    def _side_effect_fault(self, reply: wire.Reply) -> Fault | None:
        """Return the fault of a call that changed its arguments, or whose `fit` lacks `return self`. Otherwise None.

        Both are marked `is_only_form`. Such a fault costs one check, and not every check in which it shows.
        """
        args_after_call = reply.changed_args  # this holds every argument if any was changed, and is otherwise empty
        if args_after_call:
            # A call's arguments have no names, so we take those of the case, which may have more or fewer arguments.
            arguments = zip(self.case.args.keys(), self.call.args, args_after_call, strict=False)
            changed = [name for name, before, after in arguments if before != after]
            return Fault("changed", message("fault.changed", names=changed), is_only_form=True)
        if reply.lost_model:  # `fit` did not return the model
            return Fault("lost-model", Message("form.lost-model"), is_only_form=True)
        return None


class StudentCode:
    """What a check gets as `student`, for one case. `student.gram(X)` runs nothing, but adds that call to `steps`."""

    def __init__(self, case: Case, steps: list[Called]) -> None:
        self._case = case
        self._steps = steps

    def __getattr__(self, function: str) -> Callable[..., Called]:
        """Return a stand-in for the student's function of this name, which records each call and returns the record."""

        def call(*args: object) -> Called:
            step = Called(self._case, wire.Call(function, tuple(map(wire.pack_argument, args))))
            self._steps.append(step)
            return step

        return call


def identity_of(call: wire.Call) -> object:
    """Return a hashable key that is equal for two calls of the same function with the same positional arguments."""
    return call.function, call.args


def remembering(caller: Caller) -> Caller:
    """Return a caller that makes each distinct call only once, so that checks with the same cases share the replies."""
    replies: dict[object, wire.Reply] = {}

    def call(request: wire.Call) -> wire.Reply:
        key = identity_of(request)
        if key not in replies:
            replies[key] = caller(request)
        return replies[key]

    return call


def assert_agrees(called: Called, expected: object) -> None:
    """Require that a call of the student's function gives the right result, and leaves its arguments as they were.

    Args:
        called: The call, written as `student.NAME(...)` with its arguments by position. For a class, write
            `student.NAME(...).fit(X, y).predict(X_new)`.
        expected: What is right. That is usually `reference(...)`, with the same arguments or with the case. It can also
            be a `Close`, a `Word`, a `Raises` or a `Satisfies`, or a plain value, which gets the tolerance 1e-8.

    It returns nothing, and does not raise for a wrong answer. It only records what is expected, and olsgrade judges
    each student's answer afterwards. So a check cannot look at the result itself. This is a whole suite:

    >>> import pytest
    >>> from hypothesis import given, strategies as st
    >>> exercise = Exercise()
    >>> @exercise.sound
    ... def by_product(x):
    ...     return x * x
    >>> @pytest.mark.points(2)
    ... @given(x=st.integers(-9, 9))
    ... def test_whole_numbers(student, reference, x):
    ...     "Squares whole numbers."
    ...     assert_agrees(student.square(x), reference(x))
    """
    called.expected.append(like(expected))  # `like` turns a plain value into an `Expected`
