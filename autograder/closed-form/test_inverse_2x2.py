import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.describe import make_case
from olsgrade.ols.problems import STRUCTURED, TWO_BY_TWO, at_unit_scale, matrix, regimes
from olsgrade.toolkit import assert_agrees


def faint_row(rng, m, n):
    return matrices.well_conditioned(rng, m, n)[0] * [[1e-8], [1]], n


def faint_entry(rng, m, n):
    return rng.uniform(0.7, 1, (2, 2)) * [[1, 5e-10], [-1, 1]], n


CORNERS = [at_unit_scale(kind) for kind in (matrices.orthogonal, matrices.spread(2e9, 9e9), faint_row, faint_entry)]


def invertible(rng, kind=matrices.well_conditioned, scale=1, sign=None, zero=None):
    A = matrix(rng, kind, TWO_BY_TWO, scale)[0]
    if sign is not None and np.linalg.det(A) * sign < 0:
        A = A[::-1].copy()
    if zero is not None:
        A[zero] = 0
    return make_case({"A": A})


@pytest.mark.points(1)
@given(
    case=regimes(invertible, kind=[matrices.well_conditioned, matrices.whole_numbers, matrices.positive], sign=[1, -1])
)
def test_general(student, reference, case):
    """Matrices that are not symmetric, with a determinant of either sign."""
    assert_agrees(student.inverse_2x2(case.A), reference(case))


@pytest.mark.points(1)
@given(
    case=regimes(invertible, kind=[*STRUCTURED, matrices.negative])
    | regimes(invertible, zero=[(0, 0), (0, 1), (1, 0), (1, 1), ([0, 1], [0, 1])])
)
def test_structured(student, reference, case):
    """Symmetric and diagonal matrices, and zeros in any place."""
    assert_agrees(student.inverse_2x2(case.A), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=regimes(
        invertible,
        kind=[matrices.well_conditioned, matrices.spread(1e4, 1e6), matrices.spread(2e9, 9e9)],
        scale=[1, 1e-6, 1e6],
    )
    | regimes(invertible, kind=CORNERS, scale=[1e-6, 1e6])
)
def test_extreme(student, reference, case):
    """Very small and very large determinants."""
    assert_agrees(student.inverse_2x2(case.A), reference(case))
