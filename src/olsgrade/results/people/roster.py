"""Matches the work that was handed in to the people on the roster.

`docs/people.md` has the rules, under "The roster and teams". A *work* here is all that came in under one id, from a
student or from a team. It is described by an `Origin`, which has the ids and the name that were on its files, and
`Origin.student` is the work's id. An *enrolment* is one row of the roster, with the works that may be that person's.
The rows come from *sheets*, such as the LMS's grade sheet.

The `ids` of a work or a row are a dict, whose keys are the kinds of id:

- NUMBER is the student number, and TEAM is a team's name.
- PARTICIPANT is an id that the LMS gives for one assignment alone, such as Moodle's participant number.
- FOLDER is the id in Brightspace's download, which its sheet lacks. So it also shows that a work is from Brightspace.
- PLAIN is an id that was typed or taken from a file's name. It matches an id of any kind.
"""

from dataclasses import dataclass, field

from olsgrade.common.messages import Message, Words, message
from olsgrade.results.decisions.on_roster import FOLDER, NUMBER, PARTICIPANT, PLAIN, TEAM, RosterRow
from olsgrade.results.lms.downloads import Origin
from olsgrade.results.people import ids, names
from olsgrade.results.people.id_lookup import IdLookup

EXCUSED = Message("exemption.excused")
# A *stray* is a work that matches nobody. This fraction of the works may be strays because their students have left.
# More means an incomplete roster.
MAX_STRAYS = 0.1


@dataclass(eq=False)
class Enrolment:
    """One person on the roster, with the ids of the works that are or may be theirs."""

    roster_row: RosterRow
    own_work_ids: list[str] = field(default_factory=list)  # works that came in under their own id or name
    team_work_ids: list[str] = field(default_factory=list)  # works of their team, a teammate or a partner
    disputed: list[str] = field(default_factory=list)  # works that may as well be someone else's
    by_name: list[str] = field(default_factory=list)  # works with their name, perhaps of a namesake not on the roster
    extension: float = 0  # in days
    is_zero: bool = False  # the instructor gave them 0 for handing in nothing
    overruled_obstacle: Words = ""  # the `RosterRow.obstacle` in spite of which the instructor gave that 0
    is_excused: bool = False  # by the instructor, in olsgrade

    @property
    def likely_work_ids(self) -> list[str]:
        """The ids of the works that are most likely theirs. Their own go first, and then their team's."""
        for works in (self.own_work_ids, self.team_work_ids, self.disputed):
            if works:
                return works
        return self.by_name

    @property
    def marked_work_id(self) -> str | None:
        """The id of the work whose mark they get: their own, or else their team's. None unless there is exactly one."""
        works = self.own_work_ids or self.team_work_ids
        return works[0] if len(works) == 1 else None

    @property
    def own_work_id(self) -> str | None:
        """The id of the work that they handed in themselves. None unless there is exactly one."""
        return self.own_work_ids[0] if len(self.own_work_ids) == 1 else None

    @property
    def person_id(self) -> str:
        """The id that they go by in our tables: that of their own work, as in `grades.csv`, or else the roster's."""
        return self.roster_row.id if self.own_work_id is None else self.own_work_id

    @property
    def exemption(self) -> Words:
        """Why they are to have no mark, such as an excuse here or in the LMS. Empty if they are to have one."""
        if self.is_excused:
            return EXCUSED
        return self.roster_row.exemption or ""

    @property
    def has_handed_in(self) -> bool:
        """Whether we have work that may be theirs, or the LMS's sheet says that they handed something in."""
        return bool(self.likely_work_ids or self.roster_row.handed_in)

    @property
    def may_be_absent(self) -> bool:
        """Whether they are to have a mark, and we know of no work of theirs."""
        return not self.has_handed_in and not self.exemption

    @property
    def is_absent(self) -> bool:
        """Whether they are to have a mark, and we are sure that they handed in nothing.

        An *obstacle* is something in their row of the sheet that hints at work, such as a grade or an unknown status.
        It leaves us unsure, until the instructor gives them 0 in spite of that very obstacle.
        """
        obstacle = self.roster_row.obstacle
        return self.may_be_absent and (not obstacle or obstacle == self.overruled_obstacle)

    @property
    def reason_for_doubt(self) -> Words:
        """Why we cannot tell which work's mark they get.

        Ask this only of a person who is in doubt: no single work gives them a mark (`marked_work_id` is None), and they
        are not known to have handed in nothing (`is_absent` is false).
        """
        row = self.roster_row
        if self.team_work_ids and row.other_teams:  # different lists put them in different teams
            return message("seat.two-teams", teams=[*row.other_teams, row.team or ""])
        if self.own_work_ids or self.team_work_ids:  # there are several, since a single one would give them its mark
            return message("seat.several", works=self.likely_work_ids)
        if self.disputed:
            return message("seat.disputed", works=self.disputed)
        if self.by_name:
            return message("seat.name-only", works=self.by_name)
        if self.may_be_absent and row.obstacle:  # we have no work of theirs, but their row hints at some
            return row.obstacle
        return Message("seat.not-here")  # the sheet says that they handed in work, which we do not have


