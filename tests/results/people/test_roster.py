from pathlib import Path

import pytest
from downloads import DUE, ON_TIME, Blackboard, Canvas, Moodle, Person, as_csv, grade, read_csv, work
from helpers import confined, finals, flags, mark_by_hand, olsgrade, parts, save, zipped

pytestmark = [confined, pytest.mark.usefixtures("here")]
CANVAS, MOODLE = Canvas(1, "closed-form", 32), Moodle(1, "closed-form", 32)


def roster(text, *options, code=0):
    return olsgrade(
        "roster", "out", save("list.csv", text if isinstance(text, bytes) else text.encode()), *options, code=code
    )


def marks():
    olsgrade("term", "out")
    return {row["student"]: row["closed-form"] for row in read_csv("term.csv")}


def test_an_absentee_is_named_and_gets_0_only_by_choice_and_until_work_turns_up():
    grade({"class/s1.ipynb": work(), "class/s2.ipynb": work()})
    assert roster("student,name\ns1,Aa\ns2,Bb\ns3,<b>Cc\ns4,Dd\n").items("roster.absent") == ["s3 <b>Cc", "s4 Dd"]
    assert marks() == {"s1": "3", "s2": "3", "s3": "", "s4": ""}
    assert "cannot be given 0" in olsgrade("roster", "out", "--zero", "s1", code=1)
    olsgrade("roster", "out", "--zero-absent", "--no-zero", "Dd")
    assert marks() == {"s1": "3", "s2": "3", "s3": "0", "s4": ""}
    olsgrade("grade", "closed-form", save("s3.ipynb", work()), "--out", "out")
    assert marks()["s3"] == "3"


def test_an_extension_lifts_a_0():
    grade({"s1.ipynb": work()})
    roster("student,name\ns1,Aa\ns2,Bb\n", "--zero-absent")
    olsgrade("deadline", "out", "--due", "2027-01-10", "--zone", "UTC", "--extend", "s2=30")
    assert marks()["s2"] == ""


def test_another_weeks_download_displaces_nothing():
    grade({"class/s1.ipynb": work(), "class/s2.ipynb": work()})
    save("download.zip", zipped(dict.fromkeys(["class/s1.ipynb", "class/s2.ipynb"], work("singularity"))))
    assert "not for closed-form" in olsgrade("grade", "closed-form", "download.zip", "--out", "out", code=1)
    assert marks() == {"s1": "3", "s2": "3"}


def test_nobody_gets_0_whose_work_may_be_here_or_is_still_to_come():
    people = [Person(1, time=ON_TIME), Person(2, time=ON_TIME), Person(3), Person(4), Person(5)]
    grade({MOODLE.path(people[0]): work(), "mailed.ipynb": work()})
    assert "seat.not-here" in parts(roster(MOODLE.sheet(people)).items("roster.in-doubt"))
    assert "mailed matches nobody" in olsgrade("roster", "out", "--zero-absent", code=1)
    olsgrade("student", "out", "mailed", "--rename", "s003")
    olsgrade("deadline", "out", "--due", "2999-01-01", "--zone", "UTC", "--extend", "s004=1")
    assert olsgrade("roster", "out", "--zero-absent").items("roster.time-left") == ["7304 Given4 Family4"]
    assert marks() == {"s001": "3", "s002": "", "s003": "3", "s004": "", "s005": "0"}


def test_a_later_sheet_without_the_status_does_not_make_a_student_absent():
    people = [Person(1, time=ON_TIME), Person(2, time=ON_TIME), Person(3)]
    grade({MOODLE.path(people[0]): work()})
    roster(MOODLE.sheet(people))
    rows = [[f"Participant {MOODLE.key(person)}", person.name, person.login, "", "32.00"] for person in people]
    roster(as_csv([["Identifier", "Full name", "Username", "Grade", "Maximum grade"], *rows]), "--zero-absent")
    assert marks() == {"s001": "3", "s002": "", "s003": "0"}


def test_an_attempt_that_was_cleared_in_blackboard_makes_a_student_absent():
    blackboard = Blackboard(1, "closed-form", 32)
    first = Person(1, time=ON_TIME)
    grade({blackboard.path(first): work()})
    roster(blackboard.sheet([first, Person(2, time=ON_TIME)]), "--zero-absent")
    assert marks() == {"s001": "3", "s002": ""}
    roster(blackboard.sheet([first, Person(2)]), "--zero-absent")
    assert marks() == {"s001": "3", "s002": "0"}


