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
from msgspec.structs import replace
from nbgrader.api import Gradebook

from olsgrade.grading.course import Course
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.sandbox import limits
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


def configure(root, text):
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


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
    save(root / "solutions/small/two.pdf", b"%PDF")
    configure(root, "c.Autograde.exclude_overwriting = {'small': ['own.py']}")
    save(root / "solutions/small/own.py", b"NUMBER = 0")
    with contextlib.chdir(root):
        olsgrade("release", "small")
    return Course(root).assignment("small")


@pytest.fixture(scope="module")
def grade(small):
    with contextlib.closing(Worker(WorkerSetup(small, isolation.for_our_own()))) as worker:
        worker.draw_cases("0")

        def findings(answer=RIGHT, change=lambda cells: None, names=("b.ipynb", "a.ipynb"), beside=(), timeout=30):
            one, two = (json.loads(path.read_bytes())["cells"] for path in small.notebooks(small.handout_path))
            one[1]["source"], two[1]["source"] = answer, SMALL["two.ipynb"][1]["source"]
            change(one)
            notebooks = [SubmittedFile(name, encoded(each)) for name, each in zip(names, (one, two), strict=False)]
            marker = worker.engine.nbgrader_test_runner
            marker.tests = replace(marker.tests, timeout=timeout)
            return worker.grade(GradingTask([*notebooks, *beside]))

        yield findings


def test_an_export_of_any_of_the_solutions_notebooks_does_not_go_out(small):
    assert small.data_files.keys() == {"given.py", "own.py", "data/a.txt"}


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
        lambda cells: cells.insert(1, cells[2]),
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


AS_IN_JUPYTER = {
    "threads": "from multiprocessing.pool import ThreadPool\nassert ThreadPool(2).map(abs, [-1]) == [1]",
    "SQLite": "import sqlite3\ndb = sqlite3.connect('a.db')\ndb.execute('create table t (x)')\ndb.commit()",
    "await": "import asyncio\nawait asyncio.sleep(0.001)",
    "a running loop": "import asyncio\nasyncio.get_running_loop()",
    "history": "assert _ == 42 and In[-2] == '6 * 7'",
    "%run": "%run given.py",
    "warnings": "import warnings\nwith warnings.catch_warnings(record=True) as seen: warnings.warn('a')\nassert seen",
    "variable": "import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'",
    "copies": "import shutil\nshutil.copytree('data', 'more')\nopen('given.py', 'a').close()",
    "shelve": "import shelve\nshelve.open('a').close()",
    "scikit-learn's threads": "import threadpoolctl\nassert threadpoolctl.threadpool_info()",
    "shell lines": "files = !ls\n%autosave 60",
    "many files": "for n in range(250): open(f'frame{n}', 'w').close()",
    "figures": "import matplotlib.pyplot as plt\nplt.plot([1]); plt.show()\nassert not plt.gca().lines",
}


@pytest.mark.parametrize("code", AS_IN_JUPYTER.values(), ids=AS_IN_JUPYTER)
def test_a_cell_runs_as_in_jupyter(grade, code):
    findings = grade(f"{code}\n{RIGHT}", lambda cells: cells.insert(1, cell("6 * 7")))
    assert (points(findings), findings.all_flags) == (FULL, [])


def test_an_install_or_autoreload_puts_no_wrong_answer_in_doubt(grade):
    findings = grade("%pip install numpy\n%load_ext autoreload\n%autoreload 2\ndef double(x):\n    return 2")
    assert (findings.by_name["asserts"].score, findings.all_flags) == (0, [])


def test_the_notebooks_share_the_students_folder(grade):
    names = ("s1/ps/b.ipynb", "s1/ps/a.ipynb")
    files = {"s1/ps/in/n.csv": b"2", "s1/ps/given.py": b"TWO = 3", "s1/ps/own.py": b"NUMBER = 2"}
    answer = f"import own\nassert own.NUMBER == int(open('in/n.csv').read())\n{RIGHT}\nopen('data/a.txt', 'w')"
    findings = grade(answer, names=names, beside=[SubmittedFile(*file) for file in files.items()])
    assert points(findings) == FULL | {"two.asserts": 0}  # the first notebook emptied its file
    assert points(grade()) == FULL


def test_a_cell_past_the_timeout_keeps_its_definitions_and_is_named(grade):
    assert points(grade(f"{RIGHT}\nwhile True: pass", timeout=0.3)) == FULL
    found = grade(f"import time; time.sleep(60)\n{RIGHT}", timeout=0.3).by_name["asserts"]
    assert (found.score, found.flag) == (0, None)
    assert "`import time; time.sleep(60)` was stopped after 0.3 seconds" in feedback(found)


