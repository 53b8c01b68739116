"""Enters marks and comments from CSV files and from markers' saved files: all of them, or none."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from olsgrade import tables
from olsgrade.decisions.on_marks import Comment, Mark
from olsgrade.errors import UserError
from olsgrade.marking import saved
from olsgrade.marking.draft import Draft
from olsgrade.marks.scores import Score, scores
from olsgrade.people.roll import Student
from olsgrade.report.summary import LISTED, listing
from olsgrade.results.folder import Folder

COLUMNS = ("student", "question", "points", "comment")
POINTS = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
WITHDRAW = "auto"
OVERTAKEN = "Passed over, as this file said the same before, and the answer or the mark has changed since"


@dataclass
class _Reading:
    """What the files say, by student and question."""

    marks: dict[tuple[str, str], tuple[Score, Mark]] = field(default_factory=dict)
    comments: dict[tuple[str, str], tuple[Score, Comment]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    overtaken: list[str] = field(default_factory=list)  # rows that were entered before, and no longer hold


def enter(folder: Folder, paths: list[Path]) -> list[str]:
    """Returns what to tell the instructor. The CSV files come first, so a marker who differs from one is flagged."""
    from_markers = [path for path in paths if saved.is_one(path)]
    draft, outcome = Draft(folder), saved.Outcome()
    of_sheets = _enter_sheets(draft, [path for path in paths if path not in from_markers])
    for path in from_markers:
        try:
            saved.enter(draft, saved.load(path), path.name, outcome)
        except UserError as error:
            raise UserError(f"Nothing was entered. {path}: {error}") from None
    folder.decide(draft.decisions)
    counts = Counter(map(type, draft.decisions))
    return [
        f"Marks entered: {counts[Mark]}. Comments entered: {counts[Comment]}.",
        *of_sheets,
        *listing("Changes to a rubric, which hold for the whole class", outcome.rubric),
        *listing("Flagged, and not overwritten", outcome.flagged, LISTED),
    ]


def _enter_sheets(draft: Draft, paths: list[Path]) -> list[str]:
    """Returns what they replace, and what was passed over."""
    reading = _Reading()
    for path in paths:
        written = datetime.datetime.fromtimestamp(path.stat().st_mtime, datetime.UTC)
        for number, row in _rows(path):
            try:
                _read_row(draft.folder, reading, row, path.name, written)
            except UserError as error:
                reading.problems.append(f"{path.name}, row {number}: {error}")
    if reading.problems:
        raise UserError("\n".join(listing("Nothing was entered. Mend these rows", reading.problems, LISTED)))
    marks = {key: pair for key, pair in reading.marks.items() if _is_news(*pair)}
    comments = {key: pair for key, pair in reading.comments.items() if pair[0].comment != pair[1].text}
    draft.add(*(mark for _, mark in marks.values()), *(comment for _, comment in comments.values()))
    replaced = [
        f"{student}: {question} {score.points:g} -> {WITHDRAW if mark.points is None else f'{mark.points:g}'}"
        for (student, question), (score, mark) in marks.items()
        if score.is_by_hand and score.points != mark.points
    ]
    reworded = [f"{student}: {question}" for (student, question), (score, _) in comments.items() if score.comment]
    return [
        *listing("Marks replaced", replaced),
        *listing("Comments replaced", reworded),
        *listing(OVERTAKEN, dict.fromkeys(reading.overtaken)),
    ]


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    table = tables.read(path, lambda row: {"student", "question"} <= set(map(tables.plain, row)))
    columns = {name: table.column(name, f"{name}s", name.removesuffix("s")) for name in COLUMNS} if table else {}
    if table is None or columns["points"] is None:
        raise UserError(f"{path} needs a header row with the columns {', '.join(COLUMNS)}.")
    known = [tables.plain(title) for title in table.header if tables.plain(title) in COLUMNS]
    if len(known) != len(set(known)):
        raise UserError(f"{path} has two columns with the same title. Keep one.")
    for number, row in zip(table.numbers, table.rows, strict=True):
        cells = {name: "" if index is None else row[index].strip() for name, index in columns.items()}
        if table.separator == "," and cells["points"].isdecimal() and cells["comment"].isdecimal():
            both = f"{cells['points']},{cells['comment']}"
            raise UserError(f'{path}, row {number}: {both} may be one number. Write it as "{both}", with the quotes.')
        if row != table.header:
            yield number, cells


def _read_row(folder: Folder, reading: _Reading, row: dict[str, str], via: str, written: datetime.datetime) -> None:
    student = _student(folder, row["student"])
    standing = _scores_then(folder, student, written)
    score = next((each for name, each in standing.items() if name.casefold() == row["question"].casefold()), None)
    if score is None:
        raise UserError(f"There is no question {row['question']!r}. Choose from: {', '.join(standing)}.")
    key = student.id, score.question
    said = [each for each in student.decisions if isinstance(each, Mark | Comment)]
    from_this_file = [each for each in said if (each.via, each.question) == (via, score.question)]
    if row["points"]:
        mark = score.marked(_points(row["points"], score), via)
        last_points = [each.points for each in from_this_file if isinstance(each, Mark)][-1:]
        if last_points == [mark.points] and _is_news(score, mark):
            reading.overtaken.append(f"{student.id}: {score.question}")
        elif reading.marks.setdefault(key, (score, mark))[1].points != mark.points:
            raise UserError(f"An earlier row gives {student.id} other points for {score.question}.")
    if row["comment"]:
        comment = score.commented(re.sub(r"\r\n?", "\n", row["comment"]), via)
        last_text = [each.text for each in from_this_file if isinstance(each, Comment)][-1:]
        if last_text == [comment.text] and comment.text != score.comment:
            reading.overtaken.append(f"{student.id}: {score.question}")
        elif reading.comments.setdefault(key, (score, comment))[1].text != comment.text:
            raise UserError(f"An earlier row gives {student.id} another comment on {score.question}.")


def _student(folder: Folder, text: str) -> Student:
    """grades.csv puts a quotation mark before an id that a spreadsheet would run."""
    is_guarded = text not in folder.roll.everyone and text == tables.as_text(text[1:])
    return folder.roll.find(text[1:] if is_guarded else text)


def _scores_then(folder: Folder, student: Student, written: datetime.datetime) -> dict[str, Score]:
    """A file cannot be about work that came in after it was saved. It is then about the version before."""
    earlier = (
        [each for each in student.versions if each.arrived <= written] if student.current.arrived > written else []
    )
    record = next(filter(None, map(folder.record, [*reversed(earlier), student.current])))
    return scores(folder.lesson.points, folder.scheme, student, record)


def _points(text: str, score: Score) -> float | None:
    if text.casefold() == WITHDRAW:
        return None
    points = float(text.replace(",", ".")) if POINTS.fullmatch(text) else None
    if points is None or points > score.out_of:
        raise UserError(f"The points for {score.question} must be a number from 0 to {score.out_of:g}, not {text!r}.")
    return points


def _is_news(score: Score, mark: Mark) -> bool:
    if score.mark is None:
        return not mark.withdraws
    return score.doubt is not None or (score.mark.points, score.mark.extra) != (mark.points, mark.extra)
