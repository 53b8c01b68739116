"""Keeps the LMS's sheets for `export` to use again, and compares a fresh one with what was sent."""

import datetime
from pathlib import Path

from olsgrade.common.messages import Message, listing, message
from olsgrade.results.decisions.base import now
from olsgrade.results.decisions.on_exports import StoredSheet
from olsgrade.results.lms import numerals
from olsgrade.results.lms.sheet import GradeColumn, GradeSheet, SheetRow
from olsgrade.results.storage import folder as folders
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports.grades_csv import number


def store(folder: ResultsFolder, path: Path, column: str | None, maximum: float | None) -> StoredSheet:
    """What the instructor said of the sheet before it still holds, if it has the same content."""
    copy = folders.store_copy(folder.parts, path.name, path.read_bytes())
    saved = min(datetime.datetime.fromtimestamp(path.stat().st_mtime, datetime.UTC), now())
    last = next(iter(all_stored(folder)), None)
    if last and last.copy == copy:
        column, maximum = column or last.column, maximum or last.maximum
        if (last.via, last.saved, last.column, last.maximum) == (path.name, saved, column, maximum):
            return last
    new = StoredSheet(copy=copy, saved=saved, column=column, maximum=maximum, via=path.name)
    folder.decide([new])
    return new


def all_stored(folder: ResultsFolder) -> list[StoredSheet]:
    """The last one first."""
    return [each for each in reversed(folder.decisions) if isinstance(each, StoredSheet)]


def path_of(folder: ResultsFolder, sheet: StoredSheet) -> Path:
    folder.read_copy(sheet.copy)  # which refuses a damaged one
    return folder.parts / "copies" / sheet.copy


def compare(
    folder: ResultsFolder, file: StoredSheet, sheet: GradeSheet, grades: GradeColumn, rows: list[SheetRow]
) -> list[Message]:
    arrived, lost = 0, []
    for cells, roster_row in rows:
        sent = folder.exported.sent(roster_row.id)
        if sent is None or not folder.exported.is_shown_by(file, roster_row.id):
            continue
        cell = cells[grades.place].strip()
        there = numerals.read(cell, sheet.usual_mark())
        if there and abs(there.value - sent.grade) < 0.006:
            arrived += 1
        else:
            lost.append(message("export.sent", who=roster_row.label, sent=number(sent.grade), there=cell or "nothing"))
    return [*([message("export.arrived", count=arrived)] if arrived else []), *listing("export.not-arrived", lost)]
