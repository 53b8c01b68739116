"""Times the marking page in Chromium, on copies of the demo's records whose written answers all differ.

python benchmarks/marking.py olsgrade-demo [--students 300]
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from marking_helpers import make, serving, ticking
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from olsgrade.marking import packets
from olsgrade.results import opening
from olsgrade.week import desk

NEXT = """async () => {
    const start = performance.now(), before = document.getElementById("answer").innerHTML;
    for (const key of "1n") document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const answer = document.getElementById("answer");
    while (answer.innerHTML === before || !answer.querySelector(".written")) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def enlarge(out, size):
    with opening.opened(out) as folder:
        models, submissions = [(each.current, folder.record(each.current)) for each in folder.roll.students[:23]], []
        for number in range(size):
            submission, record = models[number % len(models)]
            submissions.append(replace(submission, id=f"{number:016x}", student=f"c{number:04}"))
            written = [replace(each, answer=f"{each.answer} $x_{{{number}}}$") for each in record.findings.written]
            folder.save(
                replace(record, submission=submissions[-1].id, findings=replace(record.findings, written=written))
            )
        folder.update(replace(folder.register, submissions=submissions))


def cpu(what, action):
    start = time.process_time()
    action()
    print(f"{what}: {time.process_time() - start:.2f} s of CPU")


def in_the_browser(out):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        with serving(out) as (_, address):
            served = time.perf_counter()
            page.goto(address)
            page.wait_for_selector("#answer .written")
            print(f"address {served - start:.1f} s, then first answer {time.perf_counter() - served:.1f} s")
            steps = [page.wait_for_timeout(300) or page.evaluate(NEXT) for _ in range(20)]
            print(f"a tick and the next answer: median {statistics.median(steps):.0f} ms, longest {max(steps):.0f} ms")
        start = time.perf_counter()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto((out / "marking/packet-1.html").as_uri())
        page.wait_for_selector("#answer .written")
        print(f"a packet with every answer opens in {time.perf_counter() - start:.1f} s")


def measure(demo, size):
    with tempfile.TemporaryDirectory() as root:
        enlarge(out := shutil.copytree(demo, Path(root, "out")), size)
        with opening.opened(out) as folder:
            cpu("publishing everything", lambda: desk.publish(folder))
            cpu("publishing after one mark", lambda: desk.publish(folder, ["c0000"]))
            cpu("packing", lambda: packets.write(folder, 1, True))
        in_the_browser(out)
        with opening.opened(out) as folder:
            folder.decide([replace(folder.decisions[-1], token="")] * 5000)
        change = ticking("c0000", 2, out=out)
        cpu("one change beside 5,000 decisions", lambda: make(change, out=out, publish=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo", type=Path, help="what `olsgrade demo` wrote")
    parser.add_argument("--students", type=int, default=300)
    arguments = parser.parse_args()
    measure(arguments.demo, arguments.students)