@dataclass(eq=False)
class Team:
    """The people whom the roster lists under one team's name."""

    name: str
    enrolments: list[Enrolment] = field(default_factory=list)

    @property
    def label(self) -> str:
        """The team's name. One that is only a number reads `team 7`, so that it is not taken for a student's id."""
        return f"team {self.name}" if self.name.isdecimal() else self.name


class Roster:
    """The enrolments and teams of a class, matched to the works."""

    def __init__(self, roster_rows: list[RosterRow], works: list[Origin], is_trusted: bool) -> None:
        """Match each work to the rows and teams that it fits.

        A match by name alone is safe only if the roster is complete. We take it to be complete if the instructor said
        so (`is_trusted`), or if few works match nobody. The limit is a tenth of the works, but at least one work.
        """
        self.enrolments = [Enrolment(row) for row in roster_rows]
        self.people: IdLookup[Enrolment] = IdLookup()
        self.teams: IdLookup[Team] = IdLookup()
        self.claimants: dict[str, list[str]] = {}  # for each disputed work's id, the labels of all whom it fits
        self._index_enrolments()
        self._letters_of_names = {names.letters(row.name) for row in roster_rows}  # `_name_allows` searches these
        # If any work from Brightspace matches someone by id, the roster has the kind of id that is on those files.
        self._knows_brightspace_ids = any(FOLDER in work.ids and self.people.with_ids(work.ids) for work in works)

        # Each work, with the enrolments and the teams that it fits. Without a roster, no work is matched or is a stray.
        matches = [(work, *self._fitting(work)) for work in works] if self.enrolments else []
        self.unmatched_work_ids = [work.student for work, enrolments, teams in matches if not enrolments and not teams]
        is_complete = is_trusted or len(self.unmatched_work_ids) <= max(1, MAX_STRAYS * len(works))
        for work, enrolments, teams in matches:
            if len(enrolments) + len(teams) > 1:
                self._note_dispute(work, enrolments, teams)
            else:
                self._assign(work, enrolments, teams, is_complete)
        for team in self.teams.holders:
            _share_work_within(team)

    @property
    def matched_works(self) -> set[str]:
        """The ids of the works that are in some enrolment's `likely_work_ids` or `disputed`.

        A team's work is not among them if each of its members also handed in work of their own.
        """
        return {work for enrolment in self.enrolments for work in (*enrolment.likely_work_ids, *enrolment.disputed)}

    @property
    def absent(self) -> list[Enrolment]:
        """Those who are to have a mark, and are known to have handed in nothing."""
        return [enrolment for enrolment in self.enrolments if enrolment.is_absent]

    @property
    def in_doubt(self) -> list[Enrolment]:
        """Those who are to have a mark, but neither have exactly one work nor are known to have handed in nothing."""
        return [
            enrolment
            for enrolment in self.enrolments
            if enrolment.marked_work_id is None and not enrolment.exemption and not enrolment.is_absent
        ]

    def enrolment_of(self, roster_row: RosterRow) -> Enrolment:
        """Return the enrolment that a sheet's row became. The sheet must be one of those that make up this roster.

        If several enrolments have the row's id, because their rows could not be merged, the last is taken.
        """
        with_its_ids = self.people.with_ids(roster_row.ids)
        return next(enrolment for enrolment in reversed(with_its_ids) if enrolment.roster_row.id == roster_row.id)

    def teams_named(self, name: str) -> list[Team]:
        """Return the teams that have this name, in any of the ways in which an LMS may write it."""
        return self.teams.with_ids({TEAM: name}) if name else []

    def possible_authors(self, work: Origin) -> list[Enrolment]:
        """Return the people on the roster whose own work this may be.

        1. Work belongs to whoever has its id, unless the name on it speaks against that.
        2. If nobody has its id, it belongs to nobody, unless it is from Brightspace.
        3. Brightspace's files and its grade sheet may have no id in common. So work from Brightspace belongs to whoever
           has its name, unless an id on it speaks against that.
        """
        if by_id := self.people.with_ids(work.ids):  # rule 1
            return [enrolment for enrolment in by_id if self._name_allows(work, enrolment.roster_row)]
        is_from_brightspace = FOLDER in work.ids
        if not is_from_brightspace:  # rule 2
            return []
        by_name = self.people.with_name(work.name)  # rule 3
        if PLAIN not in work.ids:  # the file's name has no student number or e-mail address
            return by_name
        # The file's name has a number or an address, which matched nobody. If other works from Brightspace do match by
        # id, then this work is by a namesake who is not on the roster.
        if self._knows_brightspace_ids:
            return []
        # The roster may simply lack such ids. So the name is enough for a row that has no student number.
        return [enrolment for enrolment in by_name if NUMBER not in enrolment.roster_row.ids]

    def _index_enrolments(self) -> None:
        """Fill in `self.people` and `self.teams`. Team names that differ only in case are one team."""
        teams: dict[str, Team] = {}
        for enrolment in self.enrolments:
            row = enrolment.roster_row
            self.people.add(enrolment, row.ids, row.name)
            for name in filter(None, (row.team, *row.other_teams)):
                team = teams.setdefault(ids.folded(name), Team(name))
                team.enrolments.append(enrolment)
        for team in teams.values():
            self.teams.add(team, {TEAM: team.name})

    def _fitting(self, work: Origin) -> tuple[list[Enrolment], list[Team]]:
        """Return the people and the teams whose work this may be.

        1. If the name on the work is a team's name, the work's ids are ignored. An LMS puts the team's number on a
           team's files, and a student may happen to have the same number.
        2. Otherwise the work fits its `possible_authors`, and any team whose name is the work's id, as for
           `red-fox.ipynb`. A number that an LMS gave as the id is never read as a team's name.
        3. If that gives one team and one of its members, whose row `shares` marks among teammates, only the member is
           returned. That is no dispute, since the whole team gets the mark either way.
        """
        if teams := self.teams_named(work.name):  # rule 1
            return [], teams
        enrolments = self.possible_authors(work)  # rule 2
        id_is_a_number_of_the_lms = PLAIN not in work.ids and work.student.isdecimal()
        teams = [] if id_is_a_number_of_the_lms else self.teams_named(work.student)
        if len(enrolments) == 1 and len(teams) == 1:  # rule 3
            person = enrolments[0]
            if person in teams[0].enrolments and person.roster_row.shares:
                return enrolments, []
        return enrolments, teams

    def _name_allows(self, work: Origin, roster_row: RosterRow) -> bool:
        """Tell whether the name on a work lets it belong to the row that has its id.

        It does if either name is missing, or if the two agree. A name that differs is refused in only two cases:

        - The name is that of someone else on the roster.
        - The work may be a team's, and the team's number may only happen to equal this row's participant number.
        """
        if not names.words(work.name) or not roster_row.name or has_name(roster_row, work.name):
            return True
        is_someone_elses_name = names.letters(work.name) in self._letters_of_names
        may_be_a_teams_name = PARTICIPANT in work.ids and roster_row.team  # a row with a team shows that teams are used
        return not (is_someone_elses_name or may_be_a_teams_name)

    def _note_dispute(self, work: Origin, enrolments: list[Enrolment], teams: list[Team]) -> None:
        """Note that a work fits several people or teams, so that none of them gets its mark yet."""
        people_labels = [enrolment.roster_row.label for enrolment in enrolments]
        self.claimants[work.student] = people_labels + [team.label for team in teams]
        team_members = [member for team in teams for member in team.enrolments]
        for enrolment in {*enrolments, *team_members}:
            enrolment.disputed.append(work.student)

    def _assign(self, work: Origin, enrolments: list[Enrolment], teams: list[Team], is_complete: bool) -> None:
        """Give a work to the one person or team that it fits, if any, and to the partners who are listed on it.

        `enrolments` and `teams` hold at most one between them. A match by name alone goes in `by_name`, for the
        instructor to confirm, unless the roster `is_complete`. A partner's id that fits several people is disputed.
        """
        for enrolment in enrolments:
            is_matched_by_id = self.people.with_ids(work.ids)
            works = enrolment.own_work_ids if is_matched_by_id or is_complete else enrolment.by_name
            works.append(work.student)
        for team in teams:
            for member in team.enrolments:
                member.team_work_ids.append(work.student)
        for partner_id in work.partners:
            with_that_id = self.people.with_ids({PLAIN: partner_id})
            for partner in with_that_id:
                works = partner.team_work_ids if len(with_that_id) == 1 else partner.disputed
                works.append(work.student)


