"""Grades one notebook. Every route to a mark goes through `Engine.grade`. `docs/grading.md` states the rules.

A *suite* is the hidden checks of one exercise. A notebook may define an exercise's function several times, and each of
those cells is a *copy* of the answer. An *attempt* is one copy's run through the suite. A wrong answer earns its
*floor*, which is the points of the checks that it passes, or its *share* of the exercise's points if that is more. A
*flag* asks a person to look before the mark is final. A cell's *tag* is its nbgrader ID, and the cell that the hand-out
has for an answer is tagged with the exercise's name.
"""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from types import MappingProxyType

import numpy as np
from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.case import CaseSet
from olsgrade.grading.course import TEST_CELLS, Assignment
from olsgrade.grading.diagnosis import missing_return, partial_credit, repair, typos
from olsgrade.grading.diagnosis.diagnose import Diagnosis, diagnose
from olsgrade.grading.diagnosis.partial_credit import Credit
from olsgrade.grading.engine import nbgrader_tests
from olsgrade.grading.execution import cannot_run
from olsgrade.grading.execution.attempt import AnswerRunner, Attempt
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

MAX_COPIES = 4  # of one answer that are run
NO_FILES: Mapping[str, bytes] = MappingProxyType({})


class Engine:
    """Grades notebooks of one assignment, all on the same test cases."""

    def __init__(self, assignment: Assignment, suites: dict[str, Suite], case_set: CaseSet, sandbox: Sandbox) -> None:
        self.assignment = assignment
        self.suites = suites
        self.case_set = case_set
        self.sandbox = sandbox
        self.examples = {name: Examples(suite, case_set.exercises[name]) for name, suite in suites.items()}
        self._lesson_in = functools.cache(assignment.lesson_in)

    @functools.cached_property
    def nbgrader_test_runner(self) -> nbgrader_tests.NbgraderTestRunner:
        """What marks the test cells, if the assignment was made for nbgrader."""
        tests = files.load(self.assignment.suites_folder / TEST_CELLS, WholeTests)
        return nbgrader_tests.NbgraderTestRunner(
            self.sandbox, self.assignment.handout, tests, self.assignment.data_files
        )

    def grade(
        self,
        cells: list[Cell],
        handed_in: Mapping[str, bytes] = NO_FILES,
        on_attempt: Callable[[Attempt], object] = lambda _: None,
    ) -> Findings:
        """Return a result for each of the lesson's questions: its exercises, its test cells and its written questions.

        `handed_in` has the files that came with the notebook. `on_attempt` lets a caller see more than the results: it
        is called once for each exercise that has an answer, with the attempt that the mark is based on.
        """
        language = self.assignment.language_of(cells)
        lesson = self._lesson_in(language)
        all_files = {**handed_in, **self.assignment.data_files}  # ours replace a student's files of the same name
        answers = Answers(lesson, cells, all_files)
        with contextlib.closing(_ExerciseGrader(self, answers)) as grader, np.errstate(all="ignore"):
            results: dict[str, AnyResult] = {name: grader.grade(suite) for name, suite in self.suites.items()}
        if lesson.notebook_names:  # only an assignment that was made for nbgrader has these
            # The new `cells` have the outputs of our own run, which a marker is to see in the written answers.
            test_results, cells = self.nbgrader_test_runner.grade(cells, handed_in)
            results |= test_results
        for attempt in grader.counted_attempts.values():
            on_attempt(attempt)
        for name, answer in written_answers.answers(lesson, cells, handed_in).items():
            results[name] = _written_result(name, lesson.points[name], answer)
        return Findings([results[name] for name in lesson.questions], grader.notes, language=language)


