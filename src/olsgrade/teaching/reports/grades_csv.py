"""Writes the lines of grades.csv, which has a row for each student, and formats numbers and times for all reports.

`as_text` keeps a spreadsheet from taking a student's words for a formula.
"""

import csv
import datetime
import io
from collections.abc import Iterable

from olsgrade.common.messages import message
from olsgrade.common.rounding import rounded
from olsgrade.common.tables import as_text
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.marks.final_mark import FinalMark


def number(value: float | None) -> str:
    """Return a number as text, rounded to two decimals and without trailing zeros. None gives ""."""
    return "" if value is None else f"{rounded(value):g}"


def local_time(time: datetime.datetime) -> str:
    """Return a time as text, to the minute, in this machine's time zone."""
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def lateness(final: FinalMark) -> str:
    """Return the days late as text. If those are unknown, return "late" if the LMS marked the work so, or else ""."""
    if final.days_late is not None:
        return str(final.days_late)
    return "late" if final.is_marked_late else ""


def header(lesson: Lesson) -> str:
    """Return the first line of the file, which has a column for each question between our own columns.

    A question that is named like one of our columns gets a word in front, so "penalty" becomes "question penalty".
    """
    before = ["student", "name", "status", "score", "max_score"]
    after = ["submitted", "late", "penalty", "final", "notes"]
    questions = (f"question {name}" if name.lower() in before + after else name for name in lesson.points)
    return csv_line([*before, *questions, *after])


def row(final: FinalMark) -> str:
    """Return one student's line of the file. Its last cell has their flags, our notes and the markers' comments.

    A flag is a reason why a person must look before the mark is final. `final.points` is None until the mark is final,
    which leaves its cell empty.
    """
    notes = [*final.flags, *final.notes]
    for question, score in final.scores.items():
        if score.comment:
            notes.append(message("note.comment", name=question, text=score.comment))
    return csv_line(
        [
            as_text(final.student.id),
            as_text(final.student.name),
            final.status,
            number(final.total_before_penalty),
            number(final.max_score),
            *(number(score.points) for score in final.scores.values()),
            final.submitted.isoformat(" ", "seconds") if final.submitted else "",
            lateness(final),
            number(final.penalty),
            number(final.points),
            as_text(" ".join(map(str, notes))),
        ]
    )


def csv_line(cells: Iterable[str]) -> str:
    """Return these cells as one line of a CSV file, with its line ending."""
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()
