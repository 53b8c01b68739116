"""What a student sees of the self-checks, in a real kernel."""

import ast
import copy
import json
import platform
import re
import sys
from collections import Counter

import matplotlib
import nbformat
import numpy as np
import pytest
from helpers import CLOSED_FORM, ROOT, SOLUTION, WRITTEN, notebook
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.utils import has_failed

from olsgrade.authoring import kernel
from olsgrade.authoring.handout import selfcheck_bundle, selfcheck_file, solution_file
from olsgrade.common.messages import message
from olsgrade.common.notebook_rules.comparing import TOLERANCE
from olsgrade.grading.course import Course
from olsgrade.grading.expected import like
from olsgrade.grading.selfcheck.judging import matches
from olsgrade.sandbox import wire
from olsgrade.sandbox.child.invoke import Invoker

GIVEN = {cell.tag: cell.source for assignment in Course(ROOT).assignments for cell in assignment.handout.cells}
GIVEN |= {cell.tag: cell.source for cell in CLOSED_FORM.handout.cells}
GIVEN["setup"] = "".join(
    CLOSED_FORM.handout.notebook["cells"][CLOSED_FORM.handout.by_tag["setup"].number - 1]["source"]
)
SET_UPS = {
    name: "".join(assignment.handout.notebook["cells"][2]["source"])
    for assignment in Course(ROOT).assignments
    if assignment.name != "closed-form"
    for name in assignment.handout.exercises
}
FILES = {
    name: text for assignment in Course(ROOT).assignments for name, text in selfcheck_file.released(assignment).items()
}
GIVEN["check_pair"] = """@selfcheck("pair")
def _examples():
    selfcheck_equal(pair, expected={"a": (1, [2, 3])}, hint="")"""
for name, right in {"words": ["a", "b"], "table": [("a", 1), ("b", 2)]}.items():
    GIVEN[f"check_{name}"] = f"@selfcheck({name!r})\ndef _():\n    selfcheck_equal({name}, expected={right}, hint='')"
PAIR = "def pair():\n    return {}".format
VIA_GRAM = "def gram_inverse(X):\n    return np.linalg.inv(gram(X))"
SHORT_LIMIT = "import _thread, threading\nthreading.Timer = lambda _, stop, Timer=threading.Timer: Timer(0.2, stop)"
BY_LIBRARY = "def inverse_2x2(A):\n    return {}".format
SSE = "def sse(X, y, b):\n    return {}".format
FALLBACK = (
    "def fit_ols(X, y):\n    try:\n        return np.linalg.solve(X.T @ X, X.T @ y)\n"
    "    except OSError:\n        return {}"
).format
COLUMN_START = """def gradient_descent(X, y, rate, steps):
    b = np.zeros((X.shape[1], 1))
    for _ in range(steps):
        b = b - rate * 2 * X.T @ (X @ b - y)
    return b"""
CIRCLES = "[ax.add_patch(plt.Circle(point, 0.1)) for point in zip(x, y)]; ax.set(xlim=(-9, 40), ylim=(-9, 300))  #"
PLOT = "def plot_fit(x, y, b, b_true):\n    plt.figure()\n    plt.scatter(x, y)\n    {}\n    return plt.gca()".format
IN_PRACTICE = solution_file.read(Course(ROOT).assignment("in-practice"))
SOLUTION_OF = {name: IN_PRACTICE.by_tag[name].source for name in IN_PRACTICE.exercises}
EARLIER = [SOLUTION_OF["standardise"], GIVEN["check_standardise"]]
RIDGE = SOLUTION_OF["Ridge"].replace
STANDARDISE = """def standardise(X):
    mean = X.mean({})
    scale = X.std({})
    return (X - mean) / scale, mean, scale""".format
FIT_QR = "def fit_qr(X, y):\n    Q, R = np.linalg.qr(X)\n    return {}".format

