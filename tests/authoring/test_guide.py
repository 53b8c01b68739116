"""The manual for authors, followed to the letter."""

import contextlib
import io
import json
import re
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from editing import BLOCK, answered, edit, edit_cells, follow
from helpers import ROOT, SCRIPTS, confined, index, keys, olsgrade, result, rows, save

from olsgrade.grading.course import Course
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.sandbox.confinement import isolation

FULL = {"sigmoid": 2, "loss_and_gradient": 3, "fit_logistic": 3, "Classifier": 2}
FULL |= {"pass_rate": 1, "boundary": 1, "mean_hours": 1, "perpendicular": 1}
SIGMOID = "def sigmoid(z):\n    {}\n    return 1 / (1 + np.exp(-z))".format
LOSS = """def loss_and_gradient(X, y, b):
    p = sigmoid(X @ b)
    loss, gradient = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)), X.T @ (p - y) / len(y)
    return {}""".format
FIT = """def fit_logistic(X, y, rate, steps):
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        b = b - rate * loss_and_gradient(X, y, b)[1]
    loss = loss_and_gradient(X, y, b)[0]
    return {}""".format
PERPENDICULAR = "def perpendicular(X):\n    return {}".format
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture(scope="module")
def logistic(tmp_path_factory):
    root = tmp_path_factory.mktemp("author") / "my-course"
    olsgrade("init", root)
    with contextlib.chdir(root):
        for page in ("authors.md", "exercises.md"):
            follow(page, Course(root))
        olsgrade("release", "logistic")
    return Course(root).assignment("logistic")


@pytest.fixture(scope="module")
def grade(logistic):
    with contextlib.closing(Worker(WorkerSetup(logistic, isolation.for_our_own()))) as worker:
        worker.draw_cases("0")

        def findings(*beside, **answers):
            return worker.grade(GradingTask([SubmittedFile("s1.ipynb", answered(logistic, **answers)), *beside]))

        yield findings


def losses(findings):
    assert not findings.all_flags
    assert "note.no-feedback" not in keys(findings.notes)
    return {each.name for each in findings.exercises if each.score != FULL[each.name]}


def run_pytest(logistic, *args):
    command = [SCRIPTS / "pytest", "-q", "-p", "no:cacheprovider", "--hypothesis-seed=0", *map(str, args)]
    return subprocess.run(command, cwd=logistic.course.root, capture_output=True, text=True).stdout


def test_the_assignment_is_short_and_not_shipped():
    blocks = BLOCK.findall((ROOT / "docs/authors.md").read_text("utf-8"))
    assert 0 < sum(body.count("\n") for kind, _, body in blocks if kind == "file") < 150
    assert "logistic" not in Course(ROOT).names


def test_it_validates_with_notes_and_mutants(logistic, monkeypatch):
    monkeypatch.chdir(logistic.course.root)
    said = olsgrade("validate", "logistic", "--seeds", "1")
    assert "too few questions for a quiz" in said and "add 4 to" in said
    assert logistic.handout.exercises == FULL
    assert "NOTE logistic: sigmoid: it is not yet proved" in said
    assert "line 5: b = b - [rate → abs(rate)] *" in said


def test_the_zip_has_this_assignment_alone(logistic, tmp_path, monkeypatch):
    monkeypatch.chdir(logistic.course.root)
    olsgrade("release", "logistic", "--zip", tmp_path / "week.zip")
    with zipfile.ZipFile(tmp_path / "week.zip") as archive:
        names = [name.removeprefix("assignments/") for name in archive.namelist()]
        guide = archive.read("assignments/README.md").decode()
    assert names == ["README.md", "logistic/logistic.ipynb", "logistic/exams.csv", "logistic/logistic-selfchecks.py"]
    assert "(logistic/logistic.ipynb) | logistic | 14 |" in guide
    assert not re.search("closed-form|singularity|remedies", guide)


def test_an_exercise_with_many_right_answers_takes_another_one(grade):
    assert not losses(grade(perpendicular=PERPENDICULAR("np.linalg.svd(X).Vh[-1]")))
    assert not losses(grade(perpendicular=PERPENDICULAR("-np.linalg.svd(X).Vh[-1]")))


def test_a_list_will_do_for_a_tuple(grade):
    assert not losses(grade(loss_and_gradient=LOSS("[float(loss), gradient]")))


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("sigmoid", "def sigmoid(z):\n    return 1 / (1 + np.exp(z))", "z = np.array(["),
        ("sigmoid", "def sigmoid(z):\n    return np.exp(z) / (1 + np.exp(z))", "FAILED"),  # only the example shows it
        ("loss_and_gradient", LOSS("loss * len(y), gradient * len(y)"), "Both results are sums"),
        ("loss_and_gradient", LOSS("gradient, loss"), "Item [0]"),
        ("fit_logistic", FIT("{'b': b, 'cost': loss}"), "exactly the keys 'b', 'loss'"),
        ("fit_logistic", FIT("{'b': -b, 'loss': loss}"), "Look at `-b`"),
        ("perpendicular", PERPENDICULAR("X[0] / np.linalg.norm(X)"), "It is not at right angles to the row."),
    ],
)
def test_a_wrong_answer_costs_once_and_is_explained(grade, name, answer, words):
    findings = grade(**{name: answer})
    assert losses(findings) == {name}
    assert words in feedback(result(findings, name))


