import numpy as np
from hypothesis import strategies as st
from numpy.linalg import norm

from olsgrade.ols import exact, small, units
from olsgrade.ols.accuracy import eps
from olsgrade.toolkit import Close, Exercise, require


def new_rows(X):
    size = 10.0 ** np.floor(np.log10(np.abs(X).max() or 1))
    return small.arrays(2, X.shape[1]).map(lambda rows: np.vectorize(small.tidy)((rows[::-1] + 1) * size))


SMALL = small.cases("X y", shapes=[(2, 1), (3, 1), (2, 2), (3, 2), (4, 2)], X_new=new_rows)
exercise = Exercise(small=st.builds(units.with_penalty, SMALL, st.sampled_from([2.0, 1.0, 0.5])), barred=("sklearn",))


@exercise.reference
def reference(lam, X, y, X_new):
    require(1e-3 <= lam <= 1e4)
    offset, mean, scale = units.offsets(X).max(), X.mean(axis=0), X.std(axis=0)
    require(scale.max() <= 1e4 * scale.min())
    Z, Z_new = (X - mean) / scale, (X_new - mean) / scale
    b, largest = exact.fit(Z, y - y.mean(), lam), norm(Z, 2)
    # The bound of `ridge` on Z, plus the rounding of Z itself and that of a solver which sees the original units.
    relative = eps(1 + largest**2 / lam + offset**2 + scale.max() / scale.min())
    slack = relative * (norm(b) + norm(y) / np.sqrt(lam) + largest * norm(y) / lam)
    return Close(y.mean() + Z_new @ b, slack * norm(Z_new, axis=1) + relative * norm(y))


@exercise.sound
class Plain:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + (X - self.mean) / self.scale @ self.b


@exercise.sound
class OnesWithoutPenalty:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        A = np.c_[np.ones(len(X)), (X - self.mean) / self.scale]
        self.b = np.linalg.inv(A.T @ A + np.diag([0] + [self.lam] * X.shape[1])) @ A.T @ y
        return self

    def predict(self, X):
        return np.c_[np.ones(len(X)), (X - self.mean) / self.scale] @ self.b


@exercise.sound
class OriginalUnits:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        U, s, Vt = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0), full_matrices=False)
        self.slopes = (y @ U * s / (s**2 + self.lam)) @ Vt / X.std(axis=0)
        self.intercept = np.mean(y - X @ self.slopes)
        return self

    def predict(self, X):
        return self.intercept + X @ self.slopes


@exercise.sound
class Kernel:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.Z, self.level = Z, y.mean()
        self.weights = np.linalg.solve(Z @ Z.T + self.lam * np.eye(len(X)), y - self.level)
        return self

    def predict(self, X):
        return self.level + ((X - self.mean) / self.scale @ self.Z.T) @ self.weights


@exercise.sound
class ExtraRows:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.level = X.mean(axis=0), y.mean()
        A = np.r_[X - self.mean, np.diag(np.sqrt(self.lam * X.var(axis=0)))]
        self.b = np.linalg.lstsq(A, np.r_[y - self.level, np.zeros(X.shape[1])], rcond=None)[0]
        return self

    def predict(self, X):
        return self.level + (X - self.mean) @ self.b


@exercise.mistake(keeps=0.5)
class StandardisesAgain:
    """The new rows are standardised with their own mean and scale. Keep those of the rows that were fitted."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        Z = (X - X.mean(axis=0)) / X.std(axis=0)
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + (X - X.mean(axis=0)) / X.std(axis=0) @ self.b


@exercise.mistake(keeps=0.5)
class RawNewRows:
    """The new rows are used as they are. The coefficients belong to standardised features."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        Z = (X - X.mean(axis=0)) / X.std(axis=0)
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + X @ self.b


@exercise.mistake(keeps=0.5)
class NewRowsNotCentred:
    """The new rows are scaled but not centred. Treat them exactly as the rows that were fitted."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + X / self.scale @ self.b


@exercise.mistake(keeps=0.5)
class NewRowsNotScaled:
    """The new rows are centred but not scaled. Treat them exactly as the rows that were fitted."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + (X - self.mean) @ self.b


@exercise.mistake(keeps=0.5)
class NoIntercept:
    """The predictions lack the intercept. With centred features, it is the mean of y."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        return self

    def predict(self, X):
        return (X - self.mean) / self.scale @ self.b


@exercise.mistake(keeps=0.6)
class PenalisedIntercept:
    """The intercept is penalised too, which pulls every prediction towards zero. Penalise only the slopes."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.sum() / (len(y) + self.lam)
        return self

    def predict(self, X):
        return self.level + (X - self.mean) / self.scale @ self.b


@exercise.mistake(keeps=0.5)
class OnlyCentres:
    """The features are centred but not scaled, so the penalty depends on their units. Standardise them."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean = X.mean(axis=0)
        Z = X - self.mean
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + (X - self.mean) @ self.b


@exercise.mistake(keeps=0.2)
class BareFormula:
    """This is ridge on X as it is, with no intercept. Standardise the features, and fit an intercept."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.b = np.linalg.solve(X.T @ X + self.lam * np.eye(X.shape[1]), X.T @ y)
        return self

    def predict(self, X):
        return X @ self.b


@exercise.mistake(keeps=0.67)
class SampleDeviation:
    """The penalty is m / (m - 1) times too strong, as when the variance is divided by m - 1. Divide it by m."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0, ddof=1)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + (X - self.mean) / self.scale @ self.b


@exercise.mistake(keeps=0.6)
class PenaltyTimesRows:
    """The penalty is m times too strong, as when the errors are averaged. It goes with their sum."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + len(X) * self.lam * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + (X - self.mean) / self.scale @ self.b


@exercise.mistake(keeps=0.5)
class PenaltyEverywhere:
    """λ is added to every entry of ZᵀZ. It belongs on the diagonal alone."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + self.lam, Z.T @ (y - y.mean()))
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + (X - self.mean) / self.scale @ self.b


@exercise.mistake(keeps=0.25)
class NoPenalty:
    """These are the predictions of ordinary least squares. The penalty has no effect on them."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.lstsq(Z, y - y.mean(), rcond=1e-10)[0]
        self.level = y.mean()
        return self

    def predict(self, X):
        return self.level + (X - self.mean) / self.scale @ self.b


@exercise.mistake(keeps=0.5)
class CentresAgain:
    """The new rows are centred on their own mean. Keep the mean of the rows that were fitted."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.scale, self.level = X.std(axis=0), y.mean()
        Z = (X - X.mean(axis=0)) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + self.lam * np.eye(X.shape[1]), Z.T @ (y - self.level))
        return self

    def predict(self, X):
        return self.level + (X - X.mean(axis=0)) / self.scale @ self.b


@exercise.mistake(keeps=0.6)
class FirstSlopeFree:
    """The first feature's slope has no penalty. X has no intercept column, so every column of Z is penalised."""

    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.mean, self.scale, self.level = X.mean(axis=0), X.std(axis=0), y.mean()
        Z = (X - self.mean) / self.scale
        self.b = np.linalg.solve(Z.T @ Z + np.diag([0] + [self.lam] * (X.shape[1] - 1)), Z.T @ (y - self.level))
        return self

    def predict(self, X):
        return self.level + (X - self.mean) / self.scale @ self.b
