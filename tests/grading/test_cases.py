import types

import msgspec
import numpy as np
import pandas as pd
import pytest
from helpers import CLOSED_FORM, save

from olsgrade.common.errors import UserError
from olsgrade.grading.case import Case, SuiteCases
from olsgrade.grading.catalogue import Method
from olsgrade.grading.diagnosis import non_attempts
from olsgrade.grading.execution import remote_function
from olsgrade.grading.expected import like
from olsgrade.grading.suites import sampling, suite, suite_run
from olsgrade.ols import exact, matrices, problems
from olsgrade.sandbox import wire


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


def test_the_last_round_of_drawing_counts(gram, monkeypatch):
    monkeypatch.setattr(sampling, "objection", lambda *_, **__: None)
    monkeypatch.setattr(sampling, "MAX_ROUNDS", 1)
    assert sampling.draw(gram, "a").exercises["gram"].cases


def test_a_regime_that_no_case_can_fill_is_an_error(gram):
    gram["gram"].exercise.sound(lambda X: X @ X.T)
    with pytest.raises(UserError, match=r"no fair case .* test_shapes"):
        sampling.draw(gram, "a")


def test_the_lectures_collinear_matrix_counts_as_collinear():
    X, rank = problems.matrix(np.random.default_rng(0), matrices.rounded_dependence, problems.TALL)
    assert exact.rank(X) == X.shape[1] == rank + 1


def written(tmp_path, decorators, arguments="x", body="assert_agrees(student.f(x), reference(x))", method="x"):
    """A suite of one check, with its recorded cases."""
    text = f"""
import pytest
from hypothesis import assume, example, given, strategies as st
from olsgrade.grading.case import Case
from olsgrade.grading.catalogue import Exercise
from olsgrade.grading.student import assert_agrees
exercise = Exercise()
@exercise.sound
def plain({method}):
    return x
@pytest.mark.points(1)
{decorators}
def test_it(student, reference, {arguments}):
    "It."
    {body}
"""
    loaded = suite.load_one(save(tmp_path / "test_f.py", text.encode()), tmp_path / "none/none.ipynb")
    saved = msgspec.json.encode(sampling.draw({"f": loaded}, "a").exercises["f"])
    return loaded, msgspec.json.decode(saved, type=SuiteCases)


def test_examples_are_graded_beside_the_random_cases(tmp_path):
    loaded, recorded = written(
        tmp_path, "@example(777)\n@given(st.integers(0, 99) | st.floats(-9, -1))\n@example(x=888)"
    )
    values = [case.x for case in recorded.cases]
    assert values[20:] == [777, 888]
    assert [value >= 0 for value in values[:20]] == [True] * 10 + [False] * 10
    assert len(set(values)) > 15
    assert not suite_run.passes(loaded, recorded, Method(lambda x: x * (x != 888)).caller())


def test_assume_throws_a_case_out(tmp_path):
    body = "assume(x % 2); assert_agrees(student.f(x), x)"
    assert {case.x % 2 for case in written(tmp_path, "@given(x=st.integers(0, 99))", body=body)[1].cases} == {1}


def test_an_argument_beside_the_case_joins_it(tmp_path):
    decorators = "@given(k=st.just([1, 2]), case=st.builds(Case.of, x=st.floats(1, 9)))"
    body = "assert_agrees(student.f(case.x, k), reference(case))"
    loaded, recorded = written(tmp_path, decorators, "case, k", body, method="x, k")
    assert [list(case.args) for case in recorded.cases] == [["x", "k"]] * 2
    assert suite_run.passes(loaded, recorded, Method(lambda x, k: x * (k == [1, 2])).caller())


def test_an_answer_to_plain_numbers_is_idle_only_if_it_is_constant(tmp_path):
    loaded, recorded = written(tmp_path, "@given(x=st.floats(1, 9))")
    for function, is_idle in ((lambda x: 2 * x, False), (lambda x: 1.5, True)):
        attempt = types.SimpleNamespace(suite_run=suite_run.run(loaded, recorded, Method(function).caller()))
        assert bool(non_attempts.idleness(attempt)) == is_idle


def test_a_stand_in_opens_no_file_but_the_data():
    ours = ("data/tips.csv",)
    assert all(remote_function._is_harmless(name, ours) for name in ("data/tips.csv", "./data/tips.csv", "ridge"))
    for name in ("../../autograder/a/test_f.py", "/etc/passwd", "~", ["..\\x"], {"path": "data/../../x"}):
        assert not remote_function._is_harmless(wire.pack_argument(name), ours)


@pytest.mark.parametrize("labels", [np.array(["a", "bc"]), np.array([["a"], ["b"]]), np.array(["a"], dtype=object)])
def test_an_array_of_labels_is_an_argument(labels):
    arrived = Case.of(y=labels).y
    assert (type(arrived), arrived.tolist()) == (np.ndarray, labels.tolist())


@pytest.mark.parametrize("right", [np.array(["a", "b"]), np.array([1.5, 2]), (1.5, 2)])
def test_a_series_will_do_for_a_vector(right):
    assert like(right).judge(wire.pack(pd.Series(right, index=[7, 3]))) is None
    assert like(right).judge(wire.pack(pd.Series(right[::-1]))) is not None
