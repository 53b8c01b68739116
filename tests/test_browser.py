import contextlib
import re
import shutil
import signal
import subprocess

import pytest
from helpers import SCRIPTS, WRITTEN, confined, notebook, olsgrade, rows, save
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = [confined, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")]
MARKUP = "</pre><img src=x onerror=document.title='ran'><script>document.title='ran'</script>"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_page()


def test_a_students_text_stays_text_on_a_phone(page, tmp_path):
    student = "=1+1<b>#?%"
    source = f"def gram(X):\n    raise ValueError({MARKUP!r} + 'x' * 300)"
    save(tmp_path / f"in/{student}.ipynb", notebook(gram=source, **{WRITTEN[0]: MARKUP}))
    olsgrade("grade", "closed-form", tmp_path / "in", "--out", tmp_path / "out")
    assert list(rows(tmp_path / "out")) == [f"'{student}"]
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "out/index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name=student).click()
    expect(page.locator("#gram .box")).to_contain_text(MARKUP)
    expect(page.locator("#gram .box code")).to_contain_text("raise ValueError")
    expect(page.locator(f"#{WRITTEN[0]}")).to_contain_text(MARKUP)
    assert page.locator("script, b:text('#')").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [512]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@contextlib.contextmanager
def formgrader(page, results):
    """Opens the page on the list of submissions, and gives the server's address."""
    command = [SCRIPTS / "olsgrade", "mark", results, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            found = (re.search(r"(http://127.0.0.1:[1-9]\d*)\S*token=\w+", line) for line in server.stdout)
            address = next(filter(None, found))
            page.route(lambda url: not url.startswith(address[1]), lambda route: route.abort())
            assert page.request.get(f"{address[1]}/formgrader/api/assignments", max_redirects=0).status in (302, 403)
            page.goto(address[0])
            yield address[1]
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()


def mark_first_submission(page):
    page.get_by_role("link", name="Submission #1").click()
    expect(page.get_by_text(MARKUP)).to_be_visible()
    page.wait_for_load_state("networkidle")
    assert page.title() != "ran"
    for tag in WRITTEN:
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(f"input#{tag}").fill("1.5")
            page.keyboard.press("Tab")


def test_the_formgrader_opens_on_any_path(page, here):
    save("s1.ipynb", notebook(**{WRITTEN[0]: MARKUP}))
    olsgrade("grade", "closed-form", "s1.ipynb", "--out", out := here / "what? a%20b [1]")
    with formgrader(page, out):
        mark_first_submission(page)
    assert rows(out)["s1"]["final"] == "31"


def test_marking_in_the_formgrader(page, course):
    save(course.root / "submitted/s1/closed-form/closed-form.ipynb", notebook(**{WRITTEN[0]: MARKUP}))
    olsgrade("grade", "closed-form", "submitted")
    save(course.root / "submitted/s2/closed-form/closed-form.ipynb", notebook(sse="def sse(X, y, b):\n    return -1"))
    with formgrader(page, "results/closed-form") as address:
        mark_first_submission(page)
        page.goto(f"{address}/formgrader/manage_submissions/closed-form")
        with page.expect_response(lambda response: response.url.endswith("s2/autograde"), timeout=90_000) as pressed:
            page.locator("tr", has_text="s2").locator("td.autograde a").click()
        assert pressed.value.json()["success"]
    table = rows(course.root / "results/closed-form")
    assert (table["s1"]["final"], table["s2"]["score"]) == ("31", "25")
