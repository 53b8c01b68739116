"""For a cell that gives no function at all: the cells that are one slip of the pen away, and do."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.notebook import statements
from olsgrade.notebook.statements import Code

MAX_SOURCE = 5000
MAX_CORRECTIONS = 4


@dataclass(frozen=True)
class Correction:
    source: str
    line: int


def corrections(code: Code, function: str) -> list[Correction]:
    if len(code.cell.source) > MAX_SOURCE:
        return []
    lines = code.cell.source.split("\n")
    found = []
    for number, line in _for_syntax(code, lines) if code.error else _for_name(code, lines, function):
        source = "\n".join([*lines[: number - 1], line, *lines[number:]])
        if statements.is_python(source):
            found.append(Correction(source, number))
    return list(dict.fromkeys(found))[:MAX_CORRECTIONS]


def _for_name(code: Code, lines: list[str], function: str) -> Iterator[tuple[int, str]]:
    for node in reversed([each.node for each in code.statements]):
        if isinstance(node, ast.FunctionDef):
            yield node.lineno, re.sub(rf"\b{node.name}\b", function, lines[node.lineno - 1], count=1)


def _for_syntax(code: Code, lines: list[str]) -> Iterator[tuple[int, str]]:
    """A colon, a bracket, `==`, or the indentation."""
    indents = sorted({line[: len(line) - len(line.lstrip())] for line in lines})
    for number in (each for each in (code.error_line, code.error_line - 1) if 0 < each <= len(lines)):
        line = lines[number - 1].partition("#")[0].rstrip()
        endings = [line + sign for sign in ":)]"] + [line[:-1]] * line.endswith((")", "]"))
        indented = [indent + line.lstrip() for indent in [*indents, "    "]]
        yield from ((number, each) for each in [*endings, line.replace(" = ", " == "), *indented])
