import numpy as np
from hypothesis import strategies as st
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import eps, singular_values
from olsgrade.ols.describe import make_case
from olsgrade.toolkit import Close, Exercise, require


def twins(column, gap):
    """A tidy problem on which the normal equations lose too many digits."""
    X, tidy = np.c_[column, column + gap * np.array([1, 0, -1])], np.vectorize(small.tidy)
    return make_case({"X": tidy(X), "y": tidy(X @ [1, 2])}, rank=2)


TWINS = st.builds(twins, st.sampled_from([(1, 2, 3), (3, 1, 2), (1, 1, 1)]), st.sampled_from([1e-5, 1e-6]))
exercise = Exercise(
    small=small.cases("X y", shapes=[(2, 2), (3, 2), (2, 1), (3, 3), (4, 3), (4, 2)]) | TWINS,
    barred=("lstsq", "pinv", "polyfit", "sklearn"),
)


@exercise.reference
def reference(X, y):
    s = singular_values(X)
    require(len(s) == X.shape[1] and 0 < s[0] <= 1e7 * s[-1])
    b, kappa, residual = exact.fit(X, y), s[0] / s[-1], np.sqrt(exact.least_sse(X, y))
    # A backward-stable method solves a problem within rounding of this one, and Wedin's bound says how far that
    # moves b. Only the residual meets κ², whereas the normal equations put κ² on b itself.
    # The 30 makes room for the bound's constant, which is largest for the SVD and for forming R⁻¹Qᵀ first.
    return Close(b, eps(30 * kappa) * (norm(b) + norm(y) / s[0] + residual / s[-1]))


@exercise.sound
def library_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


@exercise.sound
def inverse_of_r(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.inv(R) @ Q.T @ y


@exercise.sound
def householder(X, y):
    n = X.shape[1]
    A, b = np.c_[X, y], np.zeros(n)
    for j in range(n):
        v = A[j:, j].copy()
        v[0] += np.copysign(np.linalg.norm(v), v[0])
        A[j:] -= np.outer(v, 2 * (v @ A[j:]) / (v @ v))
    for j in reversed(range(n)):
        b[j] = (A[j, n] - A[j, :n] @ b) / A[j, j]
    return b


@exercise.sound
def givens(X, y):
    m, n = X.shape
    A = np.c_[X, y]
    for j in range(n):
        for i in range(j + 1, m):
            if A[i, j]:
                c, s = A[[j, i], j] / np.hypot(A[j, j], A[i, j])
                A[j], A[i] = c * A[j] + s * A[i], c * A[i] - s * A[j]
    return np.linalg.solve(np.triu(A[:n, :n]), A[:n, n])


@exercise.sound
def gram_schmidt_with_y(X, y):
    n = X.shape[1]
    A, R = np.c_[X, y], np.zeros((n, n + 1))
    for j in range(n):
        q = A[:, j] / np.linalg.norm(A[:, j])
        R[j, j:] = q @ A[:, j:]
        A[:, j:] -= np.outer(q, R[j, j:])
    return np.linalg.solve(R[:, :n], R[:, n])


@exercise.sound
def svd(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / s)


# The next five are right but for rounding, so their results tell them apart only by chance.


@exercise.mistake(keeps=0.5)
def explicit_inverse(X, y):
    """The fit loses as many digits as the inverse of XᵀX does. Factor X itself, and never form XᵀX."""
    return np.linalg.inv(X.T @ X) @ X.T @ y


@exercise.mistake(keeps=0.5)
def normal_equations(X, y):
    """The fit loses as many digits as the normal equations do. Forming XᵀX does the harm, however it is solved."""
    return np.linalg.solve(X.T @ X, X.T @ y)


@exercise.mistake(keeps=0.5)
def cholesky(X, y):
    """The fit loses as many digits as a Cholesky factor of XᵀX does. Get the triangular factor from X itself."""
    L = np.linalg.cholesky(X.T @ X)
    return np.linalg.solve(L.T, np.linalg.solve(L, X.T @ y))


@exercise.mistake(keeps=0.5)
def classical_gram_schmidt(X, y):
    """The fit loses as many digits as classical Gram-Schmidt does. Rounding leaves its Q far from orthonormal."""
    n = X.shape[1]
    Q, R = np.zeros(X.shape), np.zeros((n, n))
    for j in range(n):
        R[:j, j] = Q[:, :j].T @ X[:, j]
        rest = X[:, j] - Q[:, :j] @ R[:j, j]
        R[j, j] = np.linalg.norm(rest)
        Q[:, j] = rest / R[j, j]
    return np.linalg.solve(R, Q.T @ y)


@exercise.mistake(keeps=0.5)
def gram_schmidt_without_y(X, y):
    """The fit loses as many digits as modified Gram-Schmidt with Qᵀy does. Treat y as one more column of X."""
    n = X.shape[1]
    Q, R = X.copy(), np.zeros((n, n))
    for j in range(n):
        R[j, j] = np.linalg.norm(Q[:, j])
        Q[:, j] /= R[j, j]
        R[j, j + 1 :] = Q[:, j] @ Q[:, j + 1 :]
        Q[:, j + 1 :] -= np.outer(Q[:, j], R[j, j + 1 :])
    return np.linalg.solve(R, Q.T @ y)


@exercise.mistake(keeps=0.25)
def r_not_solved(X, y):
    """This is Qᵀy, the right-hand side of the triangular system. That system has still to be solved."""
    return np.linalg.qr(X).Q.T @ y


@exercise.mistake(keeps=0.4)
def multiplies_by_r(X, y):
    """Qᵀy is multiplied by R. It is Rb that equals Qᵀy, so R must be undone."""
    Q, R = np.linalg.qr(X)
    return R @ Q.T @ y


@exercise.mistake(keeps=0.5)
def r_transposed(X, y):
    """The system is solved with the transpose of R. Only Q is transposed."""
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R.T, Q.T @ y)


@exercise.mistake(keeps=0.4)
def diagonal_only(X, y):
    """Only the diagonal of R is used. Start from the last row, and subtract what the later coefficients explain."""
    Q, R = np.linalg.qr(X)
    return Q.T @ y / np.diag(R)


@exercise.mistake(keeps=0.6)
def substitution_sign(X, y):
    """Back substitution adds the known terms. They change sign when they move to the other side."""
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(np.tril(R) - np.triu(R, 1), Q.T @ y)


@exercise.mistake(keeps=0.25)
def fitted_values(X, y):
    """These are the fitted values, one for each row. The coefficients are asked for."""
    Q = np.linalg.qr(X).Q
    return Q @ (Q.T @ y)


@exercise.mistake(keeps=0.5)
def adds_intercept(X, y):
    """A column of ones is added to X. Here X already holds any intercept column."""
    Q, R = np.linalg.qr(np.c_[np.ones(len(X)), X])
    return np.linalg.solve(R, Q.T @ y)
