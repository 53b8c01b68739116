"""An open results folder: where each thing is kept, and how it is read and written."""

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

REGISTER, DECISIONS, CASES, MODELS = "submissions.json", "decisions.json", "cases.json", "model-answers.json"
RESIT = "-resit"  # ends the name of a results folder for a second exam period


class _Seed(files.Stored, frozen=True, kw_only=True):
    seed: str


class ResultsFolder:
    """`opening.py` makes one. It remembers what it has worked out, until a change touches that."""

    def __init__(self, path: Path, parts: Path | None = None) -> None:
        """`parts` is an upgraded copy to read in place of an old folder."""
        self.path, self.parts = path, parts or path
        self._stamps = self._stamps_now()
        stored = files.load(self.parts / DECISIONS, Log)  # first, since the register only grows
        self.register = files.load(self.parts / REGISTER, Register)
        if not is_of(stored, self.register):
            raise DamagedError(f"{path / REGISTER} does not go with {DECISIONS}. Restore both from the same backup.")
        self._finals: dict[str, FinalMark] = {}
        self._step = ""
        self._standings_before: dict[str, NamedStanding] | None = None  # from the step's first write to its end
        self._records: dict[str, Record | None] = {}  # those that were read in this step
        self.reorder(stored.decisions)

    @property
    def is_resit(self) -> bool:
        """It holds the second exam period of its assignment."""
        return self.path.name.endswith(RESIT) and self.path.name != self.register.assignment

    @property
    def absent(self) -> list[Enrolment]:
        """Those on the roster who should have handed in, and did not. Nobody has to resit."""
        return [] if self.is_resit else self.class_list.roster.absent

    @property
    def title(self) -> str:
        """The name of its marks in the term's table, and in an LMS."""
        return self.register.assignment + (RESIT if self.is_resit else "")

    @property
    def is_current(self) -> bool:
        """Nobody else has changed the folder since this was read."""
        return self._stamps == self._stamps_now()

    @property
    def revision(self) -> str:
        return files.digest(self._stamps)[:16]

    @functools.cached_property
    def class_list(self) -> ClassList:
        return ClassList(list(self.submissions.values()), self.decisions)

    @functools.cached_property
    def scheme(self) -> MarkingScheme:
        return MarkingScheme(self.decisions)

    @functools.cached_property
    def exported(self) -> ExportHistory:
        return ExportHistory(self.decisions)

    @functools.cached_property
    def handed_back(self) -> HandedBackMarks:
        return HandedBackMarks(self.decisions)

    @functools.cached_property
    def grader(self) -> GraderVersion:
        """The grader version and the lesson that the class is graded with."""
        first = GraderVersion(version=self.register.grader_version, lesson=self.register.lesson)
        return next((later for later in reversed(self.decisions) if isinstance(later, GraderVersion)), first)

    @functools.cached_property
    def lesson(self) -> Lesson:
        """The notebook as it was handed out."""
        return Lesson(self.register.assignment, self.read_copy(self.grader.lesson))

    @property
    def finals(self) -> list[FinalMark]:
        return list(map(self.final, self.class_list.students))

    @property
    def standings(self) -> dict[str, NamedStanding]:
        return standings(self.class_list, self.finals)

    def final(self, student: Student) -> FinalMark:
        if student.id not in self._finals:
            self._finals[student.id] = self._work_out(student)
        return self._finals[student.id]

    def final_with(self, student: Student, version: Submission) -> FinalMark:
        """Return the final mark as it would be if this version counted."""
        chosen = VersionChoice(submission=version.id, among=[each.id for each in student.versions])
        return self._work_out(dataclasses.replace(student, decisions=[*student.decisions, chosen]))

    def has(self, decision: str) -> bool:
        return decision in self._ids

    @contextlib.contextmanager
    def as_one_step(self) -> Iterator[None]:
        """Make all that the block enters one step, and note the marks that it moves. An idle block leaves no trace."""
        self._step, self._standings_before = new_id(), None
        try:
            yield
            if self._standings_before is not None and (moved := moved_marks(self._standings_before, self.standings)):
                self.decide([StepOutcome(moved=moved)])
        finally:
            self._step, self._standings_before, self._records = "", None, {}

    def decide(self, decisions: Iterable[AnyDecision]) -> int:
        """Add all the decisions to the step under way, or none. Returns how many were new."""
        new = self._new_among(decisions)
        if new:
            self.add_to_log([replace(decision, step=self._step) for decision in (*self._start_of_step(), *new)])
        return len(new)

    def add_to_log(self, decisions: Sequence[AnyDecision]) -> None:
        """Write the decisions as they are. Those that have no step cannot be undone as one."""
        log.save(self.parts / DECISIONS, Log(folder=self.register.id, decisions=[*self.log, *decisions]))
        # Read back, so that a 0 here is the 0.0 that another process reads, and their digests agree.
        self.assume(msgspec.json.decode(msgspec.json.encode(decisions), type=list[AnyDecision]))
        self._stamps = self._stamps_now()

    def assume(self, decisions: Iterable[AnyDecision]) -> None:
        """Answer as if these had been decided. Nothing is written."""
        new = self._new_among(decisions)
        if any(isinstance(decision, Undo) for decision in new):
            before = self.decisions
            self._take_log([*self.log, *new])
            self._follow([*log.lacking_in(before, self.decisions), *log.lacking_in(self.decisions, before)])
        else:
            self.log += new
            self.decisions += new
            self._ids.update(decision.id for decision in new)
            self._follow([decision for decision in new if not isinstance(decision, Step)])

    def reorder(self, whole_log: list[AnyDecision]) -> None:
        """Answer as if this were the log. Nothing is written."""
        self._take_log(whole_log)
        self._forget()

    def add_submissions(self, submissions: Iterable[Submission]) -> None:
        """Enter those that are new or amended in the register."""
        new = [submission for submission in submissions if self.submissions.get(submission.id) != submission]
        if new:
            self._enter_step()
            entries = [replace(submission, step=self._step) for submission in new]
            self.update(replace(self.register, submissions=[*self.register.submissions, *entries]))

    def update(self, register: Register) -> None:
        if register != self.register:
            files.save_readably(self.parts / REGISTER, register)
            self.register, self._stamps = register, self._stamps_now()
            self.reorder(self.log)

    def case_set(self) -> CaseSet | None:
        return files.load(self.parts / CASES, CaseSet) if (self.parts / CASES).exists() else None

    def seed(self) -> str | None:
        """Return the class's secret seed, without reading its cases. None if it is not there to be read."""
        with contextlib.suppress(DamagedError):
            return files.load(self.parts / CASES, _Seed).seed
        return None

    def use(self, assignment: Assignment, case_set: CaseSet) -> None:
        """From now on, the class is graded with these."""
        files.save(self.parts / CASES, case_set)
        lesson = store_copy(self.parts, "lesson.ipynb", assignment.whole(assignment.released))
        version = grader_version(assignment, case_set.seed)
        if not self.grader.version:
            self.update(replace(self.register, lesson=lesson, grader_version=version))
        elif (version, lesson) != (self.grader.version, self.grader.lesson):
            self.decide([GraderVersion(version=version, lesson=lesson)])

    def keep(self, file: SubmittedFile) -> StoredFile:
        copy = "" if file.problem else store_copy(self.parts, file.name, file.data)
        return StoredFile(file.name, copy, file.problem, file.own_name)

    def files(self, submission: Submission) -> list[SubmittedFile]:
        kept = ((each, self.read_copy(each.copy) if each.copy else b"") for each in submission.files)
        return [SubmittedFile(each.name, data, each.problem, each.own_name) for each, data in kept]

    def read_copy(self, name: str) -> bytes:
        path = self.parts / "copies" / name
        data = path.read_bytes() if path.is_file() else None
        if data is None or copy_name(name, data) != name:
            raise DamagedError(f"{path} is missing or damaged. Restore it from a backup, or grade its original again.")
        return data

    def stored_record(self, submission: str) -> Record | None:
        """Return what the grader found. None if there is no record that can be read, which grading puts right."""
        if (known := self._records.get(submission)) and known.step not in self.undone:
            return known
        record = record_files.load(self.parts, submission, self.undone)
        if self._step:  # which works the marks out twice
            self._records[submission] = record
        return record

    def record(self, submission: Submission) -> Record | None:
        """Return the stored record, with the points that went out wherever a regrade has given fewer."""
        record = self.stored_record(submission.id)
        if record is None or submission.id not in self.handed_back.points:
            return record
        results = [
            self.handed_back.held(submission.id, result, self.scheme.applied(result).score)
            for result in record.findings.results
        ]
        return replace(record, findings=replace(record.findings, results=results))

    def record_or_blank(self, submission: Submission) -> Record:
        if record := self.record(submission):
            return record
        findings = Findings.ungraded(self.lesson.questions.values(), [Flag.with_key("doubt.no-record")])
        return Record(submission=submission.id, grader_version="", isolation="", findings=findings)

    def save(self, record: Record) -> None:
        """Store a record. One that replaces another is part of the step under way."""
        replaced = self.stored_record(record.submission)
        if replaced and replace(replaced, step="", format=record.format) == record:
            return
        if replaced:
            self._enter_step()
            record = replace(record, step=self._step)
        record_files.save(self.parts, record, replaced)
        self._records.pop(record.submission, None)
        self._finals.pop(self.class_list.owners[record.submission], None)
        self._stamps = self._stamps_now()

    def page(self, student: str) -> Path:
        return self.path / "feedback" / f"{ids.key(student)}.html"

    def _work_out(self, student: Student) -> FinalMark:
        policy = ClassPolicy(self.lesson, self.grader.version, self.scheme, self.class_list.deadline)
        return final_mark_for(policy, student, self.record_or_blank(student.current))

    def _start_of_step(self) -> list[AnyDecision]:
        """Before a step's first write, note the marks and return the decision that starts it in the log."""
        if not self._step or self.has(self._step):
            return []
        self._standings_before = self.standings
        return [Step(id=self._step, step=self._step)]

    def _enter_step(self) -> None:
        if start := self._start_of_step():
            self.add_to_log(start)

    def _new_among(self, decisions: Iterable[AnyDecision]) -> list[AnyDecision]:
        return list({each.id: each for each in decisions if each.id not in self._ids}.values())

    def _take_log(self, whole_log: list[AnyDecision]) -> None:
        """Work out which submissions and decisions are in force."""
        self.log = whole_log  # with all that was undone
        self.undone = undone_in(whole_log)
        self.submissions = {entry.id: entry for entry in self.register.submissions if entry.step not in self.undone}
        self.decisions = [
            decision
            for decision in in_force(whole_log)
            if all(submission in self.submissions for submission in subjects(decision))
        ]
        self._ids = {decision.id for decision in self.decisions}

    def _follow(self, touched: Sequence[AnyDecision]) -> None:
        """Forget what these decisions change by coming or going. A mark changes only its own student."""
        telling = [decision for decision in touched if not isinstance(decision, AboutQuizzes | StepOutcome | Undo)]
        if not telling:
            return
        if "class_list" not in vars(self) or not all(isinstance(one, AnswerDecision | Resolution) for one in telling):
            self._forget()
            return
        for decision in telling:
            (student,) = map(self.class_list.owner, subjects(decision))
            others = [earlier for earlier in student.decisions if earlier.id != decision.id]
            student.decisions = [*others, decision] if self.has(decision.id) else others
            self._finals.pop(student.id, None)

    def _forget(self) -> None:
        self._finals.clear()
        for name in ("class_list", "scheme", "exported", "handed_back", "grader", "lesson"):
            vars(self).pop(name, None)

    def _stamps_now(self) -> list[object]:
        return [files.stamp(self.parts / part) for part in (REGISTER, DECISIONS, "records")]


def is_of(decisions: Log, register: Register) -> bool:
    named = {submission for decision in decisions.decisions for submission in subjects(decision)}
    return decisions.folder == register.id and named <= {submission.id for submission in register.submissions}


def grader_version(assignment: Assignment, seed: str) -> str:
    return files.digest(assignment.version, seed)[:16]


def store_copy(folder: Path, name: str, data: bytes) -> str:
    """Store a copy, and return its name. It is named after its content, so no copy ever replaces another."""
    copy = copy_name(name, data)
    files.write(folder / "copies" / copy, data)
    return copy


def copy_name(name: str, data: bytes) -> str:
    ending = PurePath(name).suffix.lower()
    return hashlib.sha256(data).hexdigest()[:24] + (ending if ending in (".ipynb", ".py", ".pdf") else "")
