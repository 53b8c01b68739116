"""Why a question got its points, in words for the student."""

from typing import NamedTuple

from olsgrade.feedback.text import of_share
from olsgrade.grading.findings import ExerciseResult
from olsgrade.marks.scheme import Scheme
from olsgrade.marks.scores import Score
from olsgrade.report.table import number


class Line(NamedTuple):
    verdict: str
    is_gain: bool
    points: str
    text: str  # Markdown


def of_exercise(result: ExerciseResult, score: Score | None) -> list[str]:
    """`result` has the instructor's share applied."""
    is_replaced = score is not None and score.mark is not None and score.mark.points is not None
    return [*([] if is_replaced else of_share(result)), *of_override(score)]


def of_override(score: Score | None) -> list[str]:
    if score is None or score.mark is None:
        return []
    if score.is_stale:
        return ["This mark was given on an earlier version of your answer."]
    mark, said = score.mark, []
    if mark.points is not None and score.automatic is not None:
        automatic = number(score.automatic)
        said.append(f"Your instructor's mark, {number(mark.points)}, replaced the automatic mark, {automatic}.")
    if mark.extra:
        said.append(f"Your instructor added {points(mark.extra)} of extra credit.")
    return said


def rubric_lines(scheme: Scheme, score: Score | None) -> list[Line]:
    """Empty unless this very answer was marked with the rubric. An item that earns nothing shows only if ticked."""
    if score is None or score.mark is None or score.mark.ticks is None or score.is_stale:
        return []
    mark, lines, total = score.mark, [], score.mark.adjustment
    for item in scheme.rubric(score.question):
        is_ticked = item.id in score.mark.ticks
        total += item.points if is_ticked else 0
        if item.points > 0:
            lines.append(Line("earned" if is_ticked else "missed", is_ticked, points(item.points), item.text))
        elif is_ticked:
            lines.append(Line("applies", False, points(item.points), item.text))
    if mark.adjustment:
        lines.append(Line("adjusted", mark.adjustment > 0, points(mark.adjustment), "By the marker, for this answer."))
    if number(total) != number(mark.points):
        limit = f"The mark stays between 0 and {number(mark.out_of)}."
        lines.append(Line("limited", total < 0, points((mark.points or 0) - total), limit))
    return lines


def points(value: float) -> str:
    return f"{number(value)} point{'' if abs(value) == 1 else 's'}"
