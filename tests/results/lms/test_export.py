import io
import zipfile
from pathlib import Path

import nbformat
import pytest
from downloads import ON_TIME, Blackboard, Brightspace, Person, feedback, grade, read_csv, work
from helpers import WRITTEN, columns, confined, mark_by_hand, olsgrade, parts, save, short, snapshot, zipped

from olsgrade.results.lms import numerals, registry

pytestmark = [confined, pytest.mark.usefixtures("here")]
ON_CANVAS = {"aaone_101_9001_a.ipynb": work()}
ON_MOODLE = {"Aa One_71_assignsubmission_file/a.ipynb": work()}
ON_BLACKBOARD = {"hw_s1_attempt_2027-01-10-10-00-00_a.ipynb": work()}
ON_BRIGHTSPACE = {"51-9 - Aa One - Sep 4, 2026 926 PM/a.ipynb": work()}
CANVAS = 'Student,ID,Section,closed-form (5),Project (6)\nPoints Possible,,,{},"1,500"\n"One, Aa",101,A,{},"1,234"\n'
MOODLE = "Identifier,Full name,Grade,Maximum grade\nParticipant 71,Aa One,,32.00\n"
ITALIAN = 'Identificativo,Nome,Stato,Valutazione,Voto massimo\nPartecipante 71,Aa One,x,{},"64,00"\n'
FRENCH = (
    "Identifiant,Nom complet,Statut,Note,Note maximale,Dernière modification (note),Feedback par commentaires\n"
    'Participant 71,Aa One,Remis pour évaluation,{},"32,00",-,\n'
    'Participant 72,Bb Deux,x,,"32,00",-,5\n'
)
GERMAN = "\ufeffID;Vollständiger Name;Bewertung;Bestwertung\r\nTeilnehmer/in71;Aa One;{};64\r\n"
BRIGHTSPACE = "Username,First Name,Last Name,closed-form {},End-of-Line Indicator\n#s1,Aa,One,,#\n"


def export(sheet, *options, code=0):
    data = sheet if isinstance(sheet, bytes) else sheet.encode()
    return olsgrade("export", "out", save("sheet.csv", data), *options, code=code)


def exported():
    return Path("out/export/sheet.csv").read_bytes()


def test_canvas_gets_its_identity_columns_and_final_marks_only():
    others = {"bb_102_9002_a.ipynb": short(), "cc_103_9003_a.ipynb": b"", "dd_104_9004_a.ipynb": work()}
    grade({"aa_LATE_101_9001_a.ipynb": work(), **others, "ff_106_9006_a.ipynb": work()})
    said = export(
        "Student,ID,SIS User ID,Section,Quiz (1),Closed form (2),Closed form Current Score\n"
        "    Points Possible,,,,5.00,32.00,(read only)\n"
        "Aa,101,a,A,4.00,1.00,9\nBb,102,b,A,3.00,7.00,9\nCc,103,c,A,,,9\nDd,104,d,A,,EX,9\nEe,105,e,A,,9.00,9\n"
    )
    assert exported().decode() == (
        "Student,ID,SIS User ID,Section,Closed form (2)\nPoints Possible,,,,32.00\nAa,101,a,A,3.00\n"
    )
    held = {who[:3]: reason[0] for _, who, reason in said.listed("export.held")}
    assert held == {
        "102": "outcome.unmarked",
        "103": "outcome.doubts",
        "104": "exemption.excused",
        "105": "seat.unclear",
    }
    assert said.items("export.replaced") == ["101 Aa: 1.00 -> 3.00"]
    assert said.items("export.not-in-sheet") == ["106 ff"]
    assert said.items("export.spared") == ["101 Aa"]
    assert list(feedback()) == ["aa_LATE_101_9001_feedback.ipynb"]


def test_canvas_feedback_opens_under_the_name_of_the_students_own_file():
    beside = {"aa_101_9000_tools.py": b"", "aa_101_9001_a.ipynb": work()}
    grade(beside | {"bb_102_9002_a.zip": zipped({"a.ipynb": work()})})
    mark_by_hand("out", "101", "<script>$1 and\n\n    $2</script>", **{WRITTEN[0]: 1})
    olsgrade("export", "out")
    sent = feedback()
    notebook = nbformat.reads(sent["aa_101_9001_feedback.ipynb"].decode(), as_version=4)
    nbformat.validate(notebook)
    text = "".join(cell.source for cell in notebook.cells)
    assert {cell.cell_type for cell in notebook.cells} == {"markdown"}
    assert "4 / 32" in text
    assert "&lt;script&gt;&#36;1 and&#10;&#10;" in text
    with zipfile.ZipFile(io.BytesIO(sent["bb_102_9002_feedback.zip"])) as inner:
        assert inner.read("feedback.html") == Path("out/feedback/102.html").read_bytes()


