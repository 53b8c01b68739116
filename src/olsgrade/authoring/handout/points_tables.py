"""Writes the tables of points: a lesson's, of its exercises, and the students' guide's, of the assignments.

In both, the last column is ours. What the author wrote in the other columns stays.
"""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from urllib.parse import quote

from olsgrade.authoring.handout.points_and_bars import number
from olsgrade.grading.notebook.lesson import HEADING, Lesson

Cells = list[str]
TABLE = re.compile(r"^(?P<head>\|.*\n\|[-:| ]+)(?P<rows>(?:\n\|.*)*)$", re.MULTILINE)
TOTAL = re.compile(r"\*\*[\d.,]+\*\*")
EXERCISE = re.compile(r"`(\w+)`")
LINK = re.compile(r"\[.*\]\(([^/]+)/[^/]+\.ipynb\)")


def exercise_table(lesson: Lesson) -> dict[int, str]:
    """The new text of the cells above the first question, by their numbers."""
    first = min((lesson.by_tag[tag].number for tag in lesson.points), default=0)
    texts = (cell for cell in lesson.cells[:first] if cell.kind == "markdown")
    return {cell.number: _edited(cell.source, lambda rows, _: _exercise_rows(lesson, rows)) for cell in texts}


def assignment_table(guide: str, lessons: Mapping[str, Lesson], keep: Collection[str]) -> str:
    """The guide with a row for each of `lessons`. Other rows stay as they are if they are in `keep`."""
    return _edited(guide, lambda rows, width: _assignment_rows(rows, width, lessons, keep))


def _edited(text: str, edit: Callable[[list[Cells], int], list[Cells] | None]) -> str:
    """`edit` takes a table's rows and its width. It returns None for a table that is not about points."""

    def table(found: re.Match[str]) -> str:
        rows = [_cells(line) for line in found["rows"].split("\n")[1:]]
        edited = edit(rows, len(_cells(found["head"].partition("\n")[0])))
        if edited is None or edited == rows:
            return found[0]
        lines = ("|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in edited)
        return "\n".join([found["head"], *lines])

    return TABLE.sub(table, text)


def _cells(line: str) -> Cells:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip()[1:].removesuffix("|"))]


def _named(row: Cells, pattern: re.Pattern[str]) -> str:
    """What the row is about: the first cell that is nothing but such a name."""
    return next((found[1] for cell in row if (found := pattern.fullmatch(cell))), "")


def _exercise_rows(lesson: Lesson, rows: list[Cells]) -> list[Cells] | None:
    if not rows or not TOTAL.fullmatch(rows[-1][-1]):
        return None
    *body, total = rows
    by_name = {name: row for row in body if (name := _named(row, EXERCISE))}
    if body and not by_name.keys() & lesson.exercises.keys():
        return None
    width, like = len(total), "".join(row[-1] for row in rows)
    is_numbered = all(row[0].isdecimal() for row in by_name.values())
    edited = []
    for position, (name, points) in enumerate(lesson.exercises.items(), 1):
        row = by_name.get(name) or _row(width, is_numbered, f"`{name}`", _summary(lesson, name))
        edited.append([str(position) if is_numbered else row[0], *row[1:-1], number(points, like)])
    others = [row for row in body if not _named(row, EXERCISE)]
    if len(others) == 1 and lesson.written:
        edited.append([*others[0][:-1], number(sum(lesson.written.values()), like)])
    else:
        for tag, points in lesson.written.items():
            edited.append([*_row(width, is_numbered, lesson.title(tag))[:-1], number(points, like)])
    return [*edited, [*total[:-1], f"**{number(sum(lesson.points.values()), like)}**"]]


def _assignment_rows(
    rows: list[Cells], width: int, lessons: Mapping[str, Lesson], keep: Collection[str]
) -> list[Cells] | None:
    by_name = {name: row for row in rows if (name := _named(row, LINK))}
    if not by_name:
        return None
    for name, lesson in lessons.items():
        row = by_name.get(name) or _row(
            width, False, f"[{name}]({name}/{quote(next(iter(lesson.parts), name))}.ipynb)", _subject(lesson)
        )
        by_name[name] = [*row[:-1], number(sum(lesson.points.values()), row[-1])]
    others = [row for row in rows if not _named(row, LINK)]
    return [*(row for name, row in by_name.items() if name in lessons or name in keep), *others]


def _row(width: int, is_numbered: bool, *texts: str) -> Cells:
    cells = [""] * is_numbered + [text.replace("|", "\\|") for text in texts] + [""] * width
    return [*cells[: width - 1], ""]


def _summary(lesson: Lesson, name: str) -> str:
    """The first sentence of the function's docstring."""
    nodes = (each.node for each in lesson.blanks[name].statements if name in each.binds)
    docstring = next(
        (ast.get_docstring(node) for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)), None
    )
    return re.split(r"\.\s|\.$|\n", docstring or "")[0]


def _subject(lesson: Lesson) -> str:
    titles = (title for cell in lesson.cells if cell.kind == "markdown" for title in HEADING.findall(cell.source))
    return str(next(titles, ""))
