import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERY_SHAPE,
    EVERYDAY,
    SMALL,
    SQUARE,
    WIDE,
    ZERO_COLUMN,
    all_but_unrelated,
    all_zero,
    constant,
    corners,
    counts,
    regressions,
)
from olsgrade.toolkit import assert_agrees


@pytest.mark.points(1)
@given(case=regressions(shape=EVERY_SHAPE))
def test_shapes(student, reference, case):
    """Tall, square and wide matrices, down to one row or column."""
    assert_agrees(student.moment_vector(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions([*EVERYDAY, matrices.duplicate_first, *ZERO_COLUMN, matrices.zeros])
    | regressions([matrices.intercept, matrices.whole_numbers], y=[counts, constant, all_zero])
)
def test_everyday_data(student, reference, case):
    """Intercepts, dummies, whole numbers, zeros and dependent columns."""
    assert_agrees(student.moment_vector(case.X, case.y), reference(case))


@pytest.mark.points(1, cases=1)
@given(case=corners() | regressions(scale=SMALL, y=all_but_unrelated) | regressions(shape=[SQUARE, WIDE], scale=SMALL))
def test_scales(student, reference, case):
    """Very small and very large data."""
    assert_agrees(student.moment_vector(case.X, case.y), reference(case))