def test_anonymous_marking_on_canvas_gets_its_feedback():
    grade({"anon_aB3_9001_a.ipynb": work(), "LATE_anon_xY7_9002_a.ipynb": work()})
    assert "export.anonymous" in export(CANVAS.format(32, "N/A")).keys
    assert feedback().keys() == {"anon_aB3_9001_feedback.ipynb", "LATE_anon_xY7_9002_feedback.ipynb"}
    assert not Path("out/export/sheet.csv").exists()


@pytest.mark.parametrize(("maximum", "grade_"), [('"1,000.00"', "93.75"), ("32", "3.00"), ('"64,00"', "6,00")])
def test_the_maximum_alone_sets_the_scale_and_the_decimal_mark(maximum, grade_):
    grade(ON_CANVAS)
    export(CANVAS.format(maximum, ""))
    assert read_csv("out/export/sheet.csv")[1]["closed-form (5)"] == grade_


@pytest.mark.parametrize(
    ("text", "value"),
    [("1.000,50", 1000.5), ("1\u202f000,5", 1000.5), ("32.000", 32), ("1,000", None), ("1,000,00", None), ("A", None)],
)
def test_numbers(text, value):
    found = numerals.read(text, ".")
    assert (found and found.value) == value


def test_a_number_with_two_kinds_of_separator_is_none():
    assert numerals.read("1,000.000,00", ".") is None
    assert numerals.read("1.000.000,00", ".").value == 1e6


@pytest.mark.parametrize(
    ("sheet", "encoding", "row", "options"),
    [
        (FRENCH, "cp1252", 'Participant 71,Aa One,"3,00",-', []),
        (FRENCH, "utf-8", 'Participant 71,Aa One,"3,00",-', ["--column", "Note"]),
        (GERMAN, "utf-8", "Teilnehmer/in71;Aa One;6,00", []),
        (ITALIAN, "utf-16", 'Partecipante 71,"6,00"', ["--column", "Valutazione", "--max", "64"]),
    ],
)
def test_moodles_sheet_goes_back_in_the_form_in_which_it_came(sheet, encoding, row, options):
    grade(ON_MOODLE)
    said = export(sheet.format("").encode(encoding), *options)
    header, only = exported().decode(encoding).splitlines()
    assert (header[:5], only[: len(row)]) == (sheet[:5], row)
    assert list(feedback()) == ["Aa One_71_assignsubmission_file_/feedback.html"]
    assert said.keys[-2:] == ["step.moodle-sheet", "step.moodle-feedback"]


def test_what_moodles_sheet_says_and_we_cannot_read_is_pointed_out():
    grade(ON_MOODLE)
    assert export(FRENCH.format("")).items("sheet.unknown-statuses") == ["x"]
    assert "sheet.unknown-language" in export(ITALIAN.format(""), "--column", "Valutazione", "--max", "64").keys


def test_a_locked_row_is_listed_and_gets_nothing():
    grade(ON_MOODLE | {"Bb Two_72_assignsubmission_file/a.ipynb": work()})
    sheet = "Identifier,Grade,Maximum grade,Grade can be changed\nParticipant 71,{},32,Yes\nParticipant 72,1,32,No\n"
    assert export(sheet.format("")).items("export.locked") == ["72"]
    assert exported().decode() == "Identifier,Grade\nParticipant 71,3.00\n"
    assert len(feedback()) == 1


def test_blind_marking_on_moodle_has_no_names_to_compare():
    grade({"Participant_71_assignsubmission_file/a.ipynb": work()})
    export(MOODLE)
    assert b"Aa One,3.00" in exported()


