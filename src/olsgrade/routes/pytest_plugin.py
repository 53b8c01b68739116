"""`pytest autograder`: each hidden check is a test, with the verdict that grading gives.

pytest loads this in every project, so nothing heavy is imported until one of our checks runs.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from olsgrade.errors import UserError

if TYPE_CHECKING:
    from olsgrade.grading.findings import Findings

FINDINGS = pytest.StashKey[dict[Path, "Findings | str"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("olsgrade")
    group.addoption("--submission", type=Path, help="the notebook to check, in place of the solution")
    group.addoption("--case-seed", default="0", help="the seed that the cases are drawn from (default: 0)")
    group.addoption("--unconfined", action="store_true", help="trust the notebook, and run it unconfined")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(points, cases=2): a hidden check, with its cases for each regime")
    config.stash[FINDINGS] = {}


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> "Check | None":
    is_suite = isinstance(collector, pytest.Module) and collector.path.parent.parent.name == "autograder"
    if is_suite and name.startswith("test_") and collector.path.with_name("catalogue").is_dir():
        return Check.from_parent(collector, name=name)
    return None


class Check(pytest.Item):
    def runtest(self) -> None:
        from olsgrade.feedback.text import feedback

        known, folder = self.config.stash[FINDINGS], self.path.parent
        if folder not in known:
            try:
                known[folder] = _grade(self.config, folder)
            except UserError as error:
                known[folder] = str(error)
        if isinstance(findings := known[folder], str):
            pytest.fail(findings, pytrace=False)
        result = next(each for each in findings.exercises if f"test_{each.name}" == self.path.stem)
        if not any(check.name == self.name and check.passed for check in result.checks):
            pytest.fail("\n".join([*(doubt.cause for doubt in findings.doubts), feedback(result)]), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return (
            str(excinfo.value) if excinfo.errisinstance(pytest.fail.Exception) else super().repr_failure(excinfo, style)
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.stem}::{self.name}"


def _grade(config: pytest.Config, folder: Path) -> "Findings":
    import contextlib

    from olsgrade.course import Course
    from olsgrade.intake import candidates, entries
    from olsgrade.run.tasks import Job, Task
    from olsgrade.run.worker import Worker
    from olsgrade.sandbox import isolation

    assignment = Course(folder.parent.parent).assignment(folder.name)
    given: Path | None = config.getoption("submission")
    path = (given or assignment.solution).resolve()
    if not path.is_file():
        raise UserError(f"{path} does not exist.")
    kind = isolation.for_students(config.getoption("unconfined")) if given else isolation.for_our_own()
    with contextlib.closing(Worker(Job(assignment, kind))) as worker:
        worker.draw_cases(config.getoption("case_seed"))
        return worker.grade(Task(candidates.read([entries.of_file(path, (path.name,))]))).findings
