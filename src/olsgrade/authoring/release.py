"""Brings the students' notebooks up to date, and packs them."""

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
    """Bring the hand-outs up to date, and pack them if there is an `archive`.

    The course that came with olsgrade is up to date, and is not ours to write in. With `single_file`, a packed
    notebook holds its self-checks itself.
    """
    from olsgrade.authoring.handout import generating, packing  # slow to import
    from olsgrade.authoring.translation import translating  # slow to import

    if not course.away:
        yield from generating.release(course, names)
    chosen = list(map(course.assignment, names))
    to_translate = [assignment for assignment in chosen if language not in (ENGLISH, assignment.lesson.language)]
    for assignment in to_translate:
        translating.require_translation(assignment, language)
    if not course.away:
        for assignment in chosen:
            yield from translating.missing_words(assignment)
        yield from _translated_handouts(course, names, language if to_translate else ENGLISH)
        yield message("release.done", folder=str(course.root / "assignments"), names=names)
    if archive:
        guide = translating.guide(course, language if to_translate else _shared_language(chosen), chosen)
        packing.write_zip(course, chosen, archive, language, guide, single_file)
        with contextlib.suppress(OSError):  # the zip is no worse for a folder that takes no note
            CourseResults(course).note_handed_out(names)
        yield message("release.packed", path=str(archive))


def _shared_language(chosen: list[Assignment]) -> str:
    """Return the language that all these lessons are written in, or English if they differ."""
    written_in = {assignment.lesson.language for assignment in chosen}
    return written_in.pop() if len(written_in) == 1 else ENGLISH


def _translated_handouts(course: Course, names: list[str], wanted: str) -> Iterator[str]:
    """A translation that has fallen behind holds up only its own hand-outs."""
    from olsgrade.authoring.translation import translating

    if wanted != ENGLISH:
        course.start_teaching(wanted)
    for language in course.taught:
        faults = translating.release(course, language, names)
        if faults and language == wanted:
            raise UserError("\n".join(faults))
        yield from faults
