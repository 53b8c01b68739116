"""Reads marks and comments from CSV files with the columns student, question, points and comment.

The rules are under "Which mark counts" in docs/people.md, and "Importing a file again" in docs/commands.md. A file does
not say who wrote it, or what they had seen. So we assume three things:

1. All CSV files are from one marker.
2. That marker saw every version and every mark that was in the results folder when the file was last saved.
3. A cell that repeats an earlier version of the same file was merely left standing, and says nothing new. So the old
   rows of a file that keeps growing do not undo later corrections.

A folder stores each mark or comment as a decision, whose `via` is the name of the file that it came from. `pending`
gathers the new decisions, which the caller enters all at once. A score is where one question of one student stands. It
is stale if its mark was given on an answer that has changed since.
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
from olsgrade.results.decisions.on_marks import SPREADSHEET, Comment, Mark
from olsgrade.results.marks.entering import ManualMark, MarkSource
from olsgrade.results.marks.scores import QuestionScore
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking.changes import Target
from olsgrade.teaching.marking.pending_marks import PendingMarks

HEADINGS = {  # each column, with the headings that it may have
    "student": ("student", "students"),
    "question": ("question", "questions"),
    "points": ("points", "point"),
    "comment": ("comment", "comments", "feedback"),
}
WITHDRAW = "auto"  # in place of the points, it takes a mark away so that the automatic one counts again
UNKNOWN_ANSWER = ""  # in place of the digest of the answer that the marker saw, which a file does not give
Value = ManualMark | str  # a mark, or the text of a comment


class Cell(NamedTuple):
    """One mark or one comment in a file."""

    student: Student
    question: str
    value: Value
    path: Path  # of the file
    saved: datetime.datetime  # when the file was last saved


Cells = dict[tuple[str, str, type], Cell]  # by the student's id, the question and the type of the value


def enter(pending: PendingMarks, paths: list[Path]) -> list[Message]:
    """Add the marks and comments in these files to `pending`. Raise UserError if any row is wrong.

    Return messages that say why a file gave nothing, what was replaced, and which rows and columns were passed over.
    """
    cells: Cells = {}
    unused_columns = []
    for path in paths:
        table = _read_table(path)
        unused_columns += _unused_columns(table)
        add_row_to_cells = functools.partial(_add_row, pending.folder, cells, path, table)
        tables.read_rows(path, table, add_row_to_cells)
    by_file = {path: [cell for cell in cells.values() if cell.path == path] for path in paths}

    replaced: list[Message] = []
    passed_over = []
    for path, file_cells in by_file.items():
        earlier_files = _earlier_versions(pending.folder, path, file_cells)
        for cell in file_cells:
            before = _current_score(pending, cell)
            is_new = not _is_repeat(cell, earlier_files)
            is_entered = is_new and _enter_cell(pending, cell)  # the rules may pass over a new cell too
            if is_entered:
                replaced += _what_it_replaced(pending, cell, before)
            elif not _has_value(before, cell.value):  # worth telling only if it would have changed something
                passed_over.append(message("import.row", student=cell.student.id, question=cell.question))

    why_nothing = []
    for path in paths:
        why_nothing += pending.why_nothing_from(path, is_empty=not by_file[path])
    # `listing` gives a list with one message that lists the items, or an empty list if there are none.
    return [
        *why_nothing,
        *listing("import.replaced", replaced),
        *listing("import.passed-over", dict.fromkeys(passed_over)),  # a row with a mark and a comment is listed once
        *listing("import.unused-columns", unused_columns),
    ]


def _enter_cell(pending: PendingMarks, cell: Cell) -> bool:
    """Add a cell's mark or comment to `pending`. Return False if the rules pass it over.

    They do so, for instance, if a file that was saved later has marked the same answer already.
    """
    # A marker may replace only the marks that they `saw`. We assume that they saw all marks older than their file.
    source = MarkSource(
        via=cell.path.name, saw=lambda earlier: earlier.at <= cell.saved, marker=SPREADSHEET, at=cell.saved
    )
    answer_seen = Target(submission=_version_seen(cell), answer=UNKNOWN_ANSWER)
    score = pending.score(cell.question, answer_seen)
    return pending.enter(score, cell.value, source)


def _version_seen(cell: Cell) -> str:
    """Return the id of the submission that the cell is about.

    That is the student's version that counts, unless it came in after the file was saved. Then it is the last version
    that had come in by that time, if there is one.
    """
    current = cell.student.counting_version
    if current.arrived <= cell.saved:
        return current.id
    in_time = [version for version in cell.student.versions if version.arrived <= cell.saved]
    return in_time[-1].id if in_time else current.id


def _current_score(pending: PendingMarks, cell: Cell) -> QuestionScore:
    """Return the points, marks and comments on the cell's question, including those that are still pending.

    A student may hand in several versions of their work. This looks at the one that counts.
    """
    return pending.score(cell.question, Target(cell.student.counting_version.id, UNKNOWN_ANSWER))


def _has_value(score: QuestionScore, value: Value) -> bool:
    """Tell whether the answer has this comment or these manual points already. A stale mark does not count.

    A cell that says `auto` has None for its points, so it matches an answer that has no manual points.
    """
    if isinstance(value, str):
        return score.comment == value
    manual_points = score.mark.points if score.mark else None
    return not score.is_stale and manual_points == value.points


def _what_it_replaced(pending: PendingMarks, cell: Cell, before: QuestionScore) -> Iterator[Message]:
    """Yield a message for each manual mark or comment that a cell has just replaced.

    `before` is the question's score from before the cell was entered. A score `is_by_hand` if a marker gave points to
    the present answer. It `is_stale` if the mark is on an answer that the student has changed since.
    """
    # `all_opinions` has every mark and comment that the present answer was ever given.
    had_something_to_replace = before.all_opinions or before.is_stale
    if not had_something_to_replace:
        return
    after = _current_score(pending, cell)
    row = {"student": cell.student.id, "question": cell.question}
    if before.is_by_hand and before.points != after.points:
        new_points = WITHDRAW if after.points is None else after.points  # None if not even the grader gave points
        yield message("import.new-mark", old=before.points or 0, new=new_points, **row)
    if before.is_stale and after.is_by_hand:
        yield message("import.marked-again", old=before.points or 0, new=after.points or 0, **row)
    if before.comment and before.comment != after.comment:
        yield message("import.new-comment", **row)


def _earlier_versions(folder: ResultsFolder, path: Path, cells: list[Cell]) -> set[str]:
    """Return the names of the files, imported before, that count as earlier versions of the file with these cells.

    The file's own name is always among them. Another file counts if these cells repeat more than half of the marks and
    comments that were entered from it.

    A file with a single row is compared with no other file. This lets a marker give an old mark again: in a one-row
    file with a new name, the mark is not passed over as a repeat.
    """
    names = {path.name}
    rows = {(cell.student.id, cell.question) for cell in cells}
    if len(rows) <= 1:
        return names
    content = {(cell.student.id, cell.question, cell.value) for cell in cells}
    content_by_file = defaultdict(set)  # the same triples for what was entered before, by the file's name
    for student in folder.class_list.students:
        for decision in _imported_before(student):
            content_by_file[decision.via].add((student.id, decision.question, _value_of(decision)))
    for name, earlier_content in content_by_file.items():
        repeated = earlier_content & content
        if len(repeated) > len(earlier_content) / 2:
            names.add(name)
    return names


def _is_repeat(cell: Cell, earlier_files: set[str]) -> bool:
    """Tell whether the cell only repeats what an earlier version of its file said of this student and question.

    A mark is compared with the earlier marks, and a comment with the earlier comments:

    - If any came from a file of the same name, only the last of those counts. So a cell that is changed from 2 to 1,
      and later back to 2, is no repeat.
    - Otherwise it is a repeat if it equals any that came from the other `earlier_files`.
    """
    kind = Comment if isinstance(cell.value, str) else Mark
    earlier = [
        decision
        for decision in _imported_before(cell.student)
        if isinstance(decision, kind) and decision.question == cell.question and decision.via in earlier_files
    ]
    under_the_same_name = [decision for decision in earlier if decision.via == cell.path.name]
    if under_the_same_name:
        return cell.value == _value_of(under_the_same_name[-1])
    return cell.value in map(_value_of, earlier)


def _imported_before(student: Student) -> list[Mark | Comment]:
    """Return the student's marks and comments that came from CSV files, oldest first."""
    return [
        decision
        for decision in student.decisions
        if isinstance(decision, Mark | Comment) and decision.marker_id == SPREADSHEET
    ]


