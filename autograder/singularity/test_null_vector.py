import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    DEPENDENT,
    LARGE,
    LARGEST,
    NEARLY_WIDE,
    ONE_ROW,
    SMALL,
    SQUARE,
    TWO_COLUMNS,
    WIDE,
    X_SCALES,
    ZERO_COLUMN,
    at_unit_scale,
    designs,
)
from olsgrade.toolkit import assert_agrees


def faint_copy(rng, m, n):
    """The second column is a tiny multiple of the first, so v has a tiny entry that is not rounding."""
    return np.outer(rng.normal(size=m), [1, rng.uniform(3e-9, 6e-9)]), 1


@pytest.mark.points(1, cases=6)
@given(
    case=designs([*DEPENDENT, *ZERO_COLUMN])
    | designs([matrices.multiple, matrices.combination], [TWO_COLUMNS, SQUARE, LARGEST])
    | designs([matrices.low_rank, matrices.rank_one], [SQUARE, LARGEST])
)
def test_dependent_columns(student, reference, case):
    """Dependent columns, wherever they stand."""
    assert_agrees(student.null_vector(case.X), reference(case))


@pytest.mark.points(1, cases=4)
@given(
    case=designs(shape=[WIDE, NEARLY_WIDE, ONE_ROW])
    | designs([matrices.duplicate_first, matrices.rank_one, matrices.staircase, matrices.sparse, *ZERO_COLUMN], WIDE)
)
def test_wide(student, reference, case):
    """More columns than rows."""
    assert_agrees(student.null_vector(case.X), reference(case))


@pytest.mark.points(1, cases=6)
@given(
    case=designs(
        [matrices.early_combination, matrices.rounded_dependence, matrices.dependent_and_weak],
        scale=[(1, 1), *X_SCALES],
    )
    | designs(shape=WIDE, scale=X_SCALES)
    | designs(at_unit_scale(matrices.other_unit), scale=SMALL)
    | designs(faint_copy, TWO_COLUMNS)
    | designs([matrices.combination, matrices.dependent_and_weak], LARGEST, LARGE)
)
def test_scales(student, reference, case):
    """Any scale, and beside columns that are only nearly dependent."""
    assert_agrees(student.null_vector(case.X), reference(case))
