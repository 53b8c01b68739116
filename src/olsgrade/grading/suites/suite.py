"""Loads an assignment's hidden suites: `test_<function>.py`, with `catalogue/<function>.py` if there is one.

A *suite* holds the hidden tests of one exercise. Each of its test functions is a *check*, and a *case* is one input to
a check. The *catalogue* is an `Exercise`, which lists right answers (the *sound methods*) and known mistakes.

A check cannot look at a student's result, so the calls that it makes depend on the case alone. Its body therefore runs
only once for each case, to note those calls and what they should return. These are its *steps*, and every answer is
then taken through them. docs/exercises.md has the rules, under "Checks and cases".
"""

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

# How many random cases a check gets. A regime is one kind of input, such as `tall` in `@given(case=tall | wide)`.
CASES_PER_REGIME = 2
# A check that draws plain values, such as `st.integers()`, and no `case`, gets at least this many by default.
PLAIN_CASES = 20
POINTS_TOLERANCE = 1e-9  # sums of points that differ by less are equal


@dataclass(frozen=True, eq=False)
class Check:
    """One test function. It takes its input as a `case`, or as values under their own names, or both."""

    name: str
    title: str  # its docstring, which students see
    points: float
    cases_per_regime: int
    inputs: Inputs  # its body, and what its `@given` and `@example` say
    test: Callable[..., None]  # with its decorators, so that Hypothesis runs it
    exercise: Exercise

    def case_of(self, drawn: Drawn) -> Case:
        """Gather the values that were drawn for the check's arguments into one `Case`.

        A value under the name `case` is a `Case` already, and the other values are appended to its arguments. They are
        appended in the order in which the student's function takes them, and any that it does not take go last.
        """
        base = drawn.get("case", Case({}))
        if not isinstance(base, Case):
            raise UnusableError(f"in {self.name}, `case` is not a Case. Use Case.of(...), or give it another name.")
        names_in_order = (*self._exercise_parameters, *drawn)  # a name that comes twice keeps its first place
        others = {name: drawn[name] for name in names_in_order if name in drawn and name != "case"}
        if not others:
            return base
        return Case(base.args | Case.of(**others).args, base.facts, base.traits, base.remark)

    def run(self, caller: Caller, case: Case) -> list[Verdict]:
        """Try an answer on one case, and return a verdict for each assertion, up to and including the first fault.

        `caller` makes a call of the answer's function, and returns the reply.
        """
        verdicts = []
        for step in steps_of(self, case):
            for verdict in step.verdicts(caller, self.exercise.may_change_arguments):
                verdicts.append(verdict)
                if verdict.fault:
                    return verdicts
        return verdicts

    def rehearse(self, case: Case) -> list[Called]:
        """Run the check's body, and return its steps. Its `student` runs no code, and only notes each call in `steps`.

        Raise `UnfairError` if the check throws the case out.
        """
        if isinstance(case, DerivedCase):  # `_with_case_as_called` made it for feedback, in an earlier rehearsal
            case = case.origin  # the body needs the case as it was drawn
        steps: list[Called] = []
        try:
            with inside(self.exercise.folder):
                self.inputs.body(**self._arguments_for_body(StudentCode(case, steps), case))
        except UnsatisfiedAssumption:  # the check threw the case out with Hypothesis's `assume`
            raise UnfairError from None
        if not any(step.expected for step in steps):  # `assert_agrees` adds to a step's `expected`
            raise UnusableError(f"{self.name} checks nothing. End it with assert_agrees(...).")
        return list(map(self._with_case_as_called, steps))

    @functools.cached_property
    def parameters(self) -> list[str]:
        """The names of the check's own parameters, such as `student`, `reference` and `case`."""
        return list(inspect.signature(self.inputs.body).parameters)

    @functools.cached_property
    def _exercise_parameters(self) -> list[str]:
        """The names of the parameters of the function that students write."""
        return self.exercise.sound_methods[0].parameters  # any right method has them

    def _arguments_for_body(self, student: StudentCode, case: Case) -> dict[str, Any]:
        """Return a value for each of the check's parameters.

        A case holds its arguments packed for the sandbox, and the body gets them as ordinary values. `require` raises
        `UnfairError` if the case lacks one of them, which means that it was drawn for another check.
        """
        tools = {"student": student, "reference": self.exercise.expected, "case": case}
        require(all(name in tools or name in case.args for name in self.parameters))
        return {name: tools[name] if name in tools else wire.unpack(case.args[name]) for name in self.parameters}

    def _with_case_as_called(self, step: Called) -> Called:
        """Return the step with a case that holds the arguments of its call, so that feedback shows the real call.

        The drawn case will not do if the check passes other arguments, as in `student.gram(2 * case.X)`.
        """
        if step.call.args == tuple(step.case.args.values()):
            return step
        args = dict(zip(self._exercise_parameters, step.call.args, strict=False))
        return dataclasses.replace(step, case=DerivedCase(args, origin=step.case))


