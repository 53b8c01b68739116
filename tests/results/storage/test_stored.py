"""What earlier releases wrote must still open. The samples in `stored/` are never edited."""

import contextlib
import errno
import itertools
import json
import os
import shutil
import sqlite3
import typing

import msgspec
import pytest
from downloads import read_csv
from helpers import (
    FULL,
    ROOT,
    WRITTEN,
    columns,
    confined,
    finals,
    flags,
    in_the_formgrader,
    olsgrade,
    parts,
    rows,
    save,
    scores,
    short,
    snapshot,
)

from olsgrade.common import files
from olsgrade.grading.case import CaseSet
from olsgrade.results.decisions.log import AnyDecision, Log
from olsgrade.results.marks.records import Record
from olsgrade.results.people.submissions import Register
from olsgrade.results.storage import opening
from olsgrade.results.storage.model_answers import ModelAnswers
from olsgrade.results.storage.translations import StoredTranslations
from olsgrade.sandbox import wire
from olsgrade.teaching.marking.packet_marks import PacketMarks
from olsgrade.teaching.quiz.pages import QuizPages
from olsgrade.teaching.steps.course_results import CourseNotes

pytestmark = confined
STORED = ROOT / "tests/stored"
MARKS = ("status", "score", *FULL, *WRITTEN, "submitted", "late", "penalty", "final")
COMPLETE = STORED / "format-3-complete"  # every kind of decision, an export, a quiz and a gradebook
AS_WRITTEN = columns(STORED / "format-1-course/results/closed-form", *MARKS)


def load_gradebook(folder):
    with contextlib.closing(sqlite3.connect(folder / "gradebook.db")) as database:
        database.executescript((folder / "gradebook.sql").read_text("utf-8"))


@pytest.fixture
def alone(tmp_path):
    """Format 1, with the gradebook inside the folder."""
    shutil.copytree(STORED / "format-1", tmp_path, dirs_exist_ok=True)
    load_gradebook(tmp_path)
    return tmp_path


@pytest.fixture
def in_course(course):
    """Format 1 in a course of its time, with the gradebook one folder up."""
    shutil.copytree(STORED / "format-1-course/results", course.root / "results")
    shutil.copy(STORED / "format-1-course/nbgrader_config.txt", course.root / "nbgrader_config.py")
    load_gradebook(course.root / "results")
    for name in ("lesson.ipynb", "cases.json"):
        shutil.copy(STORED / "format-1" / name, course.root / "results/closed-form")
    return course.root / "results/closed-form"


def test_results_and_manual_marks_open(alone):
    olsgrade("report", alone)
    assert columns(alone, "status", "gram", WRITTEN[0], "late", "final") == {"s1": ("ok", "0", "1.5", "1", "3.3")}
    page = (alone / "feedback/s1.html").read_text("utf-8")
    assert "This is XXᵀ" in page
    assert "Good." in page


def test_saved_cases_open(alone):
    with opening.reading(alone) as folder:
        assert {case.A.shape for case in folder.case_set().exercises["inverse_2x2"].cases} == {(2, 2)}


def test_a_notebook_that_was_handed_out_is_graded(grade):
    findings = grade((STORED / "format-1/lesson.ipynb").read_bytes())
    assert scores(findings) == dict.fromkeys(FULL, 0)
    assert [findings.by_name[name].text for name in WRITTEN] == ["", ""]
    assert not findings.all_flags


def test_a_newer_format_is_refused(alone):
    (alone / "records/s1.json").write_text('{"format": 99}')
    assert "newer olsgrade" in olsgrade("report", alone, code=1)


def test_every_mark_of_a_course_opens_and_the_old_files_are_kept(in_course):
    old = {path.relative_to(in_course): data for path, data in snapshot(in_course).items()}
    for _ in range(2):
        said = olsgrade("report", in_course)
        assert columns(in_course, *MARKS) == AS_WRITTEN
    assert "nbgrader.config" in said.keys
    assert "Clear." in rows(in_course)["late"]["notes"]
    backup = in_course / "format-1"
    assert all((backup / name).read_bytes() == data for name, data in old.items() if name.name != "settings.json")
    shutil.copytree(backup, again := in_course.parent.parent / "again")
    olsgrade("report", again)
    assert columns(again, *MARKS) == AS_WRITTEN


