"""Hypothesis strategies for the small, tidy cases that feedback shows as examples. Marks never depend on them."""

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
SCALES = st.sampled_from([1, 1, 1, 1, 0.5, 0.1, 1e-6, 1e-6, 1e6])  # a value that is repeated is drawn more often
# Entries start from these and not from all ones, on which many different mistakes give the same result.
BASE_ENTRIES = [1, 2, 3, 1, 2, 1, 1, 3, 2, 2, 1, 1]
OFFSETS = [0, -1, 1, -2, -3, -4]  # one of these is added to each entry

Structure = Callable[[Floats], Floats]  # gives a matrix some special form, such as a column of zeros


def _with_column(index: int, new_column: Callable[[Floats], Any]) -> Structure:
    """Return a function that overwrites the column at `index` of a matrix X with `new_column(X)`, and returns X."""

    def change(X: Floats) -> Floats:
        X[:, index] = new_column(X)
        return X

    return change


def _nearly_dependent(gap: float) -> Structure:
    """Return a function that makes a matrix's last column a copy of its first, plus the vector (gap, 0, 0, ...)."""
    return _with_column(-1, lambda X: X[:, 0] + gap * (np.arange(len(X)) == 0))


STRUCTURES: list[Structure] = [
    *[np.array] * 6,  # a plain copy, listed six times so that the matrix most often stays as it is
    _with_column(0, lambda X: 1),
    _with_column(0, lambda X: 0),
    _with_column(-1, lambda X: 0),
    _with_column(-1, lambda X: 3 * X[:, 0]),
    _with_column(-1, lambda X: X[:, :-1].sum(axis=1)),
    _with_column(-1, lambda X: -X[:, 0]),
    lambda X: np.c_[X[:, :1], X[:, :-1]],  # the first column comes twice
    *map(_nearly_dependent, (1e-2, 1e-3, 2e-4, 1e-7)),
]


def tidy(number: float) -> float:
    """Round to 10 significant digits, so that 0.30000000000000004 reads as 0.3."""
    return float(f"{number:.10g}") + 0  # adding 0 turns -0.0 into 0.0


def arrays(*shape: int) -> st.SearchStrategy[Floats]:
    """Return a strategy for arrays of this shape that hold small whole numbers, as floats.

    Each entry is its number in `BASE_ENTRIES` plus one of the `OFFSETS`. Hypothesis draws one byte for each entry, and
    that byte chooses the offset.
    """
    size = math.prod(shape)

    def filled(choices: bytes) -> Floats:
        offsets = [OFFSETS[choice % len(OFFSETS)] for choice in choices]
        entries: Floats = np.resize(BASE_ENTRIES, size) + offsets  # `resize` cuts or repeats the list to that size
        return entries.reshape(shape).astype(float)

    return st.binary(min_size=size, max_size=size).map(filled)


@st.composite
def cases(draw: st.DrawFn, /, names: str, shapes: list[tuple[int, int]] = SHAPES, **more: Any) -> Case:
    """Draw a small test case: a matrix with one of the `shapes`, up to two vectors, and any further arguments.

    `names` has one to three words. With "X y b", X is the matrix, y has an entry for each of its rows, and b has one
    for each of its columns. `more` gives each further argument a strategy, as in `steps=st.integers(0, 3)`, or a
    function that makes a strategy from X. A further argument that is a float is rounded to two significant digits.
    """
    m, n = draw(st.sampled_from(shapes))
    array_names = names.split()
    array_shapes = [(m, n), (m,), (n,)][: len(array_names)]
    X, *vectors = (draw(arrays(*shape)) for shape in array_shapes)
    structure = draw(st.sampled_from(STRUCTURES))
    X = structure(X)
    rank = exact.rank(X)  # before scaling, whose rounding could change it
    scale = draw(SCALES)
    X = np.vectorize(tidy)(X * scale)
    if vectors:  # they are [y] or [y, b]. Only y is scaled along with X, so that Xb and y keep their proportion
        vectors[0] = np.vectorize(tidy)(vectors[0] * scale)

    args: dict[str, Any] = dict(zip(array_names, [X, *vectors], strict=True))
    for name, strategy in more.items():
        value = draw(strategy(X) if callable(strategy) else strategy)
        args[name] = float(f"{value:.2g}") if isinstance(value, float) else value
    return make_case(args, rank)


@st.composite
def plots(draw: st.DrawFn) -> Case:
    """Draw a case for a plot: four points that are not in order, and two lines `b` and `b_true` that pass near them."""
    shift = draw(st.sampled_from([0, -5, 20, 100, -200]))
    x = np.array([2.0, 4, 1, 3]) + shift
    y = np.array([3.0, 6, 1, 4])
    # Each is an intercept and a slope. Both lines are shifted along with the points.
    b = np.array([-1.0 - 2 * shift, 2])
    b_true = np.array([1.0 - shift, 1])
    return make_case({"x": x, "y": y, "b": b, "b_true": b_true})
