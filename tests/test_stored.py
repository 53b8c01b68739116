"""What earlier releases wrote must still open. The samples in `stored/` are never edited."""

import contextlib
import shutil
import sqlite3

import pytest
from helpers import FULL, ROOT, WRITTEN, olsgrade, rows, scores

from olsgrade.results.folder import Folder


@pytest.fixture(params=sorted((ROOT / "tests/stored").iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    with contextlib.closing(sqlite3.connect(tmp_path / "gradebook.db")) as database:
        database.executescript((tmp_path / "gradebook.sql").read_text("utf-8"))
    return tmp_path


def test_results_and_manual_marks_open(stored):
    olsgrade("report", stored)
    row = rows(stored)["s1"]
    assert [row[column] for column in ("status", "gram", WRITTEN[0], "late", "final")] == ["ok", "0", "1.5", "1", "3.3"]
    assert "This is XXᵀ" in (stored / "feedback/s1.html").read_text("utf-8")


def test_saved_cases_open(stored):
    recorded = Folder(stored).case_set().exercises["inverse_2x2"]
    assert {case.A.shape for case in recorded.cases} == {(2, 2)}


def test_a_notebook_that_was_handed_out_is_graded(stored, grade):
    findings = grade((stored / "lesson.ipynb").read_bytes())
    assert scores(findings) == dict.fromkeys(FULL, 0)
    assert not findings.reasons


def test_a_newer_format_is_refused(stored):
    (stored / "records/s1.json").write_text('{"format": 99}')
    assert "newer olsgrade" in olsgrade("report", stored, code=1)
