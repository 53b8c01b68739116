"""The rules of docs/developers.md that a program can check."""

import ast
import graphlib
import re
import subprocess
import sys
from collections import defaultdict

import pytest
from helpers import ROOT

from olsgrade import PACKAGE
from olsgrade.grading import course

# From the bottom up. A part imports only from those before it.
PARTS = ["common", "sandbox", "grading", "ols", "results", "teaching", "authoring", "routes", "apps"]
SOURCES = {path.relative_to(PACKAGE).with_suffix("").parts: path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}


def imported_by(module):
    """Our own modules that this one imports, each as a tuple of names."""
    for node in ast.walk(ast.parse(SOURCES[module])):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("olsgrade"):
            source = tuple(node.module.split(".")[1:])
            yield from {source, *((*source, alias.name) for alias in node.names)} & SOURCES.keys()


IMPORTS = {module: set(imported_by(module)) for module in SOURCES}


def parts_imported_by(part):
    return {imported[0] for module in SOURCES if module[0] == part for imported in IMPORTS[module]} - {part}


def test_every_package_is_one_of_the_parts():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(PARTS)


@pytest.mark.parametrize("part", PARTS)
def test_imports_run_one_way(part):
    """The subject builds on the grading machinery, which never imports it."""
    assert parts_imported_by(part) <= set(PARTS[: PARTS.index(part)]) - {"ols"}


@pytest.mark.parametrize("part", PARTS)
def test_the_sub_parts_of_a_part_form_no_circle(part):
    graph = defaultdict(set)
    for module in (module for module in SOURCES if module[0] == part):
        graph[module[1]] |= {imported[1] for imported in IMPORTS[module] if imported[0] == part} - {module[1]}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == graph.keys()


def test_the_grader_version_follows_all_that_grades():
    needed = {"toolkit", "ols"} | parts_imported_by("toolkit") | parts_imported_by("ols") | parts_imported_by("grading")
    assert set(course.ENGINE) == needed
    assert {path.suffix for path in course.engine_sources()} == {".py"}


def test_only_the_code_that_opens_a_folder_knows_of_earlier_formats():
    knowing = {module for module in SOURCES if any("upgrade" in imported for imported in IMPORTS[module])}
    assert {module[-1] for module in knowing if "upgrade" not in module} == {"opening", "synced_copies"}


@pytest.mark.parametrize("part", ["results", "teaching", "authoring"])
def test_the_core_neither_prints_nor_looks_at_the_working_directory(part):
    text = "\n".join(text for module, text in SOURCES.items() if module[0] == part)
    assert not re.search(r"\bprint\(|\.cwd\(|getcwd|tqdm", text)


def test_a_command_starts_without_the_libraries_that_only_grading_needs():
    script = "import sys, olsgrade.apps.commands.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not {"hypothesis", "matplotlib", "nbgrader", "pytest"} & set(loaded)


def test_the_guide_names_files_and_classes_that_exist():
    guide = (ROOT / "docs/developers.md").read_text("utf-8")
    paths = re.findall(rf"`((?:{'|'.join(PARTS)})/[\w/.]*)`", guide)
    classes = re.findall(r"`([A-Z][a-z]\w+)`", guide)
    source = "\n".join(SOURCES.values())
    assert len(paths) > 60
    assert [path for path in paths if not (PACKAGE / path).exists()] == []
    assert [name for name in classes if not re.search(rf"^class {name}\b", source, re.MULTILINE)] == []