def test_blackboard_gets_quoted_text_and_keeps_what_the_instructor_wrote():
    lms, people = Blackboard(1, "OLS 1", 64), [Person(1, time=ON_TIME), Person(2, time=ON_TIME)]
    grade({lms.path(people[0]): work(), lms.path(people[1]): short()})
    mark_by_hand("out", "s001", 'a<b;=1\n"so"')
    header = f"Username\tQuiz [Total Pts: 5 Score] |1\t{lms.heading}\tGrading Notes\tFeedback to Learner\n"
    export(
        (header + "s001\t4\t\tSeen.\tWell done. Feedback on closed-form: old\ns002\t4\t\t\t\n").encode("utf-16"),
        "--column",
        "OLS 1",
    )
    top, line = exported().decode("utf-16").splitlines()
    assert (
        top == f'"Username"\t"{lms.heading}"\t"Grading Notes"\t"Notes Format"\t"Feedback to Learner"\t"Feedback Format"'
    )
    assert line.startswith(
        '"s001"\t"6.00"\t"Seen."\t"SMART_TEXT"\t"Well done. Feedback on closed-form: 3 of 32 points.'
    )
    assert 'Your instructor: a&lt;b;\'=1 ""so""' in line
    assert not Path("out/export/feedback.zip").exists()


def test_brightspace_is_joined_by_name_and_equal_names_wait_for_a_person():
    lms = Brightspace(1, "closed-form", 32)
    folders = ["51-9 - One Aä - Sep 4, 2026 926 PM", "52-9 - Bb Two - Sep 4, 2026 927 PM"]
    grade({f"{folders[0]}/a.ipynb": work(), f"{folders[1]} - a.ipynb": work(is_right=False)})
    sheet = f"OrgDefinedId,Username,Last Name,First Name,Email,{lms.heading},End-of-Line Indicator\n"
    sheet += "#52,#s1,One,Aa,,,#\n#2,#s2,Two,Bb,,,#\n#3,#s3,Two,Bb,,,#\n"
    said = export(sheet)
    assert parts(said.items("export.held")).count("seat.disputed") == 2
    assert "step.brightspace-sheet" in said.keys
    top = f"OrgDefinedId,Username,{lms.heading},End-of-Line Indicator\n#52,#s1,3.00,#\n"
    assert exported().decode() == top
    olsgrade("student", "out", "52", "--rename", "s3")
    export(sheet)
    assert exported().decode() == top + "#3,#s3,0.00,#\n"
    assert feedback().keys() == {f"{folders[0]}/feedback.html", f"{folders[1]} - feedback.html"}


def test_work_from_a_plain_folder_is_matched_on_any_id():
    grade({"s1.ipynb": work(), "s2.ipynb": work()})
    export("Student,ID,SIS Login ID,Section,closed-form\nPoints Possible,,,,32\nAa,101,S1,A,\n")
    assert exported().endswith(b"Aa,101,S1,A,3.00\n")


def test_feedback_never_goes_out_under_another_students_upload():
    grade(ON_CANVAS)
    olsgrade("student", "out", "101", "--rename", "102")
    assert export(CANVAS.format(32, "") + "Bb,102,A,,\n").items("export.unsent") == ["102 Bb: 102.html"]
    assert exported().splitlines()[2:] == [b"Bb,102,A,3.00"]
    assert not list(Path("out/export").rglob("*.zip"))


def test_names_that_all_differ_need_the_instructors_word():
    grade(ON_MOODLE)
    assert "names all differ" in export(other := MOODLE.replace("Aa One", "Zz Nine"), code=1)
    assert "roster.other-name" in export(other, "--trust-ids").keys
    assert b"3.00" in exported()


