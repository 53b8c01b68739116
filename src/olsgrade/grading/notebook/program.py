"""The part of a notebook that one answer needs.

An answer runs with the statements that it depends on and no others, each name meaning what it meant at the
end of the answer's cell. So a scratch cell can neither hang it nor overwrite what it uses. Reading the source
cannot find every dependency, so an answer that fails is also run with a greater `Extent`.
"""

import ast
import builtins
import enum
import itertools
from collections.abc import Collection, Mapping, Sequence

from olsgrade.common.notebook_rules.barred_calls import dotted
from olsgrade.grading.notebook.statements import Code, Statement


class Extent(enum.IntEnum):
    """How much of the student's code runs before an answer."""

    NEEDED = 0
    ABOVE = 1  # as in Jupyter: everything down to the answer
    ALL = 2


class Namespace:
    """`codes` is the lesson's own code, then the student's. `answers` gives each exercise's cell, in order."""

    def __init__(self, codes: Sequence[Code], answers: Mapping[str, Code], modules: Mapping[str, Code]) -> None:
        self.answers, self.modules = answers, modules
        self.answer_cells = {code.cell.number for code in answers.values()}
        self._codes = codes
        self._position = {code.cell.number: index for index, code in enumerate(codes)}
        self._all = [statement for code in codes for statement in code.statements]
        self._known: dict[tuple[str, int], list[Statement]] = {}
        self._binders: dict[str, list[Statement]] = {}
        for statement in self._all:
            for name in statement.binds | statement.sets_when_called:
                self._binders.setdefault(name, []).append(statement)

    def source_line(self, cell: int | None, line: int | None) -> str:
        sources = {code.cell.number: code.cell.source for code in (*self._codes, *self.modules.values())}
        if cell is None or line is None or cell not in sources:
            return ""
        return "".join(sources[cell].split("\n")[line - 1 : line]).strip()

    def has_method(self, name: str) -> bool:
        """A class of the student's defines it."""
        classes = (node for each in self._all for node in each.walk() if isinstance(node, ast.ClassDef))
        return any(getattr(step, "name", "") == name for each in classes for step in each.body)

    def before(self, exercise: str) -> tuple[str, ...]:
        """The earlier exercises."""
        return tuple(itertools.takewhile(exercise.__ne__, self.answers))

    def definition(self, exercise: str) -> list[Statement]:
        return defining(self.answers[exercise], exercise)

    def program(self, exercise: str, leave_out: Collection[str], extent: Extent) -> list[Statement]:
        """What to run before the exercise's function is called. `leave_out` names functions that are provided."""
        code, definition = self.answers[exercise], self.definition(exercise)
        preamble = [s for s in code.statements if s.line < definition[0].line and not s.binds & set(leave_out)]
        last = {Extent.NEEDED: -1, Extent.ABOVE: self._position[code.cell.number], Extent.ALL: len(self._codes)}[extent]
        scratch = [s for s in self._all if s.cell > 0 and self._position[s.cell] <= last]
        others = [s for s in scratch if not s.binds & self.answers.keys()]
        return self.reach([*self.blanket_imports(code.cell.number), *others, *preamble, *definition], leave_out)

    def reach(self, start: Sequence[Statement], leave_out: Collection[str] = ()) -> list[Statement]:
        """`start`, which ends in an answer, and all that it depends on, in the notebook's order."""
        found = set(pending := list(start))
        looked_up: set[tuple[str, int]] = set()
        while pending:
            statement = pending.pop()
            # A helper's body reads its names when the answer calls it, and they may have been set again by then.
            helper = statement.makes_function and statement.cell > 0 and statement.cell not in self.answer_cells
            cells = (statement.cell, start[-1].cell) if helper else (statement.cell,)
            for name, cell in set(itertools.product(statement.reads.difference(leave_out), cells)) - looked_up:
                looked_up.add((name, cell))
                pending += (new := set(self.lookup(name, cell)) - found)
                found |= new
        return [statement for statement in self._all if statement in found]

    def blanket_imports(self, cell: int) -> list[Statement]:
        return [s for s in self._all if s.blanket_import and self._position[s.cell] <= self._position[cell]]

    def lookup(self, name: str, cell: int) -> list[Statement]:
        """The statements that give `name` its value, for code in `cell`."""
        if (name, cell) not in self._known:
            self._known[name, cell] = self.definition(name) if name in self.answers else self._search(name, cell)
        return self._known[name, cell]

    def _search(self, name: str, cell: int) -> list[Statement]:
        binders, here = self._binders.get(name, []), self._position[cell]
        if hasattr(builtins, name):  # `sum = 0` in another cell is scratch work
            binders = [s for s in binders if s.cell == cell or (s.is_definition and self._position[s.cell] < here)]
        own = [s for s in binders if s.cell == cell]
        set_up = [s for s in binders if self._position[s.cell] == 0]
        earlier = [s for s in binders if s.cell > 0 and self._position[s.cell] < here]
        later = [] if self.blanket_imports(cell) else [s for s in binders if self._position[s.cell] > here]
        if own and not own[0].is_definition and name in own[0].reads:  # as in `tol = tol / 2`
            own = earlier + own
        chosen = own or set_up or earlier or later or [s for s in binders if s.cell < 0]
        if not chosen:
            return []
        first, end = chosen[0], max(here, self._position[chosen[-1].cell])
        if definitions := [s for s in chosen if name in s.binds and (s.is_definition or s.makes_function)]:
            # A function or a module: its last definition, and what that cell goes on to do with it.
            first, end = definitions[-1], self._position[definitions[-1].cell]
        setters = {function for s in binders if name in s.sets_when_called for function in s.binds} - set(self.answers)
        submodules = [s for s in binders if isinstance(s.node, ast.Import) and f"{name}." in s.source]
        setting_answers = [s for s in binders if name in s.sets_when_called and s.cell in self.answer_cells]
        return (
            submodules
            + setting_answers
            + [
                s
                for s in self._all[self._all.index(first) :]
                if self._position[s.cell] <= end
                and (s is first or not s.is_definition)
                and not isinstance(s.node, ast.Delete)
                and (name in s.binds or s.reads & setters or _changes(s, name, methods=not definitions))
            ]
        )


def defining(code: Code, function: str) -> list[Statement]:
    """The statements of a cell that make `function`, and not those like `sse = sse(X, y, b)` that use it up."""
    found: list[Statement] = []
    for statement in code.statements:
        if function not in statement.binds:
            if found and _changes(statement, function, methods=False):
                found.append(statement)
        elif statement.is_definition:
            found = [statement]
        elif statement.makes_function:
            found.append(statement)
        elif not (isinstance(statement.node, ast.Delete) or _calls(statement, function)):
            # After a real definition only wrapping it counts, as in `gram = cache(gram)`.
            is_defined = any((each.is_definition or each.makes_function) and not each.is_blank for each in found)
            found += [statement] if not is_defined or function in statement.reads else []
    return found


def _calls(statement: Statement, name: str) -> bool:
    return any(isinstance(node, ast.Call) and dotted(node.func) == [name] for node in statement.walk())


def _changes(statement: Statement, name: str, methods: bool) -> bool:
    """Is it like `name[0] = ...` or `name.a = ...`, or with `methods`, like `name.append(...)`?"""
    for node in statement.walk() if name in statement.reads and not statement.is_definition else ():
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            target: ast.AST = node
        elif methods and isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
            if dotted(target) == [name]:
                return True
    return False
