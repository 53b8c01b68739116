"""Everything that we ask of IPython: to tell of each cell, to let "Run all" go on, and to show no test plots.

An editor stops a run when the kernel reports that a cell failed. The kernel reads that from the cell's result after
the `post_run_cell` event, so clearing the error there lets the run go on.
"""

import contextlib
import re
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.getipython import get_ipython
from IPython.utils.capture import capture_output

from olsgrade.common.notebook_rules.comparing import option_in
from olsgrade.grading.selfcheck.failure import Failure, laid_out
from olsgrade.grading.selfcheck.hints import error_rows, misnamed, wanted_form
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text


class EndOfCell(Exception):
    """Skips the rest of a guarded cell. The reason has been printed."""


@dataclass
class History:
    running: str = ""  # the text of the cell
    skipped: dict[str, None] = field(default_factory=dict)  # the texts of cells that had to wait, in order
    made: dict[str, tuple[object, object]] = field(default_factory=dict)  # each exercise's function, and its cell's id
    outdated: dict[str, Any] = field(default_factory=dict)  # the error or None, if its cell last made no new answer
    handler: tuple[Any, Any] | None = None  # the editor's own, while a cell is guarded


HISTORY = History()


def follow_cells() -> None:
    shell: Any = get_ipython()
    if shell is None or shell.user_ns is not NOTEBOOK.names:
        return
    for event, follower in (("pre_run_cell", _before_cell), ("post_run_cell", _after_cell)):
        for earlier in [each for each in shell.events.callbacks[event] if hasattr(each, "is_self_check")]:
            shell.events.unregister(event, earlier)
        vars(follower)["is_self_check"] = True
        shell.events.register(event, follower)


def guard_cell() -> None:
    """From here to the end of this cell, an error gives a few lines in place of a traceback, and stops no run."""
    shell: Any = get_ipython()
    if shell and not HISTORY.handler:
        HISTORY.handler = (shell.custom_exceptions, shell.CustomTB)
        shell.set_custom_exc((Exception,), _explain)


def catch_up() -> None:
    """Run the cells above that had to wait, unseen, because this one may need what they make."""
    shell: Any = get_ipython()
    running, awaited = HISTORY.running, NOTEBOOK.awaited
    for text in list(HISTORY.skipped):
        if text == running:
            break
        HISTORY.running, NOTEBOOK.awaited = "", set()
        with contextlib.suppress(Exception), capture_output(), no_plots():
            exec(shell.transform_cell(text), NOTEBOOK.names)
            if not NOTEBOOK.awaited:
                del HISTORY.skipped[text]
    HISTORY.running, NOTEBOOK.awaited = running, awaited


def left_over(exercise: str) -> Failure | None:
    """Return the failure, if the last run of the exercise's cell made no answer. The kernel may hold an older one."""
    if exercise not in HISTORY.outdated:
        return None
    if error := HISTORY.outdated[exercise]:
        task = NOTEBOOK.exercises[exercise]
        lacks_quotes = type(error) is NameError and option_in(error.name, task.options) is not None
        hint = wanted_form(task) if lacks_quotes else message_text("hint.cell-stopped", name=exercise)
        rows = {"row.raised": f"{type(error).__name__}: {error}", "row.hint": hint}
        return Failure(rows, message_text("state.cell-stopped"))
    hint = message_text("hint.gone", name=exercise)
    return misnamed(exercise) or Failure({"row.hint": hint}, message_text("state.gone"))


@contextlib.contextmanager
def no_plots() -> Iterator[None]:
    already_open = set(plt.get_fignums())
    try:
        with capture_output(stdout=False, stderr=False, display=True):
            yield
    finally:
        for number in set(plt.get_fignums()) - already_open:
            plt.close(number)


def _explain(_shell: object, _type: object, error: Exception, *_: object, **__: object) -> None:
    if isinstance(error, EndOfCell):
        return
    plt.close("all")
    rows = error_rows(error)
    hint = message_text("hint.earlier-cell" if isinstance(error, NameError) else "hint.lesson-data")
    print(
        laid_out(
            message_text("check.unfinished"),
            {"row.line": rows["row.your-line"], "row.raised": rows["row.raised"], "row.hint": hint},
        ),
        file=sys.stderr,
    )


def _before_cell(info: Any) -> None:
    HISTORY.running = info.raw_cell


def _after_cell(result: Any) -> None:
    shell: Any = get_ipython()
    is_guarded = HISTORY.handler is not None
    if HISTORY.handler:
        (shell.custom_exceptions, shell.CustomTB), HISTORY.handler = HISTORY.handler, None
    if NOTEBOOK.awaited:
        HISTORY.skipped[HISTORY.running] = None
    else:
        HISTORY.skipped.pop(HISTORY.running, None)
    NOTEBOOK.awaited.clear()
    if result is None or isinstance(result.error_in_exec, KeyboardInterrupt):
        return
    answered = [
        _note_value(exercise, result) if task.is_variable else _note_answer(exercise, result)
        for exercise, task in NOTEBOOK.exercises.items()
    ]
    is_placeholder = isinstance(result.error_in_exec, NotImplementedError)
    # An answer cell has shown its own error by now, and its self-check will fail in turn.
    if is_guarded or any(answered) or is_placeholder:
        result.error_before_exec = result.error_in_exec = None


def _note_answer(exercise: str, result: Any) -> bool:
    """Was it this exercise's cell that ran?"""
    function, cell = NOTEBOOK.names.get(exercise), getattr(result.info, "cell_id", None)
    before, its_cell = HISTORY.made.get(exercise, (None, None))
    has_def = re.search(rf"^(def|class)\s+{exercise}\b", result.info.raw_cell, re.MULTILINE) is not None
    if function is not before:
        HISTORY.made[exercise] = (function, cell if has_def else None)
        HISTORY.outdated.pop(exercise, None)
        return has_def
    if not has_def and (cell is None or cell != its_cell):
        return False
    HISTORY.outdated[exercise] = result.error_before_exec or result.error_in_exec
    return True


def _note_value(exercise: str, result: Any) -> bool:
    """Note whether the cell stopped before it set this variable, and return whether it did."""
    source = result.info.raw_cell.lstrip("\n")  # as IPython numbers its lines
    assignment = re.search(rf"^[ \t]*{exercise}\b.*?=(?!=)", source, re.MULTILINE)
    if not assignment:
        return False
    HISTORY.outdated.pop(exercise, None)
    error = result.error_before_exec or result.error_in_exec
    if not error:
        return False
    lines_run = (number for frame, number in traceback.walk_tb(error.__traceback__) if NOTEBOOK.owns(frame))
    assignment_line = 1 + source.count("\n", 0, assignment.start())
    if next(lines_run, 0) > assignment_line:
        return False
    HISTORY.outdated[exercise] = error
    return True
