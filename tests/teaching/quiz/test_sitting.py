"""From the pages to the term's table."""

import functools
import re
import shutil
from pathlib import Path
from unittest import mock

import pytest
from downloads import Canvas, Moodle, Person, as_csv, read_csv, work
from helpers import ROOT, confined, notebook, olsgrade, save, snapshot

from olsgrade.grading.course import Course
from olsgrade.results.storage import opening
from olsgrade.teaching.quiz.pages import QuizPages
from olsgrade.teaching.quiz.quiz_marks import Quizzes
from olsgrade.teaching.steps import quiz as steps
from olsgrade.teaching.steps.session import ResultsSession

pytestmark = confined
TEAMS = b"student,team\ns001,\ns002,\ns003,T\ns004,T\ns005,\n"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """s001 has one line of code and s002 none. s003 and s004 are a team, and s005 handed in nothing."""
    root = tmp_path_factory.mktemp("quiz")
    for who, data in {"s001": work(), "s002": work(is_right=False), "T": notebook()}.items():
        save(root / f"in/{who}.ipynb", data)
    teams = save(root / "teams.csv", TEAMS)
    # The questions follow from the seed and the folder's id. With rare ones, right code gives only one fair question.
    with mock.patch.object(opening, "secrets", mock.Mock(token_hex=lambda length: "00" * length)):
        olsgrade("grade", "closed-form", root / "in", teams, "--out", root / "out", "--seed", "0")
    olsgrade("quiz", root / "out")
    return root


@pytest.fixture
def key(written, here):
    shutil.copytree(written / "out", "out")
    return read_csv("out/quiz/key.csv")


def enter(rows, *more, code=0, name="answers.csv"):
    table = [["student", "question", "answer"], *(row.values() for row in rows)]
    return olsgrade("quiz", "out", "--import", save(name, as_csv(table).encode()), *more, code=code)


def of(key, *students, **answers):
    """Their rows of the key, but for answers like `q1="-"`."""
    theirs = (row for row in key if row["student"] in students)
    return [row | {"answer": answers.get(f"q{row['question']}", row["answer"])} for row in theirs]


def column():
    olsgrade("term", "out", "--out", "term.csv")
    return {row["student"]: row["closed-form-quiz"] for row in read_csv("term.csv")}


def pages():
    with opening.reading(Path("out")) as folder:
        return {page.label: page for page in Quizzes(folder).pages_of(0)}


def test_a_number_means_one_question_and_nobody_gets_code_but_their_own(key):
    found = pages()
    assert list(found) == ["s001", "s002", "s003", "s004", "s005", "spare-1", "spare-2", "spare-3"]
    asked = {who: [(problem.kind, problem.source) for problem in page.questions] for who, page in found.items()}
    assert [kind for kind, _ in asked["spare-1"]] == ["subject", "subject", "mistake", "subject", "subject"]
    assert len(set(asked["spare-1"])) == 5
    assert all(asked[who] == asked["spare-1"] for who in ("s001", "s002", "s005", "spare-2", "spare-3"))
    assert asked["s003"] == asked["s004"]
    assert [kind for kind, _ in asked["s003"][:2]] == ["code", "code"]
    assert asked["s003"][2:] == asked["spare-1"][2:]
    assert found["s003"].questions != found["s004"].questions
    assert [row["answer"] for row in of(key, "s004")] == [problem.answer for problem in found["s004"].questions]


def test_the_key_cannot_drift(key):
    before, files = pages(), snapshot("out/quiz")
    olsgrade("grade", "closed-form", save("new.ipynb", notebook()), "--student", "s001", "--out", "out")
    shutil.rmtree("out/quiz")
    assert olsgrade("quiz", "out").fields("quiz.added")["added"] == 0
    assert snapshot("out/quiz") == files
    olsgrade("grade", "closed-form", save("s006.ipynb", work()), "--out", "out")
    olsgrade("quiz", "out")
    enter(of(read_csv("out/quiz/key.csv"), "s006"))
    olsgrade("student", "out", "s006", "--rename", "s007")
    assert olsgrade("quiz", "out").fields("quiz.added")["added"] == 0
    assert {who: pages()[who] for who in before} == before
    assert column()["s007"] == "5"

    olsgrade("quiz", "out", "--resit", "1", "--student", "s002")
    resit = read_csv("out/quiz/resit-1/key.csv")
    assert {row["student"] for row in resit} == {"s002"}
    enter([*of(key, "s001", "s002", q1="-", q2="-"), *of(resit, "s002", q6="-")], name="both.csv")
    assert (column()["s001"], column()["s002"]) == ("3", "3")
    assert [row["closed-form-quiz-resit"] for row in read_csv("term.csv")[:2]] == ["", "4"]
    olsgrade("quiz", "out", "--resit", "1", "--release")
    assert "Resit 1 of the quiz" in Path("out/feedback/s002.html").read_text("utf-8")


