import numpy as np

from olsgrade.ols import small
from olsgrade.ols.accuracy import condition, least_squares
from olsgrade.toolkit import Exercise, Raises

exercise = Exercise(small=small.cases("X y"))


@exercise.reference
def reference(X, y, rank):
    condition(X, rank)
    return Raises(np.linalg.LinAlgError) if rank < X.shape[1] else least_squares(X, y)


@exercise.sound
def rank_then_inverse(X, y):
    if np.linalg.matrix_rank(X) < X.shape[1]:
        raise np.linalg.LinAlgError("singular")
    return np.linalg.inv(X.T @ X) @ X.T @ y


@exercise.sound
def rank_from_lstsq(X, y):
    b, _, rank, _ = np.linalg.lstsq(X, y)
    if rank < len(b):
        raise np.linalg.LinAlgError("singular")
    return b


@exercise.sound
def condition_of_gram(X, y):
    if np.linalg.cond(X.T @ X) >= 1e14:
        raise np.linalg.LinAlgError("singular")
    return np.linalg.solve(X.T @ X, X.T @ y)


@exercise.sound
def eigenvalues(X, y):
    values, V = np.linalg.eigh(X.T @ X)
    if values[0] < 1e-13 * values[-1]:
        raise np.linalg.LinAlgError("singular")
    return V @ (V.T @ X.T @ y / values)


@exercise.mistake(keeps=0.25)
def trusts_inv(X, y):
    """It refuses only an XᵀX that is exactly singular. After rounding, a singular one seldom is: test the rank."""
    return np.linalg.inv(X.T @ X) @ X.T @ y


@exercise.mistake(keeps=0.25)
def never_raises(X, y):
    """For dependent columns it returns the shortest of the many fits. It should raise LinAlgError."""
    return np.linalg.lstsq(X, y)[0]


@exercise.mistake(keeps=0.67)
def rank_against_shorter_side(X, y):
    """A wide X of full row rank is fitted. Compare the rank with the number of columns."""
    if np.linalg.matrix_rank(X) < min(X.shape):
        raise np.linalg.LinAlgError("singular")
    return np.linalg.lstsq(X, y)[0]


@exercise.mistake(keeps=0.5)
def rank_against_rows(X, y):
    """Every tall matrix is refused. Compare the rank with the number of columns."""
    if np.linalg.matrix_rank(X) < len(X):
        raise np.linalg.LinAlgError("singular")
    return np.linalg.lstsq(X, y)[0]


@exercise.mistake(keeps=0.6)
def refuses_ill_conditioned(X, y):
    """It refuses matrices that are only ill-conditioned. Their fit is unique, so return it."""
    if np.linalg.cond(X.T @ X) > 1e6:
        raise np.linalg.LinAlgError("singular")
    return np.linalg.lstsq(X, y)[0]


@exercise.mistake(keeps=0.75)
def refuses_square(X, y):
    """A square matrix of full rank is refused. Do n equations suffice for n unknowns?"""
    if len(X) <= X.shape[1] or np.linalg.matrix_rank(X) < X.shape[1]:
        raise np.linalg.LinAlgError("singular")
    return np.linalg.lstsq(X, y)[0]


@exercise.mistake(keeps=0.6)
def returns_zeros(X, y):
    """For dependent columns it returns zeros. A caller would take them for a fit: raise LinAlgError."""
    return np.linalg.lstsq(X, y)[0] * (np.linalg.matrix_rank(X) == X.shape[1])


@exercise.mistake(keeps=0.33)
def shape_only(X, y):
    """It refuses only a wide X. The columns of a tall X can be dependent too."""
    if len(X) < X.shape[1]:
        raise np.linalg.LinAlgError("singular")
    return np.linalg.lstsq(X, y)[0]
