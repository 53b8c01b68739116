"""Finds a small call that shows what is wrong with an answer, and writes it as code that the student can paste.

A *verdict* is the outcome of one call on one case, and its `fault` is None if the result was right. An answer's *form*
is how it hands back its result, and its *method* is the computation. `diagnosis.failures` are the calls that are wrong
even when `diagnosis.leniency` has mended their form, so the method is right if there are none.
"""

from collections.abc import Callable

from olsgrade.common.messages import Message, message
from olsgrade.common.notebook_rules.model_classes import written_call
from olsgrade.grading import display
from olsgrade.grading.diagnosis.diagnose import Diagnosis
from olsgrade.grading.diagnosis.partly_right import is_right_to_three_digits
from olsgrade.grading.diagnosis.result_form import changed_arguments
from olsgrade.grading.execution import as_code
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.expected import Close
from olsgrade.grading.feedback.examples import Examples
from olsgrade.grading.findings import Example
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites import suite_run
from olsgrade.grading.suites.suite import Check
from olsgrade.sandbox import wire


def fault_kind(verdict: Verdict) -> str:
    """Return the kind of the verdict's fault, or "" if it has none.

    The kinds include "value" for wrong numbers, "shape", "raised", "stopped" for a call that passed a limit, "changed"
    for a changed argument, and "lost-model" for a `fit` that did not return `self`.
    """
    return verdict.fault.kind if verdict.fault else ""


def find(attempt: Attempt, diagnosis: Diagnosis, examples: Examples, check: Check, typical: Verdict) -> Verdict | None:
    """Return the verdict on the easiest example that fails `check` with the same kind of fault as `typical`, or None.

    `typical` is the failure on a hidden case that the feedback explains. We prefer an example whose fault is plain to
    see: numbers that are far off, or an argument that looks different afterwards.
    """
    typical_kind = fault_kind(typical)
    # An answer that hung or crashed on a hidden case gets a short time limit, unless we want to show that very fault.
    has_hung_or_crashed = attempt.suite_run.stops > 0
    must_not_wait_for_hangs = has_hung_or_crashed and typical_kind != "stopped"
    caller = suite_run.hurried(attempt.remote_function) if must_not_wait_for_hangs else attempt.remote_function

    def first_example(is_wanted: Callable[[Verdict], bool]) -> Verdict | None:
        """Return the first wanted verdict whose failure the student will also see on pasting the call."""
        return examples.first(
            check, caller, lambda verdict: is_wanted(verdict) and _fails_visibly(as_pasted(attempt, check, verdict))
        )

    def has_typical_fault(verdict: Verdict) -> bool:
        # If the method is wrong, the example must show that, so we mend the form first. If only the form is wrong,
        # mending it would remove the fault that we want to show.
        is_method_wrong = bool(diagnosis.failures)
        judged = diagnosis.leniency.mended(verdict) if is_method_wrong else verdict
        return fault_kind(judged) == typical_kind

    def is_far_off(verdict: Verdict) -> bool:
        return has_typical_fault(verdict) and not is_right_to_three_digits(diagnosis.leniency.mended(verdict))

    clear_example = None
    if typical_kind == "changed":
        clear_example = first_example(_changes_argument_visibly)
    elif typical_kind == "value":
        # If every hidden failure is right to three digits, it is no use to look for an example that is far off.
        is_always_near = all(is_right_to_three_digits(verdict) for _, verdict in diagnosis.failures)
        clear_example = None if is_always_near else first_example(is_far_off)
    return clear_example or first_example(has_typical_fault)


def as_pasted(attempt: Attempt, check: Check, verdict: Verdict) -> Verdict:
    """Make a verdict's call again as the student will, and return the new verdict.

    The call runs in a fresh kernel. It uses the student's own answers to earlier exercises, although grading may have
    used right answers in their place. If the first call hung or drew a plot, `verdict` is returned unchanged, since a
    second call would be slow and give no value to compare.
    """
    if verdict.stopped or isinstance(verdict.reply.value, wire.Drawing):
        return verdict
    # If any of the student's answers hung, this call may use that answer and hang too. So it gets a short time limit.
    exercises_that_hung = attempt.remote_function.student_process.hung
    caller = suite_run.hurried(attempt.as_pasted) if exercises_that_hung else attempt.as_pasted
    return check.run(caller, verdict.case)[-1]  # a check stops at its first fault, so its last verdict decides