def sit_again(key):
    """s001 goes from 5 to 3, and s002 from 3 to 4. s003 has 5 and does not resit, and s004 missed the first sitting."""
    olsgrade("quiz", "out", "--resit", "1", *(f"--student={who}" for who in ("s001", "s002", "s004")))
    resit = read_csv("out/quiz/resit-1/key.csv")
    enter([*of(key, "s001", "s003"), *of(key, "s002", q1="-", q2="-")])
    enter([*of(resit, "s001", q6="-", q7="-"), *of(resit, "s002", "s004", q6="-")], name="resit.csv")


def quiz_alone(*options, folders=("out",)):
    """Return each student's term mark before and after the resits, where only the quiz counts."""
    olsgrade("term", *folders, "--weight", "closed-form=0", "--out-of", 5, *options)
    return [(row["mark"], row["mark_resit"]) for row in read_csv("term.csv")]


def test_a_resit_follows_the_terms_rule_and_one_of_an_earlier_release_is_asked_about(key, monkeypatch):
    monkeypatch.setattr(steps, "QuizPages", functools.partial(QuizPages, format=3))
    sit_again(key)
    assert "closed-form-quiz-resit replaced the first sitting" in olsgrade("term", "out", code=1)
    assert quiz_alone("--higher") == [("5", "5"), ("3", "4"), ("5", ""), ("", "4"), ("", "")]
    assert quiz_alone("--last") == [("5", "3"), ("3", "4"), ("5", ""), ("", "4"), ("", "")]


def test_the_quiz_of_the_second_period_is_a_resit_of_the_first(key):
    """s005 resits the quiz without handing anything in."""
    roster = save("list.csv", b"student,team\ns001,\ns002,\ns005,\n")
    olsgrade("grade", "closed-form", save("s001.ipynb", work()), roster, "--resit", "--out", "out-resit")
    olsgrade("quiz", "out-resit", "--student", "s001", "--student", "s005")
    answers = of(read_csv("out-resit/quiz/key.csv"), "s001", "s005", q1="-")
    table = as_csv([answers[0], *(row.values() for row in answers)])
    olsgrade("quiz", "out-resit", "--import", save("second.csv", table.encode()))

    said = olsgrade("term", "out", "out-resit", "--out-of", 32)
    assert said.items("term.without-first") == ["closed-form-resit-quiz"]
    assert read_csv("term.csv")[0]["mark"] == "3"
    enter(of(key, "s001", "s002", q1="-", q2="-"))
    assert quiz_alone(folders=["out", "out-resit"]) == [("3", "4"), ("3", ""), ("", ""), ("", ""), ("", "4")]


def test_pages_are_printed_for_named_students_only(key):
    olsgrade("quiz", "out", "--student", "s002", "--student", "s005")
    printed = Path("out/quiz/sheets.html").read_text("utf-8")
    assert re.findall(r"<h1><span>(.*?)<", printed) == ["s002", "s005"]


def test_the_blank_sheet_enters_nothing_and_the_key_is_refused(key):
    blank = Path("out/quiz/answers.csv")
    assert read_csv(blank) == [row | {"answer": ""} for row in key]
    before = snapshot("out")
    assert "is the key" in olsgrade("quiz", "out", "--import", "out/quiz/key.csv", code=1)
    assert "is the key" in enter(key, code=1)
    assert snapshot("out") == before
    assert "import.nothing-said" in olsgrade("quiz", "out", "--import", blank).keys
    typed_over = [*of(key, "s001", q1="-"), *of(key, "s002", "spare-1", "spare-2")]
    assert enter(typed_over).items("quiz.copy-of-key") == ["s002"]
    filled_in = blank.read_bytes().replace(b"s001,1,", b"s001,1,7")
    blank.write_bytes(filled_in)
    olsgrade("quiz", "out")
    assert blank.read_bytes() == filled_in


