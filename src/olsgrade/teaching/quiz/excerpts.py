"""The part of a student's code that a page of the quiz prints: the lines that their function's results depend on.

All else is left out, to keep the page short, and so that a student cannot get notes for the quiz printed on it.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from olsgrade.grading.notebook.statements import Statement
from olsgrade.teaching.quiz.running import Arguments, Runner

MAX_STATEMENTS = 80  # with more, we do not try to shorten the code
MAX_LINES = 14
MAX_LINE_LENGTH = 100
WRAPS_AT = 66  # a longer line takes two on the page
# Longer strings or names would have room for notes.
MAX_STRING_LENGTH = 12  # of all strings together
MAX_NAME_LENGTH = 24
NUMPY_IMPORT = "import numpy as np"  # every notebook has this line, so it is not printed
# What these functions give cannot be foreseen, or not by hand, even if it comes out in whole numbers.
NOT_BY_HAND = re.compile(
    r"\b(random|empty\w*|time|hash|id|set|qr|lu|lu_\w+|svd\w*|eig\w*|cho_\w+|cholesky|pinv|lstsq|cond|polyfit|orth)\b"
    r"|\b(asmatrix|matrix|mat)\("  # which have their own rules for `*` and for indices
)


@dataclass(frozen=True)
class Excerpt:
    """All the code that the grader runs for an exercise, and which lines of it are left out of the page."""

    whole: str
    left_out: frozenset[int] = frozenset()  # line numbers, counted from 1 as `ast` does

    @property
    def kept(self) -> str:
        """The code without the lines that are left out."""
        numbered_lines = enumerate(self.whole.split("\n"), 1)
        return "\n".join(line for number, line in numbered_lines if number not in self.left_out)

    @property
    def printed(self) -> str:
        """The code that is kept, without empty lines and without the import of NumPy."""
        return "\n".join(line for line in self.kept.split("\n") if line not in ("", NUMPY_IMPORT))

    def without(self, statement: ast.stmt) -> "Excerpt":
        """Return the excerpt with the lines of this statement left out too, including any decorators."""
        decorators = getattr(statement, "decorator_list", ())
        first_line = min(node.lineno for node in (statement, *decorators))
        last_line = statement.end_lineno or first_line
        return replace(self, left_out=self.left_out.union(range(first_line, last_line + 1)))


def excerpt_of(program: Sequence[Statement], runner: Runner, inputs: Sequence[Arguments]) -> Excerpt | None:
    """Return the program with every statement left out that makes no difference to its results on these inputs.

    Return None if the program gives no results, is very long, or is not fit to print even when shortened.
    """
    excerpt = Excerpt(_plain_text(program))
    results = runner.results(excerpt.whole, inputs)
    statements = [node for node in ast.walk(ast.parse(excerpt.whole)) if isinstance(node, ast.stmt)]
    # A call that raised has None as its result. `any` is safe with arrays, since they arrive packed in plain objects.
    gives_a_result = any(results)
    if not gives_a_result or len(statements) > MAX_STATEMENTS:
        return None
    # We try to drop statements from the bottom up, so that a use is gone before its definition is tried. A block ends
    # on the same line as its last inner statement, so the start line breaks the tie: the whole block is tried first.
    statements.sort(key=lambda node: (-(node.end_lineno or 0), node.lineno))
    before_this_round = None
    while excerpt != before_this_round:  # dropping one statement may make another one needless
        before_this_round = excerpt
        for statement in statements:
            shorter = excerpt.without(statement)
            if shorter == excerpt:  # the statement is left out already
                continue
            if runner.results(shorter.kept, inputs) == results:
                excerpt = shorter
    return excerpt if _is_fit_to_print(excerpt.printed) else None


def _plain_text(program: Sequence[Statement]) -> str:
    """Return the program with one statement on each line, and without comments or the annotations of functions."""
    tree = ast.parse("\n".join(statement.source for statement in program))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(tree)


def _is_fit_to_print(code: str) -> bool:
    """Tell whether the code fits on a page, has no room for hidden notes, and calls nothing in `NOT_BY_HAND`."""
    line_lengths = list(map(len, code.split("\n")))
    wrapped_lines = sum(length > WRAPS_AT for length in line_lengths)
    fits_the_page = len(line_lengths) + wrapped_lines <= MAX_LINES and max(line_lengths) <= MAX_LINE_LENGTH

    literals = [node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)]
    string_length = sum(len(literal) for literal in literals if isinstance(literal, str | bytes))
    longest_name = max(map(len, re.findall(r"\w+", code)))
    may_hide_notes = string_length > MAX_STRING_LENGTH or longest_name > MAX_NAME_LENGTH
    return fits_the_page and not may_hide_notes and not NOT_BY_HAND.search(code)
