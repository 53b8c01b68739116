"""An open results folder: where each thing is kept, and how it is read and written."""

import dataclasses
import functools
import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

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
from olsgrade.results.decisions.log import AnyDecision, Log, subjects
from olsgrade.results.decisions.on_class import VersionChoice
from olsgrade.results.decisions.on_marks import AnswerDecision, Resolution, Undo, change_of, in_force
from olsgrade.results.decisions.on_quizzes import AboutQuizzes
from olsgrade.results.marks.export_history import ExportHistory
from olsgrade.results.marks.final_mark import ClassPolicy, FinalMark, final_mark_for
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.records import Record
from olsgrade.results.people import ids
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.student import Student
from olsgrade.results.people.submissions import Register, StoredFile, Submission

REGISTER, DECISIONS, CASES, MODELS = "submissions.json", "decisions.json", "cases.json", "model-answers.json"


class ResultsFolder:
    """`opening.py` makes one. It remembers what it has worked out, until a change touches that."""

    def __init__(self, path: Path, parts: Path | None = None) -> None:
        """`parts` is an upgraded copy to read in place of an old folder."""
        self.path, self.parts = path, parts or path
        self._stamps = self._stamps_now()
        decisions = files.load(self.parts / DECISIONS, Log)  # first, since the register only grows
        self.register = files.load(self.parts / REGISTER, Register)
        self.decisions = decisions.decisions
        self._ids = {each.id for each in self.decisions}
        self._finals: dict[str, FinalMark] = {}
        if not is_of(decisions, self.register):
            raise DamagedError(f"{path / REGISTER} does not go with {DECISIONS}. Restore both from the same backup.")

    @property
    def is_current(self) -> bool:
        """Nobody else has changed the folder since this was read."""
        return self._stamps == self._stamps_now()

    @property
    def revision(self) -> str:
        return files.digest(self._stamps)[:16]

    @functools.cached_property
    def class_list(self) -> ClassList:
        return ClassList(self.register.submissions, self.decisions)

    @functools.cached_property
    def scheme(self) -> MarkingScheme:
        return MarkingScheme(self.decisions)

    @functools.cached_property
    def exported(self) -> ExportHistory:
        return ExportHistory(self.decisions)

    @functools.cached_property
    def lesson(self) -> Lesson:
        """The notebook as it was handed out."""
        return Lesson(self.register.assignment, self.read_copy(self.register.lesson))

    @property
    def finals(self) -> list[FinalMark]:
        return list(map(self.final, self.class_list.students))

    def final_with(self, student: Student, version: Submission) -> FinalMark:
        """As it would be if this version counted."""
        chosen = VersionChoice(submission=version.id, among=[each.id for each in student.versions])
        policy = ClassPolicy(self.lesson, self.register.grader_version, self.scheme, self.class_list.deadline)
        supposed = dataclasses.replace(student, decisions=[*student.decisions, chosen])
        return final_mark_for(policy, supposed, self.record_or_blank(version))

    def final(self, student: Student) -> FinalMark:
        if student.id not in self._finals:
            policy = ClassPolicy(self.lesson, self.register.grader_version, self.scheme, self.class_list.deadline)
            self._finals[student.id] = final_mark_for(policy, student, self.record_or_blank(student.current))
        return self._finals[student.id]

    def has(self, decision: str) -> bool:
        return decision in self._ids

    def decide(self, decisions: Iterable[AnyDecision]) -> int:
        """Add all the decisions, or none. Returns how many were new."""
        new = self._new_among(decisions)
        if new:
            log.save(self.parts / DECISIONS, Log(folder=self.register.id, decisions=[*self.decisions, *new]))
            self.assume(new)
            self._stamps = self._stamps_now()
        return len(new)

    def assume(self, decisions: Iterable[AnyDecision]) -> None:
        """Answer as if these had been decided. Nothing is written."""
        new = self._new_among(decisions)
        undone = {each.change for each in new if isinstance(each, Undo)}
        touched = [*new, *(each for each in self.decisions if undone and change_of(each) in undone)]
        self.decisions += new
        self._ids.update(each.id for each in new)
        if all(isinstance(each, AboutQuizzes) for each in new):
            return  # they change nothing that is remembered here
        if "class_list" in vars(self) and all(isinstance(each, AnswerDecision | Resolution | Undo) for each in touched):
            self._hand_to_students(new, touched)
        else:
            self._forget("class_list", "scheme", "exported")

    def reorder(self, decisions: list[AnyDecision]) -> None:
        """Answer as if these were all the decisions. Nothing is written."""
        self.decisions, self._ids = decisions, {each.id for each in decisions}
        self._forget("class_list", "scheme", "exported")

    def update(self, register: Register) -> None:
        if register != self.register:
            files.save_readably(self.parts / REGISTER, register)
            self.register, self._stamps = register, self._stamps_now()
            self._forget("class_list", "lesson")

    def case_set(self) -> CaseSet | None:
        return files.load(self.parts / CASES, CaseSet) if (self.parts / CASES).exists() else None

    def use(self, assignment: Assignment, case_set: CaseSet) -> None:
        """From now on, the class is graded with these."""
        files.save(self.parts / CASES, case_set)
        lesson = store_copy(self.parts, "lesson.ipynb", assignment.whole(assignment.released))
        self.update(replace(self.register, lesson=lesson, grader_version=grader_version(assignment, case_set.seed)))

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

    def record(self, submission: Submission) -> Record | None:
        """None if there is none that can be read, which grading puts right."""
        try:
            record = files.load(record_path(self.parts, submission.id), Record)
        except DamagedError:
            return None
        return record if record.submission == submission.id else None

    def record_or_blank(self, submission: Submission) -> Record:
        if record := self.record(submission):
            return record
        findings = Findings.ungraded(self.lesson.questions.values(), [Flag.with_key("doubt.no-record")])
        return Record(submission=submission.id, grader_version="", isolation="", findings=findings)

    def save(self, record: Record) -> None:
        files.save(record_path(self.parts, record.submission), record)
        self._finals.pop(self.class_list.owners[record.submission], None)
        self._stamps = self._stamps_now()

    def page(self, student: str) -> Path:
        return self.path / "feedback" / f"{ids.key(student)}.html"

    def _new_among(self, decisions: Iterable[AnyDecision]) -> list[AnyDecision]:
        return list({each.id: each for each in decisions if each.id not in self._ids}.values())

    def _hand_to_students(self, new: Sequence[AnyDecision], touched: Sequence[AnyDecision]) -> None:
        """These change nothing but the marks of the students whom they are about."""
        undos = [each for each in new if isinstance(each, Undo)]
        for decision in new:
            for submission in subjects(decision):
                self.class_list.owner(submission).decisions.append(decision)
        for student in {self.class_list.owner(submission) for each in touched for submission in subjects(each)}:
            student.decisions = [each for each in in_force([*student.decisions, *undos]) if subjects(each)]
            self._finals.pop(student.id, None)

    def _forget(self, *cached: str) -> None:
        self._finals.clear()
        for name in cached:
            vars(self).pop(name, None)

    def _stamps_now(self) -> list[object]:
        return [files.stamp(self.parts / part) for part in (REGISTER, DECISIONS, "records")]


def is_of(decisions: Log, register: Register) -> bool:
    named = {submission for decision in decisions.decisions for submission in subjects(decision)}
    return decisions.folder == register.id and named <= {submission.id for submission in register.submissions}


def grader_version(assignment: Assignment, seed: str) -> str:
    return files.digest(assignment.version, seed)[:16]


def record_path(folder: Path, submission: str) -> Path:
    return folder / "records" / f"{submission}.json"


def store_copy(folder: Path, name: str, data: bytes) -> str:
    """Store a copy, and return its name. It is named after its content, so no copy ever replaces another."""
    copy = copy_name(name, data)
    files.write(folder / "copies" / copy, data)
    return copy


def copy_name(name: str, data: bytes) -> str:
    ending = PurePath(name).suffix.lower()
    return hashlib.sha256(data).hexdigest()[:24] + (ending if ending in (".ipynb", ".py", ".pdf") else "")
