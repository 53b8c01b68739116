"""Final marks: the gradebook's scores, what still needs a human, and the price of lateness."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from olsgrade.results import autograded
from olsgrade.results.folder import Folder
from olsgrade.results.gradebook import Entry, opened
from olsgrade.intake.origin import Origin
from olsgrade.results.records import Record, Settings
from olsgrade.errors import UserError
from olsgrade.notebook.lesson import Lesson

STUDENTS_PER_TRANSACTION = 50


@dataclass(frozen=True)
class Mark:
    origin: Origin
    scores: dict[str, float | None]  # by exercise and by written question
    by_hand: set[str]
    comments: dict[str, str]
    max_score: float
    score: float | None  # before any penalty; None while an exercise is not graded
    unmarked: list[str]  # written answers that await marking
    reasons: list[str]  # why the instructor must look
    notes: list[str]
    mistakes: dict[str, str]
    days_late: int | None  # None where the time or the deadline is unknown
    penalty: float

    @property
    def status(self) -> str:
        return "attention" if self.reasons else "ok"

    @property
    def final(self) -> float | None:
        if self.score is None or self.reasons or self.unmarked:
            return None
        return max(self.score - self.penalty, 0)


def marks(folder: Folder) -> Iterator[tuple[Record, Mark]]:
    """Enter any new results in the gradebook, then read every student's mark from it."""
    lesson, settings, books = folder.lesson(), folder.settings, folder.books
    with opened(books, lesson) as gradebook:
        before = gradebook.entries()
        for count, record in enumerate(folder.records(), 1):
            entered = gradebook.enter(record, before.get(record.origin.key))
            if entered or not autograded.path(books, lesson.name, record.origin.key).exists():
                autograded.write(books, lesson, record)
            if count % STUDENTS_PER_TRANSACTION == 0:
                gradebook.commit()
        entries, due = gradebook.entries(), gradebook.due
    for record in folder.records():
        yield record, _mark(lesson, settings, record, entries[record.origin.key], due)


def resolve(folder: Folder, student: str, drop_old_marks: bool) -> None:
    with opened(folder.books, folder.lesson()) as gradebook:
        if (entry := gradebook.entries().get(Origin(student).key)) is None:
            raise UserError(f"{folder.path} has no student {student!r}. The ids are in its grades.csv.")
        gradebook.resolve(entry, drop_old_marks)


def days_late(
    submitted: datetime.datetime, due: datetime.datetime, extension: datetime.timedelta | None, zone: ZoneInfo
) -> int:
    """Days begun after the deadline, by the wall clock, so that a change to summer time costs nobody a day."""
    submitted = submitted.astimezone(zone) if submitted.tzinfo else submitted.replace(tzinfo=zone)
    overdue = submitted - due.astimezone(zone) - (extension or datetime.timedelta())
    return max(0, math.ceil(overdue / datetime.timedelta(days=1)))


def _mark(lesson: Lesson, settings: Settings, record: Record, entry: Entry, due: datetime.datetime | None) -> Mark:
    points = lesson.points
    scores = {name: entry.grades[name].score for name in points}
    complete = all(scores[name] is not None for name in lesson.exercises)
    late = None
    if due and record.origin.submitted:
        late = days_late(record.origin.submitted, due, entry.extension, ZoneInfo(settings.zone))
    return Mark(
        origin=record.origin,
        scores=scores,
        by_hand={name for name, grade in entry.grades.items() if grade.is_by_hand},
        comments={name: text for name, text in entry.comments.items() if text},
        max_score=sum(points.values()),
        score=sum(filter(None, scores.values())) if complete else None,
        unmarked=[name for name in lesson.written if scores[name] is None],
        reasons=_reasons(settings, record, entry, complete),
        notes=record.findings.notes,
        mistakes={each.name: each.mistake for each in record.findings.exercises if each.mistake},
        days_late=late,
        penalty=(late or 0) * settings.penalty / 100 * sum(points.values()),
    )


def _reasons(settings: Settings, record: Record, entry: Entry, complete: bool) -> list[str]:
    """A doubt is settled by a manual mark, or by `resolve`."""
    findings = record.findings
    unsettled = {
        name
        for name, grade in entry.grades.items()
        if grade.manual is None and (grade.needs_look or grade.auto is None)
    }
    first = entry.grades.get(findings.exercises[0].name)
    doubted = not complete or (record.file and first and first.needs_look)
    reasons = list(findings.attention) if doubted else []
    reasons += [
        f"{each.name}: {each.attention}" for each in findings.exercises if each.attention and each.name in unsettled
    ]
    if stale := sorted(entry.stale):
        reasons.append(f"Manual marks from an older submission still override {', '.join(stale)}.")
    if record.version != settings.version and (record.file or not (reasons or complete)):
        reasons.append("It was graded before the suites changed. Run `olsgrade grade` again.")
    return reasons