def test_the_class_is_recognised_after_the_upgrade(in_course, warm):
    save("class/again.ipynb", short("X @ X.T"))  # the version that was replaced
    save("class/broken.ipynb", b"{")
    save("class/twin.ipynb", short())
    save("class/Twin.ipynb", short(text="Other."))
    olsgrade("grade", "closed-form", "class")
    kept = ("status", "score", WRITTEN[0], "late")
    assert columns(in_course, *kept) == columns(STORED / "format-1-course/results/closed-form", *kept)
    save("elsewhere/extra.ipynb", short("2 * X"))
    olsgrade("grade", "closed-form", "elsewhere")
    assert "doubt.unknown-place" in flags(in_course)["extra"]


def test_without_its_gradebook_it_is_refused(in_course, tmp_path):
    copy = shutil.copytree(in_course, tmp_path / "backup/closed-form")
    before = snapshot(copy)
    assert "Copy this class's gradebook.db" in olsgrade("report", copy, code=1)
    assert snapshot(copy) == before
    shutil.copy(in_course.parent / "gradebook.db", copy)
    olsgrade("report", copy)
    assert columns(copy, *MARKS) == AS_WRITTEN


def test_last_years_folder_opens_after_a_new_class_took_the_gradebook(in_course, warm):
    archive = in_course.rename(in_course.with_name("last-year"))
    save("class/late.ipynb", short(text="New."))
    olsgrade("grade", "closed-form", "class")
    assert columns(in_course, WRITTEN[0], "sse", "late") == {"late": ("", "0", "")}
    assert "deadline.none" in olsgrade("deadline", in_course).keys
    olsgrade("report", archive)
    assert columns(archive, *MARKS) == AS_WRITTEN


