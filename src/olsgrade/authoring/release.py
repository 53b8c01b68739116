"""The work of `olsgrade release`: brings the hand-outs, which are the students' notebooks, up to date, and zips them.

docs/lessons.md has the rules, and those on translations are under "Languages".
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Words, message
from olsgrade.grading.course import Assignment, Course
from olsgrade.teaching.steps.course_results import CourseResults


def release(
    course: Course, names: list[str], archive: Path | None, language: str = ENGLISH, single_file: bool = False
) -> Iterator[Words]:
    """Bring the named assignments' hand-outs up to date, zip them if `archive` is a path, and yield what was done.

    `language` is the edition to zip. With `single_file`, each zipped notebook holds its self-checks itself, and does
    not load them from a file beside it.
    """
    from olsgrade.authoring.handout import generating, packing  # slow to import
    from olsgrade.authoring.translation import translating  # slow to import

    # `outside_folder` is set if the user works outside any course. `course` is then the one installed with olsgrade,
    # whose files are up to date and must not be changed.
    may_write = not course.outside_folder
    if may_write:
        yield from generating.release(course, names)  # writes the untranslated hand-outs and the guide
    chosen = list(map(course.assignment, names))
    # Asking for English, which is the default, or for a lesson's own language, gives that lesson as it was written.
    to_translate = [assignment for assignment in chosen if language not in (ENGLISH, assignment.handout.language)]
    for assignment in to_translate:
        translating.require_translation(assignment, language)  # raises `UserError` if there is none
    if may_write:
        for assignment in chosen:
            yield from translating.missing_words(assignment)  # a warning if our messages lack the lesson's language
        requested = language if to_translate else ENGLISH  # `ENGLISH` means that no translation was asked for
        yield from _release_translations(course, names, requested)
        yield message("release.done", folder=str(course.root / "assignments"), names=names)
    if archive:
        # The guide, which is the students' README, is in the same language as the zipped notebooks.
        guide_language = language if to_translate else _shared_language(chosen)
        guide = translating.guide(course, guide_language, chosen)
        packing.write_zip(course, chosen, archive, language, guide, single_file)
        with contextlib.suppress(OSError):  # the zip is still good if the results folder cannot be written in
            CourseResults(course).note_handed_out(names)
        yield message("release.packed", path=str(archive))


def _shared_language(chosen: list[Assignment]) -> str:
    """Return the language that all these lessons are written in, or English if they differ."""
    written_in = {assignment.handout.language for assignment in chosen}
    return written_in.pop() if len(written_in) == 1 else ENGLISH


def _release_translations(course: Course, names: list[str], requested: str) -> Iterator[str]:
    """Write the hand-outs in each language that the course teaches, and yield what is wrong with any translation.

    `requested` is the language of the translation that the user asked for, or English if they asked for none. The
    course teaches that language from now on, and faults in it are raised as a `UserError`. Faults in any other language
    are yielded, and hold up only that language's hand-outs.
    """
    from olsgrade.authoring.translation import translating

    if requested != ENGLISH:
        course.start_teaching(requested)
    for language in course.taught:
        faults = translating.release(course, language, names)  # writes the hand-outs only if there is no fault
        if faults and language == requested:
            raise UserError("\n".join(faults))
        yield from faults
