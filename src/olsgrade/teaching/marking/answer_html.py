"""Renders one answer as HTML for the marker, with its student's name and id blacked out so that marking is blind."""

import functools
import re
from collections.abc import Collection, Iterable

from olsgrade.grading.findings import Rewriter
from olsgrade.results.marks.records import Record
from olsgrade.results.people import ids
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports.rendering import macros_for

PLACEHOLDER = "(name)"
LETTER = r"[^\W\d_]"
LETTER_OR_DIGIT = r"[^\W_]"
# A name or an id that is shorter than this is more likely a part of the answer.
SHORTEST_WORD = 3
SHORTEST_NUMBER = 5


class AnswerRenderer:
    """Renders the answers in one results folder."""

    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        lesson_text = " ".join(cell.source for cell in folder.lesson.cells)
        self._lesson_words = set(re.findall(f"{LETTER_OR_DIGIT}+", lesson_text.casefold()))

    def html(self, record: Record, question: str, authors: Iterable[Student]) -> str:
        """Return the HTML of one answer and of what the grader found in it, without the names of its `authors`.

        `record` has the grader's findings on a submission. There are several authors if their answers are identical.
        """
        result = record.findings.by_name.get(question)
        if result is None:
            return '<p class="quiet"><i>This question was not in the lesson when the notebook was graded.</i></p>'
        # For the answer's mistake, the instructor may have set another share of the points than the grader did.
        result = self._folder.marking_scheme.with_instructors_share(result)
        anonymous = result.rewritten(self.blackout(authors))  # each of the result's texts is blacked out
        return str(macros_for(anonymous).for_marker(anonymous))  # the template's macros differ by kind of question

    def blackout(self, authors: Iterable[Student]) -> Rewriter:
        """Return a function `(text, picture_addresses)` that gives back the text without these students' names."""
        name_patterns = [pattern for student in authors for pattern in self._name_patterns(student)]
        return functools.partial(_blacked_out, name_patterns)

    def _name_patterns(self, student: Student) -> list[str]:
        """Return a regular expression for each way in which an answer may name the student.

        The patterns for whole ids and names come first, longest first, and match in any letter case. The patterns for
        their single words follow, and match only with a capital: "Mark" is blacked out for Mark Lee, but "mark" is not.
        """
        names = {student.id, ids.unnumbered(student.id), student.name}  # the id `lee~2` gives `lee` too
        for submission in student.versions_with_removed:  # all that the student has handed in
            names |= {submission.student, submission.origin.name}  # the student's id and name on that submission
        for roster_row in student.roster_rows:  # there are several for a team
            names |= {roster_row.id, roster_row.name}
        whole_names = sorted(names, key=lambda name: (-len(name), name))
        words = []
        for word in re.findall(f"{LETTER}+", " ".join(whole_names)):
            words += [word.capitalize(), word[0].upper() + word[1:]]  # "LEE" gives "Lee", and "McDonald" stays
        in_any_case = [f"(?i:{re.escape(name)})" for name in whole_names if self._can_identify(name)]
        with_a_capital = [re.escape(word) for word in words if self._can_identify(word)]
        return in_any_case + with_a_capital

    def _can_identify(self, name: str) -> bool:
        """Tell whether a name or an id is worth blacking out: it is long enough, and is not a word of the lesson."""
        shortest = SHORTEST_NUMBER if name.isdecimal() else SHORTEST_WORD
        return len(name) >= shortest and name.casefold() not in self._lesson_words


def _blacked_out(name_patterns: list[str], text: str, picture_addresses: Collection[str]) -> str:
    """Return the text with "(name)" in the place of each whole word that matches one of the patterns.

    The address of a picture stays as it is, even with a name in it, since the picture is shown in its place.
    """
    if not name_patterns:
        return text
    # An address follows a bracket, a slash or a quote, as in `![plot](lee.png)` or `src="lee.png"`.
    addresses = [rf"(?<=[(/\"']){re.escape(address)}" for address in picture_addresses]
    # A name counts only with no letter or digit on either side: `Lee`, but not `Leeds`.
    any_name = rf"(?P<name>(?<!{LETTER_OR_DIGIT})(?:{'|'.join(name_patterns)})(?!{LETTER_OR_DIGIT}))"
    address_or_name = "|".join([*addresses, any_name])  # an address is matched first, so no name is found inside it
    return re.sub(address_or_name, lambda match: PLACEHOLDER if match["name"] else match[0], text)
