"""Updates two kinds of Markdown table: a lesson's table of its questions, and the students' guide's of assignments.

In both, the last column has the points, and is ours. What the author wrote in the other columns stays. A lesson's table
looks like this, where the first column may be missing:

    |   | Exercise          | Points |
    |:--|:------------------|-------:|
    | 1 | `gram`            |      3 |
    |   | Written questions |      4 |
    |   | **Total**         |  **7** |
"""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from urllib.parse import quote

from olsgrade.authoring.handout.points_and_bars import format_points
from olsgrade.grading.notebook.lesson import HEADING, Lesson

Row = list[str]  # the texts of its cells
TABLE = re.compile(r"^(?P<head>\|.*\n\|[-:| ]+)(?P<rows>(?:\n\|.*)*)$", re.MULTILINE)  # `head` is its first two lines
MIN_NUMBERED_WIDTH = 3  # a column each for the numbers, the names and the points
TOTAL = re.compile(r"\*\*[\d.,]+\*\*")  # **7**
EXERCISE = re.compile(r"`(\w+)`")  # `gram`
LINK = re.compile(r"\[.*\]\(([^/]+)/[^/]+\.ipynb\)")  # [text](ASSIGNMENT/NOTEBOOK.ipynb)


def exercise_table(lesson: Lesson) -> dict[int, str]:
    """Return the text of each Markdown cell down to the first answer, with any table of points in it updated.

    The texts are by the cell's number, which counts from 1. A lesson without questions gives none.
    """
    answer_cells = (lesson.by_tag[name] for name in lesson.questions)  # a question's name is the tag of its cell
    first_answer_number = min((cell.number for cell in answer_cells), default=0)
    return {
        cell.number: _with_tables_edited(cell.source, lambda rows, _: _exercise_rows(lesson, rows))
        for cell in lesson.cells[:first_answer_number]
        if cell.kind == "markdown"
    }


def assignment_table(guide: str, lessons: Mapping[str, Lesson], keep: Collection[str]) -> str:
    """Return the guide with an up-to-date row for each of `lessons` in its table of assignments.

    The row of any other assignment stays as it is if `keep` has its name, and is removed if not.
    """
    return _with_tables_edited(guide, lambda rows, width: _assignment_rows(rows, width, lessons, keep))