def test_another_wrong_tuple_is_not_taken_for_the_listed_mistake(grade):
    findings = grade(loss_and_gradient=LOSS("loss * len(y), gradient * len(y) ** 2"))
    assert "sums" not in feedback(result(findings, "loss_and_gradient"))


def model(logistic, fit, predict):
    blank = logistic.handout.by_tag["Classifier"].source
    return blank.replace("raise NotImplementedError()", fit, 1).replace("raise NotImplementedError()", predict)


def test_the_example_is_the_call_that_the_check_made(grade, logistic):
    call = result(grade(Classifier=model(logistic, "return self", "return X[:, 0] / 2")), "Classifier").example.call
    assert re.fullmatch(r"steps = .*X_new = .*\nClassifier\(steps\).fit\(X, y\).predict\(X_new\)", call, re.S)


@pytest.mark.parametrize(
    ("fit", "score", "words"),
    [
        ("self.b = fit_logistic(X, y, 0.5, self.steps)['b']", 1.5, "End it with `return self`"),
        ("self.b = fit_logistic(X, y, 0.5, self.steps + 1)['b']; return self", 1.2, "in place of `steps`"),
        ("self.b = -fit_logistic(X, y, 0.5, self.steps)['b']; return self", 1, "Look at"),
    ],
)
def test_a_class_is_diagnosed_as_a_function_is(grade, logistic, fit, score, words):
    found = result(grade(Classifier=model(logistic, fit, "return sigmoid(X @ self.b)")), "Classifier")
    assert (found.score, words in feedback(found)) == (score, True)


@pytest.mark.parametrize(
    ("answer", "score", "words"),
    [
        ("pass_rate = 0.1\npass_rate = np.array([RIGHT + 0.004])\nraise NotImplementedError()", 1, "right"),
        ("pass_rate = RIGHT\npass_rate = 0.125", 0, "This is not the right answer"),
        ("pass_rate = 100 * RIGHT", 0, "This is a percentage"),
        ("pass_rate = 0,42", None, "cannot read as one number"),
        ("pass_rate = float('nan')", 0, "not the right answer"),
        ("rate = RIGHT", 0, "does not set `pass_rate`"),
        ("boundary = '(B)'", 1, "right"),
        ("boundary = 'a'", 0, "the shape of the probability"),
        ("boundary = 'c'", 0, "not the right answer"),
        ("boundary = b", None, "one of 'a', 'b', 'c'"),
        ("boundary = ['a', 'b', 'c']", None, "cannot read"),
    ],
)
def test_a_number_or_a_choice(grade, answer, score, words):
    name = "boundary" if "boundary" in answer else "pass_rate"
    found = result(grade(**{name: answer.replace("RIGHT", "0.5")}), name)
    assert (found.score, words in feedback(found), found.example) == (score, True, None)
    assert "0.5" not in feedback(found)


@pytest.mark.parametrize(
    ("body", "score", "words"),
    [
        ("exams.pivot_table('hours', 'result', dropna=False)['hours'].rename('x')", 1, "right"),
        ("exams.groupby('result').mean()", 0, "should be a pandas Series"),
        ("exams.groupby('result')['hours'].mean().to_numpy()", 0.5, "should be a pandas Series"),
        ("exams.fillna(0).groupby('result')['hours'].mean()", 0.5, "import pandas as pd\nexams = pd.DataFrame({"),
        ("(exams.pop('hours')).groupby(exams['result']).mean()", 0.75, "changes its argument `exams`"),
    ],
)
def test_a_table_crosses_the_sandbox(grade, body, score, words):
    findings = grade(mean_hours=f"def mean_hours(exams):\n    return {body}")
    found = result(findings, "mean_hours")
    assert not findings.notes
    assert found.score == score
    assert words in feedback(found)


@confined
@pytest.mark.parametrize(
    "spoil",
    [
        "import os; os.remove('exams.csv'); open('exams.csv', 'w').write('hours,passed\\n1,1\\n2,1')",
        "import os; os.remove('exams.csv'); os.mkdir('exams.csv')",
        "import os; os.makedirs('elsewhere', exist_ok=True); os.chdir('elsewhere')",
    ],
)
def test_one_exercise_cannot_spoil_the_data_for_the_next(grade, spoil):
    assert "pass_rate" not in losses(grade(sigmoid=SIGMOID(spoil)))


@confined
def test_data_are_read_only(grade, logistic):
    original = logistic.handout_path.with_name("exams.csv")
    for path in ("exams.csv", str(original)):
        findings = grade(sigmoid=SIGMOID(f"open({path!r}, 'a').write('9,9')"))
        assert "PermissionError" in feedback(result(findings, "sigmoid"))
    assert original.read_bytes() == logistic.solution_path.with_name("exams.csv").read_bytes()


