"""The mark that goes out for each member of the class, or why none does."""

from collections.abc import Mapping
from dataclasses import dataclass

from olsgrade.common.messages import Message, Words, message
from olsgrade.results.marks.final_mark import Final
from olsgrade.results.people.roster import Seat

NOTHING = Message("outcome.nothing")


@dataclass(frozen=True)
class Outcome:
    points: float | None
    reason: Words = ""  # why there are none, or else what to know about them
    final: Final | None = None
    is_exempt: bool = False  # so the term leaves it out
    is_earned: bool = False  # in a quiz, which has no `final`


def of_work(final: Final) -> Outcome:
    if final.points is not None:
        return Outcome(final.points, final=final)
    causes = [doubt.message for doubt in final.doubts]
    return Outcome(None, message("outcome.doubts", causes=causes) if causes else Message("outcome.unmarked"), final)


def of_seat(seat: Seat, finals: Mapping[str, Final]) -> Outcome:
    """`finals` is by id. A chosen 0 gives way to work that turns up."""
    if seat.exemption:
        return Outcome(None, seat.exemption, is_exempt=True)
    if seat.work is not None:
        return of_work(finals[seat.work])
    if seat.is_absent:
        return Outcome(0) if seat.is_zero else Outcome(None, NOTHING)
    return Outcome(None, seat.doubt)
