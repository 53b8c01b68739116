import numpy as np
import pytest
from helpers import FULL, keys, notebook, parts, result, scores
from pasted import assert_example_is_true

from olsgrade.grading.diagnosis.edits import all_edits
from olsgrade.grading.feedback import explain
from olsgrade.grading.notebook.cells import Cell

OUTER = "def gram(X):\n    return X @ X.T"


def gram(body):
    return f"def gram(X):\n    G = np.einsum('ki,kj->ij', X, X)\n    {body}"


@pytest.fixture
def on(alone):
    def said(source):
        found = alone(source)
        return [found.mistake.key, *parts(found.explanation)]

    return said


@pytest.mark.parametrize(
    ("body", "part"),
    [
        ("return np.inner(X, X)", "wrong_order"),
        ("return G / 3", "1/3"),
        ("print(G)", "ask.no-return"),
        ("X *= 2; return G", "form.changed"),
        ("return G.round(6)", "G.round(6)"),
        ("return G.astype('f4')", "pattern.single-precision"),
        ("return np.tril(G)", "lower_triangle"),
        ("return G * (abs(G) > 1e-9)", "ask.threshold"),
        ("return G if len(X) >= len(G) else np.sin(X.T) @ X", "said.one-edit"),
        ("return G.squeeze()", "form.lost-axis"),
        ("return G[99]", "return G[99]"),
        ("return gram.__dict__.setdefault(str(X.shape), G)", "pattern.stale"),
    ],
)
def test_the_mistake_or_its_place_is_named(on, body, part):
    assert part in on(gram(body))


def test_the_place_is_marked_in_the_listing(alone):
    found = alone("def sse(X, y, b):\n    é = y + X @ b\n    return é @ é")
    assert found.text[slice(*found.highlight)] == "y + X @ b"


def test_an_unknown_mistake_says_so(alone):
    found = alone("def gram(X):\n    return np.sin(X.T) @ np.cos(X) + 0.3")
    assert keys(found.explanation) == ["said.no-cause"]
    assert found.example and not found.highlight


def test_a_catalogued_mistake_is_never_given_anothers_name(alone, worker):
    named = tried = 0
    for name in FULL.keys() - {"plot_fit"}:
        mistakes = worker.suites[name].exercise.mistakes
        for method in mistakes:
            said = set(alone(method.as_answer(name)).mistake.key.split("+"))
            assert not said & {mistake.name for mistake in mistakes if mistake is not method}
            named, tried = named + (method.name in said), tried + 1
    assert named >= 0.9 * tried


@pytest.mark.parametrize(
    "source",
    [
        "def moment_vector(X, y):\n    return (X.T @ y)[:, None] * (1 + (len(X) > 20))",
        "def moment_vector(X, y):\n    c = X.T @ y\n    y[:] = 7\n    return c * (1 + (len(X) > 20))",
    ],
)
def test_a_form_is_not_called_the_only_fault_where_there_is_another(on, source):
    assert "said.otherwise-right" not in on(source)


def test_a_wrong_shape_is_not_called_a_spare_axis(on):
    assert "form.spare-axis" not in on("def moment_vector(X, y):\n    return np.outer(X.T @ y, np.sin(y))")


def test_an_answer_that_refuses_some_inputs_is_not_called_idle(alone):
    source = """def inverse_2x2(A):
    (a, b), (c, d) = A
    if a * d - b * c <= 0:
        raise ValueError
    return tuple(tuple(entry / (a * d - b * c) for entry in row) for row in ((d, -b), (-c, a)))"""
    assert alone(source).mistake.key == "habit.special-case"


def test_a_kind_of_input_is_blamed_only_if_fresh_cases_agree(on):
    source = "def gram(X):\n    return X.T @ np.where({}, np.sin(X) + np.cos(X), X) * (1 + ({}))"
    wide, by_chance = "len(X) < len(X.T)", "len(X) < len(X.T) or X.shape == (3, 2) and abs(X).max() <= 3"
    assert "trait.wide" in on(source.format(wide, wide))
    assert "said.only-when" not in on(source.format(by_chance, by_chance))


