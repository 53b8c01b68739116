"""Times the marking page in Chromium, on the class that `commands.py` made.

python benchmarks/marking.py DIR
"""

import argparse
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from commands import OLSGRADE
from playwright.sync_api import sync_playwright

NEXT = """async () => {
    const start = performance.now(), before = document.getElementById("answer").innerHTML;
    for (const key of "1n") document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const answer = document.getElementById("answer");
    while (answer.innerHTML === before || !answer.querySelector(".written")) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def time_the_page(page, out):
    start = time.perf_counter()
    command = [OLSGRADE, "mark", out, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        address = re.search(r"http://\S+", server.stdout.readline())[0]
        served = time.perf_counter()
        page.goto(address)
        page.wait_for_selector("#answer .written")
        print(f"address {served - start:.1f} s, then first answer {time.perf_counter() - served:.1f} s")
        steps = [page.wait_for_timeout(300) or page.evaluate(NEXT) for _ in range(20)]
        print(f"a tick and the next answer: median {statistics.median(steps):.0f} ms, longest {max(steps):.0f} ms")
        server.terminate()
        server.communicate()


def time_a_packet(page, out):
    subprocess.run([OLSGRADE, "mark", out, "--pack", "1"], check=True, stdout=subprocess.DEVNULL)
    start = time.perf_counter()
    page.goto((out / "marking/packet-1.html").as_uri())
    page.wait_for_selector("#answer .written")
    print(f"a packet with every answer opens in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DIR")
    graded = parser.parse_args().root / "graded"
    with tempfile.TemporaryDirectory() as place, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        copy = shutil.copytree(graded, Path(place, "out"))
        time_the_page(browser.new_page(), copy)
        time_a_packet(browser.new_page(), copy)
