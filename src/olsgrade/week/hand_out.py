"""Brings the students' notebooks up to date, and packs them."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from olsgrade.course import Course
from olsgrade.week.office import Office
from olsgrade.words.messages import Words, message


def release(course: Course, names: list[str], archive: Path | None) -> Iterator[Words]:
    """The course that came with olsgrade is up to date, and is not ours to write in."""
    from olsgrade.authoring import handout, release  # slow to import

    if not course.away:
        yield from release.release(course, names)
        yield message("release.done", folder=str(course.root / "assignments"), names=names)
    if archive:
        handout.write_zip(course, list(map(course.assignment, names)), archive)
        with contextlib.suppress(OSError):  # the zip is no worse for a folder that takes no note
            Office(course).note_handed_out(names)
        yield message("release.packed", path=str(archive))
