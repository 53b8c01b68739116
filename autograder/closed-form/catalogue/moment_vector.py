import numpy as np
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import FLOOR, SPILL
from olsgrade.toolkit import Close, Exercise

exercise = Exercise(small=small.cases("X y"))


@exercise.reference
def reference(X, y):
    return Close(exact.moment_vector(X, y), (FLOOR * norm(X, axis=0) + SPILL * norm(X)) * norm(y))


@exercise.sound
def product(X, y):
    return X.T @ y


@exercise.sound
def weighted_rows(X, y):
    return sum(weight * row for weight, row in zip(y, X, strict=True))


@exercise.sound
def exact_sums(X, y):
    import math

    return tuple(math.fsum(column * y) for column in X.T)


@exercise.sound
def from_qr(X, y):
    Q, R = np.linalg.qr(X)
    return R.T @ (Q.T @ y)


@exercise.sound
def by_svd(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (s * (U.T @ y))


@exercise.mistake(keeps=0.25)
def no_transpose(X, y):
    """This is Xy, with no transpose. Which side of X has the length of y?"""
    return X @ y


@exercise.mistake(keeps=0.25)
def not_summed(X, y):
    """The products are formed but not summed. Which operator does both?"""
    return X.T * y


@exercise.mistake(keeps=0.33)
def wrong_axis(X, y):
    """The products are summed along the wrong axis. There should be one number for each column of X."""
    return (X.T * y).sum(axis=0)


@exercise.mistake(keeps=0.33)
def summed_twice(X, y):
    """All the products are added into one number. There should be one for each column of X."""
    return np.sum(X.T * y)


@exercise.mistake(keeps=0.1)
def product_of_sums(X, y):
    """Each column and y are summed first and multiplied afterwards. Multiply row by row, then sum."""
    return X.sum(axis=0) * y.sum()


@exercise.mistake(keeps=0.6)
def assumes_intercept(X, y):
    """The first entry is the sum of y, as if the first column were all ones. X can be any matrix."""
    return np.r_[y.sum(), X[:, 1:].T @ y]


@exercise.mistake(keeps=0.67)
def skips_first_row(X, y):
    """The first row is left out of the sums. Where do indices start?"""
    return X[1:].T @ y[1:]


@exercise.mistake(keeps=0.33)
def centres(X, y):
    """The data are centred first, as for a covariance. Use X and y as they are."""
    return X.T @ (y - y.mean())


@exercise.mistake(keeps=0.5)
def another_intercept(X, y):
    """A column of ones is added first. X already holds any intercept column."""
    return np.r_[y.sum(), X.T @ y]


@exercise.mistake(keeps=0.25)
def whole_fit(X, y):
    """These are the coefficients of the fit. Only the step Xᵀy is asked for."""
    return np.linalg.inv(X.T @ X) @ X.T @ y
