"""Works out which files students get, and zips them: each notebook, the data files beside it, and their guide.

The *guide* is `assignments/README.md`, which has a table of the assignments and their points. A *marker* is a line such
as `### BEGIN SOLUTION`, by which nbgrader knows what students must not see.
"""

import io
import json
import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

from olsgrade.authoring.handout import course_config, nbgrader_assignment, points_tables, set_up_cell, solution_file
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH
from olsgrade.grading.course import Assignment, Course, beside
from olsgrade.grading.notebook import set_up
from olsgrade.sandbox import limits

MARKER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
# A line that is meant as a marker, however it is written, such as `# begin_solution`.
LIKE_A_MARKER = re.compile(
    r"(?im)^[^\w\n]*[#=][^\w\n]*(?:begin|end)[ _-]*(?:solution|hidden[ _-]*tests|mark[ _-]*scheme)[^\w\n]*$"
)
EXPORT_SUFFIXES = (".html", ".pdf", ".tex")
# The sandbox's folder has to hold the data files, and leave room for the student's own.
MAX_FILES = limits.SCRATCH_FILES // 4
MAX_SIZE = limits.SCRATCH_SIZE // 2


def data_files(assignment: Assignment) -> tuple[dict[str, Path], list[Path]]:
    """Return the files beside the solution in two lots: those that go out, by name, and those that may hold answers.

    Raise `UserError` if those that go out are too many or too large for the sandbox.
    """
    candidates = assignment.files_beside(assignment.solution_path)
    private_names = _shown_only_in_model_answers(assignment, candidates)
    if not assignment.is_own_format:  # a plain nbgrader assignment follows the course's own settings too
        config = course_config.load(assignment.course.root)
        private_paths = course_config.private_files(config, assignment.solution_path.parent)
        private_names |= {name for name, path in candidates.items() if path in private_paths}
    solution_names = {assignment.name, *(notebook.stem for notebook in assignment.notebooks(assignment.solution_path))}
    going_out = {}
    withheld = []
    for name, path in candidates.items():
        if name in private_names or _may_hold_answers(path, solution_names):
            withheld.append(path)
        else:
            going_out[name] = path
    sizes = [path.stat().st_size for path in going_out.values()]
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_SIZE or max(sizes, default=0) > limits.FILE_SIZE:
        raise UserError(
            f"{assignment.solution_path.parent} holds more than can go out: {MAX_FILES} files, "
            f"{MAX_SIZE // limits.MB} MB in all, {limits.FILE_SIZE // limits.MB} MB in one. "
            "Move some elsewhere, or make them smaller."
        )
    return going_out, withheld


def complaints_about_strays(assignment: Assignment) -> Iterator[str]:
    """Yield a sentence for each file beside the released notebook that a release would not put there."""
    going_out, _ = data_files(assignment)
    notebooks = (path.name for path in assignment.notebooks(assignment.solution_path))
    self_checks = set_up.file_name(assignment.name)  # the file with the examples that students run
    wanted = {*going_out, *notebooks, self_checks}
    for name, path in beside(assignment.handout_path).items():  # the files in its folder, by their paths from there
        if name not in wanted:
            yield f"{path} is not part of the release. Delete it."


def course_strays(course: Course) -> list[Path]:
    """Return the files in `assignments/`, apart from the guide, that are in no assignment's or language's folder."""
    known_folders = {*course.names, *course.languages}  # such as "remedies" and "nl"
    strays = []
    for name, path in beside(course.guide).items():  # a name is a path from `assignments/`, like "remedies/data.csv"
        top_folder = name.partition("/")[0]
        if top_folder not in known_folders:
            strays.append(path)
    return strays


def guide(course: Course, chosen: list[Assignment], only_chosen: bool = False) -> bytes:
    """Return the students' guide, in whose table the rows of the `chosen` assignments are brought up to date.

    The rows of the course's other assignments stay as they are or, with `only_chosen`, are removed.
    """
    text = text_of(course.guide)
    lessons = {assignment.name: assignment.handout for assignment in chosen}
    names_to_keep = () if only_chosen else course.names
    return points_tables.assignment_table(text, lessons, keep=names_to_keep).encode()


def text_of(path: Path) -> str:
    """Read a text that is meant for students. Raise `UserError` if it is missing, or is not in UTF-8."""
    try:
        return path.read_text("utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path} is missing. Restore it, or write that text for your students there.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not in UTF-8. Save it again in that encoding.") from None


