"""Writes the feedback on one exercise as plain text, for nbgrader, pytest, Gradescope and appeals.

A *check* is one hidden test. A wrong answer earns the points of the checks that it passes, or a *share* of the
exercise's points that depends on its mistake, whichever is more. See docs/grading.md, under "Partial credit".
"""

from olsgrade.common.messages import Message, Words, message, shown
from olsgrade.grading.findings import ExerciseResult, points_for


def feedback(result: ExerciseResult) -> str:
    """Return the whole feedback on an exercise: its points, the explanation, a line for each check, and an example."""
    heading: Words = f"{result.name}: {result.verdict}"  # the verdict is a status in words, such as "partly right"
    if result.score is not None:  # the score is None while a person must still mark the answer
        heading = message(
            "feedback.scored", name=result.name, status=result.verdict, points=result.score, most=result.max_score
        )
    lines = [heading]
    if result.flag:
        lines.append(result.flag.cause)  # why a person must look at it
    lines += [*result.explanation, *share_reasons(result), *result.advice]
    for check in result.checks:
        outcome = Message("feedback.passed") if check.passed else str(Message("feedback.failed")).upper()
        lines.append(f"  {outcome}  {shown(check.title)}")
    if example := result.example:  # a small call on which the answer goes wrong
        lines += [f"{Message('feedback.try')}:", example.call, example.remark]
        lines += [f"{Message('feedback.your-result')}:", example.got]
        lines += [f"{Message('feedback.expected')}:", example.expected]
    return "\n".join(shown(line) for line in lines if line)  # `shown` gives the text in the reader's language


def share_reasons(result: ExerciseResult) -> list[Message]:
    """Return the sentences that say why a wrong answer has its points: by its checks, or by its share.

    There are none for a result without a share, such as a right or a blank answer. `result.share` is from 0 to 1, and
    `result.reason` completes a sentence like "It keeps 50% of the points, because ...".
    """
    if result.share is None:
        return []
    points_by_checks = result.points_of_checks
    about_checks = [message("share.checks", count=points_by_checks)] if points_by_checks else []
    if not result.reason:  # only the checks count, as they do for a plot
        return about_checks
    if result.share == 0:
        return [*about_checks, message("share.none", reason=result.reason)]
    points_by_share = points_for(result.share, result.max_score)
    percent = round(100 * result.share)
    # Whichever gives more points is explained. At a tie, the checks alone explain the points.
    if points_by_checks > points_by_share:  # this sentence also says what the share would have been
        return [message("share.checks-count", count=points_by_checks, percent=percent, reason=result.reason)]
    if about_checks and points_by_checks == points_by_share:
        return about_checks
    return [message("share.keeps", percent=percent, reason=result.reason)]
