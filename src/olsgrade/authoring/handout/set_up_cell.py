"""Writes the set-up cell. The hand-out has the self-checks' code there, and the solution loads it from the hand-out."""

import contextlib
import inspect
from collections.abc import Mapping
from typing import Any

from olsgrade.authoring.handout import mistake_signatures, selfcheck_bundle
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, translated
from olsgrade.grading.course import Assignment
from olsgrade.grading.findings import Mistake
from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.set_up import BEGIN, END, MARKER, PLACE
from olsgrade.grading.selfcheck import outcomes
from olsgrade.grading.suites.suite import Suite
from olsgrade.grading.variables import Variable

TITLE = "#@title Set-up: run this cell first"
COLLAPSED = {"cellView": "form", "jupyter": {"source_hidden": True}}  # for Colab, and for JupyterLab
KNOWN = "known-results.json"


def has_marker(lesson: Lesson) -> bool:
    """A notebook without the marker brings its own self-check code, and is left as it is."""
    return any(PLACE.search(cell.source) or BEGIN in cell.source for cell in lesson.cells)


def loading_cells(solution: Lesson) -> dict[int, str]:
    """The text that each cell with the marker should have in the solution, by the cell's number."""
    released = f"../../assignments/{solution.name}/{solution.name}.ipynb"
    texts = {}
    for cell in (each for each in solution.cells if PLACE.search(each.source)):
        text = f'"".join(__import__("json").load(open("{released}", "rb"))["cells"][{cell.number - 1}]["source"])'
        texts[cell.number] = PLACE.sub(f'{MARKER}\nexec({text}.partition("{BEGIN}")[2])', cell.source)
    return texts


def fill(content: dict[str, Any], assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> None:
    """Put the code in the marker's place. `content` is a copy of one of the solution's notebooks."""
    for cell in (each for each in cells.cells_of(content) if PLACE.search(each.source)):
        code = region(assignment, solution, suites)
        text = PLACE.sub(lambda _: code, cell.source)  # noqa: B023
        raw = content["cells"][cell.number - 1]
        raw["source"] = text if text.startswith("#@title") else f"{TITLE}\n{text}"
        raw["metadata"] |= COLLAPSED


def region(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> str:
    """The self-checks, in the language of the moment."""
    mistakes = {
        name: [[str(Mistake.catalogued("", hint).parts[0]), outcome] for hint, outcome in some]
        for name, some in _known(assignment, solution, suites).mistakes.items()
    }
    return f"{BEGIN}\n# {Message('check.unread')}\n{_program(solution, suites, mistakes)}\n{END}"


def remember(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> None:
    """Machines differ in their last digits, so what was worked out is kept until what it came from changes."""
    if has_marker(solution) and (found := _known(assignment, solution, suites)).mistakes:
        files.save_readably(assignment.suites / KNOWN, found)


def _known(
    assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]
) -> mistake_signatures.MistakeSignatures:
    methods = [each.source for suite in suites.values() for each in suite.exercise.mistakes]
    sources = files.digest(
        _lesson_code(solution), inspect.getsource(mistake_signatures), inspect.getsource(outcomes), *methods
    )
    with contextlib.suppress(UserError):  # it is missing or damaged
        if (kept := files.load(assignment.suites / KNOWN, mistake_signatures.MistakeSignatures)).sources == sources:
            return kept
    return mistake_signatures.MistakeSignatures(
        sources=sources, mistakes=dict(mistake_signatures.mistakes(solution, suites, _program(solution, suites, {})))
    )


def _program(solution: Lesson, suites: Mapping[str, Suite], mistakes: Mapping[str, list[list[str]]]) -> str:
    tasks = {name: _task(suites[name]) | {"mistakes": mistakes.get(name, [])} for name in solution.exercises}
    questions = {tag: translated(solution.title(tag)) for tag in solution.written}
    lesson = {"file_name": f"{solution.name}.ipynb", "questions": questions, "exercises": tasks}
    return selfcheck_bundle.program(selfcheck_bundle.joined(_lesson_code(solution)), lesson)


def _lesson_code(solution: Lesson) -> str:
    return "\n".join(PLACE.sub("", cell.source) for cell in solution.cells if cell.kind == "code")


def _task(suite: Suite) -> dict[str, Any]:
    rules = {name: getattr(suite.exercise, name) for name in ("barred", "barred_in_libraries", "may_change_arguments")}
    if isinstance(suite.exercise, Variable):
        rules |= {"is_variable": True, "options": suite.exercise.options}
    # 1 stands for True, because JSON and Python write that alike.
    return {name: value if isinstance(value, tuple) else 1 for name, value in rules.items() if value}
