"""Releases and proves an nbgrader assignment. Its own notebooks are never changed."""

import contextlib
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import nbformat
from msgspec.structs import replace
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import Execute, IncludeHeaderFooter, InstantiateTests

from olsgrade.authoring.handout import course_config, solution_file
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.grading.course import TEST_CELLS, Assignment
from olsgrade.grading.engine.nbgrader_tests import Marker
from olsgrade.grading.execution.whole_notebook import WholeTests
from olsgrade.grading.notebook import cells, joining
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.suites.suite import Suite
from olsgrade.sandbox.confinement import isolation
from olsgrade.sandbox.launcher import Sandbox

SHARED_PROCESS = (
    "Its test cells share a process with the student's code, as in nbgrader, so a student can read or rig them. "
    "docs/nbgrader.md shows how to turn one into a hidden suite."
)


def solution_of(assignment: Assignment) -> Lesson:
    """Return the instructor's notebooks as one lesson."""
    paths = assignment.notebooks(assignment.solution)
    return _as_lesson(assignment, {path.name: solution_file.encoded(readable(path)) for path in paths})


def readable(path: Path) -> dict[str, Any]:
    """Return a notebook's content with the course's header and footer, and with today's form of nbgrader's metadata."""
    notebook = nbformat.from_dict(_content(path))
    for cell in notebook.cells:
        cell.source = "".join(cell.source)
    root = path.parents[2]
    framing = IncludeHeaderFooter(config=course_config.load(root))
    try:
        with contextlib.chdir(root):
            framing.preprocess(MetadataValidator().upgrade_notebook_metadata(notebook), {})
    except Exception as error:
        raise UserError(
            f"nbgrader cannot give {path} the header and footer that {course_config.FILE} names: {error}. "
            f"Their paths count from {root}."
        ) from error
    return solution_file.with_ids(dict(notebook))


def with_autotests(assignment: Assignment, name: str, source: bytes) -> bytes:
    """Return a notebook with tests in place of its AUTOTEST lines. nbgrader runs it, in a copy of its folder."""
    root, notebook = assignment.course.root, nbformat.reads(source.decode(), 4)
    instantiating = InstantiateTests(config=course_config.load(root))
    if instantiating.autotest_delimiter.encode() not in source:
        return source
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder, contextlib.chdir(root):
        shutil.copytree(assignment.solution.parent, folder, dirs_exist_ok=True)
        try:
            instantiating.preprocess(notebook, {"metadata": {"path": folder}})
        except Exception as error:
            raise UserError(
                f"nbgrader cannot make tests of the AUTOTEST lines in {assignment.solution.with_name(name)}: "
                f"{error!r}. Check that the notebook runs, and that autotests.yml has its kernel."
            ) from error
    return solution_file.encoded(notebook)


def tests_of(assignment: Assignment, solution: Lesson, sources: Mapping[str, bytes]) -> WholeTests:
    """Return what grading needs. `sources` has the notebooks from which nbgrader makes the hand-out."""
    config, whole = course_config.load(assignment.course.root), _as_lesson(assignment, sources)
    return WholeTests(
        sources={tag: whole.by_tag[tag].source for tag in whole.tests},
        solution={cell.tag: cell.source for cell in solution.cells if cell.kind == "code"},
        timeout=max(Execute(config=config).timeout or 0, 0),
        students_files=config.Autograde.get("exclude_overwriting", {}).get(assignment.name, []),
    )


def has_current_tests(assignment: Assignment, solution: Lesson) -> bool:
    """Whether the tests were kept for this solution and today's settings."""
    path = assignment.suites / TEST_CELLS
    kept = files.load(path, WholeTests) if path.is_file() else None
    return kept is not None and replace(kept, sources={}) == tests_of(assignment, solution, {})


def prove(assignment: Assignment, handout: Mapping[str, bytes], tests: WholeTests, data: Mapping[str, bytes]) -> None:
    """Raise `UserError` if the solution would lose a point with this hand-out. Windows leaves that to the grading."""
    if sys.platform != "win32":
        with contextlib.closing(Sandbox(isolation.for_our_own(), [assignment.course.root])) as sandbox:
            sandbox.probe()
            Marker(sandbox, _as_lesson(assignment, handout), tests, data).prove_solution()


def _as_lesson(assignment: Assignment, notebooks: Mapping[str, bytes]) -> Lesson:
    by_part = {Path(name).stem: content for name, content in notebooks.items()}
    return Lesson(assignment.name, joining.joined(by_part, assignment.suite_names))


def mismatches(solution: Lesson, suites: Mapping[str, Suite]) -> Iterator[str]:
    """Between the hidden suites and the notebooks."""
    for name, each in suites.items():
        if solution.role(name) != "exercise" or solution.role(CHECK_PREFIX + name) != "self-check":
            yield f"{each.path} needs an answer cell with the ID {name}, and a test cell with the ID check_{name}."
        elif solution.points[name] != each.points:
            yield f"Give check_{name} the {each.points:g} points that {each.path} has."


def _content(path: Path) -> dict[str, Any]:
    try:
        content = cells.parse(path.read_bytes())
        tags = [cell.tag for cell in cells.cells_of(content) if cell.tag]
    except cells.UnreadableError as error:
        raise UserError(f"{path} {error}. Restore it, or move it out of that folder.") from error
    language = json.dumps(cells.part_of(content, "metadata", "kernelspec", "language") or "python").lower()
    if "python" not in language:
        raise UserError(f"{path} is in the language {language}. olsgrade runs only Python.")
    if "cells" not in content:
        raise UserError(f"{path} has a format from before 2015. Open it in JupyterLab, and save it.")
    if repeated := [tag for tag in tags if tags.count(tag) > 1]:
        raise UserError(f"{path} has several cells with the ID {repeated[0]}. Give each its own, or delete the copy.")
    return content
