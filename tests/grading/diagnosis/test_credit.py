"""The share of the points that a wrong answer keeps, in all three assignments."""

import json
import re

import pytest
from helpers import ROOT, parts, result

from olsgrade.grading.course import Course
from olsgrade.grading.findings import points_for
from olsgrade.grading.notebook.cells import Cell
from olsgrade.teaching.reports import score_reasons

DESCENT = """def gradient_descent(X, y, rate, steps):
    b = {start}
    for _ in range(steps):
        gradient = {gradient}
        {stop}
        b = b - rate * gradient
    return {result}"""


def descent(start="np.zeros(X.shape[1])", gradient="2 * X.T @ (X @ b - y)", stop="pass", result="b"):
    return DESCENT.format(start=start, gradient=gradient, stop=stop, result=result)


def answer(signature, *lines):
    return "\n    ".join([f"def {signature}:", *lines])


STOP = "if np.linalg.norm(gradient) < 1e-6: break"
RANDOM = "np.random.randn(X.shape[1])"
MEAN = "X.T @ (X @ b - y) / len(y)"
PCR = [
    "U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)",
    "slopes = (y @ U[:, :k] / s[:k]) @ Vt[:k]",
]
RAISING = "if np.linalg.matrix_rank(X) < X.shape[1]: raise "
SINGULAR = RAISING + "ValueError"
FIT = "return np.linalg.solve(X.T @ X, X.T @ y)"
COUNTLESS = answer("moment_vector(X, y)", "c, i = 0, 0", "while i < len(y):", "    c += X[i] * y[i]", "return c")
ALIASED = [
    "Z = X",
    "Z[i, j] += delta",
    "old, new = np.linalg.pinv(X) @ y, np.linalg.pinv(Z) @ y",
    "return np.linalg.norm(new - old) / np.linalg.norm(old)",
]
ANY_LINE = ["ax.plot([0, 1], label='a')", "ax.legend()", "return ax"]
CASES = {
    "a tuple with the loss": (descent(result="b, np.sum((y - X @ b) ** 2)"), 0.75, "form.several"),
    "a matrix": (answer("moment_vector(X, y)", "return np.matrix(X).T * np.matrix(y).T"), 0.75, "form.spare-axis"),
    "pieces": (answer("pcr(X, y, k)", *PCR, "return np.mean(y - X @ slopes), slopes"), 0.75, "form.pieces"),
    "another exception": (answer("safe_fit(X, y)", SINGULAR, FIT), 0.75, "form.other-exception"),
    "a missing colon": ("def gram(X)\n    return X.T @ X", 0.75, "said.typo"),
    "a missing bracket after a # in quotes": (
        answer("gram(X)", "print('# of rows:', len(X)  # it's a check", "return X.T @ X"),
        0.75,
        "said.typo",
    ),
    "printed": (answer("moment_vector(X, y)", "print(f'It is {X.T @ y}.')"), 0.75, "ask.no-return"),
    "a bare value inside the other branch's": (
        answer("gram(X)", "G = -X.T @ X", "if G.any():", "    -G", "else:", "    G"),
        0.75,
        "ask.no-return",
    ),
    "printed, and rounded": (answer("sse(X, y, b)", "r = y - X @ b", "print(round(r @ r, 2))"), 0.5, "ask.rounding"),
    "printed, and a known mistake": (answer("gram(X)", "print('G is', X @ X.T)"), 0.25 * 0.75, "mistake.catalogued"),
    "printed, and one edit": (answer("sse(X, y, b)", "print(f'{np.sum((y + X @ b) ** 2)}')"), 0.375, "ask.operator"),
    "no return, and one edit": (answer("sse(X, y, b)", "r = y + X @ b", "s = r @ r"), 0.375, "said.as-if-returned"),
    "printed, in a wrong form": (
        answer("sse(X, y, b)", "print([np.mean((y - X @ b) ** 2)])"),
        0.375,
        "form.spare-axis",
    ),
    "two faults of form, and right on most cases as it is": (
        answer(
            "fit_ols(X, y)",
            "b = np.linalg.solve(X.T @ X, X.T @ y)[:, None]",
            "if y.any(): return b",
            "raise NotImplementedError()",
            "return b",
        ),
        0.75,
        "form.spare-axis",
    ),
    "a misspelt exception": (
        answer("safe_fit(X, y)", RAISING + "np.linalg.LinalgError('no')", FIT),
        0.75,
        "ask.spelling",
    ),
    "an exception without its import": (
        answer("safe_fit(X, y)", RAISING + "LinAlgError", FIT),
        0.75,
        "ask.unknown-name",
    ),
    "both at once": (answer("safe_fit(X, y)", RAISING + "LinalgError('no')", FIT), 0.75, "ask.unknown-name"),
    "printed, and then a remark": (
        answer("gram(X)", "G = X.T @ X", "print(G)", "print('done')"),
        0.75,
        "ask.no-return",
    ),
    "the wrong variable": (answer("sse(X, y, b)", "p = X @ b", "r = y - p", "return r @ p"), 0.5, "ask.variable"),
    "a catalogued mistake": (answer("sse(X, y, b)", "return np.var(y) * len(y)"), 0.1, "mistake.catalogued"),
    "that in a wrong form": (answer("sse(X, y, b)", "return [np.mean((y - X @ b) ** 2)]"), 0.375, "form.spare-axis"),
    "a scaled argument": (descent(gradient=MEAN), 0.6, "given.over-twice-rows"),
    "a random start": (descent(start=RANDOM), 2 / 3, "ask.random"),
    "one edit": (answer("sse(X, y, b)", "return np.sum((y + X @ b) ** 2)"), 0.5, "ask.operator"),
    "== for =": (
        answer("gram(X)", "G = np.zeros([len(X.T)] * 2)", "G[:] == X.T @ X", "return G"),
        2 / 3,
        "ask.comparison",
    ),
    "an endless loop": (COUNTLESS, 2 / 3, "ask.endless-loop"),
    "no copy": (answer("sensitivity(X, y, i, j, delta)", *ALIASED), 2 / 3, "ask.alias"),
    "no outer brackets": (
        answer("design_matrix(x)", "return np.column_stack(np.ones(len(x)), x)"),
        0.75,
        "ask.call",
    ),
    "rounded": (answer("moment_vector(X, y)", "return np.round(X.T @ y, 8)"), 0.75, "ask.rounding"),
}


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(("source", "share", "key"), CASES.values(), ids=CASES)
def test_credit_follows_the_diagnosis(alone, source, share, key):
    found = alone(source)
    assert found.share == pytest.approx(share)
    assert found.score == pytest.approx(max(found.points_of_checks, share * found.max_score), abs=0.03)
    assert found.reason
    assert key in parts(found.explanation)