# `steps_of(check, case)` is `check.rehearse(case)`, cached so that all students share the work.
steps_of = functools.lru_cache(maxsize=10_000)(Check.rehearse)


@dataclass(frozen=True, eq=False)
class Suite:
    """The hidden checks of one exercise, with its catalogue."""

    name: str  # of the function that students write
    exercise: Exercise
    checks: list[Check]
    version: str  # a digest of its files and of the lesson's data files
    path: Path  # the file with the checks
    catalogue_path: Path  # the file that sets `exercise`, which may be the same one

    @property
    def points(self) -> float:
        return sum(check.points for check in self.checks)


def load(assignment: Assignment) -> dict[str, Suite]:
    """Return the suites to grade with, by name, in the order of the exercises in the hand-out.

    Raise `UserError` unless the suites and the hand-out have the same exercises, with the same points.
    """
    stated_points = assignment.handout.exercises  # by exercise, as the hand-out has them
    # Grading a plain nbgrader assignment will later need the file of its test cells. Stop now if that file is missing.
    is_plain_nbgrader = not assignment.is_own_format
    if is_plain_nbgrader and not (assignment.suites_folder / TEST_CELLS).is_file():
        raise UserError(f"{assignment.suites_folder / TEST_CELLS} is missing. Run `olsgrade release`.")
    suites = load_all(assignment, assignment.handout_path)
    for name in sorted(suites.keys() | stated_points.keys()):
        in_suite = suites[name].points if name in suites else 0
        in_notebook = stated_points.get(name, 0)
        is_in_both = name in suites and name in stated_points
        if not is_in_both or abs(in_suite - in_notebook) > POINTS_TOLERANCE:
            raise UserError(
                f"{assignment.handout_path} is out of date: {name} is worth {in_notebook:g} points in the notebook "
                f"and {in_suite:g} in the suite. Run `olsgrade release`."
            )
    return {name: suites[name] for name in stated_points}


def load_all(assignment: Assignment, notebook: Path) -> dict[str, Suite]:
    """Return every suite in the assignment's folder, by name, whether or not the lesson has such an exercise.

    The suites read the data files that lie beside `notebook`, which is the solution or the hand-out.
    """
    suites = (load_one(path, notebook) for path in sorted(assignment.suites_folder.glob("test_*.py")))
    return {suite.name: suite for suite in suites}


