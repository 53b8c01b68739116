"""What students get: each notebook, the files beside it, and their guide."""

import io
import json
import re
import zipfile
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from olsgrade.authoring.handout import course_config, nbgrader_assignment, points_tables, set_up_cell, solution_file
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH
from olsgrade.grading.course import Assignment, Course, beside
from olsgrade.grading.notebook import set_up
from olsgrade.sandbox import limits

HIDDEN = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
LIKE_A_MARKER = re.compile(
    r"(?im)^[^\w\n]*[#=][^\w\n]*(?:begin|end)[ _-]*(?:solution|hidden[ _-]*tests|mark[ _-]*scheme)[^\w\n]*$"
)
EXPORTS = (".html", ".pdf", ".tex")
# The sandbox's folder has to hold them, and leave room for the student's own.
MAX_FILES, MAX_SIZE = limits.SCRATCH_FILES // 4, limits.SCRATCH_SIZE // 2


def data_files(assignment: Assignment) -> tuple[dict[str, Path], list[Path]]:
    """Of the files beside the solution: those that go out, by name, and those that could give answers away."""
    found = assignment.files_beside(assignment.solution)
    hidden = _shown_in_answers(assignment, found)
    if not assignment.is_own_format:
        private = course_config.private_files(course_config.load(assignment.course.root), assignment.solution.parent)
        hidden |= {name for name, path in found.items() if path in private}
    withheld = [path for name, path in found.items() if name in hidden or _may_hold_answers(path, assignment)]
    going = {name: path for name, path in found.items() if path not in withheld}
    sizes = [path.stat().st_size for path in going.values()]
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_SIZE or max(sizes, default=0) > limits.FILE_SIZE:
        raise UserError(
            f"{assignment.solution.parent} holds more than can go out: {MAX_FILES} files, {MAX_SIZE // limits.MB} MB "
            f"in all, {limits.FILE_SIZE // limits.MB} MB in one. Move some elsewhere, or make them smaller."
        )
    return going, withheld


def strays(assignment: Assignment) -> list[Path]:
    """Files beside the released notebook that `release` did not put there, or no longer would."""
    going, _ = data_files(assignment)
    notebooks = (path.name for path in assignment.notebooks(assignment.solution))
    wanted = {*going, *notebooks, set_up.file_name(assignment.name)}
    return [path for name, path in beside(assignment.released).items() if name not in wanted]


def course_strays(course: Course) -> list[Path]:
    """Files in `assignments/` that belong to no assignment."""
    folders = {*course.names, *course.languages}
    return [path for name, path in beside(course.guide).items() if name.partition("/")[0] not in folders]


def guide(course: Course, chosen: list[Assignment], alone: bool = False) -> bytes:
    """The students' guide, with the points of `chosen` up to date. With `alone`, it lists no other assignment."""
    text = text_of(course.guide)
    lessons = {each.name: each.lesson for each in chosen}
    return points_tables.assignment_table(text, lessons, keep=() if alone else course.names).encode()


def text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path} is missing. Restore it, or write that text for your students there.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not in UTF-8. Save it again in that encoding.") from None


def linked_folders(assignment: Assignment) -> list[Path]:
    """They are not followed, because they may lead anywhere."""
    return [path for path in sorted(assignment.solution.parent.rglob("*")) if path.is_symlink() and path.is_dir()]


def write_zip(
    course: Course, chosen: list[Assignment], target: Path, language: str, its_guide: bytes, single_file: bool
) -> None:
    """Pack the guide and the hand-outs. Every language has the same paths in the zip."""
    if target.resolve().is_relative_to(course.root / "solutions"):
        raise UserError(f"{target} would lie beside a solution, and go out with it. Put the zip somewhere else.")
    members = {course.guide: its_guide}
    for assignment in chosen:
        for name, content in _hand_out(assignment, language, single_file).items():
            members[assignment.released.parent / name] = content
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, content in members.items():
            member = zipfile.ZipInfo.from_file(path, path.relative_to(course.root), strict_timestamps=False)
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    files.write(target, data.getvalue())


def _hand_out(assignment: Assignment, language: str, single_file: bool) -> dict[str, bytes]:
    """Return the released files by name. With `single_file`, the notebooks hold the self-checks themselves."""
    edition = ENGLISH if language == assignment.lesson.language else language
    folder = assignment.released_in(edition).parent
    going, _ = data_files(assignment)
    notebooks = [path.name for path in assignment.notebooks(assignment.released)]
    contents = {name: (folder / name).read_bytes() for name in (*notebooks, *going)}
    self_checks = assignment.self_checks_in(edition)
    if not self_checks.is_file():
        return contents
    if not single_file:
        return contents | {self_checks.name: self_checks.read_bytes()}
    for name in notebooks:
        notebook = solution_file.as_notebook(json.loads(contents[name]))
        set_up_cell.embed(notebook, text_of(self_checks))
        contents[name] = solution_file.encoded(notebook)
    return contents


def _may_hold_answers(path: Path, assignment: Assignment) -> bool:
    """Another notebook, an export of this one, or any text with a solution's markers."""
    is_export = path.stem == assignment.name and path.suffix.lower() in EXPORTS
    if is_export or path.suffix.lower() == ".ipynb":
        return True
    with path.open(encoding="latin-1") as file:
        text = file.read(limits.FILE_SIZE)
    return bool(HIDDEN.search(text) or (path.suffix == ".py" and LIKE_A_MARKER.search(text)))


def _shown_in_answers(assignment: Assignment, names: Collection[str]) -> set[str]:
    """The files that a model answer shows or links to, and that no other cell names."""
    if not names:
        return set()
    solution = (
        solution_file.read(assignment) if assignment.is_own_format else nbgrader_assignment.solution_of(assignment)
    )
    answers = unquote("\n".join(cell.source for cell in solution.cells if cell.tag in solution.written))
    rest = unquote("\n".join(cell.source for cell in solution.cells if cell.tag not in solution.written))
    return {
        name for name in names if re.search(rf"""(\]\(<?|=["'])(\./)?{re.escape(name)}""", answers) and name not in rest
    }
