"""Known mistakes that need no entry in a catalogue: a method that works as if one argument were scaled or off by one.

An example is a ridge regression that uses `2 * lam` where the task has `lam`. Like a catalogued mistake, it keeps a
fixed share of the points (see docs/grading.md). A `Method` is one of an exercise's catalogued functions. For a mistake,
`keeps` is that share.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from olsgrade.common.messages import message
from olsgrade.common.notebook_rules.model_classes import as_function
from olsgrade.grading.catalogue import Method
from olsgrade.grading.findings import Mistake

# Takes an argument, and the number of rows of the call's first argument. Returns the wrong value that is used instead.
Distortion = Callable[[Any, int], Any]

VARIANT_SHARE = 0.6
# By the argument's type, and then by the key of the message that describes the distortion.
DISTORTIONS: dict[type, dict[str, Distortion]] = {
    int: {
        "given.plus-1": lambda count, _: count + 1,
        "given.less-1": lambda count, _: count - 1,
    },
    float: {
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
    },
}


@dataclass(frozen=True, kw_only=True)
class Variant(Method):
    """A method with one argument distorted."""

    mistakes: tuple[Mistake, ...]  # any mistake of the method itself, and then the distortion

    @property
    def mistake(self) -> Mistake:
        """All its mistakes as one, which is what the feedback and the reports name."""
        return Mistake.joined(self.mistakes)


@functools.cache
def variants_of(method: Method, argument_types: tuple[type, ...]) -> list[Method]:
    """Return a variant of the method for each distortion of each argument that is an int or a float.

    The method must be a right one, whose `keeps` is None, or a mistake with a share above 0. A variant of a right
    method keeps 60% of the points. A variant of a mistake makes both mistakes, and keeps 60% of that mistake's share.
    """
    own_mistakes = () if method.keeps is None else (method.mistake,)
    share = VARIANT_SHARE * (method.keeps or 1)
    variants: list[Method] = []
    for index, (name, argument_type) in enumerate(zip(method.parameters, argument_types, strict=False)):
        for key, distortion in DISTORTIONS.get(argument_type, {}).items():
            # `given` puts the distorted argument into words, such as twice `lam`.
            description = message("mistake.scaled", given=message(key, name=name), name=name)
            mistake = Mistake(f"{key}:{name}", (description,))
            function = _with_distorted_argument(method, index, distortion)
            variants.append(Variant(function, keeps=share, folder=method.folder, mistakes=(*own_mistakes, mistake)))
    return variants


def _with_distorted_argument(method: Method, index: int, distortion: Distortion) -> Callable[..., Any]:
    """Return a function that distorts its argument at this index, and then does what the method does."""

    def variant(*args: Any) -> Any:
        rows = len(np.atleast_1d(args[0]))
        distorted_args = list(args)
        distorted_args[index] = distortion(args[index], rows)
        return as_function(method.function)(*distorted_args)  # the method may be a class with `fit` and `predict`

    return variant
