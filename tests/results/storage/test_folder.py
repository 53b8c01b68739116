"""A results folder is whole in itself, and nbgrader's gradebook is only a view of it."""

import datetime
import shutil
from pathlib import Path

import pytest
from helpers import WRITTEN, columns, confined, flags, in_the_formgrader, mark_by_hand, olsgrade, save, short, snapshot
from nbgrader.api import Gradebook

from olsgrade.teaching.steps.session import ResultsSession

pytestmark = confined
ASKED = WRITTEN[0]
OUT = Path("results/closed-form")


@pytest.fixture(autouse=True)
def late_and_marked(course, warm):
    save("submitted/s1/closed-form/a.ipynb", short())
    save("submitted/s1/closed-form/timestamp.txt", b"2027-01-16 10:00:00 UTC")
    olsgrade("grade", "closed-form", "submitted")
    olsgrade("deadline", OUT, "--due", "2027-01-15", "--zone", "UTC", "--penalty", "2.5")
    mark_by_hand(OUT, "s1", **{ASKED: 1, WRITTEN[1]: 0})


def final(folder=OUT):
    olsgrade("report", folder)
    return columns(folder, "final")["s1"][0]


def gradebook():
    return Gradebook("sqlite:///results/gradebook.db", "ols")


def test_a_copy_is_whole(course, tmp_path):
    copy = shutil.copytree(OUT, tmp_path / "backup")
    shutil.rmtree(course.root / "results")
    assert final(copy) == "3.2"


def test_a_copy_has_what_was_just_entered_in_the_formgrader(tmp_path):
    in_the_formgrader(OUT.parent, "s1", **{ASKED: 2})
    assert final(shutil.copytree(OUT, tmp_path / "backup")) == final() == "4.2"


def test_a_mark_entered_in_the_formgrader_while_we_publish_is_collected(course):
    session = ResultsSession(course, OUT)
    with session.changing():
        in_the_formgrader(OUT.parent, "s1", **{ASKED: 2})
        session.publish()
    session.keep_up()
    assert columns(OUT, "final") == {"s1": ("4.2",)}


def test_a_new_class_inherits_nothing_and_the_old_one_loses_nothing():
    in_the_formgrader(OUT.parent, "s1", "Last year's.", **{ASKED: 2})
    archive = OUT.rename("results/last-year")
    assert "nbgrader.taken-over" in olsgrade("grade", "closed-form", "submitted").keys
    olsgrade("resolve", OUT, "s1", "--drop-old-marks")
    assert columns(OUT, ASKED, "late") == {"s1": ("", "")}
    assert "Last year" not in (OUT / "feedback/s1.html").read_text("utf-8")
    assert final(archive) == "4.2"


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:40])])
@pytest.mark.parametrize("part", ["alike.json", "copies/*", "grades.csv", "feedback/*", "../autograded/*/*/*"])
def test_what_can_be_rebuilt_is(part, damage):
    for path in list(OUT.glob(part)):
        damage(path)
    save(OUT / "records/._s1.json", b"\0\5\x16")
    assert final() == "3.2"


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-40])])
@pytest.mark.parametrize("part", ["decisions.json", "submissions.json", "cases.json"])
def test_what_cannot_be_rebuilt_is_refused(part, damage):
    damage(OUT / part)
    before = snapshot("results")
    assert f"{part} is" in olsgrade("grade", "closed-form", "submitted", code=1)
    assert snapshot("results") == before


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:40])])
def test_publishing_flags_a_lost_record_and_only_grading_makes_it_again(damage):
    (record,) = OUT.glob("records/*")
    damage(record)
    assert (final(), flags(OUT)) == ("", {"s1": ["doubt.no-record"]})
    olsgrade("grade", "closed-form")
    assert final() == "3.2"


@pytest.mark.parametrize("command", [["student", "s1"], ["roster"], ["deadline"], ["term"]])
def test_reading_writes_nothing(command):
    in_the_formgrader(OUT.parent, "s1", **{ASKED: 2})
    before = snapshot("results")
    olsgrade(command[0], OUT, *command[1:])
    assert snapshot("results") == before


def test_lost_cases_can_be_drawn_anew():
    (OUT / "cases.json").unlink()
    assert olsgrade("grade", "closed-form", "--seed", "5").fields("grade.graded")["graded"] == 1
    assert final() == "3.2"


def test_a_lost_copy_comes_back_with_its_original():
    shutil.rmtree(OUT / "copies")
    shutil.rmtree(OUT / "records")
    olsgrade("grade", "closed-form")
    assert "doubt.no-record" in flags(OUT)["s1"]
    olsgrade("grade", "closed-form", "submitted")
    assert final() == "3.2"


def test_the_gradebook_follows_the_folder():
    (OUT.parent / "gradebook.db").unlink()
    olsgrade("report", OUT)
    with gradebook() as book:
        submission = book.find_submission("closed-form", "s1")
        assert (submission.score, submission.late_submission_penalty) == (4, 0.8)
    olsgrade("student", OUT, "s1", "--remove")
    with gradebook() as book:
        assert book.assignment_submissions("closed-form") == []
    assert not list(OUT.parent.glob("autograded/*/*"))


def test_a_mark_can_be_changed_back_in_the_formgrader():
    in_the_formgrader(OUT.parent, "s1", **{ASKED: 2})
    assert olsgrade("student", OUT, "s1").messages[-1].fields["via"] == "nbgrader"
    olsgrade("report", OUT)
    in_the_formgrader(OUT.parent, "s1", **{ASKED: 1})
    assert final() == "3.2"


def test_nbgraders_dates_and_extra_credit_count():
    with gradebook() as book:
        book.update_or_create_assignment("closed-form", duedate=datetime.datetime(2027, 1, 13, 12))
        book.grant_extension("closed-form", "s1", days=1)
        book.find_grade("check_gram", "closed-form", "closed-form", "s1").extra_credit = 0.5
        book.db.commit()
    assert final() == "2.9"