class _ExerciseGrader:
    """Grades the exercises of one notebook. They must be graded in order, since an answer may use the earlier ones."""

    def __init__(self, engine: Engine, answers: Answers) -> None:
        self.engine = engine
        self.answers = answers
        self.notes: list[Words] = list(answers.notes)
        self.counted_attempts: dict[str, Attempt] = {}  # by exercise, for those that have a function
        self._faulty: list[Suite] = []  # the exercises so far that are blank or wrong
        self._student_process = StudentProcess(engine.sandbox, engine.assignment.data_files)

    def close(self) -> None:
        self._student_process.discard()

    def grade(self, suite: Suite) -> ExerciseResult:
        """Return the result of the next exercise. If the grader itself fails, the exercise is left to a person."""
        try:
            has_function = bool(self.answers.copies[suite.name])
            result = self._grade_copies(suite) if has_function else self._grade_without_function(suite)
        except Exception as error:  # our fault, which must cost the student nothing and stop no one else
            self._student_process.discard()
            flag = Flag.our_fault(error, suite.name)
            result = ExerciseResult(suite.name, suite.points, "not graded", score=None, flag=flag)
        attempt = self.counted_attempts.get(suite.name)
        if attempt is None or attempt.is_wrong:  # a blank exercise has no attempt
            self._faulty.append(suite)
        return result

    def _run_copy(self, suite: Suite, answers: Answers, copy: Code) -> Attempt:
        """Run one copy of an answer through its suite, and return the attempt.

        The answer may call the function of an earlier exercise. That call goes to the copy on which the earlier
        exercise was marked. If the earlier exercise is in `_faulty`, the runner may put in a right function of ours.
        """
        # A namespace is the notebook's code with one copy chosen for each exercise. Its `answers` are those copies.
        counted_copies = {name: attempt.namespace.answers[name] for name, attempt in self.counted_attempts.items()}
        namespace = answers.namespace(counted_copies | {suite.name: copy})
        runner = AnswerRunner(self._student_process, suite, self.engine.case_set, namespace, self._faulty)
        return runner.best_attempt()  # a failing copy is run in several ways, such as with older libraries

    def _grade_copies(self, suite: Suite) -> ExerciseResult:
        """Return the result of the answer's best copy, and keep that copy's attempt as the one that counts.

        If there are several copies, a note says which was graded. The student most likely meant the last copy, or the
        answer cell if they did not duplicate that cell. If any other copy wins, the result is flagged.
        """
        name = suite.name
        copies = self.answers.copies[name]
        in_answer_cell = [copy for copy in copies if copy.cell.tag == name]  # a duplicate of a cell keeps its tag
        # The last copy, then those in the answer cell, then the rest, each from the bottom up. The dict drops repeats.
        likeliest_first = list(dict.fromkeys([copies[-1], *reversed(in_answer_cell), *reversed(copies)]))
        result, best = self._best_of(suite, likeliest_first[:MAX_COPIES])
        self.counted_attempts[name] = best
        if len(copies) == 1:
            return result

        cell_numbers = (str(copy.cell.number) for copy in copies)
        self.notes.append(message("note.copies", name=name, cells=cell_numbers, cell=best.cell_number))
        is_last = best.cell_number == copies[-1].cell.number
        is_only_one_in_answer_cell = [copy.cell.number for copy in in_answer_cell] == [best.cell_number]
        if is_last or is_only_one_in_answer_cell or result.flag:  # a result has room for only one flag
            return result
        return replace(result, flag=Flag.with_key("doubt.copies", name, cell=best.cell_number))

    def _best_of(self, suite: Suite, copies: list[Code]) -> tuple[ExerciseResult, Attempt]:
        """Return the result and the attempt of the copy that earns most, or of the first among equals.

        A copy with full marks ends the search. Failing that, a copy that we cannot mark wins, since it may be right.
        """
        attempts = []
        for copy in copies:
            attempt = self._run_copy(suite, self.answers, copy)
            if attempt.score == suite.points:
                return self._result_of(attempt), attempt
            attempts.append(attempt)
        results = [self._result_of(attempt) for attempt in attempts]
        scores = [math.inf if result.score is None else result.score for result in results]  # None: we cannot mark it
        best = scores.index(max(scores))
        return results[best], attempts[best]

    def _result_of(self, attempt: Attempt) -> ExerciseResult:
        """Return the points and the feedback for an attempt.

        There are four cases, in this order: the answer uses something that the exercise bars, it needs something that
        we lack and so is left to a person, it is right, or it is wrong.
        """
        suite = attempt.suite
        # The result starts as that of a right answer, and each case below changes what differs.
        result = ExerciseResult(
            suite.name, suite.points, "right", attempt.score, text=attempt.listing, points_of_checks=attempt.score
        )
        if attempt.barred:  # the name of what the answer uses, though the exercise forbids it
            # The sentence differs if the exercise also bars functions that a library calls on the student's behalf.
            key = "said.barred-in-libraries" if suite.exercise.barred_in_libraries else "said.barred"
            explanation = [message(key, name=attempt.barred.removeprefix("*."))]  # `*` stands for an unknown package
            mistake = Mistake.from_message(Message("wrong.barred"))
            return replace(result, status="barred", mistake=mistake, explanation=explanation)
        if flag := cannot_run.flag_for_failure(self.answers, attempt):
            return result.left_to_a_person(flag)

        # A function that goes wrong by keeping state between calls earns nothing from its checks, so we show no checks.
        checks = [] if attempt.depends_on_earlier_calls else attempt.suite_run.checks
        result = replace(result, checks=checks, advice=_advice(attempt))
        if not attempt.is_wrong:
            return replace(result, explanation=_note_on_stand_ins(attempt))
        if isinstance(suite.exercise, Variable):  # the exercise asks for a value, and not for a function
            return _wrong_value_result(result, suite.exercise, attempt)
        diagnosis = diagnose(attempt)
        result = self._wrong_function_result(result, attempt, diagnosis)
        # A repair is one small edit that makes the answer right. A function that returns nothing and has no repair
        # may have a second mistake, which can only be seen once the `return` is put in.
        if diagnosis.returns_nothing and not diagnosis.repair and self._allows_partial_credit(suite):
            return self._as_if_it_returned(result, attempt)
        return result

    def _wrong_function_result(self, result: ExerciseResult, attempt: Attempt, diagnosis: Diagnosis) -> ExerciseResult:
        """Return `result` with the partial credit and the feedback for a wrong function that has this diagnosis."""
        suite = attempt.suite
        credit = partial_credit.credit(diagnosis, self._allows_partial_credit(suite))
        result = _with_credit(result, credit)
        if partial_credit.may_earn_more(diagnosis, credit):  # the search for a small edit ran out of time
            result = replace(result, flag=Flag.with_key("doubt.cut-short", suite.name, seconds=repair.MAX_SECONDS))
        try:
            examples = self.engine.examples[suite.name]
            feedback = explain.explain(attempt, diagnosis, examples)
            result = replace(result, mistake=feedback.mistake, example=feedback.example, highlight=feedback.highlight)
            # This is what the answer plots, if anything, on the case that the feedback shows.
            picture = explain.picture(attempt, examples, feedback.shown)
            return replace(result, explanation=[*feedback.said, *_note_on_stand_ins(attempt)], picture=picture)
        except Exception as error:  # the mark is settled, and stands even if its feedback fails
            self._student_process.discard()
            self.notes.append(message("note.no-feedback", name=result.name, error=repr(error)))
            return result

    def _as_if_it_returned(self, result: ExerciseResult, attempt: Attempt) -> ExerciseResult:
        """Grade a wrong function that returns nothing once more, with a `return` of its last result put in.

        `result` is what the function earns as it is. If the version with the `return` is partly right, we take a
        quarter off its share, for the missing `return`. If the rest is worth more than `result`, the answer gets those
        points and that version's feedback. In every other case, `result` stands.
        """
        suite = attempt.suite
        cell = attempt.namespace.answers[suite.name].cell
        last_defining_statement = attempt.namespace.definition(suite.name)[-1]
        source = missing_return.with_return(cell.source, last_defining_statement)
        if source is None or source == cell.source:  # there is no place for a `return`
            return result
        corrected = self.answers.with_cell(dataclasses.replace(cell, source=source))
        # We look for the edited cell in `codes`, since `copies` drops a cell if a later cell has the same text.
        copy = next(code for code in corrected.codes if code.cell.number == cell.number)
        returning = self._result_of(self._run_copy(suite, corrected, copy))
        if not returning.score or returning.mistake is None:  # it earns nothing, is left to a person, or is right
            return result
        credited = _with_credit(result, partial_credit.minus_quarter_for_form(returning))  # which takes off the quarter
        if (credited.score or 0) <= (result.score or 0):
            return result
        return replace(
            credited,
            mistake=Mistake.joined([Mistake.from_message(Message("habit.no-return")), returning.mistake]),
            explanation=[Message("said.as-if-returned"), *returning.explanation],
            example=returning.example,
            flag=result.flag or returning.flag,
        )

    def _grade_without_function(self, suite: Suite) -> ExerciseResult:
        """Return the result of an exercise for which the notebook defines no function.

        If the function may exist where we cannot see it, as in a module that we lack, a person must mark it. If the
        student wrote nothing for it, it is not attempted. Otherwise their cell has a syntax error or does not define
        the name. It then earns 0, or the share `ONE_SLIP` if mending one typo gives a right answer.
        """
        code = self.answers.unusable_cell(suite.name)  # the cell that the student worked in, or None
        source = code.cell.source if code else ""
        result = ExerciseResult(suite.name, suite.points, "not attempted", score=0, text=source)
        if flag := cannot_run.flag_for_missing_answer(self.answers, suite.name):
            return result.left_to_a_person(flag)
        if code is None:
            return result

        if code.error:
            cause = message("wrong.does-not-run", error=code.error)
        else:
            key = "value.unset" if isinstance(suite.exercise, Variable) else "wrong.no-function"
            cause = message(key, name=suite.name)
        result = replace(result, status="wrong", mistake=Mistake(cause.key, (cause,)), explanation=[cause])
        for correction in typos.corrections(code, suite.name):  # each is the cell with one likely typo mended
            corrected = self.answers.with_cell(dataclasses.replace(code.cell, source=correction.source))
            copies = corrected.copies[suite.name]
            if copies and self._run_copy(suite, corrected, copies[-1]).score == suite.points:
                explanation = [cause, message("said.typo", number=correction.line)]
                credit = partial_credit.ONE_SLIP if self._allows_partial_credit(suite) else partial_credit.TURNED_OFF
                return _with_credit(replace(result, explanation=explanation), credit)
        return _with_credit(result, partial_credit.DOES_NOT_RUN)

    def _allows_partial_credit(self, suite: Suite) -> bool:
        """Tell whether a wrong answer to this exercise can keep a share.

        There is no share if the author turned partial credit off. There is none if all cases have the same input, since
        the task then has one exact answer. And there is none for fixing a bug, since the hand-out is nearly right.
        """
        inputs = {tuple(case.args.values()) for case in self.engine.case_set.exercises[suite.name].cases}
        has_one_answer = len(inputs) == 1
        if not suite.exercise.partial_credit or has_one_answer:
            return False
        return not self.answers.is_bug_to_fix(suite.name)


