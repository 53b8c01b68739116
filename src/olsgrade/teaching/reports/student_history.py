"""One student's versions, and all that was decided about them."""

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
    yield student.label
    for version in student.numbered:
        yield from _version(folder, student, version)
    yield from decided(folder, student)


def decided(folder: ResultsFolder, student: Student) -> Iterator[Message]:
    numbers = {version.id: str(student.number(version)) for version in student.history}
    extensions = (each for each in folder.decisions if isinstance(each, Extension))
    theirs = [each for each in extensions if folder.class_list.extended_by(each) is student]
    for decision in sorted([*student.decisions, *theirs], key=lambda each: each.at):
        versions = [numbers[each] for each in subjects(decision) if each in numbers]
        what = message("history.on", versions=versions, what=_what(decision)) if versions else _what(decision)
        yield message("history.decision", time=local_time(decision.at), by=decision.by, via=decision.via, what=what)


def _version(folder: ResultsFolder, student: Student, version: Submission) -> Iterator[Message]:
    if version not in student.history:
        yield message(
            "history.moved-away", number=student.number(version), student=folder.class_list.owners[version.id]
        )
        return
    is_removed = version not in student.versions
    key = "history.removed" if is_removed else "history.counts" if version is student.current else "history.version"
    yield message(key, number=student.number(version))
    listed = student.uploads.get(version.id)
    if submitted := listed.upload.time if listed else version.origin.submitted:
        yield message("history.handed-in", time=submitted.isoformat(" ", "seconds"))
    if version.places:
        yield message("history.taken-in", time=local_time(version.arrived), place=version.places[0])
    if record := folder.record(version):
        scores = [each.score for each in record.findings.exercises if each.score is not None]
        yield message("history.points", points=number(sum(scores)), count=len(scores))
    for file in version.files:
        if file.problem:
            yield message("history.problem", file=file.name, problem=file.problem)
        else:
            yield message("history.copy", file=file.name, copy=str(folder.path / "copies" / file.copy))


def _what(decision: Decision) -> Message:
    match decision:
        case Mark(ticks=tuple()):
            return message("decided.ticks", question=decision.question, points=number(decision.points))
        case Mark(withdraws=True):
            return message("decided.no-mark", question=decision.question)
        case Mark(extra=float() | int() as extra):
            return message("decided.extra", question=decision.question, points=number(decision.points), extra=extra)
        case Mark():
            return message("decided.mark", question=decision.question, points=number(decision.points))
        case Comment():
            return message("decided.comment", question=decision.question, text=repr(decision.text))
        case Resolution():
            about = [subject for _, subject in decision.flags if subject]
            return message("decided.settled-on", subjects=about) if about else Message("decided.settled")
        case Extension():
            return message("decided.extension", days=decision.days)
        case DaysLate():
            return Message("decided.no-days") if decision.days is None else message("decided.days", days=decision.days)
        case VersionChoice():
            return Message("decided.chosen")
        case Reassignment():
            return message("decided.moved", student=decision.student)
    return Message("decided.removed")
