"""A mark that was handed back does not fall by a regrade until the instructor says so.

Say that an exercise was handed back with 3 points, and new hidden tests give it 2. Its result is then *held* at 3, and
the instructor chooses to keep or to lower it. `docs/instructors.md` has the rule, under "Appeals and regrades".

The grader names the *mistake* in a wrong answer. A *share* is the partial credit for a mistake, as a fraction of the
exercise's points. The instructor may set it for the whole class.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from olsgrade.common.messages import Message, message
from olsgrade.grading.findings import AnyResult, ExerciseResult
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_exports import HandedBack, RegradeChoice
from olsgrade.results.decisions.on_marks import MistakeShare

HELD = "feedback.held"  # the key of the sentence that tells the student. A held result's explanation ends with it
NEVER = -1  # in place of a position in the log


class HandedBackMarks:
    """The automatic points last handed back for each submission, and the held ones that the instructor has kept."""

    def __init__(self, decisions: Sequence[Decision]) -> None:
        """Go through a folder's decisions, oldest first, so that a later export or choice replaces an earlier one."""
        self.points: dict[str, dict[str, float]] = {}  # by submission's id, and then by question
        self.kept: set[tuple[str, str]] = set()  # the held results that were kept, as (submission's id, question)
        # These two hold positions in the log, which tell what was decided first.
        self._handed_back_at: dict[str, int] = {}  # by submission's id
        self._share_set_at: dict[tuple[str, str], int] = {}  # by question and mistake
        for position, decision in enumerate(decisions):
            match decision:
                case HandedBack():  # an export, whose `points` have the same shape as `self.points`
                    self.points |= decision.points
                    self._handed_back_at |= dict.fromkeys(decision.points, position)
                case RegradeChoice():  # the instructor kept or lowered one submission's held points
                    self._note_choice(decision)
                case MistakeShare():
                    self._share_set_at[decision.question, decision.mistake] = position

    def raised_to_handed_back(self, submission: str, result: AnyResult, points_now: float | None) -> AnyResult:
        """Return an exercise's result raised to the points that were handed back, if `points_now` is less than those.

        `points_now` is what the result is worth today, after any share that the instructor set. The raised score is
        never above the exercise's present maximum. The result is returned unchanged in three cases:

        - It is that of a written question, or it has no score.
        - Its points have not fallen.
        - The instructor set the share for its mistake after the hand-back, and so chose the lower points themselves.
        """
        if not isinstance(result, ExerciseResult) or points_now is None:
            return result
        handed_back = self.points.get(submission, {}).get(result.name, 0)  # a result is named after its question
        points_held = min(handed_back, result.max_score)
        if points_now >= points_held or self._has_newer_share(submission, result):
            return result
        explanation = [*result.explanation, message(HELD, sent=points_held, now=points_now)]
        # `share` is cleared, since it no longer gives the score. `is_unexplained` is cleared, since it would ask a
        # marker to look at an answer whose points were handed back already.
        return replace(result, score=points_held, share=None, is_unexplained=False, explanation=explanation)

    def decisions_to_note(self, points: Mapping[str, dict[str, float]]) -> list[HandedBack]:
        """Return the decisions to log when these points are handed back: one `HandedBack`, or none if nothing is new.

        `points` is by submission's id, and then by question. A submission is logged if its points have changed since
        its last hand-back. It is also logged if a share was set since then, because a result is not held while its
        share comes later in the log than its last hand-back.
        """
        last_share_set_at = max(self._share_set_at.values(), default=NEVER)
        to_note = {}
        for submission, sent in points.items():
            has_other_points = self.points.get(submission, {}) != sent
            was_share_set_since = last_share_set_at > self._handed_back_at.get(submission, NEVER)
            if has_other_points or was_share_set_since:
                to_note[submission] = sent
        return [HandedBack(points=to_note)] if to_note else []

    def _note_choice(self, choice: RegradeChoice) -> None:
        """Note the instructor's choice: the held points are kept, or the lower ones count as handed back from now.

        `choice.lower_points` has the points that the regrade gave, for each question that the choice is about.
        """
        held_results = {(choice.submission, question) for question in choice.lower_points}
        if choice.is_kept:
            self.kept |= held_results
        else:
            self.kept -= held_results
            self.points[choice.submission] = self.points.get(choice.submission, {}) | choice.lower_points

    def _has_newer_share(self, submission: str, result: AnyResult) -> bool:
        """Tell whether the instructor set the share for this result's mistake after the submission was handed back."""
        if result.mistake is None:
            return False
        share_set_at = self._share_set_at.get((result.name, result.mistake.key), NEVER)
        return share_set_at > self._handed_back_at.get(submission, NEVER)


def lower_points(result: AnyResult) -> float | None:
    """Return the lower points that a regrade gave to a held result. None if the result is not held.

    They are read from the sentence that `raised_to_handed_back` added to its explanation.
    """
    last_sentence = result.explanation[-1] if result.explanation else ""
    if not isinstance(last_sentence, Message) or last_sentence.key != HELD:
        return None
    points = last_sentence.fields["now"]  # always a number, but a message's fields may be of other types
    return points if isinstance(points, int | float) else None
