"""What `validate` proves, and what it tells an author whose files are at fault."""

import re

import pytest
from editing import edit, edit_cells
from helpers import olsgrade, save

from olsgrade.authoring.handout import generating, solution_file
from olsgrade.authoring.scaffold import SUITE
from olsgrade.authoring.validation import validate
from olsgrade.common.errors import UserError
from olsgrade.grading.suites import sampling, suite

SOLUTION, RELEASED = "solutions/closed-form/closed-form.ipynb", "assignments/closed-form/closed-form.ipynb"
TEST = "autograder/small/test_double.py"


@pytest.fixture
def small(course):
    olsgrade("add", "small", "double")
    return course.assignment("small")


def problems(name, *options):
    return olsgrade("validate", name, "--seeds", "1", *options, code=1)


def release_problems(course):
    assignment = course.assignment("closed-form")
    return " ".join(validate.release_problems(assignment, solution_file.read(assignment)))


def test_a_small_exercise_passes_and_its_gaps_are_shown(small):
    edit_cells(
        small, setup=solution_file.read(small).by_tag["setup"].source.replace("import matplotlib.pyplot as plt\n", "")
    )
    edit(TEST, r"floats\(-100", "floats(0")
    olsgrade("release", "small")
    said = olsgrade("validate", "small", "--seeds", "1")
    assert "NOTE small: double: it is not yet proved that other right answers pass" in said
    assert "line 3: return 2 * [x → abs(x)]" in said
    assert "return 3 * x" not in said


def test_the_full_standard(small):
    edit(
        TEST,
        "\n@pytest",
        '\n@exercise.mistake\ndef wide(x):\n    """Wide."""\n    return x * (2 + (len(x) > 2))\n@pytest',
    )
    save(small.course.root / "assignments/answers.py", b"")
    said = problems("small", "--strict")
    assert "answers.py is not part of the release" in said
    assert "PROBLEM small: double: it is not yet proved" in said
    assert "PROBLEM small: double: no share of the points is set for wide" in said
    assert "PROBLEM small: the self-checks catch less than 70%" in said


def test_a_broken_solution(small):
    edit(small.solution_path, r"return 2 \* x", "return x * x")
    said = problems("small")
    assert re.search(r"the solution of double earns 0\S* of 1", said)
    assert "does not run from top to bottom. Cell check_double" in said


def test_a_removed_check(course):
    edit("autograder/closed-form/test_sse.py", "def test_scales", "def _scales")
    assert "sse is worth 3 points in the notebook and 2 in the suite" in problems("closed-form")


def test_weakened_suites_and_a_wrong_sound_method(course):
    entry = "autograder/closed-form/catalogue/{}.py".format
    edit(
        entry("gram_inverse"),
        r"eps\(kappa\*\*2\) \* norm\(inverse\)",
        "eps(kappa**2) * norm(inverse) * 1e9 / kappa**2 / 30",
    )
    edit("autograder/closed-form/test_inverse_2x2.py", r", matrices.spread\(1e4.*?CORNERS, scale=\[1e-6, 1e6\]\)", "])")
    edit(
        entry("sse"),
        r"return np.linalg.norm\(X @ b - y\) \*\* 2",
        "return np.linalg.norm(X @ b - y) ** 2 + (len(X) % 5 == 4)",
    )
    said = problems("closed-form")
    assert "gram_inverse: the mistake single_precision earns full marks" in said
    assert "the mistake small_determinant_is_singular earns full marks" in said
    assert re.search(r"sse: \d+ cases were redrawn, as the sound method squared_norm fails", said)


@pytest.mark.parametrize(
    ("path", "old", "new", "words"),
    [
        (RELEASED, "Fifty receipts", "Sixty receipts", "is out of date"),
        (RELEASED, "# YOUR CODE HERE", "### BEGIN SOLUTION", "holds a solution"),
        (RELEASED, ' "YOUR ANSWER HERE"', '"The fit minimises"', "part of the model answer"),
        (RELEASED, r'"outputs": \[\]', '"outputs": [{}]', "holds outputs"),
        ("assignments/README.md", r"\| 32 \|", "| 31 |", "README.md is out of date"),
        ("autograder/closed-form/catalogue/gram.py", r"Exercise\(", 'Exercise(barred=("cov",), ', "is out of date"),
    ],
)
def test_a_bad_release(course, path, old, new, words):
    edit(path, old, new)
    assert words in release_problems(course)


