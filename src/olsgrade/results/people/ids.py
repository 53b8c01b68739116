"""Students' ids: as file names, and when two are too alike to be told apart."""

import re
import unicodedata
from urllib.parse import quote

from olsgrade.common import files

UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%#\[\]{}]|^[. ]|[. ]$')
COPY_MARKS = re.compile(r"^copy of | ?\(\d\d?\)|( -)? (copy|kopie)( \d+)?$", re.IGNORECASE)


def key(student: str) -> str:
    """The id, made safe for a file name and for nbgrader. Plain ids stay as they are."""
    safe = UNSAFE.sub(lambda match: quote(match[0], safe="").replace(".", "%2E"), student)
    return safe if 0 < len(safe.encode()) <= 120 else f"{safe[:24]}~{files.digest(safe)[:12]}"


def folded(student: str) -> str:
    """The same for ids that differ only in case or in Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", student).casefold())


def unnumbered(student: str) -> str:
    """The id without the `~2` that keeps a namesake apart."""
    return re.sub(r"~\d+$", "", student)


def without_copy_marks(student: str) -> str:
    """Return the id without its number, and without what a browser or a file manager adds to a second copy."""
    return COPY_MARKS.sub("", unnumbered(student)) or student


def natural_order(student: str) -> list[tuple[int, str]]:
    """Return a key that sorts s2 before s10."""
    parts = re.split("([0-9]+)", folded(student))
    return [(int(part), "") if place % 2 else (-1, part) for place, part in enumerate(parts)]
