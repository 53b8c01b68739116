from datetime import UTC, datetime, timedelta

import pytest
from helpers import WRITTEN, confined, mark_by_hand, notebook, olsgrade, rows, save

from olsgrade.results.decisions.classroom import Deadline
from olsgrade.results.lateness import days_late

DUE = datetime(2026, 10, 24, 21, 0, tzinfo=UTC)  # 23:00 in Brussels, the evening before the clocks go back


@pytest.mark.parametrize(
    ("submitted", "extension", "days"),
    [
        (DUE, 0, 0),
        (DUE - timedelta(days=3), 0, 0),
        (DUE + timedelta(seconds=1), 0, 1),
        (DUE + timedelta(hours=24.5), 0, 1),
        (DUE + timedelta(hours=25.5), 0, 2),
        (DUE + timedelta(hours=24.5), 1, 0),
        (datetime(2026, 10, 24, 22, 30), 0, 0),
    ],
)
def test_days_are_counted_on_the_wall_clock(submitted, extension, days):
    assert days_late(submitted, Deadline(due=DUE, zone="Europe/Brussels"), extension) == days


@confined
def test_a_deadline_moves_without_a_regrade(tmp_path):
    save(tmp_path / "in/s1/closed-form/a.ipynb", notebook())
    save(tmp_path / "in/s1/closed-form/timestamp.txt", b"2027-01-16 23:00:30.000000 UTC")
    olsgrade("grade", "closed-form", tmp_path / "in", "--out", out := tmp_path / "out")
    mark_by_hand(out, "s1", **dict.fromkeys(WRITTEN, 2))

    def after(*options):
        olsgrade("deadline", out, *options)
        return [rows(out)["s1"][column] for column in ("score", "late", "final")]

    assert after("--due", "2027-01-15 23:59", "--zone", "Europe/Brussels") == ["32", "2", "32"]
    assert after("--penalty", "10") == ["32", "2", "25.6"]
    assert after("--extend", "s1=1") == ["32", "1", "28.8"]
    assert after("--due", "2027-01-16 00:00") == ["32", "0", "32"]
    assert after("--due", "none") == ["32", "", "32"]


@confined
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--due", "2027-01-15"], "--zone"),
        (["--due", "15/01/2027", "--zone", "UTC"], "is not a time"),
        (["--due", "2027-01-15", "--zone", "Mars"], "not a time zone"),
        (["--penalty", "10"], "no due date"),
        (["--extend", "9=1"], "no student"),
        (["--extend", "101"], "STUDENT=DAYS"),
    ],
)
def test_bad_policies_are_refused(graded, options, words):
    assert words in olsgrade("deadline", graded / "out", *options, code=1)


@confined
def test_a_late_marker_without_a_time_costs_nothing(graded):
    olsgrade("deadline", graded / "out", "--due", "2020-01-01", "--zone", "UTC", "--penalty", "50")
    assert [rows(graded / "out")["101"][column] for column in ("late", "penalty")] == ["late", "0"]
