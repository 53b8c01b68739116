"""The instructor's corrections to one student: settling their flags, and choosing, moving or removing their versions.

The functions here write nothing, but return the decisions to enter. In all of them, `who` is an id or a name as the
instructor typed it. `number` is a version's number, counted from 1, and None stands for all the student's versions.
"""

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

VIA = "student"  # the command that these decisions are noted as coming through
WITHDRAWAL = ManualMark()  # a mark without points takes back the one before it
NO_EXTRA_CREDIT = None


def resolve(final: FinalMark, scheme: MarkingScheme, drop_old_marks: bool, via: str = "resolve") -> list[AnyDecision]:
    """Return the decisions that let a student's marks stand, and so settle all their dismissible flags.

    A flag is a reason why a person must look before a mark is final, such as an answer that changed after marking.

    - Each flagged mark is entered again, now for the student's present answer. If the answer has changed, the marker's
      comment on the old answer is carried over too. With `drop_old_marks`, each flagged mark is withdrawn instead.
    - A version that the instructor chose stays chosen, even if a later version has come in.
    - A question without any points is left as it is, and still has to be marked.
    """
    student = final.student
    decisions: list[AnyDecision] = []
    for score in final.scores.values():
        if not score.mark or not score.flag:  # only a marker's mark that is in doubt needs a decision
            continue
        if drop_old_marks:
            decisions += entering.mark_with_extra(score, WITHDRAWAL, NO_EXTRA_CREDIT, _instructor(via), scheme)
            continue
        same_mark = ManualMark.from_mark(score.mark)
        decisions += entering.mark_with_extra(score, same_mark, score.mark.extra, _instructor(via), scheme)
        if score.is_stale and score.earlier_comment:  # stale: the answer has changed since it was marked
            decisions += entering.comment(score, score.earlier_comment, _instructor(via))
    if student.has_version_since_choice:  # choosing the same version again settles the flag for the later one
        decisions.append(_choice(student, student.counting_version))
    flags = [flag.identity for flag in final.dismissible_flags]
    if flags:
        decisions.append(Resolution(submission=student.counting_version.id, flags=flags, via=via))
    return decisions


def zero(final: FinalMark, scheme: MarkingScheme) -> list[AnyDecision]:
    """Return the marks that give 0 to each question that has no points yet, as for a file that cannot be graded."""
    decisions: list[AnyDecision] = []
    for score in final.scores.values():
        if score.points is None:
            zero_points = ManualMark(points=0)
            decisions += entering.mark_with_extra(score, zero_points, NO_EXTRA_CREDIT, _instructor("resolve"), scheme)
    return decisions


def choose(class_list: ClassList, who: str, number: int) -> list[AnyDecision]:
    """Return the decision that lets this version of a student's work count, even if it had been removed."""
    student, [chosen] = _student_and_versions(class_list, who, number)
    return [_choice(student, chosen)]


def remove(class_list: ClassList, who: str, number: int | None) -> list[AnyDecision]:
    """Return the decision that stops one version, or all of a student's work, from counting."""
    _, versions = _student_and_versions(class_list, who, number)
    return [Removal(submissions=[version.id for version in versions], via=VIA)]


def rename(class_list: ClassList, who: str, number: int | None, new_id: str) -> list[AnyDecision]:
    """Return the decisions that give one version, or all of a student's work, a new id.

    Raises UserError if someone has that id, in upper or lower case. A student who is renamed as a whole gives up their
    own id, so `lee` can become `Lee`. There is nothing to decide if the versions have exactly that id already.
    """
    if _is_moved_already(class_list, who, number, new_id):
        return []
    student, versions = _student_and_versions(class_list, who, number)
    for holder in class_list.students_by_id.values():
        gives_up_the_id = holder is student and versions == student.versions_with_removed  # all their submissions move
        if ids.folded(holder.id) == ids.folded(new_id) and not gives_up_the_id:
            raise UserError(
                f"There is already a student {holder.id}. Choose another id, or merge the two (--merge-into)."
            )
    return _move(class_list, student, versions, new_id)


