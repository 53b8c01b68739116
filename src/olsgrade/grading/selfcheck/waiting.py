"""Lets a cell of the lesson wait for the exercises that it uses, so that it does not run on an unfinished answer."""

from olsgrade.grading.selfcheck.checks import why_not_passing
from olsgrade.grading.selfcheck.kernel import HISTORY, EndOfCell, guard_cell, run_skipped_cells
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text


def exercises_pass(*exercises: str) -> bool:
    """Tell whether these exercises all pass their self-checks. Print a line for each that does not, once per cell.

    If they all pass, this also runs any cells that were skipped earlier while they waited for an exercise. The present
    cell may need the variables that those cells set.
    """
    guard_cell()  # from here on, an error in this cell is shown in a few lines, and does not stop "Run all"
    reasons = {exercise: why_not_passing(exercise) for exercise in exercises}  # "" for one that passes
    for exercise, reason in reasons.items():
        if reason and exercise not in NOTEBOOK.awaited:  # this cell has not yet printed a line for the exercise
            NOTEBOOK.awaited.add(exercise)
            number = len(NOTEBOOK.exercises_before(exercise)) + 1
            print(message_text("check.waiting", number=number, name=exercise, state=reason))
    all_pass = not any(reasons.values())
    is_inside_run_skipped_cells = not HISTORY.running_cell  # that function empties `running_cell` while it works
    if all_pass and not is_inside_run_skipped_cells:  # the second test prevents an endless recursion
        run_skipped_cells()
    return all_pass


def wait_for(*exercises: str) -> None:
    """Skip the rest of the cell unless these exercises all pass their self-checks."""
    if not exercises_pass(*exercises):
        raise EndOfCell  # it ends the cell quietly. `exercises_pass` has already printed the reason
