"""Everything that the self-checks ask of IPython: to report each cell, to let "Run all" go on, and to hide test plots.

An editor stops a run when the kernel reports that a cell failed. The kernel reads that from the cell's result after
the `post_run_cell` event, so clearing the error there lets the run go on.

A cell is guarded while its errors are shown in a few lines, in place of a traceback. A cell of the lesson that uses the
student's answers first calls `exercises_pass`. That adds each exercise that does not pass yet to `NOTEBOOK.awaited`,
and the cell is then skipped. An answer is outdated if its cell last ran without making a new one.
"""

import ast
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
from olsgrade.grading.selfcheck.failure import Failure, failure_with_hint, laid_out
from olsgrade.grading.selfcheck.hints import error_rows, misnamed_failure, wanted_form
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text


class EndOfCell(Exception):
    """Skips the rest of a guarded cell. The reason has been printed."""


@dataclass
class History:
    """What the cells that have run so far have done."""

    running_cell: str = ""  # its text
    skipped_cells: dict[str, None] = field(default_factory=dict)  # their texts, as a set that keeps its order
    # By exercise: its latest function, and the id of the cell whose `def` made it, if that is known.
    definitions: dict[str, tuple[object, object]] = field(default_factory=dict)
    # For each outdated answer: the error that stopped its cell, or None if the cell no longer defines it.
    outdated: dict[str, Any] = field(default_factory=dict)
    usual_handler: tuple[Any, Any] | None = None  # IPython's own handler of errors, kept here while a cell is guarded


HISTORY = History()


def follow_cells() -> None:
    """Have IPython call `_before_cell` and `_after_cell` around every cell.

    The notebook's set-up cell may be run again, so the hooks of its last run are removed first. Nothing happens outside
    IPython, or if the self-checks were installed in other globals than the kernel's.
    """
    shell: Any = get_ipython()
    if shell is None or shell.user_ns is not NOTEBOOK.variables:
        return
    for event, hook in (("pre_run_cell", _before_cell), ("post_run_cell", _after_cell)):
        for old_hook in list(shell.events.callbacks[event]):
            if hasattr(old_hook, "is_self_check"):
                shell.events.unregister(event, old_hook)
        vars(hook)["is_self_check"] = True  # this sets the attribute that the loop above looks for
        shell.events.register(event, hook)


def guard_cell() -> None:
    """Guard the rest of the running cell: an error then gives a few lines, and does not stop "Run all"."""
    shell: Any = get_ipython()
    is_guarded_already = HISTORY.usual_handler is not None
    if shell and not is_guarded_already:
        HISTORY.usual_handler = (shell.custom_exceptions, shell.CustomTB)
        shell.set_custom_exc((Exception,), _explain_error)


def run_skipped_cells() -> None:
    """Run the skipped cells, in the order in which they were skipped, because the running cell may need what they make.

    Their output is hidden. One that fails, or has to wait again, stays on the list of skipped cells.
    """
    shell: Any = get_ipython()
    # Save the running cell's state, which the loop overwrites.
    running_cell = HISTORY.running_cell
    awaited = NOTEBOOK.awaited
    for text in list(HISTORY.skipped_cells):
        if text == running_cell:  # the running cell is on the list itself. It needs only the cells listed before it
            break
        HISTORY.running_cell = ""  # otherwise the skipped cell's `exercises_pass` would call this function again
        NOTEBOOK.awaited = set()  # the skipped cell adds each exercise that it still has to wait for
        with contextlib.suppress(Exception), capture_output(), no_plots():
            exec(shell.transform_cell(text), NOTEBOOK.variables)
            if not NOTEBOOK.awaited:
                del HISTORY.skipped_cells[text]
    HISTORY.running_cell = running_cell
    NOTEBOOK.awaited = awaited


def outdated_failure(exercise: str) -> Failure | None:
    """Return a failure if the last run of the exercise's cell made no answer, and otherwise None.

    The kernel may still hold an older answer, which must not pass in its place.
    """
    if exercise not in HISTORY.outdated:
        return None
    error = HISTORY.outdated[exercise]
    if not error:  # the cell ran to its end, but no longer defines the answer
        return misnamed_failure(exercise) or failure_with_hint("hint.gone", "state.gone", name=exercise)
    rules = NOTEBOOK.exercises[exercise]
    # In a multiple-choice exercise, `choice = b` for `choice = "b"` gives a `NameError` that names one of the options.
    lacks_quotes = type(error) is NameError and option_in(error.name, rules.options) is not None
    hint = wanted_form(rules) if lacks_quotes else message_text("hint.cell-stopped", name=exercise)
    rows = {"row.raised": f"{type(error).__name__}: {error}", "row.hint": hint}
    return Failure(rows, message_text("state.cell-stopped"))


@contextlib.contextmanager
def no_plots() -> Iterator[None]:
    """Hide all that the block displays, and afterwards close the figures that it opened. Its prints still show."""
    already_open = set(plt.get_fignums())
    try:
        with capture_output(stdout=False, stderr=False, display=True):
            yield
    finally:
        for number in set(plt.get_fignums()) - already_open:
            plt.close(number)


