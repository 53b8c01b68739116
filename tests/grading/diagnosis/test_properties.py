"""What holds of every mark, tried on labelled answers and on seeded, generated ones."""

import itertools
import json
import random

import junk
import labelled
import pytest
from helpers import ROOT, cell, columns, confined, keys, olsgrade, save
from pasted import assert_example_is_true, assert_share_follows_from_the_page

from olsgrade.grading.course import Course
from olsgrade.grading.diagnosis import repair
from olsgrade.grading.notebook.cells import Cell
from olsgrade.sandbox import limits

ASSIGNMENTS = Course(ROOT).assignments
SETS = [
    (folder, assignment)
    for folder in labelled.FOLDERS
    for assignment in ASSIGNMENTS
    if (folder / assignment.name).is_dir()
]
FORMULAS = {
    "gram": "X.T @ X",
    "moment_vector": "X.T @ y",
    "sse": "np.sum((y - X @ b) ** 2)",
    "fit_ols": "np.linalg.solve(X.T @ X, X.T @ y)",
}
DESCENT = """def gradient_descent(X, y, rate, steps):
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        g = {gradient}
        b = b - rate * g
    return np.round(b, 2)"""
GRADIENT = "2 * X.T @ (X @ b - y)"
LOOPS = "np.array([sum(2 * X[i, j] * (X[i].dot(b) - y[i]) for i in range(len(y))) for j in range(len(b))])"


@pytest.mark.parametrize(("folder", "assignment"), SETS, ids=lambda value: value.name)
def test_only_right_answers_earn_full_marks_and_wrong_ones_are_explained(worker_for, assignment, folder):
    answers = labelled.read(folder, assignment.name)
    columns = [[answer for answer in answers if answer.function == name] for name in assignment.handout.exercises]
    assert answers
    for padded in itertools.zip_longest(*columns):
        row = list(filter(None, padded))
        cells = [Cell(i, "code", answer.source, answer.function) for i, answer in enumerate(row, 1)]
        findings = worker_for(assignment).engine.grade(cells)
        assert "note.no-feedback" not in keys(findings.notes)
        for answer, result in ((answer, findings.by_name[answer.function]) for answer in row):
            assert (result.score == result.max_score) == (answer.label == "right"), (answer.name, result)
            assert answer.label == "right" or (result.explanation and result.example), (answer.name, result)
            if answer.label == "wrong":
                assert_example_is_true([cell.source for cell in cells], result)
                assert_share_follows_from_the_page(result)


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda assignment: assignment.name)
def test_nonsense_earns_nothing_however_it_is_wrapped(alone, worker_for, assignment):
    rng = random.Random(assignment.name)
    for name, suite in worker_for(assignment).suites.items():
        parameters = suite.exercise.sound_methods[0].parameters
        for _ in range(4 if parameters else 0):
            source = junk.nonsense(rng, name, parameters)
            assert alone(source).score == 0, source


@pytest.mark.parametrize("name", FORMULAS)
def test_a_pile_of_candidates_earns_nothing(alone, worker, name):
    rng, parameters = random.Random(name), worker.suites[name].exercise.sound_methods[0].parameters
    for _ in range(8):
        source = junk.pile(rng, name, parameters, FORMULAS[name])
        assert alone(source).score == 0, source


def test_a_labelled_plot_of_nothing_earns_nothing(alone):
    rng = random.Random(0)
    for source in (junk.plot_of_nothing(rng) for _ in range(5)):
        assert alone(source).score == 0, source


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda assignment: assignment.name)
def test_comments_names_and_layout_move_no_mark(alone, assignment):
    folder = next(folder for folder in labelled.FOLDERS if (folder / assignment.name).is_dir())
    answers = [answer for answer in labelled.read(folder, assignment.name) if answer.label == "wrong"]
    for seed, answer in enumerate(random.Random(0).sample(answers, 12)):
        before, after = alone(answer.source), alone(junk.rewritten(answer.source, seed))
        assert (after.score, after.mistake.key) == (before.score, before.mistake.key), answer


def test_loops_and_a_slow_machine_move_no_mark(alone, monkeypatch):
    plain = alone(DESCENT.format(gradient=GRADIENT))
    monkeypatch.setattr(limits, "BULK_SECONDS", 0)
    slow = alone(DESCENT.format(gradient=LOOPS))
    assert (slow.score, slow.flag) == (plain.score, None) == (2.65, None)


@confined
def test_several_workers_move_no_mark(tmp_path):
    answer = cell(DESCENT.format(gradient=GRADIENT)) | {"id": "gradient_descent"}
    for number in range(4):
        save(tmp_path / f"in/s{number}.ipynb", json.dumps({"cells": [answer]}).encode())
    olsgrade("grade", "remedies", tmp_path / "in", "--out", tmp_path / "out", "--jobs", "2", "--seed", "0")
    assert list(columns(tmp_path / "out", "gradient_descent").values()) == [("2.65",)] * 4


def test_a_search_that_is_cut_short_is_flagged(alone, monkeypatch):
    monkeypatch.setattr(repair, "MAX_SECONDS", -1)
    assert alone("def sse(X, y, b):\n    return np.sum((y + X @ b) ** 2)").flag.key == "doubt.cut-short"
