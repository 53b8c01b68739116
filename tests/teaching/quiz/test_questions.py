"""What a question asks, and that its answer is what the printed page gives."""

import ast
import re
import textwrap

import numpy as np
import pytest
from helpers import CLOSED_FORM, ROOT, confined

from olsgrade.common.errors import UserError
from olsgrade.grading import quiz_prompts
from olsgrade.grading.course import Course
from olsgrade.grading.notebook.answers import Answers
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.program import Extent
from olsgrade.grading.suites import suite
from olsgrade.teaching.quiz import subject_questions
from olsgrade.teaching.quiz.page_maker import PageMaker
from olsgrade.teaching.quiz.pages import LETTERS, QuizQuestion, in_print

pytestmark = confined
ASSIGNMENTS = Course(ROOT).assignments
SSE = "r = y - X @ b\nreturn np.sum(r ** 2)"


def value_of(datum):
    return np.array(datum.rows, float) if datum.rows else ast.literal_eval(datum.text)


def printed(problem):
    return {datum.name: value_of(datum) for datum in problem.data}


@pytest.fixture(scope="module")
def ask(worker):
    """Gives the questions that a few draws make from an answer to `sse`, with this body and this code above it."""
    maker = PageMaker(CLOSED_FORM, worker.engine.case_set, worker.sandbox, "secret")

    def questions_on(body, above="", draws=4):
        source = f"{above}\ndef sse(X, y, b):\n{textwrap.indent(body, '    ')}"
        answers = Answers(CLOSED_FORM.handout, [Cell(1, "code", source, "sse")], {})
        program = answers.namespace({}).program("sse", (), Extent.NEEDED)
        return list(filter(None, (maker.on_code("sse", program, np.random.default_rng(seed)) for seed in range(draws))))

    return questions_on


def result_on_paper(question):
    names = {"np": np}
    exec("".join(question.code), names)
    return names["sse"](*map(np.array, printed(question).values()))


def test_the_key_is_what_the_changed_function_returns_and_no_right_one_does(ask):
    questions = ask(SSE, draws=10)
    assert len(questions) == 10
    assert len({question.code[1] for question in questions}) > 2
    for question in questions:
        X, y, b = map(np.array, printed(question).values())
        index = re.search(r"`sse\(X, y, b\)(.*)`", question.text)[1]
        assert eval(f"result{index}", {"result": result_on_paper(question)}) == int(question.answer)
        assert int(question.answer) not in (0, 1, np.sum((y - X @ b) ** 2))


def test_a_name_means_what_it_meant_to_the_grader(ask):
    questions = ask("r = y - sum(X * b, 1)\nreturn r @ r", above="from numpy import *")
    assert questions
    for question in questions:
        assert question.code[0].startswith("from numpy import *\n")
        assert int(question.answer) in np.ravel(result_on_paper(question))


def test_only_what_the_result_depends_on_is_printed(ask):
    above = "from math import pi\nHALF = 2\ndef misses(X: 'a crib', y, b):\n    print(pi)\n    return y - X @ b"
    body = """
        'A docstring.'
        note = 'residuals sum to 0'  # and so on
        t = X + 0
        X = X + 0
        if abs(y[0]) > 1e16 * (1 + t.sum()) ** 2 + 99:
            raise ValueError(note)
        return sum(misses(X, y, b) ** HALF)"""
    question = ask(textwrap.dedent(body), above)[0]
    unchanged = question.code[0] + re.search("`(.*?)`", question.text)[1] + question.code[2]
    needed = "HALF = 2\ndef misses(X, y, b): return y - X @ b\ndef sse(X, y, b): return sum(misses(X, y, b) ** HALF)"
    assert ast.dump(ast.parse(unchanged)) == ast.dump(ast.parse(needed))


@pytest.mark.parametrize(
    "body",
    [
        pytest.param("r = y - X @ b\nreturn 1e-16 * (r @ r)", id="tiny"),
        pytest.param("r = y - X @ b\nreturn r @ r + 1e-20", id="rounded away"),
        pytest.param("return np.sum((y - X @ b) ** 2) + np.random.randint(1)", id="random"),
        pytest.param("return np.sum((y - X @ b) ** 2) * bool('residuals sum to 0')", id="a crib in a string"),
        pytest.param(f"the_residuals_sum_to_zero_always = 1\n{SSE} * the_residuals_sum_to_zero_always", id="in a name"),
        pytest.param("return X.T @ X", id="one step"),
        pytest.param("return " + " + ".join(["y[0]"] * 900), id="too deep"),
        pytest.param("return X[9]", id="raises"),
        pytest.param("while True: pass", id="hangs"),
        pytest.param("import os; os._exit(1)", id="crashes"),
    ],
)
def test_nothing_is_asked_that_is_not_exact_and_worth_asking(ask, body):
    assert ask(body, draws=1) == []


def test_a_line_that_changes_a_library_stays_on_the_page_or_nothing_is_asked(ask):
    for question in ask("np.total = np.sum\nreturn np.total((y - X @ b) ** 2)", draws=1):
        assert "np.total = np.sum" in "".join(question.code)


def test_too_few_questions_are_refused_with_what_to_add(course, worker):
    assignment = course.assignment("closed-form")
    one_question = "from olsgrade.toolkit import Ask, Quiz\nquiz = Quiz()\n@quiz.question\ndef two(rng):\n    '1 + 1?'"
    (assignment.suites_folder / "quiz.py").write_text(one_question)
    with pytest.raises(UserError, match=r"add 4 to .*quiz\.py"):
        PageMaker(assignment, worker.engine.case_set, worker.sandbox, "secret")


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda assignment: assignment.name)
def test_exactly_one_mistake_fits_what_is_printed(assignment):
    suites, quiz = suite.load(assignment), quiz_prompts.load(assignment)
    assert quiz.on_mistakes and not subject_questions.shortage(assignment, quiz)
    for prompt in quiz.on_mistakes:
        by_title = {method.mistake.title: method.function for method in suites[prompt.exercise].exercise.mistakes}
        made = [subject_questions.on_a_mistake(prompt, suites, np.random.default_rng(seed)) for seed in range(30)]
        assert {question.answer for question in made} == set("ABCD")
        for question in made:
            *given, result = question.data
            arguments = [np.array(value) if isinstance(value, list) else value for value in map(value_of, given)]
            shown = in_print(value_of(result))
            fits = [in_print(by_title[option](*arguments)) == shown for option in question.options]
            assert fits == [letter == question.answer for letter in "ABCD"]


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


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda assignment: assignment.name)
def test_an_answer_on_the_subject_is_what_a_library_gives(assignment):
    for prompt in quiz_prompts.load(assignment).on_the_subject:
        for question in (subject_questions.on_the_subject(prompt, np.random.default_rng(seed)) for seed in range(40)):
            if question.options:
                diagnose = suite.load_one(
                    assignment.suites_folder / "test_diagnose.py", assignment.handout_path
                ).exercise
                verdict = diagnose.sound_methods[0].function(**printed(question))
                assert question.options[LETTERS.index(question.answer)] == verdict
            else:
                assert by_library(prompt.name, **printed(question)) == pytest.approx(int(question.answer), abs=1e-9)


@pytest.mark.parametrize(
    ("options", "written", "read"),
    [("", " +3,0", "3"), ("", "−0", "0"), ("", "-", ""), ("", "B", None), ("ab", "b", "B"), ("ab", "C", None)],
)
def test_an_answer_is_read_however_it_is_typed(options, written, read):
    assert QuizQuestion("subject", "", "", "", options=list(options)).read(written) == read
