"""What a course's `nbgrader_config.py` puts in place of nbgrader's own hand-out, autograding, feedback and export.

nbgrader calls an exporter's `from_filename` for each notebook, and writes out the text that it returns. `resources`
tells which assignment and student that is. `self.parent` is the part of nbgrader that runs the command.

A lesson is *in our own format* if it is one notebook that only hidden suites grade. Any other assignment is a plain
nbgrader one. docs/nbgrader.md has the commands.
"""

import csv
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.plugins import ExportPlugin

from olsgrade.authoring.handout import course_config, selfcheck_file, solution_file, student_version
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH
from olsgrade.common.rounding import rounded
from olsgrade.common.tables import as_text
from olsgrade.grading import file_listing, languages
from olsgrade.grading.course import Assignment, Course
from olsgrade.results.autograde import whole_class
from olsgrade.results.intake import grouping
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage import opening, registering
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.gradebook import autograded
from olsgrade.teaching.steps import grade, regrade
from olsgrade.teaching.steps.session import ResultsSession

SECONDS_TO_WAIT_FOR_LOCK = 120  # on the results folder, which another command may be changing
EXPORT_COLUMNS = [
    "assignment",
    "duedate",
    "timestamp",
    "student_id",
    "last_name",
    "first_name",
    "email",
    "raw_score",
    "late_submission_penalty",
    "score",
    "max_score",
]


class Handout(NotebookExporter):
    """Makes `nbgrader generate_assignment` write the same notebooks as `olsgrade release`."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        """Return the text of the students' version of a source notebook, with the resources.

        A lesson in our own format also gets its fine print on how it is graded, and its file of self-checks is written.
        """
        assignment = Assignment(_course_of(self.parent), resources["nbgrader"]["assignment"])
        is_our_lesson = (
            Path(filename).resolve() == assignment.solution_path  # and not some other notebook in its folder
            and assignment.name in assignment.course.names
            and assignment.is_own_format
        )
        # In both branches, nbgrader's exporter removes the solutions. `trimmed` drops metadata that may reveal them.
        if is_our_lesson:
            solution = solution_file.read(assignment)
            selfcheck_file.write(assignment, solution)
            notebook = solution_file.as_notebook(student_version.completed(assignment, solution))
            generated, resources = self.from_notebook_node(notebook, resources, **options)  # type: ignore[no-untyped-call]
            # `trimmed` also translates the placeholders in the answer cells, so it runs in the lesson's language.
            with languages.as_written(assignment.course, solution):
                handout = student_version.trimmed(str(generated))
        else:
            generated, resources = super().from_filename(filename, resources, **options)
            handout = student_version.trimmed(str(generated))
        course_config.refuse_markers_left(self.config, Path(filename), handout.encode())
        return handout, resources


class Grader(NotebookExporter):
    """Makes `nbgrader autograde` grade with the hidden suites, in the sandbox.

    It is an exporter and not a preprocessor, so that a damaged notebook reaches us before nbformat refuses it.
    """

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        """Grade one submitted notebook into the results folder, and return the text of its autograded notebook."""
        converter: Any = self.parent
        assignment = _course_of(converter).assignment(resources["nbgrader"]["assignment"])
        if not assignment.is_own_format:
            raise UserError(
                f"{assignment.name} has test cells. Grade it with `olsgrade grade {assignment.name} submitted`."
            )
        resources["output_extension"] = ".ipynb"
        notebook = Path(filename).resolve()
        # nbgrader calls us a second time, on our own output in results/autograded/. We return that unchanged.
        if notebook.is_relative_to(assignment.results.parent / "autograded"):
            return notebook.read_text("utf-8"), resources

        # `submitted` is submitted/STUDENT/ASSIGNMENT. Its files are listed with their paths from STUDENT on.
        submitted = Path(filename).parent.resolve()
        student_folder = submitted.parent
        handed_in = [
            replace(entry, path_parts=(student_folder.name, assignment.name, *entry.path_parts))
            for entry in file_listing.list_folder(submitted, skip=())
        ]
        incoming = grouping.in_own_folder(assignment, student_folder, handed_in)

        session = ResultsSession(assignment.course, assignment.results)
        with session.changing(assignment, SECONDS_TO_WAIT_FOR_LOCK) as folder:
            seed = whole_class.seed_for(folder)  # from which the class's test cases are drawn
            (submission_id,) = registering.register_submissions(folder, [incoming])
            student = folder.class_list.owner(submission_id)
            # `versions` are the student's submissions, without those that the instructor has removed.
            if not student.versions:  # nbgrader then gets the blank hand-out
                converter.log.warning("%s was removed from the results, and is not graded.", student.id)
                return assignment.handout_path.read_text("utf-8"), resources
            options = grade.GradingOptions(isolation.for_students())
            # The sandbox hides the course from the student's code. `submitted` may lie elsewhere, so it is hidden too.
            grade.grade_students(session, assignment, [student], seed, options, hidden=(submitted,))
            warnings = session.publish()  # writes the reports
            mark = folder.final_mark(folder.class_list.owner(submission_id))  # looked up again, now that it is graded
        doubts = [f"{student.id} needs attention: {flag}" for flag in mark.flags]
        for warning in (*warnings, *doubts):
            converter.log.warning("%s", warning)
        return json.dumps(autograded.notebook(folder, mark)), resources


class Feedback(HTMLExporter):
    """Makes `nbgrader generate_feedback` give a student our feedback page where nbgrader's own will not do."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._marks: dict[str, dict[str, FinalMark]] = {}  # by assignment, and then by nbgrader's id of the student

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        """Return the HTML of one student's feedback, with the resources.

        nbgrader's page is English, and shows what is not marked as 0. So a student gets our page if their mark is not
        final, or if their lesson is in another language.
        """
        assignment = Assignment(_course_of(self.parent), resources["nbgrader"]["assignment"])
        student_id = resources["nbgrader"]["student"]
        if assignment.name not in self._marks:
            self._marks[assignment.name] = _hand_back_marks(assignment)
        mark = self._marks[assignment.name].get(student_id)  # None if our results do not have the student
        # A mark has `points` only once it is final. Its language is "" if no notebook could be read.
        is_final_and_english = mark and mark.points is not None and mark.language in (ENGLISH, "")
        if mark is None or is_final_and_english:
            return super().from_filename(filename, resources, **options)
        resources["output_extension"] = ".html"
        return (assignment.results / "feedback" / f"{student_id}.html").read_text("utf-8"), resources


