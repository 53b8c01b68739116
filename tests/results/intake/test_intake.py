import datetime
import zipfile

import pytest
from helpers import CLOSED_FORM, keys, notebook, parts, save, zipped

from olsgrade.common.errors import UserError
from olsgrade.grading import file_listing
from olsgrade.grading.engine import notebook_choice
from olsgrade.grading.notebook import cells
from olsgrade.results.intake import grouping, notebook_files
from olsgrade.results.people import ids

NEW, OLD = notebook(), notebook(gram="old = 1")
CELLS = cells.read(NEW)
BLANK = CLOSED_FORM.handout_path.read_bytes()
OTHER = CLOSED_FORM.course.assignment("remedies").handout_path.read_bytes()
CLUTTER = {"__MACOSX/._a.ipynb": b"", ".ipynb_checkpoints/a-checkpoint.ipynb": OLD, ".DS_Store": b""}
RECEIPT = "Name: Sample One (s_one)\nAssignment: OLS_1\n"

# For each layout: its files, and for each student whether the latest notebook is found.
LAYOUTS = {
    "flat": (
        {"s1.ipynb": NEW, "s1.pdf": b"%PDF", "s2.IPYNB": NEW, "s3.pdf": b"%PDF", "s4.txt": NEW, "roster.csv": b"a"},
        {"s1": True, "s2": True, "s3": False, "s4": True},
    ),
    "folders": (
        {
            "s1/any name (1).ipynb": NEW,
            "s1/other.ipynb": OTHER,
            "s2/lab/b.ipynb": NEW,
            "s2/copy.ipynb": NEW,
            "s3/a.docx": b"PK\3",
        },
        {"s1": True, "s2": True, "s3": False},
    ),
    "nbgrader": (
        {"s1/closed-form/x.ipynb": NEW, "s1/remedies/x.ipynb": b"", "s2/closed-form/x.ipynb": NEW},
        {"s1": True, "s2": True},
    ),
    "work beside the unpacked hand-out": (
        {
            "s1/closed-form/closed-form.ipynb": BLANK,
            "s1/my-work.ipynb": NEW,
            "s2/closed-form/closed-form.ipynb": BLANK,
            "s2/done/closed-form.ipynb": NEW,
            "s2/remedies/remedies.ipynb": b"",
        },
        {"s1": True, "s2": True},
    ),
    "a draft beside what nbgrader collected": (
        {
            "s1/closed-form/x.ipynb": NEW,
            "s1/closed-form/timestamp.txt": b"2027-01-15 10:00:00.5 UTC",
            "s1/draft.ipynb": OLD,
            "s2/closed-form/x.ipynb": NEW,
        },
        {"s1": True, "s2": True},
    ),
    "own zips": ({"s1.zip": zipped({"a/b.ipynb": NEW, **CLUTTER}), "s2.zip": b"broken"}, {"s1": True, "s2": False}),
    "like Canvas": (
        {"hw_2026_001_a.ipynb": NEW, "hw_2026_001_b.ipynb": NEW},
        {"hw_2026_001_a": True, "hw_2026_001_b": True},
    ),
    "Canvas": (
        {
            "one_LATE_41_8801_ols-1.ipynb": NEW,
            "two_42_8802_a.zip": zipped({"a.ipynb": NEW}),
            "two_42_8803_a.pdf": b"%PDF",
            "ü_x_43_text.html": b"<p>",
            "anon_aB3_8804_a.ipynb": NEW,
        },
        {"41": True, "42": True, "43": False, "aB3": True},
    ),
    "Canvas quiz": (
        {"s_one41_question_7_8801_a.ipynb": NEW, "s_two42_question_7_8802_a.ipynb": NEW},
        {"41": True, "42": True},
    ),
    "Gradescope": (
        {
            "submission_metadata.yml": b"submission_91:\n  :submitters:\n  - :sid: 007\n  :created_at: 2027-01-01 Z\n",
            "submission_91/a.ipynb": NEW,
            "submission_92/a.ipynb": NEW,
        },
        {"007": True, "submission_92": True},
    ),
    "a download beside a later attempt": (
        {
            "all.zip": zipped({f"a_s{n}_attempt_2027-01-10-15-30-10_a.ipynb": (NEW, OLD)[n] for n in (0, 1)}),
            "a_s1_attempt_2027-01-10-20-30-10_a.ipynb": NEW,
            "picture.png": b"",
        },
        {"s0": True, "s1": True},
    ),
    "a browser's endings": (
        {"s1.ipynb": NEW, "s1.ipynb.json": NEW, "s2.ipynb.txt": NEW, "s.3.ipynb.json": NEW},
        {"s1": True, "s2": True, "s.3": True},
    ),
    "Moodle": (
        {
            "Same Name_71_assignsubmission_file/a.ipynb": NEW,
            "Same Name_72_assignsubmission_file_/a.ipynb": NEW,
            "S 3_73_assignsubmission_file_a.ipynb": NEW,
            "S 4_74_assignsubmission_onlinetext/t.html": b"<p>",
        },
        {"71": True, "72": True, "73": True, "74": False},
    ),
    "Brightspace": (
        {
            "index.html": b"<p>",
            "51-9 - S One - Sep 4, 2026 926 PM/a.ipynb": OLD,
            "51-9 - S One - Sep 4, 2026 1026 PM/a.ipynb": NEW,
            "52-9 - S - Two - 30 September 2026 9:26 AM/a.ipynb": OLD,
            "52-9 - S - Two - 1 October 2026 926 AM - a.ipynb": NEW,
            "53-9 - S Three - 4 mei 2026 926/a.ipynb": OLD,
            "53-9 - S Three - 5 mei 2026 926/a.ipynb": NEW,
            "54-9 - S Four - 04-05-2026 926/a.ipynb": OLD,
            "54-9 - S Four - 05-05-2026 926/a.ipynb": NEW,
        },
        {"51": True, "52": True, "53": True, "54": False},
    ),
    "Blackboard": (
        {
            "OLS_1_s_one_attempt_2026-09-04-21-26-03.txt": RECEIPT.encode(),
            "OLS_1_s_one_attempt_2026-09-04-21-26-03_a.ipynb": OLD,
            "OLS_1_s_one_attempt_2026-09-05-01-00-00_b.ipynb": NEW,
            "OLS_1_s_two_attempt_2026-09-04-21-26-03_a.ipynb": NEW,
            "OLS_1_s3_attempt_2026-09-04-21-26-03.txt": b"Name: Sample Three (s3)\n",
        },
        {"s_one": True, "s_two": True, "s3": False},
    ),
    **{
        f"Blackboard, with {word}": (
            {
                f"OLS_1_s_one_{word}_2026-09-04-21-26-03.txt": b"Naam: Sample One (s_one)\n",
                f"OLS_1_s_one_{word}_2026-09-04-21-26-03_a.ipynb": OLD,
                f"OLS_1_s_one_{word}_2026-09-05-01-00-00_my_work.ipynb": NEW,
                f"OLS_1_s2_{word}_2026-09-04-21-26-03_a.ipynb": NEW,
            },
            {"s_one": True, "s2": True},
        )
        for word in ("poging", "Versuch", "försök")
    },
}


