"""Writes grades.csv, the students' pages and the class report from the gradebook."""

import base64
import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Collection
from urllib.parse import quote

import jinja2
import markupsafe

from olsgrade import files
from olsgrade.notebook.lesson import Lesson
from olsgrade.results.final import Mark, marks
from olsgrade.results.folder import Folder

BINS = 10


def publish(folder: Folder, pages: Collection[str] | None = None) -> list[Mark]:
    """`pages` limits whose pages are written again."""
    lesson, everyone, isolation = folder.lesson(), [], set()
    for record, mark in marks(folder):
        everyone.append(mark)
        isolation.add(record.isolation)
        if pages is None or record.origin.key in pages:
            page = _render("student.html", lesson=lesson, findings=record.findings, mark=mark)
            files.write(folder.page(record.origin.key), page)
    for orphan in set(folder.page("").parent.glob("*.html")) - {folder.page(mark.origin.key) for mark in everyone}:
        orphan.unlink()  # its record was removed
    files.write(folder.path / "grades.csv", table(lesson, everyone))
    overview = _overview(lesson, everyone)
    files.write(
        folder.path / "index.html",
        _render("class.html", lesson=lesson, marks=everyone, isolation=sorted(isolation), **overview),
    )
    return everyone


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2) + 0:g}"


def lateness(mark: Mark) -> str:
    """Days late, or only the LMS's marker where it gave no time."""
    return str(mark.days_late) if mark.days_late is not None else "late" if mark.origin.late else ""


def table(lesson: Lesson, everyone: list[Mark]) -> bytes:
    questions = list(lesson.points)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            "student",
            "name",
            "status",
            "score",
            "max_score",
            *questions,
            "submitted",
            "late",
            "penalty",
            "final",
            "notes",
        ]
    )
    for mark in everyone:
        origin = mark.origin
        comments = [f"Comment on {name}: {comment}" for name, comment in mark.comments.items()]
        writer.writerow(
            [
                _as_text(origin.student),
                _as_text(origin.name),
                mark.status,
                *map(number, (mark.score, mark.max_score, *map(mark.scores.get, questions))),
                origin.submitted.isoformat(" ", "seconds") if origin.submitted else "",
                lateness(mark),
                number(mark.penalty),
                number(mark.final),
                _as_text(" ".join(mark.reasons + mark.notes + comments)),
            ]
        )
    return text.getvalue().encode()


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell, also one that splits rows at semicolons or tabs."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", cell)


def _overview(lesson: Lesson, everyone: list[Mark]) -> dict[str, object]:
    """Statistics cover the exercises alone, so that they mean the same before and after the written marking."""
    most = sum(lesson.exercises.values())
    totals = [sum(mark.scores[name] or 0 for name in lesson.exercises) for mark in everyone if mark.score is not None]
    counts = Counter(max(0, min(int(total / most * BINS), BINS - 1)) for total in totals)
    rates = []
    for name, points in lesson.exercises.items():
        scores = [score for mark in everyone if (score := mark.scores[name]) is not None]
        rates.append(
            (name, sum(score >= points for score in scores), len(scores), statistics.fmean(scores or [0]), points)
        )
    return {
        "most": most,
        "median": statistics.median(totals) if totals else None,
        "bins": [(100 * i // BINS, 100 * (i + 1) // BINS, counts[i]) for i in reversed(range(BINS))],
        "rates": rates,
        "mistakes": Counter(item for mark in everyone for item in mark.mistakes.items()).most_common(12),
    }


def _prose(text: str) -> markupsafe.Markup:
    """Escape the text, and set what stands between backticks as code."""
    return markupsafe.Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(markupsafe.escape(text))))


def _render(template: str, **values: object) -> bytes:
    return TEMPLATES.get_template(template).render(values).encode()


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("olsgrade.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "number": number,
    "prose": _prose,
    "lateness": lateness,
    "quote": quote,
    "base64": lambda data: base64.b64encode(data).decode(),
}
