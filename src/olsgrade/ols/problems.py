"""Hypothesis strategies for the hidden suites. A list of options gives a regime for each, and all are visited."""

import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator

from olsgrade.grading.case import Case
from olsgrade.ols import matrices
from olsgrade.ols.accuracy import singular_values
from olsgrade.ols.describe import make_case
from olsgrade.ols.exact import Floats
from olsgrade.ols.matrices import MatrixAndRank


class Shape(NamedTuple):
    """Bounds, both included. `extra_rows` bounds m - n, and overrides `rows`."""

    rows: tuple[int, int]
    columns: tuple[int, int]
    extra_rows: tuple[int, int] | None = None


TALL = Shape((9, 30), (3, 6))
LARGEST = Shape((60, 60), (8, 8))
SQUARE = Shape((3, 8), (3, 8), (0, 0))
NEARLY_SQUARE = Shape((3, 8), (2, 7), (1, 1))
WIDE = Shape((2, 4), (5, 8))
NEARLY_WIDE = Shape((2, 7), (3, 8), (-1, -1))
ONE_ROW = Shape((1, 1), (2, 8))
ONE_COLUMN = Shape((2, 30), (1, 1))
TWO_COLUMNS = Shape((3, 30), (2, 2))
ONE_ENTRY = Shape((1, 1), (1, 1))
TWO_BY_TWO = Shape((2, 2), (2, 2))

NOT_WIDE = [TALL, LARGEST, SQUARE, NEARLY_SQUARE, TWO_COLUMNS, TWO_BY_TWO, ONE_COLUMN, ONE_ENTRY]
EVERY_SHAPE = [*NOT_WIDE, WIDE, ONE_ROW]

# The scale of X, and of y.
SMALL, LARGE = (1e-6, 1e-6), (1e6, 1e6)
X_SCALES = [SMALL, LARGE]
SCALES = [SMALL, LARGE, (1e6, 1e-6), (1e-6, 1e6)]

EVERYDAY = [
    matrices.intercept,
    matrices.intercept_last,
    matrices.constant_column,
    matrices.dummies,
    matrices.trend,
    matrices.centred,
    matrices.whole_numbers,
    matrices.negative,
    matrices.sparse,
]
STRUCTURED = [matrices.symmetric, matrices.triangular, matrices.diagonal, matrices.orthogonal, matrices.sparse]
DEPENDENT = [
    matrices.duplicate_first,
    matrices.multiple,
    matrices.combination,
    matrices.early_combination,
    matrices.low_rank,
    matrices.rank_one,
    matrices.dummy_trap,
    matrices.staircase,
    matrices.rounded_dependence,
]
ZERO_COLUMN = [matrices.zero_column_first, matrices.zero_column_later]

Target = Callable[[Generator, Floats], Floats]


def noisy(rng: Generator, X: Floats) -> Floats:
    signal = exact_fit(rng, X)
    return signal + rng.normal(0.3, 0.6, len(X)) * (float(np.sqrt(np.mean(signal**2))) or 1)


def exact_fit(rng: Generator, X: Floats) -> Floats:
    return np.asarray(X @ (rng.uniform(0.5, 3, X.shape[1]) * rng.choice([-1, 1], X.shape[1])))


def counts(rng: Generator, X: Floats) -> Floats:
    """Whole numbers, one of them zero."""
    return rng.permutation(np.r_[0.0, rng.integers(-9, 10, len(X) - 1)])


def constant(rng: Generator, X: Floats) -> Floats:
    return np.full(len(X), float(rng.integers(2, 9)))


def all_zero(rng: Generator, X: Floats) -> Floats:
    return np.zeros(len(X))


def nearly_exact(rng: Generator, X: Floats) -> Floats:
    return exact_fit(rng, X) * rng.normal(1, 1e-5, len(X))


def hardly_related(rng: Generator, X: Floats) -> Floats:
    """So little of y lies along the columns that b is tiny beside it."""
    y = rng.normal(size=len(X))
    return np.asarray(y - 0.9999 * X @ np.linalg.lstsq(X, y)[0])


def unrelated(rng: Generator, X: Floats) -> Floats:
    """No part of y lies along the columns, so the fit is zero."""
    y = rng.normal(1, 1, len(X))
    return _unit(rng, y - X @ np.linalg.lstsq(X, y)[0])


def all_but_unrelated(rng: Generator, X: Floats) -> Floats:
    return np.asarray(unrelated(rng, X) + 4e-7 * X[:, 0] / np.linalg.norm(X[:, 0]))


def fading(rng: Generator, X: Floats) -> Floats:
    """The coefficients fade from 1 to a ten-billionth, so that one lies just under any threshold. The fit is close."""
    return np.asarray(X @ np.geomspace(1, 1e-10, X.shape[1]) + 0.03 * X[:, 0].std() * unrelated(rng, X))


