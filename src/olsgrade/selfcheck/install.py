"""What the set-up cell runs: it gives the notebook the names that its other cells use."""

from collections.abc import Callable
from typing import Any

from olsgrade.selfcheck.checks import as_example, selfcheck
from olsgrade.selfcheck.example_kinds import (
    selfcheck_bars,
    selfcheck_equal,
    selfcheck_label,
    selfcheck_null,
    selfcheck_one_of,
    selfcheck_refuses,
    selfcheck_singular,
)
from olsgrade.selfcheck.kernel import keep_runs_going
from olsgrade.selfcheck.plot_check import selfcheck_plot
from olsgrade.selfcheck.progress import show_progress
from olsgrade.selfcheck.state import NOTEBOOK
from olsgrade.selfcheck.waiting import exercises_pass, wait_for

KINDS: tuple[Callable[..., None], ...] = (
    selfcheck_bars,
    selfcheck_equal,
    selfcheck_label,
    selfcheck_null,
    selfcheck_one_of,
    selfcheck_plot,
    selfcheck_refuses,
    selfcheck_singular,
)


def install(names: dict[str, Any], file_name: str, exercises: list[str], questions: dict[str, str]) -> None:
    NOTEBOOK.names, NOTEBOOK.file_name = names, file_name
    NOTEBOOK.exercises, NOTEBOOK.questions = exercises, questions
    NOTEBOOK.checks = names.setdefault("_selfchecks", {})  # so that running the set-up again forgets none
    for tool in (selfcheck, exercises_pass, wait_for, show_progress, *map(as_example, KINDS)):
        names[tool.__name__] = tool
    keep_runs_going()
    print("The set-up is done.")
