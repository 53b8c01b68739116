"""Which work is whose: joins the members of the class to what was handed in, by the rules in `docs/people.md`."""

from dataclasses import dataclass, field
from typing import NamedTuple

from olsgrade.common.messages import Message, Words, message
from olsgrade.results.decisions.on_roster import FOLDER, NUMBER, PARTICIPANT, PLAIN, TEAM, RosterRow
from olsgrade.results.lms.origin import Origin
from olsgrade.results.people import ids, names
from olsgrade.results.people.id_lookup import IdLookup, Ids

EXCUSED = Message("exemption.excused")
STRAYS = 0.1  # so much work may match nobody because its students have left; more means that the roster lacks some


class Work(NamedTuple):
    """Whom the files of a student of the roll say that they are from. That may be a team."""

    id: str
    ids: Ids
    name: str = ""
    partners: tuple[str, ...] = ()

    @staticmethod
    def of(origin: Origin) -> "Work":
        return Work(origin.student, origin.ids, origin.name, origin.partners)


@dataclass(eq=False)
class Enrolment:
    """One member, and the ids of the work that may be theirs."""

    member: RosterRow
    own: list[str] = field(default_factory=list)
    of_team: list[str] = field(default_factory=list)
    disputed: list[str] = field(default_factory=list)  # it may as well be someone else's
    by_name: list[str] = field(default_factory=list)  # it may be the work of a namesake who is not on the roster
    extension: float = 0
    is_zero: bool = False
    despite: Words = ""  # the obstacle in spite of which they were given that 0
    is_excused: bool = False

    @property
    def candidates(self) -> list[str]:
        return self.own or self.of_team or self.disputed or self.by_name

    @property
    def work(self) -> str | None:
        """The work whose mark they get."""
        theirs = self.own or self.of_team
        return theirs[0] if len(theirs) == 1 else None

    @property
    def exemption(self) -> Words:
        """Why they are to have no mark; empty if they are to have one."""
        return EXCUSED if self.is_excused else self.member.exemption or ""

    @property
    def may_be_absent(self) -> bool:
        return not (self.candidates or self.member.handed_in or self.exemption)

    @property
    def is_absent(self) -> bool:
        return self.may_be_absent and self.member.obstacle in (None, "", self.despite)

    @property
    def doubt(self) -> Words:
        """For a member who is neither absent nor exempt, and yet has no work."""
        if self.of_team and self.member.other_teams:
            return message("seat.two-teams", teams=[*self.member.other_teams, self.member.team or ""])
        if self.own or self.of_team:
            return message("seat.several", works=self.candidates)
        if self.disputed:
            return message("seat.disputed", works=self.disputed)
        if self.by_name:
            return message("seat.name-only", works=self.by_name)
        return self.member.obstacle if self.may_be_absent and self.member.obstacle else Message("seat.not-here")


@dataclass(eq=False)
class Team:
    name: str
    seats: list[Enrolment] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"team {self.name}" if self.name.isdecimal() else self.name


