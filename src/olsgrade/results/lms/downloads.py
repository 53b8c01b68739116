"""What the "download all" archives of all LMSs have in common. Each LMS's module fills in the rest."""

import abc
import re
from collections.abc import Iterator
from typing import ClassVar

from olsgrade.grading.file_listing import ListedFile
from olsgrade.results.lms.origin import Origin

Claims = Iterator[tuple[ListedFile, Origin]]


class Download(abc.ABC):
    lms: ClassVar[str]
    is_flat: ClassVar[bool] = False  # the students' files lie side by side, with no folder for each
    takes_feedback: ClassVar[bool] = False  # as a zip of files, each under its `Origin.feedback`

    @abc.abstractmethod
    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Whose each entry is, for those that this LMS named."""

    def own_name(self, name: str) -> str:
        """A file's name, less what the LMS put around it."""
        return name

    def is_receipt(self, entry: ListedFile) -> bool:
        return False


def matches(pattern: re.Pattern[str], entries: list[ListedFile]) -> Iterator[tuple[ListedFile, re.Match[str]]]:
    """Each entry that has such a name, or lies in a folder that has."""
    for entry in entries:
        if match := next(filter(None, map(pattern.fullmatch, entry.parts)), None):
            yield entry, match
