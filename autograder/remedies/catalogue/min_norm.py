import numpy as np
from numpy.linalg import norm

from olsgrade.ols import small
from olsgrade.ols.accuracy import eps
from olsgrade.toolkit import Close, Exercise, require

exercise = Exercise(small=small.cases("X y"), barred=("pinv", "lstsq"))


@exercise.reference
def reference(X, y, rank):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    require(rank > 0 and s[rank - 1] > 1e-9 * s[0] and all(s[rank:] < 1e-11 * s[0]))
    b = (y @ U[:, :rank] / s[:rank]) @ Vt[:rank]
    return Close(b, eps(s[0] / s[rank - 1]) * (norm(b) + norm(y) / s[rank - 1]))


@exercise.sound
def reciprocals(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ np.diag([1 / value if value > 1e-10 * s[0] else 0 for value in s]) @ U.T @ y


@exercise.sound
def sum_of_terms(X, y):
    U, s, Vt = np.linalg.svd(X)
    return sum(U[:, i] @ y / s[i] * Vt[i] for i in range(len(s)) if s[i] > 1e-10 * s[0])


@exercise.sound
def of_the_transpose(X, y):
    V, s, Ut = np.linalg.svd(X.T, full_matrices=False)
    return V @ (Ut @ y / np.where(s > 1e-10 * s[0], s, np.inf))


@exercise.sound
def qr_in_the_row_space(X, y):
    V = np.linalg.svd(X).Vh[: np.linalg.matrix_rank(X, rtol=1e-10)].T
    Q, R = np.linalg.qr(X @ V)
    return V @ np.linalg.solve(R, Q.T @ y)


@exercise.mistake(keeps=0.4)
def no_cutoff(X, y):
    """Every singular value is inverted, also those that are only rounding noise. Those should count as zero."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / s)


@exercise.mistake(keeps=0.67)
def absolute_cutoff(X, y):
    """The cutoff is 1e-10 itself. It should be 1e-10 times the largest singular value."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / np.where(s > 1e-10, s, np.inf))


@exercise.mistake(keeps=0.75)
def cutoff_too_low(X, y):
    """Singular values just under 1e-10 of the largest are still inverted. Use the stated cutoff."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / np.where(s > 1e-14 * s[0], s, np.inf))


@exercise.mistake(keeps=0.75)
def cutoff_too_high(X, y):
    """Singular values above 1e-10 of the largest are dropped. Check your cutoff."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / np.where(s > 1e-8 * s[0], s, np.inf))


@exercise.mistake(keeps=0.33)
def multiplies(X, y):
    """This multiplies by the singular values, which gives Xᵀy. The pseudo-inverse divides by them."""
    return X.T @ y


@exercise.mistake(keeps=0.5)
def vt_for_v(X, y):
    """This uses Vᵀ where V is needed. Which of the two does np.linalg.svd return?"""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt @ (U.T @ y / np.where(s > 1e-10 * s[0], s, np.inf))


@exercise.mistake(keeps=0.5)
def divides_by_squares(X, y):
    """This divides by the squares of the singular values. Those are the eigenvalues of XᵀX."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / np.where(s > 1e-10 * s[0], s**2, np.inf))


@exercise.mistake(keeps=0.6)
def the_matrix(X, y):
    """This is the matrix X⁺ itself. It still has to be applied to y."""
    return np.linalg.pinv(X, 1e-10)


@exercise.mistake(keeps=0.4)
def clips(X, y):
    """Small singular values are raised to the cutoff and then inverted. Their terms should be left out."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / np.maximum(s, 1e-10 * s[0]))


@exercise.mistake(keeps=0.5)
def cutoff_on_squares(X, y):
    """The cutoff is applied to the eigenvalues of XᵀX. Those are squared singular values: use the SVD of X."""
    return np.linalg.pinv(X.T @ X, 1e-10) @ X.T @ y


@exercise.mistake(keeps=0.1)
def right_inverse(X, y):
    """This inverts XXᵀ, which needs independent rows. The SVD of X works for any rank."""
    return X.T @ np.linalg.inv(X @ X.T) @ y


@exercise.mistake(keeps=0.1)
def left_inverse(X, y):
    """This inverts XᵀX, which needs independent columns. The SVD of X works for any rank."""
    return np.linalg.inv(X.T @ X) @ X.T @ y
