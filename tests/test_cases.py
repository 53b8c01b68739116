import msgspec
import numpy as np
import pytest
from helpers import CLOSED_FORM

from olsgrade.errors import UserError
from olsgrade.grading import sampling, suite
from olsgrade.ols import exact, matrices, problems


def drawn(suites, seed, saved=None):
    return msgspec.json.encode(sampling.draw(suites, seed, saved).exercises)


@pytest.fixture
def gram():
    return {"gram": suite.load(CLOSED_FORM)["gram"]}


def test_a_seed_decides_the_cases(gram):
    assert drawn(gram, "a") == drawn(gram, "a") != drawn(gram, "b")


def test_no_large_case_is_the_same_under_two_seeds(gram):
    first, second = (
        {
            case.args["X"]
            for case in sampling.draw(gram, seed).exercises["gram"].cases
            if case.X.size > 9 and case.X.any()
        }
        for seed in "ab"
    )
    assert len(first) > 30
    assert not first & second


def test_saved_cases_outlive_the_generator(gram):
    assert drawn(gram, "b", sampling.draw(gram, "a")) == drawn(gram, "a")


@pytest.mark.parametrize("seed", "abc")
def test_every_regime_is_visited(gram, seed):
    Xs = [case.X for case in sampling.draw(gram, seed).exercises["gram"].cases]
    assert {np.sign(len(X) - X.shape[1]) for X in Xs} == {-1, 0, 1}
    assert {(1, 1), (60, 8)} <= {X.shape for X in Xs}
    assert any(0 < np.abs(X).max() < 1e-5 for X in Xs)
    assert any(np.abs(X).max() > 1e5 for X in Xs)
    assert any(X.any() and 1e4 < np.linalg.cond(X) < 1e5 for X in Xs)


def test_a_case_that_fails_a_sound_method_is_redrawn(gram):
    gram["gram"].exercise.sound(lambda X: X.T @ X * (len(X) % 5 != 4))
    recorded = sampling.draw(gram, "a").exercises["gram"]
    assert recorded.redrawn
    assert all(len(case.X) % 5 != 4 for case in recorded.cases if case.X.any())


def test_a_regime_that_no_case_can_fill_is_an_error(gram):
    gram["gram"].exercise.sound(lambda X: X @ X.T)
    with pytest.raises(UserError, match=r"no fair case .* test_shapes"):
        sampling.draw(gram, "a")


def test_the_lectures_collinear_matrix_counts_as_collinear():
    X, rank = problems.matrix(np.random.default_rng(0), matrices.rounded_dependence, problems.TALL)
    assert exact.rank(X) == X.shape[1] == rank + 1
