"""Packets for other markers, and the files that they send back."""

from pathlib import Path

import pytest
from helpers import WRITTEN, columns, confined, flags, keys, mark_by_hand, olsgrade, parts, save, short, snapshot
from marking_helpers import (
    ASKED,
    change,
    commenting,
    editing,
    hand_in,
    make,
    on_page,
    packet_data,
    saved_file,
    ticking,
    undoing,
)

pytestmark = confined


@pytest.fixture(autouse=True)
def packed(here):
    hand_in(s1="One.", s2="Two.", s3="Two.", s4="Four.")
    olsgrade("mark", "out", "--pack", "1")


def enter(*paths, code=0):
    return olsgrade("mark", "out", "--import", *paths, code=code)


def row(student="s1"):
    return columns("out", "status", ASKED)[student]


def page():
    return Path("out/feedback/s1.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        (["2"], [[2], [3]]),
        (["3"], [[1], [3], [1]]),
        (["2", "--by", "share"], [[1, 2], [1, 1]]),
        (["7", "--by", "share"], [[1], [1], [1], [1], [1], [], []]),
    ],
)
def test_each_unmarked_answer_is_in_one_packet(options, sizes):
    mark_by_hand("out", "s1", **{ASKED: 1})
    olsgrade("mark", "out", "--pack", *options)
    packets = [packet_data(path)["board"]["questions"] for path in sorted(Path("out/marking").glob("*.html"))]
    distinct = [[len({each["content"] for each in question["answers"]}) for question in some] for some in packets]
    assert distinct == sizes
    found = [(q["name"], each["target"]["submission"]) for some in packets for q in some for each in q["answers"]]
    assert len(found) == len(set(found)) == 4 * len(WRITTEN) - 1


def test_a_packet_holds_no_name_id_or_code():
    text = "By Zadie Quill (QUILL_Z99). The true line </script> wins."
    olsgrade(
        "grade", "closed-form", save("x.ipynb", short("X.T.dot(X)", text)), "--out", "out", "--student", "quill_z99"
    )
    olsgrade("student", "out", "quill_z99", "--rename", "zadie.quill")
    olsgrade("mark", "out", "--pack", "1")
    packet = Path("out/marking/packet-1.html").read_text("utf-8").casefold()
    assert not any(secret in packet for secret in ("zadie", "quill", "x.t.dot", "def gram", "x.ipynb", '"s1"'))
    assert any(
        "The true line &lt;/script&gt; wins." in each
        for each in packet_data("out/marking/packet-1.html")["contents"].values()
    )


def test_a_name_with_a_capital_inside_is_blacked_out():
    notebook = save("x.ipynb", short(text="The line wins. (McQuill)"))
    olsgrade("grade", "closed-form", notebook, "--out", "out", "--student", "z.McQuill")
    olsgrade("mark", "out", "--pack", "1")
    packet = Path("out/marking/packet-1.html").read_text("utf-8")
    assert "The line wins." in packet and "McQuill" not in packet


def test_importing_twice_or_out_of_order_changes_nothing():
    first, second = (
        saved_file("a", ticking("s1", 1), file="1.json"),
        saved_file("a", ticking("s1", 1, 2), file="2.json"),
    )
    third = saved_file("a", ticking("s1"), commenting("s1", "No."), file="3.json")
    enter(first)
    enter(third)
    assert row() == ("ok", "0")
    before = snapshot("out")
    assert enter(first, second, third, third).fields("import.entered") == {"marks": 0, "comments": 0}
    assert snapshot("out") == before


def test_markers_who_disagree_are_flagged_until_someone_chooses():
    a = saved_file("a", ticking("s1", 1), ticking("s4", 2))
    b = saved_file("b", ticking("s1", 1, 2), commenting("s1", "Perfect."), ticking("s4", 2))
    flagged = parts(enter(a, b).items("closing.flagged"))
    given = ["mark.gave", "a", a.name, 1, "mark.gave", "b", b.name, 2]
    assert flagged[1:] == ["s1", "doubt.disagreement", *given, ASKED]
    assert (row(), row("s4")) == (("attention", "1"), ("ok", "1"))
    assert "Perfect." not in page()
    assert "b gave" not in page()
    enter(saved_file("a", ticking("s1")))
    assert row() == ("attention", "0")
    make(choice := ticking("s1", 1, 2))
    assert row() == ("ok", "2")
    make(undoing(choice))
    assert row() == ("attention", "0")
    olsgrade("resolve", "out", "s1")
    enter(a, b)
    assert row() == ("ok", "0")


def test_a_packet_does_not_overwrite_the_instructor():
    file = saved_file("a", ticking("s1", 1), commenting("s1", "Theirs."))
    mark_by_hand("out", "s1", "Mine.", **{ASKED: 2})
    enter(file)
    assert row() == ("attention", "2")
    assert ("Mine." in page(), "Theirs." in page()) == (True, False)
    assert on_page()["answers"]["s1"]["other_comments"] == ["Theirs."]


def test_an_answer_that_changed_since_is_flagged_and_keeps_any_mark_of_its_own():
    file = saved_file("a", ticking("s1", 1), ticking("s4", 1))
    hand_in(s1="Other.", s4="Another.")
    mark_by_hand("out", "s4", **{ASKED: 2})
    assert keys(enter(file).items("import.not-counted")) == ["import.changed-answer"] * 2
    assert (row(), row("s4")) == (("attention", "1"), ("ok", "2"))


def test_markers_change_the_rubric_but_not_over_each_other():
    empty, new = {"text": "", "points": 0}, {"text": "Vague.", "points": -0.25}
    added = change("item", question=ASKED, item="abc", before=empty, after=new)
    dropped = change("item", question=ASKED, item="def", before=empty, after=empty)
    mark = ticking("s1", 1)
    mark["after"]["ticks"] += ["abc", "def"]
    a, b = saved_file("a", mark, added, dropped, editing(1, points=1.5)), saved_file("b", editing(1, points=0.5))
    assert "import.item-not-taken" in keys(enter(a, b).items("import.rubric"))
    assert row() == ("ok", "1.25")
    assert len(on_page()["objections"]) == 1


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:-9], "is damaged"),
        (lambda text: text.replace('"folder": "', '"folder": "0'), "another results folder"),
        (lambda text: text.replace('"submission": "', '"submission": "0'), "does not have"),
        (lambda text: text.replace('"ticks": []', '"points": 9'), "from 0 to 2"),
        (lambda text: text.replace('"ticks": []', '"ticks": ["0"]'), "ticks an item"),
        (lambda text: text.replace("{", '{"format": 99, ', 1), "newer olsgrade"),
    ],
)
def test_one_bad_file_enters_nothing(damage, words):
    good, bad = saved_file("a", ticking("s1", 1)), saved_file("b", ticking("s4"))
    sheet = save("marks.csv", b"student,question,points\ns2,gram,1\n")
    bad.write_text(damage(bad.read_text("utf-8")), "utf-8")
    before = snapshot("out")
    assert words in enter(good, sheet, bad, code=1)
    assert snapshot("out") == before


def test_a_tick_on_an_item_that_was_removed_after_packing_is_flagged():
    file = saved_file("a", ticking("s1", 1))
    make(editing(1, text=""))
    enter(file)
    assert flags() == {"s1": ["doubt.removed-item"]}
    olsgrade("resolve", "out", "s1")
    assert row() == ("ok", "0")
