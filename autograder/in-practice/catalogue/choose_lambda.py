import numpy as np
from hypothesis import strategies as st
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import condition
from olsgrade.toolkit import Exercise, require


def candidates(X):
    size = 10.0 ** np.round(np.log10(np.abs(X).max() or 1) - 0.2)
    grids = st.sampled_from([(0.1, 1, 10), (1, 5, 25), (20, 2, 0.2), (4, 0.5, 16), (1, 2, 4, 8)])
    return grids.map(lambda grid: np.array([small.tidy(lam * size**2) for lam in grid]))


exercise = Exercise(small=small.cases("X y", shapes=[(3, 1), (3, 2), (4, 2)], lams=candidates), barred=("sklearn",))


@exercise.reference
def reference(X, y, lams):
    largest = norm(X, 2) ** 2
    require(len(X) >= 3 and np.ptp(X, axis=0).all() and 0 < 1e-4 * largest <= min(lams) <= max(lams) <= 100 * largest)
    condition(X, np.linalg.matrix_rank(X))
    A, c, (m, n) = exact.rational(X), exact.rational(y), X.shape
    gram, errors = A.transpose() * A, []
    for lam in lams:
        # In fractions, a residual over 1 less its leverage is exactly the miss of the fit without that row.
        solved = (gram + exact.rational(lam * np.eye(n))).solve(A.transpose())
        residuals = c - A * (solved * c)
        leverages = (sum(A[i, j] * solved[j, i] for j in range(n)) for i in range(m))
        errors.append(sum(float(residuals[i, 0] / (1 - leverage)) ** 2 for i, leverage in enumerate(leverages)))
    best, second = np.sort([*errors, np.inf])[:2]
    # A fit magnifies rounding by at most 1e4, and so does the division. That stays far below a lead of 1%.
    require(second >= 1.01 * best > 1e-8 * (y @ y))
    return int(np.argmin(errors))


@exercise.sound
def refits(X, y, lams):
    errors = np.zeros(len(lams))
    for k, lam in enumerate(lams):
        for i in range(len(X)):
            A, c = np.delete(X, i, axis=0), np.delete(y, i)
            errors[k] += (y[i] - X[i] @ np.linalg.solve(A.T @ A + lam * np.eye(X.shape[1]), A.T @ c)) ** 2
    return int(np.argmin(errors))


@exercise.sound
def hat_matrix(X, y, lams):
    hats = [X @ np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T for lam in lams]
    return np.argmin([np.sum(((y - H @ y) / (1 - np.diag(H))) ** 2) for H in hats])


@exercise.sound
def one_svd(X, y, lams):
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    shrink = s[:, None] ** 2 / (s[:, None] ** 2 + lams)
    misses = (y[:, None] - U @ (shrink * (y @ U)[:, None])) / (1 - U**2 @ shrink)
    return np.linalg.norm(misses, axis=0).argmin()


@exercise.sound
def kernel(X, y, lams):
    inverses = [np.linalg.inv(X @ X.T + lam * np.eye(len(X))) for lam in lams]
    return min(range(len(lams)), key=lambda k: np.mean((inverses[k] @ y / np.diag(inverses[k])) ** 2))


@exercise.sound
def downdates(X, y, lams):
    grams, moments = X.T @ X - X[:, :, None] * X[:, None, :], X.T @ y - X * y[:, None]
    fits = [np.linalg.solve(grams + lam * np.eye(X.shape[1]), moments[:, :, None])[:, :, 0] for lam in lams]
    return np.argmin([np.sum((y - np.sum(X * b, axis=1)) ** 2) for b in fits])


@exercise.mistake(keeps=0.25)
def training_error(X, y, lams):
    """This is always the smallest λ, as if each fit were scored on its own rows. Check how you score a penalty."""
    return np.argmin(lams)


