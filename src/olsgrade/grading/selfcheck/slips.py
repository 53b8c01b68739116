"""Finds a common slip by undoing it. Its hint is given only if the whole self-check then passes."""

import contextlib
import inspect
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import NamedTuple

from olsgrade.grading.selfcheck.failure import Failure, quoted_line
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text


class Slip(NamedTuple):
    hint: str  # a message's key. Its field `name` is the text that was replaced
    pattern: str
    replacement: str


ARGUMENTS = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"  # of a call, with brackets up to two deep
TAKES_AN_AXIS = rf"\b(mean|std|var|sum|norm|delete|concatenate|append)\(({ARGUMENTS})\)"
SLIPS = (
    Slip("hint.axis", r"\b(axis ?= ?|mean\(|std\(|sum\()-?1(, keepdims=True)?(?=[,)])", r"\g<1>0"),
    Slip("hint.axis", r"\b(axis ?= ?|mean\(|std\(|sum\()0(?=[,)])", r"\g<1>1"),
    Slip("hint.axis", TAKES_AN_AXIS, r"\1(*[\2], axis=0)"),
    Slip("hint.axis", TAKES_AN_AXIS, r"\1(*[\2], axis=1)"),
    Slip("hint.lstsq", rf"\blstsq\({ARGUMENTS}\)", r"\g<0>[0]"),
    Slip("hint.entrywise", r"(?<!\*)\*(?!\*)", "@"),
    Slip("hint.power", r"\^", "**"),
    Slip("hint.grew", r"(?<=\S), ?1\)\)", "))"),
    Slip("hint.grew", r"\.reshape\(-1, ?1\)|\[:, ?(None|np\.newaxis)\]", ""),
)


def proven_slip(failure: Failure, exercise: str, check_again: Callable[[], Failure | None]) -> dict[str, str]:
    """Return the rows with the line and the hint of a slip that explains the failure. They are empty if none does."""
    sources = dict(_own_sources(exercise, failure))
    attributes = sorted(set(re.findall(r"\bself\.(\w+)", "".join(sources.values()))))
    without_self = [Slip("hint.self", rf"(?<![\w.]){name}\b", f"self.{name}") for name in attributes]
    for slip in (*SLIPS, *without_self):
        for function, source in sources.items():
            for place, edited in _edits(slip, source):
                with _running_as(function, edited) as is_replaced:
                    outcome = check_again() if is_replaced else failure
                if outcome is None:
                    number = function.__code__.co_firstlineno + source.count("\n", 0, place.start())
                    hint = message_text(slip.hint, name=place[0])
                    return {"row.your-line": quoted_line(function.__code__, number), "row.hint": hint}
                if outcome.is_endless:  # each further try could take as long
                    del NOTEBOOK.endless[exercise]
                    return {}
    return {}


def _own_sources(exercise: str, failure: Failure) -> Iterator[tuple[FunctionType, str]]:
    """Yield the answer or its methods, and the helpers that it called, each with its source."""
    answer = NOTEBOOK.names[exercise]
    functions = list(vars(answer).values()) if isinstance(answer, type) else [answer]
    functions += [NOTEBOOK.names.get(name) for name in sorted(failure.called) if name not in NOTEBOOK.exercises]
    for function in functions:
        if isinstance(function, FunctionType) and function.__globals__ is NOTEBOOK.names:
            with contextlib.suppress(OSError):  # it was not typed in a cell
                yield function, textwrap.dedent(inspect.getsource(function))


def _edits(slip: Slip, source: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield a place and the source with the slip undone: at each place alone, and then from each place to the end."""
    places = list(re.finditer(slip.pattern, source))
    for place in places:
        yield place, source[: place.start()] + place.expand(slip.replacement) + source[place.end() :]
    for place in reversed(places[:-1]):  # the last first, so that the place which is reported had to change
        yield place, source[: place.start()] + re.sub(slip.pattern, slip.replacement, source[place.start() :])


@contextlib.contextmanager
def _running_as(function: FunctionType, source: str) -> Iterator[bool]:
    """Give the function this source for a while, and yield whether that was possible."""
    original = function.__code__
    with contextlib.suppress(SyntaxError, ValueError, StopIteration), warnings.catch_warnings(action="ignore"):
        constants = compile(source, "<edited>", "exec").co_consts
        codes = (constant for constant in constants if isinstance(constant, CodeType))
        function.__code__ = next(code for code in codes if code.co_name == original.co_name)
    try:
        yield function.__code__ is not original
    finally:
        function.__code__ = original
