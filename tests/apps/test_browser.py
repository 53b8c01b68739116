import contextlib
import re
import signal
import socket
import subprocess
import time
from urllib.parse import urlsplit

import browsers
import pytest
from helpers import SCRIPTS, WRITTEN, columns, confined, flags, mark_by_hand, notebook, olsgrade, rows, save, short
from marking_helpers import ASKED, hand_in, make, marking_page, on_page, ticking
from playwright.sync_api import expect

from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import unexplained

pytestmark = confined
in_one_browser = pytest.mark.parametrize("browser", ["chromium"], indirect=True, scope="module")
MARKUP = "</pre><img src=x onerror=document.title='ran'><script>document.title='ran'</script>"

WIDE = r"So $\begin{pmatrix}" + " & ".join(["1000"] * 20) + r"\end{pmatrix}$."


@pytest.fixture(scope="module", params=browsers.PROGRAMS)
def browser(request):
    with browsers.opened(request.param) as opened:
        yield opened


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def test_a_students_text_stays_text_on_a_phone(page, tmp_path, warm):
    student = "=1+1<b>#?%"
    source = f"def gram(X):\n    raise ValueError({MARKUP!r} + 'x' * 300)"
    save(tmp_path / f"in/{student}.ipynb", notebook(gram=source, **{WRITTEN[0]: MARKUP, WRITTEN[1]: WIDE}))
    olsgrade("grade", "closed-form", tmp_path / "in", "--out", tmp_path / "out")
    assert list(rows(tmp_path / "out")) == [f"'{student}"]
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "out/index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".mistake summary").first.click()
    page.locator(".mistake").get_by_role("link", name=student).first.click()
    expect(page.locator("#gram .box")).to_contain_text(MARKUP)
    expect(page.locator("#gram .box code")).to_contain_text("raise ValueError")
    expect(page.locator(f"#{WRITTEN[0]}")).to_contain_text(MARKUP.removeprefix("</pre>"))
    assert page.locator("script, b:text('#')").count() == 0
    assert page.locator("img").count() == 0
    for wide in ("#gram pre:has-text('raise')", f"#{WRITTEN[1]} .formula:has(mtable)"):
        assert page.locator(wide).first.evaluate("element => element.scrollWidth > element.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def press(page, keys):
    """Words in quotes are typed."""
    for text, key in re.findall(r"'(.*?)'|(\S+)", keys):
        page.keyboard.press(key) if key else page.keyboard.type(text)


def go_to(page, text):
    """To the answer that has this text, from the first."""
    press(page, "k " * 5)
    for _ in range(5):
        expect(page.locator("#answer")).not_to_have_text("Loading…")
        if text in page.locator("#answer").inner_text():
            return
        press(page, "j")
    pytest.fail(f"No answer has {text!r}.")


def await_saving(page):
    expect(page.locator("#status")).to_have_text("All changes saved", timeout=30_000)


@pytest.fixture
def watched(page):
    """The page must raise no error, and ask for nothing beyond its own server."""
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on(
        "request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:", "blob:")) or trouble.append(sent)
    )
    yield page
    assert trouble == []
    assert page.title() != "ran"


def test_marking_from_the_keyboard(watched, here):
    page = watched
    hand_in(anna="Same $x^2$.", bert="Same $x^2$.", cleo=f"Odd. {MARKUP}", dirk=short("X @ X.T", "Last."), emma=b"")
    with marking_page() as address:
        page.goto(address)
        expect(page.locator("#model")).to_contain_text("The fit minimises", timeout=30_000)
        go_to(page, "Same")
        expect(page.locator("#answer math")).to_be_visible()
        expect(page.locator("body")).not_to_contain_text("anna", use_inner_text=True)
        press(page, "1 2 u c 'Say why.' Enter 'You must.' Escape s")
        expect(page.locator("#whose")).to_contain_text("anna")
        expect(page.locator("nav [aria-current]")).to_contain_text("2 of 4 marked")
        go_to(page, "Odd")
        press(page, "p '7' Enter")
        expect(page.locator("#notice")).to_contain_text("Not saved")
        press(page, "p '1,5' Enter r Enter n")
        expect(page.locator("#answer")).to_contain_text("Last.")
        press(page, "i 'Too short.' Tab '-0,25' Enter 2 3 e Tab '0,5' Enter")
        press(page, "w w w m '90' Enter")
        expect(page.locator("#answer")).to_contain_text("It keeps 90%", timeout=30_000)
        press(page, "f 'cleo' Enter p '2' Enter q q q q")
        expect(page.locator("#student")).to_contain_text("emma.ipynb is empty")
        press(page, "p " + "'1' Tab " * 9 + "'1' Enter")
        expect(page.locator("nav")).to_contain_text("Needs attention (0)", timeout=30_000)
        await_saving(page)
    assert columns("out", ASKED, "gram") == {
        "anna": ("0.5", "3"),
        "bert": ("0.5", "3"),
        "cleo": ("1.5", "2"),
        "dirk": ("0.75", "2.7"),
        "emma": ("1", "1"),
    }
    assert [student for student, row in rows(here / "out").items() if "Say why." in row["notes"]] == [
        "anna",
        "bert",
        "cleo",
    ]