def choices(*paths):
    """By student, the latest bundle and the notebook that is picked from it."""
    with grouping.collect(CLOSED_FORM, paths) as found:
        in_order = sorted(found.incoming_submissions, key=lambda each: str(each.origin.submitted))
        return {
            each.origin.student: (
                each,
                notebook_choice.choose(CLOSED_FORM, notebook_files.read(each.entries), bool(each.origin.lms)),
            )
            for each in in_order
        }


@pytest.mark.parametrize("form", ["folder", "zip", "zipped folder"])
@pytest.mark.parametrize(("members", "students"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(tmp_path, form, members, students):
    members = members | CLUTTER
    for name, data in members.items():
        save(tmp_path / "folder" / name, data)
    save(tmp_path / "zip.zip", zipped(members))
    save(tmp_path / "zipped folder.zip", zipped({f"class/{name}": data for name, data in members.items()}))
    found = choices(tmp_path / (form if form == "folder" else f"{form}.zip"))
    assert {student: choice.cells == CELLS for student, (_, choice) in found.items()} == students
    assert {student: not choice.flags for student, (_, choice) in found.items()} == students


def test_times_and_markers(tmp_path):
    save(tmp_path / "a/s1/closed-form/timestamp.txt", b"2027-01-15 10:00:00.5 UTC")
    save(tmp_path / "b/one_LATE_41_8801_ols.ipynb", NEW)
    save(tmp_path / "c/51-9 - S One - Sep 4, 2026 926 PM/a.ipynb", NEW)
    save(tmp_path / "d/hw_s2_poging_2026-09-04-21-26-03_a.ipynb", NEW)
    found = {student: each.origin for student, (each, _) in choices(*tmp_path.iterdir()).items()}
    assert found["s1"].submitted == datetime.datetime(2027, 1, 15, 10, 0, 0, 500_000, datetime.UTC)
    assert (found["41"].submitted, found["41"].late) == (None, True)
    assert found["51"].submitted == datetime.datetime(2026, 9, 4, 21, 26)
    assert found["s2"].submitted == datetime.datetime(2026, 9, 4, 21, 26, 3)


@pytest.mark.parametrize("given", ["", "s1", "s1/closed-form", "s1/closed-form/*"])
def test_nbgraders_time_is_read_whichever_folder_is_given(tmp_path, given):
    save(tmp_path / "s1/closed-form/mine.ipynb", NEW)
    save(tmp_path / "s1/closed-form/timestamp.txt", b"2027-01-15 10:00:00 UTC")
    submission, choice = choices(*(tmp_path.glob(given) if given else [tmp_path]))["s1"]
    assert submission.origin.submitted == datetime.datetime(2027, 1, 15, 10, tzinfo=datetime.UTC)
    assert (choice.cells, choice.flags, submission.flags) == (CELLS, [], [])


@pytest.mark.parametrize("name", ["closed-form.ipynb", "hw.ipynb", "closed-form/closed-form.ipynb"])
def test_students_own_folders_named_one_by_one(tmp_path, name):
    paths = [save(tmp_path / student / name, NEW) for student in ("s1", "s2")]
    assert set(choices(*paths)) == set(choices(tmp_path / "s1", tmp_path / "s2")) == {"s1", "s2"}


@pytest.mark.parametrize(
    "members", [["hw.ipynb"], ["ols/Copy of closed-form (1).ipynb"], ["closed-form.ipynb", "plot.png"]]
)
def test_one_students_own_zip(tmp_path, members):
    assert set(choices(save(tmp_path / "s1.zip", zipped(dict.fromkeys(members, NEW))))) == {"s1"}


@pytest.mark.parametrize(
    ("members", "students"),
    [
        (["s1.ipynb"], {"s1"}),
        (["hw.ipynb", "s2.pdf"], {"hw", "s2"}),
        (["closed-form/s1/hw.ipynb", "closed-form/s2/hw.ipynb", "roster.csv"], {"s1", "s2"}),
        (["V00123456.ipynb"], {"V00123456"}),
        (["s1/anything.ipynb"], {"s1"}),
        (["hwang.ipynb"], {"hwang"}),
        (["submissions/one_41_8801_a.ipynb", "grades.csv"], {"41"}),
        (["team_2_4101_8801_a.ipynb", "two_42_8801_a.ipynb"], {"4101", "42"}),
        (["s1/closed-form/a.ipynb", "s2/remedies/a.ipynb", "s2/remedies/timestamp.txt"], {"s1"}),
    ],
)
def test_ids(tmp_path, members, students):
    for name in members:
        save(tmp_path / name, NEW if name.endswith(".ipynb") else b"")
    assert set(choices(tmp_path)) == students


@pytest.mark.parametrize("other", ["my-work.ipynb", "done/closed-form.ipynb"])
def test_one_students_folder_is_searched_beside_the_assignments_subfolder(tmp_path, other):
    save(tmp_path / "closed-form/closed-form.ipynb", BLANK)
    save(tmp_path / "remedies/remedies.ipynb", b"")
    save(tmp_path / other, NEW)
    with grouping.collect(CLOSED_FORM, [tmp_path], student="s1") as found:
        (submission,) = found.incoming_submissions
        choice = notebook_choice.choose(CLOSED_FORM, notebook_files.read(submission.entries), one_student=True)
    assert (choice.cells, choice.flags) == (CELLS, [])


def test_a_section_is_not_silently_one_student(tmp_path):
    for name in ("A/s1", "A/s2", "B/s3"):
        save(tmp_path / f"{name}.ipynb", NEW)
    assert keys(choices(tmp_path)["A"][1].flags) == ["doubt.section"]


def test_several_candidates_and_empty_folders_are_flagged(tmp_path):
    save(tmp_path / "s1/a.ipynb", NEW)
    save(tmp_path / "s1/b.ipynb", OLD)
    save(tmp_path / "s2/a.ipynb", NEW)
    save(tmp_path / "s2/closed-form.ipynb", BLANK)
    (tmp_path / "s3").mkdir()
    found = {student: choice for student, (_, choice) in choices(tmp_path).items()}
    assert keys(found["s1"].flags) == ["doubt.several-notebooks"]
    assert (found["s2"].cells, found["s2"].flags) == (CELLS, [])
    assert "file.none" in parts(found["s3"].flags)


def test_links_are_not_followed(tmp_path):
    (tmp_path / "s1.ipynb").symlink_to(CLOSED_FORM.solution_path)
    (tmp_path / "s2").symlink_to(CLOSED_FORM.solution_path.parent)
    link = zipfile.ZipInfo("a.ipynb")
    link.external_attr = 0o120777 << 16
    save(tmp_path / "s3.zip", zipped({link: str(CLOSED_FORM.solution_path)}))
    found = choices(tmp_path)
    assert [("file.link" in parts(choice.flags), choice.name) for _, choice in found.values()] == [(True, "")] * 3


@pytest.mark.parametrize("student", ["../../x", "..", "/etc/x", "a\\b", "", "x" * 300, "a%2Fb", ".hidden"])
def test_an_id_stays_one_file_name(tmp_path, student):
    assert save(tmp_path / ids.key(student), b"").resolve().parent == tmp_path
    assert ids.key(student) != ids.key("a/b")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"a.ipynb": bytes(33 << 20)}), "file.large"),
        (lambda: zipped({str(i): bytes(30 << 20) for i in range(9)}), "file.large-archive"),
        (lambda: zipped({str(i): b"" for i in range(5001)}), "file.many-entries"),
        (lambda: zipped({f"{i:0900}": b"" for i in range(3000)}), "file.many-entries"),
        (lambda: zipped({"a.zip": zipped({"a.ipynb": NEW})}), "file.archive"),
    ],
)
def test_limits_on_a_students_zip(tmp_path, make, cause):
    save(tmp_path / "s1.zip", make())
    assert cause in parts(choices(tmp_path)["s1"][1].flags)


def test_limit_on_the_class_zip(tmp_path, monkeypatch):
    monkeypatch.setattr(file_listing, "CLASS_ZIP", file_listing.Limit(100, 1 << 20))
    with pytest.raises(UserError, match="unpacks to more than 1 MB"):
        choices(save(tmp_path / "class.zip", zipped({"a.ipynb": bytes(2 << 20)})))
