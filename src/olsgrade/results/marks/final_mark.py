"""A student's final mark: a pure function of their record and the decisions about them."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.common import files
from olsgrade.common.flags import Flag, FlagIdentity
from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.findings import Findings, Mistake
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.decisions.on_class import Deadline
from olsgrade.results.decisions.on_marks import Mark, Resolution, standing
from olsgrade.results.marks.held_marks import lower_points
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.records import Record
from olsgrade.results.marks.scores import QuestionScore, said_of, scores
from olsgrade.results.people import lateness
from olsgrade.results.people.student import Student

UNKNOWN = "doubt.unknown"  # one that was stored as a sentence, which is its subject


@dataclass(frozen=True)
class ClassPolicy:
    """What holds for the whole class."""

    lesson: Lesson
    grader_version: str
    scheme: MarkingScheme
    deadline: Deadline


@dataclass(frozen=True, eq=False)
class FinalMark:
    student: Student
    findings: str  # a digest of them
    isolation: str  # empty if there is no record
    scores: dict[str, QuestionScore]  # by question
    total: float | None  # before any penalty; None while the engine owes a score
    max_score: float
    unmarked: list[str]  # answers that await a marker
    dismissible_flags: list[Flag]  # `resolve` settles these
    blocking_flags: list[Flag]
    notes: list[Words]  # for the instructor
    mistakes: dict[str, Mistake]
    lower_points: dict[str, float]  # by question: what a regrade gave, where the points that went out still count
    is_blank: bool
    language: str  # empty if no notebook could be read
    submitted: datetime.datetime | None
    is_marked_late: bool | None  # by the LMS; None if it marks nothing
    days_late: int | None  # None where the time or the deadline is unknown
    penalty: float

    @property
    def has_record(self) -> bool:
        return bool(self.isolation)

    @property
    def flags(self) -> list[Flag]:
        return [*self.blocking_flags, *self.dismissible_flags]

    @property
    def status(self) -> str:
        return "attention" if self.flags else "ok"

    @property
    def points(self) -> float | None:
        """None until everything is marked and no flag is left."""
        if self.total is None or self.flags or self.unmarked:
            return None
        return max(self.total - self.penalty, 0)

    @property
    def automatic_points(self) -> dict[str, float]:
        """By question, for those that have any."""
        return {question: score.automatic for question, score in self.scores.items() if score.automatic}


def final_mark_for(policy: ClassPolicy, student: Student, record: Record) -> FinalMark:
    lesson, deadline, findings = policy.lesson, policy.deadline, record.findings
    found = scores(lesson.points, policy.scheme, student, record)
    points = {name: score.points for name, score in found.items()}
    lacking = [lesson.questions[name] for name in points if points[name] is None]
    unmarked = [question.name for question in lacking if question.kind.is_by_hand]
    max_score = sum(lesson.points.values())
    timing, days_late = lateness.timing(student), lateness.days_of(student, deadline)
    blocking_flags = list(_blocking_flags(policy, record, found))
    if timing.is_marked_late and days_late is None and deadline.daily_cost:
        blocking_flags.append(Flag.with_key("doubt.days-unknown"))
    return FinalMark(
        student=student,
        findings=files.digest(findings),
        isolation=record.isolation,
        scores=found,
        total=sum(filter(None, points.values())) if len(lacking) == len(unmarked) else None,
        max_score=max_score,
        unmarked=unmarked,
        dismissible_flags=list(_dismissible_flags(policy, student, record, found)),
        blocking_flags=blocking_flags,
        notes=[*findings.notes, *_notes(student, found)],
        mistakes={each.name: each.mistake for each in findings.results if each.mistake},
        lower_points=_lower_points(findings, found),
        is_blank=all(each.status == "not attempted" for each in findings.results),
        language=findings.language if findings.file else "",
        submitted=timing.submitted,
        is_marked_late=timing.is_marked_late,
        days_late=days_late,
        penalty=(days_late or 0) * deadline.daily_cost * max_score,
    )


def _lower_points(findings: Findings, found: dict[str, QuestionScore]) -> dict[str, float]:
    """A manual mark takes the place of both the old and the new points."""
    automatic = (result for result in findings.results if result.name in found and not found[result.name].is_by_hand)
    return {result.name: points for result in automatic if (points := lower_points(result)) is not None}


def _blocking_flags(policy: ClassPolicy, record: Record, found: dict[str, QuestionScore]) -> Iterator[Flag]:
    """What could not be graded needs another file or a mark."""
    findings, questions = record.findings, policy.lesson.questions
    is_marked = all(score.is_by_hand for name, score in found.items() if not questions[name].kind.is_by_hand)
    if not findings.file and not (is_marked and record.isolation):
        yield from findings.flags
    for result in findings.results:
        if result.flag and result.score is None and result.name in found and not found[result.name].is_by_hand:
            yield result.flag
    if findings.file and record.grader_version != policy.grader_version:
        yield Flag.with_key("doubt.old-edition")


def _dismissible_flags(
    policy: ClassPolicy, student: Student, record: Record, found: dict[str, QuestionScore]
) -> Iterator[Flag]:
    """The first are settled by a resolution, and the rest by choosing a version or a mark."""
    settlements = [each for each in student.decisions if isinstance(each, Resolution)]
    for_good = {identity for each in settlements for identity in each.flags}
    settled = {identity for each in settlements if each.submission == record.submission for identity in each.flags}
    of_version = [*student.current.flags, *lateness.flags(student, policy.deadline)]
    of_version += _about_the_work(policy, record, found)
    of_version += _lost_settlements(settled, [*of_version, *record.findings.all_flags])
    yield from (flag for flag in _about_the_student(student, found) if flag.identity not in for_good)
    yield from {flag.identity: flag for flag in of_version if flag.identity not in settled}.values()
    if student.has_news:
        latest, current = student.number(student.latest), student.number(student.current)
        yield Flag.with_key("doubt.later-version", latest=latest, current=current)
    yield from filter(None, (score.flag for score in found.values()))


def _about_the_student(student: Student, found: dict[str, QuestionScore]) -> Iterator[Flag]:
    if student.namesakes:
        yield Flag.with_key("doubt.namesakes", ", ".join(student.namesakes))
    if student.claimants:
        yield Flag.with_key("doubt.claimants", "; ".join(student.claimants))
    for former_id in student.former_extensions:
        yield Flag.with_key("doubt.former-extension", former_id, student=student.id)
    for name, said in said_of(student, student.current.id).items():
        if name not in found and standing(each for each in said if isinstance(each, Mark)):
            yield Flag.with_key("doubt.lost-mark", name)


def _about_the_work(policy: ClassPolicy, record: Record, found: dict[str, QuestionScore]) -> Iterator[Flag]:
    if record.findings.file:
        yield from record.findings.flags
    for result in record.findings.results:
        score = found.get(result.name)
        if score is None or score.is_by_hand or result.score is None:
            continue
        if result.flag:
            yield result.flag
        needs_share = score.share is None and result.score < result.max_score
        for mistake in record.former.get(result.name, ()) if needs_share else ():
            if (share := policy.scheme.shares.get((result.name, mistake))) is not None:
                fields = {"question": result.name, "mistake": mistake}
                yield Flag.with_key(
                    "doubt.lost-share", f"{result.name} {mistake}", percent=round(100 * share), **fields
                )


def _lost_settlements(settled: set[FlagIdentity], flags: list[Flag]) -> list[Flag]:
    """There is no telling whether a flag that we knew only as a sentence has gone, or has come back under a key."""
    gone = settled - {flag.identity for flag in flags}
    return [Flag.with_key("doubt.lost-settlement", subject) for key, subject in sorted(gone) if key == UNKNOWN]


def _notes(student: Student, found: dict[str, QuestionScore]) -> Iterator[Message]:
    if len(student.versions) > 1:
        yield message("note.version", number=student.number(student.current), versions=len(student.numbered))
    if len(student.roster_rows) > 1:
        yield message("note.members", members=(roster_row.name or roster_row.id for roster_row in student.roster_rows))
    if lateness.timing(student).version is not student.current:
        yield Message("note.earlier-time")
    for name, score in found.items():
        if score.comments and not score.is_subject_of(score.comments[0]):
            yield message("note.old-comment", name=name)
