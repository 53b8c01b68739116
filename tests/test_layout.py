import re

import pytest
from helpers import ROOT

PACKAGE = ROOT / "src/olsgrade"
# From the bottom up, as in docs/code.md. A part imports only from those before it.
ORDER = [
    *("errors", "files", "tables", "sandbox", "notebook", "course", "entries", "grading", "selfcheck", "attempts"),
    *("diagnosis", "feedback", "engine", "decisions", "lms", "intake", "people", "marks", "results", "run", "copying"),
    *("report", "marking", "gradebook", "authoring", "week", "web", "routes", "commands"),
]
STILL_TANGLED = {"notebook", "engine", "lms", "marks"}


def imports(part):
    source = "\n".join(path.read_text("utf-8") for path in (PACKAGE / part).rglob("*.py"))
    return set(re.findall(r"from olsgrade(?:\.| import )(\w+)", source)) - {part}


@pytest.mark.parametrize("part", sorted({path.parent.name for path in PACKAGE.glob("*/__init__.py")} - STILL_TANGLED))
def test_imports_run_one_way(part):
    """The subject builds on the grading machinery, which never imports it."""
    below = ORDER[: ORDER.index("attempts" if part == "ols" else part)]
    assert imports(part) <= set(below)
