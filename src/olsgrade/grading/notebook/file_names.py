"""Tells whether a file is named after a student or only after the work. `docs/people.md` has the rule, in "Who is who".

A *title word* is a word of the assignment's name, or a general one such as "homework".
"""

import re
from collections.abc import Iterable
from pathlib import PurePath

GENERAL_TITLE_WORDS = ("assignment", "assignments", "homework", "hw", "ols")
# What a computer adds to the name of a copy: "Copy of hw", "hw (1)" or "hw-Copy1".
COPY_MARK = re.compile(r"(?i)^copy of | ?\(\d+\)|(^|[-_ ]+)copy\d*$")


def stem(name: str) -> str:
    """Return a file's name without its ending. A browser may have added a second ending, as in `s1.ipynb.json`."""
    match = re.fullmatch(r"(?is)(.+)\.ipynb(\.\w+)?", name)
    return match[1] if match else PurePath(name).stem


def starts_with_title_word(name: str, assignment: str) -> bool:
    """Tell whether a name starts with a title word, as `hw2`, `Copy of closed-form` and `ols_solution` do."""
    words = _words(name)
    return bool(words) and words[0] in _title_words(assignment)


def has_only_title_words(name: str, assignment: str) -> bool:
    """Tell whether a name has only title words, like `hw2`. In `hw_lee` and `hw_1234`, a student may be named."""
    words = _words(name)
    return bool(words) and _title_words(assignment).issuperset(words)


def owner(path_parts: Iterable[str], assignment: str) -> str:
    """Return the parts of a path that may name a student, without their endings and the marks of a copy.

    `lee/hw (1).ipynb` gives "lee", `monday/lee.ipynb` gives "monday/lee", and `hw.ipynb` gives "".
    """
    names = (COPY_MARK.sub("", stem(part)) for part in path_parts)
    return "/".join(name for name in names if not has_only_title_words(name, assignment))


def _title_words(assignment: str) -> set[str]:
    """Return an assignment's title words. For `closed-form`: "closed", "form", "closedform" and the general ones."""
    words = _words(assignment)
    return {*words, "".join(words), *GENERAL_TITLE_WORDS}


def _words(name: str) -> list[str]:
    """Return a name's words in lower case, and its numbers of three digits or more, which may be a student's id."""
    without_copy_mark = COPY_MARK.sub("", name)
    return re.findall(r"[^\W\d_]+|\d{3,}", without_copy_mark.casefold())  # `Hw2_lee_1234` gives hw, lee and 1234
