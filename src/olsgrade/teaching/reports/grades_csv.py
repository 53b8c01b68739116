"""grades.csv: a row for each student."""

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
    return "" if value is None else f"{rounded(value):g}"


def local_time(time: datetime.datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def lateness(final: FinalMark) -> str:
    """Days late, or only the LMS's marker where it gave no time."""
    if final.days_late is not None:
        return str(final.days_late)
    return "late" if final.is_marked_late else ""


def header(lesson: Lesson) -> str:
    """Return the first line. A question that is named like one of our columns gets "question" in front."""
    before = ["student", "name", "status", "score", "max_score"]
    after = ["submitted", "late", "penalty", "final", "notes"]
    questions = (f"question {name}" if name.lower() in before + after else name for name in lesson.points)
    return line([*before, *questions, *after])


def row(final: FinalMark) -> str:
    commented = ((name, score.comment) for name, score in final.scores.items() if score.comment)
    comments = (message("note.comment", name=name, text=text) for name, text in commented)
    return line(
        [
            as_text(final.student.id),
            as_text(final.student.name),
            final.status,
            number(final.total),
            number(final.max_score),
            *(number(score.points) for score in final.scores.values()),
            final.submitted.isoformat(" ", "seconds") if final.submitted else "",
            lateness(final),
            number(final.penalty),
            number(final.points),
            as_text(" ".join(map(str, [*final.flags, *final.notes, *comments]))),
        ]
    )


def line(cells: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()
