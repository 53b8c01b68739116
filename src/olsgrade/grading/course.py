"""A course and its assignments on disk. The course is the instructor's own copy, or the one that olsgrade ships.

Each assignment has a folder in three places. `solutions/` has the instructor's notebook. `assignments/` has the
*hand-out*, which is the students' copy that `olsgrade release` makes. `autograder/` has the *suites*, which are the
hidden tests of each exercise.

An assignment is either one notebook in olsgrade's *own format*, or was made for nbgrader and may have several. A cell's
*tag* is its nbgrader ID, or else its own id. Its *fingerprint* is a digest of its text. A *self-check* is a visible
test, with which students try an answer in their own notebook.

As a language, `ENGLISH` stands for the untranslated hand-out, whatever language the author wrote it in.
"""

import functools
import shutil
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from olsgrade import PACKAGE
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH
from olsgrade.grading.notebook import joining, set_up
from olsgrade.grading.notebook.cells import Cell, UnreadableError
from olsgrade.grading.notebook.lesson import Lesson, fingerprint, opened

# The parts of olsgrade that a worker or a suite runs. tests/test_layout.py holds this list to their imports.
ENGINE = ("common", "sandbox", "grading", "ols", "toolkit")
# What a copy of the course gets, beside its translations.
FOLDERS = ("assignments", "autograder", "solutions")
FILES = ("nbgrader_config.py", ".gitignore")
TRANSLATIONS = "translations"  # has a folder for each language
TAUGHT = "taught.txt"  # in `TRANSLATIONS`: lists the languages that are kept up to date
TEST_CELLS = "test-cells.json"  # beside the suites: the whole text of each of nbgrader's test cells
QUIZ = "quiz.py"  # beside the suites: the author's questions for a quiz
CLUTTER = (".*", "__pycache__", "*~", "~$*", "Thumbs.db", "desktop.ini")  # what editors, Python and Windows leave


@dataclass(frozen=True)
class Course:
    """The folder of a course."""

    root: Path
    outside_folder: Path | None = None  # the folder in which the user works, if that is outside the course

    @staticmethod
    def around(folder: Path) -> "Course | None":
        """Return the course that this folder is in, or None if it is in none."""
        folder = folder.resolve()
        for root in (folder, *folder.parents):
            if (root / "autograder").is_dir() and (root / "solutions").is_dir():
                return Course(root)
        return None

    @staticmethod
    def find(folder: Path) -> "Course":
        """Return the course around the folder in which the user works, or else the one that olsgrade ships."""
        shipped = PACKAGE / "_course"
        if not shipped.is_dir():  # an editable install has no such copy, and uses its checkout
            shipped = PACKAGE.parent.parent
        return Course.around(folder) or Course(shipped, outside_folder=folder.resolve())

    @property
    def names(self) -> list[str]:
        """The names of the assignments: those with hidden tests, and those whose solution was made for nbgrader."""
        hidden_tests = [*self.root.glob("autograder/*/test_*.py"), *self.root.glob(f"autograder/*/{TEST_CELLS}")]
        names = {path.parent.name for path in hidden_tests}
        for notebook in self.root.glob("solutions/*/*.ipynb"):
            if notebook.parent.name not in names and _is_made_for_nbgrader(notebook.read_bytes()):
                names.add(notebook.parent.name)
        return sorted(names)

    @property
    def results(self) -> Path:
        """The folder in which each assignment's results go by default."""
        return (self.outside_folder or self.root) / "results"

    @property
    def guide(self) -> Path:
        """The file with the guide for students."""
        return self.root / "assignments" / "README.md"

    @property
    def fine_print(self) -> Path:
        """The file with the rules that every lesson ends with."""
        return self.root / "solutions" / "fine-print.md"

    @property
    def languages(self) -> list[str]:
        """The codes of the languages that the course has translations into."""
        return sorted({path.parent.name for path in self.root.glob(f"{TRANSLATIONS}/*/*.po")})

    @property
    def taught(self) -> list[str]:
        """The languages whose translations are kept up to date.

        A new copy of the course lists no language, so that nobody must keep up a translation without asking for it.
        """
        path = self.root / TRANSLATIONS / TAUGHT
        listed = path.read_text("utf-8-sig").split() if path.is_file() else []
        return [language for language in self.languages if language in listed]

    def start_teaching(self, language: str) -> None:
        """Add a language to those whose translations are kept up to date."""
        lines = (f"{code}\n" for code in sorted({*self.taught, language}))
        files.write(self.root / TRANSLATIONS / TAUGHT, "".join(lines).encode())

    def handed_out_in(self, language: str) -> Path:
        """Return the folder with all the hand-outs in this language."""
        hand_outs = self.root / "assignments"
        return hand_outs if language == ENGLISH else hand_outs / language

    @property
    def assignments(self) -> list["Assignment"]:
        return [Assignment(self, name) for name in self.names]

    def assignment(self, name: str) -> "Assignment":
        """Return the assignment with this name, or raise `UserError` if there is none."""
        if name in self.names:
            return Assignment(self, name)
        folder = self.root / "solutions" / name
        if folder.is_dir():
            raise UserError(
                f"{folder} has no readable notebook with nbgrader's points, and autograder/{name} has no test_*.py. "
                "Give cells their roles in JupyterLab's Create Assignment panel, or run `olsgrade add`."
            )
        raise UserError(f"There is no assignment {name!r}. Choose from: {', '.join(self.names)}.")

    def copy_to(self, folder: Path) -> None:
        """Make an instructor's own copy of the course. Raise `UserError` unless the folder is new or empty."""
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} is not empty. Name a new folder.")
        folder_names = (*FOLDERS, TRANSLATIONS) if self.languages else FOLDERS
        for name in folder_names:  # `TAUGHT` is left out, so that the copy starts with no translation to keep up
            shutil.copytree(self.root / name, folder / name, ignore=shutil.ignore_patterns(*CLUTTER, TAUGHT))
        for name in FILES:
            shutil.copy(self.root / name, folder)


