import numpy as np
from numpy.linalg import cond, norm

from olsgrade.ols import exact, small, units
from olsgrade.ols.accuracy import condition, eps
from olsgrade.toolkit import Close, Exercise, require

exercise = Exercise(small=small.cases("X", shapes=[(4, 2), (5, 2), (5, 3)]), barred=("statsmodels",))


@exercise.reference
def reference(X):
    m, n = X.shape
    require(n >= 2 and m > n + 1)
    offsets, ones = units.offsets(X), np.ones(m)
    condition(X, n)
    condition((X - X.mean(axis=0)) / X.std(axis=0), n)
    factors, amplifications = np.empty(n), np.empty(n)
    for j, column in enumerate(X.T):
        others = np.c_[ones, np.delete(X, j, axis=1)]
        factors[j] = exact.least_sse(ones, column) / exact.least_sse(others, column)
        # R² feels the normal equations, which units do not harm, or else an SVD, which they do.
        amplifications[j] = offsets[j] * (offsets[j] + cond(others / norm(others, axis=0)) ** 2 + cond(others))
    # An error in R² is a relative error in 1 / (1 - R²) that is larger by the factor itself.
    return Close(factors, factors * eps(factors * amplifications))


@exercise.sound
def regressions(X):
    factors = []
    for j, column in enumerate(X.T):
        others = np.c_[np.ones(len(X)), np.delete(X, j, axis=1)]
        residuals = column - others @ np.linalg.lstsq(others, column, rcond=None)[0]
        factors.append(np.var(column) / np.mean(residuals**2))
    return np.array(factors)


@exercise.sound
def correlations(X):
    return np.diag(np.linalg.inv(np.corrcoef(X.T)))


@exercise.sound
def explained_share(X):
    factors = []
    for j, column in enumerate(X.T):
        others = np.c_[np.ones(len(X)), np.delete(X, j, axis=1)]
        fitted = others @ (np.linalg.inv(others.T @ others) @ (others.T @ column))
        factors.append(1 / (1 - np.var(fitted) / np.var(column)))
    return factors


@exercise.sound
def correlation_with_fit(X):
    factors = []
    for j, column in enumerate(X.T):
        others = np.c_[np.ones(len(X)), np.delete(X, j, axis=1)]
        fitted = others @ (np.linalg.pinv(others) @ column)
        factors.append(1 / (1 - np.corrcoef(column, fitted)[0, 1] ** 2))
    return factors


@exercise.sound
def pseudo_inverse_of_gram(X):
    factors = []
    for j, column in enumerate(X.T):
        others = np.c_[np.ones(len(X)), np.delete(X, j, axis=1)]
        residuals = column - others @ (np.linalg.pinv(others.T @ others) @ others.T @ column)
        factors.append(len(X) * np.var(column) / (residuals @ residuals))
    return factors


@exercise.sound
def gram_with_intercept(X):
    design = np.c_[np.ones(len(X)), X]
    return np.diag(np.linalg.inv(design.T @ design))[1:] * len(X) * X.var(axis=0)


@exercise.sound
def svd(X):
    centred = X - X.mean(axis=0)
    _, s, Vt = np.linalg.svd(centred / np.linalg.norm(centred, axis=0), full_matrices=False)
    return (Vt.T**2) @ s**-2


@exercise.sound
def determinants(X):
    C = np.cov(X.T)
    minors = [np.linalg.det(np.delete(np.delete(C, j, 0), j, 1)) for j in range(len(C))]
    return np.diag(C) * minors / np.linalg.det(C)


@exercise.mistake(keeps=0.5)
def no_intercept(X):
    """The regressions have no intercept. Without one, the other columns must also explain the column's mean."""
    return np.diag(np.linalg.inv(X.T @ X)) * len(X) * X.var(axis=0)


@exercise.mistake(keeps=0.4)
def nothing_centred(X):
    """There is no intercept, and R² is measured around zero. Fit an intercept, and compare with the column's mean."""
    return np.diag(np.linalg.inv(X.T @ X)) * np.sum(X**2, axis=0)


@exercise.mistake(keeps=0.5)
def total_around_zero(X):
    """The total sum of squares is taken around zero. R² compares the fit with the column's mean."""
    return np.diag(np.linalg.inv(np.cov(X.T, bias=True))) * np.mean(X**2, axis=0)


@exercise.mistake(keeps=0.5)
def r_squared(X):
    """These are the values of R². One step remains, from R² to the factor."""
    return 1 - 1 / np.diag(np.linalg.inv(np.corrcoef(X.T)))


@exercise.mistake(keeps=0.5)
def unexplained_share(X):
    """These are the values of 1 - R². The factor grows as that share shrinks."""
    return 1 / np.diag(np.linalg.inv(np.corrcoef(X.T)))


@exercise.mistake(keeps=0.5)
def one_over_r_squared(X):
    """These are the values of 1 / R². The SSE over the total sum of squares is 1 - R², and not R² itself."""
    return 1 / (1 - 1 / np.diag(np.linalg.inv(np.corrcoef(X.T))))


@exercise.mistake(keeps=0.6)
def squared_again(X):
    """R² is squared once more. The share that the fit explains is R² already."""
    return 1 / (1 - (1 - 1 / np.diag(np.linalg.inv(np.corrcoef(X.T)))) ** 2)


@exercise.mistake(keeps=0.6)
def r_not_squared(X):
    """The formula gets R in place of R². A correlation must be squared to give the share that is explained."""
    return 1 / (1 - np.sqrt(1 - 1 / np.diag(np.linalg.inv(np.corrcoef(X.T)))))


@exercise.mistake(keeps=0.6)
def square_roots(X):
    """These are the square roots of the factors. The factor is for the variance, so use sums of squares."""
    return np.sqrt(np.diag(np.linalg.inv(np.corrcoef(X.T))))


@exercise.mistake(keeps=0.25)
def closest_pair(X):
    """Each column is compared only with the one that it resembles most. Regress it on all the others together."""
    return 1 / (1 - np.max(np.corrcoef(X.T) ** 2 - np.eye(X.shape[1]), axis=0))


@exercise.mistake(keeps=0.4)
def covariances(X):
    """Each factor is divided by its column's variance, as in the inverse covariance matrix. A VIF has no unit."""
    return np.diag(np.linalg.inv(np.cov(X.T)))


@exercise.mistake(keeps=0.6)
def adjusted(X):
    """R² is adjusted for the number of coefficients. Use the plain sums of squares, with no degrees of freedom."""
    m, n = X.shape
    return np.diag(np.linalg.inv(np.corrcoef(X.T))) * (m - n) / (m - 1)


@exercise.mistake(keeps=0.6)
def divided_by_rows(X):
    """The factors are m times too small. Compare a sum of squares with a sum, or a mean with a mean."""
    return np.diag(np.linalg.inv(np.corrcoef(X.T))) / len(X)
