"""Mistakes that any exercise has: the right method, with one number scaled or counted wrongly."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from olsgrade.common.messages import message
from olsgrade.common.notebook_rules.model_classes import as_function
from olsgrade.grading.catalogue import Method
from olsgrade.grading.findings import Mistake

Change = Callable[[Any, int], Any]  # of the number, given how many rows the first argument has
KEEPS = 0.6
FOR_COUNTS: dict[str, Change] = {"given.plus-1": lambda count, _: count + 1, "given.less-1": lambda count, _: count - 1}
FOR_AMOUNTS: dict[str, Change] = {
    "given.twice": lambda amount, _: 2 * amount,
    "given.half": lambda amount, _: amount / 2,
    "given.minus": lambda amount, _: -amount,
    "given.square": lambda amount, _: amount**2,
    "given.root": lambda amount, _: np.sqrt(amount),
    "given.times-rows": lambda amount, rows: amount * rows,
    "given.times-twice-rows": lambda amount, rows: 2 * amount * rows,
    "given.times-half-rows": lambda amount, rows: amount * rows / 2,
    "given.over-rows": lambda amount, rows: amount / rows,
    "given.over-twice-rows": lambda amount, rows: amount / rows / 2,
}


@dataclass(frozen=True, kw_only=True)
class Variant(Method):
    mistakes: tuple[Mistake, ...]

    @property
    def mistake(self) -> Mistake:
        return Mistake.joined(self.mistakes)


@functools.cache
def variants_of(method: Method, types: tuple[type, ...]) -> list[Method]:
    """`types` are those of the arguments. If `method` is a mistake itself, each variant makes both."""
    variants: list[Method] = []
    besides = () if method.keeps is None else (method.mistake,)
    for index, (name, kind) in enumerate(zip(method.parameters, types, strict=False)):
        for key, change in {int: FOR_COUNTS, float: FOR_AMOUNTS}.get(kind, {}).items():
            said = message("mistake.scaled", given=message(key, name=name), name=name)
            mistakes = (*besides, Mistake(f"{key}:{name}", (said,)))
            variants.append(
                Variant(
                    _with_changed(method, index, change), KEEPS * (method.keeps or 1), method.folder, mistakes=mistakes
                )
            )
    return variants


def _with_changed(method: Method, index: int, change: Change) -> Callable[..., Any]:
    def variant(*args: Any) -> Any:
        changed = list(args)
        changed[index] = change(args[index], len(np.atleast_1d(args[0])))
        return as_function(method.function)(*changed)

    return variant
