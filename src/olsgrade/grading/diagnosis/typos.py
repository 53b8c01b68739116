"""Suggests corrections to an answer cell that gives no function at all, because of one slip of the pen.

The slip is a syntax error, or the wrong name after `def`. The engine grades each correction. If one has full marks, the
answer keeps the share of the points that docs/grading.md gives for a slip of the pen.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.statements import Code

MAX_CORRECTIONS = 4
MAX_INDENTS = 12  # how many of the cell's different indentations are tried on a line
SUSPECT_LINES = 2  # Python may notice an error only on the line after the slip
# A line up to its comment. A `#` between quotes, as in `color="#f00"`, starts none.
UP_TO_COMMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^#])+""")


class Correction(NamedTuple):
    source: str  # the whole cell, corrected
    line: int  # the number of the one line that was changed, counted from 1


def corrections(code: Code, function: str) -> list[Correction]:
    """Return up to four versions of the cell that each differ from it in one line, and are valid Python.

    `function` is the name that the cell should define. If the cell has no syntax error, the slip must be in that name.
    """
    lines = code.cell.source.split("\n")
    # `code.error` is the cell's syntax error, if it has one.
    new_lines = _lines_with_other_syntax(code, lines) if code.error else _renamed_definitions(code, lines, function)
    valid_corrections = []
    for number, new_line in new_lines:
        corrected_lines = lines.copy()
        corrected_lines[number - 1] = new_line
        correction = Correction("\n".join(corrected_lines), number)
        if correction not in valid_corrections and statements.is_python(correction.source):
            valid_corrections.append(correction)
        if len(valid_corrections) == MAX_CORRECTIONS:
            break
    return valid_corrections


def _renamed_definitions(code: Code, lines: list[str], function: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each top-level `def` or `class` line, renamed to `function`, from the bottom up.

    For the function `gram`, the line `def grma(X):` gives `def gram(X):`.
    """
    for statement in reversed(code.statements):
        node = statement.node
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.lineno, re.sub(rf"\b{node.name}\b", function, lines[node.lineno - 1], count=1)


def _lines_with_other_syntax(code: Code, lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield a line number with a new text for that line, for each slip that may have caused the cell's syntax error.

    We try the line of the error, and then the line of code before it. The slip may be a missing colon, a missing or
    spare closing bracket, `=` for `==`, or the indentation.
    """
    code_lines = {}  # by number, without comments and empty lines
    for number, line in enumerate(lines, 1):
        without_comment = UP_TO_COMMENT.match(line)
        if without_comment and not without_comment[0].isspace():
            code_lines[number] = without_comment[0].rstrip()
    indents = sorted({line.removesuffix(line.lstrip()) for line in code_lines.values()})  # each line's leading space
    backwards_from_error = [number for number in reversed(code_lines) if number <= code.error_line]
    for number in backwards_from_error[:SUSPECT_LINES]:
        line = code_lines[number]
        for missing_sign in ":)]":
            yield number, line + missing_sign
        if line.endswith((")", "]")):
            yield number, line[:-1]  # without a spare bracket
        yield number, line.replace(" = ", " == ")
        for indent in [*indents[:MAX_INDENTS], "    "]:  # the usual four spaces too, in case no line has them
            yield number, indent + line.lstrip()