def _with_tables_edited(text: str, edit: Callable[[list[Row], int], list[Row]]) -> str:
    """Return the Markdown text with the rows of each table replaced by `edit(rows, number of columns)`.

    The header is not among those rows. A table whose rows come back unchanged keeps its layout too.
    """

    def rewrite(table: re.Match[str]) -> str:
        """Return the new text of one table."""
        header = table["head"].partition("\n")[0]
        rows = [_parse_row(line) for line in table["rows"].split("\n")[1:]]  # "rows" starts with a line break
        new_rows = edit(rows, len(_parse_row(header)))
        if new_rows == rows:
            return table[0]
        lines = ("|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in new_rows)
        return "\n".join([table["head"], *lines])

    return TABLE.sub(rewrite, text)


def _parse_row(line: str) -> Row:
    """Split a line of a table into its cells, at each `|` that has no backslash before it."""
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", inner)]


def _split_rows(rows: list[Row], pattern: re.Pattern[str]) -> tuple[dict[str, Row], list[Row]]:
    """Return the rows that name something, by that name, and the other rows.

    A row names something if one of its cells matches the pattern as a whole. The name is group 1 of the first match.
    """
    by_name = {}
    other_rows = []
    for row in rows:
        names = [match[1] for match in map(pattern.fullmatch, row) if match]
        if names:
            by_name[names[0]] = row
        else:
            other_rows.append(row)
    return by_name, other_rows


def _exercise_rows(lesson: Lesson, rows: list[Row]) -> list[Row]:
    """Return the up-to-date rows of a lesson's table of points: its exercises, its written questions and the total.

    Any other table's rows are returned unchanged. The table of points is known by the bold total in its last row.
    If it has rows above the total, one of them must also name an exercise of the lesson.

    An exercise keeps its row, apart from its number and points. The rows that name no exercise are for the written
    questions. A single such row gets the sum of their points. Otherwise each written question gets a new row instead.
    """
    ends_in_a_total = rows and TOTAL.fullmatch(rows[-1][-1])  # in the last cell of the last row
    if not ends_in_a_total:
        return rows
    *body, total_row = rows
    by_exercise, other_rows = _split_rows(body, EXERCISE)
    names_an_exercise = by_exercise.keys() & lesson.exercises.keys()
    if body and not names_an_exercise:
        return rows
    width = len(total_row)
    # A wide enough table is numbered if each exercise's row starts with a number, or if it has no such rows yet.
    is_numbered = width >= MIN_NUMBERED_WIDTH and all(row[0].isdecimal() for row in by_exercise.values())
    number_cells = [""] if is_numbered else []  # in a numbered table, a new row starts with a cell for its number
    old_points = "".join(row[-1] for row in rows)  # new points get a decimal comma if this text has one

    def with_points(row: Row, points: float) -> Row:
        """Return the row with these points in its last cell."""
        return [*row[:-1], format_points(points, like=old_points)]

    new_rows = []
    for position, (name, points) in enumerate(lesson.exercises.items(), 1):
        row = by_exercise.get(name) or _new_row(width, *number_cells, f"`{name}`", _summary(lesson, name))
        first_cell = str(position) if is_numbered else row[0]
        new_rows.append([first_cell, *with_points(row[1:], points)])
    if len(other_rows) == 1 and lesson.written_questions:
        new_rows.append(with_points(other_rows[0], sum(lesson.written_questions.values())))
    else:
        for tag, points in lesson.written_questions.items():
            new_rows.append(with_points(_new_row(width, *number_cells, lesson.title(tag)), points))
    total = format_points(sum(lesson.points.values()), like=old_points)
    return [*new_rows, [*total_row[:-1], f"**{total}**"]]


def _assignment_rows(rows: list[Row], width: int, lessons: Mapping[str, Lesson], keep: Collection[str]) -> list[Row]:
    """Return the up-to-date rows of the guide's table of assignments, as `assignment_table` describes.

    That table is known by its links to notebooks. Any other table's rows are returned unchanged.
    """
    by_assignment, other_rows = _split_rows(rows, LINK)
    if not by_assignment:
        return rows
    for name, lesson in lessons.items():
        # Only an nbgrader assignment lists its notebooks. Any other has one, which is named after the assignment.
        first_notebook = lesson.notebook_names[0] if lesson.notebook_names else name
        link = f"[{name}]({name}/{quote(first_notebook)}.ipynb)"
        row = by_assignment.get(name) or _new_row(width, link, _first_heading(lesson))
        *authors_cells, old_points = row
        by_assignment[name] = [*authors_cells, format_points(sum(lesson.points.values()), like=old_points)]
    kept_rows = [row for name, row in by_assignment.items() if name in lessons or name in keep]
    return kept_rows + other_rows


def _new_row(width: int, *texts: str) -> Row:
    """Return a row of `width` cells: as many of the texts as fit, then empty cells. The last cell is always empty.

    That one is for the points. So a width of 3 and the texts "a", "b" and "c" give ["a", "b", ""].
    """
    padded = [text.replace("|", "\\|") for text in texts] + [""] * width
    return [*padded[: width - 1], ""]


def _summary(lesson: Lesson, name: str) -> str:
    """Return the first sentence of the docstring of the exercise's function or class, or "" if it has none."""
    for statement in lesson.blank_answers[name].statements:  # the code of its answer cell, before it is filled in
        defines_the_name = name in statement.binds
        if defines_the_name and isinstance(statement.node, ast.FunctionDef | ast.ClassDef):
            docstring = ast.get_docstring(statement.node) or ""
            return re.split(r"\.\s|\.$|\n", docstring)[0]  # up to the first full stop, or the end of the first line
    return ""


def _first_heading(lesson: Lesson) -> str:
    """Return the text of the lesson's first Markdown heading, or "" if it has none."""
    for cell in lesson.cells:
        if cell.kind == "markdown" and (heading := HEADING.search(cell.source)):
            return heading["text"]
    return ""
