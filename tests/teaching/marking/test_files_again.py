"""A new file can say again what an earlier one said, and one that enters nothing says why."""

import pytest
from helpers import columns, confined, olsgrade, save
from marking_helpers import ASKED, change, hand_in, make, on_page, saved_file

pytestmark = confined


@pytest.fixture(autouse=True)
def marked(here):
    hand_in(s1="One.", s2="Two.", s3="Three.", s4="Four.")
    enter("first.csv", s1=2, s2=1, s3=1, s4=1)


def enter(name, **points):
    rows = "".join(f"{student},{ASKED},{value}\n" for student, value in points.items())
    return olsgrade("mark", "out", "--import", save(name, f"student,question,points\n{rows}".encode()))


def row():
    return columns("out", "status", ASKED)["s1"]


@pytest.mark.parametrize("points", [{"s1": 2}, {"s1": 2, "s2": 1}])
def test_a_new_file_gives_a_changed_answer_the_same_points(points):
    hand_in(s1="Other.", s2="Another.")
    assert row() == ("attention", "2")
    said = enter("second.csv", **points)
    assert said.listed("import.replaced")[0] == ("import.marked-again", 2, 2, "s1", ASKED)
    assert row() == ("ok", "2")


def test_a_new_file_marks_again_what_was_unmarked():
    answer = on_page()["answers"]["s1"]
    make(change("mark", question=ASKED, targets=[answer["target"]], before=answer["given"], after={}))
    assert row() == ("ok", "")
    enter("second.csv", s1=2)
    assert row() == ("ok", "2")


def test_a_copy_of_the_old_file_confirms_nothing_and_says_so():
    hand_in(s1="Other.")
    said = enter("first (1).csv", s1=2, s2=1, s3=1, s4=1)
    assert said.fields("import.nothing-new") == {"file": "first (1).csv"}
    assert said.listed("import.passed-over") == [("import.row", "s1", ASKED)]
    assert row() == ("attention", "2")


def test_a_file_with_nothing_filled_in_says_so():
    assert "import.nothing-said" in enter("empty.csv", s1="").keys
    assert "import.nothing-said" in olsgrade("mark", "out", "--import", saved_file("a")).keys
