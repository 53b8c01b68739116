"""Mistakes that any exercise has: the right method, with one number scaled or counted wrongly."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from olsgrade.grading.catalogue import Method

Change = Callable[[Any, int], Any]  # of the number, given how many rows the first argument has
KEEPS = 0.6
FOR_COUNTS: dict[str, Change] = {"`{}` + 1": lambda count, _: count + 1, "`{}` − 1": lambda count, _: count - 1}
FOR_AMOUNTS: dict[str, Change] = {
    "twice `{}`": lambda amount, _: 2 * amount,
    "half of `{}`": lambda amount, _: amount / 2,
    "minus `{}`": lambda amount, _: -amount,
    "the square of `{}`": lambda amount, _: amount**2,
    "the square root of `{}`": lambda amount, _: np.sqrt(amount),
    "`{}` times the number of rows": lambda amount, rows: amount * rows,
    "`{}` times twice the number of rows": lambda amount, rows: 2 * amount * rows,
    "`{}` times half the number of rows": lambda amount, rows: amount * rows / 2,
    "`{}` divided by the number of rows": lambda amount, rows: amount / rows,
    "`{}` divided by twice the number of rows": lambda amount, rows: amount / rows / 2,
}


@functools.cache
def of(method: Method, types: tuple[type, ...]) -> list[Method]:
    """`types` are those of the arguments. If `method` is a mistake itself, each variant makes both."""
    return list(_variants(method, types))


def _variants(method: Method, types: tuple[type, ...]) -> Iterator[Method]:
    for index, (name, kind) in enumerate(zip(method.parameters, types, strict=False)):
        for words, change in {int: FOR_COUNTS, float: FOR_AMOUNTS}.get(kind, {}).items():
            variant = _with_changed(method, index, change)
            variant.__doc__ = _hint(method, f"works as if it were given {words.format(name)} in place of `{name}`")
            yield Method(variant, KEEPS * (method.keeps or 1), method.folder)


def _hint(method: Method, clause: str) -> str:
    """Its first sentence names the mistake, so it has both faults."""
    if method.keeps is None:
        return f"It {clause}. Check each place where that argument comes in."
    first, _, rest = method.hint.partition(". ")
    return f"{first.rstrip('.')}, and it {clause}. {rest}"


def _with_changed(method: Method, index: int, change: Change) -> Callable[..., Any]:
    def variant(*args: Any) -> Any:
        changed = list(args)
        changed[index] = change(args[index], len(np.atleast_1d(args[0])))
        return method.function(*changed)

    return variant
