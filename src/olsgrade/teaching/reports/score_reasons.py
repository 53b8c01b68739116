"""Why a question got its points, in words for the student."""

from typing import NamedTuple

from olsgrade.common.messages import Message, message, shown
from olsgrade.common.rounding import rounded
from olsgrade.grading.feedback.plain_text import share_reasons
from olsgrade.grading.findings import ExerciseResult
from olsgrade.results.marks.export_history import LmsScale
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.scores import QuestionScore
from olsgrade.teaching.reports.grades_csv import number

# Of partial credit.
RULE = [Message(key) for key in ("rule.1", "rule.2", "rule.3", "rule.4", "rule.5", "rule.6", "rule.7", "rule.8")]


class RubricLine(NamedTuple):
    verdict: Message
    is_gain: bool
    points: Message
    text: str  # Markdown


def exercise_reasons(result: ExerciseResult, score: QuestionScore | None) -> list[Message]:
    """`result` has the instructor's share applied."""
    is_replaced = score is not None and score.mark is not None and score.mark.points is not None
    return [*([] if is_replaced else share_reasons(result)), *override_reasons(score)]


def override_reasons(score: QuestionScore | None) -> list[Message]:
    if score is None or score.mark is None:
        return []
    if score.is_stale:
        return [Message("grounds.earlier-version")]
    mark, said = score.mark, []
    if mark.points is not None and score.automatic is not None:
        said.append(message("grounds.replaced", points=number(mark.points), automatic=number(score.automatic)))
    if mark.extra:
        said.append(message("grounds.extra", points=points(mark.extra)))
    return said


def in_the_lms(final: FinalMark, scale: LmsScale | None) -> list[Message]:
    """What the mark became there, if that is another number."""
    if scale is None or final.points is None or scale.out_of == final.max_score:
        return []
    grade = scale.grade(final.points, final.max_score)
    return [message("grounds.in-the-lms", lms=scale.lms, grade=number(grade), most=number(scale.out_of))]


def rubric_lines(scheme: MarkingScheme, score: QuestionScore | None) -> list[RubricLine]:
    """Empty unless this very answer was marked with the rubric. An item that earns nothing shows only if ticked."""
    if score is None or score.mark is None or score.mark.ticks is None or score.is_stale:
        return []
    mark, lines, total = score.mark, [], score.mark.adjustment
    for item in scheme.rubric(score.question):
        is_ticked = item.item in score.mark.ticks
        total += item.points if is_ticked else 0
        if item.points > 0:
            verdict = Message("rubric.earned") if is_ticked else Message("rubric.missed")
            lines.append(RubricLine(verdict, is_ticked, points(item.points), shown(item.text)))
        elif is_ticked:
            lines.append(RubricLine(Message("rubric.applies"), False, points(item.points), shown(item.text)))
    if mark.adjustment:
        why = str(Message("rubric.by-the-marker"))
        lines.append(RubricLine(Message("rubric.adjusted"), mark.adjustment > 0, points(mark.adjustment), why))
    if number(total) != number(mark.points):
        limit = str(message("rubric.limit", most=mark.out_of))
        lines.append(RubricLine(Message("rubric.limited"), total < 0, points((mark.points or 0) - total), limit))
    return lines


def points(value: float) -> Message:
    return message("points", count=rounded(value))
