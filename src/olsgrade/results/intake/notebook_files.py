"""Reads those of a student's files that may be the notebook, and what it may import or show."""

import io
from collections.abc import Iterator

from olsgrade.common.messages import message
from olsgrade.grading import file_listing
from olsgrade.grading.engine.notebook_choice import SUPPLEMENTS, SubmittedFile
from olsgrade.grading.file_listing import ListedFile
from olsgrade.grading.notebook import cells, set_up
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.lms import registry

MAX_CANDIDATES = 20
MAX_SUPPLEMENTS = 40
MAX_IN_FOLDER = 500
TOO_LARGE = message("file.large", limit=file_listing.MAX_FILE >> 20)


def read(found: list[ListedFile]) -> list[SubmittedFile]:
    """The files that may be the notebook, looking one zip deep. Others count only if none is named like one."""
    files = list(_opened([entry for entry in found if entry.opener]))
    named = [entry for entry in files if entry.is_work]
    named += [entry for entry in files if ".ipynb." in entry.name.lower() and entry not in named]
    if len(named) > MAX_CANDIDATES:
        return [SubmittedFile("", problem=message("file.many-notebooks", limit=MAX_CANDIDATES))]
    chosen = named or files[:MAX_CANDIDATES]
    if sum(entry.size for entry in chosen if entry.size <= cells.MAX_BYTES) > file_listing.MAX_FILE:
        return [SubmittedFile("", problem=TOO_LARGE)]
    return [_file(entry) for entry in [*chosen, *(_supplements(files) if named else ())]]


def read_folder(found: list[ListedFile]) -> list[SubmittedFile]:
    """Return all of a student's files, since an nbgrader assignment may read any. A zip beside a notebook is data."""
    files = [entry for entry in found if entry.opener]
    if not any(entry.name.lower().endswith(".ipynb") for entry in files):
        files = list(_opened(files))
    files.sort(key=lambda entry: (not entry.is_work, len(entry.parts)))
    kept, left_out = files[:MAX_IN_FOLDER], files[MAX_IN_FOLDER:]
    if sum(entry.size for entry in kept if entry.size <= cells.MAX_BYTES) > file_listing.MAX_FILE:
        return [SubmittedFile("", problem=TOO_LARGE)]
    too_many = message("file.many-files", limit=MAX_IN_FOLDER)
    return [*map(_file, kept), *(SubmittedFile(entry.name, problem=too_many) for entry in left_out[:1])]


def _supplements(found: list[ListedFile]) -> Iterator[ListedFile]:
    """Code before pictures, and the nearest first, for as long as there is room."""
    room = cells.MAX_BYTES
    wanted = [entry for entry in found if entry.name.lower().endswith(SUPPLEMENTS) and not entry.problem]
    wanted = [entry for entry in wanted if not set_up.is_self_checks_file(entry.name)]
    wanted.sort(key=lambda entry: (not entry.name.lower().endswith(".py"), len(entry.parts), entry.parts))
    for entry in wanted[:MAX_SUPPLEMENTS]:
        if entry.size <= room and ".ipynb." not in entry.name.lower():
            room -= entry.size
            yield entry


def _opened(found: list[ListedFile]) -> Iterator[ListedFile]:
    unpacked = 0
    for entry in found:
        if not entry.name.lower().endswith(".zip"):
            yield entry
            continue
        try:
            if (unpacked := unpacked + entry.size) > file_listing.MAX_FILE:
                raise UnreadableError(TOO_LARGE)
            inner = file_listing.list_zip(io.BytesIO(entry.read()), file_listing.STUDENT_ZIP)
        except UnreadableError as error:
            yield ListedFile(entry.parts, entry.opener, problem=error.problem)
        else:
            yield from (each for each in inner if each.opener)


def _file(entry: ListedFile) -> SubmittedFile:
    name = "/".join(entry.parts)
    try:
        return SubmittedFile(name, entry.read(cells.MAX_BYTES), own_name=registry.own_name(name))
    except UnreadableError as error:
        return SubmittedFile(name, problem=error.problem)