# The exercise, the cells that run before its self-check, and what the report must say.
MISTAKES = {
    "blank": ("gram", [GIVEN["gram"]], ["It is not written yet"]),
    "entry by entry": (
        "gram",
        ["def gram(X):\n    return X.T * X"],
        ["return X.T * X (line 2", "Mistake: This multiplies Xᵀ and X entry by entry"],
    ),
    "a star beside the faulty product": ("gram", ["def gram(X):\n    return 2 * X @ X"], ["as many columns"]),
    "wrong values": (
        "gram",
        ["def gram(X):\n    G = X.T @ X\n    return 2 * G"],
        [
            "gram(np.array([[2.0, 1.0]",
            "return 2 * G",
            "[[10.02, -3.4], [-3.4, 52]]",
            "[[5.01, -1.7]",
            "result[0, 0] is 10.02, and should be 5.01",
        ],
    ),
    "leftover": ("gram", [GIVEN["gram"].replace("# YOUR CODE HERE", "G = X.T @ X")], ["Delete this line"]),
    "printed": ("gram", ["def gram(X):\n    print(X.T @ X)"], ["Printing is not returning"]),
    "changed argument": ("gram", ["def gram(X):\n    X *= 2\n    return X"], ["It changes its argument `X`"]),
    "syntax error": ("gram", ["del gram"], ["There is no function gram"]),
    "exit": ("gram", ["def gram(X):\n    raise SystemExit"], ["Your own code raises this"]),
    "misspelt": ("gram", ["def gram(X):\n    return x.T @ x"], ["NameError", "Check the spelling"]),
    "fails on a later example": (
        "gram",
        ["def gram(X):\n    X[2]\n    return X.T @ X"],
        ["Indices start at 0"],
    ),
    "calls a blank": ("gram_inverse", [GIVEN["gram"], VIA_GRAM], ["It calls gram, which is not written yet"]),
    "calls a wrong one": (
        "gram_inverse",
        ["def gram(X):\n    return 2 * X.T @ X", VIA_GRAM],
        ["It calls gram, which fails its self-check"],
    ),
    "column": (
        "moment_vector",
        ["def moment_vector(X, y):\n    return X.T @ y[:, None]"],
        ["an axis of length 1 too many"],
    ),
    "barred": ("inverse_2x2", [BY_LIBRARY("np.linalg.inv(A)")], ["It calls `numpy.linalg.inv`"]),
    "barred property": ("inverse_2x2", [BY_LIBRARY("np.matrix(A).I")], ["np.matrix(A).I", "bars"]),
    "barred power": ("inverse_2x2", [BY_LIBRARY("np.linalg.matrix_power(A, -1)")], ["matrix_power", "bars"]),
    "shown too early": ("plot_fit", [PLOT("plt.show()")], ["plt.show() closes the figure"]),
    "no lines": ("plot_fit", [PLOT("pass")], ["The line for `b` is not there"]),
    "steps for a line": ("plot_fit", [SOLUTION["plot_fit"].replace("ax.plot(", "ax.step(")], ["is not there"]),
    "known": ("sse", [SSE("np.mean((y - X @ b) ** 2)")], ["Mistake: This is the mean of the squared errors"]),
    "star for a product": ("sse", [SSE("np.sum((y - X * b) ** 2)")], ["that is @"]),
    "two results": ("sse", [SSE("np.sum((y - X @ b) ** 2), b")], ["several things together"]),
    "shape in two": ("sse", [SSE("np.ones(len(y), 1)")], ["np.ones((m, 1))"]),
    "misspelt name": ("sse", [GIVEN["sse"], SSE("0").replace("sse", "SSE")], ["You define SSE"]),
    "syntax error after a pass": ("gram", [SOLUTION["gram"], "def gram(X)\n    return X"], ["SyntaxError"]),
    "earlier answer not run": (
        "fit_ols",
        ["globals().pop('gram_inverse', 0)", "def fit_ols(X, y):\n    return gram_inverse(X) @ X.T @ y"],
        ["The answer cell of gram_inverse has not been run"],
    ),
    "barred on a branch not taken": ("fit_ols", [FALLBACK("np.linalg.lstsq(X, y)[0]")], ["numpy.linalg.lstsq", "bars"]),
    "barred in a helper, by an alias": (
        "fit_ols",
        ["from numpy.linalg import lstsq as fit\ndef rescue(X, y):\n    return fit(X, y)", FALLBACK("rescue(X, y)")],
        ["return fit(X, y)", "bars"],
    ),
    "wrong word": ("diagnose", ["def diagnose(X):\n    return 'OK'"], ["'OK'", "spells an answer differently"]),
    "not of length 1": ("null_vector", ["def null_vector(X):\n    return [1, -1, -1]"], ["Scale v to length 1"]),
    "column for a vector": ("gradient_descent", [COLUMN_START], ["shape (2, 3)", "meets a vector"]),
    "wrong item": ("pair", [PAIR("{'a': (1, [2, 4])}")], ["{'a': (1, [2, 4])}", "{'a': (1, [2, 3])}"]),
    "other key": ("pair", [PAIR("{'b': (1, [2, 3])}")], ["Returned"]),
    "all columns": ("select_columns", ["def select_columns(X):\n    return [0, 1, 2]"], ["[0, 2] or [1, 2]"]),
    "lam without self": ("Ridge", [*EARLIER, RIDGE("self.lam *", "lam *")], ["lam * np.eye", "written self.lam"]),
    "a global for self's": ("Ridge", ["lam = 7", RIDGE("self.lam *", "lam *")], ["lam * np.eye", "written self.lam"]),
    "never stored": ("Ridge", [RIDGE("self.slopes", "slopes")], ["slopes is a variable of fit alone"]),
    "wrong axis": ("standardise", [STANDARDISE("axis=1", "axis=1")], ["X.mean(axis=1)", "The axis on this line"]),
    "one axis missing": ("standardise", [STANDARDISE("axis=0", "")], ["X.std()", "The axis on this line"]),
    "all of lstsq": ("vif", [*EARLIER, SOLUTION_OF["vif"].replace("None)[0]", "None)")], ["put [0] after the call"]),
    "normal equations": ("fit_qr", [FIT_QR("np.linalg.inv(X.T @ X) @ (X.T @ y)")], ["Your code works with XᵀX"]),
    "a star for Q": ("fit_qr", [FIT_QR("np.linalg.solve(R, Q.T * y)")], ["that is @"]),
    "no quotes": ("unit_change", ["unit_change = 'a'", "unit_change = c"], ["with the quotes"]),
    "compared, and not set again": (
        "error_factor",
        ["error_factor = 1", "error_factor = 1 / 0", "error_factor == 1", "error_factor <= 2"],
        ["before it made"],
    ),
    "a value that stops": ("error_factor", ["error_factor = 1", "error_factor = 1 / 0"], ["before it made"]),
    "a value that stops on its second line": (
        "error_factor",
        ["error_factor = 1", "error_factor = (\n    1 / 0\n)"],
        ["before it made"],
    ),
    "a float for a count": ("sse", [SSE("range(len(y) / 1)")], ["a float, and // or int() does not."]),
    "wrong input for a right answer": (
        "fit_ols",
        [
            SOLUTION["gram"],
            SOLUTION["gram_inverse"],
            GIVEN["check_gram_inverse"],
            "def fit_ols(X, y):\n    return gram_inverse(0 * X) @ X.T @ y",
        ],
        ["return gram_inverse(0 * X)", "arises inside gram_inverse"],
    ),
    "endless": ("sse", [SHORT_LIMIT, "def sse(X, y, b):\n    while True:\n        y = -y"], ["a loop that never ends"]),
}
# Nothing that the self-check can see tells the cause of these.
UNEXPLAINED = {
    "twice the result": ("gram", ["def gram(X):\n    return 2 * X.T @ X"]),
    "an error without a hint": ("gram", ["def gram(X):\n    return len(3)"]),
    "a star that is not the fault": (
        "fit_qr",
        [FIT_QR("np.linalg.solve(R, Q.T @ (y * np.ones(9).cumsum()[: len(y)]))")],
    ),
    "the Gram matrix beside another fault": ("fit_qr", [FIT_QR("np.linalg.solve(X.T @ X, X.T @ y) + 1")]),
    "no identity": ("choose_lambda", [SOLUTION_OF["choose_lambda"].replace(" * np.eye(X.shape[1])", "")]),
}
RIGHT = {
    "a placeholder after the choice": (
        "unit_change",
        ["unit_change = c", "unit_change = 'a'\nraise NotImplementedError"],
    ),
    "a vertical line too": (
        "plot_fit",
        [SOLUTION["plot_fit"].replace("    return ax", "    ax.axline((0, 0), (0, 1))\n    return ax")],
    ),
    "dict of a tuple": ("pair", [PAIR("{'a': [1.0, np.array([2, 3])]}")]),
    "list of words": ("words", ["def words():\n    return ['a', 'b']"]),
    "list of tuples": ("table", ["def table():\n    return [('a', 1), ('b', 2.0)]"]),
    "circles": ("plot_fit", [SOLUTION["plot_fit"].replace("ax.scatter(", CIRCLES)]),
    "a builtin is overwritten": ("gram", ["zip = max = 0", SOLUTION["gram"]]),
    "put right after a syntax error": ("gram", ["del zip, max", "def gram(X)", SOLUTION["gram"]]),
    "warns": ("gram", ["def gram(X):\n    X / 0\n    return X.T @ X"]),
    "draws": ("gram", ["def gram(X):\n    plt.figure()\n    return X.T @ X"]),
    "own function of a barred name": (
        "inverse_2x2",
        [SOLUTION["inverse_2x2"].replace("def inverse_2x2", "def inv"), BY_LIBRARY("inv(A)")],
    ),
    "barred only in an earlier answer": (
        "fit_ols",
        [
            "def gram_inverse(X):\n    P = np.linalg.lstsq(X, np.eye(len(X)), rcond=None)[0]\n    return P @ P.T",
            "def fit_ols(X, y):\n    return gram_inverse(X) @ X.T @ y",
        ],
    ),
}
ALONE = "selfcheck_equal(double, [1, 2], expected=[2, 4], hint='Twice.')\nprint('reached')"
STORIES = {
    "alone and right": ["def double(x):\n    return 2 * x", ALONE],
    "alone and wrong": ["def double(x):\n    return x", ALONE],
    "put right since its check": [GIVEN["gram"], GIVEN["check_gram"], SOLUTION["gram"], GIVEN["progress"]],
    "earlier cell not run": [SOLUTION["design_matrix"], GIVEN["check_design_matrix"], GIVEN["coffee_design"]],
    "fails on the lesson's data": [
        GIVEN["coffee_data"],
        "def design_matrix(x):\n    assert len(x) < 50\n    return np.column_stack([np.ones(len(x)), x])",
        GIVEN["check_design_matrix"],
        GIVEN["coffee_design"],
    ],
    "progress": [
        *(SOLUTION["gram"], GIVEN["check_gram"], GIVEN["sse"], GIVEN["check_sse"]),
        GIVEN["setup"],
        GIVEN["progress"],
    ],
    "waiting cell run again": [
        *(GIVEN[tag] for tag in ("coffee_data", "design_matrix", "check_design_matrix", "coffee_design")),
        *(GIVEN[tag] for tag in ("gram", "check_gram", "inverse_2x2", "check_inverse_2x2", "coffee_inverse")),
        *(SOLUTION[tag] for tag in ("design_matrix", "gram", "inverse_2x2")),
        GIVEN["coffee_inverse"],
    ],
    "the editor's own handler": [
        "get_ipython().set_custom_exc((ImportError,), lambda *_, **__: print('theirs'))",
        "wait_for('gram')",
        "print(get_ipython().custom_exceptions); get_ipython().CustomTB(None, None, None)",
    ],
    "no saved file": ["__vsc_ipynb_file__ = 'elsewhere.ipynb'", GIVEN["progress"]],
}


