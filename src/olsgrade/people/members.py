"""The members of the class, from all the sheets that were taken in."""

from collections.abc import Sequence

from msgspec.structs import replace

from olsgrade.decisions.base import Decision
from olsgrade.decisions.on_roster import LASTING, Member, Roster
from olsgrade.people import ids


def in_force(decisions: Sequence[Decision]) -> list[Roster]:
    rosters: list[Roster] = []
    for decision in decisions:
        if isinstance(decision, Roster):
            rosters = [decision] if decision.replaces else [*rosters, decision]
    return rosters


def merged(rosters: list[Roster]) -> list[Member]:
    """A later sheet updates an earlier one. The instructor's own lists come last, and may use any of a member's ids."""
    members: list[Member] = []
    for roster in sorted(rosters, key=lambda each: not each.lms):
        places = {key: place for place, member in enumerate(members) for key in _keys(member)}
        spoken_for = {places.get(("id", row.id)) for row in roster.members}
        for row in roster.members:
            any_kind = [] if roster.lms else [(kind, ids.folded(row.id)) for kind in LASTING]
            alike = (places[key] for key in [*_keys(row), *any_kind] if key in places)
            place = places.get(("id", row.id), next((each for each in alike if each not in spoken_for), None))
            if place is None:
                members.append(row)
            else:
                members[place] = _updated(members[place], row) if roster.lms else _amended(members[place], row)
                spoken_for.add(place)
    return members


def _keys(member: Member) -> list[tuple[str, str]]:
    return [("id", member.id), *((kind, ids.folded(value)) for kind, value in member.lasting.items())]


def _updated(old: Member, row: Member) -> Member:
    with_team = old if row.team is None else row
    return replace(
        row,
        name=row.name or old.name,
        lasting=old.lasting | row.lasting,
        team=with_team.team,
        shares=with_team.shares,
        exemption=old.exemption if row.exemption is None else row.exemption,
    )


def _amended(old: Member, row: Member) -> Member:
    with_team = old if row.team is None else row
    lasting = row.lasting | old.lasting
    return replace(old, name=old.name or row.name, lasting=lasting, team=with_team.team, shares=with_team.shares)
