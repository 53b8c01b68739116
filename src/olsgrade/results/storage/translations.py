"""The other languages that a class has handed in. The folder keeps their words, so its pages need no course."""

import contextlib
import functools
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import DamagedError
from olsgrade.common.messages import AS_WRITTEN, ENGLISH, Wording
from olsgrade.grading import languages
from olsgrade.grading.course import Assignment
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.storage import folder as folders
from olsgrade.results.storage.folder import Folder

FILE = "languages.json"


class KeptEdition(msgspec.Struct, frozen=True):
    lesson: str  # its copy
    wording: Wording


class KeptEditions(files.Stored, frozen=True, kw_only=True):
    by_language: dict[str, KeptEdition]


class Edition(NamedTuple):
    language: str
    lesson: Lesson
    wording: Wording
    digest: str = ""


def keep(folder: Folder, assignment: Assignment) -> None:
    """Texts that the course has dropped stay, since a rubric or a quiz of this class may still have them."""
    kept = _kept(folder.parts / FILE)
    for language in sorted(assignment.translated.keys() & in_use(folder)):
        now = languages.wording(assignment.course, language, assignment.name)
        texts = (kept[language].wording.texts if language in kept else {}) | now.texts
        copy = folders.keep(folder.parts, "lesson.ipynb", assignment.translated[language].read_bytes())
        kept[language] = KeptEdition(copy, Wording(now.entries, texts, now.plural))
    if kept:
        files.save(folder.parts / FILE, KeptEditions(by_language=kept))


def of(folder: Folder, language: str) -> Edition:
    """With no language, that of most of the class. It is English if the folder lacks it, until the next grading."""
    found = every(folder).get(language or in_use(folder)[0])
    return found or Edition(ENGLISH, folder.lesson, AS_WRITTEN)


def in_use(folder: Folder) -> list[str]:
    """The commonest first."""
    counts = Counter(each.language for each in folder.finals if each.language)
    return [language for language, _ in counts.most_common()] or [ENGLISH]


def every(folder: Folder) -> dict[str, Edition]:
    return _editions(folder, folder.register.lesson, files.stamp(folder.parts / FILE))


@functools.lru_cache(maxsize=4)
def _editions(folder: Folder, english: str, stamp: object) -> dict[str, Edition]:
    """The last two say when to read them again."""
    found = {}
    for language, kept in _kept(folder.parts / FILE).items():
        with contextlib.suppress(DamagedError):
            lesson = Lesson(folder.register.assignment, folder.read_copy(kept.lesson))
            is_in_step = lesson.points == folder.lesson.points
            found[language] = Edition(
                language, lesson if is_in_step else folder.lesson, kept.wording, files.digest(kept)
            )
    return found


def _kept(path: Path) -> dict[str, KeptEdition]:
    with contextlib.suppress(DamagedError):
        return files.load(path, KeptEditions).by_language
    return {}
