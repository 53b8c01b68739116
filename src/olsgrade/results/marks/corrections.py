"""The decisions that put a student right: settling flags, and choosing, moving or removing their versions."""

from olsgrade.common.errors import UserError
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.decisions.on_class import Extension, Reassignment, Removal, VersionChoice
from olsgrade.results.decisions.on_marks import Resolution
from olsgrade.results.marks import entering
from olsgrade.results.marks.entering import ManualMark, MarkSource
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.people import ids
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.student import Student
from olsgrade.results.people.submissions import Submission

VIA = "student"


def resolve(final: FinalMark, scheme: MarkingScheme, drop_old_marks: bool, via: str = "resolve") -> list[AnyDecision]:
    """Let the student's marks stand. What has no score at all goes on needing one."""
    student = final.student
    decisions: list[AnyDecision] = []
    for score in final.scores.values():
        if score.mark and score.flag:
            given, extra = (
                (ManualMark(), None) if drop_old_marks else (ManualMark.from_mark(score.mark), score.mark.extra)
            )
            decisions += entering.mark_with_extra(score, given, extra, MarkSource(via, saw=lambda _: True), scheme)
            if score.is_stale and score.earlier_comment and not drop_old_marks:
                decisions += entering.comment(score, score.earlier_comment, MarkSource(via, saw=lambda _: True))
    if student.has_news:
        decisions.append(_choice(student, student.current))
    if final.dismissible_flags:
        flags = [flag.identity for flag in final.dismissible_flags]
        decisions.append(Resolution(submission=student.current.id, flags=flags, via=via))
    return decisions


def zero(final: FinalMark, scheme: MarkingScheme) -> list[AnyDecision]:
    """0 for each question that has no points, as for a file that cannot be graded."""
    decisions: list[AnyDecision] = []
    for score in (each for each in final.scores.values() if each.points is None):
        decisions += entering.mark_with_extra(
            score, ManualMark(points=0), None, MarkSource("resolve", lambda _: True), scheme
        )
    return decisions


def choose(class_list: ClassList, who: str, number: int) -> list[AnyDecision]:
    student, (version,) = _still_theirs(class_list, who, number)
    return [_choice(student, version)]


def remove(class_list: ClassList, who: str, number: int | None) -> list[AnyDecision]:
    _, versions = _still_theirs(class_list, who, number)
    return [Removal(submissions=[each.id for each in versions], via=VIA)]


def rename(class_list: ClassList, who: str, number: int | None, name: str) -> list[AnyDecision]:
    if _is_done(class_list, who, number, name):
        return []
    student, versions = _still_theirs(class_list, who, number)
    staying = [each for each in class_list.everyone.values() if each is not student or versions != student.history]
    if taken := [each.id for each in staying if ids.folded(each.id) == ids.folded(name)]:
        raise UserError(f"There is already a student {taken[0]}. Choose another id, or merge the two (--merge-into).")
    return _move(class_list, student, versions, name)


def merge(class_list: ClassList, who: str, number: int | None, into: str) -> list[AnyDecision]:
    name = class_list.student(into, removed_too=True).id
    return (
        []
        if _is_done(class_list, who, number, name)
        else _move(class_list, *_still_theirs(class_list, who, number), name)
    )


def _choice(student: Student, version: Submission) -> VersionChoice:
    among = {version.id, *(each.id for each in student.versions or student.history)}
    return VersionChoice(submission=version.id, among=sorted(among), via=VIA)


def _move(class_list: ClassList, student: Student, versions: list[Submission], name: str) -> list[AnyDecision]:
    """Marks and comments belong to the versions, and so go along. An extension belongs to the id."""
    decisions: list[AnyDecision] = [Reassignment(submissions=[each.id for each in versions], student=name, via=VIA)]
    if student.extension and versions == student.history:
        target = class_list.extended_by(Extension(student=name, days=0))
        days = max(student.extension, target.extension if target else class_list.unclaimed.get(name, 0))
        decisions.append(Extension(student=student.id, days=0, via=VIA))
        decisions.append(Extension(student=name, days=days, via=VIA))
    return decisions


def _is_done(class_list: ClassList, who: str, number: int | None, name: str) -> bool:
    """So a command that was broken off can be run again."""
    return all(class_list.owners[each.id] == name for each in _named(class_list, who, number))


def _still_theirs(class_list: ClassList, who: str, number: int | None) -> tuple[Student, list[Submission]]:
    student, versions = class_list.student(who, removed_too=True), _named(class_list, who, number)
    if versions[0] not in student.history:
        raise UserError(f"Version {number} of {who} was given to {class_list.owners[versions[0].id]}.")
    return student, versions


def _named(class_list: ClassList, who: str, number: int | None) -> list[Submission]:
    if number is None:
        return class_list.student(who, removed_too=True).history
    numbered = class_list.numbered.get(who) or class_list.student(who, removed_too=True).numbered
    if not 1 <= number <= len(numbered):
        raise UserError(f"{who} has no version {number}. The last is {len(numbered)}.")
    return [numbered[number - 1]]
