"""Small edits to a piece of code, with the likeliest kinds first. It knows array code, but no subject."""

import ast
import contextlib
import difflib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from olsgrade.diagnosis import habits
from olsgrade.diagnosis.places import NP, Change, Source, is_read
from olsgrade.words.messages import Message, Words

OPERATORS: dict[type, tuple[str, ...]] = {
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "@", "/", "**", "+"),
    ast.MatMult: ("@", "*"),
    ast.Div: ("/", "*"),
    ast.FloorDiv: ("//", "/"),
    ast.Pow: ("**", "*"),
    ast.BitXor: ("^", "**"),
}
COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
LOOKALIKES = [
    *("sum mean", "min max", "argmin argmax", "minimum maximum", "any all", "ones zeros empty", "var std"),
    *("ones_like zeros_like", "eig eigh", "eigvals eigvalsh", "inv pinv", "dot outer multiply inner matmul"),
    *("hstack column_stack vstack", "c_ r_", "float32 float64", "int float", "abs sqrt square sign"),
    *("diag trace", "tril triu", "sort argsort", "break continue"),
]
SIMILAR = {name: [other for other in group.split() if other != name] for group in LOOKALIKES for name in group.split()}
MAX_OPERANDS = 7
KEYWORDS = ("axis=0", "axis=1", "full_matrices=False", "dtype=float", "rowvar=False", "2")
# `{}` is the expression.
REORDERINGS = ["{}.T", "{}[::-1]", "{}[:, ::-1]"]
COMMON_WRAPPINGS = ["-{}", "{} ** 2", "{} ** 0.5", "2 * {}", "{} / 2", "abs({})", "{} - 1", "{} + 1"]
RARE_WRAPPINGS = [
    *("{}.copy()", f"{NP}.ravel({{}})", f"{NP}.sum({{}})", f"{NP}.diag({{}})", "1 / {}", "{} * 1.0", "{}[0]"),
    *("{}[-1]", f"{NP}.sort(abs({{}}))", f"{NP}.sort(abs({{}}))[::-1]"),
    *("{}[:, 0]", "{}.reshape(len({}), -1)", f"{{}} / {NP}.linalg.norm({{}})", f"{NP}.atleast_2d({{}})"),
]


@dataclass(frozen=True)
class EditKind:
    changes: Callable[[Source], Iterator[Change]]
    question: Words  # for the student; it does not give the edit away
    habit: Message | None = None  # the mistake, where an edit of this kind shows what it is
    is_form: bool = False  # it leaves the method as it is


@dataclass(frozen=True)
class Edit:
    source: str  # all of the code, edited
    start: int  # of the place, in characters of the original
    end: int
    line: int  # from 1
    place: str  # its text
    kind: EditKind
    rank: int  # of its kind


def edits(source: str, kinds: Sequence[EditKind] = ()) -> Iterator[Edit]:
    code = Source(source)
    seen = set()
    for rank, kind in enumerate(kinds or KINDS):
        for node, text in kind.changes(code):
            start, end = code.span(node)
            replacement = f"({text})" if isinstance(node, ast.expr) else text
            if text != code.text(node) and (start, end, text) not in seen:
                seen.add((start, end, text))
                edited = source[:start] + replacement + source[end:]
                yield Edit(edited, start, end, node.lineno, code.text(node), kind, rank)


def _removals(code: Source) -> Iterator[Change]:
    for node in code.statements:
        is_inert = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, ast.If) and code.text(node).startswith("if"):
            yield from ((node.test, truth) for truth in ("False", "True"))
        elif not is_inert and not isinstance(node, ast.Return | ast.For | ast.While | ast.FunctionDef | ast.If):
            yield node, "pass"
    for value in code.values:
        match value:
            case ast.BinOp(left, _, right):
                yield from ((value, code.text(side)) for side in (left, right))
            case ast.Subscript(inner) if inner not in code.values:
                pass  # such as `np.c_`, which is no array
            case ast.UnaryOp(_, inner) | ast.Attribute(inner) | ast.Subscript(inner):
                yield value, code.text(inner)
            case ast.Call(function, arguments, keywords):
                if isinstance(function, ast.Attribute) and function.value in code.values:
                    yield value, code.text(function.value)
                yield from ((value, code.text(each)) for each in arguments[:2])
                parts = _arguments(code, arguments, keywords)
                for index in range(1 if arguments else 0, len(parts)):
                    yield value, f"{code.text(function)}({', '.join(parts[:index] + parts[index + 1 :])})"
    for each in code.nodes:
        if isinstance(each, ast.BoolOp):
            yield from ((each, code.text(side)) for side in each.values)
        elif isinstance(each, ast.IfExp):
            yield from ((each, code.text(side)) for side in (each.body, each.orelse))


