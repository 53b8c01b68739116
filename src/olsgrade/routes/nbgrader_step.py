"""What a course's `nbgrader_config.py` puts in place of nbgrader's own hand-out, autograding, feedback and export."""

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

WAIT_FOR_LOCK = 120


class Handout(NotebookExporter):
    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        assignment = Assignment(_course(self.parent), resources["nbgrader"]["assignment"])
        if (
            Path(filename).resolve() == assignment.solution
            and assignment.name in assignment.course.names
            and assignment.is_own_format
        ):
            solution = solution_file.read(assignment)
            selfcheck_file.write(assignment, solution)
            content = solution_file.as_notebook(student_version.completed(assignment, solution))
            generated, resources = self.from_notebook_node(content, resources, **options)  # type: ignore[no-untyped-call]
            with languages.as_written(assignment.course, solution):
                text = student_version.trimmed(str(generated))
        else:
            generated, resources = super().from_filename(filename, resources, **options)
            text = student_version.trimmed(str(generated))
        course_config.refuse_markers_left(self.config, Path(filename), text.encode())
        return text, resources


class Grader(NotebookExporter):
    """An exporter and not a preprocessor, so that a damaged notebook reaches us before nbformat refuses it."""

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        converter: Any = self.parent
        assignment = _course(converter).assignment(resources["nbgrader"]["assignment"])
        if not assignment.is_own_format:
            raise UserError(
                f"{assignment.name} has test cells. Grade it with `olsgrade grade {assignment.name} submitted`."
            )
        path, given = assignment.results, Path(filename).resolve()
        resources["output_extension"] = ".ipynb"
        if given.is_relative_to(path.parent / "autograded"):  # nbgrader's second pass, over our own output
            return given.read_text("utf-8"), resources
        submitted = Path(filename).parent.resolve()
        above = (submitted.parent.name, assignment.name)
        found = [replace(entry, parts=(*above, *entry.parts)) for entry in file_listing.list_folder(submitted, ())]
        incoming = grouping.in_own_folder(assignment.name, submitted.parent, found)
        session = ResultsSession(assignment.course, path)
        with session.changing(assignment, WAIT_FOR_LOCK) as folder:
            seed = whole_class.seed_for(folder)
            (filed,) = registering.register_submissions(folder, [incoming])
            student = folder.class_list.owner(filed)
            if not student.versions:
                converter.log.warning("%s was removed from the results, and is not graded.", student.id)
                return assignment.released.read_text("utf-8"), resources
            grade.grade_students(
                session, assignment, [student], seed, grade.GradingOptions(isolation.for_students()), (submitted,)
            )
            said, mark = session.publish(), folder.final(folder.class_list.owner(filed))
        for line in [*said, *(f"{student.id} needs attention: {flag}" for flag in mark.flags)]:
            converter.log.warning("%s", line)
        return json.dumps(autograded.notebook(folder, mark)), resources


class Feedback(HTMLExporter):
    """nbgrader's page is English, and shows what is not marked as 0. Where that will not do, the student gets ours."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._finals: dict[str, dict[str, FinalMark]] = {}

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        name, key = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        assignment = Assignment(_course(self.parent), name)
        if name not in self._finals:
            self._finals[name] = _finals(assignment)
        mark = self._finals[name].get(key)
        if mark is None or (mark.points is not None and mark.language in (ENGLISH, "")):
            return super().from_filename(filename, resources, **options)
        resources["output_extension"] = ".html"
        return (assignment.results / "feedback" / f"{key}.html").read_text("utf-8"), resources


class Export(ExportPlugin):  # type: ignore[misc]
    """nbgrader's columns, with our final marks. What is missing or not final is empty."""

    def export(self, gradebook: Any) -> None:
        course = _course(self.parent)
        assignments = [each for each in gradebook.assignments if not self.assignment or each.name in self.assignment]
        finals = {each.name: _finals(Assignment(course, each.name)) for each in assignments}
        gradebook.db.expire_all()
        students = [each for each in gradebook.students if not self.student or each.id in map(str, self.student)]
        target = self.to or "grades.csv"
        self.log.info("Exporting grades to %s", target)
        with open(target, "w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            for assignment in assignments:
                writer.writerows(_row(assignment, each, finals[assignment.name].get(each.id)) for each in students)


COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


def _row(assignment: Any, student: Any, mark: FinalMark | None) -> dict[str, object]:
    person = {"student_id": student.id, "last_name": student.last_name, "first_name": student.first_name}
    row: dict[str, object] = {
        column: as_text(text or "") for column, text in (person | {"email": student.email}).items()
    }
    row |= {"assignment": assignment.name, "duedate": assignment.duedate, "max_score": assignment.max_score}
    if mark and mark.submitted:
        row["timestamp"] = mark.submitted.replace(tzinfo=None)
    if mark and mark.points is not None:
        points = {"raw_score": mark.total or 0, "late_submission_penalty": mark.penalty, "score": mark.points}
        row |= {column: rounded(value) for column, value in points.items()}
    return row


def _finals(assignment: Assignment) -> dict[str, FinalMark]:
    """Return the marks that go out, by the id that nbgrader knows, after bringing its gradebook up to date."""
    if not opening.holds_results(assignment.results):
        return {}
    session = ResultsSession(assignment.course, assignment.results)
    with session.changing(wait=WAIT_FOR_LOCK) as folder:
        regrade.note_handed_back(
            folder, [mark for mark in folder.finals if mark.points is not None and mark.student.versions]
        )
        session.publish()
        return {mark.student.key: mark for mark in folder.finals}


def _course(app: Any) -> Course:
    return Course(Path(app.coursedir.root).resolve())
