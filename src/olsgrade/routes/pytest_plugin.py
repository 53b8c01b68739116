"""`pytest autograder`: each hidden check is a test, with the verdict that grading gives, or run live.

pytest loads this in every project. So it adds its options only for a course, and imports nothing heavy before that.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from olsgrade.common.errors import UserError

if TYPE_CHECKING:
    from olsgrade.routes.pytest_runs import Graded

GRADED = pytest.StashKey[dict[Path, "Graded | str"]]()  # by the suites' folder; a string is an error
LIVE_EXAMPLES = 100


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    config = pluginmanager.get_plugin("pytestconfig")
    if not (isinstance(config, pytest.Config) and _is_for_a_course(config.invocation_params)):
        return
    group = parser.getgroup("olsgrade")
    group.addoption("--submission", type=Path, help="the notebook to check, in place of the solution")
    group.addoption("--case-seed", default="0", help="the seed that the cases are drawn from (default: 0)")
    group.addoption("--unconfined", action="store_true", help="trust the notebook, and run it unconfined")
    group.addoption("--live", action="store_true", help="let Hypothesis search for a counterexample to each check")
    text = f"how many cases --live tries in a check (default: {LIVE_EXAMPLES})"
    group.addoption("--live-cases", type=int, default=LIVE_EXAMPLES, metavar="N", help=text)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(points, cases): a hidden check, with its cases for each regime")
    config.stash[GRADED] = {}


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> "SuiteFile | None":
    return SuiteFile.from_parent(parent, path=module_path) if _is_a_suite(module_path) else None


def _is_for_a_course(invocation: pytest.Config.InvocationParams) -> bool:
    """pytest was started in a course, or is given a path in one."""
    named = ((invocation.dir / str(each).partition("::")[0]).absolute() for each in (".", *invocation.args))
    folders = {folder for path in named for folder in (path, *path.parents) if os.path.isdir(folder)}
    return any(_is_a_suite(path) for folder in folders for path in folder.glob("autograder/*/test_*.py"))


def _is_a_suite(path: Path) -> bool:
    suites = path.parent
    is_course = suites.parent.name == "autograder" and (suites.parent.parent / "solutions" / suites.name).is_dir()
    return is_course and path.name.startswith("test_") and b"olsgrade" in path.read_bytes()


class SuiteFile(pytest.Module):
    """It is loaded as grading loads it, and not imported."""

    def collect(self) -> Iterator["CheckItem"]:
        from olsgrade.grading.suites import suite
        from olsgrade.routes import pytest_runs

        try:
            loaded = suite.load_one(self.path, pytest_runs.assignment_of(self.path.parent).solution)
        except UserError as error:
            raise self.CollectError(str(error)) from None
        return (CheckItem.from_parent(self, name=check.name) for check in loaded.checks)

    def _getobj(self) -> None:
        return None


class CheckItem(pytest.Item):
    def runtest(self) -> None:
        if not hasattr(self.config.option, "case_seed"):
            pytest.skip("To run a course's hidden checks, start pytest in that course or name its folder.")
        graded, exercise = self._graded(), self.path.stem.removeprefix("test_")
        judge = graded.search if self.config.getoption("live") else graded.objection
        try:
            objection = judge(exercise, self.name)
        except UserError as error:
            objection = str(error)
        if objection:
            pytest.fail(objection, pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return (
            str(excinfo.value) if excinfo.errisinstance(pytest.fail.Exception) else super().repr_failure(excinfo, style)
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.stem}::{self.name}"

    def _graded(self) -> "Graded":
        from olsgrade.routes.pytest_runs import Graded

        known, folder = self.config.stash[GRADED], self.path.parent
        if folder not in known:
            cleanup = contextlib.ExitStack()
            self.config.add_cleanup(cleanup.close)
            try:
                known[folder] = Graded(folder, self.config.option, cleanup)
            except UserError as error:
                known[folder] = str(error)
        if isinstance(graded := known[folder], str):
            pytest.fail(graded, pytrace=False)
        return graded
