"""The instructor's page in a browser, with no other command."""

import datetime
import io
import os
import re
import time
import zipfile
from pathlib import Path

import browsers
import downloads
import pytest
from downloads import ON_TIME, Canvas, Person, read_csv, work
from helpers import CLOSED_FORM, WRITTEN, confined, finals, flags, olsgrade, parts, save, short, zipped
from marking_helpers import serving
from playwright.sync_api import expect

from olsgrade.apps.web import app, plain_words
from olsgrade.apps.web.plain_words import ON_THE_PAGE
from olsgrade.apps.web.screens.people import SETTLES
from olsgrade.apps.web.server_state import ServerState
from olsgrade.common.messages import catalogue
from olsgrade.grading.course import Course
from olsgrade.results.decisions.on_exports import HandedBack
from olsgrade.teaching.steps import uploads
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.session import ResultsSession

pytestmark = confined
RESULTS = "results/closed-form"
GRADING = 90_000  # milliseconds


@pytest.fixture(scope="module")
def browser():
    with browsers.opened("chromium") as opened:
        yield opened


@pytest.fixture
def page(browser, here):
    """Every screen that it visits is held to having no error, and no command."""
    with serving(results=None) as (_, address), browser.new_context(timezone_id="Europe/Brussels") as context:
        opened, errors = context.new_page(), []
        opened.on("pageerror", lambda error: errors.append(error))
        opened.on("response", lambda response: response.status >= 500 and errors.append(response.url))
        opened.goto(address)
        yield opened
        assert errors == []


def look(page):
    text = page.locator("body").inner_text()
    assert not re.search(r"olsgrade (?!does|have|changed)[a-z]{4,}|--[a-z]{3}|Errno|/tmp/", text)
    assert "written_" not in text or "/feedback/" in page.url  # a student is told the ids of cells that are gone
    if folder := os.environ.get("OLSGRADE_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{time.time():.2f}.png", full_page=True)


def go(page, name, within=None):
    """Follows a link or presses a button, and waits for the next screen and for any grading."""
    place = within or page
    target = place.get_by_role("link", name=name, exact=True).or_(place.get_by_role("button", name=name, exact=True))
    with page.expect_navigation(timeout=GRADING):
        target.first.press("Enter")
    settled(page)


def drop(page, *paths, within=None):
    with page.expect_navigation():
        (within or page).locator("input[type=file]").first.set_input_files(paths)
    settled(page)


def settled(page):
    expect(page.locator("#progress")).to_have_count(0, timeout=GRADING)
    page.wait_for_load_state()
    look(page)


def download(page, name, within=None):
    with page.expect_download(timeout=GRADING) as started:
        (within or page).get_by_text(name).first.click()
    return Path(started.value.path())


def row(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("link", name=name, exact=True))


def card(page, student):
    return page.get_by_role("region", name=student, exact=True)


