"""An open results folder: where each thing is kept in it, and how that is read and written.

A folder holds one assignment's results for one class. `docs/commands.md` describes it, under "The results folder".

- The *register* lists every submission, and `copies/` has their files, each named after its content.
- The *log* lists every decision, which is something that a person said, such as a mark or a deadline.
- A *record* is what the grader found in one submission.
- A *step* is all that the instructor did in one go. What it enters carries its id, so that it is undone as a whole. An
  undo deletes nothing: it is one more decision, after which the step's entries are no longer *in force*.

All else, such as the class list and the final marks, is worked out from these when it is first asked for.
"""

import contextlib
import dataclasses
import functools
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

import msgspec
from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.errors import DamagedError
from olsgrade.common.flags import Flag
from olsgrade.grading.case import CaseSet
from olsgrade.grading.course import Assignment
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.findings import Findings
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.decisions import log
from olsgrade.results.decisions.base import new_id
from olsgrade.results.decisions.log import AnyDecision, Log, subjects
from olsgrade.results.decisions.on_class import VersionChoice
from olsgrade.results.decisions.on_history import GraderVersion, Step, StepOutcome, Undo, in_force, undone_in
from olsgrade.results.decisions.on_marks import AnswerDecision, Resolution
from olsgrade.results.decisions.on_quizzes import AboutQuizzes
from olsgrade.results.marks.export_history import ExportHistory
from olsgrade.results.marks.final_mark import ClassPolicy, FinalMark, final_mark_for
from olsgrade.results.marks.held_marks import HandedBackMarks
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.records import Record
from olsgrade.results.marks.standings import NamedStanding, moved_marks, standings
from olsgrade.results.people import ids
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.roster import Enrolment
from olsgrade.results.people.student import Student
from olsgrade.results.people.submissions import Register, StoredFile, Submission
from olsgrade.results.storage import record_files

REGISTER = "submissions.json"
DECISIONS = "decisions.json"
CASES = "cases.json"
MODELS = "model-answers.json"
RESIT = "-resit"  # ends the name of a results folder for a second exam period


class _Seed(files.Stored, frozen=True, kw_only=True):
    """Only the seed in `cases.json`, which is much quicker to read than the test cases."""

    seed: str


