import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    DEPENDENT,
    EVERYDAY,
    LARGEST,
    NEARLY_WIDE,
    NOT_WIDE,
    ONE_ROW,
    SMALL,
    SQUARE,
    STRUCTURED,
    TALL,
    TWO_COLUMNS,
    WIDE,
    X_SCALES,
    ZERO_COLUMN,
    design_corners,
    designs,
)
from olsgrade.toolkit import assert_agrees


@pytest.mark.points(1)
@given(case=designs(shape=NOT_WIDE) | designs(EVERYDAY) | designs(STRUCTURED, SQUARE))
def test_well_conditioned(student, reference, case):
    """Well-conditioned and everyday matrices."""
    assert_agrees(student.gram_condition(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs(
        [matrices.correlated, matrices.ill_conditioned, matrices.worst_conditioned, matrices.unequal_units(1e4, 9e4)],
        [TALL, TWO_COLUMNS],
    )
    | design_corners()
    | designs(matrices.many_small, LARGEST)
)
def test_ill_conditioned(student, reference, case):
    """Nearly dependent columns, at any scale."""
    assert_agrees(student.gram_condition(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs([*DEPENDENT, *ZERO_COLUMN, matrices.worst_conditioned])
    | designs([matrices.combination, matrices.rounded_dependence], scale=X_SCALES)
    | designs(matrices.multiple, [TWO_COLUMNS, SQUARE])
)
def test_singular(student, reference, case):
    """Tells a singular XᵀX from an ill-conditioned one."""
    assert_agrees(student.gram_condition(case.X), reference(case))


@pytest.mark.points(1)
@given(case=designs(shape=[WIDE, NEARLY_WIDE, ONE_ROW, SQUARE], scale=[(1, 1), SMALL]))
def test_wide(student, reference, case):
    """Tells too few rows from just enough."""
    assert_agrees(student.gram_condition(case.X), reference(case))
