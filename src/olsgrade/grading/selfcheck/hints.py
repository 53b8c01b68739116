"""Explains an exception that the student's code raised. Where we saw no reason for a hint, there is none.

The explanation comes as rows: a dict from the key of a label, such as `row.hint`, to its text. A place is one step of a
traceback that lies in the notebook's own code. The placeholder is the `raise NotImplementedError` in a blank answer.
"""

import ast
import difflib
import dis
import inspect
import itertools
import linecache
import re
import textwrap
from types import CodeType, TracebackType

from olsgrade.grading.selfcheck.failure import Failure, Rows, clipped, failure_with_hint, quoted_line
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseRules, message_text

NEARLY_THE_SAME_NAME = 0.8  # on difflib's scale from 0 to 1

# The first pattern that is found in "ErrorType: message", with the student's line under it, gives the key of the hint.
HINTS = {
    r"matmul: .*mismatch in its core dimension|not aligned": "hint.product",
    # As in "from shape (3,1) into shape (3,)".
    r"broadcast input array from shape \((\d+), ?1\) into shape \(\1,\)": "hint.column",
    r"broadcast": "hint.broadcast",
    # What follows a `\n` is about the student's line: here `np.ones(3, 1)`, and next `np.array([1], [2])`.
    r"Cannot interpret '\d+' as a data type.*\n.*(ones|zeros|empty)\(": "hint.shape-argument",
    r"(Field elements must be|only integer scalar arrays|\(\) takes).*\n.*(array|stack|concatenate)\(": "hint.one-list",
    r"'tuple' object is not callable\n.*\.shape\(": "hint.shape-called",
    r"'numpy.ndarray' object is not callable": "hint.array-called",
    r"'numpy' has no attribute '(p?inv|solve|lstsq|det|svd|norm|eig\w*|cond|matrix_rank|qr|LinAlgE\w+)'": "hint.linalg",
    # A line with `/`, and not `//`.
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


def error_rows(error: BaseException) -> Rows:
    """Return the rows that show the student's line, the error, and the hint that fits it, which may be empty.

    For an error inside the answer to an earlier exercise, the line is the one that calls that answer.
    """
    error_text = f"{type(error).__name__}: {error}"
    earlier_exercises = NOTEBOOK.exercises_before(NOTEBOOK.current_exercise)
    for caller, callee in itertools.pairwise(_places(error)):  # from the outermost call inwards
        name = callee.tb_frame.f_code.co_name
        if name in earlier_exercises:
            hint = message_text("hint.inside", name=name)
            return {"row.your-line": line_at(caller), "row.raised": clipped(error_text), "row.hint": hint}
    place = last_place(error)
    hint = _hint(error, error_text, place)
    return {"row.your-line": line_at(place), "row.raised": clipped(error_text), "row.hint": hint}


def placeholder_failure(error: NotImplementedError) -> Failure | None:
    """Return the failure for a `raise NotImplementedError` that is still in the notebook. None if a library raised it.

    The failure says which function holds that placeholder, and whether anything else is written there. It is made
    of two messages: a hint, and a few words on the state of the exercise, such as "is not written yet".
    """
    place = last_place(error)
    if not place or not is_deliberate(error):
        return None
    code = place.tb_frame.f_code
    if not _is_blank(code):  # the placeholder was left among the student's code
        hint = message_text("hint.placeholder", name=code.co_name)
        return Failure({"row.your-line": line_at(place), "row.hint": hint}, message_text("state.placeholder"))
    function_or_class = code.co_qualname.partition(".")[0]  # for the method `Model.fit`, it is `Model`
    if function_or_class == NOTEBOOK.current_exercise:  # the answer is blank, or was written under another name
        return misnamed_failure(function_or_class) or failure_with_hint("hint.unwritten", "state.unwritten")
    # The answer calls another function, which is blank.
    return failure_with_hint("hint.calls-unwritten", "state.calls-unwritten", name=code.co_name)


def misnamed_failure(exercise: str) -> Failure | None:
    """Return a failure that points to a function of the student's with nearly the exercise's name, or None."""
    helpers = {  # the notebook's functions other than the exercises, as in {"my_gram": "My_Gram"}
        name.lower(): name
        for name, value in NOTEBOOK.variables.items()
        if NOTEBOOK.owns_function(value) and name not in NOTEBOOK.exercises
    }
    nearest = difflib.get_close_matches(exercise.lower(), helpers, n=1, cutoff=NEARLY_THE_SAME_NAME)
    if not nearest:
        return None
    return failure_with_hint("hint.misnamed", "state.misnamed", found=helpers[nearest[0]], name=exercise)


def wanted_form(rules: ExerciseRules) -> str:
    """Return the hint on what to assign, for an exercise whose answer is a variable: an option, or else a number."""
    key = "hint.option" if rules.options else "hint.number"
    return message_text(key, options=", ".join(map(repr, rules.options)))


def last_place(error: BaseException) -> TracebackType | None:
    """Return the innermost step of the traceback that lies in the notebook, or None if none does."""
    places = _places(error)
    return places[-1] if places else None


def line_at(place: TracebackType | None) -> str:
    """Return the student's line at this place, with its number and function. Without a place, return ""."""
    return quoted_line(place.tb_frame.f_code, place.tb_lineno) if place else ""


def is_deliberate(error: BaseException) -> bool:
    """Tell whether the error comes from a `raise` statement in the notebook's own code."""
    place = last_place(error)
    return place is not None and _failed_instruction(place).opname == "RAISE_VARARGS"  # the bytecode of `raise`


def _places(error: BaseException) -> list[TracebackType]:
    """Return the steps of the traceback that lie in the notebook, from the outermost call inwards."""
    places = []
    step = error.__traceback__
    while step:
        if NOTEBOOK.owns_frame(step.tb_frame):
            places.append(step)
        step = step.tb_next
    return places


def _hint(error: BaseException, error_text: str, place: TracebackType | None) -> str:
    """Return the first hint that fits the error, or "".

    `error_text` is "ErrorType: message". `place` is the innermost step of the traceback that lies in the notebook. It
    is None if the call never got into the student's code, as when their function takes other arguments.
    """
    if not place:
        is_about_arguments = isinstance(error, TypeError) and "argument" in error_text
        return message_text("hint.not-entered") if is_about_arguments else ""
    if is_deliberate(error):  # the student's own `raise`
        return message_text("hint.deliberate")
    if type(error) is NameError and error.name in NOTEBOOK.exercises:  # it uses an answer whose cell has not been run
        return message_text("hint.not-run", name=error.name)
    if isinstance(error, TypeError) and _failed_instruction(place).argrepr == "^":  # as in `x ^ 2` for `x ** 2`
        return message_text("hint.power")
    line = linecache.getline(place.tb_frame.f_code.co_filename, place.tb_lineno)
    instance = place.tb_frame.f_locals.get("self")  # None outside a method
    if instance is not None and (hint := _hint_on_self(error, instance, line)):
        return hint
    for pattern, key in HINTS.items():
        if re.search(pattern, f"{error_text}\n{line}"):
            return message_text(key)
    return ""


def _hint_on_self(error: BaseException, instance: object, line: str) -> str:
    """Return the hint for an error on this line of a method, if it comes from a forgotten `self.`. Otherwise "".

    First find the names that the line reads and that have no value. For such a name `b`, there are two cases:

    1. This line reads `b` where it should read `self.b`.
    2. Some method sets a local `b` where it should set `self.b`.
    """
    if isinstance(error, NameError):  # the line reads a bare `b`, and the error is like "name 'b' is not defined"
        quoted_names = re.findall(r"'(\w+)'", str(error))
        missing_names = quoted_names[:1]
    else:  # the line may read a `self.b` that was never set, or is still None
        attributes_read = re.findall(r"\bself\.(\w+)\b(?! *=)", line)  # each `self.b` that no `=` follows
        missing_names = [name for name in attributes_read if getattr(instance, name, None) is None]
    for name in missing_names:
        if getattr(instance, name, None) is not None:  # case 1: `b` is missing, but `self.b` has a value
            return message_text("hint.self", name=name)
        if isinstance(error, UnboundLocalError):  # this method sets a local `b` itself, so case 2 does not apply
            continue
        if method_name := _method_with_local(type(instance), name):  # case 2
            return message_text("hint.not-stored", name=name, method=method_name)
    return ""


def _method_with_local(owner: type, variable: str) -> str:
    """Return the name of the first method of the class that has this local variable, or "" if none has.

    A parameter counts as a local variable only in `__init__`, whose parameters are meant to be stored on `self`.
    """
    for method_name, method in inspect.getmembers(owner, inspect.isfunction):
        code = method.__code__
        skipped_arguments = 0 if method_name == "__init__" else code.co_argcount
        if variable in code.co_varnames[skipped_arguments:]:  # `co_varnames` starts with the arguments
            return method_name
    return ""


def _failed_instruction(place: TracebackType) -> dis.Instruction:
    """Return the bytecode instruction that was running at this place when the error arose."""
    instructions = dis.get_instructions(place.tb_frame.f_code)
    # `tb_lasti` is the offset at which the code stopped. It may lie inside an instruction, just past its start.
    started = [instruction for instruction in instructions if instruction.offset <= place.tb_lasti]
    return started[-1]


def _is_blank(code: CodeType) -> bool:
    """Tell whether the function has only one statement beside its docstring, which is then the placeholder."""
    try:
        function = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
    except (OSError, SyntaxError):
        return False
    if not isinstance(function, ast.FunctionDef):
        return False
    statements = function.body[1:] if ast.get_docstring(function) else function.body
    return len(statements) == 1
