"""Kinds of matrix to test on. Each is a function of a generator and a shape, and knows the rank that it means."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from olsgrade.ols.exact import Floats

MatrixAndRank = tuple[Floats, int]
Kind = Callable[[Generator, int, int], MatrixAndRank]


def with_singular_values(rng: Generator, m: int, n: int, values: Floats) -> MatrixAndRank:
    U, V = (np.linalg.qr(rng.normal(size=(side, len(values))))[0] for side in (m, n))
    return (U * values) @ V.T * np.sqrt(m) * rng.uniform(0.7, 1.4), len(values)


def spread(low: float, high: float) -> Kind:
    """Singular values evenly spaced in their logarithms, with a condition number between the two bounds."""
    return lambda rng, m, n: with_singular_values(rng, m, n, np.geomspace(1, 1 / _between(rng, low, high), min(m, n)))


def one_small(low: float, high: float) -> Kind:
    """One nearly dependent direction among sturdy ones."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        values = np.r_[1, rng.uniform(0.4, 1, min(m, n) - 2), 1 / _between(rng, low, high)]
        return with_singular_values(rng, m, n, values)

    return build


def half_small(low: float, high: float) -> Kind:
    """Two clusters of singular values, which puts other norms' condition numbers far from the 2-norm's."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        large = np.arange(min(m, n)) < min(m, n) / 2
        return with_singular_values(rng, m, n, np.where(large, 1, 1 / _between(rng, low, high)))

    return build


def unequal_units(low: float, high: float) -> Kind:
    """Unrelated columns, of which one is measured in a much larger unit."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        lengths = rng.permutation(np.r_[1, rng.uniform(0.4, 1, n - 2), 1 / _between(rng, low, high)])
        return orthogonal(rng, m, n)[0] * lengths, n

    return build


def with_faint_rows(kind: Kind) -> Kind:
    """Twelve of the observations fade from a hundredth of the size of the others to a ten-millionth."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        X, rank = kind(rng, m - 12, n)
        return rng.permutation(np.r_[X, X[:12] * np.geomspace(1e-2, 1e-7, 12)[:, None]]), rank

    return build


all_but_orthogonal = spread(1 + 3e-10, 1 + 4e-10)
nearly_orthogonal = spread(1.0001, 1.0002)
well_conditioned = spread(2, 10)
correlated = spread(20, 100)
ill_conditioned = one_small(1e3, 2e4)
worst_conditioned = one_small(8e4, 9.9e4)


def many_small(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """All columns point nearly the same way: a modest condition number, but a tiny determinant however scaled."""
    return with_singular_values(rng, m, n, np.r_[1, 1 / rng.uniform(100, 200, min(m, n) - 1)])


def orthogonal(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return with_singular_values(rng, m, n, np.ones(min(m, n)))


def fading_correlations(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Centred columns of different lengths. Each step between two of them makes their correlation 25 times weaker."""
    steps = np.arange(n) - np.arange(n)[:, None]
    mix = np.eye(n) + np.triu(rng.uniform(0.7, 1, (n, n)) * 0.04**steps, 1)
    return beside_ones(rng, m)[:, :n] @ mix * np.geomspace(1, 0.3, n) * np.sqrt(m), n


def beside_ones(rng: Generator, m: int) -> Floats:
    """An orthonormal basis of the vectors whose entries sum to zero."""
    return np.linalg.qr(np.c_[np.ones(m), rng.normal(size=(m, m - 1))])[0][:, 1:]


