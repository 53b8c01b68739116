import numpy as np
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import condition, eps
from olsgrade.toolkit import Close, Exercise, Satisfies

exercise = Exercise(small=small.cases("X"))


def too_small(value):
    if value.imag == 0 and value.real >= 1e14:
        return None
    if value.real < 0:
        return "It is negative for a singular XᵀX. Rounding can push an eigenvalue below zero."
    return "It is neither inf nor at least 1e14 when XᵀX is singular."


@exercise.reference
def reference(X, rank):
    kappa = condition(X, rank)
    if rank < X.shape[1]:
        return Satisfies("inf, or any number from 1e14 up", (), too_small)
    value = norm(exact.gram(X), 2) * norm(exact.gram_inverse(X), 2)
    return Close(value, eps(kappa**2) * value)


@exercise.sound
def guarded(X):
    return np.inf if np.linalg.matrix_rank(X) < X.shape[1] else np.linalg.cond(X.T @ X)


@exercise.sound
def library(X):
    return np.linalg.cond(X.T @ X)


@exercise.sound
def absolute_eigenvalues(X):
    sizes = np.abs(np.linalg.eigvals(X.T @ X))
    return sizes.max() / sizes.min()


@exercise.sound
def squared_ratio(X):
    s = np.linalg.svd(X, compute_uv=False)
    return np.inf if len(s) < X.shape[1] else (s[0] / s[-1]) ** 2


@exercise.mistake(keeps=0.4)
def of_x(X):
    """This is the condition number of X. What does forming XᵀX do to it?"""
    return np.linalg.cond(X)


@exercise.mistake(keeps=0.67)
def forgets_wide(X):
    """A wide X gets a finite answer. X has only m singular values, but XᵀX has n eigenvalues: what are the others?"""
    return np.linalg.cond(X) ** 2


@exercise.mistake(keeps=0.5)
def squared_twice(X):
    """This is the square of the condition number of XᵀX. Forming XᵀX has already squared it."""
    return np.linalg.cond(X.T @ X) ** 2


@exercise.mistake(keeps=0.67)
def signed_eigenvalues(X):
    """The answer can be negative. Rounding can push the smallest eigenvalue of a singular XᵀX below zero."""
    values = np.linalg.eigvalsh(X.T @ X)
    return values[-1] / values[0]


@exercise.mistake(keeps=0.4)
def frobenius(X):
    """This uses the Frobenius norm, the default of np.linalg.norm. The 2-norm is asked for."""
    return np.linalg.cond(X.T @ X, "fro")


@exercise.mistake(keeps=0.5)
def ignores_zeros(X):
    """Eigenvalues that are zero are left out of the ratio. They are what makes XᵀX singular."""
    s = np.linalg.svd(X, compute_uv=False)
    return (s[0] / s[np.linalg.matrix_rank(X) - 1]) ** 2


@exercise.mistake(keeps=0.1)
def diagonal_ratio(X):
    """This is the ratio of the diagonal entries of XᵀX. They are its eigenvalues only if the columns are orthogonal."""
    diagonal = (X**2).sum(axis=0)
    return diagonal.max() / diagonal.min()


@exercise.mistake(keeps=0.33)
def wrong_order(X):
    """This is the condition number of XXᵀ, which is m × m. Which product pairs the columns?"""
    return np.linalg.cond(X @ X.T)


@exercise.mistake(keeps=0.33)
def of_the_correlations(X):
    """This is the condition number of the correlations. Centring and scaling the columns changes it."""
    return np.linalg.cond(np.atleast_2d(np.corrcoef(X.T)))


@exercise.mistake(keeps=0.4)
def normalises(X):
    """The columns are scaled to length 1 first, which changes the condition number. Use them as they are."""
    Z = X / np.linalg.norm(X, axis=0)
    return np.linalg.cond(Z.T @ Z)
