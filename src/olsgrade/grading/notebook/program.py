"""Finds the statements of a notebook that one answer needs. `docs/grading.md` has the rule, under "Which code runs".

An answer's *program* is the statements that it depends on, and no others. Each name means what it meant at the end of
the answer's cell. So a scratch cell can neither hang the answer nor overwrite what it uses. Reading the source cannot
find every dependency, so an answer that fails is also run with a greater `Extent`.

An exercise has the name of the function, class or variable that it asks for. A statement *binds* a name if it gives
that name a value, and is then a *binder* of it. A statement's `reads` are the global names that it uses, and its
`sets_when_called` are those that its functions assign through `global`. A *blanket import* is `from x import *`, or an
import from `__future__`. A cell is known by its number, and its *position* is its place among a namespace's cells.

Three properties of a statement sound alike:

- `is_definition`: it is itself a `def`, a `class` or an import.
- `makes_function`: it has a `def`, or keeps a lambda, anywhere in it, such as under an `if`.
- `defines_code`: it has either of those properties.
"""

import ast
import builtins
import enum
import itertools
from collections.abc import Collection, Mapping, Sequence

from olsgrade.common.notebook_rules.barred_calls import dotted
from olsgrade.grading.notebook.cells import line_of
from olsgrade.grading.notebook.statements import Code, Statement

SET_UP_POSITION = 0  # the lesson's set-up cell, with its imports, is the first cell of a namespace


class Extent(enum.IntEnum):
    """How much of the student's code runs before an answer."""

    NEEDED = 0  # only what the answer depends on
    ABOVE = 1  # everything down to the answer, as in Jupyter
    ALL = 2  # everything in the notebook


