"""The term's screen and a resit, in a browser."""

from pathlib import Path

import test_page
from downloads import Canvas, Person, grade, read_csv, work
from helpers import confined, olsgrade, save
from playwright.sync_api import expect
from test_page import download, drop, go, look, row

pytestmark = confined
browser, page = test_page.browser, test_page.page


def shown(page, student):
    return page.get_by_role("row", name=student).get_by_role("cell")


def test_a_resit_from_its_button_to_the_terms_mark_in_the_lms(page):
    grade({"s001.ipynb": work(is_right=False), "s002.ipynb": work(), "s003.ipynb": work()}, out="results/closed-form")
    page.reload()
    go(page, "closed-form")
    go(page, "Start a resit")
    expect(page.get_by_text("This is the second exam period of closed-form.")).to_be_visible()
    drop(page, save("s001.ipynb", work()), save("s002.ipynb", work(is_right=False)))
    go(page, "Course")
    expect(row(page, "closed-form-resit")).to_be_visible()

    go(page, "The term's table")
    page.get_by_label("Out of").fill("64")
    go(page, "Apply")
    expect(shown(page, "s002")).to_have_text(["s002", "3", "0", "6", "6", ""])
    page.get_by_label("After a resit").select_option("last")
    downloaded = download(page, "Download term.csv")
    expect(shown(page, "s002")).to_have_text(["s002", "3", "0", "6", "0", ""])
    olsgrade("term")
    assert downloaded.read_bytes() == Path("term.csv").read_bytes()

    lms = Canvas(1, "Final grade", 64)
    page.get_by_text("Send the term's mark to the LMS").click()
    page.locator("input[type=file]").set_input_files(save("sheet.csv", lms.sheet([Person(1), Person(2), Person(3)])))
    page.get_by_label("Send").select_option("resit")
    page.get_by_role("button", name="Fill it in").click()
    page.locator("select[name=column]").select_option(lms.heading)
    look(page)
    assert lms.grades(download(page, "Use this")) == {"s001": "6.00", "s002": "0.00"}
    look(page)


def test_a_strange_folder_and_a_new_assignments_weight_are_asked_about(page):
    grade({"s1.ipynb": work()}, out="results/closed-form")
    grade({"old.ipynb": work("singularity")}, "singularity", "results/singularity-2026-resit")
    page.reload()
    go(page, "The term's table")
    expect(page.get_by_text("Does the folder singularity-2026-resit belong to this term?")).to_be_visible()
    expect(shown(page, "old")).to_have_count(0)
    go(page, "Count it")
    expect(page.get_by_text("The folder of the first period must count too.")).to_be_visible()
    go(page, "Leave it out")
    page.get_by_label("Weight of closed-form").fill("3")
    page.get_by_label("Out of").fill("128")
    go(page, "Apply")

    grade({"s1.ipynb": work("singularity", is_right=False)}, "singularity", "results/singularity")
    page.reload()
    expect(page.get_by_text("Give a weight to singularity.")).to_be_visible()
    expect(shown(page, "s1")).to_have_text(["s1", "3", "0", "–", ""])
    look(page)
    page.get_by_label("Weight of singularity").fill("1")
    go(page, "Apply")
    expect(shown(page, "s1")).to_have_text(["s1", "3", "0", "9", ""])
    assert olsgrade("term").items("term.left-out") == ["singularity-2026-resit"]
    assert [line["mark"] for line in read_csv("term.csv")] == ["9"]
