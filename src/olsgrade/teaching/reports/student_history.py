"""Describes the versions that one student handed in, and all that was decided about them.

A version is one of a student's submissions. The instructor may have removed it, or given it to another student. It then
keeps its number, and so is still listed.
"""

from collections.abc import Iterator

from olsgrade.common.messages import Message, Words, message
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.log import subjects
from olsgrade.results.decisions.on_class import DaysLate, Extension, Reassignment, VersionChoice
from olsgrade.results.decisions.on_marks import Comment, Mark, Resolution
from olsgrade.results.people.student import Student
from olsgrade.results.people.submissions import Submission
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports.grades_csv import local_time, number


def describe(folder: ResultsFolder, student: Student) -> Iterator[Words]:
    """Yield the student's id and name, the lines about each of their versions, and then a line for each decision."""
    yield student.label
    for version in student.versions_ever_held:
        yield from _describe_version(folder, student, version)
    yield from decided(folder, student)


def decided(folder: ResultsFolder, student: Student) -> Iterator[Message]:
    """Yield a line for each decision about the student, oldest first: when, by whom, what, and on which versions."""
    version_numbers = {version.id: str(student.number(version)) for version in student.versions_with_removed}
    # An extension belongs to an id and not to a version, so it is not among the student's own decisions.
    all_extensions = (decision for decision in folder.decisions if isinstance(decision, Extension))
    extensions = [extension for extension in all_extensions if folder.class_list.extended_by(extension) is student]
    for decision in sorted([*student.decisions, *extensions], key=lambda decision: decision.at):
        what = _what_was_decided(decision)
        # `subjects` gives the ids of the versions that a decision is about, which may include another student's.
        versions = [version_numbers[version_id] for version_id in subjects(decision) if version_id in version_numbers]
        if versions:
            what = message("history.on", versions=versions, what=what)
        yield message("history.decision", time=local_time(decision.at), by=decision.by, via=decision.via, what=what)


def _describe_version(folder: ResultsFolder, student: Student, version: Submission) -> Iterator[Message]:
    """Yield lines that say whether a version counts, when it came, its automatic points, and where its files are.

    A version that was given to another student gets just one line, which names that student.
    """
    version_number = student.number(version)
    if version not in student.versions_with_removed:  # it was given to another student
        yield message("history.moved-away", number=version_number, student=folder.class_list.owner_ids[version.id])
        return
    if version not in student.versions:
        key = "history.removed"
    elif version is student.counting_version:
        key = "history.counts"
    else:
        key = "history.version"
    yield message(key, number=version_number)

    in_the_sheet = student.sheet_times.get(version.id)  # what the LMS's grade sheet says about this version
    submitted = in_the_sheet.status.time if in_the_sheet else version.origin.submitted
    if submitted:
        yield message("history.handed-in", time=submitted.isoformat(" ", "seconds"))
    if version.places:  # where the files were found. An early release of olsgrade did not note that
        absolute_path = version.places[0]  # `places[1]` is the same location as a relative path
        yield message("history.taken-in", time=local_time(version.arrived), place=absolute_path)
    if record := folder.record(version):
        scores = [result.score for result in record.findings.exercises if result.score is not None]
        yield message("history.points", points=number(sum(scores)), count=len(scores))
    for file in version.files:
        if file.problem:  # why it could not be read, in which case we have no copy
            yield message("history.problem", file=file.name, problem=file.problem)
        else:
            yield message("history.copy", file=file.name, copy=str(folder.path / "copies" / file.copy_name))


def _what_was_decided(decision: Decision) -> Message:
    """Return a few words that say what a decision about one student was."""
    match decision:
        case Mark():
            return _describe_mark(decision)
        case Comment():
            return message("decided.comment", question=decision.question, text=repr(decision.text))
        case Resolution():  # the instructor settled these flags. A flag may have a subject, such as a question
            flag_subjects = [subject for _key, subject in decision.flags if subject]
            if flag_subjects:
                return message("decided.settled-on", subjects=flag_subjects)
            return Message("decided.settled")
        case Extension():
            return message("decided.extension", days=decision.days)
        case DaysLate():
            return Message("decided.no-days") if decision.days is None else message("decided.days", days=decision.days)
        case VersionChoice():
            return Message("decided.chosen")
        case Reassignment():
            return message("decided.moved", student=decision.student)
    return Message("decided.removed")  # a removal is the only other decision about a student


def _describe_mark(mark: Mark) -> Message:
    """Return a few words for a mark: given by the rubric, taken back, given with extra points, or just given."""
    points = number(mark.points)
    if mark.ticks is not None:  # the rubric's items that were ticked, which may be none
        return message("decided.ticks", question=mark.question, points=points)
    if mark.withdraws:
        return message("decided.no-mark", question=mark.question)
    if mark.extra is not None:
        return message("decided.extra", question=mark.question, points=points, extra=mark.extra)
    return message("decided.mark", question=mark.question, points=points)
