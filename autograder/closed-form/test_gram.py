import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERY_SHAPE,
    EVERYDAY,
    SMALL,
    SQUARE,
    STRUCTURED,
    WIDE,
    ZERO_COLUMN,
    design_corners,
    designs,
)
from olsgrade.toolkit import assert_agrees


@pytest.mark.points(1)
@given(case=designs(shape=EVERY_SHAPE))
def test_shapes(student, reference, case):
    """Tall, square and wide matrices, down to one row or column."""
    assert_agrees(student.gram(case.X), reference(case))


@pytest.mark.points(1)
@given(case=designs([*EVERYDAY, matrices.duplicate_first, *ZERO_COLUMN, matrices.zeros]) | designs(STRUCTURED, SQUARE))
def test_everyday_data(student, reference, case):
    """Intercepts, dummies, whole numbers, zeros and dependent columns."""
    assert_agrees(student.gram(case.X), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=design_corners()
    | designs(matrices.all_but_orthogonal, scale=SMALL)
    | designs([matrices.worst_conditioned, matrices.unequal_units(1e4, 9e4)])
    | designs(shape=[SQUARE, WIDE], scale=SMALL)
)
def test_scales(student, reference, case):
    """Very small, very large and ill-conditioned data."""
    assert_agrees(student.gram(case.X), reference(case))
