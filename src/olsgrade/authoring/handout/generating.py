"""Brings `assignments/` up to date. nbgrader generates the students' notebooks from the solutions."""

import io
import logging
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from olsgrade.authoring.handout import (
    course_config,
    nbgrader_assignment,
    packing,
    points_and_bars,
    selfcheck_file,
    solution_file,
    student_version,
)
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.grading import languages
from olsgrade.grading.course import TEST_CELLS, Assignment, Course
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.suites import suite

EXPORTER = "olsgrade.routes.nbgrader_step.Handout"
REMEDY = "Check that each cell has the right role and ID, and that each BEGIN has its END."


def release(course: Course, names: list[str]) -> Iterator[str]:
    """Yields what the author should know."""
    for name in names:
        yield from _release(course.assignment(name))
    files.write(course.guide, packing.guide(course, [Assignment(course, name) for name in names]))
    yield from _tell_nbgrader(course.root / course_config.FILE)
    for notebook in sorted(course.root.glob("solutions/*/*.ipynb")):
        if notebook.stem == notebook.parent.name and notebook.stem not in course.names:
            yield f"{notebook} is left out, because autograder/{notebook.stem} has no test_*.py."


def generate(assignment: Assignment, solution: Lesson) -> dict[str, bytes]:
    """Return the released notebooks, by file name. They are made aside, so a failure leaves the last ones in place."""
    return _generated(assignment, solution, student_version.sources(assignment, solution))


def _generated(assignment: Assignment, solution: Lesson, sources: dict[str, bytes]) -> dict[str, bytes]:
    """Have nbgrader make the hand-out. Our own lessons have its default markers, whatever the course sets."""
    config = Config() if assignment.is_own_format else course_config.load(assignment.course.root)
    config.GenerateAssignment.exporter_class = NotebookExporter
    config.SaveCells.enabled = False
    config.IncludeHeaderFooter.enabled = config.InstantiateTests.enabled = False  # the sources have had these
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder:
        for name, content in sources.items():
            files.write(Path(folder, "source", assignment.name, name), content)
        errors = io.StringIO()
        log = logging.Logger("release", logging.ERROR)
        log.addHandler(logging.StreamHandler(errors))
        directory = CourseDirectory(root=folder, assignment_id=assignment.name)
        try:
            GenerateAssignment(coursedir=directory, no_database=True, log=log, config=config).start()
        except NbGraderException as error:
            where = assignment.solution if assignment.is_own_format else assignment.solution.parent
            raise UserError(f"nbgrader cannot release {where}: {_cause(errors)}. {REMEDY}") from error
        made = Path(folder, "release", assignment.name)
        with languages.as_written(assignment.course, solution):
            handout = {name: student_version.trimmed((made / name).read_text("utf-8")).encode() for name in sources}
    for name, notebook in handout.items():
        course_config.refuse_markers_left(config, assignment.solution.with_name(name), notebook)
        if assignment.is_own_format and Lesson(assignment.name, notebook).language != solution.language:
            raise UserError(
                f"{assignment.solution} and its hand-out would state different languages. Put the line "
                "<!-- lesson language: ... --> in the introduction, and not in an answer or the fine print."
            )
    return handout


def _release(assignment: Assignment) -> Iterator[str]:
    saved = solution_file.read(assignment) if assignment.is_own_format else nbgrader_assignment.solution_of(assignment)
    solution, suites = saved, suite.load_all(assignment, assignment.solution)
    if assignment.is_own_format:
        solution = solution_file.refreshed(assignment, saved, suites)
    elif problems := list(nbgrader_assignment.mismatches(solution, suites)):
        raise UserError(" ".join(problems))
    selfcheck_file.remember(assignment, solution, suites)
    going, withheld = packing.data_files(assignment)
    sources = student_version.sources(assignment, solution)
    handout = _generated(assignment, solution, sources)
    notebooks = {assignment.released.with_name(name): notebook for name, notebook in handout.items()}
    tests = None if assignment.is_own_format else nbgrader_assignment.tests_of(assignment, solution, sources)
    if tests and not nbgrader_assignment.has_current_tests(assignment, solution):
        nbgrader_assignment.prove(assignment, handout, tests, {name: path.read_bytes() for name, path in going.items()})
    if not solution_file.is_same(saved, solution):
        yield from points_and_bars.overruled(saved, solution)
        files.write(assignment.solution, solution_file.encoded(solution.notebook))
        yield f"{assignment.solution} was brought up to date. If it is open in an editor, reload it."
    if any(path.is_file() and path.read_bytes() != each for path, each in notebooks.items()):
        assignment.remember_released()
    if tests is None:
        (assignment.suites / TEST_CELLS).unlink(missing_ok=True)
    else:
        files.save_readably(assignment.suites / TEST_CELLS, tests)
    for path, notebook in notebooks.items():
        files.write(path, notebook)
    selfcheck_file.write(assignment, solution)
    for name, path in going.items():
        files.write(assignment.released.parent / name, path.read_bytes())
    yield from solution_file.futile_waits(assignment, solution)
    if going:
        yield f"These go out with {assignment.name}: {', '.join(going)}."
    yield from (f"{path} is left out, because it may hold answers." for path in withheld)
    for path in packing.linked_folders(assignment):
        yield f"{path} is left out, because it is a link to a folder. Copy that folder here, or link each file."
    yield from (f"{path} is not part of the release. Delete it." for path in packing.strays(assignment))


def _tell_nbgrader(config: Path) -> Iterator[str]:
    """A course copy from an earlier release lacks this, and nbgrader would hand out no self-checks."""
    if config.is_file() and EXPORTER.encode() not in (text := config.read_bytes()):
        files.write(config, text + f'\nc.GenerateAssignment.exporter_class = "{EXPORTER}"\n'.encode())
        yield f"{config} has a new last line, so that `nbgrader generate_assignment` writes the same notebooks."


def _cause(errors: io.StringIO) -> str:
    """nbgrader logs the traceback of what went wrong, and raises a general error."""
    log = errors.getvalue()
    raised = re.findall(r"^[\w.]+Error: (.*)", log, re.MULTILINE)
    return str(raised[0] if raised else log.partition("\n")[0]).rstrip(".")
