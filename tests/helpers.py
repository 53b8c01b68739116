import contextlib
import csv
import io
import json
import re
import sysconfig
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from olsgrade import cli
from olsgrade.authoring import samples
from olsgrade.course import Course
from olsgrade.notebook import cells
from olsgrade.sandbox import isolation

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
CLOSED_FORM = Course(ROOT).assignment("closed-form")
FULL = CLOSED_FORM.lesson.exercises
WRITTEN = list(CLOSED_FORM.lesson.written)
SOLUTION = {
    cell.tag: re.sub(r".*(BEGIN|END) SOLUTION.*\n?", "", cell.source).rstrip()
    for cell in cells.read(CLOSED_FORM.solution.read_bytes())
    if cell.tag in FULL
} | {tag: f"My answer to {tag}." for tag in WRITTEN}

confined = pytest.mark.skipif(bool(isolation.obstacle()), reason="needs Landlock and seccomp")
# Runs a command on a kernel that seems to lack Landlock.
NO_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def notebook(edit=None, **answers):
    """A right closed-form notebook as bytes, but for `answers` and whatever `edit` does to its cells."""
    content = samples.filled(CLOSED_FORM.lesson, SOLUTION | answers)
    if edit:
        edit(content["cells"])
    return json.dumps(content, indent=1).encode()


def cell(source, kind="code"):
    return {"cell_type": kind, "source": source, "metadata": {}}


def index(cells, tag):
    return next(i for i, each in enumerate(cells) if each.get("id") == tag)


def after(tag, *sources):
    def edit(cells):
        position = index(cells, tag) + 1
        cells[position:position] = [cell(each) if isinstance(each, str) else each for each in sources]

    return edit


def scores(findings):
    return {each.name: each.score for each in findings.exercises}


def result(findings, name):
    return next(each for each in findings.exercises if each.name == name)


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def olsgrade(*args, code=0):
    """Run a command, and return all that it printed."""
    text = io.StringIO()
    with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
        status = cli.main([str(arg) for arg in args])
    assert status == code, text.getvalue()
    return text.getvalue()


def rows(folder):
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def mark_by_hand(books, student, comment=None, **points):
    """What the formgrader does when a score is typed in."""
    with Gradebook(f"sqlite:///{books / 'gradebook.db'}") as book:
        for name, score in points.items():
            grade = book.find_grade(name, "closed-form", "closed-form", student)
            grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(WRITTEN[0], "closed-form", "closed-form", student).manual_comment = comment
        book.db.commit()