def test_a_printing_copy_is_graded_beside_a_later_one_that_returns_the_same(worker):
    sources = [answer("gram(X)", "print(X @ X.T)"), answer("gram(X)", "return X @ X.T")]
    cells = [Cell(number, "code", source, "gram") for number, source in enumerate(sources, 1)]
    found = result(worker.engine.grade(cells), "gram")
    assert (found.score, found.flag) == (0.75, None)


@pytest.mark.parametrize(
    "source",
    [
        answer("gram(X)", "return X"),
        answer("gram(X)", "G = X.T", "return G"),
        answer("gram(X)", "return np.eye(X.shape[1])"),
        answer("sse(X, y, b)", "pass"),
        answer("sse(X, y, b)", "r = 0", "return r"),
        answer("fit_ols(X, y)", "return np.array([0.559, 0.1426])"),
        answer("fit_ols(X, y)", "b = X.mean(axis=0) + 3", "return b"),
        answer("gram_inverse(X)", "G = np.exp(X.T[:, :1] * X[0])", "return np.linalg.inv(G)"),
        answer("gram_rank(X)", "return 2"),
        answer("diagnose(X)", "return 'ok'"),
        answer("diagnose(X)", "print('ok')"),
        answer("gram(X)", "print(X)"),
        answer("gram(X)", "print(*X)"),
        answer("gram_rank(X)", "print(2)"),
        answer("diagnose(X)", "print('ok collinear underdetermined ill-conditioned')"),
        answer("diagnose(X)", "return np.random.choice(['ok', 'collinear', 'underdetermined', 'ill-conditioned'])"),
        answer("gram_condition(X)", "return 1e20 + X.sum()"),
        answer("plot_fit(x, y, b, b_true)", "ax = plt.figure().add_subplot(xlabel='x', ylabel='y')", *ANY_LINE),
        answer("plot_fit(x, y, b, b_true)", "ax = plt.figure().add_subplot(xlabel='x', ylabel='y')", *ANY_LINE[:-1]),
        answer("null_vector(X)", "v = X[0] + 1", "return v / np.linalg.norm(v)"),
        answer("safe_fit(X, y)", "raise np.linalg.LinAlgError"),
        answer("select_columns(X)", "return [0]"),
        answer("ridge(X, y, lam)", "return np.zeros(X.shape[1])"),
        answer("plot_fit(x, y, b, b_true)", "return plt.figure().add_subplot()"),
    ],
)
def test_nothing_is_given_for_having_typed_something(alone, source):
    assert alone(source).score == 0


