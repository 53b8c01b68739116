"""Edits for slips of the pen. They mend a name, an import, a `self.`, an unpacking or the brackets of a call.

None of them adds any arithmetic. Each function that yields a `Change` is one kind of edit that is tried on a wrong
answer. A `Change` is the node at fault, and then either the text to put in its place, or changes to make elsewhere in
the source. `code.called` holds the expressions that are called. An edit writes NumPy as `NP`, which is the text
`__import__('numpy')`, since the student's code may have no `np`.
"""

import ast
import builtins
import difflib
from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from olsgrade.grading.diagnosis.edits.places import (
    NP,
    Change,
    EditableCode,
    Node,
    Splice,
    is_read,
    parameters_of,
    variables_in,
)

PREDEFINED_NAMES = {"np", "plt", *dir(builtins)}
MODULE_ATTRIBUTES = {"np": dir(np), "numpy": dir(np), "linalg": dir(np.linalg), "plt": dir(plt)}
LINALG_SPELLINGS = {name.lower(): name for name in dir(np.linalg)}  # so `LinalgError` is read as `LinAlgError`
# The attributes of all the kinds of object that an answer is likely to use.
OBJECT_ATTRIBUTES = {name for kind in (np.ndarray, list, dict, set, str, Axes, np.finfo(float)) for name in dir(kind)}
EXPECTED_METHODS = ["__init__", "fit", "predict"]
MIN_SIMILARITY = 0.5  # of a misspelt name to the right one, on difflib's scale from 0 to 1


def unbound_names(code: EditableCode, function: ast.FunctionDef) -> dict[str, list[Node]]:
    """Return the names that the function reads and never sets, each with the nodes where it is read.

    Built-in names, `np`, `plt` and the code's own functions are left out. A name that is returned is not always a
    mistake, since it may be a global variable.
    """
    function_names = [defined.name for defined in code.functions]
    bound = {*variables_in(function), *PREDEFINED_NAMES, *function_names}
    uses_by_name: dict[str, list[Node]] = {}
    for node in code.nodes_inside(function):
        if isinstance(node, ast.Name) and node.id not in bound:
            uses_by_name.setdefault(node.id, []).append(node)
    return uses_by_name


def replace_unknown_name(code: EditableCode) -> Iterator[Change]:
    """Replace a name that is never set, wherever it is used, by a variable or by what an import would have given.

    For example, `X.T @ x` becomes `X.T @ X`, and `sqrt(s)` becomes `np.sqrt(s)`.
    """
    for function in code.functions:
        for name, uses in unbound_names(code, function).items():
            in_linalg = LINALG_SPELLINGS.get(name.lower(), name)
            meanings = [name.title(), f"{NP}.{name}", f"{NP}.linalg.{in_linalg}"]  # `title` turns `true` into `True`
            first_use = uses[0]
            if first_use not in code.called:
                # The name may be a module whose import is missing.
                meanings += [f"__import__('{name}')", NP, f"{NP}.linalg"]
                # Or it may mean any variable, so sort all variables by likeness. The `+ 1` keeps `n` above 0.
                meanings += difflib.get_close_matches(name, code.variables, n=len(code.variables) + 1, cutoff=0)
            elif code.operation_count > 1:
                # The name is called, so it may be a misspelt built-in function. But if this call is the code's only
                # operation, then choosing the function would solve the exercise for the student.
                meanings += difflib.get_close_matches(name, PREDEFINED_NAMES, n=1)
            for meaning in meanings:
                yield first_use, code.replacing(uses, meaning)


def correct_spelling(code: EditableCode) -> Iterator[Change]:
    """Correct an attribute that does not exist, wherever it is used, or the name in the `def` of a method.

    For example, `X.t` becomes `X.T`, `np.inv` becomes `np.linalg.inv`, and `def _init_` becomes `def __init__`.
    """
    attributes = code.nodes_of_type(ast.Attribute)
    assigned_attributes = {node.attr for node in attributes if not is_read(node)}
    for node in attributes:
        owner = code.text(node.value)
        module = owner.rpartition(".")[2]  # the `linalg` of `np.linalg`
        # On `self`, only the attributes that the code assigns exist. On a module, its own names exist. The type of any
        # other owner is unknown, so we accept the attributes of all common types.
        valid_names = assigned_attributes if owner == "self" else MODULE_ATTRIBUTES.get(module, OBJECT_ATTRIBUTES)
        if node.attr in valid_names:
            continue
        uses = [attribute for attribute in attributes if code.text(attribute) == code.text(node)]
        # difflib finds no likeness between `t` and `T`, so the upper case is tried separately.
        spellings = [node.attr.upper(), *difflib.get_close_matches(node.attr, valid_names, cutoff=MIN_SIMILARITY)]
        meanings = [f"{code.bracketed(node.value)}.{spelling}" for spelling in spellings]
        meanings += [f"{NP}.{node.attr}", f"{NP}.linalg.{node.attr}"]
        for meaning in meanings:
            yield node, code.replacing(uses, meaning)

    # The name in the `def` of a method.
    for method in _methods(code):
        for spelling in difflib.get_close_matches(method.name, EXPECTED_METHODS, n=1, cutoff=MIN_SIMILARITY):
            yield method, code.text(method).replace(f"def {method.name}(", f"def {spelling}(", 1)


