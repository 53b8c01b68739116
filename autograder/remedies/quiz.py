import numpy as np

from olsgrade.toolkit import Ask, Quiz, require

quiz = Quiz()


def one_column(rng):
    x, y = rng.integers(1, 4, 2), rng.integers(-9, 15, 2)
    return x[:, None], y, x @ x, x @ y


@quiz.question
def ridge(rng):
    """X has one column. Which b minimises ‖y − Xb‖² + λb², as ridge regression does?"""
    X, y, gram, moment = one_column(rng)
    lam = rng.integers(1, 6)
    require(abs(moment) > gram + lam)
    return Ask(moment / (gram + lam), X=X, y=y, λ=lam)


@quiz.question
def lasso(rng):
    """X has one column. Which b minimises ½‖y − Xb‖² + λ|b|?"""
    X, y, gram, moment = one_column(rng)
    lam = rng.integers(1, 9)
    require(abs(moment) > lam)
    return Ask((moment - np.sign(moment) * lam) / gram, X=X, y=y, λ=lam)


@quiz.question
def first_step(rng):
    """Gradient descent on ‖y − Xb‖² starts at b = 0. What is b[1] after one step at this rate?"""
    X, y, rate = rng.integers(0, 3, (3, 2)), rng.integers(-9, 20, 3), rng.choice([0.05, 0.1])
    require(abs(X[:, 1] @ y) > 10)
    return Ask(2 * rate * X[:, 1] @ y, X=X, y=y, rate=rate)


@quiz.question
def shortest_solution(rng):
    """Many b fit these data exactly. What is b[1] in the one with the smallest norm?"""
    column, factor, size = rng.permutation(3)[:2] + 1, rng.choice([-2, -1, 1, 2, 3]), rng.choice([-2, -1, 1, 2, 3])
    return Ask(factor * size, X=np.c_[column, factor * column], y=(1 + factor**2) * size * column)


@quiz.mistakes("ridge", "subtracts", "ignores_penalty", "shrinks_evenly", "penalty_after_inverting")
def penalty(rng):
    """The task was to return (XᵀX + λI)⁻¹Xᵀy."""
    return np.ones((2, 1)), rng.integers(-9, 16, 2), rng.choice([1, 3, 4])


@quiz.mistakes("gradient_descent", "no_factor_two", "climbs", "starts_at_ones", "jumps_to_the_end")
def descent(rng):
    """The task was to descend the gradient of ‖y − Xb‖² from b = 0, at this rate and for this number of steps."""
    return rng.integers(1, 3, (2, 1)), rng.integers(-6, 13, 2), 0.125, 1
