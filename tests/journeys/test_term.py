"""A whole term on each LMS, and how its table joins the assignments."""

import datetime
import shutil
from pathlib import Path

import pytest
import yaml
from downloads import (
    ANSWERS,
    DUE,
    ON_TIME,
    Blackboard,
    Brightspace,
    Canvas,
    Moodle,
    Person,
    as_csv,
    grade,
    read_csv,
    work,
)
from helpers import CLOSED_FORM, ROOT, confined, olsgrade, parts, save, short, snapshot

from olsgrade.grading.course import Course
from olsgrade.results.autograde import appeal
from olsgrade.results.marks.term_mark import TermSettings
from olsgrade.teaching.steps.course_results import CourseResults

pytestmark = [confined, pytest.mark.usefixtures("here")]
DAY = datetime.timedelta(days=1)
FIRST, SECOND = "results/closed-form", "results/singularity"


def term(*folders, key="student"):
    """Run `olsgrade term`. Return each student's points on both assignments with their total, and what it printed."""
    said = olsgrade("term", *folders, "--out", "term.csv")
    return {row[key]: (row["closed-form"], row["singularity"], row["total"]) for row in read_csv("term.csv")}, said


def a_week(kind, week, assignment):
    """Run one assignment. Return the grades that go to the LMS, the points of a right answer, and what a day costs."""
    name, out = assignment.name, f"results/{assignment.name}"
    maximum = sum(assignment.handout.points.values())
    lms = kind(week, name, maximum)
    people = [Person(number, "Team A" if number in (5, 6) else "") for number in range(1, 8)]
    prompt, late, extended, again, member, teammate, absent = people

    olsgrade("deadline", out, *DUE, "--penalty", "1")
    olsgrade("roster", out, save("sheet.csv", lms.sheet(people)))
    if teams := lms.teams(people):
        olsgrade("roster", out, save("teams.csv", teams.encode()))
    olsgrade("deadline", out, "--extend", f"{extended.login}=3")

    prompt.time = again.time = member.time = teammate.time = ON_TIME - DAY
    grade({lms.path(who): work(name, who is not again) for who in (prompt, again, member)}, name, out)
    olsgrade("export", out, save("sheet.csv", lms.sheet(people)))

    again.time, late.time, extended.time = ON_TIME, ON_TIME + 2 * DAY, ON_TIME + 3 * DAY
    said = grade({lms.path(who): work(name) for who in (prompt, late, extended, again, member)}, name, out)
    assert [label.split()[0] for label in said.items("roster.absent")] == [lms.key(absent)]
    if kind is Canvas:
        olsgrade("export", out, save("sheet.csv", lms.sheet(people)))
        assert lms.grades(f"{out}/export/sheet.csv").keys() == {"s001", "s004", "s005", "s006"}
        olsgrade("deadline", out, "--late-from", save("late.csv", b"student,days_late\ns002,2\ns003,3\n"))
    if week == 1:
        olsgrade("roster", out, "--zero-absent")
    olsgrade("export", out, save("sheet.csv", lms.sheet(people)))
    return lms.grades(f"{out}/export/sheet.csv"), assignment.handout.points[ANSWERS[name][0]], maximum / 100