@confined
@pytest.mark.parametrize(
    ("code", "key"),
    [
        ("import os\ntry: os.fork() or os._exit(0)\nexcept OSError: pass", "refusal"),
        (f"try: open({__file__!r})\nexcept OSError: pass", "refusal"),
        ("import os; os.symlink('given.py', 'link')", "refusal"),
        ("!echo 2 > two.txt", "refusal"),
        ("np.ones(10**10)", "refusal"),
        ("import os; os._exit(1)", "stop"),
        ("for n in range(1100): open(f'frame{n}', 'w').close()", "stop"),
        ("import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass", "stop"),
    ],
)
def test_points_that_are_lost_after_a_refusal_or_a_limit_are_flagged(grade, monkeypatch, code, key):
    monkeypatch.setattr(limits, "INTERRUPT_SECONDS", 0.1)
    wrong = "def double(x):\n    return 2"
    findings = grade(wrong, lambda cells: cells.insert(1, cell(code)), timeout=0.5 if "while" in code else 30)
    assert (findings.by_name["asserts"].score, findings.by_name["two.asserts"].score) == (None, 1)
    assert findings.by_name["asserts"].flag.key == f"doubt.test-after-{key}"


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (RIGHT, "print(In[3])"),
        ("def double(x):\n    raise ValueError(In[-1])", "1"),
        ("def double(x):\n    raise type(In[-1], (Exception,), {})", "1"),
        ("def double(x):\n    __import__('SEC' + 'RET' if x == 21 else 'os')\n    return 2 * x", "1"),
    ],
)
def test_a_student_cannot_have_a_hidden_test_repeated(grade, answer, shown):
    findings = grade(answer, lambda cells: cells[5].update(source=shown))
    said = [*map(feedback, findings.exercises), findings.by_name["shown"].text]
    said += [flag.cause for flag in findings.all_flags]
    assert "SECRET" not in "".join(said)
    assert "21)" not in "".join(said)


def test_a_blank_is_not_attempted(grade, small):
    found = grade(small.handout.by_tag["answer"].source).by_name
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
    assert "loses points in the test cell asserts" in olsgrade("release", "small", code=1)
    save("assignments/small/stray.txt", b"")
    said = olsgrade("validate", "small", code=1)
    assert all(each in said for each in ("out of date", "of two.asserts earns 0", "stray.txt", "share a process"))


OWN_MARKERS = """
c.ClearHiddenTests.begin_test_delimeter = "BEGIN VERBORGEN TESTS"
c.ClearHiddenTests.end_test_delimeter = "EINDE VERBORGEN TESTS"
c.ClearSolutions.code_stub = {"python": "# JOUW CODE"}
c.IncludeHeaderFooter.header = "solutions/header.ipynb"
c.CourseDirectory.ignore = ["private"]
c.ExecutePreprocessor.timeout = 120
"""


def test_the_hand_out_follows_the_courses_configuration(course):
    hidden = "### BEGIN VERBORGEN TESTS\nassert x == 2, 'SECRET'\n### EINDE VERBORGEN TESTS"
    save("solutions/hw/hw.ipynb", encoded([cell("x = math.sqrt(4)", "x", solution=True), checking(hidden, "t")]))
    save("solutions/hw/private/key.txt", b"SECRET")
    save("solutions/hw/tests.py", hidden.encode())
    assert "would go out with the line `### BEGIN VERBORGEN TESTS`" in olsgrade("release", "hw", code=1)
    configure(course.root, OWN_MARKERS)
    assert "header.ipynb" in olsgrade("release", "hw", code=1)
    save("solutions/header.ipynb", encoded([cell("import math")]))
    olsgrade("release", "hw")
    assignment = course.assignment("hw")
    assert [each.source for each in assignment.handout.cells] == ["import math", "# JOUW CODE", ""]
    assert assignment.data_files == {}
    assert json.loads((assignment.suites_folder / "test-cells.json").read_bytes())["timeout"] == 120
    olsgrade("validate", "hw")
    configure(course.root, "1 / 0")
    assert "nbgrader_config.py fails with ZeroDivisionError" in olsgrade("release", "hw", code=1)


