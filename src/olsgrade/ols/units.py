"""Test data like features as they are measured: away from zero, each in a unit of its own, and none of them constant.

A kind is a function `kind(rng, m, n)` that returns a random matrix with m rows and n columns, and its rank.
"""

import numpy as np
from numpy.random import Generator

from olsgrade.grading.case import Case, require
from olsgrade.ols import matrices
from olsgrade.ols.exact import Floats
from olsgrade.ols.matrices import MatrixAndRank

MAX_OFFSET = 1e4  # of a column's mean from zero, in standard deviations
RANK_THRESHOLD = 1e-11  # a singular value under this share of the matrix's norm counts as zero


def measured(kind: matrices.Kind, offset: float = 2, ratio: float = 1) -> matrices.Kind:
    """Return a kind like `kind` whose columns are centred, then moved away from zero and put in units of their own.

    Each mean is 0.5 to 1 times `offset` standard deviations from zero. The standard deviations run from about 1 to
    `ratio`, which may be less than 1. The new kind needs two rows or more.
    """

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        centred = np.zeros((m, n))
        while not centred.std(axis=0).all():  # draw until no column is constant
            basis = matrices.zero_sum_basis(rng, m)  # m - 1 orthonormal columns that each sum to zero
            coordinates, _ = kind(rng, m - 1, n)
            centred = basis @ coordinates  # its columns have the lengths and the angles of those of `coordinates`
        means = offset * rng.uniform(0.5, 1, n) * rng.choice([-1, 1], n)
        X = centred / centred.std(axis=0) + means
        # Adding the means can raise the rank, so measure the rank anew. Do so before applying the units, since a column
        # that they make tiny could pass for zero.
        rank = int(np.linalg.matrix_rank(X, RANK_THRESHOLD * np.linalg.norm(X)))
        units = rng.permutation(np.geomspace(1, ratio, n))
        return X * units * rng.uniform(0.8, 1, n), rank  # the last factor keeps the units from being round numbers

    return build


def with_rows_near_the_mean(kind: matrices.Kind) -> matrices.Kind:
    """Return a kind like `kind` whose last six rows lie very near to the mean row.

    They come in three pairs, one row on each side of the mean, so that the mean stays where it is.
    """

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        X, rank = kind(rng, m - 6, n)
        distances = np.outer([5e-5, 3e-7, 3e-9], X.std(axis=0))  # a row for each pair
        near_rows = X.mean(axis=0) + np.r_[distances, -distances]
        return np.r_[X, near_rows], rank

    return build


def indicators(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Put the rows into n + 1 groups. Return a column of zeros and ones for each group but one, and the rank."""
    with_intercept, _ = matrices.dummies(rng, m, n + 1)  # its first column is all ones
    return with_intercept[:, 1:], n


def offsets(X: Floats) -> Floats:
    """Return how many times centring magnifies the rounding of each column: its root mean square over its spread.

    That is 1 for a centred column, and about 100 for one whose mean lies 100 standard deviations from zero. The case
    is thrown out if X has a single row, a constant column, or a mean that is too far from zero.
    """
    means = X.mean(axis=0)
    spreads = X.std(axis=0)
    require(len(X) > 1 and spreads.all() and (np.abs(means) <= MAX_OFFSET * spreads).all())
    return np.asarray(np.hypot(1, means / spreads))  # the root mean square is √(spread² + mean²)


def with_penalty(case: Case, lam: float) -> Case:
    """Return the case with `lam` as its first argument, to match the order in `Ridge(lam).fit(X, y)`."""
    return Case(Case.of(lam=lam).args | case.args, case.facts, case.traits, case.remark)
