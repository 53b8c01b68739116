"""One student's versions, and all that was decided about them."""

import datetime
from collections.abc import Iterator

from olsgrade.decisions.base import Decision
from olsgrade.decisions.log import subjects
from olsgrade.decisions.on_class import Choice, DaysLate, Extension, Move
from olsgrade.decisions.on_marks import Comment, Mark, Settlement
from olsgrade.people.roll import Student
from olsgrade.people.submissions import Submission
from olsgrade.report.table import number
from olsgrade.results.folder import Folder


def lines(folder: Folder, student: Student) -> Iterator[str]:
    yield f"{student.id} {student.name}".strip()
    for version in student.history:
        yield from _version(folder, student, version)
    numbers = {version.id: str(student.number(version)) for version in student.history}
    extensions = [each for each in folder.decisions if isinstance(each, Extension)]
    extensions = [each for each in extensions if folder.roll.holder(each.student, each.at) is student]
    for decision in sorted([*student.decisions, *extensions], key=lambda each: each.at):
        versions = ", ".join(numbers[each] for each in subjects(decision) if each in numbers)
        about = f"version {versions}: " if versions else ""
        yield f"{_time(decision.at)} {decision.by}, through {decision.via}: {about}{_in_words(decision)}"


def _version(folder: Folder, student: Student, version: Submission) -> Iterator[str]:
    state = " (removed)" if version not in student.versions else " (counts)" if version is student.current else ""
    yield f"Version {student.number(version)}{state}"
    listed = student.uploads.get(version.id)
    if submitted := listed.upload.time if listed else version.origin.submitted:
        yield f"  handed in {submitted.isoformat(' ', 'seconds')}"
    if version.places:
        yield f"  taken in {_time(version.arrived)} from {version.places[0]}"
    if record := folder.record(version):
        scores = [each.score for each in record.findings.exercises if each.score is not None]
        yield f"  {number(sum(scores))} points on {len(scores)} graded exercises"
    for file in version.files:
        copy = folder.path / "copies" / file.copy
        yield f"  {file.name} {file.problem}" if file.problem else f"  {file.name} is kept as {copy}"


def _in_words(decision: Decision) -> str:
    match decision:
        case Mark(aside=True):
            return f"{decision.question} {number(decision.points) or 'withdrawn'}, as a second opinion"
        case Comment(aside=True):
            return f"a second comment on {decision.question}, not shown: {decision.text!r}"
        case Mark(ticks=tuple()):
            return f"{decision.question} {number(decision.points)}, by the rubric as it was then"
        case Mark(withdraws=True):
            return f"the mark on {decision.question} withdrawn"
        case Mark():
            extra = f" with {decision.extra:g} extra" if decision.extra else ""
            return f"{decision.question} {number(decision.points) or 'automatic'}{extra}"
        case Comment():
            return f"comment on {decision.question}: {decision.text!r}"
        case Settlement():
            return f"let stand: {' '.join(decision.causes)}"
        case Extension():
            return f"an extension of {decision.days:g} days"
        case DaysLate():
            return "the days late withdrawn" if decision.days is None else f"{decision.days:g} days late"
        case Choice():
            return "chosen"
        case Move():
            return f"given to {decision.student}"
    return "removed"


def _time(time: datetime.datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"
