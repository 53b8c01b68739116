import numpy as np

from olsgrade.toolkit import Ask, Quiz, require

quiz = Quiz()
VERDICTS = ["underdetermined", "collinear", "ill-conditioned", "ok"]


def with_dependent_column(rng):
    """The last column is the first two, times the weights."""
    X, weights = rng.integers(0, 4, (3, 2)), rng.choice([-3, -2, -1, 1, 2, 3], 2)
    require(np.linalg.matrix_rank(X) == 2 and not X.all())
    return np.c_[X, X @ weights], weights


@quiz.question
def rank(rng):
    """What is the rank of XᵀX?"""
    wanted = rng.integers(1, 5)
    independent = np.triu(rng.integers(1, 4, (4, 4)))[:, :wanted]
    multiples = independent[:, rng.integers(wanted, size=4 - wanted)] * rng.choice([-2, -1, 2, 3], 4 - wanted)
    X = np.c_[independent, multiples]
    X[wanted:] = X[rng.integers(wanted, size=4 - wanted)] * rng.choice([-1, 2], (4 - wanted, 1))
    return Ask(wanted, X=X[rng.permutation(4)][:, rng.permutation(4)])


@quiz.question
def null_vector(rng):
    """The vector v = [t, u, −1] has Xv = 0. What is t?"""
    X, weights = with_dependent_column(rng)
    return Ask(weights[0], X=X)


@quiz.question
def equally_good(rng):
    """The coefficients b and [t, u, 0] give the same predictions. What is t?"""
    first, second = np.array([[1, 0, 1], [0, 1, 1]])[:, rng.permutation(3)]
    weights, b = rng.choice([-2, -1, 2, 3], 2), rng.integers(1, 5, 3)
    return Ask(b[0] + weights[0] * b[2], X=np.c_[first, second, weights[0] * first + weights[1] * second], b=b)


@quiz.question
def diagnosis(rng):
    """What should `diagnose(X)` answer? Give the first that holds. Collinear means exactly dependent, and
    ill-conditioned means that the condition number of XᵀX is above a million."""
    verdict, column = rng.choice(VERDICTS), rng.permutation(4)[:3] + 1
    twins = np.c_[column, rng.integers(2, 4) * column].astype(float)
    other = twins + np.outer([0, 0, 1], [0, {"ill-conditioned": 1e-5, "collinear": 0}.get(verdict, 3)])
    return Ask(verdict, VERDICTS, X=other.T if verdict == "underdetermined" else other)


@quiz.mistakes("gram_rank", "counts_columns", "shorter_side", "distinct_columns", "nonzero_columns")
def ranks(rng):
    """The task was to return the rank of X, which has m rows and n columns."""
    column, other = rng.integers(1, 4, 2), rng.integers(1, 4)
    columns = [column * each for each in rng.choice([0, 0, 1, 1, 2, -1, 1 + other], rng.integers(5, 7))]
    return (np.transpose(columns),)
