"""Wrong answers for which nothing was found. Each awaits a look until it is marked or let stand.

They hold up no final mark. Letting one stand is stored as the resolution of a flag that is never raised.
"""

from olsgrade.common.flags import FlagIdentity
from olsgrade.results.decisions.on_marks import Resolution
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder


def count_unseen(folder: ResultsFolder) -> int:
    """Count the class's unexplained answers that nobody has marked or let stand."""
    return sum(is_unseen(final, question) for final in folder.finals for question in final.scores)


def is_unseen(final: FinalMark, question: str) -> bool:
    """Tell whether this answer is unexplained, and nobody has marked it or let it stand."""
    score = final.scores[question]
    if not score.is_unexplained or score.is_by_hand:
        return False
    resolutions = (decision for decision in final.student.decisions if isinstance(decision, Resolution))
    return not any(identity(question, score.answer) in resolution.flags for resolution in resolutions)


def identity(question: str, answer: str) -> FlagIdentity:
    """Name one answer, by its digest, so that a changed one is looked at again."""
    return f"unexplained.{answer}", question
