import numpy as np
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import FLOOR
from olsgrade.toolkit import Close, Exercise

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


@exercise.mistake(keeps=0.4)
def half_the_mean(X, y, b):
    """This is half the mean of the squared errors, a cost that some courses use. SSE is their plain sum."""
    return np.mean((y - X @ b) ** 2) / 2


@exercise.mistake(keeps=0.33)
def root_of_the_mean(X, y, b):
    """This is the root of the mean squared error. SSE is the plain sum of the squares."""
    return np.sqrt(np.mean((y - X @ b) ** 2))


@exercise.mistake(keeps=0.1)
def total_sum_of_squares(X, y, b):
    """This measures y against its own mean. Measure it against the predictions Xb."""
    return np.sum((y - y.mean()) ** 2)


@exercise.mistake(keeps=0.25)
def explained_sum_of_squares(X, y, b):
    """This measures the predictions against the mean of y. Measure them against y itself."""
    return np.sum((X @ b - y.mean()) ** 2)


@exercise.mistake(keeps=0.33)
def centres_the_residuals(X, y, b):
    """The mean of the residuals is taken off first. For a b that is not the best fit, that mean is not 0."""
    return len(y) * np.var(y - X @ b)


@exercise.mistake(keeps=0.33)
def assumes_intercept(X, y, b):
    """b[0] is added as an intercept, as if the first column were all ones. The predictions are Xb for any X."""
    return np.sum((y - b[0] - X[:, 1:] @ b[1:]) ** 2)


@exercise.mistake(keeps=0.45)
def every_pair(X, y, b):
    """Every prediction is compared with every y. A column minus a flat vector is broadcast to an m × m table."""
    return np.sum((y[:, None] - X @ b) ** 2)


@exercise.mistake(keeps=0.33)
def shortcut(X, y, b):
    """This is yᵀy − bᵀXᵀy, which equals the SSE only at the best fit. Work out the residuals for the given b."""
    return y @ y - b @ X.T @ y
