"""Writes grades.csv, the students' pages and the class report from the final marks. It never grades."""

import functools
from typing import NamedTuple

from olsgrade.common import files
from olsgrade.common.messages import worded
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.ids import folded
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.quiz_marks import QuizAttempt, Quizzes
from olsgrade.teaching.reports import grades_csv, quiz, score_reasons, summary
from olsgrade.teaching.reports.class_figures import overview
from olsgrade.teaching.reports.rendering import macros, release, render
from olsgrade.teaching.similarity import search


class _Written(NamedTuple):
    final: FinalMark
    attempt: QuizAttempt | None
    in_table: str
    in_report: str


class Publisher:
    """It writes a page only if what the page shows has changed, and works out a row only for a new final mark."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        self._written: dict[str, _Written] = {}  # by student

    @property
    def has_same_students(self) -> bool:
        """Nobody has left the class list since the last time."""
        return self._written.keys() <= {student.id for student in self.folder.class_list.students}

    def publish(self, everything: bool = False) -> list[FinalMark]:
        """Returns the marks that are new since the last time."""
        folder, finals, before = self.folder, self.folder.finals, self._written
        quizzes = Quizzes(folder)
        attempts = quiz.publish(folder, quizzes)
        shown = {each.student.id: (each, attempts.get(each.student.id)) for each in finals}
        new = [final for who, (final, attempt) in shown.items() if before.get(who, ())[:2] != (final, attempt)]
        written = before | {each.student.id: self._write(*shown[each.student.id], everything) for each in new}
        rows = [written[each.student.id] for each in finals]
        if not before or len(written) != len(rows):
            _remove_other_pages(folder)
        files.write(
            folder.path / "grades.csv",
            "".join([grades_csv.header(folder.lesson), *(each.in_table for each in rows)]).encode(),
        )
        report = _class_report(folder, finals, "".join(each.in_report for each in rows), quizzes)
        files.write(folder.path / "index.html", report.encode())
        self._written = {each.final.student.id: each for each in rows}
        return new

    def _write(self, final: FinalMark, attempt: QuizAttempt | None, is_forced: bool) -> _Written:
        page = functools.partial(_students_page, self.folder, final, attempt)
        files.refresh(self.folder.page(final.student.id), sources(self.folder, final, attempt), page, is_forced)
        return _Written(final, attempt, grades_csv.row(final), macros("students.html").row(final))


def sources(folder: ResultsFolder, final: FinalMark, attempt: QuizAttempt | None = None) -> str:
    """A digest of all that a student's page follows from."""
    student, scores = final.student, final.scores.values()
    rubrics = [folder.scheme.rubric(each.question) for each in scores if each.mark and each.mark.ticks is not None]
    standing = final.findings, final.scores, final.flags, final.days_late, final.penalty, folder.exported.scale
    lesson = folder.grader.lesson, translations.for_language(folder, final.language).digest
    return files.digest(release(), lesson, student.id, student.name, standing, rubrics, attempt)[:32]


def _students_page(folder: ResultsFolder, final: FinalMark, attempt: QuizAttempt | None) -> str:
    scheme, findings = folder.scheme, folder.record_or_blank(final.student.current).findings
    results = [scheme.applied(each) for each in findings.results if each.name in final.scores]
    in_the_lms = score_reasons.in_the_lms(final, folder.exported.scale)
    language, lesson, wording, _ = translations.for_language(folder, final.language)
    with worded(wording):
        return render(
            "student.html",
            language=language,
            lesson=lesson,
            scheme=scheme,
            findings=findings,
            results=results,
            final=final,
            in_the_lms=in_the_lms,
            attempt=attempt,
        )


def _class_report(folder: ResultsFolder, finals: list[FinalMark], rows: str, quizzes: Quizzes) -> str:
    return render(
        "class.html",
        lesson=folder.lesson,
        roster=folder.class_list.roster,
        finals=finals,
        rows=rows,
        unmarked=summary.count_unmarked(finals),
        isolation=sorted({each.isolation for each in finals} - {""}),
        alike=search.refreshed(folder, release()),
        quiz=quiz.against_homework(folder, quizzes),
        owner=folder.class_list.owner,
        listings=summary.second_thoughts(folder),
        **overview(folder.lesson, finals),
    )


def _remove_other_pages(folder: ResultsFolder) -> None:
    """Those of students who were renamed or removed."""
    current = {folder.page(student.id).name for student in folder.class_list.students}
    for orphan in (path for path in folder.path.glob("feedback/*.html") if path.name not in current):
        if not any(orphan.samefile(orphan.with_name(name)) for name in current if folded(name) == folded(orphan.name)):
            orphan.unlink()
