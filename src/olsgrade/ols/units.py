"""Features as they are measured: away from zero, each in a unit of its own, with no constant among them."""

import numpy as np
from numpy.random import Generator

from olsgrade.grading.case import Case, require
from olsgrade.ols import matrices
from olsgrade.ols.exact import Floats
from olsgrade.ols.matrices import MatrixAndRank

MAX_OFFSET = 1e4  # of a column's mean, in standard deviations


def measured(kind: matrices.Kind, offset: float = 2, ratio: float = 1) -> matrices.Kind:
    """Columns that are related as in `kind` once they are centred. It needs two rows.

    Each mean is 0.5 to 1 times `offset` standard deviations from zero. The standard deviations run from about 1 to
    `ratio`, which may be less than 1.
    """

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        X = np.zeros((m, n))
        while not X.std(axis=0).all():
            X = matrices.beside_ones(rng, m) @ kind(rng, m - 1, n)[0]
        X = X / X.std(axis=0) + offset * rng.uniform(0.5, 1, n) * rng.choice([-1, 1], n)
        rank = int(np.linalg.matrix_rank(X, 1e-11 * np.linalg.norm(X)))
        return X * rng.permutation(np.geomspace(1, ratio, n)) * rng.uniform(0.8, 1, n), rank

    return build


def with_rows_near_the_mean(kind: matrices.Kind) -> matrices.Kind:
    """Six of the rows lie ever nearer to the mean, in pairs that leave it where it is."""

    def build(rng: Generator, m: int, n: int) -> MatrixAndRank:
        X, rank = kind(rng, m - 6, n)
        steps = np.outer([5e-5, 3e-7, 3e-9], X.std(axis=0))
        return np.r_[X, X.mean(axis=0) + np.r_[steps, -steps]], rank

    return build


def indicators(rng: Generator, m: int, n: int) -> MatrixAndRank:
    """Zeros and ones, for every group but one."""
    return matrices.dummies(rng, m, n + 1)[0][:, 1:], n


def offsets(X: Floats) -> Floats:
    """How many times centring magnifies the rounding of each column: its root mean square over its spread."""
    means, spreads = X.mean(axis=0), X.std(axis=0)
    require(len(X) >= 2 and spreads.all() and (np.abs(means) <= MAX_OFFSET * spreads).all())
    return np.asarray(np.hypot(1, means / spreads))


def with_penalty(case: Case, lam: float) -> Case:
    """The case for a model, whose constructor's argument comes before the data."""
    return Case(Case.of(lam=lam).args | case.args, case.facts, case.traits, case.remark)
