"""Edits that each undo one habit: a detail around the formulas, such as rounding or a loop that is off by one.

If such an edit makes a wrong answer right, the feedback can name the habit. Each public function is one kind of edit.
It yields a `Change` for each edit to try: the node at fault, and then either the text to put in its place, or changes
to make elsewhere in the source. `code.values` are the expressions that the code computes with, so a variable is one and
`np` is not. `NP` stands for `np` in the text of an edit.
"""

import ast
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.formulas import THRESHOLD_LIMIT
from olsgrade.grading.diagnosis.edits.places import NP, Change, EditableCode, is_read

ROUNDING_FUNCTIONS = {"round", "around", "rint", "floor", "ceil", "trunc", "int", "float32", "float16"}
NARROW_DTYPES = {"int", "int32", "int64", "float32", "float16", "single", "f4", "f2", "f"}
# Given whole numbers, these make an array that can hold only whole numbers.
DTYPE_COPYING_FUNCTIONS = {"array", "full", "zeros_like", "empty_like"}
RANDOM_FUNCTIONS = {"rand", "randn", "random", "normal", "uniform", "standard_normal"}
# These decide which numbers count as zero.
ZERO_TESTING_FUNCTIONS = {"count_nonzero", "flatnonzero", "nonzero", "round", "around"}
TINY_NUMBERS = ("1e-10", "1e-13")
INEQUALITIES = ast.Lt | ast.LtE | ast.Gt | ast.GtE
MAX_SCALE_VARIABLES = 8  # a threshold is made relative to each of the first so many variables


def remove_placeholder(code: EditableCode) -> Iterator[Change]:
    """Drop the placeholder that is left over from the hand-out: `raise NotImplementedError()` becomes `pass`."""
    for statement in code.statements:
        if isinstance(statement, ast.Raise) and "NotImplementedError" in code.text(statement):
            yield statement, "pass"


def remove_rounding(code: EditableCode) -> Iterator[Change]:
    """Keep all the digits of a float, where the code rounds or uses a narrower type.

    For example, `b.round(2)` and `np.round(b, 2)` become `b`, `np.zeros_like(X)` becomes `np.zeros_like(X) * 1.0`, and
    `dtype=int` becomes `dtype=float`.
    """
    for call in code.nodes_of_type(ast.Call):
        name = _last_name(code, call.func)
        # This takes `b.round(2)` and not `np.round(b, 2)`, since `b` is in `code.values` and `np` is not.
        if isinstance(call.func, ast.Attribute) and name == "round" and call.func.value in code.values:
            yield call, code.text(call.func.value)  # the `b` of `b.round(2)`
        elif name in ROUNDING_FUNCTIONS and call.args:
            yield call, code.text(call.args[0])  # the `b` of `np.round(b, 2)`
        elif name in DTYPE_COPYING_FUNCTIONS and not call.keywords:  # no `dtype=`, so the array may be of integers
            yield call, f"{code.text(call)} * 1.0"  # the same array as floats
        else:  # look for a narrow type among the arguments, as in `dtype=int` or `astype(int)`
            for argument in call.args + [keyword.value for keyword in call.keywords]:
                if _last_name(code, argument) in NARROW_DTYPES:
                    yield argument, "float"


def remove_early_stop(code: EditableCode) -> Iterator[Change]:
    """Let a loop run to its end, where the code stops it early.

    An `if` that ends in `break` or `return` is switched off: `if change < tol: break` becomes `if False: break`. A
    `while` with `and` keeps just one of its conditions: `while i < n and change > tol` becomes `while i < n`.
    """
    for statement in code.statements:
        match statement:
            case ast.If(test, [*_, ast.Break() | ast.Return()]) if code.is_in_loop(statement):
                yield test, "False"
            case ast.While(ast.BoolOp(ast.And(), conditions) as test):
                for condition in conditions:
                    yield test, code.text(condition)


def shift_loop_bound(code: EditableCode) -> Iterator[Change]:
    """Mend a loop that is off by one, at the start or the end of a `range`, or in the comparison of a `while`.

    For example, `range(1, n)` becomes `range(1, n + 1)`, and `while i <= n` becomes `while i < n`.
    """
    for node in code.nodes:
        match node:
            case ast.Call(ast.Name("range"), arguments):
                for index, bound in enumerate(arguments[:2]):  # a third argument is the step
                    for sign in "+-":
                        new_arguments = list(map(code.bracketed, arguments))
                        new_arguments[index] = f"{code.bracketed(bound)} {sign} 1"
                        yield node, f"range({', '.join(new_arguments)})"
            case ast.While(ast.Compare(left, [operator], [right]) as test) if isinstance(operator, INEQUALITIES):
                for sign in ("<", "<=", ">", ">="):
                    yield test, f"{code.bracketed(left)} {sign} {code.bracketed(right)}"


