from functools import partial

import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.describe import make_case
from olsgrade.ols.problems import (
    LARGE,
    LARGEST,
    SCALES,
    SMALL,
    SQUARE,
    TALL,
    Shape,
    at_unit_scale,
    exact_fit,
    regimes,
    regressions,
    unrelated,
)
from olsgrade.ols.units import indicators, measured
from olsgrade.toolkit import assert_agrees

THREE_ROWS = Shape((3, 3), (1, 2))
THREE_BY_ONE = Shape((3, 3), (1, 1))
FOUR_BY_TWO = Shape((4, 4), (2, 2))
THREE_WIDE = Shape((3, 3), (4, 8))
FEW_ROWS = Shape((5, 10), (2, 4))
ONE_FEATURE = Shape((4, 12), (1, 1))
LONG_FEATURE = Shape((60, 60), (1, 1))
WIDE = Shape((3, 5), (6, 8))


def with_noise(share):
    def target(rng, X):
        signal = exact_fit(rng, X)
        return signal + rng.normal(size=len(X)) * share * np.sqrt(np.mean(signal**2))

    return target


def in_a_valley(signal):
    """A nearly exact fit, whose best penalty is small and not the least. The slightest change to the fit moves it."""

    def target(rng, X):
        def depth(y):
            errors = curve(rng, X, y)[1]
            return errors[0] / errors.min()

        return max((signal(rng, X) + rng.normal(0, 1e-3, len(X)) for _ in range(12)), key=depth)

    return target


def strongest_direction(rng, X):
    return np.linalg.svd(X).U[:, 0] * np.sqrt(len(X))


def first_alone(rng, X):
    """Without the first row, the fit is zero."""
    return np.eye(len(X))[0]


def curve(rng, X, y):
    """Penalties over all the range that the task allows, and their leave-one-out SSE."""
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    lams = np.geomspace(1.1e-4, 90, 400) * rng.uniform(0.95, 1.05) * s[0] ** 2
    shrink = s[:, None] ** 2 / (s[:, None] ** 2 + lams)
    return lams, np.sum(((y[:, None] - U @ (shrink * (y @ U)[:, None])) / (1 - U**2 @ shrink)) ** 2, axis=0)


def close_race(rng, X, y):
    """The winner is just over 1% ahead of a rival on the far side of the valley, so a slightly wrong SSE shows."""
    lams, errors = curve(rng, X, y)
    rim = min(errors[0], errors[-1]) / 1.015
    winner = rng.choice(np.flatnonzero(errors <= max(rim, errors.min())))
    behind = np.flatnonzero(errors >= 1.011 * errors[winner])
    rivals = [*behind[behind < winner][-1:], *behind[behind > winner][:1]]
    others = rng.permutation(behind)[: rng.integers(1, 3)]
    return rng.permutation(lams[np.unique([winner, *rivals, *others])])


def rising(rng, X, y):
    return np.sort(close_race(rng, X, y))


def falling(rng, X, y):
    return rising(rng, X, y)[::-1].copy()


def powers_of_ten(rng, X, y):
    return 10.0 ** (np.ceil(np.log10(np.linalg.norm(X, 2) ** 2)) + np.arange(-4, 2))


def only_one(rng, X, y):
    return powers_of_ten(rng, X, y)[2:3]


def at_an_end(end):
    """The winner is the first or the last of the candidates."""

    def lams(rng, X, y):
        candidates, errors = curve(rng, X, y)
        order = np.argsort(errors)[::133]
        return candidates[order if end == "first" else order[::-1]]

    return lams


def pair(first, second):
    """Two penalties, as multiples of the squared norm. Let the second win, because a tie goes to the first."""
    return lambda rng, X, y: np.array([first, second]) * rng.uniform(0.95, 1.05) * np.linalg.norm(X, 2) ** 2


def exact_at_unit_scale(rng, X):
    y = exact_fit(rng, X)
    return y / np.sqrt(np.mean(y**2))


# X, y, two penalties and the scale. Some fixed thresholds turn such a race, and hardly any drawn one.
RACES = [
    ([[-0.73, 0, 0], [2.1, 0.009, -0.017], [0.91, 0, -1.8]], [-1.5861, 4.5683, 2.8958], [9.61e-4, 7.32e-4], SMALL),
    (
        [[0.045, 0.001], [-0.032, -0.001], [0, 1.2], [0, -2.1]],
        [0.0089, -0.0087, 1.2975, -2.2573],
        [0.0109, 0.00156],
        (1e6, 1e-6),
    ),
    ([[0.63], [-0.028], [-1.7]], [0.2452, -0.011, -0.6607], [8.04e-4, 7.77e-4], (1e-6, 1)),
    ([[-0.015], [0], [-1.2]], [-0.0342, 0.0003, -1.3895], [1.74e-4, 2.71e-4], (1e6, 1)),
    ([[0.014], [0.17], [0.99]], [0.02, 0.3011, 1.7398], [1.78e-4, 1.85e-4], (1e6, 1e-6)),
    ([[-0.001, 0.73], [-0.6, -2.7], [0.001, 1.3]], [-1.188, 4.322, -2.1226], [0.0255, 0.00197], SMALL),
    ([[0.001], [0], [-2.1]], [-0.001, 0, -0.4958], [6.69e-4, 417], (1e-6, 1e6)),
]