def test_answers_for_which_nothing_was_found_are_listed_and_hold_nothing_up(watched, here):
    def unseen():
        await_saving(watched)
        return unexplained.count_unseen(ResultsFolder(here / "out"))

    odd = {"s1": "np.sin(X.T) @ np.cos(X) + 0.3", "s2": "X @ X.T", "s3": "np.sin(X.T) @ np.cos(X) + 0.7"}
    hand_in(**{student: short(code, "") for student, code in odd.items()})
    with marking_page() as address:
        watched.goto(address)
        expect(watched.locator("#questions")).to_contain_text("2 with nothing found")
        assert columns("out", "status", "final")["s1"] == ("ok", "0")
        visited = []
        for key in "lnn":
            press(watched, key)
            expect(watched.locator("#answer")).to_contain_text("np.sin")
            visited.append(watched.locator("#position").text_content())
        assert visited[0] == visited[2] != visited[1]
        for key, count in [("b", 0), ("u", 2), ("p '1' Enter", 1), ("b", 0)]:
            press(watched, key)
            assert unseen() == count
        watched.reload()
        expect(watched.locator("#questions")).to_contain_text("3 students lost points")
        expect(watched.locator("#questions")).not_to_contain_text("nothing found")
    hand_in(s4=short(odd["s1"], ""), s1=short(odd["s3"], ""), s3=short(odd["s1"], ""))
    assert unexplained.count_unseen(ResultsFolder(here / "out")) == 3


def test_the_page_says_when_a_change_is_not_saved_and_keeps_it(watched, here):
    hand_in(s1="One.")
    with marking_page() as address:
        watched.goto(address)
        expect(watched.locator("#answer")).to_contain_text("One.", timeout=30_000)
    press(watched, "1")
    expect(watched.locator("#alerts")).to_contain_text("1 change not saved")
    watched.on("dialog", lambda dialog: dialog.accept())
    with marking_page(port=urlsplit(address).port) as address:
        watched.goto(address)
        await_saving(watched)
    assert columns("out", ASKED)["s1"] == ("1",)


def test_a_packet_keeps_its_work_and_comes_back(watched, here):
    def send_back(page, name):
        if page.context.browser.browser_type.name == "firefox":  # which does not tell Playwright of a download
            page.evaluate("() => { URL.createObjectURL = (blob) => ((window.saved = blob), '#'); }")
            press(page, "Control+s")
            return save(here / name, page.evaluate("window.saved.text()").encode()).name
        with page.expect_download() as download:
            press(page, "Control+s")
        download.value.save_as(here / name)
        return name

    hand_in(s1="One.", s2=f"Two. {MARKUP} ![](https://example.invalid/a.png)")
    olsgrade("mark", "out", "--pack", "2")
    packet = (here / "out/marking/packet-1.html").as_uri()
    watched.goto(packet)
    watched.get_by_label("Your name").fill("Marker A")
    press(watched, "Enter")
    go_to(watched, "One.")
    press(watched, "1 2 c 'Good.' Escape n 0 u i 'Half.' Tab '0,5' Enter 3")
    watched.reload()
    expect(watched.locator("nav")).to_contain_text("2 of 2 marked")
    other = watched.context.browser.new_page()
    other.goto(packet)
    go_to(other, "One.")
    press(other, "1")
    said = olsgrade("mark", "out", "--import", send_back(watched, "a.json"), send_back(other, "b.json"))
    assert "Marker A gave 2" in said
    assert columns("out", "status", ASKED) == {"s1": ("attention", "2"), "s2": ("ok", "0.5")}
    assert on_page()["answers"]["s1"]["comment"] == "Good."
    with marking_page() as address:
        watched.goto(address)
        expect(watched.locator("#flags")).to_contain_text("Markers disagree", timeout=30_000)
        press(watched, "q")
        expect(watched.locator("#student")).to_contain_text("s1")
        press(watched, "t")
        await_saving(watched)
    assert columns("out", "status", ASKED)["s1"] == ("ok", "1")
    assert "Good." not in (here / "out/feedback/s1.html").read_text("utf-8")


