"""Right and wrong answers to every assignment, through the whole engine."""

import itertools

import labelled
import pytest
from helpers import ROOT, keys

from olsgrade.course import Course
from olsgrade.notebook.cells import Cell

SETS = [
    (folder, each) for folder in labelled.FOLDERS for each in Course(ROOT).assignments if (folder / each.name).is_dir()
]


@pytest.mark.parametrize(("folder", "assignment"), SETS, ids=lambda each: each.name)
def test_only_right_answers_earn_full_marks_and_wrong_ones_are_explained(worker_for, assignment, folder):
    answers = labelled.read(folder, assignment.name)
    columns = [[each for each in answers if each.function == name] for name in assignment.lesson.exercises]
    assert answers
    for padded in itertools.zip_longest(*columns):
        row = list(filter(None, padded))
        cells = [Cell(i, "code", each.source, each.function) for i, each in enumerate(row, 1)]
        findings = worker_for(assignment).engine.grade(cells)
        assert "note.no-feedback" not in keys(findings.notes)
        for answer, result in ((each, findings.by_name[each.function]) for each in row):
            assert (result.score == result.max_score) == (answer.label == "right"), (answer.name, result)
            assert answer.label == "right" or (result.explanation and result.example), (answer.name, result)