def _value_of(decision: Mark | Comment) -> Value:
    """Return a stored mark or comment as the value of a cell, so that the two can be compared."""
    return ManualMark(points=decision.points) if isinstance(decision, Mark) else decision.text


def _read_table(path: Path) -> tables.Table:
    """Read a CSV file of marks. Raise UserError if it lacks a column that it needs, or has one of our columns twice."""

    def is_header(row: list[str]) -> bool:
        return all(tables.find(row, *HEADINGS[column]) is not None for column in ("student", "question"))

    table = tables.read(path, is_header)  # None if no row passes for the header
    if table is None or table.column(*HEADINGS["points"]) is None:
        raise UserError(f"{path} needs a header row with the columns {', '.join(HEADINGS)}.")
    # `tables.plain` drops a heading's capitals and punctuation, so "Points" beside "points" is refused.
    known_headings = [heading for heading in map(tables.plain, table.header) if heading in HEADINGS]
    if len(known_headings) != len(set(known_headings)):
        raise UserError(f"{path} has two columns with the same title. Keep one.")
    return table


def _unused_columns(table: tables.Table) -> list[str]:
    """Return the headings of the filled columns that we do not read. A column without a heading gives its number."""
    used_places = {table.column(*headings) for headings in HEADINGS.values()}
    return [
        heading or str(place + 1)
        for place, heading in enumerate(table.header)
        if place not in used_places and any(row[place].strip() for row in table.rows)
    ]


