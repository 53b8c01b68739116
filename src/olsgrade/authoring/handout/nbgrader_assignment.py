"""Reads and checks a plain nbgrader assignment, so that it can be released. Its own notebooks are never changed.

Such an assignment may have several notebooks, which we join into one `Lesson`. Its own test cells grade it, except
where the author has given an answer a hidden *suite* of ours. A cell's `tag` is its nbgrader ID. docs/nbgrader.md has
the rules, under "An nbgrader assignment of your own".
"""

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
from olsgrade.grading.engine.nbgrader_tests import NbgraderTestRunner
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
    """Return the instructor's notebooks, joined into one lesson."""
    paths = assignment.notebooks(assignment.solution_path)
    return _as_lesson(assignment, {path.name: solution_file.encoded(with_header_and_footer(path)) for path in paths})


def with_header_and_footer(path: Path) -> dict[str, Any]:
    """Read a source notebook, add the course's header and footer, and return its content.

    Metadata from an old version of nbgrader is upgraded, and every cell gets an id.
    """
    notebook = nbformat.from_dict(_checked_content(path))
    for cell in notebook.cells:
        cell.source = "".join(cell.source)  # in the file it may be a list of lines, and nbgrader needs one text
    root = path.parents[2]  # the path is COURSE/solutions/ASSIGNMENT/NOTEBOOK
    preprocessor = IncludeHeaderFooter(config=course_config.load(root))
    try:
        with contextlib.chdir(root):
            # Both calls change `notebook` in place.
            preprocessor.preprocess(MetadataValidator().upgrade_notebook_metadata(notebook), resources={})
    except Exception as error:
        raise UserError(
            f"nbgrader cannot give {path} the header and footer that {course_config.FILE} names: {error}. "
            f"Their paths count from {root}."
        ) from error
    return solution_file.with_ids(dict(notebook))


def with_autotests(assignment: Assignment, file_name: str, source: bytes) -> bytes:
    """Return the source notebook with real tests in place of its AUTOTEST lines, if it has any.

    To make them, nbgrader runs the notebook. It does so in a temporary copy of the solution's folder.
    """
    root = assignment.course.root
    notebook = nbformat.reads(source.decode(), 4)
    preprocessor = InstantiateTests(config=course_config.load(root))
    if preprocessor.autotest_delimiter.encode() not in source:
        return source
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder, contextlib.chdir(root):
        shutil.copytree(assignment.solution_path.parent, folder, dirs_exist_ok=True)
        try:
            preprocessor.preprocess(notebook, {"metadata": {"path": folder}})
        except Exception as error:
            raise UserError(
                f"nbgrader cannot make tests of the AUTOTEST lines in {assignment.solution_path.with_name(file_name)}: "
                f"{error!r}. Check that the notebook runs, and that autotests.yml has its kernel."
            ) from error
    return solution_file.encoded(notebook)


def tests_of(assignment: Assignment, solution: Lesson, notebooks: Mapping[str, bytes]) -> WholeTests:
    """Return what a release keeps for grading: the test cells, the solution's code, and two nbgrader settings.

    The test cells, with their hidden tests, are taken from `notebooks`. Those are the instructor's notebooks by file
    name, after their AUTOTEST lines have been expanded into real tests.

    The settings are `Execute.timeout`, which is the seconds that a cell may take, and `Autograde.exclude_overwriting`,
    which lists the files of which the student's own copy counts.
    """
    config = course_config.load(assignment.course.root)
    lesson = _as_lesson(assignment, notebooks)
    return WholeTests(
        sources={tag: lesson.by_tag[tag].source for tag in lesson.test_cells},  # the text of each test cell
        solution={cell.tag: cell.source for cell in solution.cells if cell.kind == "code"},
        timeout=max(Execute(config=config).timeout or 0, 0),  # nbgrader's None and -1 become 0, for no limit
        students_files=config.Autograde.get("exclude_overwriting", {}).get(assignment.name, []),
    )


def has_current_tests(assignment: Assignment, solution: Lesson) -> bool:
    """Tell whether the tests that the last release kept were made from this solution and the present settings.

    The test cells themselves are left out of the comparison. They follow from the solution's code, and expanding their
    AUTOTEST lines would mean running the notebook.
    """
    path = assignment.suites_folder / TEST_CELLS
    if not path.is_file():
        return False
    kept = files.load(path, WholeTests)
    kept_without_test_cells = replace(kept, sources={})  # `sources` has the text of each test cell
    present_without_test_cells = tests_of(assignment, solution, notebooks={})  # no notebooks give no test cells
    return kept_without_test_cells == present_without_test_cells


def prove_solution(
    assignment: Assignment, handout: Mapping[str, bytes], tests: WholeTests, data: Mapping[str, bytes]
) -> None:
    """Grade the solution in the sandbox, and raise `UserError` if it would lose a point with this hand-out.

    `handout` has the students' notebooks and `data` the files beside them, both by name. On Windows, which has no
    sandbox, this does nothing, and the solution is tried when the class is graded.
    """
    if sys.platform != "win32":
        hidden_folders = [assignment.course.root]
        with contextlib.closing(Sandbox(isolation.for_our_own(), hidden_folders)) as sandbox:
            sandbox.probe()  # raises `UserError` if confinement does not work here
            NbgraderTestRunner(sandbox, _as_lesson(assignment, handout), tests, data).prove_solution()


def _as_lesson(assignment: Assignment, notebooks: Mapping[str, bytes]) -> Lesson:
    """Join the notebooks, which are given by file name, into one lesson."""
    by_stem = {Path(name).stem: content for name, content in notebooks.items()}
    return Lesson(assignment.name, joining.joined(by_stem, assignment.suite_names))


def mismatches(solution: Lesson, suites: Mapping[str, Suite]) -> Iterator[str]:
    """Yield a sentence for each hidden suite that does not fit the solution's cells.

    The suite `gram` needs an answer cell with the ID `gram`, and a test cell `check_gram` with the suite's points.
    """
    for name, suite in suites.items():
        # In a `Lesson`, a suite's answer cell has the role "exercise", and its test cell has the role "self-check".
        has_both_cells = solution.role(name) == "exercise" and solution.role(CHECK_PREFIX + name) == "self-check"
        if not has_both_cells:
            yield f"{suite.path} needs an answer cell with the ID {name}, and a test cell with the ID check_{name}."
        elif solution.points[name] != suite.points:
            yield f"Give check_{name} the {suite.points:g} points that {suite.path} has."


def _checked_content(path: Path) -> dict[str, Any]:
    """Return the JSON of the notebook at `path`.

    Raise `UserError` if it is unreadable, is not in Python, has a very old format, or uses a cell's ID twice.
    """
    try:
        content = cells.parse(path.read_bytes())
        tags = [cell.tag for cell in cells.cells_of(content) if cell.tag]
    except cells.UnreadableError as error:
        raise UserError(f"{path} {error}. Restore it, or move it out of that folder.") from error
    stated_language = cells.part_of(content, "metadata", "kernelspec", "language") or "python"
    language = json.dumps(stated_language).lower()  # a text, even if a damaged notebook has a number or a list there
    if "python" not in language:
        raise UserError(f"{path} is in the language {language}. olsgrade runs only Python.")
    if "cells" not in content:
        raise UserError(f"{path} has a format from before 2015. Open it in JupyterLab, and save it.")
    if repeated := [tag for tag in tags if tags.count(tag) > 1]:
        raise UserError(f"{path} has several cells with the ID {repeated[0]}. Give each its own, or delete the copy.")
    return content
