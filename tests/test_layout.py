import re

import pytest
from helpers import ROOT

PACKAGE = ROOT / "src/olsgrade"
BASE = {"errors", "files"}
MAY_IMPORT = {
    "sandbox": set(),
    "notebook": set(),
    "grading": {"course", "notebook", "sandbox"},
    "ols": {"grading", "sandbox"},
    "classroom": {"course", "grading", "notebook", "sandbox"},
    "report": {"classroom", "notebook"},
    "routes": {"classroom", "course", "grading", "notebook", "report", "sandbox"},
    "authoring": {"course", "grading", "notebook", "sandbox"},
}


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_run_one_way(part):
    source = "\n".join(path.read_text("utf-8") for path in (PACKAGE / part).glob("*.py"))
    assert set(re.findall(r"from olsgrade(?:\.| import )(\w+)", source)) - BASE - {part} == MAY_IMPORT[part]