def test_an_interrupted_upgrade_goes_on(in_course, tmp_path, monkeypatch):
    for failing in range(0, 18, 2):
        results = shutil.copytree(in_course.parent, tmp_path / str(failing))
        calls = itertools.count()

        def fsync(_, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            olsgrade("report", results / "closed-form", code=1)
        olsgrade("report", results / "closed-form")
        assert columns(results / "closed-form", *MARKS) == AS_WRITTEN


def test_format_2_opens_with_every_kind_of_decision(tmp_path):
    results = shutil.copytree(STORED / "format-2/results", tmp_path / "results")
    olsgrade("report", results)
    assert columns(results, *MARKS) == columns(STORED / "format-2/results", *MARKS)
    assert "Clear." in (results / "feedback/s1.html").read_text("utf-8")
    olsgrade("mark", results, "--import", STORED / "format-2/packet-marks.json")
    olsgrade("term", results, "--out", tmp_path / "term.csv")
    term = {row["student"]: row["closed-form"] for row in read_csv(tmp_path / "term.csv")}
    assert term == {"s1": "1.8", "s2": "3", "s3": "3.25", "s5": "0", "s6": "3.25"}


@pytest.mark.parametrize("sample", ["format-2-marked", "format-3"])
def test_shares_settlements_and_disputes_outlast_an_upgrade_and_a_regrade(sample, here):
    results = shutil.copytree(STORED / sample / "results", here / "out")
    before = snapshot(results)
    olsgrade("term", results)
    assert snapshot(results) == before
    assert {row["student"]: row["closed-form"] for row in read_csv("term.csv")} == {
        row["student"]: row["closed-form"] for row in read_csv(STORED / sample / "term.csv")
    }
    for command in (["report", results], ["grade", "closed-form", "--out", results]):
        olsgrade(*command)
        assert columns(results, *MARKS) == columns(STORED / sample / "results", *MARKS)


@pytest.fixture
def complete(here):
    shutil.copytree(COMPLETE / "results", here / "results")
    load_gradebook(here / "results/closed-form")
    return here / "results/closed-form"


def test_the_samples_have_every_kind_of_decision():
    logs = [COMPLETE / "results/closed-form/decisions.json", STORED / "format-4/results/decisions.json"]
    stored = {decision["type"] for path in logs for decision in json.loads(path.read_bytes())["decisions"]}
    assert stored == {kind.__struct_config__.tag for kind in typing.get_args(AnyDecision)}


@pytest.mark.parametrize(
    ("pattern", "kind"),
    [
        ("results/.course.json", CourseNotes),
        ("results/*/cases.json", CaseSet),
        ("results/*/copies/b796abb5287ccc2590b1123a", QuizPages),
        ("results/*/decisions.json", Log),
        ("results/*/languages.json", StoredTranslations),
        ("results/*/model-answers.json", ModelAnswers),
        ("results/*/records/*.json", Record),
        ("results/*/submissions.json", Register),
        ("packet-marks.json", PacketMarks),
    ],
)
def test_no_stored_field_is_dropped(pattern, kind):
    """A field that was renamed in the code would get its default, and raise nothing."""
    paths = list(COMPLETE.glob(pattern))
    assert paths
    for path in paths:
        read_back = json.loads(msgspec.json.encode(files.load(path, kind)))
        assert field_paths(json.loads(path.read_bytes())) <= field_paths(read_back)


def field_paths(value, above=()):
    """The place of each number and text in a JSON value."""
    if isinstance(value, dict | list):
        children = value.items() if isinstance(value, dict) else enumerate(value)
        return {path for key, child in children for path in field_paths(child, (*above, key))}
    return {above}


def test_the_values_in_saved_cases_keep_their_tags():
    kinds = [kind for kind in typing.get_args(wire.Value) if isinstance(kind, type) and issubclass(kind, wire.Payload)]
    assert [kind.__struct_config__.tag for kind in kinds] == ["Array", "Drawing", "Other", "Items", "DataTable"]


def test_format_3_opens_whole(complete):
    olsgrade("report", complete)
    as_stored = rows(COMPLETE / "results/closed-form")
    assert rows(complete) == {who: row | {"name": f"Student, s00{who[-1]}"} for who, row in as_stored.items()}
    olsgrade("term", complete, "--weight", "closed-form=3", "--out-of", 20)
    assert read_csv("term.csv") == read_csv(COMPLETE / "term.csv")
    assert "stage.handed-back" in parts(*olsgrade("status").messages)
    assert "Reworded." in (complete / "feedback/4101.html").read_text("utf-8")
    assert '<html lang="nl"' in (complete / "feedback/4103.html").read_text("utf-8")


def test_a_quizs_export_of_format_3_goes_out_of_date(complete):
    assert "quiz.out-of-date" not in olsgrade("quiz", complete, "--withhold").keys
    assert len(olsgrade("quiz", complete, "--drop", "2").items("quiz.out-of-date")) == 1


def test_a_quiz_of_format_3_keeps_its_key(complete):
    (complete / "quiz/key.csv").unlink()
    olsgrade("quiz", complete)
    assert read_csv(complete / "quiz/key.csv") == read_csv(COMPLETE / "results/closed-form/quiz/key.csv")


def test_marks_from_a_packet_and_a_gradebook_of_format_3_are_entered(complete):
    in_the_formgrader(complete, "4101", sse=1)
    olsgrade("mark", complete, "--import", COMPLETE / "packet-marks.json")
    assert rows(complete)["4101"]["sse"] == "1"
    assert "From a packet." in rows(complete)["4105"]["notes"]


def test_a_download_of_format_1_keeps_one_version_for_each_student(here):
    """Format 1's digest of a notebook differs from today's if it has a picture, or the self-checks' code."""
    results = shutil.copytree(STORED / "format-1-blackboard/results", here / "out")
    shutil.copy(STORED / "format-1/lesson.ipynb", results)
    load_gradebook(results)
    olsgrade("grade", "closed-form", STORED / "format-1-blackboard/download.zip", "--out", results, "--seed", 0)
    assert [len(final.student.versions) for final in finals().values()] == [1, 1]
    assert columns(results, "status", "gram") == {"s001": ("ok", "3"), "s002": ("ok", "0.75")}


def test_format_3_gets_the_copies_that_its_own_upgrade_of_format_1_missed(here):
    results = shutil.copytree(STORED / "format-1-blackboard/results", here / "out")
    shutil.copy(STORED / "format-1/lesson.ipynb", results)
    load_gradebook(results)
    olsgrade("report", results)
    whole = json.loads((results / "submissions.json").read_bytes())
    without_copies = [
        submission | {"files": [], "works": [copy.name.split(".")[1]]}
        for submission, copy in zip(whole["submissions"], sorted(results.glob("format-1/notebooks/*")), strict=True)
    ]
    (results / "submissions.json").write_text(json.dumps(whole | {"format": 3, "submissions": without_copies}))
    olsgrade("report", results)
    assert json.loads((results / "submissions.json").read_bytes()) == whole


def test_format_4_opens_with_its_history_and_its_kept_marks(here):
    results = shutil.copytree(STORED / "format-4/results", here / "out")
    olsgrade("report", results)
    assert rows(results) == rows(STORED / "format-4/results")
    olsgrade("undo", results, "--redo")
    assert list(rows(results)) == ["s1", "s2", "s3", "s4"]
