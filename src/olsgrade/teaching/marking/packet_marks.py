"""Reads the file of marks that an assistant saves from a packet and sends back.

A packet is the marking page as one HTML file. It shows the answers and the rubric, but no marks or comments. So a mark
from a packet never replaces someone else's, by rule 2 under "Which mark counts" in docs/people.md. `pending` gathers
the decisions, which the caller enters in the results folder all at once.
"""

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
from olsgrade.teaching.marking.changes import PacketChange, SetItem, wording_of
from olsgrade.teaching.marking.pending_marks import PendingMarks

BOM_AND_SPACE = b"\xef\xbb\xbf \t\r\n"  # what may come before the first brace of a JSON file


class PacketMarks(files.Stored, frozen=True, kw_only=True):
    """The file that a packet's Save button gives."""

    folder: str  # the id of the results folder that the packet was made from
    packet: str  # the packet's name
    browser: Id  # a random id, which the marker's browser keeps
    name: Annotated[str, msgspec.Meta(max_length=100)]  # the marker's, if they typed it
    changes: list[PacketChange]  # the last change to each mark, comment and rubric item


def is_saved_from_a_packet(path: Path) -> bool:
    """Tell whether a file was saved from a packet, and so is no CSV file. Raise UserError for a packet itself.

    A file counts if its name ends in `.json`. So does any file that starts with a `{`, since a mail program may have
    renamed it.
    """
    ending = path.suffix.casefold()
    if ending in (".html", ".htm"):
        raise UserError(f"{path} is a packet. Ask its marker for the file that the Save button gives.")
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return ending == ".json" or file.read(64).lstrip(BOM_AND_SPACE).startswith(b"{")


def load(path: Path) -> PacketMarks:
    """Read a marker's saved file. Raise UserError if it is too large, damaged, or from a newer olsgrade."""
    if path.stat().st_size > tables.MAX_BYTES:
        raise UserError(f"It is larger than {tables.MAX_BYTES >> 20} MB.")
    try:
        content = json.loads(path.read_bytes())
        # Only the format's number is read at first, since a newer format may have other fields.
        if msgspec.convert(content, files.Stored).format > files.FORMAT:
            raise UserError("It was made by a newer olsgrade. Upgrade olsgrade to import it.")
        return msgspec.convert(content, PacketMarks)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(f"It is not a marker's saved file, or is damaged ({error}). Have it saved again.") from None


def enter(pending: PendingMarks, paths: list[Path]) -> list[Message]:
    """Add the changes in these markers' files to `pending`. Raise UserError if any file is wrong.

    Return messages that say why a file gave nothing, and what the markers changed in a rubric.
    """
    why_nothing = []
    rubric_changes = []
    for path in paths:
        try:
            saved = load(path)
            rubric_changes += _enter_file(pending, saved, path.name)
        except UserError as error:
            raise UserError(f"Nothing was entered. {path}: {error}") from None
        why_nothing += pending.why_nothing_from(path, is_empty=not saved.changes)
    return [*why_nothing, *listing("import.rubric", rubric_changes)]


def _enter_file(pending: PendingMarks, saved: PacketMarks, file_name: str) -> list[Message]:
    """Add one marker's changes to `pending`, and return messages about their changes to a rubric."""
    if saved.folder != pending.folder.register.id:
        raise UserError(f"It is from {saved.packet}, of another results folder.")
    # A marker is known by a hash of their browser's id, since their name may be typed in later, or be corrected.
    marker_id = files.digest(saved.browser)[:16]
    marker_name = " ".join(saved.name.split()) or f"the marker of {saved.packet}"

    def source(change: PacketChange, decision_id: str) -> MarkSource:
        """Describe who made a change and when, and which earlier decisions they saw and so may replace."""
        return MarkSource(
            via=file_name,
            saw=lambda earlier: _was_in_packet(earlier, change),
            marker=marker_id,
            by=marker_name,
            at=change.at,
            id=decision_id,
        )

    rubric_changes: list[Message] = []
    for change in saved.changes:  # the rubric items go first, since a mark may tick them
        if isinstance(change, SetItem):
            rubric_changes += _enter_item(pending, change, source(change, change.id))
    for change in saved.changes:
        if not isinstance(change, SetItem):
            # `change.after` is the new mark or comment. It may go to several identical answers, which are its targets.
            for target in change.targets:
                score = pending.score(change.question, target)  # the marks and comments that the answer has so far
                decision_id = f"{change.id}/{target.submission}"
                pending.enter(score, change.after, source(change, decision_id))
    return rubric_changes


def _was_in_packet(earlier: MarkerDecision, change: PacketChange) -> bool:
    """Tell whether the marker saw an earlier decision when they made this change.

    A packet shows no marks or comments, so those were never seen. A rubric item was seen if it has the text and the
    points that the marker's edit started from (`change.before`).
    """
    return isinstance(earlier, RubricItem) and isinstance(change, SetItem) and wording_of(earlier) == change.before


def _enter_item(pending: PendingMarks, change: SetItem, source: MarkSource) -> Iterator[Message]:
    """Add a marker's change to a rubric item to `pending`, and yield a message that says what came of it.

    A *wording* is an item's text and points. `change.before` is the wording that the packet showed, and `change.after`
    is the wording that the marker left. If the two are equal, the marker undid their own edit. What happens to an
    undone edit depends on the item in the results folder:

    - The item has someone else's wording: the change is skipped.
    - The item has this marker's edit, from a file imported earlier: the change is entered, to undo the edit here too.
    - There is no such item, since the marker added it and removed it again: the change is entered, because the marker's
      marks may still tick the item.
    """
    question = change.question
    pending.adopt_rubric(question)  # if the class has no rubric yet, it starts with the solution's
    old = pending.scheme.items_with_removed(question).get(change.item)  # the wording so far, or None for a new item
    is_undone_edit = change.before == change.after
    is_someone_elses_wording = old is not None and old.marker_id != source.marker
    if is_undone_edit and is_someone_elses_wording:
        return
    is_entered = pending.enter_item(change, source)
    if not is_entered:
        return
    new = pending.scheme.items_with_removed(question)[change.item]  # the wording that counts now
    if wording_of(new) != change.after:  # someone else changed the item meanwhile, and their wording counts
        yield message("import.item-not-taken", question=question, by=source.by, text=change.after.text)
    elif new.text:
        yield message("import.item", question=question, by=source.by, text=new.text, points=new.points)
    elif old and old.text:  # an empty text, as `new` has here, removes the item
        yield message("import.item-dropped", question=question, by=source.by, text=old.text)
