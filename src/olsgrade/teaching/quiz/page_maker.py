"""Makes pages. Each has the same kinds of question, with its own numbers."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.random import Generator

from olsgrade.common import files
from olsgrade.grading import quiz_prompts
from olsgrade.grading.author_errors import blaming
from olsgrade.grading.case import CaseSet, UnfairError
from olsgrade.grading.course import QUIZ, Assignment
from olsgrade.grading.execution.remote_function import StudentProcess
from olsgrade.grading.feedback.examples import Examples
from olsgrade.grading.suites import suite
from olsgrade.grading.suites.suite import steps_of
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import SandboxError
from olsgrade.teaching.quiz import code_questions, excerpts, subject_questions
from olsgrade.teaching.quiz.code_questions import About, Inputs, Reading
from olsgrade.teaching.quiz.pages import LENGTH, QuizQuestion, in_print

ON_THE_SUBJECT = 2
INPUTS = 4  # on which an excerpt is run
MOST_READINGS = 5  # of one student's functions
MOST_SIGNS = 70  # in which an input is printed


class PageMaker:
    def __init__(self, assignment: Assignment, case_set: CaseSet, sandbox: Sandbox, secret: str) -> None:
        self._assignment, self._case_set, self._sandbox, self._secret = assignment, case_set, sandbox, secret
        self._suites, self._quiz = suite.load(assignment), quiz_prompts.load(assignment)
        self._inputs = functools.cache(self._inputs_for)

    def problems(self, who: str, answers: Mapping[str, str]) -> list[QuizQuestion]:
        """`answers` has the student's code, by exercise. Code takes the place of a kind that the author left out."""
        rng, quiz = np.random.default_rng(int(files.digest(self._secret, who), 16)), self._quiz
        with blaming(self._assignment.suites / QUIZ):
            on_mistakes = (quiz.on_mistakes[each] for each in rng.permutation(len(quiz.on_mistakes))[:1])
            on_subject = (quiz.on_the_subject[each] for each in rng.permutation(len(quiz.on_the_subject)))
            others = [subject_questions.on_a_mistake(each, self._suites, rng) for each in on_mistakes]
            others += [subject_questions.on_the_subject(each, rng) for each in list(on_subject)[:ON_THE_SUBJECT]]
        wanted: list[About] = ["value" if place % 2 else "shape" for place in range(LENGTH - len(others))]
        student_process = StudentProcess(self._sandbox)
        try:
            return [*self._on_code(student_process, wanted, answers, rng), *others]
        finally:
            student_process.discard()

    def _on_code(
        self, student_process: StudentProcess, wanted: list[About], answers: Mapping[str, str], rng: Generator
    ) -> Iterator[QuizQuestion]:
        """Each is on another function, for as long as there are any."""
        own = list(self._readings(student_process, answers, rng))
        student_process.discard()  # whatever that code did there
        for about in wanted:
            made = (code_questions.problem(each, how, True, rng) for how in (about, "shape", "value") for each in own)
            problem = next(filter(None, made), None) or _on_given_code(student_process, about, rng)
            own = [each for each in own if each.name != problem.source]
            yield problem

    def _readings(
        self, student_process: StudentProcess, answers: Mapping[str, str], rng: Generator
    ) -> Iterator[Reading]:
        names = [name for name in self._suites if name in answers and self._inputs(name)]
        printed = {
            name: excerpt
            for name in rng.permutation(names).tolist()
            if (excerpt := excerpts.excerpt_for(name, answers))
        }
        for name in list(printed)[:MOST_READINGS]:
            alike = self._inputs(name)[rng.integers(len(self._inputs(name)))]
            inputs = [alike[each] for each in rng.permutation(len(alike))[:INPUTS].tolist()]
            yield from filter(None, [code_questions.read(student_process, name, printed[name], inputs)])

    def _inputs_for(self, name: str) -> list[Inputs]:
        """Fair, tiny and no hidden case, in groups of the same shapes. Those that tell rows from columns, if any."""
        chosen, groups = self._suites[name], defaultdict(list)
        if chosen.exercise.is_model or name not in self._case_set.exercises:
            return []
        examples, check = Examples(chosen, self._case_set.exercises[name], self._secret), chosen.checks[0]
        for case in examples.in_whole_numbers():
            with contextlib.suppress(UnfairError):
                arguments = steps_of(check, case)[0].call.args
                if _is_printable(arguments) and examples.is_fair(check, case):
                    groups[tuple(getattr(each, "shape", ()) for each in arguments)].append(arguments)
        usable = {shapes: group for shapes, group in groups.items() if len(group) >= INPUTS}
        telling = [group for shapes, group in usable.items() if any(map(_is_oblong, shapes))]
        return list(telling or usable.values())


def _is_printable(arguments: tuple[wire.Value, ...]) -> bool:
    has_table = any(isinstance(leaf, wire.DataTable) for each in arguments for leaf in wire.leaves(each))
    return not has_table and 0 < sum(len(in_print(wire.unpack(each))) for each in arguments) <= MOST_SIGNS


def _is_oblong(shape: tuple[int, ...]) -> bool:
    return len(set(shape)) == 2 and min(shape) > 1


def _on_given_code(student_process: StudentProcess, about: About, rng: Generator) -> QuizQuestion:
    for _ in range(20):
        if (reading := code_questions.given(student_process, rng)) and (
            problem := code_questions.problem(reading, about, False, rng)
        ):
            return problem
    raise SandboxError("the quiz's own code did not run in the sandbox")
