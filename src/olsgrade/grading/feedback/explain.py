"""Puts a diagnosis into words, with an example. A sentence holds on every case, or says which call it is about."""

import contextlib
import itertools
from collections import Counter
from dataclasses import dataclass

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading import display
from olsgrade.grading.diagnosis.diagnose import Diagnosis
from olsgrade.grading.diagnosis.result_form import ALSO_MISSHAPEN
from olsgrade.grading.execution import as_code, earlier_calls
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.feedback import failing_inputs, pointing
from olsgrade.grading.feedback.examples import Examples
from olsgrade.grading.feedback.failing_call import as_pasted, example_of, failing_example, kind_of
from olsgrade.grading.findings import Example, Mistake
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Check
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

STALE = Message("pattern.stale")
STATE_EXAMPLES = 12  # cases that are tried after each use, to find one that shows the fault
GENERAL = {
    "shape": Message("wrong.shape"),
    "type": Message("wrong.type"),
    "stopped": Message("wrong.stopped"),
    "value": Message("wrong.value"),
}


@dataclass
class Explanation:
    mistake: Mistake
    said: list[Words]
    example: Example | None
    highlight: tuple[int, int] | None  # in the listing
    shown: Verdict | None


def explain(attempt: Attempt, found: Diagnosis, examples: Examples) -> Explanation:
    """Return what the student is told about a wrong answer."""
    if not attempt.suite_run.failures:
        return _about_earlier_calls(attempt, examples)
    crashes = [
        (check, verdict) for check, verdict in found.failures if found.mistake and verdict in found.mistake.crashes
    ]
    check, typical = _typical(crashes or found.failures or attempt.suite_run.failures)
    shown = failing_example(attempt, found, examples, check, typical)
    side_faults = [*found.forms, *([STALE] if found.depends_on_earlier_calls else [])]
    about_method = _about_the_method(attempt, found, examples, check) if found.failures else []
    said = [*side_faults, *about_method]
    if not found.failures:
        said.append(Message("said.otherwise-right"))
    elif not found.mistake or found.mistake.crashes:
        said += _about_the_failure(attempt, found, typical, shown, is_explained=bool(about_method))
    said += _about_the_rest_of_a_plot(found, check)
    if borrowed := _lesson_data(attempt):
        said.append(message("said.lessons-variable", name=borrowed))
    pasted = as_pasted(attempt, check, shown) if shown else None
    if shown and pasted and attempt.options.mended and pasted.reply != shown.reply:
        said.append(Message("said.own-earlier-answers"))
    mistakes = [Mistake.from_message(fault) for fault in side_faults if fault.key != ALSO_MISSHAPEN]
    return Explanation(
        mistake=Mistake.joined([*mistakes, *([_mistake(found, check, typical)] if found.failures else [])]),
        said=said,
        example=example_of(attempt, found, pasted) if pasted else None,
        highlight=pointing.highlight(attempt, found.repair) if found.repair and not found.idleness else None,
        shown=shown,
    )


def _about_earlier_calls(attempt: Attempt, examples: Examples) -> Explanation:
    """Explain an answer whose only fault is that its result depends on earlier calls."""
    told = Explanation(Mistake.from_message(STALE), [STALE], example=None, highlight=None, shown=None)
    remote = attempt.as_pasted.with_setup(afresh=False)
    verdicts = examples.verdicts(attempt.suite.checks[0], attempt.remote.with_setup(afresh=True))
    for verdict in itertools.islice((verdict for verdict in verdicts if not verdict.fault), STATE_EXAMPLES):
        for use in earlier_calls.uses(attempt.suite, remote, verdict):
            remote.student_process.vacate()
            if reply := earlier_calls.spoilt_by(use, remote, verdict):
                arguments = as_code.assignments(as_code.variables(verdict.case, remote.setting.program))
                code = f"{arguments}\n{use.before}\n{use.call}"
                told.said += [Message(use.key), Message("said.fresh-kernel")]
                told.example = Example(code, display.show_reply(reply), verdict.expected.shown, remark="")
                return told
    return told


def picture(attempt: Attempt, examples: Examples, shown: Verdict | None) -> bytes:
    """The plot that the answer draws for the example, if it draws any."""
    replies = (each.reply for each in attempt.suite_run.verdicts)
    if any(isinstance(reply.value, wire.Drawing) or reply.left_open for reply in replies):
        with contextlib.suppress(StoppedError):
            attempt.suite.checks[0].run(attempt.remote, shown.case if shown else next(examples.all()))
            png = attempt.remote(wire.Photograph()).png
            return png if png.startswith(b"\x89PNG") else b""
    return b""


