import re

import pytest
from helpers import ROOT

PACKAGE = ROOT / "src/olsgrade"
# From the bottom up, as in docs/code.md. A part imports only from those before it.
ORDER = [
    "errors",
    "files",
    "tables",
    "sandbox",
    "notebook",
    "course",
    "grading",
    "diagnosis",
    "feedback",
    "intake",
    "results",
    "run",
    "copying",
    "report",
    "marking",
    "authoring",
    "routes",
    "commands",
]


def imports(part):
    source = "\n".join(path.read_text("utf-8") for path in (PACKAGE / part).rglob("*.py"))
    return set(re.findall(r"from olsgrade(?:\.| import )(\w+)", source)) - {part}


@pytest.mark.parametrize("part", [path.parent.name for path in PACKAGE.glob("*/__init__.py")])
def test_imports_run_one_way(part):
    """The subject builds on the grading machinery, which never imports it."""
    below = ORDER[: ORDER.index("diagnosis" if part == "ols" else part)]
    assert imports(part) <= set(below)
