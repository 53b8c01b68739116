"""The list at the end of a notebook: what passes, and what is still to do."""

import json
import os
from pathlib import Path

from olsgrade.grading.selfcheck.checks import obstacle
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text

DONE, TO_DO, UNKNOWN = "progress.done", "progress.to-do", "progress.unknown"


def show_progress() -> None:
    path = _saved_file()
    texts = _saved_texts(path)
    rows = [_exercise_row(number, exercise) for number, exercise in enumerate(NOTEBOOK.exercises, 1)]
    rows += [_question_row(title, texts.get(tag)) for tag, title in NOTEBOOK.questions.items()]
    width = 2 + max(len(message_text(each)) for each in (DONE, TO_DO, UNKNOWN))
    for state, text in rows:
        print(f"{message_text(state):<{width}}{text}")
    done = sum(state == DONE for state, _ in rows)
    print()
    print(message_text("progress.total", done=done, all=len(rows)))
    if texts and NOTEBOOK.questions:
        print(message_text("progress.saved", file=path.name))


def _exercise_row(number: int, exercise: str) -> tuple[str, str]:
    reason = obstacle(exercise)
    state = reason or message_text("state.passes")
    return TO_DO if reason else DONE, message_text("progress.exercise", number=number, name=exercise, state=state)


def _question_row(title: str, text: str | None) -> tuple[str, str]:
    if text is None:
        return UNKNOWN, message_text("progress.unseen", title=title)
    if not text.replace(message_text("placeholder.answer"), "").strip():
        return TO_DO, message_text("progress.unanswered", title=title)
    return DONE, message_text("progress.answered", title=title)


def _saved_file() -> Path:
    """A kernel cannot see text cells, so they are read from the file that VS Code or JupyterLab names."""
    named = NOTEBOOK.names.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    path = Path(named or NOTEBOOK.file_name)
    return path if path.is_absolute() else Path(path.name)  # a kernel starts in its notebook's folder


def _saved_texts(path: Path) -> dict[str, str]:
    """Each cell's text by its id. Empty if there is no such file, as in Colab."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (OSError, ValueError, KeyError):
        return {}
    texts: dict[str, str] = {}
    for cell in cells:
        tag = cell.get("metadata", {}).get("nbgrader", {}).get("grade_id") or cell.get("id")
        texts[tag] = texts.get(tag, "") + "".join(cell.get("source", ""))
    return texts
