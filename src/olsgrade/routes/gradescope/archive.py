"""Builds Gradescope's autograder zip. It holds olsgrade itself, one assignment's hidden suites, and their test cases.

A *suite* is one exercise's hidden tests, and the *hand-out* is the notebook that students are given.
docs/lms.md says how to use it, under "Gradescope".
"""

import importlib.metadata
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from olsgrade import PACKAGE
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.grading.case import CaseSet
from olsgrade.grading.course import TRANSLATIONS, Assignment
from olsgrade.grading.suites import sampling, suite
from olsgrade.results.autograde import whole_class
from olsgrade.routes.gradescope.run import SETTINGS, Settings
from olsgrade.teaching.steps.session import ResultsSession

# The packages that `run.py` and the suites import. tests/routes/test_gradescope.py holds this list to the source.
NEEDED = (
    "babel",
    "ftfy",
    "hypothesis",
    "ipython",
    "matplotlib",
    "msgspec",
    "numpy",
    "pillow",
    "psutil",
    "pyseccomp",
    "pytest",
    "python-flint",
    "ruff",
    "traitlets",
)
# What a zip's entry must say for its file to be unpacked as a program.
MADE_ON_UNIX = 3
EXECUTABLE_FILE = 0o100755 << 16


def make(
    session: ResultsSession, assignment: Assignment, seed: int | None, visibility: str, more: list[str]
) -> list[Message]:
    """Write `export/gradescope.zip` in the results folder, and return a message on how to use it.

    The zip gets the test cases of that folder, so that grading here and on Gradescope agree. `visibility` is
    Gradescope's word for when students see their results, and `more` names further packages to install.
    """
    packages = requirements(more)
    target = session.path / "export" / "gradescope.zip"
    with session.changing(assignment) as folder:  # locks the results folder, and makes it if need be
        suites = suite.load(assignment)
        class_seed = whole_class.seed_for(folder, seed)  # the folder's saved seed, or else `seed`, or else a new one
        case_set = sampling.draw(suites, class_seed, saved=folder.case_set())  # an unchanged suite keeps its cases
        folder.set_grader_version(assignment, case_set)  # from now on, the class is graded with these
        build(assignment, case_set, packages, visibility, target)
    # Gradescope grades the exercises and nbgrader's test cells. Both dicts have the points by question.
    automatic_points = sum((assignment.handout.exercises | assignment.handout.test_cells).values())
    return [
        message("gradescope.built", path=str(target), points=automatic_points, visibility=visibility, packages=packages)
    ]


def requirements(more: list[str]) -> list[str]:
    """Return the lines of the zip's requirements.txt, with each package at the version that is installed here.

    The lines are for three groups of packages:

    - Those in `NEEDED`. One that is not installed here is listed without a version.
    - Those in `more`. One that is not installed here raises UserError.
    - Those of `pip install olsgrade[students]`, for students' code. One that is not installed here is left out.
    """
    for name in more:
        if not _pinned(name):
            raise UserError(f"{name} is not installed here. Install it, so that both places have the same version.")
    declared = importlib.metadata.requires("olsgrade") or []  # lines such as `scipy>=1.11; extra == "students"`
    students_lines = [line for line in declared if re.search("extra == .students.", line)]  # with either kind of quote
    for_students = [re.split(r"[^\w-]", line)[0] for line in students_lines]  # the name that starts each line
    needed = {_pinned(name) or name for name in NEEDED}  # pyseccomp is not installed outside Linux
    optional = {_pinned(name) for name in (*for_students, *more)} - {""}  # only those that are installed
    return sorted(needed | optional)


def build(assignment: Assignment, case_set: CaseSet, packages: list[str], visibility: str, target: Path) -> None:
    """Write the zip: Gradescope's two scripts, the course's files that grading needs, olsgrade, and the settings."""
    course_files = {
        *_files_in(assignment.suites_folder),
        *_files_in(assignment.handout_path.parent),  # the hand-out, with its data files
        *_files_in(assignment.course.root / TRANSLATIONS),
        *assignment.translated_paths.values(),  # the hand-out in its other languages
    }
    # With the other lessons' hand-outs, the grader can tell when a student has handed in the wrong lesson's notebook.
    for lesson in assignment.released_assignments:
        course_files.update(lesson.notebooks(lesson.handout_path))  # an nbgrader hand-out may be several notebooks
    with (
        files.writing(target) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for script in _files_in(PACKAGE / "routes" / "gradescope" / "scripts"):
            member = zipfile.ZipInfo(script.name)
            member.create_system = MADE_ON_UNIX
            member.external_attr = EXECUTABLE_FILE
            archive.writestr(member, script.read_text("utf-8"))
        for path in sorted(course_files):
            archive.write(path, path.relative_to(assignment.course.root))
        for path in _files_in(PACKAGE):  # olsgrade's own source
            if not path.is_relative_to(PACKAGE / "_course"):  # leave out the course that is installed with olsgrade
                archive.write(path, path.relative_to(PACKAGE.parent))
        archive.writestr("cases.json", msgspec.json.encode(case_set))
        archive.writestr(SETTINGS, msgspec.json.encode(Settings(assignment.name, visibility)))
        archive.writestr("requirements.txt", "\n".join(packages) + "\n")
        archive.writestr("python-version", f"{sys.version_info.major}.{sys.version_info.minor}\n")


def _pinned(package: str) -> str:
    """Return the package with its installed version, as in `numpy==2.1.0`, or "" if it is not installed."""
    try:
        return f"{package}=={importlib.metadata.version(package)}"
    except (importlib.metadata.PackageNotFoundError, ValueError):
        return ""


def _files_in(folder: Path) -> Iterator[Path]:
    """Yield the files in and below the folder, in order, without hidden files and Python's caches."""
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part == "__pycache__" or part.startswith(".") for part in parts):
            yield path
