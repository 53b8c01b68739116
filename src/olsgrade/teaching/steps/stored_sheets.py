"""Keeps the LMS's sheets for `export` to use again, and compares a fresh one with what was sent."""

import datetime
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common.messages import Message, listing, message
from olsgrade.results.decisions.base import now
from olsgrade.results.decisions.on_exports import StoredSheet
from olsgrade.results.lms.sheet import GradeCell, SheetRow
from olsgrade.results.marks.export_history import ExportHistory, Fate, fate_of
from olsgrade.results.storage import folder as folders
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports.grades_csv import number


def described(path: Path, column: str | None, maximum: float | None) -> StoredSheet:
    """Describe a sheet that was given, without storing it."""
    saved = min(datetime.datetime.fromtimestamp(path.stat().st_mtime, datetime.UTC), now())
    copy = folders.copy_name(path.name, path.read_bytes())
    return StoredSheet(copy=copy, saved=saved, column=column, maximum=maximum, via=path.name)


def store(folder: ResultsFolder, path: Path, column: str | None, maximum: float | None) -> StoredSheet:
    """Keep a sheet for later exports. What the instructor said of the one before still holds, if it is the same."""
    folders.store_copy(folder.parts, path.name, path.read_bytes())
    new, last = described(path, column, maximum), next(iter(all_stored(folder)), None)
    if last and last.copy == new.copy:
        new = replace(new, column=column or last.column, maximum=maximum or last.maximum)
        if (last.via, last.saved, last.column, last.maximum) == (new.via, new.saved, new.column, new.maximum):
            return last
    folder.decide([new])
    return new


def all_stored(folder: ResultsFolder) -> list[StoredSheet]:
    """The last one first."""
    return [each for each in reversed(folder.decisions) if isinstance(each, StoredSheet)]


def fates(
    history: ExportHistory, file: StoredSheet, column: str, rows: list[SheetRow], cells: dict[str, GradeCell]
) -> list[Message]:
    """Say what this sheet shows of the grades that were sent before it."""
    by_fate: dict[Fate, list[Message]] = defaultdict(list)
    for _, roster_row in rows:
        if sendings := history.shown_by(file, roster_row.id, column):
            cell, sent = cells[roster_row.id], number(sendings[-1].mark.grade)
            by_fate[fate_of(sendings, cell)].append(
                message("export.sent", who=roster_row.label, sent=sent, there=cell.text or "nothing")
            )
    arrived = len(by_fate[Fate.ARRIVED])
    return [
        *([message("export.arrived", count=arrived)] if arrived else []),
        *listing("export.not-arrived", by_fate[Fate.NOT_ARRIVED]),
        *listing("export.changed-there", by_fate[Fate.CHANGED]),
        *listing("export.reopened", by_fate[Fate.REOPENED]),
    ]
