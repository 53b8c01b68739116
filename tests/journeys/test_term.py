"""A whole term on each LMS, and how its table joins the assignments."""

import datetime
from pathlib import Path

import pytest
from downloads import ANSWERS, DUE, ON_TIME, Blackboard, Brightspace, Canvas, Moodle, Person, grade, read_csv, work
from helpers import CLOSED_FORM, confined, olsgrade, parts, save, short

pytestmark = [confined, pytest.mark.usefixtures("here")]
DAY = datetime.timedelta(days=1)


def term(*folders, key="student"):
    said = olsgrade("term", *folders, "--out", "term.csv")
    return {row[key]: (row["closed-form"], row["singularity"], row["total"]) for row in read_csv("term.csv")}, said


def a_week(kind, week, assignment):
    """Returns the grades that go back to the LMS, the points of a right answer, and what a day costs."""
    name, out = assignment.name, f"results/{assignment.name}"
    maximum = sum(assignment.lesson.points.values())
    lms = kind(week, name, maximum)
    people = [Person(number, "Team A" if number in (5, 6) else "") for number in range(1, 8)]
    prompt, late, extended, again, member, teammate, absent = people

    olsgrade("deadline", out, *DUE, "--penalty", "1")
    olsgrade("roster", out, save("sheet.csv", lms.sheet(people)))
    if teams := lms.teams(people):
        olsgrade("roster", out, save("teams.csv", teams.encode()))
    olsgrade("deadline", out, "--extend", f"{extended.login}=3")

    prompt.time = again.time = member.time = teammate.time = ON_TIME - DAY
    grade({lms.path(each): work(name, each is not again) for each in (prompt, again, member)}, name, out)
    olsgrade("export", out, save("sheet.csv", lms.sheet(people)))

    again.time, late.time, extended.time = ON_TIME, ON_TIME + 2 * DAY, ON_TIME + 3 * DAY
    said = grade({lms.path(each): work(name) for each in (prompt, late, extended, again, member)}, name, out)
    assert [label.split()[0] for label in said.items("roster.absent")] == [lms.key(absent)]
    if kind is Canvas:
        olsgrade("export", out, save("sheet.csv", lms.sheet(people)))
        assert lms.grades(f"{out}/export/sheet.csv").keys() == {"s001", "s004", "s005", "s006"}
        olsgrade("deadline", out, "--late-from", save("late.csv", b"student,days_late\ns002,2\ns003,3\n"))
    if week == 1:
        olsgrade("roster", out, "--zero-absent")
    olsgrade("export", out, save("sheet.csv", lms.sheet(people)))
    return lms.grades(f"{out}/export/sheet.csv"), assignment.lesson.points[ANSWERS[name][0]], maximum / 100


@pytest.mark.parametrize("kind", [Canvas, Moodle, Blackboard, Brightspace])
def test_a_class_goes_through_two_assignments(kind):
    """s002 is late, s003 has an extension, s004 hands in again, s005 and s006 are a team, and s007 is absent."""
    weeks = []
    for week, assignment in enumerate([CLOSED_FORM, CLOSED_FORM.course.assignment("singularity")], 1):
        grades, right, day = a_week(kind, week, assignment)
        weeks.append({f"s00{number}": right for number in range(1, 7)} | {"s002": round(right - 2 * day, 2)})
        assert grades == {login: f"{mark:.2f}" for login, mark in weeks[-1].items()} | (
            {"s007": "0.00"} if week == 1 else {}
        )

    table, said = term("results/closed-form", "results/singularity", key="username")
    first, second = weeks
    marks = {login: (first[login], second[login], round(first[login] + second[login], 2)) for login in first}
    assert table == {login: tuple(f"{each:g}" for each in row) for login, row in marks.items()} | {
        "s007": ("0", "", "")
    }
    assert parts(said.items("term.gaps"))[-2:] == ["singularity", "outcome.nothing"]


def test_plain_ids_join_and_what_is_not_final_stays_empty():
    grade({"s1.ipynb": work(), "s2.ipynb": short(), "s3.ipynb": b"{", "=s4.ipynb": work()}, out="a")
    grade({"S1.ipynb": work("singularity", False), "s2.ipynb": work("singularity", False)}, "singularity", "b")
    table, said = term("a", "b")
    assert table == {"s1": ("3", "0", "3"), "s2": ("", "0", ""), "s3": ("", "", ""), "'=s4": ("3", "", "")}
    assert ("term.gap", "s2", "closed-form", ("outcome.unmarked",)) in said.listed("term.gaps")
    assert ("term.gap", "s3", "singularity", ("outcome.not-there",)) in said.listed("term.gaps")


def test_moodles_numbers_are_never_joined():
    grade({"Aa One_71_assignsubmission_file/a.ipynb": work()}, out="a")
    grade({"Bb Two_71_assignsubmission_file/a.ipynb": work("singularity", False)}, "singularity", "b")
    table, said = term("a", "b")
    assert table == {"71 (closed-form)": ("3", "", ""), "71 (singularity)": ("", "0", "")}
    assert "term.not-joined" in said.keys


def test_sections_have_a_folder_each_and_a_student_in_both_is_listed():
    grade({"s1.ipynb": work(), "s3.ipynb": work()}, out="a")
    grade({"s2.ipynb": work(), "s3.ipynb": work(is_right=False)}, out="b")
    said = olsgrade("term", "a", "b", "a", "--out", "term.csv")
    assert said.listed("term.gaps") == [("term.gap", "s3", "closed-form", ("outcome.twice",))]
    assert {row["student"]: row["total"] for row in read_csv("term.csv")} == {"s1": "3", "s2": "3", "s3": ""}


def test_a_team_on_gradescope_joins_a_roster_from_moodle():
    listed = b"submission_1:\n  :submitters:\n  - :sid: s001\n  - :sid: s002\n"
    grade({"submission_metadata.yml": listed, "submission_1/a.ipynb": work()}, out="a")
    lms, people = Moodle(1, "", 10), [Person(1, time=ON_TIME), Person(2, time=ON_TIME)]
    grade({lms.path(each): work("singularity", False) for each in people}, "singularity", "b")
    olsgrade("roster", "b", save("sheet.csv", lms.sheet(people)))
    assert term("a", "b")[0] == {"s001": ("3", "0", "3"), "s002": ("3", "0", "3")}


def test_the_table_never_replaces_a_part_of_the_results():
    grade({"s1.ipynb": work(), "s2.ipynb": work()})
    assert "Choose another --out" in olsgrade("term", "out", "--out", "out/decisions.json", code=1)
    assert "holds no results" in olsgrade("term", "out", "elsewhere", code=1)
    assert not Path("term.csv").exists()
