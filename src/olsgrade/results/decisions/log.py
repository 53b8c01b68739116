"""The log: all the decisions of a results folder, in the order in which they were entered, and its file."""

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
    """The content of `decisions.json`."""

    folder: str  # the id in the folder's `submissions.json`, which shows that the two files belong together
    decisions: list[AnyDecision]


def subjects(decision: Decision) -> list[str]:
    """Return the ids of the submissions that a decision is about. A deadline, for one, is about none."""
    if isinstance(decision, AnswerDecision | Resolution | VersionChoice | DaysLate | RegradeChoice):
        return [decision.submission]
    if isinstance(decision, Reassignment | Removal):
        return decision.submissions
    return []


def save(path: Path, log: Log) -> None:
    """Write the log as JSON, with a decision on each line."""
    empty_log = msgspec.json.encode(Log(folder=log.folder, decisions=[]))
    opening = empty_log.removesuffix(b"]}")  # it ends with the `[` that opens the list of decisions
    lines = b",\n".join(map(msgspec.json.encode, log.decisions))
    files.write(path, opening + b"\n" + lines + b"\n]}\n")


def merged(log: list[AnyDecision], other_log: list[AnyDecision]) -> list[AnyDecision]:
    """Join two copies of a log that were changed apart from each other, as on two machines.

    The start that the copies share stays as it is. The decisions after that start are interleaved by their times, but
    two decisions from the same copy keep their order.
    """
    only_in_log = lacking_in(other_log, log)
    only_in_other = lacking_in(log, other_log)
    fork = log.index(only_in_log[0]) if only_in_log else len(log)  # where the shared start ends
    after_fork = heapq.merge(log[fork:], only_in_other, key=lambda decision: decision.at)
    return [*log[:fork], *after_fork]


def lacking_in(log: list[AnyDecision], other_log: list[AnyDecision]) -> list[AnyDecision]:
    """Return the decisions that are in `other_log` and not in `log`.

    A decision's `step` stands for all that the instructor did in one go. It is compared as well as the id, because a
    decision that was undone and entered again keeps its id, but is then part of another step.
    """
    in_log = {(decision.id, decision.step) for decision in log}
    return [decision for decision in other_log if (decision.id, decision.step) not in in_log]
