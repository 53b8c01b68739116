"""The class list: all students, enrolments and extensions of one results folder, and whom an id or a name means.

It is worked out from the submissions and the decisions alone. `docs/people.md` has the rules.

A `Student` is whoever handed work in, with all their submissions, so it is also called their *work* here. An
`Enrolment` is one person on the roster. Someone who handed in nothing has only an enrolment, and the members of a team
each have an enrolment that points to the same `Student`.
"""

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
from olsgrade.results.people.roster import Enrolment, Roster, Team
from olsgrade.results.people.sheet_times import SheetTime
from olsgrade.results.people.student import Student
from olsgrade.results.people.submissions import Submission


class ClassList:
    def __init__(self, submissions: Sequence[Submission], decisions: Sequence[Decision]) -> None:
        """Work out the class from the submissions and decisions that were not undone, both oldest first."""
        self.submissions = {submission.id: submission for submission in submissions}
        # By a submission's id, the id of the student who has it now.
        self.owner_ids = {submission.id: submission.student for submission in submissions}
        # By a student's id, every submission that has ever had that id.
        self.numbered: dict[str, list[Submission]] = defaultdict(list)
        self.students_by_id: dict[str, Student] = {}  # by id, also those whose versions were all removed
        self.unclaimed_extensions: dict[
            str, float
        ] = {}  # the days of the extensions that fit no one student, by the id given
        self.excused: dict[str, bool] = {}  # by the id of work, here or still to come, that is not on the roster
        deadlines = [decision for decision in decisions if isinstance(decision, Deadline)]
        self.deadline = deadlines[-1] if deadlines else Deadline()

        self._make_students(decisions)
        self.students = [student for student in self.students_by_id.values() if student.versions]
        self._student_lookup = self._index_students()
        self._note_namesakes()

        self.sheets = roster_sheets.sheets_in(decisions)
        self.roster = Roster(
            roster_sheets.merged(self.sheets),
            works=[student.origin for student in self.students],
            is_trusted=any(sheet.is_trusted for sheet in self.sheets),
        )
        self._link_to_roster()
        self._apply_extensions_zeros_and_excuses(decisions)

    def owner(self, submission_id: str) -> Student:
        """Return the student who has this submission now."""
        return self.students_by_id[self.owner_ids[submission_id]]

    def work_with_id(self, student_id: str | None) -> Student | None:
        """Return the student with exactly this id. None gives None, as for an enrolment that has no work."""
        return None if student_id is None else self.students_by_id[student_id]

    def find(self, text: str) -> Student | Enrolment | None:
        """Return whom the instructor means by an id, a whole name or a team's name. None if it fits nobody.

        Someone who handed in work of their own is returned as a `Student`, and anyone else as an `Enrolment`. Raises
        UserError if the text could mean several.
        """
        meanings = self._meanings(text)
        if not meanings:  # it may have been copied from one of our CSV files, which guard a cell against spreadsheets
            meanings = self._meanings(tables.unguarded(text))
        if len(meanings) > 1:
            labels = (meant.label if isinstance(meant, Student) else meant.roster_row.label for meant in meanings)
            raise UserError(f"{text!r} could mean {' or '.join(labels)}. Give the name, or another id.")
        return meanings[0] if meanings else None

    def label(self, student_id: str) -> str:
        """Return an id with its student's name, as in `s001 Ann Lee`. An id that we do not know comes back bare.

        Someone on the roster is shown with their main id there, which may be another than the one that is given.
        """
        enrolments = self._enrolments_with(student_id)
        if len(enrolments) == 1:
            return enrolments[0].roster_row.label
        return self.students_by_id[student_id].label if student_id in self.students_by_id else student_id

    def student(self, text: str, removed_too: bool = False) -> Student:
        """Return the work of whomever the instructor means by `text`. An id that the work had before will do too.

        Raises UserError if there is no such work, or if it was removed and `removed_too` is false.
        """
        meant = self.find(text)
        student = self._work_of(meant) if isinstance(meant, Enrolment) else meant
        if student is None:
            successors = self._successors(text)  # `text` may be an id from before a rename or a merge
            if len(successors) != 1:
                raise UserError(f"There is no student {text!r} with graded work. The ids are in grades.csv.")
            student = successors[0]
        if not student.versions and not removed_too:  # removed work has no versions left
            raise UserError(
                f"{student.id} was removed. To bring them back, let one of their versions count (--choose)."
            )
        return student

    def enrolment(self, text: str) -> Enrolment:
        """Return the person on the roster whom the instructor means by an id, a whole name or the id of their work.

        Raises UserError unless that is exactly one person.
        """
        meant = self.find(text)  # raises if the text could mean several, even if only one of them is on the roster
        enrolments = self.roster.people.with_ids({PLAIN: text}) or self.roster.people.with_name(text)
        if not enrolments and isinstance(meant, Student):  # the text names a work, so take whoever gets its mark
            enrolments = [enrolment for enrolment in self.roster.enrolments if enrolment.student_id == meant.id]
        if len(enrolments) != 1:
            raise UserError(f"There is no one student {text!r} on the roster. Use an id or a whole name from it.")
        return enrolments[0]

    def extended_by(self, extension: Extension) -> Student | Enrolment | None:
        """Return whose deadline an extension moves. None if the id that it was given for fits nobody yet, or several.

        The id meant one student when the extension was given, but may fit more by now. So work with exactly that id
        goes before anyone else whom it fits, such as a person who was added to the roster later.
        """
        meanings = self._meanings(extension.student, said_at=extension.at)
        exact = [meant for meant in meanings if isinstance(meant, Student) and meant.id == extension.student]
        fitting = exact or meanings
        return fitting[0] if len(fitting) == 1 else None

    def _meanings(self, text: str, said_at: datetime.datetime | None = None) -> list[Student | Enrolment]:
        """Return everyone whom `text` could mean: works, people on the roster, and members who stand for a team.

        1. The text is read as an id or a team's name. Only if that fits nobody is it read as a person's name.
        2. For a decision from the past, `said_at` is when the instructor typed the text. If it fits someone on the
           roster, it cannot have meant work that only came in later.
        3. Work with exactly this id, whose mark goes to nobody on the roster, is the only meaning. The instructor has
           no other id by which to name it.
        """
        students = self._student_lookup.with_ids({PLAIN: text})
        enrolments = self.roster.people.with_ids({PLAIN: text})
        teams = self.roster.teams_named(text)
        if not (students or enrolments or teams):  # rule 1
            students = self._student_lookup.with_name(text)
            enrolments = self.roster.people.with_name(text)
        if enrolments and said_at:  # rule 2. A student's versions start with the one that came in first
            students = [student for student in students if student.versions_with_removed[0].arrived <= said_at]
        for student in students:  # rule 3
            is_off_the_roster = student.versions and not student.roster_rows  # removed work has no versions
            if student.id == text and is_off_the_roster:
                return [student]
        for team in teams:
            enrolments += _representatives(team)
        return self._without_doubles(students, enrolments)

    def _without_doubles(self, students: list[Student], enrolments: list[Enrolment]) -> list[Student | Enrolment]:
        """Join the students and the enrolments that one text fits into one list, in which each work occurs once.

        All the students are listed. An enrolment is left out in two cases:

        - A work that may be theirs is listed already, as one of the students or through a teammate.
        - They have no work, and one of the students was removed. That removed work is likely theirs.

        Any other enrolment is listed as the work that the person handed in themselves or, without one, as itself.
        """
        # The key is the id of the work whose mark they get, so that teammates share one. Else it is the enrolment.
        meanings: dict[str | Enrolment, Student | Enrolment] = {student.id: student for student in students}
        fits_removed_work = any(not student.versions for student in students)
        for enrolment in enrolments:
            work_is_listed = any(work in meanings for work in enrolment.likely_work_ids)
            work_was_removed = fits_removed_work and not enrolment.likely_work_ids
            if not work_is_listed and not work_was_removed:
                key = enrolment.student_id or enrolment
                meanings[key] = self.work_with_id(enrolment.own_work) or enrolment
        return list(meanings.values())

    def _work_of(self, enrolment: Enrolment) -> Student | None:
        """Return the work whose mark this person gets or, without any, their work that was removed. None if neither.

        Raises UserError if it is in doubt which work is theirs.
        """
        if enrolment.student_id is not None:
            return self.students_by_id[enrolment.student_id]
        if enrolment.likely_work_ids:  # some works may be theirs, but no single one is for sure
            raise UserError(f"{enrolment.roster_row.label}: {enrolment.flag}.")  # the flag says why it is in doubt
        with_their_ids = self._student_lookup.with_ids(enrolment.roster_row.ids)
        removed = [student for student in with_their_ids if not student.versions]
        return removed[0] if len(removed) == 1 else None

    def _successors(self, former_id: str) -> list[Student]:
        """Return the students who now have the submissions that ever had this id, as after a rename or a merge."""
        owner_ids = {self.owner_ids[submission.id] for submission in self.numbered.get(former_id, ())}
        return [self.students_by_id[owner_id] for owner_id in owner_ids]

    def _enrolments_with(self, student_id: str) -> list[Enrolment]:
        """Return the people on the roster who have this id. One who has it as their main id goes before the others."""
        enrolments = self.roster.people.with_ids({PLAIN: student_id})
        as_main_id = [enrolment for enrolment in enrolments if enrolment.roster_row.id == student_id]
        return as_main_id or enrolments

    def _make_students(self, decisions: Sequence[Decision]) -> None:
        """Fill in `students_by_id`: a student for each id that has submissions, with those and their decisions."""
        self._apply_reassignments(decisions)
        for student_id in sorted(set(self.owner_ids.values())):
            self.students_by_id[student_id] = Student(student_id, versions_ever_held=self.numbered[student_id])
        removed = _removed_submissions(decisions)
        for submission in self.submissions.values():
            student = self.owner(submission.id)
            student.versions_with_removed.append(submission)
            if submission.id not in removed:
                student.versions.append(submission)
        for decision in decisions:
            # A decision follows the submissions that it is about, to whoever has them now.
            students_concerned = {self.owner(submission_id) for submission_id in subjects(decision)}
            for student in students_concerned:
                student.decisions.append(decision)

    def _apply_reassignments(self, decisions: Sequence[Decision]) -> None:
        """Update `owner_ids` with the submissions that the instructor gave to another id, and fill in `numbered`."""
        owners_ever = {submission_id: {owner} for submission_id, owner in self.owner_ids.items()}
        for decision in decisions:
            if isinstance(decision, Reassignment):
                for submission_id in decision.submissions:
                    self.owner_ids[submission_id] = decision.student
                    owners_ever[submission_id].add(decision.student)
        for submission in self.submissions.values():
            for student_id in owners_ever[submission.id]:
                self.numbered[student_id].append(submission)

    def _index_students(self) -> IdLookup[Student]:
        """Return a look-up of all students by their id, and by the ids and the name that are on their files."""
        lookup: IdLookup[Student] = IdLookup()
        for student in self.students_by_id.values():
            ids_in_files = student.origin.ids
            lookup.add(student, ids_in_files | {PLAIN: student.id}, student.name_in_files)
            # One call takes one id of each kind. So if the files have a plain id of their own, it needs a second call.
            if PLAIN in ids_in_files and ids_in_files[PLAIN] != student.id:
                lookup.add(student, ids_in_files)
        return lookup

    def _note_namesakes(self) -> None:
        """Fill in each student's `namesakes`. The ids `lee`, `Lee`, `lee~2` and `lee (1)` may all be one person's."""
        by_bare_id: dict[str, list[Student]] = defaultdict(list)
        for student in self.students:
            bare_id = ids.folded(ids.without_copy_marks(student.id))
            by_bare_id[bare_id].append(student)
        for group in by_bare_id.values():
            for student in group:
                student.namesakes = [namesake.id for namesake in group if namesake is not student]

    def _link_to_roster(self) -> None:
        """Give each student their rows of the roster, any rival claims to their work, and the grade sheets' times."""
        times = sheet_times.match(self.submissions.values(), self.sheets, ZoneInfo(self.deadline.zone))
        for student in self.students:
            student.sheet_times = {version.id: times[version.id] for version in student.versions if version.id in times}
            student.claimants = self.roster.claimants.get(student.id, [])
        for enrolment in self.roster.enrolments:
            if work := self.work_with_id(enrolment.student_id):
                _add_roster_row(work, enrolment)

    def _apply_extensions_zeros_and_excuses(self, decisions: Sequence[Decision]) -> None:
        """Apply these decisions in their order, and then give each work the longest extension of those who share it.

        An extension for a work's former id does not follow the work, and so ends up in `unclaimed_extensions`. If it is
        longer than the work's own, that id is noted in `former_extensions`, which raises a doubt.
        """
        for decision in decisions:
            match decision:
                case Extension():
                    self._apply_extension(decision)
                case Absence():
                    self._apply_absence(decision)
                case Excuse():
                    self._apply_excuse(decision)
        for enrolment in self.roster.enrolments:
            if work := self.work_with_id(enrolment.student_id):
                work.extension = max(work.extension, enrolment.extension)
        for former_id, days in self.unclaimed_extensions.items():
            for student in self._successors(former_id):
                if days > student.extension:
                    student.former_extensions.append(former_id)

    def _apply_extension(self, extension: Extension) -> None:
        """Replace a student's extension with this one, or keep it in `unclaimed_extensions` if it fits no one student.

        Someone who was given a mark of 0 for handing in nothing loses that mark, unless the extension is of 0 days.
        """
        holder = self.extended_by(extension)
        if holder is None:
            self.unclaimed_extensions[extension.student] = extension.days
            return
        holder.extension = extension.days
        if isinstance(holder, Enrolment) and extension.days:
            holder.is_zero = False

    def _apply_absence(self, absence: Absence) -> None:
        """Give or take back the 0 for handing in nothing, if the id fits exactly one person on the roster."""
        enrolments = self._enrolments_with(absence.student)
        if len(enrolments) == 1:
            enrolments[0].is_zero = absence.is_zero
            enrolments[0].overruled_obstacle = absence.despite

    def _apply_excuse(self, excuse: Excuse) -> None:
        """Excuse a student, or take that back.

        The id is looked for on the roster first. Failing that, it is taken for the id of some work, which may have got
        another id since. Whoever gets that work's mark is excused, or the work itself if it is on no roster.
        """
        work_ids = self._works_meant_by(excuse)
        enrolments = self._enrolments_with(excuse.student)
        if not enrolments:
            enrolments = [enrolment for enrolment in self.roster.enrolments if enrolment.student_id in work_ids]
        for enrolment in enrolments:
            enrolment.is_excused = excuse.is_excused
        if not enrolments:
            # There are several ids only if the work was split. The excuse then follows its first submission.
            self.excused[work_ids[0]] = excuse.is_excused

    def _works_meant_by(self, excuse: Excuse) -> list[str]:
        """Return the present ids of the work that an excuse is for. The list is never empty, and may repeat an id.

        Say that the excuse is for `lee`. It is about the submissions that have ever had that id, and were in when it
        was given. If none was in yet, it is about those that came later.

        - If they have all left the id, as when `lee` is renamed to `s001`, the excuse follows them: `["s001"]`.
        - If any still has the id, or there are none, it stays: `["lee"]`. So it does not go along with one version that
          is given to someone else.
        """
        ever_had_the_id = self.numbered.get(excuse.student, [])
        in_at_the_time = [submission for submission in ever_had_the_id if submission.arrived <= excuse.at]
        present_ids = [self.owner_ids[submission.id] for submission in (in_at_the_time or ever_had_the_id)]
        if not present_ids or excuse.student in present_ids:
            return [excuse.student]
        return present_ids


