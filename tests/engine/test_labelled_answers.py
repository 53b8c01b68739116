"""Right and wrong answers to all three assignments, through the whole engine."""

import itertools

import labelled
import pytest
from helpers import ROOT, keys

from olsgrade.course import Course
from olsgrade.notebook.cells import Cell


@pytest.mark.parametrize("assignment", Course(ROOT).assignments, ids=lambda each: each.name)
@pytest.mark.parametrize("folder", labelled.FOLDERS, ids=lambda each: each.name)
def test_only_right_answers_earn_full_marks_and_wrong_ones_are_explained(worker_for, assignment, folder):
    answers = labelled.read(folder, assignment.name)
    columns = [[each for each in answers if each.function == name] for name in assignment.lesson.exercises]
    assert answers
    for row in itertools.zip_longest(*columns):
        cells = [Cell(i, "code", each.source, each.function) for i, each in enumerate(row, 1)]
        findings = worker_for(assignment).engine.grade(cells)
        assert "note.no-feedback" not in keys(findings.notes)
        for answer, result in zip(row, findings.exercises, strict=True):
            assert (result.score == result.max_score) == (answer.label == "right"), (answer.name, result)
            assert answer.label == "right" or (result.explanation and result.example), (answer.name, result)
