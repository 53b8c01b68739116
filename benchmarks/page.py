"""Times the instructor's page in Chromium. It works on a copy of the results.

python benchmarks/page.py DIR    the folder in which you run `olsgrade open`
"""

import argparse
import contextlib
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from commands import OLSGRADE
from playwright.sync_api import sync_playwright

# Ticks the first item of the marking scheme, goes to the next answer, and returns the milliseconds that this took.
NEXT = """async () => {
    const start = performance.now(), before = document.getElementById("answer").innerHTML;
    for (const key of "1n") document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const answer = document.getElementById("answer");
    while (answer.innerHTML === before || !answer.querySelector(".written")) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


@contextlib.contextmanager
def timing(what):
    """Print how long the body of the `with` takes, under this name."""
    start = time.perf_counter()
    yield
    print(f"{time.perf_counter() - start:5.2f} s: {what}")


def time_the_screens(page):
    """Time each screen, starting from the first, which is open. End on the first assignment's marking screen."""
    first_assignment = page.locator("main table a[href]").first.evaluate("link => link.href")
    with timing("The term's table"):
        page.get_by_role("link", name="The term's table").first.click()
        page.wait_for_load_state()
    page.goto(first_assignment)
    screens = dict(page.locator(".menu a").evaluate_all("links => links.map(link => [link.text, link.href])"))
    marking = screens.pop("Marking")
    for name, address in screens.items():
        with timing(name):
            assert page.goto(address).ok
    with timing("Marking, up to the first answer"):
        page.goto(marking)
        page.wait_for_selector("#answer .written")


def time_the_page(page, root):
    """Start `olsgrade open` in the folder `root`, and time its screens and twenty marks."""
    command = [OLSGRADE, "open", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            with timing("From the command to the first screen"):
                page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
            time_the_screens(page)
            steps = [page.wait_for_timeout(300) or page.evaluate(NEXT) for _ in range(20)]
            print(f"A tick and the next answer: median {statistics.median(steps):.0f} ms, longest {max(steps):.0f} ms")
        finally:
            server.terminate()
            server.communicate()


def time_a_packet(page, out):
    """Time the opening of a packet, which is the marking screen as one file for another marker."""
    subprocess.run([OLSGRADE, "mark", out, "--pack", "1"], check=True, stdout=subprocess.DEVNULL)
    with timing("A packet with every answer"):
        page.goto((out / "marking/packet-1.html").as_uri())
        page.wait_for_selector("#answer .written")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DIR")
    results = parser.parse_args().root / "results"
    with tempfile.TemporaryDirectory() as place, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        copy = shutil.copytree(results, Path(place, "results"))
        time_the_page(browser.new_page(), place)
        time_a_packet(browser.new_page(), min(copy.iterdir()))
