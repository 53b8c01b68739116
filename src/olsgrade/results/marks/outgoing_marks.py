"""The mark that goes out for each member of the class, or why none does."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from olsgrade.common.messages import Message, Words, message
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.roster import Enrolment

NOTHING = Message("outcome.nothing")


@dataclass(frozen=True)
class OutgoingMark:
    points: float | None
    reason: Words = ""  # why there are none, or else what to know about them
    final: FinalMark | None = None
    is_exempt: bool = False  # so the term leaves it out
    is_earned: bool = False  # in a quiz, which has no `final`

    def scaled(self, factor: float) -> "OutgoingMark":
        return self if self.points is None else dataclasses.replace(self, points=self.points * factor)


ZERO_FOR_NOTHING = OutgoingMark(0)


def for_final_mark(final: FinalMark) -> OutgoingMark:
    if final.points is not None:
        return OutgoingMark(final.points, final=final)
    causes = [flag.message for flag in final.flags]
    return OutgoingMark(
        None, message("outcome.doubts", causes=causes) if causes else Message("outcome.unmarked"), final
    )


def for_enrolment(enrolment: Enrolment, finals: Mapping[str, FinalMark]) -> OutgoingMark:
    """`finals` is by id. A chosen 0 gives way to work that turns up."""
    if enrolment.exemption:
        return OutgoingMark(None, enrolment.exemption, is_exempt=True)
    if enrolment.student_id is not None:
        return for_final_mark(finals[enrolment.student_id])
    if enrolment.is_absent:
        return ZERO_FOR_NOTHING if enrolment.is_zero else OutgoingMark(None, NOTHING)
    return OutgoingMark(None, enrolment.flag)
