"""The members of the class, from all the sheets that were taken in."""

from collections.abc import Sequence

from msgspec.structs import replace

from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_roster import PLAIN, RosterRow, RosterSheet, is_garbled
from olsgrade.results.people import names
from olsgrade.results.people.id_lookup import IdLookup


def sheets_in(decisions: Sequence[Decision]) -> list[RosterSheet]:
    sheets: list[RosterSheet] = []
    for decision in decisions:
        if isinstance(decision, RosterSheet):
            sheets = [decision] if decision.replaces else [*sheets, decision]
    return sheets


def merged(sheets: list[RosterSheet]) -> list[RosterRow]:
    """A later sheet updates an earlier one. The instructor's own lists come last, and only add to what is known.

    A row that fits two members stays a member of its own, so that the work of both is in doubt.
    """
    roster_rows: list[RosterRow] = []
    for sheet in sorted(sheets, key=lambda each: not each.lms):
        earlier: IdLookup[int] = IdLookup()
        for place, roster_row in enumerate(roster_rows):
            earlier.add(place, roster_row.ids)
        teams = {names.squeezed(row.team or "") for row in sheet.roster_rows}
        for row in map(_without_garbled_ids, sheet.roster_rows):
            match earlier.with_ids(row.ids):
                case [place]:
                    old = roster_rows[place]
                    roster_rows[place] = _in_team(
                        _updated(old, row) if sheet.lms else _amended(old, row), old, row, teams
                    )
                case _:
                    roster_rows.append(row)
    return roster_rows


def _without_garbled_ids(row: RosterRow) -> RosterRow:
    """An earlier release stored such ids."""
    usable = {kind: value for kind, value in row.ids.items() if not is_garbled(value)}
    return replace(row, ids=usable) if usable and usable != row.ids else row


def _updated(old: RosterRow, row: RosterRow) -> RosterRow:
    exemption = old.exemption if row.exemption is None else row.exemption
    obstacle = old.obstacle if row.obstacle is None else row.obstacle
    upload = row.upload or (old.upload if row.obstacle else None)  # a reopened attempt hides the one before it
    known = replace(row, name=row.name or old.name, ids=old.ids | row.ids)
    is_silent_on_time = row.handed_in is None and row.upload is None and row.due is None and not row.obstacle
    if is_silent_on_time:  # as a sheet is that lacks those columns
        return replace(known, exemption=exemption, obstacle=obstacle, upload=old.upload, due=old.due)
    return replace(known, exemption=exemption, obstacle=obstacle, upload=upload)


def _amended(old: RosterRow, row: RosterRow) -> RosterRow:
    more = {kind: value for kind, value in row.ids.items() if kind != PLAIN}
    return replace(old, name=old.name or row.name, ids=more | old.ids)


def _in_team(roster_row: RosterRow, old: RosterRow, row: RosterRow, listed: set[str]) -> RosterRow:
    """A member leaves a team if the later sheet lists that team too. Otherwise they may as well be in both."""
    if row.team is None:
        return replace(roster_row, team=old.team, other_teams=old.other_teams, shares=old.shares)
    unmentioned = (team for team in (old.team, *old.other_teams) if team and names.squeezed(team) not in listed)
    return replace(roster_row, team=row.team, other_teams=tuple(unmentioned) if row.team else (), shares=row.shares)
