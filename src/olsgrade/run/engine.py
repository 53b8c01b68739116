"""Grades one notebook. Every route to a mark goes through `Engine.grade`."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from msgspec.structs import replace

from olsgrade.course import Assignment
from olsgrade.feedback import explain, shrink
from olsgrade.grading import attempt, obstacles
from olsgrade.grading.attempt import Attempt
from olsgrade.grading.case_set import CaseSet
from olsgrade.grading.findings import Doubt, ExerciseResult, Findings, Status, WrittenResult
from olsgrade.grading.remote import Host
from olsgrade.grading.suite import Suite
from olsgrade.notebook import written
from olsgrade.notebook.answers import Answers
from olsgrade.notebook.cells import Cell
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import StoppedError

MAX_COPIES = 4
NOTHING: Mapping[str, bytes] = MappingProxyType({})


@dataclass
class Engine:
    assignment: Assignment
    suites: dict[str, Suite]
    case_set: CaseSet
    sandbox: Sandbox

    def grade(self, cells: list[Cell], handed_in: Mapping[str, bytes] = NOTHING) -> Findings:
        """`handed_in` has the files that came with the notebook."""
        lesson = self.assignment.lesson
        with contextlib.closing(Marking(self, Answers(lesson, cells, handed_in))) as marking:
            exercises = [marking.mark(suite) for suite in self.suites.values()]
        texts = [
            WrittenResult(tag, lesson.written[tag], answer.text, answer.pictures, answer.elsewhere)
            for tag, answer in written.answers(lesson, cells, handed_in).items()
        ]
        return Findings(exercises, texts, marking.notes)


class Marking:
    """Goes through one notebook's exercises in order."""

    def __init__(self, engine: Engine, answers: Answers) -> None:
        self.engine, self.answers = engine, answers
        self.notes = list(answers.notes)
        self.attempts: dict[str, Attempt] = {}
        self._host = Host(engine.sandbox)
        self._faulty: list[Suite] = []

    def close(self) -> None:
        self._host.discard()

    def mark(self, suite: Suite) -> ExerciseResult:
        try:
            result = self._mark(suite)
        except Exception as error:  # our fault, which must cost the student nothing and stop no one else
            self._host.discard()
            result = ExerciseResult(suite.name, suite.points, "not graded", None, doubt=Doubt.of_our_fault(error))
        if suite.name not in self.attempts or self.attempts[suite.name].trial.failures:
            self._faulty.append(suite)
        return result

    def _mark(self, suite: Suite) -> ExerciseResult:
        name = suite.name
        if not (copies := self.answers.copies[name]):
            result = explain.no_function(suite, self.answers.unusable(name))
            return _ungraded(result, doubt) if (doubt := obstacles.without_function(self.answers, name)) else result
        own_cell = [code for code in copies if code.cell.tag == name]
        settled = {earlier: each.namespace.answers[earlier] for earlier, each in self.attempts.items()}
        attempts: list[Attempt] = []
        for code in list(dict.fromkeys([copies[-1], *own_cell[::-1], *copies[::-1]]))[:MAX_COPIES]:
            namespace = self.answers.namespace(settled | {name: code})
            attempts.append(attempt.best(self._host, suite, self.engine.case_set, namespace, self._faulty))
            if attempts[-1].score == suite.points:
                break
        best = self.attempts[name] = max(attempts, key=lambda each: each.rank)
        result = self._result(best)
        if len(copies) > 1:
            places = ", ".join(str(code.cell.number) for code in copies)
            self.notes.append(f"{name} is defined in cells {places}; cell {best.cell} was graded.")
            if best.cell != copies[-1].cell.number and [best.cell] != [code.cell.number for code in own_cell]:
                cause = f"Its copies earn different marks. The best counts, in cell {best.cell}."
                doubt = Doubt(cause, "Enter a mark, or let this one stand with `olsgrade resolve`.")
                result = replace(result, doubt=result.doubt or doubt)
        return result

    def _result(self, best: Attempt) -> ExerciseResult:
        status: Status = "right" if not best.trial.failures else "partly right" if best.score else "wrong"
        result = ExerciseResult(best.suite.name, best.suite.points, status, best.score, best.listing)
        if best.barred:
            call = best.barred.removeprefix("*.")
            through = ", itself or through another library function" if best.suite.exercise.barred_in_libraries else ""
            text = f"It calls `{call}`{through}. This exercise bars that: the point is to build the step yourself."
            return replace(result, status="barred", mistake="Calls a barred function.", explanation=[text])
        if doubt := obstacles.of_failure(self.answers, best):
            return _ungraded(result, doubt)
        advice = dict.fromkeys(sentence for verdict in best.trial.verdicts for sentence in verdict.reply.advice)
        result = replace(result, checks=best.trial.checks, advice=list(advice))
        try:
            with np.errstate(all="ignore"):
                return _explained(best, result)
        except Exception as error:  # the mark is settled, and stands
            self._host.discard()
            self.notes.append(f"The grader could not write the feedback on {result.name}: {error!r}")
            return result


def _ungraded(result: ExerciseResult, doubt: Doubt) -> ExerciseResult:
    return ExerciseResult(result.name, result.max_score, "not graded", None, result.code, doubt=doubt)


def _explained(best: Attempt, result: ExerciseResult) -> ExerciseResult:
    result = replace(result, picture=_picture(best))
    if best.trial.failures:
        smallest = shrink.smallest_failure(best.suite, best.trial, best.remote)
        mistake, sentences = explain.failures(best, smallest)
        result = replace(result, mistake=mistake, explanation=sentences, example=explain.example(best, smallest))
    if best.remote.setting.stand_ins:
        names = " and ".join(f"`{name}`" for name in best.remote.setting.stand_ins)
        text = f"It relies on your {names}, where points were lost already. It was marked as if that were right."
        result = replace(result, explanation=[*result.explanation, text])
    return result


def _picture(best: Attempt) -> bytes:
    """The plot of the last case, which suites therefore make an everyday one."""
    last = best.trial.verdicts[-1]
    with contextlib.suppress(StoppedError):
        if isinstance(last.reply.value, wire.Drawing):
            if best.remote.host.guest is not best.remote:
                best.remote(last.call)
            png = best.remote(wire.Photograph()).png
            return png if png.startswith(b"\x89PNG") else b""
    return b""
