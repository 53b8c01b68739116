"""One answer as HTML for the marker, with its student's name and id blacked out."""

import html
import re
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from olsgrade.grading.findings import ExerciseResult, WrittenResult
from olsgrade.marks.records import Record
from olsgrade.people import ids
from olsgrade.people.roll import Student
from olsgrade.report import markup
from olsgrade.report.pages import render
from olsgrade.results.folder import Folder

HIDDEN = "(name)"
SHORTEST_WORD, SHORTEST_NUMBER = 3, 5  # anything shorter is more likely a part of the answer


class Reader:
    def __init__(self, folder: Folder) -> None:
        self._scheme = folder.scheme
        lesson = " ".join(cell.source for cell in folder.lesson.cells)
        self._ordinary = set(re.findall(r"[^\W_]+", lesson.casefold()))

    def html(self, record: Record, question: str, authors: Iterable[Student]) -> str:
        names = [pattern for student in authors for pattern in self._patterns(student)]
        for written in record.findings.written:
            if written.name == question:
                return _written(written, names)
        for result in record.findings.exercises:
            if result.name == question:
                return _exercise(self._scheme.applied(result), names)
        return _remark("This question was not in the lesson when the notebook was graded.")

    def _patterns(self, student: Student) -> list[str]:
        """The id and the name in any case, and each part of the name with a capital. The lesson's words are spared."""
        known = {student.id, ids.unnumbered(student.id), student.name}
        known.update(text for each in student.history for text in (each.student, each.origin.name))
        known.update(text for each in student.members for text in (each.id, each.name))
        whole = sorted(known, key=lambda text: (-len(text), text))
        parts = [part.capitalize() for part in re.findall(r"[^\W\d_]+", " ".join(whole))]
        in_any_case = [f"(?i:{re.escape(each)})" for each in whole if self._is_telling(each)]
        return [*in_any_case, *(re.escape(each) for each in parts if self._is_telling(each))]

    def _is_telling(self, word: str) -> bool:
        shortest = SHORTEST_NUMBER if word.isdecimal() else SHORTEST_WORD
        return len(word) >= shortest and word.casefold() not in self._ordinary


def _written(written: WrittenResult, names: list[str]) -> str:
    if written.answer is None:
        return _remark("The notebook could not be read, so there is no answer to show.")
    if not written.answer:
        return _remark("No answer was written.")
    answer = markup.render(_blacked_out(written.answer, names, written.pictures), written.pictures)
    warning = "Nothing is in this answer's place. The student wrote this elsewhere in the notebook."
    return f'{_remark(warning) if written.elsewhere else ""}<div class="written">{answer}</div>'


def _exercise(result: ExerciseResult, names: list[str]) -> str:
    start, end = result.highlight or (0, 0)
    pieces = (result.code[:start], result.code[start:end], result.code[end:])
    before, marked, after = (_blacked_out(piece, names) for piece in pieces)
    shown = replace(result, code=before + marked + after, highlight=(len(before), len(before + marked)))
    return render("exercise.html", result=shown)


def _blacked_out(text: str, names: list[str], pictures: Collection[str] = ()) -> str:
    """The address of a picture stays, since the picture itself takes its place."""
    if not names:
        return text
    addresses = "".join(rf"(?<=[(/\"']){re.escape(each)}|" for each in pictures)
    pattern = rf"{addresses}(?P<name>(?<![^\W_])(?:{'|'.join(names)})(?![^\W_]))"
    return re.sub(pattern, lambda match: HIDDEN if match["name"] else match[0], text)


def _remark(text: str) -> str:
    return f'<p class="quiet"><i>{html.escape(text)}</i></p>'
