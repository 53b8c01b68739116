"""A lecturer's own nbgrader assignment: the one that nbgrader ships, and a small one with every kind of test."""

import contextlib
import json
import shutil
import zipfile
from pathlib import Path

import nbgrader
import pytest
from editing import BLOCK, edit
from helpers import ROOT, columns, confined, keys, olsgrade, rows, save, snapshot
from nbgrader.api import Gradebook

from olsgrade.grading.course import Course
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.sandbox.confinement import isolation

GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
TESTS = ["correct_squares", "squares_invalid_input", "correct_sum_of_squares", "sum_of_squares_uses_squares"]
RIGHT = "def double(x):\n    return 2 * x"
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(21) == 42, 'SECRET'\n### END HIDDEN TESTS"


def cell(source, tag="", kind="code", **role):
    role = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": tag} | role
    code = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": {"nbgrader": role} if tag else {}} | code


def checking(source, tag):
    return cell(source, tag, grade=True, locked=True, points=1)


def encoded(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2}).encode()


SMALL = {
    "one.ipynb": [
        cell("%matplotlib inline\n!pip install numpy\nimport numpy as np\nfrom given import TWO", "start", locked=True),
        cell(RIGHT, "answer", solution=True),
        checking(f"assert double(1) == TWO\n{HIDDEN}", "asserts"),
        checking("np.mean([double(n) == 2 * n for n in range(4)])", "share"),
        checking("double(3) == 6", "check_answer"),
        cell("print('model')", "shown", solution=True, grade=True, points=2),
    ],
    "two.ipynb": [
        cell("Count the lines.", kind="markdown"),
        cell("lines = len(open('data/a.txt').readlines())", "answer", solution=True),
        checking("%time assert lines == 2 and 'double' not in globals()", "asserts"),
    ],
}
FULL = {"asserts": 1, "share": 1, "check_answer": 1, "two.asserts": 1}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    root = tmp_path_factory.mktemp("lecturer") / "course"
    olsgrade("init", root)
    for name, cells in SMALL.items():
        save(root / "solutions/small" / name, encoded(cells))
    save(root / "solutions/small/given.py", b"TWO = 2")
    save(root / "solutions/small/data/a.txt", b"a\nb\n")
    with contextlib.chdir(root):
        olsgrade("release", "small")
    return Course(root).assignment("small")


@pytest.fixture(scope="module")
def grade(small):
    with contextlib.closing(Worker(WorkerSetup(small, isolation.for_our_own()))) as worker:
        worker.draw_cases("0")

        def findings(answer=RIGHT, change=lambda cells: None, names=("b.ipynb", "a.ipynb")):
            one, two = (json.loads(path.read_bytes())["cells"] for path in small.notebooks(small.released))
            one[1]["source"], two[1]["source"] = answer, SMALL["two.ipynb"][1]["source"]
            change(one)
            return worker.grade(
                GradingTask([SubmittedFile(name, encoded(each)) for name, each in zip(names, (one, two), strict=False)])
            )

        yield findings


def points(findings):
    return {each.name: each.score for each in findings.exercises}


def strip_metadata(cells):
    for each in cells:
        each.update(metadata={}, id="")


@pytest.mark.parametrize(
    "change",
    [
        lambda cells: None,
        strip_metadata,
        lambda cells: cells.pop(2),
        lambda cells: cells.pop(0),
        lambda cells: cells.insert(1, cells[2] | {"source": "1 / 0", "metadata": {}, "id": "mine"}),
        lambda cells: cells.append(cells[2]),
        lambda cells: cells[0].update(source="TWO = 3"),
        lambda cells: cells.insert(2, cell("import os; os._exit(1)")),
    ],
)
def test_a_right_answer_keeps_its_points_whatever_happened_to_the_cells(grade, change):
    findings = grade(RIGHT.replace("return", "np.ones(1) / 0; return"), change)
    assert (points(findings), findings.all_flags) == (FULL, [])


def test_the_instructors_tests_count_and_a_hidden_one_is_not_quoted(grade):
    findings = grade("def double(x):\n    return min(2 * x, 2)", lambda cells: cells[2].update(source="pass"))
    assert points(findings) == FULL | {"asserts": 0, "share": 0.5, "check_answer": 0}
    said = feedback(findings.by_name["asserts"])
    assert "A hidden test fails" in said
    assert "SECRET" not in said
    assert "42" not in said


def test_a_visible_line_is_quoted_with_the_students_own(grade):
    said = feedback(grade("def double(x):\n    return x[0]").by_name["asserts"])
    assert all(each in said for each in ("assert double(1) == TWO", "not subscriptable", "return x[0]"))


