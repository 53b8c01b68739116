"""Writes the file with a lesson's self-checks, which goes out beside its notebook."""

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

KNOWN = "known-results.json"


def generated(assignment: Assignment, solution: Lesson) -> dict[str, bytes]:
    """Return the file by its name. A lesson without the marker has none."""
    if not set_up_cell.has_marker(solution):
        return {}
    with languages.as_written(assignment.course, solution):
        return {set_up.file_name(assignment.name): _text(assignment, solution).encode()}


def _text(assignment: Assignment, solution: Lesson) -> str:
    """Return the text of the file, in the language of the moment."""
    suites = suite.load_all(assignment, assignment.solution)
    mistakes = {
        exercise: [[str(Mistake.catalogued("", hint).parts[0]), outcome] for hint, outcome in signatures]
        for exercise, signatures in _known(assignment, solution, suites).mistakes.items()
    }
    lines = [
        BEGIN,
        f"# {Message('check.unread')}",
        _program(solution, suites, mistakes),
        f"# {set_up_cell.version(solution)}",  # it comes last, so that a file that was cut short lacks it
        END,
    ]
    return "".join(f"{line}\n" for line in lines)


def released(assignment: Assignment, language: str = ENGLISH) -> dict[str, bytes]:
    """Return the file by its name, as it lies beside the hand-out. The result is empty if there is none."""
    path = assignment.self_checks_in(language)
    return {path.name: path.read_bytes()} if path.is_file() else {}


def write(assignment: Assignment, solution: Lesson) -> None:
    """Put the file beside the untranslated hand-out, or delete it there if the lesson no longer needs one."""
    path = assignment.self_checks_in(ENGLISH)
    if content := generated(assignment, solution).get(path.name):
        files.write(path, content)
    else:
        path.unlink(missing_ok=True)


def remember(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> None:
    """Store what the mistakes give on the examples. Machines differ in the last digits, so it is worked out once."""
    if set_up_cell.has_marker(solution) and (signatures := _known(assignment, solution, suites)).mistakes:
        files.save_readably(assignment.suites / KNOWN, signatures)


def _known(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> MistakeSignatures:
    """Return the stored signatures, or new ones if anything that they came from has changed."""
    methods = [mistake.source for exercise_suite in suites.values() for mistake in exercise_suite.exercise.mistakes]
    rules = map(inspect.getsource, (mistake_signatures, outcomes, comparing))
    lists = filter(None, map(list_arguments.positions, suites.values()))
    sources = files.digest(_lesson_code(solution), *rules, *methods, *lists)
    with contextlib.suppress(UserError):  # it is missing or damaged
        if (kept := files.load(assignment.suites / KNOWN, MistakeSignatures)).sources == sources:
            return kept
    mistakes = mistake_signatures.mistakes(solution, suites, _program(solution, suites, {}))
    return MistakeSignatures(sources=sources, mistakes=dict(mistakes))


def _program(solution: Lesson, suites: Mapping[str, Suite], mistakes: Mapping[str, list[list[str]]]) -> str:
    tasks = {name: _task(suites[name]) | {"mistakes": mistakes.get(name, [])} for name in solution.exercises}
    questions = {tag: translated(solution.title(tag)) for tag in solution.written}
    lesson = {"file_name": f"{solution.name}.ipynb", "questions": questions, "exercises": tasks}
    return selfcheck_bundle.program(selfcheck_bundle.joined(_lesson_code(solution)), lesson)


def _lesson_code(solution: Lesson) -> str:
    return "\n".join(PLACE.sub("", cell.source) for cell in solution.cells if cell.kind == "code")


def _task(exercise_suite: Suite) -> dict[str, Any]:
    """Return the fields of the exercise's `ExerciseInfo`, but for its mistakes."""
    exercise = exercise_suite.exercise
    rules = {name: getattr(exercise, name) for name in ("barred", "barred_in_libraries", "may_change_arguments")}
    if isinstance(exercise, Variable):
        rules |= {"is_variable": True, "options": exercise.options}
    else:
        rules["list_arguments"] = list_arguments.positions(exercise_suite)
    # 1 stands for True, because JSON and Python write that alike.
    return {name: value if isinstance(value, tuple) else 1 for name, value in rules.items() if value}
