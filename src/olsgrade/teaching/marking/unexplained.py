"""Keeps track of unexplained answers: wrong ones in which the grader found no ground for a share of the points.

Each awaits a person's look, until it is marked by hand or its automatic mark is let stand. It holds up no final mark.
Letting one stand is stored as a resolution, the decision that settles a flag (a doubt), though no such flag is raised.
"""

from olsgrade.common.flags import FlagIdentity
from olsgrade.results.decisions.on_marks import Resolution
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder


def count_unseen(folder: ResultsFolder) -> int:
    """Count the class's unexplained answers that nobody has marked or let stand."""
    return sum(is_unseen(final, question) for final in folder.final_marks for question in final.scores)


def is_unseen(final: FinalMark, question: str) -> bool:
    """Tell whether a student's answer to this question is unexplained, and nobody has marked it or let it stand."""
    score = final.scores[question]
    if not score.is_unexplained or score.is_by_hand:  # by hand: a marker gave it points
        return False
    name = identity(question, score.answer_digest)
    resolutions = (decision for decision in final.student.decisions if isinstance(decision, Resolution))
    was_let_stand = any(name in resolution.flags for resolution in resolutions)
    return not was_let_stand


def identity(question: str, answer_digest: str) -> FlagIdentity:
    """Return a name for this answer, in the form that names a flag. Storing it in a resolution lets the answer stand.

    `answer_digest` is a hash of the answer. So a changed answer gets a new name, and needs another look.
    """
    return f"unexplained.{answer_digest}", question
