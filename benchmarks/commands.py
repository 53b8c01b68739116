"""Times every command on a large Canvas class, with ten decisions for each student.

    python benchmarks/commands.py DIR [--students 300]

The class is made and graded in DIR once, and each run works on a copy of those results.
"""

import argparse
import csv
import json
import random
import re
import resource
import shutil
import signal
import statistics
import subprocess
import sysconfig
import time
import urllib.request
from pathlib import Path
from urllib.parse import urljoin

from olsgrade.authoring import samples
from olsgrade.grading.course import Course

OLSGRADE = Path(sysconfig.get_path("scripts"), "olsgrade")
ASSIGNMENT = Course(Path(__file__).resolve().parents[1]).assignment("closed-form")
QUESTIONS = list(ASSIGNMENT.handout.points)
ASKED = QUESTIONS[-1]  # the written question that is marked on the page
FIRST = 10001  # Canvas's id of the first student


def timed(root, *arguments):
    """Run olsgrade with these arguments in the folder `root`, and print its wall time and CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    subprocess.run([OLSGRADE, *arguments], cwd=root, check=True, stdout=subprocess.DEVNULL)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{wall:7.2f} s, {sum(after[:2]) - sum(before[:2]):7.2f} s of CPU: {' '.join(arguments)}", flush=True)


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def name_of(number):
    """Return a made-up name of letters, such as "baaab" for the id 10001."""
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def make_class(root, size):
    """Write a class's notebooks under Canvas's file names in `root/class`, and grade them into `root/graded`.

    Each written answer is three sentences of the sample answers, so that few are alike.
    """
    rng = random.Random(0)
    samples.write_class(ASSIGNMENT, root / "plain", size)
    (root / "class").mkdir()
    stock = re.split(r"(?<=\.)\s", " ".join(samples.prose_for(ASKED)))
    for number, path in enumerate(sorted((root / "plain").iterdir()), FIRST):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown" and cell["id"] in QUESTIONS:
                cell["source"] = " ".join(rng.sample(stock, 3))
        (root / f"class/{name_of(number)}_{number}_8{number}_a.ipynb").write_text(json.dumps(notebook), "utf-8")
    shutil.rmtree(root / "plain")
    timed(root, "grade", ASSIGNMENT.name, "class", "--out", "graded")


def write_sheets(root, size):
    """Write the files that the commands read: five marks for each student, one single mark, and Canvas's sheet."""
    students = range(FIRST, FIRST + size)
    header = ["student", "question", "points", "comment"]
    marks = ([student, name, 1, f"Remark {student % 40}."] for student in students for name in QUESTIONS[-5:])
    write_csv(root / "marks.csv", [header, *marks])
    write_csv(root / "one.csv", [header, [FIRST, ASKED, 2, ""]])
    top = [["Student", "ID", "SIS Login ID", "Section", "closed-form (5)"], ["Points Possible", "", "", "", "32"]]
    write_csv(
        root / "sheet.csv", [*top, *([name_of(student), student, f"s{student}", "A", ""] for student in students)]
    )


def time_commands(root):
    """Run and time the commands of a whole week, on the results in `root/out`."""
    one, other = str(FIRST), str(FIRST + 1)
    timed(root, "grade", ASSIGNMENT.name, "class", "--out", "out")
    timed(root, "mark", "out", "--pack", "3")
    timed(root, "mark", "out", "--import", "marks.csv")
    timed(root, "roster", "out", "sheet.csv")
    timed(root, "deadline", "out", "--due", "2027-01-15", "--zone", "UTC", "--penalty", "10")
    timed(root, "grade", ASSIGNMENT.name, "class", "--out", "out")
    timed(root, "mark", "out", "--import", "one.csv")
    timed(root, "undo", "out")
    timed(root, "deadline", "out", "--late", f"{one}=1")
    timed(root, "undo", "out")
    timed(root, "resolve", "out", one)
    timed(root, "student", "out", other, "--rename", f"s{other}")
    timed(root, "student", "out", one)
    timed(root, "deadline", "out")
    timed(root, "roster", "out")
    timed(root, "appeal", "out", one, "gram")
    timed(root, "export", "out", "sheet.csv")
    timed(root, "term", "out")
    timed(root, "report", "out")


def time_ticks(root):
    """Time how long a mark takes from the marking page to grades.csv. It is sent as the page sends it."""
    command = [OLSGRADE, "mark", "out", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        start = time.perf_counter()
        with urllib.request.urlopen(re.search(r"http://\S+", server.stdout.readline())[0]) as marking:
            screen = marking.url

        def ask(path, body=None):
            """Return the body of the answer to a GET of this path, or to a POST if there is a `body`."""
            return urllib.request.urlopen(urljoin(screen, path), body and json.dumps(body).encode()).read()

        board = json.loads(ask("board"))["board"]
        print(f"{time.perf_counter() - start:7.2f} s: the marking page has the class")
        answers = next(question for question in board["questions"] if question["name"] == ASKED)["answers"]
        ticks = []
        refreshes = []
        table = root / "out/grades.csv"
        for number, answer in enumerate(answers[:7]):
            before = table.stat().st_mtime_ns
            start = time.perf_counter()
            change = {"kind": "mark", "id": f"{number:x}", "at": "2027-01-01T00:00:00Z", "question": ASKED}
            ask("change", change | {"targets": [answer["target"]], "before": answer["given"], "after": {"points": 0.5}})
            while table.stat().st_mtime_ns == before:
                time.sleep(0.002)
            ticks.append(time.perf_counter() - start)
            ask("board")
            refreshes.append(time.perf_counter() - start - ticks[-1])
        print(f"{statistics.median(ticks):7.2f} s: a mark on the page is in grades.csv (median of 7)")
        print(f"{statistics.median(refreshes):7.2f} s: the page has the class again")
        server.send_signal(signal.SIGTERM)
        server.communicate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="DIR")
    parser.add_argument("--students", type=int, default=300)
    options = parser.parse_args()
    if not (options.root / "graded").exists():
        make_class(options.root, options.students)
    shutil.rmtree(options.root / "out", ignore_errors=True)
    shutil.copytree(options.root / "graded", options.root / "out")
    write_sheets(options.root, len(list(options.root.glob("class/*"))))
    time_commands(options.root)
    time_ticks(options.root)
