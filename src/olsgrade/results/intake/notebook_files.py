"""Reads those of one student's files that may be their notebook, and the files that the notebook may import or show.

An *entry* (`ListedFile`) is a file or a folder that has been found but not read. Nothing here raises for a file that
cannot be read. Such a file is returned with a `problem`, which later flags the student.
"""

import io
from collections.abc import Iterator

from olsgrade.common.messages import message
from olsgrade.grading import file_listing
from olsgrade.grading.engine.notebook_choice import SUPPLEMENTS, SubmittedFile
from olsgrade.grading.file_listing import ListedFile
from olsgrade.grading.notebook import cells, set_up
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.lms import registry

MAX_CANDIDATES = 20  # files that may be the notebook
MAX_SUPPLEMENTS = 40  # files of code and pictures beside it
MAX_IN_FOLDER = 500
TOO_LARGE = message("file.large", limit=file_listing.MAX_FILE // cells.MEGABYTE)


def read(entries: list[ListedFile]) -> list[SubmittedFile]:
    """Read the files that may be the student's notebook, and the code and pictures beside them. Zips are looked into.

    If no file is named like a notebook, the first 20 files are read instead, since the notebook may have another name.
    If there are too many notebooks, or they are too large together, the result is one nameless file with that problem.
    """
    without_folders = [entry for entry in entries if entry.is_file]
    files = list(_with_zips_opened(without_folders))
    notebooks = [entry for entry in files if entry.is_notebook_or_zip]
    notebooks += [entry for entry in files if _has_ending_after_ipynb(entry) and not entry.is_notebook_or_zip]
    if len(notebooks) > MAX_CANDIDATES:
        return [SubmittedFile("", problem=message("file.many-notebooks", limit=MAX_CANDIDATES))]
    candidates = notebooks or files[:MAX_CANDIDATES]
    if _are_too_large(candidates):
        return [SubmittedFile("", problem=TOO_LARGE)]
    # Supplements are code and pictures. Without a notebook any file is a candidate, so they could be read twice.
    supplements = _supplements(files) if notebooks else ()
    return [_read_file(entry) for entry in (*candidates, *supplements)]


def read_folder(entries: list[ListedFile]) -> list[SubmittedFile]:
    """Read all of a student's files, since the notebook of an ordinary nbgrader assignment may read any of them.

    Zips are opened only if there is no notebook outside them, since a zip beside a notebook is data. Notebooks come
    first, and then the files nearest the top.

    Only 500 files are read. If there are more, the next one is returned unread, with the problem that there are too
    many. If the 500 are too large together, the result is one nameless file with that problem.
    """
    files = [entry for entry in entries if entry.is_file]
    if not any(entry.name.lower().endswith(".ipynb") for entry in files):
        files = list(_with_zips_opened(files))
    # Notebooks and zips come first, and then the files nearest the top.
    files.sort(key=lambda entry: (not entry.is_notebook_or_zip, len(entry.path_parts)))
    within_limit = files[:MAX_IN_FOLDER]
    if _are_too_large(within_limit):
        return [SubmittedFile("", problem=TOO_LARGE)]
    submitted = list(map(_read_file, within_limit))
    if len(files) > MAX_IN_FOLDER:
        too_many = message("file.many-files", limit=MAX_IN_FOLDER)
        submitted.append(SubmittedFile(files[MAX_IN_FOLDER].name, problem=too_many))
    return submitted


def _has_ending_after_ipynb(entry: ListedFile) -> bool:
    """Tell whether a file is named like `hw.ipynb.html`, so that it may be a notebook whatever its last ending is."""
    return ".ipynb." in entry.name.lower()


def _are_too_large(files: list[ListedFile]) -> bool:
    """Tell whether these files are too large together. A file that is too large by itself does not count."""
    limit_for_one = cells.MAX_NOTEBOOK_BYTES  # a larger file is never read
    limit_for_all = file_listing.MAX_FILE
    return sum(entry.size for entry in files if entry.size <= limit_for_one) > limit_for_all


def _supplements(files: list[ListedFile]) -> Iterator[ListedFile]:
    """Yield the student's files of code and pictures, as many as fit in the size that one notebook may have.

    Code comes before pictures, and of each kind the files nearest the top come first. Only the first 40 are considered.
    One that does not fit is passed over, and a smaller one after it may still fit. The hand-out's self-checks are left
    out, and so is a file like `hw.ipynb.py`, which is read as a possible notebook.
    """
    supplements = [entry for entry in files if entry.name.lower().endswith(SUPPLEMENTS) and not entry.problem]
    supplements = [entry for entry in supplements if not set_up.is_self_checks_file(entry.name)]
    supplements.sort(key=lambda entry: (_is_picture(entry), len(entry.path_parts), entry.path_parts))
    bytes_left = cells.MAX_NOTEBOOK_BYTES
    for entry in supplements[:MAX_SUPPLEMENTS]:
        if entry.size <= bytes_left and not _has_ending_after_ipynb(entry):
            bytes_left -= entry.size
            yield entry


def _is_picture(supplement: ListedFile) -> bool:
    """Tell whether a supplement is a picture. The only other kind is a file of Python code."""
    return not supplement.name.lower().endswith(".py")


def _with_zips_opened(files: list[ListedFile]) -> Iterator[ListedFile]:
    """Yield the files, with each zip replaced by the files in it. A zip inside a zip stays closed.

    A zip that cannot be read, or that takes the zips' total size over the limit, is yielded itself, with that problem.
    """
    total_zip_size = 0
    for entry in files:
        if not entry.name.lower().endswith(".zip"):
            yield entry
            continue
        total_zip_size += entry.size
        try:
            if total_zip_size > file_listing.MAX_FILE:
                raise UnreadableError(TOO_LARGE)
            members = file_listing.list_zip(io.BytesIO(entry.read()), file_listing.STUDENT_ZIP)
        except UnreadableError as error:
            yield ListedFile(entry.path_parts, entry.opener, problem=error.problem)
        else:
            yield from (member for member in members if member.is_file)


def _read_file(entry: ListedFile) -> SubmittedFile:
    """Return a file with its content and the name that it had before an LMS renamed it, or else with its problem."""
    path = "/".join(entry.path_parts)
    try:
        return SubmittedFile(path, entry.read(cells.MAX_NOTEBOOK_BYTES), own_name=registry.own_name(path))
    except UnreadableError as error:
        return SubmittedFile(path, problem=error.problem)
