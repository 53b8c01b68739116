"""Explains an exception that the student's code raised."""

import ast
import dis
import inspect
import re
import textwrap
from types import CodeType, TracebackType

from olsgrade.selfcheck.failure import Failure, clipped, quoted_line
from olsgrade.selfcheck.state import NOTEBOOK

# The first pattern that is found in "ErrorType: message" gives the hint.
HINTS = {
    r"matmul: |not aligned": "In a matrix product the left side needs as many columns as the right side has rows. "
    "Print both shapes, and check the order and the transposes.",
    r"broadcast": "The shapes on this line do not fit together. Print each one's .shape: (m,) and (m, 1) differ.",
    r"same number of dimensions|concatenation axis|inhomogeneous": "The pieces that are joined here do not fit "
    "together. Print each one's .shape: (m,) and (m, 1) differ.",
    r"must be square|at least two-dimensional": "This step needs a square matrix. Print the shape of what it gets.",
    r"Singular matrix": "The matrix on this line has no inverse. Is it the one that you meant, and must it have one?",
    r"truth value of an array": "A condition must be one True or False, and this one is a whole array.",
    r"values to unpack": "The number of names on the left differs from the number of values on the right.",
    r"Cannot cast ufunc": "An array of integers cannot take decimals in place. Make it an array of floats.",
    r"^(UnboundLocal|Name)Error": "Check the spelling, and that the name gets its value before this line. Define "
    "helpers and imports in the answer cell, and run that cell again.",
    r"^IndexError": "Print the shape of what you index. Indices start at 0, and a vector takes only one.",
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
    return {"Your line": line_at(place), "Raised": clipped(raised), "Hint": _hint(raised, place)}


def unwritten(error: NotImplementedError) -> Failure | None:
    """The failure, if the error comes from the placeholder in an answer cell."""
    place = last_place(error)
    if not place or _instruction(place).opname != "RAISE_VARARGS":
        return None
    code = place.tb_frame.f_code
    if not _is_blank(code):
        hint = f"Delete this line. It is the placeholder, and it ends {code.co_name} before it can return."
        return Failure({"Your line": line_at(place), "Hint": hint}, "runs into a leftover placeholder")
    if code.co_name == NOTEBOOK.checking:
        hint = "It is not written yet. Replace the placeholder with your code, then run the answer cell and this one."
        return Failure({"Hint": hint}, "is not written yet")
    hint = f"It calls {code.co_name}, which is not written yet. Write that first, and run its cell."
    return Failure({"Hint": hint}, f"calls {code.co_name}, which is not written yet")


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


def _hint(raised: str, place: TracebackType | None) -> str:
    if not place:
        return "The call did not get into your code. Keep the function's name and arguments as they were given."
    instruction = _instruction(place)
    if instruction.opname == "RAISE_VARARGS":
        return "Your own code raises this, though the input is allowed. Check the condition that leads to this line."
    if "broadcast" in raised and instruction.argrepr in ("*", "*="):
        return "* multiplies entry by entry, so the shapes must match. If you meant the matrix product, that is @."
    if "TypeError" in raised and instruction.argrepr == "^":
        return "In Python a power is written **, and ^ means something else."
    fitting = (hint for pattern, hint in HINTS.items() if re.search(pattern, raised))
    return next(fitting, "Paste the call into a new cell for the full error, and print the values on this line.")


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
