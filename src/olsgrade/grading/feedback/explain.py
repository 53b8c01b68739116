"""Puts the diagnosis of a wrong answer into sentences for the student, with an example.

Each sentence either holds on every test case, or says which call it is about.

A *verdict* is the outcome of one call on one case, and its `fault` is None if the result was right. An answer's *form*
is how it hands back its result, and its *method* is the computation. `diagnosis.failures` are the calls that are wrong
even with the form put right, so the method is right if there are none. A *repair* is one small edit that makes the
answer right. An *idle* answer computes nothing, as `return 0` does.
"""

import itertools
import statistics
from dataclasses import dataclass

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading import display
from olsgrade.grading.diagnosis.diagnose import Diagnosis
from olsgrade.grading.diagnosis.result_form import ALSO_MISSHAPEN
from olsgrade.grading.execution import as_code, earlier_calls
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.feedback import failing_call, failing_inputs, pointing
from olsgrade.grading.feedback.examples import Examples
from olsgrade.grading.feedback.failing_call import fault_kind
from olsgrade.grading.findings import Example, Mistake
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Check
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

DEPENDS_ON_EARLIER_CALLS = Message("pattern.stale")
MAX_EXAMPLES_FOR_EARLIER_CALLS = 12  # that are tried, to find one that an earlier call spoils
MAX_QUOTED_LINE = 200  # characters
PNG_SIGNATURE = b"\x89PNG"
# The title under which reports group an answer of which we know only its kind of fault.
TITLES_BY_FAULT_KIND = {
    "shape": Message("wrong.shape"),
    "type": Message("wrong.type"),
    "stopped": Message("wrong.stopped"),
    "value": Message("wrong.value"),
}


@dataclass
class Explanation:
    """What the student is told about a wrong answer."""

    mistake: Mistake  # under which the class report and the marking screen group this answer
    said: list[Words]  # the sentences, in order
    example: Example | None = None  # None if no small case shows the fault
    highlight: tuple[int, int] | None = None  # where the place to look at starts and ends, in the code that is shown
    shown: Verdict | None = None  # the verdict on the call that `example` shows


def explain(attempt: Attempt, diagnosis: Diagnosis, examples: Examples) -> Explanation:
    """Return what the student is told about a wrong answer: its faults of form, those of its method, and an example."""
    if not attempt.suite_run.failures:  # it passes every check, so it is wrong only in depending on earlier calls
        return _explain_earlier_calls(attempt, examples)
    check, typical = _typical_failure(attempt, diagnosis)
    example_verdict = failing_call.find(attempt, diagnosis, examples, check, typical)

    side_faults = list(diagnosis.form_faults)  # all faults other than that of the method
    if diagnosis.depends_on_earlier_calls:
        side_faults.append(DEPENDS_ON_EARLIER_CALLS)
    sentences: list[Words] = list(side_faults)
    # `ALSO_MISSHAPEN` only says that a further item of the result has the same wrong shape, so it is no new mistake.
    mistakes = [Mistake.from_message(fault) for fault in side_faults if fault.key != ALSO_MISSHAPEN]
    if diagnosis.failures:
        about_cause = _about_the_cause(attempt, diagnosis, examples, check)
        sentences += about_cause
        sentences += _about_the_symptom(attempt, diagnosis, typical, example_verdict, knows_cause=bool(about_cause))
        sentences += _about_the_rest_of_a_plot(diagnosis, check)
        mistakes.append(_mistake_in_method(diagnosis, check, typical))
    else:
        sentences.append(Message("said.otherwise-right"))
    if name := _lesson_variable_read_by(attempt):
        sentences.append(message("said.lessons-variable", name=name))

    explanation = Explanation(Mistake.joined(mistakes), sentences, shown=example_verdict)
    if example_verdict:
        pasted = failing_call.as_pasted(attempt, check, example_verdict)  # the same call, as the student will make it
        explanation.example = failing_call.as_example(attempt, diagnosis, pasted)
        # `with_stand_ins` has the student's wrong earlier exercises, which grading replaced by right ones. Their own
        # notebook still has the wrong ones, so the pasted call may give another result there.
        if attempt.options.with_stand_ins and pasted.reply != example_verdict.reply:
            explanation.said.append(Message("said.own-earlier-answers"))
    if diagnosis.repair:
        explanation.highlight = pointing.highlight(attempt, diagnosis.repair)
    return explanation


def picture(attempt: Attempt, examples: Examples, example_verdict: Verdict | None) -> bytes:
    """Return a PNG of the plot that the answer draws for the feedback's example, or else for the easiest example.

    The bytes are empty if the answer draws nothing, hangs or crashes.
    """
    replies = (verdict.reply for verdict in attempt.suite_run.verdicts)
    # A plot is either returned, or drawn and `left_open`.
    if not any(isinstance(reply.value, wire.Drawing) or reply.left_open for reply in replies):
        return b""
    case = example_verdict.case if example_verdict else next(examples.all())
    try:
        # The check only makes the answer draw, so any will do. `Photograph` then asks the sandbox for a PNG of that.
        attempt.suite.checks[0].run(attempt.remote_function, case)
        png = attempt.remote_function(wire.Photograph()).png
    except StoppedError:
        return b""
    return png if png.startswith(PNG_SIGNATURE) else b""


