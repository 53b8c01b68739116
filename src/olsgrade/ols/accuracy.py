"""How much rounding a sound method may show. `docs/grading.md` tabulates the bound of each exercise."""

import numpy as np
from numpy.linalg import norm

from olsgrade.grading.case import require
from olsgrade.grading.expected import Close
from olsgrade.ols import exact
from olsgrade.ols.exact import Floats

UNIT_ROUNDOFF = 2.0**-53
FLOOR = 1e-12
SPILL = 200 * UNIT_ROUNDOFF  # of the whole matrix: a factorisation spreads its rounding over short columns too
MAX_CONDITION = 1e5  # of X, so 1e10 of XᵀX


def eps(amplification: float) -> float:
    """The relative error allowed in a computation that amplifies rounding by this factor."""
    return FLOOR + 100 * UNIT_ROUNDOFF * amplification


def singular_values(X: Floats) -> Floats:
    return np.linalg.svd(X, compute_uv=False)


def condition(X: Floats, rank: int) -> float:
    """The condition number of X, leaving dependent columns aside."""
    s = singular_values(X)
    require(0 < rank <= len(s) and 0 < s[0] <= MAX_CONDITION * s[rank - 1])
    return float(s[0] / s[rank - 1])


def least_squares(X: Floats, y: Floats) -> Close:
    """The fit, to the accuracy of the explicit inverse, which suffers most where two singular values are small."""
    kappa, s = condition(X, X.shape[1]), singular_values(X)
    second_smallest = s[max(len(s) - 2, 0)]
    require(kappa <= 1e3 or second_smallest >= 0.3 * s[0])
    b = exact.fit(X, y)
    return Close(b, 4 * eps(kappa**2) * (norm(b) + s[0] * norm(y) / second_smallest**2))
