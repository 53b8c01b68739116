"""A student's feedback in the form that an LMS can hand back."""

import io
import json
import re
import zipfile

from olsgrade.common import files
from olsgrade.common.messages import Message, Words, message, sentences, worded
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.decisions.on_exports import ExportFiles
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.student import Student
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.quiz_marks import Quizzes
from olsgrade.teaching.reports import markup, score_reasons
from olsgrade.teaching.reports.grades_csv import number

CELL = "<!-- cell -->"  # in the page, before each question; no student's or marker's text can hold it


def digest(folder: ResultsFolder) -> str:
    """Changes with any mark, comment or released quiz that would go out."""
    finals = {each.student.id: each for each in folder.finals}
    of_roster = [
        (enrolment.roster_row.id, outgoing_marks.for_enrolment(enrolment, finals).points)
        for enrolment in folder.class_list.roster.enrolments
    ]
    of_work = [
        (who, each.student.current.id, each.points, [(score.points, score.comment) for score in each.scores.values()])
        for who, each in finals.items()
        if each.points is not None
    ]
    quizzes = Quizzes(folder)
    of_quiz = [(each.id, quizzes.shown_to(each)) for each in quizzes.people.all] if quizzes.released else []
    shown = [(who, each.page.id, each.answers, each.counted) for who, each in of_quiz if each]
    return files.digest(of_roster, of_work, shown)[:16]


def feedback_digest(folder: ResultsFolder) -> str:
    """Return a digest that changes with anything else that the final feedback says, such as a rubric's words."""
    said = []
    for final in (final for final in folder.finals if final.points is not None):
        rubrics = [score_reasons.rubric_lines(folder.scheme, score) for score in final.scores.values()]
        said.append((final.student.name, final.findings, final.days_late, rubrics))
    return files.digest(said)[:16]


def is_out_of_date(folder: ResultsFolder, last: ExportFiles) -> bool:
    """Tell whether students would now receive anything else. An earlier release noted only the marks."""
    return last.marks != digest(folder) or bool(last.feedback and last.feedback != feedback_digest(folder))


def file_name(class_list: ClassList, student: Student, lms: str) -> str:
    """Empty if there is none. Under the name of someone else's upload, the feedback would reach them."""
    origins = [each.origin for each in reversed([*student.versions, student.latest])]
    origins = [each for each in origins if each.lms == lms and each.feedback]
    own = [each for each in origins if each.student == student.id]
    own += [
        each
        for each in origins
        if any(enrolment.student_id == student.id for enrolment in class_list.roster.owners(each))
    ]
    return own[0].feedback if own else ""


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


def in_brief(folder: ResultsFolder, final: FinalMark | None) -> str:
    """One line of plain text: the mark, and what was said of each question that lost points or has a comment."""
    _, lesson, wording, _ = translations.for_language(folder, final.language if final else "")
    with worded(wording):
        return _in_brief(folder, lesson, final) if final else str(Message("brief.nothing"))


def _in_brief(folder: ResultsFolder, lesson: Lesson, final: FinalMark) -> str:
    results = folder.record_or_blank(final.student.current).findings.by_name
    parts: list[Words] = [message("brief.total", points=number(final.points), most=number(final.max_score))]
    if final.penalty:
        parts.append(message("brief.penalty", penalty=number(final.penalty), days=final.days_late or 0))
    parts += score_reasons.in_the_lms(final, folder.exported.scale)
    for name, score in final.scores.items():
        has_lost = (score.points or 0) < score.out_of
        if has_lost or score.comment:
            title = lesson.questions[name].title
            parts.append(message("brief.question", title=title, points=number(score.points), most=score.out_of))
            parts += results[name].explanation if has_lost and name in results else []
            rubric = score_reasons.rubric_lines(folder.scheme, score)
            parts += [message("brief.rubric", verdict=line.verdict, text=line.text) for line in rubric]
            parts += [message("brief.comment", text=score.comment)] if score.comment else []
    return " ".join(sentences(parts).split())


def _as_notebook(page: bytes) -> bytes:
    """A text cell for the summary, and one for each question. Nothing in it runs."""
    body = page.decode().partition("<body>")[2].rpartition("</body>")[0]
    without_links = re.sub(r'<a href="#[^"]*">(.*?)</a>', r"\1", body)
    cells = [_cell(place, part) for place, part in enumerate(without_links.split(CELL))]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def _cell(place: int, part: str) -> dict[str, object]:
    source = f"<div>{markup.inert(part.strip())}</div>"
    return {"cell_type": "markdown", "id": f"feedback-{place}", "metadata": {}, "source": source}
