"""Kinds of matrix to test on.

A kind is a function `kind(rng, m, n)`. It returns a random matrix with m rows and n columns, and the rank that the
matrix is meant to have. Chance may give it a lower one, and `problems.matrix` then draws again. The functions that take
the bounds `low` and `high` make a kind whose condition number lies between those.

`np.c_[...]` puts columns side by side, and `np.r_[...]` joins rows or entries.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from olsgrade.ols.exact import Floats

MatrixAndRank = tuple[Floats, int]
Kind = Callable[[Generator, int, int], MatrixAndRank]

FAINT_ROWS = 12
SPARSE_DENSITY = 0.6  # the share of the entries that a sparse matrix keeps
UPPER_SHARE = 0.5  # of the triangular matrices are upper triangular


def with_singular_values(rng: Generator, m: int, n: int, values: Floats) -> MatrixAndRank:
    """Return a random m × n matrix whose singular values are `values` times a common factor, and its rank."""
    rank = len(values)
    U = _orthonormalised(rng.normal(size=(m, rank)))
    V = _orthonormalised(rng.normal(size=(n, rank)))
    # This is U·diag(values)·Vᵀ. The factor √m keeps the entries from shrinking as the rows grow in number.
    X = (U * values) @ V.T * np.sqrt(m)
    return X * rng.uniform(0.7, 1.4), rank


def spread(low: float, high: float) -> Kind:
    """Return a kind whose singular values are evenly spaced in their logarithms."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        condition = _log_uniform(rng, low, high)
        return with_singular_values(rng, m, n, np.geomspace(1, 1 / condition, min(m, n)))

    return build


def one_small(low: float, high: float) -> Kind:
    """Return a kind whose singular values are all of about the same size, except for one small one."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        return with_singular_values(rng, m, n, _large_but_the_last(rng, min(m, n), low, high))

    return build


def half_small(low: float, high: float) -> Kind:
    """Return a kind with two clusters of singular values: one half large, and the other small.

    An answer that measures the condition number in another norm than the 2-norm is then far off.
    """

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        rank = min(m, n)
        condition = _log_uniform(rng, low, high)
        is_large = np.arange(rank) < rank / 2
        return with_singular_values(rng, m, n, np.where(is_large, 1, 1 / condition))

    return build


def unequal_units(low: float, high: float) -> Kind:
    """Return a kind with orthogonal columns, of which one is far shorter, as if it were measured in a larger unit."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        lengths = rng.permutation(_large_but_the_last(rng, n, low, high))
        X, _ = orthogonal(rng, m, n)
        return X * lengths, n

    return build


def with_faint_rows(kind: Kind) -> Kind:
    """Return a kind like `kind` in which twelve rows, in random places, are scaled-down copies of other rows.

    The twelve factors run from 1e-2 down to 1e-7. The new kind needs 24 rows or more, so that there are twelve to copy.
    """

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        X, rank = kind(rng, m - FAINT_ROWS, n)
        faint_rows = X[:FAINT_ROWS] * np.geomspace(1e-2, 1e-7, FAINT_ROWS)[:, None]
        return rng.permutation(np.r_[X, faint_rows]), rank

    return build


all_but_orthogonal = spread(1 + 3e-10, 1 + 4e-10)
nearly_orthogonal = spread(1.0001, 1.0002)
well_conditioned = spread(2, 10)
correlated = spread(20, 100)
ill_conditioned = one_small(1e3, 2e4)
worst_conditioned = one_small(8e4, 9.9e4)