def test_a_students_copy_of_the_data_is_ignored(logistic, tmp_path, monkeypatch):
    monkeypatch.chdir(logistic.course.root)
    save(tmp_path / "class/s1/logistic.ipynb", answered(logistic))
    save(tmp_path / "class/s1/exams.csv", b"hours,passed\n1,1\n2,1\n")
    olsgrade("grade", "logistic", tmp_path / "class", "--out", tmp_path / "out", "--jobs", "1")
    assert {name: (row["status"], row["score"]) for name, row in rows(tmp_path / "out").items()} == {"s1": ("ok", "14")}


def test_our_module_goes_before_a_students_copy(grade, logistic, monkeypatch):
    monkeypatch.setitem(logistic.data_files, "given.py", b"ONE = 1")
    answer = "from given import ONE\n\ndef sigmoid(z):\n    return ONE / (1 + np.exp(-z))"
    assert not losses(grade(SubmittedFile("given.py", b"ONE = 2"), sigmoid=answer))


def test_a_live_search_finds_what_the_saved_cases_miss(logistic, tmp_path):
    rare = SIGMOID("if len(z) == 1 and z[0] == 0:\n        return z")
    suspect = save(tmp_path / "suspect.ipynb", answered(logistic, sigmoid=rare))
    said = run_pytest(logistic, "autograder/logistic", "--live", "--live-cases=20", "--submission", suspect)
    assert "z = np.array([0.0])\nsigmoid(z)" in said
    assert "test_sigmoid.py::test_values" in said


def git(*args):
    return subprocess.run(["git", *args], check=True, capture_output=True, text=True).stdout


@needs_git
def test_git_takes_in_fixes_and_tracks_data_but_no_marks(course, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "author")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "author@example.org")
    *_, start, upgrade = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/lessons.md").read_text("utf-8"), re.DOTALL)
    fixed = course.root / "autograder/closed-form/test_gram.py"
    edit(fixed, "Tall, square", "Tall, sqaure")
    subprocess.run(["bash", "-ec", start], check=True, capture_output=True)
    data = {"solutions/remedies/a.csv", "assignments/remedies/data/a.csv"}
    for name in [*data, "marks.csv", "solutions/marks.csv", "results/remedies/grades.csv"]:
        save(course.root / name, b"1")
    git("add", "-A")
    git("commit", "-m", "Add data")
    monkeypatch.setenv("GIT_MERGE_AUTOEDIT", "no")
    subprocess.run(["bash", "-ec", upgrade.replace("olsgrade init", f"'{SCRIPTS}/olsgrade' init")], check=True)
    assert "Tall, square" in fixed.read_text("utf-8")
    assert set(git("ls-files", "*.csv").split()) == data
    assert (course.root / "results/remedies/grades.csv").exists()


@needs_git
@confined
def test_a_copy_from_the_last_release_that_followed_its_guide(tmp_path, monkeypatch):
    packed = subprocess.run(["git", "archive", "bbdb38a"], cwd=ROOT, capture_output=True).stdout
    if not packed:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            save(tmp_path / "old" / member.name, archive.extractfile(member).read())
    Course(tmp_path / "old").copy_to(tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    old = Course(tmp_path / "course").assignment("closed-form")
    save("class/s1.ipynb", answered(old))
    olsgrade("grade", "closed-form", "class", "--jobs", "1")

    guide = (tmp_path / "old/docs/authors.md").read_text("utf-8")
    task, answer, check, entry, test = re.findall(r"```(?:python|markdown)\n(.*?)```", guide, re.DOTALL)

    def new(kind, tag, source, **role):
        role = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": tag} | role
        code = {"outputs": [], "execution_count": None, "metadata": {"nbgrader": role}} if kind == "code" else {}
        return {"cell_type": kind, "id": tag, "source": source, "metadata": {}} | code

    def insert(cells):
        position = index(cells, "recap")
        cells[position:position] = [
            new("markdown", "task_fit_qr", task),
            new("code", "fit_qr", answer, solution=True),
            new("code", "check_fit_qr", check, grade=True, locked=True, points=2),
        ]

    edit_cells(old, insert)
    save(old.suites_folder / "catalogue/fit_qr.py", entry.encode())
    save(old.suites_folder / "test_fit_qr.py", test.encode())
    olsgrade("release")
    assert re.search(r"fit_qr +2 +\d+ +4/4 +6/6", olsgrade("validate", "closed-form", "--seeds", "1"))
    assert "**34**" in "".join(json.loads(old.handout_path.read_bytes())["cells"][0]["source"])

    save("class/s2.ipynb", answered(Course(tmp_path / "course").assignment("closed-form")))
    olsgrade("grade", "closed-form", "class", "--jobs", "1")
    table = rows(old.results)
    assert [(row["fit_qr"], row["score"], row["max_score"]) for row in table.values()] == [
        ("0", "28", "34"),
        ("2", "30", "34"),
    ]
