from datetime import UTC, datetime, timedelta
from pathlib import Path

import downloads
import pytest
from downloads import ON_TIME, Moodle, Person, grade, work
from helpers import WRITTEN, columns, confined, flags, mark_by_hand, notebook, olsgrade, parts, rows, save

from olsgrade.results.decisions.on_class import Deadline, Extension
from olsgrade.results.lms import times
from olsgrade.results.people.lateness import days_late
from olsgrade.results.storage import opening, registering
from olsgrade.results.storage.folder import ResultsFolder

DUE = datetime(2026, 10, 24, 21, 0, tzinfo=UTC)  # 23:00 in Brussels, the evening before the clocks go back


@pytest.mark.parametrize(
    ("submitted", "extension", "days"),
    [
        (DUE, 0, 0),
        (DUE - timedelta(days=3), 0, 0),
        (DUE + timedelta(seconds=1), 0, 1),
        (DUE + timedelta(hours=24.5), 0, 1),
        (DUE + timedelta(hours=25.5), 0, 2),
        (DUE + timedelta(hours=24.5), 1, 0),
        (datetime(2026, 10, 24, 22, 30), 0, 0),
    ],
)
def test_days_are_counted_on_the_wall_clock(submitted, extension, days):
    assert days_late(submitted, Deadline(due=DUE, zone="Europe/Brussels"), extension) == days


@confined
def test_a_deadline_moves_without_a_regrade(tmp_path, warm):
    save(tmp_path / "in/s1/closed-form/a.ipynb", notebook())
    save(tmp_path / "in/s1/closed-form/timestamp.txt", b"2027-01-16 23:00:30.000000 UTC")
    olsgrade("grade", "closed-form", tmp_path / "in", "--out", out := tmp_path / "out")
    mark_by_hand(out, "s1", **dict.fromkeys(WRITTEN, 2))

    def after(*options):
        olsgrade("deadline", out, *options)
        return [rows(out)["s1"][column] for column in ("score", "late", "final")]

    assert after("--due", "2027-01-15 23:59", "--zone", "Europe/Brussels") == ["32", "2", "32"]
    assert after("--penalty", "10") == ["32", "2", "25.6"]
    assert after("--extend", "s1=1") == ["32", "1", "28.8"]
    assert after("--due", "2027-01-16 00:00") == ["32", "0", "32"]
    assert after("--due", "none") == ["32", "", "32"]


@confined
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--due", "2027-01-15"], "--zone"),
        (["--due", "15/01/2027", "--zone", "UTC"], "is not a time"),
        (["--due", "9999-12-31", "--zone", "America/New_York"], "is not a time"),
        (["--due", "2027-01-15", "--zone", "Mars"], "not a time zone"),
        (["--penalty", "10"], "no due date"),
        (["--late", "9=1"], "no student"),
        (["--late", "101=-1"], "not a number of days"),
        (["--extend", "101"], "STUDENT=DAYS"),
    ],
)
def test_bad_policies_are_refused(graded, options, words):
    assert words in olsgrade("deadline", graded / "out", *options, code=1)


@pytest.mark.parametrize(
    ("clock", "due"),
    [
        *((clock, (17, 0)) for clock in (" 17:00", " 17.00", " 17", " 1700", "T17:00:00", " 17h", " 18:00+01:00")),
        *((clock, (9, 30)) for clock in (" 9:30", " 09.30", " 930", " 9u30")),
        ("", (23, 59)),
        *((clock, None) for clock in (" 17.5", " 5 pm", " 25", "+01:00", " 17:00 CET")),
    ],
)
def test_a_due_time_is_read_as_it_was_meant_or_refused(tmp_path, clock, due):
    options = ("--assignment", "closed-form", "--due", f"2027-01-15{clock}", "--zone", "UTC")
    olsgrade("deadline", tmp_path / "out", *options, code=0 if due else 1)
    if due:
        assert ResultsFolder(tmp_path / "out").class_list.deadline.due == datetime(2027, 1, 15, *due, 59, 999_999, UTC)


@pytest.fixture
def penalty(here):
    """A day costs 0.32 points, and a right answer earns 3. The folder is made before anyone is graded."""
    olsgrade("deadline", "out", "--assignment", "closed-form", *downloads.DUE, "--penalty", "1")


def standing(student):
    return columns("out", "status", "late", "final")[student]