@dataclass(frozen=True)
class Assignment:
    """One assignment of a course, with the paths of its files."""

    course: Course
    name: str

    @property
    def solution_path(self) -> Path:
        """The path of the instructor's notebook. An nbgrader assignment may have other notebooks in its place."""
        return self.course.root / "solutions" / self.name / f"{self.name}.ipynb"

    @property
    def handout_path(self) -> Path:
        """The path of the hand-out, in the language that the lesson was written in."""
        return self.handout_path_in(ENGLISH)

    def handout_path_in(self, language: str) -> Path:
        """Return the path of the hand-out in a language. `ENGLISH` gives the untranslated one."""
        return self.course.handed_out_in(language) / self.name / f"{self.name}.ipynb"

    def self_checks_in(self, language: str) -> Path:
        """Return the path of the file with the self-checks, which lies beside the hand-out in that language."""
        return self.handout_path_in(language).with_name(set_up.file_name(self.name))

    @functools.cached_property
    def translated_paths(self) -> dict[str, Path]:
        """The path of each translated hand-out, by its language."""
        paths = {}
        # `assignments/` has a folder for each assignment, and one for each language: `assignments/nl/NAME/NAME.ipynb`.
        for folder in sorted(self.course.root.glob("assignments/*/")):
            is_language = not (self.course.root / "solutions" / folder.name).exists()  # otherwise it is an assignment
            path = self.handout_path_in(folder.name)
            if is_language and path.is_file():
                paths[folder.name] = path
        return paths

    @property
    def suites_folder(self) -> Path:
        """The folder with the hidden tests."""
        return self.course.root / "autograder" / self.name

    @property
    def suite_names(self) -> list[str]:
        """The names of the exercises that have a suite."""
        return sorted(path.stem.removeprefix("test_") for path in self.suites_folder.glob("test_*.py"))

    @functools.cached_property
    def is_own_format(self) -> bool:
        """Whether the assignment is one notebook in olsgrade's own format, as opposed to one made for nbgrader."""
        if self.solution_path.is_file():
            return not _is_made_for_nbgrader(self.solution_path.read_bytes(), frozenset(self.suite_names))
        # There is no `NAME.ipynb`. Saved test cells, or notebooks of other names, then show that it is nbgrader's.
        has_test_cells = (self.suites_folder / TEST_CELLS).exists()
        return not has_test_cells and not _notebooks_in(self.solution_path.parent)

    def notebooks(self, notebook: Path) -> list[Path]:
        """Return the notebooks of the solution or of the hand-out. `notebook` is `solution_path` or `handout_path`.

        In our own format, the list has just `notebook`. For an nbgrader assignment, or if `notebook` is missing, the
        list has all the notebooks in that folder, and may be empty.
        """
        return [notebook] if notebook.is_file() and self.is_own_format else _notebooks_in(notebook.parent)

    def joined_content(self, notebook: Path) -> bytes:
        """Return the solution or the hand-out as the bytes of one notebook, given `solution_path` or `handout_path`.

        For an nbgrader assignment, that notebook is made by joining the cells of all the notebooks in the folder.
        """
        paths = self.notebooks(notebook)
        if self.is_own_format or not paths:
            return notebook.read_bytes()  # which raises `FileNotFoundError` if there is no notebook at all
        return joining.joined({path.stem: path.read_bytes() for path in paths}, self.suite_names)

    def files_beside(self, notebook: Path) -> dict[str, Path]:
        """Return the author's other files, such as data, in the folder of `solution_path` or `handout_path`.

        Each key is a path from that folder, such as "data/tips.csv". The assignment's notebooks are left out. So is the
        file of self-checks, which must not be there when an answer is graded.
        """
        self_checks = notebook.with_name(set_up.file_name(self.name))
        left_out = {*self.notebooks(notebook), self_checks}
        return {name: path for name, path in beside(notebook).items() if path not in left_out}

    @functools.cached_property
    def data_files(self) -> dict[str, bytes]:
        """The files that went out with the hand-out, by their paths from it."""
        return {name: path.read_bytes() for name, path in self.files_beside(self.handout_path).items()}

    @property
    def results(self) -> Path:
        """The default results folder."""
        return self.course.results / self.name

    @functools.cached_property
    def released_assignments(self) -> list["Assignment"]:
        """Every assignment of the course that has been released, including this one."""
        folders = sorted((self.course.root / "assignments").iterdir())
        assignments = (Assignment(self.course, folder.name) for folder in folders)
        return [assignment for assignment in assignments if assignment.is_released]

    @property
    def is_released(self) -> bool:
        """Whether there is a hand-out. The notebooks of an nbgrader assignment may have any names."""
        return self.handout_path.is_file() or (not self.is_own_format and bool(self.notebooks(self.handout_path)))

    def require_released(self) -> None:
        """Raise `UserError` unless there is a hand-out, which is what students' notebooks are read against."""
        if not self.is_released:
            hand_out = self.handout_path if self.is_own_format else self.handout_path.parent
            raise UserError(
                f"{self.name} is not released yet: {hand_out} is missing. Run `olsgrade release {self.name}` first."
            )

    @functools.cached_property
    def handout(self) -> Lesson:
        """The untranslated hand-out as a `Lesson`, which has the notebook's cells, its questions and their points.

        The lesson is also given the cells of every translation and of earlier releases. If a student hands in one of
        those editions, its cells are then not taken for the student's own writing.
        """
        self.require_released()
        all_released_cells: dict[str, str] = {}  # each cell's tag by its fingerprint, in all languages together
        for released_cells in self._released_cells.values():
            all_released_cells |= released_cells
        return Lesson(self.name, self.joined_content(self.handout_path), all_released_cells)

    def language_of(self, content: list[Cell]) -> str:
        """Return the language of the hand-out that a student started from, given the cells of their notebook.

        That is the hand-out with which the notebook shares the most cells, counting those of its earlier releases.
        """
        fingerprints = set(map(fingerprint, content))
        shared = {language: len(fingerprints & cells.keys()) for language, cells in self._released_cells.items()}
        # The untranslated hand-out comes first, and so wins a tie.
        likeliest = max(shared, key=lambda language: shared[language])
        if likeliest in self.translated_paths:
            return likeliest
        # The untranslated hand-out won. Its key is `ENGLISH`, but the author may have written it in another language.
        return self.handout.language

    def lesson_in(self, language: str) -> Lesson:
        """Return the lesson in this language.

        Return the untranslated one if there is no such translation, or if the two differ in their questions or points.
        """
        if language == self.handout.language or language not in self.translated_paths:
            return self.handout
        all_released_cells = self.handout.earlier  # each cell's tag by its fingerprint, from every release and language
        translation = Lesson(self.name, self.translated_paths[language].read_bytes(), all_released_cells)
        is_up_to_date = translation.points == self.handout.points  # `points` is a dict by question
        return translation if is_up_to_date else self.handout

    def remember_released(self, language: str = ENGLISH) -> None:
        """Add the present hand-out's cells to the file of earlier cells. Call this before the hand-out is replaced.

        Students may still hand in the old edition, and its cells must not be taken for their own writing.
        """
        # `_released_cells` has the cells that the file lists already, and those of the present hand-out.
        lines = (f"{digest} {tag}\n" for digest, tag in self._released_cells[language].items())
        files.write(self._earlier_cells_file(language), "".join(lines).encode())

    @functools.cached_property
    def _released_cells(self) -> dict[str, dict[str, str]]:
        """Every cell that was ever handed out, as `{language: {fingerprint: tag}}`. The key `ENGLISH` comes first."""
        by_language = {}
        for language in (ENGLISH, *self.translated_paths):
            earlier_tags = {}
            history = self._earlier_cells_file(language)
            if history.is_file():
                for line in history.read_text("utf-8").splitlines():
                    digest, _, tag = line.partition(" ")
                    earlier_tags[digest] = tag
            path = self.handout_path_in(language)
            try:
                _json, present_cells = opened(self.joined_content(path))
            except UnreadableError as error:
                raise UserError(f"{path} {error}. Restore or delete it, and run `olsgrade release`.") from error
            by_language[language] = earlier_tags | {fingerprint(cell): cell.tag for cell in present_cells}
        return by_language

    def _earlier_cells_file(self, language: str) -> Path:
        """Return the path of the file that lists the fingerprint and the tag of each cell of earlier releases."""
        return self.suites_folder / ("earlier-cells.txt" if language == ENGLISH else f"earlier-cells.{language}.txt")

    @functools.cached_property
    def version(self) -> str:
        """A digest of all that could change a mark: the hidden tests, the hand-outs, their data, and our own code."""
        suite_files = set(self.suites_folder.rglob("*.py")) - {self.suites_folder / QUIZ}
        sources = [
            *sorted(suite_files),
            *self.suites_folder.glob(TEST_CELLS),  # that one file, if it exists
            *self.notebooks(self.handout_path),
            *self.translated_paths.values(),
            *engine_sources(),
        ]
        return files.digest(*(path.read_bytes() for path in sources), *self.data_files.items())


