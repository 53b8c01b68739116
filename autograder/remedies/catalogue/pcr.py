import numpy as np
from hypothesis import strategies as st
from numpy.linalg import norm

from olsgrade.ols import small
from olsgrade.ols.accuracy import eps
from olsgrade.toolkit import Close, Exercise, require

exercise = Exercise(
    small=small.cases("X y", shapes=[(2, 1), (2, 2), (3, 2), (4, 2), (4, 3)], k=st.integers(1, 3)), barred=("sklearn",)
)


@exercise.reference
def reference(X, y, k):
    means, size = X.mean(axis=0), norm(X, 2)
    U, s, Vt = np.linalg.svd(X - means, full_matrices=False)
    last, following = np.r_[s, np.zeros(k + 1)][k - 1 : k + 1]
    require(last > 1.2 * following and size**2 <= 1e8 * (last**2 - following**2))
    slopes = ((y - y.mean()) @ U[:, :k] / s[:k]) @ Vt[:k]
    # A method that fits a column of ones beside the scores also feels how far their sizes differ.
    imbalance = max(s[0] / np.sqrt(len(X)), np.sqrt(len(X)) / last)
    relative = eps(size**2 / (last**2 - following**2) + imbalance)
    slack = relative * (norm(slopes) + norm(y) / last)
    return Close(
        np.r_[y.mean() - means @ slopes, slopes],
        np.r_[norm(means) * slack + relative * norm(y), np.full(len(slopes), slack)],
    )


@exercise.sound
def svd(X, y, k):
    Z = X - X.mean(axis=0)
    V = np.linalg.svd(Z).Vh[:k].T
    slopes = V @ np.linalg.lstsq(Z @ V, y - y.mean())[0]
    return np.r_[np.mean(y - X @ slopes), slopes]


@exercise.sound
def covariance(X, y, k):
    values, V = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))
    slopes = V[:, -k:] @ ((y - y.mean()) @ X @ V[:, -k:] / values[-k:]) / (len(X) - 1)
    return np.r_[np.mean(y - X @ slopes), slopes]


@exercise.sound
def ones_beside_scores(X, y, k):
    means = X.mean(axis=0)
    V = np.linalg.svd(X - means).Vh[:k].T
    fit = np.linalg.lstsq(np.c_[np.ones(len(X)), (X - means) @ V], y)[0]
    return np.r_[fit[0] - means @ V @ fit[1:], V @ fit[1:]]


@exercise.sound
def kernel(X, y, k):
    Z = X - X.mean(axis=0)
    values, U = np.linalg.eigh(Z @ Z.T)
    slopes = U[:, -k:] @ (y @ U[:, -k:] / values[-k:]) @ Z
    return [np.mean(y - X @ slopes), *slopes]


@exercise.mistake(keeps=0.6)
def mean_as_intercept(X, y, k):
    """The intercept is the mean of y, which suits the centred X. The predictions use X as it was given."""
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return np.r_[y.mean(), (y @ U[:, :k] / s[:k]) @ Vt[:k]]


@exercise.mistake(keeps=0.5)
def not_centred(X, y, k):
    """The components come from X as it is. Centre the columns first."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    slopes = ((y - y.mean()) @ U[:, :k] / s[:k]) @ Vt[:k]
    return np.r_[np.mean(y - X @ slopes), slopes]


@exercise.mistake(keeps=0.5)
def weakest_components(X, y, k):
    """These are the k components with the least variance. In which order does your decomposition list them?"""
    Z = X - X.mean(axis=0)
    V = np.linalg.eigh(Z.T @ Z).eigenvectors[:, :k]
    slopes = V @ np.linalg.lstsq(Z @ V, y - y.mean())[0]
    return np.r_[np.mean(y - X @ slopes), slopes]


@exercise.mistake(keeps=0.25)
def ignores_k(X, y, k):
    """Every component is used, whatever k is. That is ordinary least squares again."""
    slopes = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), 1e-10)[0]
    return np.r_[np.mean(y - X @ slopes), slopes]


@exercise.mistake(keeps=0.1)
def first_k_features(X, y, k):
    """This regresses on the first k columns. A component is a mix of all the columns."""
    return np.r_[np.linalg.lstsq(np.c_[np.ones(len(X)), X[:, :k]], y)[0], np.zeros(X.shape[1] - k)]


@exercise.mistake(keeps=0.5)
def not_divided(X, y, k):
    """The projections of y are not divided by the singular values. The scores do not have length 1."""
    U, _, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    slopes = y @ U[:, :k] @ Vt[:k]
    return np.r_[np.mean(y - X @ slopes), slopes]


@exercise.mistake(keeps=0.67)
def intercept_sign(X, y, k):
    """The means of X enter the intercept with the wrong sign. The fit must pass through the point of means."""
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    slopes = (y @ U[:, :k] / s[:k]) @ Vt[:k]
    return np.r_[np.mean(y + X @ slopes), slopes]


@exercise.mistake(keeps=0.55)
def standardises(X, y, k):
    """The columns are scaled as well as centred, which gives other components. Only centre them."""
    spreads = X.std(axis=0)
    U, s, Vt = np.linalg.svd((X - X.mean(axis=0)) / spreads, full_matrices=False)
    slopes = (y @ U[:, :k] / s[:k]) @ Vt[:k] / spreads
    return np.r_[np.mean(y - X @ slopes), slopes]


@exercise.mistake(keeps=0.55)
def slopes_only(X, y, k):
    """These are the n slopes, without the intercept. It goes in front, and makes the fit pass through the means."""
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return (y @ U[:, :k] / s[:k]) @ Vt[:k]


@exercise.mistake(keeps=0.3)
def no_centring_or_intercept(X, y, k):
    """X is not centred, and there is no intercept. Centre the columns, and put the intercept in front."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return (y @ U[:, :k] / s[:k]) @ Vt[:k]


@exercise.mistake(keeps=0.42)
def coefficients_of_the_scores(X, y, k):
    """These are the coefficients of the k components. Map them back to one for each column of X."""
    U, s, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return np.r_[y.mean(), y @ U[:, :k] / s[:k]]


@exercise.mistake(keeps=0.67)
def intercept_last(X, y, k):
    """The intercept comes last. It should be b[0]."""
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    slopes = (y @ U[:, :k] / s[:k]) @ Vt[:k]
    return np.r_[slopes, np.mean(y - X @ slopes)]


@exercise.mistake(keeps=0.5)
def the_predictions(X, y, k):
    """These are the predictions, one for each row. The coefficients are asked for."""
    U = np.linalg.svd(X - X.mean(axis=0), full_matrices=False).U[:, :k]
    return y.mean() + U @ (y @ U)
