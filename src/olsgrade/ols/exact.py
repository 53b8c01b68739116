"""Reference answers in rational arithmetic, rounded once at the end.

A float converts to a fraction exactly, so these owe nothing to the float64 formulas that they judge.
"""

from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[Any]  # float64, though NumPy's own annotations often cannot tell
BITS = 256  # for iterations, whose exact fractions would run to thousands of digits


def rational(values: ArrayLike) -> fmpq_mat:
    """Floats, integers or Fractions as an exact matrix. A vector becomes a column."""
    array = np.asarray(values)
    entries = [fmpq(*entry.as_integer_ratio()) for entry in array.ravel().tolist()]
    return fmpq_mat(len(array), array.size // len(array), entries)


def rounded(matrix: fmpq_mat) -> Floats:
    return np.array([[int(entry.p) / int(entry.q) for entry in row] for row in matrix.tolist()])


def rank(X: ArrayLike) -> int:
    return int(rational(X).rank())


def inverse(A: ArrayLike) -> Floats:
    return rounded(rational(A).inv())


def gram(X: ArrayLike) -> Floats:
    return rounded(_gram(rational(X)))


def gram_inverse(X: ArrayLike) -> Floats:
    return rounded(_gram(rational(X)).inv())


def moment_vector(X: ArrayLike, y: ArrayLike) -> Floats:
    return rounded(rational(X).transpose() * rational(y)).ravel()


def fit(X: ArrayLike, y: ArrayLike, lam: float = 0) -> Floats:
    """Least squares, or ridge if `lam` is above 0."""
    return rounded(_fit(rational(X), rational(y), lam)).ravel()


def sse(X: ArrayLike, y: ArrayLike, b: ArrayLike) -> float:
    return float(rounded(_gram(rational(y) - rational(X) * rational(b)))[0, 0])


def least_sse(X: ArrayLike, y: ArrayLike) -> float:
    A, c = rational(X), rational(y)
    return float(rounded(_gram(c - A * _fit(A, c, 0)))[0, 0])


def descend(X: Floats, y: Floats, rate: float, steps: int) -> Floats:
    with ctx.workprec(BITS):
        G, c = _normal_equations(X, y)
        b = arb_mat(X.shape[1], 1)
        for _ in range(steps):
            b = (b - (G * b - c) * (2 * rate)).mid()
        return np.array([float(entry) for entry in b.entries()])


def coordinate_descent(X: Floats, y: Floats, lam: float, sweeps: int) -> Floats:
    with ctx.workprec(BITS):
        G, c = (matrix.tolist() for matrix in _normal_equations(X, y))
        b = [arb(0)] * len(G)
        for j in list(range(len(G))) * sweeps:
            pull = (c[j][0] - sum(G[j][k] * b[k] for k in range(len(b)) if k != j)).mid()
            shrunk = (pull - max(-arb(lam), min(pull, arb(lam)))).mid()
            b[j] = (shrunk / G[j][j]).mid() if abs(shrunk) > 1e-60 * lam else arb(0)  # a tie, but for the last bits
        return np.array([float(entry) for entry in b])


def _gram(A: fmpq_mat) -> fmpq_mat:
    return A.transpose() * A


def _fit(A: fmpq_mat, c: fmpq_mat, lam: float) -> fmpq_mat:
    return (_gram(A) + rational(lam * np.eye(A.ncols()))).solve(A.transpose() * c)


def _normal_equations(X: Floats, y: Floats) -> tuple[Any, Any]:
    A = arb_mat(X.tolist())
    return A.transpose() * A, A.transpose() * arb_mat(y[:, None].tolist())
