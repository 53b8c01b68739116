"""Hypothesis strategies for the hidden suites. They draw a matrix X, and most often a vector y.

- A kind is a function `kind(rng, m, n)` that returns a random matrix with m rows and n columns, and its rank.
- A target is a function `target(rng, X)` that returns a random y for X.
- A regime is one combination of options. An option that is given as a list makes a regime for each of its items, and
  the grader draws cases from every regime.
"""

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

MAX_TRIES = 1000  # to draw a matrix whose rank is beyond doubt
COLUMN_MAJOR_SHARE = 0.25  # this share of the matrices lies in memory column by column, as a transposed array does
CLEARLY_NONZERO = 1e-12  # a singular value of X is clearly nonzero if it is above this share of the largest
CLEARLY_ZERO = 2e-16  # a singular value of XᵀX is clearly zero if it is below this share of the largest


class Shape(NamedTuple):
    """The sizes that a matrix may have. Each pair is a lowest and a highest number, both included."""

    rows: tuple[int, int]
    columns: tuple[int, int]
    extra_rows: tuple[int, int] | None = None  # how many more rows than columns it has. This overrides `rows`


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

# Each scale is a pair of factors: one for X, and one for y.
SMALL = (1e-6, 1e-6)
LARGE = (1e6, 1e6)
X_SCALES = [SMALL, LARGE]  # for cases without a y
SCALES = [SMALL, LARGE, (1e6, 1e-6), (1e-6, 1e6)]

# Lists of kinds.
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
    """Return a y that the columns fit roughly: an exact fit, plus noise of about the same size."""
    signal = exact_fit(rng, X)
    noise_scale = _root_mean_square(signal) or 1  # the signal is zero if X is
    return signal + rng.normal(0.3, 0.6, len(X)) * noise_scale


def exact_fit(rng: Generator, X: Floats) -> Floats:
    """Return a y that the columns fit exactly, with coefficients of either sign and a size from 0.5 to 3."""
    n = X.shape[1]
    b = rng.uniform(0.5, 3, n) * rng.choice([-1, 1], n)
    return np.asarray(X @ b)


def counts(rng: Generator, X: Floats) -> Floats:
    """Return a y of whole numbers from -9 to 9, of which at least one is zero."""
    return rng.permutation(np.r_[0.0, rng.integers(-9, 10, len(X) - 1)])


def constant(rng: Generator, X: Floats) -> Floats:
    """Return a y with the same whole number in every row."""
    return np.full(len(X), float(rng.integers(2, 9)))


def all_zero(rng: Generator, X: Floats) -> Floats:
    """Return a y of zeros."""
    return np.zeros(len(X))


def nearly_exact(rng: Generator, X: Floats) -> Floats:
    """Return a y that the columns fit to about five digits."""
    return exact_fit(rng, X) * rng.normal(1, 1e-5, len(X))


def hardly_related(rng: Generator, X: Floats) -> Floats:
    """Return a y that is almost at right angles to every column, so that the fitted coefficients are tiny beside y.

    X must have more rows than its rank.
    """
    y = rng.normal(size=len(X))
    b = np.linalg.lstsq(X, y)[0]
    return np.asarray(y - 0.9999 * X @ b)  # the residuals, plus a ten-thousandth of the fit


def unrelated(rng: Generator, X: Floats) -> Floats:
    """Return a y at right angles to every column, so that the fitted coefficients are zero.

    It is the residuals of a random fit, scaled to a root mean square of about 1. So X must have more rows than its
    rank: otherwise the fit is exact, and leaves no residuals but rounding noise.
    """
    y = rng.normal(1, 1, len(X))
    b = np.linalg.lstsq(X, y)[0]
    return _scaled_to_about_one(rng, y - X @ b)


def all_but_unrelated(rng: Generator, X: Floats) -> Floats:
    """Return an `unrelated` y plus a tiny part along the first column. X must have more rows than its rank."""
    return np.asarray(unrelated(rng, X) + 4e-7 * X[:, 0] / np.linalg.norm(X[:, 0]))


