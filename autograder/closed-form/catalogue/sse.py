import numpy as np
from numpy.linalg import norm

from olsgrade.grading.catalogue import Exercise
from olsgrade.grading.expected import Close
from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import FLOOR

exercise = Exercise(small=small.cases("X y b"))


@exercise.reference
def reference(X, y, b):
    return Close(exact.sse(X, y, b), FLOOR * norm(np.abs(y) + np.abs(X) @ np.abs(b)) ** 2)


@exercise.sound
def residuals(X, y, b):
    return np.sum((y - X @ b) ** 2)


@exercise.sound
def squared_norm(X, y, b):
    return np.linalg.norm(X @ b - y) ** 2


@exercise.sound
def expanded(X, y, b):
    return y @ y - 2 * b @ X.T @ y + b @ X.T @ X @ b


@exercise.sound
def row_by_row(X, y, b):
    return sum(float(target - np.dot(row, b)) ** 2 for row, target in zip(X, y, strict=True))


@exercise.mistake(keeps=0.5)
def mean(X, y, b):
    """This is the mean of the squared errors. SSE is their sum."""
    return np.mean((y - X @ b) ** 2)


@exercise.mistake(keeps=0.25)
def square_of_sum(X, y, b):
    """The residuals are summed first and squared afterwards. Then errors of opposite sign cancel."""
    return np.sum(y - X @ b) ** 2


@exercise.mistake(keeps=0.33)
def absolute_errors(X, y, b):
    """This sums the absolute errors. Each should be squared."""
    return np.sum(np.abs(y - X @ b))


@exercise.mistake(keeps=0.25)
def not_squared(X, y, b):
    """The residuals are summed without being squared. Then errors of opposite sign cancel."""
    return np.sum(y - X @ b)


@exercise.mistake(keeps=0.5)
def not_summed(X, y, b):
    """These are the squared errors, one for each row. They still have to be added up."""
    return (y - X @ b) ** 2


@exercise.mistake(keeps=0.33)
def refits(X, y, b):
    """This is the SSE of the best fit, whatever b is. Use the b that is passed in."""
    return np.sum((y - X @ np.linalg.pinv(X) @ y) ** 2)


@exercise.mistake(keeps=0.25)
def difference_of_squares(X, y, b):
    """This is ‖y‖² − ‖Xb‖², which equals the SSE only at the best fit. Subtract first, then square."""
    return y @ y - np.sum((X @ b) ** 2)