class Roster:
    def __init__(self, members: list[RosterRow], works: list[Work], is_trusted: bool) -> None:
        self.seats = [Enrolment(member) for member in members]
        self.people: IdLookup[Enrolment] = IdLookup()
        self.teams: IdLookup[Team] = IdLookup()
        self.disputes: dict[str, list[str]] = {}  # by work, those whose it may be
        self._teams: dict[str, Team] = {}
        self._letters = {names.letters(member.name) for member in members}
        for seat in self.seats:
            self._index(seat)
        self._has_folder_ids = any(FOLDER in work.ids and self.people.with_ids(work.ids) for work in works)
        readings = [(work, *self._readings(work)) for work in works if self.seats]
        self.strays = [work.id for work, seats, teams in readings if not seats and not teams]
        is_whole = is_trusted or len(self.strays) <= max(1, STRAYS * len(works))
        for work, seats, teams in readings:
            self._place(work, seats, teams, is_whole)
        for team in self.teams.holders:
            _share(team)

    @property
    def placed(self) -> set[str]:
        """The work that is, or may be, a member's."""
        return {work for seat in self.seats for work in (*seat.candidates, *seat.disputed)}

    @property
    def absent(self) -> list[Enrolment]:
        return [seat for seat in self.seats if seat.is_absent]

    @property
    def in_doubt(self) -> list[Enrolment]:
        """Those who are to have a mark, and who neither have work nor are known to be absent."""
        return [seat for seat in self.seats if seat.work is None and not seat.exemption and not seat.is_absent]

    def seat_of(self, member: RosterRow) -> Enrolment:
        """Of a row of a sheet that was taken in."""
        return next(seat for seat in reversed(self.people.with_ids(member.ids)) if seat.member.id == member.id)

    def teams_named(self, name: str) -> list[Team]:
        return self.teams.with_ids({TEAM: name}) if name else []

    def owners(self, work: Work) -> list[Enrolment]:
        if by_id := self.people.with_ids(work.ids):
            return [seat for seat in by_id if self._may_be(work, seat.member)]
        named = self.people.with_name(work.name) if FOLDER in work.ids else []
        if PLAIN in work.ids:  # the name counts only if the sheet may lack that kind of id
            return [seat for seat in named if not self._has_folder_ids and NUMBER not in seat.member.ids]
        return named

    def _index(self, seat: Enrolment) -> None:
        member = seat.member
        self.people.add(seat, member.ids, member.name)
        for name in filter(None, (member.team, *member.other_teams)):
            if ids.folded(name) not in self._teams:
                self._teams[ids.folded(name)] = Team(name)
                self.teams.add(self._teams[ids.folded(name)], {TEAM: name})
            self._teams[ids.folded(name)].seats.append(seat)

    def _readings(self, work: Work) -> tuple[list[Enrolment], list[Team]]:
        """An LMS puts a number on a team's files that may also be some member's, so the team's name comes first."""
        if teams := self.teams_named(work.name):
            return [], teams
        seats = self.owners(work)
        is_a_number_of_the_lms = PLAIN not in work.ids and work.id.isdecimal()
        teams = [] if is_a_number_of_the_lms else self.teams_named(work.id)
        if len(seats) == len(teams) == 1 and seats[0] in teams[0].seats and seats[0].member.shares:
            return seats, []  # it is that team's either way
        return seats, teams

    def _may_be(self, work: Work, member: RosterRow) -> bool:
        """A name that differs counts against the id if it is someone else's, or could be that of a team."""
        if not names.words(work.name) or not member.name or has_name(member, work.name):
            return True
        return names.letters(work.name) not in self._letters and not (PARTICIPANT in work.ids and member.team)

    def _place(self, work: Work, seats: list[Enrolment], teams: list[Team], is_whole: bool) -> None:
        in_teams = [seat for team in teams for seat in team.seats]
        if len(seats) + len(teams) > 1:
            self.disputes[work.id] = [*(seat.member.label for seat in seats), *(team.label for team in teams)]
            for seat in dict.fromkeys([*seats, *in_teams]):
                seat.disputed.append(work.id)
            return
        is_certain = is_whole or bool(self.people.with_ids(work.ids))
        for seat in seats:
            (seat.own if is_certain else seat.by_name).append(work.id)
        for seat in in_teams:
            seat.of_team.append(work.id)
        for partners in (self.people.with_ids({PLAIN: each}) for each in work.partners):
            for seat in partners:
                (seat.of_team if len(partners) == 1 else seat.disputed).append(work.id)


def has_name(member: RosterRow, name: str) -> bool:
    return names.agree(name, member.name) or names.agree(name, member.blind_name)


def _share(team: Team) -> None:
    """What a member hands in under their own name is the team's, and so is any doubt about it."""
    own = [each for seat in team.seats for each in seat.own]
    unsure = [each for seat in team.seats for each in (*seat.disputed, *seat.by_name)]
    for seat in team.seats:
        if seat.member.shares and (not seat.of_team or seat.member.other_teams):
            seat.of_team = list(dict.fromkeys([*seat.of_team, *own]))
        if seat.member.shares and not seat.candidates:
            seat.disputed = list(dict.fromkeys(unsure))
