"""Works out what each catalogued mistake does on a self-check's examples, so that the notebook can name it."""

import contextlib
import io
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from olsgrade.common import files
from olsgrade.common.notebook_rules.model_classes import as_function
from olsgrade.grading.catalogue import inside
from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.program import Namespace
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.selfcheck.outcomes import EITHER, RIGHT, SEPARATOR, WRONG, is_same_outcome
from olsgrade.grading.suites.suite import Suite

SHAKES = 6


class MistakeSignatures(files.Stored, frozen=True, kw_only=True):
    sources: str  # a digest of all that it was worked out from
    mistakes: dict[str, list[list[str]]]  # by exercise


def mistakes(solution: Lesson, suites: Mapping[str, Suite], set_up: str) -> Iterator[tuple[str, list[list[str]]]]:
    """For each exercise, each mistake's words and outcomes. `set_up` is the self-checks' program."""
    codes = {cell.tag: statements.parse(cell) for cell in solution.cells if cell.kind == "code"}
    notebook = Namespace(list(codes.values()), {name: codes[name] for name in solution.exercises}, {})
    for name, suite in suites.items():
        if not suite.exercise.mistakes:
            continue
        names: dict[str, Any] = {"__name__": "__main__"}
        with inside(suite.exercise.folder), _silence():
            exec(set_up, names)
            for statement in notebook.reach([*notebook.definition(name), *codes[CHECK_PREFIX + name].statements]):
                with contextlib.suppress(Exception):  # `validate` tells the author of a cell that fails
                    exec(statement.source, names)
            found = [[each.hint, _outcomes(names, name, each.function)] for each in suite.exercise.mistakes]
        yield name, [each for each in found if set(each[1].split(SEPARATOR)) - {RIGHT, ""}]


def _outcomes(names: dict[str, Any], exercise: str, mistake: Callable[..., Any]) -> str:
    """Another machine, or another way to write the mistake, rounds otherwise. Only what survives that is kept."""
    rng = np.random.default_rng(0)

    def shake(value: Any) -> Any:
        is_floats = isinstance(value, np.ndarray) and value.dtype == float
        return value * (1 + 4e-16 * rng.standard_normal(value.shape)) if is_floats else value

    def shaken(*args: Any) -> Any:
        return as_function(mistake)(*map(shake, args))

    runs = []
    for function in (mistake, *[shaken] * SHAKES):
        names[exercise] = function
        runs.append(names["_survey"](exercise))
    return SEPARATOR.join(map(_lasting, zip(*runs, strict=False)))


def _lasting(outcomes: tuple[str, ...]) -> str:
    first = outcomes[0]
    roughly = re.sub(r"(?<=~)-?\d\.\d+e[-+]\d+", lambda total: f"{float(total[0]):.3e}", first)
    return next(each for each in (first, roughly, WRONG, EITHER) if all(is_same_outcome(each, one) for one in outcomes))


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        yield
