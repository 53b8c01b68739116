"""Says why a question got its points, in words for the student.

A `QuestionScore` has one student's points on one question. Its `mark` is what a marker entered, if anyone did, and it
`is_stale` if that mark was given on an earlier answer. A mark's `ticks` are the rubric's items that the marker ticked,
and are None if the rubric was not used.
"""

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

# The sentences that explain the rule of partial credit to students.
RULE = [Message(key) for key in ("rule.1", "rule.2", "rule.3", "rule.4", "rule.5", "rule.6", "rule.7", "rule.8")]


class RubricLine(NamedTuple):
    """One line of the rubric as the student sees it."""

    verdict: Message  # such as "earned" or "missed"
    is_gain: bool  # it is shown with a tick, and not with a cross
    points: Message
    text: str  # Markdown


def exercise_reasons(result: ExerciseResult, score: QuestionScore | None) -> list[Message]:
    """Return the sentences that explain an exercise's partial credit, and any change that a marker made to it.

    `result` is what the grader found, already rescored with any partial credit that the instructor set for the mistake.
    The partial credit is not explained if a marker's points replace it. A marker's own page passes None for `score`,
    and so gets only the sentences about the partial credit.
    """
    mark = None if score is None else score.mark
    is_replaced = mark is not None and mark.points is not None  # a mark without points only adds extra credit
    about_partial_credit = [] if is_replaced else share_reasons(result)
    return [*about_partial_credit, *override_reasons(score)]


def override_reasons(score: QuestionScore | None) -> list[Message]:
    """Return sentences that say if a marker replaced the automatic points, gave extra, or marked an earlier answer."""
    if score is None or score.mark is None:
        return []
    if score.is_stale:
        return [Message("grounds.earlier-version")]
    mark = score.mark
    reasons = []
    if mark.points is not None and score.automatic is not None:  # a written answer has no automatic points to replace
        reasons.append(message("grounds.replaced", points=number(mark.points), automatic=number(score.automatic)))
    if mark.extra:
        reasons.append(message("grounds.extra", points=_points_in_words(mark.extra)))
    return reasons


def grade_in_the_lms(final: FinalMark, scale: LmsScale | None) -> list[Message]:
    """Return a sentence with the final mark on the LMS's scale, if that has another maximum than ours.

    `scale` is that of the last export, or None if there was none.
    """
    if scale is None or final.points is None or scale.out_of == final.max_score:
        return []
    grade = scale.grade(final.points, final.max_score)
    return [message("grounds.in-the-lms", lms=scale.lms, grade=number(grade), most=number(scale.out_of))]


def rubric_lines(scheme: MarkingScheme, score: QuestionScore | None) -> list[RubricLine]:
    """Return the lines that show how the rubric led to a mark, or none if it was not used on the present answer.

    An item that earns points is always shown, as earned or missed. Any other item, such as a deduction, is shown only
    if it was ticked. Then come the marker's own adjustment, and a correction if the sum was cut off at 0 or at the
    maximum.
    """
    if score is None or score.mark is None or score.is_stale:
        return []
    mark = score.mark
    if mark.ticks is None:
        return []
    lines = []

    def add_line(verdict_key: str, is_gain: bool, points: float, text: str) -> None:
        lines.append(RubricLine(Message(verdict_key), is_gain, _points_in_words(points), text))

    total = mark.adjustment
    for item in scheme.rubric(score.question):
        is_ticked = item.item_id in mark.ticks
        if is_ticked:
            total += item.points
        if item.points > 0:
            verdict_key = "rubric.earned" if is_ticked else "rubric.missed"
            add_line(verdict_key, is_gain=is_ticked, points=item.points, text=shown(item.text))
        elif is_ticked:
            add_line("rubric.applies", is_gain=False, points=item.points, text=shown(item.text))
    if mark.adjustment:
        by_the_marker = str(Message("rubric.by-the-marker"))
        add_line("rubric.adjusted", is_gain=mark.adjustment > 0, points=mark.adjustment, text=by_the_marker)
    # `mark.points` is this total, kept between 0 and the maximum. They are compared as shown, to ignore rounding noise.
    was_cut_off = number(total) != number(mark.points)
    if was_cut_off:
        was_raised_to_0 = total < 0
        correction = (mark.points or 0) - total
        about_limit = str(message("rubric.limit", most=mark.out_of))
        add_line("rubric.limited", is_gain=was_raised_to_0, points=correction, text=about_limit)
    return lines


def _points_in_words(value: float) -> Message:
    """Return a message such as "1 point" or "0.5 points"."""
    return message("points", count=rounded(value))
