"""What the set-up cell runs: it gives the notebook the names that its other cells use."""

from collections.abc import Callable
from typing import Any

from olsgrade.grading.selfcheck.checks import as_example, selfcheck, survey
from olsgrade.grading.selfcheck.kernel import follow_cells
from olsgrade.grading.selfcheck.progress import show_progress
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseInfo, message_text
from olsgrade.grading.selfcheck.waiting import exercises_pass, wait_for


def install(names: dict[str, Any], kinds: list[Callable[..., None]], lesson: dict[str, Any]) -> None:
    NOTEBOOK.names, NOTEBOOK.file_name = names, lesson["file_name"]
    NOTEBOOK.exercises = {name: ExerciseInfo(**task) for name, task in lesson["exercises"].items()}
    NOTEBOOK.questions, NOTEBOOK.words = lesson["questions"], lesson["words"]
    NOTEBOOK.checks = names.setdefault("_selfchecks", {})  # so that running the set-up again forgets none
    for tool in (selfcheck, exercises_pass, wait_for, show_progress, *map(as_example, kinds)):
        names[tool.__name__] = tool
    names["_survey"] = survey  # for `olsgrade release`
    follow_cells()
    print(message_text("check.set-up"))
