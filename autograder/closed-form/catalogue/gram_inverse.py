import numpy as np
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import condition, eps
from olsgrade.toolkit import Close, Exercise

exercise = Exercise(small=small.cases("X"))


@exercise.reference
def reference(X):
    kappa = condition(X, X.shape[1])
    inverse = exact.gram_inverse(X)
    return Close(inverse, eps(kappa**2) * norm(inverse))


@exercise.sound
def explicit(X):
    return np.linalg.inv(X.T @ X)


@exercise.sound
def from_qr(X):
    W = np.linalg.inv(np.linalg.qr(X, mode="r"))
    return W @ W.T


@exercise.sound
def eigenvectors(X):
    values, V = np.linalg.eigh(X.T @ X)
    return V / values @ V.T


@exercise.sound
def elimination_without_pivoting(X):
    n = X.shape[1]
    M = np.c_[X.T @ X, np.eye(n)]
    for j in range(n):
        pivot_row = M[j] / M[j, j]
        M -= np.outer(M[:, j], pivot_row)
        M[j] = pivot_row
    return M[:, n:]


@exercise.mistake(keeps=0.1)
def not_inverted(X):
    """This is XᵀX itself. It still has to be inverted."""
    return X.T @ X


@exercise.mistake(keeps=0.1)
def reciprocals(X):
    """This is 1 divided by each entry of XᵀX. Does multiplying it by XᵀX give the identity?"""
    return 1 / (X.T @ X)


@exercise.mistake(keeps=0.1)
def inverts_x(X):
    """This inverts X, which only a square X allows. Which square matrix is to be inverted?"""
    return np.linalg.inv(X)


@exercise.mistake(keeps=0.25)
def pseudo_inverse_of_x(X):
    """This is the pseudo-inverse of X, of shape (n, m). The inverse of XᵀX is n × n."""
    return np.linalg.pinv(X)


@exercise.mistake(keeps=0.1)
def diagonal_only(X):
    """Only the diagonal of XᵀX is inverted. That is right only if the columns are orthogonal."""
    return np.diag(1 / (X**2).sum(axis=0))


@exercise.mistake(keeps=0.67)
def hidden_ridge(X):
    """A small constant is added to the diagonal before inverting. How small is it beside data of size 1e-6?"""
    return np.linalg.inv(X.T @ X + 1e-8 * np.eye(X.shape[1]))


@exercise.mistake(keeps=0.75)
def single_precision(X):
    """The result is stored in single precision. Keep to float64."""
    return np.linalg.inv(X.T @ X).astype(np.float32)


@exercise.mistake(keeps=0.67)
def drops_small_eigenvalues(X):
    """Small eigenvalues of XᵀX are treated as zero. Ill-conditioned is not singular: invert them too."""
    return np.linalg.pinv(X.T @ X, 1e-9)


@exercise.mistake(keeps=0.25)
def wrong_order(X):
    """This inverts XXᵀ, which is m × m. Which product pairs the columns?"""
    return np.linalg.inv(X @ X.T)


@exercise.mistake(keeps=0.25)
def inverts_each_factor(X):
    """X and Xᵀ are inverted one at a time, which only a square X allows. Invert their product."""
    return np.linalg.inv(X) @ np.linalg.inv(X.T)


@exercise.mistake(keeps=0.5)
def another_intercept(X):
    """A column of ones is added first. X already holds any intercept column."""
    Z = np.c_[np.ones(len(X)), X]
    return np.linalg.inv(Z.T @ Z)


@exercise.mistake(keeps=0.5)
def inverse_factors_swapped(X):
    """With X = QR, this is the inverse of RRᵀ and not of RᵀR. Inverting a product reverses its order."""
    W = np.linalg.inv(np.linalg.qr(X, mode="r"))
    return W.T @ W


@exercise.mistake(keeps=0.5)
def cholesky_factors_swapped(X):
    """With XᵀX = LLᵀ, this is the inverse of LᵀL. Inverting a product reverses its order."""
    W = np.linalg.inv(np.linalg.cholesky(X.T @ X))
    return W @ W.T
