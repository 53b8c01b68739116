"""Grades one notebook. Every route to a mark goes through `Engine.grade`."""

import contextlib
import dataclasses
from collections.abc import Callable, Mapping
from types import MappingProxyType

import numpy as np
from msgspec.structs import replace

from olsgrade.attempts import attempt, obstacles
from olsgrade.attempts.attempt import Attempt
from olsgrade.attempts.remote import Host
from olsgrade.course import Assignment
from olsgrade.diagnosis import credit, typos
from olsgrade.diagnosis.credit import Credit
from olsgrade.diagnosis.diagnose import diagnose
from olsgrade.feedback import explain
from olsgrade.feedback.examples import Examples
from olsgrade.grading.case_set import CaseSet
from olsgrade.grading.findings import Doubt, ExerciseResult, Findings, WrittenResult, points_for
from olsgrade.grading.suite import Suite
from olsgrade.notebook import written
from olsgrade.notebook.answers import Answers
from olsgrade.notebook.cells import Cell
from olsgrade.notebook.statements import Code
from olsgrade.sandbox.launcher import Sandbox

MAX_COPIES = 4
NOTHING: Mapping[str, bytes] = MappingProxyType({})


class Engine:
    def __init__(self, assignment: Assignment, suites: dict[str, Suite], case_set: CaseSet, sandbox: Sandbox) -> None:
        self.assignment, self.suites, self.case_set, self.sandbox = assignment, suites, case_set, sandbox
        self.examples = {name: Examples(suite, case_set.exercises[name]) for name, suite in suites.items()}

    def grade(
        self,
        cells: list[Cell],
        handed_in: Mapping[str, bytes] = NOTHING,
        witness: Callable[[Attempt], object] = lambda _: None,
    ) -> Findings:
        """`handed_in` has the files that came with the notebook. `witness` sees each attempt that counted."""
        lesson = self.assignment.lesson
        answers = Answers(lesson, cells, {**handed_in, **self.assignment.data})  # our modules go before copies of them
        with contextlib.closing(_Pass(self, answers)) as run, np.errstate(all="ignore"):
            exercises = [run.result(suite) for suite in self.suites.values()]
        for each in run.attempts.values():
            witness(each)
        texts = [
            WrittenResult(tag, lesson.written[tag], answer.text, answer.pictures, answer.elsewhere)
            for tag, answer in written.answers(lesson, cells, handed_in).items()
        ]
        return Findings(exercises, texts, run.notes)


