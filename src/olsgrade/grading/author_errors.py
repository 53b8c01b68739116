"""Turns an error in an author's code into a sentence that names the file, the line and the remedy."""

import contextlib
import re
import traceback
from collections.abc import Iterator
from pathlib import Path

from olsgrade.common.errors import UserError

ONLY_ASSERT_AGREES = "A check cannot look at the student's result itself. Pass the call to assert_agrees(...)."
# The first pattern that is found in "ErrorType: message" gives the remedy.
REMEDIES = {
    r"^AssertionError|\bCalled\b": ONLY_ASSERT_AGREES,
    r"(call|expected)\(\) got an unexpected keyword": "Give `student` and `reference` their arguments by position.",
    r"^FileNotFoundError": "Put a data file beside the solution's notebook, and run `olsgrade release`.",
    r"^ModuleNotFoundError": "Install that package, or write the code in this file.",
    r"^NameError": "Import or define that name in this file.",
    r"^Unsatisfiable": "The strategy draws no value. Loosen its filters.",
    r"^UnfairError": "Call `require` in a check or in the reference. In a strategy, use `.filter`.",
    r"": "Correct that, and run the command again.",
}


class UnusableError(Exception):
    """An author's file asks for what cannot be done. The message follows the file's name, and has the remedy."""


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    """The error is placed on the innermost line in the folder of `path`, or else on `path` as a whole."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{_place(error, path)}: {_sentence(error)}") from error


def _place(error: Exception, path: Path) -> str:
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        lines.append((error.filename or "", error.lineno))
    theirs = [f"{name}, line {line}" for name, line in lines if Path(name).is_relative_to(path.parent)]
    return theirs[-1] if theirs else str(path)


def _sentence(error: Exception) -> str:
    if isinstance(error, UnusableError):
        return str(error)
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    raised = " ".join(f"{type(error).__name__}: {message}".split()).rstrip(":. ")
    remedy = next(remedy for pattern, remedy in REMEDIES.items() if re.search(pattern, raised))
    return f"{raised}. {remedy}"