@pytest.mark.parametrize("kind", [Canvas, Moodle, Blackboard, Brightspace])
def test_a_class_goes_through_two_assignments(kind):
    """s002 is late, s003 has an extension, s004 hands in again, s005 and s006 are a team, and s007 is absent."""
    weeks = []
    for week, assignment in enumerate([CLOSED_FORM, CLOSED_FORM.course.assignment("singularity")], 1):
        grades, right, day = a_week(kind, week, assignment)
        weeks.append({f"s00{number}": right for number in range(1, 7)} | {"s002": round(right - 2 * day, 2)})
        assert grades == {login: f"{mark:.2f}" for login, mark in weeks[-1].items()} | (
            {"s007": "0.001" if kind is Moodle else "0.00"} if week == 1 else {}
        )

    table, said = term("results/closed-form", "results/singularity", key="username")
    first, second = weeks
    marks = {login: (first[login], second[login], round(first[login] + second[login], 2)) for login in first}
    assert table == {login: tuple(f"{points:g}" for points in row) for login, row in marks.items()} | {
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
    grade({lms.path(person): work("singularity", False) for person in people}, "singularity", "b")
    olsgrade("roster", "b", save("sheet.csv", lms.sheet(people)))
    assert term("a", "b")[0] == {"s001": ("3", "0", "3"), "s002": ("3", "0", "3")}


def test_someone_on_two_works_has_a_doubt_for_the_homework_and_one_page_of_the_quiz():
    """s2 handed in alone, and is s1's partner too. s4 is the partner of both s1 and s3."""
    groups = {1: ["s1", "s2", "s4"], 2: ["s2"], 3: ["s3", "s4"]}
    listed = {f"submission_{n}": {":submitters": [{":sid": who} for who in group]} for n, group in groups.items()}
    notebooks = {f"{folder}/a.ipynb": work() for folder in listed}
    grade({"submission_metadata.yml": yaml.dump(listed).encode(), **notebooks})
    gaps = olsgrade("term", "out", "--out", "term.csv").listed("term.gaps")
    assert gaps == [("term.gap", who, "closed-form", ("outcome.twice",)) for who in ("s2", "s4")]
    olsgrade("quiz", "out")
    assert olsgrade("quiz", "out").fields("quiz.added")["added"] == 0
    first_questions = [row["student"] for row in read_csv("out/quiz/key.csv") if row["question"] == "1"]
    assert sorted(who for who in first_questions if not who.startswith("spare")) == ["s1", "s2", "s3", "s4"]


def test_the_table_never_replaces_a_part_of_the_results():
    grade({"s1.ipynb": work(), "s2.ipynb": work()})
    assert "Choose another --out" in olsgrade("term", "out", "--out", "out/decisions.json", code=1)
    assert "holds no results" in olsgrade("term", "out", "elsewhere", code=1)
    assert not Path("term.csv").exists()


def marks(*options):
    """Run `olsgrade term`, and return each student's mark for the term."""
    olsgrade("term", *options)
    return {row["student"]: row["mark"] for row in read_csv("term.csv")}


def store(**settings):
    CourseResults(Course(ROOT, Path.cwd())).note_term_settings(TermSettings(**settings))


def test_the_table_replaces_only_a_table_of_ours():
    grade({"s1.ipynb": work()}, out=FIRST)
    for theirs in (b"student,name\r\ns1,Aa\r\n", b"student,name,exam,total,max_total,mark,notes,bonus\r\n", b"\xff"):
        assert "Choose another --out" in olsgrade("term", "--out", save("mine.csv", theirs), code=1)
        assert Path("mine.csv").read_bytes() == theirs
    for earlier in ROOT.glob("tests/stored/*/term.csv"):
        shutil.copy(earlier, "term.csv")
        assert marks("--out-of", 32) == {"s1": "3"}
    assert marks("--out-of", 64) == {"s1": "6"}


def test_last_years_folder_is_asked_about_before_it_counts():
    grade({"s1.ipynb": work("singularity"), "old.ipynb": work("singularity")}, "singularity", f"{SECOND}-2026")
    assert "Does singularity-2026 belong" in olsgrade("term", code=1)
    grade({"s1.ipynb": work()}, out=FIRST)
    assert olsgrade("term").items("term.undecided") == ["singularity-2026"]
    assert marks("--out-of", 32) == {"s1": "3"}
    both = (FIRST, f"{SECOND}-2026")
    assert "Does singularity-2026 belong" in olsgrade("term", *both, code=1)
    assert "no folder 'singularity-2062'" in olsgrade("term", "--count", "singularity-2062", code=1)
    assert marks("--count", both[1]).keys() == marks(both[1]).keys() == {"s1", "old"}
    store(folders={"singularity-2026": False})
    assert marks(*both).keys() == {"s1"}
    assert "You chose to leave singularity-2026 out" in olsgrade("term", both[1], code=1)


def test_the_command_uses_what_is_stored_and_asks_for_a_new_assignments_weight():
    grade({"s1.ipynb": work()}, out=FIRST)
    store(weights={"closed-form": 3}, out_of=128)
    stored = snapshot("results")
    assert marks() == marks(FIRST) == {"s1": "12"}
    assert marks("--out-of", 32) == {"s1": "3"}
    assert snapshot("results") == stored
    grade({"s1.ipynb": work("singularity", False)}, "singularity", SECOND)
    assert "singularity has no weight yet" in olsgrade("term", code=1)
    assert marks("--weight", "singularity=1") == {"s1": "9"}


def test_the_settings_of_format_3_give_the_same_table_once_a_missing_weight_is_given():
    stored = ROOT / "tests/stored/format-3-complete"
    shutil.copytree(stored / "results", "results")
    assert "closed-form-quiz has no weight yet" in olsgrade("term", code=1)
    olsgrade("term", "--weight", "closed-form-quiz=1")
    assert read_csv("term.csv") == read_csv(stored / "term.csv")


@pytest.mark.parametrize("garbled", ["2.027E+11", "2,027E+11"])
def test_a_number_that_a_spreadsheet_garbled_does_not_split_a_student(garbled):
    people = [Person(1, time=ON_TIME), Person(2, time=ON_TIME)]
    numbers = {"closed-form": ["202700000001", "202800000002"], "singularity": [garbled, "2.028E+11"]}
    for name, in_the_sheet in numbers.items():
        lms = Blackboard(1, name, 10)
        grade({lms.path(person): work(name) for person in people}, name, f"results/{name}")
        rows = [["Last Name", "First Name", "Username", "Student ID", lms.heading]]
        rows += [[who.last, who.first, who.login, number, ""] for who, number in zip(people, in_the_sheet, strict=True)]
        olsgrade("roster", f"results/{name}", save("sheet.csv", as_csv(rows).encode()))
    assert term()[0] == {"s001": ("3", "3", "6"), "s002": ("3", "3", "6")}
    assert [row["number"] for row in read_csv("term.csv")] == numbers["closed-form"]


@pytest.mark.parametrize("kind", [Canvas, Moodle, Blackboard, Brightspace])
def test_the_terms_mark_goes_to_the_lms(kind):
    """s003 handed in nothing and has no mark, and the sheet lacks s004."""
    people = [Person(1, time=ON_TIME), Person(2, time=ON_TIME), Person(3), Person(4, time=ON_TIME)]
    homework, lms = kind(1, "closed-form", 32), kind(2, "Term mark", 64)
    grade({homework.path(who): work(is_right=who.number != 2) for who in people if who.time}, out=FIRST)
    olsgrade("roster", FIRST, save("homework.csv", homework.sheet(people)))
    sheet = save("sheet.csv", lms.sheet([Person(number) for number in (1, 2, 3)]))

    said = olsgrade("term", "--export", sheet, "--out", "end/table.csv")
    assert lms.grades("end/term-sheet.csv") == {"s001": "6.00", "s002": "0.001" if kind is Moodle else "0.00"}
    assert "Given4" in str(*said.items("term.not-in-sheet"))
    assert "outcome.no-term-mark" in parts(said.items("export.held"))
    assert "export.zero" not in said.keys
    assert "our own export" in olsgrade("term", "--export", "end/term-sheet.csv", code=1)
    olsgrade("term", "--export", "homework.csv", code=1)
    save("term-sheet.csv", b"mine")
    assert "Move it away" in olsgrade("term", "--export", sheet, code=1)
    assert Path("term-sheet.csv").read_bytes() == b"mine"


def test_the_homeworks_worksheet_is_refused_even_if_the_roster_has_only_one_section():
    lms, whole_class = Moodle(1, "closed-form", 32), [Person(number, time=ON_TIME) for number in range(1, 6)]
    section = whole_class[:2]
    grade({lms.path(person): work() for person in section}, out=FIRST)
    olsgrade("roster", FIRST, save("section.csv", lms.sheet(section)))
    sheet = save("whole-class.csv", lms.sheet(whole_class))
    assert "is the grade sheet of closed-form." in olsgrade("term", "--export", sheet, code=1)


def test_a_second_export_of_the_term_leaves_what_arrived_and_what_a_teacher_changed():
    grade({f"s00{number}.ipynb": work() for number in (1, 2, 3)}, out=FIRST)
    lms = Canvas(1, "Term", 64)
    blank = lms.sheet([Person(number) for number in (1, 2, 3)])
    olsgrade("term", "--export", save("sheet.csv", blank))
    later = blank.replace(b"s001,A,4.00,", b"s001,A,4.00,6.00").replace(b"s002,A,4.00,", b"s002,A,4.00,9.00")
    olsgrade("term", "--export", save("sheet.csv", later))
    assert lms.grades("term-sheet.csv") == {"s003": "6.00"}


@pytest.mark.parametrize("title", ["Term paper", "Mid-term"])
def test_the_terms_mark_does_not_go_into_a_column_that_only_has_that_word(title):
    grade({"s001.ipynb": work()}, out=FIRST)
    lms = Canvas(1, title, 64)
    sheet = save("sheet.csv", lms.sheet([Person(1)]))
    assert "Which column" in olsgrade("term", "--export", sheet, code=1)
    olsgrade("term", "--export", sheet, "--column", title)
    assert lms.grades("term-sheet.csv") == {"s001": "6.00"}


def test_a_new_year_starts_clean_and_last_years_appeal_replays(course, monkeypatch):
    grade({"old.ipynb": short("X @ X.T")}, out=FIRST)
    last_year = Path.cwd() / FIRST
    replayed = olsgrade("appeal", last_year, "old", "gram")
    Course(ROOT).copy_to(Path("../next-year"))
    monkeypatch.chdir("../next-year")
    assert "No work has been taken in" in olsgrade("term", code=1)

    def change_suite(exercise):
        suite = Path(f"autograder/closed-form/test_{exercise}.py")
        suite.write_text(suite.read_text("utf-8") + "# Next year's.\n", "utf-8")

    before = snapshot(last_year)
    change_suite("sse")
    assert olsgrade("appeal", last_year, "old", "gram") == replayed
    with monkeypatch.context() as upgraded:
        upgraded.setattr(appeal, "lower_points", lambda _: 1)  # as if the grader of that year had given more
        assert "appeal.other-grader" in olsgrade("appeal", last_year, "old", "gram").keys
    change_suite("gram")
    assert "appeal.other-tests" in olsgrade("appeal", last_year, "old", "gram").keys
    assert snapshot(last_year) == before
