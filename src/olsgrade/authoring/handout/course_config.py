"""The course's `nbgrader_config.py`, which holds for the lecturer's own nbgrader assignments."""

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
# A line such as `### Begin secret tests`, whatever the course's markers are. `### BEGIN TESTS` hides nothing.
LIKE_A_MARKER = re.compile(
    r"""^\W*[#=]\W*(
        (?i:(begin|end)[ _-]*(solution|mark[ _-]*scheme|\w+[ _-]+tests?))
        | BEGIN\ +(?!TESTS?\b)[A-Z][A-Z ]+
    )\W*$""",
    re.VERBOSE,
)


def load(root: Path) -> Config:
    """Return the configuration of the course in this folder. Unlike nbgrader, never go on without it."""
    application = Application(raise_config_file_errors=True)
    try:
        with contextlib.chdir(root):
            application.load_config_file(FILE, str(root))
    except Exception as error:
        raise UserError(f"{root / FILE} fails with {error!r}. Put that right.") from error
    return application.config


def private_files(config: Config, folder: Path) -> set[Path]:
    """Return the files in a solution's folder that the course ignores, or that hold one of its markers."""
    markers = [marker.encode() for marker in _markers(config)]
    copied = map(Path, find_all_files(str(folder), CourseDirectory(config=config).ignore))
    public = {path for path in copied if path.is_file() and not any(map(path.read_bytes().__contains__, markers))}
    return set(folder.rglob("*")) - public


def refuse_markers_left(config: Config, path: Path, handout: bytes) -> None:
    """Raise `UserError` if the hand-out of the notebook at `path` still has what looks like a marker."""
    markers = [marker.casefold() for marker in _markers(config)]
    clearing = ClearSolutions(config=config)
    stubs = "\n".join([*clearing.code_stub.values(), clearing.text_stub])
    for cell in cells.read(handout):
        for line in map(str.strip, cell.source.split("\n")):
            is_marker = LIKE_A_MARKER.match(line) or line.strip("#= ").casefold() in markers
            if is_marker and line not in stubs:
                raise UserError(
                    f"{path}: the cell {cell.tag} would go out with the line `{line}`, which nbgrader did not take "
                    f"for a marker. Correct it, or put the course's own markers in {FILE}. If it is none, reword it."
                )


def _markers(config: Config) -> list[str]:
    """Return the markers that open what must not go out."""
    return [
        ClearSolutions(config=config).begin_solution_delimeter,
        ClearHiddenTests(config=config).begin_test_delimeter,
        ClearMarkScheme(config=config).begin_mark_scheme_delimeter,
    ]
