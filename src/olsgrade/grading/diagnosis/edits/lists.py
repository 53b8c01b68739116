"""Edits for the slips that beginners make with lists."""

import ast
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.places import Change, Source, indent, parameters_of

IN_PLACE = {"append", "extend", "insert", "remove", "reverse", "sort"}


def kept_nones(code: Source) -> Iterator[Change]:
    """The result of a method that works in place, which is None, is kept."""
    for node in code.statements:
        match node:
            case ast.Assign(_, ast.Call(ast.Attribute(owner, name)) as call) | ast.Return(
                ast.Call(ast.Attribute(owner, name)) as call
            ) if name in IN_PLACE and owner in code.values:
                yield call, f"{code.text(call)} or {code.atom(owner)}"


def changed_in_loops(code: Source) -> Iterator[Change]:
    for node in code.statements:
        match node:
            case ast.For(_, ast.Name(name) as items):
                calls = (each.func for each in ast.walk(node) if isinstance(each, ast.Call))
                if {f"{name}.{method}" for method in (*IN_PLACE, "pop")} & set(map(code.text, calls)):
                    yield items, f"list({name})"


def idioms(code: Source) -> Iterator[Change]:
    """Mend an item for a list, a list for its length or its indices, or a tuple for a list."""
    for node in code.nodes:
        match node:
            case ast.AugAssign(_, ast.Add(), item):
                for form in ("[{}]", "({},)"):
                    yield item, form.format(code.text(item))
            case ast.For(_, items):
                forms = ("range({})", "range(len({}))", "enumerate({})")
                for form in forms:
                    yield items, form.format(code.text(items))
            case ast.Call(ast.Name("range"), [*_, end]):
                yield end, f"len({code.text(end)})"
            case ast.Tuple([]) | ast.List([]) | ast.Dict([]):
                for other in ("[]", "()"):
                    yield node, other


def empty_guards(code: Source) -> Iterator[Change]:
    """The place is the function's first statement."""
    for function in code.functions:
        first = next((each for each in function.body if not isinstance(each, ast.Expr)), function.body[0])
        for name in parameters_of(function):
            for value in ("0", "[]", "False"):
                yield first, f"if len({name}) == 0: return {value}\n{indent(first)}{code.text(first)}"
