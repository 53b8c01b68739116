"""Stops the set-up where a right answer would be blamed for old software."""

import importlib
import platform
import re

OLDEST = {"Python": (3, 11), "NumPy": (1, 26), "Matplotlib": (3, 8)}


def too_old() -> list[str]:
    complaints = []
    for name, oldest in OLDEST.items():
        found = platform.python_version() if name == "Python" else importlib.import_module(name.lower()).__version__
        if tuple(map(int, re.findall(r"\d+", found)[:2])) < oldest:
            complaints.append(f"This notebook needs {name} {oldest[0]}.{oldest[1]} or later, and you have {found}.")
    return complaints


if too_old():
    raise RuntimeError(" ".join([*too_old(), "Upgrade and restart the kernel, or work in Colab."]))
