"""What `release` writes, and what it hands out."""

import json
import re
import zipfile

import pytest
from editing import edit, edit_cells
from helpers import CLOSED_FORM, ROOT, olsgrade, save

from olsgrade.authoring.handout import mistake_signatures, points_and_bars
from olsgrade.grading.course import Course
from olsgrade.grading.notebook.lesson import Lesson

GRAM, FIT = "autograder/closed-form/test_gram.py", "autograder/closed-form/catalogue/fit_ols.py"


@pytest.fixture(autouse=True)
def unnamed(monkeypatch):
    """Working out what each mistake gives takes seconds, and the tests of the self-checks cover it."""
    monkeypatch.setattr(mistake_signatures, "mistakes", lambda *_: ())


def released(course):
    olsgrade("release", "closed-form")
    return {cell.tag: cell.source for cell in course.assignment("closed-form").handout.cells}


@pytest.mark.parametrize(("stated", "is_omitted"), [("3 points", False), ("2.3 points", True), ("13 points", True)])
def test_points_in_a_tasks_text_are_not_the_end_of_another_number(stated, is_omitted):
    content = json.loads(json.dumps(CLOSED_FORM.handout.notebook))
    prompt = content["cells"][CLOSED_FORM.handout.prompt("sse").number - 1]
    prompt["source"] = f"## The sum of squares\n\nThis earns {stated}."
    lesson = Lesson("closed-form", json.dumps(content).encode())
    assert len(list(points_and_bars.omissions(lesson, {"sse": None}))) == is_omitted


def test_the_shipped_course_is_released(course):
    assert "brought up to date" not in olsgrade("release", "--zip", "handout.zip")
    with zipfile.ZipFile("handout.zip") as archive:
        paths = [f"assignments/{name}/{name}{end}" for name in course.names for end in (".ipynb", "-selfchecks.py")]
        assert archive.namelist() == ["assignments/README.md", *paths]
        assert all(archive.read(name) == (ROOT / name).read_bytes() for name in archive.namelist())


def test_one_assignment_goes_out_alone_from_the_installed_course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    olsgrade("release", "closed-form", "--zip", "week.zip")
    with zipfile.ZipFile("week.zip") as archive:
        guide, lesson, self_checks = (archive.read(name).decode() for name in archive.namelist())
    assert not re.search("singularity|remedies", guide)
    later = [name for each in Course(ROOT).assignments[1:] for name in each.handout.exercises]
    assert not [name for name in later if re.search(rf"\b{name}\(", guide + lesson + self_checks)]


def test_points_and_bars_are_written_in_any_language(course):
    edit_cells(
        course.assignment("closed-form"),
        task_gram="### Opgave 7: `gram` (3,0 punten)\n\n**Tip:** `X.T`\n\nGeef 3 punten.",
        task_fit_ols="### Aufgabe 6: `fit_ols` (Punkte: 1)\n\n**Verboten:** `lstsq`, `polyfit` <!-- bars -->\n\nEnde.",
    )
    edit(GRAM, r"points\(1\)", "points(1.5)")
    edit(FIT, r'barred=\("lstsq", "polyfit"\)', 'barred=("pinv",)')
    edit("autograder/closed-form/catalogue/inverse_2x2.py", r", barred=BARRED.*?\)", ")")
    edit("autograder/closed-form/catalogue/gram.py", r"Exercise\(", 'Exercise(barred=("cov",), ')
    cells = released(course)
    assert cells["task_gram"].split("\n\n") == [
        "### Opgave 2: `gram` (3,5 punten)",
        "**Tip:** `X.T`",
        "Geef 3 punten.",
        "**Barred:** `cov` <!-- bars -->",  # the first such label in the lesson
    ]
    assert (
        cells["task_fit_ols"] == "### Aufgabe 6: `fit_ols` (Punkte: 5)\n\n**Verboten:** `pinv` <!-- bars -->\n\nEnde."
    )
    assert 'barred=["pinv"])' in cells["check_fit_ols"]
    assert "Barred" not in cells["task_inverse_2x2"]
    assert "barred=[]," in cells["check_inverse_2x2"]
    assert "| 2 | `gram` | $X^\\top X$ | 3.5 |" in cells["introduction"]
    assert "| **32.5** |" in cells["introduction"]
    assert "| 32.5 |" in course.guide.read_text("utf-8")
    assert course.assignment("closed-form").handout.title("gram") == "Opgave 2: `gram`"
    assert released(course) == cells


def test_a_list_of_bars_over_two_lines_is_found(course):
    task = "### Exercise 6: `fit_ols` (5 points)\n\n**Verboten:** `lstsq`,"
    edit_cells(course.assignment("closed-form"), task_fit_ols=f"{task}\n`polyfit`")
    assert released(course)["task_fit_ols"] == f"{task} `polyfit` <!-- bars -->"


def test_an_empty_table_of_two_columns_names_the_exercises(course):
    table = "# Lesson\n\n| Exercise | Points |\n|:--|--:|\n| **Total** | **0** |"
    edit_cells(course.assignment("closed-form"), introduction=table)
    assert "\n| `gram` | 3 |\n" in released(course)["introduction"]


