"""Brings `assignments/` up to date. nbgrader generates the hand-outs, which are the students' notebooks.

An assignment is *in our own format* if it is one notebook that only hidden suites grade. We write its points into its
solution ourselves. Any other is a plain nbgrader assignment, whose notebooks we never change.
"""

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
from olsgrade.grading.execution.whole_notebook import WholeTests
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.suites import suite

EXPORTER = "olsgrade.routes.nbgrader_step.Handout"
REMEDY = "Check that each cell has the right role and ID, and that each BEGIN has its END."


def release(course: Course, names: list[str]) -> Iterator[str]:
    """Write the named assignments' hand-outs and the students' guide, and yield what the author should know."""
    for name in names:
        yield from _release_assignment(course.assignment(name))
    files.write(course.guide, packing.guide(course, list(map(course.assignment, names))))
    yield from _add_exporter_to_config(course.root / course_config.FILE)
    for notebook in sorted(course.root.glob("solutions/*/*.ipynb")):
        is_named_like_a_solution = notebook.stem == notebook.parent.name  # solutions/NAME/NAME.ipynb
        if is_named_like_a_solution and notebook.stem not in course.names:
            yield f"{notebook} is left out, because autograder/{notebook.stem} has no test_*.py."


def generate(assignment: Assignment, solution: Lesson) -> dict[str, bytes]:
    """Return the notebooks that a release would hand out, by file name. Nothing in the course is written."""
    return _generate_from(assignment, solution, student_version.sources(assignment, solution))


def _generate_from(assignment: Assignment, solution: Lesson, sources: dict[str, bytes]) -> dict[str, bytes]:
    """Have nbgrader take the answers out of the `sources`, and return the hand-out's notebooks by file name.

    `sources` has the solution's notebooks by file name, with all that the hand-out adds to them, such as a header.

    nbgrader works in a temporary folder, so a failure leaves the last hand-out in place. A lesson in our own format
    has nbgrader's default markers, such as BEGIN SOLUTION, whatever the course sets.
    """
    config = Config() if assignment.is_own_format else course_config.load(assignment.course.root)
    # The course's config names our `EXPORTER`, which would repeat our own steps. So use nbgrader's usual exporter.
    config.GenerateAssignment.exporter_class = NotebookExporter
    config.SaveCells.enabled = False  # it would write to nbgrader's gradebook
    config.IncludeHeaderFooter.enabled = config.InstantiateTests.enabled = False  # done already, in the sources
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder:
        for name, content in sources.items():
            files.write(Path(folder, "source", assignment.name, name), content)
        logged_errors = io.StringIO()
        log = logging.Logger("release", logging.ERROR)
        log.addHandler(logging.StreamHandler(logged_errors))
        directory = CourseDirectory(root=folder, assignment_id=assignment.name)
        try:
            GenerateAssignment(coursedir=directory, no_database=True, log=log, config=config).start()
        except NbGraderException as error:
            culprit = assignment.solution_path if assignment.is_own_format else assignment.solution_path.parent
            cause = _cause_in(logged_errors.getvalue())
            raise UserError(f"nbgrader cannot release {culprit}: {cause}. {REMEDY}") from error
        handout = {}
        # `trimmed` drops unknown metadata, and translates placeholders such as "YOUR CODE HERE" into the current
        # language. `as_written` makes the lesson's language the current one.
        with languages.as_written(assignment.course, solution):
            for name in sources:
                generated = Path(folder, "release", assignment.name, name).read_text("utf-8")
                handout[name] = student_version.trimmed(generated).encode()
    for name, notebook in handout.items():
        # A marker that is still there was misspelt, so the answer that it should hide is there too.
        course_config.refuse_markers_left(config, assignment.solution_path.with_name(name), notebook)
        # A lesson states its language in a comment, which is lost if it stands in text that the hand-out replaces.
        if assignment.is_own_format and Lesson(assignment.name, notebook).language != solution.language:
            raise UserError(
                f"{assignment.solution_path} and its hand-out would state different languages. Put the line "
                "<!-- lesson language: ... --> in the introduction, and not in an answer or the fine print."
            )
    return handout