def _notebooks_in(folder: Path) -> list[Path]:
    """Return the notebooks in a folder in the order of their names, without hidden ones."""
    return [path for path in sorted(folder.glob("*.ipynb")) if not path.name.startswith(".")]


@functools.lru_cache(maxsize=32)
def _is_made_for_nbgrader(notebook: bytes, suites: frozenset[str] = frozenset()) -> bool:
    """Tell whether a solution was made for nbgrader, and so is not in our own format. False if it is unreadable.

    `suites` names the exercises that have a hidden suite. Our own format keeps its real tests in those suites, and a
    *written question*, which a person marks, is answered in text. So any one of these signs points to nbgrader:

    - a test cell runs no self-check, and so is a real test;
    - a written question is answered in code, or is one of nbgrader's tasks, which have no answer cell;
    - there are written questions, but no suite and no test cell.
    """
    try:
        # There is only one notebook, but `joined` is what marks each cell as a test, a task and so on.
        # The two empty strings are the names of the lesson and the notebook, which do not matter here.
        lesson = Lesson("", joining.joined({"": notebook}, suites))
    except (UnreadableError, AttributeError, KeyError, TypeError, ValueError):  # `release` says what is wrong with it
        return False
    has_real_test = any("selfcheck" not in lesson.by_tag[tag].source for tag in lesson.test_cells)
    has_task_or_hand_marked_code = any(
        lesson.is_task(tag) or lesson.by_tag[tag].kind == "code" for tag in lesson.written_questions
    )
    is_only_written = bool(lesson.written_questions) and not suites and not lesson.test_cells
    return has_real_test or has_task_or_hand_marked_code or is_only_written


def engine_sources() -> list[Path]:
    """Return all of olsgrade's own Python files that take part in grading."""
    sources = []
    for part in ENGINE:  # which is a module or a package
        sources += sorted([*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")])
    return sources


def beside(notebook: Path) -> dict[str, Path]:
    """Return the other files in a notebook's folder and below it, by their paths from there. `CLUTTER` is left out."""
    other_files = {}
    for path in sorted(notebook.parent.rglob("*")):
        relative_path = path.relative_to(notebook.parent)
        is_clutter = any(fnmatch(name, pattern) for name in relative_path.parts for pattern in CLUTTER)
        if path != notebook and path.is_file() and not is_clutter:
            other_files[relative_path.as_posix()] = path
    return other_files