def test_numbers_that_differ_are_not_shown_alike(alone):
    example = alone("def sse(X, y, b):\n    return np.sum((y - X @ b) ** 2) * (1 + 2**-30)").example
    assert example.got != example.expected


def test_a_change_in_the_last_digit_shows_when_the_call_is_pasted(alone):
    source = "def gram(X):\n    G = X.T @ X\n    X += 0.1\n    X -= 0.1\n    return G"
    *call, last = alone(source).example.call.split("\n")
    before, after = {"np": np}, {"np": np}
    exec("\n".join(call[:-1]), before)
    exec("\n".join([source, *call]), after)
    assert str(eval(last, before)) != str(eval(last, after))


def test_a_size_is_not_turned_into_zero():
    assert not any("(m, (0))" in edit.source for edit in all_edits.edits("def f(m):\n    return np.ones((m, 1))"))


def test_the_example_is_small_and_can_be_pasted(alone):
    example = alone(OUTER).example
    namespace = {"np": np}
    exec(f"{OUTER}\n{example.call}", namespace)
    X = namespace["X"]
    assert X.size <= 6
    assert np.array_equal(X, X.round())
    assert (eval(example.got), eval(example.expected)) == ((X @ X.T).tolist(), (X.T @ X).tolist())


def test_the_example_sets_no_global_that_the_answer_reads(alone):
    source = "def moment_vector(X, target):\n    return X.T @ y"
    found = alone(source)
    assert found.example.call.endswith("moment_vector(X, my_y)")
    assert_example_is_true([source], found)


@pytest.mark.parametrize(
    "helpers",
    [
        {"gram": "np.matrix(X.T @ X)[None]", "moment_vector": "(X.T @ y)[:, None]"},
        {"gram": "X.T @ X, len(X)", "moment_vector": "(X.T @ y)[None, :]"},
        {"gram": "X.T @ X / len(X)", "moment_vector": "X.T @ y"},
    ],
)
def test_earlier_mistakes_move_no_share_and_show_in_the_example(worker, helpers):
    sources = {
        "gram": f"def gram(X):\n    return {helpers['gram']}",
        "moment_vector": f"def moment_vector(X, y):\n    return {helpers['moment_vector']}",
        "fit_ols": "def fit_ols(X, y):\n    return -np.linalg.inv(gram(X)) @ moment_vector(X, y)",
    }
    cells = [Cell(number, "code", source, name) for number, (name, source) in enumerate(sources.items(), 1)]
    found = worker.engine.grade(cells).by_name["fit_ols"]
    assert found.score == 2.5
    assert "said.own-earlier-answers" in keys(found.explanation)
    assert_example_is_true(sources.values(), found)


def test_a_threshold_is_not_blamed_on_the_scale_of_an_argument(on):
    said = on("def gram_rank(X):\n    s = np.linalg.svd(X)[1]\n    return len(s) - np.isclose(s, 0 * s).sum()")
    assert "ask.step" not in said


def test_no_example_is_a_case_that_marks_come_from(worker):
    marked = {tuple(case.args.values()) for case in worker.engine.case_set.exercises["gram"].cases}
    shown = {tuple(case.args.values()) for case in worker.engine.examples["gram"].all()}
    assert shown and not shown & marked


def test_an_example_that_takes_ill_conditioning_says_so(alone):
    example = alone("def gram_inverse(X):\n    return np.linalg.pinv(X.T @ X, 1e-8)").example
    assert example.remark.key == "remark.nearly-dependent"


def test_a_fault_in_the_feedback_changes_no_mark(grade, monkeypatch):
    wrong = notebook(sse="def sse(X, y, b):\n    return np.mean((y - X @ b) ** 2)")
    monkeypatch.setattr(explain, "explain", lambda *_: 1 / 0)
    findings = grade(wrong)
    assert scores(findings) == FULL | {"sse": 1.5}
    assert parts(findings.notes)[:2] == ["note.no-feedback", "sse"]
    assert result(findings, "sse").reason