def _add_row(folder: ResultsFolder, cells: Cells, path: Path, table: tables.Table, row: list[str]) -> None:
    """Add a row's mark and its comment to `cells`. Raise UserError if it is wrong or contradicts an earlier row."""
    student_text, question_text, points_text, comment = (table.cell(row, *headings) for headings in HEADINGS.values())
    # Without quotes, the points 2,5 are split at their comma into the points 2 and the comment 5.
    if table.separator == "," and points_text.isdecimal() and comment.isdecimal():
        number = f"{points_text},{comment}"
        raise UserError(f'{number} may be one number. Write it as "{number}", with the quotes.')
    modified = datetime.datetime.fromtimestamp(path.stat().st_mtime, datetime.UTC)
    saved = min(modified, now())  # a wrong clock may have dated the file in the future
    student = _find_student(folder, student_text, saved)
    question = _find_question(folder, question_text)
    for value in _values(points_text, comment, question, folder.lesson.points[question]):
        key = (student.id, question, type(value))  # the type tells a mark from a comment
        first = cells.setdefault(key, Cell(student, question, value, path, saved))  # an earlier row's cell is kept
        if first.value != value:
            raise UserError(f"An earlier row gives {student.id} other points or words for {question}.")


def _find_student(folder: ResultsFolder, text: str, saved: datetime.datetime) -> Student:
    """Return the student that a row names by id or name. `saved` is when the row's file was last saved.

    Raise UserError if the id was someone else's at that time. Say that a file marks `s004` on Monday. On Tuesday that
    student gets another id, and a newcomer hands in as `s004`. Monday's marks must not go to the newcomer.
    """
    student = folder.class_list.student(text)
    first_submission = student.versions_with_removed[0]  # even if the instructor has removed it since
    if first_submission.arrived > saved:  # the marker cannot have seen any of this student's work
        # This lists each submission under every student id that the submission has ever had.
        for past_id, submissions in folder.class_list.submissions_ever_by_id.items():
            was_in_use = submissions and submissions[0].arrived <= saved  # the first submission is the oldest
            if past_id.casefold() == student.id.casefold() and was_in_use:
                raise UserError(
                    f"When this file was saved, {student.id} was other work. Check the row, and save the file again."
                )
    return student


def _find_question(folder: ResultsFolder, text: str) -> str:
    """Return the name of the question that a row names in any letter case. Raise UserError if there is none."""
    for question in folder.lesson.points:
        if question.casefold() == text.casefold():
            return question
    raise UserError(f"There is no question {text!r}. Choose from: {', '.join(folder.lesson.points)}.")


def _values(points_text: str, comment: str, question: str, out_of: float) -> Iterator[Value]:
    """Yield a row's mark and then its comment, leaving out an empty one. Raise UserError for impossible points."""
    if points_text.casefold() == WITHDRAW:
        yield ManualMark()  # a mark without points takes the earlier one away
    elif points_text:
        points = tables.typed_number(points_text)
        if points is None or not 0 <= points <= out_of:
            raise UserError(f"The points for {question} must be a number from 0 to {out_of:g}, not {points_text!r}.")
        yield ManualMark(points=points)
    if comment:
        yield re.sub(r"\r\n?", "\n", comment)  # the line ends of Windows and of old Macs become plain ones