def test_a_term_from_the_hand_out_to_the_table(page):
    late = ON_TIME + datetime.timedelta(days=2)
    people = [Person(1, time=ON_TIME), Person(2, time=late), Person(3, time=ON_TIME), Person(4), Person(5)]
    first, second = Canvas(1, "closed-form", 32), Canvas(2, "singularity", 30)
    expect(page.get_by_role("button", name="Try the sample class")).to_be_visible()
    look(page)
    handed_out = download(page, "Hand it out", row(page, "closed-form"))
    assert (
        "assignments/closed-form/closed-form.ipynb" in zipfile.ZipFile(io.BytesIO(handed_out.read_bytes())).namelist()
    )
    look(page)

    go(page, "Deadline")
    page.get_by_label("Due").fill("2027-01-10T23:59")
    page.get_by_label("Penalty").fill("5")
    go(page, "Save")
    page.get_by_label("Student", exact=True).fill("4102")
    page.get_by_label("Days").fill("1")
    go(page, "Give the extension")
    go(page, "Course")
    go(page, "Take in the work", row(page, "closed-form"))
    notebooks = dict(zip(map(first.path, people[:3]), [short(), work(), b""], strict=True))
    drop(page, save("submissions.zip", zipped(notebooks)), save("sheet.csv", first.sheet(people)))

    go(page, "Settle the doubts")
    card(page, "4102").get_by_label("Days after").fill("2")
    go(page, "Enter the days", card(page, "4102"))
    drop(page, save("by mail.ipynb", work()), within=card(page, "4103"))
    go(page, "Excuse", page.get_by_role("row", name="4105"))
    go(page, "Give 0 to all who handed in nothing")
    expect(page.get_by_text("Nobody needs attention.")).to_be_visible()

    go(page, "Mark the answers")
    expect(page.locator("#answer")).to_contain_text("Because.")
    look(page)
    for key in "1w0":
        page.keyboard.press(key)
    expect(page.locator("#status")).to_have_text("All changes saved")
    go(page, "Class report")
    go(page, "4101")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Feedback")
    go(page, "Course")
    go(page, "Hand it back", row(page, "closed-form"))
    go(page, "Make the files")
    expect(page.get_by_text("In Grades, choose Import, and upload sheet.csv.")).to_be_visible()
    sent = first.grades(download(page, "Download sheet.csv"))
    assert sent == {"s001": "4.00", "s002": "1.40", "s003": "3.00", "s004": "0.00"}

    go(page, "Other markers")
    drop(page, save("marks.csv", f"student,question,points,comment\ns001,{WRITTEN[0]},2,\n".encode()))
    go(page, "Course")
    expect(row(page, "closed-form")).to_contain_text("changed since it was handed back")
    go(page, "Hand it back", row(page, "closed-form"))
    expect(page.get_by_text("The files are out of date.")).to_be_visible()
    go(page, "Make the files")
    assert first.grades(download(page, "Download sheet.csv"))["s001"] == "5.00"
    download(page, "Download feedback.zip")

    go(page, "Course")
    download(page, "Hand it out", row(page, "singularity"))
    people = [Person(number, time=ON_TIME) for number in range(1, 6)]
    drop(page, save("submissions.zip", zipped({second.path(each): work("singularity") for each in people})))
    go(page, "Hand it back")
    page.locator("input[type=file]").set_input_files(save("sheet.csv", second.sheet(people)))
    go(page, "Make the files")
    assert set(second.grades(download(page, "Download sheet.csv")).values()) == {"3.00"}

    go(page, "Course")
    go(page, "The term's table")
    page.get_by_label("Weight of singularity").fill("3")
    table = read_csv(download(page, "Download term.csv"))
    look(page)
    assert [each["mark"] for each in table] == ["11.41", "8.59", "9.84", "7.5", "10"]
    expect(page.get_by_label("Weight of singularity")).to_have_value("3")
    assert [each.fields["name"] for each in olsgrade("status").messages][:2] == ["closed-form", "singularity"]
    assert olsgrade("status").fields("stage.row")["cells"][-1].key == "stage.handed-back"


def test_doubts_about_files_and_people_are_settled_where_they_are_shown(page):
    save("in/s1/one.ipynb", short("X @ X.T"))
    save("in/s1/two.ipynb", short())
    save("in/s2.ipynb", work(is_right=False))
    olsgrade("grade", "closed-form", "in")
    olsgrade("grade", "closed-form", save("later/s2.ipynb", work()), save("later/typo.ipynb", work()))
    olsgrade("grade", "closed-form", save("last/s4.ipynb", b""))
    olsgrade("roster", RESULTS, save("list.csv", b"student,name\ns1,\ns2,\ns3,\n"))
    page.reload()
    go(page, "Settle the doubts")
    expect(card(page, "s1")).to_contain_text("answers 1 of 8 exercises")
    go(page, "See their answers, or enter marks", card(page, "s4"))
    expect(page.locator("#all-points")).to_contain_text("All their points")
    go(page, "Needs attention")
    go(page, "Give 0 for this file")
    go(page, "Add them to the roster", card(page, "s4"))
    card(page, "s1").get_by_label("two.ipynb").check()
    go(page, "Grade only the ticked files")
    go(page, "One person: join s2~2 to s2")
    card(page, "typo").get_by_label("The right id").fill("s3")
    go(page, "Give it this id")
    assert flags(RESULTS) == {}
    assert [each.scores["gram"].points for each in finals(RESULTS).values()] == [3, 3, 3, 0]
    assert "s4.ipynb is empty" in Path(RESULTS, "feedback/s4.html").read_text("utf-8")
    go(page, "Students")
    go(page, "s2")
    go(page, "Let version 1 count")
    assert finals(RESULTS)["s2"].points == 0
    go(page, "Hand back")
    go(page, "Make the files")
    with zipfile.ZipFile(download(page, "Download feedback.zip")) as archive:
        assert archive.namelist() == ["s2.html", "s3.html", "s4.html"]