@pytest.mark.parametrize(
    ("line", "key"),
    [("import sys; print(x, file=sys.stderr)", "doubt.test-unclear"), ("import no_such", "doubt.test-needs-module")],
)
def test_what_may_not_be_the_students_fault_is_flagged(grade, line, key):
    found = grade(RIGHT.replace("return", f"{line}; return")).by_name["asserts"]
    assert (found.score, found.flag.key) == (None, key)


def test_a_blank_is_not_attempted(grade, small):
    found = grade(small.lesson.by_tag["answer"].source).by_name
    assert [(found[name].status, found[name].score) for name in ("asserts", "shown")] == [("not attempted", 0)] * 2


def test_a_missing_notebook_is_flagged(grade):
    findings = grade(names=["only.ipynb"])
    assert (points(findings), keys(findings.flags)) == (FULL | {"two.asserts": 0}, ["doubt.notebook-missing"])


def test_code_for_a_marker_comes_with_fresh_outputs(grade):
    source = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('four is', double(2))"
    forged = [{"output_type": "stream", "name": "stdout", "text": "FORGED"}]
    found = grade(change=lambda cells: cells[5].update(source=source, outputs=forged)).by_name["shown"]
    assert (found.status, len(found.pictures)) == ("awaits marking", 1)
    assert "four is 4" in found.text
    assert "FORGED" not in found.text


def test_validate_gives_every_problem_at_once(small, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(small.course.root, tmp_path / "course"))
    edit("solutions/small/one.ipynb", "21", "20")
    edit("solutions/small/two.ipynb", r"len\(", "1 + len(")
    olsgrade("release", "small")
    save("assignments/small/stray.txt", b"")
    said = olsgrade("validate", "small", code=1)
    assert all(
        each in said for each in ("of asserts earns 0", "of two.asserts earns 0", "stray.txt", "share a process")
    )


def test_a_folder_without_points_is_not_said_to_be_absent(course):
    save("solutions/notes/a.ipynb", encoded([cell("1")]))
    assert "has no readable notebook with nbgrader's points" in olsgrade("release", "notes", code=1)


@confined
def test_nbgraders_own_sample_goes_through_the_week(course):
    source = shutil.copytree(GUIDE / "source/ps1", course.root / "solutions/ps1")
    shutil.copytree(GUIDE / "submitted", "submitted")
    before = snapshot(source)
    olsgrade("release", "ps1", "--zip", "ps1.zip")
    with zipfile.ZipFile("ps1.zip") as archive:
        assert [Path(name).name for name in archive.namelist()[1:]] == [
            "problem1.ipynb",
            "problem2.ipynb",
            "jupyter.png",
        ]
    assert snapshot(source) == before
    olsgrade("grade", "ps1", "submitted", "--jobs", "1")
    out = course.assignment("ps1").results
    # As nbgrader's own manual shows them.
    assert columns(out, *TESTS) == {"bitdiddle": ("0", "1", "0", "0.5"), "hacker": ("1", "1", "0.5", "0.5")}
    save(
        "marks.csv",
        "\n".join(
            ["student,question,points", *(f"hacker,{each},1" for each in course.assignment("ps1").lesson.written)]
        ).encode(),
    )
    olsgrade("mark", out, "--import", "marks.csv")
    assert (rows(out)["hacker"]["final"], rows(out)["hacker"]["max_score"]) == ("8", "13")
    assert "assert squares(1) == [1]" in (out / "feedback/bitdiddle.html").read_text("utf-8")
    assert "correct_squares: wrong" in olsgrade("appeal", out, "bitdiddle", "correct_squares")
    olsgrade("mark", out, "--pack", "1")
    with Gradebook(f"sqlite:///{out.parent}/gradebook.db") as book:
        assert book.find_submission("ps1", "hacker").score == 8

    ((_, name, text),) = BLOCK.findall((ROOT / "docs/nbgrader.md").read_text("utf-8"))
    save(name, text.encode())
    assert "a test cell with the ID check_squares" in olsgrade("release", "ps1", code=1)
    edit(source / "problem1.ipynb", '"correct_squares"', '"check_squares"')
    olsgrade("release", "ps1")
    olsgrade("validate", "ps1", "--seeds", "1")
    olsgrade("grade", "ps1", "submitted", "--jobs", "1")
    assert columns(out, "squares", *TESTS[1:], "part-a")["hacker"] == ("1", "1", "0.5", "0.5", "1")


@confined
def test_an_assignment_whose_tests_have_no_points(course):
    notebook = encoded([cell(RIGHT, "answer", solution=True), cell("double(2)", "t", grade=True, points=0)])
    save("solutions/free/a.ipynb", notebook)
    save("class/s1.ipynb", notebook)
    olsgrade("release", "free")
    olsgrade("grade", "free", "class", "--jobs", "1")
    assert columns("results/free", "status", "final") == {"s1": ("ok", "0")}