def test_packing_again_keeps_a_markers_unsent_work(watched, here):
    hand_in(s1="One.", s2="Two.")
    olsgrade("mark", "out", "--pack", "1")
    watched.goto((here / "out/marking/packet-1.html").as_uri())
    go_to(watched, "One.")
    press(watched, "1")
    hand_in(s3="Three.")
    olsgrade("mark", "out", "--pack", "1")
    watched.reload()
    expect(watched.locator("nav")).to_contain_text("1 of 3 marked")


@in_one_browser
@pytest.mark.parametrize(("keys", "points"), [("y", "2.5"), ("t", "3"), ("p '3' Enter", "3"), ("y u Shift+U", "2.5")])
def test_an_old_mark_is_shown_with_the_old_answer_and_the_marker_chooses(watched, here, keys, points):
    hand_in(s1=short("X @ X.T"), s2=short("X @ X.T"))
    for student in ("s1", "s2"):
        mark_by_hand("out", student, gram=2.5)
    hand_in(s1=short(), s2=short())
    with marking_page() as address:
        watched.goto(address)
        watched.get_by_role("button", name="Needs attention").click()
        expect(watched.locator("#old-answer")).to_contain_text("X @ X.T")
        expect(watched.locator("#answer")).to_contain_text("X.T @ X")
        expect(watched.locator("#flags")).to_contain_text("Keep 2.5 points")
        expect(watched.locator("#points")).to_have_value("")
        expect(watched.locator("#flags del")).to_have_text("-    return X @ X.T")
        expect(watched.locator("#flags ins")).to_have_text("+    return X.T @ X")
        assert watched.locator("#answers pre").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")
        press(watched, keys)
        expect(watched.locator("nav")).to_contain_text("Needs attention (1)", timeout=30_000)
        expect(watched.locator("#student")).to_contain_text("s1")
        press(watched, "n")
        expect(watched.locator("#student")).to_contain_text("s2")
        expect(watched.locator("#notice")).to_be_empty()
    assert columns("out", "status", "gram") == {"s1": ("ok", points), "s2": ("attention", "2.5")}


def slowly(page, *actions):
    """At a person's pace: the server's next board has come in before the next key, or the click on a button's text."""
    for action in actions:
        boards = page.evaluate("window.boards")
        if action.startswith("click "):
            page.locator("#desk button", has_text=action.removeprefix("click ")).first.click()
        else:
            press(page, action)
        await_saving(page)
        page.wait_for_function("boards => window.boards > boards", arg=boards)


# Counts the boards that the page has taken in after a change, and does not wait for the pause before each.
COUNTING_BOARDS = """
window.boards = 0;
const [realFetch, realTimeout] = [window.fetch, window.setTimeout];
window.setTimeout = (action, delay) => realTimeout(action, delay === 600 ? 20 : delay);
window.fetch = async (address, options) => {
  const response = await realFetch(address, options), text = await response.text();
  if (address === "board?seen=") realTimeout(() => window.boards++, 20);
  return { ok: response.ok, status: response.status, text: async () => text };
};
"""


def what_is_on_view(page):
    return [page.locator(part).first.text_content() for part in ("#title", "#position", "#prompt", "#answer pre")]


@in_one_browser
@pytest.mark.parametrize("section", ["Needs attention", "the question"])
def test_the_screen_moves_only_when_the_marker_moves_it(watched, here, section):
    hand_in(s1=short("X @ X.T", "Old one."), s2=short("X @ X.T", "Old two."))
    for student in ("s1", "s2"):
        mark_by_hand("out", student, "Well put.", gram=2.5, **{ASKED: 0.5})
    hand_in(s1=short("X.T @ X", "New one."), s2=short("X.T @ X", "New two."))
    watched.add_init_script(COUNTING_BOARDS)
    with marking_page() as address:
        watched.goto(address)
        if section == "Needs attention":
            watched.get_by_role("button", name=section).click()
            expect(watched.locator("#student")).to_contain_text("By hand: 0.5 of 2")
            slowly(watched, "click Keep 2.5 points")
            expect(watched.locator("#answer")).to_contain_text("X.T @ X")
            press(watched, "n")
        else:
            go_to(watched, "New one.")
        expect(watched.locator("#answer")).to_contain_text("New one.")
        before = what_is_on_view(watched)
        keys = ["y", "u", "t", "u", "1", "2", "x", "0", "p '1' Enter", "a '0.5' Enter", "c ' More.' Escape", "u"]
        for action in [*keys, "Shift+U", "click X Unmark", "click None of these", "1", "2"]:
            slowly(watched, action)
            assert what_is_on_view(watched) == before, action
    assert columns("out", ASKED) == {"s1": ("2",), "s2": ("0.5",)}
    assert flags()["s2"] == ["doubt.stale-mark"] * 2