def add_self(code: EditableCode) -> Iterator[Change]:
    """Give a method its missing parameter `self`, or write `self.` before the variables that methods must share.

    For example, `def fit(X, y)` becomes `def fit(self, X, y)`. And where `fit` sets `b` and `predict` reads `b`, both
    become `self.b`. All such variables are mended together, as one edit.
    """
    for method in _methods(code):
        if "self" not in parameters_of(method):
            yield method, code.text(method).replace("(", "(self, ", 1)  # the first bracket opens the parameters

    lacking_self = _names_that_lack_self(code)  # for each name, one node that reads it
    if not lacking_self:
        return
    splices: list[Splice] = []
    for method in _methods(code):
        parameters = parameters_of(method)
        # A parameter is copied to `self` in a new first line. Any other name gets `self.` wherever it stands.
        for name in lacking_self.keys() & parameters:
            splices += code.inserting_before(method.body[0], f"self.{name} = {name}")
        for node in code.nodes_inside(method):
            if isinstance(node, ast.Name) and node.id in lacking_self and node.id not in parameters:
                splices += code.replacing([node], f"self.{node.id}")
    first_use = min(lacking_self.values(), key=code.span)  # the earliest in the source
    yield first_use, splices


def _names_that_lack_self(code: EditableCode) -> dict[str, Node]:
    """Return the names in a class that lack a `self.` somewhere. Each maps to one node where reading the name fails."""
    # A method may read `self.b`, where there is only a plain variable or parameter `b`.
    on_self = [node for node in code.nodes_of_type(ast.Attribute) if code.text(node.value) == "self"]
    set_on_self = {node.attr for node in on_self if not is_read(node)}
    only_set_locally = set(code.variables) - set_on_self
    lacking_self: dict[str, Node] = {node.attr: node for node in on_self if node.attr in only_set_locally}

    # Or it may read a plain `b` that it never sets, where `b` is an attribute, a method, or another method's variable.
    methods = _methods(code)
    names_in_class = {*set_on_self, *code.variables, *(method.name for method in methods)}
    for method in methods:
        for name, uses in unbound_names(code, method).items():
            if name in names_in_class:
                lacking_self[name] = uses[0]
    return lacking_self


def rename_shadowing_variable(code: EditableCode) -> Iterator[Change]:
    """Rename a variable that has the name of a function which the code also calls.

    For example, `sum = sum(items)` becomes `sum_ = sum(items)`.
    """
    for name in code.variables:
        uses = [node for node in code.nodes_of_type(ast.Name) if node.id == name]
        uses_as_variable = [node for node in uses if node not in code.called]
        is_also_called = len(uses_as_variable) < len(uses)
        if uses_as_variable and is_also_called:
            yield uses_as_variable[0], code.replacing(uses_as_variable, f"{name}_")


def correct_call_brackets(code: EditableCode) -> Iterator[Change]:
    """Add or drop the brackets of a call, swap round and square ones, or make one list of several arguments.

    For example, `x.sum` becomes `x.sum()`, `X.T()` becomes `X.T`, `len[x]` becomes `len(x)`, `x(0)` becomes `x[0]`, and
    `np.array(a, b)` becomes `np.array([a, b])`. No `()` is added to NumPy's own names, such as `np.pi` or `np.linalg`.
    """
    for node in filter(is_read, code.nodes):
        match node:
            case ast.Attribute() if node not in code.called and not code.text(node).startswith("np."):  # `x.sum`
                yield node, f"{code.text(node)}()"
            case ast.Subscript(function, index) if ":" not in code.text(index):  # `len[x]`. A slice is no argument
                yield node, f"{code.text(function)}({code.text(index)})"
                yield node, f"{code.text(function)}([{code.text(index)}])"
            case ast.Call(function, args=[], keywords=[]):  # `X.T()`
                yield node, code.text(function)
            case ast.Call(function, arguments, keywords=[]):  # `x(0)`, or `np.array(a, b)`
                argument_text = ", ".join(map(code.text, arguments))
                yield node, f"{code.bracketed(function)}[{argument_text}]"
                if len(arguments) > 1:
                    yield node, f"{code.text(function)}([{argument_text}])"


def unpack_more_results(code: EditableCode) -> Iterator[Change]:
    """Add a `*_` to an assignment that has too few names for the tuple on its right. Each position is tried.

    For example, `U, s = np.linalg.svd(X)` becomes `U, s, *_ = tuple.__iter__(np.linalg.svd(X))`.

    `tuple.__iter__` makes the edit fail unless the right side is a tuple. Without it, `b, *_ = X.sum(0)` would pick one
    entry of an array. That would change the formula, and so mend more than a slip.
    """
    for statement in code.statements:
        match statement:
            case ast.Assign([target], ast.Call() | ast.Attribute() as value):
                targets = target.elts if isinstance(target, ast.Tuple) else [target]
                for position in reversed(range(len(targets) + 1)):  # from after the last name to before the first
                    names = list(map(code.text, targets))
                    names.insert(position, "*_")
                    yield statement, f"{', '.join(names)} = tuple.__iter__({code.text(value)})"


def _methods(code: EditableCode) -> list[ast.FunctionDef]:
    return [function for function in code.functions if isinstance(code.parent[function], ast.ClassDef)]
