"""Brings `assignments/` up to date. nbgrader generates the students' notebooks from the solutions."""

import io
import logging
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from olsgrade import files
from olsgrade.authoring import handout, source
from olsgrade.course import Assignment, Course
from olsgrade.errors import UserError
from olsgrade.grading import suite
from olsgrade.notebook.lesson import Lesson

REMEDY = "Check that each cell has the right role and ID, and that each BEGIN has its END."


def release(course: Course, names: list[str]) -> Iterator[str]:
    """Yields what the author should know."""
    for name in names:
        yield from _release(course.assignment(name))
    files.write(course.guide, handout.guide(course, [course.assignment(name) for name in names]))
    for notebook in sorted(course.root.glob("solutions/*/*.ipynb")):
        if notebook.stem == notebook.parent.name and notebook.stem not in course.names:
            yield f"{notebook} is left out, because autograder/{notebook.stem} has no test_*.py."


def generate(assignment: Assignment, solution: Lesson) -> bytes:
    """The released notebook. It is made aside, so a failure leaves the last one in place."""
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder:
        files.write(
            Path(folder, "source", assignment.name, assignment.solution.name), source.encoded(solution.notebook)
        )
        errors = io.StringIO()
        log = logging.Logger("release", logging.ERROR)
        log.addHandler(logging.StreamHandler(errors))
        directory = CourseDirectory(root=folder, assignment_id=assignment.name)
        config = Config({"SaveCells": {"enabled": False}})
        try:
            GenerateAssignment(coursedir=directory, no_database=True, log=log, config=config).start()
        except NbGraderException as error:
            raise UserError(f"nbgrader cannot release {assignment.solution}: {_cause(errors)}. {REMEDY}") from error
        return Path(folder, "release", assignment.name, assignment.released.name).read_bytes().replace(b"\r\n", b"\n")


def _release(assignment: Assignment) -> Iterator[str]:
    going, withheld = handout.data_files(assignment)
    saved = source.read(assignment)
    solution = source.refreshed(assignment, saved, suite.load_all(assignment, assignment.solution))
    notebook = generate(assignment, solution)
    if not source.is_same(saved, solution):
        files.write(assignment.solution, source.encoded(solution.notebook))
        yield f"{assignment.solution} was brought up to date. If it is open in an editor, reload it."
    if assignment.released.is_file() and assignment.released.read_bytes() != notebook:
        assignment.remember_released()
    files.write(assignment.released, notebook)
    for name, path in going.items():
        files.write(assignment.released.parent / name, path.read_bytes())
    yield from source.futile_waits(assignment, solution)
    if going:
        yield f"These go out with {assignment.name}: {', '.join(going)}."
    yield from (f"{path} is left out, because it may hold answers." for path in withheld)
    yield from (f"{path} is not part of the release. Delete it." for path in handout.strays(assignment))


def _cause(errors: io.StringIO) -> str:
    """nbgrader logs the traceback of what went wrong, and raises a general error."""
    log = errors.getvalue()
    raised = re.findall(r"^[\w.]+Error: (.*)", log, re.MULTILINE)
    return str(raised[0] if raised else log.partition("\n")[0]).rstrip(".")
