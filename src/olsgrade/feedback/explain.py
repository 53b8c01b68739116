"""Puts a diagnosis into words, with an example. A sentence holds on every case, or says which call it is about."""

import contextlib
import re
from collections import Counter
from dataclasses import dataclass, field

from olsgrade.attempts.attempt import Attempt
from olsgrade.diagnosis.diagnose import Diagnosis, is_near
from olsgrade.feedback import pointing, where
from olsgrade.feedback.examples import Examples
from olsgrade.feedback.text import paste
from olsgrade.grading import display, trial
from olsgrade.grading.expected import Close
from olsgrade.grading.findings import Example
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Check
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

GENERAL = {
    "shape": "Returns the wrong shape.",
    "type": "Returns the wrong type.",
    "stopped": "Hangs or crashes.",
    "value": "Returns wrong numbers.",
}


@dataclass
class Explanation:
    mistake: str = ""  # a short name, the same for everyone who made it
    sentences: list[str] = field(default_factory=list)
    example: Example | None = None
    highlight: tuple[int, int] | None = None  # in the listing
    shown: Verdict | None = None


def explain(attempt: Attempt, found: Diagnosis, examples: Examples) -> Explanation:
    crashes = [each for each in found.failures if found.mistake and each[1] in found.mistake.crashes]
    check, typical = _typical(crashes or found.failures or attempt.trial.failures)
    shown = _failing_example(attempt, found, examples, check, typical)
    about_method = _about_the_method(attempt, found, examples, check) if found.failures else []
    sentences = [*found.forms, *about_method]
    if not found.failures:
        sentences.append("Apart from that, it is right on every one of our cases.")
    elif not found.mistake or found.mistake.crashes:
        sentences += _about_the_failure(attempt, found, typical, shown, is_explained=bool(about_method))
    sentences += _about_the_rest_of_a_plot(found, check)
    if borrowed := _lesson_data(attempt):
        sentences.append(f"It reads the lesson's variable `{borrowed}`. Should that be one of its arguments?")
    names = [_first_sentence(each) for each in found.forms] + ([_name(found, typical)] if found.failures else [])
    return Explanation(
        mistake=" ".join(names),
        sentences=sentences,
        example=_example(found, shown) if shown else None,
        highlight=pointing.highlight(attempt, found.repair) if found.repair else None,
        shown=shown,
    )


def picture(attempt: Attempt, examples: Examples, shown: Verdict | None) -> bytes:
    """The plot that the answer draws for the example, if it draws any."""
    replies = (each.reply for each in attempt.trial.verdicts)
    if any(isinstance(reply.value, wire.Drawing) or reply.left_open for reply in replies):
        with contextlib.suppress(StoppedError):
            attempt.suite.checks[0].run(attempt.remote, shown.case if shown else next(examples.all()))
            png = attempt.remote(wire.Photograph()).png
            return png if png.startswith(b"\x89PNG") else b""
    return b""


def _typical(failures: list[tuple[Check, Verdict]]) -> tuple[Check, Verdict]:
    """A failure of the commonest kind."""
    counts = Counter(_kind(verdict) for _, verdict in failures)
    return max(failures, key=lambda failure: counts[_kind(failure[1])])


def _kind(verdict: Verdict) -> str:
    return verdict.fault.kind if verdict.fault else ""


def _failing_example(
    attempt: Attempt, found: Diagnosis, examples: Examples, check: Check, typical: Verdict
) -> Verdict | None:
    """It shows the fault in the method if there is one, and else that in the form."""

    def kind(verdict: Verdict) -> str:
        return _kind(found.reading.mend(verdict)[0] if found.failures else verdict)

    def is_plainly_wrong(verdict: Verdict) -> bool:
        return _kind(verdict) == "value" and not is_near(verdict)

    caller = trial.hurried(attempt.remote) if attempt.trial.stops and _kind(typical) != "stopped" else attempt.remote
    if _kind(typical) == "value" and not all(is_near(verdict) for _, verdict in found.failures):
        plain = examples.first(check, caller, lambda verdict: is_plainly_wrong(found.reading.mend(verdict)[0]))
        if plain:
            return plain
    return examples.first(check, caller, lambda verdict: kind(verdict) == _kind(typical))


def _about_the_method(attempt: Attempt, found: Diagnosis, examples: Examples, check: Check) -> list[str]:
    if found.mistake:
        return [found.mistake.method.hint]
    if found.is_idle:
        return ["On the inputs that we tried, it does not work out its result from the numbers in its arguments."]
    if found.only_prints:
        return ["On many of our cases it prints the right result, but it does not `return` it."]
    sentences = [found.pattern]
    if found.repair:
        sentences += pointing.sentences(attempt, found.repair, bool(found.forms))
    if (not found.repair or found.repair.failing) and not attempt.trial.stops:
        fresh = (found.reading.mend(each)[0] for each in examples.verdicts(check, attempt.remote))
        fair = (each for each in fresh if not each.fault or examples.is_fair(check, each.case))
        sentences.append(where.sentence(where.suspects(found.verdicts), fair))
    return list(filter(None, sentences))


