"""A lesson that is written in another language than English, and says so."""

import json
import zipfile
from pathlib import Path

import pytest
from editing import answered, edit, edit_cells
from helpers import confined, finals, olsgrade, save
from nbgrader_command import nbgrader

from olsgrade.grading.course import Course

TASK = "### Opgave 1: `dubbel` (1 punt)\n\nGeef twee keer `x` terug."


def lesson_in(language, course):
    """Start the lesson `les`, which states this language and ends with the fine print."""
    olsgrade("add", "les", "dubbel")
    fine_print = {"cell_type": "markdown", "id": "rules", "metadata": {}, "source": "<!-- fine print -->"}
    introduction = f"# Verdubbelen\n\n<!-- lesson language: {language} -->"
    assignment = course.assignment("les")
    edit_cells(assignment, lambda cells: cells.append(fine_print), introduction=introduction, task_dubbel=TASK)
    return assignment


def zipped(*arguments):
    olsgrade("release", *arguments, "--zip", "week.zip")
    with zipfile.ZipFile("week.zip") as archive:
        return {Path(name).name: archive.read(name).decode() for name in archive.namelist()}


def test_the_hand_out_of_a_dutch_lesson_is_dutch(course):
    assignment = lesson_in("nl", course)
    edit(assignment.suites_folder / "test_dubbel.py", r"Exercise\(\)", 'Exercise(barred=("multiply",))')
    files = zipped("les")
    for words in ("JOUW CODE HIER", "Startcel", "**Verboden:** `multiply`", "De kleine lettertjes", "ontbreekt"):
        assert words in files["les.ipynb"]
    assert "zelftest geslaagd" in files["les-selfchecks.py"]
    assert "JOUW CODE HIER" in files["README.md"] and "(les/les.ipynb)" in files["README.md"]
    assert zipped("les", "--language", "nl") == files
    assert course.taught == []

    nbgrader("generate_assignment", "les", "--force", cwd=course.root)
    assert json.loads(assignment.handout_path.read_bytes()) == json.loads(files["les.ipynb"])
    assert "only English can be translated" in olsgrade("release", "les", "--language", "de", code=1)


@confined
def test_a_dutch_lesson_is_sound_and_its_feedback_is_dutch(course):
    assignment = lesson_in("nl", course)
    olsgrade("release", "les")
    assert "The course is sound" in olsgrade("validate", "les", "--seeds", "1")
    save("in/right.ipynb", answered(assignment))
    save("in/blank.ipynb", assignment.handout_path.read_bytes())
    save("in/empty.ipynb", b"")
    olsgrade("grade", "les", "in", "--out", "out", "--jobs", "1")
    assert [finals()[student].total_before_penalty for student in ("right", "blank")] == [1, 0]
    for student in ("right", "blank", "empty"):
        page = Path(f"out/feedback/{student}.html").read_text("utf-8")
        assert '<html lang="nl">' in page and "points" not in page.partition("<body")[2]


def test_a_language_that_olsgrade_lacks_takes_the_words_of_the_course(course):
    assignment = lesson_in("de", course)
    assert "Run `olsgrade translate de les`" in olsgrade("release", "les")
    olsgrade("translate", "de", "les")
    assert {path.name for path in Path("translations/de").iterdir()} == {"course.po", "olsgrade.po"}
    edit("translations/de/olsgrade.po", '(msgid "YOUR CODE HERE"\nmsgstr) ""', r'\1 "DEIN CODE"')
    olsgrade("release", "les")
    assert "# DEIN CODE" in assignment.handout_path.read_text("utf-8")
    assert "It is left out" in olsgrade("translate", "fr", "les")


@pytest.mark.parametrize("language", ["Dutch", "NL", "../nl", ""])
def test_what_is_no_code_of_a_language_stops_the_release(course, language):
    before = lesson_in(language, course).handout_path.read_bytes()
    assert "Write it like <!-- lesson language: nl -->" in olsgrade("release", "les", code=1)
    assert Course(course.root).assignment("les").handout_path.read_bytes() == before


def test_a_language_that_the_hand_out_would_lose_stops_the_release(course):
    edit_cells(lesson_in("nl", course), introduction="# Les", rules="<!-- fine print --><!-- lesson language: nl -->")
    assert "not in an answer or the fine print" in olsgrade("release", "les", code=1)
