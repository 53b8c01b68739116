"""One mistake costs once, and a bar costs only the answer that breaks it."""

import contextlib

import pytest
from helpers import CLOSED_FORM, FULL, SOLUTION, after, floors, notebook, parts, result, scores

from olsgrade.grading.engine.worker import Worker, WorkerSetup
from olsgrade.grading.notebook.cells import Cell
from olsgrade.sandbox.confinement import isolation

OUTER = "def gram(X):\n    return X @ X.T"


def losing(findings):
    return {name for name, score in scores(findings).items() if score != FULL[name]}


@pytest.mark.parametrize(
    ("helper", "use"),
    [
        ("def gram(X, verbose=False):\n    return X @ X.T", "np.linalg.inv(gram(X, verbose=False))"),
        ("def gram(M, log=None):\n    return M", "np.linalg.inv(gram(X, print))"),
        ("def gram(X):\n    return np.matrix(X * X)", "gram(X).I.A"),
        ("def gram(X):\n    return len(X), X.T @ X / 2", "np.linalg.inv(gram(X)[1])"),
        ("def gram(X):\n    return {'G': X.T @ X, 'm': 'rows'}", "np.linalg.inv(gram(X)['G'])"),
        (
            "def gram(X):\n    import collections\n    return collections.namedtuple('R', 'm G')(len(X), X.T @ X / 2)",
            "np.linalg.inv(gram(X).G)",
        ),
        ("def gram(X):\n    return (X * X).tolist()", "np.linalg.inv(gram(X) + [])"),
        ("def gram(X):\n    return np.mat(X * X)", "np.mat(gram(X)).I.A"),
    ],
)
def test_a_wrong_helpers_habits_cost_nothing_more(grade, helper, use):
    findings = grade(notebook(gram=helper, gram_inverse=f"def gram_inverse(X):\n    return {use}"))
    assert losing(findings) == {"gram"}


@pytest.mark.parametrize(
    "answers",
    [
        {
            "gram": "def gram(X):\n    global T\n    T = np.transpose\n    return T(X) @ X",
            "moment_vector": "def moment_vector(X, y):\n    return T(X) @ y",
        },
        {"gram_inverse": "def gram_inverse(X):\n    return np.linalg.lstsq(X.T @ X, np.eye(len(X.T)))[0]"},
        {
            "fit_ols": "class M:\n    def fit(self, X, y):\n        return gram_inverse(X) @ (y @ X)\n"
            "    def compare(self, X, y):\n        return np.linalg.lstsq(X, y)[0]\n"
            "def fit_ols(X, y):\n    return M().fit(X, y)"
        },
    ],
    ids=["a global that an earlier answer sets", "a call in an earlier answer", "a method that nothing calls"],
)
def test_a_right_answer_does_not_pay_for_its_neighbour(grade, answers):
    assert scores(grade(notebook(**answers))) == FULL


def test_an_own_exception_is_not_numpys_by_its_name():
    source = (
        "class LinAlgError({}): pass\ndef safe_fit(X, y):\n    if np.linalg.matrix_rank(X) < len(X.T):\n"
        "        raise LinAlgError\n    return np.linalg.lstsq(X, y)[0]"
    )
    with contextlib.closing(
        Worker(WorkerSetup(CLOSED_FORM.course.assignment("singularity"), isolation.for_our_own()))
    ) as worker:
        worker.draw_cases("0")
        graded = (
            worker.engine.grade([Cell(1, "code", source.format(base), "safe_fit")])
            for base in ("Exception", "np.linalg.LinAlgError")
        )
        assert [result(findings, "safe_fit").status == "right" for findings in graded] == [False, True]


@pytest.mark.parametrize(
    "source", [OUTER, CLOSED_FORM.handout.by_tag["gram"].source, ""], ids=["wrong", "blank", "emptied"]
)
def test_a_mistake_costs_once_through_a_chain_of_calls(grade, source):
    findings = grade(notebook(gram=source))
    assert floors(findings) == FULL | {"gram": 0}
    assert parts(result(findings, "fit_ols").explanation)[:2] == ["said.follow-through", "`gram`"]


def test_a_function_that_is_wrong_in_itself_still_loses(grade):
    findings = grade(notebook(gram=OUTER, gram_inverse="def gram_inverse(X):\n    return 2 * np.linalg.inv(gram(X))"))
    assert floors(findings) == FULL | {"gram": 0, "gram_inverse": 0}
    assert parts(result(findings, "gram_inverse").explanation[0]) == ["pattern.factor", "2"]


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
        (
            "ways = {'odd': lambda A: np.linalg.lstsq(A)}",
            f"if A is None: return ways['odd'](A)\n    {FORMULA}",
            "numpy.linalg.lstsq",
        ),
        ("", "return np.matrix(A).I", "numpy.linalg.inv"),
        ("", "return np.linalg.matrix_power(A, -1)", "numpy.linalg.inv"),
        ("import scipy.linalg as s", "return s.lu_solve(s.lu_factor(A), np.eye(2))", "scipy.linalg.lu_solve"),
        ("import scipy.linalg", "return scipy.linalg.inv(A)", "scipy.linalg.inv"),
    ],
)
def test_a_barred_call_costs_the_exercise(grade, before, body, call):
    findings = grade(notebook(after("setup", before), inverse_2x2=f"def inverse_2x2(A):\n    {body}"))
    assert scores(findings) == FULL | {"inverse_2x2": 0}
    assert call in parts(result(findings, "inverse_2x2").explanation[0])


@pytest.mark.parametrize(
    "source",
    [
        f"a = np.linalg.inv([[1]])\ndef inverse_2x2(A):\n    # np.linalg.inv\n    {FORMULA}\nnp.linalg.inv(a)",
        f"from numpy.linalg import inv\ndef inv(A):\n    {FORMULA}\ndef inverse_2x2(A):\n    return inv(A)",
        f"from numpy.linalg import inv\ndef inverse_2x2(A):\n    inv = {FORMULA[7:]}\n    return inv",
        f"class Own:\n    def solve(self, A):\n        {FORMULA}\no = Own()\ninverse_2x2 = lambda A: o.solve(A)",
        f"K = np.linalg.inv([[1]])[0, 0]\ndef inverse_2x2(A):\n    {FORMULA} * K\nprint(np.linalg.pinv([[1]], K))",
        f"for make in (np.eye,):\n    K = np.linalg.inv(make(1))[0, 0]\ndef inverse_2x2(A):\n    {FORMULA} * K",
    ],
    ids=["scratch and comment", "own function", "own variable", "own method", "shared constant", "constant in a loop"],
)
def test_lookalikes_are_not_barred(grade, source):
    assert scores(grade(notebook(inverse_2x2=source))) == FULL
