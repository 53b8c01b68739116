import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    DEPENDENT,
    EVERY_SHAPE,
    EVERYDAY,
    LARGE,
    LARGEST,
    SMALL,
    SQUARE,
    STRUCTURED,
    TWO_COLUMNS,
    WIDE,
    X_SCALES,
    ZERO_COLUMN,
    design_corners,
    designs,
)
from olsgrade.toolkit import assert_agrees


@pytest.mark.points(1)
@given(
    case=designs(shape=EVERY_SHAPE)
    | designs(EVERYDAY)
    | designs(STRUCTURED, SQUARE)
    | designs([matrices.duplicate_first, matrices.rank_one], [SQUARE, WIDE])
)
def test_shapes(student, reference, case):
    """Tall, square and wide matrices."""
    assert_agrees(student.gram_rank(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs([*DEPENDENT, *ZERO_COLUMN])
    | designs([matrices.staircase, matrices.low_rank, matrices.zero_column_first], [SQUARE, WIDE])
    | designs([matrices.multiple, *ZERO_COLUMN], TWO_COLUMNS)
)
def test_dependent_columns(student, reference, case):
    """Repeated, combined and zero columns, also where rounding blurs them."""
    assert_agrees(student.gram_rank(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs(
        [matrices.worst_conditioned, matrices.combination, matrices.rounded_dependence, matrices.dependent_and_weak],
        scale=[(1, 1), *X_SCALES],
    )
    | designs(shape=WIDE, scale=SMALL)
    | designs(matrices.rank_one, LARGEST, LARGE)
    | design_corners()
    | designs([matrices.half_small(8e4, 9.9e4), matrices.zero_column_later], LARGEST, SMALL)
    | designs([matrices.many_small, matrices.other_unit], LARGEST)
)
def test_scale_and_conditioning(student, reference, case):
    """Tells dependent from nearly dependent, at any scale."""
    assert_agrees(student.gram_rank(case.X), reference(case))
