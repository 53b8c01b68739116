import numpy as np
from hypothesis import strategies as st
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import eps
from olsgrade.toolkit import Close, Exercise, require

exercise = Exercise(
    small=small.cases(
        "X y", lam=lambda X: st.sampled_from([1.0, 2.0, 0.5, float(np.abs(X).max()) ** 2]), sweeps=st.integers(1, 4)
    ),
    barred=("sklearn",),
)


@exercise.reference
def reference(X, y, lam, sweeps):
    lengths = norm(X, axis=0)
    require(lengths.all() and lam > 0)
    b = exact.coordinate_descent(X, y, lam, sweeps)
    return Close(b, eps(sweeps) * (norm(y) + lengths @ np.abs(b)) / lengths)


@exercise.sound
def leave_one_out(X, y, lam, sweeps):
    b = np.zeros(X.shape[1])
    for j in list(range(len(b))) * sweeps:
        b[j] = 0
        pull = X[:, j] @ (y - X @ b)
        b[j] = (pull - np.clip(pull, -lam, lam)) / (X[:, j] @ X[:, j])
    return b


@exercise.sound
def running_residual(X, y, lam, sweeps):
    b, rest = np.zeros(X.shape[1]), np.array(y)
    for j, column in list(enumerate(X.T)) * sweeps:
        free = b[j] + column @ rest / (column @ column)
        new = np.copysign(max(abs(free) - lam / (column @ column), 0), free)
        rest -= (new - b[j]) * column
        b[j] = new
    return b


@exercise.sound
def from_gram(X, y, lam, sweeps):
    G, c, b = (X.T @ X).tolist(), (X.T @ y).tolist(), [0.0] * X.shape[1]
    for j in list(range(len(b))) * sweeps:
        pull = c[j] - sum(G[j][k] * b[k] for k in range(len(b)) if k != j)
        b[j] = (max(pull - lam, 0) + min(pull + lam, 0)) / G[j][j]
    return b


@exercise.sound
def median_of_three(X, y, lam, sweeps):
    b = np.zeros(X.shape[1])
    for j, column in list(enumerate(X.T)) * sweeps:
        pull = column @ (y - np.delete(X, j, axis=1) @ np.delete(b, j))
        b[j] = sorted([pull - lam, 0, pull + lam])[1] / (column @ column)
    return b


@exercise.mistake(keeps=0.5)
def all_at_once(X, y, lam, sweeps):
    """Every update in a sweep uses the values from before the sweep. Each should see the newest ones."""
    b, squares = np.zeros(X.shape[1]), (X**2).sum(axis=0)
    for _ in range(sweeps):
        pull = X.T @ (y - X @ b) + squares * b
        b = (pull - np.clip(pull, -lam, lam)) / squares
    return b


@exercise.mistake(keeps=0.5)
def assumes_unit_columns(X, y, lam, sweeps):
    """The update is not divided by ‖xⱼ‖². The columns are not normalised."""
    b = np.zeros(X.shape[1])
    for j, x in list(enumerate(X.T)) * sweeps:
        pull = x @ (y - X @ b + x * b[j])
        b[j] = pull - np.clip(pull, -lam, lam)
    return b


@exercise.mistake(keeps=0.6)
def thresholds_after_dividing(X, y, lam, sweeps):
    """λ is taken off after dividing by ‖xⱼ‖². Threshold first, then divide."""
    b = np.zeros(X.shape[1])
    for j, x in list(enumerate(X.T)) * sweeps:
        free = x @ (y - X @ b + x * b[j]) / (x @ x)
        b[j] = free - np.clip(free, -lam, lam)
    return b


@exercise.mistake(keeps=0.5)
def hard_threshold(X, y, lam, sweeps):
    """Coefficients that survive the threshold are not shrunk. Soft thresholding also moves them towards zero."""
    b = np.zeros(X.shape[1])
    for j, x in list(enumerate(X.T)) * sweeps:
        pull = x @ (y - X @ b + x * b[j])
        b[j] = pull * (abs(pull) > lam) / (x @ x)
    return b


@exercise.mistake(keeps=0.4)
def full_residual(X, y, lam, sweeps):
    """Column j's own share is still subtracted in the residual. Leave it out when you update b[j]."""
    b = np.zeros(X.shape[1])
    for j, x in list(enumerate(X.T)) * sweeps:
        pull = x @ (y - X @ b)
        b[j] = (pull - np.clip(pull, -lam, lam)) / (x @ x)
    return b


@exercise.mistake(keeps=0.5)
def never_negative(X, y, lam, sweeps):
    """No coefficient can become negative. The threshold has two sides."""
    b = np.zeros(X.shape[1])
    for j, x in list(enumerate(X.T)) * sweeps:
        b[j] = max(x @ (y - X @ b + x * b[j]) - lam, 0) / (x @ x)
    return b


@exercise.mistake(keeps=0.67)
def spares_first_coefficient(X, y, lam, sweeps):
    """The first coefficient is not penalised. That is a common convention, but here all of them are."""
    b = np.zeros(X.shape[1])
    for j, x in list(enumerate(X.T)) * sweeps:
        pull = x @ (y - X @ b + x * b[j])
        b[j] = (pull - (j > 0) * np.clip(pull, -lam, lam)) / (x @ x)
    return b


@exercise.mistake(keeps=0.6)
def normalises(X, y, lam, sweeps):
    """The columns are scaled to length 1 first, which changes the problem. Use them as they are."""
    b = np.zeros(X.shape[1])
    Z = X / np.linalg.norm(X, axis=0)
    for j, z in list(enumerate(Z.T)) * sweeps:
        pull = z @ (y - Z @ b + z * b[j])
        b[j] = pull - np.clip(pull, -lam, lam)
    return b


@exercise.mistake(keeps=0.33)
def unit_columns_and_spared_first(X, y, lam, sweeps):
    """The update is not divided by ‖xⱼ‖², and the first coefficient is not penalised. Here both are needed."""
    b = np.zeros(X.shape[1])
    for j, x in list(enumerate(X.T)) * sweeps:
        pull = x @ (y - X @ b + x * b[j])
        b[j] = pull - (j > 0) * np.clip(pull, -lam, lam)
    return b


@exercise.mistake(keeps=0.67)
def never_back_to_zero(X, y, lam, sweeps):
    """A coefficient that falls inside the threshold keeps its old value. It should become 0."""
    b = np.zeros(X.shape[1])
    for j, x in list(enumerate(X.T)) * sweeps:
        pull = x @ (y - X @ b + x * b[j])
        if abs(pull) > lam:
            b[j] = (pull - np.clip(pull, -lam, lam)) / (x @ x)
    return b


@exercise.mistake(keeps=0.1)
def thresholds_the_fit(X, y, lam, sweeps):
    """This shrinks the least-squares fit once. Coordinate descent updates one coefficient at a time, sweep by sweep."""
    b = np.linalg.lstsq(X, y)[0]
    return b - np.clip(b, -lam, lam)
