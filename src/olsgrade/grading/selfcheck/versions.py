"""Stops the set-up where a right answer would be blamed for old software."""

import importlib
import platform
import re

OLDEST = {"Python": (3, 11), "NumPy": (1, 26), "Matplotlib": (3, 8)}


def refuse_old_versions(words: dict[str, str]) -> None:
    complaints = []
    for name, oldest in OLDEST.items():
        found = platform.python_version() if name == "Python" else importlib.import_module(name.lower()).__version__
        if tuple(map(int, re.findall(r"\d+", found)[:2])) < oldest:
            complaints.append(words["check.too-old"].format(name=name, oldest="{}.{}".format(*oldest), found=found))
    if complaints:
        raise RuntimeError(" ".join([*complaints, words["check.upgrade"]]))
