"""Grace, excuses, weights, and what one assignment passes on to the next."""

import itertools
from pathlib import Path

import pytest
from downloads import DUE, grade, read_csv, work
from helpers import columns, confined, olsgrade, save
from hypothesis import given
from hypothesis import strategies as st

from olsgrade.results.marks.term_mark import TermSettings

FOLDERS = ("results/closed-form", "results/singularity")


def at(student, time):
    """Return the name that Blackboard gives a file that was handed in at this day, hour and minute of January."""
    return f"hw_{student}_attempt_2027-01-{time}-00_a.ipynb"


@pytest.mark.parametrize(
    ("shares", "weights", "drop", "mark"),
    [
        ({"a": 1, "b": 0.5}, {}, 0, 15),
        ({"a": 1, "b": 0.5}, {"b": 4}, 0, 12),
        ({"a": 1, "b": 0.5, "c": 0}, {"c": 9}, 1, 15),
        ({"a": 1, "b": 0.5, "c": 0.5}, {"c": 3}, 1, 15),
        ({"a": 1, "b": 0.6, "c": 0.5}, {"b": 9}, 1, 15),
        ({"a": 0.5, "b": 0.9, "c": 0.4}, {"a": 3}, 0, 11.2),
        ({"a": 0.5, "b": 0.9, "c": 0.4}, {"a": 3}, 1, 13),
        ({"a": 0.5}, {}, 1, 10),
        ({"a": 1, "b": None}, {"b": 0}, 0, 20),
        ({"a": 1, "b": None}, {}, 1, None),
        ({}, {}, 0, None),
    ],
)
def test_the_mark_is_the_weighted_mean_of_what_counts(shares, weights, drop, mark):
    assert TermSettings(weights, drop, 20).mark(shares).mark == pytest.approx(mark)


SHARES = st.integers(0, 120).map(lambda percent: percent / 100)  # a bonus may go past the maximum
WEIGHTS = st.sampled_from([0.1, 1, 2, 3, 9, 40])


@given(st.lists(st.tuples(SHARES, SHARES, WEIGHTS), min_size=1, max_size=7), st.integers(0, 4))
def test_what_is_dropped_helps_most_so_better_work_never_gives_a_lower_mark(assignments, drop):
    weights = {f"hw{number}": weight for number, (_, _, weight) in enumerate(assignments)}
    weaker = {name: share for name, (share, _, _) in zip(weights, assignments, strict=True)}
    settings = TermSettings(weights, drop, 1)
    mark = settings.mark(weaker).mark
    means = (
        sum(weights[name] * weaker[name] for name in kept) / sum(weights[name] for name in kept)
        for kept in itertools.combinations(weights, max(len(weights) - drop, 1))
    )
    assert mark == pytest.approx(max(means), abs=1e-8)
    for name, (share, gain, _) in zip(weights, assignments, strict=True):
        assert settings.mark(weaker | {name: share + gain}).mark >= mark - 1e-8


@confined
@pytest.mark.parametrize("has_roster", [True, False])
def test_an_excused_assignment_is_left_out_of_the_terms_mark(here, has_roster):
    grade({f"s{number}.ipynb": work() for number in (1, 2, 3)}, out=FOLDERS[0])
    grade({f"s{number}.ipynb": work("singularity", is_right=False) for number in (1, 2)}, "singularity", FOLDERS[1])
    olsgrade("roster", FOLDERS[1], "--excuse", "s1", "--excuse", "s2")
    if has_roster:
        olsgrade("roster", FOLDERS[1], save("list.csv", b"student,name\ns1,Aa\ns2,Bb\ns3,Cc\n"))
    olsgrade("roster", FOLDERS[1], "--excuse", "s3", "--no-excuse", "s1")
    said = olsgrade("term", *FOLDERS, "--weight", "closed-form=3", "--out-of", "128")
    assert {row["student"]: row["mark"] for row in read_csv("term.csv")} == {"s1": "9", "s2": "12", "s3": "12"}
    assert "term.gaps" not in said.keys
    for options in (["--weight", "quiz=1"], ["--weight", "closed-form=-1"], ["--drop-lowest", "2"], ["--out-of", "0"]):
        olsgrade("term", *FOLDERS, *options, code=1)


@confined
def test_grace_is_taken_off_any_lateness(here):
    grade({at("s1", "11-00-07"): work(), at("s2", "11-00-20"): work(), at("s3", "12-00-07"): work()})
    olsgrade("deadline", "out", *DUE, "--penalty", "1", "--grace", "15")
    assert columns("out", "late") == {"s1": ("0",), "s2": ("1",), "s3": ("1",)}


def test_a_new_assignment_starts_with_the_policy_of_the_one_before_it(here):
    olsgrade("deadline", FOLDERS[0], *DUE, "--penalty", "10", "--grace", "15")
    said = olsgrade("deadline", FOLDERS[1], "--due", "2027-02-01", "--grace", "5")
    assert said.fields("deadline.inherited")["name"] == "closed-form"
    assert said.fields("deadline.due") == {"time": "2027-02-01 23:59:59", "zone": "Europe/Brussels", "penalty": 10}
    assert said.fields("deadline.grace") == {"minutes": 5}


@confined
def test_a_late_resubmission_that_ends_lower_is_listed_with_its_command(here):
    olsgrade("deadline", "out", "--assignment", "closed-form", *DUE, "--penalty", "1")
    earlier = {at("s1", "10-10-00"): work(), at("s2", "10-10-00"): work(is_right=False)}
    said = grade(earlier | {at(student, "11-10-00"): work() for student in ("s1", "s2")})
    command = f"olsgrade student {Path('out').resolve()} s1 --choose 1"
    assert said.listed("closing.earlier-better") == [("closing.version-better", "s1", 1, 0.32, command)]
    assert "closing.earlier-better" not in olsgrade(*command.split()[1:]).keys
