"""Makes the questions for each page of a quiz, as docs/quiz.md describes under "What a page asks".

Question 3 is the same question on every page, and so on: only its numbers and code differ. The first two questions are
on the student's own code where that is possible. The others come from *prompts*, the functions that the course's author
wrote to draw a question. An exercise's *sound methods* are the right answers in its catalogue.
"""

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
from olsgrade.teaching.quiz.code_questions import SmallCall
from olsgrade.teaching.quiz.pages import QUARTERS, QuizPage, QuizQuestion, in_print
from olsgrade.teaching.quiz.running import Runner, result_in

Programs = Mapping[str, Sequence[Statement]]  # by exercise, all the statements that the grader runs for it

QUESTIONS_ON_CODE = 2  # these come first on a page
CALLS_TRIED = 30  # on one function, to find a question
METHODS_TRIED = 3  # of an exercise's sound methods, to see whether the exercise gives questions
LONGEST_ARGUMENT = 28  # characters in print, which is room for a 3 by 2 matrix


class PageMaker:
    """Makes the questions of one quiz. All its random choices follow from `secret`.

    `printed` has any pages of this quiz that were made earlier. New pages get the same prompts as those.
    """

    def __init__(
        self, assignment: Assignment, case_set: CaseSet, sandbox: Sandbox, secret: str, printed: Sequence[QuizPage] = ()
    ) -> None:
        quiz = quiz_prompts.load(assignment)
        if too_few_prompts := subject_questions.shortage(assignment, quiz):
            raise UserError(too_few_prompts)
        self._assignment = assignment
        self._case_set = case_set
        self._sandbox = sandbox
        self._secret = secret
        self._suites = suite.load(assignment)
        self._lesson_in = functools.cache(assignment.lesson_in)
        self._small_calls = functools.cache(self._draw_small_calls)
        self._prompts = subject_questions.prompts_for(quiz, printed, self._rng("prompts"))

    def questions_for(self, label: str, programs: Programs) -> list[QuizQuestion]:
        """Return the five questions for the page with this label. `programs` is the student's code, if there is any.

        All five are drawn from the author's prompts. Each of the first two is then replaced by a question on the
        student's code, if that code gives a fair one.
        """
        rng = self._rng(label)
        # An error in a prompt is reported as a fault in the author's file.
        with blaming(self._assignment.suites_folder / QUIZ):
            questions = [subject_questions.question_from(prompt, self._suites, rng) for prompt in self._prompts]
        if not programs:
            return questions
        for position in range(QUESTIONS_ON_CODE):
            # The first question may be on the exercises 0, 2, 4, ... of the list, and the second on 1, 3, 5, ... So an
            # exercise has the same question number on every page.
            for exercise in self._exercises_to_ask_about[position::QUESTIONS_ON_CODE]:
                if exercise in programs and (question := self.on_code(exercise, programs[exercise], rng)):
                    questions[position] = question
                    break
        return questions

    def programs_in(self, handed_in: list[SubmittedFile], findings: Findings) -> Programs:
        """Return, for each exercise whose checks were run, the statements that the grader ran from this submission.

        A notebook may define an exercise's function in several cells, which `answers.copies` lists. We use the cell
        that was graded, as the grader's `findings` show.
        """
        # `one_student` says that these files are one submission, and not a folder with the work of a whole class.
        notebook = notebook_choice.choose(self._assignment, handed_in, one_student=True)
        files_beside = notebook.other_files | self._assignment.data_files
        answers = Answers(self._lesson_in(findings.language), notebook.cells, files_beside)
        graded_definitions = {}
        for result in findings.exercises:
            checks_were_run = bool(result.checks)
            for definition in answers.copies.get(result.name, ()):
                # `result.text` lists the code that was graded, and ends with the cell that defines the function.
                if checks_were_run and result.text.endswith(definition.cell.source):
                    graded_definitions[result.name] = definition
        namespace = answers.namespace(graded_definitions)  # the notebook's code, with one definition for each exercise
        # A program is the answer with all that it depends on. None of the student's own functions is left out of it.
        return {name: namespace.program(name, leave_out=(), extent=Extent.NEEDED) for name in graded_definitions}

    def on_code(self, exercise: str, program: Sequence[Statement], rng: Generator) -> QuizQuestion | None:
        """Return a question on this answer to an exercise, or None if its code gives no fair one."""
        calls = self._small_calls(exercise)
        if not calls:
            return None
        calls_to_try = [calls[index] for index in rng.permutation(len(calls))[:CALLS_TRIED]]
        student_process = StudentProcess(self._sandbox)
        try:
            return code_questions.question_on(program, Runner(student_process, exercise), calls_to_try, rng)
        except SandboxError:  # the sandbox itself is broken, which is no fault of this student's code
            raise
        except Exception:  # such as code that is too deep for `ast`. One student's code must not stop the whole class.
            return None
        finally:
            student_process.discard()

    @functools.cached_property
    def _exercises_to_ask_about(self) -> list[str]:
        """The exercises to ask about, in a random order of preference that is the same for the whole class.

        We try up to three of the author's right answers to each exercise, as if students had written them. An exercise
        is *reliable* if three answers give a question, and is left out if none does. Reliable exercises come first.
        Trying is slow, so once each question on code has a reliable exercise, the remaining ones are added untried.
        """
        reliable: list[str] = []
        others = []
        for name in self._rng("exercises").permutation(list(self._suites)).tolist():
            if len(reliable) == QUESTIONS_ON_CODE:
                others.append(name)
                continue
            method_count = self._count_methods_with_a_question(name)
            if method_count == METHODS_TRIED:
                reliable.append(name)
            elif method_count > 0:
                others.append(name)
        return reliable + others

    def _count_methods_with_a_question(self, exercise: str) -> int:
        """Treat an exercise's first three sound methods as students' answers, and count those that give a question."""
        count = 0
        for method in self._suites[exercise].exercise.sound_methods[:METHODS_TRIED]:
            # Pretend that a student handed in a notebook whose only cell is this method, and no other files.
            cell = Cell(number=1, kind="code", source=method.as_answer(exercise), tag=exercise)
            answers = Answers(self._assignment.handout, [cell], handed_in={})
            namespace = answers.namespace(chosen={})  # with one cell, there are no rival definitions to choose from
            program = namespace.program(exercise, leave_out=(), extent=Extent.NEEDED)  # the method and all that it uses
            if self.on_code(exercise, program, self._rng(exercise)):
                count += 1
        return count

    def _draw_small_calls(self, name: str) -> list[SmallCall]:
        """Draw calls of this exercise's function that fit on a page, each with its right result.

        Return no calls if the exercise asks for a variable or for a model (a class with `fit` and `predict`), or if the
        class has no saved test cases for it.
        """
        exercise_suite = self._suites[name]
        exercise = exercise_suite.exercise
        if exercise.is_model or isinstance(exercise, Variable) or name not in self._case_set.exercises:
            return []
        hidden_cases = self._case_set.exercises[name]  # `Examples` avoids these, so that no page gives a test away
        examples = Examples(exercise_suite, hidden_cases, self._secret)
        call_right_method = exercise.sound_methods[0].caller()
        calls = []
        for case in examples.in_whole_numbers():
            with contextlib.suppress(UnfairError):  # the check may reject the case
                # A check may compute the function's arguments from the case. So we run the exercise's first check on
                # the case, and take the arguments from the first call that the check makes.
                noted_calls = suite.steps_of(exercise_suite.checks[0], case)
                first_call = noted_calls[0].call
                arguments = tuple(map(_rounded_up_to_quarters, first_call.args))
                if arguments and all(map(_is_printable, arguments)):
                    reply = call_right_method(wire.Call(name, arguments))
                    calls.append(SmallCall(arguments, result_in(reply)))
        return calls

    def _rng(self, purpose: str) -> Generator:
        """Return a new random generator, whose draws depend only on the quiz's secret and on this text."""
        return np.random.default_rng(int(files.digest(self._secret, purpose), 16))


def _rounded_up_to_quarters(argument: wire.Value) -> wire.Value:
    """Round a float, such as a rate or a penalty, up to a multiple of 0.25, so that sums with it come out exact.

    Any other argument is returned as it is.
    """
    if isinstance(argument, float):
        return float(np.ceil(argument * QUARTERS) / QUARTERS)
    return argument


def _is_printable(argument: wire.Value) -> bool:
    """Tell whether an argument is short enough for a page, and holds no DataFrame or Series."""
    has_table = any(isinstance(leaf, wire.DataTable) for leaf in wire.leaves(argument))
    return not has_table and len(in_print(wire.unpack(argument))) <= LONGEST_ARGUMENT