@confined
def test_a_solution_that_loses_points_stops_the_release_and_the_first_grading(course):
    cells = [cell("x = open('b.txt').read()", "x", solution=True), checking("assert x == 'a'", "t")]
    save("solutions/hw/hw.ipynb", encoded([cell("!cp a.txt b.txt", "copy", locked=True), *cells]))
    assert "The cell copy is refused `!cp a.txt b.txt`" in olsgrade("release", "hw", code=1)
    assert not Path("assignments/hw").exists()
    save("solutions/hw/b.txt", b"a")
    olsgrade("release", "hw")
    Path("assignments/hw/b.txt").unlink()
    save("class/s1.ipynb", encoded(cells))
    assert "raises FileNotFoundError" in olsgrade("grade", "hw", "class", "--jobs", "1", code=1)


@confined
def test_autotests_a_task_a_students_file_and_names_like_our_own(course):
    answer = cell("x = int(open('x.csv').read())", "answer", solution=True)
    task = cell("Marked for style.", "style", "markdown", task=True, locked=True, points=2)
    cells = [cell("x = 7", "answer", solution=True), checking("### AUTOTEST x", "penalty")]
    notebook = json.loads(encoded([*cells, checking("assert x", "check_answer"), task]))
    notebook["metadata"]["kernelspec"] = {"name": "python3", "language": "python", "display_name": "Python 3"}
    save("solutions/hw/hw.ipynb", json.dumps(notebook).encode())
    shutil.make_archive("solutions/hw/pictures", "zip", GUIDE / "source/ps1")
    shutil.copy(GUIDE / "autotests.yml", course.root)
    olsgrade("release", "hw")
    released = json.loads(Path("assignments/hw/hw.ipynb").read_bytes())["cells"]
    for student, number in {"s1": b"7", "s2": b"8"}.items():
        save(f"submitted/{student}/hw.ipynb", encoded([answer, *released[1:]]))
        save(f"submitted/{student}/x.csv", number)
        shutil.copy("assignments/hw/pictures.zip", f"submitted/{student}")
    olsgrade("grade", "hw", "submitted", "--jobs", "1")
    expected = {"s1": ("1", "0", "", ""), "s2": ("0", "0", "", "")}
    assert columns("results/hw", "question penalty", "penalty", "style", "final") == expected
    assert columns("results/hw", "status") == {"s1": ("ok",), "s2": ("ok",)}
    with Gradebook(f"sqlite:///{course.results}/gradebook.db") as book:
        book.find_grade("check_answer", "hw", "hw", "s1").manual_score = 0.5
        book.db.commit()
    olsgrade("grade", "hw", "submitted", "--jobs", "1")
    assert rows(course.results / "hw")["s1"]["check_answer"] == "0.5"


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
            [
                "student,question,points",
                *(f"hacker,{each},1" for each in course.assignment("ps1").handout.written_questions),
            ]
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


def test_grading_before_the_release_says_what_to_do(course):
    save("solutions/new/one.ipynb", encoded(SMALL["one.ipynb"]))
    said = olsgrade("grade", "new", save("s1.ipynb", encoded(SMALL["one.ipynb"])), code=1)
    assert "new is not released yet" in said and "Run `olsgrade release new` first." in said
    assert not Path("results/new").exists()


@confined
def test_an_assignment_that_states_its_language_gets_feedback_in_it(course):
    cells = [cell("<!-- lesson language: nl -->", kind="markdown"), cell(RIGHT, "answer", solution=True)]
    save("solutions/new/one.ipynb", encoded([*cells, checking("assert double(1) == 2", "asserts")]))
    olsgrade("release", "new")
    olsgrade("grade", "new", save("s1.ipynb", Path("assignments/new/one.ipynb").read_bytes()), "--jobs", "1")
    assert '<html lang="nl">' in Path("results/new/feedback/s1.html").read_text("utf-8")


@confined
def test_the_formgrader_shows_a_doubt_where_the_first_question_is_written(course):
    """A mark that is entered there replaces the marks in doubt, so the marker must have been shown that doubt."""
    cells = [cell("Because.", "why", "markdown", solution=True, grade=True, points=2)]
    save("solutions/essay/essay.ipynb", encoded(cells))
    olsgrade("release", "essay")
    save("submitted/s1/essay/essay.ipynb", encoded(cells))
    olsgrade("grade", "essay", "submitted")
    olsgrade("mark", "results/essay", "--import", save("marks.csv", b"student,question,points\ns1,why,1\n"))
    cells[0]["source"] = "For another reason."
    save("submitted/s1/essay/essay.ipynb", encoded(cells))
    olsgrade("grade", "essay", "submitted")
    assert columns("results/essay", "status") == {"s1": ("attention",)}
    assert "Needs attention" in Path("results/autograded/s1/essay/essay.ipynb").read_text("utf-8")
