"""All of a folder's decisions, in the order in which they were entered, and the file that holds them."""

import heapq
from pathlib import Path

import msgspec

from olsgrade.common import files
from olsgrade.common.files import Stored
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_class import AboutTheClass, DaysLate, Reassignment, Removal, VersionChoice
from olsgrade.results.decisions.on_exports import AboutExports, RegradeChoice
from olsgrade.results.decisions.on_history import AboutTheHistory
from olsgrade.results.decisions.on_marks import AboutMarks, AnswerDecision, Resolution
from olsgrade.results.decisions.on_quizzes import AboutQuizzes
from olsgrade.results.decisions.on_roster import AboutTheRoster

AnyDecision = AboutMarks | AboutTheClass | AboutTheRoster | AboutExports | AboutQuizzes | AboutTheHistory


class Log(Stored, frozen=True, kw_only=True):
    folder: str  # the register's id
    decisions: list[AnyDecision]


def subjects(decision: Decision) -> list[str]:
    """The submissions that a decision is about."""
    if isinstance(decision, AnswerDecision | Resolution | VersionChoice | DaysLate | RegradeChoice):
        return [decision.submission]
    return decision.submissions if isinstance(decision, Reassignment | Removal) else []


def save(path: Path, log: Log) -> None:
    """Write the log as JSON, with a decision on each line."""
    start = msgspec.json.encode(Log(folder=log.folder, decisions=[])).removesuffix(b"]}")
    lines = b",\n".join(map(msgspec.json.encode, log.decisions))
    files.write(path, start + b"\n" + lines + b"\n]}\n")


def merged(ours: list[AnyDecision], theirs: list[AnyDecision]) -> list[AnyDecision]:
    """Join two copies of a log that went their own ways. Each keeps its order, and between them the time decides."""
    only_ours = lacking_in(theirs, ours)
    fork = ours.index(only_ours[0]) if only_ours else len(ours)
    return [*ours[:fork], *heapq.merge(ours[fork:], lacking_in(ours, theirs), key=lambda decision: decision.at)]


def lacking_in(log: list[AnyDecision], other: list[AnyDecision]) -> list[AnyDecision]:
    """Return the other log's decisions that this one lacks. One that was undone and entered again has another step."""
    known = {(decision.id, decision.step) for decision in log}
    return [decision for decision in other if (decision.id, decision.step) not in known]
