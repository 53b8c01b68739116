"""Merges all the sheets that were taken in into one roster, with one row for each student.

A sheet is a grade sheet from the LMS, or a list of the instructor's own, whose `lms` is empty. `docs/people.md` has the
rules, under "The roster and teams".
"""

from collections.abc import Sequence

from msgspec.structs import replace

from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_roster import PLAIN, RosterRow, RosterSheet, is_garbled
from olsgrade.results.people import names
from olsgrade.results.people.id_lookup import IdLookup


def sheets_in(decisions: Sequence[Decision]) -> list[RosterSheet]:
    """Return the sheets that count, oldest first. A sheet that replaces the roster drops all those before it."""
    sheets: list[RosterSheet] = []
    for decision in decisions:
        if isinstance(decision, RosterSheet):
            if decision.replaces:
                sheets.clear()
            sheets.append(decision)
    return sheets


def merged(sheets: list[RosterSheet]) -> list[RosterRow]:
    """Return one row for each student, with all that the sheets say of them.

    The LMS's sheets are merged first, and a later one updates an earlier one. The instructor's own lists come last, and
    only add ids, a missing name and the team. A new row whose ids fit several earlier rows is added as a row of its
    own. Work under one of those ids then fits more than one row, so the instructor is asked whose work it is.
    """
    roster: list[RosterRow] = []
    own_lists_last = sorted(sheets, key=lambda sheet: not sheet.lms)  # an own list has no `lms`
    for sheet in own_lists_last:
        earlier_rows: IdLookup[int] = IdLookup()  # gives positions in `roster`
        for position, row in enumerate(roster):
            earlier_rows.add(position, row.ids)
        teams_in_sheet = {names.squeezed(row.team or "") for row in sheet.roster_rows}
        for new in map(_without_garbled_ids, sheet.roster_rows):
            match earlier_rows.with_ids(new.ids):
                case [position]:
                    old = roster[position]
                    combined = _updated_by_lms(old, new) if sheet.lms else _completed_by_own_list(old, new)
                    roster[position] = _with_teams(combined, old, new, teams_in_sheet)
                case _:  # it fits no earlier row, or several
                    roster.append(new)
    return roster


def _without_garbled_ids(row: RosterRow) -> RosterRow:
    """Return the row without ids like 2.027E+11, unless it has no others. An older olsgrade stored such ids."""
    usable = {kind: value for kind, value in row.ids.items() if not is_garbled(value)}
    return replace(row, ids=usable) if usable and usable != row.ids else row


def _updated_by_lms(old: RosterRow, new: RosterRow) -> RosterRow:
    """Return a student's row from a later sheet of the LMS, filled up from the old row where the new one is silent.

    An `exemption` is a reason to give the student no mark. An `obstacle` is a reason to doubt that they handed in
    nothing, such as a reopened attempt. Either is None if the sheet does not say, and "" if it says that there is none.

    The fields `handed_in`, `status` and `due` are taken from the new row even where they are None, except in two cases:

    1. The new row has an obstacle and no status. The old status stays, since the student's upload may still be there.
    2. The new row has no obstacle, and all three fields are None, as when its sheet lacks those columns. The three old
       values stay.
    """
    row = replace(
        new,
        name=new.name or old.name,
        ids=old.ids | new.ids,
        exemption=old.exemption if new.exemption is None else new.exemption,
        obstacle=old.obstacle if new.obstacle is None else new.obstacle,
    )
    if new.obstacle:  # case 1
        return replace(row, status=new.status or old.status)
    if new.handed_in is None and new.status is None and new.due is None:  # case 2
        return replace(row, handed_in=old.handed_in, status=old.status, due=old.due)
    return row


def _completed_by_own_list(old: RosterRow, new: RosterRow) -> RosterRow:
    """Return the old row, with the name and the ids that it lacks taken from a row of the instructor's own list.

    The list's `PLAIN` id is not added, since the list does not say what kind of id it is, such as a student number.
    """
    ids_of_known_kind = {kind: value for kind, value in new.ids.items() if kind != PLAIN}
    return replace(old, name=old.name or new.name, ids=ids_of_known_kind | old.ids)


def _with_teams(combined: RosterRow, old: RosterRow, new: RosterRow, teams_in_sheet: set[str]) -> RosterRow:
    """Return `combined`, the merger of a student's old and new row, with the right teams filled in.

    - If the new sheet has no column for teams, the old teams stay.
    - If it puts the student in no team, they are in none.
    - If it puts them in team B, they leave an old team A only if the sheet lists A for someone else. A sheet that does
      not list A may be about other teams altogether, so A then stays in `other_teams`.

    `teams_in_sheet` has the new sheet's teams, as `names.squeezed` spells them. `shares`, which says whether a
    teammate's work counts for the student, comes from the same row as the team.
    """
    if new.team is None:  # no column for teams. An empty cell gives ""
        return replace(combined, team=old.team, other_teams=old.other_teams, shares=old.shares)
    old_teams = filter(None, (old.team, *old.other_teams))
    unlisted_teams = tuple(team for team in old_teams if names.squeezed(team) not in teams_in_sheet)
    return replace(combined, team=new.team, other_teams=unlisted_teams if new.team else (), shares=new.shares)
