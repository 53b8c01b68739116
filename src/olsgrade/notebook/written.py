"""Finds the answers to the written questions."""

from olsgrade.notebook.cells import Cell
from olsgrade.notebook.lesson import Lesson

LOST = "(This answer's place in the notebook was lost. Below is all the text that the student added.)"


def answer(lesson: Lesson, cells: list[Cell], tag: str) -> str:
    """What the student wrote for one question; empty if nothing."""
    prompt, blank = lesson.prompt(tag), lesson.by_tag[tag].source.strip()
    found: dict[int, str] = {}
    anchored = reading = False
    for cell in cells:
        if cell.tag == tag or (cell.kind != "code" and _is_prompt(cell, prompt)):
            anchored = reading = True
            text = _added_lines(cell.source, prompt.source) if cell.tag != tag else cell.source
        elif _is_lessons(lesson, cell) and cell.source.strip() != blank:
            reading = False
            continue
        else:
            text = cell.source
        if reading:
            found[cell.number] = text.replace(blank, "").strip()
    if anchored:
        return "\n\n".join(dict.fromkeys(filter(None, found.values())))
    strays = [cell.source for cell in cells if cell.kind != "code" and not _is_lessons(lesson, cell)]
    return "\n\n".join([LOST, *strays]) if any(map(str.strip, strays)) else ""


def _is_lessons(lesson: Lesson, cell: Cell) -> bool:
    return cell.tag in lesson.by_tag or lesson.original(cell) is not None


def _is_prompt(cell: Cell, prompt: Cell) -> bool:
    return cell.tag == prompt.tag or prompt.source.strip() in cell.source


def _added_lines(edited: str, original: str) -> str:
    known = set(original.split("\n"))
    return "\n".join(line for line in edited.split("\n") if line not in known)
