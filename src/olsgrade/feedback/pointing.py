"""Points at the places in the student's code where a repair was found. It never gives the edit away."""

from olsgrade.attempts.attempt import Attempt
from olsgrade.diagnosis.edits import Edit
from olsgrade.diagnosis.repair import Repair
from olsgrade.notebook.statements import Statement

MAX_QUOTED = 80
MIN_QUOTED = 12  # a shorter place is hard to find, so its line is quoted too


def sentences(attempt: Attempt, repair: Repair, has_forms: bool) -> list[str]:
    look = f"Look at {_place(attempt, repair.statement, repair.edit)}."
    question = "" if repair.failing else repair.edit.kind.question
    aside = ", leaving aside its form" if has_forms else ""
    if repair.mistake_left:
        return [f"{look} {question}", f"With that put right, one mistake is left. {repair.mistake_left.hint}"]
    if second := repair.second_edit:
        return [
            f"{look} {question}",
            f"Look also at {_place(attempt, repair.statement, second)}. {second.kind.question}",
            f"One small edit in each place makes it right on all our cases{aside}.",
        ]
    change = "One small edit there" if repair.is_small else "Working that out in another way"
    effect = "mends most of the cases that fail" if repair.failing else "makes it right on all our cases"
    return [f"{look} {change} {effect}{aside}. {question}".strip()]


def highlight(attempt: Attempt, repair: Repair) -> tuple[int, int] | None:
    start = attempt.listing.rfind(repair.statement.source)
    return (start + repair.edit.start, start + repair.edit.end) if start >= 0 else None


def _place(attempt: Attempt, statement: Statement, edit: Edit) -> str:
    place = edit.place.split("\n")[0][:MAX_QUOTED]
    number = statement.line + edit.line - 1
    line = attempt.namespace.source_line(statement.cell, number)[:MAX_QUOTED]
    words = f"`{place}` in line {number}"
    if statement.cell != attempt.cell:
        words += f" of cell {statement.cell}"
    return f"{words}, `{line}`" if len(place) < MIN_QUOTED and line != place else words
