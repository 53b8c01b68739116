import numpy as np
from numpy.linalg import norm

from olsgrade.ols import exact, small
from olsgrade.ols.accuracy import eps
from olsgrade.toolkit import Close, Exercise, require

BARRED = ("inv", "pinv", "solve", "lstsq")
OTHER_INVERSES = ("pinvh", "inverse", "lu_solve", "cho_solve", "solve_triangular", "solve_banded", "spsolve", "LUsolve")

exercise = Exercise(small=small.cases("A", shapes=[(2, 2)]), barred=BARRED, barred_in_libraries=BARRED + OTHER_INVERSES)


@exercise.reference
def reference(A):
    kappa = np.linalg.cond(A)
    require(kappa <= 1e10)
    inverse = exact.inverse(A)
    return Close(inverse, eps(kappa) * norm(inverse))


@exercise.sound
def formula(A):
    a, b, c, d = np.ravel(A)
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c)


@exercise.sound
def library_determinant(A):
    return A[::-1, ::-1].T * [[1, -1], [-1, 1]] / np.linalg.det(A)


@exercise.sound
def quarter_turns(A):
    turn = np.array([[0, 1], [-1, 0]])
    return turn.T @ A.T @ turn / (A[0] @ turn @ A[1])


@exercise.sound
def fractions(A):
    from fractions import Fraction

    a, b, c, d = map(Fraction, A.flat)
    return [[entry / (a * d - b * c) for entry in row] for row in ((d, -b), (-c, a))]


@exercise.mistake(keeps=0.33)
def no_division(A):
    """This is the adjugate, not yet divided by the determinant. What is A times your result?"""
    a, b, c, d = A.flat
    return np.array([[d, -b], [-c, a]])


@exercise.mistake(keeps=0.5)
def multiplies(A):
    """The adjugate is multiplied by the determinant. What is A times your result?"""
    a, b, c, d = A.flat
    return np.array([[d, -b], [-c, a]]) * (a * d - b * c)


@exercise.mistake(keeps=0.5)
def no_swap(A):
    """The two diagonal entries have not changed places. Which entries swap, and which change sign?"""
    a, b, c, d = A.flat
    return np.array([[a, -b], [-c, d]]) / (a * d - b * c)


@exercise.mistake(keeps=0.5)
def no_signs(A):
    """The entries off the diagonal keep their signs. Which entries swap, and which change sign?"""
    a, b, c, d = A.flat
    return np.array([[d, b], [c, a]]) / (a * d - b * c)


@exercise.mistake(keeps=0.5)
def plus_in_determinant(A):
    """The determinant adds the products of the two diagonals. What should it be when the two rows are equal?"""
    a, b, c, d = A.flat
    return np.array([[d, -b], [-c, a]]) / (a * d + b * c)


@exercise.mistake(keeps=0.5)
def assumes_symmetry(A):
    """The top right entry is used for the bottom left one too. A need not be symmetric."""
    a, b, _, d = A.flat
    return np.array([[d, -b], [-b, a]]) / (a * d - b * b)


@exercise.mistake(keeps=0)
def reciprocals(A):
    """This is 1 divided by each entry. The inverse is the matrix that undoes A in a matrix product."""
    return 1 / A


@exercise.mistake(keeps=0.75)
def small_determinant_is_singular(A):
    """An invertible matrix is refused because its determinant is small. What is the determinant of 1e-6 times I?"""
    a, b, c, d = A.flat
    if abs(a * d - b * c) < 1e-10:
        raise np.linalg.LinAlgError("singular")
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c)
