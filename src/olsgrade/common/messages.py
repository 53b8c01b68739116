"""Messages: they are stored and compared as a key with fields, and become sentences only when they are shown.

A catalogue is a TOML file with the English template of each key, such as "{name}: self-check passed." A key may have
three entries:

- `KEY` is the message itself.
- `KEY.more` goes on where `KEY` ends, with a nudge or a next step.
- `KEY.command` names the command for that step. Only the terminal shows it.

An entry that is a list holds the singular and the plural. Inside `with worded(...)`, another `Wording`, such as the
Dutch, takes the place of the English. That is the current wording.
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
LISTED = 25  # the usual limit on a long listing, as in `listing(key, items, most=LISTED)`
# What stands between the items of a field that holds several, by the field's format, as in `{items:semicolons}`.
JOINS = {"": ", ", "sentences": " ", "semicolons": "; "}

ENGLISH = "en"


class Wording(msgspec.Struct, frozen=True):
    """Words that take the place of the English: those of another language, or of the instructor's page."""

    entries: dict[str, str | list[str]] = {}  # by key: a template, or its singular and plural forms
    texts: dict[str, str] = {}  # the translation of each text that an author wrote, by its English
    plural: str = "n != 1"  # which form goes with a count, as gettext writes that rule
    hides_folders: bool = False  # a field like `{path:file}` then shows only the file's name


AS_WRITTEN = Wording()  # which replaces nothing
_wording = ContextVar("wording", default=AS_WRITTEN)


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    """A key in the catalogues, with the values for its template. `str` gives its text in the current wording."""

    key: str
    fields: "dict[str, Field]" = {}

    def __hash__(self) -> int:
        return hash((self.key, frozenset(self.fields.items())))

    def __str__(self) -> str:
        return f"{self.brief} {self.more}".strip()

    @property
    def brief(self) -> str:
        """The text without its `.more`. An unknown key, such as one from a newer olsgrade, is shown as it is."""
        return self._filled(_entry(self.key, default=self.key))

    @property
    def more(self) -> str:
        """The nudge or the next step that follows `brief`. It is empty if there is none."""
        return self._filled(_entry(f"{self.key}.more"))

    @property
    def command(self) -> str:
        """The text that names the command for the next step. It is empty if there is none."""
        return self._filled(_entry(f"{self.key}.command"))

    @property
    def template(self) -> str:
        """The whole text, with its `{fields}` still to fill in. This is not for a message that has a plural."""
        first = _entry(self.key, default=self.key)
        more = _entry(f"{self.key}.more")
        return f"{first} {more}".strip()

    def _filled(self, entry: str | Sequence[str]) -> str:
        """Fill in an entry's fields. If it has a singular and a plural, the field `count` chooses between them."""
        template = entry if isinstance(entry, str) else _form_for_count(entry, self.fields["count"])
        if "{" not in template:  # there is nothing to fill in
            return template
        return FORMATTER.vformat(template, (), self.fields)


Words = Message | str  # a string is someone else's text, such as an author's or a student's, and has no key
Field = Words | int | float | tuple[Words, ...]


def message(key: str, /, **fields: Field | Iterable[Words]) -> Message:
    """Make a message from its key and the values for its template, as in `message("points", count=2)`."""
    return Message(key, {name: _storable(value) for name, value in fields.items()})


def listing(key: str, items: Iterable[Words], /, **fields: Field) -> list[Message]:
    """Return a list of one message, a heading with these items under it. Without items, the list is empty.

    That lets a caller write `notes += listing(...)` without first asking whether there is anything to list.
    """
    listed = tuple(items)
    return [message(key, items=listed, **fields)] if listed else []


def as_lines(words: Words) -> list[str]:
    """Return the lines that show a message in the terminal.

    Most messages take one line. A listing, which is a message whose field `items` is a tuple, takes a heading with the
    count, a line for each item, and then its `.more` and `.command`. If it has a number in the field `most`, it shows
    only so many items, and says how many more there are.
    """
    if isinstance(words, str):
        return [words]
    items = words.fields.get("items")
    if not isinstance(items, tuple):
        return [_with_command(words)]

    lines = [f"{words.brief} ({len(items)}):"]
    most = words.fields.get("most")
    if isinstance(most, int) and len(items) > most:
        items = (*items[:most], message("list.rest", count=len(items) - most))
    lines += ["  " + _with_command(item).replace("\n", " ") for item in items]
    return lines + [text for text in (words.more, words.command) if text]


