"""What each LMS lets an instructor download, for a class that the tests make up."""

import csv
import datetime
import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from helpers import cell, olsgrade, save, zipped

DUE = ("--due", "2027-01-10 23:59", "--zone", "Europe/Brussels")
ON_TIME = datetime.datetime(2027, 1, 10, 21, 5)
# For each assignment, a right answer to one exercise.
ANSWERS = {
    "closed-form": ("gram", "def gram(X):\n    return X.T @ X"),
    "singularity": ("gram_rank", "def gram_rank(X):\n    return np.linalg.matrix_rank(X)"),
}


def work(assignment="closed-form", is_right=True):
    """A notebook whose mark is final at once: one exercise is right or blank, and nothing awaits marking."""
    name, source = ANSWERS[assignment]
    source = source if is_right else source.split("\n")[0] + "\n    raise NotImplementedError()"
    return json.dumps({"cells": [cell(source) | {"id": name}]}).encode()


def grade(members, assignment="closed-form", out="out"):
    return olsgrade("grade", assignment, save("download.zip", zipped(members)), "--out", out)


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def read_csv(path, encoding="utf-8-sig", separator=","):
    return list(csv.DictReader(io.StringIO(Path(path).read_bytes().decode(encoding)), delimiter=separator))


def feedback(out="out"):
    with zipfile.ZipFile(Path(out, "export/feedback.zip")) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def moodle_time(time):
    return f"{time:%A}, {time.day} {time:%B %Y}, {time.hour % 12 or 12}:{time:%M %p}" if time else "-"


@dataclass
class Person:
    number: int
    team: str = ""
    time: datetime.datetime | None = None  # of their last upload, or their team's

    @property
    def first(self):
        return f"Given{self.number}"

    @property
    def last(self):
        return f"Family{self.number}"

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def login(self):
        return f"s{self.number:03}"

    @property
    def is_late(self):
        return self.time is not None and self.time.day > 10


class Canvas:
    def __init__(self, week, title, maximum):
        self.week, self.heading, self.maximum = week, f"{title} ({50 + week})", maximum

    def key(self, person):
        return str(4100 + person.number)

    def path(self, person):
        name = (person.team or person.last + person.first).lower().replace(" ", "")
        return (
            f"{name}{'_LATE' * person.is_late}_{self.key(person)}_8{self.week}{person.time:%d%H}{person.number}_a.ipynb"
        )

    def teams(self, people):
        rows = [[each.name, self.key(each), each.login, each.team] for each in people]
        return as_csv([["name", "canvas_user_id", "login_id", "group_name"], *rows])

    def sheet(self, people):
        header = ["Student", "ID", "SIS Login ID", "Section", "Quiz (1)", self.heading, "Current Score"]
        points = ["    Points Possible", "", "", "", "5.00", f"{self.maximum:.2f}", "(read only)"]
        rows = [[f"{each.last}, {each.first}", self.key(each), each.login, "A", "4.00", "", "80"] for each in people]
        return as_csv([header, points, *rows]).encode()

    def grades(self, path):
        return {row["SIS Login ID"]: row[self.heading] for row in read_csv(path) if row["ID"] and row[self.heading]}


class Moodle:
    """The second week's numbers are the first week's, given to other people. A team has a participant's number."""

    def __init__(self, week, title, maximum):
        self.week, self.maximum = week, maximum

    def key(self, person):
        return str(7300 + (person.number if self.week == 1 else 8 - person.number))

    def path(self, person):
        owner = f"{person.team}_7307" if person.team and self.week == 1 else f"{person.team}_7301"
        return f"{owner if person.team else f'{person.name}_{self.key(person)}'}_assignsubmission_file/a.ipynb"

    def teams(self, people):
        return None

    def sheet(self, people):
        rows = [["Identifier", "Full name", "Username", "Status", "Group", "Grade", "Maximum grade"]]
        rows[0] += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
        for each in people:
            status = "Submitted for grading" + " - 2 days late" * each.is_late if each.time else "No submission"
            rows.append([f"Participant {self.key(each)}", each.name, each.login, status, each.team, ""])
            rows[-1] += [f"{self.maximum:.2f}", "Yes", moodle_time(each.time), "-"]
        return as_csv(rows).encode("utf-8-sig")

    def grades(self, path):
        return {row["Username"]: row["Grade"] for row in read_csv(path) if row["Grade"]}


class Blackboard:
    def __init__(self, week, title, maximum):
        self.title, self.heading = title, f"{title} [Total Pts: {maximum:g} Score] |5501{week}"

    def key(self, person):
        return person.login

    def path(self, person):
        return f"{self.title}_{person.login}_attempt_{person.time:%Y-%m-%d-%H-%M-%S}_a.ipynb"

    def teams(self, people):
        return as_csv([["student", "team"], *([each.login, each.team] for each in people if each.team)])

    def sheet(self, people):
        header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability", self.heading]
        rows = [
            [each.last, each.first, each.login, "", "", "Yes", "Needs Grading" * bool(each.time)] for each in people
        ]
        return as_csv([header, *rows], "\t").encode("utf-16")

    def grades(self, path):
        return {row["Username"]: row[self.heading] for row in read_csv(path, "utf-16", "\t")}


class Brightspace:
    def __init__(self, week, title, maximum):
        self.week, self.heading = week, f"{title} Points Grade <Numeric MaxPoints:{maximum:g} Weight:10>"

    def key(self, person):
        return str(900 + person.number)

    def path(self, person):
        time = f"{person.time:%b} {person.time.day}, {person.time.year} {person.time.hour % 12}{person.time:%M %p}"
        return f"{52000 + person.number}-910{self.week} - {person.team or person.name} - {time}/a.ipynb"

    teams = Blackboard.teams

    def sheet(self, people):
        header = ["OrgDefinedId", "Username", "Last Name", "First Name", self.heading, "End-of-Line Indicator"]
        rows = [[f"#{self.key(each)}", f"#{each.login}", each.last, each.first, "", "#"] for each in people]
        return as_csv([header, *rows]).encode()

    def grades(self, path):
        return {row["Username"].removeprefix("#"): row[self.heading] for row in read_csv(path)}
