"""Reads the file that a packet's marker sends back. They saw the rubric, and no marks or comments."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from olsgrade.common import files, tables
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, listing, message
from olsgrade.results.decisions.on_marks import MarkerDecision, RubricItem
from olsgrade.results.marks.entering import Id, MarkSource
from olsgrade.teaching.marking.changes import InPacket, SetItem
from olsgrade.teaching.marking.pending_marks import PendingMarks, wording


class PacketMarks(files.Stored, frozen=True, kw_only=True):
    folder: str  # the register's id
    packet: str
    browser: Id
    name: Annotated[str, msgspec.Meta(max_length=100)]
    changes: list[InPacket]  # the last on each matter


def is_one(path: Path) -> bool:
    """By its content, since a mail program may have renamed it."""
    if path.suffix.casefold() in (".html", ".htm"):
        raise UserError(f"{path} is a packet. Ask its marker for the file that the Save button gives.")
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.casefold() == ".json" or file.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def load(path: Path) -> PacketMarks:
    if path.stat().st_size > tables.MAX_BYTES:
        raise UserError(f"It is larger than {tables.MAX_BYTES >> 20} MB.")
    try:
        content = json.loads(path.read_bytes())
        if msgspec.convert(content, files.Stored).format > files.FORMAT:
            raise UserError("It was made by a newer olsgrade. Upgrade olsgrade to import it.")
        return msgspec.convert(content, PacketMarks)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(f"It is not a marker's saved file, or is damaged ({error}). Have it saved again.") from None


def enter(pending: PendingMarks, paths: list[Path]) -> list[Message]:
    """Enter these markers' files. Returns why any gave nothing, and their changes to a rubric."""
    reasons, of_rubrics = [], []
    for path in paths:
        try:
            saved = load(path)
            of_rubrics += _enter_file(pending, saved, path.name)
        except UserError as error:
            raise UserError(f"Nothing was entered. {path}: {error}") from None
        reasons += pending.why_nothing_from(path, is_empty=not saved.changes)
    return [*reasons, *listing("import.rubric", of_rubrics)]


def _enter_file(pending: PendingMarks, saved: PacketMarks, via: str) -> list[Message]:
    """Enter one marker's changes, and return those to a rubric."""
    if saved.folder != pending.folder.register.id:
        raise UserError(f"It is from {saved.packet}, of another results folder.")
    marker = files.digest(saved.browser)[:16]  # the name may be typed in later, or be corrected
    by = " ".join(saved.name.split()) or f"the marker of {saved.packet}"

    def author(change: InPacket, decision: str) -> MarkSource:
        return MarkSource(via, lambda earlier: _was_in_the_packet(earlier, change), marker, by, change.at, decision)

    said: list[Message] = []
    for change in sorted(saved.changes, key=lambda each: not isinstance(each, SetItem)):  # a mark needs its items
        if isinstance(change, SetItem):
            said += _enter_item(pending, change, author(change, change.id))
            continue
        for target in change.targets:
            signed = author(change, f"{change.id}/{target.submission}")
            pending.enter(pending.score(change.question, target), change.after, signed)
    return said


def _was_in_the_packet(earlier: MarkerDecision, change: InPacket) -> bool:
    return isinstance(earlier, RubricItem) and isinstance(change, SetItem) and wording(earlier) == change.before


def _enter_item(pending: PendingMarks, change: SetItem, author: MarkSource) -> Iterator[Message]:
    """One that was added and removed again is kept, since marks may tick it."""
    pending.adopt_rubric(change.question)
    old = pending.scheme.items(change.question).get(change.item)
    was_changed_back = old is not None and change.before == change.after and old.marker != author.marker
    if was_changed_back or not pending.item(change, author):
        return
    new = pending.scheme.items(change.question)[change.item]
    if wording(new) != change.after:
        yield message("import.item-not-taken", question=change.question, by=author.by, text=change.after.text)
    elif new.text:
        yield message("import.item", question=change.question, by=author.by, text=new.text, points=new.points)
    elif old and old.text:
        yield message("import.item-dropped", question=change.question, by=author.by, text=old.text)