def _with_command(words: Words) -> str:
    """Return a message's text followed by its `.command`, as the terminal shows it."""
    return words if isinstance(words, str) else f"{words} {words.command}".strip()


def translated(text: str) -> str:
    """Return an author's text in the current wording, or unchanged if it has no translation."""
    return _wording.get().texts.get(text, text)


def shown(words: object) -> str:
    """Return a message or a text as the reader sees it, in the current wording.

    A plain text is translated. A single word is left as it is, because it may be the name of a student's variable.
    """
    if isinstance(words, str) and not words.isidentifier():
        return translated(words)
    return str(words)


def key_of(words: Words) -> str:
    """Return a message's key, or "" for a plain text."""
    return words.key if isinstance(words, Message) else ""


def brief(words: Words) -> str:
    """Return a message's text without its `.more`, or a plain text whole."""
    return shown(words) if isinstance(words, str) else words.brief


def sentences(parts: Iterable[Words]) -> str:
    """Join messages and texts into one paragraph."""
    return " ".join(map(shown, parts))


@contextlib.contextmanager
def worded(wording: Wording) -> Iterator[None]:
    """Show all messages in this wording for the length of the block."""
    token = _wording.set(wording)
    try:
        yield
    finally:
        _wording.reset(token)


def _entry(key: str, default: str = "") -> Any:
    """Return the key's entry in the current wording, or else in English, or else the default."""
    english = catalogue().get(key, default)
    return _wording.get().entries.get(key, english)


def _form_for_count(forms: Sequence[str], count: Any) -> str:
    """Choose the singular or a plural by the current language's rule. A fraction, such as 0.5, takes the last form."""
    if count % 1 != 0:
        return forms[-1]
    rule = _compiled_plural_rule(_wording.get().plural)
    position = rule(int(abs(count)))  # in English, 0 for a count of 1, and 1 for any other
    return forms[min(position, len(forms) - 1)]  # an entry that is left in English may have fewer forms than the rule


_compiled_plural_rule = functools.cache(gettext.c2py)


@functools.cache
def catalogue() -> dict[str, Any]:
    """Return the English entry of every message, by key."""
    return entries_in(CATALOGUES)


def entries_in(paths: Iterable[Path]) -> dict[str, Any]:
    """Return the entries of these catalogues, by key.

    A singular and its plural come as a tuple, which is the form that Babel takes for the files of a translation.
    """
    entries = {}
    for path in paths:
        for key, entry in tomllib.loads(path.read_text("utf-8")).items():
            entries[key] = entry if isinstance(entry, str) else tuple(entry)
    return entries


def _storable(value: Field | Iterable[Words]) -> Field:
    """Return a field's value in a form that can be saved and hashed: any collection becomes a tuple."""
    if isinstance(value, float):
        return float(value)  # NumPy's float64 is a subclass of float, which msgspec cannot save
    return value if isinstance(value, Message | str | int) else tuple(value)


class _Formatter(string.Formatter):
    """Fills in a template as `str.format` does, with some formats of our own."""

    def format_field(self, value: Any, format_spec: str) -> str:
        """Return the text of one field. `format_spec` is what follows the colon, as in `{score:.2f}`.

        `{path:file}` marks a path, whose folders the wording may hide. A float without a format has no trailing zeros.
        """
        if isinstance(value, tuple):
            return _joined(value, format_spec)
        if format_spec == "file":
            return Path(value).name if _wording.get().hides_folders else str(value)
        if isinstance(value, float):
            return format(value, format_spec or "g")
        if isinstance(value, Message | str):
            return shown(value)
        return format(value, format_spec)


def _joined(items: tuple[Words, ...], format_spec: str) -> str:
    """Return the text of a field that holds several items.

    `{items:and}` gives "a, b and c", and needs at least one item. `{items:causes}` says only what is wrong, and not
    what to do: it gives each message without its `.more`. Every other format names a separator in `JOINS`.
    """
    if format_spec == "and":
        *others, last = map(str, items)
        return str(message("list.and", one=", ".join(others), other=last)) if others else last
    if format_spec == "causes":
        return " ".join(map(brief, items))
    return JOINS[format_spec].join(map(shown, items))


FORMATTER = _Formatter()
