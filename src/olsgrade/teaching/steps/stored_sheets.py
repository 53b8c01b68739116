"""Stores the LMS's grade sheets for `export` to use again, and compares a fresh sheet with what was sent before.

A `StoredSheet` is the note about one such file. Its `copy_name` is the name of our copy, which follows from the
content, `via` is the name that the file had, and `saved` is taken for the time of its download.
"""

import datetime
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common.messages import Message, listing, message
from olsgrade.results.decisions.base import now
from olsgrade.results.decisions.on_exports import StoredSheet
from olsgrade.results.lms.sheet import GradeCell, SheetRow
from olsgrade.results.marks.export_history import ExportHistory, Fate, fate_of
from olsgrade.results.storage.folder import ResultsFolder, copy_name, store_copy
from olsgrade.teaching.reports.grades_csv import number


def describe(path: Path, column: str | None, maximum: float | None) -> StoredSheet:
    """Return the note about a sheet's file, with the instructor's column and maximum. Nothing is stored."""
    modified = datetime.datetime.fromtimestamp(path.stat().st_mtime, datetime.UTC)
    copy = copy_name(path.name, path.read_bytes())
    saved = min(modified, now())  # a file's time may be in the future, but its download cannot be
    return StoredSheet(copy_name=copy, saved=saved, column=column, maximum=maximum, via=path.name)


def store(folder: ResultsFolder, path: Path, column: str | None, maximum: float | None) -> StoredSheet:
    """Store a sheet for later exports, and return the note about it.

    If the most recently stored sheet has the same content, a `column` or `maximum` that is None is taken from that
    sheet's note. If the two notes then agree, the old note is returned, and nothing is added to the folder's log.
    """
    store_copy(folder.storage_path, path.name, path.read_bytes())
    new = describe(path, column, maximum)
    newest_first = all_stored(folder)
    last = newest_first[0] if newest_first else None
    if last and last.copy_name == new.copy_name:
        new = replace(new, column=column or last.column, maximum=maximum or last.maximum)
        if (last.via, last.saved, last.column, last.maximum) == (new.via, new.saved, new.column, new.maximum):
            return last
    folder.decide([new])  # adds the note to the folder's log
    return new


def all_stored(folder: ResultsFolder) -> list[StoredSheet]:
    """Return the notes about all the folder's stored sheets, newest first."""
    return [decision for decision in reversed(folder.decisions) if isinstance(decision, StoredSheet)]


def report_fates(
    history: ExportHistory, stored: StoredSheet, column: str, rows: list[SheetRow], cells: dict[str, GradeCell]
) -> list[Message]:
    """Return messages that say what this sheet shows of the grades that were sent before its download.

    The grades that arrived are counted. Those that did not arrive, were changed in the LMS or were reopened there are
    listed. Each of these four outcomes is a `Fate`. `column` is the title of the column of grades, and `cells` has what
    the sheet holds there, by the row's id.
    """
    lines_by_fate: dict[Fate, list[Message]] = defaultdict(list)
    for row in rows:
        roster_row = row.roster_row
        if sendings := history.sendings_shown_by(stored, roster_row.id, column):  # the grades sent before this download
            cell = cells[roster_row.id]
            last_sent = number(sendings[-1].mark.grade)  # the sendings are oldest first
            line = message("export.sent", who=roster_row.label, sent=last_sent, there=cell.text or "nothing")
            lines_by_fate[fate_of(sendings, cell)].append(line)
    arrived = len(lines_by_fate[Fate.ARRIVED])
    return [
        *([message("export.arrived", count=arrived)] if arrived else []),
        *listing("export.not-arrived", lines_by_fate[Fate.NOT_ARRIVED]),
        *listing("export.changed-there", lines_by_fate[Fate.CHANGED]),
        *listing("export.reopened", lines_by_fate[Fate.REOPENED]),
    ]