def many_small(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a matrix whose singular values are all small but the first, so that its columns are nearly parallel.

    The condition number is modest, but the determinant is tiny however the matrix is scaled.
    """
    small_values = 1 / rng.uniform(100, 200, min(m, n) - 1)
    return with_singular_values(rng, m, n, np.r_[1, small_values])


def orthogonal(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a matrix with equal singular values. Unless it is wide, its columns are orthogonal and equally long."""
    return with_singular_values(rng, m, n, np.ones(min(m, n)))


def fading_correlations(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return centred columns of different lengths, whose correlations fade with the distance between them.

    Neighbouring columns have a correlation of about 0.04, columns two apart of about 0.04², and so on. m must be more
    than n.
    """
    steps_apart = np.arange(n) - np.arange(n)[:, None]  # entry [i, j] is j - i
    weights = rng.uniform(0.7, 1, (n, n)) * 0.04**steps_apart
    mixing = np.eye(n) + np.triu(weights, k=1)  # column j is itself, plus a little of each column i < j
    uncorrelated = zero_sum_basis(rng, m)[:, :n]
    lengths = np.geomspace(1, 0.3, n)
    return uncorrelated @ mixing * lengths * np.sqrt(m), n


def zero_sum_basis(rng: Generator, m: int) -> Floats:
    """Return m - 1 random orthonormal columns, each with m entries that sum to zero."""
    basis = _orthonormalised(np.c_[np.ones(m), rng.normal(size=(m, m - 1))])
    return basis[:, 1:]  # these are at right angles to the column of ones


def whole_numbers(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers from -9 to 9."""
    return _integers(rng, m, n), min(m, n)


def positive(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return numbers from 1 to 25, with two decimals."""
    return rng.uniform(1, 25, (m, n)).round(2), min(m, n)


def negative(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return numbers from -25 to -1, with two decimals."""
    X, rank = positive(rng, m, n)
    return -X, rank


def intercept(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a column of ones, and after it features with two decimals."""
    features = rng.uniform(-2, 9, (m, n - 1)).round(2)
    return np.c_[np.ones(m), features], min(m, n)


def intercept_last(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return features, and after them a column of ones."""
    X, rank = intercept(rng, m, n)
    return X[:, ::-1], rank


def constant_column(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a constant column of a whole number from 2 to 5, and after it features."""
    X, rank = intercept(rng, m, n)
    X[:, 0] = rng.integers(2, 6)
    return X, rank


def dummies(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Put the rows into n groups, and return a column of ones and an indicator for each group but the first."""
    return np.c_[np.ones(m), _indicators(rng, m, n)[:, 1:]], n


def trend(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers whose first column is 1, 2, 3, ...

    An answer that looks only at the top entry takes that column for a column of ones.
    """
    return np.c_[np.arange(1, m + 1), _integers(rng, m, n - 1)], min(m, n)


def centred(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers with a last row that makes every column sum to exactly zero."""
    X = _integers(rng, m - 1, n)
    last_row = -X.sum(axis=0, keepdims=True)
    return np.r_[X, last_row], min(m - 1, n)


def sparse(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers with many zeros. The top left entry is always 0, and so is a whole row if X is tall."""
    entries = _integers(rng, m, n)
    is_kept = rng.random((m, n)) < SPARSE_DENSITY
    X = np.where(is_kept, entries, 0)
    X[0, 0] = 0
    if m > n:
        X[rng.integers(m)] = 0
    return X, min(m, n)


def symmetric(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a symmetric matrix with n rows and n columns, whatever m is."""
    X = rng.normal(size=(n, n))
    return X + X.T, n


def triangular(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return an upper or a lower triangular matrix, whose nonzero entries have either sign and a size from 1 to 3."""
    X = rng.uniform(1, 3, (m, n)) * rng.choice([-1, 1], (m, n))
    triangle = np.triu(X) if rng.random() < UPPER_SHARE else np.tril(X)
    return triangle, min(m, n)


def diagonal(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a diagonal matrix of whole numbers, with no zero on the diagonal."""
    entries = rng.integers(1, 9, n) * rng.choice([-1, 1], n)
    return np.eye(m, n) * entries + 0, min(m, n)  # adding 0 turns -0.0 into 0.0


# The kinds below have dependent columns. Whole numbers keep the dependence exact.


def zeros(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a matrix of zeros, whose rank is 0."""
    return np.zeros((m, n)), 0


def duplicate_first(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers whose first two columns are equal."""
    X = _integers(rng, m, n - 1)
    return np.c_[X[:, 0], X], min(m, n - 1)


def multiple(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers in which one column is a multiple of another. The columns come in a random order."""
    X = _integers(rng, m, n - 1)
    dependent_column = X[:, 0] * rng.choice([-3, -1, 2])
    return _shuffled_columns(rng, X, dependent_column), min(m, n - 1)


def other_unit(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return columns in a random order, of which one repeats another in a unit ten thousand times as large."""
    X = _integers(rng, m, n - 1)
    return _shuffled_columns(rng, X, X[:, 0] / 1e4), min(m, n - 1)


def combination(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers whose last column is a mix of all the others, so that no two columns need be parallel."""
    X = _integers(rng, m, n - 1)
    weights = rng.choice([-2, -1, 1, 2], n - 1)
    return np.c_[X, X @ weights], min(m, n - 1)


def early_combination(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers: the columns of a `combination` matrix, followed by one unrelated column."""
    X, _ = combination(rng, m, n - 1)
    return np.c_[X, _integers(rng, m, 1)], min(m, n - 1)


def low_rank(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers in which two or more columns are mixes of the others. The columns come in a random order."""
    most_independent = n - 2
    fewest_independent = min(2, most_independent)
    independent_count = int(rng.integers(fewest_independent, most_independent + 1))
    X = _integers(rng, m, independent_count)
    weights = rng.integers(-3, 4, (independent_count, n - independent_count))
    return _shuffled_columns(rng, X, X @ weights), min(m, independent_count)


def rank_one(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers whose columns are all multiples of one vector."""
    return np.outer(_integers(rng, m, 1), rng.choice([-3, -2, -1, 1, 2, 3], n)), 1


def zero_column_first(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers whose first column is all zeros."""
    return np.c_[np.zeros(m), _integers(rng, m, n - 1)], min(m, n - 1)


def zero_column_later(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers with a column of zeros anywhere but first."""
    X = _integers(rng, m, n - 1)
    position = rng.integers(1, n)
    return np.insert(X, position, 0, axis=1), min(m, n - 1)


def dummy_trap(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a column of ones and an indicator for every group, so that the indicators add up to the first column."""
    return np.c_[np.ones(m), _indicators(rng, m, n - 1)], n - 1


def staircase(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return whole numbers in echelon form, whose first column is twice the second, as in [[4, 2, 1], [0, 0, 3]].

    An answer that counts the nonzero entries on the diagonal of an unpivoted QR or LU gets the wrong rank here.
    """
    X = np.triu(rng.integers(1, 6, (m, n - 1))).astype(float)
    return np.c_[2 * X[:, 0], X], min(m, n - 1)


def rounded_dependence(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return the columns x and 2x + 0.01 as in the lecture, a column of ones, and then unrelated columns.

    The first three are dependent, so the stated rank is n - 1. But 2x + 0.01 is rounded, so exact arithmetic on the
    stored numbers would find the rank n.
    """
    x = rng.random(m)
    return np.c_[x, 2 * x + 0.01, np.ones(m), rng.normal(size=(m, n - 3))], n - 1


def dependent_and_weak(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Return a matrix with a repeated column, which lowers the rank, and a near dependence, which does not."""
    nearly_dependent = one_small(300, 600)
    X, rank = nearly_dependent(rng, m, n - 1)
    return _shuffled_columns(rng, X, X[:, 0]), rank


def _integers(rng: Generator, m: int, n: int) -> Floats:
    """Return an m × n matrix of whole numbers from -9 to 9, as floats."""
    return rng.integers(-9, 10, (m, n)).astype(float)


def _indicators(rng: Generator, m: int, groups: int) -> Floats:
    """Put m rows into groups at random, leaving none empty, and return a column of zeros and ones for each group."""
    one_of_each = np.arange(groups)
    the_rest = rng.integers(groups, size=m - groups)
    group_of_row = rng.permutation(np.r_[one_of_each, the_rest])
    return np.eye(groups)[group_of_row]  # one-hot: row g of the identity has its 1 in column g


def _shuffled_columns(rng: Generator, X: Floats, more_columns: Floats) -> Floats:
    """Return the columns of X together with `more_columns`, in a random order."""
    return rng.permutation(np.c_[X, more_columns], axis=1)


def _orthonormalised(X: Floats) -> Floats:
    """Return orthonormal columns with the same span as those of X: the Q of its QR decomposition."""
    return np.linalg.qr(X)[0]


def _large_but_the_last(rng: Generator, count: int, low: float, high: float) -> Floats:
    """Return `count` numbers of which only the last is small, such as [1, 0.6, 0.9, 0.001].

    The ratio of the first to the last lies between `low` and `high`. `count` must be 2 or more.
    """
    middle_values = rng.uniform(0.4, 1, count - 2)
    condition = _log_uniform(rng, low, high)
    return np.array([1, *middle_values, 1 / condition])


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    """Return a random number between the bounds, whose logarithm is uniformly distributed."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
