"""Rubrics and shares: what the marking page's changes do to the marks, the pages and nbgrader's gradebook."""

import html
import re
import shutil
from pathlib import Path

import pytest
from editing import edit
from helpers import FULL, ROOT, WRITTEN, columns, confined, flags, keys, mark_by_hand, olsgrade, save, short, snapshot
from marking_helpers import ASKED, change, commenting, editing, hand_in, make, on_page, ticking, undoing
from nbgrader.api import Gradebook

from olsgrade.grading.course import Course
from olsgrade.grading.findings import ExerciseResult
from olsgrade.results.storage import model_answers
from olsgrade.results.storage.model_answers import SchemeItem
from olsgrade.teaching.reports import rendering, score_reasons

WRONG = short("X @ X.T")


def points(name=ASKED):
    return {student: cells[0] for student, cells in columns("out", name).items()}


def words(student):
    page = Path(f"out/feedback/{student}.html").read_text("utf-8")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


@pytest.mark.parametrize(
    ("source", "text", "items"),
    [
        (
            "A.\n=== BEGIN MARK SCHEME ===\n- 1 point: B\n  c.\n* 0,5 points: D.\n=== END MARK SCHEME ===",
            "A.",
            [("B c.", 1), ("D.", 0.5)],
        ),
        ("A.\n\n*Marking: 1 point for this; 2 points for\nthat.*", "A.", [("this", 1), ("that", 2)]),
        ("A.\n\n*Marking: be kind.*", "A.\n\n*Marking: be kind.*", []),
        ("A.\n=== BEGIN MARK SCHEME ===\nBe kind.\n=== END MARK SCHEME ===", "A.\nBe kind.", []),
    ],
)
def test_a_marking_scheme_is_read_or_left_in_view(source, text, items):
    found = model_answers.split_scheme(f"=== BEGIN SOLUTION ===\n{source}\n\n=== END SOLUTION ===")
    assert found == (text, tuple(SchemeItem(*each) for each in items))


@pytest.mark.parametrize("assignment", Course(ROOT).assignments, ids=lambda each: each.name)
def test_each_scheme_adds_up(assignment):
    models = model_answers.read(assignment)
    totals = {name: sum(item.points for item in models[name].scheme) for name in assignment.handout.written_questions}
    assert totals == assignment.handout.written_questions


@confined
def test_every_answer_follows_its_items(here):
    hand_in(s1="One.", s2="Two.")
    make(ticking("s1", 1), ticking("s2", 1, 2, adjustment=-0.25), commenting("s1", "Use $x^2$ *here*."))
    assert points() == {"s1": "1", "s2": "1.75"}
    make(reweighing := editing(1, text="Names the minimum.", points=1.5))
    assert points() == {"s1": "1.5", "s2": "2"}
    assert "earned 1.5 points Names the minimum. ✗ missed 1 point Chooses the true line" in words("s1")
    assert "Explain why this is no accident" in words("s1")
    assert "Your answer to Question" not in words("s1")
    assert "<em>here</em>" in Path("out/feedback/s1.html").read_text("utf-8")
    make(undoing(reweighing))
    assert points() == {"s1": "1", "s2": "1.75"}


@confined
def test_a_change_is_entered_once_and_never_over_one_that_was_not_seen(here):
    hand_in(s1="One.")
    first, unaware = ticking("s1", 1), ticking("s1", 1, 2)
    make(first)
    before = snapshot("out")
    make(first)
    assert snapshot("out") == before
    make(unaware)
    assert (points(), flags()) == ({"s1": "1"}, {"s1": ["doubt.disagreement"]})


@confined
def test_ticks_on_an_earlier_answer_are_flagged_and_can_be_kept(here):
    hand_in(s1="One.")
    late = ticking("s1", 1)
    hand_in(s1="Other.")
    make(late)
    assert columns("out", "status", ASKED)["s1"] == ("attention", "1")
    assert "earned" not in words("s1")
    (flagged,) = on_page()["flagged"]
    causes = [flag["id"] for flag in flagged["flags"]]
    make(change("settle", submission=flagged["submission"], causes=causes, drops_old_marks=False))
    make(editing(1, points=0.5))
    assert columns("out", "status", ASKED)["s1"] == ("ok", "0.5")


