"""Reads a course's translations, which are gettext PO files in `translations/LANGUAGE/`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from olsgrade.common.errors import UserError
from olsgrade.common.messages import AS_WRITTEN, ENGLISH, WORDING, Wording, catalogue, worded
from olsgrade.grading.course import TRANSLATIONS, Course
from olsgrade.grading.notebook.lesson import Lesson

if TYPE_CHECKING:
    from babel.messages import Catalog

SHARED = "course"  # the file for the guide and the fine print. Each assignment has one under its own name.


def file_of(course: Course, language: str, name: str) -> Path:
    return course.root / TRANSLATIONS / language / f"{name}.po"


def our_file(course: Course, language: str) -> Path:
    """For olsgrade's own words. Where it comes with those, they follow its upgrades."""
    own = WORDING / f"{language}.po"
    return own if own.is_file() else file_of(course, language, "olsgrade")


def wording(course: Course, language: str, *names: str) -> Wording:
    """A translation that is marked as fuzzy, or whose English has changed, is left out."""
    if language == ENGLISH:
        return AS_WRITTEN
    ours = read(our_file(course, language))
    current = (each for each in ours if each.context and each.id == catalogue().get(each.context) and not each.fuzzy)
    forms = {
        str(each.context): each.string if isinstance(each.string, str) else list(each.string or ()) for each in current
    }
    theirs = (each for name in (SHARED, *names) for each in read(file_of(course, language, name)))
    texts = {str(each.id): str(each.string) for each in theirs if each.id and each.string and not each.fuzzy}
    return Wording({key: text for key, text in forms.items() if text and all(text)}, texts, ours.plural_expr)


def as_written(course: Course, lesson: Lesson) -> contextlib.AbstractContextManager[None]:
    """Return a context in which our words are in the lesson's language. An English one keeps that of the moment."""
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
    """A file that is not there is empty."""
    from babel.messages import Catalog, pofile  # slow to import

    if not path.is_file():
        return Catalog()
    try:
        return pofile.read_po(path.read_text("utf-8-sig").splitlines(), abort_invalid=True)
    except (pofile.PoFileError, ValueError) as error:
        raise UserError(f"{path} is not a PO file in UTF-8 ({error}). Put that right.") from error
