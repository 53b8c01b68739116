"""What has changed in an answer since it was marked, for whoever must keep or drop that mark.

A score is where one question of one student stands. It is stale if its mark was given on an answer that has changed
since. It has a flag if its mark is in doubt, for that reason or any other.
"""

import difflib
from collections.abc import Iterator

from olsgrade.common.messages import Message, message
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.scores import QuestionScore
from olsgrade.results.storage.folder import ResultsFolder

MAX_CHARACTERS = 20_000  # how much of an answer is compared
HEADER_LINES = 2  # of a unified diff


def changed_lines(folder: ResultsFolder, score: QuestionScore, context: int = 0) -> list[str]:
    """Return the diff from the answer that was marked to the present one, or no lines if the score is not stale.

    A line that went starts with "-", and one that came with "+". `context` is the number of unchanged lines to keep
    around each change.
    """
    if score.mark is None or not score.is_stale:
        return []
    old_lines = _answer_lines(folder, score.mark.submission, score.question)
    new_lines = _answer_lines(folder, score.submission, score.question)
    diff = list(difflib.unified_diff(old_lines, new_lines, n=context, lineterm=""))
    return [line for line in diff[HEADER_LINES:] if not line.startswith("@@")]  # those only give line numbers


def marks_in_doubt(folder: ResultsFolder, final: FinalMark) -> Iterator[Message]:
    """Yield a message for each of a student's marks in doubt, with the automatic mark and the change in the answer."""
    word_for_none = Message("resolve.none")
    for score in final.scores.values():
        if score.flag:
            yield message(
                "resolve.mark",
                question=score.question,
                points=score.points or 0,  # a score has no points if it has nothing but extra credit
                most=score.out_of,
                automatic=word_for_none if score.automatic is None else score.automatic,
                lines=[f"`{line}`" for line in changed_lines(folder, score)] or word_for_none,
            )


def _answer_lines(folder: ResultsFolder, submission: str, question: str) -> list[str]:
    """Return the lines of the answer to a question in the submission with this id, or none if it has no such answer."""
    record = folder.record_or_blank(folder.class_list.submissions[submission])
    result = record.findings.by_name.get(question)
    return result.text[:MAX_CHARACTERS].splitlines() if result else []