class Namespace:
    """A notebook's code with one answer for each exercise. It tells which statements give a name its value."""

    def __init__(self, codes: Sequence[Code], answers: Mapping[str, Code], modules: Mapping[str, Code]) -> None:
        """Index the statements of `codes`, which has the lesson's own cells and then the student's.

        `answers` has the cell that answers each exercise, in the lesson's order. `modules` has the student's own `.py`
        files, by the names under which they can be imported.
        """
        self.answers = answers
        self.own_modules = modules
        self.answer_cells = {code.cell.number for code in answers.values()}
        self._codes = codes
        self._position = {code.cell.number: index for index, code in enumerate(codes)}
        self._statements = [statement for code in codes for statement in code.statements]
        self._lookup_cache: dict[tuple[str, int], list[Statement]] = {}
        self._binders: dict[str, list[Statement]] = {}  # for each name, all the statements that may set it
        for statement in self._statements:
            for name in statement.binds | statement.sets_when_called:
                self._binders.setdefault(name, []).append(statement)

    def source_line(self, cell: int | None, line: int | None) -> str:
        """Return the text of a line in the cell or own file with this number. It is empty if there is no such line."""
        sources = {code.cell.number: code.cell.source for code in (*self._codes, *self.own_modules.values())}
        return line_of(sources[cell], line) if line and cell in sources else ""

    def has_method(self, name: str) -> bool:
        """Tell whether any class in the notebook defines a method of this name."""
        nodes = (node for statement in self._statements for node in statement.walk())
        members = (member for node in nodes if isinstance(node, ast.ClassDef) for member in node.body)
        return any(getattr(member, "name", "") == name for member in members)

    def exercises_before(self, exercise: str) -> tuple[str, ...]:
        """Return the names of the exercises that come before this one."""
        return tuple(itertools.takewhile(lambda name: name != exercise, self.answers))

    def definition(self, exercise: str) -> list[Statement]:
        """Return the statements that define an exercise's function, in the cell that answers it."""
        return defining(self.answers[exercise], exercise)

    def program(self, exercise: str, leave_out: Collection[str], extent: Extent) -> list[Statement]:
        """Return the statements to run before the exercise's function is called.

        The program starts from the function's definition, the statements above the definition in the same cell, the
        blanket imports so far, and whatever `extent` adds. It also has every statement that any of these depends on.

        `leave_out` names the functions that the grader supplies instead of the student.
        """
        code = self.answers[exercise]
        definition = self.definition(exercise)  # the `def`, and then any statements that wrap or change it
        above_in_cell = [
            statement
            for statement in code.statements
            if statement.line < definition[0].line and statement.binds.isdisjoint(leave_out)
        ]
        extra = self._extra_statements(code.cell.number, extent)
        return self.reach([*self.blanket_imports(code.cell.number), *extra, *above_in_cell, *definition], leave_out)

    def _extra_statements(self, cell: int, extent: Extent) -> list[Statement]:
        """Return the student's statements that `extent` runs for an answer in `cell`, whether it needs them or not.

        Statements that bind the name of an exercise are left out, since they could replace the chosen answers.
        """
        if extent == Extent.NEEDED:
            return []
        last_position = self._position[cell] if extent == Extent.ABOVE else len(self._codes)
        in_extent = (
            statement for statement in self._statements if self._position[statement.cell_number] <= last_position
        )
        return [
            statement for statement in in_extent if statement.is_students and statement.binds.isdisjoint(self.answers)
        ]

    def reach(self, start: Sequence[Statement], leave_out: Collection[str] = ()) -> list[Statement]:
        """Return the statements of `start` and all that they depend on, in the notebook's order.

        The last statement of `start` must be in the cell of the answer that is to be called. The names in `leave_out`
        are not followed.

        A *helper* is a student's function outside the answers' cells. A helper reads a global such as `tol` only when
        the answer calls it, and a cell in between may have set `tol` again. So `tol` is looked up from both the
        helper's cell and the answer's cell.
        """
        reached = set(start)
        pending = list(start)
        looked_up: set[tuple[str, int]] = set()
        while pending:
            statement = pending.pop()
            cells = [statement.cell_number]  # from which its names are looked up
            is_helper = (
                statement.makes_function and statement.is_students and statement.cell_number not in self.answer_cells
            )
            if is_helper:
                answer_cell = start[-1].cell_number
                cells.append(answer_cell)
            names = statement.reads.difference(leave_out)
            for name, cell in set(itertools.product(names, cells)) - looked_up:
                looked_up.add((name, cell))
                new_statements = set(self.lookup(name, cell)) - reached
                pending += new_statements
                reached |= new_statements
        return [statement for statement in self._statements if statement in reached]

    def needed_by(self, exercise: str, leave_out: Collection[str] = ()) -> list[Statement]:
        """Return an exercise's definition and all that it depends on. The names in `leave_out` are not followed."""
        return self.reach(self.definition(exercise), leave_out)

    def blanket_imports(self, cell: int) -> list[Statement]:
        """Return the blanket imports in this cell and above it."""
        return [
            statement
            for statement in self._statements
            if statement.is_blanket_import and self._position[statement.cell_number] <= self._position[cell]
        ]

    def lookup(self, name: str, cell: int) -> list[Statement]:
        """Return the statements that give `name` its value, for code in `cell`. An exercise's name means its answer."""
        if (name, cell) not in self._lookup_cache:
            is_exercise = name in self.answers
            self._lookup_cache[name, cell] = self.definition(name) if is_exercise else self._search(name, cell)
        return self._lookup_cache[name, cell]

    def _search(self, name: str, cell: int) -> list[Statement]:
        """Return the statements that make and then change the value of `name`, for code in `cell`.

        For `rows`, these may be `rows = []` and a later `rows.append(1)`. A `del rows` is never among them.
        """
        binders = self._binders_of(name, cell)
        nearest = self._nearest_binders(name, cell, binders)
        if not nearest:
            return []

        # Choose the stretch to search: from the statement `first` to the end of the cell at `last_position`.
        code_binders = [binder for binder in nearest if name in binder.binds and binder.defines_code]
        if code_binders:  # A function, class or module: its last definition, and what that cell goes on to do with it.
            first = code_binders[-1]
            last_position = self._position[first.cell_number]
        else:  # A variable: from the first binder in `nearest` to `cell`, or to the last one if that is below `cell`.
            first = nearest[0]
            last_position = max(self._position[cell], self._position[nearest[-1].cell_number])

        # A *setter* is a function that sets the name through `global`, so a call of a setter changes the value too.
        # If a setter is an exercise's answer, the student's calls of it are not needed: the grader calls it itself.
        global_setters = [binder for binder in binders if name in binder.sets_when_called]
        setter_names = {function for setter in global_setters for function in setter.binds} - set(self.answers)

        # Two kinds of statement count wherever they stand. One is like `import scipy.linalg`, which adds to the module
        # `scipy`. The other is a setter in an answer's cell.
        found = [binder for binder in binders if isinstance(binder.node, ast.Import) and f"{name}." in binder.source]
        found += [setter for setter in global_setters if setter.cell_number in self.answer_cells]

        # Add what sets or changes the name in the stretch. A later `def`, `class` or import is not part of this value.
        is_variable = not code_binders
        for statement in self._statements[self._statements.index(first) :]:
            is_too_late = self._position[statement.cell_number] > last_position
            is_other_definition = statement.is_definition and statement is not first
            if is_too_late or is_other_definition or isinstance(statement.node, ast.Delete):
                continue
            may_call_setter = statement.reads & setter_names
            if name in statement.binds or may_call_setter or _changes(statement, name, count_method_calls=is_variable):
                found.append(statement)
        return found

    def _binders_of(self, name: str, cell: int) -> list[Statement]:
        """Return all the statements that may set `name` for code in `cell`.

        A built-in name such as `sum` is only replaced in `cell` itself, or by a `def`, a `class` or an import above it.
        So `sum = 0` in another cell is taken for scratch work.
        """
        binders = self._binders.get(name, [])
        if not hasattr(builtins, name):
            return binders
        return [
            binder
            for binder in binders
            if binder.cell_number == cell
            or (binder.is_definition and self._position[binder.cell_number] < self._position[cell])
        ]

    def _nearest_binders(self, name: str, cell: int, binders: list[Statement]) -> list[Statement]:
        """Return the binders of `name` in the first of these places that has any.

        The places are `cell` itself, the set-up cell, the student's cells above, the cells below, and the lesson's
        other cells. The cells below are skipped after a blanket import, which may be where the name comes from.

        There is one exception. If `cell` needs the name's old value, as `tol = tol / 2` does, the result starts with
        the student's binders above `cell`. If the student has none there, it starts with the lesson's binders.
        """
        position = self._position[cell]
        in_cell = [binder for binder in binders if binder.cell_number == cell]
        all_above = [binder for binder in binders if self._position[binder.cell_number] < position]  # the lesson's too
        students_above = [binder for binder in all_above if binder.is_students]
        if in_cell:
            first = in_cell[0]
            if first.is_definition:
                return in_cell
            # The old value may also be read higher up in the cell. A `def` there does not count: its body runs later.
            before = self._statements[: self._statements.index(first)]
            run_before = [
                statement for statement in before if statement.cell_number == cell and not statement.defines_code
            ]
            if any(_uses_old_value(statement, name) for statement in [*run_before, first]):
                return (students_above or all_above) + in_cell
            if name in first.reads:
                # `first` sets the name and then reads it, but a branch may skip the setting and so read the old value.
                # That chance is enough to add the student's binders above, but not the lesson's.
                return students_above + in_cell
            return in_cell
        if in_set_up := [binder for binder in binders if self._position[binder.cell_number] == SET_UP_POSITION]:
            return in_set_up
        if students_above:
            return students_above
        below = [binder for binder in binders if self._position[binder.cell_number] > position]
        if below and not self.blanket_imports(cell):
            return below
        return [binder for binder in binders if not binder.is_students]


