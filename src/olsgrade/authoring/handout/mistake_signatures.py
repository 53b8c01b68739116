"""Works out what each known mistake does on a self-check's examples, so that a student's notebook can name it.

The *self-check* of an exercise runs a few visible examples. The *outcome* of one example is a short text: "ok" for a
right result, or such as "3x2~6.4267332e+00" for a wrong one, which gives its shape and a weighted sum of its numbers.
The outcomes of all the examples, joined by `SEPARATOR`, are the mistake's *signature*.
"""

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

SHAKES = 6  # how often a mistake is run again, with its arguments changed by a rounding error
ROUNDING_ERROR = 4e-16  # relative to the number
DECIMAL_SUM = re.compile(r"(?<=~)-?\d\.\d+e[-+]\d+")  # in an outcome


class MistakeSignatures(files.Stored, frozen=True, kw_only=True):
    """The signatures of one lesson's mistakes, as they are stored."""

    sources: str  # a digest of all that they were worked out from
    mistakes: dict[str, list[list[str]]]  # by exercise, a pair for each mistake: its author's words and its signature


def mistakes(solution: Lesson, suites: Mapping[str, Suite], set_up: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield the name of each exercise that has known mistakes, with a pair `[hint, signature]` for each mistake.

    A mistake is left out if it passes all the examples, or if they cannot be run on it. So there may be no pairs.

    `set_up` is the program that installs the self-checks. For each exercise, this process runs `set_up`, and then the
    parts of the solution that the exercise and its self-check need.
    """
    # A cell's `tag` is its nbgrader id. For an answer's cell, that is the exercise's name.
    code_by_cell = {cell.tag: statements.parse(cell) for cell in solution.cells if cell.kind == "code"}
    answers = {name: code_by_cell[name] for name in solution.exercises}
    notebook = Namespace(list(code_by_cell.values()), answers, modules={})
    for name, suite in suites.items():
        if not suite.exercise.mistakes:
            continue
        # The self-check, in the cell `check_<name>`, must run too. It registers the examples that `_signature` tries.
        answer_and_self_check = [*notebook.definition(name), *code_by_cell[CHECK_PREFIX + name].statements]
        variables: dict[str, Any] = {"__name__": "__main__"}
        pairs = []
        discard = io.StringIO()
        # `inside` changes the working directory, so that the code finds its data files.
        with inside(suite.exercise.folder), contextlib.redirect_stdout(discard), contextlib.redirect_stderr(discard):
            exec(set_up, variables)
            for statement in notebook.reach(answer_and_self_check):  # those statements, and all that they use
                with contextlib.suppress(Exception):  # `validate` tells the author of a cell that fails
                    exec(statement.source, variables)
            for mistake in suite.exercise.mistakes:
                signature = _signature(variables, name, mistake.function)
                outcomes = signature.split(SEPARATOR)  # [""] if the examples could not be run
                passes_or_did_not_run = all(outcome in (RIGHT, "") for outcome in outcomes)
                if not passes_or_did_not_run:
                    pairs.append([mistake.hint, signature])
        yield name, pairs


def _signature(variables: dict[str, Any], exercise: str, mistake: Callable[..., Any]) -> str:
    """Put the mistake in the answer's place among the notebook's `variables`, and return its signature.

    Another machine, or another way to write the mistake, rounds differently. So the self-check is run several more
    times with slightly changed arguments, and the signature keeps only what all the runs agree on. It is "" if any run
    could not try all the examples.
    """
    rng = np.random.default_rng(0)

    def shake(argument: Any) -> Any:
        """Return an array of floats with a random rounding error in each entry, and any other argument as it is."""
        is_floats = isinstance(argument, np.ndarray) and argument.dtype == float
        return argument * (1 + ROUNDING_ERROR * rng.standard_normal(argument.shape)) if is_floats else argument

    def shaken_mistake(*args: Any) -> Any:
        return as_function(mistake)(*map(shake, args))  # `as_function` wraps a mistake that is a class

    outcomes_by_run = []
    for function in [mistake] + [shaken_mistake] * SHAKES:
        variables[exercise] = function
        # The self-checks have installed `_survey`. It gives the outcome of each example, or [] if it cannot try all.
        outcomes_by_run.append(variables["_survey"](exercise))
    outcomes_by_example = zip(*outcomes_by_run, strict=False)  # empty if any run gave []
    return SEPARATOR.join(map(_common_outcome, outcomes_by_example))


def _common_outcome(outcomes: tuple[str, ...]) -> str:
    """Return the most exact outcome that fits all these runs of one example.

    That is the first run's outcome, or that with its sum rounded to four digits, or just `WRONG`. Failing those it is
    `EITHER`, which fits anything.
    """
    exact = outcomes[0]
    rounded = DECIMAL_SUM.sub(lambda total: f"{float(total[0]):.3e}", exact)  # "3x2~6.4267332e+00" -> "3x2~6.427e+00"
    for candidate in (exact, rounded, WRONG):
        if all(is_same_outcome(candidate, outcome) for outcome in outcomes):
            return candidate
    return EITHER
