"""Tells a student's name from the name of the work. `docs/people.md` states the rule."""

import re
from collections.abc import Iterable
from pathlib import PurePath

OTHER_TITLES = ("assignment", "assignments", "homework", "hw", "ols")
COPY_MARK = re.compile(r"(?i)^copy of | ?\(\d+\)|(^|[-_ ]+)copy\d*$")


def stem(name: str) -> str:
    """A file's name without its ending. A browser may have added a second one, as in `s1.ipynb.json`."""
    match = re.fullmatch(r"(?is)(.+)\.ipynb(\.\w+)?", name)
    return match[1] if match else PurePath(name).stem


def starts_as_the_works(name: str, assignment: str) -> bool:
    """Like `hw2` and `Copy of closed-form`, but also `ols_solution`."""
    words = _words(name)
    return bool(words) and words[0] in _titles(assignment)


def is_only_the_works(name: str, assignment: str) -> bool:
    """It has no other word, and no number long enough to be a student's."""
    rest = set(_words(name)) - _titles(assignment)
    return starts_as_the_works(name, assignment) and not rest


def owner(parts: Iterable[str], assignment: str) -> str:
    """What a path says beyond the name of the work."""
    names = (COPY_MARK.sub("", stem(part)) for part in parts)
    return "/".join(name for name in names if not is_only_the_works(name, assignment))


def _titles(assignment: str) -> set[str]:
    words = _words(assignment)
    return {*words, "".join(words), *OTHER_TITLES}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d{3,}", COPY_MARK.sub("", name).casefold())
