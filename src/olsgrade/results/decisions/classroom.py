"""Decisions about who is who, and about time."""

import datetime

from olsgrade.results.decisions.base import Decision


class Deadline(Decision, frozen=True, kw_only=True):
    due: datetime.datetime | None = None
    zone: str = "UTC"
    penalty: float = 0  # percent of the maximum, for each day begun


class Extension(Decision, frozen=True, kw_only=True):
    student: str
    days: float


class Choice(Decision, frozen=True, kw_only=True):
    """This version counts. It also brings back any of `among` that had been removed."""

    submission: str
    among: list[str]


class Move(Decision, frozen=True, kw_only=True):
    """These submissions are this student's."""

    submissions: list[str]
    student: str


class Removal(Decision, frozen=True, kw_only=True):
    """These submissions do not count. Their copies and marks stay."""

    submissions: list[str]


AboutTheClass = Deadline | Extension | Choice | Move | Removal
