import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    DEPENDENT,
    EVERY_SHAPE,
    EVERYDAY,
    LARGEST,
    NEARLY_WIDE,
    SMALL,
    SQUARE,
    STRUCTURED,
    TWO_BY_TWO,
    TWO_COLUMNS,
    WIDE,
    X_SCALES,
    ZERO_COLUMN,
    design_corners,
    designs,
)
from olsgrade.toolkit import assert_agrees

# Condition numbers of X whose squares lie just outside 5e5 and 2e6.
BELOW, ABOVE = (660, 705), (1420, 1500)


@pytest.mark.points(1)
@given(
    case=designs(shape=[*EVERY_SHAPE, NEARLY_WIDE])
    | designs([matrices.rank_one, matrices.zero_column_first, matrices.ill_conditioned], WIDE)
    | designs(EVERYDAY)
    | designs(STRUCTURED, SQUARE)
)
def test_underdetermined(student, reference, case):
    """Tells too few rows from enough, before anything else."""
    assert_agrees(student.diagnose(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs([*DEPENDENT, *ZERO_COLUMN, matrices.dependent_and_weak])
    | designs([matrices.multiple, matrices.worst_conditioned], [SQUARE, TWO_COLUMNS, LARGEST])
    | designs([matrices.many_small, matrices.other_unit], LARGEST)
)
def test_collinear(student, reference, case):
    """Tells dependent columns from nearly dependent ones."""
    assert_agrees(student.diagnose(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs(
        [
            kind(*side)
            for kind in (matrices.one_small, matrices.half_small, matrices.unequal_units)
            for side in (BELOW, ABOVE)
        ],
        [LARGEST, TWO_COLUMNS],
    )
)
def test_threshold(student, reference, case):
    """Draws the line at a condition number of 1e6."""
    assert_agrees(student.diagnose(case.X), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=design_corners()
    | designs(
        [matrices.combination, matrices.rounded_dependence, matrices.one_small(*BELOW), matrices.one_small(*ABOVE)],
        scale=X_SCALES,
    )
    | designs(matrices.one_small(*BELOW), TWO_BY_TWO, SMALL)
)
def test_scales(student, reference, case):
    """Gives the same verdict at any scale."""
    assert_agrees(student.diagnose(case.X), reference(case))