@confined
def test_a_rubric_follows_the_solution_until_it_is_used_and_travels_with_the_folder(
    warm, course, tmp_path, monkeypatch
):
    def rewrite(old, new):
        solution = course.assignment("closed-form").solution_path
        solution.write_text(solution.read_text("utf-8").replace(old, new), "utf-8")
        olsgrade("report", "out")

    hand_in(s1="One.")
    rewrite("- 1 point: Says", "- 0.5 points: States")
    copy = shutil.copytree("out", tmp_path / "away/out")
    make(ticking("s1", 1))
    rewrite("- 0.5 points: States", "- 2 points: Says")
    assert points() == {"s1": "0.5"}
    monkeypatch.chdir(copy.parent)
    olsgrade("report", "out")
    assert on_page()["rubric"][0]["text"].startswith("States")
    assert "The fit minimises" in on_page()["model"]


@confined
def test_letting_marks_stand_can_be_undone(here):
    hand_in(s1="One.", S1="Two.")
    flagged = on_page()["flagged"][0]
    causes = [flag["id"] for flag in flagged["flags"]]
    make(settling := change("settle", submission=flagged["submission"], causes=causes, drops_old_marks=False))
    assert len(on_page()["flagged"]) == 1
    make(undoing(settling))
    assert len(on_page()["flagged"]) == 2


@confined
def test_a_share_reaches_all_who_made_the_mistake(here):
    hand_in(s1=WRONG, s2=WRONG, s3=short(), s4=WRONG)
    engines = points("gram")
    mark_by_hand("out", "s4", gram=2.9)
    mistake = on_page("gram")["answers"]["s1"]["mistake"]
    make(change("share", question="gram", mistake=mistake, after=0.9))
    assert points("gram") == {"s1": "2.7", "s2": "2.7", "s3": "3", "s4": "2.9"}
    assert "It keeps 90% of the points, because the instructor set that share" in words("s1")
    assert "mark, 2.9, replaced the automatic mark, 2.7" in words("s4")
    assert "It keeps" not in words("s4")
    make(change("share", question="gram", mistake=mistake, after=None))
    assert points("gram") == engines | {"s4": "2.9"}


@pytest.mark.parametrize(
    ("share", "reason", "floor", "said"),
    [
        (0.5, "it is near", 1, "share.keeps"),
        (0.25, "it is near", 2, "share.checks-count"),
        (0, "", 1, "share.checks"),
    ],
)
def test_the_student_is_told_what_counted(share, reason, floor, said):
    result = ExerciseResult("gram", 4, "partly right", 2, points_of_checks=floor, share=share, reason=reason)
    assert keys(score_reasons.exercise_reasons(result, None)) == [said]


def test_the_place_to_look_is_marked_in_the_listing():
    result = ExerciseResult("gram", 4, "wrong", 0, "a < b < c", highlight=(2, 5), advice=["Use `np.nan`."])
    page = rendering.macros_for(result).for_marker(result)
    assert "a <mark>&lt; b</mark> &lt; c" in page
    assert "<code>np.nan</code>" in page


@confined
def test_nbgraders_gradebook_follows_a_rubric_and_a_share(warm, course):
    out = "results/closed-form"
    save("submitted/s1/closed-form/closed-form.ipynb", WRONG)
    olsgrade("grade", "closed-form", "submitted")
    mark_by_hand(out, "s1", **{WRITTEN[1]: 0})
    make(ticking("s1", 1, out=out), out=out)
    sharing = change("share", question="gram", mistake=on_page("gram", out)["answers"]["s1"]["mistake"], after=0.9)
    make(editing(1, out, points=1.5), sharing, out=out)
    make(editing(1, out, text="Reworded."), out=out)
    with Gradebook(f"sqlite:///{course.root}/results/gradebook.db") as book:
        assert book.find_submission("closed-form", "s1").score == pytest.approx(4.2)
    assert columns(out, "final")["s1"] == ("4.2",)
    shown = Path("results/autograded/s1/closed-form/closed-form.ipynb").read_text("utf-8")
    assert f"2.7 of {FULL['gram']:g} points" in shown
    assert "earned, 1.5 points: Reworded." in shown


@pytest.mark.parametrize(
    ("old", "new", "after"),
    [
        ("This is XXᵀ, which", "Here you have XXᵀ. That", ("2.7", [])),
        ("def wrong_order", "def outer", ("0.75", ["doubt.lost-share"])),
    ],
    ids=["reworded", "renamed"],
)
@confined
def test_a_share_outlasts_new_words_and_is_flagged_when_its_mistake_is_gone(course, old, new, after):
    hand_in(s1=WRONG)
    make(change("share", question="gram", mistake="wrong_order", after=0.9))
    edit(course.root / "autograder/closed-form/catalogue/gram.py", old, new)
    assert olsgrade("grade", "closed-form", "--out", "out").fields("grade.graded")["graded"] == 1
    assert (points("gram")["s1"], flags().get("s1", [])) == after