def _written_result(name: str, points: float, answer: written_answers.WrittenAnswer) -> WrittenResult:
    """Return the result of a written question. An empty answer gets 0, and any other waits for a marker."""
    if not answer.text:
        return WrittenResult(name, points, "not attempted", score=0)
    return WrittenResult(
        name,
        points,
        "awaits marking",
        score=None,
        text=answer.text,
        pictures=answer.pictures,
        elsewhere=answer.elsewhere,  # whether the text was found in other places than under the question
    )


def _wrong_value_result(result: ExerciseResult, variable: Variable, attempt: Attempt) -> ExerciseResult:
    """Return `result` for an exercise that asks the student to set a variable, and got a wrong value.

    A value in another form than we asked for is left to a person, since the student may mean the right thing. For
    example, they may write `0,42` for 0.42, which Python reads as a tuple.
    """
    value = attempt.suite_run.verdicts[-1].reply.value  # the suite's only call, which asks for the variable
    if variable.read(value) is None:  # it is not in the form that we asked for
        return result.left_to_a_person(Flag.with_key("doubt.unclear-value", result.name, wanted=variable.wanted))
    mistake = variable.mistake_in(value)
    return replace(result, status="wrong", mistake=mistake, explanation=list(mistake.parts))


def _with_credit(result: ExerciseResult, credit: Credit) -> ExerciseResult:
    """Return the result with the points for this credit's share. Some credits, as for a guess, remove the floor."""
    floor = result.points_of_checks if credit.keeps_points_of_checks else 0
    result = replace(result, points_of_checks=floor, is_unexplained=credit.is_unexplained)
    return result.with_share(credit.share, credit.reason)


def _advice(attempt: Attempt) -> list[Words]:
    """Return one message for each outdated library feature that the answer used, with what to write today."""
    distinct = dict.fromkeys(advice for verdict in attempt.suite_run.verdicts for advice in verdict.reply.advice)
    return [message(f"advice.{advice.change}", old=advice.old, new=advice.new) for advice in distinct]


def _note_on_stand_ins(attempt: Attempt) -> list[Message]:
    """Return a list with the message that says which earlier answers we replaced for this attempt, or [] if none.

    If an answer calls a wrong answer to an earlier exercise, a right function of ours may stand in for that one, so
    that one mistake costs only once.
    """
    replaced_exercises = attempt.options.with_stand_ins
    names = [f"`{suite.name}`" for suite in replaced_exercises]
    return [message("said.follow-through", names=names)] if names else []