def generators() -> st.SearchStrategy[Generator]:
    return st.binary(min_size=16, max_size=16).map(lambda entropy: np.random.default_rng(list(entropy)))


def regimes(build: Callable[..., Case], **options: Any) -> st.SearchStrategy[Case]:
    """`build(rng, **choice)` for each combination of the options that are lists."""
    lists = [value if isinstance(value, list) else [value] for value in options.values()]
    choices = [dict(zip(options, choice, strict=True)) for choice in itertools.product(*lists)]
    return st.one_of([generators().map(functools.partial(build, **choice)) for choice in choices])


def designs(
    kind: Any = matrices.well_conditioned, shape: Any = TALL, scale: Any = (1, 1), **more: Any
) -> st.SearchStrategy[Case]:
    """Cases with a matrix `X`. Each of `more` is a further argument: a value, or a function of (rng, X, y)."""
    return regimes(_problem, kind=kind, shape=shape, scale=scale, target=None, **more)


def regressions(
    kind: Any = matrices.well_conditioned, shape: Any = TALL, scale: Any = (1, 1), y: Any = noisy, **more: Any
) -> st.SearchStrategy[Case]:
    """Like `designs`, with `y` as the second argument."""
    return regimes(_problem, kind=kind, shape=shape, scale=scale, target=y, **more)


def corners(
    problems: Callable[..., st.SearchStrategy[Case]] = regressions,
    worst: float = 9.9e4,
    spare_rows: int = 0,
    scale: Any = SCALES,
    y: Target | None = None,
    **more: Any,
) -> st.SearchStrategy[Case]:
    """Several extremes at once, at each scale. They show a fixed threshold that one extreme alone would not.

    `problems` is `regressions` or takes its options, and `worst` is the largest condition number of X. The smallest
    matrices have `spare_rows` more rows than columns. `y` replaces the target of every corner.
    """
    one_column, two_columns = (Shape((n + spare_rows, n + spare_rows), (n, n)) for n in (1, 2))
    extremes = [
        (matrices.orthogonal, one_column, noisy),
        (matrices.one_small(0.8 * worst, worst), two_columns, noisy),
        (matrices.with_faint_rows(matrices.unequal_units(worst / 5, worst / 4)), LARGEST, nearly_exact),
        (matrices.with_faint_rows(matrices.nearly_orthogonal), LARGEST, hardly_related),
        (matrices.fading_correlations, LARGEST, fading),
    ]
    strategies = [
        problems(kind=at_unit_scale(kind), shape=shape, scale=scale, y=_unit_target(y or target), **more)
        for kind, shape, target in extremes
    ]
    return st.one_of(strategies)


def design_corners() -> st.SearchStrategy[Case]:
    """Like `corners`, without `y`."""
    return corners(lambda y, **choice: designs(**choice), scale=X_SCALES)


def at_unit_scale(kind: matrices.Kind) -> matrices.Kind:
    """With entries whose root mean square is close to 1, so that the scale is the one asked for."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        X, rank = kind(rng, m, n)
        return _unit(rng, X), rank

    return build


def matrix(rng: Generator, kind: matrices.Kind, shape: Shape, scale: float = 1) -> MatrixAndRank:
    """Draw until the matrix has the rank that it means to have, beyond doubt for any sound test of rank."""
    for _ in range(1000):
        m, n = (int(rng.integers(low, high + 1)) for low, high in shape[:2])
        if shape.extra_rows:
            m = n + int(rng.integers(shape.extra_rows[0], shape.extra_rows[1] + 1))
        X, rank = kind(rng, m, n)
        X = np.array(X * scale, dtype=float, order="F" if rng.random() < 0.25 else "C")
        s, gram = singular_values(X), singular_values(X.T @ X)
        if rank == 0 or (s[rank - 1] > 1e-12 * s[0] and (gram[rank:] < 2e-16 * gram[0]).all()):
            return X, rank
    raise ValueError(f"{kind.__name__} cannot give its rank at {shape}")


def _unit(rng: Generator, values: Floats) -> Floats:
    """Just under 1: rounding would leave a round sum of squares as it is, and luck must not decide a threshold."""
    return np.asarray(values * rng.uniform(0.95, 0.99) / float(np.sqrt(np.mean(values**2))))


def _unit_target(target: Target) -> Target:
    return lambda rng, X: _unit(rng, target(rng, X))


def _problem(
    rng: Generator, kind: matrices.Kind, shape: Shape, scale: tuple[float, float], target: Target | None, **more: Any
) -> Case:
    X, rank = matrix(rng, kind, shape, scale[0])
    args: dict[str, Any] = {"X": X}
    if target:
        args["y"] = target(rng, X / scale[0]) * scale[1]
    args |= {name: value(rng, X, args.get("y")) if callable(value) else value for name, value in more.items()}
    return make_case(args, rank)