def load_one(path: Path, notebook: Path) -> Suite:
    """Run the file `test_<function>.py` at `path` and any catalogue file of that function, and return their suite.

    If there are data files beside `notebook`, the code runs in that folder. A fault in the author's code raises
    `UserError`: `blaming` turns every other exception into one, `UnusableError` too, and puts the file's name in front.
    """
    # `Check.rehearse` runs a check's body without Hypothesis, which would then warn about any `assume` in that body.
    warnings.filterwarnings("ignore", "Using `(assume|reject)` outside")
    path = path.absolute()
    name = path.stem.removeprefix("test_")
    data_files = beside(notebook)  # the other files in its folder
    data_folder = notebook.parent.absolute() if data_files else None
    catalogue_path = path.parent / "catalogue" / f"{name}.py"
    if not catalogue_path.is_file():
        catalogue_path = path
    with blaming(path), inside(data_folder):
        # The two paths may be the same file, which then runs only once.
        globals_by_file = {file: runpy.run_path(str(file)) for file in dict.fromkeys([path, catalogue_path])}
        exercise = globals_by_file[catalogue_path].get("exercise")
        if not isinstance(exercise, Exercise) or not exercise.sound_methods:
            raise UserError(
                f"{catalogue_path} must set `exercise = Exercise()` and mark a right method with @exercise.sound."
            )
        test_globals = globals_by_file[path]
        if "exercise" in test_globals and test_globals["exercise"] is not exercise:
            raise UnusableError(f"it sets `exercise`, and so does {catalogue_path}. Keep one of the two.")
        exercise.use_data_in(data_folder)
        # If the answer is a variable, the author writes no test function: `exercise.test` makes the only one.
        candidates = {"test_value": exercise.test(name)} if isinstance(exercise, Variable) else test_globals
        checks = [_as_check(key, test, exercise) for key, test in candidates.items() if key.startswith("test_")]
        if not any(check.points for check in checks):
            raise UnusableError("it has no check that earns points. Add a test_ function with @pytest.mark.points(1).")
    version = files.digest(*(file.read_bytes() for file in (*globals_by_file.keys(), *data_files.values())))
    return Suite(name, exercise, checks, version, path, catalogue_path)


def _as_check(name: str, test: Any, exercise: Exercise) -> Check:
    """Make a `Check` of a test function. Raise `UnusableError` if the function is not written as a check must be."""
    if not inspect.isfunction(test):
        raise UnusableError(f"{name} is named like a check, but is not a function. Give it another name.")
    if not test.__doc__:
        raise UnusableError(f"{name} has no docstring. Write one: it is the title that students see.")
    title = " ".join(test.__doc__.split())
    inputs = hypothesis_inputs.inputs_of(test)
    points, cases_per_regime = _read_points_mark(name, test, inputs)
    check = Check(name, title, points, cases_per_regime, inputs, test, exercise)
    if set(check.parameters) - {"reference"} != {"student", *inputs.names}:  # a check need not take `reference`
        wanted = ", ".join(["student", "reference", *inputs.names])
        raise UnusableError(f"the arguments of {name} do not match its @given. It must take ({wanted}).")
    return check


def _read_points_mark(name: str, test: Any, inputs: Inputs) -> tuple[float, int]:
    """Return the points and the number of cases for each regime, as in `@pytest.mark.points(2, cases=10)`.

    Without `cases=`, each regime gets `CASES_PER_REGIME`. A check that draws plain values, and no `case`, gets as
    many more as it takes to have `PLAIN_CASES` in all.
    """
    marks = getattr(test, "pytestmark", [])
    if [mark.name for mark in marks] != ["points"]:
        raise UnusableError(f"{name} needs @pytest.mark.points(N), and no other mark. To vary it, use @given.")
    regime_count = len(inputs.regimes()) or 1  # a check without `@given` has none, and we must not divide by 0
    default_cases = CASES_PER_REGIME
    if "case" not in inputs.names:
        default_cases = max(CASES_PER_REGIME, math.ceil(PLAIN_CASES / regime_count))
    (points_mark,) = marks
    keywords = {"cases": default_cases} | points_mark.kwargs
    match points_mark.args, keywords:  # one number by position, and a whole number for `cases`
        case [int(points) | float(points)], {"cases": int(cases), **unknown_keywords}:
            if points >= 0 and cases > 0 and not unknown_keywords:
                return float(points), cases
    raise UnusableError(f"the mark of {name} is not like @pytest.mark.points(2) or points(2, cases=10). Write it so.")
