"""Copies of a function with a fixed threshold put in, which is a mistake wherever data may come at any scale."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

# Each from the boldest to the mildest.
SMALL = ("1e-6", "1e-8", "1e-10", "1e-12", "1e-15")
DECIMALS = ("6", "8", "10", "12", "15")
CAPS = ("1e10", "1e12")

IN_PLACE_OF_A_VALUE = {
    "np.where(np.abs({value}) < THRESHOLD, 0, {value})": SMALL,
    "np.where(np.abs({value}) < THRESHOLD, THRESHOLD, {value})": SMALL,
    "np.round({value}, THRESHOLD)": DECIMALS,
    "np.clip({value}, -THRESHOLD, THRESHOLD)": CAPS,
}
ON_A_DIAGONAL = {"inv", "pinv", "solve", "cholesky", "det", "cond", "matrix_rank", "eig", "eigh", "eigvals", "eigvalsh"}
REDUCTIONS = {"norm", "det", "sum", "mean", "dot"}


@dataclass(frozen=True)
class ThresholdMutant:
    source: str  # all of the code, edited
    line: int  # of the original, from 1
    change: str


@dataclass(frozen=True)
class _Site:
    node: ast.expr | ast.stmt
    change: str
    rewrites: dict[ast.AST, str]  # what stands in the place of each node
    sizes: tuple[str, ...] = SMALL


def ladders(source: str) -> Iterator[list[ThresholdMutant]]:
    """For each place and way to put a threshold in, its mutants from the boldest to the mildest."""
    tree = ast.parse(source)
    for function in tree.body:
        if isinstance(function, ast.FunctionDef):
            for site in (*_values(function), *_additions(function), *_early_returns(function), *_breaks(function)):
                edited = _rewritten(source, tree, site.rewrites)
                yield [
                    ThresholdMutant(
                        edited.replace("THRESHOLD", size), site.node.lineno, site.change.replace("THRESHOLD", size)
                    )
                    for size in site.sizes
                ]


def _values(function: ast.FunctionDef) -> Iterator[_Site]:
    for node in _quantities(function):
        for template, sizes in IN_PLACE_OF_A_VALUE.items():
            change = template.format(value=ast.unparse(node))
            yield _Site(node, change, {node: change}, sizes)


def _additions(function: ast.FunctionDef) -> Iterator[_Site]:
    for node in ast.walk(function):
        if denominator := _denominator(node):
            change = f"({ast.unparse(denominator)}) + THRESHOLD"
            yield _Site(denominator, f"/ ({change})", {denominator: change})
        if isinstance(node, ast.Call) and node.args and _called(node) in ON_A_DIAGONAL:
            matrix = ast.unparse(node.args[0])
            change = f"({matrix}) + THRESHOLD * np.eye(*np.shape({matrix}))"
            yield _Site(node, f"{_called(node)}({change})", {node.args[0]: change})


def _early_returns(function: ast.FunctionDef) -> Iterator[_Site]:
    """The shape of the zeros is known only at the end, so that is where they are returned."""
    last = function.body[-1]
    if not isinstance(last, ast.Return) or last.value is None:
        return
    result = ast.unparse(last.value)
    names = [each.arg for each in function.args.args]
    steps = [each for each in function.body if not isinstance(each, ast.For | ast.While)]
    values = [ast.unparse(node) for step in steps for node in _quantities(step)]
    for value in dict.fromkeys([*names, *values]):
        guard = f"if np.linalg.norm({value}) < THRESHOLD: return"
        yield _Site(last, f"{guard} zeros", {last: f"{guard} np.zeros_like({result})\nreturn {result}"})


def _breaks(function: ast.FunctionDef) -> Iterator[_Site]:
    for loop in ast.walk(function):
        if not isinstance(loop, ast.For | ast.While):
            continue
        for statement in loop.body:
            for node in _quantities(statement):
                change = f"if np.linalg.norm({ast.unparse(node)}) < THRESHOLD: break"
                yield _Site(statement, change, {statement: f"{change}\n{ast.unparse(statement)}"})
        body = "\n".join(map(ast.unparse, loop.body))
        for name in _updated(loop):
            change = f"if np.linalg.norm({name} - previous_{name}) < THRESHOLD: break"
            rewrites: dict[ast.AST, str] = dict.fromkeys(loop.body, "")
            rewrites[loop.body[-1]] = f"previous_{name} = np.copy({name})\n{body}\n{change}"
            yield _Site(loop.body[-1], change, rewrites)


def _quantities(code: ast.stmt) -> list[ast.expr]:
    """What a student might give a name to: results, denominators, products of matrices, differences and sums."""
    found: list[ast.expr] = []
    for node in ast.walk(code):
        match node:
            case ast.Assign(value=ast.Constant() | ast.Tuple()) | ast.Assign(targets=[ast.Tuple()]):
                pass
            case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Return(value=ast.expr() as value):
                found.append(value)
            case ast.BinOp(op=ast.MatMult() | ast.Sub()):
                found.append(node)
            case ast.Call() if _called(node) in REDUCTIONS | ON_A_DIAGONAL:
                found.append(node)
        if denominator := _denominator(node):
            found.append(denominator)
    return list(dict.fromkeys(found))


def _denominator(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.BinOp(op=ast.Div(), right=value) | ast.AugAssign(op=ast.Div(), value=value):
            return value
    return None


def _called(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _updated(loop: ast.For | ast.While) -> list[str]:
    """The names that carry a value from one round to the next."""
    names = []
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Subscript(ast.Name(name))]):
                names.append(name)
            case ast.Assign(targets=[ast.Name(name)], value=value):
                names += [name for each in ast.walk(value) if isinstance(each, ast.Name) and each.id == name]
    return list(dict.fromkeys(names))


def _rewritten(source: str, tree: ast.Module, rewrites: dict[ast.AST, str]) -> str:
    fresh = ast.parse(source)
    texts = {new: rewrites[old] for old, new in zip(ast.walk(tree), ast.walk(fresh), strict=True) if old in rewrites}

    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
            if node not in texts:
                return self.generic_visit(node)
            if isinstance(node, ast.expr):
                return ast.parse(texts[node], mode="eval").body
            return ast.parse(texts[node]).body

    Rewriter().visit(fresh)
    return f"import numpy as np\n{ast.unparse(fresh)}"
