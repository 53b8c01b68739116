import numpy as np

from olsgrade.toolkit import Ask, Quiz, require

quiz = Quiz()


@quiz.question
def new_row(rng):
    """A model standardises its one feature with the mean of the training data x, and their standard deviation,
    whose sum of squares is divided by the number of values. What does the new value t become?"""
    mean, scale, z = rng.integers(3, 12), rng.integers(2, 5), rng.choice([-4, -3, -2, 2, 3, 4, 5])
    return Ask(z, x=mean + scale * rng.permutation([-1, -1, 1, 1]), t=mean + z * scale)


@quiz.question
def inflation(rng):
    """A column is regressed on the others and an intercept. Of its sum of squares about the mean, that fit explains
    SSR and leaves SSE. What is the column's variance inflation factor?"""
    factor, errors = rng.integers(2, 13), rng.integers(2, 7)
    return Ask(factor, SSR=(factor - 1) * errors, SSE=errors)


@quiz.question
def left_out(rng):
    """The model is a constant, fitted by least squares. y[0] is left out of the fit.
    What is y[0] minus its prediction?"""
    y = rng.integers(0, 13, 4)
    require(abs(y[0] - y[1:].mean()) > 1)
    return Ask(y[0] - y[1:].mean(), y=y)


@quiz.question
def back_substitution(rng):
    """X = QR, and c = Qᵀy. What is b[0] in the least-squares fit?"""
    R, b = np.triu(rng.integers(1, 5, (2, 2))), rng.integers(-5, 7, 2)
    require(b.all())
    return Ask(b[0], R=R, c=R @ b)


@quiz.mistakes("standardise", "variance", "not_centred", "no_brackets", "full_range")
def scaling(rng):
    """The task was to return (Z, mean, scale), with Z = (X − mean) / scale and the standard deviation as the scale."""
    mean, scale = rng.integers(5, 16), 4
    return (mean + scale * rng.permutation([[-1], [1]]),)
