"""Recognises code that needs a newer Python or NumPy than the grader's, so that it is flagged and not marked wrong."""

import re
import subprocess
import sys

# The functions, attributes and keyword arguments that each release added.
ADDED = {
    "Python 3.12": "sumprod batched binomialvariate is_integer override TypeAliasType",
    "Python 3.13": "fma kde ReadOnly TypeIs deprecated",
    "Python 3.14": "Placeholder is_none is_not_none heapify_max heappush_max heappop_max from_number strict",
    "NumPy > 2.0": "unstack cumulative_sum cumulative_prod matvec vecmat minmax top_k descending ndmax",
}
LACKING_NAME = re.compile(r"(?:has no attribute|cannot import name|unexpected keyword argument) '(\w+)'")


def lacking_name(error_message: str) -> str:
    """Return the name that an error says is missing, or "". "module 'math' has no attribute 'fma'" gives "fma"."""
    match = LACKING_NAME.search(error_message)
    return match[1] if match else ""


def release_with(name: str) -> str:
    """Return the release that added a name, such as "Python 3.12" for `batched`, or "" if we know of none."""
    return next((release for release, names in ADDED.items() if name in names.split()), "")


def release_that_parses(source: str) -> str:
    """Return the later Python, such as "Python 3.12", that can parse code which ours cannot, or "" if none can.

    This asks Ruff, which knows the syntax of every version, and says in which one a construct was added.
    """
    from ruff import find_ruff_bin

    our_version = f"py3{sys.version_info.minor}"
    options = ["--isolated", "--no-cache", "--quiet", "--select=E9", "--output-format=concise", "--preview"]
    command = [find_ruff_bin(), "check", *options, f"--target-version={our_version}", "-"]
    # Ruff prints a line for each syntax error. For a newer construct, the line says "added in Python 3.12" or the like.
    report = subprocess.run(command, input=source.encode(), capture_output=True).stdout.decode()
    minor_versions = []
    for error in report.splitlines():
        added_in = re.search(r"added in Python 3\.(\d+)", error)
        if not added_in:  # this is a syntax error in every version
            return ""
        minor_versions.append(int(added_in[1]))
    return f"Python 3.{max(minor_versions)}" if minor_versions else ""
