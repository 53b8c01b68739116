"""Where everyone's mark stands, so that the history can say which marks a step moved."""

from collections.abc import Iterable
from typing import NamedTuple

from olsgrade.common.rounding import rounded
from olsgrade.results.decisions.on_history import MovedMark, Standing
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.class_list import ClassList

NO_MARK, EXCUSED, ZERO = Standing("none"), Standing("excused"), Standing("final", 0)


class NamedStanding(NamedTuple):
    label: str
    standing: Standing


def standings(class_list: ClassList, finals: Iterable[FinalMark]) -> dict[str, NamedStanding]:
    """Return the standing of each person, by their id. Each member of a team has their own."""
    by_student = {final.student.id: NamedStanding(final.student.label, _standing(final)) for final in finals}
    everyone = {}
    for enrolment in class_list.roster.enrolments:
        if enrolment.exemption:
            standing = EXCUSED
        elif enrolment.student_id is not None:
            standing = by_student[enrolment.student_id].standing
        else:
            standing = ZERO if enrolment.is_absent and enrolment.is_zero else NO_MARK
        own_id = enrolment.own[0] if len(enrolment.own) == 1 else enrolment.roster_row.id
        everyone[own_id] = NamedStanding(f"{own_id} {enrolment.roster_row.name}".strip(), standing)
    enrolled = {enrolment.student_id for enrolment in class_list.roster.enrolments}
    for student, named in by_student.items():
        if student not in enrolled:
            everyone[student] = NamedStanding(named.label, EXCUSED) if class_list.excused.get(student) else named
    return everyone


def moved_marks(before: dict[str, NamedStanding], after: dict[str, NamedStanding]) -> list[MovedMark]:
    """Return the marks that differ. Someone who is missing on one side has no mark there."""
    moved = []
    for person, named in (before | after).items():
        old, new = (side[person].standing if person in side else NO_MARK for side in (before, after))
        if old != new:
            moved.append(MovedMark(named.label, old, new))
    return moved


def _standing(final: FinalMark) -> Standing:
    if final.total is None:
        return NO_MARK
    points = rounded(max(final.total - final.penalty, 0))
    return Standing("so-far" if final.points is None else "final", points)
