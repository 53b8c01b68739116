import numpy as np
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import FLOOR, SPILL
from olsgrade.toolkit import Close, Exercise

exercise = Exercise(small=small.cases("X"))


@exercise.reference
def reference(X):
    lengths = norm(X, axis=0)
    return Close(exact.gram(X), FLOOR * np.outer(lengths, lengths) + SPILL * norm(X) ** 2)


@exercise.sound
def product(X):
    return X.T @ X


@exercise.sound
def sum_of_outer_products(X):
    return sum(np.outer(row, row) for row in X)


@exercise.sound
def plain_python(X):
    columns = X.T.tolist()
    return [[sum(p * q for p, q in zip(u, v, strict=True)) for v in columns] for u in columns]


@exercise.sound
def from_qr(X):
    R = np.linalg.qr(X, mode="r")
    return R.T @ R


@exercise.sound
def by_svd(X):
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    return (Vt.T * s**2) @ Vt


@exercise.mistake(keeps=0.25)
def wrong_order(X):
    """This is XXᵀ, which is m × m. Which product pairs the columns?"""
    return X @ X.T


@exercise.mistake(keeps=0.1)
def entrywise(X):
    """This multiplies Xᵀ and X entry by entry. Which operator gives the matrix product?"""
    return X.T * X


@exercise.mistake(keeps=0.1)
def no_transpose(X):
    """This is X times X, with no transpose. Which shapes must meet in the middle?"""
    return X @ X


@exercise.mistake(keeps=0.5)
def averaged(X):
    """This is XᵀX divided by the number of rows. The Gram matrix holds sums, not means."""
    return X.T @ X / len(X)


@exercise.mistake(keeps=0.33)
def centres(X):
    """The columns are centred first, as for a covariance. Use them as they are."""
    return (X - X.mean(axis=0)).T @ (X - X.mean(axis=0))


@exercise.mistake(keeps=0.25)
def diagonal_only(X):
    """Only the diagonal is filled. Entry (i, j) pairs column i with column j, also when they differ."""
    return np.diag((X**2).sum(axis=0))


@exercise.mistake(keeps=0.67)
def skips_last_row(X):
    """The last row of X is left out of the sums. Where does your loop stop?"""
    return X[:-1].T @ X[:-1]


@exercise.mistake(keeps=0.25)
def covariance(X):
    """This is the covariance of the columns. XᵀX neither centres them nor divides by m − 1."""
    return np.atleast_2d(np.cov(X.T))


@exercise.mistake(keeps=0.5)
def another_intercept(X):
    """A column of ones is added first. X already holds any intercept column."""
    Z = np.c_[np.ones(len(X)), X]
    return Z.T @ Z


@exercise.mistake(keeps=0.5)
def upper_triangle(X):
    """The entries below the diagonal stay 0. XᵀX is symmetric, so they mirror those above it."""
    return np.triu(X.T @ X)


@exercise.mistake(keeps=0.5)
def lower_triangle(X):
    """The entries above the diagonal stay 0. XᵀX is symmetric, so they mirror those below it."""
    return np.tril(X.T @ X)


@exercise.mistake(keeps=0.33)
def normalises(X):
    """The columns are scaled to length 1 first. Use them as they are."""
    Z = X / np.linalg.norm(X, axis=0)
    return Z.T @ Z
