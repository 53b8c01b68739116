"""Makes *mutants* of a function: copies with a fixed threshold put in, such as `if norm(g) < 1e-8: break`.

A fixed threshold is a mistake wherever data may come at any scale, so the hidden tests should fail these copies. A
*site* is one place and way to put a threshold in. Its code has the word `__SIZE__`, which is then replaced by each of
several sizes. The mutants of one site are its *ladder*.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

# The sizes of a threshold, each list from the one that does the most harm to the mildest.
SMALL = ("1e-6", "1e-8", "1e-10", "1e-12", "1e-15")
DECIMALS = ("6", "8", "10", "12", "15")
CAPS = ("1e10", "1e12")

# The code that may take the place of a value, with the sizes for its __SIZE__.
IN_PLACE_OF_A_VALUE = {
    "np.where(np.abs({value}) < __SIZE__, 0, {value})": SMALL,
    "np.where(np.abs({value}) < __SIZE__, __SIZE__, {value})": SMALL,
    "np.round({value}, __SIZE__)": DECIMALS,
    "np.clip({value}, -__SIZE__, __SIZE__)": CAPS,
}
# The functions that a student may give a matrix with a little added to its diagonal.
OF_A_MATRIX = {"inv", "pinv", "solve", "cholesky", "det", "cond", "matrix_rank", "eig", "eigh", "eigvals", "eigvalsh"}
REDUCTIONS = {"norm", "det", "sum", "mean", "dot"}


@dataclass(frozen=True)
class ThresholdMutant:
    """The code with one threshold in it."""

    source: str  # all of the code, edited
    line: int  # of the original, from 1
    change: str  # the new code alone, to show in a report


@dataclass(frozen=True)
class _Site:
    """One place and way to put a threshold in."""

    line: int
    change: str  # the new code alone, to show in a report
    rewrites: dict[ast.AST, str]  # the code that takes the place of each of these nodes
    sizes: tuple[str, ...] = SMALL


def ladders(source: str) -> Iterator[list[ThresholdMutant]]:
    """Yield, for each site in the source's functions, its mutants from the most harmful threshold to the mildest."""
    tree = ast.parse(source)
    for function in tree.body:
        if not isinstance(function, ast.FunctionDef):
            continue
        for find_sites in (_changed_values, _added_epsilons, _returned_zeros, _early_breaks):
            for site in find_sites(function):
                edited = _rewritten(source, tree, site.rewrites)
                ladder = []
                for size in site.sizes:
                    mutant_source = edited.replace("__SIZE__", size)
                    change = site.change.replace("__SIZE__", size)
                    ladder.append(ThresholdMutant(mutant_source, site.line, change))
                yield ladder


def _changed_values(function: ast.FunctionDef) -> Iterator[_Site]:
    """Yield the sites where a value is rounded or clipped, or is replaced when it is tiny."""
    for quantity in _quantities(function):
        for template, sizes in IN_PLACE_OF_A_VALUE.items():
            change = template.format(value=ast.unparse(quantity))
            yield _Site(quantity.lineno, change, {quantity: change}, sizes)


def _added_epsilons(function: ast.FunctionDef) -> Iterator[_Site]:
    """Yield the sites where a tiny number is added to a denominator, or to the diagonal of a matrix."""
    for node in ast.walk(function):
        if denominator := _denominator(node):
            change = f"({ast.unparse(denominator)}) + __SIZE__"
            yield _Site(denominator.lineno, f"/ ({change})", {denominator: change})
        if isinstance(node, ast.Call) and node.args and _function_name(node) in OF_A_MATRIX:
            matrix = ast.unparse(node.args[0])
            change = f"({matrix}) + __SIZE__ * np.eye(*np.shape({matrix}))"
            yield _Site(node.lineno, f"{_function_name(node)}({change})", {node.args[0]: change})


def _returned_zeros(function: ast.FunctionDef) -> Iterator[_Site]:
    """Yield the sites where the function returns zeros if an argument, or a value outside its loops, is tiny.

    A student would return early. But the shape of the zeros is known only at the end, so we put the `if` there.
    `return b` becomes `if np.linalg.norm(y) < __SIZE__: return np.zeros_like(b)`, followed by `return b`.
    """
    last = function.body[-1]
    if not isinstance(last, ast.Return) or last.value is None:
        return
    result = ast.unparse(last.value)
    values = [parameter.arg for parameter in function.args.args]  # the code of each value that may be tiny
    for statement in function.body:
        if not isinstance(statement, ast.For | ast.While):
            values += map(ast.unparse, _quantities(statement))
    for value in dict.fromkeys(values):
        guard = f"if np.linalg.norm({value}) < __SIZE__: return"
        yield _Site(last.lineno, f"{guard} zeros", {last: f"{guard} np.zeros_like({result})\nreturn {result}"})


