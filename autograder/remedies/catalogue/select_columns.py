import numpy as np

from olsgrade.ols import small
from olsgrade.ols.accuracy import condition, singular_values
from olsgrade.toolkit import Exercise, Satisfies, require

exercise = Exercise(small=small.cases("X"))


@exercise.reference
def reference(X, rank):
    condition(X, rank)
    n, noise = X.shape[1], 1e-12 * singular_values(X)[0]
    if rank < n:  # a method that works from either end must not meet a borderline column on its way
        for k in range(1, n):
            for s in (singular_values(X[:, :k]), singular_values(X[:, k:])):
                require(not any((noise < s) & (s < 1e9 * noise)))

    def objection(chosen):
        if not set(chosen.tolist()) <= set(range(n)):
            return "It returns numbers that are not indices of columns. They run from 0 to n − 1."
        if len(set(chosen.tolist())) < len(chosen):
            return "It names a column twice."
        if len(chosen) > rank:
            return "It keeps too many columns, so they are not independent."
        if len(chosen) < rank:
            return "It keeps too few columns: a larger independent set exists."
        if singular_values(X[:, chosen.real.astype(int)])[-1] <= noise:
            return "It keeps the right number of columns, but they are not independent."
        return None

    return Satisfies("the indices of as many independent columns as the rank of X", None, objection)


@exercise.sound
def where_the_rank_grows(X):
    ranks = [0] + [np.linalg.matrix_rank(X[:, : j + 1]) for j in range(X.shape[1])]
    return np.flatnonzero(np.diff(ranks))


@exercise.sound
def from_the_right(X):
    kept = set()
    for j in reversed(range(X.shape[1])):
        part = X[:, [*kept, j]]
        if np.linalg.matrix_rank(part.T @ part) > len(kept):
            kept.add(j)
    return kept


@exercise.sound
def longest_remainder(X):
    rest, kept = np.array(X), []
    while (lengths := np.linalg.norm(rest, axis=0)).max() > 1e-10 * np.linalg.norm(X):
        kept.append(lengths.argmax())
        direction = rest[:, kept[-1]] / lengths.max()
        rest -= np.outer(direction, direction @ rest)
    return kept


@exercise.sound
def every_subset(X):
    from itertools import combinations

    rank = np.linalg.matrix_rank(X)
    return next(c for c in combinations(range(X.shape[1]), rank) if np.linalg.matrix_rank(X[:, c]) == rank)


@exercise.mistake(keeps=0.25)
def leading_columns(X):
    """This takes the first columns, as many as the rank. The dependent ones need not come last."""
    return np.arange(np.linalg.matrix_rank(X))


@exercise.mistake(keeps=0)
def all_columns(X):
    """Every column is kept. Which of them add nothing to the ones before?"""
    return np.arange(X.shape[1])


@exercise.mistake(keeps=0.25)
def pairs_only(X):
    """Only columns that are parallel to another are dropped. A column can also be a mix of several."""
    kept = []
    for j in np.flatnonzero(X.any(axis=0)):
        if all(np.linalg.matrix_rank(X[:, [k, j]]) == 2 for k in kept):
            kept.append(j)
    return kept


@exercise.mistake(keeps=0.75)
def always_keeps_first(X):
    """Column 0 is kept without a test. What if it is all zeros?"""
    kept = [0]
    for j in range(1, X.shape[1]):
        if np.linalg.matrix_rank(X[:, [*kept, j]]) > len(kept):
            kept.append(j)
    return kept


@exercise.mistake(keeps=0.5)
def stops_at_first_dependent(X):
    """The search ends at the first dependent column. Later ones may still be independent."""
    return [j for j in range(X.shape[1]) if np.linalg.matrix_rank(X[:, : j + 1]) == j + 1]


@exercise.mistake(keeps=0.5)
def unpivoted_qr(X):
    """This reads the diagonal of a triangular factor. Without pivoting, an early dependent column misleads it."""
    R = np.abs(np.linalg.qr(X, mode="r"))
    return np.flatnonzero(np.diag(R) > 1e-10 * R.max())


@exercise.mistake(keeps=0.75)
def counts_from_one(X):
    """The indices start at 1. In Python they start at 0."""
    ranks = [0] + [np.linalg.matrix_rank(X[:, : j + 1]) for j in range(X.shape[1])]
    return np.flatnonzero(np.diff(ranks)) + 1


@exercise.mistake(keeps=0.7)
def the_columns(X):
    """These are the columns themselves. Their indices are asked for."""
    ranks = [0] + [np.linalg.matrix_rank(X[:, : j + 1]) for j in range(X.shape[1])]
    return X[:, np.flatnonzero(np.diff(ranks))]


@exercise.mistake(keeps=0.7)
def a_mask(X):
    """This is a True or False for each column. The indices of the True ones are asked for."""
    ranks = [0] + [np.linalg.matrix_rank(X[:, : j + 1]) for j in range(X.shape[1])]
    return np.diff(ranks) > 0


@exercise.mistake(keeps=0.3)
def only_the_indispensable(X):
    """Every column that depends on the others is dropped at once. Of two equal columns, one should stay."""
    rank = np.linalg.matrix_rank(X)
    return [j for j in range(X.shape[1]) if X.shape[1] == 1 or np.linalg.matrix_rank(np.delete(X, j, 1)) < rank]


@exercise.mistake(keeps=0.5)
def the_others(X):
    """These are the columns to drop. Those to keep are asked for."""
    ranks = [0] + [np.linalg.matrix_rank(X[:, : j + 1]) for j in range(X.shape[1])]
    return np.flatnonzero(np.diff(ranks) == 0)
