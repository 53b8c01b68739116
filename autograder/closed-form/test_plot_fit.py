import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols.describe import make_case
from olsgrade.ols.problems import SMALL, regimes
from olsgrade.toolkit import assert_agrees


def observations(rng, m, low, high, scale=(1, 1), slope=1, repeats=False):
    """Never sorted: the smallest and the largest x lie in the middle. The two lines differ from the best fit."""
    x = np.sort(rng.uniform(low, high, m).round(2))
    x[1:3] = x[1] if repeats else x[1:3]
    x = np.roll(x, m // 2)
    b_true = np.array([rng.uniform(0.3, 0.9), slope * rng.uniform(0.1, 0.2)]).round(3)
    b = (b_true * [rng.uniform(1.2, 1.5), rng.uniform(0.8, 0.95)]).round(4)
    y = (b_true[0] + b_true[1] * x + rng.permutation(np.linspace(-0.5, 0.5, m))).round(2)
    units = np.array([scale[1], scale[1] / scale[0]])
    return make_case({"x": x * scale[0], "y": y * scale[1], "b": b * units, "b_true": b_true * units})


# A plot is slow to draw, so the four checks share these.
PLOTS = (
    regimes(observations, m=2, low=0.1, high=0.9, scale=(1, 1e-6))
    | regimes(observations, m=5, low=-30, high=-5, scale=SMALL, repeats=True)
    | regimes(observations, m=60, low=-0.4, high=0.6, scale=(1e5, 1e6), slope=-1)
    | regimes(observations, m=12, low=3, high=25)
)


@pytest.mark.points(1, cases=1)
@given(case=PLOTS)
def test_points(student, reference, case):
    """Shows every observation as a point."""
    assert_agrees(student.plot_fit(case.x, case.y, case.b, case.b_true), reference(case).points)


@pytest.mark.points(1, cases=1)
@given(case=PLOTS)
def test_lines(student, reference, case):
    """Draws the fitted and the true line over the whole range of x."""
    assert_agrees(student.plot_fit(case.x, case.y, case.b, case.b_true), reference(case).lines)


@pytest.mark.points(1, cases=1)
@given(case=PLOTS)
def test_labels(student, reference, case):
    """Labels both axes and has a legend."""
    assert_agrees(student.plot_fit(case.x, case.y, case.b, case.b_true), reference(case).labels)


@pytest.mark.points(1, cases=1)
@given(case=PLOTS)
def test_figure(student, reference, case):
    """Returns the Axes of a new figure."""
    assert_agrees(student.plot_fit(case.x, case.y, case.b, case.b_true), reference(case).figure)
