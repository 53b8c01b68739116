import contextlib
import itertools

import labelled
import pytest
from helpers import ROOT

from olsgrade.course import Course
from olsgrade.notebook.cells import Cell
from olsgrade.run.tasks import Job
from olsgrade.run.worker import Worker
from olsgrade.sandbox import isolation

STATUSES = {"right": ["right"], "wrong": ["wrong", "partly right"], "barred": ["barred"]}


@pytest.mark.skipif(
    not (labelled.SHARED / "answers").is_dir(), reason="the labelled answers are not beside the checkout"
)
@pytest.mark.parametrize("assignment", Course(ROOT).assignments, ids=lambda each: each.name)
@pytest.mark.parametrize("folder", ["answers", "answers-public"])
def test_each_answer_gets_the_mark_of_its_label(assignment, folder):
    answers = labelled.read(labelled.SHARED / folder, assignment.name)
    columns = [[each for each in answers if each.function == name] for name in assignment.lesson.exercises]
    assert answers
    with contextlib.closing(Worker(Job(assignment, isolation.for_our_own()))) as worker:
        worker.draw_cases("0")
        for row in itertools.zip_longest(*columns):
            cells = [Cell(i, "code", each.source, each.function) for i, each in enumerate(row, 1) if each]
            findings = worker.engine.grade(cells)
            assert not [note for note in findings.notes if "could not" in note]
            for answer, result in zip(row, findings.exercises, strict=True):
                if answer:
                    assert result.status in STATUSES[answer.label], (answer.name, result)
                    assert (result.score == result.max_score) == (answer.label == "right")
