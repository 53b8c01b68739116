"""Loads an assignment's hidden suites: `test_<function>.py`, with `catalogue/<function>.py` if there is one."""

import dataclasses
import functools
import inspect
import math
import runpy
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.grading.author_errors import UnusableError, blaming
from olsgrade.grading.case import Case, DerivedCase, UnfairError, require
from olsgrade.grading.catalogue import Exercise, inside
from olsgrade.grading.course import TEST_CELLS, Assignment, beside
from olsgrade.grading.student import Called, Caller, StudentCode, Verdict
from olsgrade.grading.suites import hypothesis_inputs
from olsgrade.grading.suites.hypothesis_inputs import Drawn, Inputs
from olsgrade.grading.variables import Variable
from olsgrade.sandbox import wire

CASES_PER_REGIME = 2
PLAIN_CASES = 20  # the least for a check on plain strategies, which make no effort to cover the ground


@dataclass(frozen=True, eq=False)
class Check:
    """One test function. It takes a `case`, or values under their own names, or both."""

    name: str
    title: str
    points: float
    repeats: int  # cases for each regime
    given: Inputs
    test: Callable[..., None]  # with its decorators, so that Hypothesis runs it
    exercise: Exercise

    def case_of(self, drawn: Drawn) -> Case:
        base = drawn.get("case", Case({}))
        if not isinstance(base, Case):
            raise UnusableError(f"in {self.name}, `case` is not a Case. Use Case.of(...), or give it another name.")
        named = {name: drawn[name] for name in (*self._parameters, *drawn) if name in drawn and name != "case"}
        return Case(base.args | Case.of(**named).args, base.facts, base.traits, base.remark) if named else base

    def run(self, caller: Caller, case: Case) -> list[Verdict]:
        """Up to the first fault."""
        verdicts = []
        for step in steps_of(self, case):
            for verdict in step.verdicts(caller, self.exercise.may_change_arguments):
                verdicts.append(verdict)
                if verdict.fault:
                    return verdicts
        return verdicts

    def rehearse(self, case: Case) -> list[Called]:
        case = case.origin if isinstance(case, DerivedCase) else case
        steps: list[Called] = []
        try:
            with inside(self.exercise.folder):
                self.given.body(**self._arguments(StudentCode(case, steps), case))
        except UnsatisfiedAssumption:
            raise UnfairError from None
        if not any(step.expected for step in steps):
            raise UnusableError(f"{self.name} checks nothing. End it with assert_agrees(...).")
        return list(map(self._as_called, steps))

    @functools.cached_property
    def takes(self) -> list[str]:
        return list(inspect.signature(self.given.body).parameters)

    @functools.cached_property
    def _parameters(self) -> list[str]:
        """Of the exercise's function."""
        return self.exercise.sound_methods[0].parameters

    def _arguments(self, student: StudentCode, case: Case) -> dict[str, Any]:
        ours = {"student": student, "reference": self.exercise.expected, "case": case}
        require(all(name in ours or name in case.args for name in self.takes))  # else it is another check's case
        return {name: ours[name] if name in ours else wire.unpack(case.args[name]) for name in self.takes}

    def _as_called(self, step: Called) -> Called:
        if step.call.args == tuple(step.case.args.values()):
            return step
        args = dict(zip(self._parameters, step.call.args, strict=False))
        return dataclasses.replace(step, case=DerivedCase(args, origin=step.case))


steps_of = functools.lru_cache(maxsize=10_000)(Check.rehearse)


@dataclass(frozen=True, eq=False)
class Suite:
    name: str
    exercise: Exercise
    checks: list[Check]
    version: str
    path: Path  # of the checks
    entry: Path  # the file that sets `exercise`

    @property
    def points(self) -> float:
        return sum(check.points for check in self.checks)


