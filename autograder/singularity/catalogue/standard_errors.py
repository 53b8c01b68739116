import numpy as np

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import condition, eps, singular_values
from olsgrade.toolkit import Close, Exercise, require

exercise = Exercise(small=small.cases("X y", shapes=[(2, 1), (3, 1), (3, 2), (4, 2), (4, 3)]))


@exercise.reference
def reference(X, y):
    m, n = X.shape
    kappa, s = condition(X, n), singular_values(X)
    require(m > n and (kappa <= 100 or s[-2] >= 0.3 * s[0]))
    sse = exact.least_sse(X, y)
    require(sse >= 1e-4 * (y @ y) > 0)
    errors = np.sqrt(sse / (m - n) * np.diag(exact.gram_inverse(X)))
    return Close(errors, eps(kappa**2) * (y @ y) / sse * errors)


@exercise.sound
def textbook(X, y):
    C = np.linalg.inv(X.T @ X)
    return np.sqrt(np.diag(C) * np.sum((y - X @ (C @ X.T @ y)) ** 2) / (len(X) - len(C)))


@exercise.sound
def shortcut_for_sse(X, y):
    C = np.linalg.inv(X.T @ X)
    return np.sqrt(np.diag(C) * (y @ y - (C @ X.T @ y) @ (X.T @ y)) / (len(X) - len(C)))


@exercise.sound
def rows_of_pseudo_inverse(X, y):
    P = np.linalg.pinv(X)
    return np.linalg.norm(P, axis=1) * np.linalg.norm(y - X @ (P @ y)) / np.sqrt(len(X) - len(P))


@exercise.sound
def augmented_qr(X, y):
    R = np.linalg.qr(np.c_[X, y], mode="r")
    return abs(R[-1, -1]) * np.linalg.norm(np.linalg.inv(R[:-1, :-1]), axis=1) / np.sqrt(len(X) - X.shape[1])


@exercise.mistake(keeps=0.5)
def divides_by_m(X, y):
    """The SSE is divided by m. Fitting n coefficients uses up n degrees of freedom."""
    C, r = np.linalg.inv(X.T @ X), y - X @ np.linalg.pinv(X) @ y
    return np.sqrt(np.diag(C) * (r @ r) / len(X))


@exercise.mistake(keeps=0.5)
def divides_by_m_less_one(X, y):
    """The SSE is divided by m − 1, as for a mean. Here n coefficients are fitted."""
    C, r = np.linalg.inv(X.T @ X), y - X @ np.linalg.pinv(X) @ y
    return np.sqrt(np.diag(C) * (r @ r) / (len(X) - 1))


@exercise.mistake(keeps=0.67)
def counts_intercept_twice(X, y):
    """The SSE is divided by m − n − 1. n already counts any intercept column."""
    C, r = np.linalg.inv(X.T @ X), y - X @ np.linalg.pinv(X) @ y
    return np.sqrt(np.diag(C) * (r @ r) / (len(X) - len(C) - 1))


@exercise.mistake(keeps=0.6)
def variances(X, y):
    """These are the variances. A standard error is the square root of one."""
    C, r = np.linalg.inv(X.T @ X), y - X @ np.linalg.pinv(X) @ y
    return np.diag(C) * (r @ r) / (len(X) - len(C))


@exercise.mistake(keeps=0.33)
def inverts_the_diagonal(X, y):
    """This inverts the diagonal of XᵀX, which hides collinearity. Invert first, then take the diagonal."""
    r = y - X @ np.linalg.pinv(X) @ y
    return np.sqrt((r @ r) / (len(X) - X.shape[1]) / (X**2).sum(axis=0))


@exercise.mistake(keeps=0.33)
def no_noise_level(X, y):
    """The factor s² is missing. Noisier data should give larger standard errors."""
    return np.sqrt(np.diag(np.linalg.inv(X.T @ X)))


@exercise.mistake(keeps=0.33)
def not_inverted(X, y):
    """This uses the diagonal of XᵀX and not of its inverse. More data should give smaller standard errors."""
    r = y - X @ np.linalg.pinv(X) @ y
    return np.sqrt((X**2).sum(axis=0) * (r @ r) / (len(X) - X.shape[1]))


@exercise.mistake(keeps=0.6)
def centres_the_residuals(X, y):
    """The mean of the residuals is taken off first, as np.var does. Without a column of ones that mean is not 0."""
    C, r = np.linalg.inv(X.T @ X), y - X @ np.linalg.pinv(X) @ y
    return np.sqrt(np.diag(C) * np.var(r, ddof=len(C)))


@exercise.mistake(keeps=0.45)
def variance_of_the_residuals(X, y):
    """s² is taken as the variance of the residuals. Divide their plain sum of squares by m − n."""
    C, r = np.linalg.inv(X.T @ X), y - X @ np.linalg.pinv(X) @ y
    return np.sqrt(np.diag(C) * np.var(r))


@exercise.mistake(keeps=0.45)
def sample_variance_of_the_residuals(X, y):
    """s² is taken as the sample variance of the residuals. Divide their plain sum of squares by m − n."""
    C, r = np.linalg.inv(X.T @ X), y - X @ np.linalg.pinv(X) @ y
    return np.sqrt(np.diag(C) * np.var(r, ddof=1))


@exercise.mistake(keeps=0.5)
def two_degrees_of_freedom(X, y):
    """The SSE is divided by m − 2, as for a straight line. Here n coefficients are fitted."""
    C, r = np.linalg.inv(X.T @ X), y - X @ np.linalg.pinv(X) @ y
    return np.sqrt(np.diag(C) * (r @ r) / (len(X) - 2))


@exercise.mistake(keeps=0.4)
def another_intercept(X, y):
    """An extra column of ones is added. X already holds any intercept column."""
    Z = np.c_[np.ones(len(X)), X]
    C, r = np.linalg.inv(Z.T @ Z), y - Z @ np.linalg.pinv(Z) @ y
    return np.sqrt(np.diag(C) * (r @ r) / (len(Z) - len(C)))
