"""What an LMS says that we do not understand, what we send it, and what becomes of that."""

import datetime
import io
import os
import zipfile
from pathlib import Path

import pytest
from downloads import DUE, as_csv, feedback, grade, read_csv, work
from helpers import columns, confined, flags, mark_by_hand, olsgrade, parts, save, zipped

pytestmark = [confined, pytest.mark.usefixtures("here")]
PAST_DUE = ("--due", "2026-12-20 23:59", "--zone", "Europe/Brussels", "--penalty", "1")
ON_TIME, LATE = "Sunday, 20 December 2026, 10:59 PM", "Wednesday, 23 December 2026, 1:00 AM"
SUBMITTED, REOPENED = "Submitted for grading -  - ", "Reopened - 11 days 7 hours late -  - "
HEADER = ["Identifier", "Full name", "Status", "Grade", "Maximum Grade", "Last modified (submission)"]
HEADER += ["Last modified (grade)", "Feedback comments"]
CANVAS = "Student,ID,Section,closed-form (5)\nPoints Possible,,,32\n"
BLACKBOARD = "Username,closed-form [Total Pts: 32 Score] |5\n"
BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name,closed-form Points Grade <Numeric MaxPoints:32>,End-of-Line Indicator\n"
)


def row(number, status=SUBMITTED, time=ON_TIME, grade="", graded="-", comment=""):
    return [f"Participant {number}", f"Aa N{number}", status, grade, "100.00", time, graded, comment]


def worksheet(*rows, name="sheet.csv"):
    return save(name, as_csv([HEADER, *rows]).encode("utf-8-sig"))