def _early_breaks(function: ast.FunctionDef) -> Iterator[_Site]:
    """Yield the sites where a loop stops early, because a value in it is tiny or a variable has hardly changed."""
    for loop in ast.walk(function):
        if not isinstance(loop, ast.For | ast.While):
            continue
        # Stop if a value is tiny. The `break` goes just before the statement that computes the value.
        for statement in loop.body:
            for quantity in _quantities(statement):
                change = f"if np.linalg.norm({ast.unparse(quantity)}) < __SIZE__: break"
                yield _Site(statement.lineno, change, {statement: f"{change}\n{ast.unparse(statement)}"})

        # Stop if a variable has hardly changed. The `break` goes at the end of the loop's body.
        old_body = "\n".join(map(ast.unparse, loop.body))
        last = loop.body[-1]
        for name in _updated_variables(loop):
            change = f"if np.linalg.norm({name} - previous_{name}) < __SIZE__: break"
            new_body = f"previous_{name} = np.copy({name})\n{old_body}\n{change}"
            # The new body takes the place of the last statement, and the other statements are deleted.
            rewrites: dict[ast.AST, str] = dict.fromkeys(loop.body, "")
            rewrites[last] = new_body
            yield _Site(last.lineno, change, rewrites)


def _quantities(code: ast.stmt) -> list[ast.expr]:
    """Return the expressions in the code that a student might compare with a threshold.

    They are the values that are assigned or returned, denominators, matrix products, differences, and the results of
    functions such as `norm` and `inv`. An assignment of a constant or of several values at once does not count.
    """
    quantities: list[ast.expr] = []
    for node in ast.walk(code):
        match node:
            case ast.Assign(value=ast.Constant() | ast.Tuple()) | ast.Assign(targets=[ast.Tuple()]):
                pass  # `n = 0`, `pair = a, b` or `a, b = pair`
            case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Return(value=ast.expr() as value):
                quantities.append(value)
            case ast.BinOp(op=ast.MatMult() | ast.Sub()):
                quantities.append(node)
            case ast.Call() if _function_name(node) in REDUCTIONS | OF_A_MATRIX:
                quantities.append(node)
        if denominator := _denominator(node):
            quantities.append(denominator)
    return list(dict.fromkeys(quantities))


def _denominator(node: ast.AST) -> ast.expr | None:
    """Return the `b` of `a / b` or of `a /= b`, or None if the node is no division."""
    match node:
        case ast.BinOp(op=ast.Div(), right=value) | ast.AugAssign(op=ast.Div(), value=value):
            return value
    return None


def _function_name(call: ast.Call) -> str:
    """Return the last part of the called function's name, such as "inv" for `np.linalg.inv(A)`."""
    return ast.unparse(call.func).rpartition(".")[2]


def _updated_variables(loop: ast.For | ast.While) -> list[str]:
    """Return the variables that carry a value from one round of the loop to the next.

    Those are the ones that it changes as in `b -= step`, `b[j] = value` or `b = b - step`.
    """
    names = []
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Subscript(ast.Name(name))]):
                names.append(name)
            case ast.Assign(targets=[ast.Name(name)], value=value):  # `b = ...` counts only if the value reads `b`
                if any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(value)):
                    names.append(name)
    return list(dict.fromkeys(names))


def _rewritten(source: str, tree: ast.Module, rewrites: dict[ast.AST, str]) -> str:
    """Return the source with each node in `rewrites` replaced by its new code, and with NumPy imported on top.

    Those nodes are in `tree`, which must stay as it is for the other sites. So we edit a second parse of the source.
    """
    tree_copy = ast.parse(source)
    twins = zip(ast.walk(tree), ast.walk(tree_copy), strict=True)
    rewrites_in_copy = {twin: rewrites[node] for node, twin in twins if node in rewrites}

    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
            """Return the expression or the statements that take the node's place."""
            if node not in rewrites_in_copy:
                return self.generic_visit(node)
            if isinstance(node, ast.expr):
                return ast.parse(rewrites_in_copy[node], mode="eval").body
            return ast.parse(rewrites_in_copy[node]).body

    Rewriter().visit(tree_copy)
    return f"import numpy as np\n{ast.unparse(tree_copy)}"
