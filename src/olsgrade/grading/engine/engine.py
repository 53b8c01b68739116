"""Grades one notebook. Every route to a mark goes through `Engine.grade`."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Mapping
from types import MappingProxyType

import numpy as np
from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.case import CaseSet
from olsgrade.grading.course import TEST_CELLS, Assignment
from olsgrade.grading.diagnosis import partial_credit, repair, typos
from olsgrade.grading.diagnosis.diagnose import diagnose
from olsgrade.grading.diagnosis.partial_credit import Credit
from olsgrade.grading.engine import nbgrader_tests
from olsgrade.grading.execution import attempt, cannot_run
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.execution.remote_function import StudentProcess
from olsgrade.grading.execution.whole_notebook import WholeTests
from olsgrade.grading.feedback import explain
from olsgrade.grading.feedback.examples import Examples
from olsgrade.grading.findings import AnyResult, ExerciseResult, Findings, Mistake, WrittenResult
from olsgrade.grading.notebook import written_answers
from olsgrade.grading.notebook.answers import Answers
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.statements import Code
from olsgrade.grading.suites.suite import Suite
from olsgrade.grading.variables import Variable
from olsgrade.sandbox.launcher import Sandbox

MAX_COPIES = 4
NOTHING: Mapping[str, bytes] = MappingProxyType({})


class Engine:
    def __init__(self, assignment: Assignment, suites: dict[str, Suite], case_set: CaseSet, sandbox: Sandbox) -> None:
        self.assignment, self.suites, self.case_set, self.sandbox = assignment, suites, case_set, sandbox
        self.examples = {name: Examples(suite, case_set.exercises[name]) for name, suite in suites.items()}
        self._lesson_in = functools.cache(assignment.lesson_in)

    @functools.cached_property
    def test_marker(self) -> nbgrader_tests.Marker:
        tests = files.load(self.assignment.suites / TEST_CELLS, WholeTests)
        return nbgrader_tests.Marker(self.sandbox, self.assignment.lesson, tests, self.assignment.data)

    def grade(
        self,
        cells: list[Cell],
        handed_in: Mapping[str, bytes] = NOTHING,
        witness: Callable[[Attempt], object] = lambda _: None,
    ) -> Findings:
        """`handed_in` has the files that came with the notebook. `witness` sees each attempt that counted."""
        language = self.assignment.language_of(cells)
        lesson = self._lesson_in(language)
        answers = Answers(lesson, cells, {**handed_in, **self.assignment.data})  # our modules go before copies of them
        with contextlib.closing(_Pass(self, answers)) as run, np.errstate(all="ignore"):
            results: dict[str, AnyResult] = {name: run.result(suite) for name, suite in self.suites.items()}
        if lesson.parts:
            tested, cells = self.test_marker.grade(cells, handed_in)
            results |= tested
        for each in run.attempts.values():
            witness(each)
        for name, prose in written_answers.answers(lesson, cells, handed_in).items():
            results[name] = _for_a_marker(name, lesson.points[name], prose)
        return Findings([results[name] for name in lesson.questions], run.notes, language=language)


class _Pass:
    """Goes through one notebook's exercises in order."""

    def __init__(self, engine: Engine, answers: Answers) -> None:
        self.engine, self.answers = engine, answers
        self.notes: list[Words] = list(answers.notes)
        self.attempts: dict[str, Attempt] = {}
        self._student_process = StudentProcess(engine.sandbox, engine.assignment.data)
        self._faulty: list[Suite] = []

    def close(self) -> None:
        self._student_process.discard()

    def result(self, suite: Suite) -> ExerciseResult:
        try:
            result = self._grade_copies(suite) if self.answers.copies[suite.name] else self._without_function(suite)
        except Exception as error:  # our fault, which must cost the student nothing and stop no one else
            self._student_process.discard()
            result = ExerciseResult(
                suite.name, suite.points, "not graded", None, flag=Flag.our_fault(error, suite.name)
            )
        if suite.name not in self.attempts or self.attempts[suite.name].is_wrong:
            self._faulty.append(suite)
        return result

    def _try(self, suite: Suite, answers: Answers, code: Code) -> Attempt:
        settled = {name: each.namespace.answers[name] for name, each in self.attempts.items()}
        namespace = answers.namespace(settled | {suite.name: code})
        return attempt.run_with_retries(self._student_process, suite, self.engine.case_set, namespace, self._faulty)

    def _grade_copies(self, suite: Suite) -> ExerciseResult:
        name, copies = suite.name, self.answers.copies[suite.name]
        own_cell = [code for code in copies if code.cell.tag == name]
        attempts: list[Attempt] = []
        for code in list(dict.fromkeys([copies[-1], *own_cell[::-1], *copies[::-1]]))[:MAX_COPIES]:
            attempts.append(self._try(suite, self.answers, code))
            if attempts[-1].score == suite.points:
                attempts = attempts[-1:]
                break
        results = [(self._result_of(each), each) for each in attempts]
        result, best = max(results, key=lambda each: float("inf") if each[0].score is None else each[0].score)
        self.attempts[name] = best
        if len(copies) > 1:
            places = (str(code.cell.number) for code in copies)
            self.notes.append(message("note.copies", name=name, cells=places, cell=best.cell))
            if best.cell != copies[-1].cell.number and [best.cell] != [code.cell.number for code in own_cell]:
                result = replace(result, flag=result.flag or Flag.with_key("doubt.copies", name, cell=best.cell))
        return result

    def _result_of(self, best: Attempt) -> ExerciseResult:
        suite = best.suite
        result = ExerciseResult(suite.name, suite.points, "right", best.score, best.listing, floor=best.score)
        if best.barred:
            key = "said.barred-in-libraries" if suite.exercise.barred_in_libraries else "said.barred"
            explanation = [message(key, name=best.barred.removeprefix("*."))]
            return replace(
                result, status="barred", mistake=Mistake.from_message(Message("wrong.barred")), explanation=explanation
            )
        if flag := cannot_run.behind_failure(self.answers, best):
            return replace(result, status="not graded", score=None, flag=flag)
        checks = [] if best.depends_on_earlier_calls else best.suite_run.checks
        result = replace(result, checks=checks, advice=_advice(best))
        if not best.is_wrong:
            return replace(result, explanation=_follow_through(best))
        if isinstance(suite.exercise, Variable):
            return _wrong_value_result(result, suite.exercise, best)
        found = diagnose(best)
        earned = partial_credit.credit(found, self._allows_credit(suite))
        result = _credited(result, earned)
        if partial_credit.is_open(found, earned):
            result = replace(result, flag=Flag.with_key("doubt.cut-short", suite.name, seconds=repair.MAX_SECONDS))
        try:
            examples = self.engine.examples[suite.name]
            told = explain.explain(best, found, examples)
            result = replace(result, mistake=told.mistake, example=told.example, highlight=told.highlight)
            picture = explain.picture(best, examples, told.shown)
            return replace(result, explanation=[*told.said, *_follow_through(best)], picture=picture)
        except Exception as error:  # the mark is settled, and stands
            self._student_process.discard()
            self.notes.append(message("note.no-feedback", name=result.name, error=repr(error)))
            return result

    def _without_function(self, suite: Suite) -> ExerciseResult:
        code = self.answers.unusable(suite.name)
        blank = ExerciseResult(suite.name, suite.points, "not attempted", 0, code.cell.source if code else "")
        if flag := cannot_run.without_function(self.answers, suite.name):
            return replace(blank, status="not graded", score=None, flag=flag)
        if code is None:
            return blank
        cause = (
            message("wrong.does-not-run", error=code.error)
            if code.error
            else message(
                "value.unset" if isinstance(suite.exercise, Variable) else "wrong.no-function", name=suite.name
            )
        )
        result = replace(blank, status="wrong", mistake=Mistake(cause.key, (cause,)), explanation=[cause])
        for correction in typos.corrections(code, suite.name):
            answers = self.answers.with_cell(dataclasses.replace(code.cell, source=correction.source))
            if any(self._try(suite, answers, each).score == suite.points for each in answers.copies[suite.name][-1:]):
                explanation = [cause, message("said.typo", number=correction.line)]
                earned = partial_credit.ONE_SLIP if self._allows_credit(suite) else partial_credit.TURNED_OFF
                return _credited(replace(result, explanation=explanation), earned)
        return _credited(result, partial_credit.DOES_NOT_RUN)

    def _allows_credit(self, suite: Suite) -> bool:
        """Not where there is one exact answer, nor where the handout is nearly right itself."""
        has_one_answer = (
            len({tuple(case.args.values()) for case in self.engine.case_set.exercises[suite.name].cases}) == 1
        )
        return suite.exercise.partial_credit and not has_one_answer and not self.answers.is_to_be_mended(suite.name)


