"""Puts a student's feedback in the form that an LMS can hand back, and tells whether what went out is out of date.

An LMS takes the feedback page as HTML, in a zip or as a notebook, or it takes only one line of text. A final mark whose
`points` is None is not final yet, and does not go out.
"""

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

CELL_BREAK = "<!-- cell -->"  # the page has this before each question. No student's or marker's text can hold it


def marks_digest(folder: ResultsFolder) -> str:
    """Return a digest that changes with any mark, comment or released quiz that would go out.

    Each export stores this digest. So do not change what goes into it, or every earlier export will look out of date.
    """
    finals = {final.student.id: final for final in folder.final_marks}
    # A person on the roster may get a teammate's mark, or 0 for handing in nothing, so each person's mark is included.
    roster_marks = [
        (enrolment.roster_row.id, outgoing_marks.for_enrolment(enrolment, finals).points)
        for enrolment in folder.class_list.roster.enrolments
    ]
    work_marks = []
    for student_id, final in finals.items():
        if final.points is not None:
            scores = [(score.points, score.comment) for score in final.scores.values()]
            submission_id = final.student.counting_version.id  # the upload that the mark is for
            work_marks.append((student_id, submission_id, final.points, scores))
    quizzes = Quizzes(folder)
    quiz_attempts = []
    if quizzes.released:  # the instructor lets the feedback show at least one quiz
        for person in quizzes.people.all:
            if attempt := quizzes.shown_to(person):
                quiz_page = attempt.page.id
                not_dropped = attempt.counted_questions
                quiz_attempts.append((person.id, quiz_page, attempt.answers, not_dropped))
    return files.digest(roster_marks, work_marks, quiz_attempts)[:16]


def feedback_digest(folder: ResultsFolder) -> str:
    """Return a digest that changes with what the feedback says apart from the marks.

    For each final mark, it covers the student's name, what the grader found, the days late and the rubrics' lines.
    """
    contents = []
    for final in folder.final_marks:
        if final.points is not None:
            rubrics = [score_reasons.rubric_lines(folder.marking_scheme, score) for score in final.scores.values()]
            contents.append((final.student.name, final.findings_digest, final.days_late, rubrics))
    return files.digest(contents)[:16]


def is_out_of_date(folder: ResultsFolder, last: ExportFiles) -> bool:
    """Tell whether students would now receive anything else than in the export `last`.

    An export by an older olsgrade has no digest of the feedback, so only its marks are compared.
    """
    if last.marks_digest != marks_digest(folder):
        return True
    return bool(last.feedback_digest) and last.feedback_digest != feedback_digest(folder)


def file_name(class_list: ClassList, student: Student, lms: str) -> str:
    """Return the file name under which this LMS hands feedback to the student, or "" if there is none.

    The name is that of one of the student's uploads in that LMS. But the instructor may have moved someone else's
    upload to this student, and under its name the feedback would reach that other person. So the name comes from:

    1. the newest upload that came in under the student's present id, or else
    2. the newest upload whose uploader, going by the roster, gets this student's mark.
    """
    # A version is one upload. `versions` is in the order in which we took them in, which may differ from the order in
    # which they were handed in. So `latest_version`, which was handed in last, is put in front.
    newest_first = [student.latest_version, *reversed(student.versions)]
    # An origin says in which LMS an upload was made, under which `student` id, and what its feedback must be named.
    origins = [version.origin for version in newest_first]
    uploads = [origin for origin in origins if origin.lms == lms and origin.feedback_name]
    for upload in uploads:
        if upload.student == student.id:  # rule 1
            return upload.feedback_name
    for upload in uploads:
        uploaders = class_list.roster.possible_authors(upload)
        if any(uploader.marked_work_id == student.id for uploader in uploaders):  # rule 2
            return upload.feedback_name
    return ""


def content(name: str, page: bytes) -> bytes:
    """Return a feedback page as the kind of file that its name asks for: a notebook, a zip, or else the HTML itself."""
    if name.endswith(".ipynb"):
        return _as_notebook(page)
    if name.endswith(".zip"):
        return zipped({"feedback.html": page})
    return page


def zipped(members: dict[str, bytes]) -> bytes:
    """Return a zip file with these contents under these names."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return data.getvalue()


def in_brief(folder: ResultsFolder, final: FinalMark | None) -> str:
    """Return a student's feedback as one line of text, in their language. `final` is None if they handed in nothing."""
    language = final.language if final else ""  # "" stands for the language of most of the class
    translation = translations.for_language(folder, language)
    with worded(translation.wording):  # in this block, messages become text in that language
        if final is None:
            return str(Message("brief.nothing"))
        text = sentences(_brief_sentences(folder, translation.lesson, final))
    return " ".join(text.split())


def _brief_sentences(folder: ResultsFolder, lesson: Lesson, final: FinalMark) -> list[Words]:
    """Return sentences with the mark, and with what was said of each question that lost points or has a comment."""
    findings = folder.record_or_blank(final.student.counting_version).findings
    results = findings.by_name  # what the grader found in the upload that counts, by question
    parts: list[Words] = [message("brief.total", points=number(final.points), most=number(final.max_score))]
    if final.penalty:
        parts.append(message("brief.penalty", penalty=number(final.penalty), days=final.days_late or 0))
    # This adds nothing unless the LMS marks out of another maximum than ours.
    parts += score_reasons.grade_in_the_lms(final, folder.export_history.scale)
    for name, score in final.scores.items():
        has_lost_points = (score.points or 0) < score.out_of
        if not has_lost_points and not score.comment:
            continue
        title = lesson.questions[name].title
        parts.append(message("brief.question", title=title, points=number(score.points), most=score.out_of))
        if has_lost_points and name in results:
            parts += results[name].explanation
        for line in score_reasons.rubric_lines(folder.marking_scheme, score):
            parts.append(message("brief.rubric", verdict=line.verdict, text=line.text))
        if score.comment:
            parts.append(message("brief.comment", text=score.comment))
    return parts


def _as_notebook(page: bytes) -> bytes:
    """Return a feedback page as a notebook, with a Markdown cell for the summary and one for each question.

    Nothing in the notebook runs. Links within the page become plain text.
    """
    _, _, after_head = page.decode().partition("<body>")
    body, _, _ = after_head.rpartition("</body>")
    without_links = re.sub(r'<a href="#[^"]*">(.*?)</a>', r"\1", body)
    cells = []
    for index, section in enumerate(without_links.split(CELL_BREAK)):
        escaped = markup.inert(section.strip())  # so that Jupyter reads none of it as Markdown or LaTeX
        source = f"<div>{escaped}</div>"
        cells.append({"cell_type": "markdown", "id": f"feedback-{index}", "metadata": {}, "source": source})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1).encode()
