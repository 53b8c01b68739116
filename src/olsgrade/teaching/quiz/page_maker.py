"""Makes pages. A question's number means the same on each of them, and only its numbers and code differ."""

import contextlib
import functools
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.grading import quiz_prompts
from olsgrade.grading.author_errors import blaming
from olsgrade.grading.case import CaseSet, UnfairError
from olsgrade.grading.course import QUIZ, Assignment
from olsgrade.grading.engine import notebook_choice
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.execution.remote_function import StudentProcess
from olsgrade.grading.feedback.examples import Examples
from olsgrade.grading.findings import Findings
from olsgrade.grading.notebook.answers import Answers
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.program import Extent
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.suites import suite
from olsgrade.grading.variables import Variable
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import SandboxError
from olsgrade.teaching.quiz import code_questions, subject_questions
from olsgrade.teaching.quiz.code_questions import QUARTERS, SmallCall
from olsgrade.teaching.quiz.pages import QuizPage, QuizQuestion, in_print
from olsgrade.teaching.quiz.running import Runner, result_in

Programs = Mapping[str, Sequence[Statement]]  # by exercise, all that the grader runs for it

ON_CODE = 2  # the first questions of a page
CALLS = 30  # that are tried on one function
METHODS = 3  # of an exercise's sound methods, which are tried to see whether it gives questions
LONGEST_ARGUMENT = 28  # signs in print, which is room for a 3 by 2 matrix


class PageMaker:
    """`printed` has the quiz's earlier pages, which later ones must match."""

    def __init__(
        self, assignment: Assignment, case_set: CaseSet, sandbox: Sandbox, secret: str, printed: Sequence[QuizPage] = ()
    ) -> None:
        quiz = quiz_prompts.load(assignment)
        if shortage := subject_questions.shortage(assignment, quiz):
            raise UserError(shortage)
        self._assignment, self._case_set, self._sandbox, self._secret = assignment, case_set, sandbox, secret
        self._suites = suite.load(assignment)
        self._lesson_in = functools.cache(assignment.lesson_in)
        self._small_calls = functools.cache(self._small_calls_of)
        self._prompts = subject_questions.prompts_for(quiz, printed, self._rng("prompts"))

    def problems(self, who: str, programs: Programs) -> list[QuizQuestion]:
        """Make one page's questions. Where the student's code gives none, the author's question stays."""
        rng = self._rng(who)
        with blaming(self._assignment.suites / QUIZ):
            questions = [subject_questions.question_from(prompt, self._suites, rng) for prompt in self._prompts]
        for place in range(ON_CODE if programs else 0):
            exercises = [name for name in self._exercises[place::ON_CODE] if name in programs]  # each has one number
            on_code = (self.on_code(name, programs[name], rng) for name in exercises)
            questions[place] = next(filter(None, on_code), questions[place])
        return questions

    def programs_in(self, handed_in: list[SubmittedFile], findings: Findings) -> Programs:
        """Find the code that was graded, as the grader does."""
        chosen = notebook_choice.choose(self._assignment, handed_in, one_student=True)
        answers = Answers(self._lesson_in(findings.language), chosen.cells, chosen.beside | self._assignment.data)
        graded = {
            result.name: code
            for result in findings.exercises
            for code in answers.copies.get(result.name, ())
            if result.checks and result.text.endswith(code.cell.source)
        }
        namespace = answers.namespace(graded)
        return {name: namespace.program(name, (), Extent.NEEDED) for name in graded}

    def on_code(self, exercise: str, program: Sequence[Statement], rng: Generator) -> QuizQuestion | None:
        """Make a question on this code, or return None if it gives no fair one."""
        calls = self._small_calls(exercise)
        if not calls:
            return None
        chosen = [calls[number] for number in rng.permutation(len(calls))[:CALLS]]
        student_process = StudentProcess(self._sandbox)
        try:
            return code_questions.question_on(program, Runner(student_process, exercise), chosen, rng)
        except SandboxError:
            raise
        except Exception:  # such as code that is too deep for `ast`. No student's may stop the pages of the class.
            return None
        finally:
            student_process.discard()

    @functools.cached_property
    def _exercises(self) -> list[str]:
        """The exercises to ask about, for the whole class. First come those whose sound methods all give a question."""
        names = self._rng("exercises").permutation(list(self._suites)).tolist()
        surest: list[str] = []
        others = []
        for name in names:
            count = self._methods_with_a_question(name) if len(surest) < ON_CODE else None
            if count == METHODS:
                surest.append(name)
            elif count != 0:
                others.append(name)
        return [*surest, *others]

    def _methods_with_a_question(self, name: str) -> int:
        count = 0
        for method in self._suites[name].exercise.sound_methods[:METHODS]:
            answers = Answers(self._assignment.lesson, [Cell(1, "code", method.as_answer(name), name)], {})
            program = answers.namespace({}).program(name, (), Extent.NEEDED)
            count += self.on_code(name, program, self._rng(name)) is not None
        return count

    def _small_calls_of(self, name: str) -> list[SmallCall]:
        """Draw calls that fit on a page. None of them is a hidden case."""
        exercise = self._suites[name].exercise
        if exercise.is_model or isinstance(exercise, Variable) or name not in self._case_set.exercises:
            return []
        examples = Examples(self._suites[name], self._case_set.exercises[name], self._secret)
        call_right_method = exercise.sound_methods[0].caller()
        calls = []
        for case in examples.in_whole_numbers():
            with contextlib.suppress(UnfairError):
                arguments = suite.steps_of(self._suites[name].checks[0], case)[0].call.args
                arguments = tuple(map(_in_quarters, arguments))
                if arguments and all(map(_is_printable, arguments)):
                    calls.append(SmallCall(arguments, result_in(call_right_method(wire.Call(name, arguments)))))
        return calls

    def _rng(self, purpose: str) -> Generator:
        return np.random.default_rng(int(files.digest(self._secret, purpose), 16))


def _in_quarters(argument: wire.Value) -> wire.Value:
    """Round a lone number up, such as a rate or a penalty, so that sums with it come out exact."""
    return float(np.ceil(argument * QUARTERS) / QUARTERS) if isinstance(argument, float) else argument


def _is_printable(argument: wire.Value) -> bool:
    has_table = any(isinstance(leaf, wire.DataTable) for leaf in wire.leaves(argument))
    return not has_table and len(in_print(wire.unpack(argument))) <= LONGEST_ARGUMENT
