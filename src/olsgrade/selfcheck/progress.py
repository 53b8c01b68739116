"""The list at the end of a notebook: what passes, and what is still to do."""

import json
import os
from pathlib import Path

from olsgrade.selfcheck.checks import obstacle
from olsgrade.selfcheck.state import NOTEBOOK

PLACEHOLDER = "YOUR ANSWER HERE"
DONE, TO_DO, UNKNOWN = "done", "TO DO", "check"


def show_progress() -> None:
    path = _saved_file()
    texts = _saved_texts(path)
    rows = [_exercise_row(number, exercise) for number, exercise in enumerate(NOTEBOOK.exercises, 1)]
    rows += [_question_row(title, texts.get(tag)) for tag, title in NOTEBOOK.questions.items()]
    for state, text in rows:
        print(f"{state:<7}{text}")
    done = sum(state == DONE for state, _ in rows)
    print(f"\n{done} of {len(rows)} done. Your mark comes from the hidden tests and from your instructor.")
    if texts and NOTEBOOK.questions:
        print(f"Written answers are read from {path.name} as last saved. Save, then run this cell again.")


def _exercise_row(number: int, exercise: str) -> tuple[str, str]:
    reason = obstacle(exercise)
    return TO_DO if reason else DONE, f"Exercise {number}: {exercise} {reason or 'passes its self-check'}."


def _question_row(title: str, text: str | None) -> tuple[str, str]:
    if text is None:
        return UNKNOWN, f"{title} (This cell cannot see your answer. Check it yourself.)"
    if not text.replace(PLACEHOLDER, "").strip():
        return TO_DO, f"{title} (Its answer cell holds no answer yet.)"
    return DONE, f"{title} (Answered.)"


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
