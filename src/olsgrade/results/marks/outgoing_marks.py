"""The mark that goes to the LMS or to the term's table for each person, or the reason why none does."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from olsgrade.common.messages import Message, Words, message
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.roster import Enrolment

NOTHING = Message("outcome.nothing")  # "handed in nothing"


@dataclass(frozen=True)
class OutgoingMark:
    """One person's mark, such as that for a homework or a quiz, or the reason why they have none."""

    points: float | None  # None if no mark goes out
    reason: Words = ""  # why there are no points, or else what to know about them
    final: FinalMark | None = None  # of the homework that it is for, if any was handed in
    is_exempt: bool = False  # they are to have no mark, as when excused, so the term leaves this assignment out
    is_earned: bool = False  # it stands for work that was done even if `final` is None, as for a quiz

    def scaled(self, factor: float) -> "OutgoingMark":
        """Return this mark with its points, if it has any, multiplied by a factor."""
        if self.points is None:
            return self
        return dataclasses.replace(self, points=self.points * factor)


ZERO_FOR_NOTHING = OutgoingMark(0)  # the 0 that the instructor gave to someone who handed in nothing


def for_final_mark(final: FinalMark) -> OutgoingMark:
    """Return the mark that goes out for work that was handed in. It has no points until the work's mark is final."""
    if final.points is not None:
        return OutgoingMark(final.points, final=final)
    if final.flags:
        causes = [flag.message for flag in final.flags]
        return OutgoingMark(None, message("outcome.doubts", causes=causes), final)
    return OutgoingMark(None, Message("outcome.unmarked"), final)


def for_enrolment(enrolment: Enrolment, finals: Mapping[str, FinalMark]) -> OutgoingMark:
    """Return the mark that goes out for a person on the roster. `finals` has the marks by the work's id.

    An excused student has no mark, even if they handed in work. Someone who handed in nothing has none until the
    instructor gives them 0, and if their work turns up later, its mark takes the place of that 0. `docs/people.md` has
    the rules, under "Students who handed in nothing".
    """
    if enrolment.exemption:
        return OutgoingMark(None, enrolment.exemption, is_exempt=True)
    if enrolment.marked_work_id is not None:  # the id of their own work, or else of their team's
        return for_final_mark(finals[enrolment.marked_work_id])
    if enrolment.is_absent:  # we are sure that they handed in nothing
        return ZERO_FOR_NOTHING if enrolment.is_zero else OutgoingMark(None, NOTHING)
    return OutgoingMark(None, enrolment.reason_for_doubt)
