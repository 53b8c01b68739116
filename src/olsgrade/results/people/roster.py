"""Which work is whose: joins the members of the class to what was handed in, by the rules in `docs/people.md`."""

from dataclasses import dataclass, field

from olsgrade.common.messages import Message, Words, message
from olsgrade.results.decisions.on_roster import FOLDER, NUMBER, PARTICIPANT, PLAIN, TEAM, RosterRow
from olsgrade.results.lms.downloads import Origin
from olsgrade.results.people import ids, names
from olsgrade.results.people.id_lookup import IdLookup

EXCUSED = Message("exemption.excused")
STRAYS = 0.1  # so much work may match nobody because its students have left; more means that the roster lacks some


@dataclass(eq=False)
class Enrolment:
    """One member, and the ids of the work that may be theirs."""

    roster_row: RosterRow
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
    def student_id(self) -> str | None:
        """The work whose mark they get."""
        theirs = self.own or self.of_team
        return theirs[0] if len(theirs) == 1 else None

    @property
    def exemption(self) -> Words:
        """Why they are to have no mark; empty if they are to have one."""
        return EXCUSED if self.is_excused else self.roster_row.exemption or ""

    @property
    def has_handed_in(self) -> bool:
        """There is work that may be theirs, here or in the LMS."""
        return bool(self.candidates or self.roster_row.handed_in)

    @property
    def may_be_absent(self) -> bool:
        return not (self.has_handed_in or self.exemption)

    @property
    def is_absent(self) -> bool:
        return self.may_be_absent and self.roster_row.obstacle in (None, "", self.despite)

    @property
    def flag(self) -> Words:
        """For a member who is neither absent nor exempt, and yet has no work."""
        if self.of_team and self.roster_row.other_teams:
            return message("seat.two-teams", teams=[*self.roster_row.other_teams, self.roster_row.team or ""])
        if self.own or self.of_team:
            return message("seat.several", works=self.candidates)
        if self.disputed:
            return message("seat.disputed", works=self.disputed)
        if self.by_name:
            return message("seat.name-only", works=self.by_name)
        return self.roster_row.obstacle if self.may_be_absent and self.roster_row.obstacle else Message("seat.not-here")


@dataclass(eq=False)
class Team:
    name: str
    enrolments: list[Enrolment] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"team {self.name}" if self.name.isdecimal() else self.name


