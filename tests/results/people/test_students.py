"""Who is who, from one run to the next, and which version counts."""

import os
from pathlib import Path
from unittest import mock

import pytest
from helpers import ROOT, WRITTEN, columns, confined, mark_by_hand, olsgrade, rows, save, short, zipped

from olsgrade.common.errors import UserError
from olsgrade.common.messages import key_of
from olsgrade.grading.course import Course
from olsgrade.results.storage import opening
from olsgrade.teaching.steps import uploads
from olsgrade.teaching.steps.session import ResultsSession

pytestmark = [confined, pytest.mark.usefixtures("here")]
RIGHT, WRONG = short(), short("0 * X", "Other.")


def grade(*args):
    return olsgrade("grade", "closed-form", "--out", "out", *args)


def table():
    return columns("out", "status", "gram")


def excused():
    with opening.reading(Path("out")) as folder:
        return {person for person, named in folder.standings.items() if named.standing.state == "excused"}


@pytest.mark.parametrize("named", [lambda path: path, lambda path: path.parent], ids=["file", "folder"])
@pytest.mark.parametrize(
    ("first", "second", "students", "status"),
    [
        ("late/V00123456.ipynb", "late/V00999999.ipynb", ["V00123456", "V00999999"], "ok"),
        ("s1/hw2.ipynb", "s2/Copy of closed-form.ipynb", ["s1", "s2"], "ok"),
        ("s1/ols_solution.ipynb", "s2/ols_solution.ipynb", ["s1", "s2"], "attention"),
        ("late/hw_ann.ipynb", "late/hw_bo.ipynb", ["late", "late~2"], "attention"),
        ("s1/work.ipynb", "s2/work.ipynb", ["work", "work~2"], "attention"),
        ("a/lee.ipynb", "b/lee.ipynb", ["lee", "lee~2"], "attention"),
        ("a/lee.ipynb", "a/Lee.ipynb", ["lee", "Lee~2"], "attention"),
        ("a/zoe\u0308.ipynb", "a/zo\u00eb.ipynb", ["zoe\u0308", "zo\u00eb~2"], "attention"),
        ("a/x_41_question_7_801_a.ipynb", "a/y_42_question_7_802_a.ipynb", ["41", "42"], "ok"),
        ("a/lab_2026_001_s1.ipynb", "a/lab_2026_001_s2.ipynb", ["2026", "2026~2"], "attention"),
    ],
)
def test_the_first_student_never_vanishes(named, first, second, students, status):
    for name, data in ((first, RIGHT), (second, WRONG)):
        grade(named(path := save(name, data)))
        path.unlink()
    assert table() == {students[0]: (status, "3"), students[1]: (status, "0")}


def test_namesakes_keep_their_rows_in_any_order_and_only_a_person_parts_them():
    save("a/lee.ipynb", RIGHT)
    save("b/lee.ipynb", RIGHT)
    grade("a", "b")
    mark_by_hand("out", "lee", design_matrix=1)
    save("b/lee.ipynb", WRONG)
    grade("b", "a")
    assert table() == {"lee": ("attention", "3"), "lee~2": ("attention", "0")}
    olsgrade("student", "out", "lee~2", "--rename", "lee-b")
    save("b/lee.ipynb", short("X.T.dot(X)"))
    grade("b")
    assert table() == {"lee": ("ok", "3"), "lee-b": ("ok", "3")}
    assert {path.name for path in Path("out/feedback").iterdir()} == {"lee.html", "lee-b.html"}


def test_the_same_work_from_another_place_is_the_same_student():
    grade(save("a/s1.ipynb", RIGHT))
    assert grade(save("b/s1.ipynb", b"\xef\xbb\xbf" + RIGHT)).fields("grade.graded") == {"graded": 0, "unchanged": 1}


@pytest.mark.parametrize(
    "names",
    [
        ("x_41_801_a.ipynb", "x_41_802_a.ipynb"),
        ("t_41_attempt_2027-01-10-10-00-00_a.ipynb", "t_41_attempt_2027-01-16-10-00-00_a.ipynb"),
        ("X_41_assignsubmission_file/a.ipynb", "X_41_assignsubmission_file/a.ipynb"),
    ],
    ids=["Canvas", "Blackboard", "Moodle"],
)
def test_last_weeks_download_undoes_no_resubmission(names):
    grade(save("week1.zip", zipped({names[0]: WRONG})))
    grade(save("week2.zip", zipped({names[1]: RIGHT})))
    assert grade("week1.zip").listed("grade.passed-over") == [("grade.other-version", "41")]
    assert table() == {"41": ("ok", "3")}


def test_an_earlier_attempt_that_comes_later_does_not_count():
    grade(save("x_41_802_a.ipynb", RIGHT))
    grade(save("x_41_801_a.ipynb", WRONG))
    assert table() == {"41": ("ok", "3")}
    olsgrade("student", "out", "41", "--choose", "2")
    assert table() == {"41": ("ok", "0")}


def test_a_choice_stands_and_a_later_version_is_flagged():
    for data in (RIGHT, WRONG):
        grade(save("s1.ipynb", data))
    olsgrade("student", "out", "s1", "--choose", "1")
    listed = olsgrade("student", "out", "s1")
    assert listed.fields("history.counts") == {"number": 1}
    copies = [each.fields["copy"] for each in listed.messages if key_of(each) == "history.copy"]
    assert [Path(each).read_bytes() for each in copies] == [RIGHT, WRONG]
    grade(save("s1.ipynb", short("X")))
    assert table() == {"s1": ("attention", "3")}
    olsgrade("resolve", "out", "s1")
    assert table() == {"s1": ("ok", "3")}