@pytest.fixture(scope="module")
def last_cells():
    """The last cell of every story, after one run of them all, beside a saved notebook with one written answer."""
    saved = FILES | {"closed-form.ipynb": notebook(**{WRITTEN[1]: "YOUR ANSWER HERE"})}
    answers = RIGHT | UNEXPLAINED | MISTAKES
    checked = {key: [*cells, GIVEN[f"check_{name}"]] for key, (name, cells, *_) in answers.items()}
    content, last, last_set_up = nbformat.v4.new_notebook(), {}, ""
    for key, sources in (STORIES | checked).items():
        set_up = SET_UPS.get(answers[key][0], GIVEN["setup"]) if key in answers else GIVEN["setup"]
        if key in STORIES or not last.keys() - STORIES.keys():
            start = ["%reset -f", set_up]
        else:
            start = [] if set_up == last_set_up else [set_up]
        last_set_up = set_up
        content.cells += map(nbformat.v4.new_code_cell, [*start, *sources])
        last[key] = content.cells[-1]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("JPY_SESSION_NAME", raising=False)
        patch.delenv("MPLBACKEND", raising=False)
        kernel.run(content, saved)
    return last


def stderr(cell):
    return "".join(output.text for output in cell.outputs if output.get("name") == "stderr")


@pytest.mark.parametrize("key", MISTAKES)
def test_a_failure_is_a_few_lines_that_fit_the_mistake(last_cells, key):
    cell = last_cells[key]
    report = stderr(cell)
    assert [words for words in MISTAKES[key][2] if words not in " ".join(report.split())] == []
    assert len(report.splitlines()) <= 10
    assert max(len(line) for line in report.splitlines() if not re.match(r"  (Call|Your|Ret|Exp)", line)) <= 88
    assert {output.output_type for output in cell.outputs} == {"stream"}
    assert "self-check passed" not in kernel.printed(cell)
    assert has_failed(cell)


