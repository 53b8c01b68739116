import csv
import shutil

import pytest
from helpers import CLOSED_FORM, WRITTEN, confined, in_the_formgrader, notebook, olsgrade, rows, save
from nbgrader.api import Gradebook
from nbgrader_command import nbgrader

pytestmark = confined
WRONG = notebook(moment_vector="def moment_vector(X, y):\n    return (X.T @ y)[:, None]")


def exported(root):
    with (root / "grades.csv").open(encoding="utf-8") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def test_the_round_trip(course, tmp_path):
    root, home = course.root, tmp_path / "student"
    released = course.assignment("closed-form").handout_path.read_bytes()
    save(
        home / "nbgrader_config.py",
        f"c.CourseDirectory.course_id = 'ols'\nc.Exchange.root = {str(root / 'exchange')!r}".encode(),
    )
    nbgrader("generate_assignment", "closed-form", "--force", cwd=root)
    nbgrader("release_assignment", "closed-form", cwd=root)
    nbgrader("fetch_assignment", "closed-form", cwd=home)
    assert (home / "closed-form/closed-form.ipynb").read_bytes() == released
    self_checks = CLOSED_FORM.self_checks_in("en")
    assert (home / "closed-form" / self_checks.name).read_bytes() == self_checks.read_bytes()
    save(home / "closed-form/closed-form.ipynb", b"\xef\xbb\xbf" + WRONG)
    nbgrader("submit", "closed-form", cwd=home)
    nbgrader("collect", "closed-form", cwd=root)
    nbgrader("autograde", "closed-form", cwd=root)
    (student,) = (path.name for path in (root / "submitted").iterdir())
    with Gradebook(f"sqlite:///{root}/results/gradebook.db") as book:
        automatic = float(rows(root / "results/closed-form")[student]["score"])
        assert 25 <= book.find_submission("closed-form", student).score == automatic < 28

    nbgrader("export", cwd=root)
    assert exported(root)[student]["score"] == ""
    nbgrader("generate_feedback", "closed-form", cwd=root)
    assert "awaits marking" in (root / "feedback" / student / "closed-form/closed-form.html").read_text("utf-8")

    olsgrade("deadline", "results/closed-form", "--due", "2020-01-01", "--zone", "UTC", "--penalty", "0.001")
    in_the_formgrader(root / "results", student, **dict.fromkeys(WRITTEN, 2))
    nbgrader("export", cwd=root)
    final = rows(root / "results/closed-form")[student]["final"]
    assert 0 < float(exported(root)[student]["score"]) == float(final) < automatic + 4
    shutil.rmtree(root / "results/autograded")  # feedback must also work from what `olsgrade grade` writes
    assert "Graded 0; 1 unchanged" in olsgrade("grade", "closed-form", "submitted")

    nbgrader("generate_feedback", "closed-form", "--force", cwd=root)
    nbgrader("release_feedback", "closed-form", cwd=root)
    nbgrader("fetch_feedback", "closed-form", cwd=home)
    page = next(home.glob("closed-form/feedback/*/closed-form.html")).read_text("utf-8")
    assert f"{float(final)} / 32.0" in page
    assert "axis of length 1" in page
    assert "of the points, because" in page
    assert "assert_agrees" not in page


@pytest.mark.parametrize("damage", ["raise RuntimeError", "c.Autograde.exporter_class = 'olsgrade.gone.Grader'"])
def test_if_our_step_does_not_load_nobody_gets_marks(course, damage):
    save(course.root / "submitted/s1/closed-form/closed-form.ipynb", notebook())
    nbgrader("generate_assignment", "closed-form", "--force", cwd=course.root)
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(damage)
    nbgrader("autograde", "closed-form", cwd=course.root, check=False)
    assert not list(course.root.glob("**/autograded/*"))
