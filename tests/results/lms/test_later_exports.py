"""What follows the first upload. The worksheets have the form in which Moodle 5.0 gave them at each step."""

import os
import time
from pathlib import Path

import pytest
from downloads import DUE, as_csv, feedback, grade, read_csv, work
from helpers import WRITTEN, confined, flags, mark_by_hand, olsgrade, save, snapshot
from marking_helpers import editing, hand_in, make, ticking

from olsgrade.results.storage import opening
from olsgrade.teaching.reports import lms_feedback

pytestmark = [confined, pytest.mark.usefixtures("here")]
HEADER = (
    'Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"'
)
QUIZ_HEADER = HEADER.replace('"Last modified (submission)",', "")
HANDED_IN, GRADED = '"Friday, 1 January 2027, 6:10 PM"', '"Saturday, 2 January 2027, 5:50 PM"'
LATER = '"Saturday, 2 January 2027, 6:10 PM"'
CANVAS = "Student,ID,SIS Login ID,Section,closed-form (5),closed-form quiz (6)\nPoints Possible,,,,32,10\n"


def person(number, first_number=0):
    return f'"Participant {first_number + number}","Student S{number}",s{number}@example.org'


def submitted(number, first_number=0, at=HANDED_IN):
    return f'{person(number, first_number)},"Submitted for grading -  - ",,100.00,Yes,{at},-,'


def with_grade(number, text, comment=""):
    return f'{person(number)},"Submitted for grading - Graded -  - ",{text},100.00,Yes,{HANDED_IN},{GRADED},{comment}'


def reopened(number):
    return f'{person(number)},"Reopened -  - ",,100.00,Yes,{LATER},-,'


def in_the_quiz(number, text=""):
    return f'{person(number, 10)}," - ",{text},10.00,Yes,{GRADED if text else "-"},'


def worksheet(name, *rows, header=HEADER):
    return save(name, "\n".join([header, *rows, ""]).encode("utf-8-sig"))


def export(name, *rows):
    return olsgrade("export", "out", worksheet(name, *rows))


def sent(name):
    """Return the grades in a sheet that was filled in, by participant number."""
    return {row["Identifier"].split()[1]: row["Grade"] for row in read_csv(f"out/export/{name}")}


def to_upload():
    return sorted(path.name for path in Path("out/export").iterdir() if path.is_file())


def from_moodle(number, is_right=True):
    return {f"Student S{number}_{number}_assignsubmission_file/a.ipynb": work(is_right=is_right)}


@pytest.fixture
def first_export():
    """Students 1 and 2 are sent 9.38, and student 3 a 0."""
    grade(from_moodle(1) | from_moodle(2) | from_moodle(3, is_right=False))
    export("first.csv", *map(submitted, (1, 2, 3)))
    assert sent("first.csv") == {"1": "9.38", "2": "9.38", "3": "0.001"}


def test_only_a_changed_mark_is_sent_and_exporting_twice_loses_no_row(first_export):
    mark_by_hand("out", "1", gram=2)
    export("second.csv", with_grade(1, "9.38"), with_grade(2, "9.38"), with_grade(3, "0.00"))
    assert sent("second.csv") == {"1": "6.25"}
    assert to_upload() == ["feedback.zip", "second.csv"]
    mark_by_hand("out", "2", gram=1)
    olsgrade("export", "out")
    assert sent("second.csv") == {"1": "6.25", "2": "3.13"}
    export("third.csv", with_grade(1, "9.38", "Seen."), with_grade(2, "9.38"), with_grade(3, "0.00"))
    assert sent("third.csv") == {"1": "6.25", "2": "3.13"}


def test_a_grade_that_did_not_arrive_is_sent_again(first_export):
    said = export("second.csv", with_grade(1, "9.38"), submitted(2), with_grade(3, "0.00"))
    assert said.listed("export.not-arrived") == [("export.sent", "2 Student S2", "9.38", "nothing")]
    assert sent("second.csv") == {"2": "9.38"}


def test_a_teachers_grade_and_a_reopened_attempt_are_left_alone_each_time(first_export):
    mark_by_hand("out", "2", gram=2)
    for name, comment in (("second.csv", ""), ("third.csv", "Seen.")):
        said = export(name, with_grade(1, "9.38", comment), with_grade(2, "55.00"), reopened(3))
        assert said.listed("export.changed-there") == [("export.sent", "2 Student S2", "9.38", "55.00")]
        assert said.listed("export.reopened") == [("export.sent", "3 Student S3", "0", "nothing")]
        assert said.items("export.not-corrected") == ["2 Student S2: 6.25"]
        assert to_upload() == ["feedback.zip"]
    assert "Student S3_3_assignsubmission_file_/feedback.html" not in feedback()
    assert "closing.outdated" not in olsgrade("report", "out").keys