@pytest.mark.parametrize("key", UNEXPLAINED)
def test_without_a_cause_there_is_the_call_the_line_and_the_difference(last_cells, key):
    labels = set(re.findall(r"^  (\w[\w ]*):", stderr(last_cells[key]), re.MULTILINE))
    assert labels - {"Problem"} in ({"Call", "Your line", "Returned", "Expected"}, {"Call", "Your line", "Raised"})


@pytest.mark.parametrize("key", RIGHT)
def test_a_pass_is_one_line(last_cells, key):
    assert {output.get("name") for output in last_cells[key].outputs} == {"stdout"}
    name = RIGHT[key][0]
    verdict = message("check.only-form" if name == "unit_change" else "check.passed", name=name)
    assert kernel.printed(last_cells[key]) == f"{verdict}\n"


def test_an_example_works_outside_a_selfcheck(last_cells):
    assert kernel.printed(last_cells["alone and right"]) == "reached\n"
    assert "Twice." in stderr(last_cells["alone and wrong"])
    assert "reached" not in kernel.printed(last_cells["alone and wrong"])


def test_an_error_in_a_lesson_cell_says_what_to_do(last_cells):
    assert "Run the cells above" in stderr(last_cells["earlier cell not run"])
    assert "assert len(x) < 50" in stderr(last_cells["fails on the lesson's data"])


