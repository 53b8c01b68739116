"""The part of a student's code that a page prints: the lines that their function's results depend on."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from olsgrade.grading.notebook.statements import Statement
from olsgrade.teaching.quiz.running import Arguments, Runner

MOST_STATEMENTS = 80  # that are tried
MOST_LINES, WIDEST = 14, 100
WRAPS_AT = 66  # a longer line takes two on the page
LONGEST_STRING, LONGEST_NAME = 12, 24  # anything longer has room for a crib
PROVIDED = "import numpy as np"
# What these give cannot be foreseen, or not by hand, even if it comes out whole.
BEYOND_HAND = re.compile(
    r"\b(random|empty\w*|time|hash|id|set|qr|lu|lu_\w+|svd\w*|eig\w*|cho_\w+|cholesky|pinv|lstsq|cond|polyfit|orth)\b"
    r"|\b(asmatrix|matrix|mat)\("  # which have their own rules for `*` and for indices
)


@dataclass(frozen=True)
class Excerpt:
    """All the code that the grader runs for an exercise, and the lines of it that are left out."""

    lines: list[str]
    left_out: frozenset[int] = frozenset()  # counted from 1, as `ast` does

    @property
    def whole(self) -> str:
        return "\n".join(self.lines)

    @property
    def kept(self) -> str:
        return "\n".join(line for number, line in enumerate(self.lines, 1) if number not in self.left_out)

    @property
    def printed(self) -> str:
        """What is kept, without empty lines and the import that every notebook has."""
        return "\n".join(line for line in self.kept.split("\n") if line not in ("", PROVIDED))

    def with_line(self, number: int, line: str) -> "Excerpt":
        return replace(self, lines=[*self.lines[: number - 1], line, *self.lines[number:]])

    def without(self, statement: ast.stmt) -> "Excerpt":
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        numbers = range(first, (statement.end_lineno or first) + 1)
        return replace(self, left_out=self.left_out.union(numbers))


def excerpt_of(program: Sequence[Statement], runner: Runner, inputs: Sequence[Arguments]) -> Excerpt | None:
    """Leave out every statement without which the results are the same. None if the rest is not fit to print."""
    excerpt = Excerpt(_plain_text(program).split("\n"))
    results = runner.results(excerpt.whole, inputs)
    candidates = [node for node in ast.walk(ast.parse(excerpt.whole)) if isinstance(node, ast.stmt)]
    if not any(results) or len(candidates) > MOST_STATEMENTS:
        return None
    # From the end, so that a use goes before its definition, and a block before what is in it.
    candidates.sort(key=lambda node: (-(node.end_lineno or 0), node.lineno))
    last_round = None
    while excerpt != last_round:
        last_round = excerpt
        for statement in candidates:
            shorter = excerpt.without(statement)
            if shorter != excerpt and runner.results(shorter.kept, inputs) == results:
                excerpt = shorter
    return excerpt if _is_fit_to_print(excerpt.printed) else None


def _plain_text(program: Sequence[Statement]) -> str:
    """Write the statements one to a line, without comments and annotations."""
    tree = ast.parse("\n".join(statement.source for statement in program))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(tree)


def _is_fit_to_print(code: str) -> bool:
    lines = code.split("\n")
    height = len(lines) + sum(len(line) > WRAPS_AT for line in lines)
    fits_the_page = height <= MOST_LINES and max(map(len, lines)) <= WIDEST
    constants = [node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)]
    text_length = sum(len(value) for value in constants if isinstance(value, str | bytes))
    may_hold_a_crib = text_length > LONGEST_STRING or max(map(len, re.findall(r"\w+", code))) > LONGEST_NAME
    return fits_the_page and not may_hold_a_crib and not BEYOND_HAND.search(code)
