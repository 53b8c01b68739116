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
        major_and_minor = tuple(map(int, re.findall(r"\d+", found)[:2]))  # "1.26.0rc1" gives (1, 26)
        if major_and_minor < oldest:
            oldest_as_text = "{}.{}".format(*oldest)
            complaints.append(words["check.too-old"].format(name=name, oldest=oldest_as_text, found=found))
    if complaints:
        raise RuntimeError(" ".join([*complaints, words["check.upgrade"]]))
