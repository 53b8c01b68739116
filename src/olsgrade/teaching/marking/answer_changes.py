"""What has changed in an answer since it was marked, for whoever keeps or drops that mark."""

import difflib
from collections.abc import Iterator

from olsgrade.common.messages import Message, message
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.scores import QuestionScore
from olsgrade.results.storage.folder import ResultsFolder

LONGEST = 20_000  # signs of an answer that are compared
HEADER_LINES = 2  # of a unified diff


def changed_lines(folder: ResultsFolder, score: QuestionScore, context: int = 0) -> list[str]:
    """Return the lines that went, after `-`, and those that came, after `+`. Empty unless the mark is stale.

    `context` is the number of unchanged lines to keep around each change.
    """
    if score.mark is None or not score.is_stale:
        return []
    old, new = (_lines(folder, submission, score.question) for submission in (score.mark.submission, score.submission))
    difference = list(difflib.unified_diff(old, new, n=context, lineterm=""))
    return [line for line in difference[HEADER_LINES:] if not line.startswith("@@")]


def marks_in_doubt(folder: ResultsFolder, final: FinalMark) -> Iterator[Message]:
    """Describe each of the student's marks that is in doubt, beside the automatic one and the change in the answer."""
    none = Message("resolve.none")
    for score in final.scores.values():
        if score.flag:
            yield message(
                "resolve.mark",
                question=score.question,
                points=score.points or 0,
                most=score.out_of,
                automatic=none if score.automatic is None else score.automatic,
                lines=[f"`{line}`" for line in changed_lines(folder, score)] or none,
            )


def _lines(folder: ResultsFolder, submission: str, question: str) -> list[str]:
    record = folder.record_or_blank(folder.class_list.submissions[submission])
    result = record.findings.by_name.get(question)
    return result.text[:LONGEST].splitlines() if result else []
