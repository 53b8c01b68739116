import numpy as np

from olsgrade.ols import small
from olsgrade.ols.accuracy import condition
from olsgrade.toolkit import Close, Exercise

exercise = Exercise(small=small.cases("X"))


@exercise.reference
def reference(X, rank):
    condition(X, rank)
    return Close(rank, 0)


@exercise.sound
def of_x(X):
    return np.linalg.matrix_rank(X)


@exercise.sound
def of_gram(X):
    return np.linalg.matrix_rank(X.T @ X)


@exercise.sound
def eigenvalues(X):
    values = np.linalg.eigvalsh(X.T @ X)
    return np.count_nonzero(values > 1e-13 * values[-1])


@exercise.sound
def deflation(X):
    rest, found = np.array(X), 0
    while (lengths := np.linalg.norm(rest, axis=0)).max() > 1e-10 * np.linalg.norm(X):
        direction = rest[:, lengths.argmax()] / lengths.max()
        rest -= np.outer(direction, direction @ rest)
        found += 1
    return found


@exercise.mistake(keeps=0)
def counts_columns(X):
    """This is the number of columns. How many of them are independent?"""
    return X.shape[1]


@exercise.mistake(keeps=0)
def shorter_side(X):
    """This is min(m, n), the largest rank that the shape allows. Dependent columns lower it."""
    return min(X.shape)


@exercise.mistake(keeps=0.5)
def nullity(X):
    """This counts the columns that are redundant. The rank counts the others."""
    return X.shape[1] - np.linalg.matrix_rank(X)


@exercise.mistake(keeps=0.33)
def compares_with_zero(X):
    """Singular values that are only rounding noise are counted. Compare each with the largest, not with 0."""
    return np.count_nonzero(np.linalg.svd(X, compute_uv=False))


@exercise.mistake(keeps=0.6)
def absolute_threshold(X):
    """The answer changes with the scale of X, as with a fixed threshold. Compare with the largest singular value."""
    return np.sum(np.linalg.eigvalsh(X.T @ X) > 1e-10)


@exercise.mistake(keeps=0.67)
def coarse_threshold(X):
    """Nearly dependent columns are counted as dependent. An eigenvalue of 1e-10 times the largest still counts."""
    values = np.linalg.eigvalsh(X.T @ X)
    return np.sum(values > 1e-8 * values[-1])


@exercise.mistake(keeps=0.5)
def unpivoted_qr(X):
    """This counts a triangular factor's diagonal. Without pivoting, an early dependent column misleads it."""
    R = np.abs(np.linalg.qr(X, mode="r"))
    return np.sum(np.diag(R) > 1e-10 * R.max())


@exercise.mistake(keeps=0.2)
def distinct_columns(X):
    """This counts the columns that differ. A column can depend on others without being a copy of one."""
    return np.unique(X, axis=1).shape[1]


@exercise.mistake(keeps=0.1)
def nonzero_columns(X):
    """This counts the columns that are not all zeros. Such columns can still depend on each other."""
    return np.count_nonzero(X.any(axis=0))


@exercise.mistake(keeps=0.25)
def determinant(X):
    """The answer is always n or n − 1. A determinant cannot tell how many columns are redundant."""
    return X.shape[1] - (abs(np.linalg.det(X.T @ X)) < 1e-10)


@exercise.mistake(keeps=0.33)
def centres(X):
    """This is the rank after the columns are centred, which can be lower. Use them as they are."""
    return np.linalg.matrix_rank(X - X.mean(axis=0), 1e-10 * np.linalg.norm(X))
