"""Generates the students' notebooks from the solutions, through nbgrader."""

import io
import logging
import tempfile
import zipfile
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from olsgrade import files
from olsgrade.authoring import embed
from olsgrade.course import Assignment, Course
from olsgrade.errors import UserError


def generate(assignment: Assignment) -> bytes:
    """The released notebook. It is made aside, so a failure leaves the last one in place."""
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder:
        files.write(Path(folder, "source", assignment.name, assignment.solution.name), assignment.solution.read_bytes())
        errors = io.StringIO()
        log = logging.Logger("release", logging.ERROR)
        log.addHandler(logging.StreamHandler(errors))
        directory = CourseDirectory(root=folder, assignment_id=assignment.name)
        config = Config({"SaveCells": {"enabled": False}})
        try:
            GenerateAssignment(coursedir=directory, no_database=True, log=log, config=config).start()
        except NbGraderException as error:
            raise UserError(f"nbgrader cannot release {assignment.solution}:\n{errors.getvalue()}") from error
        return Path(folder, "release", assignment.name, assignment.released.name).read_bytes().replace(b"\r\n", b"\n")


def release(course: Course) -> list[Path]:
    """Bring `assignments/` up to date, and return the files that students get."""
    for assignment in course.assignments:
        embed.refresh(assignment)
        notebook = generate(assignment)
        if assignment.released.is_file() and assignment.released.read_bytes() != notebook:
            assignment.remember_released()
        files.write(assignment.released, notebook)
    return handout(course)


def handout(course: Course) -> list[Path]:
    return [course.root / "assignments" / "README.md", *(each.released for each in course.assignments)]


def write_zip(course: Course, target: Path) -> None:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in handout(course):
            archive.write(path, path.relative_to(course.root))
    files.write(target, data.getvalue())