def advance_loop_counter(code: EditableCode) -> Iterator[Change]:
    """Add the `i += 1` or `i -= 1` that a `while` loop may lack, for each variable in its condition.

    For example, `while i < n: total += x[i]` gets `i += 1` as its last line.
    """
    for loop in code.statements:
        if not isinstance(loop, ast.While):
            continue
        names_in_condition = [node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)]
        for name in names_in_condition:
            if name in code.variables:
                yield loop, code.inserting_after(loop.body[-1], f"{name} += 1")
                yield loop, code.inserting_after(loop.body[-1], f"{name} -= 1")


def assign_instead_of_compare(code: EditableCode) -> Iterator[Change]:
    """Turn a comparison that stands on a line by itself into an assignment: `b[j] == 0` becomes `b[j] = 0`."""
    for statement in code.statements:
        match statement:
            case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
                yield statement, f"{code.text(target)} = {code.text(value)}"


def copy_instead_of_alias(code: EditableCode) -> Iterator[Change]:
    """Give a variable its own copy, where an assignment makes two names share one list or array.

    For example, `B = A` becomes `B = copy.deepcopy(A)`, and `B = A[:]` is treated alike. `a = b = []` becomes
    `a = []; b = []`.
    """
    for statement in code.statements:
        match statement:
            # `B = A`, or `B = A[:]`
            case ast.Assign([ast.Name()], ast.Name() | ast.Subscript(ast.Name(), ast.Slice(None, None)) as value):
                yield value, f"__import__('copy').deepcopy({code.text(value)})"  # this needs no `import` line
            case ast.Assign(targets, value) if len(targets) > 1:  # `a = b = []`
                yield statement, "; ".join(f"{code.text(target)} = {code.text(value)}" for target in targets)


def remove_randomness(code: EditableCode) -> Iterator[Change]:
    """Use zeros in place of random numbers. For example, `np.random.rand(n)` becomes `0 * np.random.rand(n)`."""
    for call in code.nodes_of_type(ast.Call):
        if _last_name(code, call.func) in RANDOM_FUNCTIONS:
            yield call, f"0 * {code.text(call)}"


def start_from_zero(code: EditableCode) -> Iterator[Change]:
    """Make a variable that a loop updates start from zero.

    For example, `b = np.ones(n)` before a loop that updates `b` becomes `b = 0 * np.ones(n)`. An assignment that is
    itself inside a loop, an `if` or another block is left alone.
    """
    # A node that is not read is one that is assigned to, such as `b` or `b[j]`.
    targets_in_loops = [node for node in code.nodes if not is_read(node) and code.is_in_loop(node)]
    changed_names = {code.text(target).partition("[")[0] for target in targets_in_loops}  # the `b` of `b[j]`
    for statement in code.statements:
        match statement:
            case ast.Assign([ast.Name(name)], value) if name in changed_names:
                is_outside_any_block = not code.statements_around(statement)
                if is_outside_any_block:
                    yield value, f"0 * {code.bracketed(value)}"


def separate_shared_rows(code: EditableCode) -> Iterator[Change]:
    """Make each row of a nested list a list of its own: `[[0] * n] * m` becomes `[[0] * n for _ in range(m)]`."""
    for node in code.nodes:
        match node:
            # `[row] * count`, where the row is like `[0, 0]` or `[0] * n`
            case ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List()) as row]), ast.Mult(), count):
                yield node, f"[{code.text(row)} for _ in range({code.text(count)})]"


def change_threshold(code: EditableCode) -> Iterator[Change]:
    """Change what counts as nearly zero: drop a small number, make it smaller, or make it relative to the data.

    For example, `s > 1e-5` becomes `s > 0`, `s > 1e-10` or `s > 1e-10 * np.max(np.abs(s))`.
    """
    for constant in code.nodes_of_type(ast.Constant):
        if isinstance(constant.value, float) and 0 < constant.value < THRESHOLD_LIMIT:
            for number in ("0", *TINY_NUMBERS):
                yield constant, number
    for node in code.nodes:
        if isinstance(node, ast.Compare):
            yield from _change_threshold_of_comparison(code, node)
        elif isinstance(node, ast.Call):
            yield from _change_threshold_of_call(code, node)


