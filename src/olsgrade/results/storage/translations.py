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
from olsgrade.results.storage.folder import ResultsFolder

FILE = "languages.json"


class StoredTranslation(msgspec.Struct, frozen=True):
    lesson: str  # its copy
    wording: Wording


class StoredTranslations(files.Stored, frozen=True, kw_only=True):
    by_language: dict[str, StoredTranslation]


class Translation(NamedTuple):
    language: str
    lesson: Lesson
    wording: Wording
    digest: str = ""


def store(folder: ResultsFolder, assignment: Assignment) -> None:
    """Texts that the course has dropped stay, since a rubric or a quiz of this class may still have them."""
    kept = _kept(folder.parts / FILE)
    lessons = {
        language: assignment.translated[language].read_bytes()
        for language in sorted(assignment.translated.keys() & in_use(folder))
    }
    if assignment.lesson.language != ENGLISH:
        lessons[assignment.lesson.language] = assignment.whole(assignment.released)
    for language, lesson in lessons.items():
        now = languages.wording(assignment.course, language, assignment.name)
        texts = (kept[language].wording.texts if language in kept else {}) | now.texts
        copy = folders.store_copy(folder.parts, "lesson.ipynb", lesson)
        kept[language] = StoredTranslation(copy, Wording(now.entries, texts, now.plural))
    if kept:
        files.save(folder.parts / FILE, StoredTranslations(by_language=kept))


def for_language(folder: ResultsFolder, language: str) -> Translation:
    """With no language, that of most of the class. It is the lesson's own if the folder lacks it, until it grades."""
    stored = by_language(folder)
    found = stored.get(language or in_use(folder)[0]) or stored.get(folder.lesson.language)
    return found or Translation(ENGLISH, folder.lesson, AS_WRITTEN)


def in_use(folder: ResultsFolder) -> list[str]:
    """The commonest first."""
    counts = Counter(each.language for each in folder.finals if each.language)
    return [language for language, _ in counts.most_common()] or [ENGLISH]


def by_language(folder: ResultsFolder) -> dict[str, Translation]:
    return _translations(folder, folder.grader.lesson, files.stamp(folder.parts / FILE))


@functools.lru_cache(maxsize=4)
def _translations(folder: ResultsFolder, english: str, stamp: object) -> dict[str, Translation]:
    """The last two say when to read them again."""
    found = {}
    for language, kept in _kept(folder.parts / FILE).items():
        with contextlib.suppress(DamagedError):
            lesson = Lesson(folder.register.assignment, folder.read_copy(kept.lesson))
            is_in_step = lesson.points == folder.lesson.points
            found[language] = Translation(
                language, lesson if is_in_step else folder.lesson, kept.wording, files.digest(kept)
            )
    return found


def _kept(path: Path) -> dict[str, StoredTranslation]:
    with contextlib.suppress(DamagedError):
        return files.load(path, StoredTranslations).by_language
    return {}
