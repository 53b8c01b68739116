"""Explains an exception that the student's code raised. Where we saw no reason for a hint, there is none."""

import ast
import difflib
import dis
import inspect
import itertools
import linecache
import re
import textwrap
from types import CodeType, TracebackType

from olsgrade.grading.selfcheck.failure import Failure, clipped, quoted_line
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseInfo, message_text

# The first pattern that is found in "ErrorType: message", with the student's line under it, gives the key of the hint.
HINTS = {
    r"matmul: .*mismatch in its core dimension|not aligned": "hint.product",
    r"broadcast input array from shape \((\d+), ?1\) into shape \(\1,\)": "hint.column",
    r"broadcast": "hint.broadcast",
    r"Cannot interpret '\d+' as a data type.*\n.*(ones|zeros|empty)\(": "hint.shape-argument",
    r"(Field elements must be|only integer scalar arrays|\(\) takes).*\n.*(array|stack|concatenate)\(": "hint.one-list",
    r"'tuple' object is not callable\n.*\.shape\(": "hint.shape-called",
    r"'numpy.ndarray' object is not callable": "hint.array-called",
    r"'numpy' has no attribute '(p?inv|solve|lstsq|det|svd|norm|eig\w*|cond|matrix_rank|qr|LinAlgE\w+)'": "hint.linalg",
    r"float(64)?' object cannot be interpreted as an integer\n.*[^/]/[^/]": "hint.whole-number",
    r"same number of dimensions|concatenation axis": "hint.pieces",
    r"must be square": "hint.square",
    r"^LinAlgError: Singular matrix": "hint.singular",
    r"truth value of an array": "hint.condition",
    r"values to unpack": "hint.unpacking",
    r"Cannot cast ufunc.* to dtype\('int": "hint.cast",
    r"^(UnboundLocal|Name)Error": "hint.name",
    r"was removed in": "hint.removed",
    r"can be converted to Python scalars": "hint.scalar",
    r"too many indices|invalid index to scalar|^AxisError": "hint.few-axes",
    r"^IndexError: .*out of (bounds|range)": "hint.index",
    r"^AttributeError": "hint.attribute",
    r"^(ModuleNotFound|Import)Error": "hint.import",
    r"^ZeroDivisionError": "hint.zero",
    r"^RecursionError": "hint.recursion",
    r"object is not callable": "hint.not-callable",
}


def error_rows(error: BaseException) -> dict[str, str]:
    """Return the student's line, the error, and the hint that fits it, which may be empty.

    For an error inside the answer to an earlier exercise, the line is the one that calls that answer.
    """
    raised = f"{type(error).__name__}: {error}"
    places = _places(error)
    earlier = NOTEBOOK.before(NOTEBOOK.checking)
    for caller, place in itertools.pairwise(places):
        name = place.tb_frame.f_code.co_name
        if name in earlier:
            hint = message_text("hint.inside", name=name)
            return {"row.your-line": line_at(caller), "row.raised": clipped(raised), "row.hint": hint}
    last = last_place(error)
    return {"row.your-line": line_at(last), "row.raised": clipped(raised), "row.hint": _hint(error, raised, last)}


def unwritten(error: NotImplementedError) -> Failure | None:
    """The failure, if the error comes from the placeholder in an answer cell."""
    place = last_place(error)
    if not place or not is_deliberate(error):
        return None
    code = place.tb_frame.f_code
    if not _is_blank(code):
        hint = message_text("hint.placeholder", name=code.co_name)
        return Failure({"row.your-line": line_at(place), "row.hint": hint}, message_text("state.placeholder"))
    if code.co_qualname.partition(".")[0] == NOTEBOOK.checking:
        hint = message_text("hint.unwritten")
        return misnamed(NOTEBOOK.checking) or Failure({"row.hint": hint}, message_text("state.unwritten"))
    hint = message_text("hint.calls-unwritten", name=code.co_name)
    return Failure({"row.hint": hint}, message_text("state.calls-unwritten", name=code.co_name))


