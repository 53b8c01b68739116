"""A message is stored and compared as a key with fields. Its English is in the TOML files of `CATALOGUES`.

An entry `KEY.more` goes on where `KEY` ends, with a nudge or a next step. `KEY.command` names the command
for that step, and only the terminal shows it. A list holds the singular and the plural.
"""

import contextlib
import functools
import gettext
import string
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import msgspec

from olsgrade import PACKAGE

WORDING = PACKAGE / "common" / "wording"
FOR_STUDENTS = [
    *(WORDING / f"{name}.toml" for name in ("feedback", "pages", "quiz", "selfcheck", "submission")),
    PACKAGE / "ols" / "subject.toml",
]
FOR_STAFF = [WORDING / "marking.toml", WORDING / "staff.toml"]
CATALOGUES = [*FOR_STUDENTS, *FOR_STAFF, PACKAGE / "results" / "storage" / "upgrade" / "retired.toml"]
LISTED = 25  # the most things that a long listing shows
JOINS = {"": ", ", "sentences": " ", "semicolons": "; "}  # by the format of a field that holds several things

ENGLISH = "en"


class Wording(msgspec.Struct, frozen=True):
    """Words that take the place of the English: those of another language, or of the instructor's page."""

    entries: dict[str, str | list[str]] = {}  # by key: a text, or its forms for each count
    texts: dict[str, str] = {}  # for what an author wrote, by its English
    plural: str = "n != 1"  # which form goes with a count, as gettext writes that
    hides_folders: bool = False  # a field like `{path:file}` then shows only the file's name


AS_WRITTEN = Wording()
_wording = ContextVar("wording", default=AS_WRITTEN)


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

    @property
    def command(self) -> str:
        return self._filled(_entry(f"{self.key}.command", ""))

    @property
    def template(self) -> str:
        """With its fields still to fill."""
        return f"{_entry(self.key, self.key)} {_entry(f'{self.key}.more', '')}".strip()

    def _filled(self, entry: str | Sequence[str]) -> str:
        """The field `count` chooses between the singular and the plural."""
        template = entry if isinstance(entry, str) else _form(entry, self.fields["count"])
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
    """The message for the terminal. A listing takes a line for each thing, up to its field `most`."""
    if isinstance(words, str):
        return [words]
    items, most = words.fields.get("items"), words.fields.get("most")
    if not isinstance(items, tuple):
        return [_with_command(words)]
    shown = items[:most] if isinstance(most, int) else items
    rest = [message("list.rest", count=len(items) - len(shown))] if len(shown) < len(items) else []
    lines = [f"  {_with_command(item)}".replace("\n", " ") for item in (*shown, *rest)]
    return [f"{words.brief} ({len(items)}):", *lines, *filter(None, [words.more, words.command])]


def _with_command(words: Words) -> str:
    return words if isinstance(words, str) else f"{words} {words.command}".strip()


def translated(text: str) -> str:
    """What an author wrote, in the language of the moment."""
    return _wording.get().texts.get(text, text)


def shown(words: object) -> str:
    """A single word may be the name of a student's variable, and is never translated."""
    return translated(words) if isinstance(words, str) and not words.isidentifier() else str(words)


def key_of(words: Words) -> str:
    return words.key if isinstance(words, Message) else ""


def brief(words: Words) -> str:
    return shown(words) if isinstance(words, str) else words.brief


def sentences(parts: Iterable[Words]) -> str:
    return " ".join(map(shown, parts))


@contextlib.contextmanager
def worded(wording: Wording) -> Iterator[None]:
    before = _wording.set(wording)
    try:
        yield
    finally:
        _wording.reset(before)


def _entry(key: str, default: str) -> Any:
    return _wording.get().entries.get(key, catalogue().get(key, default))


def _form(forms: Sequence[str], count: Any) -> str:
    """A fraction takes the last."""
    return forms[-1] if count % 1 else forms[min(_plural_rule(_wording.get().plural)(int(abs(count))), len(forms) - 1)]


_plural_rule = functools.cache(gettext.c2py)


@functools.cache
def catalogue() -> dict[str, Any]:
    """The English of every message, by key."""
    return entries_in(CATALOGUES)


def entries_in(paths: Iterable[Path]) -> dict[str, Any]:
    """Read these catalogues. A singular and its plural come as a tuple, as Babel has them."""
    entries = {key: text for path in paths for key, text in tomllib.loads(path.read_text("utf-8")).items()}
    return {key: text if isinstance(text, str) else tuple(text) for key, text in entries.items()}


def _stored(value: Field | Iterable[Words]) -> Field:
    if isinstance(value, float):
        return float(value)  # and not NumPy's own
    return value if isinstance(value, Message | str | int) else tuple(value)


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, tuple) and format_spec == "and":
            *others, last = map(str, value)
            return str(message("list.and", one=", ".join(others), other=last)) if others else last
        if isinstance(value, tuple) and format_spec == "causes":
            return " ".join(map(brief, value))
        if isinstance(value, tuple):
            return JOINS[format_spec].join(map(shown, value))
        if format_spec == "file":
            return Path(value).name if _wording.get().hides_folders else str(value)
        if isinstance(value, float):
            return format(value, format_spec or "g")
        return shown(value) if isinstance(value, Message | str) else format(value, format_spec)


FORMATTER = _Formatter()
