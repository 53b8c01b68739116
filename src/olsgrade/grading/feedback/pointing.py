"""Points at the place in a student's code where one small edit, a *repair*, makes it right.

It never gives the edit itself away. An *attempt* is the student's answer to one exercise, as the grader ran it. A
repair changes one top-level `statement`, usually a `def`, from character `edit.start` to `edit.end` of its source.
"""

from olsgrade.common.messages import Message, message
from olsgrade.grading.diagnosis.repair import Repair
from olsgrade.grading.execution.attempt import Attempt

MAX_QUOTED = 80  # characters
MIN_QUOTED = 12  # a shorter piece of code is hard to find, so its whole line is quoted too


def at_the_repair(attempt: Attempt, repair: Repair, has_form_faults: bool) -> Message:
    """Return the sentence "Look at ...", which says where one edit makes the answer right, with any hint for that edit.

    `has_form_faults` says that the result also has the wrong form, such as a column where a vector is wanted. The edit
    does not mend that, so the sentence adds "leaving aside its form".
    """
    aside = Message("said.aside-from-form") if has_form_faults else ""
    hint_key = repair.edit.kind.hint_key  # some kinds of edit have a hint, such as "Does it need brackets?"
    hint = Message(hint_key) if hint_key else ""
    return message("said.one-edit", place=_place_in_words(attempt, repair), aside=aside, question=hint)


def highlight(attempt: Attempt, repair: Repair) -> tuple[int, int] | None:
    """Return where the repair's place starts and ends in `attempt.listing`, the code that the feedback shows.

    Return None if the edited statement is not in that listing.
    """
    statement_start = attempt.listing.rfind(repair.statement.source)  # from the end, where the answer's own cell is
    if statement_start < 0:
        return None
    return statement_start + repair.edit.start, statement_start + repair.edit.end


def _place_in_words(attempt: Attempt, repair: Repair) -> Message:
    """Describe the repair's place, as in "`X @ y` in line 3".

    The cell is named if it is not the answer's own, and the whole line is added if the quoted code is very short.
    """
    statement = repair.statement
    code_at_fault = statement.source[repair.edit.start : repair.edit.end]
    first_line = code_at_fault.split("\n")[0]
    quoted = first_line[:MAX_QUOTED]
    place = message("place.in-line", code=quoted, number=repair.line_in_cell)
    if statement.cell_number != attempt.cell_number:  # both are the numbers of cells
        place = message("place.of-cell", place=place, cell=statement.cell_number)
    whole_line = attempt.namespace.source_line(statement.cell_number, repair.line_in_cell)[:MAX_QUOTED]
    if len(quoted) < MIN_QUOTED and whole_line != quoted:
        place = message("place.quoted", place=place, line=whole_line)
    return place
