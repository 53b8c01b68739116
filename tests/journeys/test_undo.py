"""Every step can be undone, and no regrade lowers a mark that went out."""

import shutil
import sqlite3
from pathlib import Path

import pytest
from downloads import DUE, ON_TIME, Canvas, Moodle, Person, grade, read_csv, work
from editing import edit
from helpers import (
    WRITTEN,
    columns,
    confined,
    finals,
    flags,
    in_the_formgrader,
    olsgrade,
    parts,
    rows,
    save,
    short,
    zipped,
)
from marking_helpers import change, hand_in, make, on_page, saved_file, ticking

from olsgrade.grading.course import Course
from olsgrade.grading.findings import ExerciseResult, Mistake
from olsgrade.results.decisions.on_exports import HandedBack
from olsgrade.results.decisions.on_marks import MistakeShare
from olsgrade.results.marks.held_marks import HandedBackMarks
from olsgrade.routes import formgrader
from olsgrade.teaching.steps.session import ResultsSession

pytestmark = confined
OUT = Path("out")
ASKED = WRITTEN[0]
PEOPLE = [Person(1, time=ON_TIME), Person(2, time=ON_TIME), Person(3)]


def test_steps_are_undone_one_by_one_and_the_same_files_come_in_again(here):
    hand_in(s1="One.")
    first = rows(OUT)
    hand_in(s1=short("X @ X.T"), s2="Two.")
    second = rows(OUT)
    olsgrade("deadline", OUT, *DUE, "--penalty", 10, "--late", "s2=1")
    assert len(olsgrade("undo", OUT, "--list").items("history.steps")) == 3
    said = olsgrade("undo", OUT)
    assert "s2: 3 so far → 0 so far" not in said
    assert "s2: 0 so far → 3 so far" in said
    assert rows(OUT) == second
    olsgrade("undo", OUT)
    assert rows(OUT) == first
    assert [page.name for page in OUT.glob("feedback/*")] == ["s1.html"]
    olsgrade("grade", "closed-form", "in", "--out", OUT)
    assert rows(OUT) == second
    olsgrade("undo", OUT)
    olsgrade("undo", OUT)
    assert rows(OUT) == {}
    assert "no step to undo" in olsgrade("undo", OUT, code=1)


def test_an_undo_is_taken_back_until_the_next_step(here):
    hand_in(s1="One.")
    make(ticking("s1", 1))
    marked = rows(OUT)
    olsgrade("undo", OUT)
    olsgrade("undo", OUT)
    olsgrade("undo", OUT, "--redo")
    assert columns(OUT, ASKED) == {"s1": ("",)}
    olsgrade("undo", OUT, "--redo")
    assert rows(OUT) == marked
    olsgrade("undo", OUT)
    olsgrade("roster", OUT, "--excuse", "s1")
    assert "nothing to do again" in olsgrade("undo", OUT, "--redo", code=1)


def test_a_command_that_changes_nothing_is_no_step(here):
    hand_in(s1="One.")
    olsgrade("report", OUT)
    olsgrade("grade", "closed-form", "in", "--out", OUT)
    assert len(olsgrade("undo", OUT, "--list").items("history.steps")) == 1


@pytest.mark.parametrize("kind", ["packet", "csv"])
def test_a_file_of_marks_is_entered_again_after_its_undo(here, kind):
    hand_in(s1="One.")
    sheet = f"student,question,points\ns1,{ASKED},1\n".encode()
    file = saved_file("m1", ticking("s1", 1)) if kind == "packet" else save("marks.csv", sheet)
    for points in ("1", "", "1"):
        olsgrade(*(("mark", OUT, "--import", file) if points else ("undo", OUT)))
        assert columns(OUT, ASKED) == {"s1": (points,)}


def test_a_step_names_each_member_of_a_team(here):
    grade({"s1.ipynb": work()})
    olsgrade("roster", OUT, save("list.csv", b"student,name,team\ns1,First,A\ns2,Second,A\n"))
    olsgrade("deadline", OUT, *DUE, "--penalty", 5, "--late", "s2=1")
    assert list(map(str, olsgrade("undo", OUT).items("history.marks"))) == ["s1 First: 1.4 → 3", "s2 Second: 1.4 → 3"]


def test_the_gradebook_follows_an_undo(here):
    hand_in(s1="One.")
    formgrader.prepare(ResultsSession(Course.find(here), OUT))
    hand_in(s2="Two.")
    in_the_formgrader(OUT, "s1", sse=2)
    olsgrade("undo", OUT)
    olsgrade("report", OUT)
    assert columns(OUT, "sse") == {"s1": ("0",), "s2": ("0",)}
    olsgrade("undo", OUT)
    with sqlite3.connect(OUT / "gradebook.db") as database:
        assert database.execute("SELECT student_id FROM submitted_assignment").fetchall() == [("s1",)]
        assert database.execute("SELECT count(manual_score) FROM grade").fetchone() == (0,)


