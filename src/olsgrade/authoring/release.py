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
from olsgrade.authoring import edition, embed, handout, source
from olsgrade.course import Assignment, Course
from olsgrade.errors import UserError
from olsgrade.grading import suite
from olsgrade.notebook.lesson import Lesson

EXPORTER = "olsgrade.routes.nbgrader_step.Handout"
REMEDY = "Check that each cell has the right role and ID, and that each BEGIN has its END."


def release(course: Course, names: list[str]) -> Iterator[str]:
    """Yields what the author should know."""
    for name in names:
        yield from _release(course.assignment(name))
    files.write(course.guide, handout.guide(course, [course.assignment(name) for name in names]))
    yield from _tell_nbgrader(course.root / "nbgrader_config.py")
    for notebook in sorted(course.root.glob("solutions/*/*.ipynb")):
        if notebook.stem == notebook.parent.name and notebook.stem not in course.names:
            yield f"{notebook} is left out, because autograder/{notebook.stem} has no test_*.py."


def generate(assignment: Assignment, solution: Lesson) -> bytes:
    """The released notebook. It is made aside, so a failure leaves the last one in place."""
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder:
        content = source.encoded(edition.completed(assignment, solution))
        files.write(Path(folder, "source", assignment.name, assignment.solution.name), content)
        errors = io.StringIO()
        log = logging.Logger("release", logging.ERROR)
        log.addHandler(logging.StreamHandler(errors))
        directory = CourseDirectory(root=folder, assignment_id=assignment.name)
        config = Config({"SaveCells": {"enabled": False}})
        try:
            GenerateAssignment(coursedir=directory, no_database=True, log=log, config=config).start()
        except NbGraderException as error:
            raise UserError(f"nbgrader cannot release {assignment.solution}: {_cause(errors)}. {REMEDY}") from error
        return edition.trimmed(
            Path(folder, "release", assignment.name, assignment.released.name).read_text("utf-8")
        ).encode()


def _release(assignment: Assignment) -> Iterator[str]:
    going, withheld = handout.data_files(assignment)
    saved = source.read(assignment)
    suites = suite.load_all(assignment, assignment.solution)
    solution = source.refreshed(assignment, saved, suites)
    embed.remember(assignment, solution, suites)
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
    for path in handout.linked_folders(assignment):
        yield f"{path} is left out, because it is a link to a folder. Copy that folder here, or link each file."
    yield from (f"{path} is not part of the release. Delete it." for path in handout.strays(assignment))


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