def download(**files):
    """Moodle's zip. Each of `files` is like n1=(notebook, day of December)."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for key, (content, day) in files.items():
            name = f"Aa N{key[1:]}_{key[1:]}_assignsubmission_file/a.ipynb"
            archive.writestr(zipfile.ZipInfo(name, (2026, 12, day, 1, 0, 0)), content)
    return save("download.zip", data.getvalue())


def graded(*sheet, **files):
    return olsgrade("grade", "closed-form", download(**files), *sheet, "--out", "out")


def finals():
    return {student: final for student, (final,) in columns("out", "final").items()}


def sent():
    return {each["Identifier"].split()[1]: each["Grade"] for each in read_csv("out/export/sheet.csv")}


def test_a_reopened_attempt_is_no_upload_and_no_absence():
    graded(worksheet(row(1), row(2, REOPENED, LATE)), n1=(work(), 20))
    olsgrade("deadline", "out", *PAST_DUE)
    assert "seat.reopened" in parts(olsgrade("roster", "out", "--zero-absent").messages)
    olsgrade("export", "out", worksheet(row(1, REOPENED, LATE), row(2, REOPENED, LATE)))
    assert (finals(), sent()) == ({"1": "3"}, {"1": "9.38"})


@pytest.mark.parametrize(
    ("status", "time", "flag"),
    [
        (REOPENED, LATE, "doubt.not-listed"),
        ("Handed to the porter", ON_TIME, "doubt.unknown-status"),
        (SUBMITTED, "12/11/2026 10:00", "doubt.unread-time"),
        (SUBMITTED, LATE, "doubt.newer-upload"),
    ],
)
def test_a_time_or_a_status_that_is_not_understood_is_a_doubt(status, time, flag):
    graded(worksheet(row(1, status, time)), n1=(work(), 19))
    olsgrade("deadline", "out", *PAST_DUE)
    assert flags() == {"1": [flag]}


@pytest.mark.parametrize("is_right", [True, False], ids=["same work", "new work"])
def test_a_late_time_goes_to_the_files_that_have_it(is_right):
    graded(worksheet(row(1, time=LATE)), n1=(work(), 19))
    olsgrade("deadline", "out", *PAST_DUE)
    graded(n1=(work(is_right=is_right), 23))
    assert columns("out", "status", "late") == {"1": ("ok", "3")}


@pytest.mark.parametrize(
    ("stamp", "zone", "late", "flag"),
    [
        ("2027-01-11 03:00:00.000000 PST", "America/Los_Angeles", "1", None),
        ("2027-01-10 23:30:00 CET", "Europe/Brussels", "0", None),
        ("2027-01-10 23:30:00 CEST", "Europe/Brussels", "0", "doubt.other-zone"),
        ("2027-01-10 15:30:00 America/Los_Angeles", "Europe/Brussels", "1", None),
        ("2027-01-10 23:30:00.000000000 +01:00", "Europe/Brussels", "0", None),
        ("2027-01-10 23:30:00 UTC", "Europe/Brussels", "1", None),
        ("01/02/2027 10:00", "UTC", "", "doubt.no-time"),
    ],
)
def test_a_stamps_zone_is_read_or_flagged(stamp, zone, late, flag):
    grade({"s1/closed-form/a.ipynb": work(), "s1/closed-form/timestamp.txt": stamp.encode()})
    olsgrade("deadline", "out", "--due", "2027-01-10 23:59", "--zone", zone, "--penalty", "1")
    assert (columns("out", "late")["s1"], flags()) == ((late,), {"s1": [flag]} if flag else {})


@pytest.mark.parametrize("name", ["bb_late_102_9002_a.ipynb", "bb--cc-late_102_9002_a.ipynb"])
def test_older_canvass_late_marker_is_read(name):
    grade({"aa_101_9001_a.ipynb": work(), name: work()})
    olsgrade("deadline", "out", *DUE, "--penalty", "1")
    assert flags() == {"102": ["doubt.days-unknown"]}


@pytest.mark.parametrize(("cell", "gets_zero"), [("", True), ("0.00", True), ("Needs Marking", False), ("7", False)])
def test_an_absentee_gets_0_only_where_the_sheet_has_nothing(cell, gets_zero):
    grade({"hw_s1_attempt_2027-01-09-10-00-00_a.ipynb": work()})
    olsgrade("roster", "out", save("sheet.csv", f"{BLACKBOARD}s1,\ns2,{cell}\n".encode()), "--zero-absent")
    assert olsgrade("export", "out").items("export.zero") == ["s2"] * gets_zero
    olsgrade("roster", "out", "--zero", "s2")
    assert olsgrade("export", "out").items("export.zero") == ["s2"]


def test_moodle_gets_only_what_is_to_change_with_a_date_that_it_can_read():
    graded(n1=(work(), 20), n2=(work(is_right=False), 20), n3=(b"", 20))
    sheet = worksheet(row(1, grade="40.00", graded=LATE, comment="See my notes."), row(2), row(3, grade="5.00"))
    os.utime(sheet, (downloaded := datetime.datetime.fromisoformat("2026-12-28T10:00Z").timestamp(), downloaded))
    said = olsgrade("export", "out", sheet)
    assert Path("out/export/sheet.csv").read_text("utf-8-sig").splitlines() == [
        "Identifier,Full name,Grade,Last modified (grade)",
        "Participant 1,Aa N1,9.38,2026-12-23 01:00:00",
        "Participant 2,Aa N2,0.001,2026-12-23 01:00:00",
    ]
    assert said.items("export.replaced") == ["1 Aa N1: 40.00 -> 9.38"]
    assert "In Moodle, that is 9.38 out of 100." in feedback()["Aa N1_1_assignsubmission_file_/feedback.html"].decode()


def test_a_fresh_sheet_shows_what_arrived():
    graded(worksheet(row(1), row(2)), n1=(work(), 20), n2=(work(is_right=False), 20))
    assert "export.not-arrived" not in olsgrade("export", "out").keys
    assert "export.not-arrived" not in olsgrade("export", "out", "sheet.csv").keys
    said = olsgrade("roster", "out", worksheet(row(1, grade="9.38"), row(2), name="fresh.csv"))
    assert said.fields("export.arrived") == {"count": 1}
    assert said.listed("export.not-arrived") == [("export.sent", "2 Aa N2", "0", "nothing")]


def test_a_mark_that_changes_is_listed_until_it_is_exported_again():
    graded(worksheet(row(1)), n1=(work(), 20))
    olsgrade("export", "out")
    mark_by_hand("out", "1", gram=2)
    assert olsgrade("report", "out").listed("closing.outdated") == [("moved.points", "1 Aa N1", "3", "2")]
    assert "Changed since the last export" in Path("out/index.html").read_text("utf-8")
    assert "export.same-sheet" in olsgrade("export", "out").keys
    assert sent() == {"1": "6.25"}
    assert "closing.outdated" not in olsgrade("report", "out").keys


def test_the_sheet_of_each_section_is_used_again():
    grade({"aa_101_9001_a.ipynb": work(), "bb_102_9002_a.ipynb": work()})
    for name, line in (("old.csv", "Aa,101,A,"), ("a.csv", "Aa,101,A,1"), ("b.csv", "Bb,102,B,")):
        olsgrade("roster", "out", save(name, f"{CANVAS}{line}\n".encode()))
    olsgrade("export", "out")
    assert sorted(each.name for each in Path("out/export").iterdir()) == ["a.csv", "b.csv", "feedback.zip"]
    assert len(feedback()) == 2


def test_two_sections_sheets_with_one_name_both_go_out():
    grade({"aa_101_9001_a.ipynb": work(), "bb_102_9002_a.ipynb": work()})
    for line in ("Aa,101,A,", "Bb,102,B,"):
        said = olsgrade("export", "out", save("grades.csv", f"{CANVAS}{line}\n".encode()))
    students = {name: read_csv(f"out/export/{name}")[-1]["ID"] for name in ("grades.csv", "grades-2.csv")}
    assert students == {"grades.csv": "102", "grades-2.csv": "101"}
    assert "grades-2.csv" in said


def test_each_member_of_a_team_gets_the_feedback():
    graded(worksheet(row(1), row(2, "No submission", "-")), n1=(work(), 20))
    olsgrade("roster", "out", save("teams.csv", b"student,team\n1,A\n2,A\n"))
    olsgrade("export", "out")
    assert list(feedback()) == [f"Aa N{number}_{number}_assignsubmission_file_/feedback.html" for number in (1, 2)]


def test_a_team_is_joined_although_moodle_escaped_its_name():
    grade({"Team A amp; B_1_assignsubmission_file/a.ipynb": work()})
    sheet = "ID,Status,Group,Bewertung,Bestwertung\nTeilnehmer/in12,Zur Bewertung abgegeben,Team_A & B,,32\n"
    olsgrade("export", "out", save("sheet.csv", sheet.encode()))
    assert read_csv("out/export/sheet.csv") == [{"ID": "Teilnehmer/in12", "Bewertung": "3,00"}]


def test_a_penalty_goes_out_with_a_word_about_the_lmss_own():
    graded(worksheet(row(1, time=LATE)), n1=(work(), 23))
    assert "export.own-penalty" not in olsgrade("export", "out").keys
    olsgrade("deadline", "out", *PAST_DUE)
    assert "export.own-penalty" in olsgrade("export", "out").keys


@pytest.mark.parametrize(
    "name",
    [
        "1-9 - N001 - Tést Aa- 11 January, 2027 926 PM - a.ipynb",
        "1-9 - N001_Tést_Aa_Jan 11, 2027 926 PM_a.ipynb",
        "1-9 - Tést Aa - Jan 11, 2027 926 PM/a.ipynb",
    ],
)
def test_brightspaces_names_are_joined_also_where_the_zip_does_not_say_that_they_are_utf_8(name):
    archive = zipped({name.replace("é", "##"): work()}).replace(b"T##st", "Tést".encode())
    sheet = save("sheet.csv", f"{BRIGHTSPACE}#N001,Aa,Tést,,#\n".encode())
    olsgrade("grade", "closed-form", save("download.zip", archive), sheet, "--out", "out")
    olsgrade("deadline", "out", *DUE, "--penalty", "1")
    olsgrade("export", "out")
    assert Path("out/export/sheet.csv").read_text("utf-8").splitlines()[1:] == ["#N001,2.68,#"]


def test_a_sheet_that_is_refused_does_not_stop_the_grading():
    assert "grade.sheet-refused" in graded(save("data.csv", b"x,y\n1,2\n"), n1=(work(), 20)).keys
    assert finals() == {"1": "3"}


def test_two_uploads_to_google_forms_under_one_name_are_flagged():
    first, second, other = "hw - Aa One", "hw (1) - Aa One", "Copy of hw - Bb Two"
    works = {first: work(is_right=False), second: work(), other: work()}
    grade({f"Upload (File responses)/{name}.ipynb": content for name, content in works.items()})
    assert flags() == {first: ["doubt.namesakes"], second: ["doubt.namesakes"]}
    assert finals() == {first: "", second: "", other: "3"}