def test_an_undo_on_one_machine_loses_no_mark_of_the_other(here):
    hand_in(s1="One.")
    hand_in(s2="Two.")
    other = shutil.copytree(OUT, here / "other")
    make(ticking("s1", 1, out=other), out=other)
    make(ticking("s2", 1, out=other), out=other)
    olsgrade("undo", OUT)
    shutil.copy(other / "decisions.json", OUT / "decisions-LAPTOP.json")
    assert "desk.merged" in olsgrade("report", OUT).keys
    assert columns(OUT, ASKED) == {"s1": ("1",)}
    olsgrade("grade", "closed-form", "in", "--out", OUT)
    assert columns(OUT, ASKED) == {"s1": ("1",), "s2": ("1",)}


def test_a_bad_log_that_was_kept_beside_the_backup_is_not_merged(here):
    hand_in(s1="One.")
    backup = (OUT / "decisions.json").read_bytes()
    make(ticking("s1", 1))
    (OUT / "decisions.json").rename(OUT / "decisions-bad.json")
    save(OUT / "decisions.json", backup)
    assert finals()["s1"].scores[ASKED].points is None
    assert "desk.set-aside" in olsgrade("roster", OUT, "--excuse", "s1").keys
    olsgrade("report", OUT)
    assert columns(OUT, ASKED) == {"s1": ("",)}
    next(OUT.glob("set-aside/*")).rename(OUT / "decisions conflict.json")
    olsgrade("report", OUT)
    assert columns(OUT, ASKED) == {"s1": ("1",)}


def averaged():
    """Return a notebook whose mark is final at once, and whose mistake keeps half of 3 points."""
    return work().replace(b"X.T @ X", b"X.T @ X / len(X)")


def test_a_mark_that_went_out_falls_only_when_the_instructor_says_so(course, warm):
    grade({"s1.ipynb": averaged(), "s2.ipynb": averaged(), "s3.ipynb": averaged()})
    olsgrade("export", OUT)
    grade({"s4.ipynb": averaged()})
    edit("autograder/closed-form/catalogue/gram.py", r"keeps=0.5\)\ndef averaged", "keeps=0.25)\ndef averaged")
    shutil.copytree(OUT, "results/closed-form")
    assert "stage.old-tests" in parts(*olsgrade("status").messages)
    before = rows(OUT)

    said = grade({"late.ipynb": averaged()})
    assert [row["final"] for row in rows(OUT).values()] == ["0.75", "1.5", "1.5", "1.5", "0.75"]
    assert len(said.items("closing.would-fall")) == 3 and "s1 would lose 0.75: gram 1.5 -> 0.75" in said
    page = (OUT / "feedback/s1.html").read_text("utf-8")
    assert "the automatic mark for this exercise stays 1.5. The present tests give 0.75." in page
    assert "25%" not in page
    olsgrade("undo", OUT)
    assert rows(OUT) == before
    olsgrade("undo", OUT, "--redo")

    olsgrade("export", OUT)
    olsgrade("resolve", OUT, "s1", "--keep")
    assert "closing.would-fall" not in olsgrade("resolve", OUT, "--lower").keys
    assert [rows(OUT)[student]["final"] for student in ("s1", "s2", "s3")] == ["1.5", "0.75", "0.75"]
    assert "The present tests give" not in (OUT / "feedback/s2.html").read_text("utf-8")
    assert "would lower no mark" in olsgrade("resolve", OUT, "--lower", code=1)


def test_a_mark_that_went_out_in_the_terms_mark_does_not_fall(course, warm):
    """The sheet lacks s002, so only the mark of s001 goes out."""
    results = Path("results/closed-form")
    grade({"s001.ipynb": averaged(), "s002.ipynb": averaged()}, out=results)
    olsgrade("term", "--export", save("sheet.csv", Canvas(1, "Term", 32).sheet([Person(1)])))
    edit("autograder/closed-form/catalogue/gram.py", r"keeps=0.5\)\ndef averaged", "keeps=0.25)\ndef averaged")
    said = olsgrade("grade", "closed-form")
    assert columns(results, "final") == {"s001": ("1.5",), "s002": ("0.75",)}
    assert len(said.items("closing.would-fall")) == 1


def test_the_history_says_that_marks_went_out_in_the_terms_mark(course, warm):
    """An assignment's own export notes its marks too, and stays one deed."""
    results = Path("results/closed-form")
    grade({"s001.ipynb": averaged(), "s002.ipynb": averaged()}, out=results)
    olsgrade("term", "--export", save("sheet.csv", Canvas(1, "Term", 32).sheet([Person(1)])))
    olsgrade("export", results)
    own_export, term_export, _ = map(str, olsgrade("undo", results, "--list").items("history.steps"))
    assert "Noted which marks went out" in term_export and "another change" not in term_export
    assert "Made the files to hand back." in own_export and "Noted" not in own_export


def test_a_share_that_is_set_after_the_export_lowers_the_mark_at_once(here):
    grade({"s1.ipynb": averaged()})
    olsgrade("export", OUT)
    make(change("share", question="gram", mistake=on_page("gram")["answers"]["s1"]["mistake"], after=0.25))
    assert columns(OUT, "final") == {"s1": ("0.75",)}


