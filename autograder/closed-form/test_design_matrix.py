from functools import partial

import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.describe import make_case
from olsgrade.ols.problems import (
    EVERYDAY,
    ONE_COLUMN,
    ONE_ENTRY,
    TALL,
    ZERO_COLUMN,
    Shape,
    at_unit_scale,
    matrix,
    regimes,
)
from olsgrade.toolkit import assert_agrees


def features(rng, kind=matrices.well_conditioned, shape=TALL, scale=1, dtype=float, vector=False):
    x = matrix(rng, kind, shape, scale)[0].astype(dtype)
    return make_case({"x": x.ravel() if vector else x})


vectors = partial(regimes, features, vector=True)
tables = partial(regimes, features)
FEW, MOST = Shape((2, 4), (5, 7)), Shape((60, 60), (7, 7))


@pytest.mark.points(1)
@given(
    case=vectors(kind=at_unit_scale(matrices.well_conditioned), shape=[ONE_COLUMN, ONE_ENTRY], scale=[1, 1e-6, 1e6])
    | vectors(shape=ONE_COLUMN, kind=[matrices.sparse, matrices.intercept, matrices.constant_column])
)
def test_one_feature(student, reference, case):
    """One feature, given as a vector."""
    assert_agrees(student.design_matrix(case.x), reference(case))


@pytest.mark.points(1)
@given(
    case=tables(shape=[TALL, MOST, Shape((3, 3), (3, 3)), FEW, Shape((1, 1), (2, 7)), ONE_COLUMN, ONE_ENTRY])
    | tables(kind=matrices.unequal_units(8e4, 9.9e4), shape=MOST, scale=[1e-6, 1e6])
)
def test_several_features(student, reference, case):
    """A table of features, of any shape and scale."""
    assert_agrees(student.design_matrix(case.x), reference(case))


@pytest.mark.points(1)
@given(
    case=tables(kind=[*EVERYDAY, matrices.duplicate_first, *ZERO_COLUMN])
    | tables(kind=matrices.whole_numbers, shape=[TALL, FEW], scale=[1, 1e6], dtype=int)
    | vectors(kind=matrices.whole_numbers, shape=ONE_COLUMN, dtype=int)
)
def test_everyday_features(student, reference, case):
    """Integers, zeros, and features that are constant or repeat."""
    assert_agrees(student.design_matrix(case.x), reference(case))