def test_a_waiting_cell_works_when_it_is_run_again(last_cells):
    assert not stderr(last_cells["waiting cell run again"])
    assert "Gram matrix" in kernel.printed(last_cells["waiting cell run again"])


def test_the_editors_own_error_handler_is_put_back(last_cells):
    assert kernel.printed(last_cells["the editor's own handler"]) == "(<class 'ImportError'>,)\ntheirs\n"


def test_progress(last_cells):
    lines = kernel.printed(last_cells["progress"]).splitlines()
    assert [number for number, line in enumerate(lines, 1) if line.startswith("done")] == [2, 9]
    assert lines[0].startswith("TO DO  Exercise 1: design_matrix has not been checked")
    assert lines[6] == "TO DO  Exercise 7: sse is not written yet."
    assert lines[9].startswith("TO DO  Question B")
    assert "gram passes" in kernel.printed(last_cells["put right since its check"])
    assert kernel.printed(last_cells["no saved file"]).count("Check it yourself") == 2


def test_an_error_in_a_scratch_cell_is_left_to_jupyter():
    cells = [nbformat.v4.new_code_cell(source) for source in (GIVEN["setup"], "wait_for('gram')", "1 / 0")]
    with pytest.raises(kernel.RunStopped, match="ZeroDivisionError"):
        kernel.run(nbformat.v4.new_notebook(cells=cells), FILES)


