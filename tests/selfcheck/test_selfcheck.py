"""What a student sees of the self-checks, in a real kernel."""

import ast
import json
import sys
from collections import Counter

import nbformat
import pytest
from helpers import CLOSED_FORM, ROOT, SOLUTION, WRITTEN, notebook
from nbgrader.utils import has_failed

from olsgrade.authoring import embed, execution
from olsgrade.course import Course
from olsgrade.notebook.lesson import Lesson

GIVEN = {cell.tag: cell.source for each in Course(ROOT).assignments for cell in each.lesson.cells}
GIVEN |= {cell.tag: cell.source for cell in CLOSED_FORM.lesson.cells}
GIVEN["check_pair"] = """@selfcheck("pair")
def _examples():
    selfcheck_equal(pair, expected={"a": (1, [2, 3])}, hint="")"""
PAIR = "def pair():\n    return {}".format
VIA_GRAM = "def gram_inverse(X):\n    return np.linalg.inv(gram(X))"
SHORT_LIMIT = "selfcheck.__globals__['MAX_SECONDS'] = 0.2"
BY_LIBRARY = "def inverse_2x2(A):\n    return {}".format
PLOT = "def plot_fit(x, y, b, b_true):\n    plt.figure()\n    plt.scatter(x, y)\n    {}\n    return plt.gca()".format

# The exercise, the cells that run before its self-check, and what the report must say.
MISTAKES = {
    "blank": ("gram", [GIVEN["gram"]], ["It is not written yet"]),
    "entry by entry": ("gram", ["def gram(X):\n    return X.T * X"], ["return X.T * X (line 2", "that is @"]),
    "a star beside the faulty product": ("gram", ["def gram(X):\n    return 1 * X @ X"], ["as many columns"]),
    "wrong values": (
        "gram",
        ["def gram(X):\n    G = X.T @ X\n    return 2 * G"],
        ["gram(np.array([[2.0, 1.0]", "return 2 * G", "[[10.02, -3.4], [-3.4, 52]]", "[[5.01, -1.7]", "dot product"],
    ),
    "leftover": ("gram", [GIVEN["gram"].replace("# YOUR CODE HERE", "G = X.T @ X")], ["Delete this line"]),
    "printed": ("gram", ["def gram(X):\n    print(X.T @ X)"], ["Printing is not returning"]),
    "changed argument": ("gram", ["def gram(X):\n    X *= 2\n    return X"], ["It changed argument 1"]),
    "syntax error": ("gram", ["del gram", "def gram(X)\n    return X"], ["There is no function gram"]),
    "exit": ("gram", ["def gram(X):\n    raise SystemExit"], ["Your own code raises this"]),
    "misspelt": ("gram", ["def gram(X):\n    return x.T @ x"], ["NameError", "Check the spelling"]),
    "fails on a later example": (
        "gram",
        ["def gram(X):\n    X[2]\n    return X.T @ X"],
        ["Indices start at 0", "For a square X"],
    ),
    "calls a blank": ("gram_inverse", [GIVEN["gram"], VIA_GRAM], ["It calls gram, which is not written yet"]),
    "calls a wrong one": (
        "gram_inverse",
        ["def gram(X):\n    return 2 * X.T @ X", VIA_GRAM],
        ["It calls gram, which fails its self-check"],
    ),
    "column": ("moment_vector", ["def moment_vector(X, y):\n    return X.T @ y[:, None]"], ["extra axis"]),
    "barred": ("inverse_2x2", [BY_LIBRARY("np.linalg.inv(A)")], ["uses inv, which this exercise bars"]),
    "barred property": ("inverse_2x2", [BY_LIBRARY("np.matrix(A).I")], ["np.matrix(A).I", "bars"]),
    "barred power": ("inverse_2x2", [BY_LIBRARY("np.linalg.matrix_power(A, -1)")], ["matrix_power", "bars"]),
    "shown too early": ("plot_fit", [PLOT("plt.show()")], ["plt.show() closes the figure"]),
    "no lines": ("plot_fit", [PLOT("pass")], ["no line for b"]),
    "wrong word": ("diagnose", ["def diagnose(X):\n    return 'OK'"], ["'OK'", "'ok'"]),
    "not of length 1": ("null_vector", ["def null_vector(X):\n    return [1, -1, -1]"], ["Scale v to length 1"]),
    "wrong item": ("pair", [PAIR("{'a': (1, [2, 4])}")], ["{'a': (1, [2, 4])}", "{'a': (1, [2, 3])}"]),
    "other key": ("pair", [PAIR("{'b': (1, [2, 3])}")], ["Returned"]),
    "all columns": ("select_columns", ["def select_columns(X):\n    return [0, 1, 2]"], ["[0, 2] or [1, 2]"]),
    "endless": ("sse", [SHORT_LIMIT, "def sse(X, y, b):\n    while True:\n        y = -y"], ["a loop that never ends"]),
}
RIGHT = {
    "dict of a tuple": ("pair", [PAIR("{'a': [1.0, np.array([2, 3])]}")]),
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
    "no saved file": ["__vsc_ipynb_file__ = 'elsewhere.ipynb'", GIVEN["progress"]],
}


