"""One answer as HTML for the marker, with its student's name and id blacked out."""

import functools
import re
from collections.abc import Collection, Iterable

from olsgrade.grading.findings import Rewriter
from olsgrade.results.marks.records import Record
from olsgrade.results.people import ids
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports.rendering import macros_for

HIDDEN = "(name)"
SHORTEST_WORD, SHORTEST_NUMBER = 3, 5  # anything shorter is more likely a part of the answer


class AnswerRenderer:
    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        lesson = " ".join(cell.source for cell in folder.lesson.cells)
        self._ordinary = set(re.findall(r"[^\W_]+", lesson.casefold()))

    def html(self, record: Record, question: str, authors: Iterable[Student]) -> str:
        result = record.findings.by_name.get(question)
        if result is None:
            return '<p class="quiet"><i>This question was not in the lesson when the notebook was graded.</i></p>'
        shown = self._folder.scheme.applied(result).rewritten(self.blackout(authors))
        return str(macros_for(shown).for_marker(shown))

    def blackout(self, authors: Iterable[Student]) -> Rewriter:
        """Return a function that takes these students' names out of a text."""
        return functools.partial(_blacked_out, [pattern for student in authors for pattern in self._patterns(student)])

    def _patterns(self, student: Student) -> list[str]:
        """The id and the name in any case, and each part of the name with a capital. The lesson's words are spared."""
        known = {student.id, ids.unnumbered(student.id), student.name}
        known.update(text for each in student.history for text in (each.student, each.origin.name))
        known.update(text for each in student.roster_rows for text in (each.id, each.name))
        whole = sorted(known, key=lambda text: (-len(text), text))
        parts = [part.capitalize() for part in re.findall(r"[^\W\d_]+", " ".join(whole))]
        in_any_case = [f"(?i:{re.escape(each)})" for each in whole if self._is_telling(each)]
        return [*in_any_case, *(re.escape(each) for each in parts if self._is_telling(each))]

    def _is_telling(self, word: str) -> bool:
        shortest = SHORTEST_NUMBER if word.isdecimal() else SHORTEST_WORD
        return len(word) >= shortest and word.casefold() not in self._ordinary


def _blacked_out(names: list[str], text: str, pictures: Collection[str]) -> str:
    """The address of a picture stays, since the picture itself takes its place."""
    if not names:
        return text
    addresses = "".join(rf"(?<=[(/\"']){re.escape(each)}|" for each in pictures)
    pattern = rf"{addresses}(?P<name>(?<![^\W_])(?:{'|'.join(names)})(?![^\W_]))"
    return re.sub(pattern, lambda match: HIDDEN if match["name"] else match[0], text)
