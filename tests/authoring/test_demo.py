"""The made-up sample class."""

import contextlib
import shutil
import sqlite3

import pytest
from helpers import ROOT

from olsgrade.authoring import demo
from olsgrade.common.errors import UserError
from olsgrade.grading.course import Course
from olsgrade.teaching.steps import admission
from olsgrade.teaching.steps.session import ResultsSession


def test_work_of_unknown_origin_is_not_removed_with_the_sample_class(tmp_path):
    results = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "olsgrade-demo")  # which noted no places
    with contextlib.closing(sqlite3.connect(results / "gradebook.db")) as database:
        database.executescript((results / "gradebook.sql").read_text("utf-8"))
    (results / admission.SAMPLE_CLASS).mkdir()
    with pytest.raises(UserError, match="was not removed"):
        demo.remove_sample_class(ResultsSession(Course(ROOT), results))
    assert results.is_dir()
