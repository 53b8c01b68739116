import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERYDAY,
    LARGEST,
    NEARLY_SQUARE,
    ONE_COLUMN,
    ONE_ENTRY,
    SCALES,
    SMALL,
    SQUARE,
    STRUCTURED,
    TALL,
    TWO_BY_TWO,
    TWO_COLUMNS,
    X_SCALES,
    all_but_unrelated,
    all_zero,
    constant,
    corners,
    counts,
    exact_fit,
    noisy,
    regressions,
)
from olsgrade.toolkit import assert_agrees


@pytest.mark.points(1)
@given(case=regressions(shape=[TALL, LARGEST, TWO_COLUMNS], y=[noisy, exact_fit]))
def test_well_conditioned(student, reference, case):
    """Well-conditioned data, with and without noise."""
    assert_agrees(student.fit_ols(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions(EVERYDAY)
    | regressions([matrices.intercept, matrices.intercept_last, matrices.constant_column], TWO_COLUMNS)
    | regressions(matrices.whole_numbers, y=[counts, constant, all_zero])
)
def test_everyday_data(student, reference, case):
    """Intercepts, dummies, whole numbers and zeros."""
    assert_agrees(student.fit_ols(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions(shape=[SQUARE, NEARLY_SQUARE, TWO_BY_TWO, ONE_COLUMN, ONE_ENTRY]) | regressions(STRUCTURED, SQUARE)
)
def test_few_rows_or_columns(student, reference, case):
    """One column, and barely enough rows."""
    assert_agrees(student.fit_ols(case.X, case.y), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=corners()
    | regressions(matrices.all_but_orthogonal, scale=SMALL, y=[exact_fit, all_but_unrelated])
    | regressions(shape=TWO_COLUMNS, scale=SCALES)
    | regressions(shape=SQUARE, scale=SMALL)
)
def test_scales(student, reference, case):
    """Very small and very large data."""
    assert_agrees(student.fit_ols(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions([matrices.ill_conditioned, matrices.worst_conditioned], [TALL, TWO_COLUMNS])
    | regressions([matrices.correlated, matrices.unequal_units(1e4, 9e4)])
    | regressions(matrices.worst_conditioned, scale=X_SCALES)
    | regressions(matrices.many_small, LARGEST)
)
def test_ill_conditioned(student, reference, case):
    """Columns that are nearly dependent."""
    assert_agrees(student.fit_ols(case.X, case.y), reference(case))
