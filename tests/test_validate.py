import json
import re
import zipfile

import pytest
from helpers import ROOT, confined, index, notebook, olsgrade, rows, save

from olsgrade.authoring import release, validate

SOLUTION, RELEASED = "solutions/closed-form/closed-form.ipynb", "assignments/closed-form/closed-form.ipynb"


def edit(course, name, old, new):
    path = course.root / name
    text, count = re.subn(old, new, path.read_text("utf-8"), count=1, flags=re.DOTALL)
    assert count
    path.write_text(text, "utf-8")


def problems(*names):
    return olsgrade("validate", *(names or ["closed-form"]), "--seeds", "1", code=1)


def test_a_broken_solution(course):
    edit(course, SOLUTION, "return X.T @ X", "return X @ X.T")
    said = problems()
    assert "the solution of gram earns 0" in said
    assert "does not run from top to bottom. Cell check_gram" in said


def test_a_removed_check(course):
    edit(course, "autograder/closed-form/test_sse.py", "def test_scales", "def _scales")
    assert "sse is worth 3 points in the notebook and 2 in the suite" in problems()


def test_weakened_suites_and_a_wrong_sound_method(course):
    entry = "autograder/closed-form/catalogue/{}.py".format
    edit(
        course,
        entry("gram_inverse"),
        r"eps\(kappa\*\*2\) \* norm\(inverse\)",
        "eps(kappa**2) * norm(inverse) * 1e9 / kappa**2 / 30",
    )
    edit(course, "autograder/closed-form/test_inverse_2x2.py", r", matrices.spread\(1e4.*?1e6\],?", "],")
    edit(
        course,
        entry("sse"),
        r"return np.linalg.norm\(X @ b - y\) \*\* 2",
        "return np.linalg.norm(X @ b - y) ** 2 + (len(X) % 5 == 4)",
    )
    edit(course, entry("gram"), r"Exercise\(", 'Exercise(barred=("cov",), ')
    said = problems()
    assert "gram_inverse: the mistake single_precision earns full marks" in said
    assert "the mistake small_determinant_is_singular earns full marks" in said
    assert re.search(r"sse: \d+ cases were redrawn, as the sound method squared_norm fails", said)
    assert "does not say that `cov` is barred" in said


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Fifty receipts", "Sixty receipts", "is out of date"),
        ("# YOUR CODE HERE", "### BEGIN SOLUTION", "holds a solution"),
        (' "YOUR ANSWER HERE"', '"The fit minimises"', "part of the model answer"),
        (r'"outputs": \[\]', '"outputs": [{}]', "holds outputs"),
    ],
)
def test_a_bad_release(course, old, new, words):
    edit(course, RELEASED, old, new)
    assert words in " ".join(validate.release_problems(course.assignment("closed-form")))


def test_a_lesson_cell_that_does_not_wait(course):
    edit(course, RELEASED, r'wait_for\(\\"design_matrix\\"\)', "")
    (problem,) = validate.blank_problems(course.assignment("closed-form"))
    assert "does not run to the end. Cell coffee_design: NotImplementedError" in problem


def test_a_stale_copy_of_the_self_checks(course):
    edit(course, SOLUTION, "MAX_SECONDS = 20", "MAX_SECONDS = 30")
    assignment = course.assignment("closed-form")
    save(assignment.released, release.generate(assignment))
    assert "is out of date" in " ".join(validate.release_problems(assignment))


def test_students_get_the_assignments_alone(course):
    save(course.root / "assignments/closed-form/answers.py", b"")
    assert "answers.py is not part of the release" in validate.strays(course)[0]
    olsgrade("release", "--zip", "handout.zip")
    with zipfile.ZipFile("handout.zip") as archive:
        assert archive.namelist() == [
            "assignments/README.md",
            *(f"assignments/{name}/{name}.ipynb" for name in course.names),
        ]
        assert archive.read(RELEASED) == (ROOT / RELEASED).read_bytes()


def test_init_overwrites_nothing(course):
    assert "is not empty" in olsgrade("init", course.root, code=1)


@confined
def test_the_guide_to_adding_an_exercise_works_after_grading_has_begun(course):
    blocks = re.findall(r"```(?:python|markdown)\n(.*?)```", (ROOT / "docs/authors.md").read_text("utf-8"), re.DOTALL)
    task, answer, check, entry, test = blocks
    save(course.root / "class/s1.ipynb", notebook())
    olsgrade("grade", "closed-form", "class")

    def new(kind, tag, source, **role):
        role = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": tag} | role
        code = {"outputs": [], "execution_count": None, "metadata": {"nbgrader": role}} if kind == "code" else {}
        return {"cell_type": kind, "id": tag, "source": source, "metadata": {}} | code

    content = json.loads((course.root / SOLUTION).read_bytes())
    position = index(content["cells"], "recap")
    content["cells"][position:position] = [
        new("markdown", "task_fit_qr", task),
        new("code", "fit_qr", answer, solution=True),
        new("code", "check_fit_qr", check, grade=True, locked=True, points=2),
    ]
    save(course.root / SOLUTION, json.dumps(content).encode())
    save(course.root / "autograder/closed-form/catalogue/fit_qr.py", entry.encode())
    save(course.root / "autograder/closed-form/test_fit_qr.py", test.encode())
    olsgrade("release")
    assert re.search(r"fit_qr +2 +\d+ +4/4 +6/6", olsgrade("validate", "closed-form", "--seeds", "1"))

    for student, body in (("s2", answer), ("s3", "def fit_qr(X, y):\n    return np.linalg.solve(X.T @ X, X.T @ y)")):
        save(
            course.root / f"class/{student}.ipynb",
            notebook(lambda cells, body=body: cells.append(new("code", "fit_qr", body))),
        )
    olsgrade("grade", "closed-form", "class")
    table = rows(course.root / "results/closed-form")
    assert [(row["fit_qr"], row["max_score"]) for row in table.values()] == [("0", "34"), ("2", "34"), ("1", "34")]
