"""Tells by its headings whose sheet a file is."""

from pathlib import Path

from olsgrade import tables
from olsgrade.errors import UserError
from olsgrade.lms.blackboard import Blackboard
from olsgrade.lms.brightspace import Brightspace
from olsgrade.lms.canvas import Canvas
from olsgrade.lms.moodle import PARTICIPANT, Moodle
from olsgrade.lms.own_list import OwnList
from olsgrade.lms.sheet import GradeSheet, Sheet

GRADE_SHEETS: list[type[GradeSheet]] = [Canvas, Brightspace, Blackboard, Moodle]
KINDS: list[type[Sheet]] = [*GRADE_SHEETS, OwnList]
LMS_NAMES = {kind.lms for kind in GRADE_SHEETS}


def read(path: Path, sources: set[str]) -> Sheet:
    """`sources` are the LMSs that the work came from. Moodle's sheet may be in a language that we do not know."""
    if table := tables.read(path, lambda row: any(kind.is_header(row) for kind in KINDS)):
        sheet = next(kind for kind in KINDS if kind.is_header(table.header))(path, table)
        if sheet.lms and sources and sheet.lms not in sources:
            raise UserError(f"{path} is {sheet.lms}'s sheet, but the work came from {' and '.join(sorted(sources))}.")
        return sheet
    if "Moodle" in sources:
        table = tables.read(path, lambda row: sum(map(bool, row)) > 2)
        if table and table.rows and all(PARTICIPANT.fullmatch(row[0].strip()) for row in table.rows):
            return Moodle(path, table)
    raise UserError(
        f"{path} has no headings that we know. Use the sheet as Canvas, Moodle, Blackboard or Brightspace exports it. "
        "A list of your own needs the column student, and name, email or team."
    )