def test_dropping_an_exercise_and_a_question(course):
    assignment = course.assignment("closed-form")
    (assignment.suites_folder / "test_sse.py").unlink()
    assert "test_sse.py is missing. Write it, or delete the cells of sse" in olsgrade("release", code=1)
    edit_cells(assignment, task_sse=None, sse=None, check_sse=None, question_true_line=None, written_true_line=None)
    assert "waits for sse, which is no exercise" in olsgrade("release", "closed-form")
    cells = released(course)
    assert "`sse`" not in cells["introduction"]
    assert re.search(r"\| 7 \| `plot_fit` .* 4 \|\n\| \| Written .* 2 \|\n.*\*\*27\*\* \|$", cells["introduction"])
    assert cells["task_plot_fit"].startswith("### Exercise 7: `plot_fit` (4 points)")
    assert "| 27 |" in course.guide.read_text("utf-8")


def test_an_added_exercise_joins_the_lesson(course):
    olsgrade("add", "closed-form", "residuals")
    cells = {cell.tag: cell.source for cell in course.assignment("closed-form").handout.cells}
    assert list(cells)[list(cells).index("recap") - 1] == "check_residuals"
    assert "| 9 | `residuals` | | 1 |" in cells["introduction"]
    assert "already has" in olsgrade("add", "closed-form", "residuals", code=1)
    assert "already has" in olsgrade("add", "closed-form", "setup", code=1)
    assert "cannot name" in olsgrade("add", "../out", "f", code=1)
    assert "cannot name" in olsgrade("add", "closed-form", "class", code=1)


def test_files_go_out_unless_they_may_hold_answers(course):
    folder = course.assignment("closed-form").solution_path.parent
    going = {"data/tips.csv": b"\xef\xbb\xbf1;2\r\n", "helpers.py": b"SCALE = 2"}
    withheld = {"closed-form.py": b"### BEGIN SOLUTION", "Copy1.ipynb": b"{}", "closed-form.pdf": b"%PDF"}
    for name, content in (going | withheld | {".DS_Store": b""}).items():
        save(folder / name, content)
    before = course.assignment("closed-form").version
    said = olsgrade("release", "closed-form")
    assert course.assignment("closed-form").data_files == going
    assert course.assignment("closed-form").version != before
    assert all(f"{name} is left out" in said for name in withheld)
    (folder / "helpers.py").unlink()
    assert "helpers.py is not part of the release" in olsgrade("release", "closed-form", "--zip", "week.zip")
    with zipfile.ZipFile("week.zip") as archive:
        assert archive.namelist()[2:-1] == ["assignments/closed-form/data/tips.csv"]


@pytest.mark.parametrize(("count", "size"), [(51, 1), (1, 17 << 20)])
def test_more_data_than_the_sandbox_holds_are_refused(course, count, size):
    for number in range(count):
        save(course.root / f"solutions/remedies/{number}.csv", b"1" * size)
    assert "holds more than can go out" in olsgrade("release", "remedies", code=1)


def test_init_overwrites_nothing(course):
    assert "is not empty" in olsgrade("init", course.root, code=1)


def test_nothing_that_only_the_solution_showed_goes_out(course):
    assignment = course.assignment("closed-form")
    content = json.loads(assignment.solution_path.read_bytes())
    content["metadata"]["widgets"] = {"state": "SECRET"}
    cells = {cell["id"]: cell for cell in content["cells"]}
    cells["gram"]["metadata"]["colab"] = {"outputs": "SECRET"}
    cells["written_true_line"]["source"].insert(1, "![](attachment:work.png) ![](my%20working.png)\n")
    cells["written_true_line"]["attachments"] = {"work.png": {"image/png": "SECRET"}}
    cells["task_gram"]["source"].append("\n![](attachment:a%20b.png)")
    cells["task_gram"]["attachments"] = {"a b.png": {"image/png": "WANTED"}, "b.png": {"image/png": "SECRET"}}
    save(assignment.solution_path, json.dumps(content).encode())
    save(assignment.solution_path.with_name("my working.png"), b"SECRET")
    assignment.solution_path.with_name("data").symlink_to(assignment.suites_folder)
    said = olsgrade("release", "closed-form")
    assert "my working.png is left out" in said
    assert "data is left out, because it is a link" in said
    assert {path.name for path in assignment.handout_path.parent.iterdir()} == {
        "closed-form.ipynb",
        "closed-form-selfchecks.py",
    }
    assert re.findall("SECRET|WANTED", assignment.handout_path.read_text("utf-8")) == ["WANTED"]


@pytest.mark.parametrize("marker", ["### Begin solution", "# BEGIN  SOLUTION", "### begin_hidden_tests"])
def test_a_marker_that_nbgrader_would_miss_is_refused(course, marker):
    edit_cells(course.assignment("closed-form"), gram=f"def gram(X):\n    {marker}\n    return X.T @ X")
    assert f"the cell gram has the line `{marker}`" in olsgrade("release", "closed-form", code=1)


def test_the_fine_print_has_one_source(course):
    save(course.fine_print, b"\xef\xbb\xbf## Rules\r\n\r\nBe kind.\r\n")
    assert released(course)["fine_print"] == "## Rules\n\nBe kind."


def test_an_older_course_copy_is_told_to_nbgrader_once(course):
    edit("nbgrader_config.py", r"c.GenerateAssignment[^\n]*", "")
    assert ["new last line" in olsgrade("release", "closed-form") for _ in range(2)] == [True, False]


def test_points_that_were_typed_in_a_heading_are_not_undone_in_silence(course):
    edit(course.assignment("closed-form").solution_path, r"`gram` \(\d+ points\)", "`gram` (17 points)")
    assert "The heading of gram said 17 points" in olsgrade("release", "closed-form")
