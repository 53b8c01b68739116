"""The decisions that put a student right: settling doubts, and choosing, moving or removing their versions."""

from olsgrade.decisions.log import AnyDecision
from olsgrade.decisions.on_class import Choice, Extension, Move, Removal
from olsgrade.decisions.on_marks import Settlement
from olsgrade.errors import UserError
from olsgrade.marks.final import Final
from olsgrade.people import ids
from olsgrade.people.roll import Roll, Student
from olsgrade.people.submissions import Submission


def resolve(final: Final, drop_old_marks: bool, via: str = "resolve") -> list[AnyDecision]:
    """Let the student's marks stand. What has no score at all goes on needing one."""
    student = final.student
    decisions: list[AnyDecision] = []
    for score in final.scores.values():
        if score.mark and score.doubt:
            kept = score.marked(score.mark.points, via, score.mark.extra)
            decisions.append(score.marked(None, via) if drop_old_marks else kept)
    if student.has_news:
        decisions += choose(student, student.number(student.current))
    if final.doubts:
        causes = [doubt.cause for doubt in final.doubts]
        decisions.append(Settlement(submission=student.current.id, causes=causes, via=via))
    return decisions


def choose(student: Student, number: int) -> list[AnyDecision]:
    (version,) = _versions(student, number)
    among = {version.id, *(each.id for each in student.versions or student.history)}
    return [Choice(submission=version.id, among=sorted(among), via="student")]


def remove(student: Student, number: int | None) -> list[AnyDecision]:
    return [Removal(submissions=[each.id for each in _versions(student, number)], via="student")]


def rename(roll: Roll, student: Student, number: int | None, name: str) -> list[AnyDecision]:
    staying = [each for each in roll.everyone.values() if each is not student or not _is_all(student, number)]
    if taken := [each.id for each in staying if ids.folded(each.id) == ids.folded(name)]:
        raise UserError(f"There is already a student {taken[0]}. Choose another id, or use --merge-into.")
    return _move(roll, student, number, name)


def merge(roll: Roll, student: Student, number: int | None, into: str) -> list[AnyDecision]:
    target = roll.find(into, removed_too=True)
    if target is student:
        raise UserError("Name two different students to merge.")
    return _move(roll, student, number, target.id)


def _move(roll: Roll, student: Student, number: int | None, name: str) -> list[AnyDecision]:
    """Marks and comments belong to the versions, and so go along. An extension belongs to the id."""
    moved = [each.id for each in _versions(student, number)]
    decisions: list[AnyDecision] = [Move(submissions=moved, student=name, via="student")]
    if student.extension and name != student.id and _is_all(student, number):
        target = roll.holder(name)
        days = max(student.extension, target.extension if target else roll.unclaimed.get(name, 0))
        decisions.append(Extension(student=student.id, days=0, via="student"))
        decisions.append(Extension(student=name, days=days, via="student"))
    return decisions


def _is_all(student: Student, number: int | None) -> bool:
    return _versions(student, number) == student.history


def _versions(student: Student, number: int | None) -> list[Submission]:
    if number is None:
        return student.history
    if not 1 <= number <= len(student.history):
        raise UserError(f"{student.id} has no version {number}. The last is {len(student.history)}.")
    return [student.history[number - 1]]
