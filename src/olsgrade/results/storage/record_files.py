"""The files in a results folder's `records/`. A record is what the grader found in one submission.

A *step* is all that the instructor did in one go, such as a regrade. A record that a step replaces is put aside in
`records/before-STEP/`, so that undoing the step brings it back. `Record.step` names the step that stored the new one.
"""

from collections.abc import Container
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import DamagedError
from olsgrade.results.marks.records import Record


def record_path(folder: Path, submission_id: str, replaced_in: str = "") -> Path:
    """Return the path of a submission's last record, `records/ID.json`.

    With a step's id as `replaced_in`, return that of the record which the step replaced, `records/before-STEP/ID.json`.
    """
    records = folder / "records"
    if replaced_in:
        records /= f"before-{replaced_in}"
    return records / f"{submission_id}.json"


def load(folder: Path, submission_id: str, undone: Container[str]) -> Record | None:
    """Return a submission's last record that is not from one of the `undone` steps.

    None if its file is missing or damaged, or holds another submission's record. Grading again puts that right.
    """
    try:
        record = files.load(record_path(folder, submission_id), Record)
        while record.step in undone:  # go back to the record that this step replaced
            record = files.load(record_path(folder, submission_id, replaced_in=record.step), Record)
    except DamagedError:
        return None
    return record if record.submission == submission_id else None


def save(folder: Path, record: Record, replaced: Record | None) -> None:
    """Store a record, and put aside the `replaced` one. If both are from the same step, the old one is not kept."""
    if replaced and replaced.step != record.step:
        files.save(record_path(folder, record.submission, replaced_in=record.step), replaced)
    files.save(record_path(folder, record.submission), record)