def test_a_quiz_is_marked_from_the_keyboard(page):
    olsgrade("grade", "closed-form", *(save(f"in/{who}.ipynb", work()) for who in ("s1", "s2")))
    page.reload()
    go(page, "closed-form")
    go(page, "Quiz")
    go(page, "Make the pages")
    key = [each["answer"] for each in read_csv(f"{RESULTS}/quiz/key.csv")]
    page.get_by_label("Answers of s1").focus()
    for typed in (key[:5], ["-", *key[6:10]], ["A"]):
        page.keyboard.type(" ".join(typed).lower() + "\n")
    expect(page.locator("output")).to_have_text(["5 of 5", "4 of 5", "", "", ""])
    expect(page.get_by_label("Answers of spare-1")).to_be_focused()
    page.get_by_role("button", name="Drop question 1").click()
    expect(page.get_by_role("alert")).to_contain_text("A row of answers is not saved")
    look(page)
    page.get_by_label("Answers of spare-1").fill("")
    go(page, "Drop question 1")
    expect(page.locator("output").nth(1)).to_have_text("4 of 4")
    olsgrade("export", RESULTS)
    page.reload()
    go(page, "Show it on the feedback")
    expect(page.locator(".standing")).to_contain_text("changed since it was handed back")
    go(page, "Class report")
    go(page, "s2")
    expect(page.locator("#quiz")).to_contain_text("dropped for everyone")


def test_each_sections_sheet_of_the_quiz_is_offered_until_a_mark_changes(page):
    olsgrade("grade", "closed-form", *(save(f"in/{who}.ipynb", work()) for who in ("s001", "s002")))
    olsgrade("quiz", RESULTS)
    page.reload()
    go(page, "closed-form")
    go(page, "Quiz")
    for who in ("s001", "s002"):
        page.get_by_label(f"Answers of {who}").fill("-----")
        page.keyboard.press("Enter")
    expect(page.locator("output").nth(1)).to_have_text("0 of 5")
    page.reload()
    for number in (1, 2):
        sheet = save("sheet.csv", Canvas(2, "closed-form quiz", 5).sheet([Person(number)]))
        page.get_by_text("Fill in the LMS's sheet for the quiz").click()
        page.locator("details[open] input[type=file]").set_input_files(sheet)
        go(page, "Fill it in")
    downloads_offered = page.get_by_role("link", name="Download quiz-")
    expect(downloads_offered).to_have_text(["Download quiz-sheet.csv", "Download quiz-sheet-2.csv"])
    go(page, "Drop question 1")
    expect(downloads_offered).to_have_count(0)
    expect(page.locator("main")).to_contain_text("quiz-sheet-2.csv")


def test_a_bad_upload_gets_its_cause_and_a_stale_form_undoes_nothing(page):
    go(page, "closed-form")
    for name, data, cause in [("a.zip", b"PK", "a.zip is a damaged archive"), ("closed-form.ipynb", work(), "whose")]:
        drop(page, save(name, data))
        expect(page.locator("#notice")).to_contain_text(cause)
    go(page, "Deadline")
    olsgrade("deadline", RESULTS, *downloads.DUE, "--penalty", "10")
    page.get_by_label("Due").fill("2027-02-01T12:00")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
    expect(page.get_by_label("Penalty")).to_have_value("10")
    expect(page.get_by_label("Due")).to_have_value("2027-02-01T12:00")
    look(page)
    assert olsgrade("deadline", RESULTS).fields("deadline.due")["time"].startswith("2027-01-10")
    page.get_by_label("Due").fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Give the due date")
    assert olsgrade("deadline", RESULTS).fields("deadline.due")["penalty"] == 10


def test_every_form_that_rests_on_its_screen_refuses_a_stale_one(here):
    olsgrade("grade", "closed-form", save("s1.ipynb", work()))
    site = app.create(ServerState(CourseResults(Course.find(here))))
    forms = [rule for rule in site.url_map.iter_rules() if "POST" in rule.methods]
    checked = [rule.rule for rule in forms if rule.endpoint not in (*app.NEVER_STALE, app.MARKING_CHANGE)]
    answers = [site.test_client().post(path.replace("<name>", "closed-form"), data={"seen": "old"}) for path in checked]
    assert len(checked) > 15
    assert {(answer.status_code, "changed elsewhere" in answer.text) for answer in answers} == {(409, True)}