@pytest.fixture(scope="module")
def last_cells():
    """The last cell of every story, after one run of them all, beside a saved notebook with one written answer."""
    saved = {"closed-form.ipynb": notebook(**{WRITTEN[1]: "YOUR ANSWER HERE"})}
    checked = {key: [*cells, GIVEN[f"check_{name}"]] for key, (name, cells, *_) in (RIGHT | MISTAKES).items()}
    content, last = nbformat.v4.new_notebook(), {}
    for key, sources in (STORIES | checked).items():
        start = ["%reset -f", GIVEN["setup"]] if key in STORIES or not last.keys() - STORIES.keys() else []
        content.cells += map(nbformat.v4.new_code_cell, [*start, *sources])
        last[key] = content.cells[-1]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("JPY_SESSION_NAME", raising=False)
        patch.delenv("MPLBACKEND", raising=False)
        execution.run(content, saved)
    return last


def stderr(cell):
    return "".join(output.text for output in cell.outputs if output.get("name") == "stderr")


@pytest.mark.parametrize("key", MISTAKES)
def test_a_failure_is_a_few_lines_that_fit_the_mistake(last_cells, key):
    cell = last_cells[key]
    report = stderr(cell)
    assert [words for words in MISTAKES[key][2] if words not in " ".join(report.split())] == []
    assert len(report.splitlines()) <= 7
    assert {output.output_type for output in cell.outputs} == {"stream"}
    assert "self-check passed" not in execution.printed(cell)
    assert has_failed(cell)


def test_an_exception_does_not_get_the_hint_for_a_wrong_value(last_cells):
    assert "dot product" not in stderr(last_cells["entry by entry"])


@pytest.mark.parametrize("key", RIGHT)
def test_a_pass_is_one_line(last_cells, key):
    assert [output.get("text") for output in last_cells[key].outputs] == [f"{RIGHT[key][0]}: self-check passed.\n"]


def test_an_example_works_outside_a_selfcheck(last_cells):
    assert execution.printed(last_cells["alone and right"]) == "reached\n"
    assert "Twice." in stderr(last_cells["alone and wrong"])
    assert "reached" not in execution.printed(last_cells["alone and wrong"])


def test_an_error_in_a_lesson_cell_says_what_to_do(last_cells):
    assert "Run the cells above" in stderr(last_cells["earlier cell not run"])
    assert "assert len(x) < 50" in stderr(last_cells["fails on the lesson's data"])


def test_progress(last_cells):
    lines = execution.printed(last_cells["progress"]).splitlines()
    assert [number for number, line in enumerate(lines, 1) if line.startswith("done")] == [2, 9]
    assert lines[0].startswith("TO DO  Exercise 1: design_matrix has not been checked")
    assert lines[6] == "TO DO  Exercise 7: sse is not written yet."
    assert lines[9].startswith("TO DO  Question B")
    assert "gram passes" in execution.printed(last_cells["put right since its check"])
    assert execution.printed(last_cells["no saved file"]).count("Check it yourself") == 2


def test_an_error_in_a_scratch_cell_is_left_to_jupyter():
    cells = [nbformat.v4.new_code_cell(source) for source in (GIVEN["setup"], "wait_for('gram')", "1 / 0")]
    with pytest.raises(execution.RunStopped, match="ZeroDivisionError"):
        execution.run(nbformat.v4.new_notebook(cells=cells))


def test_the_joined_source_stands_alone():
    tree = ast.parse(embed.joined_source())
    modules = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    assert {name.split(".")[0] for name in modules} - sys.stdlib_module_names == {"IPython", "matplotlib", "numpy"}
    defined = Counter(node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    defined.update(ast.unparse(node.targets[0]) for node in tree.body if isinstance(node, ast.Assign))
    assert max(defined.values()) == 1


def test_release_fills_in_the_set_up_cell_only_under_the_marker():
    content = json.loads(CLOSED_FORM.solution.read_bytes())
    set_up = next(cell for cell in content["cells"] if cell["id"] == "setup")
    # Without the copied line, then without the marker too.
    for kept, wanted in ((-1, ["".join(set_up["source"])]), (-2, [])):
        edited = set_up | {"source": "".join(set_up["source"][:kept]).rstrip()}
        data = json.dumps(content | {"cells": [edited if c is set_up else c for c in content["cells"]]}).encode()
        assert list(embed.set_up_cells(Lesson("closed-form", data)).values()) == wanted