def _change_threshold_of_comparison(code: EditableCode, comparison: ast.Compare) -> Iterator[Change]:
    """Yield the edits that make a comparison use a threshold that is relative to the data.

    Let T be such a threshold, like `1e-10 * np.max(np.abs(s))`. Then `s > tol` becomes `s > T`, `d == 0` becomes
    `abs(d) <= T`, and `d != 0` becomes `abs(d) > T`.
    """
    match comparison:
        case ast.Compare(left, [operator], [right]) if isinstance(operator, INEQUALITIES):
            for value, old_threshold in ((left, right), (right, left)):  # the threshold may be on either side
                if _may_be_threshold(old_threshold) and not isinstance(value, ast.Constant):
                    for threshold in _relative_thresholds(code, value):
                        yield old_threshold, threshold
        case ast.Compare(value, [ast.Eq() | ast.NotEq() as operator], [ast.Constant(0)]):
            sign = "<=" if isinstance(operator, ast.Eq) else ">"
            for threshold in _relative_thresholds(code, value):
                yield comparison, f"abs({code.text(value)}) {sign} {threshold}"


def _change_threshold_of_call(code: EditableCode, call: ast.Call) -> Iterator[Change]:
    """Yield the edits that make a call decide what is zero by a threshold that is relative to the data.

    Let T be such a threshold, like `1e-10 * np.max(np.abs(s))`. Then:

    - `np.isclose(d, 0)` becomes `np.isclose(d, 0, atol=T)`, and is tried with `atol=0` too.
    - `np.round(s, 8)` becomes `s * (abs(s) > T)`, which is `s` with its tiny entries set to 0.
    - `np.count_nonzero(s)` becomes `np.count_nonzero(s * (abs(s) > T))`.
    - In any other call, a `tol=` is set to None, which leaves the threshold to the library.
    """
    name = _last_name(code, call.func)
    match call.args:
        case [value, ast.Constant(0)] if name in ("isclose", "allclose"):
            for threshold in ("0", *_relative_thresholds(code, value)):
                yield call, f"{code.text(call.func)}({code.text(value)}, 0, atol={threshold})"
        case [value, *_] if name in ZERO_TESTING_FUNCTIONS:
            # A call that rounds is replaced as a whole. One that looks for zeros stays, and gets a new argument.
            replaced = call if name in ROUNDING_FUNCTIONS else value
            for threshold in _relative_thresholds(code, value):
                yield replaced, f"{code.bracketed(value)} * (abs({code.text(value)}) > {threshold})"
        case _:
            for keyword in call.keywords:
                if keyword.arg == "tol":
                    yield keyword.value, "None"


def _may_be_threshold(node: ast.expr) -> bool:
    """Tell whether an expression is 0, a small number, or a variable, which might hold a small number."""
    match node:
        case ast.Constant(int() | float() as number):
            return number < THRESHOLD_LIMIT
    return isinstance(node, ast.Name)


def _relative_thresholds(code: EditableCode, compared: ast.expr) -> Iterator[str]:
    """Yield the text of thresholds that are a tiny fraction of an array's largest entry: `1e-10 * np.max(np.abs(s))`.

    The first array to stand for `s` is `compared`, the expression that the code compares with its threshold. The code's
    variables are tried next, up to `MAX_SCALE_VARIABLES` of them.
    """
    for array in [code.text(compared), *code.variables[:MAX_SCALE_VARIABLES]]:
        for fraction in TINY_NUMBERS:
            yield f"{fraction} * {NP}.max({NP}.abs({array}))"


def remove_special_case(code: EditableCode) -> Iterator[Change]:
    """Switch off an `assert`, or switch off or simplify an `if` that ends in `raise` or `return`.

    For example, `assert m > n` becomes `assert True`, and `if m <= n: return None` becomes `if False: return None`.
    A condition with `and` or `or` is also tried with only one of its parts.
    """
    for statement in code.statements:
        match statement:
            case ast.Assert(test):
                yield test, "True"
            case ast.If(test, [*_, ast.Raise() | ast.Return()]):
                yield test, "False"
                if isinstance(test, ast.BoolOp):
                    for condition in test.values:
                        yield test, code.text(condition)


def _last_name(code: EditableCode, node: ast.expr) -> str:
    """Return an expression's text after its last dot, without quotes. Both `np.int32` and `"int32"` give int32."""
    return code.text(node).rpartition(".")[2].strip("'\"")
