"""Finds the answers to the written questions."""

from olsgrade.notebook.answers import DEF
from olsgrade.notebook.cells import Cell
from olsgrade.notebook.lesson import Lesson

ELSEWHERE = "(Nothing was found in this answer's place. Below is the text that was added elsewhere.)"
PICTURE = "(This answer has a picture, which shows only in the notebook itself.)"


def answers(lesson: Lesson, cells: list[Cell]) -> dict[str, str]:
    """What the student wrote for each question. One is empty only if no stray text could be its answer."""
    prompts = {tag: lesson.prompt(tag) for tag in lesson.written}
    given = {line.strip() for cell in lesson.cells if cell.kind != "code" for line in cell.source.split("\n")}
    found: dict[str, list[str]] = {tag: [] for tag in ["", *lesson.written]}
    question = ""
    for cell in cells:
        lines = (line for line in cell.source.split("\n") if not line.strip() or line.strip() not in given)
        added = "\n".join(lines).strip()
        asked = (
            tag for tag, prompt in prompts.items() if cell.tag in (tag, prompt.tag) or prompt.source in cell.source
        )
        if tag := next(asked, ""):
            question = tag
        elif cell.tag in lesson.by_tag or (lesson.original(cell) and not _is_placeholder(lesson, cell)):
            question = ""
        if added and (question or (cell.kind != "code" and not DEF.search(added))):
            found[question].append(added)
    strays = [ELSEWHERE, *found[""]] if found[""] else []
    texts = {tag: "\n\n".join(dict.fromkeys(found[tag] or strays)) for tag in lesson.written}
    return {tag: f"{text}\n\n{PICTURE}" if "![" in text else text for tag, text in texts.items()}


def _is_placeholder(lesson: Lesson, cell: Cell) -> bool:
    return any(cell.source.strip() == lesson.by_tag[tag].source.strip() for tag in lesson.written)
