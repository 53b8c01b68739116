import numpy as np
from hypothesis import strategies as st
from numpy.linalg import norm

from olsgrade.ols import small
from olsgrade.ols.accuracy import least_squares
from olsgrade.toolkit import Close, Exercise, require

exercise = Exercise(
    small=small.cases(
        "X y",
        i=lambda X: st.integers(0, len(X) - 1),
        j=lambda X: st.integers(0, X.shape[1] - 1),
        delta=st.sampled_from([1.0, -1.0, 0.1]),
    )
)


@exercise.reference
def reference(X, y, i, j, delta):
    changed = X.copy()
    changed[i, j] += delta
    before, after = least_squares(X, y), least_squares(changed, y)
    size = norm(before.value)
    require(size > 0)
    value = norm(after.value - before.value) / size
    return Close(value, ((1 + value) * before.tolerance + after.tolerance) / size)


@exercise.sound
def two_inverses(X, y, i, j, delta):
    Z = np.array(X)
    Z[i, j] += delta
    old, new = (np.linalg.inv(A.T @ A) @ A.T @ y for A in (X, Z))
    return np.linalg.norm(new - old) / np.linalg.norm(old)


@exercise.sound
def outer_product(X, y, i, j, delta):
    Z = X + delta * np.outer(np.eye(len(X))[i], np.eye(X.shape[1])[j])
    old, new = (np.linalg.lstsq(A, y)[0] for A in (X, Z))
    return np.sqrt(np.sum((new - old) ** 2) / np.sum(old**2))


@exercise.sound
def refits_the_residual(X, y, i, j, delta):
    Z = np.array(X)
    Z[i, j] += delta
    b = np.linalg.pinv(X) @ y
    return np.linalg.norm(np.linalg.pinv(Z) @ (y - Z @ b)) / np.linalg.norm(b)


@exercise.sound
def updates_normal_equations(X, y, i, j, delta):
    row = X[i] + delta * np.eye(X.shape[1])[j]
    G, c = X.T @ X, X.T @ y
    new = np.linalg.solve(G + np.outer(row, row) - np.outer(X[i], X[i]), c + (row - X[i]) * y[i])
    return np.linalg.norm(new - np.linalg.solve(G, c)) / np.linalg.norm(np.linalg.solve(G, c))


@exercise.mistake(keeps=0.5)
def absolute_change(X, y, i, j, delta):
    """This is the absolute change ‖b′ − b‖. Divide it by the size of b."""
    Z = X.copy()
    Z[i, j] += delta
    return np.linalg.norm((np.linalg.pinv(Z) - np.linalg.pinv(X)) @ y)


@exercise.mistake(keeps=0.67)
def relative_to_new(X, y, i, j, delta):
    """The change is divided by the size of the new fit. Measure it against the original b."""
    Z = X.copy()
    Z[i, j] += delta
    old, new = np.linalg.pinv(X) @ y, np.linalg.pinv(Z) @ y
    return np.linalg.norm(new - old) / np.linalg.norm(new)


@exercise.mistake(keeps=0.5)
def difference_of_norms(X, y, i, j, delta):
    """This compares the lengths of the two fits. b can turn without growing: take the length of their difference."""
    Z = X.copy()
    Z[i, j] += delta
    return abs(np.linalg.norm(np.linalg.pinv(Z) @ y) / np.linalg.norm(np.linalg.pinv(X) @ y) - 1)


@exercise.mistake(keeps=0.5)
def whole_column(X, y, i, j, delta):
    """delta is added to the whole of column j. Only one entry should change."""
    Z = X.copy()
    Z[:, j] += delta
    old, new = np.linalg.pinv(X) @ y, np.linalg.pinv(Z) @ y
    return np.linalg.norm(new - old) / np.linalg.norm(old)


@exercise.mistake(keeps=0.6)
def relative_delta(X, y, i, j, delta):
    """The entry is multiplied by 1 + delta. delta is to be added."""
    Z = X.copy()
    Z[i, j] *= 1 + delta
    old, new = np.linalg.pinv(X) @ y, np.linalg.pinv(Z) @ y
    return np.linalg.norm(new - old) / np.linalg.norm(old)


@exercise.mistake(keeps=0.33)
def change_in_predictions(X, y, i, j, delta):
    """This measures how the predictions move. It is the coefficients that are asked about."""
    Z = X.copy()
    Z[i, j] += delta
    old, new = X @ np.linalg.pinv(X) @ y, Z @ np.linalg.pinv(Z) @ y
    return np.linalg.norm(new - old) / np.linalg.norm(old)


@exercise.mistake(keeps=0.75)
def no_copy(X, y, i, j, delta):
    """The caller's X is changed. Work on a copy."""
    old = np.linalg.pinv(X) @ y
    X[i, j] += delta
    return np.linalg.norm(np.linalg.pinv(X) @ y - old) / np.linalg.norm(old)


@exercise.mistake(keeps=0.5)
def old_moment_vector(X, y, i, j, delta):
    """The new fit uses the old Xᵀy. The changed entry enters Xᵀy as well as XᵀX."""
    Z = X.copy()
    Z[i, j] += delta
    old, new = (np.linalg.solve(A.T @ A, X.T @ y) for A in (X, Z))
    return np.linalg.norm(new - old) / np.linalg.norm(old)


@exercise.mistake(keeps=0.5)
def old_gram(X, y, i, j, delta):
    """The new fit uses the old XᵀX. The changed entry enters XᵀX as well as Xᵀy."""
    Z = X.copy()
    Z[i, j] += delta
    old, new = (np.linalg.solve(X.T @ X, A.T @ y) for A in (X, Z))
    return np.linalg.norm(new - old) / np.linalg.norm(old)


@exercise.mistake(keeps=0.5)
def entry_by_entry(X, y, i, j, delta):
    """Each coefficient's change is divided by that coefficient. Take the two lengths first, and divide those."""
    Z = X.copy()
    Z[i, j] += delta
    return np.linalg.norm(np.linalg.pinv(Z) @ y / (np.linalg.pinv(X) @ y) - 1)


@exercise.mistake(keeps=0.33)
def changes_y(X, y, i, j, delta):
    """delta is added to y[i]. It is the entry X[i, j] that should change."""
    return np.linalg.norm(np.linalg.pinv(X)[:, i] * delta) / np.linalg.norm(np.linalg.pinv(X) @ y)


@exercise.mistake(keeps=0.25)
def condition_bound(X, y, i, j, delta):
    """This is the bound that the condition number gives. Fit again, and measure the change itself."""
    return np.linalg.cond(X) * abs(delta) / np.linalg.norm(X, 2)
