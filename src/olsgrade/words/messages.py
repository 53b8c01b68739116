"""A message is stored and compared as a key with fields. Its English is in the gettext catalogues, `*/*.pot`.

There, the key is an entry's context. An entry `KEY.more` goes on where `KEY` ends, with a nudge or a next step.
"""

import contextlib
import functools
import string
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from types import MappingProxyType
from typing import Any

import msgspec

PACKAGE = Path(__file__).resolve().parents[1]
LISTED = 25  # the most things that a long listing shows
JOINS = {"": ", ", "sentences": " ", "semicolons": "; "}  # by the format of a field that holds several things

Entries = Mapping[str, Any]  # by key: a text, or its singular and its plural
_wording: ContextVar[Entries] = ContextVar("wording", default=MappingProxyType({}))


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    key: str
    fields: "dict[str, Field]" = {}

    def __hash__(self) -> int:
        return hash((self.key, frozenset(self.fields.items())))

    def __str__(self) -> str:
        return f"{self.brief} {self.more}".strip()

    @property
    def brief(self) -> str:
        """A key from a later release is shown as it is."""
        return self._filled(_entry(self.key, self.key))

    @property
    def more(self) -> str:
        return self._filled(_entry(f"{self.key}.more", ""))

    def _filled(self, entry: str | tuple[str, str]) -> str:
        """The field `count` chooses between the singular and the plural."""
        template = entry if isinstance(entry, str) else entry[self.fields["count"] not in (1, -1)]
        return FORMATTER.vformat(template, (), self.fields) if "{" in template else template


Words = Message | str  # a string is someone else's text, such as an author's or a student's, and is shown as it is
Field = Words | int | float | tuple[Words, ...]


def message(key: str, /, **fields: Field | Iterable[Words]) -> Message:
    return Message(key, {name: _stored(value) for name, value in fields.items()})


def listing(key: str, items: Iterable[Words], /, **fields: Field) -> list[Message]:
    """A heading with things under it, or nothing if there are none."""
    listed = tuple(items)
    return [message(key, items=listed, **fields)] if listed else []


def as_lines(words: Words) -> list[str]:
    """A listing takes a line for each thing, up to its field `most`."""
    items = words.fields.get("items") if isinstance(words, Message) else None
    if isinstance(words, str) or not isinstance(items, tuple):
        return [str(words)]
    most = words.fields.get("most")
    shown = items[:most] if isinstance(most, int) else items
    rest = [message("list.rest", count=len(items) - len(shown))] if len(shown) < len(items) else []
    lines = [f"  {each}".replace("\n", " ") for each in (*shown, *rest)]
    return [f"{words.brief} ({len(items)}):", *lines, *filter(None, [words.more])]


def key_of(words: Words) -> str:
    return words.key if isinstance(words, Message) else ""


def brief(words: Words) -> str:
    return words if isinstance(words, str) else words.brief


def sentences(parts: Iterable[Words]) -> str:
    return " ".join(map(str, parts))


@contextlib.contextmanager
def worded(entries: Entries) -> Iterator[None]:
    """Within the block, these take the place of the catalogues' entries."""
    before = _wording.set(entries)
    try:
        yield
    finally:
        _wording.reset(before)


def _entry(key: str, default: str) -> Any:
    return _wording.get().get(key, catalogue().get(key, default))


@functools.cache
def catalogue() -> dict[str, Any]:
    from babel.messages.pofile import read_po  # a process that only grades never needs it

    entries: dict[str, Any] = {}
    for path in PACKAGE.glob("*/*.pot"):
        with path.open("rb") as file:
            entries |= {str(entry.context): entry.id for entry in read_po(file) if entry.id}
    return entries


def _stored(value: Field | Iterable[Words]) -> Field:
    if isinstance(value, float):
        return float(value)  # and not NumPy's own
    return value if isinstance(value, Message | str | int) else tuple(value)


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, tuple) and format_spec == "and":
            return functools.reduce(lambda one, other: str(message("list.and", one=one, other=other)), map(str, value))
        if isinstance(value, tuple) and format_spec == "causes":
            return " ".join(map(brief, value))
        if isinstance(value, tuple):
            return JOINS[format_spec].join(map(str, value))
        if format_spec == "name":
            return Path(value).name
        if isinstance(value, float):
            return format(value, format_spec or "g")
        return str(value) if isinstance(value, Message) else format(value, format_spec)


FORMATTER = _Formatter()
