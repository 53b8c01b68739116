"""Manual marks and comments: how they are entered, and what happens to them when the work changes."""

import os
from pathlib import Path

import pytest
from helpers import FULL, WRITTEN, columns, confined, flags, mark_by_hand, olsgrade, save, short, snapshot

from olsgrade.grading.suites import suite_run

pytestmark = confined
ASKED = WRITTEN[0]


def hand_in(data):
    return olsgrade("grade", "closed-form", save("s1.ipynb", data), "--out", "out")


def row(*names):
    return columns("out", *names)["s1"]


def page():
    return Path("out/feedback/s1.html").read_text("utf-8")


@pytest.fixture(autouse=True)
def handed_in(here):
    hand_in(short("0 * X"))


def test_a_mark_stays_with_an_answer_that_did_not_change():
    mark_by_hand("out", "s1", "Well put.", **{ASKED: 2, WRITTEN[1]: 0})
    hand_in(short())
    assert row("status", "final") == ("ok", "5")
    assert "Well put." in page()


@pytest.mark.parametrize(("options", "after"), [([], ("ok", "2")), (["--drop-old-marks"], ("ok", ""))])
def test_a_changed_answer_is_flagged_and_its_comment_goes_with_its_mark(options, after):
    mark_by_hand("out", "s1", "Well put.", **{ASKED: 2})
    hand_in(short(text="Other."))
    assert row("status", ASKED, "final") == ("attention", "2", "")
    assert "Well put." not in page() + row("notes")[0]
    olsgrade("resolve", "out", "s1", *options)
    assert row("status", ASKED) == after
    assert ("Well put." in page() + row("notes")[0]) == (not options)
    olsgrade("student", "out", "s1", "--choose", "1")
    assert row("status", ASKED) == ("ok", "2")
    assert "Well put." in page()


def test_marks_settle_an_unreadable_file():
    hand_in(b"")
    olsgrade("resolve", "out", "s1")
    assert row("status") == ("attention",)
    mark_by_hand("out", "s1", **dict.fromkeys([*FULL, *WRITTEN], 1))
    assert row("status", "final") == ("ok", "10")
    hand_in(b"{")
    assert row("status", "final") == ("attention", "")


def test_an_override_hides_a_move_and_is_flagged_once_it_is_too_low(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(suite_run, "run", lambda *_: 1 / 0)
        hand_in(short())
    mark_by_hand("out", "s1", gram=1)
    assert row("status") == ("ok",)
    said = olsgrade("grade", "closed-form", "--out", "out")
    assert "grade.moved" not in said.keys
    assert flags() == {"s1": ["doubt.below-automatic"]}
    olsgrade("resolve", "out", "s1")
    assert row("status", "gram") == ("ok", "1")
    mark_by_hand("out", "s1", gram="auto")
    assert row("status", "gram") == ("ok", "3")


def test_a_file_that_was_saved_before_a_resubmission_is_about_the_old_answer():
    sheet = save("marks.csv", f"student,question,points,comment\ns1,{ASKED},2,Well put.\n".encode())
    os.utime(sheet)
    hand_in(short(text="Other."))
    olsgrade("mark", "out", "--import", sheet)
    assert row("status") == ("attention",)
    assert "Well put." not in page()


@pytest.mark.parametrize(
    "data",
    [
        'student,question,points,comment\ns1,gram,1.5,"Très bien, merci"\n'.encode(),
        'Students,Questions,Points,Comments\ns1,gram,1.5,"Très bien, merci"\n'.encode(),
        "\ufeffStudent;Question;Points;Comment\r\n;;;\r\nS1;GRAM;1,5;Très bien, merci\r\n".encode(),
        'Week 1\n\ncomment,points,student,question,name\n"Très bien, merci","1,50", s1 ,gram\n'.encode("cp1252"),
        "student\tquestion\tpoints\tcomment\ns1\tgram\t1,5\t\ns1\tgram\t\tTrès bien, merci\n".encode("utf-16"),
    ],
)
def test_a_csv_file_as_people_save_it(data):
    olsgrade("mark", "out", "--import", save("marks.csv", data))
    assert row("gram") == ("1.5",)
    assert "Très bien, merci" in page()
    before = snapshot("out")
    assert olsgrade("mark", "out", "--import", "marks.csv").fields("import.entered") == {"marks": 0, "comments": 0}
    assert snapshot("out") == before


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ("s9,sse,1,", "no student 's9'"),
        ("s1,sum,1,", "no question 'sum'"),
        ("s1,sse,3.5,", "from 0 to 3"),
        ("s1,sse,-1,", "from 0 to 3"),
        ("s1,sse,nan,", "from 0 to 3"),
        ("s1,gram,2,", "other points"),
        ("s1,sse,1,5", "may be one number"),
        ("s1,sse,1,5,Good", "more cells than the header"),
        ('s1,sse,1,"Good\ns1,fit_ols,1,', "not a CSV file"),
    ],
)
def test_one_bad_row_enters_nothing(bad, words):
    before = snapshot("out")
    sheet = save("marks.csv", f"student,question,points,comment\ns1,gram,1,\n{bad}\n".encode())
    assert words in olsgrade("mark", "out", "--import", sheet, code=1)
    assert snapshot("out") == before


@pytest.mark.parametrize("name", ["marks.csv", "marks (1).csv"])
def test_a_file_that_grows_does_not_put_old_rows_on_a_new_answer(name):
    rows = f"student,question,points,comment\ns1,{ASKED},2,Well put.\n"
    olsgrade("mark", "out", "--import", save("marks.csv", rows.encode()))
    hand_in(short(text="Other."))
    said = olsgrade("mark", "out", "--import", save(name, f"{rows}s1,gram,1,\n".encode()))
    assert said.listed("import.passed-over") == [("import.row", "s1", ASKED)]
    assert row("status", "gram") == ("attention", "1")
    assert "Well put." not in page()


@pytest.mark.parametrize("name", ["marks.csv", "marks (1).csv"])
@pytest.mark.parametrize(("correction", "expected"), [("2", "2"), ("auto", "0")])
def test_a_file_that_grows_does_not_undo_another_files_correction(name, correction, expected):
    header = "student,question,points\n"
    olsgrade("mark", "out", "--import", save("marks.csv", f"{header}s1,gram,1\n".encode()))
    olsgrade("mark", "out", "--import", save("fix.csv", f"{header}s1,gram,{correction}\n".encode()))
    said = olsgrade("mark", "out", "--import", save(name, f"{header}s1,gram,1\ns1,{ASKED},2\n".encode()))
    assert said.listed("import.passed-over") == [("import.row", "s1", "gram")]
    assert row("gram", ASKED) == (expected, "2")


def test_one_file_can_go_back_to_what_it_said_before():
    for points in "121":
        olsgrade("mark", "out", "--import", save("marks.csv", f"student,question,points\ns1,gram,{points}\n".encode()))
        assert row("gram") == (points,)


def test_resolve_says_so_when_it_settles_nothing():
    assert "resolve.nothing" in olsgrade("resolve", "out", "s1").keys


def test_no_column_is_passed_over_in_silence():
    sheet = save("marks.csv", b"student,question,points,feedback,remark\ns1,gram,1,Look again.,Hm\n")
    assert olsgrade("mark", "out", "--import", sheet).items("import.unused-columns") == ["remark"]
    assert "Look again." in page()