def _explain_earlier_calls(attempt: Attempt, examples: Examples) -> Explanation:
    """Explain an answer whose only fault is that its result depends on earlier calls.

    For the example, we look for a call that is right in a fresh kernel, but wrong after some other use of the answer.
    """
    explanation = Explanation(Mistake.from_message(DEPENDS_ON_EARLIER_CALLS), [DEPENDS_ON_EARLIER_CALLS])
    # The call must go wrong for the student, so `with_state` is the function as they would run it, loaded only once.
    with_state = attempt.as_pasted.with_setup(afresh=False)
    # The call must be right by itself, so `without_state` is the function as it was graded, loaded anew for each call.
    without_state = attempt.remote_function.with_setup(afresh=True)
    verdicts = examples.verdicts(attempt.suite.checks[0], without_state)  # any check will do, since all of them pass
    right_when_fresh = (verdict for verdict in verdicts if not verdict.fault)
    for verdict in itertools.islice(right_when_fresh, MAX_EXAMPLES_FOR_EARLIER_CALLS):
        # A use has code to run `before`, such as a call with other arguments, and then the `call` that may go wrong.
        for use in earlier_calls.uses(attempt.suite, with_state, verdict):
            with_state.student_process.unload_code()  # so that the code is loaded anew, and only this use comes before
            if wrong_reply := earlier_calls.wrong_reply_after(use, with_state, verdict):
                variables = as_code.variables(verdict.case, with_state.setup.program)
                code = f"{as_code.assignments(variables)}\n{use.before}\n{use.call}"
                explanation.said += [Message(use.key), Message("said.fresh-kernel")]
                explanation.example = Example(code, display.show_reply(wrong_reply), verdict.expected.shown, remark="")
                return explanation
    return explanation


def _typical_failure(attempt: Attempt, diagnosis: Diagnosis) -> tuple[Check, Verdict]:
    """Return the failure to explain, with its check. It is the first one that has the commonest kind of fault.

    The candidates are the failures of the method or, if the method is right, the failures of the form. If the answer
    makes a known mistake, but also raises errors that the mistake does not explain, only those calls are candidates.
    """
    failures = diagnosis.failures or attempt.suite_run.failures
    if diagnosis.known_mistake:
        crashes = [(check, verdict) for check, verdict in failures if verdict in diagnosis.known_mistake.crashes]
        failures = crashes or failures
    kinds = [fault_kind(verdict) for _, verdict in failures]
    commonest_kind = statistics.mode(kinds)  # of equally common kinds, the one that comes first
    return failures[kinds.index(commonest_kind)]


def _about_the_cause(attempt: Attempt, diagnosis: Diagnosis, examples: Examples, check: Check) -> list[Words]:
    """Return the sentences on why the method is wrong, or none if we do not know.

    An idle answer without a known mistake is only told that it is idle. For any other, there are two parts:
    1. The known mistake, or else how the answer's results relate to the right results.
    2. Where the repair is. With no repair and no known mistake, the kind of input on which it goes wrong.
    """
    sentences: list[Words] = []
    if diagnosis.known_mistake:
        sentences += diagnosis.known_mistake.method.mistake.parts  # the catalogue's sentences on that mistake
    elif diagnosis.why_idle:
        return [diagnosis.why_idle]
    elif diagnosis.pattern:
        sentences.append(diagnosis.pattern)

    if diagnosis.repair:
        has_form_faults = bool(diagnosis.form_faults)
        sentences.append(pointing.at_the_repair(attempt, diagnosis.repair, has_form_faults))
    elif not diagnosis.known_mistake and not attempt.suite_run.stops:  # more calls would be slow if some hang
        # A claim like "it goes wrong only when ..." must hold on the examples as well as on the hidden cases.
        on_examples = examples.verdicts(check, attempt.remote_function)
        ignoring_form = map(diagnosis.leniency.mended, on_examples)
        # A failure is evidence only if its case is fair, which means that every right method passes the case.
        evidence = (verdict for verdict in ignoring_form if not verdict.fault or examples.is_fair(check, verdict.case))
        if only_when := failing_inputs.claim(diagnosis.verdicts, evidence):
            sentences.append(only_when)
    return sentences


def _about_the_symptom(
    attempt: Attempt, diagnosis: Diagnosis, typical: Verdict, example_verdict: Verdict | None, knows_cause: bool
) -> list[Words]:
    """Return the sentences on how the answer fails, such as by an error, or none if naming the cause was enough.

    `typical` is a failure on a hidden case. `example_verdict` is on the call that the student is shown, if there is
    one. `knows_cause` says whether the student has been told anything about the cause.
    """
    if diagnosis.known_mistake and not diagnosis.known_mistake.crashes:
        return []  # the answer raises no error beyond those of the known mistake, which explains every failure
    if diagnosis.repair and diagnosis.repair.edit.kind.is_form:
        return []  # the answer only fails to hand back its result, and the sentence on the repair has said so
    if fault_kind(typical) == "value":  # wrong numbers need no words, unless we have to admit that we found no cause
        advice = Message("said.work-through") if example_verdict else ""  # it says to work through the example
        return [] if knows_cause else [message("said.no-cause", advice=advice)]
    if example_verdict:
        return _about_the_example(attempt, diagnosis.leniency.mended(example_verdict))
    if error := typical.reply.raised:
        # Only the error's class, `types[0]`, is named, since its text could give the hidden case away.
        return [message("said.raises-somewhere", kind=error.types[0]), *_quote_line_of(attempt, error)]
    return [] if knows_cause else [Message("said.no-example")]


