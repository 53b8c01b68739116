"""A student's final mark: a pure function of their record and the decisions about them."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.decisions.on_class import Deadline
from olsgrade.decisions.on_marks import Settlement
from olsgrade.errors import DamagedError
from olsgrade.grading.findings import Doubt
from olsgrade.marks.records import Record
from olsgrade.marks.scores import Score, scores
from olsgrade.notebook.lesson import Lesson
from olsgrade.people import lateness
from olsgrade.people.roll import Student
from olsgrade.results.folder import Folder


@dataclass(frozen=True)
class Final:
    student: Student
    scores: dict[str, Score]  # by exercise and by written question
    total: float | None  # before any penalty; None while an exercise is not graded
    max_score: float
    unmarked: list[str]  # written answers that await marking
    doubts: list[Doubt]
    notes: list[str]  # for the instructor
    mistakes: dict[str, str]
    is_blank: bool
    submitted: datetime.datetime | None
    days_late: int | None  # None where the time or the deadline is unknown
    penalty: float
    is_marked_late: bool = False  # by the LMS

    @property
    def status(self) -> str:
        return "attention" if self.doubts else "ok"

    @property
    def points(self) -> float | None:
        """None until everything is marked and no doubt is left."""
        if self.total is None or self.doubts or self.unmarked:
            return None
        return max(self.total - self.penalty, 0)


def finals(folder: Folder) -> Iterator[tuple[Record, Final]]:
    """One student at a time, since records hold pictures."""
    return (final_in(folder, student) for student in folder.roll.students)


def final_in(folder: Folder, student: Student) -> tuple[Record, Final]:
    record = folder.record(student.current)
    if record is None:
        raise DamagedError(f"{student.id} has no record. Run `olsgrade grade` on this folder.")
    return record, final(folder, student, record)


def final(folder: Folder, student: Student, record: Record) -> Final:
    lesson, edition, deadline = folder.lesson, folder.register.edition, folder.roll.deadline
    found = scores(lesson.points, folder.scheme, student, record)
    points = {name: score.points for name, score in found.items()}
    complete = all(points[name] is not None for name in lesson.exercises)
    max_score = sum(lesson.points.values())
    timing = lateness.timing(student)
    days_late = lateness.days_of(student, deadline)
    doubts = [*_about_the_student(student, deadline), *_about_the_work(lesson, edition, student, record, found)]
    if timing.is_marked_late and days_late is None and deadline.daily_cost:
        doubts.append(lateness.DAYS_UNKNOWN)
    return Final(
        student=student,
        scores=found,
        total=sum(filter(None, points.values())) if complete else None,
        max_score=max_score,
        unmarked=[name for name in lesson.written if points[name] is None],
        doubts=list({doubt.cause: doubt for doubt in doubts}.values()),
        notes=[*record.findings.notes, *_notes(student, found)],
        mistakes={each.name: each.mistake for each in record.findings.exercises if each.mistake},
        is_blank=record.findings.is_blank,
        submitted=timing.submitted,
        days_late=days_late,
        penalty=(days_late or 0) * deadline.daily_cost * max_score,
        is_marked_late=timing.is_marked_late,
    )


def namesake_doubt(student: Student) -> Doubt:
    cause = f"Other work came in under the same name, and is kept as {', '.join(student.namesakes)}."
    step = "For one student use `olsgrade student --merge-into`. For two, use `--rename`, or `olsgrade resolve`."
    return Doubt(cause, step)


def _settled(student: Student, submission: str | None = None) -> set[str]:
    settlements = (each for each in student.decisions if isinstance(each, Settlement))
    return {cause for each in settlements if submission in (None, each.submission) for cause in each.causes}


def _about_the_student(student: Student, deadline: Deadline) -> Iterator[Doubt]:
    """No mark settles these."""
    if student.namesakes and namesake_doubt(student).cause not in _settled(student):
        yield namesake_doubt(student)
    if student.has_news:
        latest, current = student.number(student.latest), student.number(student.current)
        cause = f"Version {latest} came in after version {current} was chosen."
        yield Doubt(cause, "Choose again with `olsgrade student --choose`, or keep the choice with `olsgrade resolve`.")
    settled = _settled(student, student.current.id)
    doubts = [*student.current.doubts, *lateness.doubts(student, deadline)]
    yield from (doubt for doubt in doubts if doubt.cause not in settled)


def _about_the_work(
    lesson: Lesson, edition: str, student: Student, record: Record, found: dict[str, Score]
) -> Iterator[Doubt]:
    """What could not be graded needs a mark. Anything else can also be let stand."""
    settled = _settled(student, record.submission)
    if record.file:
        yield from (doubt for doubt in record.findings.doubts if doubt.cause not in settled)
    elif not all(found[name].is_by_hand for name in lesson.exercises):
        yield from record.findings.doubts
    for name, doubt in record.findings.exercise_doubts.items():
        was_let_stand = doubt.cause in settled and record.automatic()[name] is not None
        if name in found and not (found[name].is_by_hand or was_let_stand):
            yield doubt
    yield from filter(None, (score.doubt for score in found.values()))
    if record.file and record.edition != edition:
        yield Doubt("It was graded before the suites changed.", "Run `olsgrade grade` again.")


def _notes(student: Student, found: dict[str, Score]) -> Iterator[str]:
    if len(student.versions) > 1:
        yield f"Version {student.number(student.current)} of {len(student.history)} counts."
    if len(student.members) > 1:
        yield f"The mark goes to {'; '.join(member.name or member.id for member in student.members)}."
    if lateness.timing(student).version is not student.current:
        yield "It has no time of its own, so that of the version before it is used."
    for name, score in found.items():
        if score.old_comment:
            yield f"A comment on an earlier answer to {name} is not shown."
