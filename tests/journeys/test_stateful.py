"""Grades, marks in every way, dates, renames and breaks off writes at random, beside a plain model of the class."""

import copy
import errno
import itertools
import json
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import hypothesis
import pytest
from downloads import read_csv
from helpers import CLOSED_FORM, WRITTEN, attempt, confined, flags, in_the_formgrader, olsgrade, rows, save
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from marking_helpers import change, make, on_page, saved_file, ticking, undoing

from olsgrade.authoring import samples
from olsgrade.results.storage import opening
from olsgrade.teaching.gradebook import database
from olsgrade.teaching.steps import history

ASKED = WRITTEN[0]
OUT = Path("results/closed-form")
SOURCES = [(place, name) for place in ("a", "b") for name in ("lee", "Lee", "s1")]
anyone = st.integers(0, 99)
crash = st.none() | st.integers(0, 6)  # the write that fails


@dataclass
class Work:
    number: int  # in order of arrival; it also makes the written answer unique
    source: tuple[str, str]
    is_right: bool
    days_late: int | None = None

    @property
    def data(self):
        gram = f"def gram(X):\n    return {'X.T @ X' if self.is_right else '0 * X'}"
        return json.dumps(samples.filled(CLOSED_FORM.handout, {"gram": gram, ASKED: f"Answer {self.number}."})).encode()


@dataclass
class Person:
    works: list[Work] = field(default_factory=list)
    marks: list[tuple[int, float, Work]] = field(default_factory=list)  # when, points, and on what
    extension: int = 0

    @property
    def current(self):
        return max(self.works, key=lambda work: work.number)

    def late(self):
        """Return the days late as grades.csv has them. A version with no days has those of the one before it."""
        dated = [work for work in self.works if work.days_late is not None]
        return str(max(0, max(dated, key=lambda work: work.number).days_late - self.extension)) if dated else ""

    def expected(self):
        """Return the points for gram, those for the written answer, and the number of the remark that counts."""
        current = self.current
        on_current = [mark for mark in self.marks if mark[2] is current]
        last = max(on_current or self.marks, key=lambda mark: mark[0], default=None)
        return "3" if current.is_right else "0", f"{last[1]:g}" if last else "", last[0] if on_current else None