def _for_a_marker(name: str, points: float, prose: written_answers.WrittenAnswer) -> WrittenResult:
    if not prose.text:
        return WrittenResult(name, points, "not attempted", 0)
    return WrittenResult(
        name, points, "awaits marking", None, prose.text, pictures=prose.pictures, elsewhere=prose.elsewhere
    )


def _wrong_value_result(result: ExerciseResult, variable: Variable, best: Attempt) -> ExerciseResult:
    """What has another form, such as `0,42` or `b` without quotes, may mean the right thing."""
    reply = best.suite_run.verdicts[-1].reply
    if variable.read(reply.value) is None:
        flag = Flag.with_key("doubt.unclear-value", result.name, wanted=variable.wanted)
        return replace(result, status="not graded", score=None, flag=flag)
    mistake = variable.mistake_in(reply.value)
    return replace(result, status="wrong", mistake=mistake, explanation=list(mistake.parts))


def _credited(result: ExerciseResult, kept: Credit) -> ExerciseResult:
    floor = result.floor if kept.keeps_floor else 0
    return replace(result, floor=floor, is_unexplained=kept.is_unexplained).with_share(kept.share, kept.reason)


def _advice(best: Attempt) -> list[Words]:
    given = dict.fromkeys(each for verdict in best.suite_run.verdicts for each in verdict.reply.advice)
    return [message(f"advice.{each.change}", old=each.old, new=each.new) for each in given]


def _follow_through(best: Attempt) -> list[Message]:
    names = [f"`{suite.name}`" for suite in best.options.mended]
    return [message("said.follow-through", names=names)] if names else []
