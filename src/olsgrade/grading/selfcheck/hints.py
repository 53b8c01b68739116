"""Explains an exception that the student's code raised."""

import ast
import difflib
import dis
import inspect
import linecache
import re
import textwrap
from types import CodeType, TracebackType

from olsgrade.grading.selfcheck.failure import Failure, clipped, quoted_line
from olsgrade.grading.selfcheck.state import NOTEBOOK

# The first pattern that is found in "ErrorType: message" gives the key of the hint.
HINTS = {
    r"matmul: |not aligned": "hint.product",
    r"broadcast.*\d, ?1\)": "hint.column",
    r"broadcast": "hint.broadcast",
    r"Cannot interpret '\d+' as a data type": "hint.shape-argument",
    r"Field elements must be|only integer scalar arrays|stack\w*\(\) takes": "hint.one-list",
    r"'tuple' object is not callable": "hint.shape-called",
    r"'numpy.ndarray' object is not callable": "hint.array-called",
    r"'numpy' has no attribute '(p?inv|solve|lstsq|det|svd|norm|eig\w*|cond|matrix_rank|qr|LinAlgE\w+)'": "hint.linalg",
    r"float(64)?' object cannot be interpreted as an integer": "hint.whole-number",
    r"same number of dimensions|concatenation axis|inhomogeneous": "hint.pieces",
    r"must be square|at least two-dimensional": "hint.square",
    r"Singular matrix": "hint.singular",
    r"truth value of an array": "hint.condition",
    r"values to unpack": "hint.unpacking",
    r"Cannot cast ufunc": "hint.cast",
    r"^(UnboundLocal|Name)Error": "hint.name",
    r"was removed in|expired": "hint.removed",
    r"can be converted to Python scalars": "hint.scalar",
    r"^(Index|Axis)Error": "hint.index",
    r"^AttributeError": "hint.attribute",
    r"^(ModuleNotFound|Import)Error": "hint.import",
    r"^ZeroDivisionError": "hint.zero",
    r"^RecursionError": "hint.recursion",
    r"not callable": "hint.not-callable",
}


def error_rows(error: BaseException) -> dict[str, str]:
    """The student's line, the error, and a hint that fits it."""
    raised = f"{type(error).__name__}: {error}"
    place = last_place(error)
    return {"row.your-line": line_at(place), "row.raised": clipped(raised), "row.hint": _hint(error, raised, place)}


def unwritten(error: NotImplementedError) -> Failure | None:
    """The failure, if the error comes from the placeholder in an answer cell."""
    place = last_place(error)
    if not place or not is_deliberate(error):
        return None
    code = place.tb_frame.f_code
    if not _is_blank(code):
        hint = NOTEBOOK.say("hint.placeholder", name=code.co_name)
        return Failure({"row.your-line": line_at(place), "row.hint": hint}, NOTEBOOK.say("state.placeholder"))
    if code.co_qualname.partition(".")[0] == NOTEBOOK.checking:
        hint = NOTEBOOK.say("hint.unwritten")
        return misnamed(NOTEBOOK.checking) or Failure({"row.hint": hint}, NOTEBOOK.say("state.unwritten"))
    hint = NOTEBOOK.say("hint.calls-unwritten", name=code.co_name)
    return Failure({"row.hint": hint}, NOTEBOOK.say("state.calls-unwritten", name=code.co_name))


def misnamed(exercise: str) -> Failure | None:
    """The failure, if one of the notebook's own functions has nearly the exercise's name."""
    own = (name for name, each in NOTEBOOK.names.items() if getattr(each, "__globals__", None) is NOTEBOOK.names)
    others = {name.lower(): name for name in own if name not in NOTEBOOK.exercises}
    for near in difflib.get_close_matches(exercise.lower(), others, 1, 0.8):
        hint = NOTEBOOK.say("hint.misnamed", found=others[near], name=exercise)
        return Failure({"row.hint": hint}, NOTEBOOK.say("state.misnamed", found=others[near]))
    return None


def last_place(error: BaseException) -> TracebackType | None:
    """The last step of the traceback that lies in the notebook."""
    found, step = None, error.__traceback__
    while step:
        if NOTEBOOK.owns(step.tb_frame):
            found = step
        step = step.tb_next
    return found


def line_at(place: TracebackType | None) -> str:
    return quoted_line(place.tb_frame.f_code, place.tb_lineno) if place else ""


def is_deliberate(error: BaseException) -> bool:
    """It comes from a `raise` in the notebook."""
    place = last_place(error)
    return place is not None and _instruction(place).opname == "RAISE_VARARGS"


def _hint(error: BaseException, raised: str, place: TracebackType | None) -> str:
    if not place:
        return NOTEBOOK.say("hint.not-entered")
    instruction = _instruction(place)
    if is_deliberate(error):
        return NOTEBOOK.say("hint.deliberate")
    if type(error) is NameError and error.name in NOTEBOOK.exercises:
        return NOTEBOOK.say("hint.not-run", name=error.name)
    if "broadcast" in raised and (instruction.argrepr in ("*", "*=") or _multiplies_a_matrix(place)):
        return NOTEBOOK.say("hint.entrywise")
    if "TypeError" in raised and instruction.argrepr == "^":
        return NOTEBOOK.say("hint.power")
    fitting = (hint for pattern, hint in HINTS.items() if re.search(pattern, raised))
    return NOTEBOOK.say(next(fitting, "hint.unknown"))


def _multiplies_a_matrix(place: TracebackType) -> bool:
    """The line has a `*` between a matrix and another array."""
    frame = place.tb_frame
    line = linecache.getline(frame.f_code.co_filename, place.tb_lineno)
    pairs = re.findall(r"(\w+)(?:\.T)? *\* *(?=(\w+)(?![\w\[(]))", line)
    axes = (sorted(getattr(frame.f_locals.get(name), "ndim", 0) for name in pair) for pair in pairs)
    return any(each in ([1, 2], [2, 2]) for each in axes)


def _instruction(place: TracebackType) -> dis.Instruction:
    """The operation that failed, which tells a `*` from an `@` on the same line."""
    instructions = dis.get_instructions(place.tb_frame.f_code)
    return [each for each in instructions if each.offset <= place.tb_lasti][-1]


def _is_blank(code: CodeType) -> bool:
    """Does the function hold nothing but its docstring and the placeholder?"""
    try:
        function = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
    except (OSError, SyntaxError):
        return False
    return isinstance(function, ast.FunctionDef) and len(function.body) == 1 + bool(ast.get_docstring(function))
