"""How much rounding error a right answer may show. "Tolerances" in docs/grading.md has the bound of each exercise.

`require` throws out a test case on which no fair bound can be given, so that another is drawn.
"""

import numpy as np
from numpy.linalg import norm

from olsgrade.grading.case import require
from olsgrade.grading.expected import Close
from olsgrade.ols import exact
from olsgrade.ols.exact import Floats

UNIT_ROUNDOFF = 2.0**-53
FLOOR = 1e-12  # the relative error that is always allowed
# The error that any entry may have, relative to the whole matrix. A factorisation spreads the rounding errors of long
# columns over the short ones too.
SPILL = 200 * UNIT_ROUNDOFF
MAX_CONDITION = 1e5  # of X, so 1e10 of XᵀX
MILD_CONDITION = 1e3  # up to this, X may have several small singular values
LARGE_SINGULAR_VALUE = 0.3  # as a share of the largest


def eps(amplification: float) -> float:
    """Return the relative error that is allowed in a computation which amplifies rounding by this factor."""
    return FLOOR + 100 * UNIT_ROUNDOFF * amplification


def singular_values(X: Floats) -> Floats:
    """Return the singular values of X, from the largest to the smallest."""
    return np.linalg.svd(X, compute_uv=False)


def condition(X: Floats, rank: int) -> float:
    """Return the condition number of an X of this rank: its largest singular value over its `rank`-th largest.

    The case is thrown out if the number exceeds `MAX_CONDITION`, or if X cannot have this rank.
    """
    s = singular_values(X)
    require(0 < rank <= len(s))
    largest = s[0]
    smallest_nonzero = s[rank - 1]  # the later singular values are only rounding noise
    require(0 < largest <= MAX_CONDITION * smallest_nonzero)
    return float(largest / smallest_nonzero)


def least_squares(X: Floats, y: Floats) -> Close:
    """Return the exact least-squares coefficients, with a tolerance that allows for an explicit inverse of XᵀX.

    That inverse suffers most where two singular values are small. So a case is kept only if its condition number is
    mild, or if all its singular values but the smallest are large.
    """
    kappa = condition(X, rank=X.shape[1])
    s = singular_values(X)  # from the largest to the smallest
    largest = s[0]
    second_smallest = s[-2] if len(s) > 1 else largest
    require(kappa <= MILD_CONDITION or second_smallest >= LARGE_SINGULAR_VALUE * largest)
    b = exact.fit(X, y)
    # The formula for the tolerance was found by experiment.
    relative_error = 4 * eps(kappa**2)  # kappa² is the condition number of XᵀX
    allowance_for_y = largest * norm(y) / second_smallest**2  # keeps the tolerance from vanishing where b is tiny
    tolerance = relative_error * (norm(b) + allowance_for_y)
    return Close(b, tolerance)