def _about_the_failure(
    attempt: Attempt, found: Diagnosis, typical: Verdict, shown: Verdict | None, is_explained: bool
) -> list[str]:
    lacks_only_form = found.only_prints or (found.repair is not None and found.repair.edit.kind.is_form)
    if lacks_only_form or (_kind(typical) == "value" and is_explained):
        return []
    if _kind(typical) == "value":
        passed = sum(each.fault is None for each in found.verdicts)
        advice = " Work through the call below by hand, and compare each step with your code's." if shown else ""
        return [f"It is right on {passed} of our {len(found.verdicts)} cases, and we could not name the cause.{advice}"]
    if shown:
        return _about_the_call(attempt, found.reading.mend(shown)[0])
    if raised := typical.reply.raised:  # its message could tell what the case was
        return [f"On some input it raises {raised.types[0]}.", *_line(attempt, raised)]
    return [] if is_explained else ["It goes wrong on some of our cases, but on none of the examples that we can show."]


def _about_the_rest_of_a_plot(found: Diagnosis, check: Check) -> list[str]:
    """Each check of a plot is about another part of it."""
    others = {each: verdict for each, verdict in reversed(found.failures) if each is not check}
    faults = (each.fault for each in reversed(others.values()) if isinstance(each.reply.value, wire.Drawing))
    return [f"In at least one of our cases, {_in_mid_sentence(fault.text)}" for fault in faults if fault]


def _in_mid_sentence(text: str) -> str:
    return re.sub(r"^[A-Z](?=[a-z]+\b)(?!v\b)|^A\b", lambda first: first[0].lower(), text)


def _about_the_call(attempt: Attempt, shown: Verdict) -> list[str]:
    assert shown.fault
    raised, text = shown.reply.raised, shown.fault.text
    text += "" if text.endswith((".", "?")) else "."
    if raised and "NotImplementedError" in raised.types:
        text = "A leftover `raise NotImplementedError()` stops the code before it gets to a result. Delete it."
    sentences = [f"On the call below, {_in_mid_sentence(text)}"]
    if raised is None:
        return sentences
    sentences += _line(attempt, raised)
    if "EOFError" in raised.types:
        sentences.append("Nobody is there to answer `input()` during grading.")
    for cause in attempt.remote.causes(raised):
        sentences += [f"That follows from an earlier {cause.types[0]}: {cause.message}", *_line(attempt, cause)]
    for statement in attempt.remote.setting.program:
        if reason := attempt.remote.host.fatal.get(statement):
            sentences.append(f"In line {statement.line} of cell {statement.cell}, your code {reason}")
    return sentences


def _line(attempt: Attempt, error: wire.Raised) -> list[str]:
    line = attempt.namespace.source_line(error.cell, error.line)[:200]
    return [f"Line {error.line}: `{line}`"] if line else []


def _name(found: Diagnosis, typical: Verdict) -> str:
    assert typical.fault
    if found.mistake:
        return _first_sentence(found.mistake.method.hint)
    if found.is_idle:
        return "Computes nothing."
    if found.only_prints:
        return "Returns nothing."
    if (repair := found.repair) and repair.edit.kind.habit and not repair.failing:
        second = repair.second_edit.kind.habit if repair.second_edit else ""
        left = _first_sentence(repair.mistake_left.hint) if repair.mistake_left else ""
        return f"{repair.edit.kind.habit} {second}{left}".strip()
    if found.pattern:
        return _first_sentence(found.pattern)
    if found.repair and not found.repair.failing:
        return "Is one small edit from right." if found.repair.is_small else "Has one wrong step."
    if typical.reply.raised:
        return f"Raises {typical.reply.raised.types[0]}."
    return GENERAL.get(typical.fault.kind) or _first_sentence(typical.fault.text)


def _example(found: Diagnosis, shown: Verdict) -> Example:
    got, expected = display.show_reply(shown.reply), str(shown.expected)
    if _kind(shown) == "stopped":
        got = "nothing"
    elif _kind(shown) == "changed":
        changes = zip(shown.case.args, shown.call.args, shown.reply.args, strict=False)
        name, old, new = next(change for change in changes if change[1] != change[2])
        digits = display.DIGITS if display.show(new) != display.show(old) else None
        got, expected = (f"afterwards {name} is\n{display.show(value, digits)}" for value in (new, old))
    elif got == expected and isinstance(shown.expected, Close):
        got, expected = display.show(shown.reply.value, None), display.show_numbers(shown.expected.value, None)
    # A remark on rank or conditioning would mislead where ordinary matrices fail as well.
    matters = not shown.case.by_hand or all(verdict.case.remark for _, verdict in found.failures)
    return Example(paste(shown.call.function, shown.case), got, expected, shown.case.remark if matters else "")


def _lesson_data(attempt: Attempt) -> str:
    for statement in attempt.namespace.definition(attempt.suite.name):
        for name in sorted(statement.reads):
            found = attempt.namespace.lookup(name, statement.cell)
            if found and all(each.cell < 0 and not each.is_definition for each in found):
                return name
    return ""


def _first_sentence(text: str) -> str:
    return text.split(". ")[0].rstrip(".") + "."
