"""A mark that was handed back does not fall by a regrade until the instructor says so."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from olsgrade.common.messages import Message, message
from olsgrade.grading.findings import AnyResult, ExerciseResult
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_exports import HandedBack, RegradeChoice
from olsgrade.results.decisions.on_marks import MistakeShare

HELD = "feedback.held"  # the sentence that tells the student, and by which a held result is known


class HandedBackMarks:
    """The automatic points that each submission last went out with, and which of them the instructor chose to keep."""

    def __init__(self, decisions: Sequence[Decision]) -> None:
        self.points: dict[str, dict[str, float]] = {}  # by submission and question
        self.kept: set[tuple[str, str]] = set()  # submission and question
        self._sent_at: dict[str, int] = {}  # by submission, the place of that decision in the log
        self._share_set_at: dict[tuple[str, str], int] = {}  # by question and mistake
        for place, decision in enumerate(decisions):
            match decision:
                case HandedBack():
                    self.points |= decision.points
                    self._sent_at |= dict.fromkeys(decision.points, place)
                case RegradeChoice():
                    self._note_choice(decision)
                case MistakeShare():
                    self._share_set_at[decision.question, decision.mistake] = place

    def _note_choice(self, choice: RegradeChoice) -> None:
        answers = {(choice.submission, question) for question in choice.lower_points}
        if choice.is_kept:
            self.kept |= answers
        else:
            self.kept -= answers
            self.points[choice.submission] = self.points.get(choice.submission, {}) | choice.lower_points

    def held(self, submission: str, result: AnyResult, points_now: float | None) -> AnyResult:
        """Return the result with the points that went out, if a regrade gives fewer. Else return it as it is."""
        sent = min(self.points.get(submission, {}).get(result.name, 0), result.max_score)
        if not isinstance(result, ExerciseResult) or points_now is None or points_now >= sent:
            return result
        if self._has_newer_share(submission, result):
            return result
        explanation = [*result.explanation, message(HELD, sent=sent, now=points_now)]
        return replace(result, score=sent, share=None, is_unexplained=False, explanation=explanation)

    def news(self, points: Mapping[str, dict[str, float]]) -> list[HandedBack]:
        """Return the decision that notes these points as handed back, unless they are noted already."""
        changed = {submission: sent for submission, sent in points.items() if self.points.get(submission, {}) != sent}
        return [HandedBack(points=changed)] if changed else []

    def _has_newer_share(self, submission: str, result: AnyResult) -> bool:
        """Tell whether the instructor set the share of this mistake afterwards, and so lowered the mark themselves."""
        mistake = result.mistake.key if result.mistake else ""
        return self._share_set_at.get((result.name, mistake), -1) > self._sent_at.get(submission, -1)


def lower_points(result: AnyResult) -> float | None:
    """Return the points that a regrade gave to a result that is held at more. None if it is not held."""
    last = result.explanation[-1] if result.explanation else ""
    points = last.fields["now"] if isinstance(last, Message) and last.key == HELD else None
    return points if isinstance(points, int | float) else None
