"""What has changed in an answer since it was marked, for whoever keeps or drops that mark."""

import difflib
from collections.abc import Iterator

from olsgrade.common.messages import Message, message
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.scores import QuestionScore
from olsgrade.results.storage.folder import ResultsFolder

LONGEST = 20_000  # signs of an answer that are compared
HEADER_LINES = 2  # of a unified diff
MOST_IN_A_MESSAGE = 6  # changed lines


def changed_lines(folder: ResultsFolder, score: QuestionScore) -> list[str]:
    """Return the lines that went, after `-`, and those that came, after `+`. Empty unless the mark is stale."""
    if score.mark is None or not score.is_stale:
        return []
    old, new = (_lines(folder, submission, score.question) for submission in (score.mark.submission, score.submission))
    difference = list(difflib.unified_diff(old, new, n=0, lineterm=""))
    return [line for line in difference[HEADER_LINES:] if not line.startswith("@@")]


def marks_in_doubt(folder: ResultsFolder, final: FinalMark) -> Iterator[Message]:
    """Describe each of the student's marks that is in doubt, beside the automatic one and the change in the answer."""
    for score in final.scores.values():
        if score.flag:
            lines = changed_lines(folder, score)
            shown = [f"`{line[0]} {line[1:].strip()}`" for line in lines[:MOST_IN_A_MESSAGE]]
            parts = [message("resolve.by-hand", question=score.question, points=score.points or 0, most=score.out_of)]
            if score.automatic is not None:
                parts.append(message("resolve.automatic", points=score.automatic))
            if lines:
                parts.append(message("resolve.change", count=len(lines), lines=shown))
            yield message("resolve.mark", parts=parts)


def _lines(folder: ResultsFolder, submission: str, question: str) -> list[str]:
    record = folder.record_or_blank(folder.class_list.submissions[submission])
    result = record.findings.by_name.get(question)
    return result.text[:LONGEST].splitlines() if result else []
