"""One student, or one team, with the versions that they handed in."""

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
    id: str
    numbered: list[Submission] = field(default_factory=list)  # all that this id ever had, so no number shifts
    history: list[Submission] = field(default_factory=list)  # in order of arrival, removed ones too
    versions: list[Submission] = field(default_factory=list)  # those that are not removed
    decisions: list[Decision] = field(default_factory=list)  # about any of the history, in order
    namesakes: list[str] = field(default_factory=list)
    claimants: list[str] = field(default_factory=list)  # the members and teams whose it may be, if several
    extension: float = 0
    former_extensions: list[str] = field(default_factory=list)  # ids that their work had, and that have a longer one
    roster_rows: list[RosterRow] = field(default_factory=list)  # those on the roster who get this mark
    uploads: dict[str, SheetTime] = field(default_factory=dict)  # what the sheets say, by version

    @property
    def key(self) -> str:
        return ids.key(self.id)

    @property
    def name(self) -> str:
        """The name on the roster or, for a team, the team's. Without either, it is the name in the files."""
        teams = {row.team for row in self.roster_rows}
        if len(self.roster_rows) == 1:
            return self.roster_rows[0].name or self.name_in_files
        return (teams.pop() if len(teams) == 1 else "") or self.name_in_files

    @property
    def name_in_files(self) -> str:
        return next((version.origin.name for version in reversed(self.versions) if version.origin.name), "")

    @property
    def label(self) -> str:
        return self.id if self.name == self.id else f"{self.id} {self.name}".strip()

    @property
    def latest(self) -> Submission:
        """The last to arrive, unless it is known to have been handed in before another."""
        latest = self.versions[0]
        for index, version in enumerate(self.versions):
            if not any(version.origin.is_before(earlier.origin) for earlier in self.versions[:index]):
                latest = version
        return latest

    @property
    def choice(self) -> VersionChoice | None:
        versions = {each.id for each in self.versions}
        choices = (each for each in reversed(self.decisions) if isinstance(each, VersionChoice))
        return next((each for each in choices if each.submission in versions), None)

    @property
    def current(self) -> Submission:
        """The version that counts."""
        if choice := self.choice:
            return next(each for each in self.versions if each.id == choice.submission)
        return self.latest

    @property
    def so_far(self) -> list[Submission]:
        """The versions up to the one that counts."""
        return self.versions[: self.versions.index(self.current) + 1]

    @property
    def due(self) -> datetime.datetime | None:
        """The latest due date that the LMS gives any of the members."""
        return max((roster_row.due for roster_row in self.roster_rows if roster_row.due), default=None)

    @property
    def origin(self) -> Origin:
        """Whom the files say that they are from. Once the instructor has given another id, that alone counts."""
        for version in reversed(self.versions):
            if version.origin.lms and version.origin.student == self.id:
                return version.origin
        return Origin(self.id, ids={PLAIN: self.id}, partners=self.current.origin.partners if self.versions else ())

    @property
    def has_news(self) -> bool:
        """A later version came in after one was chosen."""
        return self.choice is not None and self.latest.id not in self.choice.among

    def number(self, version: Submission) -> int:
        return self.numbered.index(version) + 1