def load(assignment: Assignment) -> dict[str, Suite]:
    """The suites in the notebook's order. Refuses unless they and the notebook agree on exercises and points."""
    shown = assignment.lesson.exercises
    if not assignment.is_own_format and not (assignment.suites / TEST_CELLS).is_file():
        raise UserError(f"{assignment.suites / TEST_CELLS} is missing. Run `olsgrade release`.")
    suites = load_all(assignment, assignment.released)
    for name in sorted(suites.keys() | shown.keys()):
        hidden = suites[name].points if name in suites else 0
        if name not in shown or not hidden or abs(hidden - shown[name]) > 1e-9:
            raise UserError(
                f"{assignment.released} is out of date: {name} is worth {shown.get(name, 0):g} points in the notebook "
                f"and {hidden:g} in the suite. Run `olsgrade release`."
            )
    return {name: suites[name] for name in shown}


def load_all(assignment: Assignment, notebook: Path) -> dict[str, Suite]:
    """Whatever the lesson says. They read the data files beside `notebook`."""
    suites = (load_one(path, notebook) for path in sorted(assignment.suites.glob("test_*.py")))
    return {each.name: each for each in suites}


def load_one(path: Path, notebook: Path) -> Suite:
    warnings.filterwarnings("ignore", "Using `(assume|reject)` outside")  # as it is when a case is replayed
    path, data = path.absolute(), beside(notebook)
    name, folder = path.stem.removeprefix("test_"), notebook.parent.absolute() if data else None
    catalogued = path.parent / "catalogue" / f"{name}.py"
    entry = catalogued if catalogued.is_file() else path
    with blaming(path), inside(folder):
        names = {source: runpy.run_path(str(source)) for source in dict.fromkeys([path, entry])}
        exercise = names[entry].get("exercise")
        if not isinstance(exercise, Exercise) or not exercise.sound_methods:
            raise UserError(f"{entry} must set `exercise = Exercise()` and mark a right method with @exercise.sound.")
        if names[path].get("exercise", exercise) is not exercise:
            raise UnusableError(f"it sets `exercise`, and so does {entry}. Keep one of the two.")
        exercise.use_data_in(folder)
        tests = {"test_value": exercise.test(name)} if isinstance(exercise, Variable) else names[path]
        checks = [_check(key, test, exercise) for key, test in tests.items() if key.startswith("test_")]
        if not any(check.points for check in checks):
            raise UnusableError("it has no check that earns points. Add a test_ function with @pytest.mark.points(1).")
    version = files.digest(*(source.read_bytes() for source in (*names, *data.values())))
    return Suite(name, exercise, checks, version, path, entry)


def _check(name: str, test: Any, exercise: Exercise) -> Check:
    if not inspect.isfunction(test):
        raise UnusableError(f"{name} is named like a check, but is not a function. Give it another name.")
    if not test.__doc__:
        raise UnusableError(f"{name} has no docstring. Write one: it is the title that students see.")
    inputs = hypothesis_inputs.inputs_of(test)
    points, repeats = _points(name, test, inputs)
    check = Check(name, " ".join(test.__doc__.split()), points, repeats, inputs, test, exercise)
    if set(check.takes) - {"reference"} != {"student", *inputs.names}:
        wanted = ", ".join(["student", "reference", *inputs.names])
        raise UnusableError(f"the arguments of {name} do not match its @given. It must take ({wanted}).")
    return check


def _points(name: str, test: Any, inputs: Inputs) -> tuple[float, int]:
    """The check's points, and its cases for each regime."""
    marks = getattr(test, "pytestmark", [])
    if [mark.name for mark in marks] != ["points"]:
        raise UnusableError(f"{name} needs @pytest.mark.points(N), and no other mark. To vary it, use @given.")
    plain = math.ceil(PLAIN_CASES / (len(inputs.regimes()) or 1))
    usual = CASES_PER_REGIME if "case" in inputs.names else max(CASES_PER_REGIME, plain)
    match marks[0].args, {"cases": usual} | marks[0].kwargs:
        case [int(points) | float(points)], {"cases": int(cases), **rest} if points >= 0 and cases > 0 and not rest:
            return float(points), cases
    raise UnusableError(f"the mark of {name} is not like @pytest.mark.points(2) or points(2, cases=10). Write it so.")
