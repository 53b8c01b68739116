import numpy as np

from olsgrade.toolkit import Ask, Quiz, require

quiz = Quiz()


@quiz.question
def slope(rng):
    """What is the slope of the least-squares line, with an intercept, through the three points (x, y)?"""
    # The mean of x is 0, the residuals are perpendicular to both columns, and no two points give the slope.
    x, residuals = rng.choice([-1, 1]) * np.array([-2, -1, 3]), rng.choice([-1, 1]) * np.array([4, -5, 1])
    b = rng.integers(-2, 6), rng.choice([-4, -3, -2, 2, 3, 4, 5])
    return Ask(b[1], x=np.sort(x), y=(b[0] + b[1] * x + residuals)[np.argsort(x)])


@quiz.question
def determinant(rng):
    """X is the design matrix of x: a column of ones, and then x. What is the determinant of XᵀX?"""
    x = rng.choice(np.arange(-2, 5), 3, replace=False)
    return Ask(3 * x @ x - x.sum() ** 2, x=x)


@quiz.question
def errors_of_a_line(rng):
    """What is the sum of squared errors of the line b[0] + b[1]·x on the three points (x, y)?"""
    x, b, errors = np.sort(rng.choice(5, 3, replace=False)), rng.integers(1, 4, 2), rng.integers(-3, 4, 3)
    require(np.count_nonzero(errors) > 1)
    return Ask(errors @ errors, x=x, y=b[0] + b[1] * x + errors, b=b)


@quiz.question
def last_residual(rng):
    """A least-squares fit with an intercept has four residuals. These are three of them. What is the fourth?"""
    residuals = rng.integers(-6, 7, 3)
    require(abs(residuals.sum()) > 1)
    return Ask(-residuals.sum(), e=residuals)


@quiz.mistakes("sse", "mean", "square_of_sum", "absolute_errors", "not_squared", "total_sum_of_squares")
def errors(rng):
    """The task was to return ‖y − Xb‖²."""
    X, b = rng.integers(0, 4, (2, 2)), rng.integers(1, 3, 2)
    return X, X @ b + rng.integers(-4, 5, 2), b


@quiz.mistakes("inverse_2x2", "no_division", "multiplies", "no_swap", "no_signs")
def inverse(rng):
    """The task was to return A⁻¹, which is the adjugate divided by the determinant."""
    A = rng.integers(1, 6, (2, 2))
    require(abs(A[0, 0] * A[1, 1] - A[0, 1] * A[1, 0]) == 2)
    return (A,)


@quiz.mistakes("moment_vector", "no_transpose", "product_of_sums", "assumes_intercept", "skips_first_row")
def moments(rng):
    """The task was to return Xᵀy."""
    return rng.integers(1, 5, (2, 2)), rng.integers(1, 5, 2)