def fading(rng: Generator, X: Floats) -> Floats:
    """Return a y that is fitted closely, by coefficients that fade from 1 to a ten-billionth.

    That exposes an answer that sets small coefficients to zero: wherever in that range its threshold is, some
    coefficient lies not far under it. X must have more rows than its rank.
    """
    b = np.geomspace(1, 1e-10, X.shape[1])
    residuals = 0.03 * X[:, 0].std() * unrelated(rng, X)  # at right angles to X, so that the fit is still b
    return np.asarray(X @ b + residuals)


def generators() -> st.SearchStrategy[Generator]:
    """Return a strategy for NumPy generators, each seeded with 16 bytes that Hypothesis draws."""
    return st.binary(min_size=16, max_size=16).map(lambda entropy: np.random.default_rng(list(entropy)))


def regimes(build: Callable[..., Case], **options: Any) -> st.SearchStrategy[Case]:
    """Return a strategy that calls `build(rng, **options)`, with a regime for each combination of the listed options.

    For example, `regimes(problem, m=[1, 30], n=2)` has the regimes `problem(rng, m=1, n=2)` and
    `problem(rng, m=30, n=2)`.
    """
    alternatives = [value if isinstance(value, list) else [value] for value in options.values()]
    strategies = []
    for combination in itertools.product(*alternatives):
        chosen_options = dict(zip(options, combination, strict=True))
        strategies.append(generators().map(functools.partial(build, **chosen_options)))
    return st.one_of(strategies)


def designs(
    kind: Any = matrices.well_conditioned, shape: Any = TALL, scale: Any = (1, 1), **more: Any
) -> st.SearchStrategy[Case]:
    """Return a strategy for cases with a matrix `X` of this kind, `Shape` and scale. Any option may be a list.

    Each of `more` is a further argument of the case: a value, or a function of (rng, X, y) that gets None for y.
    """
    return regimes(_problem, kind=kind, shape=shape, scale=scale, target=None, **more)


def regressions(
    kind: Any = matrices.well_conditioned, shape: Any = TALL, scale: Any = (1, 1), y: Any = noisy, **more: Any
) -> st.SearchStrategy[Case]:
    """Return a strategy for cases with a matrix `X` and a vector `y`. Any option may be a list.

    X has this kind and `Shape`, and `y` is the target that makes y. `scale` is a pair of factors, for X and for y. Each
    of `more` is a further argument of the case: a value, or a function of (rng, X, y).
    """
    return regimes(_problem, kind=kind, shape=shape, scale=scale, target=y, **more)


def corners(
    problems: Callable[..., st.SearchStrategy[Case]] = regressions,
    worst: float = 9.9e4,
    spare_rows: int = 0,
    scale: Any = SCALES,
    y: Target | None = None,
    **more: Any,
) -> st.SearchStrategy[Case]:
    """Return a strategy for five corner cases at each scale. Each has several extremes at once.

    An answer with a fixed threshold, such as `if det < 1e-10`, may go wrong only where extremes combine.

    Args:
        problems: Makes the strategy for one corner. It is `regressions`, or a function with the same options.
        worst: The largest condition number of X.
        spare_rows: How many more rows than columns the two smallest matrices have.
        scale: A pair of factors for X and y, or a list of such pairs. Unscaled, X and y have entries of about size 1.
        y: A target to use for every corner, in place of the corner's own.
        **more: Further arguments of the case, which are passed on to `problems`.
    """

    def smallest_shape(columns: int) -> Shape:
        rows = columns + spare_rows
        return Shape((rows, rows), (columns, columns))

    # Each corner is a kind, a shape and a target. A kind's two numbers are the range of its condition number.
    extremes = [
        (matrices.orthogonal, smallest_shape(1), noisy),
        (matrices.one_small(0.8 * worst, worst), smallest_shape(2), noisy),
        (matrices.with_faint_rows(matrices.unequal_units(worst / 5, worst / 4)), LARGEST, nearly_exact),
        (matrices.with_faint_rows(matrices.nearly_orthogonal), LARGEST, hardly_related),
        (matrices.fading_correlations, LARGEST, fading),
    ]
    strategies = [
        problems(kind=at_unit_scale(kind), shape=shape, scale=scale, y=_target_at_unit_scale(y or target), **more)
        for kind, shape, target in extremes
    ]
    return st.one_of(strategies)