class _Pass:
    """Goes through one notebook's exercises in order."""

    def __init__(self, engine: Engine, answers: Answers) -> None:
        self.engine, self.answers = engine, answers
        self.notes = list(answers.notes)
        self.attempts: dict[str, Attempt] = {}
        self._host = Host(engine.sandbox, engine.assignment.data)
        self._faulty: list[Suite] = []

    def close(self) -> None:
        self._host.discard()

    def result(self, suite: Suite) -> ExerciseResult:
        try:
            result = self._of_copies(suite) if self.answers.copies[suite.name] else self._without_function(suite)
        except Exception as error:  # our fault, which must cost the student nothing and stop no one else
            self._host.discard()
            result = ExerciseResult(suite.name, suite.points, "not graded", None, doubt=Doubt.of_our_fault(error))
        if suite.name not in self.attempts or self.attempts[suite.name].trial.failures:
            self._faulty.append(suite)
        return result

    def _try(self, suite: Suite, answers: Answers, code: Code) -> Attempt:
        settled = {name: each.namespace.answers[name] for name, each in self.attempts.items()}
        namespace = answers.namespace(settled | {suite.name: code})
        return attempt.best(self._host, suite, self.engine.case_set, namespace, self._faulty)

    def _of_copies(self, suite: Suite) -> ExerciseResult:
        name, copies = suite.name, self.answers.copies[suite.name]
        own_cell = [code for code in copies if code.cell.tag == name]
        attempts: list[Attempt] = []
        for code in list(dict.fromkeys([copies[-1], *own_cell[::-1], *copies[::-1]]))[:MAX_COPIES]:
            attempts.append(self._try(suite, self.answers, code))
            if attempts[-1].score == suite.points:
                attempts = attempts[-1:]
                break
        results = [(self._of_attempt(each), each) for each in attempts]
        result, best = max(results, key=lambda each: float("inf") if each[0].score is None else each[0].score)
        self.attempts[name] = best
        if len(copies) > 1:
            places = ", ".join(str(code.cell.number) for code in copies)
            self.notes.append(f"{name} is defined in cells {places}; cell {best.cell} was graded.")
            if best.cell != copies[-1].cell.number and [best.cell] != [code.cell.number for code in own_cell]:
                cause = f"Its copies earn different marks. The best counts, in cell {best.cell}."
                doubt = Doubt(cause, "Enter a mark, or let this one stand with `olsgrade resolve`.")
                result = replace(result, doubt=result.doubt or doubt)
        return result

    def _of_attempt(self, best: Attempt) -> ExerciseResult:
        suite = best.suite
        result = ExerciseResult(suite.name, suite.points, "right", best.score, best.listing, floor=best.score)
        if best.barred:
            through = ", itself or through another library function" if suite.exercise.barred_in_libraries else ""
            called = best.barred.removeprefix("*.")
            text = f"It calls `{called}`{through}. This exercise bars that: the point is to build the step yourself."
            return replace(result, status="barred", mistake="Calls a barred function.", explanation=[text])
        if doubt := obstacles.of_failure(self.answers, best):
            return replace(result, status="not graded", score=None, doubt=doubt)
        advice = dict.fromkeys(sentence for verdict in best.trial.verdicts for sentence in verdict.reply.advice)
        result = replace(result, checks=best.trial.checks, advice=list(advice))
        if not best.trial.failures:
            return replace(result, explanation=_follow_through(best))
        found = diagnose(best)
        result = _credited(result, credit.credit(found))
        try:
            examples = self.engine.examples[suite.name]
            said = explain.explain(best, found, examples)
            result = replace(result, mistake=said.mistake, example=said.example, highlight=said.highlight)
            picture = explain.picture(best, examples, said.shown)
            return replace(result, explanation=[*said.sentences, *_follow_through(best)], picture=picture)
        except Exception as error:  # the mark is settled, and stands
            self._host.discard()
            self.notes.append(f"The grader could not write the feedback on {result.name}: {error!r}")
            return result

    def _without_function(self, suite: Suite) -> ExerciseResult:
        code = self.answers.unusable(suite.name)
        blank = ExerciseResult(suite.name, suite.points, "not attempted", 0, code.cell.source if code else "")
        if doubt := obstacles.without_function(self.answers, suite.name):
            return replace(blank, status="not graded", score=None, doubt=doubt)
        if code is None:
            return blank
        mistake = "The cell does not run." if code.error else f"The cell defines no function named `{suite.name}`."
        advice = code.error or "Keep the name and the `def` line as they were given."
        result = replace(blank, status="wrong", mistake=mistake, explanation=[f"{mistake} {advice}"])
        for correction in typos.corrections(code, suite.name):
            answers = self.answers.with_cell(dataclasses.replace(code.cell, source=correction.source))
            if any(self._try(suite, answers, each).score == suite.points for each in answers.copies[suite.name][-1:]):
                sentence = f"One small edit in line {correction.line} makes it right on all our cases."
                return _credited(replace(result, explanation=[*result.explanation, sentence]), credit.ONLY_FORM)
        return result


def _credited(result: ExerciseResult, kept: Credit) -> ExerciseResult:
    floor = result.floor if kept.keeps_floor else 0
    score = max(floor, points_for(kept.share, result.max_score))
    status = "partly right" if score else "wrong"
    return replace(result, status=status, score=score, floor=floor, share=kept.share, reason=kept.reason)


def _follow_through(best: Attempt) -> list[str]:
    names = " and ".join(f"`{suite.name}`" for suite in best.terms.mended)
    sentence = f"It relies on your {names}, where points were lost already. It was marked as if that were right."
    return [sentence] if names else []
