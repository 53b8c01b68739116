"""What the set-up cell runs: it gives the notebook the functions that its other cells use."""

from collections.abc import Callable
from typing import Any

from olsgrade.grading.selfcheck.checks import as_example, selfcheck, survey
from olsgrade.grading.selfcheck.kernel import follow_cells
from olsgrade.grading.selfcheck.progress import show_progress
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseRules, message_text
from olsgrade.grading.selfcheck.waiting import exercises_pass, wait_for


def install(variables: dict[str, Any], kinds: list[Callable[..., None]], lesson: dict[str, Any]) -> None:
    """Add the self-checks' functions to `variables`, the notebook's globals, and start to follow its cells.

    `kinds` are the kinds of example, such as `selfcheck_equal`. `lesson` has the facts that `olsgrade release` wrote.
    """
    NOTEBOOK.variables = variables
    NOTEBOOK.file_name = lesson["file_name"]
    NOTEBOOK.exercises = {name: ExerciseRules(**rules) for name, rules in lesson["exercises"].items()}
    NOTEBOOK.questions = lesson["questions"]
    NOTEBOOK.words = lesson["words"]
    # The checks are kept among the notebook's globals, so that they outlast a second run of the set-up.
    NOTEBOOK.checks = variables.setdefault("_selfchecks", {})
    for function in (selfcheck, exercises_pass, wait_for, show_progress, *map(as_example, kinds)):
        variables[function.__name__] = function
    variables["_survey"] = survey  # for `olsgrade release`
    follow_cells()
    print(message_text("check.set-up"))
