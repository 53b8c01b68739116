"""A second exam period, from its deadline to the term's mark."""

import datetime
import shutil
from pathlib import Path

import pytest
from downloads import (
    DUE,
    ON_TIME,
    Blackboard,
    Brightspace,
    Canvas,
    Moodle,
    Person,
    as_csv,
    feedback,
    grade,
    read_csv,
    work,
)
from helpers import WRITTEN, columns, confined, mark_by_hand, olsgrade, parts, save, short, snapshot, zipped

from olsgrade.results.storage import opening

pytestmark = [confined, pytest.mark.usefixtures("here")]
FIRST, RESIT = "results/closed-form", "results/closed-form-resit"
IN_AUGUST = datetime.datetime(2027, 8, 9, 12, 5)


def resit(members, *more):
    return olsgrade("grade", "closed-form", save("resit.zip", zipped(members)), *more, "--resit")


def table(*options, key="student"):
    """Return each student's points in both periods, and their term marks after both, on the assignment's scale."""
    olsgrade("term", "--out-of", 32, *options)
    names = ("closed-form", "closed-form-resit", "mark", "mark_resit")
    return {row[key]: tuple(row[name] for name in names) for row in read_csv("term.csv")}


@pytest.mark.parametrize("kind", [Canvas, Moodle, Blackboard, Brightspace])
def test_a_resit_has_its_own_deadline_and_export_and_leaves_the_first_period_alone(kind):
    """s001 does better, s002 does worse, s003 does not resit, and s004 was excused from the first period."""
    first, second = kind(1, "closed-form", 32), kind(2, "closed-form resit", 32)
    people = [Person(number, time=ON_TIME if number != 4 else None) for number in range(1, 5)]
    olsgrade("deadline", FIRST, *DUE, "--penalty", "1")
    grade({first.path(person): work(is_right=person.number != 1) for person in people[:3]}, out=FIRST)
    olsgrade("roster", FIRST, save("first.csv", first.sheet(people)), "--excuse", "s004")
    olsgrade("export", FIRST, "first.csv")
    before = snapshot(FIRST)

    said = olsgrade("deadline", RESIT, "--due", "2027-08-10 23:59")
    assert said.fields("deadline.due") == {"time": "2027-08-10 23:59:59", "zone": "Europe/Brussels", "penalty": 1}
    people = [Person(number, time=IN_AUGUST if number != 3 else None) for number in range(1, 5)]
    sheet = save("second.csv", second.sheet(people))
    resit({second.path(person): work(is_right=person.number != 2) for person in people if person.time}, sheet)
    assert "next.absent" not in parts(*olsgrade("status").messages)
    olsgrade("export", RESIT)
    zero = "0.001" if kind is Moodle else "0.00"
    assert second.grades(f"{RESIT}/export/second.csv") == {"s001": "3.00", "s002": zero, "s004": "3.00"}
    assert kind is Blackboard or len(feedback(RESIT)) == 3
    assert snapshot(FIRST) == before

    higher = {
        "s001": ("0", "3", "0", "3"),
        "s002": ("3", "0", "3", "3"),
        "s003": ("3", "", "3", ""),
        "s004": ("", "3", "", "3"),
    }
    assert table(key="username") == higher
    assert table("--last", key="username") == higher | {"s002": ("3", "0", "3", "0")}


def test_a_resit_is_marked_by_itself_and_no_mark_is_guessed_meanwhile():
    grade({"s1.ipynb": work(), "s2.ipynb": work()}, out=FIRST)
    resit({"s1.ipynb": short(), "s2.ipynb": work()})
    olsgrade("deadline", RESIT, *DUE, "--penalty", "1", "--late", "s2=1")
    assert table("--last") == {"s1": ("3", "", "3", ""), "s2": ("3", "2.68", "3", "2.68")}
    assert table() == {"s1": ("3", "", "3", ""), "s2": ("3", "2.68", "3", "3")}
    assert olsgrade("term").listed("term.gaps") == [("term.gap", "s1", "closed-form-resit", ("outcome.unmarked",))]
    mark_by_hand(RESIT, "s1", **{WRITTEN[0]: 1, WRITTEN[1]: 0})
    assert table()["s1"] == ("3", "4", "3", "4")
    assert columns(FIRST, "final") == {"s1": ("3",), "s2": ("3",)}


def test_those_who_stay_away_from_a_resit_get_no_zero():
    grade({"s1.ipynb": work(), "s2.ipynb": work()}, out=FIRST)
    resit({"s1.ipynb": work()}, save("list.csv", b"student,name\ns1,Aa\ns2,Bb\n"))
    olsgrade("roster", RESIT, "--zero-absent")
    assert table("--last")["s2"] == ("3", "", "3", "")


