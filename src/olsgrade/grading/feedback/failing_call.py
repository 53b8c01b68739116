"""Finds a small call that shows what is wrong, and writes it as code to paste."""

from collections.abc import Callable

from olsgrade.common.messages import Message, message
from olsgrade.common.notebook_rules.model_classes import written_call
from olsgrade.grading import display
from olsgrade.grading.diagnosis.diagnose import Diagnosis
from olsgrade.grading.diagnosis.partly_right import is_near
from olsgrade.grading.execution import as_code
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.expected import Close
from olsgrade.grading.feedback.examples import Examples
from olsgrade.grading.findings import Example
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites import suite_run
from olsgrade.grading.suites.suite import Check
from olsgrade.sandbox import wire


def as_pasted(attempt: Attempt, check: Check, shown: Verdict) -> Verdict:
    """Make the call as the student will: in a fresh kernel, with all their own code."""
    if shown.stopped or isinstance(shown.reply.value, wire.Drawing):  # slow, and there is no value to compare
        return shown
    may_hang = bool(attempt.remote.student_process.hung)
    return check.run(suite_run.hurried(attempt.as_pasted) if may_hang else attempt.as_pasted, shown.case)[-1]


def _shows(attempt: Attempt, check: Check, verdict: Verdict) -> bool:
    """Tell whether the pasted call fails. Only of a single array do we show more digits when it takes those."""
    pasted = as_pasted(attempt, check, verdict)
    looks_right = str(display.show_reply(pasted.reply)) == str(pasted.expected.shown)
    is_hidden = looks_right and kind_of(pasted) == "value" and not isinstance(pasted.expected, Close)
    return pasted.fault is not None and not is_hidden


def kind_of(verdict: Verdict) -> str:
    return verdict.fault.kind if verdict.fault else ""


def failing_example(
    attempt: Attempt, found: Diagnosis, examples: Examples, check: Check, typical: Verdict
) -> Verdict | None:
    """Find a call that shows the fault in the method if there is one, and else that in the form."""

    def kind(verdict: Verdict) -> str:
        return kind_of(found.leniency.mend(verdict)[0] if found.failures else verdict)

    def is_plainly_wrong(verdict: Verdict) -> bool:
        return kind(verdict) == "value" and not is_near(found.leniency.mend(verdict)[0])

    def first(is_wanted: Callable[[Verdict], bool]) -> Verdict | None:
        return examples.first(check, caller, lambda verdict: is_wanted(verdict) and _shows(attempt, check, verdict))

    may_hang = attempt.suite_run.stops and kind_of(typical) != "stopped"
    caller = suite_run.hurried(attempt.remote) if may_hang else attempt.remote
    is_far_off = kind_of(typical) == "value" and not all(is_near(verdict) for _, verdict in found.failures)
    if is_far_off and (plain := first(is_plainly_wrong)):
        return plain
    if kind_of(typical) == "changed" and (plain := first(_changes_visibly)):
        return plain
    return first(lambda verdict: kind(verdict) == kind_of(typical))


def example_of(attempt: Attempt, found: Diagnosis, shown: Verdict) -> Example:
    """Write the call as code to paste. Where the usual printing would hide the failure, it is written to show it."""
    variables = as_code.variables(shown.case, attempt.as_pasted.setting.program)
    call = written_call(shown.call.function, list(variables), attempt.suite.exercise.is_model)
    got, expected = display.show_reply(shown.reply), shown.expected.shown
    if kind_of(shown) == "stopped":
        got = Message("shown.nothing")
    elif kind_of(shown) == "lost-model":
        got, expected = Message("shown.no-model"), Message("shown.model")
    elif kind_of(shown) == "changed":
        parameter, old, new = _change(shown)
        name = dict(zip(shown.case.args, variables, strict=True))[parameter]
        digits = display.DIGITS if _changes_visibly(shown) else None
        got, expected = (
            message("shown.afterwards", name=name, value=display.show(each, digits)) for each in (new, old)
        )
        call += "\n" + (f"{name}.tolist()" if digits is None and isinstance(old, wire.Array) else name)
    elif isinstance(shown.expected, Close) and _prints_alike(shown.reply.value, shown.expected):
        got, expected = display.show(shown.reply.value, None), display.show_numbers(shown.expected.value, None)
        call = f"np.asarray({call}).tolist()"
    elif isinstance(shown.reply.value, wire.Drawing) and not shown.reply.value.new_figure:
        call = f"{call}\n{call}"
    if "np.random." in attempt.listing:
        call = f"np.random.seed(0)\n{call}"  # as the sandbox does
    # A remark on rank or conditioning would mislead where ordinary matrices fail as well.
    matters = not shown.case.by_hand or all(verdict.case.remark for _, verdict in found.failures)
    return Example(f"{as_code.assignments(variables)}\n{call}", got, expected, shown.case.remark if matters else "")


def _change(verdict: Verdict) -> tuple[str, wire.Value, wire.Value]:
    changes = zip(verdict.case.args, verdict.call.args, verdict.reply.args, strict=False)
    return next(change for change in changes if change[1] != change[2])


def _changes_visibly(verdict: Verdict) -> bool:
    if kind_of(verdict) != "changed":
        return False
    _, old, new = _change(verdict)
    return str(wire.unpack(old)) != str(wire.unpack(new))


def _prints_alike(value: wire.Value, right: Close) -> bool:
    """As NumPy prints an array, or as we do."""
    got = wire.numbers(value)
    return got is not None and (str(got) == str(right.value) or display.show(value) == right.shown)