def merge(class_list: ClassList, who: str, number: int | None, into: str) -> list[AnyDecision]:
    """Return the decisions that give one version, or all of a student's work, to the existing student `into`."""
    target_id = class_list.student(into, removed_too=True).id
    if _is_moved_already(class_list, who, number, target_id):
        return []
    student, versions = _student_and_versions(class_list, who, number)
    return _move(class_list, student, versions, target_id)


def _instructor(via: str) -> MarkSource:
    """Return a `MarkSource` for the instructor, who sees every mark and so can overrule any.

    Call this anew for each decision, because the `MarkSource` carries the decision's unique id.
    """
    return MarkSource(via, saw=lambda _earlier_decision: True)


def _choice(student: Student, chosen: Submission) -> VersionChoice:
    """Return the decision that this version counts. If all the student's versions were removed, all come back."""
    versions = student.versions or student.versions_with_removed  # the first is empty if all were removed
    among = {version.id for version in (chosen, *versions)}  # a removed version comes back by being listed here
    return VersionChoice(submission=chosen.id, among=sorted(among), via=VIA)


def _move(class_list: ClassList, student: Student, versions: list[Submission], new_id: str) -> list[AnyDecision]:
    """Return the decisions that give these versions of a student to another id.

    Marks and comments belong to the versions, and so go along by themselves. An extension belongs to the id, so it is
    moved here if all the student's work moves. If the new id has an extension too, it keeps the longer of the two.
    """
    submission_ids = [version.id for version in versions]
    decisions: list[AnyDecision] = [Reassignment(submissions=submission_ids, student=new_id, via=VIA)]
    all_work_moves = versions == student.versions_with_removed
    if student.extension and all_work_moves:
        days = max(student.extension, _extension_of(class_list, new_id))
        decisions.append(Extension(student=student.id, days=0, via=VIA))  # takes it away from the old id
        decisions.append(Extension(student=new_id, days=days, via=VIA))
    return decisions


def _extension_of(class_list: ClassList, student_id: str) -> float:
    """Return the days of extension that an id has now, also if nobody has that id yet."""
    # `extended_by` finds the student or roster row that an id stands for, but takes the id only inside an `Extension`.
    dummy_extension = Extension(student=student_id, days=0)
    holder = class_list.extended_by(dummy_extension)
    # There is no holder if the id fits nobody, or several people. An extension for such an id is kept as unclaimed.
    return holder.extension if holder else class_list.unclaimed_extensions.get(student_id, 0)


def _is_moved_already(class_list: ClassList, who: str, number: int | None, new_id: str) -> bool:
    """Tell whether these versions have the new id already, as when a command that was broken off is run again."""
    return all(class_list.owner_ids[version.id] == new_id for version in _versions_meant(class_list, who, number))


def _student_and_versions(class_list: ClassList, who: str, number: int | None) -> tuple[Student, list[Submission]]:
    """Return the student and the versions that the instructor means. Raises UserError if one was given away since."""
    student = class_list.student(who, removed_too=True)
    versions = _versions_meant(class_list, who, number)
    # Only a version that was asked for by number can be someone else's by now, and it is then the only one in the list.
    if versions[0] not in student.versions_with_removed:
        raise UserError(f"Version {number} of {who} was given to {class_list.owner_ids[versions[0].id]}.")
    return student, versions


def _versions_meant(class_list: ClassList, who: str, number: int | None) -> list[Submission]:
    """Return the version with this number, or all the student's versions if it is None. Removed ones are included.

    A version keeps its number after it is moved to another student. So if lee's version 2 was moved to kim, `who="lee"`
    with `number=2` still returns that version. Raises UserError if there is no such number.
    """
    if number is None:
        return class_list.student(who, removed_too=True).versions_with_removed
    # Try `who` as an exact id first. If all of lee's work was moved to kim, `student("lee")` would give kim's versions.
    ever_held = (
        class_list.submissions_ever_by_id.get(who) or class_list.student(who, removed_too=True).versions_ever_held
    )
    if not 1 <= number <= len(ever_held):
        raise UserError(f"{who} has no version {number}. The last is {len(ever_held)}.")
    return [ever_held[number - 1]]