def test_a_teachers_grade_stays_although_our_mark_was_held_back_in_between(first_export):
    olsgrade("roster", "out", "--excuse", "2")
    export("second.csv", with_grade(1, "9.38"), with_grade(2, "55.00"), with_grade(3, "0.00"))
    assert "closing.outdated" not in olsgrade("report", "out").keys
    olsgrade("roster", "out", "--no-excuse", "2")
    said = export("third.csv", with_grade(1, "9.38", "Seen."), with_grade(2, "55.00"), with_grade(3, "0.00"))
    assert said.listed("export.changed-there") == [("export.sent", "2 Student S2", "9.38", "55.00")]
    assert to_upload() == ["feedback.zip"]


def test_an_absentees_0_does_not_use_up_a_second_attempt():
    grade(from_moodle(1))
    absent = f'{person(2)},"No submission -  - ",,100.00,Yes,-,-,'
    olsgrade("roster", "out", worksheet("first.csv", submitted(1), absent), "--zero-absent")
    olsgrade("export", "out")
    assert sent("first.csv")["2"] == "0.001"
    export("second.csv", with_grade(1, "9.38"), reopened(2))
    olsgrade("roster", "out", "--zero", "2")
    assert "export.reopened" in olsgrade("export", "out").keys
    assert to_upload() == ["feedback.zip"]


def test_a_new_attempt_gets_its_own_mark_and_never_the_old_one(first_export):
    export("second.csv", with_grade(1, "9.38"), with_grade(2, "9.38"), reopened(3))
    export("third.csv", with_grade(1, "9.38"), with_grade(2, "9.38"), submitted(3, at=LATER))
    assert (flags(), to_upload()) == ({"3": ["doubt.newer-upload"]}, ["feedback.zip"])
    grade(from_moodle(3))
    olsgrade("export", "out")
    assert sent("third.csv") == {"3": "9.38"}


def test_grades_are_compared_to_the_decimals_of_the_sheet(first_export):
    said = export("second.csv", with_grade(1, "9"), with_grade(2, "10"), with_grade(3, "0"))
    assert said.fields("export.arrived") == {"count": 2}
    assert said.listed("export.changed-there") == [("export.sent", "2 Student S2", "9.38", "10")]
    assert to_upload() == ["feedback.zip"]


def test_a_grade_that_we_cannot_read_is_not_taken_for_none(first_export):
    said = export("second.csv", with_grade(1, "9.38"), with_grade(2, "7.70E+01"), with_grade(3, "0.00"))
    assert said.listed("export.changed-there") == [("export.sent", "2 Student S2", "9.38", "7.70E+01")]
    assert to_upload() == ["feedback.zip"]


def test_a_copy_of_the_worksheet_keeps_moodles_guard(first_export):
    copy = save("copy.csv", Path("first.csv").read_bytes())
    os.utime(copy, (time.time() + 1, time.time() + 1))
    assert "export.same-sheet" in olsgrade("export", "out", copy).keys
    assert {row["Last modified (grade)"] for row in read_csv("out/export/copy.csv")} == {"2027-01-01 18:10:00"}


def test_each_row_gets_its_own_date_in_the_deadlines_zone_whatever_the_comments_hold():
    grade(from_moodle(1))
    olsgrade("deadline", "out", *DUE)
    export("sheet.csv", with_grade(1, "5.00", "Demo in 2027 at 10:30"))
    assert Path("out/export/sheet.csv").read_text("utf-8-sig").splitlines() == [
        "Identifier,Full name,Email address,Grade,Last modified (grade)",
        "Participant 1,Student S1,s1@example.org,9.38,2027-01-02 17:50:00 +0100",
    ]


def test_an_excuse_in_canvas_is_left_alone_and_listed():
    grade({"aa_101_9001_a.ipynb": work(), "bb_102_9002_a.ipynb": work()})
    olsgrade("export", "out", save("first.csv", f"{CANVAS}Aa,101,s1,A,,\nBb,102,s2,A,,\n".encode()))
    for student in ("101", "102"):
        mark_by_hand("out", student, gram=2)
    said = olsgrade("export", "out", save("second.csv", f"{CANVAS}Aa,101,s1,A,EX,\nBb,102,s2,A,3.00,\n".encode()))
    assert said.listed("export.changed-there") == [("export.sent", "101 Aa", "3", "EX")]
    assert said.listed("export.held") == [("list.because", "101 Aa", ("exemption.excused",))]
    assert Path("out/export/second.csv").read_text("utf-8").splitlines()[2:] == ["Bb,102,s2,A,2.00"]


