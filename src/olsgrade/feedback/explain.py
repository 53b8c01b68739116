"""Puts into words why an answer lost points. Every sentence is built from what the code did."""

from olsgrade.feedback import matching, patterns, where
from olsgrade.feedback.text import paste
from olsgrade.grading import display
from olsgrade.grading.attempt import Attempt
from olsgrade.grading.expected import Close
from olsgrade.grading.findings import Example, ExerciseResult
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Suite
from olsgrade.notebook.statements import Code
from olsgrade.sandbox import wire

GENERAL = {"value": "", "shape": "Returns the wrong shape.", "type": "Returns the wrong type."}


def no_function(suite: Suite, code: Code | None) -> ExerciseResult:
    if code is None:
        return ExerciseResult(suite.name, suite.points, "not attempted", 0)
    mistake = "The cell does not run." if code.error else f"The cell defines no function named `{suite.name}`."
    advice = code.error or "Keep the name and the `def` line as they were given."
    return ExerciseResult(suite.name, suite.points, "wrong", 0, code.cell.source, [], mistake, [f"{mistake} {advice}"])


def failures(attempt: Attempt, shown: Verdict) -> tuple[str, list[str]]:
    """A short name for the mistake, or nothing if it has none, and the sentences that go with the example."""
    assert shown.fault
    suite, trial = attempt.suite, attempt.trial
    if known := matching.mistake(suite, trial):
        return _first_sentence(known.hint), [known.hint]
    if raised := shown.reply.raised:
        mistake, sentences = f"Raises {raised.types[0]}.", _exception(attempt, raised, shown.fault.text)
    elif pattern := patterns.stale(trial) or patterns.relation(suite.exercise, [v for _, v in trial.main_failures]):
        mistake, sentences = _first_sentence(pattern), [pattern]
    else:
        mistake, sentences = GENERAL.get(shown.fault.kind, _first_sentence(shown.fault.text)), [shown.fault.text]
    if inputs := where.sentence(trial):
        sentences.append(inputs)
    if borrowed := _lesson_data(attempt):
        sentences.append(f"It reads the lesson's variable `{borrowed}`. Should that be one of its arguments?")
    return mistake or inputs, sentences


def example(attempt: Attempt, shown: Verdict) -> Example:
    assert shown.fault
    got, expected = display.show_reply(shown.reply), str(shown.expected)
    if shown.fault.kind == "stopped":
        got = "nothing"
    elif shown.fault.kind == "changed":
        changes = zip(shown.case.args, shown.call.args, shown.reply.args, strict=False)
        name, old, new = next(change for change in changes if change[1] != change[2])
        got, expected = (f"afterwards {name} is\n{display.show(value, 17)}" for value in (new, old))
    elif got == expected and isinstance(shown.expected, Close):
        got, expected = display.show(shown.reply.value, 16), display.show_numbers(shown.expected.value, 16)
    # A remark on rank or conditioning would mislead where ordinary matrices fail as well.
    matters = not shown.case.by_hand or all(verdict.case.remark for _, verdict in attempt.trial.main_failures)
    return Example(paste(shown.call.function, shown.case), got, expected, shown.case.remark if matters else "")


def _exception(attempt: Attempt, raised: wire.Raised, text: str) -> list[str]:
    def place(error: wire.Raised) -> list[str]:
        line = attempt.namespace.source_line(error.cell, error.line)[:200]
        return [f"Line {error.line}: `{line}`"] if line else []

    if "NotImplementedError" in raised.types:
        text = "A leftover `raise NotImplementedError()` stops the code before it gets to a result. Delete it."
    sentences = [text, *place(raised)]
    if "EOFError" in raised.types:
        sentences.append("Nobody is there to answer `input()` during grading.")
    for cause in attempt.remote.causes(raised):
        sentences += [f"That follows from an earlier {cause.types[0]}: {cause.message}", *place(cause)]
    for statement in attempt.remote.setting.program:
        if reason := attempt.remote.host.fatal.get(statement):
            sentences.append(f"In line {statement.line} of cell {statement.cell}, your code {reason}")
    return sentences


def _lesson_data(attempt: Attempt) -> str:
    for statement in attempt.namespace.definition(attempt.suite.name):
        for name in sorted(statement.reads):
            found = attempt.namespace.lookup(name, statement.cell)
            if found and all(each.cell < 0 and not each.is_definition for each in found):
                return name
    return ""


def _first_sentence(text: str) -> str:
    return text.split(". ")[0].rstrip(".") + "."
