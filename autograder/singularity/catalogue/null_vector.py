import numpy as np
from numpy.linalg import norm

from olsgrade.ols import small
from olsgrade.ols.accuracy import FLOOR, condition, eps, singular_values
from olsgrade.toolkit import Exercise, Satisfies, require

exercise = Exercise(small=small.cases("X"))


@exercise.reference
def reference(X, rank):
    kappa = condition(X, rank)
    require(rank < X.shape[1] and kappa <= 1e3)
    largest = singular_values(X)[0]

    def objection(v):
        # Ten times the usual bounds, so that a v which is right to 12 decimals passes on every draw.
        if not norm(v) > 0:
            return "It returns zeros or nan, where a vector of length 1 is asked for."
        if not (leftover := norm(X @ v) / largest / norm(v)) <= 10 * eps(kappa**2):
            return (
                "Xv is not zero."
                if leftover > 1e-2
                else "Xv is small, but not zero up to rounding. Is v rounded, or only approximate?"
            )
        return None if abs(norm(v) - 1) <= 10 * FLOOR else "Xv is zero, but the length of v is not 1."

    return Satisfies("any v of length 1 with Xv = 0", (X.shape[1],), objection)


@exercise.sound
def svd(X):
    return np.linalg.svd(X).Vh[-1]


@exercise.sound
def symmetric_eigenvector(X):
    return np.linalg.eigh(X.T @ X).eigenvectors[:, 0]


@exercise.sound
def general_eigenvector(X):
    values, vectors = np.linalg.eig(X.T @ X)
    return vectors[:, np.abs(values).argmin()]


@exercise.sound
def first_dependent_column(X):
    j = next(j for j in range(X.shape[1]) if np.linalg.matrix_rank(X[:, : j + 1]) <= j)
    v = np.r_[np.linalg.lstsq(X[:, :j], X[:, j])[0], -1, np.zeros(X.shape[1] - j - 1)]
    return v / np.linalg.norm(v)


@exercise.mistake(keeps=0.33)
def first_singular_vector(X):
    """This is the direction that X stretches most. In which order does the SVD list them?"""
    return np.linalg.svd(X).Vh[0]


@exercise.mistake(keeps=0.4)
def column_of_vt(X):
    """This is the last column of Vᵀ. Are the singular vectors its rows or its columns?"""
    return np.linalg.svd(X).Vh[:, -1]


@exercise.mistake(keeps=0.67)
def thin_svd(X):
    """For a wide X this is the last row of the thin SVD. The thin SVD leaves out the very rows that you need."""
    return np.linalg.svd(X, full_matrices=False).Vh[-1]


@exercise.mistake(keeps=0.33)
def left_singular_vector(X):
    """This is a column of U, with an entry for each row of X. v needs one for each column."""
    return np.linalg.svd(X).U[:, -1]


@exercise.mistake(keeps=0.4)
def row_of_eigenvectors(X):
    """This is a row of the matrix of eigenvectors. Are the eigenvectors its rows or its columns?"""
    return np.linalg.eigh(X.T @ X).eigenvectors[0]


@exercise.mistake(keeps=0.33)
def largest_eigenvalue(X):
    """This is the eigenvector of the largest eigenvalue. In which order does eigh list them?"""
    return np.linalg.eigh(X.T @ X).eigenvectors[:, -1]


@exercise.mistake(keeps=0.5)
def unsorted_eigenvalues(X):
    """This is the last eigenvector that eig returns. eig does not sort them: pick by the eigenvalue."""
    return np.linalg.eig(X.T @ X).eigenvectors[:, -1]
