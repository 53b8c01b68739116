import numpy as np

from olsgrade.ols import exact, small, units
from olsgrade.ols.accuracy import eps
from olsgrade.toolkit import Close, Exercise

exercise = Exercise(small=small.cases("X", shapes=[(2, 1), (2, 2), (3, 2), (2, 3), (4, 2)]), barred=("sklearn",))


@exercise.reference
def reference(X):
    offsets, ones = units.offsets(X), np.ones(len(X))
    mean = np.array([exact.fit(ones, column)[0] for column in X.T])
    scale = np.sqrt([exact.least_sse(ones, column) / len(X) for column in X.T])
    Z = (X - mean) / scale
    # A sum rounds in proportion to its terms. The mean square less the squared mean magnifies that by offset².
    relative = eps(offsets**2)
    return Close(Z, relative * (1 + abs(Z))), Close(mean, eps(1) * offsets * scale), Close(scale, relative * scale)


@exercise.sound
def plain(X):
    mean, scale = X.mean(axis=0), X.std(axis=0)
    return (X - mean) / scale, mean, scale


@exercise.sound
def one_pass(X):
    mean = X.sum(axis=0) / len(X)
    scale = np.sqrt((X**2).sum(axis=0) / len(X) - mean**2)
    return X / scale - mean / scale, mean, scale


@exercise.sound
def centring_matrix(X):
    m = len(X)
    centred = (np.eye(m) - np.ones((m, m)) / m) @ X
    scale = np.sqrt(np.diag(centred.T @ centred) / m)
    return centred @ np.diag(1 / scale), np.ones(m) @ X / m, scale


@exercise.sound
def running_totals(X):
    mean, squares = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for count, row in enumerate(X, 1):
        step = row - mean
        mean += step / count
        squares += step * (row - mean)
    scale = np.sqrt(squares / len(X))
    return [(row - mean) / scale for row in X], mean, scale


@exercise.sound
def standard_library(X):
    import statistics

    mean = [statistics.fmean(column) for column in X.T.tolist()]
    scale = [statistics.pstdev(column) for column in X.T.tolist()]
    return [[(x - a) / s for x, a, s in zip(row, mean, scale, strict=True)] for row in X.tolist()], mean, scale


@exercise.mistake(keeps=0.67)
def sample_deviation(X):
    """The variance is divided by m - 1. Here it is the mean of the squared deviations, over all m rows."""
    mean, scale = X.mean(axis=0), X.std(axis=0, ddof=1)
    return (X - mean) / scale, mean, scale


@exercise.mistake(keeps=0.5)
def variance(X):
    """The scale is the variance. The standard deviation is its square root."""
    mean, scale = X.mean(axis=0), X.var(axis=0)
    return (X - mean) / scale, mean, scale


@exercise.mistake(keeps=0.33)
def whole_matrix(X):
    """One mean and one scale serve the whole matrix. Each column needs its own."""
    return (X - X.mean()) / X.std(), X.mean(), X.std()


@exercise.mistake(keeps=0.33)
def rows(X):
    """The rows are standardised. A feature is a column, so check the axis."""
    mean, scale = X.mean(axis=1), X.std(axis=1)
    return (X - mean[:, None]) / scale[:, None], mean, scale


@exercise.mistake(keeps=0.5)
def not_centred(X):
    """Z is scaled but not centred. Its columns should have a mean of zero."""
    return X / X.std(axis=0), X.mean(axis=0), X.std(axis=0)


@exercise.mistake(keeps=0.5)
def no_brackets(X):
    """In Z, only the mean is divided by the scale. Division comes before subtraction unless you write brackets."""
    mean, scale = X.mean(axis=0), X.std(axis=0)
    return X - mean / scale, mean, scale


@exercise.mistake(keeps=0.5)
def length(X):
    """The scale is the length of the centred column. Average the squares before you take the root."""
    mean = X.mean(axis=0)
    scale = np.linalg.norm(X - mean, axis=0)
    return (X - mean) / scale, mean, scale


@exercise.mistake(keeps=0.33)
def root_mean_square(X):
    """The scale measures the distance from zero. A standard deviation measures the distance from the mean."""
    mean, scale = X.mean(axis=0), np.sqrt(np.mean(X**2, axis=0))
    return (X - mean) / scale, mean, scale


@exercise.mistake(keeps=0.33)
def mean_deviation(X):
    """The scale is the mean absolute deviation. A standard deviation is the root of the mean square."""
    mean = X.mean(axis=0)
    scale = np.abs(X - mean).mean(axis=0)
    return (X - mean) / scale, mean, scale


@exercise.mistake(keeps=0.67)
def swapped(X):
    """The scale comes before the mean. The order is Z, mean, scale."""
    mean, scale = X.mean(axis=0), X.std(axis=0)
    return (X - mean) / scale, scale, mean


@exercise.mistake(keeps=0.5)
def only_z(X):
    """Only Z is returned. New rows will need the mean and the scale, so return those too."""
    return (X - X.mean(axis=0)) / X.std(axis=0)


@exercise.mistake(keeps=0.67)
def padded_scale(X):
    """A small constant is added to the scale. No column is constant, and for tiny data that constant is not small."""
    mean, scale = X.mean(axis=0), X.std(axis=0) + 1e-8
    return (X - mean) / scale, mean, scale


@exercise.mistake(keeps=0.33)
def full_range(X):
    """The scale is the distance from the smallest entry to the largest. The standard deviation is asked for."""
    mean, scale = X.mean(axis=0), np.ptp(X, axis=0)
    return (X - mean) / scale, mean, scale


@exercise.mistake(keeps=0.5)
def statistics_of_z(X):
    """The mean and the scale are those of Z, so they are always 0 and 1. Return those of X."""
    return (X - X.mean(axis=0)) / X.std(axis=0), np.zeros(X.shape[1]), np.ones(X.shape[1])
