"""Mistakes that look the same in any exercise. A pattern is named only if every wrong result shows it."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from olsgrade.grading.case import Case, UnfairError
from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Suite
from olsgrade.grading.trial import Trial
from olsgrade.sandbox import wire

Array = NDArray[Any]
Test = Callable[[Array, Close, Case], object]
MIN_CASES = 2


def relation(suite: Suite, failures: list[Verdict]) -> str:
    """How the wrong results relate to the right ones."""
    pairs = [
        (got * 1, verdict.expected, verdict.case)
        for verdict in failures
        if (got := wire.numbers(verdict.reply.value)) is not None and isinstance(verdict.expected, Close)
    ]
    if len(pairs) < max(MIN_CASES, len(failures) / 2) or any(v.fault and v.fault.slip for v in failures):
        return ""
    with np.errstate(all="ignore"):
        for sentence, test in _relations(suite, pairs):
            if all(_holds(test, *pair) for pair in pairs):
                return sentence
    return ""


def regime(trial: Trial) -> str:
    """On which kind of input it goes wrong, if one kind covers every failure and few successes."""
    wrong = [set(verdict.case.traits) for verdict in trial.verdicts if verdict.fault]
    right = [set(verdict.case.traits) for verdict in trial.verdicts if not verdict.fault]
    if len(wrong) < MIN_CASES or len(right) < MIN_CASES or trial.stops:
        return ""
    for sentence, these, others in (("it goes wrong", wrong, right), ("it is right", right, wrong)):
        exceptions = {
            trait: sum(trait in case for case in others) for trait in sorted(set.intersection(*these))
        }
        trait = min(exceptions, key=exceptions.__getitem__, default="")
        if trait and exceptions[trait] <= min(len(these), len(others) / 3):
            return f"On our cases {sentence} only when {trait}."
    return ""


def _holds(test: Test, got: Array, right: Close, case: Case) -> bool:
    try:
        return bool(test(got, right, case))
    except (UnfairError, ArithmeticError, IndexError, TypeError, ValueError):  # the shapes do not allow it
        return False


def _relations(suite: Suite, pairs: list[tuple[Array, Close, Case]]) -> Iterator[tuple[str, Test]]:
    yield (
        "The result is the transpose of the right one. Check which index is the row.",
        lambda g, r, _: r.accepts(g.T),
    )
    yield "The right numbers come in reverse order.", lambda g, r, _: r.accepts(g[..., ::-1])
    yield (
        "The right numbers come flattened into one row.",
        lambda g, r, _: g.ndim == 1 and r.accepts(g.reshape(r.value.shape)),
    )
    yield "The result has the wrong sign.", lambda g, r, _: r.accepts(-g)
    yield "The result has lost its minus signs.", _is(np.abs)
    yield (
        "The result is all zeros where it should not be.",
        lambda g, r, _: g.shape == r.shape and not g.any(),
    )
    yield "The result is the square root of the right one. Is a square missing?", _is(np.sqrt)
    yield "The result is the square of the right one. Is a square root missing?", _is(np.square)
    yield "The result is 1 divided by the right one. Is a ratio upside down?", _is(np.reciprocal)
    yield "The result is the inverse of the right matrix.", _is(np.linalg.inv)
    yield "The result is cut off to whole numbers. Is it stored in an integer array?", _is(np.trunc)
    yield (
        "The right numbers come sorted, and so out of their places.",
        _is(lambda value: np.sort(value, axis=0)),
    )
    yield "Only the diagonal of the right matrix comes back.", _is(np.diagonal)
    yield "The first entry or column is missing.", _is(lambda value: value[..., 1:])
    yield "The last entry or column is missing.", _is(lambda value: value[..., :-1])
    yield from _constants(pairs)
    for places in range(16):
        yield (
            f"The result is rounded to {places} decimals. Round only when you print.",
            _is(_rounding(places)),
        )
    yield "The result has only single precision, about 7 digits. Keep to float64.", _single_precision
    yield from _altered_arguments(suite, pairs[0][2])
    if sum(got.size > 2 for got, _, _ in pairs) >= MIN_CASES:  # of a single number these say nothing
        for part, mask in PARTS.items():
            yield f"Only {part} wrong; the rest is right.", _wrong_only_in(mask)
        yield "Every entry is off by the same factor. Check what you multiply or divide by.", _parallel
    yield "The result is close to the right one, but loses more digits than rounding explains. " + NEAR, _near


NEAR = "Look for rounding, single precision, an early stop, or a small constant added for safety."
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


def _is(change: Callable[[Array], Array]) -> Test:
    def test(got: Array, right: Close, _: Case) -> bool:
        changed = np.asarray(change(right.value))
        slack = np.linalg.norm(right.tolerance) / np.linalg.norm(right.value) + 1e-13
        return got.shape == changed.shape and bool(
            np.linalg.norm(got - changed) <= slack * np.linalg.norm(changed)
        )

    return test


def _rounding(places: int) -> Callable[[Array], Array]:
    return lambda value: np.round(value, places)


def _constants(pairs: list[tuple[Array, Close, Case]]) -> Iterator[tuple[str, Test]]:
    got, right, case = min(
        pairs, key=lambda pair: np.linalg.norm(pair[1].tolerance) / np.linalg.norm(pair[1].value)
    )
    if got.shape != right.shape or not np.isfinite(got).all():
        return
    if (
        np.isfinite(ratio := np.vdot(right.value, got).real / np.vdot(right.value, right.value))
        and abs(ratio - 1) > 1e-3
    ):
        neat = Fraction(ratio).limit_denominator(100)
        factor = neat if abs(neat - ratio) < 1e-9 * abs(ratio) else f"{ratio:.4g}"
        yield (
            f"The result is {factor} times the right one. Look for a stray factor.",
            lambda g, r, _: r.accepts(g / ratio),
        )
    if shift := round(float(np.mean(got.real - right.value))):
        size = f"{abs(shift)} too {'high' if shift > 0 else 'low'}"
        yield f"The result is {size}.", lambda g, r, _: r.accepts(g - shift)
    name = next(iter(case.args))
    for axis, noun in enumerate(("rows", "columns")):
        for verb, power in (("divided", 1), ("multiplied", -1)):
            sentence = f"The result is the right one {verb} by the number of {noun} of {name}."
            yield sentence, _scaled_by_side(name, axis, power)


def _scaled_by_side(name: str, axis: int, power: int) -> Test:
    return lambda got, right, case: right.accepts(got * float(getattr(case, name).shape[axis]) ** power)


def _altered_arguments(suite: Suite, sample: Case) -> Iterator[tuple[str, Test]]:
    """Is it the right answer to a slightly different question?"""

    def right_for(name: str, change: Callable[[Any, Case], Any]) -> Test:
        def test(got: Array, _: Close, case: Case) -> bool:
            value = wire.pack(change(getattr(case, name), case))
            other = suite.exercise.expected(replace(case, args={**case.args, name: value}))
            return isinstance(other, Close) and other.sharp and other.accepts(got)

        return test

    first = next(iter(sample.args))
    for name, value in sample.args.items():
        changes: dict[str, Callable[[Any, Case], Any]]
        if isinstance(value, int):
            changes = {f"{name} + 1": lambda v, _: v + 1, f"{name} - 1": lambda v, _: v - 1}
        elif isinstance(value, float):
            changes = {
                f"2 * {name}": lambda v, _: 2 * v,
                f"{name} / 2": lambda v, _: v / 2,
                f"-{name}": lambda v, _: -v,
                f"abs({name})": lambda v, _: abs(v),
                f"{name} ** 2": lambda v, _: v * v,
                f"{name} ** 0.5": lambda v, _: abs(v) ** 0.5,
                f"{name} * len({first})": lambda v, case: v * len(getattr(case, first)),
                f"{name} / len({first})": lambda v, case: v / len(getattr(case, first)),
            }
        else:
            changes = {
                f"{name}.T": lambda v, _: v.T,
                f"-{name}": lambda v, _: -v,
                f"abs({name})": lambda v, _: abs(v),
                f"{name}.astype(int)": lambda v, _: np.trunc(v),
                f"{name} - {name}.mean(axis=0)": lambda v, _: v - v.mean(axis=0),
            }
        for text, change in changes.items():
            yield f"The result would be right for `{text}` in place of `{name}`.", right_for(name, change)


def _single_precision(got: Array, right: Close, _: Case) -> bool:
    return bool(
        got.shape == right.shape
        and got.any()
        and (got == got.real.astype(np.float32)).all()
        and _error(got, right) < 1e-3
    )


def _wrong_only_in(mask: Callable[[Array], Array]) -> Test:
    return lambda got, right, _: (
        got.shape == right.shape and right.accepts(np.where(mask(got), right.value, got))
    )


def _parallel(got: Array, right: Close, _: Case) -> bool:
    ratio = np.vdot(right.value, got) / np.vdot(right.value, right.value)
    return bool(ratio != 0 and right.accepts(got / ratio))


def _near(got: Array, right: Close, _: Case) -> bool:
    return got.shape == right.shape and _error(got, right) < 1e-3


def _error(got: Array, right: Close) -> float:
    return float(np.linalg.norm(got - right.value) / np.linalg.norm(right.value))
