"""Explains an exception that the student's code raised."""

import ast
import difflib
import dis
import inspect
import linecache
import re
import textwrap
from types import CodeType, TracebackType

from olsgrade.selfcheck.failure import Failure, clipped, quoted_line
from olsgrade.selfcheck.state import NOTEBOOK

# The first pattern that is found in "ErrorType: message" gives the hint.
HINTS = {
    r"matmul: |not aligned": "In a matrix product the left side needs as many columns as the right side has rows. "
    "Print both shapes, and check the order and the transposes.",
    r"broadcast.*\d, ?1\)": "The shapes on this line do not fit together. Note that (m,) and (m, 1) differ.",
    r"broadcast": "The shapes on this line do not fit together. Print each one's .shape.",
    r"Cannot interpret '\d+' as a data type": "A shape is one argument, in brackets of its own: np.ones((m, 1)), "
    "and not np.ones(m, 1).",
    r"Field elements must be|only integer scalar arrays|stack\w*\(\) takes": "This takes its rows or arrays as one "
    "list: np.array([a, b]) or np.column_stack([a, b]), with the square brackets.",
    r"'tuple' object is not callable": "A shape is not a function. Write X.shape[0], with square brackets.",
    r"'numpy.ndarray' object is not callable": "Round brackets call a function, and this is an array. Index it with "
    "square brackets, write X.T without any, and put * or @ between two factors.",
    r"'numpy' has no attribute '(inv|pinv|solve|lstsq|det|svd|norm|eig\w*|cond|matrix_rank|qr|LinAlgError)'": "This "
    "is in np.linalg, and not in np itself.",
    r"float(64)?' object cannot be interpreted as an integer": "A whole number is needed here. / always gives a "
    "float, and // or int() does not.",
    r"same number of dimensions|concatenation axis|inhomogeneous": "The pieces that are joined here do not fit "
    "together. Print each one's .shape: (m,) and (m, 1) differ.",
    r"must be square|at least two-dimensional": "This step needs a square matrix. Print the shape of what it gets.",
    r"Singular matrix": "The matrix on this line has no inverse. Is it the one that you meant, and must it have one?",
    r"truth value of an array": "A condition must be one True or False, and this one is a whole array.",
    r"values to unpack": "The number of names on the left differs from the number of values on the right.",
    r"Cannot cast ufunc": "An array of integers cannot take decimals in place. Make it an array of floats.",
    r"^(UnboundLocal|Name)Error": "Check the spelling, and that the name gets its value before this line. Define "
    "helpers and imports in the answer cell, and run that cell again.",
    r"was removed in|expired": "Your NumPy no longer has this. The error says what took its place.",
    r"can be converted to Python scalars": "One number is needed here, and this is an array. If it has a single "
    "entry, .item() takes that out.",
    r"^(Index|Axis)Error": "Print the shape of what you index. Indices start at 0, and a vector takes only one.",
    r"^AttributeError": "Check the spelling, and print the type of what stands before the dot.",
    r"^(ModuleNotFound|Import)Error": "Python cannot import this. Every exercise can be done with np and plt.",
    r"^ZeroDivisionError": "Print the divisor. Should it be zero for this input?",
    r"^RecursionError": "A function keeps calling itself. Did you mean to call another one?",
    r"not callable": "Round brackets call a function, and this is not one. Has a variable taken a function's name?",
}


def error_rows(error: BaseException) -> dict[str, str]:
    """The student's line, the error, and a hint that fits it."""
    raised = f"{type(error).__name__}: {error}"
    place = last_place(error)
    return {"Your line": line_at(place), "Raised": clipped(raised), "Hint": _hint(error, raised, place)}


def unwritten(error: NotImplementedError) -> Failure | None:
    """The failure, if the error comes from the placeholder in an answer cell."""
    place = last_place(error)
    if not place or not is_deliberate(error):
        return None
    code = place.tb_frame.f_code
    if not _is_blank(code):
        hint = f"Delete this line. It is the placeholder, and it ends {code.co_name} before it can return."
        return Failure({"Your line": line_at(place), "Hint": hint}, "runs into a leftover placeholder")
    if code.co_qualname.partition(".")[0] == NOTEBOOK.checking:
        hint = "It is not written yet. Replace the placeholder with your code, then run the answer cell and this one."
        return misnamed(NOTEBOOK.checking) or Failure({"Hint": hint}, "is not written yet")
    hint = f"It calls {code.co_name}, which is not written yet. Write that first, and run its cell."
    return Failure({"Hint": hint}, f"calls {code.co_name}, which is not written yet")


def misnamed(exercise: str) -> Failure | None:
    """The failure, if one of the notebook's own functions has nearly the exercise's name."""
    own = (name for name, each in NOTEBOOK.names.items() if getattr(each, "__globals__", None) is NOTEBOOK.names)
    others = {name.lower(): name for name in own if name not in NOTEBOOK.exercises}
    for near in difflib.get_close_matches(exercise.lower(), others, 1, 0.8):
        hint = f"You define {others[near]}. If that is your answer, name it {exercise}, and run its cell again."
        return Failure({"Hint": hint}, f"is not written, but {others[near]} is")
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
        return "The call did not get into your code. Keep the function's name and arguments as they were given."
    instruction = _instruction(place)
    if is_deliberate(error):
        return "Your own code raises this, though the input is allowed. Check the condition that leads to this line."
    if type(error) is NameError and error.name in NOTEBOOK.exercises:
        return f"The answer cell of {error.name} has not been run since the kernel started. Run it, then this cell."
    if "broadcast" in raised and (instruction.argrepr in ("*", "*=") or _multiplies_a_matrix(place)):
        return "* multiplies entry by entry. If you meant the matrix product, that is @."
    if "TypeError" in raised and instruction.argrepr == "^":
        return "In Python a power is written **, and ^ means something else."
    fitting = (hint for pattern, hint in HINTS.items() if re.search(pattern, raised))
    return next(fitting, "Paste the call into a new cell for the full error, and print the values on this line.")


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
