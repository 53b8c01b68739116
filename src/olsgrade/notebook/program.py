"""The part of a notebook that one answer needs.

An answer runs with the statements that it depends on and no others, each name meaning what it meant at the
end of the answer's cell. So a scratch cell can neither hang it nor overwrite what it uses.
"""

import ast
import itertools
from collections.abc import Callable, Collection, Mapping, Sequence

from olsgrade.notebook.statements import Code, Statement


class Namespace:
    """`codes` is the lesson's own code, then the student's. `answers` gives each exercise's cell."""

    def __init__(self, codes: Sequence[Code], answers: Mapping[str, Code]) -> None:
        self.answers = answers
        self._codes = codes
        self._position = {code.cell.number: index for index, code in enumerate(codes)}
        self._all = [statement for code in codes for statement in code.statements]
        self._known: dict[tuple[str, int], list[Statement]] = {}
        self._binders: dict[str, list[Statement]] = {}
        for statement in self._all:
            for name in statement.binds | statement.sets_when_called:
                self._binders.setdefault(name, []).append(statement)

    def source_line(self, cell: int | None, line: int | None) -> str:
        if cell not in self._position or cell is None or line is None:
            return ""
        return "".join(self._codes[self._position[cell]].cell.source.split("\n")[line - 1 : line]).strip()

    def definition(self, exercise: str) -> list[Statement]:
        return defining(self.answers[exercise], exercise)

    def reach(self, start: Sequence[Statement], leave_out: Collection[str] = ()) -> list[Statement]:
        """`start`, which ends in an answer, and all that it depends on, in the notebook's order."""
        found = set(pending := list(start))
        answer_cells = {code.cell.number for code in self.answers.values()}
        looked_up: set[tuple[str, int]] = set()
        while pending:
            statement = pending.pop()
            # A helper's body reads its names when the answer calls it, and they may have been set again by then.
            helper = statement.is_definition and statement.cell > 0 and statement.cell not in answer_cells
            cells = (statement.cell, start[-1].cell) if helper else (statement.cell,)
            for name, cell in set(itertools.product(statement.reads.difference(leave_out), cells)) - looked_up:
                looked_up.add((name, cell))
                pending += (new := set(self.lookup(name, cell)) - found)
                found |= new
        return [statement for statement in self._all if statement in found]

    def program(self, exercise: str, leave_out: Collection[str] = ()) -> list[Statement]:
        """What to run before the exercise's function is called."""
        code, definition = self.answers[exercise], self.definition(exercise)
        preamble = [s for s in code.statements if s.line < definition[0].line and not s.binds & set(leave_out)]
        return self.reach([*self.star_imports(code.cell.number), *preamble, *definition], leave_out)

    def star_imports(self, cell: int) -> list[Statement]:
        return [s for s in self._all if s.star_imports and self._position[s.cell] <= self._position[cell]]

    def lookup(self, name: str, cell: int) -> list[Statement]:
        """The statements that give `name` its value, for code in `cell`."""
        if (name, cell) not in self._known:
            self._known[name, cell] = self.definition(name) if name in self.answers else self._search(name, cell)
        return self._known[name, cell]

    def _search(self, name: str, cell: int) -> list[Statement]:
        binders = self._binders.get(name, [])
        submodules = [s for s in binders if isinstance(s.nodes[0], ast.Import) and f"{name}." in s.source]
        earlier = [s for s in binders if self._position[s.cell] < self._position[cell]]
        later = [s for s in binders if self._position[s.cell] > self._position[cell]]
        own = [s for s in binders if s.cell == cell]
        set_up = [s for s in binders if s.cell == self._codes[0].cell.number]
        students = [s for s in earlier if s.cell > 0]
        chosen = own or set_up or students or later or earlier
        if definitions := [s for s in chosen if s.is_definition and name in s.binds]:
            # A function or a module: its last definition, and what that cell goes on to do with it.
            last = definitions[-1]
            rest = self._touching(name, lambda s: s.cell == last.cell and s.line > last.line, calls=False)
            return [*submodules, last, *rest]
        if not chosen:
            return []
        if own and any(name in s.reads for s in own[:1]):  # as in `tol = tol / 2`
            chosen = students + own
        first = self._position[chosen[0].cell]
        end = max(self._position[cell], self._position[chosen[-1].cell])
        return [*submodules, *self._touching(name, lambda s: first <= self._position[s.cell] <= end, calls=True)]

    def _touching(self, name: str, within: Callable[[Statement], bool], calls: bool) -> list[Statement]:
        """Statements that bind the name or may change its value: `a = ...`, `a[0] = ...`, `a.append(...)`."""
        setters = {f for s in self._all if name in s.sets_when_called | s.reads and s.is_definition for f in s.binds}
        setters -= set(self.answers)
        return [
            s
            for s in self._all
            if within(s)
            and not isinstance(s.nodes[0], ast.Delete)
            and (
                name in s.binds
                or (not s.is_definition and name in s.reads and _changes(s, name, calls))
                or (calls and isinstance(s.nodes[0], ast.Expr) and s.reads & setters)
            )
        ]


def defining(code: Code, function: str) -> list[Statement]:
    """The statements of a cell that make `function`, and not those like `sse = sse(X, y, b)` that use it up."""
    found: list[Statement] = []
    for statement in code.statements:
        if function in statement.binds and statement.is_definition:
            found = [statement]
        elif function not in statement.binds:
            if found and function in statement.reads and _changes(statement, function, calls=False):
                found.append(statement)
        elif statement.makes_function or not (
            isinstance(statement.nodes[0], ast.Delete) or _calls(statement, function)
        ):
            found.append(statement)
    return found


def _calls(statement: Statement, name: str) -> bool:
    targets = (node.func for node in statement.walk() if isinstance(node, ast.Call))
    return any(isinstance(target, ast.Name) and target.id == name for target in targets)


def _changes(statement: Statement, name: str, calls: bool) -> bool:
    for node in statement.walk():
        stores = isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
        bare_call = calls and isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if (stores or bare_call) and any(isinstance(n, ast.Name) and n.id == name for n in ast.walk(node)):
            return True
    return False
