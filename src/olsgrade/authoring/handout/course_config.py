"""Reads the course's `nbgrader_config.py`, whose settings hold for the lecturer's own nbgrader assignments.

A *marker* is a line such as `### BEGIN SOLUTION`, by which nbgrader knows what to take out of the *hand-out*, which is
the students' copy of a notebook. A course may set markers of its own.
"""

import contextlib
import re
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from nbgrader.utils import find_all_files
from traitlets.config import Application, Config

from olsgrade.common.errors import UserError
from olsgrade.grading.notebook import cells

FILE = "nbgrader_config.py"
# A line that looks like a marker, whatever the course's markers are. It is either one such as `### Begin solution` or
# `### end secret tests`, in upper or lower case, or it is BEGIN with more capitals, such as `# BEGIN ANSWER`.
# `### BEGIN TESTS` does not match, since it hides nothing.
LIKE_A_MARKER = re.compile(
    r"""^\W*[#=]\W*(
        (?i:(begin|end)[ _-]*(solution|mark[ _-]*scheme|\w+[ _-]+tests?))
        | BEGIN\ +(?!TESTS?\b)[A-Z][A-Z ]+
    )\W*$""",
    re.VERBOSE,
)


def load(root: Path) -> Config:
    """Return the configuration of the course in this folder.

    Raise `UserError` if the file fails to run. nbgrader itself would go on with its defaults.
    """
    application = Application(raise_config_file_errors=True)
    try:
        with contextlib.chdir(root):
            application.load_config_file(FILE, str(root))
    except Exception as error:
        raise UserError(f"{root / FILE} fails with {error!r}. Put that right.") from error
    return application.config


def private_files(config: Config, folder: Path) -> set[Path]:
    """Return the paths in a solution's folder that must not go out.

    Those are the files that the course's setting `ignore` keeps nbgrader from copying, and the files that hold one of
    the course's opening markers. The subfolders themselves are among the paths too.
    """
    markers = [marker.encode() for marker in _opening_markers(config)]
    all_paths = set(folder.rglob("*"))
    not_ignored = find_all_files(str(folder), CourseDirectory(config=config).ignore)
    harmless = set()
    for path in filter(Path.is_file, map(Path, not_ignored)):
        content = path.read_bytes()
        if not any(marker in content for marker in markers):
            harmless.add(path)
    return all_paths - harmless


def refuse_markers_left(config: Config, path: Path, handout: bytes) -> None:
    """Raise `UserError` if the hand-out of the notebook at `path` still has what looks like a marker.

    nbgrader removes every marker that it recognises. So a marker that is left must be misspelt, and the solution or the
    test that it was meant to hide is still in the hand-out.
    """
    markers = [marker.casefold() for marker in _opening_markers(config)]
    clearing = ClearSolutions(config=config)
    stubs = "\n".join([*clearing.code_stub.values(), clearing.text_stub])  # what nbgrader puts in place of an answer
    for cell in cells.read(handout):
        for line in map(str.strip, cell.source.split("\n")):
            is_marker = LIKE_A_MARKER.match(line) or line.strip("#= ").casefold() in markers
            if is_marker and line not in stubs:  # a course's own stub may look like a marker
                raise UserError(
                    f"{path}: the cell {cell.tag} would go out with the line `{line}`, which nbgrader did not take "
                    f"for a marker. Correct it, or put the course's own markers in {FILE}. If it is none, reword it."
                )


def _opening_markers(config: Config) -> list[str]:
    """Return the course's markers for the start of a solution, of hidden tests and of a marking scheme."""
    return [
        ClearSolutions(config=config).begin_solution_delimeter,
        ClearHiddenTests(config=config).begin_test_delimeter,
        ClearMarkScheme(config=config).begin_mark_scheme_delimeter,
    ]
