"""A result that depends on earlier calls is one named fault, with an example that shows it."""

import numpy as np
import pytest
from helpers import FULL, keys, notebook, result, scores
from pasted import assert_example_is_true

from olsgrade.common.notebook_rules.model_classes import ModelFunction, failing_use

RIDGE = """class Ridge:
    centre = None
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        self.centre = X.mean(axis=0)
        self.spread, self.level = X.std(axis=0), y.mean()
        Z = (X - self.centre) / self.spread
        self.slopes = np.linalg.solve(Z.T @ Z + self.lam * np.eye(len(Z.T)), Z.T @ (y - self.level))
        return self
    def predict(self, X):
        return self.level + (X - self.centre) / self.spread @ self.slopes"""
MODELS = {
    "on the class": (RIDGE.replace("self.slopes", "Ridge.slopes"), "state.two-models"),
    "a setting on the class": (RIDGE.replace("self.lam", "Ridge.lam"), "state.two-models"),
    "in a global": (
        RIDGE.replace("self.slopes", "slopes").replace("(self, X, y):", "(self, X, y):\n        global slopes"),
        "state.two-models",
    ),
    "the first means": (
        RIDGE.replace("self.centre = X", "if self.centre is None: self.centre = X"),
        "state.second-fit",
    ),
    "a second fit that raises": (
        RIDGE.replace("return self\n", "self.fit = 1\n        return self\n"),
        "state.second-fit",
    ),
    "a predict that changes it": (
        RIDGE.replace("return self.level", "self.slopes /= self.spread\n        return self.level").replace(
            "/ self.spread @", "@"
        ),
        "state.predict-twice",
    ),
}
FUNCTIONS = {
    "a default": "def gram(X, rows=[]):\n    rows.extend(X.T @ X)\n    return rows",
    "a global": "total = 0\ndef sse(X, y, b):\n    global total\n    total += sum((y - X @ b) ** 2)\n    return total",
    "a cache that forgets an argument": (
        "seen = {}\ndef ridge(X, y, lam):\n    b = np.linalg.solve(X.T @ X + lam * np.eye(len(X.T)), X.T @ y)\n"
        "    return seen.setdefault((X.shape, X.tobytes(), y.tobytes()), b)"
    ),
}
ARGS = (0.5, np.array([[1.0, 10], [2, 50], [7, 20], [4, 30]]), np.array([3.0, 8, 4, 6]), np.array([[3.0, 40]]))


@pytest.mark.parametrize(
    ("source", "use"),
    [*MODELS.values(), *((source, "state.called-before") for source in FUNCTIONS.values())],
    ids=[*MODELS, *FUNCTIONS],
)
def test_state_is_one_named_fault_and_the_example_shows_it(alone, source, use):
    found = alone(source)
    assert (found.mistake.key, found.share, found.points_of_checks, found.checks) == ("pattern.stale", 2 / 3, 0, [])
    assert use in keys(found.explanation)
    assert_example_is_true([source], found)


@pytest.mark.parametrize(("source", "use"), [*MODELS.values(), (RIDGE, None)], ids=[*MODELS, "right"])
def test_the_self_checks_find_the_same_use(source, use):
    names = {"np": np}
    exec(source, names)
    failing = failing_use(names["Ridge"], ARGS, ModelFunction(names["Ridge"])(*ARGS))
    assert (failing and failing.key) == use


@pytest.mark.parametrize(
    "source",
    [
        RIDGE,
        RIDGE.replace("        self.centre = X", "        assert len(X) > 1\n        self.centre = X"),
        "calls = []\ndef gram(X):\n    calls.append(X)\n    return X.T @ X",
        "seen = {}\ndef gram(X):\n    return seen.setdefault((X.shape, X.tobytes()), X.T @ X)",
    ],
    ids=["a model", "a model that refuses one row", "a log", "a sound cache"],
)
def test_state_that_changes_no_result_costs_nothing(alone, source):
    assert alone(source).status == "right"


def test_state_does_not_hide_another_slip(alone):
    source = FUNCTIONS["a global"].replace("y - X", "y + X")
    found = alone(source)
    assert (found.share, found.text[slice(*found.highlight)]) == (0.5, "y + X @ b")
    assert_example_is_true([source], found)


def test_state_costs_once(grade):
    findings = grade(notebook(gram=FUNCTIONS["a default"]))
    assert scores(findings) == FULL | {"gram": 2}
    assert keys(result(findings, "fit_ols").explanation) == ["said.follow-through"]
