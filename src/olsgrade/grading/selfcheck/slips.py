"""Finds a slip, which is a small and common error such as a wrong axis, by undoing it in the student's source.

The slip's hint is given only if the whole self-check then passes.
"""

import contextlib
import inspect
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import NamedTuple

from olsgrade.grading.selfcheck.failure import Failure, Rows, quoted_line
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text


class Slip(NamedTuple):
    """A regular expression that finds a slip, with the replacement that undoes it."""

    hint: str  # a message's key. Its field `name` is the text that was replaced
    pattern: str
    replacement: str


ARGUMENTS = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"  # of a call, with brackets up to two deep
TAKES_AN_AXIS = rf"\b(mean|std|var|sum|norm|delete|concatenate|append)\(({ARGUMENTS})\)"
SLIPS = (
    # `axis=1` or `.sum(-1)` gets the axis 0, and then the other way round.
    Slip("hint.axis", r"\b(axis ?= ?|mean\(|std\(|sum\()-?1(, keepdims=True)?(?=[,)])", r"\g<1>0"),
    Slip("hint.axis", r"\b(axis ?= ?|mean\(|std\(|sum\()0(?=[,)])", r"\g<1>1"),
    # `sum(a)` becomes `sum(*[a], axis=0)`. The `*[...]` keeps that valid if there is no argument, as in `a.sum()`.
    Slip("hint.axis", TAKES_AN_AXIS, r"\1(*[\2], axis=0)"),
    Slip("hint.axis", TAKES_AN_AXIS, r"\1(*[\2], axis=1)"),
    Slip("hint.lstsq", rf"\blstsq\({ARGUMENTS}\)", r"\g<0>[0]"),  # the call gets `[0]` after it
    Slip("hint.entrywise", r"(?<!\*)\*(?!\*)", "@"),  # a `*` that is no part of `**`
    Slip("hint.power", r"\^", "**"),
    # The last two undo a column of shape (m, 1) where a vector is needed.
    Slip("hint.grew", r"(?<=\S), ?1\)\)", "))"),  # `np.ones((m, 1))` becomes `np.ones((m))`
    Slip("hint.grew", r"\.reshape\(-1, ?1\)|\[:, ?(None|np\.newaxis)\]", ""),  # `.reshape(-1, 1)` or `[:, None]`
)


def proven_slip(failure: Failure, exercise: str, check_again: Callable[[], Failure | None]) -> Rows:
    """Return two rows for the failure's report if a slip explains it: the student's line, and a hint. Otherwise {}.

    Each possible slip is undone in turn, and `check_again` then runs the self-check. That returns None for a pass.
    """
    sources = _sources_involved(exercise, failure)
    for slip in (*SLIPS, *_forgotten_self_slips("".join(sources.values()))):
        for function, source in sources.items():
            for match, edited_source in _edits(slip, source):
                with _running_as(function, edited_source) as is_replaced:
                    if not is_replaced:
                        continue
                    new_failure = check_again()
                if new_failure is None:  # the edit makes the self-check pass, which proves the slip
                    line_number = function.__code__.co_firstlineno + source.count("\n", 0, match.start())
                    hint = message_text(slip.hint, name=match[0])
                    return {"row.your-line": quoted_line(function.__code__, line_number), "row.hint": hint}
                if new_failure.is_endless:  # give up, because each further try could take as long
                    # `check_again` has recorded that the answer runs out of time, but it was our edit that did.
                    del NOTEBOOK.timed_out[exercise]
                    return {}
    return {}


def _forgotten_self_slips(source: str) -> list[Slip]:
    """Return a slip for each attribute in the source. For `self.b`, it finds a `b` with no dot before it."""
    attributes = sorted(set(re.findall(r"\bself\.(\w+)", source)))
    return [Slip("hint.self", rf"(?<![\w.]){name}\b", f"self.{name}") for name in attributes]


def _sources_involved(exercise: str, failure: Failure) -> dict[FunctionType, str]:
    """Return the source of the answer, or of each of its methods, and of each helper that the failing call ran.

    Only functions that are written in the notebook count, and another exercise's function is no helper.
    """
    answer = NOTEBOOK.variables[exercise]  # `variables` has the notebook's globals
    functions = list(vars(answer).values()) if isinstance(answer, type) else [answer]
    helper_names = [name for name in sorted(failure.called) if name not in NOTEBOOK.exercises]
    functions += map(NOTEBOOK.variables.get, helper_names)
    sources = {}
    for function in functions:
        if isinstance(function, FunctionType) and NOTEBOOK.owns_function(function):
            with contextlib.suppress(OSError):  # it was not typed in a cell
                sources[function] = textwrap.dedent(inspect.getsource(function))
    return sources


def _edits(slip: Slip, source: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each way to undo the slip, as the first match that is changed and the whole edited source.

    First each match is changed alone. Then, for a slip that was made more than once, each match is changed together
    with all that follow it. With three matches a, b and c, the edits change a, then b, then c, then b+c, then a+b+c.
    """
    found = list(re.finditer(slip.pattern, source))
    for match in found:
        yield match, source[: match.start()] + match.expand(slip.replacement) + source[match.end() :]
    # The hint quotes the first changed match. Trying b+c before a+b+c avoids blaming a when only b and c are wrong.
    for match in reversed(found[:-1]):
        edited_rest = re.sub(slip.pattern, slip.replacement, source[match.start() :])
        yield match, source[: match.start()] + edited_rest


@contextlib.contextmanager
def _running_as(function: FunctionType, source: str) -> Iterator[bool]:
    """Make the function run this other source for the length of the block, and yield whether that was possible.

    It is not possible if the source does not compile (`SyntaxError`), defines no function of this name
    (`StopIteration`), or needs other enclosing variables than the function has (`ValueError`).
    """
    original_code = function.__code__
    with contextlib.suppress(SyntaxError, ValueError, StopIteration), warnings.catch_warnings(action="ignore"):
        # The code of a function is one of the constants of the module that defines it.
        constants = compile(source, "<edited>", "exec").co_consts
        codes = (constant for constant in constants if isinstance(constant, CodeType))
        function.__code__ = next(code for code in codes if code.co_name == original_code.co_name)
    try:
        yield function.__code__ is not original_code  # False if an error above prevented the assignment
    finally:
        function.__code__ = original_code
