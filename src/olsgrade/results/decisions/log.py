"""All of a folder's decisions, in the order in which they were entered, and the file that holds them."""

import heapq
from pathlib import Path

import msgspec

from olsgrade.common import files
from olsgrade.common.files import Stored
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_class import AboutTheClass, DaysLate, Reassignment, Removal, VersionChoice
from olsgrade.results.decisions.on_exports import AboutExports
from olsgrade.results.decisions.on_marks import AboutMarks, AnswerDecision, Resolution
from olsgrade.results.decisions.on_quizzes import AboutQuizzes
from olsgrade.results.decisions.on_roster import AboutTheRoster

AnyDecision = AboutMarks | AboutTheClass | AboutTheRoster | AboutExports | AboutQuizzes


class Log(Stored, frozen=True, kw_only=True):
    folder: str  # the register's id
    decisions: list[AnyDecision]


def subjects(decision: Decision) -> list[str]:
    """The submissions that a decision is about."""
    if isinstance(decision, AnswerDecision | Resolution | VersionChoice | DaysLate):
        return [decision.submission]
    return decision.submissions if isinstance(decision, Reassignment | Removal) else []


def save(path: Path, log: Log) -> None:
    """Write the log as JSON, with a decision on each line."""
    start = msgspec.json.encode(Log(folder=log.folder, decisions=[])).removesuffix(b"]}")
    lines = b",\n".join(map(msgspec.json.encode, log.decisions))
    files.write(path, start + b"\n" + lines + b"\n]}\n")


def merged(ours: list[AnyDecision], theirs: list[AnyDecision]) -> list[AnyDecision]:
    """Of two copies that went their own ways. Each keeps its order, and between them the time decides."""
    our_ids, their_ids = ({each.id for each in some} for some in (ours, theirs))
    fork = next((place for place, each in enumerate(ours) if each.id not in their_ids), len(ours))
    new = (each for each in theirs if each.id not in our_ids)
    return [*ours[:fork], *heapq.merge(ours[fork:], new, key=lambda each: each.at)]
