import numpy as np
import pytest
from helpers import FULL, notebook, result, scores

from olsgrade.feedback import shrink

OUTER = "def gram(X):\n    return X @ X.T"


def gram(body):
    return f"def gram(X):\n    G = np.einsum('ki,kj->ij', X, X)\n    {body}"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return np.inner(X, X)", "This is XXᵀ, which is m × m."),
        ("return G / 3", "1/3 times the right one"),
        ("print(G)", "returns None"),
        ("X *= 2; return G", "changes its argument X"),
        ("return G.round(6)", "rounded to 6 decimals"),
        ("return G.astype('f4')", "single precision"),
        ("return np.tril(G)", "Only the entries above the diagonal are wrong"),
        ("return G * (abs(G) > 1e-9)", "only when the data are very small"),
        ("return G + (len(X) < len(G))", "only when X has more columns than rows"),
        ("return G.squeeze()", "shape (), where an array of shape (1, 1)"),
        ("return G[99]", "Line 3: `return G[99]`"),
        ("return gram.__dict__.setdefault(str(X.shape), G)", "an earlier call"),
    ],
)
def test_the_mistake_is_named(grade, body, words):
    found = result(grade(notebook(gram=gram(body))), "gram")
    assert words in " ".join(found.explanation)
    assert found.score < found.max_score


def test_an_unknown_mistake_gets_no_name(grade):
    found = result(grade(notebook(gram=gram("return np.sin(G) + 0.3"))), "gram")
    assert found.mistake == ""
    assert found.example


def test_a_catalogued_mistake_is_never_given_anothers_name(grade, worker):
    named = 0
    for position in range(7):
        methods = {name: each.exercise.mistakes[position] for name, each in worker.suites.items() if name != "plot_fit"}
        findings = grade(notebook(**{name: method.as_answer(name) for name, method in methods.items()}))
        for name, method in methods.items():
            others = {each.hint for each in worker.suites[name].exercise.mistakes} - {method.hint}
            assert not others & set(result(findings, name).explanation)
            named += method.hint in result(findings, name).explanation
    assert named >= 44


def test_the_example_is_small_and_can_be_pasted(grade):
    example = result(grade(notebook(gram=OUTER)), "gram").example
    namespace = {"np": np}
    exec(f"{OUTER}\n{example.call}", namespace)
    X = namespace["X"]
    assert X.size <= 6
    assert np.array_equal(X, X.round())
    assert (eval(example.got), eval(example.expected)) == ((X @ X.T).tolist(), (X.T @ X).tolist())


def test_an_example_that_takes_ill_conditioning_says_so(grade):
    source = "def gram_inverse(X):\n    return np.linalg.pinv(X.T @ X, 1e-8)"
    assert (
        "the condition number of XᵀX is" in result(grade(notebook(gram_inverse=source)), "gram_inverse").example.remark
    )


def test_a_fault_in_shrinking_changes_no_mark(grade, monkeypatch):
    monkeypatch.setattr(shrink, "smallest_failure", lambda *_: 1 / 0)
    findings = grade(notebook(sse="def sse(X, y, b):\n    return -1"))
    assert scores(findings) == FULL | {"sse": 0}
    assert "could not write the feedback on sse" in findings.notes[0]


@pytest.mark.parametrize("body", ["return (X.T @ y)[:, None]", "c = X.T @ y; y[:] = 7; return c"])
def test_a_slip_costs_one_check(grade, body):
    assert scores(grade(notebook(moment_vector=f"def moment_vector(X, y):\n    {body}"))) == FULL | {"moment_vector": 2}