@exercise.mistake(keeps=0.67)
def the_value(X, y, lams):
    """This is the best λ itself. Its position in lams is asked for."""
    hats = [X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T) for lam in lams]
    return lams[np.argmin([np.sum(((y - H @ y) / (1 - np.diag(H))) ** 2) for H in hats])]


@exercise.mistake(keeps=0.67)
def counts_from_one(X, y, lams):
    """The index is one too high. Indices start at 0."""
    hats = [X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T) for lam in lams]
    return np.argmin([np.sum(((y - H @ y) / (1 - np.diag(H))) ** 2) for H in hats]) + 1


@exercise.mistake(keeps=0.5)
def largest_error(X, y, lams):
    """This λ has the largest leave-one-out SSE. The best has the smallest."""
    hats = [X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T) for lam in lams]
    return np.argmax([np.sum(((y - H @ y) / (1 - np.diag(H))) ** 2) for H in hats])


@exercise.mistake(keeps=0.6)
def absolute_misses(X, y, lams):
    """This λ has the smallest sum of absolute misses. Square each miss before you add it."""
    hats = [X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T) for lam in lams]
    return np.argmin([np.sum(np.abs((y - H @ y) / (1 - np.diag(H)))) for H in hats])


@exercise.mistake(keeps=0.5)
def last_row_only(X, y, lams):
    """This λ predicts the last row best. Add up the squared misses of all the rows."""
    hats = [X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T) for lam in lams]
    return np.argmin([((y - H @ y)[-1] / (1 - H[-1, -1])) ** 2 for H in hats])


@exercise.mistake(keeps=0.6)
def divisor_not_squared(X, y, lams):
    """This λ wins if the residual is squared and 1 - h is not. Divide first, and square the whole miss."""
    hats = [X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T) for lam in lams]
    return np.argmin([np.sum((y - H @ y) ** 2 / (1 - np.diag(H))) for H in hats])


@exercise.mistake(keeps=0.5)
def mean_leverage(X, y, lams):
    """This λ wins if every row gets the mean leverage, which only approximates leaving it out. Use each row's own."""
    hats = [X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T) for lam in lams]
    return np.argmin([np.sum((y - H @ y) ** 2) / (len(X) - np.trace(H)) ** 2 for H in hats])


@exercise.mistake(keeps=0.5)
def standardises(X, y, lams):
    """This λ is the best for the standardised X and the centred y. Use X and y as they are."""
    Z, y = (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean()
    hats = [Z @ np.linalg.solve(Z.T @ Z + lam * np.eye(X.shape[1]), Z.T) for lam in lams]
    return np.argmin([np.sum(((y - H @ y) / (1 - np.diag(H))) ** 2) for H in hats])


@exercise.mistake(keeps=0.6)
def squared_penalty(X, y, lams):
    """This λ is the best if the penalty is λ². Add λ itself to the diagonal."""
    hats = [X @ np.linalg.solve(X.T @ X + lam**2 * np.eye(X.shape[1]), X.T) for lam in lams]
    return np.argmin([np.sum(((y - H @ y) / (1 - np.diag(H))) ** 2) for H in hats])


@exercise.mistake(keeps=0.67)
def sorted_position(X, y, lams):
    """This is the position of the best λ after sorting. The index is into lams as it was given."""
    hats = [X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T) for lam in np.sort(lams)]
    return np.argmin([np.sum(((y - H @ y) / (1 - np.diag(H))) ** 2) for H in hats])


@exercise.mistake(keeps=0.4)
def scores_every_row(X, y, lams):
    """This λ wins if each fit is scored on all the rows. Score it only on the row that it has not seen."""
    errors = np.zeros(len(lams))
    for k, lam in enumerate(lams):
        for i in range(len(X)):
            A, c = np.delete(X, i, axis=0), np.delete(y, i)
            errors[k] += np.sum((y - X @ np.linalg.solve(A.T @ A + lam * np.eye(X.shape[1]), A.T @ c)) ** 2)
    return np.argmin(errors)
