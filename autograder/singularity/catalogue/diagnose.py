import numpy as np

from olsgrade.ols import small
from olsgrade.ols.accuracy import condition
from olsgrade.toolkit import Exercise, Word, require

exercise = Exercise(small=small.cases("X"))


@exercise.reference
def reference(X, rank):
    m, n = X.shape
    squared = condition(X, rank) ** 2
    require(not 5e5 <= squared <= 2e6)
    return Word(
        "underdetermined" if m < n else "collinear" if rank < n else "ill-conditioned" if squared > 1e6 else "ok"
    )


@exercise.sound
def rank_then_condition(X):
    if np.linalg.matrix_rank(X) < X.shape[1]:
        return "underdetermined" if len(X) < X.shape[1] else "collinear"
    return "ill-conditioned" if np.linalg.cond(X) > 1e3 else "ok"


@exercise.sound
def condition_alone(X):
    level = np.searchsorted([1e6, 1e14], np.linalg.cond(X.T @ X))
    return "underdetermined" if len(X) < X.shape[1] else ["ok", "ill-conditioned", "collinear"][level]


@exercise.sound
def rank_of_gram(X):
    G = X.T @ X
    tests = [len(X) < len(G), np.linalg.matrix_rank(G) < len(G), np.linalg.cond(G) > 1e6]
    return np.select(tests, ["underdetermined", "collinear", "ill-conditioned"], "ok")[()]


@exercise.sound
def eigenvalues(X):
    if len(X) < X.shape[1]:
        return "underdetermined"
    values = np.linalg.eigvalsh(X.T @ X)
    share = values[0] / values[-1]
    return "collinear" if share < 1e-13 else "ill-conditioned" if share < 1e-6 else "ok"


@exercise.mistake(keeps=0.6)
def rank_first(X):
    """A wide matrix is called collinear. Its rank is always below n, so which test must come first?"""
    if np.linalg.matrix_rank(X) < X.shape[1]:
        return "collinear"
    return "ill-conditioned" if np.linalg.cond(X) > 1e3 else "ok"


@exercise.mistake(keeps=0.5)
def condition_first(X):
    """Dependent columns are called ill-conditioned. Test the rank before the condition number."""
    if len(X) < X.shape[1]:
        return "underdetermined"
    return "ill-conditioned" if np.linalg.cond(X) > 1e3 else "ok"


@exercise.mistake(keeps=0.75)
def square_is_too_few(X):
    """A square matrix is called underdetermined. Do n equations suffice for n unknowns?"""
    if len(X) <= X.shape[1] or np.linalg.matrix_rank(X) < X.shape[1]:
        return "underdetermined" if len(X) <= X.shape[1] else "collinear"
    return "ill-conditioned" if np.linalg.cond(X) > 1e3 else "ok"


@exercise.mistake(keeps=0.6)
def never_ill_conditioned(X):
    """Every matrix of full rank is called ok. Is it the condition number of XᵀX that you compare with 1e6?"""
    if np.linalg.matrix_rank(X) < X.shape[1]:
        return "underdetermined" if len(X) < X.shape[1] else "collinear"
    return "ill-conditioned" if np.linalg.cond(X) > 1e6 else "ok"


@exercise.mistake(keeps=0.5)
def sides_swapped(X):
    """Tall matrices are called underdetermined. Which entry of X.shape counts the observations?"""
    if X.shape[1] < len(X):
        return "underdetermined"
    if np.linalg.matrix_rank(X) < len(X):
        return "collinear"
    return "ill-conditioned" if np.linalg.cond(X.T @ X) > 1e6 else "ok"


@exercise.mistake(keeps=0.75)
def threshold_too_low(X):
    """Some matrices under the threshold are called ill-conditioned. Check the threshold and the norm."""
    if np.linalg.matrix_rank(X) < X.shape[1]:
        return "underdetermined" if len(X) < X.shape[1] else "collinear"
    return "ill-conditioned" if np.linalg.cond(X.T @ X) > 1e5 else "ok"


@exercise.mistake(keeps=0.5)
def determinant(X):
    """The verdict follows the size of the determinant. That changes with the scale of X, while the rank does not."""
    if len(X) < X.shape[1]:
        return "underdetermined"
    if abs(np.linalg.det(X.T @ X)) < 1e-10:
        return "collinear"
    return "ill-conditioned" if np.linalg.cond(X) > 1e3 else "ok"


@exercise.mistake(keeps=0.4)
def pairs_only(X):
    """Only parallel columns are called collinear. A column can also be a mix of several."""
    m, n = X.shape
    if m < n:
        return "underdetermined"
    if any(np.linalg.matrix_rank(X[:, [i, j]]) < 2 for j in range(n) for i in range(j)):
        return "collinear"
    return "ill-conditioned" if np.linalg.cond(X) > 1e3 else "ok"


@exercise.mistake(keeps=0.5)
def exactly_singular(X):
    """Dependent columns are found only if XᵀX is exactly singular. After rounding it seldom is: test the rank."""
    if len(X) < X.shape[1]:
        return "underdetermined"
    if np.linalg.det(X.T @ X) == 0:
        return "collinear"
    return "ill-conditioned" if np.linalg.cond(X.T @ X) > 1e6 else "ok"
