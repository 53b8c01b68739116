"""No fixed threshold that makes an answer wrong earns full marks."""

import numpy as np
import pytest
from mutants import WITH_CODE, allowed_inputs, cases_of, compiled, suite_of, survivors

from olsgrade.authoring.validation import thresholds
from olsgrade.grading.suites import suite_run

ROUNDED_HATS = """
def choose_lambda(X, y, lams):
    hats = [np.round(X @ np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T, 6) for lam in lams]
    return np.argmin([np.sum(((y - H @ y) / (1 - np.diag(H))) ** 2) for H in hats])
"""
EARLY_STOP = """
def gradient_descent(X, y, rate, steps):
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        g = 2 * X.T @ (X @ b - y)
        if np.linalg.norm(g) < 1e-12:
            break
        b = b - rate * g
    return b
"""


@pytest.mark.parametrize("name", WITH_CODE)
def test_every_wrong_mutant_loses_a_point(name):
    wrong, found = survivors(name, allowed_inputs(name, 75), seeds="abc")
    assert wrong
    assert found == []


@pytest.mark.parametrize("seed", "abcdef")
def test_a_descent_that_stops_at_a_small_gradient_loses_a_point(seed):
    name = "gradient_descent"
    assert not suite_run.passes(suite_of(name), cases_of(name, seed), compiled(name, EARLY_STOP).caller())


def test_an_authors_own_threshold_is_left_alone():
    source = "def f(x):\n    THRESHOLD = 3\n    return x / THRESHOLD"
    mutants = [mutant for ladder in thresholds.ladders(source) for mutant in ladder]
    assert mutants and all("THRESHOLD = " in mutant.source for mutant in mutants)


def test_most_mutants_are_right_on_ordinary_data():
    X, y = np.array([[1.0, 2.0], [3.0, 5.0], [4.0, 1.0]]), np.array([1.0, 2.0, 4.0])
    right = compiled("gradient_descent", EARLY_STOP).function(X, y, 0.01, 5)
    mutants = [mutant for ladder in thresholds.ladders(EARLY_STOP) for mutant in ladder]
    assert "if np.linalg.norm(b - previous_b) < 1e-8: break" in {mutant.change for mutant in mutants}
    results = [compiled("gradient_descent", mutant.source).function(X, y, 0.01, 5) for mutant in mutants]
    assert np.mean([np.allclose(result, right, atol=1e-4) for result in results]) > 0.9


def test_an_answer_that_loses_only_a_written_out_race_gets_a_failing_call(alone):
    result = alone(ROUNDED_HATS)
    assert result.score < result.max_score
    assert result.example
