"""Marks as the page makes them, without a browser, and the page's server as a process."""

import contextlib
import datetime
import itertools
import json
import re
import signal
import subprocess
from pathlib import Path

import forks
import msgspec
from helpers import SCRIPTS, WRITTEN, olsgrade, save, short

from olsgrade.grading.course import Course
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import page_marks
from olsgrade.teaching.marking.board import BoardBuilder
from olsgrade.teaching.marking.changes import AnyChange
from olsgrade.teaching.steps.session import ResultsSession

ASKED = WRITTEN[0]
ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/\S*")
CLOCK = itertools.count(1)


def hand_in(**texts):
    """Each student answers `gram` and, with one text, both written questions."""
    for student, text in texts.items():
        save(f"in/{student}.ipynb", text if isinstance(text, bytes) else short(text=text))
    return olsgrade("grade", "closed-form", "in", "--out", "out")


def on_page(name=ASKED, out="out"):
    """The question as the page is sent it, with its answers by student."""
    sent = msgspec.json.decode(msgspec.json.encode(BoardBuilder(ResultsFolder(Path(out))).board()))
    question = next(each for each in sent["questions"] if each["name"] == name)
    answers = {sent["students"][each["target"]["submission"]].split()[0]: each for each in question["answers"]}
    return question | {"answers": answers, "flagged": sent["flagged"]}


def change(kind, **fields):
    number = next(CLOCK)
    at = datetime.datetime(2027, 1, 1, tzinfo=datetime.UTC) + datetime.timedelta(seconds=number)
    return {"kind": kind, "id": f"{number:x}", "at": at.isoformat(), **fields}


def ticking(student, *numbers, out="out", **given):
    question = on_page(out=out)
    answer, ticks = question["answers"][student], sorted(question["rubric"][number - 1]["id"] for number in numbers)
    return change(
        "mark", question=ASKED, targets=[answer["target"]], before=answer["given"], after={"ticks": ticks} | given
    )


def commenting(student, text):
    answer = on_page()["answers"][student]
    return change("comment", question=ASKED, targets=[answer["target"]], before=answer.get("comment", ""), after=text)


def editing(number, out="out", **after):
    item = on_page(out=out)["rubric"][number - 1]
    before = {"text": item["text"], "points": item["points"]}
    return change("item", question=ASKED, item=item["id"], before=before, after=before | after)


def undoing(earlier):
    return earlier | change(earlier["kind"], undoes=earlier["id"])


def make(*changes, out="out", publish=True):
    session = ResultsSession(Course.find(Path.cwd()), Path(out))
    with session.changing() as folder:
        for each in changes:
            folder.decide(page_marks.decisions_for(folder, msgspec.convert(each, AnyChange)))
        if publish:
            session.publish()


def saved_file(name, *changes, file=None, out="out"):
    content = {
        "folder": ResultsFolder(Path(out)).register.id,
        "packet": "p",
        "browser": name.encode().hex(),
        "name": name,
    }
    return save(file or f"{name}.json", json.dumps(content | {"changes": changes}).encode())


def packet_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(path).read_text("utf-8"))[1])


@contextlib.contextmanager
def serving(results="out"):
    """Gives the process and its address. With no results, it is the whole course's page."""
    command = [SCRIPTS / "olsgrade", *(["mark", results] if results else ["open"]), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            yield server, ADDRESS.search(server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate()


@contextlib.contextmanager
def marking_page(port=0):
    """Gives the address of `olsgrade mark out`. Unlike `serving`, it does not wait for a new Python's imports."""
    server, output = forks.start_olsgrade("mark", "out", "--no-browser", "--port", str(port))
    with output:
        try:
            yield ADDRESS.search(output.readline())[0]
        finally:
            server.terminate()
            output.read()
            server.join()
