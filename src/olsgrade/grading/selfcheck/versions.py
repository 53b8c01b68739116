"""Stops the set-up cell on software so old that a right answer would fail its self-check."""

import importlib
import platform
import re

OLDEST = {"Python": (3, 11), "NumPy": (1, 26), "Matplotlib": (3, 8)}


def refuse_old_versions(words: dict[str, str]) -> None:
    """Raise `RuntimeError` if anything in `OLDEST` is too old. `words` has the messages' templates, by key."""
    complaints = []
    for name, oldest in OLDEST.items():
        found = platform.python_version() if name == "Python" else importlib.import_module(name.lower()).__version__
        major_and_minor = tuple(map(int, re.findall(r"\d+", found)[:2]))
        if major_and_minor < oldest:
            complaints.append(words["check.too-old"].format(name=name, oldest="{}.{}".format(*oldest), found=found))
    if complaints:
        raise RuntimeError(" ".join([*complaints, words["check.upgrade"]]))
