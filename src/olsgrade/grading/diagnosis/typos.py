"""For a cell that gives no function at all: the cells that are one slip of the pen away, and do."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.statements import Code

MAX_CORRECTIONS = 4
MAX_INDENTS = 12


@dataclass(frozen=True)
class Correction:
    source: str
    line: int


def corrections(code: Code, function: str) -> list[Correction]:
    lines = code.cell.source.split("\n")
    found = []
    for number, line in _for_syntax(code, lines) if code.error else _for_name(code, lines, function):
        source = "\n".join([*lines[: number - 1], line, *lines[number:]])
        if Correction(source, number) not in found and statements.is_python(source):
            found.append(Correction(source, number))
        if len(found) == MAX_CORRECTIONS:
            break
    return found


def _for_name(code: Code, lines: list[str], function: str) -> Iterator[tuple[int, str]]:
    for node in reversed([each.node for each in code.statements]):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.lineno, re.sub(rf"\b{node.name}\b", function, lines[node.lineno - 1], count=1)


def _for_syntax(code: Code, lines: list[str]) -> Iterator[tuple[int, str]]:
    """A colon, a bracket, `==`, or the indentation."""
    with_code = [number for number, line in enumerate(lines, 1) if line.partition("#")[0].strip()]
    indents = sorted({lines[number - 1].removesuffix(lines[number - 1].lstrip()) for number in with_code})
    for number in [each for each in reversed(with_code) if each <= code.error_line][:2]:
        line = lines[number - 1].partition("#")[0].rstrip()
        endings = [line + sign for sign in ":)]"] + [line[:-1]] * line.endswith((")", "]"))
        indented = [indent + line.lstrip() for indent in [*indents[:MAX_INDENTS], "    "]]
        yield from ((number, each) for each in [*endings, line.replace(" = ", " == "), *indented])
