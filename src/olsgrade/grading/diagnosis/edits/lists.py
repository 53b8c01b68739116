"""Edits for the slips that beginners make with lists.

Each public function is one kind of edit that is tried on a wrong answer. It yields a `Change` for each edit to try: the
node at fault, and the text to put in its place. `code.values` are the expressions that the code computes with, so a
variable is one and `np` is not.
"""

import ast
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.places import Change, EditableCode, indent_of, parameters_of

IN_PLACE_METHODS = {"append", "extend", "insert", "remove", "reverse", "sort"}  # these change a list, and return None


def keep_list_instead_of_none(code: EditableCode) -> Iterator[Change]:
    """Use the list itself, where the code assigns or returns the None from a method that works in place.

    For example, `return items.sort()` becomes `return items.sort() or items`. `return np.sort(items)` is left alone.
    """
    for statement in code.statements:
        if isinstance(statement, ast.Assign | ast.Return):
            match statement.value:
                case ast.Call(ast.Attribute(owner, method)) as call:
                    if method in IN_PLACE_METHODS and owner in code.values:
                        yield call, f"{code.text(call)} or {code.bracketed(owner)}"


def loop_over_a_copy(code: EditableCode) -> Iterator[Change]:
    """Loop over a copy of a list that the loop itself changes.

    For example, `for x in items: items.remove(x)` becomes `for x in list(items): items.remove(x)`.
    """
    for loop in code.statements:
        match loop:
            case ast.For(_, ast.Name(name)):
                called_in_loop = {code.text(node.func) for node in ast.walk(loop) if isinstance(node, ast.Call)}
                changing_methods = {f"{name}.{method}" for method in (*IN_PLACE_METHODS, "pop")}
                if called_in_loop & changing_methods:
                    yield loop.iter, f"list({name})"


def correct_list_idiom(code: EditableCode) -> Iterator[Change]:
    """Mend a mix-up of an item with a list, of a list with its length or its indices, or of a tuple with a list.

    For example, `items += x` becomes `items += [x]`, `for i in items` becomes `for i in range(len(items))`,
    `range(items)` becomes `range(len(items))`, and `result = ()` becomes `result = []`.
    """
    for node in code.nodes:
        match node:
            case ast.AugAssign(_, ast.Add(), item):
                yield item, f"[{code.text(item)}]"
                yield item, f"({code.text(item)},)"
            case ast.For(_, items):
                yield items, f"range({code.text(items)})"  # for a loop over a number, as in `for i in n`
                yield items, f"range(len({code.text(items)}))"
                yield items, f"enumerate({code.text(items)})"
            case ast.Call(ast.Name("range"), [*_, end]):
                yield end, f"len({code.text(end)})"
            case ast.Tuple([]) | ast.List([]) | ast.Dict([]):
                yield node, "[]"
                yield node, "()"


def handle_empty_input(code: EditableCode) -> Iterator[Change]:
    """Start a function with an early return for an empty argument.

    For example, `return sum(items) / len(items)` gets `if len(items) == 0: return 0` before it. This guard goes
    before the function's first statement that is not a bare expression, so a docstring stays at the top.
    """
    for function in code.functions:
        non_expressions = (statement for statement in function.body if not isinstance(statement, ast.Expr))
        guarded = next(non_expressions, function.body[0])
        for name in parameters_of(function):
            for result in ("0", "[]", "False"):
                guard = f"if len({name}) == 0: return {result}"
                yield guarded, f"{guard}\n{indent_of(guarded)}{code.text(guarded)}"
