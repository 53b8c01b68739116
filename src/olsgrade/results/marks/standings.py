"""Lists everyone's mark, so that the history can say which marks were moved by an action such as a regrade.

A `Standing` is a mark's state ("final", "so-far", "excused" or "none") and its points. A *work* is all that was handed
in under one id, by a student or a team. An *enrolment* is one person on the roster.
"""

from collections.abc import Iterable
from typing import NamedTuple

from olsgrade.common.rounding import rounded
from olsgrade.results.decisions.on_history import MovedMark, Standing
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.class_list import ClassList

NO_MARK = Standing("none")
EXCUSED = Standing("excused")
ZERO = Standing("final", 0)


class NamedStanding(NamedTuple):
    label: str  # the person's id and name
    standing: Standing


def standings(class_list: ClassList, finals: Iterable[FinalMark]) -> dict[str, NamedStanding]:
    """Return everyone's standing, by their id. `finals` has the mark of each work.

    First come the people on the roster, where each member of a team has an entry of their own. Then come the works
    whose mark goes to nobody on the roster, each under the work's id.
    """
    by_work = {final.student.id: NamedStanding(final.student.label, _standing(final)) for final in finals}
    everyone = {}
    for enrolment in class_list.roster.enrolments:
        if enrolment.exemption:  # a reason why they are to have no mark
            standing = EXCUSED
        elif enrolment.marked_work_id is not None:  # the id of the work whose mark they get
            standing = by_work[enrolment.marked_work_id].standing
        elif enrolment.is_absent and enrolment.is_zero:  # they handed in nothing, and the instructor gave 0 for that
            standing = ZERO
        else:
            standing = NO_MARK
        label = f"{enrolment.person_id} {enrolment.roster_row.name}".strip()
        everyone[enrolment.person_id] = NamedStanding(label, standing)
    works_on_roster = {enrolment.marked_work_id for enrolment in class_list.roster.enrolments}
    for work_id, named in by_work.items():
        if work_id not in works_on_roster:
            is_excused = class_list.excused_off_roster.get(work_id)
            everyone[work_id] = NamedStanding(named.label, EXCUSED) if is_excused else named
    return everyone


def moved_marks(before: dict[str, NamedStanding], after: dict[str, NamedStanding]) -> list[MovedMark]:
    """Return the marks that differ between two results of `standings`. A missing id counts as `NO_MARK`."""
    moved = []
    for person_id, named in (before | after).items():  # everyone in either, with their newest label
        old = before[person_id].standing if person_id in before else NO_MARK
        new = after[person_id].standing if person_id in after else NO_MARK
        if old != new:
            moved.append(MovedMark(named.label, old, new))
    return moved


def _standing(final: FinalMark) -> Standing:
    """Return a student's points after the penalty, and whether they are final or only the points so far."""
    if final.points_so_far is None:  # an exercise has no points
        return NO_MARK
    is_final = final.points is not None  # no answer is unmarked, and no flag is open
    return Standing("final" if is_final else "so-far", rounded(final.points_so_far))