class ResultsFolder:
    """Open one through `opening.py`. It remembers what it has worked out, until a change makes that out of date."""

    def __init__(self, path: Path, upgraded_copy: Path | None = None) -> None:
        """Read the folder at `path`. If an older olsgrade wrote it, the files are read from `upgraded_copy` instead."""
        self.path = path
        self.storage_path = upgraded_copy or path
        self._stamps = self._stamps_now()  # taken before reading, so that a write in between makes `is_current` false
        # Read the log before the register. Submissions are only ever added, so the register then has every submission
        # that the log mentions, even if another process writes between the two reads.
        stored_log = files.load(self.storage_path / DECISIONS, Log)
        self.register = files.load(self.storage_path / REGISTER, Register)
        if not belong_together(stored_log, self.register):
            raise DamagedError(f"{path / REGISTER} does not go with {DECISIONS}. Restore both from the same backup.")
        self._finals: dict[str, FinalMark] = {}  # those worked out so far, by the student's id
        self._step = ""  # the id of the step under way, if there is one
        self._standings_before: dict[str, NamedStanding] | None = None  # all marks before that step's first write
        self._records: dict[str, Record | None] = {}  # those read during that step, by the submission's id
        self.replace_log(stored_log.decisions)  # which sets `log`, `undone`, `submissions` and `decisions`

    @property
    def is_resit(self) -> bool:
        """Whether the folder holds the second exam period of its assignment, as `closed-form-resit` does.

        A folder that has just its assignment's name does not, even if that name ends in `-resit`.
        """
        return self.path.name.endswith(RESIT) and self.path.name != self.register.assignment

    @property
    def absent(self) -> list[Enrolment]:
        """Those on the roster who should have handed in, and did not. Nobody has to resit, so a resit has none."""
        return [] if self.is_resit else self.class_list.roster.absent

    @property
    def standard_name(self) -> str:
        """The name of these marks in the term's table and in an LMS, such as `closed-form` or `closed-form-resit`."""
        return self.register.assignment + (RESIT if self.is_resit else "")

    @property
    def is_current(self) -> bool:
        """Whether nobody else has changed the folder since this object read it."""
        return self._stamps == self._stamps_now()

    @property
    def revision(self) -> str:
        """A short text that stands for the state of the folder as this object knows it, and changes with each write."""
        return files.digest(self._stamps)[:16]

    @functools.cached_property
    def class_list(self) -> ClassList:
        """The students, the roster and the deadline."""
        return ClassList(list(self.submissions.values()), self.decisions)

    @functools.cached_property
    def marking_scheme(self) -> MarkingScheme:
        """The rubrics, and the shares that the instructor set for mistakes."""
        return MarkingScheme(self.decisions)

    @functools.cached_property
    def export_history(self) -> ExportHistory:
        """What has been sent to the LMS for this assignment."""
        return ExportHistory(self.decisions)

    @functools.cached_property
    def handed_back(self) -> HandedBackMarks:
        """The automatic points that have gone out to students, which a regrade does not lower unasked."""
        return HandedBackMarks(self.decisions)

    @functools.cached_property
    def grader_version(self) -> GraderVersion:
        """Which hidden tests and which hand-out the class is graded with.

        The register has the first such version, and the log has any later ones. The last that is in force counts.
        """
        for decision in reversed(self.decisions):
            if isinstance(decision, GraderVersion):
                return decision
        return GraderVersion(version=self.register.grader_version, handout_copy=self.register.lesson)

    @functools.cached_property
    def lesson(self) -> Lesson:
        """The notebook as it was handed out."""
        return Lesson(self.register.assignment, self.read_copy(self.grader_version.handout_copy))

    @property
    def final_marks(self) -> list[FinalMark]:
        """Where the mark stands of every student who handed in work."""
        return list(map(self.final_mark, self.class_list.students))

    @property
    def standings(self) -> dict[str, NamedStanding]:
        """Every person's points and whether they are final, by their id. The history compares these."""
        return standings(self.class_list, self.final_marks)

    def final_mark(self, student: Student) -> FinalMark:
        """Return where a student's mark stands, with their scores, penalty and flags."""
        if student.id not in self._finals:
            self._finals[student.id] = self._work_out_mark(student)
        return self._finals[student.id]

    def final_mark_with(self, student: Student, version: Submission) -> FinalMark:
        """Return the student's mark as it would be if this one of their submissions counted. Nothing is changed."""
        # Pretend that the instructor has just chosen this version. The real `student` does not get that decision.
        choice = VersionChoice(submission=version.id, among=[submission.id for submission in student.versions])
        student_after_choice = dataclasses.replace(student, decisions=[*student.decisions, choice])
        return self._work_out_mark(student_after_choice)

    def is_in_force(self, decision_id: str) -> bool:
        """Tell whether a decision with this id is in force."""
        return decision_id in self._ids_in_force

    @contextlib.contextmanager
    def as_one_step(self) -> Iterator[None]:
        """Make all that the `with` block enters one step, and log the marks that it moved when it ends.

        A block that writes nothing leaves no trace in the log. If the block raises, what it has written stays, but the
        moved marks are not logged.
        """
        self._step = new_id()
        try:
            yield
            if self._standings_before is not None:  # the block's first write has set it, in `_start_of_step`
                moved = moved_marks(self._standings_before, self.standings)
                if moved:
                    self.decide([StepOutcome(moved=moved)])
        finally:
            self._step = ""
            self._standings_before = None
            self._records = {}

    def decide(self, decisions: Iterable[AnyDecision]) -> int:
        """Add decisions to the log as part of the step under way, in one write, and return how many were new.

        One whose id is in force already is passed over.
        """
        new = self._new_among(decisions)
        if new:
            entries = [*self._start_of_step(), *new]
            self.add_to_log([replace(decision, step=self._step) for decision in entries])
        return len(new)

    def add_to_log(self, decisions: Sequence[AnyDecision]) -> None:
        """Add decisions to the log just as they are. Unlike `decide`, this does not make them part of a step."""
        longer_log = Log(folder=self.register.id, decisions=[*self.log, *decisions])
        log.save(self.storage_path / DECISIONS, longer_log)
        # Keep the decisions as they would be read back from JSON, where a 0 in a float field becomes 0.0. Otherwise a
        # digest of the marks would differ between this process and one that reads the log from disk.
        as_stored = msgspec.json.decode(msgspec.json.encode(decisions), type=list[AnyDecision])
        self.assume(as_stored)
        self._stamps = self._stamps_now()

    def assume(self, decisions: Iterable[AnyDecision]) -> None:
        """Make this object answer as if these decisions had been added to the log. Nothing is written.

        One whose id is in force already is passed over.
        """
        new = self._new_among(decisions)
        if any(isinstance(decision, Undo) for decision in new):
            in_force_before = self.decisions
            self._set_log([*self.log, *new])
            # `lacking_in(a, b)` returns what b has and a lacks. An undo of an undo brings decisions back into force.
            came_into_force = log.lacking_in(in_force_before, self.decisions)
            went_out_of_force = log.lacking_in(self.decisions, in_force_before)
            # Any `Step` is included, since undoing a step can also take its submissions and records out of force.
            self._refresh(came_into_force + went_out_of_force)
        else:  # nothing goes out of force, so the new decisions need only be appended
            self.log += new
            self.decisions += new
            self._ids_in_force.update(decision.id for decision in new)
            # A new `Step` only marks where a step starts, so it makes nothing out of date.
            self._refresh([decision for decision in new if not isinstance(decision, Step)])

    def replace_log(self, whole_log: list[AnyDecision]) -> None:
        """Make this object answer as if this were the whole log. Nothing is written."""
        self._set_log(whole_log)
        self._forget_all()

    def add_submissions(self, submissions: Iterable[Submission]) -> None:
        """Add those submissions that are new or amended to the register, as part of the step under way."""
        new = [submission for submission in submissions if self.submissions.get(submission.id) != submission]
        if new:
            self._log_start_of_step()
            entries = [replace(submission, step=self._step) for submission in new]
            self.save_register(replace(self.register, submissions=[*self.register.submissions, *entries]))

    def save_register(self, register: Register) -> None:
        """Write this register in place of the present one, if it differs."""
        if register != self.register:
            files.save_readably(self.storage_path / REGISTER, register)
            self.register = register
            self._stamps = self._stamps_now()
            self.replace_log(self.log)  # which works out anew what is in force

    def case_set(self) -> CaseSet | None:
        """Return the class's saved test cases. None if none are saved."""
        path = self.storage_path / CASES
        return files.load(path, CaseSet) if path.exists() else None

    def seed(self) -> str | None:
        """Return the class's secret seed, without reading its cases. None if their file is missing or damaged."""
        try:
            return files.load(self.storage_path / CASES, _Seed).seed
        except DamagedError:
            return None

    def set_grader_version(self, assignment: Assignment, case_set: CaseSet) -> None:
        """Make this version of the assignment, with these test cases, the one that the class is graded with.

        The folder's first grader version goes in the register. A later one is a decision, so that it can be undone.
        """
        files.save(self.storage_path / CASES, case_set)
        handed_out = assignment.joined_content(assignment.handout_path)  # several notebooks are joined into one
        handout_copy = store_copy(self.storage_path, "lesson.ipynb", handed_out)
        version = grader_version(assignment, case_set.seed)
        is_first_version = not self.grader_version.version
        if is_first_version:
            self.save_register(replace(self.register, lesson=handout_copy, grader_version=version))
        elif version != self.grader_version.version or handout_copy != self.grader_version.handout_copy:
            self.decide([GraderVersion(version=version, handout_copy=handout_copy)])

    def store_copy(self, file: SubmittedFile) -> StoredFile:
        """Store a copy of a student's file, and return its entry for the register. An unreadable file gets no copy."""
        copy = "" if file.problem else store_copy(self.storage_path, file.name, file.data)
        return StoredFile(file.name, copy, file.problem, file.own_name)

    def files(self, submission: Submission) -> list[SubmittedFile]:
        """Return a submission's files, read from our copies. Raises DamagedError if a copy is lost."""
        submitted = []
        for file in submission.files:
            data = self.read_copy(file.copy_name) if file.copy_name else b""
            submitted.append(SubmittedFile(file.name, data, file.problem, file.own_name))
        return submitted

    def read_copy(self, name: str) -> bytes:
        """Return the content of a file in `copies/`. Raises DamagedError if it is gone, or no longer fits its name."""
        path = self.storage_path / "copies" / name
        data = path.read_bytes() if path.is_file() else None
        if data is None or copy_name(name, data) != name:
            raise DamagedError(f"{path} is missing or damaged. Restore it from a backup, or grade its original again.")
        return data

    def stored_record(self, submission_id: str) -> Record | None:
        """Return a submission's record as the grader left it. None if there is none that can be read.

        Records are remembered during a step, since a step works out all the marks twice: before and after.
        """
        remembered = self._records.get(submission_id)
        if remembered and remembered.step not in self.undone:  # the step that stored it may have been undone since
            return remembered
        record = record_files.load(self.storage_path, submission_id, self.undone)
        if self._step:
            self._records[submission_id] = record
        return record

    def record(self, submission: Submission) -> Record | None:
        """Return a submission's record, with each exercise held at the points that the student was already given.

        So if an exercise was handed back with 3 points and a regrade gave it 2, the result here has 3, while that of
        `stored_record` has 2. None if there is no record that can be read, which grading puts right.
        """
        record = self.stored_record(submission.id)
        if record is None or submission.id not in self.handed_back.points:  # which is keyed by the submissions' ids
            return record
        results = []
        for result in record.findings.results:
            # The instructor may have set the share of the points that an answer with this mistake keeps.
            points_now = self.marking_scheme.with_instructors_share(result).score
            results.append(self.handed_back.raised_to_handed_back(submission.id, result, points_now))
        return replace(record, findings=replace(record.findings, results=results))

    def record_or_blank(self, submission: Submission) -> Record:
        """Return a submission's record or, if it has none, a flagged stand-in in which no question is graded."""
        if record := self.record(submission):
            return record
        findings = Findings.ungraded(self.lesson.questions.values(), [Flag.with_key("doubt.no-record")])
        return Record(submission=submission.id, grader_version="", isolation="", findings=findings)

    def save_record(self, record: Record) -> None:
        """Store a record, unless the same one is there already.

        A record that replaces another is part of the step under way, so that undoing the step brings the old one back.
        """
        old = self.stored_record(record.submission)
        if old:
            # A fresh record has no step yet, and the old one may have an earlier format's number. Neither is a change.
            is_unchanged = replace(old, step="", format=record.format) == record
            if is_unchanged:
                return
            self._log_start_of_step()  # first, since it notes everyone's marks as they were before the step
            record = replace(record, step=self._step)
        record_files.save(self.storage_path, record, old)  # which puts `old` aside, for an undo
        self._records.pop(record.submission, None)
        student_id = self.class_list.owner_ids[record.submission]
        self._finals.pop(student_id, None)
        self._stamps = self._stamps_now()

    def feedback_path(self, student_id: str) -> Path:
        """Return the path of a student's page of feedback."""
        return self.path / "feedback" / f"{ids.key(student_id)}.html"

    def _work_out_mark(self, student: Student) -> FinalMark:
        """Return where a student's mark stands, without using or filling the cache of marks."""
        policy = ClassPolicy(self.lesson, self.grader_version.version, self.marking_scheme, self.class_list.deadline)
        return final_mark_for(policy, student, self.record_or_blank(student.counting_version))

    def _start_of_step(self) -> list[AnyDecision]:
        """Before a step's first write, note everyone's marks, and return the decision that starts the step in the log.

        The list is empty if no step is under way, or if its start is in the log already.
        """
        # The decision that starts a step has the step's id as its own.
        if not self._step or self.is_in_force(self._step):
            return []
        self._standings_before = self.standings
        return [Step(id=self._step, step=self._step)]  # it is itself part of the step that it starts

    def _log_start_of_step(self) -> None:
        """Add the start of the step under way to the log, unless it is there already."""
        if start := self._start_of_step():
            self.add_to_log(start)

    def _new_among(self, decisions: Iterable[AnyDecision]) -> list[AnyDecision]:
        """Return the decisions whose ids are not in force yet, with only one for each id."""
        by_id = {decision.id: decision for decision in decisions if not self.is_in_force(decision.id)}
        return list(by_id.values())

    def _set_log(self, whole_log: list[AnyDecision]) -> None:
        """Set `self.log`, and work out from it which submissions and decisions are in force.

        A decision is not in force if it was undone, or if a submission that it is about was.
        """
        self.log = whole_log  # with all that was undone
        self.undone = undone_in(whole_log)  # the ids of the steps that stand undone
        # By id. An amended submission is in the register more than once, and its last entry in force counts.
        self.submissions = {entry.id: entry for entry in self.register.submissions if entry.step not in self.undone}
        self.decisions = [
            decision
            for decision in in_force(whole_log)
            if all(submission_id in self.submissions for submission_id in subjects(decision))
        ]
        self._ids_in_force = {decision.id for decision in self.decisions}

    def _refresh(self, changed: Sequence[AnyDecision]) -> None:
        """Forget what was worked out from the log, as far as it depends on decisions that came into force or left it.

        Marks, comments and settled flags each concern one student. If there are only those, the class list is updated
        in place, and only those students' marks are forgotten. That keeps the marking screen quick.
        """
        # Nothing that this object remembers depends on a quiz, on the note of what a step moved, or on an undo itself.
        relevant = [decision for decision in changed if not isinstance(decision, AboutQuizzes | StepOutcome | Undo)]
        if not relevant:
            return
        class_list_is_cached = "class_list" in vars(self)
        only_marking_changed = all(isinstance(decision, AnswerDecision | Resolution) for decision in relevant)
        if not (class_list_is_cached and only_marking_changed):
            self._forget_all()
            return
        for decision in relevant:
            [submission_id] = subjects(decision)  # each of these is about one submission
            student = self.class_list.owner(submission_id)
            # Whichever way the decision went, take it out, and then put it back if it is in force now.
            student.decisions = [earlier for earlier in student.decisions if earlier.id != decision.id]
            if self.is_in_force(decision.id):
                student.decisions.append(decision)
            self._finals.pop(student.id, None)

    def _forget_all(self) -> None:
        """Forget the final marks and every cached property, so that they are worked out anew when asked for."""
        self._finals.clear()
        for name, member in vars(ResultsFolder).items():
            if isinstance(member, functools.cached_property):
                vars(self).pop(name, None)  # where a cached property keeps its value

    def _stamps_now(self) -> list[object]:
        """Return stamps of the register, the log and the records on disk. A stamp changes when its file does."""
        return [files.stamp(self.storage_path / name) for name in (REGISTER, DECISIONS, "records")]


def belong_together(stored_log: Log, register: Register) -> bool:
    """Tell whether a log is from the same folder as a register, and every submission that it is about is there."""
    in_log = {submission_id for decision in stored_log.decisions for submission_id in subjects(decision)}
    in_register = {submission.id for submission in register.submissions}
    return stored_log.folder == register.id and in_log <= in_register


def grader_version(assignment: Assignment, seed: str) -> str:
    """Return a digest of the assignment's hidden tests, the engine and the seed. A record with another is outdated."""
    return files.digest(assignment.version, seed)[:16]


def store_copy(folder: Path, name: str, data: bytes) -> str:
    """Store a file in a results folder's `copies/`, and return its name there. No copy ever replaces another."""
    copy = copy_name(name, data)
    files.write(folder / "copies" / copy, data)
    return copy


def copy_name(name: str, data: bytes) -> str:
    """Return the name for a file's copy: a digest of its content, and its ending if that is .ipynb, .py or .pdf."""
    digest = hashlib.sha256(data).hexdigest()[:24]
    ending = PurePath(name).suffix.lower()
    return digest + ending if ending in (".ipynb", ".py", ".pdf") else digest