def _explain_error(_shell: object, _type: object, error: Exception, *_: object, **__: object) -> None:
    """Print the line, the error and a hint for an error in a guarded cell, in place of IPython's traceback."""
    if isinstance(error, EndOfCell):
        return
    plt.close("all")  # so that no half-drawn figure is shown
    # `error_rows` assumes that the student wrote the failing code, but a guarded cell is part of the lesson. So we keep
    # the error, give the line a neutral label, and choose another hint.
    details = error_rows(error)
    hint = message_text("hint.earlier-cell" if isinstance(error, NameError) else "hint.lesson-data")
    rows = {"row.line": details["row.your-line"], "row.raised": details["row.raised"], "row.hint": hint}
    print(laid_out(message_text("check.unfinished"), rows), file=sys.stderr)


def _before_cell(info: Any) -> None:
    """Keep the text of the cell that is about to run."""
    HISTORY.running_cell = info.raw_cell


def _after_cell(result: Any) -> None:
    """End the guard, record what the cell did, and clear an error that should not stop "Run all".

    `result` is IPython's `ExecutionResult`. An error is cleared in a guarded cell, in an answer cell, and where it is
    a `NotImplementedError`, which is what an unwritten answer raises.
    """
    shell: Any = get_ipython()
    was_guarded = HISTORY.usual_handler is not None
    if HISTORY.usual_handler:  # end the guard
        shell.custom_exceptions, shell.CustomTB = HISTORY.usual_handler
        HISTORY.usual_handler = None

    if NOTEBOOK.awaited:  # the cell had to wait for an exercise
        HISTORY.skipped_cells[HISTORY.running_cell] = None  # only the key counts
    else:
        HISTORY.skipped_cells.pop(HISTORY.running_cell, None)
    NOTEBOOK.awaited.clear()

    if result is None or isinstance(result.error_in_exec, KeyboardInterrupt):
        return
    is_answer_cell = False  # whether the student writes the answer to some exercise in this cell
    for exercise, rules in NOTEBOOK.exercises.items():
        track = _track_variable if rules.is_variable else _track_function
        if track(exercise, result):  # the call also records in `HISTORY` whether this answer is now outdated
            is_answer_cell = True
    is_placeholder = isinstance(result.error_in_exec, NotImplementedError)
    # The student has already been shown the error. Clearing it only keeps the editor from stopping the run.
    if was_guarded or is_answer_cell or is_placeholder:
        result.error_before_exec = result.error_in_exec = None


def _track_function(exercise: str, result: Any) -> bool:
    """Record whether the cell that just ran made a new function for the exercise, or left the old one outdated.

    Return whether that cell is the exercise's answer cell: one that has, or used to have, its `def` or `class`.
    """
    function = NOTEBOOK.variables.get(exercise)
    cell_id = getattr(result.info, "cell_id", None)
    previous_function, defining_cell_id = HISTORY.definitions.get(exercise, (None, None))
    # The cell's text has a line that starts with `def NAME` or `class NAME`.
    has_def = re.search(rf"^(def|class)\s+{exercise}\b", result.info.raw_cell, re.MULTILINE) is not None
    if function is not previous_function:  # the cell made a new function, by a `def` or otherwise, as by an import
        # Only a cell with the `def` is the answer cell. Its id lets a later run notice that the `def` has been removed.
        HISTORY.definitions[exercise] = (function, cell_id if has_def else None)
        HISTORY.outdated.pop(exercise, None)
        return has_def
    had_def = cell_id is not None and cell_id == defining_cell_id  # an earlier run of this cell made the function
    if has_def or had_def:  # the answer cell ran, and yet made no new function. Keep its error, which may be None
        HISTORY.outdated[exercise] = result.error_before_exec or result.error_in_exec
        return True
    return False


def _track_variable(exercise: str, result: Any) -> bool:
    """Record whether the cell that just ran set the exercise's variable, or left it outdated.

    This is for an exercise whose answer is a variable, as in `answer = 3`. Return True if the cell has that assignment,
    but an error stopped it before that was done. A cell without the assignment changes nothing.
    """
    source = result.info.raw_cell.lstrip("\n")  # IPython's line numbers do not count blank lines at the top
    # A line like `answer = 3` or `answer: int = 3`, but no comparison or call, such as `answer <= 3`.
    assignment = re.search(rf"^[ \t]*{exercise}\b[^\n=<>!(]*=(?!=)", source, re.MULTILINE)
    if not assignment:
        return False
    HISTORY.outdated.pop(exercise, None)
    error = result.error_before_exec or result.error_in_exec
    if not error:
        return False
    notebook_lines = (number for frame, number in traceback.walk_tb(error.__traceback__) if NOTEBOOK.owns_frame(frame))
    # The outermost frame is the cell itself. There is none if the cell never started, as after a syntax error.
    error_line = next(notebook_lines, 0)
    assignment_line = 1 + source.count("\n", 0, assignment.start())
    if error_line and error_line > _last_line_of_assignment(source, assignment_line):  # it was set before the error
        return False
    HISTORY.outdated[exercise] = error
    return True


def _last_line_of_assignment(source: str, first_line: int) -> int:
    """Return the number of the line on which the assignment ends that starts on `first_line` of a cell."""
    shell: Any = get_ipython()
    for node in ast.walk(ast.parse(shell.transform_cell(source))):  # `transform_cell` turns magics into Python
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.lineno == first_line:
            return node.end_lineno or first_line
    return first_line