def test_an_empty_cell_changes_nothing(key):
    enter(of(key, "s001", q5="-"))
    assert enter(of(key, "s001", q1="", q2="", q3="", q4="")).items("import.replaced") == ["s001: 5"]
    assert column()["s001"] == "5"


def test_five_dashes_give_nothing_with_or_without_spaces(key):
    for who, row in {"s001": "-----", "s002": "- - - - -"}.items():
        steps.enter(ResultsSession(Course(ROOT), Path("out")), pages()[who].id, row, "the page")
        assert column()[who] == "0"


def test_answers_follow_the_student_to_a_spare_page_and_back(key):
    enter([row | {"student": "s001"} for row in of(key, "spare-1")])
    assert olsgrade("quiz", "out", "--spare", "spare-1=s001").fields("quiz.moved")["page"] == "spare-1"
    assert column()["s001"] == "5"
    assert olsgrade("quiz", "out", "--spare", "spare-1=s002").fields("quiz.moved") == {"who": "s001", "page": "s001"}
    assert column()["s002"] == ""


@pytest.mark.parametrize(("first", "second"), [("s1", "s2"), ("s2", "s1")])
def test_answers_follow_the_student_through_a_rename(here, first, second):
    olsgrade("grade", "closed-form", *(save(f"{who}.ipynb", work()) for who in ("s1", "s2")), "--out", "out")
    olsgrade("quiz", "out")
    key = read_csv("out/quiz/key.csv")
    enter([*of(key, first), *of(key, second, q1="-")])
    olsgrade("student", "out", first, "--rename", "s9")
    olsgrade("student", "out", second, "--rename", first)
    assert column() == {"s9": "5", first: "4"}
    assert "printed on the page of s9" in enter(of(key, first, q2="-"), code=1)
    olsgrade("grade", "closed-form", save("new.ipynb", work(is_right=False)), "--student", first, "--out", "out")
    assert column() == {"s9": "5", first: "4"}


def test_marks_reach_the_term_and_an_absent_student_has_none(key):
    rows = [*of(key, "s001"), *of(key, "s003", q1="-"), *of(key, "s004")[:4], *of(key, "s005", q1="excused")]
    said = enter([*rows, *(row | {"answer": ""} for row in of(key, "s002"))])
    assert [who for _, who, _ in said.listed("quiz.in-doubt")] == ["s004"]
    assert column() == {"s001": "5", "s002": "", "s003": "4", "s004": "", "s005": ""}
    assert "excused" in read_csv("term.csv")[4]["notes"]
    olsgrade("quiz", "out", "--drop", "5", "--restore", "5.0")  # a question that is typed for both is dropped
    assert column() == {"s001": "4", "s002": "", "s003": "3", "s004": "4", "s005": ""}
    olsgrade("term", "out", "--out", "term.csv", "--weight", "closed-form=0", "--weight", "closed-form-quiz=2")
    assert read_csv("term.csv")[2]["mark"] == "75"
    assert "The quiz beside the homework" in Path("out/index.html").read_text("utf-8")
    olsgrade("quiz", "out", *(f"--drop={number}" for number in range(1, 5)), code=1)


def test_a_bad_row_enters_nothing(key):
    before = snapshot("out")
    for bad in ({"student": "nobody"}, {"question": "6"}, {"answer": "maybe"}):
        assert "row 7" in enter([*of(key, "s001"), of(key, "s002")[0] | bad], "--drop", "1", code=1)
    assert snapshot("out") == before


def test_a_spare_page_counts_for_whoever_took_it(key):
    assert enter(of(key, "spare-2")).items("quiz.unclaimed") == ["spare-2"]
    olsgrade("quiz", "out", "--spare", "spare-2=s005")
    assert column()["s005"] == "5"


@pytest.mark.parametrize("is_corrected_first", [True, False])
def test_an_old_file_does_not_undo_a_correction_after_a_move_to_a_spare_page(key, is_corrected_first):
    rows = [row | {"student": "s001"} for row in of(key, "spare-1", q1="-")]
    enter(rows)
    typed = " ".join(row["answer"] for row in of(key, "spare-1"))
    if is_corrected_first:
        steps.enter(ResultsSession(Course(ROOT), Path("out")), pages()["s001"].id, typed, "the page")
    olsgrade("quiz", "out", "--spare", "spare-1=s001")
    if not is_corrected_first:
        steps.enter(ResultsSession(Course(ROOT), Path("out")), pages()["spare-1"].id, typed, "the page")
    assert enter(rows).items("quiz.passed-over") == ["spare-1: 1"]
    assert column()["s001"] == "5"


