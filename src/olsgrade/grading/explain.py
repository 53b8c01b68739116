"""Puts into words why an answer lost points. Every sentence is built from what the code did."""

from collections import Counter

from olsgrade.grading import matching, patterns, regimes
from olsgrade.grading.remote import Remote
from olsgrade.grading.results import ExerciseResult
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Suite
from olsgrade.grading.trial import Trial
from olsgrade.notebook.program import Namespace
from olsgrade.notebook.statements import Code
from olsgrade.sandbox import wire


def no_function(suite: Suite, code: Code | None) -> ExerciseResult:
    if code is None:
        return ExerciseResult(suite.name, suite.points, "not attempted", 0)
    mistake = "The cell does not run." if code.error else f"The cell defines no function named `{suite.name}`."
    advice = code.error or "Keep the name and the `def` line as they were given."
    return ExerciseResult(suite.name, suite.points, "wrong", 0, code.cell.source, [], mistake, [f"{mistake} {advice}"])


def missing_package(trial: Trial, remote: Remote) -> str:
    errors = [verdict.reply.raised for _, verdict in trial.failures if verdict.reply.raised]
    causes = [*errors, *(cause for error in errors for cause in _causes(error, remote))]
    return next((error.message for error in causes if "ModuleNotFoundError" in error.types), "")


def failures(suite: Suite, trial: Trial, remote: Remote, namespace: Namespace) -> tuple[str, list[str]]:
    """A short name for the mistake, or nothing if it has none, and the sentences for the student."""
    main = [verdict for _, verdict in trial.main_failures]
    first = min(main, key=lambda verdict: (verdict.case.degenerate, verdict.case.size))
    assert first.fault
    if known := matching.mistake(suite, trial):
        return _first_sentence(known.hint), [known.hint]
    if raised := first.reply.raised:
        mistake, sentences = f"Raises {raised.types[0]}.", _exception(raised, first, remote, namespace)
    elif pattern := patterns.stale(trial) or patterns.relation(suite.exercise, main):
        mistake, sentences = _first_sentence(pattern), [pattern]
    else:
        text = Counter(verdict.fault.text for verdict in main if verdict.fault).most_common(1)[0]
        sentences = [text[0] if text[1] > len(main) / 2 else first.fault.text]
        general = {"value": "", "shape": "Returns the wrong shape.", "type": "Returns the wrong type."}
        mistake = general.get(first.fault.kind, _first_sentence(sentences[0]))
    if where := regimes.sentence(trial):
        sentences.append(where)
    if borrowed := _lesson_data(suite, namespace):
        sentences.append(f"It reads the lesson's variable `{borrowed}`. Should that be one of its arguments?")
    return mistake or where, sentences


def _exception(raised: wire.Raised, verdict: Verdict, remote: Remote, namespace: Namespace) -> list[str]:
    assert verdict.fault
    sentences = [verdict.fault.text, *_place(raised, namespace)]
    if "NotImplementedError" in raised.types:
        sentences[0] = "A leftover `raise NotImplementedError()` stops the code before it gets to a result. Delete it."
    if "EOFError" in raised.types:
        sentences.append("Nobody is there to answer `input()` during grading.")
    for cause in _causes(raised, remote):
        sentences += [f"That follows from an earlier {cause.types[0]}: {cause.message}", *_place(cause, namespace)]
    for statement, reason in remote.fatal.items():
        sentences.append(f"In line {statement.line} of cell {statement.cell}, your code {reason}")
    return sentences


def _causes(raised: wire.Raised, remote: Remote) -> list[wire.Raised]:
    """For a NameError, the errors of the statements that should have made the name."""
    if "NameError" not in raised.types:
        return []
    wanted, causes = raised.message, []
    for statement, error in reversed(remote.errors.items()):
        if statement.star_imports or any(f"'{name}'" in wanted for name in statement.binds):
            causes.append(error)
            wanted = error.message
    return causes


def _place(raised: wire.Raised, namespace: Namespace) -> list[str]:
    line = namespace.source_line(raised.cell, raised.line)[:200]
    return [f"Line {raised.line}: `{line}`"] if line else []


def _lesson_data(suite: Suite, namespace: Namespace) -> str:
    for statement in namespace.definition(suite.name):
        for name in sorted(statement.reads):
            if (found := namespace.lookup(name, statement.cell)) and all(
                s.cell < 0 and not s.is_definition for s in found
            ):
                return name
    return ""


def _first_sentence(text: str) -> str:
    return text.split(". ")[0].rstrip(".") + "."