def test_a_share_that_was_set_before_the_last_export_does_not_let_a_mark_fall():
    """The share was for a mistake that this answer did not have, until a regrade."""
    sent = {"work": {"gram": 3}}
    log = [HandedBack(points=sent), MistakeShare(question="gram", mistake="outer", share=0.25)]
    log += HandedBackMarks(log).decisions_to_note(sent)
    regraded = ExerciseResult("gram", 3, "wrong", score=0.75, mistake=Mistake.catalogued("outer", "It is XXᵀ."))
    assert HandedBackMarks(log).raised_to_handed_back("work", regraded, 0.75).score == 3
    assert HandedBackMarks(log).decisions_to_note(sent) == []


def test_a_zip_for_an_assignment_that_is_not_released_is_not_called_the_hand_out(course):
    shutil.rmtree("assignments/closed-form")
    said = olsgrade("grade", "closed-form", save("class.zip", zipped({"s1.ipynb": work()})), code=1)
    assert "olsgrade release" in said and "is the hand-out" not in said


@pytest.mark.parametrize("lms", [Canvas, Moodle])
def test_what_we_wrote_is_not_taken_in(here, lms):
    lms = lms(1, "closed-form", 32)
    grade({lms.path(person): work() for person in PEOPLE[:2]})
    olsgrade("export", OUT, save("sheet.csv", lms.sheet(PEOPLE)))
    before = rows(OUT)
    feedback = shutil.copy(OUT / "export/feedback.zip", "submissions (2).zip")
    assert "our own feedback" in olsgrade("grade", "closed-form", feedback, "--out", OUT, code=1)
    filled = (OUT / "export/sheet.csv").read_text("utf-8-sig")
    shutil.rmtree(OUT / "export")
    for sheet in (save("mail/sheet.csv", filled.encode("utf-16")), shutil.copy(OUT / "grades.csv", "list.csv")):
        assert "our own export" in olsgrade("roster", OUT, sheet, code=1)
        assert "our own export" in olsgrade("grade", "closed-form", sheet, "--out", OUT)
    olsgrade("release", "closed-form", "--zip", "week.zip")
    assert "is the hand-out" in olsgrade("grade", "closed-form", "week.zip", "--out", OUT, code=1)
    olsgrade("release", "closed-form", "--zip", "colab.zip", "--single-file")
    assert "is the hand-out" in olsgrade("grade", "closed-form", "colab.zip", "--out", OUT, code=1)
    assert rows(OUT) == before


def test_another_assignments_class_is_refused_as_the_first_drop(here):
    for student in ("s1", "s2"):
        save(f"in/{student}.ipynb", work("singularity"))
    assert "not for closed-form" in olsgrade("grade", "closed-form", "in", "--out", OUT, code=1)
    assert finals() == {}


def test_a_lone_file_makes_a_student_only_if_it_is_a_notebook_or_someones(here):
    olsgrade("roster", OUT, save("list.csv", b"student,name\ns1,\ns2,\n"), "--assignment", "closed-form")
    assert "is no notebook" in olsgrade("grade", "closed-form", save("syllabus.pdf", b"%PDF"), "--out", OUT, code=1)
    olsgrade("grade", "closed-form", save("a/s1.pdf", b"%PDF"), save("b/s9.json", work()), "--out", OUT)
    assert columns(OUT, "status", "gram") == {"s1": ("attention", ""), "s9": ("ok", "3")}


@pytest.mark.parametrize("copy", ["s1 (1)", "s1(2)", "Copy of s1", "s1 - Copy"])
def test_a_second_copy_is_asked_about(here, copy):
    olsgrade("grade", "closed-form", save("s1.ipynb", work()), "--out", OUT)
    olsgrade("grade", "closed-form", save(f"{copy}.ipynb", averaged()), "--out", OUT)
    assert flags() == {"s1": ["doubt.namesakes"], copy: ["doubt.namesakes"]}


def test_a_0_for_an_unreadable_file_gives_way_to_the_notebook(here):
    hand_in(s1=b"%PDF")
    olsgrade("resolve", OUT, "s1", "--zero")
    assert columns(OUT, "status", "final") == {"s1": ("ok", "0")}
    hand_in(s1=work())
    assert columns(OUT, "status", "final") == {"s1": ("ok", "3")}


def test_no_row_is_done_while_a_student_has_no_mark(here):
    lms, results = Canvas(1, "closed-form", 32), Path("results/closed-form")
    grade({lms.path(person): work() for person in PEOPLE[:2]}, out=results)
    olsgrade("export", results, save("sheet.csv", lms.sheet(PEOPLE)))
    assert {"stage.without-mark", "stage.partly-back"} <= set(parts(*olsgrade("status").messages))
    olsgrade("roster", results, "--zero-absent")
    olsgrade("export", results)
    assert "stage.handed-back" in parts(*olsgrade("status").messages)
    assert [row["name"] for row in read_csv(results / "grades.csv")] == ["Family1, Given1", "Family2, Given2"]