def defining(code: Code, function: str) -> list[Statement]:
    """Return the statements of a cell that make `function`: its last definition, and what then wraps or changes it.

    For example, `gram = cache(gram)` and `gram.calls = 0` are included. `gram = gram(X)` and `del gram` are left out,
    since they would destroy the function.
    """
    found: list[Statement] = []
    for statement in code.statements:
        if function not in statement.binds:  # like `gram.calls = 0`, or unrelated
            if found and _changes(statement, function, count_method_calls=False):
                found.append(statement)
        elif statement.is_definition:  # a `def`, a `class` or an import, which replaces all before it
            found = [statement]
        elif statement.makes_function:  # a lambda, or a `def` under an `if` or the like
            found.append(statement)
        elif not isinstance(statement.node, ast.Delete) and not _calls(statement, function):
            # This is an assignment, and not one like `gram = gram(X)`. `gram = cache(gram)` wraps the function, and
            # always counts. `gram = other` counts only if no definition above it in the cell is filled in.
            is_filled_in = any(earlier.defines_code and not earlier.is_blank for earlier in found)
            wraps_it = function in statement.reads
            if wraps_it or not is_filled_in:
                found.append(statement)
    return found


def _uses_old_value(statement: Statement, name: str) -> bool:
    """Tell whether the statement reads `name` before it sets it, as `tol /= 2` does, alone or inside a block."""
    # The nodes are visited in about the order in which they run, and the first mention of `name` decides.
    pending: list[ast.AST] = [statement.node]  # a stack, so the node that runs first must be added last
    while pending:
        node = pending.pop()
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name) and node.target.id == name:
            return True
        if isinstance(node, ast.Name) and node.id == name:
            # In `[x for x in rows]`, the `x` that is loaded is the comprehension's own, and so is not in `reads`.
            return isinstance(node.ctx, ast.Load) and name in statement.reads
        children = list(ast.iter_child_nodes(node))
        runs_right_to_left = isinstance(node, ast.Assign | ast.AnnAssign)  # the value comes before the target
        pending += children if runs_right_to_left else reversed(children)
    return False


def _calls(statement: Statement, name: str) -> bool:
    """Tell whether the statement has a call `name(...)` in it."""
    return any(isinstance(node, ast.Call) and dotted(node.func) == [name] for node in statement.walk())


def _changes(statement: Statement, name: str, count_method_calls: bool) -> bool:
    """Tell whether the statement changes `name` in place, as `name[0] = ...` and `name.a = ...` do.

    With `count_method_calls`, a call whose result is not used counts too, such as `name.append(...)`.
    """
    if name not in statement.reads or statement.is_definition:
        return False
    for node in statement.walk():
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            target: ast.AST = node
        elif count_method_calls and isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):  # from `name.a[0]` to `name.a`, and then to `name`
            target = target.value
            if dotted(target) == [name]:
                return True
    return False