def _fails_visibly(verdict: Verdict) -> bool:
    """Tell whether the call fails in a way that the feedback can show.

    A wrong value cannot be shown if it prints just as the right value does, like a tuple of numbers that differ only in
    late digits. An expected number or array (a `Close`) has no such problem, since `as_example` can print all its
    digits. Every other kind of fault can be shown.
    """
    if fault_kind(verdict) == "value" and not isinstance(verdict.expected, Close):
        return str(display.show_reply(verdict.reply)) != str(verdict.expected.shown)
    return verdict.fault is not None


def as_example(attempt: Attempt, diagnosis: Diagnosis, verdict: Verdict) -> Example:
    """Return a failing call as code to paste, with what it gives and what it should give.

    Where the usual printing would hide the failure, the code is written so as to show it.
    """
    # The arguments by name. An `X` is called `my_X` if the student's program reads a global `X`.
    variables = as_code.variables(verdict.case, attempt.as_pasted.setup.program)
    call = written_call(verdict.call.function, list(variables), attempt.suite.exercise.is_model)
    result = verdict.reply.value
    got = display.show_reply(verdict.reply)
    expected = verdict.expected.shown
    if fault_kind(verdict) == "stopped":
        got = Message("shown.nothing")
    elif fault_kind(verdict) == "lost-model":
        got = Message("shown.no-model")
        expected = Message("shown.model")
    elif fault_kind(verdict) == "changed":
        last_line, got, expected = _show_changed_argument(verdict, list(variables))
        call += f"\n{last_line}"
    elif isinstance(verdict.expected, Close) and _prints_like_the_right_result(result, verdict.expected):
        got = display.show(result, digits=None)  # None shows all digits, as printing a list does
        expected = display.show_numbers(verdict.expected.value, digits=None)
        call = f"np.asarray({call}).tolist()"
    elif isinstance(result, wire.Drawing) and not result.new_figure:  # it drew into the figure of the call before
        call = f"{call}\n{call}"  # it takes a second call to see that both draw on the same figure
    if "np.random." in attempt.listing:  # the student's code draws random numbers
        call = f"np.random.seed(0)\n{call}"  # the sandbox uses this seed too

    # A special case has a remark, such as "X has dependent columns". If ordinary cases fail too, the remark suggests a
    # wrong cause, so we drop it. But an example that is too large to work through by hand always keeps its remark.
    ordinary_cases_fail = any(not failure.case.remark for _, failure in diagnosis.failures)
    remark = "" if verdict.case.by_hand and ordinary_cases_fail else verdict.case.remark
    return Example(f"{as_code.assignments(variables)}\n{call}", got, expected, remark)


def _show_changed_argument(verdict: Verdict, variable_names: list[str]) -> tuple[str, Message, Message]:
    """Return a line of code that shows the argument that a call changed, what that gives, and what it should give.

    The call must have changed an argument, and the first such one is shown. `variable_names` are the names that the
    pasted code has for the arguments, in order. A change that is too small to see is shown with all its digits.
    """
    parameter, before, after = next(changed_arguments(verdict))
    position = list(verdict.case.args).index(parameter)
    name = variable_names[position]
    is_visible = _changes_argument_visibly(verdict)
    digits = display.DIGITS if is_visible else None  # None shows all digits, as printing a list does
    line = f"{name}.tolist()" if isinstance(before, wire.Array) and not is_visible else name
    got = message("shown.afterwards", name=name, value=display.show(after, digits))
    expected = message("shown.afterwards", name=name, value=display.show(before, digits))
    return line, got, expected


def _changes_argument_visibly(verdict: Verdict) -> bool:
    """Tell whether the call's fault is a changed argument, and the first such argument now prints differently."""
    if fault_kind(verdict) != "changed":
        return False
    _, before, after = next(changed_arguments(verdict))
    return str(wire.unpack(before)) != str(wire.unpack(after))


def _prints_like_the_right_result(result: wire.Value, expected: Close) -> bool:
    """Tell whether a wrong result looks just like the right one, either as NumPy prints it or as the feedback does."""
    numbers = wire.numbers(result)
    if numbers is None:
        return False
    return str(numbers) == str(expected.value) or display.show(result) == expected.shown
