"""Reads the file that a packet's marker sends back. What someone else said first is never overwritten."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec.structs import replace

from olsgrade import files, tables
from olsgrade.decisions.on_marks import ByMarker, Comment, Item, Mark, OnAnswer
from olsgrade.errors import UserError
from olsgrade.marking.changes import Given, Id, InPacket, SetComment, SetItem, SetMark, Target
from olsgrade.marking.draft import Draft
from olsgrade.marks.scores import Score

D = TypeVar("D", Mark, Comment, Item)


class Saved(files.Stored, frozen=True, kw_only=True):
    folder: str  # the register's id
    packet: str
    browser: Id
    name: Annotated[str, msgspec.Meta(max_length=100)]
    changes: list[InPacket]  # the last on each matter


@dataclass
class Outcome:
    """What the instructor is told besides the counts."""

    flagged: list[str] = field(default_factory=list)
    rubric: list[str] = field(default_factory=list)


def is_one(path: Path) -> bool:
    """By its content, since a mail program may have renamed it."""
    if path.suffix.casefold() in (".html", ".htm"):
        raise UserError(f"{path} is a packet. Ask its marker for the file that the Save button gives.")
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.casefold() == ".json" or file.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def load(path: Path) -> Saved:
    if path.stat().st_size > tables.MAX_BYTES:
        raise UserError(f"It is larger than {tables.MAX_BYTES >> 20} MB.")
    try:
        content = json.loads(path.read_bytes())
        if msgspec.convert(content, files.Stored).format > files.FORMAT:
            raise UserError("It was made by a newer olsgrade. Upgrade olsgrade to import it.")
        return msgspec.convert(content, Saved)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(f"It is not a marker's saved file, or is damaged ({error}). Have it saved again.") from None


def enter(draft: Draft, saved: Saved, via: str, outcome: Outcome) -> None:
    if saved.folder != draft.folder.register.id:
        raise UserError(f"It is from {saved.packet}, of another results folder.")
    entry = _Entry(draft, saved, via, outcome)
    order = (SetItem, SetMark, SetComment)  # a mark needs its items, and a comment goes with its mark
    for change in sorted(saved.changes, key=lambda each: order.index(type(each))):
        match change:
            case SetItem():
                entry.item(change)
            case SetMark():
                entry.mark(change)
            case SetComment():
                entry.comment(change)


class _Entry:
    def __init__(self, draft: Draft, saved: Saved, via: str, outcome: Outcome) -> None:
        self.draft, self.via, self.outcome = draft, via, outcome
        self.marker = files.digest(saved.browser)[:16]  # the name may be typed in later, or be corrected
        self.by = " ".join(saved.name.split()) or f"the marker of {saved.packet}"

    def item(self, change: SetItem) -> None:
        now = self.draft.wording(change.question, change.item)
        standing = self.draft.items(change.question).get(change.item)
        is_own = standing is not None and standing.marker == self.marker
        if self.draft.has(change.id) or (standing and is_own and standing.at > change.at):
            return
        was_changed_back = change.before == change.after and not is_own
        if standing and (now == change.after or was_changed_back):
            return
        aside = now != change.before and not is_own
        self.draft.add(self._signed(self.draft.item(change, self.via), change, change.id, aside))
        what = f"has {change.after.text!r} for {change.after.points:g}" if change.after.text else f"drops {now.text!r}"
        taken = ". Not taken: someone else changed that item" if aside else ""
        if now != change.after:  # else it was added and removed again, and is kept only since marks may tick it
            self.outcome.rubric.append(f"{change.question}: {self.by} {what}{taken}.")

    def mark(self, change: SetMark) -> None:
        for target, token, score, earlier in self._news(change, Mark):
            if change.after == Given() and not self._own(earlier):
                continue
            standing = score.mark if score.is_by_hand else None
            aside = standing is not None and standing.marker != self.marker
            self.draft.add(self._signed(self.draft.mark(score, change.after, self.via), change, token, aside))
            self._report(change.question, target)

    def comment(self, change: SetComment) -> None:
        for target, token, score, earlier in self._news(change, Comment):
            if not change.after and not self._own(earlier):
                continue
            standing = [each for each in earlier if not each.aside][-1:]
            is_taken = bool(score.comment) and not self._own(standing)
            aside = is_taken or any(each.marker == self.marker for each in score.rivals)
            self.draft.add(self._signed(score.commented(change.after, self.via), change, token, aside))
            if is_taken and change.after not in ("", score.comment):
                self._flag(
                    target, f"{change.question} has a comment already. That of {self.by} is on the marking page."
                )

    def _news(
        self, change: SetMark | SetComment, kind: type[OnAnswer]
    ) -> Iterator[tuple[Target, str, Score, list[OnAnswer]]]:
        """Each answer on which this is the marker's latest word, with what was said of it before."""
        for target in change.targets:
            token = f"{change.id}/{target.submission}"
            if self.draft.has(token):
                continue
            score = self.draft.score(change.question, target)
            said = self.draft.student(target.submission).decisions
            on_question = [each for each in said if isinstance(each, kind) and each.question == change.question]
            earlier = list(filter(score.is_subject_of, on_question))
            if not any(each.at > change.at for each in self._own(earlier)):
                yield target, token, score, earlier

    def _report(self, question: str, target: Target) -> None:
        student = self.draft.student(target.submission)
        if not student.versions:
            return
        now = self.draft.score(question, Target(student.current.id, ""))
        if student.current.id != target.submission and now.answer != target.answer:
            kept = " The new answer keeps its own mark." if now.is_by_hand else ""
            self._flag(target, f"The answer to {question} has changed since {self.by} marked it.{kept}")
        elif now.rivals and now.doubt:
            self._flag(target, now.doubt.cause)

    def _flag(self, target: Target, text: str) -> None:
        self.outcome.flagged.append(f"{self.draft.folder.roll.owners[target.submission]}: {text}")

    def _own(self, said: list[OnAnswer]) -> list[ByMarker]:
        return [each for each in said if each.marker == self.marker]

    def _signed(self, decision: D, change: InPacket, token: str, aside: bool) -> D:
        return replace(decision, by=self.by, at=change.at, marker=self.marker, token=token, aside=aside)
