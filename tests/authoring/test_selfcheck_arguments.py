"""A self-check calls an answer, and reads its result, as the hidden checks do."""

import numpy as np
import pandas as pd
import pytest
from editing import edit_cells
from helpers import olsgrade, save

from olsgrade.authoring.handout import list_arguments
from olsgrade.grading.expected import like
from olsgrade.grading.selfcheck.judging import matches
from olsgrade.grading.suites import suite
from olsgrade.sandbox import wire
from olsgrade.sandbox.child.invoke import Invoker

SUITE = '''
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from olsgrade.toolkit import Exercise, assert_agrees, require

exercise = Exercise()


@exercise.sound
def plain(x, places):
    return x[places + [0]] * 2


@pytest.mark.points(1)
{inputs}
def test_values(student, reference, places):
    """Picks the right entries."""
    require(len(places) > 1)
    x = np.arange(3.0)
    assert_agrees(student.pick(x, places), reference(x, places))
'''
DRAWN = "@given(places=st.lists(st.integers(0, 2)))"
CHECK = '@selfcheck("pick")\ndef _examples():\n    selfcheck_equal(pick, [4, 5], [1], expected=[10, 8])'


def test_a_list_stays_a_list_where_the_hidden_checks_pass_one(course, capsys):
    olsgrade("add", "lists", "pick")
    assignment = course.assignment("lists")
    save(assignment.suites_folder / "test_pick.py", SUITE.format(inputs=DRAWN).encode())
    edit_cells(assignment, check_pick=CHECK)
    olsgrade("release", "lists")
    exec(assignment.self_checks_in("en").read_bytes(), names := {})
    exec(f"def pick(x, places):\n    return x[places + [0]] * 2\n{CHECK}", names)
    assert "pick: self-check passed." in capsys.readouterr().out
    exec(f"def pick(x, places):\n    return x[places]\n{CHECK}", names)
    assert "pick(np.array([4.0, 5.0]), [1])" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("inputs", "positions"),
    [
        (DRAWN, (1,)),
        ("@example(places=[0, 1])", (1,)),
        ("@example(places=np.array([0, 1]))", ()),
        ("@example(places=None)", ()),  # the check fails, which is for `validate` to report
    ],
)
def test_the_lists_are_found_in_any_kind_of_check(tmp_path, inputs, positions):
    path = save(tmp_path / "autograder/test_pick.py", SUITE.format(inputs=inputs).encode())
    assert list_arguments.positions(suite.load_one(path, tmp_path / "solutions/lists.ipynb")) == positions


@pytest.mark.parametrize(
    ("result", "right", "is_right"),
    [
        (pd.Series(["pass", "fail"], index=[7, 3]), ["pass", "fail"], True),
        (pd.Series(["pass", "fail"], dtype="category"), np.array(["pass", "fail"]), True),
        ((pd.Series(["pass"]), 1), (["pass"], 1), True),
        (pd.Series([1.5, 2]), [1.5, 2], True),
        (pd.Series(["fail", "pass"], index=[1, 0]), ["pass", "fail"], False),
        (pd.Series(["pass"]), ["pass", "fail"], False),
        (pd.Series(["pass", None]), ["pass", "fail"], False),
        (pd.Series(["1", "2"]), [1, 2], False),
        (pd.DataFrame({"result": ["pass", "fail"]}), ["pass", "fail"], False),
        (pd.Series([1.0, 2.0]), pd.Series([1.0, 2.0], index=[7, 3]), True),
        (pd.Series({2020: 1.0, 2021: 2.0}), pd.Series({2020: 1.0, 2021: 2.0}).rename_axis("year"), True),
        (pd.Series({2021: 1.0, 2020: 2.0}), pd.Series({2020: 1.0, 2021: 2.0}).rename_axis("year"), False),
    ],
)
def test_a_series_is_judged_as_the_grader_judges_it(result, right, is_right):
    reply = Invoker()(lambda: result, wire.Call("f", ()))
    assert matches(result, right, 1e-8) == (like(right).fault(reply) is None) == is_right
