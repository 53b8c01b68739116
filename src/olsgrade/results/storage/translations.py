"""The translations that a class needs, since each student gets feedback in the language of their notebook.

A translation is the lesson in that language, and its *wording*: our messages and the course's own texts in it. A
results folder keeps a copy of each, so that its pages can be written away from the course.
"""

import contextlib
import functools
from collections import Counter
from typing import NamedTuple

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import DamagedError
from olsgrade.common.messages import AS_WRITTEN, ENGLISH, Wording
from olsgrade.grading import languages
from olsgrade.grading.course import Assignment
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.storage.folder import ResultsFolder, store_copy

FILE = "languages.json"


class StoredTranslation(msgspec.Struct, frozen=True):
    lesson: str  # the translated notebook's name in copies/
    wording: Wording


class StoredTranslations(files.Stored, frozen=True, kw_only=True):
    """The content of `languages.json`."""

    by_language: dict[str, StoredTranslation]


class Translation(NamedTuple):
    """All that is needed to write a student's pages in one language."""

    language: str
    lesson: Lesson
    wording: Wording
    digest: str = ""  # changes when the stored translation does


def store(folder: ResultsFolder, assignment: Assignment) -> None:
    """Copy into the folder the course's translation for each language in which a student has handed in.

    A lesson that was written in Dutch, say, always gets a Dutch entry, since its students need our messages in Dutch.

    A text that the course has dropped keeps its stored translation, because a rubric or a quiz of this class may still
    use the text.
    """
    stored = _load(folder)
    needed = sorted(assignment.translated_paths.keys() & in_use(folder))
    lessons = {language: assignment.translated_paths[language].read_bytes() for language in needed}
    if assignment.handout.language != ENGLISH:  # the hand-out itself serves as the notebook in that language
        lessons[assignment.handout.language] = assignment.joined_content(assignment.handout_path)
    for language, lesson in lessons.items():
        # A wording's `entries` and `plural` are for our messages, and its `texts` are the course's own, translated.
        current = languages.wording(assignment.course, language, assignment.name)
        earlier_texts = stored[language].wording.texts if language in stored else {}
        wording = Wording(current.entries, earlier_texts | current.texts, current.plural)
        stored[language] = StoredTranslation(store_copy(folder.storage_path, "lesson.ipynb", lesson), wording)
    if stored:
        files.save(folder.storage_path / FILE, StoredTranslations(by_language=stored))


def for_language(folder: ResultsFolder, language: str) -> Translation:
    """Return the first of these that the folder has, since a new language is stored only at the next grading:

    1. The translation for `language` or, if `language` is empty, for the class's commonest language.
    2. The translation for the language that the lesson was written in.
    3. The class's lesson as it is, with our English messages.
    """
    translations = by_language(folder)
    wanted = language or in_use(folder)[0]
    if wanted in translations:
        return translations[wanted]
    return translations.get(folder.lesson.language) or Translation(ENGLISH, folder.lesson, AS_WRITTEN)


def in_use(folder: ResultsFolder) -> list[str]:
    """Return the languages of the class's notebooks, the commonest first. Without any notebook, that is English."""
    counts = Counter(final.language for final in folder.final_marks if final.language)
    return [language for language, _ in counts.most_common()] or [ENGLISH]


def by_language(folder: ResultsFolder) -> dict[str, Translation]:
    """Return the translations that the folder has stored. They are read again only if they or the lesson changed."""
    return _cached_translations(folder, folder.grader_version.handout_copy, files.stamp(folder.storage_path / FILE))


@functools.lru_cache(maxsize=4)
def _cached_translations(folder: ResultsFolder, lesson_copy: str, file_stamp: object) -> dict[str, Translation]:
    """Read the folder's translations, by language.

    `lesson_copy` names the folder's copy of the hand-out, and `file_stamp` changes whenever `languages.json` does. They
    only serve as keys for the cache.

    A translation whose notebook is lost is left out. A translated notebook is out of date if its questions or points
    differ from those of the class's lesson, and the class's lesson then takes its place.
    """
    translations = {}
    for language, stored in _load(folder).items():
        with contextlib.suppress(DamagedError):
            lesson = Lesson(folder.register.assignment, folder.read_copy(stored.lesson))
            if lesson.points != folder.lesson.points:  # each has the maximum points by question
                lesson = folder.lesson
            translations[language] = Translation(language, lesson, stored.wording, files.digest(stored))
    return translations


def _load(folder: ResultsFolder) -> dict[str, StoredTranslation]:
    """Return the entries of the folder's `languages.json`, or none if it is missing or damaged."""
    try:
        return files.load(folder.storage_path / FILE, StoredTranslations).by_language
    except DamagedError:
        return {}
