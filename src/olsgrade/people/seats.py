"""Which work is whose: joins the members of the class to what was handed in, by the rules in `docs/roster.md`."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from olsgrade.decisions.on_roster import Member
from olsgrade.people import ids, names


class Work(NamedTuple):
    """A student of the roll, who may be a team."""

    id: str
    name: str = ""  # as the LMS gave it; empty once the instructor has given another id
    lms: str = ""


@dataclass(eq=False)
class Seat:
    """One member, and the ids of the work that may be theirs."""

    member: Member
    own: list[str] = field(default_factory=list)
    of_team: list[str] = field(default_factory=list)
    disputed: list[str] = field(default_factory=list)  # it may as well be someone else's
    extension: float = 0
    is_zero: bool = False

    @property
    def candidates(self) -> list[str]:
        return self.own or self.of_team or self.disputed

    @property
    def work(self) -> str | None:
        """The work whose mark they get."""
        theirs = self.own or self.of_team
        return theirs[0] if len(theirs) == 1 else None

    @property
    def is_absent(self) -> bool:
        return not (self.candidates or self.member.handed_in or self.member.exemption)

    @property
    def doubt(self) -> str:
        """For a member who is neither absent nor exempt, and yet has no work."""
        works = ", ".join(self.candidates)
        if self.own or self.of_team:
            return f"has several submissions: {works}. Join them with `olsgrade student --merge-into`"
        if works:
            return f"shares a name, so {works} may be another's. Say whose with `olsgrade student --rename ID`"
        return "the sheet lists a submission that is not here. Grade the latest download"

    @property
    def label(self) -> str:
        return f"{self.member.id} {self.member.name}".strip()


class Seating:
    def __init__(self, members: list[Member], works: list[Work]) -> None:
        self.seats = [Seat(member) for member in members]
        self.by_id = {seat.member.id: seat for seat in self.seats}
        self.teams: dict[str, list[Seat]] = defaultdict(list)
        self._by_any_id: dict[str, list[Seat]] = defaultdict(list)
        self._by_name: dict[tuple[str, ...], list[Seat]] = defaultdict(list)
        self._letters = {names.letters(member.name) for member in members}
        for seat in self.seats:
            self._index(seat)
        self._squeezed_teams = {team: names.squeezed(team) for team in self.teams}
        for work in works:
            self._place(work)
        for team in self.teams.values():
            self._share(team)
        placed = {each for seat in self.seats for each in [*seat.own, *seat.of_team, *seat.disputed]}
        self.strays = [work.id for work in works if self.seats and work.id not in placed]

    def find(self, text: str) -> Seat | None:
        """By any of a member's ids, or by a name that is theirs alone."""
        found = self._with_id(text) or self._by_name.get(names.words(text), [])
        return found[0] if len(found) == 1 else None

    def team(self, name: str) -> list[Seat]:
        found = self._teams_named(name)
        return found[0] if len(found) == 1 else []

    def _index(self, seat: Seat) -> None:
        member = seat.member
        for each in {ids.folded(value) for value in [member.id, *member.lasting.values()]}:
            self._by_any_id[each].append(seat)
        if names.words(member.name):
            self._by_name[names.words(member.name)].append(seat)
        if member.team:
            self.teams[ids.folded(member.team)].append(seat)

    def _with_id(self, text: str) -> list[Seat]:
        return [self.by_id[text]] if text in self.by_id else self._by_any_id.get(ids.folded(text), [])

    def _teams_named(self, name: str) -> list[list[Seat]]:
        if ids.folded(name) in self.teams:
            return [self.teams[ids.folded(name)]]
        wanted = names.squeezed(name)
        return [self.teams[team] for team, squeezed in self._squeezed_teams.items() if wanted and squeezed == wanted]

    def _place(self, work: Work) -> None:
        """A team's files may carry a number that is also some member's, so its name comes first."""
        teams = self._teams_named(work.name)
        owners = [] if teams else self._owners(work)
        if not teams and not owners and not (work.lms and work.id.isdecimal()):
            teams = self._teams_named(work.id)
        for seat in owners:
            (seat.own if len(owners) == 1 else seat.disputed).append(work.id)
        for team in teams:
            for seat in team:
                (seat.of_team if len(teams) == 1 else seat.disputed).append(work.id)

    def _owners(self, work: Work) -> list[Seat]:
        if work.lms == "Brightspace":  # its sheet lacks the number in the folder's name
            first, _, rest = work.name.partition(" ")  # some sites put the student's number before the name
            numbered = [seat for seat in self._with_id(first) if has_name(seat.member, rest)]
            return numbered or self._by_name.get(names.words(work.name), [])
        by_id = [seat for seat in self._with_id(work.id) if self._may_be(work, seat.member)]
        return by_id or [
            seat for seat in self._by_any_id.get(ids.folded(work.id), []) if has_name(seat.member, work.name)
        ]

    def _may_be(self, work: Work, member: Member) -> bool:
        """A name that differs counts against the id if it is someone else's, or could be a Moodle team's."""
        if not names.words(work.name) or not member.name or has_name(member, work.name):
            return True
        return names.letters(work.name) not in self._letters and not (work.lms == "Moodle" and member.team)

    @staticmethod
    def _share(team: list[Seat]) -> None:
        from_members = [each for seat in team for each in seat.own]
        for seat in team:
            if seat.member.shares and not seat.of_team:
                seat.of_team = from_members


def has_name(member: Member, name: str) -> bool:
    return names.agree(name, member.name) or names.agree(name, member.blind_name)
