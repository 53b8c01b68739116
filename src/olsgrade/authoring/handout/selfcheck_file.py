"""Writes the file with a lesson's self-checks, which goes out beside its notebook.

The self-checks are the visible examples that students run. They can name a student's mistake, because the file holds
the *signature* of each mistake that the author has listed: what that mistake gives on each example. Messages come out
in the *current language*, which is the one that `messages.worded` has set.
"""

import contextlib
import inspect
from collections.abc import Mapping
from typing import Any

from olsgrade.authoring.handout import list_arguments, mistake_signatures, selfcheck_bundle, set_up_cell
from olsgrade.authoring.handout.mistake_signatures import MistakeSignatures
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Message, translated
from olsgrade.common.notebook_rules import comparing
from olsgrade.grading import languages
from olsgrade.grading.course import Assignment
from olsgrade.grading.findings import Mistake
from olsgrade.grading.notebook import set_up
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.set_up import BEGIN, END, PLACE
from olsgrade.grading.selfcheck import outcomes
from olsgrade.grading.suites import suite
from olsgrade.grading.suites.suite import Suite
from olsgrade.grading.variables import Variable

SIGNATURES_FILE = "known-results.json"  # beside the assignment's suites


def generated(assignment: Assignment, solution: Lesson) -> dict[str, bytes]:
    """Make the file, and return `{its name: its content}`. Return `{}` if the lesson does not use our self-checks."""
    if not set_up_cell.has_marker(solution):
        return {}
    with languages.as_written(assignment.course, solution):  # a lesson written in Dutch gets its messages in Dutch
        return {set_up.file_name(assignment.name): _text(assignment, solution).encode()}


def _text(assignment: Assignment, solution: Lesson) -> str:
    """Return the text of the file, in the current language."""
    suites = suite.load_all(assignment, assignment.solution_path)
    mistakes = {
        exercise: [[_translated_hint(hint), signature] for hint, signature in signatures]
        for exercise, signatures in _signatures(assignment, solution, suites).mistakes.items()
    }
    lines = [
        BEGIN,
        f"# {Message('check.unread')}",  # it tells students that they need not read this code
        _program(solution, suites, mistakes),
        # A notebook recognises its own file by this version. It comes last, so that a file that was cut short lacks it.
        f"# {set_up_cell.version(solution)}",
        END,
    ]
    return "\n".join(lines) + "\n"


def _translated_hint(hint: str) -> str:
    """Return the author's words on a mistake in the current language, as the grader's feedback has them."""
    # A hint's first sentence is translated apart from the rest. `Mistake.catalogued` splits the hint in that way, and
    # puts both pieces in one message, which `str` translates. The key does not affect the text.
    [description] = Mistake.catalogued(key="", words=hint).parts
    return str(description)


def released(assignment: Assignment, language: str = ENGLISH) -> dict[str, bytes]:
    """Read the file that lies beside the hand-out, and return `{its name: its content}`, or `{}` if there is none."""
    path = assignment.self_checks_in(language)
    return {path.name: path.read_bytes()} if path.is_file() else {}


def write(assignment: Assignment, solution: Lesson) -> None:
    """Put the file beside the untranslated hand-out, or delete it there if the lesson no longer needs one."""
    path = assignment.self_checks_in(ENGLISH)  # `ENGLISH` stands for the lesson as written, in whatever language
    if content := generated(assignment, solution).get(path.name):
        files.write(path, content)
    else:
        path.unlink(missing_ok=True)


def store_mistake_signatures(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> None:
    """Save the signatures of the lesson's mistakes, if it has any, beside its suites.

    Machines differ in the last digits of a result. With the signatures stored, they all write the same self-checks.
    """
    if not set_up_cell.has_marker(solution):
        return
    signatures = _signatures(assignment, solution, suites)
    if signatures.mistakes:
        files.save_readably(assignment.suites_folder / SIGNATURES_FILE, signatures)


def _signatures(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> MistakeSignatures:
    """Return the stored signatures, or work them out anew if anything that they came from has changed."""
    our_code = map(inspect.getsource, (mistake_signatures, outcomes, comparing))  # the modules that work them out
    mistakes_code = [
        mistake.source for exercise_suite in suites.values() for mistake in exercise_suite.exercise.mistakes
    ]
    # A mistake may give another result on a list than on an array. So the digest also covers the positions of the
    # arguments that each self-check passes as lists, such as (0, 2). `filter` drops the empty tuples.
    list_positions = filter(None, map(list_arguments.positions, suites.values()))
    digest = files.digest(_lesson_code(solution), *our_code, *mistakes_code, *list_positions)
    with contextlib.suppress(UserError):  # the stored file is missing or damaged
        stored = files.load(assignment.suites_folder / SIGNATURES_FILE, MistakeSignatures)
        if stored.sources == digest:  # `sources` is the digest that they were stored with
            return stored
    # To get its signature, each mistake is run through the self-checks, which need not recognise any mistake for that.
    self_checks = _program(solution, suites, mistakes={})
    mistakes = mistake_signatures.mistakes(solution, suites, self_checks)
    return MistakeSignatures(sources=digest, mistakes=dict(mistakes))


def _program(solution: Lesson, suites: Mapping[str, Suite], mistakes: Mapping[str, list[list[str]]]) -> str:
    """Return the program that installs this lesson's self-checks.

    `mistakes` has, by exercise, a pair for each mistake that the program is to recognise: its words and its signature.
    """
    exercises = {name: _rules_of(suites[name]) | {"mistakes": mistakes.get(name, [])} for name in solution.exercises}
    written_questions = {tag: translated(solution.title(tag)) for tag in solution.written_questions}
    facts = {"file_name": f"{solution.name}.ipynb", "questions": written_questions, "exercises": exercises}
    source_of_needed_modules = selfcheck_bundle.joined(_lesson_code(solution))
    return selfcheck_bundle.program(source_of_needed_modules, facts)


def _lesson_code(solution: Lesson) -> str:
    """Return the code of all the solution's cells, without the lines that load the self-checks."""
    return "\n".join(PLACE.sub("", cell.source) for cell in solution.cells if cell.kind == "code")


def _rules_of(exercise_suite: Suite) -> dict[str, Any]:
    """Return what the self-checks must know of an exercise, such as its barred functions, as fields of `ExerciseRules`.

    A field that is empty or false is left out.
    """
    exercise = exercise_suite.exercise
    # The fields are written as JSON and read as Python, which does not know JSON's `true`. So 1 stands for True.
    rules: dict[str, Any] = {
        "barred": exercise.barred,
        "barred_in_libraries": exercise.barred_in_libraries,
        "may_change_arguments": 1 if exercise.may_change_arguments else 0,
    }
    if isinstance(exercise, Variable):  # the answer is a variable's value, and not a function
        rules |= {"is_variable": 1, "options": exercise.options}  # only a multiple choice has options
    else:
        rules["list_arguments"] = list_arguments.positions(exercise_suite)
    return {name: value for name, value in rules.items() if value}
