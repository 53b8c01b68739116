"""The list at the end of a notebook: what passes, and what is still to do.

Each line of it is a status, which is the key of a word such as "done", and a text.
"""

import json
import os
from pathlib import Path

from olsgrade.grading.selfcheck.checks import why_not_passing
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text

DONE = "progress.done"
TO_DO = "progress.to-do"
UNKNOWN = "progress.unknown"


def show_progress() -> None:
    """Print a line for each exercise and each written question, and then how many of them are done."""
    path = _saved_file()
    texts = _saved_texts(path)
    lines = [_exercise_line(number, exercise) for number, exercise in enumerate(NOTEBOOK.exercises, 1)]
    lines += [_question_line(title, texts.get(cell_id)) for cell_id, title in NOTEBOOK.questions.items()]
    width = 2 + max(len(message_text(status)) for status in (DONE, TO_DO, UNKNOWN))
    for status, text in lines:
        print(message_text(status).ljust(width) + text)
    done = sum(status == DONE for status, _ in lines)
    print()
    print(message_text("progress.total", done=done, all=len(lines)))
    if texts and NOTEBOOK.questions:  # written answers were read from the file, so remind the student to save it
        print(message_text("progress.saved", file=path.name))


def _exercise_line(number: int, exercise: str) -> tuple[str, str]:
    """Run the exercise's self-check in silence, and return its status and a text that says how it went."""
    reason = why_not_passing(exercise)
    text = message_text("progress.exercise", number=number, name=exercise, state=reason or message_text("state.passes"))
    return (TO_DO if reason else DONE), text


def _question_line(title: str, answer: str | None) -> tuple[str, str]:
    """Return the status and the text for a written question. `answer` is None if its cell could not be read."""
    if answer is None:
        return UNKNOWN, message_text("progress.unseen", title=title)
    own_words = answer.replace(message_text("placeholder.answer"), "").strip()  # without the blank cell's own text
    if not own_words:
        return TO_DO, message_text("progress.unanswered", title=title)
    return DONE, message_text("progress.answered", title=title)


def _saved_file() -> Path:
    """Return the path of the notebook's file: the one that VS Code or JupyterLab names, or else the hand-out's name.

    A kernel cannot see text cells, so written answers are read from that file. VS Code names it in one of the
    notebook's global variables, and JupyterLab in the environment.
    """
    named_by_editor = NOTEBOOK.variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    path = Path(named_by_editor or NOTEBOOK.file_name)
    # A kernel starts in its notebook's folder, so a relative path needs only the file's name.
    return path if path.is_absolute() else Path(path.name)


def _saved_texts(path: Path) -> dict[str, str]:
    """Return the text of each saved cell by its id. The result is empty if the file cannot be read, as in Colab.

    A cell's id is nbgrader's if it has one, and otherwise Jupyter's. Cells that share an id after a split are joined.
    """
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (OSError, ValueError, KeyError):
        return {}
    texts: dict[str, str] = {}
    for cell in cells:
        nbgrader_metadata = cell.get("metadata", {}).get("nbgrader", {})
        cell_id = nbgrader_metadata.get("grade_id") or cell.get("id")
        texts[cell_id] = texts.get(cell_id, "") + "".join(cell.get("source", ""))
    return texts
