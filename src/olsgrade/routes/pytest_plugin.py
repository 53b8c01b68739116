"""The plugin behind `pytest autograder`, which shows each of a course's hidden checks as a pytest test.

A *suite* is a file `autograder/ASSIGNMENT/test_FUNCTION.py`, and a *check* is a test function in it. The test passes if
the notebook passes that check when it is graded. With `--live`, Hypothesis also searches for an input that fails.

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
    from olsgrade.routes.pytest_runs import GradedNotebook

# The graded notebook of each assignment, by the folder of its suites. A string says why it could not be graded.
GRADED = pytest.StashKey[dict[Path, "GradedNotebook | str"]]()
LIVE_EXAMPLES = 100


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    """Add our command-line options, but only if pytest is being run on a course."""
    config = pluginmanager.get_plugin("pytestconfig")
    if not (isinstance(config, pytest.Config) and _is_for_a_course(config.invocation_params)):
        return
    group = parser.getgroup("olsgrade")
    group.addoption("--submission", type=Path, help="the notebook to check, in place of the solution")
    group.addoption("--case-seed", default="0", help="the seed that the cases are drawn from (default: 0)")
    group.addoption("--unconfined", action="store_true", help="trust the notebook, and run it unconfined")
    group.addoption("--live", action="store_true", help="let Hypothesis search for a counterexample to each check")
    group.addoption(
        "--live-cases",
        type=int,
        default=LIVE_EXAMPLES,
        metavar="N",
        help=f"how many cases --live tries in a check (default: {LIVE_EXAMPLES})",
    )


def pytest_configure(config: pytest.Config) -> None:
    """Declare the mark `points`, and start with no notebook graded."""
    config.addinivalue_line("markers", "points(points, cases): a hidden check, with its cases for each regime")
    config.stash[GRADED] = {}


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> "SuiteFile | None":
    """Return our own collector for a suite. None leaves any other test file to pytest."""
    return SuiteFile.from_parent(parent, path=module_path) if _is_a_suite(module_path) else None


def _is_for_a_course(invocation: pytest.Config.InvocationParams) -> bool:
    """Tell whether pytest was started inside a course, or was given a path inside one."""
    for argument in (".", *invocation.args):
        without_test_name = str(argument).partition("::")[0]  # `test_gram.py::test_tall` gives the file
        path = (invocation.dir / without_test_name).absolute()
        for folder in filter(os.path.isdir, (path, *path.parents)):
            if any(map(_is_a_suite, folder.glob("autograder/*/test_*.py"))):
                return True
    return False


def _is_a_suite(path: Path) -> bool:
    """Tell whether this is a file `autograder/ASSIGNMENT/test_*.py` of a course, and mentions olsgrade."""
    autograder = path.parent.parent
    solution_folder = autograder.parent / "solutions" / path.parent.name
    is_in_a_course = autograder.name == "autograder" and solution_folder.is_dir()
    return is_in_a_course and path.name.startswith("test_") and b"olsgrade" in path.read_bytes()


class SuiteFile(pytest.Module):
    """Collects the checks of one suite. The file is loaded as grading loads it, and is not imported."""

    def collect(self) -> Iterator["CheckItem"]:
        """Load the suite, and return a test for each of its checks."""
        from olsgrade.grading.suites import suite
        from olsgrade.routes import pytest_runs

        try:
            loaded = suite.load_one(self.path, pytest_runs.assignment_of(self.path.parent).solution_path)
        except UserError as error:
            raise self.CollectError(str(error)) from None
        return (CheckItem.from_parent(self, name=check.name) for check in loaded.checks)

    def _getobj(self) -> None:
        """Keep pytest from importing the file, by giving it no module."""


class CheckItem(pytest.Item):
    """One hidden check, as a pytest test."""

    def runtest(self) -> None:
        """Fail the test, with the reason, if the notebook does not pass this check."""
        # Our options are missing if pytest was started above the course, and came upon this suite in its search.
        has_our_options = hasattr(self.config.option, "case_seed")
        if not has_our_options:
            pytest.skip("To run a course's hidden checks, start pytest in that course or name its folder.")
        notebook = self._graded_notebook()
        exercise = self.path.stem.removeprefix("test_")
        find_failure = notebook.live_failure if self.config.getoption("live") else notebook.graded_failure
        try:
            failure = find_failure(exercise, self.name)
        except UserError as error:
            failure = str(error)
        if failure:
            pytest.fail(failure, pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """Return only the reason for a failed check, and pytest's usual traceback for any other error."""
        if excinfo.errisinstance(pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        """Return the file, the line and the name under which pytest reports this test."""
        return self.path, 0, f"{self.path.stem}::{self.name}"

    def _graded_notebook(self) -> "GradedNotebook":
        """Return the assignment's notebook, which is graded once for all its checks. Fail the test if it cannot be."""
        from olsgrade.routes.pytest_runs import GradedNotebook

        by_folder = self.config.stash[GRADED]
        folder = self.path.parent
        if folder not in by_folder:  # this is the first of the assignment's checks
            cleanup = contextlib.ExitStack()  # keeps the notebook's sandbox open until pytest ends
            self.config.add_cleanup(cleanup.close)
            try:
                by_folder[folder] = GradedNotebook(folder, self.config.option, cleanup)
            except UserError as error:
                by_folder[folder] = str(error)
        notebook_or_error = by_folder[folder]
        if isinstance(notebook_or_error, str):
            pytest.fail(notebook_or_error, pytrace=False)
        return notebook_or_error
