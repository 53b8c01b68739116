import contextlib
import csv
import io
import json
import re
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import pytest

from olsgrade import cli
from olsgrade.apps.commands import terminal
from olsgrade.authoring import samples
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, key_of
from olsgrade.grading.course import Course
from olsgrade.grading.notebook import cells
from olsgrade.results.storage import opening
from olsgrade.sandbox.confinement import isolation

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))
CLOSED_FORM = Course(ROOT).assignment("closed-form")
FULL = CLOSED_FORM.handout.exercises
WRITTEN = list(CLOSED_FORM.handout.written_questions)
SOLUTION = {
    cell.tag: re.sub(r".*(BEGIN|END) SOLUTION.*\n?", "", cell.source).rstrip()
    for cell in cells.read(CLOSED_FORM.solution_path.read_bytes())
    if cell.tag in FULL
} | {tag: f"My answer to {tag}." for tag in WRITTEN}

confined = pytest.mark.skipif(bool(isolation.obstacle()), reason="needs Landlock and seccomp")


def notebook(edit=None, **answers):
    """A right closed-form notebook as bytes, but for `answers` and whatever `edit` does to its cells."""
    content = samples.filled(CLOSED_FORM.handout, SOLUTION | answers)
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


def floors(findings):
    """The points of the checks that passed, without any partial credit."""
    return {each.name: None if each.score is None else each.points_of_checks for each in findings.exercises}


def result(findings, name):
    return next(each for each in findings.exercises if each.name == name)


def save(path, data):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


class Said(str):
    """What a command printed, and the messages behind it."""

    messages = ()

    @property
    def keys(self):
        return keys(self.messages)

    def fields(self, key):
        return next(each.fields for each in self.messages if key_of(each) == key)

    def items(self, key):
        """What was listed under this heading."""
        return list(self.fields(key)["items"]) if key in self.keys else []

    def listed(self, key):
        """The same, with each message as its key and the values of its fields."""
        return list(map(plain, self.items(key)))


def keys(messages):
    """Of messages or doubts. Someone else's text has none."""
    return [each.key for each in messages if not isinstance(each, str)]


def parts(*things):
    """Every key and every field in these messages or doubts, however deep."""
    found = []
    for each in things:
        if isinstance(each, Flag):
            found += parts(each.message)
        elif isinstance(each, Message):
            found += [each.key, *parts(*each.fields.values())]
        else:
            found += parts(*each) if isinstance(each, list | tuple) else [each]
    return found


def plain(words):
    if isinstance(words, Message):
        return (words.key, *map(plain, words.fields.values()))
    return list(map(plain, words)) if isinstance(words, tuple) else words


def attempt(*args):
    """Run a command, and return its exit status and all that it printed."""
    text, spy = io.StringIO(), mock.patch.object(terminal, "as_lines", wraps=terminal.as_lines)
    with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text), spy as as_lines:
        status = cli.main([str(arg) for arg in args])
    said = Said(text.getvalue())
    said.messages = [call.args[0] for call in as_lines.call_args_list]
    return status, said


def olsgrade(*args, code=0):
    status, said = attempt(*args)
    assert status == code, said
    return said


def rows(folder):
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def columns(folder, *names):
    """By student, the cells of grades.csv under these names."""
    return {student: tuple(row[name] for name in names) for student, row in rows(Path(folder)).items()}


def finals(out="out"):
    with opening.reading(Path(out)) as folder:
        return {each.student.id: each for each in folder.final_marks}


def flags(out="out"):
    """By student, the keys of their doubts. Those who have none are left out."""
    return {student: keys(final.flags) for student, final in finals(out).items() if final.flags}


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock"}


def short(gram="X.T @ X", text="Because."):
    """A notebook that answers only `gram` and the first written question, whose text may answer the second too."""
    answers = [cell(f"def gram(X):\n    return {gram}") | {"id": "gram"}, cell(text, "markdown") | {"id": WRITTEN[0]}]
    return json.dumps({"cells": answers}).encode()


def mark_by_hand(out, student, comment="", **points):
    """Enter marks through a CSV file. The comment goes with the first written question."""
    lines = [["student", "question", "points", "comment"], [student, WRITTEN[0], "", comment]]
    lines += [[student, name, score, ""] for name, score in points.items()]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "by-hand.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines)
        return olsgrade("mark", out, "--import", path)


def in_the_formgrader(books, student, comment=None, **points):
    """What the formgrader does when a score is typed in."""
    from nbgrader.api import Gradebook  # seconds, which pytest's own process need not spend before the workers start
    from sqlalchemy import URL

    with Gradebook(URL.create("sqlite", database=str(books / "gradebook.db")), "ols") as book:
        for name, score in points.items():
            grade = book.find_grade(f"check_{name}" if name in FULL else name, "closed-form", "closed-form", student)
            grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(WRITTEN[0], "closed-form", "closed-form", student).manual_comment = comment
        book.db.commit()