def misnamed(exercise: str) -> Failure | None:
    """The failure, if one of the notebook's own functions has nearly the exercise's name."""
    own = (name for name, each in NOTEBOOK.names.items() if getattr(each, "__globals__", None) is NOTEBOOK.names)
    others = {name.lower(): name for name in own if name not in NOTEBOOK.exercises}
    for near in difflib.get_close_matches(exercise.lower(), others, 1, 0.8):
        hint = message_text("hint.misnamed", found=others[near], name=exercise)
        return Failure({"row.hint": hint}, message_text("state.misnamed", found=others[near]))
    return None


def wanted_form(task: ExerciseInfo) -> str:
    """Return the hint that says how to write a choice or a number."""
    return message_text("hint.option" if task.options else "hint.number", options=", ".join(map(repr, task.options)))


def last_place(error: BaseException) -> TracebackType | None:
    """Return the last step of the traceback that lies in the notebook."""
    return next(reversed(_places(error)), None)


def line_at(place: TracebackType | None) -> str:
    return quoted_line(place.tb_frame.f_code, place.tb_lineno) if place else ""


def is_deliberate(error: BaseException) -> bool:
    """It comes from a `raise` in the notebook."""
    place = last_place(error)
    return place is not None and _instruction(place).opname == "RAISE_VARARGS"


def _places(error: BaseException) -> list[TracebackType]:
    """Return the steps of the traceback that lie in the notebook."""
    places, step = [], error.__traceback__
    while step:
        if NOTEBOOK.owns(step.tb_frame):
            places.append(step)
        step = step.tb_next
    return places


def _hint(error: BaseException, raised: str, place: TracebackType | None) -> str:
    if not place:
        is_about_arguments = isinstance(error, TypeError) and "argument" in raised
        return message_text("hint.not-entered") if is_about_arguments else ""
    if is_deliberate(error):
        return message_text("hint.deliberate")
    if type(error) is NameError and error.name in NOTEBOOK.exercises:
        return message_text("hint.not-run", name=error.name)
    if isinstance(error, TypeError) and _instruction(place).argrepr == "^":
        return message_text("hint.power")
    line = linecache.getline(place.tb_frame.f_code.co_filename, place.tb_lineno)
    if hint := _hint_on_self(error, place.tb_frame.f_locals.get("self"), line):
        return hint
    keys = (key for pattern, key in HINTS.items() if re.search(pattern, f"{raised}\n{line}"))
    return next(map(message_text, keys), "")


def _hint_on_self(error: BaseException, model: object, line: str) -> str:
    """Return the hint for a method that lacks a value which its object, or another method, has under that name."""
    if model is None:
        return ""
    if isinstance(error, NameError):
        lacking = re.findall(r"'(\w+)'", str(error))[:1]
    else:
        lacking = [name for name in re.findall(r"\bself\.(\w+)\b(?! *=)", line) if getattr(model, name, None) is None]
    for name in lacking:
        if getattr(model, name, None) is not None:
            return message_text("hint.self", name=name)
        for method_name, method in inspect.getmembers(type(model), inspect.isfunction):
            code = method.__code__
            # The constructor's arguments are there to be kept, and those of other methods are not.
            first = 0 if method_name == "__init__" else code.co_argcount
            if name in code.co_varnames[first:] and not isinstance(error, UnboundLocalError):
                return message_text("hint.not-stored", name=name, method=method_name)
    return ""


def _instruction(place: TracebackType) -> dis.Instruction:
    """Return the operation that failed."""
    instructions = dis.get_instructions(place.tb_frame.f_code)
    return [each for each in instructions if each.offset <= place.tb_lasti][-1]


def _is_blank(code: CodeType) -> bool:
    """Does the function hold nothing but its docstring and the placeholder?"""
    try:
        function = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
    except (OSError, SyntaxError):
        return False
    return isinstance(function, ast.FunctionDef) and len(function.body) == 1 + bool(ast.get_docstring(function))