def design_corners() -> st.SearchStrategy[Case]:
    """Return a strategy for the same matrices as `corners`, in cases without a `y`."""
    return corners(problems=lambda y, **options: designs(**options), scale=X_SCALES)  # the target `y` is dropped


def at_unit_scale(kind: matrices.Kind) -> matrices.Kind:
    """Return a kind like `kind` whose entries have a root mean square of about 1."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        X, rank = kind(rng, m, n)
        return _scaled_to_about_one(rng, X), rank

    return build


def matrix(rng: Generator, kind: matrices.Kind, shape: Shape, scale: float = 1) -> MatrixAndRank:
    """Return a random matrix of this kind and shape, times `scale`, and its rank.

    The matrix is drawn again until any sound test of rank would find the rank that the kind states.
    """
    for _ in range(MAX_TRIES):
        m = _whole_number_in(rng, shape.rows)
        n = _whole_number_in(rng, shape.columns)
        # Even an m that is replaced here must be drawn, since skipping a draw would change all later random numbers.
        if shape.extra_rows is not None:
            m = n + _whole_number_in(rng, shape.extra_rows)
        X, rank = kind(rng, m, n)
        X = np.array(X * scale, dtype=float, order="F" if rng.random() < COLUMN_MAJOR_SHARE else "C")
        if rank == 0 or _clearly_has_rank(X, rank):  # a matrix of zeros leaves no doubt
            return X, rank
    raise ValueError(f"{kind.__name__} cannot give its rank at {shape}")


def _clearly_has_rank(X: Floats, rank: int) -> bool:
    """Tell whether X has this rank beyond doubt.

    The first `rank` singular values of X must be clearly nonzero, and the remaining ones of XᵀX must be clearly zero.
    XᵀX is used because a student's answer may test the rank of XᵀX in place of the rank of X.
    """
    of_X = singular_values(X)  # from the largest to the smallest
    of_gram = singular_values(X.T @ X)
    has_at_least_the_rank = of_X[rank - 1] > CLEARLY_NONZERO * of_X[0]
    has_at_most_the_rank = (of_gram[rank:] < CLEARLY_ZERO * of_gram[0]).all()  # true if there are no others
    return bool(has_at_least_the_rank and has_at_most_the_rank)


def _whole_number_in(rng: Generator, bounds: tuple[int, int]) -> int:
    """Return a random whole number between the two bounds, both included."""
    lowest, highest = bounds
    return int(rng.integers(lowest, highest + 1))


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _scaled_to_about_one(rng: Generator, values: Floats) -> Floats:
    """Return the values, scaled so that their root mean square is a random number just under 1.

    With exactly 1, the sum of squares would be a round number. It could then lie right on a threshold in an answer, and
    the luck of rounding would decide on which side the case falls.
    """
    return np.asarray(values * rng.uniform(0.95, 0.99) / _root_mean_square(values))


def _target_at_unit_scale(target: Target) -> Target:
    """Return a target like `target` whose y has a root mean square of about 1."""
    return lambda rng, X: _scaled_to_about_one(rng, target(rng, X))


def _problem(
    rng: Generator, kind: matrices.Kind, shape: Shape, scale: tuple[float, float], target: Target | None, **more: Any
) -> Case:
    """Return one random case of a regime: X, then y if there is a target, and then the arguments in `more`."""
    X_scale, y_scale = scale
    X, rank = matrix(rng, kind, shape, X_scale)
    args: dict[str, Any] = {"X": X}
    y = None
    if target:
        y = args["y"] = target(rng, X / X_scale) * y_scale  # X's factor is undone, so that y has only its own
    for name, value in more.items():
        args[name] = value(rng, X, y) if callable(value) else value
    return make_case(args, rank)
