"""Edits that add no arithmetic: they mend a name, an import, a `self.`, an unpacking or the brackets of a call."""

import ast
import builtins
import difflib
from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from olsgrade.grading.diagnosis.edits.places import NP, Change, Node, Source, Splice, is_read, parameters_of

KNOWN = {"np", "plt", *dir(builtins)}
MODULES = {"np": dir(np), "numpy": dir(np), "linalg": dir(np.linalg), "plt": dir(plt)}
ATTRIBUTES = {*dir(np.ndarray), *dir(list), *dir(dict), *dir(set), *dir(str), *dir(Axes), *dir(np.finfo(float))}
METHODS = ["__init__", "fit", "predict"]
LIKENESS = 0.5  # the least, of a misspelt name to the right one


def unbound(code: Source, function: ast.FunctionDef) -> dict[str, list[Node]]:
    """Return the names that the function reads and never sets, each with its places. Some will be globals."""
    bound = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    bound |= {node.id for node in ast.walk(function) if isinstance(node, ast.Name) and not is_read(node)}
    bound |= KNOWN | {defined.name for defined in code.functions}
    found: dict[str, list[Node]] = {}
    for node in code.inside(function):
        if isinstance(node, ast.Name) and node.id not in bound:
            found.setdefault(node.id, []).append(node)
    return found


def unknown_names(code: Source) -> Iterator[Change]:
    """Replace a name that is never set, in all its places, by a variable or by what an import would give."""
    for function in code.functions:
        for name, places in unbound(code, function).items():
            meanings = [name.title(), f"{NP}.{name}", f"{NP}.linalg.{name}"]
            if places[0] not in code.called:
                meanings += [f"__import__('{name}')", NP, f"{NP}.linalg"]
                meanings += difflib.get_close_matches(name, code.variables, len(code.variables) + 1, 0)
            elif code.steps > 1:
                meanings += difflib.get_close_matches(name, KNOWN, 1)
            for meaning in meanings:
                yield places[0], code.replacing(places, meaning)


def misspellings(code: Source) -> Iterator[Change]:
    """Mend the name of a method or an attribute that does not exist, in all its places."""
    attributes = code.every(ast.Attribute)
    stored = {node.attr for node in attributes if not is_read(node)}
    for node in attributes:
        owner = code.text(node.value)
        known = stored if owner == "self" else MODULES.get(owner.rpartition(".")[2], ATTRIBUTES)
        if node.attr not in known:
            places = [other for other in attributes if code.text(other) == code.text(node)]
            spellings = [node.attr.upper(), *difflib.get_close_matches(node.attr, known, cutoff=LIKENESS)]
            meanings = [f"{code.atom(node.value)}.{spelling}" for spelling in spellings]
            meanings += [f"{NP}.{node.attr}", f"{NP}.linalg.{node.attr}"]
            for meaning in meanings:
                yield node, code.replacing(places, meaning)
    for method in _methods(code):
        for spelling in difflib.get_close_matches(method.name, METHODS, 1, LIKENESS):
            yield method, code.text(method).replace(f"def {method.name}(", f"def {spelling}(", 1)


def missing_selves(code: Source) -> Iterator[Change]:
    """Keep on `self` all that one method sets and another lacks, or give a method its parameter `self`."""
    methods = _methods(code)
    on_self = [node for node in code.every(ast.Attribute) if code.text(node.value) == "self"]
    stored = {node.attr for node in on_self if not is_read(node)}
    ours = {*stored, *code.variables, *(method.name for method in methods)}
    lacking: dict[str, Node] = {node.attr: node for node in on_self if node.attr in set(code.variables) - stored}
    for method in methods:
        lacking |= {name: places[0] for name, places in unbound(code, method).items() if name in ours}
        if "self" not in parameters_of(method):
            yield method, code.text(method).replace("(", "(self, ", 1)
    splices: list[Splice] = []
    for method in methods:
        parameters = parameters_of(method)
        for name in parameters & lacking.keys():
            splices += code.before(method.body[0], f"self.{name} = {name}")
        for node in code.inside(method):
            if isinstance(node, ast.Name) and node.id in lacking and node.id not in parameters:
                splices += code.replacing([node], f"self.{node.id}")
    if lacking:
        yield min(lacking.values(), key=code.span), splices


def hidden_functions(code: Source) -> Iterator[Change]:
    """Rename a variable that has the name of a function which the code calls, as in `sum = sum(items)`."""
    for name in code.variables:
        places = [node for node in code.every(ast.Name) if node.id == name]
        as_variable = [node for node in places if node not in code.called]
        if 0 < len(as_variable) < len(places):
            yield as_variable[0], code.replacing(as_variable, f"{name}_")


def call_brackets(code: Source) -> Iterator[Change]:
    """Add or drop the brackets of a call, swap round and square ones, or make one list of several arguments."""
    for node in code.nodes:
        match node:
            case ast.Attribute() if is_read(node) and node not in code.called and not code.text(node).startswith("np"):
                yield node, f"{code.text(node)}()"
            case ast.Subscript(function, index) if is_read(node) and ":" not in code.text(index):
                yield node, f"{code.text(function)}({code.text(index)})"
                yield node, f"{code.text(function)}([{code.text(index)}])"
            case ast.Call(function, arguments, []):
                listed = ", ".join(map(code.text, arguments))
                yield node, f"{code.atom(function)}[{listed}]" if arguments else code.text(function)
                if len(arguments) > 1:
                    yield node, f"{code.text(function)}([{listed}])"


def unpackings(code: Source) -> Iterator[Change]:
    """Make room for the results of a call that an assignment has no names for.

    Only a tuple is unpacked. Taking one entry of an array would change the formula.
    """
    for node in code.statements:
        match node:
            case ast.Assign([target], ast.Call() | ast.Attribute() as value):
                targets = list(map(code.text, target.elts if isinstance(target, ast.Tuple) else [target]))
                for position in range(len(targets), -1, -1):
                    with_room = ", ".join([*targets[:position], "*_", *targets[position:]])
                    yield node, f"{with_room} = tuple.__iter__({code.text(value)})"


def _methods(code: Source) -> list[ast.FunctionDef]:
    return [function for function in code.functions if isinstance(code.parent[function], ast.ClassDef)]