def test_the_term_mark_of_each_period_goes_to_its_own_column():
    grade({"s001.ipynb": work(is_right=False), "s002.ipynb": work()}, out=FIRST)
    resit({"s001.ipynb": work()})
    first, second = Canvas(1, "Term", 32), Canvas(2, "Term resit", 32)
    rows = [
        ["Student", "ID", "SIS Login ID", "Section", first.heading, second.heading],
        ["    Points Possible", "", "", "", "32.00", "32.00"],
        ["Aa", "1", "s001", "A", "", ""],
        ["Bb", "2", "s002", "A", "", ""],
    ]
    sheet = save("sheet.csv", as_csv(rows).encode())
    olsgrade("term", "--export", sheet)
    olsgrade("term", "--export", sheet, "--resit")
    assert first.grades("term-sheet.csv") == {"s001": "0.00", "s002": "3.00"}
    assert second.grades("term-resit-sheet.csv") == {"s001": "3.00"}


def handed_back(results):
    """Return the ids of the students whose marks in this folder count as handed back."""
    with opening.reading(Path(results)) as folder:
        return {folder.class_list.owner_ids[submission] for submission in folder.handed_back.points}


def test_the_terms_export_hands_back_only_the_marks_behind_what_it_sends():
    """s001 resits, s003 awaits marking and so has no mark for the term, and singularity has no weight."""
    weightless = "results/singularity"
    grade({"s001.ipynb": work(), "s002.ipynb": work(), "s003.ipynb": short()}, out=FIRST)
    grade({"s001.ipynb": work("singularity")}, "singularity", weightless)
    resit({"s001.ipynb": work()})
    people = [Person(number) for number in (1, 2, 3)]
    options = ("term", "--weight", "singularity=0", "--export")
    first_sheet = save("first.csv", Canvas(1, "Term", 32).sheet(people))

    with opening.locked(Path(FIRST)):
        assert "Another olsgrade" in olsgrade(*options, first_sheet, code=1)
    assert not Path("term-first.csv").exists()
    assert handed_back(FIRST) == set()

    olsgrade(*options, first_sheet)
    assert (handed_back(FIRST), handed_back(RESIT), handed_back(weightless)) == ({"s001", "s002"}, set(), set())
    olsgrade(*options, save("second.csv", Canvas(2, "Term resit", 32).sheet(people)), "--resit")
    assert (handed_back(RESIT), handed_back(weightless)) == ({"s001"}, set())


def test_last_years_resit_is_asked_about():
    grade({"s1.ipynb": work()}, out=FIRST)
    resit({"s1.ipynb": work()})
    assert "first period must count too" in olsgrade("term", RESIT, code=1)
    Path(FIRST).rename("last-year")
    grade({"s1.ipynb": work(is_right=False)}, out=FIRST)
    assert olsgrade("term").items("term.undecided") == ["closed-form-resit"]
    assert "mark_resit" not in read_csv("term.csv")[0]
    assert table("--count", RESIT) == {"s1": ("0", "3", "0", "3")}


def test_a_resit_never_goes_into_the_first_periods_folder():
    said = olsgrade("grade", "closed-form", save("s1.ipynb", work()), "--resit", "--out", FIRST, code=1)
    assert "must end in -resit" in said
    assert not Path(FIRST).exists()


def test_the_next_assignment_does_not_take_over_a_resits_penalty():
    olsgrade("deadline", FIRST, *DUE, "--penalty", "10")
    olsgrade("deadline", RESIT, "--due", "2027-01-20", "--penalty", "100")
    assert olsgrade("deadline", "results/singularity", "--due", "2027-02-01").fields("deadline.due")["penalty"] == 10


def test_an_assignment_whose_own_name_ends_in_resit_is_no_resit(course):
    for part in ("assignments", "autograder", "solutions"):
        copy = shutil.copytree(f"{part}/closed-form", f"{part}/mock-resit")
        for path in Path(copy).glob("closed-form*"):
            path.rename(path.with_name(path.name.replace("closed-form", "mock-resit")))

    def next_command():
        (row,) = [line for line in olsgrade("status").messages if line.fields["name"] == "mock-resit"]
        return row.fields["command"]

    assert next_command() == "olsgrade release mock-resit --zip FILE"
    olsgrade("deadline", "results/last-year", "--assignment", "mock-resit", *DUE, "--penalty", "10")
    assert olsgrade("deadline", "results/mock-resit", *DUE).fields("deadline.due")["penalty"] == 0
    assert next_command() == "olsgrade release mock-resit --zip FILE"
    assert olsgrade("deadline", "results/mock-resit-resit", *DUE).fields("deadline.inherited")["name"] == "mock-resit"
