"""The base class of all decisions. A decision is something that a person said, such as a mark or a deadline."""

import datetime
import getpass
import secrets

import msgspec


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def user() -> str:
    """Return the login name of whoever runs olsgrade."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def new_id() -> str:
    return secrets.token_hex(8)


class Decision(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What every decision carries: who made it, when, and through what.

    Each subclass is stored under its `tag`, which must never change.
    """

    by: str = msgspec.field(default_factory=user)
    at: datetime.datetime = msgspec.field(default_factory=now)
    via: str = ""  # the command, file or page that it came through
    # A decision that is offered twice, as from a file that is imported again, has the same id and is entered once.
    id: str = msgspec.field(default_factory=new_id)
    # The id of its step, which is all that the instructor did in one go. Empty if it cannot be undone as part of one.
    step: str = ""
