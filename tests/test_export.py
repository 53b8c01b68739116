import zipfile

import pytest
from helpers import CLOSED_FORM, WRITTEN, confined, mark_by_hand, notebook, olsgrade, save

from olsgrade.errors import UserError
from olsgrade.routes import sheets

CANVAS = """Student,ID,SIS User ID,Section,Quiz (1),Closed form (2)
    Points Possible,,,,5.00,32.00
"One, S",101,a,A,4.00,
"Two, S",102,b,A,3.00,7.00
"Three, S",103,c,A,,
"Four, S",104,d,A,,
"Five, S",105,e,A,,9.00
"""
GERMAN = """\ufeffID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\r
Teilnehmer/in71;S Eins;Abgegeben;{};100,00;-\r
Teilnehmer/in72;S Zwei;Keine Abgabe;50,00;100,00;-\r
"""


@confined
def test_canvas_gets_final_marks_only(graded):
    out = graded / "out"
    mark_by_hand(out, "101", **dict.fromkeys(WRITTEN, 1.25))
    said = olsgrade("export", out, save(graded / "sheet.csv", CANVAS.encode()))
    assert (out / "export/sheet.csv").read_text("utf-8") == CANVAS.replace("4.00,", "4.00,30.50").replace(
        "d,A,,", "d,A,,0.00"
    )
    assert "102: written answers await marking" in said
    assert "103: cy_103_9003_hw.ipynb is empty" in said
    assert "with no submission (1):\n  105" in said
    assert "not penalised (1):\n  101" in said
    with zipfile.ZipFile(out / "export/feedback.zip") as pages:
        assert pages.namelist() == ["ada_LATE_101_9001_feedback.html", "di_104_9004_feedback.html"]
        assert b"30.5 / 32" in pages.read("ada_LATE_101_9001_feedback.html")


@confined
def test_moodle_keeps_its_language_and_is_scaled(tmp_path):
    save(tmp_path / "in/S Eins_71_assignsubmission_file/a.ipynb", notebook())
    save(tmp_path / "in/S Drei_73_assignsubmission_file/a.ipynb", CLOSED_FORM.released.read_bytes())
    olsgrade("grade", "closed-form", tmp_path / "in", "--out", out := tmp_path / "out")
    mark_by_hand(out, "71", **dict.fromkeys(WRITTEN, 0))
    said = olsgrade("export", out, save(tmp_path / "sheet.csv", GERMAN.format("").encode()))
    assert (out / "export/sheet.csv").read_bytes() == GERMAN.format("87,50").encode()
    assert "scaled from 32 to 100" in said
    assert "not in the sheet (1):\n  73" in said
    with zipfile.ZipFile(out / "export/feedback.zip") as pages:
        assert pages.namelist() == ["S Eins_71_assignsubmission_file_/feedback.html"]


@confined
def test_a_moodle_teams_mark_goes_to_its_members(tmp_path):
    save(tmp_path / "in/Team A_12_assignsubmission_file/a.ipynb", CLOSED_FORM.released.read_bytes())
    olsgrade("grade", "closed-form", tmp_path / "in", "--out", out := tmp_path / "out")
    sheet = "Identifier,Full name,Group,Grade,Maximum Grade\n" + "".join(
        f"Participant {number},S {number},Team {team},{{}},32.00\n"
        for number, team in ((11, "A"), (12, "B"), (13, "A"))
    )
    olsgrade("export", out, save(tmp_path / "sheet.csv", sheet.format("", "", "").encode()))
    assert (out / "export/sheet.csv").read_text("utf-8") == sheet.format("0.00", "", "0.00")


@pytest.mark.parametrize(
    ("lms", "data", "filled"),
    [
        (
            "Moodle",
            "Identifiant,Nom,Note,Note maximale\nParticipant 71,É,,20.00\n".encode("cp1252"),
            b"\xc9,7.50,20.00",
        ),
        (
            "Moodle",
            "Identifier\tGRADE \tMaximum grade\n\nParticipant 71\t\t20,00\n".encode("utf-16"),
            "7,50".encode("utf-16-le"),
        ),
        ("Canvas", b"Term one\n\nstudent;id;Section;closed-form\nS;71;A\n;;;\n", b"S;71;A;7,50\n"),
    ],
)
def test_sheets_as_people_save_them(tmp_path, lms, data, filled):
    sheet = sheets.read(save(tmp_path / "sheet.csv", data), lms, "closed-form", None)
    ((student, row),) = sheet.students(lms)
    sheet.put(row, 7.5)
    assert student == "71"
    assert filled in sheet.encoded()


@pytest.mark.parametrize(
    ("lms", "text", "words"),
    [
        ("Canvas", CANVAS.replace("Closed form", "Homework"), "Pass --column"),
        ("Canvas", CANVAS.replace('"One, S"', "One, S, Jr"), "more cells than the header"),
        ("Canvas", GERMAN, "no ID column"),
        ("Moodle", CANVAS, "no column of identifiers"),
        ("Moodle", "", "no column of identifiers"),
    ],
)
def test_a_doubtful_sheet_is_refused(tmp_path, lms, text, words):
    with pytest.raises(UserError, match=words):
        sheets.read(save(tmp_path / "sheet.csv", text.encode()), lms, "closed-form", None)
