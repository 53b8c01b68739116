"""Tells the names that could be a student's from those that anyone would give a file or a folder."""

import re
from collections.abc import Iterable

from olsgrade.course import Assignment

COMMON = """
    answer answers assignment class copy download downloads final homework hw ipynb lab notebook of ols
    submission submissions submitted untitled v version zip
"""


def is_common(name: str, assignment: Assignment) -> bool:
    """Like `hw2.ipynb` or `Copy of closed-form (1)`. A bare number is not: it may be a student's."""
    words = set(_words(name.removesuffix(".ipynb").removesuffix(".zip")))
    return bool(words) and words <= {*COMMON.split(), *_words(assignment.name), "".join(_words(assignment.name))}


def owner(parts: Iterable[str], assignment: Assignment) -> str:
    """The parts of a path that could name a student, less any mark of being a copy."""
    telling = (part for part in parts if not is_common(part, assignment))
    return re.sub(r"(?i)\.ipynb| ?\(\d+\)|[-_ ]*copy( of )?\d*", "", "/".join(telling))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())