def _removed_submissions(decisions: Sequence[Decision]) -> set[str]:
    """Return the ids of the submissions that were removed, and not brought back by a later choice of a version."""
    removed: set[str] = set()
    for decision in decisions:
        if isinstance(decision, Removal):
            removed.update(decision.submissions)
        elif isinstance(decision, VersionChoice):
            removed.difference_update(decision.among)  # all the submissions that were there to choose from
    return removed


def _representatives(team: Team) -> list[Enrolment]:
    """Return the members that a team's name stands for: one for each work whose mark a member gets.

    Until the team has any work, its name stands for its first member.
    """
    # `student_id` is the id of the work whose mark a member gets. Of the members who share a work, the last is kept.
    by_work = {member.student_id: member for member in team.enrolments if member.student_id is not None}
    return list(by_work.values()) or team.enrolments[:1]


def _add_roster_row(student: Student, enrolment: Enrolment) -> None:
    """Note that this person gets the mark for the student's work.

    Work such as a folder of plain notebooks has no version that came from an LMS, and none with a time. Its latest
    version then takes the time that the grade sheet has for this person (`row.status`). In a team, the last member who
    has such a time decides.
    """
    row = enrolment.roster_row
    student.roster_rows.append(row)
    has_lms_or_time = any(version.origin.lms or version.origin.submitted for version in student.versions)
    if row.status and not has_lms_or_time:
        student.sheet_times = {
            student.latest_version.id: SheetTime(row.status, first_shown=student.latest_version.arrived)
        }
