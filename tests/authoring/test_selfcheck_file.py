"""The file with the self-checks: how a notebook finds it, how it is packed, and that it never counts as work."""

import json
import zipfile
from pathlib import Path

import pytest
from editing import edit, edit_cells
from helpers import CLOSED_FORM, ROOT, columns, confined, finals, notebook, olsgrade, save
from IPython.core.error import UsageError
from nbgrader.utils import compute_checksum

from olsgrade.authoring.handout import solution_file
from olsgrade.authoring.validation import validate
from olsgrade.grading.course import Course
from olsgrade.grading.notebook import cells

NAME = "closed-form-selfchecks.py"
OURS = CLOSED_FORM.self_checks_in("en").read_bytes()
REMEDIES = Course(ROOT).assignment("remedies")
UNFIT = {
    "missing": None,
    "empty": b"",
    "cut short": OURS[: len(OURS) // 2],
    "of another lesson": REMEDIES.self_checks_in("en").read_bytes(),
    "of another language": CLOSED_FORM.self_checks_in("nl").read_bytes(),
}


def set_up_cell(hand_out):
    return next(cell for cell in solution_file.as_notebook(json.loads(hand_out)).cells if cell.id == "setup")


def run_set_up(hand_out):
    exec(set_up_cell(hand_out).source, names := {})
    return names


def test_the_set_up_cell_is_short():
    for assignment in Course(ROOT).assignments:
        for language in ("en", "nl"):
            assert set_up_cell(assignment.handout_path_in(language).read_bytes()).source.count("\n") < 20


@pytest.mark.parametrize("content", UNFIT.values(), ids=UNFIT)
def test_an_unfit_file_gets_one_message(here, content):
    if content is not None:
        save(NAME, content)
    with pytest.raises(UsageError, match=f"^{NAME} is missing, or belongs to another lesson or version. Put the"):
        run_set_up(CLOSED_FORM.handout_path.read_bytes())


def test_two_lessons_share_a_folder_and_an_editor_may_have_saved_the_file(here):
    save(NAME, b"\xef\xbb\xbf" + OURS.replace(b"\n", b"\r\n"))
    save("remedies-selfchecks.py", UNFIT["of another lesson"])
    assert "selfcheck_plot" in run_set_up(CLOSED_FORM.handout_path.read_bytes())
    assert "selfcheck_one_of" in run_set_up(REMEDIES.handout_path.read_bytes())


def test_only_other_examples_make_another_version(course, monkeypatch):
    olsgrade("add", "small", "double")
    small = course.assignment("small")
    first = small.handout_path.read_bytes()
    monkeypatch.chdir(small.handout_path.parent)
    edit_cells(small, task_double="### Exercise 1: `double` (1 point)\n\nOther words.")
    olsgrade("release", "small")
    assert "selfcheck" in run_set_up(first)
    edit(small.solution_path, r"\[1, 3\], expected=\[2, 6\]", "[1], expected=[2]")
    olsgrade("release", "small")
    with pytest.raises(UsageError):
        run_set_up(first)

    small = course.assignment("small")
    small.self_checks_in("en").unlink()
    problems = list(validate.release_problems(small, solution_file.read(small)))
    assert problems == [f"{small.self_checks_in('en')} is out of date. Run `olsgrade release`."]


@pytest.mark.parametrize("language", ["en", "nl"])
def test_a_single_file_holds_the_same_source_and_is_read_as_the_same_lesson(here, language):
    olsgrade("release", "closed-form", "--single-file", "--language", language, "--zip", "week.zip")
    with zipfile.ZipFile("week.zip") as archive:
        _, packed = map(archive.read, archive.namelist())
    cell = set_up_cell(packed)
    assert CLOSED_FORM.self_checks_in(language).read_text("utf-8").strip() in cell.source
    assert cell.metadata.jupyter.source_hidden and cell.metadata.nbgrader.checksum == compute_checksum(cell)
    assert "selfcheck_plot" in run_set_up(packed)
    assert cells.read(packed) == cells.read(CLOSED_FORM.handout_path_in(language).read_bytes())


def test_a_single_file_needs_a_zip(course):
    assert "Pass --zip FILE too" in olsgrade("release", "--single-file", code=1)


@confined
def test_the_students_copy_moves_no_mark(here):
    blank_gram = CLOSED_FORM.handout.by_tag["gram"].source
    work = notebook(gram=blank_gram)
    changed = b"def gram(X):\n    return X.T @ X\n" + OURS
    runs_it = notebook(gram=blank_gram, plot_style=f"%run -i {NAME}")
    save("in/without.ipynb", work)
    save(f"in/{NAME}", OURS)
    for student, content, copy in (("same", work, OURS), ("changed", work, changed), ("runs", runs_it, changed)):
        save(f"in/{student}/closed-form.ipynb", content)
        save(f"in/{student}/{NAME}", copy)
    olsgrade("grade", "closed-form", "in", "--out", "out")
    expected = ("0", "25", "ok")
    assert columns("out", "gram", "score", "status") == dict.fromkeys(("without", "same", "changed", "runs"), expected)
    assert NAME not in CLOSED_FORM.data_files
    assert not [path for path in Path("out").rglob("*") if path.is_file() and OURS[-2000:] in path.read_bytes()]

    save("in/same/closed-form-selfchecks (1).py", changed)
    olsgrade("grade", "closed-form", "in", "--out", "out")
    assert len(finals()["same"].student.versions) == 1
