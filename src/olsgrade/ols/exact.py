"""Reference answers in rational arithmetic, rounded to floats once at the end.

A float converts to a fraction exactly, so these have none of the rounding errors of the float64 formulas that they
judge. The arithmetic is FLINT's: an `fmpq_mat` is a matrix of fractions. The iterative methods use `arb`, a *long
float* of `BITS` bits with an error bound. Its `.mid()` drops that bound, so that it does not grow from step to step.
"""

from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[Any]  # float64, though NumPy's own annotations often cannot tell
BITS = 256  # the precision for iterations, whose exact fractions would run to thousands of digits
TIE = 1e-60  # at that precision, two numbers with a smaller relative difference are equal but for the last bits


def rational(values: ArrayLike) -> fmpq_mat:
    """Return floats, integers or Fractions as an exact matrix. A vector becomes a column."""
    array = np.asarray(values)
    entries = [fmpq(*entry.as_integer_ratio()) for entry in array.ravel().tolist()]
    rows = len(array)
    return fmpq_mat(rows, array.size // rows, entries)


def rounded(matrix: fmpq_mat) -> Floats:
    """Return an exact matrix as an array of the nearest floats."""
    # `p` is the numerator, and `q` the denominator. Python rounds a quotient of integers correctly.
    return np.array([[int(fraction.p) / int(fraction.q) for fraction in row] for row in matrix.tolist()])


def rank(X: ArrayLike) -> int:
    """Return the exact rank, in which columns that are only nearly dependent count as independent."""
    return int(rational(X).rank())


def inverse(A: ArrayLike) -> Floats:
    return rounded(rational(A).inv())


def gram(X: ArrayLike) -> Floats:
    """Return XᵀX."""
    return rounded(_gram(rational(X)))


def gram_inverse(X: ArrayLike) -> Floats:
    """Return the inverse of XᵀX."""
    return rounded(_gram(rational(X)).inv())


def moment_vector(X: ArrayLike, y: ArrayLike) -> Floats:
    """Return Xᵀy."""
    return rounded(rational(X).transpose() * rational(y)).ravel()


def fit(X: ArrayLike, y: ArrayLike, lam: float = 0) -> Floats:
    """Return the least-squares coefficients, or those of ridge regression if the penalty `lam` is above 0."""
    return rounded(_fit(rational(X), rational(y), lam)).ravel()


def sse(X: ArrayLike, y: ArrayLike, b: ArrayLike) -> float:
    """Return the sum of squared errors of the coefficients b, which is ‖y − Xb‖²."""
    return _sse(rational(X), rational(y), rational(b))


def least_sse(X: ArrayLike, y: ArrayLike) -> float:
    """Return the sum of squared errors of the least-squares fit."""
    exact_X = rational(X)
    exact_y = rational(y)
    return _sse(exact_X, exact_y, _fit(exact_X, exact_y, lam=0))


def descend(X: Floats, y: Floats, rate: float, steps: int) -> Floats:
    """Return the coefficients after so many steps of gradient descent on ‖y − Xb‖², starting from zero."""
    with ctx.workprec(BITS):
        XtX, Xty = _normal_equations(X, y)
        b = arb_mat(X.shape[1], 1)  # a column of zeros
        for _ in range(steps):
            half_gradient = XtX * b - Xty  # in FLINT, `*` is the matrix product
            b = (b - half_gradient * (2 * rate)).mid()
        return np.array([float(entry) for entry in b.entries()])


def coordinate_descent(X: Floats, y: Floats, lam: float, sweeps: int) -> Floats:
    """Return the lasso's coefficients after so many sweeps of coordinate descent, starting from zero.

    The lasso minimises ½‖y − Xb‖² + lam‖b‖₁. A sweep sets each bⱼ in turn to soft_threshold(xⱼᵀr, lam) / ‖xⱼ‖². Here
    xⱼ is column j, and r is the residual of y when all columns but xⱼ are used.
    """
    with ctx.workprec(BITS):
        XtX, Xty = _normal_equations(X, y)
        columns = range(X.shape[1])
        b = [arb(0) for _ in columns]
        for _ in range(sweeps):
            for j in columns:
                explained_by_others = sum(XtX[j, k] * b[k] for k in columns if k != j)  # xⱼᵀ(y − r)
                product_with_residual = (Xty[j, 0] - explained_by_others).mid()  # xⱼᵀr
                shrunk = _soft_threshold(product_with_residual, lam)
                b[j] = arb(0) if shrunk == 0 else (shrunk / XtX[j, j]).mid()  # no 0 / 0 for a column of zeros
        return np.array([float(entry) for entry in b])


def _soft_threshold(value: arb, lam: float) -> arb:
    """Move a value towards zero by `lam`, but not past zero. If only rounding noise is left, return exactly 0."""
    shrinkage = max(-arb(lam), min(value, arb(lam)))  # the value, clipped to lie between -lam and lam
    shrunk = (value - shrinkage).mid()
    return shrunk if abs(shrunk) > TIE * lam else arb(0)


def _gram(X: fmpq_mat) -> fmpq_mat:
    """Return XᵀX, exactly."""
    return X.transpose() * X


def _fit(X: fmpq_mat, y: fmpq_mat, lam: float) -> fmpq_mat:
    """Return the exact solution b of (XᵀX + lam·I) b = Xᵀy."""
    penalty = rational(lam * np.eye(X.ncols()))
    return (_gram(X) + penalty).solve(X.transpose() * y)


def _sse(X: fmpq_mat, y: fmpq_mat, b: fmpq_mat) -> float:
    """Return ‖y − Xb‖², worked out exactly and then rounded."""
    residuals = y - X * b
    return float(rounded(_gram(residuals)).item())  # for a column r, the 1 × 1 matrix rᵀr holds ‖r‖²


def _normal_equations(X: Floats, y: Floats) -> tuple[Any, Any]:
    """Return XᵀX and the column Xᵀy, as matrices of long floats at the current precision."""
    long_X = arb_mat(X.tolist())
    long_y = arb_mat(y[:, None].tolist())
    return long_X.transpose() * long_X, long_X.transpose() * long_y