def linked_folders(assignment: Assignment) -> list[Path]:
    """Return the symbolic links to folders among the solution's files. A release does not follow such links."""
    return [path for path in sorted(assignment.solution_path.parent.rglob("*")) if path.is_symlink() and path.is_dir()]


def write_zip(
    course: Course, chosen: list[Assignment], target: Path, language: str, guide_text: bytes, single_file: bool
) -> None:
    """Zip the guide and the chosen assignments' released files in this language, for the students.

    With `single_file`, the self-checks, which are the examples that students run, go inside the notebooks.
    """
    if target.resolve().is_relative_to(course.root / "solutions"):
        raise UserError(f"{target} would lie beside a solution, and go out with it. Put the zip somewhere else.")
    # The keys are the paths of the untranslated files, whatever the language. A file in the zip takes its name, its
    # date and its permissions from that path.
    contents = {course.guide: guide_text}
    for assignment in chosen:
        for name, content in _released_files(assignment, language, single_file).items():
            contents[assignment.handout_path.parent / name] = content
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for path, content in contents.items():
            member = zipfile.ZipInfo.from_file(path, path.relative_to(course.root), strict_timestamps=False)
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    files.write(target, zipped.getvalue())


def _released_files(assignment: Assignment, language: str, single_file: bool) -> dict[str, bytes]:
    """Return the contents of the released notebooks, data files and file of self-checks in this language, by name.

    With `single_file`, the self-checks are put into the notebooks, and their own file is left out.
    """
    is_untranslated = language == assignment.handout.language
    # To `handout_path_in` and `self_checks_in`, `ENGLISH` means "untranslated", whatever language the lesson is in.
    edition = ENGLISH if is_untranslated else language
    folder = assignment.handout_path_in(edition).parent
    going_out, _ = data_files(assignment)
    notebooks = [path.name for path in assignment.notebooks(assignment.handout_path)]
    contents = {name: (folder / name).read_bytes() for name in (*notebooks, *going_out)}
    self_checks = assignment.self_checks_in(edition)
    if not self_checks.is_file():  # the lesson does not use our self-checks
        return contents
    if not single_file:
        return contents | {self_checks.name: self_checks.read_bytes()}
    for name in notebooks:
        notebook = solution_file.as_notebook(json.loads(contents[name]))
        set_up_cell.embed(notebook, text_of(self_checks))
        contents[name] = solution_file.encoded(notebook)
    return contents


def _may_hold_answers(path: Path, solution_names: set[str]) -> bool:
    """Tell whether a file beside the solution is a notebook, an export of the solution, or has a marker in it.

    An export is a file such as `remedies.pdf`, if "remedies" is one of the `solution_names`. In a Python file, a
    misspelt marker counts too.
    """
    is_export = path.stem in solution_names and path.suffix.lower() in EXPORT_SUFFIXES
    if is_export or path.suffix.lower() == ".ipynb":
        return True
    with path.open(encoding="latin-1") as file:  # in this encoding, any bytes can be read
        text = file.read(limits.FILE_SIZE)
    has_misspelt_marker = path.suffix == ".py" and LIKE_A_MARKER.search(text)
    return bool(has_misspelt_marker or MARKER.search(text))


def _shown_only_in_model_answers(assignment: Assignment, names: Collection[str]) -> set[str]:
    """Return those `names` of files that only the model answers show, such as a plot that is part of an answer.

    A name is returned if the answer to a written question links to it, and the name occurs in no other kind of cell.
    """
    if not names:
        return set()
    solution = (
        solution_file.read(assignment) if assignment.is_own_format else nbgrader_assignment.solution_of(assignment)
    )
    answer_tags = solution.written_questions  # the nbgrader IDs of the answer cells that are marked by hand
    # `unquote` turns the %20 of a link into a space.
    answers = unquote("\n".join(cell.source for cell in solution.cells if cell.tag in answer_tags))
    other_cells = unquote("\n".join(cell.source for cell in solution.cells if cell.tag not in answer_tags))
    start_of_link = r"""(\]\(<?|=["'])(\./)?"""  # as in `](plot.png)` or `src="./plot.png"`
    linked_in_answers = [name for name in names if re.search(start_of_link + re.escape(name), answers)]
    return {name for name in linked_in_answers if name not in other_cells}