@pytest.mark.parametrize(("old", "new"), [(r"-selfchecks\.py", ".ipynb"), (r"\*\*32\*\*", "**31**")])
def test_stale_text_that_was_released_as_it_is(course, old, new):
    edit(SOLUTION, old, new)
    assignment = course.assignment("closed-form")
    save(
        assignment.handout_path,
        generating.generate(assignment, solution_file.read(assignment))[assignment.handout_path.name],
    )
    assert "is out of date" in release_problems(course)


def test_a_lesson_cell_that_does_not_wait(course):
    edit(RELEASED, r'wait_for\(\\"design_matrix\\"\)', "")
    (problem,) = validate.blank_problems(course.assignment("closed-form"))
    assert "coffee_design fails in the blank notebook" in problem and "put wait_for(...)" in problem


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (r"def plain\(x\):", "def plain(x)", "line 13: SyntaxError"),
        ("import numpy as np", "", "line 19: NameError: name 'np' is not defined. Import"),
        (r"Exercise\(\)", "Exercise(barred='inv')", "line 9: bars are plain names"),
        (r"Exercise\(\)", "Exercise()\nnp.loadtxt('no.csv')", "Put a data file beside"),
        ("@exercise.sound", "", "mark a right method with @exercise.sound"),
        (r"return 2 \* x", "return 2 * y", "the sound method plain fails (NameError"),
        (r"return 2 \* x", "return set(x)", "of type set, cannot be compared"),
        (r"points\(1\)", "points('1')", "is not like @pytest.mark.points(2)"),
        (r"@pytest.mark.points\(1\)", "", "needs @pytest.mark.points"),
        (r"@example\(x=", "@example(y=", "must give these and no others: x"),
        (r"@example\(.*?\)\)", "@example(x=object())", "holds a object, which cannot be saved"),
        (r"@given\(.*?\n", "@given(x=[1, 2])\n", "is given no strategy"),
        (r"@given\(.*?\n", "@given(x=st.data())\n", "cannot be saved with a case"),
        (r"@given\(.*?\n", "@given(x=st.integers(3, 1))\n", "InvalidArgument"),
        (r"reference, x\)", "reference, x, extra)", "It must take (student, reference, x)"),
        ('""".*"""', "", "has no docstring"),
        (r"assert_agrees\(s.*", "pass", "checks nothing"),
        (r"assert_agrees\(s.*", "assert student.double(x) == 0", "Pass the call to assert_agrees"),
        (r"assert_agrees\(s.*", "np.testing.assert_allclose(student.double(x), 2 * x)", "Pass the call to"),
        (r"double\(x\)", "double(x=x)", "by position"),
        (r"reference\(x\)", "3 * x", "no fair case could be drawn for test_values"),
    ],
)
def test_an_error_in_a_suite_names_the_file_and_the_remedy(tmp_path, monkeypatch, old, new, words):
    monkeypatch.setattr(sampling, "MAX_ROUNDS", 8)
    path = save(tmp_path / "test_double.py", SUITE.format(name="double").encode())
    edit(path, old, new)
    with pytest.raises(UserError) as caught:
        sampling.draw({"double": suite.load_one(path, tmp_path / "none/none.ipynb")}, "0")
    assert str(caught.value).startswith(str(path))
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("### END SOLUTION", "", "each BEGIN has its END"),
        ('"grade_id": "check_double"', '"grade_id": "test_double"', "Add Autograder tests with the ID check_double"),
        ('"grade_id": "double"', '"grade_id": "twice"', "no Autograded answer with the ID double"),
        ('"grade_id": "setup"', '"grade_id": "double"', "several cells with the ID double"),
        ('"points": 1', '"points": "one"', "has a damaged cell"),
        ('"outputs": \\[\\],', "", "has a damaged cell"),
        ('"cells"', '<<<<<<< "cells"', "is cut short or damaged"),
    ],
)
def test_an_error_in_a_notebook_names_the_file_and_the_remedy(small, old, new, words):
    before = small.handout_path.read_bytes()
    edit(small.solution_path, old, new)
    said = olsgrade("release", "small", code=1)
    assert str(small.solution_path) in said
    assert words in said
    assert said.count("\n") == 1
    assert small.handout_path.read_bytes() == before
