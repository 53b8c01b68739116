"""The rubric of a written question: the items that a marker can tick, each with its points.

It follows the marking scheme in the lesson's solution until it is first used. Its items are then stored in the results
folder, and from then on only markers change them.
"""

from olsgrade.common import files
from olsgrade.results.decisions.on_marks import RubricItem
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.storage.model_answers import ModelAnswer


def current(scheme: MarkingScheme, question: str, model_answer: ModelAnswer) -> list[RubricItem]:
    """Return the question's rubric: from the results folder if it is stored there, or else from the solution.

    `scheme` holds the rubrics of the results folder, and `model_answer` holds the solution's marking scheme.
    """
    is_stored = bool(scheme.items_with_removed(question))  # true even if markers have since removed every item
    return scheme.rubric(question) if is_stored else from_solution(question, model_answer)


def from_solution(question: str, model_answer: ModelAnswer) -> list[RubricItem]:
    """Return a rubric item for each line of the solution's marking scheme.

    An item's id is a digest of its line and of that line's position. So two equal lines get different ids, and an id is
    the same before and after the rubric is stored.
    """
    return [
        RubricItem(
            question=question,
            item_id=files.digest(position, line)[:8],
            text=line.text,
            points=line.points,
            via="solution",
        )
        for position, line in enumerate(model_answer.scheme)
    ]
