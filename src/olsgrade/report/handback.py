"""A student's feedback in the form that an LMS can hand back."""

import io
import json
import zipfile

from bs4 import BeautifulSoup, Tag

from olsgrade.marks.final import Final
from olsgrade.people import names
from olsgrade.people.roll import Student
from olsgrade.report import grounds, markup
from olsgrade.report.table import number
from olsgrade.results.folder import Folder


def file_name(student: Student, lms: str) -> str:
    """Empty if there is none. Under the name of someone else's upload, the feedback would reach them."""
    origins = [each.origin for each in reversed([*student.versions, student.latest])]
    origins = [each for each in origins if each.lms == lms and each.feedback]
    own = [each for each in origins if each.student == student.id]
    for member in student.members:
        if lms == "Brightspace":
            own += [each for each in origins if names.words(each.name) == names.words(member.name)]
        else:
            own += [each for each in origins if each.student == member.id]
    name = own[0].feedback if own else ""
    return name.replace("feedback.html", "feedback.ipynb") if lms == "Canvas" else name  # format 1 named a page


def content(name: str, page: bytes) -> bytes:
    """The page, as the kind of file that the name says."""
    if name.endswith(".ipynb"):
        return _as_notebook(page)
    return zipped({"feedback.html": page}) if name.endswith(".zip") else page


def zipped(members: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return data.getvalue()


def in_brief(folder: Folder, final: Final | None) -> str:
    """One line of plain text: the mark, and what was said of each question that lost points or has a comment."""
    if final is None:
        return "Nothing was handed in."
    record = folder.record(final.student.current)
    assert record is not None
    explanations = {each.name: each.explanation for each in record.findings.exercises}
    parts = [f"{number(final.points)} of {number(final.max_score)} points."]
    if final.penalty:
        parts.append(f"That is after a penalty of {number(final.penalty)} (days late: {final.days_late}).")
    for name, score in final.scores.items():
        has_lost = (score.points or 0) < score.out_of
        if has_lost or score.comment:
            title = folder.lesson.title(name) if name in folder.lesson.written else name
            parts.append(f"| {title}: {number(score.points)} of {number(score.out_of)}.")
            parts += explanations.get(name, []) if has_lost else []
            rubric = grounds.rubric_lines(folder.scheme, score)
            parts += [f"{line.verdict.capitalize()}: {line.text}" for line in rubric]
            parts += [f"Your instructor: {score.comment}"] if score.comment else []
    return " ".join(" ".join(parts).split())


def _as_notebook(page: bytes) -> bytes:
    """A text cell for the summary, and one for each question. Nothing in it runs."""
    body = BeautifulSoup(page, "html.parser", from_encoding="utf-8").body
    assert body is not None
    for points in body.select("h2 > :last-child:not(:first-child)"):  # the page's style sheet sets these apart
        points.insert_before(": ")
    for link in body.select('a[href^="#"]'):
        link.unwrap()
    sections = [section.extract() for section in body.find_all("section", recursive=False)]
    cells = [_cell(place, part) for place, part in enumerate([body, *sections])]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def _cell(place: int, part: Tag) -> dict[str, object]:
    source = f"<div>{markup.inert(part.decode_contents().strip())}</div>"
    return {"cell_type": "markdown", "id": f"feedback-{place}", "metadata": {}, "source": source}
