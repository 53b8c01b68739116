"""What a new assignment takes over from the one before it, whose results lie beside its own."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.on_class import Deadline
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import ResultsFolder

VIA = "as in "


def policy(folder: ResultsFolder) -> list[Deadline]:
    """For a folder that has none yet."""
    has_one = any(isinstance(each, Deadline) for each in folder.decisions)
    return [] if has_one else policy_for(folder.path, folder.register.assignment, is_resit=folder.is_resit)


def policy_for(results: Path, assignment: str, is_resit: bool = False) -> list[Deadline]:
    """The zone, penalty and grace of the assignment that is due last."""
    dated = [
        (deadline.due, name, deadline) for name, deadline in _beside(results, assignment, is_resit) if deadline.due
    ]
    if not dated:
        return []
    _, name, last = max(dated, key=lambda each: each[0])
    return [Deadline(zone=last.zone, penalty=last.penalty, grace=last.grace, via=VIA + name)]


def is_inherited(deadline: Deadline) -> bool:
    return deadline.due is None and deadline.via.startswith(VIA)


def described(inherited: list[Deadline]) -> list[Message]:
    return [
        message(
            "deadline.inherited",
            name=each.via.removeprefix(VIA),
            zone=each.zone,
            penalty=each.penalty,
            grace=each.grace,
        )
        for each in inherited
    ]


def _beside(results: Path, assignment: str, is_resit: bool) -> Iterator[tuple[str, Deadline]]:
    """Yield the other assignments' deadlines, and for a resit its own first period's too.

    A resit has nothing to pass on, and nor has a folder that cannot be read.
    """
    for path in sorted(results.parent.glob("*/")):
        with contextlib.suppress(UserError, OSError):
            if path != results and opening.holds_results(path):
                with opening.reading(path) as other:
                    may_pass_on = other.register.assignment != assignment or is_resit
                    if may_pass_on and not other.is_resit:
                        yield other.register.assignment, other.class_list.deadline
