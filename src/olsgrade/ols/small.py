"""Strategies for the small, tidy cases that feedback shows. Marks never depend on them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import strategies as st

from olsgrade.grading.case import Case
from olsgrade.ols import exact
from olsgrade.ols.describe import make_case
from olsgrade.ols.exact import Floats

SHAPES = [(2, 2), (3, 2), (2, 3), (1, 1), (2, 1), (1, 2), (3, 3), (4, 3), (4, 2)]
SCALES = st.sampled_from([1, 1, 1, 1, 0.5, 0.1, 1e-6, 1e-6, 1e6])
# Entries start from these and not from all ones, on which many different mistakes give the same result.
PLAIN = [1, 2, 3, 1, 2, 1, 1, 3, 2, 2, 1, 1]
OFFSETS = [0, -1, 1, -2, -3, -4]


Structure = Callable[[Floats], Floats]


def _with_column(index: int, column: Callable[[Floats], Any]) -> Structure:
    def change(X: Floats) -> Floats:
        X[:, index] = column(X)
        return X

    return change


def _nearly_dependent(gap: float) -> Structure:
    return _with_column(-1, lambda X: X[:, 0] + gap * (np.arange(len(X)) == 0))


STRUCTURES: list[Structure] = [
    *[np.array] * 6,
    _with_column(0, lambda X: 1),
    _with_column(0, lambda X: 0),
    _with_column(-1, lambda X: 0),
    _with_column(-1, lambda X: 3 * X[:, 0]),
    _with_column(-1, lambda X: X[:, :-1].sum(axis=1)),
    _with_column(-1, lambda X: -X[:, 0]),
    lambda X: np.c_[X[:, :1], X[:, :-1]],
    *map(_nearly_dependent, (1e-2, 1e-3, 2e-4, 1e-7)),
]


def tidy(number: float) -> float:
    return float(f"{number:.10g}") + 0  # which turns -0.0 into 0.0


def arrays(*shape: int) -> st.SearchStrategy[Floats]:
    def filled(choices: bytes) -> Floats:
        offsets = [OFFSETS[choice % len(OFFSETS)] for choice in choices]
        return np.reshape(np.resize(PLAIN, len(choices)) + offsets, shape).astype(float)

    return st.binary(min_size=math.prod(shape), max_size=math.prod(shape)).map(filled)


@st.composite
def cases(draw: st.DrawFn, /, names: str, shapes: list[tuple[int, int]] = SHAPES, **more: Any) -> Case:
    """`names` is the matrix, then optionally a vector with an entry per row, then one with an entry per column.

    Each of `more` is a strategy, or a function from the matrix to a strategy.
    """
    m, n = draw(st.sampled_from(shapes))
    values = [draw(arrays(*shape)) for _, shape in zip(names.split(), [(m, n), (m,), (n,)], strict=False)]
    values[0] = draw(st.sampled_from(STRUCTURES))(values[0])
    rank, scale = exact.rank(values[0]), draw(SCALES)
    values[:2] = [np.vectorize(tidy)(value * scale) for value in values[:2]]
    args: dict[str, Any] = dict(zip(names.split(), values, strict=True))
    for name, strategy in more.items():
        value = draw(strategy(values[0]) if callable(strategy) else strategy)
        args[name] = float(f"{value:.2g}") if isinstance(value, float) else value
    return make_case(args, rank)


@st.composite
def plots(draw: st.DrawFn) -> Case:
    """A few points, not in order, with two lines near them."""
    x = np.array([2.0, 4, 1, 3]) + draw(st.sampled_from([0, -5, 20, 100, -200]))
    y = np.array([3.0, 6, 1, 4])
    lines = np.array([[2 * (1 - x.min()) - 1, 2], [2 - x.min(), 1]])
    return make_case({"x": x, "y": y, "b": lines[0], "b_true": lines[1]})
