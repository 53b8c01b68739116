"""Points at the places in the student's code where a repair was found. It never gives the edit away."""

from olsgrade.common.messages import Message, message
from olsgrade.grading.diagnosis.edits.all_edits import Edit
from olsgrade.grading.diagnosis.repair import Repair
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.notebook.statements import Statement

MAX_QUOTED = 80
MIN_QUOTED = 12  # a shorter place is hard to find, so its line is quoted too


def at_the_repair(attempt: Attempt, repair: Repair, has_forms: bool) -> Message:
    place = _place(attempt, repair.statement, repair.edit)
    aside = Message("said.aside-from-form") if has_forms else ""
    key = repair.edit.kind.question
    return message("said.one-edit", place=place, aside=aside, question=Message(key) if key else "")


def highlight(attempt: Attempt, repair: Repair) -> tuple[int, int] | None:
    start = attempt.listing.rfind(repair.statement.source)
    return (start + repair.edit.start, start + repair.edit.end) if start >= 0 else None


def _place(attempt: Attempt, statement: Statement, edit: Edit) -> Message:
    place = edit.place.split("\n")[0][:MAX_QUOTED]
    number = statement.line + edit.line - 1
    line = attempt.namespace.source_line(statement.cell, number)[:MAX_QUOTED]
    words = message("place.in-line", code=place, number=number)
    if statement.cell != attempt.cell:
        words = message("place.of-cell", place=words, cell=statement.cell)
    return message("place.quoted", place=words, line=line) if len(place) < MIN_QUOTED and line != place else words