def _typical(failures: list[tuple[Check, Verdict]]) -> tuple[Check, Verdict]:
    """A failure of the commonest kind."""
    counts = Counter(kind_of(verdict) for _, verdict in failures)
    return max(failures, key=lambda failure: counts[kind_of(failure[1])])


def _about_the_method(attempt: Attempt, found: Diagnosis, examples: Examples, check: Check) -> list[Words]:
    if found.mistake:
        where = [pointing.at_the_repair(attempt, found.repair, bool(found.forms))] if found.repair else []
        return [*found.mistake.method.mistake.parts, *where]
    if found.idleness:
        return [found.idleness]
    said: list[Words | None] = [found.pattern]
    if found.repair:
        said.append(pointing.at_the_repair(attempt, found.repair, bool(found.forms)))
    if not found.repair and not attempt.suite_run.stops:
        fresh = (found.leniency.mend(each)[0] for each in examples.verdicts(check, attempt.remote))
        fair = (each for each in fresh if not each.fault or examples.is_fair(check, each.case))
        said.append(failing_inputs.claim(failing_inputs.suspects(found.verdicts), fair))
    return list(filter(None, said))


def _about_the_failure(
    attempt: Attempt, found: Diagnosis, typical: Verdict, shown: Verdict | None, is_explained: bool
) -> list[Words]:
    lacks_only_form = found.repair is not None and found.repair.edit.kind.is_form
    if lacks_only_form or (kind_of(typical) == "value" and is_explained):
        return []
    if kind_of(typical) == "value":
        advice = Message("said.work-through") if shown else ""
        return [message("said.no-cause", advice=advice)]
    if shown:
        return _about_the_call(attempt, found.leniency.mend(shown)[0])
    if raised := typical.reply.raised:  # its message could tell what the case was
        return [message("said.raises-somewhere", kind=raised.types[0]), *_line(attempt, raised)]
    return [] if is_explained else [Message("said.no-example")]


def _about_the_rest_of_a_plot(found: Diagnosis, check: Check) -> list[Words]:
    """Each check of a plot is about another part of it."""
    others = {each: verdict for each, verdict in reversed(found.failures) if each is not check}
    faults = (each.fault for each in reversed(others.values()) if isinstance(each.reply.value, wire.Drawing))
    return [message("said.in-some-case", fault=fault.text) for fault in faults if fault]


def _about_the_call(attempt: Attempt, shown: Verdict) -> list[Words]:
    assert shown.fault
    raised, text = shown.reply.raised, shown.fault.text
    if raised and "NotImplementedError" in raised.types:
        text = Message("fault.placeholder")
    said: list[Words] = [message("said.on-the-call", fault=text)]
    if raised is None:
        return said
    said += _line(attempt, raised)
    if "EOFError" in raised.types:
        said.append(Message("said.input"))
    for cause in attempt.remote.causes(raised):
        said += [message("said.earlier-error", error=display.described(cause)), *_line(attempt, cause)]
    for statement in attempt.remote.setting.program:
        if deed := attempt.remote.student_process.fatal.get(statement):
            said.append(message("said.fatal-line", number=statement.line, cell=statement.cell, deed=deed))
    return said


def _line(attempt: Attempt, error: wire.Raised) -> list[Words]:
    line = attempt.namespace.source_line(error.cell, error.line)[:200]
    return [message("said.line", number=error.line, line=line)] if line and error.line else []


def _mistake(found: Diagnosis, check: Check, typical: Verdict) -> Mistake:
    """What the class report and the marking page group this answer under."""
    if found.mistake:
        return found.mistake.method.mistake
    if isinstance(title := _title(found, typical), Message):
        return Mistake.from_message(title)
    return Mistake(f"wrong.check:{check.name}", (message("wrong.check", title=check.title),))  # the author's words


def _title(found: Diagnosis, typical: Verdict) -> Words:
    assert typical.fault
    if found.idleness:
        return Message("wrong.idle")
    if found.repair and found.repair.edit.kind.habit:
        return Message(found.repair.edit.kind.habit)
    if found.pattern:
        return found.pattern
    if found.repair:
        return Message("wrong.one-edit")
    if typical.reply.raised:
        return message("wrong.raises", kind=typical.reply.raised.types[0])
    return GENERAL.get(typical.fault.kind, typical.fault.text)


def _lesson_data(attempt: Attempt) -> str:
    for statement in attempt.namespace.definition(attempt.suite.name):
        for name in sorted(statement.reads):
            found = attempt.namespace.lookup(name, statement.cell)
            if found and all(each.cell < 0 and not each.is_definition for each in found):
                return name
    return ""