def test_no_sheet_that_an_earlier_release_filled_in_stays_beside_new_feedback():
    grade(from_moodle(1))
    save("out/export/old.csv", b"Identifier,Grade\nParticipant 1,1.00\n")
    assert olsgrade("export", "out").items("export.old-sheets") == ["old.csv"]
    assert to_upload() == ["feedback.zip"]
    assert Path("out/export/outdated/old.csv").read_bytes().endswith(b"1.00\n")


def test_new_words_in_a_rubric_make_an_export_out_of_date():
    def is_out_of_date():
        with opening.reading(Path("out")) as folder:
            return lms_feedback.is_out_of_date(folder, folder.export_history.last_homework_files)

    hand_in(s1="One.")
    make(ticking("s1", 1))
    mark_by_hand("out", "s1", **{WRITTEN[1]: 1})
    olsgrade("export", "out")
    assert not is_out_of_date()
    make(editing(1, text="Names the condition."))
    assert is_out_of_date()
    olsgrade("export", "out")
    assert b"Names the condition." in feedback()["s1.html"]
    assert not is_out_of_date()


@pytest.fixture
def by_address():
    """Work that did not come from Moodle, and so fits any worksheet of the class."""
    grade({f"s{number}@example.org.ipynb": work() for number in (1, 2)})


def sit_the_quiz():
    """Everyone gets all but the first question right."""
    olsgrade("quiz", "out")
    key = [row for row in read_csv("out/quiz/key.csv") if not row["student"].startswith("spare")]
    answers = [[row["student"], row["question"], "-" if row["question"] == "1" else row["answer"]] for row in key]
    olsgrade("quiz", "out", "--import", save("a.csv", as_csv([["student", "question", "answer"], *answers]).encode()))


def export_quiz(name, *rows):
    return olsgrade("quiz", "out", "--export", worksheet(name, *rows, header=QUIZ_HEADER))


def test_another_assignments_worksheet_is_refused_unless_the_instructor_insists(by_address):
    export("own.csv", submitted(1), submitted(2))
    before, other = snapshot("out"), worksheet("other.csv", submitted(1, 20), submitted(2, 20))
    assert "sheet of another assignment" in olsgrade("export", "out", other, code=1)
    assert snapshot("out") == before
    olsgrade("export", "out", other, "--trust-ids")
    assert sent("other.csv") == {"21": "9.38", "22": "9.38"}


def test_the_quiz_has_the_same_care_and_its_own_worksheet(by_address):
    export("own.csv", submitted(1), submitted(2))
    sit_the_quiz()
    assert "is the grade sheet of closed-form." in olsgrade("quiz", "out", "--export", "own.csv", code=1)
    export_quiz("first.csv", in_the_quiz(1), in_the_quiz(2))
    assert sent("quiz-first.csv") == {"11": "8.00", "12": "8.00"}
    assert "is the grade sheet of closed-form-quiz." in olsgrade("export", "out", "first.csv", code=1)
    olsgrade("quiz", "out", "--drop", "1")
    said = export_quiz("second.csv", in_the_quiz(1, "8.00"), in_the_quiz(2, "5.00"))
    assert said.listed("export.changed-there") == [("export.sent", "12 Student S2", "8", "5.00")]
    assert sent("quiz-second.csv") == {"11": "10.00"}
    assert to_upload() == ["feedback.zip", "own.csv", "quiz-second.csv"]


def test_the_quiz_keeps_an_excuse_and_the_sheet_of_another_section():
    grade({f"s{number}.ipynb": work() for number in (1, 2, 3)})
    sit_the_quiz()
    for name, rows in (("a.csv", "Aa,101,s1,A,,EX\nBb,102,s2,A,,\n"), ("b.csv", "Cc,103,s3,B,,\n")):
        olsgrade("quiz", "out", "--export", save(name, f"{CANVAS}{rows}".encode()))
    assert Path("out/export/quiz-a.csv").read_text("utf-8").splitlines()[2:] == ["Bb,102,s2,A,8.00"]
    assert to_upload() == ["quiz-a.csv", "quiz-b.csv"]
