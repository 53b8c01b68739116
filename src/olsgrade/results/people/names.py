"""Compares people's and teams' names, which an LMS writes in one way in a download and in another in a sheet.

Case, accents and punctuation never matter here.
"""

import functools
import re
import unicodedata


def words(name: str) -> tuple[str, ...]:
    """Return the name's words, sorted: `Zoë Lee` and `LEE, Zoe` both give `("lee", "zoe")`."""
    return tuple(sorted(_bare_words(name)))


def squeezed(name: str) -> str:
    """Return the name's words run together, as Canvas puts them in a file's name: `Lee, Zoë` gives `leezoe`."""
    return "".join(_bare_words(name))


def letters(name: str) -> str:
    """Return the name's letters and digits, sorted, so that `Zoë Lee` can be compared with Canvas's `leezoe`."""
    return "".join(sorted(squeezed(name)))


def agree(name: str, other_name: str) -> bool:
    """Tell whether two names could be one person's.

    They could if one has all the words of the other, since a middle name may be left out, or if they have the same
    letters in any order, as `Zoë Lee` and `leezoe` do. An empty name agrees with none.
    """
    name_words = set(words(name))
    other_words = set(words(other_name))
    if not name_words or not other_words:
        return False
    return name_words <= other_words or other_words <= name_words or letters(name) == letters(other_name)


@functools.lru_cache(maxsize=20_000)
def _bare_words(name: str) -> list[str]:
    """Return the name's words in lower case, without accents or punctuation: `Zoë O'Neil` gives `zoe` and `oneil`."""
    decomposed = unicodedata.normalize("NFKD", name.casefold())  # an accent becomes a character of its own
    unaccented = "".join(character for character in decomposed if not unicodedata.combining(character))
    without_apostrophes = re.sub("['’]", "", unaccented)
    return re.findall(r"[^\W_]+", without_apostrophes)  # runs of letters and digits
