import numpy as np
from hypothesis import strategies as st
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import eps, singular_values
from olsgrade.toolkit import Close, Exercise, require

exercise = Exercise(
    small=small.cases("X y", lam=lambda X: st.sampled_from([1.0, 2.0, 0.5, float(np.abs(X).max()) ** 2])),
    barred=("sklearn",),
)


@exercise.reference
def reference(X, y, lam):
    largest = singular_values(X)[0]
    require(0 < 1e-4 * largest**2 <= lam <= 100 * largest**2)
    b = exact.fit(X, y, lam)
    return Close(b, eps(1 + largest**2 / lam) * (norm(b) + norm(y) / np.sqrt(lam) + largest * norm(y) / lam))


@exercise.sound
def formula(X, y, lam):
    return np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T @ y


@exercise.sound
def extra_rows(X, y, lam):
    n = X.shape[1]
    return np.linalg.lstsq(np.r_[X, np.sqrt(lam) * np.eye(n)], np.r_[y, np.zeros(n)])[0]


@exercise.sound
def filter_factors(X, y, lam):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return (y @ U * s / (s * s + lam)) @ Vt


@exercise.sound
def dual(X, y, lam):
    return np.linalg.solve(X @ X.T + lam * np.eye(len(X)), y) @ X


@exercise.mistake(keeps=0.4)
def adds_everywhere(X, y, lam):
    """λ is added to every entry of XᵀX. It belongs on the diagonal only."""
    return np.linalg.solve(X.T @ X + lam, X.T @ y)


@exercise.mistake(keeps=0.67)
def spares_first_coefficient(X, y, lam):
    """The first coefficient is not penalised. That is a common convention, but here all of them are."""
    return np.linalg.solve(X.T @ X + lam * np.diag(np.arange(X.shape[1]) > 0), X.T @ y)


@exercise.mistake(keeps=0.5)
def subtracts(X, y, lam):
    """λI is subtracted. Which sign lifts the eigenvalues away from zero?"""
    return np.linalg.solve(X.T @ X - lam * np.eye(X.shape[1]), X.T @ y)


@exercise.mistake(keeps=0.33)
def penalty_after_inverting(X, y, lam):
    """λI is added after inverting. It is the sum that must be inverted."""
    return (np.linalg.inv(X.T @ X) + lam * np.eye(X.shape[1])) @ X.T @ y


@exercise.mistake(keeps=0.1)
def ignores_penalty(X, y, lam):
    """This is the fit with no penalty. Where does lam come in?"""
    return np.linalg.lstsq(X, y)[0]


@exercise.mistake(keeps=0.5)
def scales_the_diagonal(X, y, lam):
    """The penalty is λ times the diagonal of XᵀX. It should be λ times the identity."""
    return np.linalg.solve(X.T @ X + lam * np.diag((X**2).sum(axis=0)), X.T @ y)


@exercise.mistake(keeps=0.6)
def centres(X, y, lam):
    """The data are centred first, as if there were a free intercept. Use X and y as they are."""
    Z = X - X.mean(axis=0)
    return np.linalg.solve(Z.T @ Z + lam * np.eye(X.shape[1]), Z.T @ y)


@exercise.mistake(keeps=0.6)
def another_intercept(X, y, lam):
    """An extra column of ones is added. X already holds any intercept column."""
    Z = np.c_[np.ones(len(X)), X]
    return np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ y)


@exercise.mistake(keeps=0.45)
def free_intercept(X, y, lam):
    """An extra intercept is added, and is not penalised. Use X as it is, and penalise every coefficient."""
    Z = np.c_[np.ones(len(X)), X]
    return np.linalg.solve(Z.T @ Z + lam * np.diag(np.arange(Z.shape[1]) > 0), Z.T @ y)


@exercise.mistake(keeps=0.45)
def standardises(X, y, lam):
    """The columns are standardised first, which changes the problem. Use X and y as they are."""
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    return np.linalg.solve(Z.T @ Z + lam * np.eye(X.shape[1]), Z.T @ y)


@exercise.mistake(keeps=0.1)
def shrinks_evenly(X, y, lam):
    """The least-squares fit is divided by 1 + λ. That is ridge only if the columns are orthonormal."""
    return np.linalg.lstsq(X, y)[0] / (1 + lam)
