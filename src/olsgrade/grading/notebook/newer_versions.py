"""Recognises code that needs a newer Python or NumPy than ours, so that it is flagged and not marked wrong."""

import re
import subprocess
import sys

ADDED = {
    "Python 3.12": "sumprod batched binomialvariate is_integer override TypeAliasType",
    "Python 3.13": "fma kde ReadOnly TypeIs deprecated",
    "Python 3.14": "Placeholder is_none is_not_none heapify_max heappush_max heappop_max from_number strict",
    "NumPy > 2.0": "unstack cumulative_sum cumulative_prod matvec vecmat minmax top_k descending ndmax",
}
LACKS = re.compile(r"(?:has no attribute|cannot import name|unexpected keyword argument) '(\w+)'")


def lacking(message: str) -> str:
    """The name that an error says a library does not have; empty for any other error."""
    return match[1] if (match := LACKS.search(message)) else ""


def release_with(name: str) -> str:
    return next((release for release, names in ADDED.items() if name in names.split()), "")


def syntax(source: str) -> str:
    """For code that our Python cannot parse: the later Python that can, if there is one. Ruff knows them all."""
    from ruff import find_ruff_bin

    ours = f"py3{sys.version_info.minor}"
    options = ["--isolated", "--no-cache", "--quiet", "--select=E9", "--output-format=concise", "--preview"]
    command = [find_ruff_bin(), "check", *options, f"--target-version={ours}", "-"]
    errors = subprocess.run(command, input=source.encode(), capture_output=True).stdout.decode().splitlines()
    versions = [re.search(r"added in Python 3\.(\d+)", error) for error in errors]
    minors = [int(version[1]) for version in versions if version]
    return f"Python 3.{max(minors)}" if minors and all(versions) else ""
