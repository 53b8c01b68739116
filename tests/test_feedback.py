import numpy as np
import pytest
from helpers import CLOSED_FORM, FULL, SOLUTION, after, notebook, result, scores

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


@pytest.mark.parametrize(
    "source", [OUTER, CLOSED_FORM.lesson.by_tag["gram"].source, ""], ids=["wrong", "blank", "emptied"]
)
def test_a_mistake_costs_once_through_a_chain_of_calls(grade, source):
    findings = grade(notebook(gram=source))
    assert scores(findings) == FULL | {"gram": 0}
    assert "relies on your `gram`" in result(findings, "fit_ols").explanation[0]


def test_a_function_that_is_wrong_in_itself_still_loses(grade):
    findings = grade(notebook(gram=OUTER, gram_inverse="def gram_inverse(X):\n    return 2 * np.linalg.inv(gram(X))"))
    assert scores(findings) == FULL | {"gram": 0, "gram_inverse": 0}
    assert "2 times the right one" in result(findings, "gram_inverse").explanation[0]


def test_a_stand_in_takes_a_plotting_grid_and_the_students_keywords(grade):
    plot = SOLUTION["plot_fit"].replace(
        "np.array([x.min(), x.max()])", "design_matrix(v=np.linspace(min(x), max(x), 500))[:, 1]"
    )
    findings = grade(notebook(design_matrix="def design_matrix(v):\n    return v", plot_fit=plot))
    assert scores(findings) == FULL | {"design_matrix": 0}


def test_answers_that_lean_on_each_other_cannot_all_earn(grade):
    findings = grade(notebook(gram="def gram(X):\n    return np.linalg.inv(gram_inverse(X))"))
    assert scores(findings) == FULL | {"gram": 0}


FORMULA = "return np.array([[A[1, 1], -A[0, 1]], [-A[1, 0], A[0, 0]]]) / np.linalg.det(A)"


@pytest.mark.parametrize(
    ("before", "body", "call"),
    [
        ("", "return np.linalg.inv(A)", "numpy.linalg.inv"),
        ("import numpy.linalg as la\nundo = la.pinv", "return undo(A)", "numpy.linalg.pinv"),
        ("from numpy.linalg import *", "return solve(A, np.eye(2))", "numpy.linalg.solve"),
        ("def h(lib, A):\n    return getattr(lib, 'in' + 'v')(A)", "return h(np.linalg, A)", "numpy.linalg.inv"),
        ("", f"if A is None: return np.linalg.lstsq(A)\n    {FORMULA}", "numpy.linalg.lstsq"),
        ("import scipy.linalg", "return scipy.linalg.inv(A)", "scipy.linalg.inv"),
    ],
)
def test_a_barred_call_costs_the_exercise(grade, before, body, call):
    findings = grade(notebook(after("setup", before), inverse_2x2=f"def inverse_2x2(A):\n    {body}"))
    assert scores(findings) == FULL | {"inverse_2x2": 0}
    assert f"`{call}`" in result(findings, "inverse_2x2").explanation[0]


@pytest.mark.parametrize(
    "source",
    [
        f"a = np.linalg.inv([[1]])\ndef inverse_2x2(A):\n    # np.linalg.inv\n    {FORMULA}\nnp.linalg.inv(a)",
        f"from numpy.linalg import inv\ndef inv(A):\n    {FORMULA}\ndef inverse_2x2(A):\n    return inv(A)",
        f"from numpy.linalg import inv\ndef inverse_2x2(A):\n    inv = {FORMULA[7:]}\n    return inv",
        f"class Own:\n    def solve(self, A):\n        {FORMULA}\no = Own()\ninverse_2x2 = lambda A: o.solve(A)",
        f"K = np.linalg.inv([[1]])[0, 0]\ndef inverse_2x2(A):\n    {FORMULA} * K\nprint(np.linalg.pinv([[1]], K))",
    ],
    ids=["scratch and comment", "own function", "own variable", "own method", "shared constant"],
)
def test_lookalikes_are_not_barred(grade, source):
    assert scores(grade(notebook(inverse_2x2=source))) == FULL