def has_name(roster_row: RosterRow, name: str) -> bool:
    """Tell whether a name agrees with the row's real name, or with the person's alias in blind marking."""
    return names.agree(name, roster_row.name) or names.agree(name, roster_row.blind_name)


def _share_work_within(team: Team) -> None:
    """Let the work that one member handed in under their own id count for the others too.

    If s001 and s002 are a team and only s001 handed in, both get that mark. If both handed in, each still gets their
    own, since `own_work_ids` goes before `team_work_ids`.

    1. The members' own works are added to a member's `team_work_ids` if that list is empty. So a work under the team's
       name, or a work that lists the member as a partner, goes before a teammate's work. A member of two teams gets the
       works of both teams even if the list is not empty, so that several works leave that member's mark in doubt.
    2. A member who still has no work at all shares in any doubt about a teammate's.
    """
    members_work = [work for member in team.enrolments for work in member.own_work_ids]
    doubtful_work = [work for member in team.enrolments for work in (*member.disputed, *member.by_name)]
    for member in team.enrolments:
        if not member.roster_row.shares:  # the sheet does not let a teammate's work count for them
            continue
        if not member.team_work_ids or member.roster_row.other_teams:  # rule 1
            member.team_work_ids = list(dict.fromkeys(member.team_work_ids + members_work))
        if not member.likely_work_ids:  # rule 2
            member.disputed = list(dict.fromkeys(doubtful_work))
