"""What every decision carries: who made it, when, and through what."""

import datetime
import getpass
import secrets

import msgspec


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def new_id() -> str:
    return secrets.token_hex(8)


class Decision(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Each kind of decision is stored under its `tag`, which must never change."""

    by: str = msgspec.field(default_factory=user)
    at: datetime.datetime = msgspec.field(default_factory=now)
    via: str = ""  # the command, file or page that it came through
    id: str = msgspec.field(default_factory=new_id)  # one that is offered again has the same, and is entered once
    step: str = ""  # the id of the step that it was entered in; empty if it cannot be undone
