from functools import partial

import pytest
from hypothesis import given
from numpy.linalg import norm

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERY_SHAPE,
    EVERYDAY,
    ONE_ENTRY,
    SMALL,
    TALL,
    TWO_BY_TWO,
    WIDE,
    all_but_unrelated,
    all_zero,
    at_unit_scale,
    constant,
    corners,
    counts,
    exact_fit,
    noisy,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def step_size(share):
    """A rate of about this share of 1/‖X‖₂², above which the descent diverges."""
    return lambda rng, X, y: share * rng.uniform(0.95, 1) / norm(X, 2) ** 2


problems = partial(regressions, rate=step_size(0.4), steps=5)


@pytest.mark.points(1)
@given(case=problems(shape=[TALL, WIDE], steps=[0, 1, 2]))
def test_first_steps(student, reference, case):
    """No step, one step and two."""
    assert_agrees(student.gradient_descent(case.X, case.y, case.rate, case.steps), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(shape=EVERY_SHAPE)
    | problems([*EVERYDAY, matrices.duplicate_first, matrices.zero_column_later])
    | problems(y=[counts, constant, all_zero])
)
def test_any_data(student, reference, case):
    """Any shape and rank, and everyday data."""
    assert_agrees(student.gradient_descent(case.X, case.y, case.rate, case.steps), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(
        [matrices.spread(2, 3), matrices.correlated],
        rate=[step_size(0.95), step_size(0.3), step_size(0.001)],
        steps=[37, 200],
    )
    | problems(matrices.one_small(300, 1e3), y=[noisy, exact_fit], steps=200)
)
def test_many_steps(student, reference, case):
    """Takes exactly the steps asked for, at the rate asked for."""
    assert_agrees(student.gradient_descent(case.X, case.y, case.rate, case.steps), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=corners(problems, steps=200)
    | corners(scale=(1e6, 1e-6), rate=step_size(0.001), steps=2)
    | problems(at_unit_scale(matrices.orthogonal), ONE_ENTRY, SMALL, exact_fit, rate=step_size(1e-10), steps=2)
    | problems(scale=SMALL, y=all_but_unrelated)
    | problems(at_unit_scale(matrices.orthogonal), [ONE_ENTRY, TWO_BY_TWO], (1e-6, 1e6), rate=step_size(0.95), steps=1)
)
def test_scales(student, reference, case):
    """Very small and very large data."""
    assert_agrees(student.gradient_descent(case.X, case.y, case.rate, case.steps), reference(case))
