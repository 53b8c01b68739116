"""Reads marks and comments from CSV files.

A file does not say what its author saw. We take it that they saw what was there when the file was saved, and that a
cell was left standing, and is no new word, if it repeats the file that this one is a later version or a copy of.
"""

import datetime
import functools
import re
from collections import defaultdict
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
    forerunners = {path: _forerunners(pending.folder, path, remarks) for path in paths}
    notes = [note for remark in remarks.values() for note in _enter(pending, remark, forerunners[remark.path])]
    with_remarks = {remark.path for remark in remarks.values()}
    return [
        *(reason for path in paths for reason in pending.why_nothing_from(path, is_empty=path not in with_remarks)),
        *listing("import.replaced", (each for each in notes if each.key != "import.row")),
        *listing("import.passed-over", dict.fromkeys(each for each in notes if each.key == "import.row")),
        *listing("import.unused-columns", unused),
    ]


def _enter(pending: PendingMarks, said: Remark, forerunners: set[str]) -> Iterator[Message]:
    author = MarkSource(said.path.name, lambda earlier: earlier.at <= said.saved, SPREADSHEET, at=said.saved)
    who, before = (
        {"student": said.student.id, "question": said.question},
        _score(pending, said, said.student.current.id),
    )
    score = _score(pending, said, _version_seen(said))
    is_news = not _is_repeat(said, forerunners) and pending.enter(score, said.value, author)
    if isinstance(said.value, ManualMark):
        holds = not before.is_stale and (before.mark.points if before.mark else None) == said.value.points
    else:
        holds = before.comment == said.value
    if not is_news and not holds:
        yield message("import.row", **who)
    after = _score(pending, said, said.student.current.id) if is_news and (before.said or before.is_stale) else before
    if before.is_by_hand and before.points != after.points:
        yield message(
            "import.new-mark", old=before.points or 0, new=WITHDRAW if after.points is None else after.points, **who
        )
    if before.is_stale and not after.is_stale and after.is_by_hand:
        yield message("import.marked-again", old=before.points or 0, new=after.points or 0, **who)
    if before.comment not in ("", after.comment):
        yield message("import.new-comment", **who)


def _score(pending: PendingMarks, said: Remark, submission: str) -> QuestionScore:
    return pending.score(said.question, Target(submission, ""))


def _forerunners(folder: ResultsFolder, path: Path, remarks: Remarks) -> set[str]:
    """Name the earlier files that this one is a version of: its namesake, and any of which it repeats over half.

    A file with a new name and a single row is never a copy, so that there is a way to say a thing again.
    """
    cells = {(said.student.id, said.question, said.value) for said in remarks.values() if said.path == path}
    if len({(student, question) for student, question, _ in cells}) <= 1:
        return {path.name}
    earlier = defaultdict(set)
    for student in folder.class_list.students:
        for decision in _from_files(student):
            earlier[decision.via].add((student.id, decision.question, _value(decision)))
    return {path.name, *(name for name, theirs in earlier.items() if len(theirs & cells) > len(theirs) / 2)}


def _is_repeat(said: Remark, forerunners: set[str]) -> bool:
    """Tell whether the cell repeats the last word of the file with this name or, failing that, any of a forerunner."""
    kind = Mark if isinstance(said.value, ManualMark) else Comment
    of_kind = (decision for decision in _from_files(said.student) if isinstance(decision, kind))
    earlier = [decision for decision in of_kind if decision.question == said.question and decision.via in forerunners]
    from_this_file = [decision for decision in earlier if decision.via == said.path.name]
    return said.value in map(_value, from_this_file[-1:] or earlier)


def _from_files(student: Student) -> list[AnswerDecision]:
    on_answers = (decision for decision in student.decisions if isinstance(decision, AnswerDecision))
    return [decision for decision in on_answers if decision.marker == SPREADSHEET]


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
    if saved < student.history[0].arrived and _was_in_use(folder, student.id, saved):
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


def _was_in_use(folder: ResultsFolder, student: str, at: datetime.datetime) -> bool:
    """Tell whether any work had come in under this id by then. A row finds an id in any letter case."""
    return any(
        submissions[0].arrived <= at
        for earlier_id, submissions in folder.class_list.numbered.items()
        if submissions and earlier_id.casefold() == student.casefold()
    )


def _given(text: str, question: str, out_of: float) -> ManualMark:
    if text.casefold() == WITHDRAW:
        return ManualMark()
    points = tables.typed_number(text)
    if points is None or not 0 <= points <= out_of:
        raise UserError(f"The points for {question} must be a number from 0 to {out_of:g}, not {text!r}.")
    return ManualMark(points=points)
