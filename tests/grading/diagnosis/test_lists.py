"""An author's exercises on plain lists, with no catalogue, and those that give no partial credit."""

import contextlib
import json
import textwrap

import pytest
from helpers import ROOT, olsgrade, parts

from olsgrade.grading.course import Course
from olsgrade.grading.engine.worker import Worker, WorkerSetup
from olsgrade.grading.notebook.cells import Cell
from olsgrade.sandbox.confinement import isolation

SUITE = """import pytest
from hypothesis import example, given, strategies as st
from olsgrade.toolkit import Exercise, assert_agrees
exercise = Exercise({options})
@exercise.sound
def plain({args}):
    return {formula}
@pytest.mark.points(4)
{given}
def test_values(student, reference, {args}):
    "Gives the right values."
    assert_agrees(student.{name}({args}), reference({args}))
"""
LISTS = "@given(items=st.lists(st.integers(1, 5), max_size=7))\n@example(items=[])"
OFTEN_EMPTY = "@given(items=st.just([]) | st.lists(st.integers(1, 5), min_size=4, max_size=7))"
EXERCISES = {
    "distinct": ("items", "list(dict.fromkeys(items))", LISTS, ""),
    "ordered": ("items", "sorted(items)", LISTS, "barred=('sort', 'sorted'), may_change_arguments=True"),
    "total": ("items", "sum(items)", LISTS, "partial_credit=False"),
    "mend": ("items", "sum(items) + len(items) + 1", LISTS, ""),
    "least": ("items", "min(items)", "@given(items=st.lists(st.integers(1, 50), min_size=2, max_size=7))", ""),
    "counts": ("items", "{item: items.count(item) for item in items if item > 2}", OFTEN_EMPTY, ""),
    "size": ("", "10000.0", "", ""),
}
TO_MEND = """def mend(items):
    return sum(items) + len(items) + (len(items) < 9)
### BEGIN SOLUTION
def mend(items):
    return sum(items) + len(items) + 1
### END SOLUTION"""
LOOP = "out = {}\nfor each in items:\n    if each not in out:\n        {}\nreturn out"
IN_PLACE = "for i in range(len(items)):\n    items.insert(0, items.pop(items.index(max(items[i:]), i)))\nreturn items"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("lists") / "course"
    Course(ROOT).copy_to(root)
    with contextlib.chdir(root):
        for name, (args, formula, given, options) in EXERCISES.items():
            olsgrade("add", "lists", name)
            text = SUITE.format(name=name, args=args, formula=formula, given=given, options=options)
            (root / f"autograder/lists/test_{name}.py").write_text(text)
        assignment = Course(root).assignment("lists")
        content = json.loads(assignment.solution_path.read_text("utf-8"))
        next(cell for cell in content["cells"] if cell["id"] == "mend")["source"] = TO_MEND
        assignment.solution_path.write_text(json.dumps(content))
        olsgrade("release", "lists")
    with contextlib.closing(Worker(WorkerSetup(Course(root).assignment("lists"), isolation.for_our_own()))) as worker:
        worker.draw_cases("0")

        def grade(name, body, before=""):
            source = f"{before}\ndef {name}({EXERCISES[name][0]}):\n{textwrap.indent(body, '    ')}".lstrip()
            return worker.engine.grade([Cell(1, "code", source, name)]).by_name[name]

        grade.self_checks = assignment.self_checks_in("en").read_text("utf-8")
        yield grade


@pytest.mark.parametrize(
    ("body", "key"),
    [
        (LOOP.format("[items[0]]", "out.append(each)"), "ask.empty"),
        (LOOP.format("[]", "out = out.append(each)"), "ask.in-place"),
        (LOOP.format("[]", "out += each"), "said.one-edit"),
        (LOOP.format("[]", "out.append(each)\n        return out"), "said.one-edit"),
        ("out = list(dict.fromkeys(items))\nitems.clear()\nreturn out", "form.changed-list"),
        ("return [*items, *items[::2], 9, 9][1:] * 2", "noun.list"),
    ],
)
def test_a_slip_with_a_list_is_named_as_that_and_shown(graded, body, key):
    found = graded("distinct", body)
    assert key in parts(found.explanation)
    assert found.example


@pytest.mark.parametrize("body", ["return least(items)", "return minimum(items)", "return max(items)"])
def test_no_edit_brings_in_the_method(graded, body):
    assert graded("least", body).score == 0


def test_spare_keys_are_no_fault_of_form_where_the_keys_are_the_answer(graded):
    found = graded("counts", "return {item: items.count(item) for item in items}")
    assert "form.keys" not in parts(found.explanation)
    assert found.share < 0.75


def test_an_empty_input_earns_no_share(graded):
    assert graded("counts", "for item in items:\n    item.sort()\n    item[7] = item[8]\nreturn {}").score == 0


@pytest.mark.parametrize("body", ["return sorted(items)", "items.sort()\nreturn items", "f = sorted\nreturn f(items)"])
def test_a_bar_holds_for_pythons_own_functions_and_methods(graded, body):
    assert graded("ordered", body).status == "barred"


def test_a_bar_holds_in_a_lambda_that_became_a_helper(graded):
    before = "import functools\nhelper = functools.partial(lambda items: sorted(items))"
    assert graded("ordered", "return helper(items)", before).status == "barred"


def test_a_bar_does_not_hold_in_a_lambda_that_only_made_a_constant(graded):
    before = "ZERO = min([[0], [1]], key=lambda row: sorted(row))[0]"
    assert graded("ordered", f"assert ZERO == 0\n{IN_PLACE}", before).score == 4


def test_a_variable_with_a_barred_name_and_a_change_that_is_allowed_cost_nothing(graded):
    assert graded("ordered", f"sort = sorted = 0\nitems = items if sort == sorted else []\n{IN_PLACE}").score == 4
    assert '"may_change_arguments": 1' in graded.self_checks


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("total", "return sum(items) + 1"),
        ("total", "print(sum(items))"),
        ("size", "return 9999.0"),
        ("mend", "return len(items) + sum(items)"),
        ("mend", "return sum(items) + len(items) + (len(items) < 9)  # as it was, and right on our cases"),
    ],
)
def test_some_exercises_give_no_share(graded, name, body):
    assert graded(name, body).score == 0
