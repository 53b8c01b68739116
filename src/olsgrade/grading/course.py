"""Finds the course: the instructor's own copy if we run inside one, else the one that came with olsgrade."""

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
FOLDERS = ("assignments", "autograder", "solutions")
TRANSLATIONS = "translations"  # a folder for each language
FILES = ("nbgrader_config.py", ".gitignore")
TAUGHT = "taught.txt"
TEST_CELLS = "test-cells.json"  # beside the suites: the whole text of each test cell
QUIZ = "quiz.py"  # beside the suites
CLUTTER = (".*", "__pycache__", "*~", "~$*", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Course:
    root: Path
    away: Path | None = None  # the folder in which we work, if that is not in this course

    @staticmethod
    def around(folder: Path) -> "Course | None":
        places = (folder.resolve(), *folder.resolve().parents)
        roots = (root for root in places if (root / "autograder").is_dir() and (root / "solutions").is_dir())
        return next(map(Course, roots), None)

    @staticmethod
    def find(folder: Path) -> "Course":
        """For someone who works in this folder."""
        installed = PACKAGE / "_course"  # an editable install has none, and uses its checkout
        shipped = installed if installed.is_dir() else PACKAGE.parent.parent
        return Course.around(folder) or Course(shipped, away=folder.resolve())

    @property
    def names(self) -> list[str]:
        graded = {
            path.parent.name for each in ("test_*.py", TEST_CELLS) for path in self.root.glob(f"autograder/*/{each}")
        }
        others = (path for path in self.root.glob("solutions/*/*.ipynb") if path.parent.name not in graded)
        return sorted(graded | {path.parent.name for path in others if _is_nbgraders(path.read_bytes())})

    @property
    def results(self) -> Path:
        """Where each assignment's results go by default."""
        return (self.away or self.root) / "results"

    @property
    def guide(self) -> Path:
        """For students."""
        return self.root / "assignments" / "README.md"

    @property
    def fine_print(self) -> Path:
        """The rules that every lesson ends with."""
        return self.root / "solutions" / "fine-print.md"

    @property
    def languages(self) -> list[str]:
        """Those that it has translations into."""
        return sorted({path.parent.name for path in self.root.glob(f"{TRANSLATIONS}/*/*.po")})

    @property
    def taught(self) -> list[str]:
        """Those of them that are kept up to date. A copy starts with none, so translations trouble nobody unasked."""
        path = self.root / TRANSLATIONS / TAUGHT
        return [each for each in self.languages if path.is_file() and each in path.read_text("utf-8-sig").split()]

    def start_teaching(self, language: str) -> None:
        lines = (f"{each}\n" for each in sorted({*self.taught, language}))
        files.write(self.root / TRANSLATIONS / TAUGHT, "".join(lines).encode())

    def handed_out_in(self, language: str) -> Path:
        return self.root / "assignments" if language == ENGLISH else self.root / "assignments" / language

    @property
    def assignments(self) -> list["Assignment"]:
        return [Assignment(self, name) for name in self.names]

    def assignment(self, name: str) -> "Assignment":
        if name not in self.names and (folder := self.root / "solutions" / name).is_dir():
            raise UserError(
                f"{folder} has no readable notebook with nbgrader's points, and autograder/{name} has no test_*.py. "
                "Give cells their roles in JupyterLab's Create Assignment panel, or run `olsgrade add`."
            )
        if name not in self.names:
            raise UserError(f"There is no assignment {name!r}. Choose from: {', '.join(self.names)}.")
        return Assignment(self, name)

    def copy_to(self, folder: Path) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} is not empty. Name a new folder.")
        clutter = shutil.ignore_patterns(*CLUTTER, TAUGHT)
        for name in (*FOLDERS, *[TRANSLATIONS] * bool(self.languages)):
            shutil.copytree(self.root / name, folder / name, ignore=clutter)
        for name in FILES:
            shutil.copy(self.root / name, folder)


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @property
    def solution(self) -> Path:
        return self.course.root / "solutions" / self.name / f"{self.name}.ipynb"

    @property
    def released(self) -> Path:
        return self.released_in(ENGLISH)

    def released_in(self, language: str) -> Path:
        """Return the path of a translated hand-out. `ENGLISH` stands for the lesson as written, in any language."""
        return self.course.handed_out_in(language) / self.name / f"{self.name}.ipynb"

    def self_checks_in(self, language: str) -> Path:
        """Return the path of the file with the self-checks, which lies beside the hand-out in that language."""
        return self.released_in(language).with_name(set_up.file_name(self.name))

    @functools.cached_property
    def translated(self) -> dict[str, Path]:
        """The hand-outs that there are in other languages."""
        folders = (path.name for path in sorted(self.course.root.glob("assignments/*/")))
        paths = {
            name: self.released_in(name) for name in folders if not (self.course.root / "solutions" / name).exists()
        }
        return {language: path for language, path in paths.items() if path.is_file()}

    @property
    def suites(self) -> Path:
        return self.course.root / "autograder" / self.name

    @property
    def suite_names(self) -> list[str]:
        return sorted(path.stem.removeprefix("test_") for path in self.suites.glob("test_*.py"))

    @functools.cached_property
    def is_own_format(self) -> bool:
        """One notebook in our own form. Any other assignment is taken as nbgrader takes it."""
        if self.solution.is_file():
            return not _is_nbgraders(self.solution.read_bytes(), frozenset(self.suite_names))
        return not (self.suites / TEST_CELLS).exists() and not (
            self.solution.parent.is_dir() and self.notebooks(self.solution)
        )

    def notebooks(self, own: Path) -> list[Path]:
        """`own` is `solution` or `released`, and stands for all the notebooks there if there are several."""
        found = (path for path in sorted(own.parent.glob("*.ipynb")) if not path.name.startswith("."))
        return [own] if own.is_file() and self.is_own_format else list(found)

    def whole(self, own: Path) -> bytes:
        """Those notebooks as one."""
        if self.is_own_format or not (paths := self.notebooks(own)):
            return own.read_bytes()
        return joining.joined({path.stem: path.read_bytes() for path in paths}, self.suite_names)

    def files_beside(self, own: Path) -> dict[str, Path]:
        """Return the author's other files by name. The self-checks are not among them, so grading never has them."""
        left_out = {*self.notebooks(own), own.with_name(set_up.file_name(self.name))}
        return {name: path for name, path in beside(own).items() if path not in left_out}

    @functools.cached_property
    def data(self) -> dict[str, bytes]:
        """The files that went out with the notebook, by their paths from it."""
        return {name: path.read_bytes() for name, path in self.files_beside(self.released).items()}

    @property
    def results(self) -> Path:
        """The default results folder."""
        return self.course.results / self.name

    @functools.cached_property
    def siblings(self) -> list["Assignment"]:
        """Every assignment that students may have, this one too."""
        folders = sorted((self.course.root / "assignments").iterdir())
        return [each for each in (Assignment(self.course, path.name) for path in folders) if each.is_released]

    @property
    def is_released(self) -> bool:
        return self.released.is_file() or (not self.is_own_format and bool(self.notebooks(self.released)))

    def require_released(self) -> None:
        """Raise `UserError` unless there is a hand-out, which is what students' notebooks are read against."""
        if not self.is_released:
            hand_out = self.released if self.is_own_format else self.released.parent
            raise UserError(
                f"{self.name} is not released yet: {hand_out} is missing. Run `olsgrade release {self.name}` first."
            )

    @functools.cached_property
    def lesson(self) -> Lesson:
        """It knows the cells of every translation and of earlier releases, so that none is taken for a student's."""
        self.require_released()
        known = {text: tag for each in self._cells_by_language.values() for text, tag in each.items()}
        return Lesson(self.name, self.whole(self.released), known)

    def language_of(self, content: list[Cell]) -> str:
        """Return the language of the edition which has most of these cells. Between equals, it is the lesson's own."""
        texts, known = set(map(fingerprint, content)), self._cells_by_language
        edition = max(known, key=lambda language: len(texts & known[language].keys()))
        return edition if edition in self.translated else self.lesson.language

    def lesson_in(self, language: str) -> Lesson:
        """A translation that has fallen behind, and has other questions, gives way to the English one."""
        if language == self.lesson.language or language not in self.translated:
            return self.lesson
        found = Lesson(self.name, self.translated[language].read_bytes(), self.lesson.earlier)
        return found if found.points == self.lesson.points else self.lesson

    def remember_released(self, language: str = ENGLISH) -> None:
        """Call this before the released notebook is replaced."""
        known = self._cells_by_language[language]
        files.write(self._history(language), "".join(f"{text} {tag}\n" for text, tag in known.items()).encode())

    @functools.cached_property
    def _cells_by_language(self) -> dict[str, dict[str, str]]:
        """The tags of all the cells that were ever handed out, by `fingerprint`."""
        found = {}
        for language in (ENGLISH, *self.translated):
            history, path = self._history(language), self.released_in(language)
            lines = history.read_text("utf-8").splitlines() if history.is_file() else []
            try:
                _, content = opened(self.whole(path))
            except UnreadableError as error:
                raise UserError(f"{path} {error}. Restore or delete it, and run `olsgrade release`.") from error
            found[language] = {text: tag for text, _, tag in (line.partition(" ") for line in lines)}
            found[language] |= {fingerprint(cell): cell.tag for cell in content}
        return found

    def _history(self, language: str) -> Path:
        return self.suites / ("earlier-cells.txt" if language == ENGLISH else f"earlier-cells.{language}.txt")

    @functools.cached_property
    def version(self) -> str:
        """Changes with anything that could change a mark: the suites, the notebook, its data, or the engine."""
        sources = [
            *sorted(set(self.suites.rglob("*.py")) - {self.suites / QUIZ}),
            *self.suites.glob(TEST_CELLS),
            *self.notebooks(self.released),
            *self.translated.values(),
            *engine_sources(),
        ]
        return files.digest(*(path.read_bytes() for path in sources), *self.data.items())


@functools.lru_cache(maxsize=32)
def _is_nbgraders(notebook: bytes, suites: frozenset[str] = frozenset()) -> bool:
    """It has points, and is no lesson of ours: it has no self-checks, or also has cells that only nbgrader knows."""
    try:
        lesson = Lesson("", joining.joined({"": notebook}, suites))
    except (UnreadableError, AttributeError, KeyError, TypeError, ValueError):  # `release` says what is wrong with it
        return False
    tests = [tag for tag in lesson.tests if "selfcheck" not in lesson.by_tag[tag].source]
    by_hand = [tag for tag in lesson.written if lesson.role(tag) == "task" or lesson.by_tag[tag].kind == "code"]
    return bool(tests or by_hand or (lesson.written and not suites and not lesson.tests))


def engine_sources() -> list[Path]:
    return [path for part in ENGINE for path in sorted([*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")])]


def beside(notebook: Path) -> dict[str, Path]:
    """The other files in the notebook's folder and below, less what editors and Python leave there."""
    found = {path.relative_to(notebook.parent): path for path in sorted(notebook.parent.rglob("*")) if path != notebook}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if path.is_file() and not any(fnmatch(part, pattern) for part in name.parts for pattern in CLUTTER)
    }