def _about_the_example(attempt: Attempt, verdict: Verdict) -> list[Words]:
    """Return the sentences on what goes wrong in the call that the student is shown.

    For an error, they also quote its line, and name any statement that failed earlier, while the code was loaded.
    """
    assert verdict.fault
    error = verdict.reply.raised
    is_placeholder = error and "NotImplementedError" in error.types
    fault_text = Message("fault.placeholder") if is_placeholder else verdict.fault.text
    sentences: list[Words] = [message("said.on-the-call", fault=fault_text)]
    if error is None:
        return sentences
    sentences += _quote_line_of(attempt, error)
    if "EOFError" in error.types:  # from `input()`
        sentences.append(Message("said.input"))
    for cause in attempt.remote_function.causes(error):  # for a NameError, the errors that left the name undefined
        sentences.append(message("said.earlier-error", error=display.described(cause)))
        sentences += _quote_line_of(attempt, cause)
    for statement in attempt.remote_function.setup.program:  # all that was run to load the function
        # `fatal_statements` has each statement that hung or crashed, with the words for what it did.
        if hang_or_crash := attempt.remote_function.student_process.fatal_statements.get(statement):
            sentences.append(
                message("said.fatal-line", number=statement.line, cell=statement.cell_number, deed=hang_or_crash)
            )
    return sentences


def _quote_line_of(attempt: Attempt, error: wire.Raised) -> list[Words]:
    """Return one sentence that quotes the student's line where the error was raised, or none if that is unknown."""
    line = attempt.namespace.source_line(error.cell, error.line)[:MAX_QUOTED_LINE]
    return [message("said.line", number=error.line, line=line)] if line and error.line else []


def _about_the_rest_of_a_plot(diagnosis: Diagnosis, explained_check: Check) -> list[Words]:
    """Return a sentence for each other check that a plot fails, since each check is about another part of the plot.

    A check's first failure speaks for it. There are no sentences for an answer that returns no plot.
    """
    first_failures: dict[Check, Verdict] = {}
    for check, verdict in diagnosis.failures:
        if check is not explained_check:
            first_failures.setdefault(check, verdict)
    return [
        message("said.in-some-case", fault=verdict.fault.text)
        for verdict in first_failures.values()
        if verdict.fault and isinstance(verdict.reply.value, wire.Drawing)
    ]


def _mistake_in_method(diagnosis: Diagnosis, check: Check, typical: Verdict) -> Mistake:
    """Return the mistake under which the class report and the marking screen group an answer with a wrong method."""
    if diagnosis.known_mistake:
        return diagnosis.known_mistake.method.mistake
    title = _title_of_unknown_mistake(diagnosis, typical)
    if isinstance(title, Message):
        return Mistake.from_message(title)
    # An author's own words may differ from case to case, so the answer is grouped by the check that it fails.
    return Mistake(f"wrong.check:{check.name}", (message("wrong.check", title=check.title),))


def _title_of_unknown_mistake(diagnosis: Diagnosis, typical: Verdict) -> Words:
    """Return the most specific title that we have for a mistake which is not in the catalogue.

    The last resort is the text of the typical failure. That is a plain string if the exercise's author wrote it.
    """
    assert typical.fault
    if diagnosis.why_idle:
        return Message("wrong.idle")
    if diagnosis.repair and diagnosis.repair.edit.kind.mistake_key:
        return Message(diagnosis.repair.edit.kind.mistake_key)
    if diagnosis.pattern:
        return diagnosis.pattern
    if diagnosis.repair:
        return Message("wrong.one-edit")
    if typical.reply.raised:
        return message("wrong.raises", kind=typical.reply.raised.types[0])
    return TITLES_BY_FAULT_KIND.get(typical.fault.kind, typical.fault.text)


def _lesson_variable_read_by(attempt: Attempt) -> str:
    """Return the name of a variable of the lesson's that the answer reads as a global, or "" if it reads none.

    The student probably meant one of the function's arguments.
    """
    for statement in attempt.namespace.definition(attempt.suite.name):
        for name in sorted(statement.reads):
            # These are the statements that give the name its value.
            setters = attempt.namespace.lookup(name, statement.cell_number)
            # The lesson's own statements have negative cell numbers. A *definition*, such as a function or an import,
            # is no variable, and is there to be used.
            if setters and all(setter.cell_number < 0 and not setter.is_definition for setter in setters):
                return name
    return ""
