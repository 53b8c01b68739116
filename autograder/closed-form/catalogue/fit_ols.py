import numpy as np

from olsgrade.ols import small
from olsgrade.ols.accuracy import least_squares
from olsgrade.toolkit import Exercise

exercise = Exercise(small=small.cases("X y"), barred=("lstsq", "polyfit"))


@exercise.reference
def reference(X, y):
    return least_squares(X, y)


@exercise.sound
def four_steps(X, y):
    return np.linalg.inv(X.T @ X) @ (X.T @ y)


@exercise.sound
def left_to_right(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


@exercise.sound
def cholesky(X, y):
    L = np.linalg.cholesky(X.T @ X)
    return np.linalg.solve(L.T, np.linalg.solve(L, X.T @ y))


@exercise.sound
def qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


@exercise.sound
def pseudo_inverse_of_gram(X, y):
    return np.linalg.pinv(X.T @ X) @ X.T @ y


@exercise.mistake(keeps=0.25)
def no_inverse(X, y):
    """Xᵀy is multiplied by XᵀX and not by its inverse. Which step undoes XᵀX?"""
    return X.T @ X @ X.T @ y


@exercise.mistake(keeps=0.33)
def entrywise(X, y):
    """The inverse and Xᵀy are multiplied entry by entry. Which operator gives the matrix product?"""
    return np.linalg.inv(X.T @ X) * (X.T @ y)


@exercise.mistake(keeps=0.25)
def reciprocals(X, y):
    """XᵀX is inverted entry by entry. A matrix inverse is not 1 divided by each entry."""
    return 1 / (X.T @ X) @ X.T @ y


@exercise.mistake(keeps=0.6)
def predictions(X, y):
    """These are the fitted values Xb, one for each row. The coefficients b are asked for."""
    return X @ np.linalg.solve(X.T @ X, X.T @ y)


@exercise.mistake(keeps=0.5)
def another_intercept(X, y):
    """An extra column of ones is added. X already holds any intercept column."""
    return np.linalg.pinv(np.c_[np.ones(len(X)), X]) @ y


@exercise.mistake(keeps=0.1)
def solves_x(X, y):
    """This solves Xb = y, which needs a square X. Which square system do the normal equations give?"""
    return np.linalg.solve(X, y)


@exercise.mistake(keeps=0.67)
def hidden_ridge(X, y):
    """A small constant is added to the diagonal of XᵀX. How small is it beside data of size 1e-6?"""
    return np.linalg.solve(X.T @ X + 1e-8 * np.eye(X.shape[1]), X.T @ y)


@exercise.mistake(keeps=0.67)
def drops_small_eigenvalues(X, y):
    """Small eigenvalues of XᵀX are treated as zero. Ill-conditioned is not singular: invert them too."""
    return np.linalg.pinv(X.T @ X, 1e-9) @ X.T @ y


@exercise.mistake(keeps=0.1)
def column_by_column(X, y):
    """Each coefficient is fitted to its own column alone. That is right only if the columns are orthogonal."""
    return X.T @ y / (X**2).sum(axis=0)


@exercise.mistake(keeps=0.25)
def straight_line_only(X, y):
    """This fits a straight line to the second column of X. X can have any columns, and any number of them."""
    slope = np.cov(X[:, 1], y)[0, 1] / np.var(X[:, 1], ddof=1)
    return np.array([y.mean() - slope * X[:, 1].mean(), slope])


@exercise.mistake(keeps=0.4)
def centres(X, y):
    """The data are centred first, as if there were a free intercept. Use X and y as they are."""
    return np.linalg.pinv(X - X.mean(axis=0)) @ (y - y.mean())


@exercise.mistake(keeps=0.4)
def assumes_intercept(X, y):
    """The first column is taken to be all ones. X can be any matrix."""
    return np.linalg.pinv(np.c_[np.ones(len(X)), X[:, 1:]]) @ y