def whole_numbers(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return _integers(rng, m, n), min(m, n)


def positive(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return rng.uniform(1, 25, (m, n)).round(2), min(m, n)


def negative(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return -positive(rng, m, n)[0], min(m, n)


def intercept(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return np.c_[np.ones(m), rng.uniform(-2, 9, (m, n - 1)).round(2)], min(m, n)


def intercept_last(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return intercept(rng, m, n)[0][:, ::-1], min(m, n)


def constant_column(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return intercept(rng, m, n)[0] * np.r_[rng.integers(2, 6), np.ones(n - 1)], min(m, n)


def dummies(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """An intercept, and an indicator for every group but the first. Rows repeat."""
    return np.c_[np.ones(m), _indicators(rng, m, n)[:, 1:]], n


def trend(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """The first column counts from 1, so it is sorted, and starts like an intercept without being one."""
    return np.c_[np.arange(1, m + 1), _integers(rng, m, n - 1)], min(m, n)


def centred(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Every column sums to exactly zero."""
    X = _integers(rng, m - 1, n)
    return np.r_[X, -X.sum(axis=0, keepdims=True)], min(m - 1, n)


def sparse(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Many zeros: always in the top left corner, and a whole row of them if one can be spared."""
    X = _integers(rng, m, n) * (rng.random((m, n)) < 0.6) + 0
    X[0, 0] = 0
    if m > n:
        X[rng.integers(m)] = 0
    return X, min(m, n)


def symmetric(rng: Generator, m: int, n: int) -> MatrixAndRank:
    X = rng.normal(size=(n, n))
    return X + X.T, n


def triangular(rng: Generator, m: int, n: int) -> MatrixAndRank:
    X = rng.uniform(1, 3, (m, n)) * rng.choice([-1, 1], (m, n))
    return np.triu(X) if rng.random() < 0.5 else np.tril(X), min(m, n)


def diagonal(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return np.eye(m, n) * rng.integers(1, 9, n) * rng.choice([-1, 1], n) + 0, min(m, n)


# Dependent columns. Whole numbers keep the dependence exact.


def zeros(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return np.zeros((m, n)), 0


def duplicate_first(rng: Generator, m: int, n: int) -> MatrixAndRank:
    X = _integers(rng, m, n - 1)
    return np.c_[X[:, 0], X], min(m, n - 1)


def multiple(rng: Generator, m: int, n: int) -> MatrixAndRank:
    X = _integers(rng, m, n - 1)
    return rng.permutation(np.c_[X, X[:, 0] * rng.choice([-3, -1, 2])], axis=1), min(m, n - 1)


def other_unit(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """One feature again, in a unit ten thousand times as large."""
    X = _integers(rng, m, n - 1)
    return rng.permutation(np.c_[X, X[:, 0] / 1e4], axis=1), min(m, n - 1)


def combination(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """The last column is a mix of all the others, so no two columns are parallel."""
    X = _integers(rng, m, n - 1)
    return np.c_[X, X @ rng.choice([-2, -1, 1, 2], n - 1)], min(m, n - 1)


def early_combination(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """The dependence is among the first columns, and the last takes no part in it."""
    return np.c_[combination(rng, m, n - 1)[0], _integers(rng, m, 1)], min(m, n - 1)


def low_rank(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Several dependent columns at once."""
    rank = int(rng.integers(min(2, n - 2), n - 1))
    X = _integers(rng, m, rank)
    return rng.permutation(np.c_[X, X @ rng.integers(-3, 4, (rank, n - rank))], axis=1), min(m, rank)


def rank_one(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return np.outer(_integers(rng, m, 1), rng.choice([-3, -2, -1, 1, 2, 3], n)), 1


def zero_column_first(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return np.c_[np.zeros(m), _integers(rng, m, n - 1)], min(m, n - 1)


def zero_column_later(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return np.insert(_integers(rng, m, n - 1), rng.integers(1, n), 0, axis=1), min(m, n - 1)


def dummy_trap(rng: Generator, m: int, n: int) -> MatrixAndRank:
    return np.c_[np.ones(m), _indicators(rng, m, n - 1)], n - 1


def staircase(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Already in echelon form, with a step missing. The diagonal of an unpivoted QR or LU misleads here."""
    X = np.triu(rng.integers(1, 6, (m, n - 1))).astype(float)
    return np.c_[2 * X[:, 0], X], min(m, n - 1)


def rounded_dependence(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """The lecture's x₂ = 2x₁ + 0.01 beside a constant: collinear, though rounding gives it full exact rank."""
    x = rng.random(m)
    return np.c_[x, 2 * x + 0.01, np.ones(m), rng.normal(size=(m, n - 3))], n - 1


def dependent_and_weak(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """A repeated column, and among the others a nearly dependent direction that must not be confused with it."""
    X = one_small(300, 600)(rng, m, n - 1)[0]
    return rng.permutation(np.c_[X, X[:, 0]], axis=1), min(m, n - 1)


def _integers(rng: Generator, m: int, n: int) -> Floats:
    return rng.integers(-9, 10, (m, n)).astype(float)


def _indicators(rng: Generator, m: int, groups: int) -> Floats:
    return np.eye(groups)[rng.permutation(np.r_[np.arange(groups), rng.integers(groups, size=m - groups)])]


def _between(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
