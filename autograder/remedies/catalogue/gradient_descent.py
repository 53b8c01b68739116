import numpy as np
from hypothesis import strategies as st
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import eps, singular_values
from olsgrade.toolkit import Close, Exercise, require


def rates(X):
    """Powers of ten, from the largest that is safe."""
    return st.sampled_from([10.0 ** -np.ceil(np.log10(max(np.sum(X**2), 1e-12) / 0.95) + k) for k in (0, 1)])


exercise = Exercise(small=small.cases("X y", rate=rates, steps=st.integers(0, 3)))


@exercise.reference
def reference(X, y, rate, steps):
    largest = singular_values(X)[0]
    require(0 < rate * largest**2 <= 0.95 and steps >= 0)
    b = exact.descend(X, y, rate, steps)
    return Close(b, eps(steps) * (norm(b) + rate * largest * norm(y)))


@exercise.sound
def residuals(X, y, rate, steps):
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        b += 2 * rate * (y - X @ b) @ X
    return b


@exercise.sound
def from_gram(X, y, rate, steps):
    G, c, b = X.T @ X, X.T @ y, np.zeros(X.shape[1])
    for _ in range(steps):
        b = b - 2 * rate * (G @ b - c)
    return b


@exercise.sound
def geometric_series(X, y, rate, steps):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    gains = ((1 - 2 * rate * s[:, None] ** 2) ** np.arange(steps)).sum(axis=1)
    return (2 * rate * s * gains * (y @ U)) @ Vt


@exercise.sound
def weights_on_rows(X, y, rate, steps):
    weights, K = np.zeros(len(X)), X @ X.T
    for _ in range(steps):
        weights -= 2 * rate * (K @ weights - y)
    return (weights @ X).tolist()


@exercise.mistake(keeps=0.67)
def no_factor_two(X, y, rate, steps):
    """Each step is half as long as it should be. What factor does differentiating a square bring?"""
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        b -= rate * X.T @ (X @ b - y)
    return b


@exercise.mistake(keeps=0.5)
def climbs(X, y, rate, steps):
    """The steps go uphill. Check the sign of the residual, and of the update."""
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        b += 2 * rate * X.T @ (X @ b - y)
    return b


@exercise.mistake(keeps=0.6)
def mean_gradient(X, y, rate, steps):
    """The gradient is divided by the number of rows. The loss here is the sum of squares, not their mean."""
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        b -= 2 * rate * X.T @ (X @ b - y) / len(X)
    return b


@exercise.mistake(keeps=0.33)
def stale_gradient(X, y, rate, steps):
    """Every step uses the gradient at b = 0. Compute it again inside the loop."""
    return steps * 2 * rate * X.T @ y


@exercise.mistake(keeps=0.75)
def starts_at_ones(X, y, rate, steps):
    """The descent starts from ones. It should start from b = 0."""
    b = np.ones(X.shape[1])
    for _ in range(steps):
        b -= 2 * rate * X.T @ (X @ b - y)
    return b


@exercise.mistake(keeps=0.5)
def returns_inside_loop(X, y, rate, steps):
    """Only one step is ever taken. Is `return` inside the loop?"""
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        b -= 2 * rate * X.T @ (X @ b - y)
        return b


@exercise.mistake(keeps=0.33)
def row_by_row(X, y, rate, steps):
    """b is updated after each row, as in stochastic descent. Each step should use all rows at once."""
    b = np.zeros(X.shape[1])
    for row, target in list(zip(X, y, strict=True)) * steps:
        b -= 2 * rate * row * (row @ b - target)
    return b


@exercise.mistake(keeps=0.1)
def jumps_to_the_end(X, y, rate, steps):
    """This is the least-squares fit itself. The point reached after exactly `steps` updates is asked for."""
    return np.linalg.lstsq(X, y)[0]


@exercise.mistake(keeps=0.5)
def one_coefficient_at_a_time(X, y, rate, steps):
    """The coefficients are updated one after another. A step should move them all at once, from the same b."""
    b = np.zeros(X.shape[1])
    for j in list(range(len(b))) * steps:
        b[j] -= 2 * rate * X[:, j] @ (X @ b - y)
    return b


@exercise.mistake(keeps=0.6)
def another_intercept(X, y, rate, steps):
    """An extra column of ones is added. X already holds any intercept column."""
    Z, b = np.c_[np.ones(len(X)), X], np.zeros(X.shape[1] + 1)
    for _ in range(steps):
        b -= 2 * rate * Z.T @ (Z @ b - y)
    return b


@exercise.mistake(keeps=0.6)
def separate_intercept(X, y, rate, steps):
    """An intercept of its own is fitted beside b. X already holds any intercept column."""
    Z, b = np.c_[np.ones(len(X)), X], np.zeros(X.shape[1] + 1)
    for _ in range(steps):
        b -= 2 * rate * Z.T @ (Z @ b - y)
    return b[1:]
