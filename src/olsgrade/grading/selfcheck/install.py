"""What the set-up cell runs: it gives the notebook the functions that its other cells use."""

from collections.abc import Callable
from typing import Any

from olsgrade.grading.selfcheck.checks import as_example, selfcheck, survey
from olsgrade.grading.selfcheck.kernel import follow_cells
from olsgrade.grading.selfcheck.progress import show_progress
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseRules, message_text
from olsgrade.grading.selfcheck.waiting import exercises_pass, wait_for


def install(variables: dict[str, Any], kinds: list[Callable[..., None]], lesson: dict[str, Any]) -> None:
    """Add the self-checks' functions to `variables`, the notebook's globals, and hook into the run of each cell.

    `kinds` are the functions that each check one kind of example, such as `selfcheck_equal`. `lesson` has the facts
    that `olsgrade release` wrote about the lesson. They are copied into `NOTEBOOK`, which all the self-checks share.
    """
    NOTEBOOK.variables = variables
    NOTEBOOK.file_name = lesson["file_name"]
    NOTEBOOK.exercises = {name: ExerciseRules(**rules) for name, rules in lesson["exercises"].items()}
    NOTEBOOK.questions = lesson["questions"]
    NOTEBOOK.words = lesson["words"]
    # Each run of the set-up cell makes a new `NOTEBOOK`. The checks survive that by being among the notebook's globals.
    NOTEBOOK.checks = variables.setdefault("_selfchecks", {})
    # `as_example` lets a kind of example be called by itself in a cell, as well as inside a self-check.
    for function in (selfcheck, exercises_pass, wait_for, show_progress, *map(as_example, kinds)):
        variables[function.__name__] = function
    variables["_survey"] = survey  # with this, `olsgrade release` finds what each known mistake gives
    follow_cells()
    print(message_text("check.set-up"))