def race(rng, numbers):
    """The seed moves y a little, since feedback never shows a case that is marked."""
    X, y, lams, (x_scale, y_scale) = map(np.array, numbers)
    return make_case({"X": X * x_scale, "y": y * y_scale * rng.uniform(1, 1.0001), "lams": lams * x_scale**2})


def heavy_first_row(rng, m, n):
    return rng.uniform(0.2, 0.3, (m, n)) + 1.4 * np.eye(m, n), 1


def with_zero_row(rng, m, n):
    return np.r_[np.zeros((1, n)), STURDY(rng, m - 1, n)[0]], n


ROUND, UNEQUAL = at_unit_scale(matrices.orthogonal), at_unit_scale(matrices.unequal_units(20, 30))
STURDY = at_unit_scale(matrices.spread(2, 3))
FEATURES = measured(matrices.well_conditioned, 1)
EXACT_VALLEY = in_a_valley(exact_at_unit_scale)
exact_fits = partial(regressions, y=exact_at_unit_scale, lams=pair(1.54e-4, 1.5e-4))
# Most answers fit once for each row and each penalty, so few rows keep grading quick.
problems = partial(regressions, kind=FEATURES, shape=FEW_ROWS, y=with_noise(0.7), lams=close_race)
delicate = partial(problems, shape=FOUR_BY_TWO, y=EXACT_VALLEY)


@pytest.mark.points(1, cases=3)
@given(case=problems(shape=[TALL, FEW_ROWS], lams=[rising, close_race]) | problems(shape=LARGEST, lams=rising))
def test_close_races(student, reference, case):
    """Finds the smallest leave-one-out SSE, also when another comes close."""
    assert_agrees(student.choose_lambda(case.X, case.y, case.lams), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(lams=[falling, powers_of_ten, only_one, at_an_end("first"), at_an_end("last")])
    | problems(y=[with_noise(0.02), with_noise(5)], lams=powers_of_ten)
)
def test_candidates(student, reference, case):
    """Candidates in any order, with the best at either end."""
    assert_agrees(student.choose_lambda(case.X, case.y, case.lams), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(shape=[THREE_ROWS, ONE_FEATURE, SQUARE, WIDE])
    | problems(kind=[matrices.duplicate_first, matrices.positive, matrices.whole_numbers, indicators])
)
def test_shapes(student, reference, case):
    """Three rows, wide matrices and dependent columns."""
    assert_agrees(student.choose_lambda(case.X, case.y, case.lams), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(shape=[THREE_ROWS, FEW_ROWS], scale=SCALES)
    | problems(shape=ONE_FEATURE, scale=SMALL, y=with_noise(1e-3))
    | problems(kind=measured(matrices.spread(2, 4), 1, ratio=1e4))
    | exact_fits([ROUND, UNEQUAL, at_unit_scale(matrices.rank_one)], FEW_ROWS, SMALL)
    | exact_fits(ROUND, THREE_BY_ONE, SCALES)
    | exact_fits(with_zero_row, FOUR_BY_TWO)
    | delicate(kind=[STURDY, with_zero_row], scale=SCALES)
    | delicate(kind=[STURDY, with_zero_row], scale=SMALL, y=[EXACT_VALLEY, in_a_valley(strongest_direction)])
    | regressions(matrices.spread(1.3, 1.4), THREE_WIDE, SMALL, first_alone, lams=pair(1.1e-4, 1))
    | regressions(heavy_first_row, THREE_BY_ONE, [SMALL, (1e6, 1e-6)], first_alone, lams=pair(2e-4, 1))
    | exact_fits(at_unit_scale(matrices.rank_one), Shape((16, 16), (8, 8)), LARGE, lams=pair(90, 50))
    | exact_fits(ROUND, LONG_FEATURE, (1e6, 1e-6), lams=pair(90, 40))
    | regressions([ROUND, UNEQUAL], FEW_ROWS, SMALL, unrelated, lams=pair(2e-4, 1))
    | regimes(race, numbers=RACES)
)
def test_scales(student, reference, case):
    """Uses the data as they are, at any scale and in any units."""
    assert_agrees(student.choose_lambda(case.X, case.y, case.lams), reference(case))
