"""Mistakes that look the same in any exercise. A pattern is named only if no wrong result contradicts it."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.linalg import norm
from numpy.typing import NDArray

from olsgrade.grading.case import Case, UnfairError
from olsgrade.grading.catalogue import Exercise
from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.grading.trial import Trial
from olsgrade.sandbox import wire

Array = NDArray[Any]
MIN_CASES = 2


class Miss(NamedTuple):
    got: Array
    right: Close
    case: Case

    @property
    def slack(self) -> float:
        return float(norm(self.right.tolerance) / norm(self.right.value))

    @property
    def error(self) -> float:
        return float(norm(self.got - self.right.value) / norm(self.right.value)) if self.fits else np.inf

    @property
    def fits(self) -> bool:
        return self.got.shape == self.right.shape


Pattern = tuple[str, Callable[[Miss], object]]  # the test gives None for a case that cannot tell

# What was done to the right answer.
CHANGES: dict[str, Callable[[Array], Any]] = {
    "The result is the transpose of the right one. Check which index is the row.": np.transpose,
    "The right numbers come in reverse order.": lambda a: a[..., ::-1],
    "The right numbers come flattened into one row.": lambda a: a.reshape(len(a) * a.shape[1]),
    "The result has the wrong sign.": np.negative,
    "The result has lost its minus signs.": np.abs,
    "The result is the square root of the right one. Is a square missing?": np.sqrt,
    "The result is the square of the right one. Is a square root missing?": np.square,
    "The result is 1 divided by the right one. Is a ratio upside down?": np.reciprocal,
    "The result is the inverse of the right matrix.": np.linalg.inv,
    "The result is cut off to whole numbers. Look for `int`, or an array of integers.": np.trunc,
    "The right numbers come sorted, and so out of their places.": partial(np.sort, axis=0),
    "Only the diagonal of the right matrix comes back.": np.diagonal,
    "The first entry or column is missing.": lambda a: a[..., 1:],
    "The last entry or column is missing.": lambda a: a[..., :-1],
}
CHANGES |= {
    f"The result is rounded to {places} decimals. Round only when you print.": partial(np.round, decimals=places)
    for places in range(16)
}
PARTS: dict[str, Callable[[Array], Array]] = {
    "the first entry is": lambda a: np.arange(a.size).reshape(a.shape) == 0,
    "the last entry is": lambda a: np.arange(a.size).reshape(a.shape) == a.size - 1,
    "the diagonal is": lambda a: np.equal(*np.indices(a.shape)),
    "the entries below the diagonal are": lambda a: np.greater(*np.indices(a.shape)),
    "the entries above the diagonal are": lambda a: np.less(*np.indices(a.shape)),
    "the entries off the diagonal are": lambda a: np.not_equal(*np.indices(a.shape)),
    "the first column is": lambda a: np.indices(a.shape)[1] == 0,
    "the last column is": lambda a: np.indices(a.shape)[1] == a.shape[1] - 1,
}
# What was done to an argument, by its type. `rows` is the length of the first argument.
MISREADINGS: dict[type, dict[str, Callable[[Any, int], Any]]] = {
    int: {"{0} + 1": lambda v, _: v + 1, "{0} - 1": lambda v, _: v - 1},
    float: {
        "2 * {0}": lambda v, _: 2 * v,
        "{0} / 2": lambda v, _: v / 2,
        "abs({0})": lambda v, _: abs(v),
        "-{0}": lambda v, _: -v,
        "int({0})": lambda v, _: float(int(v)),
        "{0} ** 2": lambda v, _: v * v,
        "{0} ** 0.5": lambda v, _: abs(v) ** 0.5,
        "{0} * len({1})": lambda v, rows: v * rows,
        "{0} / len({1})": lambda v, rows: v / rows,
    },
    wire.Array: {
        "{0}.T": lambda v, _: v.T,
        "abs({0})": lambda v, _: abs(v),
        "{0}.astype(int)": lambda v, _: np.trunc(v),
        "np.maximum({0}, 0)": lambda v, _: np.maximum(v, 0),
        "{0} - {0}.mean(axis=0)": lambda v, _: v - v.mean(axis=0),
        "{0} / np.linalg.norm({0}, axis=0)": lambda v, _: v / norm(v, axis=0),
    },
}


def misses(verdicts: list[Verdict]) -> list[Miss]:
    return [
        Miss(got * 1, verdict.expected, verdict.case)
        for verdict in verdicts
        if (got := wire.numbers(verdict.reply.value)) is not None and isinstance(verdict.expected, Close)
    ]


def relation(exercise: Exercise, failures: list[Verdict]) -> str:
    """How the wrong results relate to the right ones."""
    found = sorted(misses(failures), key=lambda miss: miss.case.size)
    if len(found) < max(MIN_CASES, len(failures) / 2) or any(v.fault and v.fault.slip for v in failures):
        return ""
    for sentence, test in _patterns(exercise, found):
        support = 0
        for miss in found:
            if (holds := _holds(test, miss)) is False:
                break
            support += bool(holds)
        else:
            if support >= max(MIN_CASES, len(found) / 5):
                return sentence
    return ""


def stale(trial: Trial) -> str:
    """Is every wrong result, to the last bit, the result of an earlier call? Round numbers recur by chance."""
    values = [verdict.reply.value for verdict in trial.verdicts]
    wrong = [(value, values[:i]) for i, value in enumerate(values) if trial.verdicts[i].fault]
    telling = sum(isinstance(value, wire.Array) and len(set(value.data)) > 12 for value, _ in wrong)
    if telling >= MIN_CASES and all(value in earlier for value, earlier in wrong):
        return "It returns the result of an earlier call. Does it keep something from one call to the next?"
    return ""


def _holds(test: Callable[[Miss], object], miss: Miss) -> bool | None:
    try:
        return None if (result := test(miss)) is None else bool(result)
    except UnfairError:
        return None
    except (ArithmeticError, IndexError, TypeError, ValueError):  # the shapes do not allow it
        return False


def _patterns(exercise: Exercise, found: list[Miss]) -> Iterator[Pattern]:
    """From the most specific to the least."""
    yield "The result is all zeros where it should not be.", lambda m: m.fits and not m.got.any()
    if _varied([miss.got for miss in found]) and _varied([miss.right.value for miss in found]):
        yield from ((sentence, partial(_changed, change)) for sentence, change in CHANGES.items())
        yield from _constants(found)
        yield "The result has only single precision, about 7 digits. Keep to float64.", _single_precision
    yield from _misreadings(exercise, found[0].case)
    if sum(miss.got.size > 2 for miss in found) >= MIN_CASES:  # of a single number these say nothing
        for part, mask in PARTS.items():
            yield f"Only {part} wrong; the rest is right.", partial(_wrong_only_in, mask)
        yield "Every entry is off by the same factor. Check what you multiply or divide by.", _parallel
    near = "The result is close to the right one, but further off than rounding explains."
    yield (
        f"{near} Look for an early stop, a small added constant, or a formula that cancels digits.",
        lambda m: m.error < 1e-3,
    )
    yield "The result is too high.", lambda m: m.fits and not m.got.ndim and m.got > m.right.value
    yield "The result is too low.", lambda m: m.fits and not m.got.ndim and m.got < m.right.value


def _varied(arrays: list[Array]) -> bool:
    """A few small whole numbers fit almost any pattern by chance."""
    whole = all((array == np.round(array)).all() and array.size == 1 for array in arrays)
    return len({array.tobytes() for array in arrays}) >= (4 if whole else MIN_CASES)


def _changed(change: Callable[[Array], Array], miss: Miss) -> bool | None:
    if not miss.right.value.any():
        return None
    changed = np.asarray(change(miss.right.value))
    allowed = (2 * miss.slack + 1e-13) * norm(changed)
    return bool(miss.got.shape == changed.shape and norm(miss.got - changed) <= allowed < np.inf)


def _constants(found: list[Miss]) -> Iterator[Pattern]:
    best = min(found, key=lambda miss: miss.slack)
    if not np.isfinite(best.error):
        return
    if abs((ratio := _ratio(best)) - 1) > 1e-3:
        neat = Fraction(ratio).limit_denominator(100)
        factor = neat if abs(neat - ratio) < 1e-9 * abs(ratio) else f"{ratio:.4g}"
        yield (
            f"The result is {factor} times the right one. Look for a stray factor.",
            lambda m: m.right.accepts(m.got / ratio),
        )
    if shift := round(float(np.mean(best.got.real - best.right.value))):
        yield (
            f"The result is {abs(shift)} too {'high' if shift > 0 else 'low'}.",
            lambda m: m.right.accepts(m.got - shift),
        )
    name = next(iter(best.case.args))
    for axis, noun in enumerate(("rows", "columns")):
        for verb, power in (("divided", 1), ("multiplied", -1)):
            yield (
                f"The result is the right one {verb} by the number of {noun} of {name}.",
                partial(_scaled, name, axis, power),
            )


def _misreadings(exercise: Exercise, sample: Case) -> Iterator[Pattern]:
    """Is it the right answer to a slightly different question?"""
    first = next(iter(sample.args))

    def right_for(name: str, value: object, miss: Miss) -> bool | None:
        packed: Any = wire.pack(value)
        other = exercise.expected(replace(miss.case, args={**miss.case.args, name: packed}))
        return isinstance(other, Close) and (other.accepts(miss.got) if other.sharp else None)

    def misread(name: str, change: Callable[[Any, int], Any], miss: Miss) -> bool | None:
        return right_for(name, change(getattr(miss.case, name), len(getattr(miss.case, first))), miss)

    def smaller(name: str, miss: Miss) -> bool:
        return any(_holds(partial(right_for, name, value), miss) for value in range(getattr(miss.case, name)))

    for name, value in reversed(sample.args.items()):
        for text, change in MISREADINGS[type(value)].items():
            yield (
                f"The result would be right for `{text.format(name, first)}` in place of `{name}`.",
                partial(misread, name, change),
            )
        if isinstance(value, int):
            yield (
                f"The result would be right for a smaller `{name}`. Does the code stop early?",
                partial(smaller, name),
            )


def _ratio(miss: Miss) -> float:
    return float(np.vdot(miss.right.value, miss.got).real / np.vdot(miss.right.value, miss.right.value))


def _scaled(name: str, axis: int, power: int, miss: Miss) -> bool:
    return miss.right.accepts(miss.got * float(getattr(miss.case, name).shape[axis]) ** power)


def _single_precision(miss: Miss) -> bool:
    return bool((miss.got == miss.got.real.astype(np.float32)).all()) and miss.error < 1e-3


def _wrong_only_in(mask: Callable[[Array], Array], miss: Miss) -> bool:
    return miss.fits and miss.right.accepts(np.where(mask(miss.got), miss.right.value, miss.got))


def _parallel(miss: Miss) -> bool | None:
    """Under a loose tolerance, one dominant direction makes any two results look parallel."""
    return miss.right.accepts(miss.got / _ratio(miss)) and (miss.slack < 1e-9 or None)
