"""The class list: all students, enrolments and extensions of one results folder, and whom an id or a name means.

It is worked out from the submissions and the decisions alone. `docs/people.md` has the rules.

A `Student` is whoever handed work in, with all their submissions, so it is also called their *work* here. An
`Enrolment` is one person on the roster. Someone who handed in nothing has only an enrolment, and the members of a team
each have an enrolment that points to the same `Student`. An enrolment's `marked_work_id` is the id of the work
whose mark the person gets, or None if there is no single such work.

A student's submissions are their *versions*. The instructor can remove versions, which takes them out of
`Student.versions`, so *removed work* is a student whose `versions` is empty. An id of the kind `PLAIN` is one that was
typed or taken from a file's name. In a look-up it matches an id of any kind, such as a student number or a username.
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
        # By a student's id, every submission that has ever had that id. Versions are numbered in this order.
        self.submissions_ever_by_id: dict[str, list[Submission]] = defaultdict(list)
        self.students_by_id: dict[str, Student] = {}  # by id, also those whose versions were all removed
        # The days of each extension whose id fits nobody or several, by that id.
        self.unclaimed_extensions: dict[str, float] = {}
        # Whether work that is not on the roster is excused, by its id. The work may not have come in yet.
        self.excused_off_roster: dict[str, bool] = {}
        deadlines = [decision for decision in decisions if isinstance(decision, Deadline)]
        self.deadline = deadlines[-1] if deadlines else Deadline()

        self._make_students(decisions)
        self.students = [student for student in self.students_by_id.values() if student.versions]
        self._student_lookup = self._index_students()
        self._note_namesakes()

        self.sheets = roster_sheets.sheets_in(decisions)  # the LMS's grade sheets and any other lists of the class
        self.roster = Roster(
            roster_sheets.merged(self.sheets),
            works=[student.origin for student in self.students],  # the ids and the name on each work's files
            is_trusted=any(sheet.is_trusted for sheet in self.sheets),  # the instructor confirmed a sheet as right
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
        if not meanings:
            # It may be copied from our CSV files, which write `-7` as `'-7` so that a spreadsheet sees no formula.
            meanings = self._meanings(tables.unguarded(text))
        if len(meanings) > 1:
            labels = (meant.label if isinstance(meant, Student) else meant.roster_row.label for meant in meanings)
            raise UserError(f"{text!r} could mean {' or '.join(labels)}. Give the name, or another id.")
        return meanings[0] if meanings else None

    def label(self, student_id: str) -> str:
        """Return an id with its student's name, as in `s001 Ann Lee`. An id that we do not know comes back bare.

        Someone on the roster is shown with the main id of their row, even if `student_id` is another of their ids.
        """
        enrolments = self._enrolments_with(student_id)
        if len(enrolments) == 1:
            return enrolments[0].roster_row.label
        return self.students_by_id[student_id].label if student_id in self.students_by_id else student_id

    def student(self, text: str, removed_too: bool = False) -> Student:
        """Return the work that the instructor means by an id, a name, or an id that the work had before a rename.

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
            enrolments = [enrolment for enrolment in self.roster.enrolments if enrolment.marked_work_id == meant.id]
        if len(enrolments) != 1:
            raise UserError(f"There is no one student {text!r} on the roster. Use an id or a whole name from it.")
        return enrolments[0]

    def extended_by(self, extension: Extension) -> Student | Enrolment | None:
        """Return whose deadline an extension moves. None if the id that it was given for fits nobody yet, or several.

        `extension.student` is the id or name that the instructor typed, at the time `extension.at`. The typed text may
        fit more people by now, as when someone was added to the roster later. So a work whose id is exactly the typed
        text is preferred.
        """
        meanings = self._meanings(extension.student, said_at=extension.at)
        exact = [meant for meant in meanings if isinstance(meant, Student) and meant.id == extension.student]
        fitting = exact or meanings
        return fitting[0] if len(fitting) == 1 else None

    def _meanings(self, text: str, said_at: datetime.datetime | None = None) -> list[Student | Enrolment]:
        """Return the works and the people on the roster that `text` could mean.

        1. The text is read as an id or a team's name. Only if that fits nobody is it read as a person's name.
        2. `said_at`, if given, is when the instructor typed the text. If the text fits someone on the roster, works
           that first came in after that time are dropped, since they cannot have been meant.
        3. If a work has exactly this id, and its mark goes to nobody on the roster, only that work is returned. The
           instructor has no other id by which to name it.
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
            was_removed = not student.versions
            is_off_the_roster = not student.roster_rows  # those rows are the people who get the work's mark
            if student.id == text and is_off_the_roster and not was_removed:
                return [student]
        # The result cannot hold a team, so a member stands in for it. If the team has two works, two members do.
        for team in teams:
            enrolments += _representatives(team)
        return self._without_doubles(students, enrolments)

    def _without_doubles(self, students: list[Student], enrolments: list[Enrolment]) -> list[Student | Enrolment]:
        """Join the students and the enrolments that one text fits into one list, in which each work occurs once.

        All the students are listed. An enrolment is left out in two cases:

        - A work that may be the person's is listed already, either from `students` or for a teammate's enrolment.
        - The person has no work, and `students` has a removed work, which is then likely the person's.

        Any other enrolment is listed as the work that the person handed in themselves (`own_work_id`). If there is no
        such work, the enrolment itself is listed.
        """
        # An entry's key is a work's id, so that teammates share an entry. An enrolment without work is its own key.
        meanings: dict[str | Enrolment, Student | Enrolment] = {student.id: student for student in students}
        fits_removed_work = any(not student.versions for student in students)
        for enrolment in enrolments:
            work_is_listed = any(work_id in meanings for work_id in enrolment.likely_work_ids)
            work_was_removed = fits_removed_work and not enrolment.likely_work_ids
            if not work_is_listed and not work_was_removed:
                key = enrolment.marked_work_id or enrolment
                meanings[key] = self.work_with_id(enrolment.own_work_id) or enrolment
        return list(meanings.values())

    def _work_of(self, enrolment: Enrolment) -> Student | None:
        """Return the work whose mark this person gets. Raises UserError if it is in doubt which work is theirs.

        If they have no work, return the removed work that has one of their ids, or None unless there is exactly one.
        """
        if enrolment.marked_work_id is not None:
            return self.students_by_id[enrolment.marked_work_id]
        if enrolment.likely_work_ids:  # some works may be theirs, but no single one is for sure
            raise UserError(f"{enrolment.roster_row.label}: {enrolment.reason_for_doubt}.")
        with_their_ids = self._student_lookup.with_ids(enrolment.roster_row.ids)
        removed = [student for student in with_their_ids if not student.versions]
        return removed[0] if len(removed) == 1 else None

    def _successors(self, former_id: str) -> list[Student]:
        """Return the students who now have the submissions that ever had this id, as after a rename or a merge."""
        owner_ids = {self.owner_ids[submission.id] for submission in self.submissions_ever_by_id.get(former_id, ())}
        return [self.students_by_id[owner_id] for owner_id in owner_ids]

    def _enrolments_with(self, student_id: str) -> list[Enrolment]:
        """Return the people on the roster who have this id. If any have it as their main id, return only those."""
        enrolments = self.roster.people.with_ids({PLAIN: student_id})
        as_main_id = [enrolment for enrolment in enrolments if enrolment.roster_row.id == student_id]
        return as_main_id or enrolments

    def _make_students(self, decisions: Sequence[Decision]) -> None:
        """Fill in `students_by_id`: one student for each id, with their submissions and the decisions about these."""
        self._apply_reassignments(decisions)
        for student_id in sorted(set(self.owner_ids.values())):
            self.students_by_id[student_id] = Student(
                student_id, versions_ever_held=self.submissions_ever_by_id[student_id]
            )
        removed = _removed_submissions(decisions)
        for submission in self.submissions.values():
            student = self.owner(submission.id)
            student.versions_with_removed.append(submission)
            if submission.id not in removed:
                student.versions.append(submission)
        for decision in decisions:
            # A decision goes to whoever now has the submissions that it is about, which are its `subjects`.
            students_concerned = {self.owner(submission_id) for submission_id in subjects(decision)}
            for student in students_concerned:
                student.decisions.append(decision)

    def _apply_reassignments(self, decisions: Sequence[Decision]) -> None:
        """Update `owner_ids` for the submissions that the instructor gave to another student's id.

        Also fill in `submissions_ever_by_id`, which lists a submission under every student's id that it has ever had.
        """
        owners_ever = {submission_id: {owner} for submission_id, owner in self.owner_ids.items()}
        for decision in decisions:
            if isinstance(decision, Reassignment):
                for submission_id in decision.submissions:
                    self.owner_ids[submission_id] = decision.student
                    owners_ever[submission_id].add(decision.student)
        for submission in self.submissions.values():
            for student_id in owners_ever[submission.id]:
                self.submissions_ever_by_id[student_id].append(submission)

    def _index_students(self) -> IdLookup[Student]:
        """Return a look-up of all students by their id, and by the ids and the name that are on their files."""
        lookup: IdLookup[Student] = IdLookup()
        for student in self.students_by_id.values():
            ids_in_files = student.origin.ids  # by kind, such as {"number": "0042"}
            lookup.add(student, ids_in_files | {PLAIN: student.id}, student.name_in_files)
            # A dict holds only one id of each kind, so a different plain id on the files needs a second call.
            if PLAIN in ids_in_files and ids_in_files[PLAIN] != student.id:
                lookup.add(student, ids_in_files)
        return lookup

    def _note_namesakes(self) -> None:
        """Fill in each student's `namesakes`: the ids of the other students who may be the same person.

        Those ids differ only in case or in the signs of a second copy, as `lee`, `Lee`, `lee~2` and `lee (1)` do.
        """
        by_bare_id: dict[str, list[Student]] = defaultdict(list)
        for student in self.students:
            bare_id = ids.folded(ids.without_copy_marks(student.id))
            by_bare_id[bare_id].append(student)
        for group in by_bare_id.values():
            for student in group:
                student.namesakes = [namesake.id for namesake in group if namesake is not student]

    def _link_to_roster(self) -> None:
        """Fill in three fields of each student from the roster and the grade sheets.

        - `sheet_times`: when each version was handed in, according to the sheets, by the version's id.
        - `claimants`: the people and teams whom the work fits, if there are several.
        - `roster_rows`: the people who get the work's mark.
        """
        times = sheet_times.match(self.submissions.values(), self.sheets, ZoneInfo(self.deadline.zone))
        for student in self.students:
            student.sheet_times = {version.id: times[version.id] for version in student.versions if version.id in times}
            student.claimants = self.roster.claimants.get(student.id, [])
        for enrolment in self.roster.enrolments:
            if work := self.work_with_id(enrolment.marked_work_id):
                _add_roster_row(work, enrolment)

    def _apply_extensions_zeros_and_excuses(self, decisions: Sequence[Decision]) -> None:
        """Apply the extensions, the zeros for handing in nothing, and the excuses, in the order they were given.

        Each work then gets the longest extension among its own and those of the people who get its mark.

        Say that `lee` got 3 days, and the work was then renamed to `s001`. If `lee` now fits nobody, the 3 days go into
        `unclaimed_extensions`. If `s001` has less than 3 days, `lee` is added to its `former_ids_with_extension`, so
        that the instructor is asked to look.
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
            if work := self.work_with_id(enrolment.marked_work_id):
                work.extension = max(work.extension, enrolment.extension)
        for former_id, days in self.unclaimed_extensions.items():
            for student in self._successors(former_id):
                if days > student.extension:
                    student.former_ids_with_extension.append(former_id)

    def _apply_extension(self, extension: Extension) -> None:
        """Replace a student's extension with this one. If its id fits nobody or several, keep it as unclaimed.

        Someone who was given a mark of 0 for handing in nothing loses that mark, unless the extension is of 0 days.
        """
        holder = self.extended_by(extension)
        if holder is None:
            self.unclaimed_extensions[extension.student] = extension.days
            return
        holder.extension = extension.days
        if isinstance(holder, Enrolment) and extension.days:  # someone who handed in nothing is an `Enrolment`
            holder.is_zero = False

    def _apply_absence(self, absence: Absence) -> None:
        """Give or take back the 0 for handing in nothing, if the id fits exactly one person on the roster."""
        enrolments = self._enrolments_with(absence.student)
        if len(enrolments) == 1:
            enrolments[0].is_zero = absence.is_zero
            # `despite` is any sign of work in their sheet's row, such as a grade, that the instructor chose to ignore.
            enrolments[0].overruled_obstacle = absence.despite

    def _apply_excuse(self, excuse: Excuse) -> None:
        """Excuse a student, or take that back.

        `excuse.student` is the id that the instructor gave. The excuse goes to the first of these that exists:

        1. The people on the roster who have that id.
        2. The people on the roster who get the mark of the work with that id, even if it has been renamed since.
        3. That work itself, in `self.excused_off_roster`.
        """
        work_ids = self._works_meant_by(excuse)
        enrolments = self._enrolments_with(excuse.student)  # rule 1
        if not enrolments:  # rule 2
            enrolments = [enrolment for enrolment in self.roster.enrolments if enrolment.marked_work_id in work_ids]
        for enrolment in enrolments:
            enrolment.is_excused = excuse.is_excused
        if not enrolments:  # rule 3
            # There are several ids only if the work was split. The excuse then follows its first submission.
            self.excused_off_roster[work_ids[0]] = excuse.is_excused

    def _works_meant_by(self, excuse: Excuse) -> list[str]:
        """Return the present ids of the work that an excuse is for. The list is never empty, and may repeat an id.

        Say that the excuse is for `lee`. Of the submissions that have ever had that id, take those that had arrived
        when the excuse was given, or all of them if none had.

        - If they all have other ids now, as when `lee` was renamed to `s001`, the result is those ids: `["s001"]`.
        - If any is still `lee`'s, or there are none, the result is `["lee"]`. So giving one of several versions to
          someone else does not move the excuse.
        """
        ever_had_the_id = self.submissions_ever_by_id.get(excuse.student, [])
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
            removed.difference_update(decision.among)  # a choice brings back all the versions that it was made among
    return removed


def _representatives(team: Team) -> list[Enrolment]:
    """Return one member of the team for each distinct work that its members get their marks from.

    So a team that handed in together gives one member, and two members who each handed in their own work give both. A
    team without any work gives its first member.
    """
    # Of the members who share a work, the last is kept.
    by_work = {member.marked_work_id: member for member in team.enrolments if member.marked_work_id is not None}
    return list(by_work.values()) or team.enrolments[:1]


def _add_roster_row(student: Student, enrolment: Enrolment) -> None:
    """Note that this person gets the mark for the student's work.

    A work may have no version that came from an LMS or has a time, as in a folder of plain notebooks. The latest
    version of such a work takes `row.status`, which is what the grade sheet says of this person's upload, such as its
    time. For a team, the last member who has a status decides.
    """
    row = enrolment.roster_row
    student.roster_rows.append(row)
    has_lms_or_time = any(version.origin.lms or version.origin.submitted for version in student.versions)
    if row.status and not has_lms_or_time:
        latest = student.latest_version
        # `first_shown` should be when we took in the sheet. The row does not say, so the version's arrival is used.
        student.sheet_times = {latest.id: SheetTime(row.status, first_shown=latest.arrived)}
