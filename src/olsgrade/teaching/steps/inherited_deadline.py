"""Lets a new assignment take over the time zone, the late penalty and the minutes of grace of an earlier one.

Those three are the policy. An inherited policy is a `Deadline` without a due date, whose `via` names the assignment
that it came from. It is passed around in a list, which is empty if there is nothing to inherit. The rule is in
`docs/people.md`, under "Lateness".
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.on_class import Deadline
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import ResultsFolder

VIA_PREFIX = "as in "


def policy(folder: ResultsFolder) -> list[Deadline]:
    """Return the policy that an existing results folder inherits. It inherits none once it has a deadline."""
    if any(isinstance(decision, Deadline) for decision in folder.decisions):
        return []
    return policy_for(folder.path, folder.register.assignment, is_resit=folder.is_resit)


def policy_for(results: Path, assignment: str, is_resit: bool = False) -> list[Deadline]:
    """Return the policy that the results folder at `results` would inherit, even if it does not exist yet.

    Of the other results folders in the same parent folder, the one that is due last passes its policy on.
    """
    candidates = _deadlines_beside(results, assignment, is_resit)
    dated = [(deadline.due, name, deadline) for name, deadline in candidates if deadline.due]
    if not dated:
        return []
    _due, name, last = max(dated, key=lambda candidate: candidate[0])  # by due date
    return [Deadline(zone=last.zone, penalty=last.penalty, grace=last.grace, via=VIA_PREFIX + name)]


def is_inherited(deadline: Deadline) -> bool:
    """Tell whether a deadline is only an inherited policy, to which the instructor has not yet added a due date."""
    return deadline.due is None and deadline.via.startswith(VIA_PREFIX)


def describe(inherited: list[Deadline]) -> list[Message]:
    """Return a message that says which policy was taken over and from which assignment, if any was."""
    return [
        message(
            "deadline.inherited",
            name=deadline.via.removeprefix(VIA_PREFIX),
            zone=deadline.zone,
            penalty=deadline.penalty,
            grace=deadline.grace,
        )
        for deadline in inherited
    ]


def _deadlines_beside(results: Path, assignment: str, is_resit: bool) -> Iterator[tuple[str, Deadline]]:
    """Yield the assignment's name and the deadline of each results folder beside `results` that may pass its policy on.

    `assignment` and `is_resit` describe `results`. A resit is a second exam period, and may inherit from any
    assignment, its own included. Any other folder inherits only from other assignments. Neighbours that are resits, or
    that cannot be read, are passed over.
    """
    for path in sorted(results.parent.glob("*/")):
        with contextlib.suppress(UserError, OSError):
            if path == results or not opening.holds_results(path):
                continue
            with opening.reading(path) as neighbour:
                may_inherit = is_resit or neighbour.register.assignment != assignment
                if may_inherit and not neighbour.is_resit:
                    yield neighbour.register.assignment, neighbour.class_list.deadline