def test_sheets_add_up_until_one_replaces_them():
    roster(CANVAS.sheet([Person(1), Person(2)]), "--assignment", "closed-form")
    assert "roster.not-in-sheet" in roster(CANVAS.sheet([Person(2), Person(3)])).keys
    assert list(marks()) == ["4101", "4102", "4103"]
    roster(CANVAS.sheet([Person(3)]), "--replace")
    assert parts(olsgrade("roster", "out").messages[0])[1:] == ["4103 Family3, Given3", "s003", "roster.no-work"]
    assert list(marks()) == ["4103"]


def test_a_new_folder_must_say_what_it_is_for():
    assert "--assignment" in roster("student,name\ns1,Aa\n", code=1)
    assert not Path("out").exists()


def test_a_canvas_team_needs_its_list_and_keeps_it():
    people = [Person(1, "Team 2", ON_TIME), Person(2, "Team 2"), Person(3, "Team 3")]
    grade({CANVAS.path(people[0]): work()})
    assert "If these are teams" in roster(CANVAS.sheet(people), code=1)
    roster(CANVAS.teams(people))
    roster(CANVAS.sheet(people))
    assert marks() == {"4101": "3", "4102": "3", "4103": ""}
    assert parts(finals()["4101"].notes)[-3:] == ["note.members", "Family1, Given1", "Family2, Given2"]


def test_a_moodle_teams_number_is_not_a_participants():
    people = [Person(1, "Team A", ON_TIME), Person(2, "Team B"), Person(7, "Team B")]
    grade({MOODLE.path(people[0]): work(), "Team C_7302_assignsubmission_file/a.ipynb": work()})
    assert roster(MOODLE.sheet(people), "--trust-ids").items("roster.strays") == ["7302 Team C"]
    assert marks() == {"s001": "3", "s002": "", "s007": "", "7302 (closed-form)": "3"}
    assert "Give the name" in olsgrade("deadline", "out", *DUE, "--extend", "7307=1", code=1)


def test_a_team_with_two_submissions_gives_no_guess_to_its_third_member():
    grade({"s1.ipynb": work(), "s2.ipynb": work(is_right=False)})
    assert "roster.split-teams" in roster("student,team\ns1,A\ns2,A\ns3,A\n").keys
    assert marks() == {"s1": "3", "s2": "0", "s3": ""}
    olsgrade("student", "out", "s2", "--merge-into", "s1")
    assert len(set(marks().values())) == 1


def test_a_tutorial_group_shares_no_marks():
    grade({"aa_101_9001_a.ipynb": work()})
    roster("Student,ID,Section,Group\nAa,101,S,Monday\nBb,102,S,Monday\n")
    assert marks() == {"101": "3", "102": ""}


def test_a_number_under_another_members_name_is_not_matched():
    grade({"aa_101_9001_a.ipynb": work(), "cc_102_9002_a.ipynb": work()})
    assert roster("Student,ID,Section\nAa,101,S\nBb,102,S\nCc,103,S\n").items("roster.strays") == ["102 cc"]
    olsgrade("term", "out")
    assert [row["closed-form"] for row in read_csv("term.csv") if row["name"] == "Bb"] == [""]


def test_numbered_teams_and_numbered_students_are_not_confused():
    grade({"class/1.ipynb": work(), "class/2.ipynb": work(is_right=False)})
    roster("student,team\n1,2\n2,1\n3,2\n4,1\n")
    assert flags() == {"1": ["doubt.claimants"], "2": ["doubt.claimants"]}
    assert set(marks().values()) == {""}
    for number in "12":
        olsgrade("student", "out", number, "--rename", f"team {number}")
    assert marks() == {"1": "0", "2": "3", "3": "0", "4": "3"}


def test_a_member_of_two_teams_gets_neither_mark():
    grade({"class/Team A.ipynb": work(), "class/Team B.ipynb": work(is_right=False)})
    roster("student,team\ns1,Team A\ns2,Team A\n")
    assert "seat.two-teams" in parts(roster("student,team\ns2,Team B\ns3,Team B\n").messages)
    assert marks() == {"s1": "3", "s2": "", "s3": "0"}


@pytest.mark.parametrize("who", ["7301", "s001", "S001", "Family1, Given1"])
def test_every_command_takes_any_id(who):
    person = Person(1, time=ON_TIME)
    grade({MOODLE.path(person): work()})
    roster(MOODLE.sheet([person]))
    mark_by_hand("out", who, gram=2)
    olsgrade("deadline", "out", *DUE, "--penalty", "1", "--late", f"{who}=3", "--extend", f"{who}=1")
    olsgrade("resolve", "out", who)
    assert "history.counts" in olsgrade("student", "out", who).keys
    assert marks() == {"s001": "1.36"}


def test_nbgraders_list_of_students_is_a_roster():
    grade({"s1.ipynb": work()})
    roster("id,last_name,first_name,email\ns1,Aa,One,s1@example.invalid\n")
    assert marks() == {"s1": "3"}