class Class(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path.cwd()
        self.root = Path(tempfile.mkdtemp(dir=self.home.parent))
        for name in ("assignments", "autograder", "solutions"):
            (self.root / name).symlink_to(self.home / name)
        save(self.root / "results/gradebook.db", (self.home / "empty.db").read_bytes())
        os.chdir(self.root)
        self.archives, self.clock = {}, itertools.count()
        self.forget_the_class()

    def forget_the_class(self):
        self.people, self.sheets = {}, []
        self.promised = 0  # the extension of an s1 who is yet to come
        self.absentee = None  # the mark of one who never does
        self.captain = ""  # whose teammate hands in nothing

    def teardown(self):
        try:
            for folder, people in (self.archives | ({OUT: self.people} if self.people else {})).items():
                self.check(folder, people)
        finally:
            os.chdir(self.home)
            shutil.rmtree(self.root)

    def run(self, failing, *args):
        """Run a command. If a write fails, run it again as its message says."""
        calls = itertools.count()

        def fsync(_):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        with mock.patch.object(os, "fsync", fsync):
            status, said = attempt(*args)
        assert status == 0 or "No space left" in said, said
        if status:
            olsgrade(*args)

    def pick(self, number):
        return sorted(self.people)[number % len(self.people)]

    @rule(source=st.sampled_from(SOURCES), is_right=st.booleans(), failing=crash)
    def hand_in(self, source, is_right, failing):
        work = Work(next(self.clock), source, is_right)
        self.run(failing, "grade", "closed-form", save("{}/{}.ipynb".format(*source), work.data))
        owners = [person for person in self.people.values() if any(old.source == source for old in person.works)]
        if not owners:
            taken = {student.casefold() for student in self.people}
            ids = (source[1] + (f"~{n}" if n > 1 else "") for n in itertools.count(1))
            free_id = next(student for student in ids if student.casefold() not in taken)
            owners = [self.people.setdefault(free_id, Person())]
        owners[0].works.append(work)
        if "s1" in self.people and self.promised:
            self.people["s1"].extension, self.promised = self.promised, 0

    @precondition(lambda self: self.people)
    @rule(who=anyone, which=anyone, failing=crash)
    def grade_an_old_file_again(self, who, which, failing):
        works = self.people[self.pick(who)].works
        work = works[which % len(works)]
        self.run(failing, "grade", "closed-form", save("{}/{}.ipynb".format(*work.source), work.data))

    @precondition(lambda self: self.people)
    @rule(who=anyone, points=st.integers(0, 2), formgrader=st.booleans(), failing=crash)
    def mark(self, who, points, formgrader, failing):
        student, when = self.pick(who), next(self.clock)
        person = self.people[student]
        if formgrader:
            in_the_formgrader(OUT.parent, student, f"Remark {when}.", **{ASKED: points})
        else:
            points = round(points / 2 + when / 100, 2)  # a row that repeats the last one would be passed over
            sheet = f"student,question,points,comment\n{student},{ASKED},{points},Remark {when}.\n"
            self.sheets.append(save(f"marks{when}.csv", sheet.encode()))
            self.run(failing, "mark", OUT, "--import", self.sheets[-1])
        person.marks.append((when, points, person.current))

    @precondition(lambda self: self.sheets)
    @rule(which=anyone)
    def import_an_old_file_under_another_name(self, which):
        """Import an old file again. That changes nothing, or is refused if its id has become someone else's."""
        attempt("mark", OUT, "--import", shutil.copy2(self.sheets[which % len(self.sheets)], "marks (1).csv"))
        self.check(OUT, self.people)

    @precondition(lambda self: self.people)
    @rule(who=anyone, items=st.sets(st.integers(1, 2)), is_overtaken=st.booleans(), failing=crash)
    def mark_in_a_packet(self, who, items, is_overtaken, failing):
        attempt("mark", OUT, "--pack", "1")
        student, when = self.pick(who), next(self.clock)
        person, target = self.people[student], on_page(out=OUT)["answers"][student]["target"]
        marked, (_, first, is_marked) = person.current, person.expected()
        remark = change("comment", question=ASKED, targets=[target], after=f"Remark {when}.")
        sent = saved_file(f"m{when}", ticking(student, *items, out=OUT), remark, out=OUT)
        if is_overtaken and is_marked is None:
            self.hand_in(marked.source, marked.is_right, None)
        self.run(failing, "mark", OUT, "--import", sent, sent)
        if is_marked is None:
            person.marks.append((when, len(items), marked))
        else:
            assert first == str(len(items)) or "doubt.disagreement" in flags(OUT)[student]
            olsgrade("resolve", OUT, student)

    @precondition(lambda self: self.people)
    @rule(who=anyone, items=st.sets(st.integers(1, 2)), is_undone=st.booleans())
    def mark_on_the_page(self, who, items, is_undone):
        olsgrade("report", OUT)
        student, when = self.pick(who), next(self.clock)
        person, seen = self.people[student], on_page(out=OUT)["answers"][student]
        remark = {"targets": [seen["target"]], "before": seen.get("comment", ""), "after": f"Remark {when}."}
        changes = [ticking(student, *items, out=OUT), change("comment", question=ASKED, **remark)]
        make(*changes, *(map(undoing, changes) if is_undone else []), out=OUT)
        if not is_undone:
            person.marks.append((when, len(items), person.current))

    @precondition(lambda self: self.people)
    @rule(who=anyone, failing=crash)
    def rename(self, who, failing):
        old, new = self.pick(who), f"n{next(self.clock)}"
        self.run(failing, "student", OUT, old, "--rename", new)
        self.people[new] = self.people.pop(old)

    @precondition(lambda self: len(self.people) > 1)
    @rule(who=anyone, failing=crash)
    def merge(self, who, failing):
        old, new = self.pick(who), self.pick(who + 1)
        self.run(failing, "student", OUT, old, "--merge-into", new)
        merged = self.people.pop(old)
        self.people[new].works += merged.works
        self.people[new].marks += merged.marks
        self.people[new].extension = max(self.people[new].extension, merged.extension)

    @rule(who=st.none() | anyone, days=st.integers(0, 2), failing=crash)
    def extend(self, who, days, failing):
        student = "s1" if who is None or not self.people else self.pick(who)
        self.run(failing, "deadline", OUT, "--extend", f"{student}={days}")
        if student in self.people:
            self.people[student].extension = days
        else:
            self.promised = days

    @precondition(lambda self: self.people)
    @rule(who=anyone, days=st.integers(0, 4), failing=crash)
    def enter_days_late(self, who, days, failing):
        self.run(failing, "deadline", OUT, "--late", f"{self.pick(who)}={days}")
        self.people[self.pick(who)].current.days_late = days

    @rule(is_zero=st.none() | st.booleans(), captain=anyone, failing=crash)
    def take_the_roster(self, is_zero, captain, failing):
        self.captain = self.pick(captain) if self.people else "s1"
        teams = dict.fromkeys(sorted({*self.people, "s1", "absent"}), "") | {self.captain: "A", "mate": "A"}
        listed = "".join(f"{student},{team}\n" for student, team in teams.items())
        choice = [] if is_zero is None else ["--zero" if is_zero else "--no-zero", "absent"]
        self.run(failing, "roster", OUT, save("list.csv", f"student,team\n{listed}".encode()), "--replace", *choice)
        if is_zero is None:
            self.absentee = self.absentee or ""
        else:
            self.absentee = "0" if is_zero else ""

    @precondition(lambda self: self.people)
    @rule(which=anyone, who=anyone, source=st.sampled_from(SOURCES), failing=crash)
    def take_any_step_and_undo_it(self, which, who, source, failing):
        steps = [
            lambda: self.hand_in(source, who % 2 == 0, failing),
            lambda: self.mark(who, 1, False, failing),
            lambda: self.mark(who, 0.5, True, failing),
            lambda: self.mark_in_a_packet(who, {1}, who % 2 == 0, failing),
            lambda: self.mark_on_the_page(who, {2}, who % 2 == 0),
            lambda: self.rename(who, failing),
            lambda: len(self.people) > 1 and self.merge(who, failing),
            lambda: self.run(None, "student", OUT, self.pick(who), "--remove"),
            lambda: self.extend(who, 2, failing),
            lambda: self.enter_days_late(who, 3, failing),
            lambda: self.take_the_roster(True, who, failing),
            lambda: self.run(failing, "export", OUT),
        ]
        model = {name: getattr(self, name) for name in ("people", "sheets", "promised", "absentee", "captain")}
        model, marks, steps_before = copy.deepcopy(model), self.all_marks(), self.count_steps()
        steps[which % len(steps)]()
        for _ in range(self.count_steps() - steps_before):
            olsgrade("undo", OUT)
        vars(self).update(model)
        assert self.all_marks() == marks

    def all_marks(self):
        olsgrade("report", OUT)
        olsgrade("term", OUT)
        return rows(OUT), read_csv("term.csv")

    def count_steps(self):
        olsgrade("report", OUT)
        with opening.reading(OUT) as folder:
            return len(history.standing_steps(folder))

    @precondition(lambda self: self.people)
    @rule()
    def tabulate(self):
        olsgrade("term", OUT)
        olsgrade("report", OUT)
        marks = {row["student"]: row["closed-form"] for row in read_csv("term.csv")}
        assert marks.pop("absent", None) == self.absentee
        finals = {student.casefold(): row["final"] for student, row in rows(OUT).items()}
        assert marks.pop("mate", "") == finals.get(self.captain.casefold(), "")
        in_the_term = {
            student.casefold().removesuffix(" (closed-form)"): mark for student, mark in marks.items() if mark
        }
        assert in_the_term == {student: mark for student, mark in finals.items() if mark}

    @precondition(lambda self: self.people)
    @rule()
    def copy_the_folder(self):
        self.check(shutil.copytree(OUT, Path(f"copy{next(self.clock)}/results")), self.people)

    @precondition(lambda self: len(self.people) > 1)
    @rule()
    def start_a_new_year(self):
        self.archives[OUT.rename(OUT.with_name(f"year{next(self.clock)}"))] = self.people
        self.forget_the_class()

    @precondition(lambda self: self.people)
    @rule()
    def report(self):
        self.check(OUT, self.people)

    @invariant()
    def every_student_has_a_row(self):
        assert not self.people or rows(OUT).keys() == self.people.keys()

    def check(self, folder, people):
        """Assert that the folder's table and feedback pages agree with our model of these people."""
        olsgrade("report", folder)
        table = rows(folder)
        assert table.keys() == people.keys()
        for student, person in people.items():
            gram, points, remark = person.expected()
            assert (table[student]["gram"], table[student][ASKED]) == (gram, points)
            assert table[student]["late"] == person.late()
            page = (folder / "feedback" / f"{student}.html").read_text("utf-8")
            assert (f"Remark {remark}." in page, page.count("Remark")) == (
                (True, 1) if remark is not None else (False, 0)
            )
            assert not points or remark is not None or table[student]["status"] == "attention"
            assert table[student]["final"] in ("", points and f"{int(gram) + float(points):g}")
            assert olsgrade("student", folder, student).keys.count("history.copy") == len(person.works)


@confined
@pytest.mark.usefixtures("worker")  # it draws its cases beforehand, since Hypothesis cannot be nested
def test_no_decision_or_student_is_lost_or_moved(course, warm):
    database.create(course.root / "empty.db")
    examples = int(os.environ.get("STATEFUL_EXAMPLES", 12))
    phases = [hypothesis.Phase.generate]  # shrinking a failure would take minutes
    settings = hypothesis.settings(max_examples=examples, stateful_step_count=25, phases=phases)
    run_state_machine_as_test(Class, settings=settings)
