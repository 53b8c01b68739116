"""Turns an error in an author's code into a sentence that names the file, the line and the remedy.

The *author* writes a course's exercises. A *check* is one of their hidden tests, and a *strategy* is what Hypothesis
draws its test cases from.
"""

import contextlib
import re
import traceback
from collections.abc import Iterator
from pathlib import Path

from olsgrade.common.errors import UserError

ONLY_ASSERT_AGREES = "A check cannot look at the student's result itself. Pass the call to assert_agrees(...)."
# The first pattern that is found in "ErrorType: message" gives the remedy.
REMEDIES = {
    # In a check, calling the student's function only returns a `Called`, which records the call. Using that as a result
    # fails an `assert`, or gives an error such as "'Called' object has no attribute 'shape'".
    r"^AssertionError|\bCalled\b": ONLY_ASSERT_AGREES,
    r"(call|expected)\(\) got an unexpected keyword": "Give `student` and `reference` their arguments by position.",
    r"^FileNotFoundError": "Put a data file beside the solution's notebook, and run `olsgrade release`.",
    r"^ModuleNotFoundError": "Install that package, or write the code in this file.",
    r"^NameError": "Import or define that name in this file.",
    r"^Unsatisfiable": "The strategy draws no value. Loosen its filters.",
    r"^UnfairError": "Call `require` in a check or in the reference. In a strategy, use `.filter`.",
    r"": "Correct that, and run the command again.",  # the empty pattern is found in any text
}


class UnusableError(Exception):
    """An author's file asks for what cannot be done. The message follows the file's name, and has the remedy."""


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn any error in the block into a `UserError` that says where the author's file `path` is wrong, and what to do.

    An error that is a `UserError` already passes through unchanged.
    """
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{_place(error, path)}: {_sentence(error)}") from error


def _place(error: Exception, path: Path) -> str:
    """Return "FILE, line N" for the traceback's innermost line in the author's code, or else `path` alone.

    The author's code is any file in the folder of `path`, or below it.
    """
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):  # its own line never ran, and so is not in the traceback
        places.append((error.filename or "", error.lineno))
    for file_name, line in reversed(places):  # from the innermost outwards
        if Path(file_name).is_relative_to(path.parent):
            return f"{file_name}, line {line}"
    return str(path)


def _sentence(error: Exception) -> str:
    """Return the error on one line, followed by its remedy. An `UnusableError` has its remedy already."""
    if isinstance(error, UnusableError):
        return str(error)
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    words = f"{type(error).__name__}: {message}".split()
    error_text = " ".join(words).rstrip(":. ")
    remedy = next(remedy for pattern, remedy in REMEDIES.items() if re.search(pattern, error_text))
    return f"{error_text}. {remedy}"
