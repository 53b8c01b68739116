"""Feedback as plain text."""

from olsgrade.common.messages import Message, Words, message, shown
from olsgrade.grading.findings import ExerciseResult, points_for


def feedback(result: ExerciseResult) -> str:
    scored = message(
        "feedback.scored", name=result.name, status=result.verdict, points=result.score or 0, most=result.max_score
    )
    lines: list[Words] = [
        f"{result.name}: {result.verdict}" if result.score is None else scored,
        result.flag.cause if result.flag else "",
        *result.explanation,
        *share_reasons(result),
        *result.advice,
    ]
    for check in result.checks:
        verdict = Message("feedback.passed") if check.passed else str(Message("feedback.failed")).upper()
        lines.append(f"  {verdict}  {shown(check.title)}")
    if example := result.example:
        lines += [f"{Message('feedback.try')}:", example.call, example.remark]
        lines += [
            f"{Message('feedback.your-result')}:",
            example.got,
            f"{Message('feedback.expected')}:",
            example.expected,
        ]
    return "\n".join(map(shown, filter(None, lines)))


def share_reasons(result: ExerciseResult) -> list[Message]:
    """Why a wrong answer has the points that it has."""
    if result.share is None:
        return []
    by_share, percent = points_for(result.share, result.max_score), round(100 * result.share)
    if not result.share and result.reason:
        return [
            *([message("share.checks", count=result.floor)] if result.floor else []),
            message("share.none", reason=result.reason),
        ]
    if result.floor and (not result.reason or result.floor == by_share):
        return [message("share.checks", count=result.floor)]
    if result.floor > by_share:
        return [message("share.checks-count", count=result.floor, percent=percent, reason=result.reason)]
    return [message("share.keeps", percent=percent, reason=result.reason)] if result.reason else []
