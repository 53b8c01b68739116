"""Reads marks and comments from CSV files.

A file does not say what its author saw. We take it that they saw what was there when the file was saved, and that a
cell which repeats an earlier one was left standing, and is no new word.
"""

import datetime
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, listing, message
from olsgrade.results.decisions.base import now
from olsgrade.results.decisions.on_marks import SPREADSHEET, AnswerDecision, Comment, Mark
from olsgrade.results.marks.entering import ManualMark, MarkSource
from olsgrade.results.marks.scores import QuestionScore
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking.changes import Target
from olsgrade.teaching.marking.pending_marks import PendingMarks

TITLES = {
    "student": ("student", "students"),
    "question": ("question", "questions"),
    "points": ("points", "point"),
    "comment": ("comment", "comments", "feedback"),
}
WITHDRAW = "auto"


class Remark(NamedTuple):
    """What one cell says."""

    student: Student
    question: str
    value: ManualMark | str  # a mark, or a comment
    path: Path
    saved: datetime.datetime


Remarks = dict[tuple[str, str, type], Remark]  # by student, question and the type of the value


def enter(pending: PendingMarks, paths: list[Path]) -> list[Message]:
    """Returns what they replace, and what was passed over."""
    remarks: Remarks = {}
    unused = []
    for path in paths:
        table = _table(path)
        unused += _unused_columns(table)
        tables.read_rows(path, table, functools.partial(_add_row, pending.folder, remarks, path, table))
    notes = [note for each in remarks.values() for note in _enter(pending, each)]
    return [
        *listing("import.replaced", (each for each in notes if each.key != "import.row")),
        *listing("import.passed-over", dict.fromkeys(each for each in notes if each.key == "import.row")),
        *listing("import.unused-columns", unused),
    ]


def _enter(pending: PendingMarks, said: Remark) -> Iterator[Message]:
    author = MarkSource(said.path.name, lambda earlier: earlier.at <= said.saved, SPREADSHEET, at=said.saved)
    who, before = (
        {"student": said.student.id, "question": said.question},
        _score(pending, said, said.student.current.id),
    )
    score, is_repeat = _score(pending, said, _version_seen(said)), _is_repeat(said)
    if isinstance(said.value, ManualMark):
        is_news = not is_repeat and pending.mark(score, said.value, author)
        holds = not before.is_stale and (before.mark.points if before.mark else None) == said.value.points
    else:
        is_news = not is_repeat and pending.comment(score, said.value, author)
        holds = before.comment == said.value
    if not is_news and not holds:
        yield message("import.row", **who)
    after = _score(pending, said, said.student.current.id) if is_news and before.said else before
    if before.is_by_hand and before.points != after.points:
        yield message(
            "import.new-mark", old=before.points or 0, new=WITHDRAW if after.points is None else after.points, **who
        )
    if before.comment not in ("", after.comment):
        yield message("import.new-comment", **who)


def _score(pending: PendingMarks, said: Remark, submission: str) -> QuestionScore:
    return pending.score(said.question, Target(submission, ""))


def _is_repeat(said: Remark) -> bool:
    """Of the last word of the file with this name or, as a new name may be a copy's, of any word of any file."""
    kind = Mark if isinstance(said.value, ManualMark) else Comment
    of_kind = (each for each in said.student.decisions if isinstance(each, kind))
    from_files = [each for each in of_kind if each.marker == SPREADSHEET and each.question == said.question]
    from_this_file = [each for each in from_files if each.via == said.path.name]
    return said.value in map(_value, from_this_file[-1:] or from_files)


def _version_seen(said: Remark) -> str:
    student = said.student
    earlier = [each for each in student.versions if each.arrived <= said.saved]
    return earlier[-1].id if earlier and student.current.arrived > said.saved else student.current.id


def _value(decision: AnswerDecision) -> ManualMark | str:
    assert isinstance(decision, Mark | Comment)
    return ManualMark(points=decision.points) if isinstance(decision, Mark) else decision.text


def _table(path: Path) -> tables.Table:
    table = tables.read(path, lambda row: {"student", "question"} <= set(map(tables.plain, row)))
    if table is None or table.column(*TITLES["points"]) is None:
        raise UserError(f"{path} needs a header row with the columns {', '.join(TITLES)}.")
    known = [tables.plain(title) for title in table.header if tables.plain(title) in TITLES]
    if len(known) != len(set(known)):
        raise UserError(f"{path} has two columns with the same title. Keep one.")
    return table


def _unused_columns(table: tables.Table) -> list[str]:
    used = {table.column(*titles) for titles in TITLES.values()}
    filled = (place for place in range(len(table.header)) if any(row[place].strip() for row in table.rows))
    return [table.header[place] or str(place + 1) for place in filled if place not in used]


def _add_row(folder: ResultsFolder, remarks: Remarks, path: Path, table: tables.Table, row: list[str]) -> None:
    cells = {name: table.cell(row, *titles) for name, titles in TITLES.items()}
    if table.separator == "," and cells["points"].isdecimal() and cells["comment"].isdecimal():
        both = f"{cells['points']},{cells['comment']}"
        raise UserError(f'{both} may be one number. Write it as "{both}", with the quotes.')
    saved = min(datetime.datetime.fromtimestamp(path.stat().st_mtime, datetime.UTC), now())
    for remark in _remarks(folder, cells, path, saved):
        first = remarks.setdefault((remark.student.id, remark.question, type(remark.value)), remark)
        if first.value != remark.value:
            raise UserError(f"An earlier row gives {remark.student.id} other points or words for {remark.question}.")


def _remarks(folder: ResultsFolder, cells: dict[str, str], path: Path, saved: datetime.datetime) -> Iterator[Remark]:
    student, maxima = folder.class_list.student(cells["student"]), folder.lesson.points
    if student.numbered[0].arrived <= saved < student.history[0].arrived:
        raise UserError(
            f"When this file was saved, {student.id} was other work. Check the row, and save the file again."
        )
    question = next((name for name in maxima if name.casefold() == cells["question"].casefold()), None)
    if question is None:
        raise UserError(f"There is no question {cells['question']!r}. Choose from: {', '.join(maxima)}.")
    if cells["points"]:
        yield Remark(student, question, _given(cells["points"], question, maxima[question]), path, saved)
    if cells["comment"]:
        yield Remark(student, question, re.sub(r"\r\n?", "\n", cells["comment"]), path, saved)


def _given(text: str, question: str, out_of: float) -> ManualMark:
    if text.casefold() == WITHDRAW:
        return ManualMark()
    points = tables.typed_number(text)
    if points is None or not 0 <= points <= out_of:
        raise UserError(f"The points for {question} must be a number from 0 to {out_of:g}, not {text!r}.")
    return ManualMark(points=points)