class Export(ExportPlugin):  # type: ignore[misc]
    """Makes `nbgrader export` write our final marks, in nbgrader's columns."""

    def export(self, gradebook: Any) -> None:
        """Write a CSV file with a row for each assignment and student. A mark that is missing or not final is empty.

        `self.assignment` and `self.student` list those that the command asked for, and are empty if it asked for all.
        """
        course = _course_of(self.parent)
        assignments = [
            assignment
            for assignment in gradebook.assignments
            if not self.assignment or assignment.name in self.assignment
        ]
        marks = {assignment.name: _hand_back_marks(Assignment(course, assignment.name)) for assignment in assignments}
        gradebook.db.expire_all()  # read the gradebook anew, since `_hand_back_marks` may have written in it
        students = [
            student for student in gradebook.students if not self.student or student.id in map(str, self.student)
        ]
        target = self.to or "grades.csv"
        self.log.info("Exporting grades to %s", target)
        with open(target, "w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, EXPORT_COLUMNS, lineterminator="\n")
            writer.writeheader()
            for assignment in assignments:
                for student in students:
                    writer.writerow(_export_row(assignment, student, marks[assignment.name].get(student.id)))


def _export_row(assignment: Any, student: Any, mark: FinalMark | None) -> dict[str, object]:
    """Return the export's row for an assignment and a student of nbgrader's gradebook.

    `mark` is None if our results do not have the student. The three columns of points are left out unless the mark is
    final. `as_text` keeps a spreadsheet from taking a name for a formula.
    """
    row: dict[str, object] = {
        "assignment": assignment.name,
        "duedate": assignment.duedate,
        "max_score": assignment.max_score,
        "student_id": as_text(student.id),
        "last_name": as_text(student.last_name or ""),
        "first_name": as_text(student.first_name or ""),
        "email": as_text(student.email or ""),
    }
    if mark and mark.submitted:  # the time of the submission, if it is known
        row["timestamp"] = mark.submitted.replace(tzinfo=None)
    if mark and mark.points is not None:  # the mark is final
        row["raw_score"] = rounded(mark.total_before_penalty or 0)  # the `or` is only for the type checker
        row["late_submission_penalty"] = rounded(mark.penalty)
        row["score"] = rounded(mark.points)
    return row


def _hand_back_marks(assignment: Assignment) -> dict[str, FinalMark]:
    """Return every student's mark by the id that nbgrader knows, and note that the final ones have gone out.

    Once a mark has gone out, a regrade does not lower it by itself. The reports and nbgrader's gradebook are brought up
    to date as well. If the assignment has not been graded, the result is empty.
    """
    if not opening.holds_results(assignment.results):
        return {}
    session = ResultsSession(assignment.course, assignment.results)
    with session.changing(wait=SECONDS_TO_WAIT_FOR_LOCK) as folder:
        # A mark has `points` only once it is final. A student has no `versions` if all their work was removed.
        going_out = [mark for mark in folder.final_marks if mark.points is not None and mark.student.versions]
        regrade.note_handed_back(folder, going_out)
        session.publish()
        return {mark.student.safe_id: mark for mark in folder.final_marks}


def _course_of(nbgrader_app: Any) -> Course:
    return Course(Path(nbgrader_app.coursedir.root).resolve())
