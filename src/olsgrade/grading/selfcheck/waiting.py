"""Lets a cell of the lesson wait for the exercises that it uses."""

from olsgrade.grading.selfcheck.checks import obstacle
from olsgrade.grading.selfcheck.kernel import HISTORY, EndOfCell, catch_up, guard_cell
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text


def exercises_pass(*exercises: str) -> bool:
    """Do their self-checks all pass? Says which do not."""
    guard_cell()
    obstacles = {exercise: reason for exercise in exercises if (reason := obstacle(exercise))}
    for exercise, reason in obstacles.items():
        if exercise not in NOTEBOOK.awaited:
            NOTEBOOK.awaited.add(exercise)
            print(message_text("check.waiting", number=len(NOTEBOOK.before(exercise)) + 1, name=exercise, state=reason))
    if HISTORY.running and not obstacles:
        catch_up()
    return not obstacles


def wait_for(*exercises: str) -> None:
    """Skip the rest of the cell unless their self-checks all pass."""
    if not exercises_pass(*exercises):
        raise EndOfCell
