import numpy as np
from hypothesis import strategies as st

from olsgrade.ols import small
from olsgrade.ols.accuracy import FLOOR
from olsgrade.ols.describe import make_case
from olsgrade.toolkit import Close, Exercise

exercise = Exercise(small=st.integers(1, 3).flatmap(small.arrays).map(lambda x: make_case({"x": x})) | small.cases("x"))


@exercise.reference
def reference(x):
    table = np.ones((len(x), x.size // len(x) + 1))
    table[:, 1:] = x.reshape(len(x), -1)
    return Close(table, FLOOR * np.abs(table))


@exercise.sound
def stacked(x):
    return np.c_[np.ones(len(x)), x]


@exercise.sound
def padded(x):
    return np.pad(x.reshape(len(x), -1), ((0, 0), (1, 0)), constant_values=1)


@exercise.sound
def row_by_row(x):
    return [(1, *np.atleast_1d(observation)) for observation in x]


@exercise.sound
def transposed_stack(x):
    return np.vstack([np.ones(len(x)), x.T]).T


@exercise.mistake(keeps=0.5)
def ones_last(x):
    """The column of ones comes last. Which coefficient is b[0] meant to be?"""
    return np.c_[x, np.ones(len(x))]


@exercise.mistake(keeps=0.33)
def zeros_for_ones(x):
    """The first column holds zeros. What must multiply the intercept so that it reaches every prediction?"""
    return np.c_[np.zeros(len(x)), x]


@exercise.mistake(keeps=0)
def no_intercept(x):
    """The column of ones is missing. Without it the line is forced through the origin."""
    return x.reshape(len(x), -1)


@exercise.mistake(keeps=0.5)
def rows_for_columns(x):
    """This has a row for each feature. The design matrix has a row for each observation."""
    return np.vstack([np.ones(len(x)), x.T])


@exercise.mistake(keeps=0.5)
def flattens(x):
    """Several features are flattened into one long column. Keep a column for each."""
    return np.c_[np.ones(x.size), x.ravel()]


@exercise.mistake(keeps=0.6)
def truncates(x):
    """The features are cut off to whole numbers. What is the dtype of the array that you put them in?"""
    return np.c_[np.ones(len(x)), x].astype(int)


@exercise.mistake(keeps=0.5)
def sorts(x):
    """The observations come out sorted. Row i must stay beside y[i]."""
    return np.c_[np.ones(len(x)), np.sort(x, axis=0)]


@exercise.mistake(keeps=0.5)
def block_of_ones(x):
    """There is a column of ones for every feature. How many intercepts does the model have?"""
    return np.c_[np.ones_like(x), x]


@exercise.mistake(keeps=0.33)
def first_feature_only(x):
    """Only the first feature is kept. Every column of x belongs in X."""
    return np.c_[np.ones(len(x)), x.reshape(len(x), -1)[:, 0]]


@exercise.mistake(keeps=0.5)
def standardises(x):
    """The features are standardised. Put them in as they are."""
    return np.c_[np.ones(len(x)), (x - x.mean(axis=0)) / x.std(axis=0)]


@exercise.mistake(keeps=0.25)
def block_of_ones_last(x):
    """The ones come last, with a column of them for every feature. One column of ones should come first."""
    return np.c_[x, np.ones_like(x)]


@exercise.mistake(keeps=0.33)
def overwrites_first_feature(x):
    """The ones take the place of the first feature. They need a column of their own."""
    return np.c_[np.ones(len(x)), x.reshape(len(x), -1)[:, 1:]]