@pytest.mark.parametrize(
    ("download", "sheet", "words"),
    [
        (
            ON_CANVAS,
            CANVAS.format(32, "").replace("closed-form", "Homework"),
            "(--column, as one of 'Homework (5)', 'Project (6)')",
        ),
        (ON_CANVAS, CANVAS.format("", ""), "out of (--max)"),
        (ON_CANVAS, CANVAS.format('"1,000"', ""), "out of (--max)"),
        (ON_CANVAS, CANVAS.format(32, "complete"), "takes a scale"),
        (ON_CANVAS, CANVAS.format(32, "").replace("One, Aa", "Nine, Zz"), "names all differ"),
        (ON_CANVAS, CANVAS.format(32, "") + "Bb,101,A,,\n", "two different rows"),
        (ON_CANVAS, CANVAS.format(32, "").replace('"', ""), "more cells than the header"),
        (ON_CANVAS, MOODLE, "is Moodle's sheet"),
        (ON_CANVAS, "student,team\n101,A\n", "no LMS's grade sheet"),
        (ON_MOODLE, "", "no headings that we know"),
        (ON_MOODLE, "First name,Last name,ID number,Course total (Real)\nAa,One,1,-\n", "grading worksheet"),
        (ON_MOODLE, ITALIAN.format(""), "Which column"),
        (ON_MOODLE, MOODLE.replace("71", "81"), "another assignment"),
        (ON_MOODLE, MOODLE.replace("Maximum grade", "Scale").replace("32.00", '"1\n2\n3"'), "takes a scale"),
        (ON_BLACKBOARD, "Username,closed-form [Total Pts: 32 Percentage] |5\ns1,\n", "takes a scale"),
        (ON_BRIGHTSPACE, BRIGHTSPACE.format("Grade Symbol"), "takes a scale"),
        (ON_BRIGHTSPACE, BRIGHTSPACE.format("Points Grade"), "out of (--max)"),
        (ON_BRIGHTSPACE, "Username,closed-form Points Grade <Numeric MaxPoints:5>\n#s1,\n", "first and last names"),
    ],
)
def test_a_doubtful_sheet_is_refused_and_nothing_is_kept(download, sheet, words):
    grade(download)
    before = snapshot("out")
    assert words in export(sheet, code=1)
    assert snapshot("out") == before


def test_a_sheet_of_one_section_does_not_take_a_namesakes_mark():
    others = {f"5{number}-9 - Cc N{'x' * number} - Sep 4, 2026 926 PM/a.ipynb": work() for number in range(2, 5)}
    grade(ON_BRIGHTSPACE | others)
    said = export(BRIGHTSPACE.format("Points Grade <Numeric MaxPoints:32>"))
    assert "seat.name-only" in parts(said.items("export.held"))
    assert "export.no-rows" in said.keys
    assert not Path("out/export/sheet.csv").exists()


def test_brightspace_is_joined_on_an_id_in_the_folders_name():
    folders = {"51-9 - s001 Aa One - Sep 4, 2026 926 PM": True, "52-9 - s002 Aa One - Sep 4, 2026 926 PM": False}
    grade({f"{name}/a.ipynb": work(is_right=is_right) for name, is_right in folders.items()})
    export(BRIGHTSPACE.format("Points Grade <Numeric MaxPoints:32>").replace("#s1", "#s002"))
    assert exported().splitlines()[1:] == [b"#s002,0.00,#"]


@pytest.mark.parametrize(
    ("name", "titles", "chosen"),
    [
        ("ps1", ["PS10", "PS 1.2", "PS1 quiz", "PS1 resit", "Maps1"], []),
        ("ps1", ["PS10", "Homework: PS 1"], ["Homework: PS 1"]),
        ("ps1", ["PS1", "Homework: PS 1"], ["PS1"]),
        ("ps12", ["PS 1.2"], []),
        ("ps1-quiz", ["PS1", "PS1 quiz (week 2)", "PS1 quiz resit"], ["PS1 quiz (week 2)"]),
        ("closed-form", ["Closedform", "Enclosed forms"], ["Closedform"]),
    ],
)
def test_a_column_is_chosen_by_whole_words(name, titles, chosen):
    path = save("sheet.csv", f"Student,ID,{','.join(titles)}\nAa,101{',' * len(titles)}\n".encode())
    assert [column.title for column in registry.read_sheet(Path(path), ()).matching(name, None)] == chosen


@pytest.mark.parametrize(
    ("value", "text"),
    [(14.125, "14.13"), (13.875, "13.88"), (2.675, "2.68"), (0.145 * 100 / 100, "0.15"), (-0.0, "0.00")],
)
def test_a_half_goes_up(value, text):
    assert numerals.written(value, ".") == text


def test_the_table_the_feedback_and_the_sheet_round_a_half_alike():
    grade(ON_CANVAS)
    mark_by_hand("out", "101", gram=2.125)
    export(CANVAS.format(32, ""))
    assert exported().endswith(b",2.13\n")
    assert columns("out", "final") == {"101": ("2.13",)}
    assert "2.13 / 32" in Path("out/feedback/101.html").read_text("utf-8")


def test_a_long_cell_is_no_obstacle():
    grade(ON_MOODLE)
    export(f"Identifier,Grade,Maximum grade,Online text\nParticipant 71,,32.00,{'word ' * 30_000}\n")
    assert b"Participant 71,3.00" in exported()
