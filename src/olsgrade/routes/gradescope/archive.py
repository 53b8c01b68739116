"""Builds Gradescope's autograder zip."""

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

# What `run.py` and the suites import. tests/routes/test_gradescope.py holds this list to the source.
NEEDED = (
    *("babel", "ftfy", "hypothesis", "ipython", "matplotlib", "msgspec", "numpy", "pillow", "psutil", "pyseccomp"),
    *("pytest", "python-flint", "ruff", "traitlets"),
)


def make(
    session: ResultsSession, assignment: Assignment, seed: int | None, visibility: str, more: list[str]
) -> list[Message]:
    """It has the folder's own cases, so that grading here and on Gradescope agree."""
    packages, target = requirements(more), session.path / "export" / "gradescope.zip"
    with session.changing(assignment) as folder:
        case_set = sampling.draw(suite.load(assignment), whole_class.seed_for(folder, seed), folder.case_set())
        folder.use(assignment, case_set)
        build(assignment, case_set, packages, visibility, target)
    points = sum((assignment.lesson.exercises | assignment.lesson.tests).values())
    return [message("gradescope.built", path=str(target), points=points, visibility=visibility, packages=packages)]


def requirements(more: list[str]) -> list[str]:
    """At the versions that grade here. A package that students may use goes along if it is installed."""
    declared = importlib.metadata.requires("olsgrade") or []
    for_students = [re.split(r"[^\w-]", each)[0] for each in declared if re.search("extra == .students.", each)]
    if missing := [name for name in more if not _pinned(name)]:
        raise UserError(f"{missing[0]} is not installed here. Install it, so that both places have the same version.")
    needed = [_pinned(name) or name for name in NEEDED]  # pyseccomp is not installed outside Linux
    return sorted({*needed, *filter(None, map(_pinned, [*for_students, *more]))})


def build(assignment: Assignment, case_set: CaseSet, packages: list[str], visibility: str, target: Path) -> None:
    # The other lessons go along, blank, so that a notebook for one of them is recognised as that.
    lessons = [path for each in assignment.siblings for path in each.notebooks(each.released)]
    course = {*_files_in(assignment.suites), *_files_in(assignment.released.parent), *lessons}
    course |= {*assignment.translated.values(), *_files_in(assignment.course.root / TRANSLATIONS)}
    with (
        files.writing(target) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for script in _files_in(PACKAGE / "routes" / "gradescope" / "scripts"):
            member = zipfile.ZipInfo(script.name)
            member.create_system, member.external_attr = 3, 0o100755 << 16
            archive.writestr(member, script.read_text("utf-8"))
        for path in sorted(course):
            archive.write(path, path.relative_to(assignment.course.root))
        for path in _files_in(PACKAGE):
            if not path.is_relative_to(PACKAGE / "_course"):
                archive.write(path, path.relative_to(PACKAGE.parent))
        archive.writestr("cases.json", msgspec.json.encode(case_set))
        archive.writestr(SETTINGS, msgspec.json.encode(Settings(assignment.name, visibility)))
        archive.writestr("requirements.txt", "\n".join(packages) + "\n")
        archive.writestr("python-version", f"{sys.version_info.major}.{sys.version_info.minor}\n")


def _pinned(name: str) -> str:
    """Empty if it is not installed."""
    try:
        return f"{name}=={importlib.metadata.version(name)}"
    except (importlib.metadata.PackageNotFoundError, ValueError):
        return ""


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part == "__pycache__" or part.startswith(".") for part in parts):
            yield path