def worksheet(status, time, due=""):
    text = downloads.as_csv(
        [
            ["Identifier", "Status", "Due date", "Grade", "Maximum grade", "Last modified (submission)"],
            ["Participant 71", status, due, "", "32.00", time],
        ]
    )
    return olsgrade("export", "out", save("sheet.csv", text.encode()))


ON_MOODLE = "Participant_71_assignsubmission_file/a.ipynb"
SUBMITTED, LATE = "Submitted for grading", "Submitted for grading - 2 days 3 hours late"
SUNDAY, WEDNESDAY = "Sunday, 10 January 2027, 11:59 PM", "Wednesday, 13 January 2027, 3:15 AM"


@confined
def test_a_late_marker_holds_the_mark_until_the_days_are_entered(penalty):
    said = grade({"a_LATE_1_801_a.ipynb": work(), "b_2_802_a.ipynb": work()})
    assert said.fields("deadline.timeless") == {"count": 1, "students": 2}
    olsgrade("resolve", "out", "1")
    assert (standing("1"), standing("2")) == (("attention", "late", ""), ("ok", "", "3"))
    olsgrade("deadline", "out", "--late", "1=2.5", "--extend", "1=1")
    assert standing("1") == ("ok", "2", "2.36")
    olsgrade("grade", "closed-form", save("mail.ipynb", work(is_right=False)), "--student", "1", "--out", "out")
    assert standing("1") == ("ok", "2", "0")
    grade({"a_LATE_1_803_a.ipynb": work()})
    assert standing("1") == ("attention", "late", "")
    olsgrade("deadline", "out", "--late", "1=0")
    assert standing("1") == ("ok", "0", "3")
    olsgrade("deadline", "out", "--late", "1=auto")
    assert standing("1") == ("attention", "late", "")


@confined
def test_a_file_of_days_is_entered_whole_or_not_at_all(penalty):
    grade({"s1.ipynb": work(), "s2.ipynb": work()})
    said = olsgrade("deadline", "out", "--late-from", save("a.csv", b"student,days_late\ns1,1\ns2,x\ns3,1\n"), code=1)
    assert ("row 3" in said, "row 4" in said, standing("s1")) == (True, True, ("ok", "", "3"))
    olsgrade("deadline", "out", "--late-from", save("a.csv", b"\xef\xbb\xbfStudent;Days late\r\nS1;0,5\r\ns2;\r\n"))
    assert (standing("s1"), standing("s2")) == (("ok", "1", "2.68"), ("ok", "", "3"))


@confined
def test_an_extension_waits_for_its_student(penalty):
    assert olsgrade("deadline", "out", "--extend", "s1=2").items("deadline.unclaimed") == ["s1"]
    assert "deadline.unclaimed" not in grade({"hw_s1_attempt_2027-01-13-10-00-00_a.ipynb": work()}).keys
    assert standing("s1") == ("ok", "1", "2.68")
    olsgrade("roster", "out", save("list.csv", b"student,name\ns1,Aa\n"))
    assert "no student 's2' on the roster" in olsgrade("deadline", "out", "--extend", "s2=2", code=1)


@confined
def test_an_extension_for_an_id_that_the_work_has_left_is_flagged(penalty):
    grade({"hw_s1_attempt_2027-01-13-10-00-00_a.ipynb": work()})
    olsgrade("student", "out", "s1", "--rename", "s9")
    with opening.locked(Path("out")):  # as a synced copy from another machine would bring it
        ResultsFolder(Path("out")).decide([Extension(student="s1", days=2)])
    assert flags() == {"s9": ["doubt.former-extension"]}
    olsgrade("deadline", "out", "--extend", "s9=2")
    assert standing("s9") == ("ok", "1", "2.68")


@confined
def test_a_team_has_its_members_longest_extension(penalty):
    lms, people = Moodle(1, "", 32), [Person(number, "Team A", ON_TIME + timedelta(days=3)) for number in (1, 7)]
    olsgrade("deadline", "out", "--extend", "7307=2", "--extend", "s001=1")
    grade({lms.path(people[0]): work()})
    olsgrade("roster", "out", save("sheet.csv", lms.sheet(people)))
    assert standing("7307") == ("ok", "1", "2.68")