def _release_assignment(assignment: Assignment) -> Iterator[str]:
    """Bring one assignment's solution, hand-out and data files up to date, and yield what the author should know.

    The hand-out is made and checked before those files are written, so a failed check leaves the last release in place.
    """
    saved = solution_file.read(assignment) if assignment.is_own_format else nbgrader_assignment.solution_of(assignment)
    suites = suite.load_all(assignment, assignment.solution_path)
    solution = saved  # `saved` stays as the author left it, and `solution` is what is released
    if assignment.is_own_format:
        solution = solution_file.refreshed(assignment, saved, suites)  # with the points that the suites give
    elif problems := list(nbgrader_assignment.mismatches(solution, suites)):
        raise UserError(" ".join(problems))
    # Store what each known mistake gives on the self-checks' examples, so that a student's notebook can name a mistake.
    selfcheck_file.store_mistake_signatures(assignment, solution, suites)
    going_out, withheld = packing.data_files(assignment)
    data = {name: path.read_bytes() for name, path in going_out.items()}
    sources = student_version.sources(assignment, solution)
    handout = _generate_from(assignment, solution, sources)
    # A plain nbgrader assignment is graded by its own test cells. After any change, the solution must pass them again.
    tests = None if assignment.is_own_format else nbgrader_assignment.tests_of(assignment, solution, sources)
    if tests and not nbgrader_assignment.has_current_tests(assignment, solution):
        nbgrader_assignment.prove_solution(assignment, handout, tests, data)  # raises if the solution loses a point

    if not solution_file.is_same(saved, solution):
        yield from points_and_bars.overruled(saved, solution)  # tells of points in headings that we have changed
        files.write(assignment.solution_path, solution_file.encoded(solution.notebook))
        yield f"{assignment.solution_path} was brought up to date. If it is open in an editor, reload it."
    _write_handout(assignment, handout, tests)
    selfcheck_file.write(assignment, solution)
    for name, content in data.items():
        files.write(assignment.handout_path.parent / name, content)

    yield from solution_file.futile_waits(assignment, solution)  # cells that wait for an exercise that does not exist
    if data:
        yield f"These go out with {assignment.name}: {', '.join(data)}."
    for path in withheld:
        yield f"{path} is left out, because it may hold answers."
    for path in packing.linked_folders(assignment):
        yield f"{path} is left out, because it is a link to a folder. Copy that folder here, or link each file."
    yield from packing.complaints_about_strays(assignment)  # files that do not belong among the released ones


def _write_handout(assignment: Assignment, handout: dict[str, bytes], tests: WholeTests | None) -> None:
    """Write the students' notebooks, and keep the `tests` for grading: the test cells, with their hidden parts.

    In our own format `tests` is None, and any that an earlier release kept are deleted.

    If a notebook changes, the old hand-out's cells are first added to a list of earlier cells. A student may still hand
    in the old hand-out, and grading needs that list to tell the hand-out's text from what the student wrote.
    """
    notebooks = {assignment.handout_path.with_name(name): content for name, content in handout.items()}
    if any(path.is_file() and path.read_bytes() != content for path, content in notebooks.items()):
        assignment.remember_released()
    if tests is None:
        (assignment.suites_folder / TEST_CELLS).unlink(missing_ok=True)
    else:
        files.save_readably(assignment.suites_folder / TEST_CELLS, tests)
    for path, content in notebooks.items():
        files.write(path, content)


def _add_exporter_to_config(config: Path) -> Iterator[str]:
    """Add our exporter to the course's nbgrader_config.py if it is missing there, and yield a sentence that says so.

    `nbgrader generate_assignment` needs our exporter to put the self-checks into a hand-out. The exporter is missing
    from a course that an earlier version of olsgrade made.
    """
    if config.is_file() and EXPORTER.encode() not in (text := config.read_bytes()):
        files.write(config, text + f'\nc.GenerateAssignment.exporter_class = "{EXPORTER}"\n'.encode())
        yield f"{config} has a new last line, so that `nbgrader generate_assignment` writes the same notebooks."


def _cause_in(log: str) -> str:
    """Return the message of the first error in nbgrader's log, or else the log's first line.

    nbgrader raises only a general error, and logs the traceback of what really went wrong.
    """
    error = re.search(r"^[\w.]+Error: (.*)", log, re.MULTILINE)
    cause = error[1] if error else log.partition("\n")[0]
    return cause.rstrip(".")