def test_an_old_file_does_not_undo_a_typed_correction(key):
    rows = of(key, "s001", q1="-")
    enter(rows)
    typed = " ".join(row["answer"] for row in of(key, "s001"))
    steps.enter(ResultsSession(Course(ROOT), Path("out")), pages()["s001"].id, typed, "the page")
    assert enter(rows).items("quiz.passed-over") == ["s001: 1"]
    assert column()["s001"] == "5"


def test_the_feedback_shows_it_once_released_and_never_to_teammates(key):
    enter(of(key, "s001", "s003", q1="-"))
    own, team = Path("out/feedback/s001.html"), Path("out/feedback/T.html")
    assert 'id="quiz"' not in own.read_text("utf-8")
    assert olsgrade("quiz", "out", "--release").items("quiz.pages-apart") == ["s003"]
    assert f"The answer is {key[0]['answer']}." in own.read_text("utf-8")
    assert 'id="quiz"' not in team.read_text("utf-8")
    assert "4 / 5" in Path("out/quiz/feedback/s003.html").read_text("utf-8")
    olsgrade("quiz", "out", "--withhold")
    assert 'id="quiz"' not in own.read_text("utf-8") and not Path("out/quiz/feedback/s003.html").exists()


@pytest.mark.parametrize("lms", [Canvas(2, "closed-form quiz", 10), Moodle(2, "", 10)], ids=["Canvas", "Moodle"])
def test_marks_go_to_the_lms_by_lasting_ids(key, lms):
    enter([*of(key, "s001"), *of(key, "s004", q1="-")])
    sheet = save("sheet.csv", lms.sheet([Person(number) for number in range(1, 6)]))
    olsgrade("quiz", "out", "--export", sheet)
    assert lms.grades("out/export/quiz-sheet.csv") == {"s001": "10.00", "s004": "8.00"}
    assert "quiz.out-of-date" in olsgrade("quiz", "out", "--drop", "1").keys


def export_section(*numbers, column="closed-form quiz", options=()):
    """Export to a sheet that has these students. Each such sheet is called sheet.csv."""
    sheet = save("sheet.csv", Canvas(2, column, 5).sheet([Person(number) for number in numbers]))
    return olsgrade("quiz", "out", "--export", sheet, *options)


def exported():
    """Return the last student in each filled sheet, by the sheet's name."""
    return {path.name: read_csv(path)[-1]["SIS Login ID"] for path in Path("out/export").glob("quiz-*")}


def test_two_sections_sheets_with_one_name_are_both_kept(key):
    enter(of(key, "s001", "s002"))
    export_section(1)
    assert "quiz-sheet-2.csv" in export_section(2)
    export_section(1)
    assert exported() == {"quiz-sheet.csv": "s001", "quiz-sheet-2.csv": "s002"}


def test_exporting_one_section_leaves_the_other_out_of_date(key):
    enter(of(key, "s001", "s002"))
    export_section(1)
    export_section(2)
    assert olsgrade("quiz", "out", "--drop", "1").items("quiz.out-of-date") == ["quiz-sheet.csv", "quiz-sheet-2.csv"]
    assert export_section(1).items("quiz.out-of-date") == ["quiz-sheet-2.csv"]
    assert "quiz.out-of-date" not in export_section(2).keys


def test_a_resit_neither_outdates_the_first_quizs_export_nor_renews_it(key):
    resit = {"column": "closed-form quiz resit", "options": ("--resit", "1")}
    sit_again(key)
    export_section(1, 2)
    said = enter(of(read_csv("out/quiz/resit-1/key.csv"), "s001", q6="-"), name="more.csv")
    assert "quiz.out-of-date" not in said.keys
    enter(of(key, "s001", q1="-"))
    assert export_section(1, 2, **resit).items("quiz.out-of-date") == ["quiz-sheet.csv"]
    assert exported().keys() == {"quiz-sheet.csv", "quiz-sheet-2.csv"}


def test_the_homework_never_goes_into_the_quizs_column(key):
    sheet = save("sheet.csv", Canvas(1, "closed-form quiz", 10).sheet([Person(1)]))
    assert "Which column" in olsgrade("export", "out", sheet, code=1)
