"""Students' ids as text: how to use one in a file's name, and how to compare and sort them."""

import re
import unicodedata
from urllib.parse import quote

from olsgrade.common import files

# What a file's name or nbgrader cannot take: control characters, some signs, and a dot or a space at either end.
UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%#\[\]{}]|^[. ]|[. ]$')
# What a browser or a file manager adds to a second copy: `Copy of lee`, `lee (1)`, `lee - Copy` or `lee kopie 2`.
COPY_MARKS = re.compile(r"^copy of | ?\(\d\d?\)|( -)? (copy|kopie)( \d+)?$", re.IGNORECASE)
MAX_KEY_BYTES = 120


def key(student_id: str) -> str:
    """Return the id in a form that is safe for a file's name and for nbgrader: `a/b` gives `a%2Fb`.

    An ordinary id stays as it is. If the safe form is empty or too long, the result is its first 24 characters, a `~`,
    and 12 characters of a digest that keeps such ids apart.
    """
    safe = UNSAFE.sub(_percent_encoded, student_id)
    if 0 < len(safe.encode()) <= MAX_KEY_BYTES:
        return safe
    return f"{safe[:24]}~{files.digest(safe)[:12]}"


def folded(student_id: str) -> str:
    """Return a form that is the same for ids that differ only in case or in Unicode form, such as `Lee` and `lee`."""
    lower_case = unicodedata.normalize("NFKC", student_id).casefold()
    return unicodedata.normalize("NFKC", lower_case)  # folding the case can undo the normal form


def unnumbered(student_id: str) -> str:
    """Return the id without the number that we add when two students share an id: `lee~2` gives `lee`."""
    return re.sub(r"~\d+$", "", student_id)


def without_copy_marks(student_id: str) -> str:
    """Return the id without the signs of a second copy: `lee (1)`, `Copy of lee` and `lee~2` all give `lee`.

    An id that consists only of such signs stays as it is.
    """
    return COPY_MARKS.sub("", unnumbered(student_id)) or student_id


def natural_order(student_id: str) -> list[tuple[int, str]]:
    """Return a sort key that compares digits as numbers, so that `s2` comes before `s10`.

    The id is split into text and numbers. Each part becomes a pair, so that any two can be compared: the text `s`
    becomes (-1, "s"), and the number 10 becomes (10, "").
    """
    parts = re.split("([0-9]+)", folded(student_id))  # the parts at odd indices are the numbers
    return [(int(part), "") if index % 2 else (-1, part) for index, part in enumerate(parts)]


def _percent_encoded(unsafe_character: re.Match[str]) -> str:
    """Return the character as a URL would have it. A dot is encoded too, although `quote` leaves it alone."""
    return quote(unsafe_character[0], safe="").replace(".", "%2E")