def _repeated_removals(code: Source) -> Iterator[Change]:
    """The same extra argument, or the same offset, taken out of both sides."""
    for node in code.nodes:
        match node:
            case ast.BinOp(ast.Call(first, [left, *_]) as call, operator, ast.Call(second, [right, *_])):
                if (call.args[1:] or call.keywords) and type(operator) in OPERATORS:
                    sides = (f"{code.text(f)}({code.text(x)})" for f, x in ((first, left), (second, right)))
                    yield node, f" {OPERATORS[type(operator)][0]} ".join(sides)
            case ast.Tuple([ast.BinOp(row, _, ast.Constant()), ast.BinOp(column, _, ast.Constant())]):
                yield node, f"{code.atom(row)}, {code.atom(column)}"


def _operators(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.BinOp(left, operator, right):
                for sign in OPERATORS.get(type(operator), ())[1:]:
                    yield node, f"{code.atom(left)} {sign} {code.atom(right)}"
            case ast.AugAssign(target, operator, value):
                for sign in (*OPERATORS.get(type(operator), ())[1:], ""):
                    yield node, f"{code.text(target)} {sign}= {code.atom(value)}"
            case ast.Assign([ast.Name() | ast.Subscript() as target], value):
                yield from ((node, f"{code.text(target)} {sign}= {code.atom(value)}") for sign in "+-")
            case ast.Compare(left, [operator], [right]) if type(operator) in COMPARISONS:
                for sign in COMPARISONS.values():
                    yield node, f"{code.atom(left)} {sign} {code.atom(right)}"
            case ast.BoolOp(operator, values):
                yield node, (" or " if isinstance(operator, ast.And) else " and ").join(map(code.atom, values))


def _constants(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.Constant(bool(value)):
                yield node, repr(not value)
            case ast.Constant(int(value)):
                yield from ((node, repr(other)) for other in (value + 1, value - 1, float(value), 2, 0))
            case ast.Constant(float(value)) if value >= 0.01 or value == 0:
                others = (0, 1, 2, value**2, value**0.5, *(value * 10.0**power for power in (-2, -1, 1, 2)))
                yield from ((node, repr(other)) for other in others)


def _orders(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() as operator, right):
                yield node, f"{code.atom(right)} {OPERATORS[type(operator)][0]} {code.atom(left)}"
            case ast.Subscript(array, ast.Tuple([row, column])) if is_read(node):
                yield node, f"{code.atom(array)}[{code.atom(column)}, {code.atom(row)}]"
            case ast.Subscript(array, index) if is_read(node):
                yield node, f"{code.atom(array)}[:, {code.text(index)}]"
            case ast.Tuple([first, second]) | ast.List([first, second]) if is_read(node) and ":" not in code.text(node):
                yield node, f"{code.atom(second)}, {code.atom(first)}"
            case ast.Call(function, [first, second, *rest], keywords):
                yield node, f"{code.text(function)}({', '.join(_arguments(code, [second, first, *rest], keywords))})"
            case ast.Assign([target], _) | ast.AugAssign(target):
                pair = target.slice if isinstance(target, ast.Subscript) else target
                if isinstance(pair, ast.Tuple) and len(pair.elts) == 2:
                    swapped = f"{code.text(pair.elts[1])}, {code.text(pair.elts[0])}"
                    yield node, code.text(node).replace(code.text(pair), swapped, 1)


def _groupings(code: Source) -> Iterator[Change]:
    """Brackets around part of a formula."""
    formulas = [node for node in code.nodes if isinstance(node, ast.BinOp)]
    inner = {side for node in formulas for side in (node.left, node.right)}
    for node in (each for each in formulas if each not in inner):
        start, end = code.span(node)
        for first, last in itertools.combinations(_operands(node)[:MAX_OPERANDS], 2):
            left, right = code.span(first)[0], code.span(last)[1]
            text = f"{code.source[start:left]}({code.source[left:right]}){code.source[right:end]}"
            with contextlib.suppress(SyntaxError):
                if ast.dump(ast.parse(f"({text})", mode="eval").body) != ast.dump(node):
                    yield node, text


def _outer_brackets(code: Source) -> Iterator[Change]:
    """Several arguments where one list of them is wanted."""
    for node in code.nodes:
        match node:
            case ast.Call(function, [_, _, *_] as arguments, []):
                yield node, f"{code.text(function)}([{', '.join(map(code.atom, arguments))}])"


def _operands(node: ast.expr) -> list[ast.expr]:
    return [*_operands(node.left), *_operands(node.right)] if isinstance(node, ast.BinOp) else [node]


def _functions(code: Source) -> Iterator[Change]:
    import numpy as np

    library = {"np": dir(np), "linalg": dir(np.linalg)}
    for node in code.nodes:
        match node:
            case ast.Attribute(owner, name) if is_read(node):
                known = library.get(code.text(owner).rpartition(".")[2], [name])
                spellings = [] if name in known else difflib.get_close_matches(name, known, cutoff=0.5)
                yield from ((node, f"{code.atom(owner)}.{other}") for other in [*SIMILAR.get(name, ()), *spellings])
                if name not in known:
                    yield from ((node, f"{module}.{name}") for module in (NP, f"{NP}.linalg"))
                if name == "size":
                    yield node, f"len({code.text(owner)})"
            case ast.Name(name) if node in code.called:
                yield from ((node, other) for other in (*SIMILAR.get(name, ()), f"{NP}.{name}", f"{NP}.linalg.{name}"))
            case ast.Break() | ast.Continue():
                yield node, SIMILAR[code.text(node)][0]
            case ast.Call(ast.Name("len"), [array]):
                yield node, f"{NP}.shape({code.text(array)})[-1]"


def _indentation(code: Source) -> Iterator[Change]:
    """The last statement of a block, moved out of it."""
    for node in code.statements:
        if isinstance(node, ast.For | ast.While | ast.If) and len(node.body) > 1 and not node.orelse:
            last = node.body[-1]
            if last.lineno == last.end_lineno:
                yield last, f"pass\n{' ' * node.col_offset}{code.text(last)}"


def _variables(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        is_unknown = isinstance(node, ast.Name) and node.id not in ("np", "plt") and node not in code.called
        if is_unknown and is_read(node):
            yield from ((node, name) for name in code.variables)


def _sizes(code: Source) -> Iterator[Change]:
    """How far a loop runs."""
    for node in code.nodes:
        match node:
            case ast.Call(ast.Name("range"), [*_, end]):
                for name, axis in itertools.product(code.variables[:1], (0, -1)):
                    yield end, f"{NP}.shape({name})[{axis}]"


def _options(code: Source) -> Iterator[Change]:
    for node in code.values:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            parts = _arguments(code, node.args, node.keywords)
            yield from ((node, f"{code.text(node.func)}({', '.join([*parts, extra])})") for extra in KEYWORDS)


def _wrappings(forms: list[str]) -> Callable[[Source], Iterator[Change]]:
    def wrap(code: Source) -> Iterator[Change]:
        """The smallest expression first, since that is the most exact place."""
        for node in sorted(code.values, key=lambda each: len(code.text(each))):
            yield from ((node, form.replace("{}", code.atom(node))) for form in forms)

    return wrap


def _arguments(code: Source, arguments: list[ast.expr], keywords: list[ast.keyword]) -> list[str]:
    named = (f"{each.arg}={code.atom(each.value)}" for each in keywords if each.arg)
    return [*map(code.atom, arguments), *named]


# Habits that often come on top of another fault.
STACKING = [
    EditKind(habits.stubs, Message("ask.placeholder"), Message("habit.placeholder"), is_form=True),
    EditKind(habits.missing_returns, Message("ask.no-return"), Message("habit.no-return"), is_form=True),
    EditKind(habits.roundings, Message("ask.rounding"), Message("habit.rounding")),
    EditKind(habits.early_stops, Message("ask.early-stop"), Message("habit.early-stop")),
    EditKind(habits.random_numbers, Message("ask.random"), Message("habit.random")),
    EditKind(habits.starting_values, Message("ask.start"), Message("habit.start")),
]
HABITS = [
    *STACKING,
    EditKind(habits.miscounts, Message("ask.off-by-one"), Message("habit.off-by-one")),
    EditKind(habits.endless_loops, Message("ask.endless-loop"), Message("habit.endless-loop")),
    EditKind(habits.comparisons, Message("ask.comparison"), Message("habit.comparison")),
    EditKind(habits.aliases, Message("ask.alias"), Message("habit.alias")),
    EditKind(habits.shared_rows, Message("ask.shared-rows"), Message("habit.shared-rows")),
    EditKind(habits.small_numbers, Message("ask.threshold"), Message("habit.threshold")),
    EditKind(habits.special_cases, Message("ask.special-case"), Message("habit.special-case")),
]
KINDS = [
    *HABITS,
    EditKind(_removals, Message("ask.needed")),
    EditKind(_repeated_removals, Message("ask.needed")),
    EditKind(_operators, Message("ask.operator")),
    EditKind(_constants, Message("ask.value")),
    EditKind(_functions, Message("ask.function")),
    EditKind(_groupings, Message("ask.brackets")),
    EditKind(_outer_brackets, Message("ask.brackets")),
    EditKind(_indentation, Message("ask.indentation")),
    EditKind(_wrappings(REORDERINGS), Message("ask.layout")),
    EditKind(_orders, Message("ask.order")),
    EditKind(_wrappings(COMMON_WRAPPINGS), Message("ask.step")),
    EditKind(_variables, Message("ask.variable")),
    EditKind(_sizes, Message("ask.size")),
    EditKind(_options, Message("ask.argument")),
    EditKind(_wrappings(RARE_WRAPPINGS), Message("ask.step")),
]