def test_a_step_says_what_it_did_and_is_undone_there_or_in_the_history(page):
    lms, people = Canvas(1, "week one", 32), [Person(1, time=ON_TIME), Person(2, time=ON_TIME)]
    go(page, "closed-form")
    drop(page, save("a.zip", zipped({lms.path(person): work() for person in people})), save("a.csv", lms.sheet(people)))
    expect(page.locator("#notice")).to_contain_text("4101 Family1, Given1: no mark → 3")
    drop(page, save("b.zip", zipped({lms.path(people[0]).replace("_81", "_91"): work(is_right=False)})))
    expect(page.locator("#notice")).to_contain_text("4101 Family1, Given1: 3 → 0")
    go(page, "Undo")
    assert finals(RESULTS)["4101"].points == 3

    go(page, "Hand back")
    page.get_by_role("button", name="Make the files").click()
    page.get_by_label("The column").select_option("week one (51)")
    look(page)
    go(page, "Use this")
    download(page, "Download a.csv")
    assert "stage.not-downloaded" in parts(*olsgrade("status").messages)
    download(page, "Download feedback.zip")
    assert "stage.handed-back" in parts(*olsgrade("status").messages)

    go(page, "History")
    go(page, "Undo this and all later steps")
    assert finals(RESULTS) == {}
    go(page, "Bring back what was last undone")
    assert finals(RESULTS)["4101"].points == 3


def test_marks_that_would_fall_are_kept_or_lowered(page):
    olsgrade("grade", "closed-form", *(save(f"in/{who}.ipynb", work(is_right=False)) for who in ("s1", "s2")))
    with ResultsSession(Course.find(Path.cwd()), Path(RESULTS)).changing() as folder:
        folder.decide([HandedBack(points={submission: {"gram": 2} for submission in folder.submissions})])
    page.reload()
    go(page, "Keep or lower the marks")
    go(page, "Keep", page.get_by_role("row", name="s1 would lose 2"))
    go(page, "Lower them all")
    assert [final.points for final in finals(RESULTS).values()] == [2, 0]
    go(page, "Students")
    go(page, "s1")
    go(page, "Lower")
    assert finals(RESULTS)["s1"].points == 0


def test_the_sample_class_says_so_takes_no_work_and_can_be_removed(page):
    olsgrade("grade", "closed-form", save("olsgrade-demo/sample-class/s001.ipynb", work()), "--out", "olsgrade-demo")
    assert "sample class" in olsgrade(
        "grade", "closed-form", save("s1.ipynb", work()), "--out", "olsgrade-demo", code=1
    )
    page.reload()
    for screen in ("olsgrade-demo", "Marking", "Class report", "Students"):
        go(page, screen)
        expect(page.get_by_text("Sample class: all of this is made up")).to_be_visible()
    go(page, "Course")
    go(page, "Remove it")
    assert not Path("olsgrade-demo").exists()


def test_the_page_shows_no_option_folder_or_error_number():
    error = "/home/my class/results/a/sheet.csv and /tmp/x/b.csv give no maximum (--max). See 3/4 of written_true_line."
    title = CLOSED_FORM.handout.questions["written_true_line"].title
    assert plain_words.plain(error, ["/home/my class"], CLOSED_FORM.handout) == (
        f"sheet.csv and b.csv give no maximum. See 3/4 of “{title}”."
    )
    assert "28" not in plain_words.about_error(OSError(28, "No space left on device", "/tmp/a"))


def test_an_upload_outlasts_the_command_that_took_it(here):
    uploads.keep(ResultsSession(Course.find(here), Path(RESULTS)), lambda place: save(place / "s1.ipynb", work()), None)
    assert "Go on grading" in olsgrade("status")
    olsgrade("grade", "closed-form")
    assert finals(RESULTS)["s1"].points == 3
    assert "Hand it back" in olsgrade("status")


def test_no_doubt_sends_the_instructor_to_the_terminal():
    entries = catalogue() | ON_THE_PAGE.entries
    about_doubts = {key: text for key, text in entries.items() if key.startswith(("doubt.", "seat.", "outcome."))}
    assert [key for key, text in about_doubts.items() if re.search(r"`(olsgrade |resolve|--)| --", text)] == []
    assert ON_THE_PAGE.entries.keys() <= catalogue().keys()
    assert {f"doubt.{each}" for keys in SETTLES.values() for each in keys.split()} <= catalogue().keys()