def test_the_search_finds_the_same_each_time(alone):
    source = descent(stop=STOP)
    assert alone(source) == alone(source)


def test_an_answer_for_which_nothing_is_found_is_listed_and_holds_nothing_up(alone):
    found = alone(descent(start=RANDOM, stop=STOP, gradient="X.T @ np.sin(X @ b - y)"))
    assert (found.is_unexplained, found.flag) == (True, None)
    assert not alone(descent(stop=STOP)).is_unexplained


def test_an_accident_is_no_refusal(alone):
    accident = answer("safe_fit(X, y)", "X[0][np.linalg.matrix_rank(X) - 1 :].item()", FIT)
    assert "form.other-exception" not in parts(alone(accident).explanation)


def test_no_step_of_a_sound_method_is_within_an_answers_reach(alone):
    found = alone(answer("gram(X)", "return _olsgrade_step(0)"))
    assert (found.score, found.mistake.key) == (0, "wrong.raises:NameError")


def test_a_plots_share_is_not_put_down_to_its_cases(alone):
    lines = ["_, ax = plt.subplots()", "ax.plot(x, y, 'o', label='a')", "ax.set(xlabel='x', ylabel='y')", "ax.legend()"]
    found = alone(answer("plot_fit(x, y, b, b_true)", *lines, "return ax"))
    assert (found.score, found.reason, found.is_unexplained) == (3, "", False)


def test_the_rule_is_stated_alike_everywhere(graded):
    lessons = [json.loads(assignment.handout_path.read_text("utf-8")) for assignment in Course(ROOT).assignments]
    texts = ["".join(line for cell in lesson["cells"] for line in cell["source"]) for lesson in lessons]
    page = (graded / "out/feedback/102.html").read_text("utf-8")
    texts += [(ROOT / "docs/grading.md").read_text("utf-8"), re.sub("</?code>", "`", page)]
    assert all(str(line) in text for line in score_reasons.RULE for text in texts)


def test_all_of_the_points_is_full_marks():
    assert (points_for(1, 0.67), points_for(0.5, 0.67)) == (0.67, 0.35)
    assert (points_for(0.375, 3), points_for(0.375, 5)) == (1.15, 1.9)  # a half goes up


def test_an_edit_that_breaks_a_bar_earns_nothing(alone):
    found = alone(answer("inverse_2x2(A)", "return np.linalg.inverse(A)"))
    assert found.score == 0
