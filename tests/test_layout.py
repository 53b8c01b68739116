"""The rules of docs/developers.md that a program can check."""

import ast
import re
import subprocess
import sys
from collections import Counter

import pytest
from helpers import ROOT

from olsgrade import course

PACKAGE = ROOT / "src/olsgrade"
SOURCES = {path: path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
# From the bottom up. A part imports only from those before it.
ORDER = [
    *(
        "errors",
        "files",
        "tables",
        "words",
        "portable",
        "sandbox",
        "notebook",
        "course",
        "languages",
        "entries",
        "grading",
        "toolkit",
        "selfcheck",
    ),
    *("attempts", "diagnosis", "feedback", "engine", "decisions", "lms", "intake", "people", "marks", "results", "run"),
    *("copying", "quiz", "report", "marking", "gradebook", "authoring", "week", "web", "routes", "commands"),
]


def text_of(part):
    return "\n".join(
        text for path, text in SOURCES.items() if path.relative_to(PACKAGE).parts[0] in (part, f"{part}.py")
    )


def imports(part):
    lines = re.findall(r"from olsgrade(?:\.(\w+)| import (.+))", text_of(part))
    return {name for first, several in lines for name in (first or several).split(", ")} - {part}


@pytest.mark.parametrize("part", sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py")))
def test_imports_run_one_way(part):
    """The subject builds on the grading machinery, which never imports it."""
    below = ORDER[: ORDER.index("attempts" if part == "ols" else part)]
    assert imports(part) <= set(below)


def test_the_edition_follows_all_that_grades_and_nothing_else():
    needed, pending = set(), {"engine", "toolkit", "ols"}
    while pending:
        needed |= pending
        pending = {each for part in pending for each in imports(part)} - needed
    assert set(course.ENGINE) == needed
    assert {path.suffix for path in course.engine_sources()} == {".py"}


def test_each_name_is_used_once():
    trees = [ast.parse(text) for text in SOURCES.values()]
    classes = [node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert [name for name, count in Counter(classes).items() if count > 1 and name[0] != "_"] == []


def test_only_the_code_that_opens_a_folder_knows_of_earlier_formats():
    knowing = {path.relative_to(PACKAGE).as_posix() for path, text in SOURCES.items() if "results.upgrade" in text}
    assert {each for each in knowing if "upgrade/" not in each} == {"results/opening.py", "results/conflicts.py"}


@pytest.mark.parametrize("part", ORDER[ORDER.index("decisions") : ORDER.index("web")])
def test_the_core_neither_prints_nor_looks_at_the_working_directory(part):
    assert not re.search(r"\bprint\(|\.cwd\(|getcwd|tqdm", text_of(part))


def test_a_command_starts_without_the_libraries_that_only_grading_needs():
    script = "import sys, olsgrade.commands.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not {"hypothesis", "matplotlib", "nbgrader", "pytest"} & set(loaded)
