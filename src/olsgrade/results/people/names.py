"""Compares people's and teams' names, which an LMS writes in one way in a download and in another in a sheet."""

import functools
import re
import unicodedata


def words(name: str) -> tuple[str, ...]:
    """The same in either order, and whatever the case, the accents and the punctuation."""
    return tuple(sorted(_split(name)))


def squeezed(name: str) -> str:
    """As Canvas puts a name in a file name."""
    return "".join(_split(name))


def letters(name: str) -> str:
    """The same for a squeezed name in either order."""
    return "".join(sorted(squeezed(name)))


def agree(one: str, other: str) -> bool:
    """Could they be one person's? Either may lack a middle name."""
    ours, theirs = set(words(one)), set(words(other))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours or letters(one) == letters(other))


@functools.lru_cache(maxsize=20_000)
def _split(name: str) -> list[str]:
    bare = "".join(sign for sign in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(sign))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", bare))
