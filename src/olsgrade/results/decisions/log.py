"""All of a folder's decisions, in the order in which they were entered, and the file that holds them.

The file is JSON with a decision on each line. Adding one writes over the closing brackets, and not the whole file.
"""

import heapq
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import DamagedError
from olsgrade.common.files import Stored
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_class import AboutTheClass, DaysLate, Reassignment, Removal, VersionChoice
from olsgrade.results.decisions.on_exports import AboutExports
from olsgrade.results.decisions.on_marks import AboutMarks, AnswerDecision, Resolution
from olsgrade.results.decisions.on_quizzes import AboutQuizzes
from olsgrade.results.decisions.on_roster import AboutTheRoster

AnyDecision = AboutMarks | AboutTheClass | AboutTheRoster | AboutExports | AboutQuizzes
END = b"\n]}\n"


class Log(Stored, frozen=True, kw_only=True):
    folder: str  # the register's id
    decisions: list[AnyDecision]


def subjects(decision: Decision) -> list[str]:
    """The submissions that a decision is about."""
    if isinstance(decision, AnswerDecision | Resolution | VersionChoice | DaysLate):
        return [decision.submission]
    return decision.submissions if isinstance(decision, Reassignment | Removal) else []


def load(path: Path) -> Log:
    """An addition that is under way, or that was broken off, is left out."""
    try:
        return files.load(path, Log)
    except DamagedError:
        length = _length_before(path)
    return files.load(path, Log) if length is None else files.decoded(path, files.read(path)[:length] + END, Log)


def save(path: Path, log: Log) -> None:
    start = msgspec.json.encode(Log(folder=log.folder, decisions=[])).removesuffix(b"]}")
    files.write(path, start + _lines(log.decisions).removeprefix(b",") + END)
    _note(path).unlink(missing_ok=True)


def add(path: Path, log: Log, new: Sequence[AnyDecision]) -> None:
    """All of them, or none. `log` is what the file holds now."""
    with path.open("r+b") as file:
        length = file.seek(-len(END), os.SEEK_END)
        if log.decisions and file.read() == END and not _note(path).exists():
            files.write(_note(path), str(length).encode())
            file.seek(length)
            file.write(_lines(new) + END)
            file.flush()
            os.fsync(file.fileno())
            _note(path).unlink()
            return
    save(path, Log(folder=log.folder, decisions=[*log.decisions, *new]))


def merged(ours: list[AnyDecision], theirs: list[AnyDecision]) -> list[AnyDecision]:
    """Of two copies that went their own ways. Each keeps its order, and between them the time decides."""
    our_ids, their_ids = ({each.id for each in some} for some in (ours, theirs))
    fork = next((place for place, each in enumerate(ours) if each.id not in their_ids), len(ours))
    new = (each for each in theirs if each.id not in our_ids)
    return [*ours[:fork], *heapq.merge(ours[fork:], new, key=lambda each: each.at)]


def _lines(decisions: Sequence[AnyDecision]) -> bytes:
    return b"".join(b",\n" + msgspec.json.encode(each) for each in decisions)


def _note(path: Path) -> Path:
    """While decisions are being added, it says where the earlier ones end."""
    return path.with_name(f".{path.name}.adding")


def _length_before(path: Path) -> int | None:
    try:
        return int(_note(path).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
