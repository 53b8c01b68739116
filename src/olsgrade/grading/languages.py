"""Reads a course's translations, which are gettext PO files in `translations/LANGUAGE/`.

Two kinds of text are translated. olsgrade's own *messages* are found by their key, which a PO file has as an entry's
context. What the course's *author* wrote is found by its English.
"""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from olsgrade.common.errors import UserError
from olsgrade.common.messages import AS_WRITTEN, ENGLISH, WORDING, Wording, catalogue, worded
from olsgrade.grading.course import TRANSLATIONS, Course
from olsgrade.grading.notebook.lesson import Lesson

if TYPE_CHECKING:
    from babel.messages import Catalog

SHARED = "course"  # the name of the file for the guide and the fine print. Each assignment has one under its own name


def file_of(course: Course, language: str, name: str) -> Path:
    """Return the path of one of the course's PO files. `name` is that of an assignment, or `SHARED`."""
    return course.root / TRANSLATIONS / language / f"{name}.po"


def our_file(course: Course, language: str) -> Path:
    """Return the path of the PO file for olsgrade's own messages.

    A file that olsgrade ships for this language is preferred, since upgrades keep it up to date. For any other
    language, the file is among the course's translations.
    """
    shipped = WORDING / f"{language}.po"
    return shipped if shipped.is_file() else file_of(course, language, "olsgrade")


def wording(course: Course, language: str, *assignment_names: str) -> Wording:
    """Return the translations of olsgrade's messages, of the course's shared texts, and of these assignments' texts.

    A translation is left out if it is marked as fuzzy, if it is incomplete, or if its English has changed.
    """
    if language == ENGLISH:
        return AS_WRITTEN
    our_entries = read(our_file(course, language))
    messages: dict[str, str | list[str]] = {}
    for entry in our_entries:  # an entry's `context` is the key, its `id` the English, and its `string` the translation
        if not entry.context or entry.fuzzy:  # the file's header has no context
            continue
        is_current = entry.id == catalogue().get(entry.context)  # `catalogue()` has the present English of each key
        # A message with a plural has a list of forms, and all of those must be filled in.
        translation = entry.string if isinstance(entry.string, str) else list(entry.string or ())
        is_complete = translation and all(translation)  # for a single string, this only says that it is not empty
        if is_current and is_complete:
            messages[str(entry.context)] = translation

    authors_texts = {}
    for name in (SHARED, *assignment_names):
        for entry in read(file_of(course, language, name)):
            if entry.id and entry.string and not entry.fuzzy:  # the header has no `id`
                authors_texts[str(entry.id)] = str(entry.string)
    return Wording(entries=messages, texts=authors_texts, plural=our_entries.plural_expr)


def as_written(course: Course, lesson: Lesson) -> contextlib.AbstractContextManager[None]:
    """Return a context manager within which olsgrade's messages are in the language that the lesson is written in.

    For an English lesson, the context manager does nothing. So while an English lesson is being translated into Dutch,
    the messages stay Dutch. Raise `UserError` if the lesson's language is not a code such as `nl`.
    """
    if lesson.language == ENGLISH:
        return contextlib.nullcontext()
    if not is_code(lesson.language):
        raise UserError(
            f"{lesson.name} states the language {lesson.language!r}, which is no language's code. "
            "Write it like <!-- lesson language: nl -->, or like <!-- lesson language: pt_BR -->."
        )
    return worded(wording(course, lesson.language))


def is_code(language: str) -> bool:
    """Tell whether this is a language's code, written as in `nl` or `pt_BR`."""
    from babel import Locale, UnknownLocaleError  # slow to import

    try:
        return str(Locale.parse(language)) == language
    except (ValueError, UnknownLocaleError):
        return False


def read(path: Path) -> "Catalog":
    """Return the entries of a PO file, or none if there is no such file. Raise `UserError` if it is malformed."""
    from babel.messages import Catalog, pofile  # slow to import

    if not path.is_file():
        return Catalog()
    try:
        return pofile.read_po(path.read_text("utf-8-sig").splitlines(), abort_invalid=True)
    except (pofile.PoFileError, ValueError) as error:
        raise UserError(f"{path} is not a PO file in UTF-8 ({error}). Put that right.") from error
