"""Writes grades.csv, the students' pages and the class report from the final marks."""

import base64
import re
import statistics
from collections import Counter
from collections.abc import Collection
from urllib.parse import quote

import jinja2
import markupsafe

from olsgrade import files
from olsgrade.notebook.lesson import Lesson
from olsgrade.report import markup
from olsgrade.report.table import lateness, number, table
from olsgrade.results.final import Final, finals
from olsgrade.results.folder import Folder
from olsgrade.results.ids import folded

BINS = 10


def publish(folder: Folder, pages: Collection[str] | None = None) -> list[Final]:
    """`pages` limits whose pages are written again."""
    lesson, everyone, isolation = folder.lesson, [], set()
    for record, final in finals(folder):
        everyone.append(final)
        isolation.add(record.isolation)
        page = folder.page(final.student.id)
        if pages is None or final.student.id in pages or not page.exists():
            files.write(page, _render("student.html", lesson=lesson, findings=record.findings, final=final))
    current = {folder.page(final.student.id) for final in everyone}
    for orphan in set(folder.path.glob("feedback/*.html")) - current:
        if not any(orphan.samefile(page) for page in current if folded(page.name) == folded(orphan.name)):
            orphan.unlink()  # its student was renamed or removed
    files.write(folder.path / "grades.csv", table(lesson, everyone))
    overview = _overview(lesson, everyone)
    report = _render("class.html", lesson=lesson, finals=everyone, isolation=sorted(isolation), **overview)
    files.write(folder.path / "index.html", report)
    return everyone


def _overview(lesson: Lesson, everyone: list[Final]) -> dict[str, object]:
    """Statistics cover the exercises alone, so that they mean the same before and after the written marking."""
    most = sum(lesson.exercises.values())
    totals = [
        sum(final.scores[name].points or 0 for name in lesson.exercises)
        for final in everyone
        if final.total is not None
    ]
    counts = Counter(max(0, min(int(total / most * BINS), BINS - 1)) for total in totals)
    rates = []
    for name, points in lesson.exercises.items():
        scores = [score for final in everyone if (score := final.scores[name].points) is not None]
        rates.append(
            (name, sum(score >= points for score in scores), len(scores), statistics.fmean(scores or [0]), points)
        )
    return {
        "most": most,
        "median": statistics.median(totals) if totals else None,
        "bins": [(100 * i // BINS, 100 * (i + 1) // BINS, counts[i]) for i in reversed(range(BINS))],
        "rates": rates,
        "mistakes": Counter(item for final in everyone for item in final.mistakes.items()).most_common(12),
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
    "markdown": markup.render,
    "lateness": lateness,
    "quote": quote,
    "base64": lambda data: base64.b64encode(data).decode(),
}
