"""What a question asks, and that its answer is what the printed page gives."""

import ast

import numpy as np
import pytest
from helpers import ROOT, confined

from olsgrade.grading import quiz_prompts
from olsgrade.grading.course import Course
from olsgrade.grading.execution.remote_function import StudentProcess
from olsgrade.grading.suites import suite
from olsgrade.sandbox import wire
from olsgrade.teaching.quiz import code_questions, excerpts, subject_questions
from olsgrade.teaching.quiz.pages import LETTERS, QuizQuestion, in_print

pytestmark = confined
ASSIGNMENTS = Course(ROOT).assignments
MATRICES = [np.array(each, float) for each in ([[1, 2], [3, 1], [2, 2]], [[0, 2], [1, 1], [4, 2]])]


def value_of(datum):
    return np.array(datum.rows, float) if datum.rows else ast.literal_eval(datum.text)


def printed(problem):
    return {each.name: value_of(each) for each in problem.data}


def problems_on(worker, body, about):
    host, inputs = StudentProcess(worker.sandbox), [(wire.pack_argument(each),) for each in MATRICES]
    reading = code_questions.read(host, "gram", f"def gram(X):\n    {body}", inputs)
    host.discard()
    made = (reading and code_questions.problem(reading, about, True, np.random.default_rng(seed)) for seed in range(20))
    return list(filter(None, made))


def test_an_answer_on_code_is_what_the_boxed_part_gives(worker):
    for about in ("value", "shape"):
        found = problems_on(worker, "return (X.T @ X)[::-1] - X.sum(axis=0)", about)
        assert len({each.code[1] for each in found}) > 1
        for each in found:
            value = eval(each.code[1], printed(each))
            if each.options:
                assert each.options[LETTERS.index(each.answer)] == str(value.shape)
                assert len(set(each.options)) == 4
            else:
                assert value[ast.literal_eval(each.text.partition("entry `[")[2].partition("]")[0])] == int(each.answer)


@pytest.mark.parametrize(
    "body",
    [
        "return np.linalg.qr(np.eye(2))[1] + X[:2]",
        "return np.random.default_rng().integers(9) + X",
        "return np.sqrt(2) * 0 + X",
        "return np.ones(len(X))",
        "return X[9]",
        "while True: pass",
        "import os; os._exit(1)",
        "globals()['_rows'].append([np.inf] * 21)",
    ],
)
def test_no_value_is_asked_that_cannot_be_worked_out_by_hand(worker, body):
    assert [each.code[1] for each in problems_on(worker, body, "value")] == []


def test_an_excerpt_has_what_the_function_calls_and_no_comment():
    answers = {
        "gram": "def gram(X):\n    return X.T @ X",
        "fit": 'from numpy.linalg import inv\nunused = 1\ndef fit(X: int):\n    """3"""\n    print(X)  # 4\n'
        "    return inv(gram(X))",
    }
    lines = ["from numpy.linalg import inv", *answers["gram"].split("\n"), "def fit(X):", "    return inv(gram(X))"]
    assert excerpts.excerpt_for("fit", answers).split("\n") == lines
    assert excerpts.excerpt_for("f", {"f": "def f(X):\n" + "    X = X + 1\n" * 40}).endswith("X + 1\n    ...")
    assert excerpts.excerpt_for("f", {"f": "def f(X:"}) == ""


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda each: each.name)
def test_exactly_one_mistake_fits_what_is_printed(assignment):
    suites, quiz = suite.load(assignment), quiz_prompts.load(assignment)
    assert len(quiz.on_the_subject) >= 3 and quiz.on_mistakes
    for prompt in quiz.on_mistakes:
        by_title = {each.mistake.title: each.function for each in suites[prompt.exercise].exercise.mistakes}
        made = [subject_questions.on_a_mistake(prompt, suites, np.random.default_rng(seed)) for seed in range(30)]
        assert {each.answer for each in made} == set("ABCD")
        for each in made:
            *given, result = each.data
            arguments = [np.array(value) if isinstance(value, list) else value for value in map(value_of, given)]
            shown = in_print(value_of(result))
            fits = [in_print(by_title[option](*arguments)) == shown for option in each.options]
            assert fits == [letter == each.answer for letter in "ABCD"]


def by_library(name, X=None, x=None, y=None, b=None, **more):
    lam, t = more.get("λ"), more.get("t")
    grid = np.arange(-60, 61)
    return {
        "slope": lambda: np.polyfit(x, y, 1)[0],
        "determinant": lambda: np.linalg.det(np.vander(x, 2).T @ np.vander(x, 2)),
        "errors_of_a_line": lambda: np.sum((y - np.polyval(b[::-1], x)) ** 2),
        "last_residual": lambda: -sum(more["e"]),
        "rank": lambda: np.linalg.matrix_rank(X),
        "null_vector": lambda: -np.divide(*np.linalg.svd(X).Vh[-1][::2]),
        "equally_good": lambda: np.linalg.lstsq(X[:, :2], X @ b)[0][0],
        "ridge": lambda: np.linalg.solve(X.T @ X + lam, X.T @ y)[0],
        "lasso": lambda: min(grid, key=lambda b: np.sum((y - X[:, 0] * b) ** 2) / 2 + lam * abs(b)),
        "first_step": lambda: (2 * more["rate"] * X.T @ y)[1],
        "shortest_solution": lambda: (np.linalg.pinv(X) @ y)[1],
        "new_row": lambda: (t - np.mean(x)) / np.std(x),
        "inflation": lambda: 1 / (1 - more["SSR"] / (more["SSR"] + more["SSE"])),
        "left_out": lambda: y[0] - np.mean(y[1:]),
        "back_substitution": lambda: np.linalg.solve(more["R"], more["c"])[0],
    }[name]()


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda each: each.name)
def test_an_answer_on_the_subject_is_what_a_library_gives(assignment):
    for prompt in quiz_prompts.load(assignment).on_the_subject:
        for each in (subject_questions.on_the_subject(prompt, np.random.default_rng(seed)) for seed in range(40)):
            if each.options:
                diagnose = suite.load_one(assignment.suites / "test_diagnose.py", assignment.released).exercise
                verdict = diagnose.sound_methods[0].function(**printed(each))
                assert each.options[LETTERS.index(each.answer)] == verdict
            else:
                assert by_library(prompt.name, **printed(each)) == pytest.approx(int(each.answer), abs=1e-9)


@pytest.mark.parametrize(
    ("options", "written", "read"),
    [("", " +3,0", "3"), ("", "−0", "0"), ("", "-", ""), ("", "B", None), ("ab", "b", "B"), ("ab", "C", None)],
)
def test_an_answer_is_read_however_it_is_typed(options, written, read):
    assert QuizQuestion("subject", "", "", "", options=list(options)).read(written) == read