def test_the_joined_source_stands_alone():
    tree = ast.parse(selfcheck_bundle.joined("selfcheck_plot selfcheck_null"), feature_version=(3, 8))
    modules = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    assert {name.split(".")[0] for name in modules} - sys.stdlib_module_names == {"IPython", "matplotlib", "numpy"}
    defined = Counter(node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    defined.update(ast.unparse(node.targets[0]) for node in tree.body if isinstance(node, ast.Assign))
    assert max(defined.values()) == 1


@pytest.mark.parametrize(
    ("module", "name"), [(np, "NumPy 1.26"), (matplotlib, "Matplotlib 3.8"), (platform, "Python 3.11")]
)
def test_old_software_is_named(monkeypatch, module, name):
    monkeypatch.setattr(
        module, *(("python_version", lambda: "3.10.4") if module is platform else ("__version__", "1.9"))
    )
    with pytest.raises(RuntimeError, match=f"needs {name} or later"):
        exec(FILES["closed-form-selfchecks.py"], {})


def test_a_solution_loads_the_self_checks_from_its_hand_out(monkeypatch):
    monkeypatch.chdir(CLOSED_FORM.solution_path.parent)
    exec(solution_file.read(CLOSED_FORM).by_tag["setup"].source, names := {})
    assert "selfcheck_plot" in names
    assert "def " not in solution_file.read(CLOSED_FORM).by_tag["setup"].source


NUMBERS = st.integers(-2, 2) | st.sampled_from([0.5, 1.0])
VALUES = st.recursive(
    NUMBERS | st.sampled_from(["a", "b"]),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=2)
        | st.tuples(inner, inner)
        | st.dictionaries(st.sampled_from("kl"), inner, min_size=1)
    ),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(size=st.integers(-12, 12), error=st.integers(-20, 4), tolerance=st.sampled_from([TOLERANCE, 1e-3, 1e-15]))
def test_the_self_check_and_the_grader_have_one_tolerance(size, error, tolerance):
    for right in (10.0**size, np.array([1, -0.3]) * 10.0**size, 10 ** abs(size)):
        result = right + 3 * 10.0**error
        reply = Invoker()(lambda result=result: result, wire.Call("f", ()))
        assert matches(result, right, tolerance) == (like(right, tolerance).fault(reply) is None)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(right=VALUES, other=VALUES, form=st.sampled_from([copy.copy, lambda value: [value], json.dumps, bool]))
def test_the_self_check_and_the_grader_accept_the_same_results(right, other, form):
    for result in (other, form(right), json.loads(json.dumps(right))):
        reply = Invoker()(lambda result=result: result, wire.Call("f", ()))
        assert matches(result, right, 1e-9) == (like(right).fault(reply) is None)