@in_one_browser
def test_no_other_answer_takes_the_place_of_the_one_on_view(watched, here):
    hand_in(s1="Same.", s2="Same.", s3="Other.")
    make(ticking("s1", 1))
    watched.add_init_script(COUNTING_BOARDS)
    with marking_page() as address:
        watched.goto(address)
        expect(watched.locator("#position")).to_contain_text("of 3")
        press(watched, "f 's2' Enter")
        slowly(watched, "1", "2")
        assert columns("out", ASKED) == {"s1": ("1",), "s2": ("2",), "s3": ("",)}
        hand_in(s2="Changed.")
        expect(watched.locator("#student")).to_contain_text("replaced", timeout=30_000)
        press(watched, "0")
        await_saving(watched)
    assert columns("out", ASKED) == {"s1": ("1",), "s2": ("2",), "s3": ("",)}


@in_one_browser
def test_keeping_a_mark_keeps_its_comment(watched, here):
    hand_in(s1="Old one.", s2="Old two.")
    for student in ("s1", "s2"):
        mark_by_hand("out", student, "Well put.", **{ASKED: 2})
    hand_in(s1="New one.", s2="New two.")
    said = olsgrade("resolve", "out", "s2")
    assert f"{ASKED}: 2 of 2. Automatic mark now: none. Change in the answer: `-Old two.`, `+New two.`" in said
    with marking_page() as address:
        watched.goto(address)
        expect(watched.locator("#flags")).to_contain_text("Well put.")
        press(watched, "y")
        await_saving(watched)
    for student in ("s1", "s2"):
        assert "Well put." in (here / f"out/feedback/{student}.html").read_text("utf-8")


@in_one_browser
def test_a_second_packet_marks_again_what_was_unmarked(watched, here):
    def mark_and_send_back(name):
        olsgrade("mark", "out", "--pack", "1")
        watched.goto("about:blank")
        watched.goto((here / "out/marking/packet-1.html").as_uri())
        expect(watched.locator("nav [aria-current]")).to_contain_text("0 of 1 marked")
        with watched.expect_download() as download:
            press(watched, "1 Control+s")
        download.value.save_as(here / name)
        assert olsgrade("mark", "out", "--import", name).fields("import.entered")["marks"] == 1
        assert columns("out", ASKED)["s1"] == ("1",)

    hand_in(s1="One.")
    mark_and_send_back("first.json")
    mark_by_hand("out", "s1", **{ASKED: "auto"})
    assert "import.nothing-new" in olsgrade("mark", "out", "--import", "first.json").keys
    mark_and_send_back("second.json")


def test_one_key_shows_the_source_and_the_list_of_keys_starts_at_its_top(watched, here):
    hand_in(s1=r"It is $\hat b$.")
    watched.set_viewport_size({"width": 1000, "height": 400})
    with marking_page() as address:
        watched.goto(address)
        expect(watched.locator("#answer math")).to_be_visible(timeout=30_000)
        press(watched, "v")
        expect(watched.locator("#answer")).to_have_text(r"It is $\hat b$.", use_inner_text=True)
        press(watched, "?")
        assert watched.locator("#help").evaluate("element => element.scrollTop") == 0


def wait_until_it_listens(address):
    """Jupyter prints its address a moment before."""
    for _ in range(300):
        with socket.socket() as attempt:
            if attempt.connect_ex(("127.0.0.1", urlsplit(address).port)) == 0:
                return
        time.sleep(0.1)


@contextlib.contextmanager
def formgrader(page, results):
    """Opens the page on the list of submissions, and gives the server's address."""
    command = [SCRIPTS / "olsgrade", "mark", results, "--formgrader", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            found = (re.search(r"(http://127.0.0.1:[1-9]\d*)\S*token=\w+", line) for line in server.stdout)
            address = next(filter(None, found))
            wait_until_it_listens(address[1])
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
    page.wait_for_function("window.formgrader?.grades.loaded && formgrader.comments.loaded")
    assert page.title() != "ran"
    for tag in WRITTEN:
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(f"input#{tag}").fill("1.5")
            page.keyboard.press("Tab")


@in_one_browser
def test_the_formgrader_opens_on_any_path(page, here):
    save("s1.ipynb", notebook(**{WRITTEN[0]: MARKUP}))
    olsgrade("grade", "closed-form", "s1.ipynb", "--out", out := here / "what? a%20b [1]")
    with formgrader(page, out):
        mark_first_submission(page)
    assert rows(out)["s1"]["final"] == "31"


@in_one_browser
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
