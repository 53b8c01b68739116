import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    DEPENDENT,
    EVERY_SHAPE,
    EVERYDAY,
    LARGEST,
    NEARLY_WIDE,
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
@given(
    case=designs(shape=[*EVERY_SHAPE, NEARLY_WIDE])
    | designs(EVERYDAY)
    | designs(STRUCTURED, SQUARE)
    | designs(matrices.duplicate_first, [TALL, WIDE])
)
def test_shapes(student, reference, case):
    """Keeps all it can of tall, square and wide matrices."""
    assert_agrees(student.select_columns(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs(DEPENDENT)
    | designs([matrices.low_rank, matrices.early_combination], LARGEST)
    | designs([matrices.staircase, matrices.low_rank, matrices.multiple], [SQUARE, WIDE])
)
def test_dependent_columns(student, reference, case):
    """Drops repeated and combined columns, wherever they stand."""
    assert_agrees(student.select_columns(case.X), reference(case))


@pytest.mark.points(1)
@given(case=designs(ZERO_COLUMN, [TALL, TWO_COLUMNS, SQUARE, WIDE, ONE_ROW]))
def test_zero_columns(student, reference, case):
    """Never keeps a column of zeros."""
    assert_agrees(student.select_columns(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs(
        [
            matrices.early_combination,
            matrices.rounded_dependence,
            matrices.dependent_and_weak,
        ],
        scale=[(1, 1), *X_SCALES],
    )
    | design_corners()
    | designs(matrices.with_faint_rows(matrices.early_combination), LARGEST, SMALL)
    | designs(matrices.half_small(8e4, 9.9e4), LARGEST, SMALL)
    | designs([matrices.many_small, matrices.worst_conditioned], LARGEST)
)
def test_scale_and_conditioning(student, reference, case):
    """Tells dependent from nearly dependent, at any scale."""
    assert_agrees(student.select_columns(case.X), reference(case))
