"""What a new assignment takes over from the one before it, whose results lie beside its own."""

import contextlib
from collections.abc import Iterator

from olsgrade.decisions.on_class import Deadline
from olsgrade.errors import UserError
from olsgrade.results import opening
from olsgrade.results.folder import Folder
from olsgrade.words.messages import Message, message

VIA = "as in "


def policy(folder: Folder) -> list[Deadline]:
    """For a folder that has none yet: the zone, penalty and grace of the assignment that is due last."""
    if any(isinstance(each, Deadline) for each in folder.decisions):
        return []
    dated = [(deadline.due, name, deadline) for name, deadline in _beside(folder) if deadline.due]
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


def _beside(folder: Folder) -> Iterator[tuple[str, Deadline]]:
    """A folder that cannot be read has nothing to pass on."""
    for path in sorted(folder.path.parent.iterdir()):
        with contextlib.suppress(UserError, OSError):
            if path != folder.path and path.is_dir() and opening.holds_results(path):
                with opening.reading(path) as other:
                    if other.register.assignment != folder.register.assignment:
                        yield other.register.assignment, other.roll.deadline
