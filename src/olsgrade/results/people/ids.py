"""Students' ids: as file names, and when two are too alike to be told apart."""

import re
import unicodedata
from urllib.parse import quote

from olsgrade.common import files

UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%#\[\]{}]|^[. ]|[. ]$')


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
