"""A student: whoever handed work in, with all their submissions. Work that a team handed in together is one student.

Each submission is one *version* of the student's work, and one of the versions counts. `docs/people.md` has the rules,
under "Which version counts". `ClassList` makes the students, and fills in their fields.
"""

import datetime
from dataclasses import dataclass, field

from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_class import VersionChoice
from olsgrade.results.decisions.on_roster import PLAIN, RosterRow
from olsgrade.results.lms.downloads import Origin
from olsgrade.results.people import ids
from olsgrade.results.people.sheet_times import SheetTime
from olsgrade.results.people.submissions import Submission


@dataclass(eq=False)
class Student:
    """One row of `grades.csv`. Each list of submissions is in the order in which olsgrade took them in."""

    id: str
    # Every submission that this id has ever had, also one that was given away, so that no version's number shifts.
    versions_ever_held: list[Submission] = field(default_factory=list)
    versions_with_removed: list[Submission] = field(default_factory=list)  # theirs now, removed or not
    versions: list[Submission] = field(default_factory=list)  # theirs now, and not removed
    decisions: list[Decision] = field(default_factory=list)  # about any version that is theirs now, oldest first
    namesakes: list[str] = field(default_factory=list)  # the ids of others who may be the same person, as `lee~2`
    claimants: list[str] = field(default_factory=list)  # the people and teams that this work fits, if several
    extension: float = 0  # in days
    # The work's former ids that have a longer extension than `extension`. It does not carry over, and raises a flag.
    former_ids_with_extension: list[str] = field(default_factory=list)
    roster_rows: list[RosterRow] = field(default_factory=list)  # the people on the roster who get this work's mark
    sheet_times: dict[str, SheetTime] = field(default_factory=dict)  # from the grade sheets, by the version's id

    @property
    def safe_id(self) -> str:
        """The id, made safe for a file's name and for nbgrader."""
        return ids.key(self.id)

    @property
    def name(self) -> str:
        """The name on the roster or, if several people get this work's mark, the name of the team that all are in.

        Without either, it is the name in the files.
        """
        if len(self.roster_rows) == 1:
            return self.roster_rows[0].name or self.name_in_files
        teams = {row.team for row in self.roster_rows}
        only_team = teams.pop() if len(teams) == 1 else None
        return only_team or self.name_in_files

    @property
    def name_in_files(self) -> str:
        """The name that the LMS put on the files, from the last version that has one. Empty if none has."""
        for version in reversed(self.versions):
            if version.origin.name:
                return version.origin.name
        return ""

    @property
    def label(self) -> str:
        """The id and the name, as in `s001 Ann Lee`. A name that only repeats the id is left out."""
        return self.id if self.name == self.id else f"{self.id} {self.name}".strip()

    @property
    def latest_version(self) -> Submission:
        """The version that was handed in last.

        That is usually the last one that olsgrade took in. But a version is passed over if it was handed in before one
        that we already had, so grading an old download after a newer one changes nothing. There must be a version.
        """
        *taken_in_before, candidate = self.versions
        while any(candidate.origin.is_before(version.origin) for version in taken_in_before):
            candidate = taken_in_before.pop()
        return candidate

    @property
    def version_choice(self) -> VersionChoice | None:
        """The instructor's last choice of a version that is still among `versions`. None if there is no such choice."""
        version_ids = {version.id for version in self.versions}
        for decision in reversed(self.decisions):
            if isinstance(decision, VersionChoice) and decision.submission in version_ids:
                return decision
        return None

    @property
    def counting_version(self) -> Submission:
        """The version that counts: the one that the instructor chose, or else the latest."""
        if choice := self.version_choice:
            return next(version for version in self.versions if version.id == choice.submission)
        return self.latest_version

    @property
    def versions_up_to_counting(self) -> list[Submission]:
        """The versions up to and including the one that counts."""
        return self.versions[: self.versions.index(self.counting_version) + 1]

    @property
    def due(self) -> datetime.datetime | None:
        """The student's own due date in the LMS or, for a team, the latest of its members'. None if there is none."""
        return max((row.due for row in self.roster_rows if row.due), default=None)

    @property
    def origin(self) -> Origin:
        """The ids and the name by which this work is matched to the roster.

        This is the origin of the last version that came from an LMS under the student's present id. No such version
        exists if the work was given another id, came from no LMS or was removed. In those cases an origin is made up
        from the present id, and from any partners who are listed on the version that counts.
        """
        for version in reversed(self.versions):
            if version.origin.lms and version.origin.student == self.id:
                return version.origin
        partners = self.counting_version.origin.partners if self.versions else ()
        return Origin(self.id, ids={PLAIN: self.id}, partners=partners)  # a `PLAIN` id may be of any kind

    @property
    def has_version_since_choice(self) -> bool:
        """Whether the instructor chose a version, and a later one has come in since."""
        # `among` has the ids of the versions that there were to choose from.
        return self.version_choice is not None and self.latest_version.id not in self.version_choice.among

    def number(self, version: Submission) -> int:
        """Return the number by which the instructor knows this version. The first is 1."""
        return self.versions_ever_held.index(version) + 1
