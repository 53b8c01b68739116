"""Loads an assignment's hidden suites: `test_<function>.py` with `catalogue/<function>.py`."""

import contextlib
import inspect
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hypothesis.strategies import SearchStrategy

from olsgrade import files
from olsgrade.course import Assignment
from olsgrade.errors import UserError
from olsgrade.grading.case import Case
from olsgrade.grading.catalogue import Exercise
from olsgrade.grading.student import Caller, Disagreement, StudentCode, Verdict

CASES_PER_REGIME = 2


@dataclass(frozen=True, eq=False)
class Check:
    """One test function. Each branch of its strategy (`a | b`) is a regime that is sure to be visited."""

    name: str
    title: str
    points: float
    repeats: int
    strategy: SearchStrategy[Case]
    body: Callable[..., None]
    exercise: Exercise

    def run(self, caller: Caller, case: Case) -> list[Verdict]:
        student = StudentCode(caller, case)
        with contextlib.suppress(Disagreement):
            self.body(student=student, reference=self.exercise.expected, case=case)
        if not student.verdicts:
            raise UserError(f"{self.name} checks nothing. End it with assert_agrees(...).")
        return student.verdicts


@dataclass(frozen=True, eq=False)
class Suite:
    name: str
    exercise: Exercise
    checks: list[Check]
    version: str

    @property
    def points(self) -> float:
        return sum(check.points for check in self.checks)


def load(assignment: Assignment) -> dict[str, Suite]:
    """The suites in the notebook's order. Refuses unless they and the notebook agree on exercises and points."""
    suites = {path.stem.removeprefix("test_"): _load(path) for path in assignment.suites.glob("test_*.py")}
    shown = assignment.lesson.exercises
    for name in sorted(suites.keys() | shown.keys()):
        hidden = suites[name].points if name in suites else 0
        if name not in shown or not hidden or abs(hidden - shown[name]) > 1e-9:
            raise UserError(
                f"{assignment.name}: {name} is worth {shown.get(name, 0):g} points in the notebook and {hidden:g} "
                "in the suite. Make them agree, and run `olsgrade release`."
            )
    return {name: suites[name] for name in shown}


def _load(path: Path) -> Suite:
    name = path.stem.removeprefix("test_")
    entry = path.parent / "catalogue" / f"{name}.py"
    exercise = _run(entry).get("exercise")
    if not isinstance(exercise, Exercise) or not exercise.sound_methods:
        raise UserError(f"{entry} must set `exercise = Exercise(...)` and give it a sound method.")
    checks = [_check(path, test, exercise) for key, test in _run(path).items() if key.startswith("test_")]
    return Suite(name, exercise, checks, files.digest(path.read_bytes(), entry.read_bytes()))


def _run(path: Path) -> dict[str, Any]:
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        raise UserError(f"{path} does not load: {error!r}") from error


def _check(path: Path, test: Any, exercise: Exercise) -> Check:
    marks = getattr(test, "pytestmark", [])
    if [mark.name for mark in marks] != ["points"] or not hasattr(test, "hypothesis") or not test.__doc__:
        raise UserError(f"{path}: {test.__name__} needs @pytest.mark.points, @given(case=...) and a docstring.")
    return Check(
        name=test.__name__,
        title=" ".join(inspect.cleandoc(test.__doc__).split()),
        points=float(marks[0].args[0]),
        repeats=marks[0].kwargs.get("cases", CASES_PER_REGIME),
        strategy=test.hypothesis._given_kwargs["case"],
        body=test.hypothesis.inner_test,
        exercise=exercise,
    )
