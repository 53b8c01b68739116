"""A question's rubric follows the solution's marking scheme until it is first used. From then on it is the folder's."""

from olsgrade.common import files
from olsgrade.results.decisions.on_marks import RubricItem
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.storage.model_answers import ModelAnswer


def current(scheme: MarkingScheme, question: str, model: ModelAnswer) -> list[RubricItem]:
    return scheme.rubric(question) if scheme.items(question) else from_solution(question, model)


def from_solution(question: str, model: ModelAnswer) -> list[RubricItem]:
    """The decisions that make the marking scheme the folder's rubric."""
    return [
        RubricItem(
            question=question, item=files.digest(number, each)[:8], text=each.text, points=each.points, via="solution"
        )
        for number, each in enumerate(model.scheme)
    ]