def test_the_instructor_can_say_whose_a_file_is():
    save("class/s1/closed-form/timestamp.txt", b"2027-01-16 10:00:00 UTC")
    save("class/s1/closed-form/a.ipynb", RIGHT)
    save("class/s1/closed-form/b.ipynb", WRONG)
    grade("class")
    olsgrade("deadline", "out", "--due", "2027-01-15", "--zone", "UTC")
    grade(save("mail/a.ipynb", RIGHT), "--student", "s1")
    grade("class")
    assert columns("out", "status", "gram", "late") == {"s1": ("ok", "3", "1")}


def test_merging_takes_marks_and_extensions_along():
    grade(save("a/s1.ipynb", WRONG))
    grade(save("b/s1.ipynb", RIGHT))
    mark_by_hand("out", "s1~2", "Good.", **{WRITTEN[0]: 2, WRITTEN[1]: 0})
    olsgrade("deadline", "out", "--due", "2027-01-15", "--zone", "UTC", "--extend", "s1~2=2")
    olsgrade("student", "out", "s1~2", "--merge-into", "s1")
    grade("a", "b")
    assert columns("out", "status", "final") == {"s1": ("ok", "5")}
    assert olsgrade("deadline", "out").items("deadline.extensions") == ["s1 2"]
    olsgrade("student", "out", "s1", "--version", "1", "--rename", "s9")
    assert table() == {"s1": ("ok", "3"), "s9": ("ok", "0")}
    assert "Good." not in rows(Path("out"))["s9"]["notes"]


def test_a_removed_student_stays_out_and_can_come_back():
    save("class/s1.ipynb", RIGHT)
    save("class/s2.ipynb", RIGHT)
    grade("class")
    mark_by_hand("out", "s2", **{WRITTEN[0]: 1, WRITTEN[1]: 0})
    olsgrade("student", "out", "s2", "--remove")
    assert grade("class").listed("grade.passed-over") == [("grade.removed", "s2")]
    assert list(table()) == ["s1"]
    assert "already a student s2" in olsgrade("student", "out", "s1", "--rename", "S2", code=1)
    olsgrade("student", "out", "s2", "--choose", "1")
    assert columns("out", "final")["s2"] == ("4",)


@pytest.mark.parametrize("options", [[], ["--version", "1"]], ids=["all", "one version"])
def test_a_merge_that_was_broken_off_can_be_run_again(monkeypatch, options):
    for name, data in (("s1", RIGHT), ("s2", WRONG), ("s2", short("X"))):
        grade(save(f"{name}.ipynb", data))
    command = ("student", "out", "s2", "--merge-into", "s1", *options)
    with monkeypatch.context() as patch:
        patch.setattr(ResultsSession, "publish", mock.Mock(side_effect=KeyboardInterrupt))
        olsgrade(*command, code=130)
    assert table()["s1"] == ("ok", "3")
    assert "student.done-already" in olsgrade(*command).keys
    assert table() == {"s1": ("ok", "0")} | ({"s2": ("ok", "0")} if options else {})


def test_a_file_of_marks_does_not_reach_the_next_holder_of_an_id():
    grade(save("a/lee.ipynb", RIGHT))
    sheet = save("marks.csv", b"student,question,points\nlee,gram,1\n")
    os.utime(sheet)
    olsgrade("student", "out", "lee", "--rename", "lee-a")
    grade(save("b/lee.ipynb", WRONG))
    assert "row 2" in olsgrade("mark", "out", "--import", sheet, code=1)


@pytest.mark.parametrize("roster", ["", "student,name\nkim,Kim Wu\n"], ids=["no roster", "kim on the roster"])
def test_an_excuse_does_not_go_along_with_one_version_that_is_given_away(roster):
    grade(save("a/lee.ipynb", RIGHT))
    grade(save("a/lee.ipynb", WRONG))
    if roster:
        olsgrade("roster", "out", save("class.csv", roster.encode()))
    olsgrade("roster", "out", "--excuse", "lee")
    olsgrade("student", "out", "lee", "--version", "1", "--rename", "kim")
    assert excused() == {"lee"}


def test_an_excuse_follows_a_renamed_student_and_not_a_newcomer_with_the_old_id():
    grade(save("a/lee.ipynb", RIGHT))
    olsgrade("roster", "out", "--excuse", "lee")
    olsgrade("student", "out", "lee", "--rename", "kim")
    grade(save("b/lee.ipynb", WRONG))
    assert excused() == {"kim"}


def test_one_students_files_without_an_lms_name_are_listed_as_ignored():
    save("given/S One_71_assignsubmission_file/a.ipynb", RIGHT)
    save("given/mailed/fixed.ipynb", WRONG)
    said = grade("given", save("helper.py", b""), "--student", "71")
    assert said.items("grade.ignored") == ["mailed/fixed.ipynb", "helper.py"]
    assert "mailed/fixed.ipynb" in said
    assert list(table()) == ["71"]


def test_two_ticked_files_with_one_name_are_refused_also_beside_a_copy():
    for name, data in {"a/hw.ipynb": RIGHT, "b/hw.ipynb": WRONG, "copy.ipynb": WRONG}.items():
        save(f"s1/{name}", data)
    grade("s1", "--student", "s1")
    with opening.reading(Path("out")) as folder:
        ticked = [file.copy_name for file in folder.class_list.student("s1").counting_version.files]
    with pytest.raises(UserError, match="same name"):
        uploads.keep_part(ResultsSession(Course(ROOT), Path("out")), "s1", ticked)
