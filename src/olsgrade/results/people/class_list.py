"""Who is in the class, and whom an id means. A pure function of the submissions and decisions in force."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.log import subjects
from olsgrade.results.decisions.on_class import Deadline, Extension, Reassignment, Removal, VersionChoice
from olsgrade.results.decisions.on_roster import PLAIN, Absence, Excuse
from olsgrade.results.people import ids, roster_sheets, sheet_times
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.roster import Enrolment, Roster
from olsgrade.results.people.sheet_times import SheetTime
from olsgrade.results.people.student import Student
from olsgrade.results.people.submissions import Submission


class ClassList:
    def __init__(self, submissions: Sequence[Submission], decisions: Sequence[Decision]) -> None:
        self.submissions = {each.id: each for each in submissions}
        self.owners = {each.id: each.student for each in submissions}
        self.deadline = Deadline()
        self.numbered: dict[str, list[Submission]] = defaultdict(list)  # by each id that they have had
        self.unclaimed: dict[str, float] = {}  # extensions for ids that have not turned up
        self.excused: dict[str, bool] = {}  # by the id of work, here or to come, that is not on the roster
        self.everyone = self._gather(decisions)
        self.students = [student for student in self.everyone.values() if student.versions]
        self._lookup: IdLookup[Student] = IdLookup()
        for student in self.everyone.values():
            self._lookup.add(student, {**student.origin.ids, PLAIN: student.id}, student.name_in_files)
            if student.origin.ids.get(PLAIN, student.id) != student.id:
                self._lookup.add(student, student.origin.ids)
        self._note_namesakes()
        self.sheets = roster_sheets.sheets_in(decisions)
        is_trusted = any(sheet.is_trusted for sheet in self.sheets)
        self.roster = Roster(roster_sheets.merged(self.sheets), [each.origin for each in self.students], is_trusted)
        self._enrol(decisions)

    def owner(self, submission: str) -> Student:
        return self.everyone[self.owners[submission]]

    def find(self, text: str) -> Student | Enrolment | None:
        """Whom the instructor means, by any id or name, or by their team's. Two readings are refused."""
        readings = self._readings(text) or self._readings(tables.unguarded(text))
        if len(readings) > 1:
            labels = (each.label if isinstance(each, Student) else each.roster_row.label for each in readings)
            raise UserError(f"{text!r} could mean {' or '.join(labels)}. Give the name, or another id.")
        return readings[0] if readings else None

    def label(self, student: str) -> str:
        """An id, with the name if one is known."""
        enrolments = self._enrolments_with(student)
        return (
            enrolments[0].roster_row.label
            if len(enrolments) == 1
            else self.everyone.get(student, Student(student)).label
        )

    def student(self, text: str, removed_too: bool = False) -> Student:
        """The work of whom the instructor means. An id that it had before will do."""
        holder = self.find(text)
        if isinstance(holder, Enrolment):
            holder = self._work_of(holder)
        if holder is None and len(successors := self._successors(text)) == 1:
            holder = successors[0]
        if holder is None:
            raise UserError(f"There is no student {text!r} with graded work. The ids are in grades.csv.")
        if not holder.versions and not removed_too:
            raise UserError(f"{holder.id} was removed. To bring them back, let one of their versions count (--choose).")
        return holder

    def enrolment(self, text: str) -> Enrolment:
        """The one member whom the instructor means."""
        holder = self.find(text)
        enrolments = self.roster.people.with_ids({PLAIN: text}) or self.roster.people.with_name(text)
        if not enrolments and isinstance(holder, Student):
            enrolments = [enrolment for enrolment in self.roster.enrolments if enrolment.student_id == holder.id]
        if len(enrolments) != 1:
            raise UserError(f"There is no one student {text!r} on the roster. Use an id or a whole name from it.")
        return enrolments[0]

    def _readings(self, text: str, at: datetime.datetime | None = None) -> list[Student | Enrolment]:
        """Ids go before names. With `at`, a member goes before work that came in after that time."""
        roster = self.roster
        students, enrolments = self._lookup.with_ids({PLAIN: text}), roster.people.with_ids({PLAIN: text})
        teams = [team.enrolments for team in roster.teams_named(text)]
        if not (students or enrolments or teams):
            students, enrolments = self._lookup.with_name(text), roster.people.with_name(text)
        if enrolments and at:
            students = [each for each in students if each.history[0].arrived <= at]
        if unenrolled := [each for each in students if each.id == text and each.versions and not each.roster_rows]:
            return [*unenrolled]  # such work has no other id to be named by
        readings: dict[object, Student | Enrolment] = {each.id: each for each in students}
        for enrolment in [*enrolments, *(enrolment for team in teams for enrolment in _one_for_each_work(team))]:
            is_removed_work = not enrolment.candidates and any(not each.versions for each in students)
            if not is_removed_work and readings.keys().isdisjoint(enrolment.candidates):
                readings[enrolment.student_id or enrolment] = (
                    self.everyone[enrolment.own[0]] if len(enrolment.own) == 1 else enrolment
                )
        return list(readings.values())

    def _work_of(self, enrolment: Enrolment) -> Student | None:
        if enrolment.student_id is not None:
            return self.everyone[enrolment.student_id]
        if enrolment.candidates:
            raise UserError(f"{enrolment.roster_row.label}: {enrolment.flag}.")
        removed = [each for each in self._lookup.with_ids(enrolment.roster_row.ids) if not each.versions]
        return removed[0] if len(removed) == 1 else None

    def _gather(self, decisions: Sequence[Decision]) -> dict[str, Student]:
        removed: set[str] = set()
        items = {each: {owner} for each, owner in self.owners.items()}
        for decision in decisions:
            match decision:
                case Reassignment():
                    self.owners |= dict.fromkeys(decision.submissions, decision.student)
                    for each in decision.submissions:
                        items[each].add(decision.student)
                case Removal():
                    removed.update(decision.submissions)
                case VersionChoice():
                    removed.difference_update(decision.among)
                case Deadline():
                    self.deadline = decision
        everyone = {owner: Student(owner, self.numbered[owner]) for owner in sorted(set(self.owners.values()))}
        for each, submission in self.submissions.items():
            student = everyone[self.owners[each]]
            student.history.append(submission)
            student.versions += [] if each in removed else [submission]
            for holder in items[each]:
                self.numbered[holder].append(submission)
        for decision in decisions:
            for owner in {self.owners[each] for each in subjects(decision)}:
                everyone[owner].decisions.append(decision)
        return everyone

    def _note_namesakes(self) -> None:
        alike: dict[str, list[Student]] = defaultdict(list)
        for student in self.students:
            alike[ids.folded(ids.without_copy_marks(student.id))].append(student)
        for group in alike.values():
            for student in group:
                student.namesakes = [each.id for each in group if each is not student]

    def _enrol(self, decisions: Sequence[Decision]) -> None:
        listed = sheet_times.match(self.submissions.values(), self.sheets, ZoneInfo(self.deadline.zone))
        for student in self.students:
            student.uploads = {each.id: listed[each.id] for each in student.versions if each.id in listed}
            student.claimants = self.roster.disputes.get(student.id, [])
        enrolled = [
            (enrolment, self.everyone[enrolment.student_id])
            for enrolment in self.roster.enrolments
            if enrolment.student_id is not None
        ]
        for enrolment, student in enrolled:
            _join(enrolment, student)
        for decision in decisions:
            if isinstance(decision, Extension):
                self._extend(decision)
            elif isinstance(decision, Absence):
                self._zero(decision)
            elif isinstance(decision, Excuse):
                self._excuse(decision)
        for enrolment, student in enrolled:
            student.extension = max(student.extension, enrolment.extension)
        for former_id, days in self.unclaimed.items():
            for student in self._successors(former_id):
                student.former_extensions += [former_id] if days > student.extension else []

    def _successors(self, former_id: str) -> list[Student]:
        """Who now have the work that had this id."""
        return [self.everyone[each] for each in {self.owners[each.id] for each in self.numbered.get(former_id, ())}]

    def extended_by(self, extension: Extension) -> Student | Enrolment | None:
        """Its id was beyond doubt when it was given. If it fitted work then, a member who came later does not count."""
        readings = self._readings(extension.student, extension.at)
        exact = [each for each in readings if isinstance(each, Student) and each.id == extension.student]
        fitting = exact or readings
        return fitting[0] if len(fitting) == 1 else None

    def _extend(self, extension: Extension) -> None:
        holder = self.extended_by(extension)
        if holder is None:
            self.unclaimed[extension.student] = extension.days
            return
        holder.extension = extension.days
        if isinstance(holder, Enrolment) and extension.days:
            holder.is_zero = False

    def _zero(self, absence: Absence) -> None:
        fitting = self._enrolments_with(absence.student)
        if len(fitting) == 1:
            fitting[0].is_zero, fitting[0].despite = absence.is_zero, absence.despite

    def _excuse(self, excuse: Excuse) -> None:
        """One that was given before there was a roster, or before the work got another id, still finds its student."""
        enrolments = self._enrolments_with(excuse.student)
        works = [each.id for each in self._successors(excuse.student)] or [excuse.student]
        enrolments = enrolments or [enrolment for enrolment in self.roster.enrolments if enrolment.student_id in works]
        for enrolment in enrolments:
            enrolment.is_excused = excuse.is_excused
        self.excused |= dict.fromkeys([] if enrolments else works[:1], excuse.is_excused)

    def _enrolments_with(self, roster_row: str) -> list[Enrolment]:
        enrolments = self.roster.people.with_ids({PLAIN: roster_row})
        return [enrolment for enrolment in enrolments if enrolment.roster_row.id == roster_row] or enrolments


def _one_for_each_work(team: list[Enrolment]) -> list[Enrolment]:
    """A team's name stands for its work or, until there is some, for its first member."""
    return (
        list({enrolment.student_id: enrolment for enrolment in team if enrolment.student_id is not None}.values())
        or team[:1]
    )


def _join(enrolment: Enrolment, student: Student) -> None:
    """Work that no LMS named or dated still takes the time of the row that gets its mark."""
    student.roster_rows.append(enrolment.roster_row)
    is_plain = not any(each.origin.lms or each.origin.submitted for each in student.versions)
    if enrolment.roster_row.upload and is_plain:
        student.uploads = {student.latest.id: SheetTime(enrolment.roster_row.upload, student.latest.arrived)}