@confined
@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ((SUBMITTED, SUNDAY), ("ok", "0", "3")),
        ((LATE, WEDNESDAY), ("ok", "3", "2.04")),
        ((f"{SUBMITTED} - Extension granted until: {WEDNESDAY}", WEDNESDAY), ("ok", "0", "3")),
        ((LATE, WEDNESDAY, "Tuesday, 12 January 2027, 12:00 PM"), ("ok", "1", "2.68")),
        ((LATE, "13/01/2027 03:15"), ("attention", "late", "")),
        (("Draft (not submitted)", SUNDAY), ("attention", "0", "")),
        (("No submission", "-"), ("attention", "", "")),
    ],
    ids=["on time", "late", "extension", "override", "unreadable", "draft", "older sheet"],
)
def test_moodles_worksheet_gives_the_time_and_the_status(penalty, row, expected):
    grade({ON_MOODLE: work()})
    worksheet(*row)
    assert standing("71") == expected
    sent = [float(row["Grade"]) for sheet in Path("out/export").glob("*.csv") for row in downloads.read_csv(sheet)]
    assert sent == ([float(expected[2])] if expected[2] else [])


@confined
def test_a_new_version_does_not_take_the_old_sheets_time(penalty):
    grade({ON_MOODLE: work(is_right=False)})
    worksheet(SUBMITTED, SUNDAY)
    grade({ON_MOODLE: work()})
    assert "doubt.maybe-later" in parts(worksheet(SUBMITTED, SUNDAY).messages)
    for row in ((LATE, WEDNESDAY), (SUBMITTED, SUNDAY)):
        worksheet(*row)
        assert standing("71") == ("ok", "3", "2.04")
    olsgrade("student", "out", "71", "--choose", "1")
    assert standing("71") == ("ok", "0", "0")


@confined
@pytest.mark.parametrize("is_right", [True, False], ids=["same work", "new work"])
def test_a_newer_sheet_asks_for_a_newer_download(penalty, is_right):
    grade({ON_MOODLE: work()})
    worksheet("Draft (not submitted)", SUNDAY)
    assert "doubt.newer-upload" in parts(worksheet(LATE, WEDNESDAY).messages)
    grade({ON_MOODLE: work(is_right=is_right)})
    if is_right:  # it may as well be the old download
        assert standing("71")[0] == "attention"
        olsgrade("resolve", "out", "71")
    assert standing("71") == ("ok", "3", "2.04" if is_right else "0")


@confined
def test_an_upload_after_the_grading_is_not_taken_for_the_graded_one(penalty, monkeypatch):
    monkeypatch.setattr(registering, "now", lambda: datetime.fromisoformat("2020-01-01T00:00Z"))
    grade({ON_MOODLE: work()})
    assert "doubt.newer-upload" in parts(worksheet(SUBMITTED, "Thursday, 2 January 2020, 3:15 AM").messages)


@confined
def test_days_by_hand_allow_for_moodles_extension(penalty):
    grade({ON_MOODLE: work()})
    worksheet(LATE, WEDNESDAY, "Tuesday, 12 January 2027, 11:59 PM")
    olsgrade("deadline", "out", "--late", "71=3")
    assert standing("71") == ("ok", "1", "2.68")


@confined
def test_the_worksheet_also_dates_work_that_was_renamed_by_hand(penalty):
    grade({"71.ipynb": work(), "72.ipynb": work()})
    worksheet(LATE, WEDNESDAY)
    assert standing("71") == ("ok", "3", "2.04")


@confined
def test_sakais_stamp_is_read(penalty):
    grade({"hw/Aa(s1)/timestamp.txt": b"20270110230000123", "hw/Aa(s1)/Submission attachment(s)/a.ipynb": work()})
    assert standing("Aa(s1)") == ("ok", "1", "2.68")


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Sunday, January 17, 2027, 3:15 PM", datetime(2027, 1, 17, 15, 15)),
        ("Sonntag, 17. Januar 2027, 03:15", datetime(2027, 1, 17, 3, 15)),
        ("martes, 2 de marzo de 2027, 03:15", datetime(2027, 3, 2, 3, 15)),
        ("2027-03-02 03:15", datetime(2027, 3, 2, 3, 15)),
        ("Tuesday, 02/03/2027, 03:15", None),
        ("17 January 2027", None),
        ("17 January, 03:15", None),
        ("yesterday 03:15", None),
    ],
)
def test_a_time_is_read_only_beyond_doubt(text, time):
    assert times.parse_written_out(text) == time