class Roster:
    def __init__(self, roster_rows: list[RosterRow], works: list[Origin], is_trusted: bool) -> None:
        self.enrolments = [Enrolment(roster_row) for roster_row in roster_rows]
        self.people: IdLookup[Enrolment] = IdLookup()
        self.teams: IdLookup[Team] = IdLookup()
        self.disputes: dict[str, list[str]] = {}  # by work, those whose it may be
        self._teams: dict[str, Team] = {}
        self._letters = {names.letters(roster_row.name) for roster_row in roster_rows}
        for enrolment in self.enrolments:
            self._index(enrolment)
        self._has_folder_ids = any(FOLDER in work.ids and self.people.with_ids(work.ids) for work in works)
        readings = [(work, *self._readings(work)) for work in works if self.enrolments]
        self.strays = [work.student for work, enrolments, teams in readings if not enrolments and not teams]
        is_whole = is_trusted or len(self.strays) <= max(1, STRAYS * len(works))
        for work, enrolments, teams in readings:
            self._place(work, enrolments, teams, is_whole)
        for team in self.teams.items:
            _share(team)

    @property
    def placed(self) -> set[str]:
        """The work that is, or may be, a member's."""
        return {work for enrolment in self.enrolments for work in (*enrolment.candidates, *enrolment.disputed)}

    @property
    def absent(self) -> list[Enrolment]:
        return [enrolment for enrolment in self.enrolments if enrolment.is_absent]

    @property
    def in_doubt(self) -> list[Enrolment]:
        """Those who are to have a mark, and who neither have work nor are known to be absent."""
        return [
            enrolment
            for enrolment in self.enrolments
            if enrolment.student_id is None and not enrolment.exemption and not enrolment.is_absent
        ]

    def enrolment_of(self, roster_row: RosterRow) -> Enrolment:
        """Of a row of a sheet that was taken in."""
        return next(
            enrolment
            for enrolment in reversed(self.people.with_ids(roster_row.ids))
            if enrolment.roster_row.id == roster_row.id
        )

    def teams_named(self, name: str) -> list[Team]:
        return self.teams.with_ids({TEAM: name}) if name else []

    def owners(self, work: Origin) -> list[Enrolment]:
        if by_id := self.people.with_ids(work.ids):
            return [enrolment for enrolment in by_id if self._may_be(work, enrolment.roster_row)]
        named = self.people.with_name(work.name) if FOLDER in work.ids else []
        if PLAIN in work.ids:  # the name counts only if the sheet may lack that kind of id
            return [
                enrolment for enrolment in named if not self._has_folder_ids and NUMBER not in enrolment.roster_row.ids
            ]
        return named

    def _index(self, enrolment: Enrolment) -> None:
        roster_row = enrolment.roster_row
        self.people.add(enrolment, roster_row.ids, roster_row.name)
        for name in filter(None, (roster_row.team, *roster_row.other_teams)):
            if ids.folded(name) not in self._teams:
                self._teams[ids.folded(name)] = Team(name)
                self.teams.add(self._teams[ids.folded(name)], {TEAM: name})
            self._teams[ids.folded(name)].enrolments.append(enrolment)

    def _readings(self, work: Origin) -> tuple[list[Enrolment], list[Team]]:
        """An LMS puts a number on a team's files that may also be some member's, so the team's name comes first."""
        if teams := self.teams_named(work.name):
            return [], teams
        enrolments = self.owners(work)
        is_a_number_of_the_lms = PLAIN not in work.ids and work.student.isdecimal()
        teams = [] if is_a_number_of_the_lms else self.teams_named(work.student)
        if (
            len(enrolments) == len(teams) == 1
            and enrolments[0] in teams[0].enrolments
            and enrolments[0].roster_row.shares
        ):
            return enrolments, []  # it is that team's either way
        return enrolments, teams

    def _may_be(self, work: Origin, roster_row: RosterRow) -> bool:
        """A name that differs counts against the id if it is someone else's, or could be that of a team."""
        if not names.words(work.name) or not roster_row.name or has_name(roster_row, work.name):
            return True
        return names.letters(work.name) not in self._letters and not (PARTICIPANT in work.ids and roster_row.team)

    def _place(self, work: Origin, enrolments: list[Enrolment], teams: list[Team], is_whole: bool) -> None:
        in_teams = [enrolment for team in teams for enrolment in team.enrolments]
        if len(enrolments) + len(teams) > 1:
            self.disputes[work.student] = [
                *(enrolment.roster_row.label for enrolment in enrolments),
                *(team.label for team in teams),
            ]
            for enrolment in dict.fromkeys([*enrolments, *in_teams]):
                enrolment.disputed.append(work.student)
            return
        is_certain = is_whole or bool(self.people.with_ids(work.ids))
        for enrolment in enrolments:
            (enrolment.own if is_certain else enrolment.by_name).append(work.student)
        for enrolment in in_teams:
            enrolment.of_team.append(work.student)
        for partners in (self.people.with_ids({PLAIN: each}) for each in work.partners):
            for enrolment in partners:
                (enrolment.of_team if len(partners) == 1 else enrolment.disputed).append(work.student)


def has_name(roster_row: RosterRow, name: str) -> bool:
    return names.agree(name, roster_row.name) or names.agree(name, roster_row.blind_name)


def _share(team: Team) -> None:
    """What a member hands in under their own name is the team's, and so is any doubt about it."""
    own = [each for enrolment in team.enrolments for each in enrolment.own]
    unsure = [each for enrolment in team.enrolments for each in (*enrolment.disputed, *enrolment.by_name)]
    for enrolment in team.enrolments:
        if enrolment.roster_row.shares and (not enrolment.of_team or enrolment.roster_row.other_teams):
            enrolment.of_team = list(dict.fromkeys([*enrolment.of_team, *own]))
        if enrolment.roster_row.shares and not enrolment.candidates:
            enrolment.disputed = list(dict.fromkeys(unsure))
