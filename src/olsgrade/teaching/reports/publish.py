"""Writes grades.csv, the students' feedback pages and the class report from the final marks. It never grades.

An `attempt` is a student's quiz with their answers, to be shown in their feedback. It is None if there is none to show.
"""

import functools
from typing import NamedTuple

from olsgrade.common import files
from olsgrade.common.messages import worded
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.ids import folded
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.quiz_marks import QuizAttempt, Quizzes
from olsgrade.teaching.reports import class_figures, grades_csv, quiz, score_reasons, summary
from olsgrade.teaching.reports.rendering import code_digest, macros, render
from olsgrade.teaching.similarity import search


class _Published(NamedTuple):
    """What was last published for one student."""

    final: FinalMark
    attempt: QuizAttempt | None
    csv_row: str  # their line of grades.csv
    html_row: str  # their row in the class report


class Publisher:
    """Writes one results folder's reports. It remembers each student's, and works again only on those that changed."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        self._published: dict[str, _Published] = {}  # by student id

    @property
    def nobody_has_left(self) -> bool:
        """Whether all the students of the last `publish` are still in the class list."""
        return self._published.keys() <= {student.id for student in self.folder.class_list.students}

    def publish(self, everything: bool = False) -> list[FinalMark]:
        """Write the reports, and return the final marks of the students for whom anything changed since the last time.

        On the first call, every student counts as changed. A changed student's feedback page is written if its file is
        out of date, or in any case with `everything`. The other students' pages are left alone.
        """
        folder = self.folder
        finals = folder.final_marks
        quizzes = Quizzes(folder)
        attempts = quiz.publish(folder, quizzes)  # this also writes the quiz feedback that needs a page of its own
        changed = []
        published = {}
        for final in finals:
            attempt = attempts.get(final.student.id)
            last = self._published.get(final.student.id)
            # The folder returns the very same `FinalMark` object until that student's mark changes.
            if last and last.final is final and last.attempt == attempt:
                published[final.student.id] = last
            else:
                published[final.student.id] = self._publish_student(final, attempt, everything)
                changed.append(final)
        is_first_time = not self._published  # we then cannot tell who has left
        if is_first_time or not self.nobody_has_left:
            _remove_pages_of_former_students(folder)

        csv_rows = "".join(student.csv_row for student in published.values())
        files.write(folder.path / "grades.csv", (grades_csv.header(folder.lesson) + csv_rows).encode())
        html_rows = "".join(student.html_row for student in published.values())
        files.write(folder.path / "index.html", _class_report(folder, finals, html_rows, quizzes).encode())
        self._published = published
        return changed

    def _publish_student(self, final: FinalMark, attempt: QuizAttempt | None, is_forced: bool) -> _Published:
        """Write a student's page, unless it is up to date and this is not forced. Return their rows for the tables."""
        make_page = functools.partial(_feedback_page, self.folder, final, attempt)
        files.refresh(
            self.folder.feedback_path(final.student.id), sources(self.folder, final, attempt), make_page, is_forced
        )
        return _Published(final, attempt, grades_csv.row(final), macros("students.html").row(final))


def sources(folder: ResultsFolder, final: FinalMark, attempt: QuizAttempt | None = None) -> str:
    """Return a digest of all that a student's page is made from. While it stays the same, so does the page."""
    student = final.student
    # A mark's `ticks` are the rubric's items that the marker ticked. They are None if the marker used no rubric.
    marked_by_rubric = [score for score in final.scores.values() if score.mark and score.mark.ticks is not None]
    rubrics = [folder.marking_scheme.rubric(score.question) for score in marked_by_rubric]
    marks = (
        final.findings_digest,
        final.scores,
        final.flags,
        final.days_late,
        final.penalty,
        folder.export_history.scale,
    )
    handout_name = folder.grader_version.handout_copy  # this file name changes whenever the lesson's notebook does
    translation = translations.for_language(folder, final.language)
    lesson_version = (handout_name, translation.digest)
    return files.digest(code_digest(), lesson_version, student.id, student.name, marks, rubrics, attempt)[:32]


def _feedback_page(folder: ResultsFolder, final: FinalMark, attempt: QuizAttempt | None) -> str:
    """Return the HTML of a student's feedback page, in the language of their notebook."""
    findings = folder.record_or_blank(final.student.counting_version).findings
    # The marking scheme applies any partial credit that the instructor set for a mistake.
    results = [
        folder.marking_scheme.with_instructors_share(result)
        for result in findings.results
        if result.name in final.scores  # an old record may have a question that the lesson has since lost
    ]
    translation = translations.for_language(folder, final.language)
    with worded(translation.wording):
        return render(
            "student.html",
            language=translation.language,
            lesson=translation.lesson,
            scheme=folder.marking_scheme,
            findings=findings,
            results=results,
            final=final,
            in_the_lms=score_reasons.grade_in_the_lms(final, folder.export_history.scale),
            attempt=attempt,
        )


def _class_report(folder: ResultsFolder, finals: list[FinalMark], html_rows: str, quizzes: Quizzes) -> str:
    """Return the HTML of the class report. `html_rows` is the body of its table of students."""
    sandbox_kinds = {final.isolation for final in finals} - {""}  # `isolation` is "" for work that is not yet graded
    return render(
        "class.html",
        lesson=folder.lesson,
        roster=folder.class_list.roster,
        finals=finals,
        rows=html_rows,
        unmarked=summary.count_unmarked(finals),
        isolation=sorted(sandbox_kinds),
        alike=search.refreshed(folder, code_digest()),  # the report on students whose work is alike
        quiz=quiz.against_homework(folder, quizzes),
        owner=folder.class_list.owner,  # a function that gives the student for a submission's id in `alike`
        listings=summary.marks_to_reconsider(folder),
        **class_figures.overview(folder.lesson, finals),
    )


def _remove_pages_of_former_students(folder: ResultsFolder) -> None:
    """Remove the feedback pages of students who were renamed or removed.

    On a file system that ignores case, the page of a current student may be listed under another spelling. It is kept.
    """
    current_names = {folder.feedback_path(student.id).name for student in folder.class_list.students}
    for page in folder.path.glob("feedback/*.html"):
        if page.name in current_names:
            continue
        other_spellings = (name for name in current_names if folded(name) == folded(page.name))  # Lee.html, lee.html
        is_current_page = any(page.samefile(page.with_name(name)) for name in other_spellings)
        if not is_current_page:
            page.unlink()
