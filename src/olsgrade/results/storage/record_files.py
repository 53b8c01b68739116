"""The files in `records/`. A record that a step replaces is put aside, so that undoing the step brings it back."""

from collections.abc import Container
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import DamagedError
from olsgrade.results.marks.records import Record


def record_path(folder: Path, submission: str, replaced_in: str = "") -> Path:
    """Return where a submission's last record is, or the one that was replaced in the step with this id."""
    records = folder / "records"
    return (records / f"before-{replaced_in}" if replaced_in else records) / f"{submission}.json"


def load(folder: Path, submission: str, undone: Container[str]) -> Record | None:
    """Return the last record whose step was not undone. None if it cannot be read, which grading puts right."""
    try:
        record = files.load(record_path(folder, submission), Record)
        while record.step in undone:
            record = files.load(record_path(folder, submission, record.step), Record)
    except DamagedError:
        return None
    return record if record.submission == submission else None


def save(folder: Path, record: Record, replaced: Record | None) -> None:
    if replaced and replaced.step != record.step:
        files.save(record_path(folder, record.submission, record.step), replaced)
    files.save(record_path(folder, record.submission), record)
