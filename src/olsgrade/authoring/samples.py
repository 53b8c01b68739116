"""Makes up students' notebooks, for the demo, the tests and the benchmarks.

Their code comes from each exercise's catalogue, which lists right answers (the *sound methods*) and known mistakes.
Their written answers come from the folder `sample_answers/`.
"""

import base64
import copy
import json
import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from olsgrade.common import files
from olsgrade.grading.course import Assignment
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.suites import suite

PROSE = Path(__file__).with_name("sample_answers")  # a file for each written question, with %%% between the answers
SKETCH = "sketch.svg"  # a picture there, which a written answer may show as an attachment
MISTAKES_EACH = 2  # of a student who makes any


def filled(lesson: Lesson, answers: Mapping[str, str]) -> dict[str, Any]:
    """Return a copy of the lesson's notebook with answers written in. `answers` has new texts, by the cells' IDs."""
    notebook = copy.deepcopy(lesson.notebook)
    for cell, raw_cell in zip(lesson.cells, notebook["cells"], strict=True):
        raw_cell["source"] = answers.get(cell.tag, "".join(raw_cell["source"]))  # `tag` is the cell's ID
        if f"attachment:{SKETCH}" in raw_cell["source"]:
            picture = base64.b64encode((PROSE / SKETCH).read_bytes()).decode()
            raw_cell["attachments"] = {SKETCH: {"image/svg+xml": picture}}
    return notebook


def write_class(assignment: Assignment, folder: Path, size: int) -> None:
    """Write the notebooks of `size` made-up students, `s001.ipynb` and so on, which are the same every time.

    Students 2, 5, 8 and so on get two exercises wrong. The last of several students hands in the blank notebook.
    """
    rng = random.Random(0)
    right_code = {}  # by an exercise's name, the texts for its answer cell to choose from
    wrong_code = {}
    for name, exercise_suite in suite.load(assignment).items():
        right_code[name] = [method.as_answer(name) for method in exercise_suite.exercise.sound_methods]
        wrong_code[name] = [method.as_answer(name) for method in exercise_suite.exercise.mistakes]
    with_mistakes = [name for name in wrong_code if wrong_code[name]]  # the exercises whose catalogue lists any
    prose = {question: prose_for(question) for question in assignment.handout.written_questions}
    digits = max(3, len(str(size)))
    for number in range(1, size + 1):
        student = f"s{number:0{digits}}"
        makes_mistakes = (number + 1) % 3 == 0  # students 2, 5, 8 and so on
        mistake_count = min(MISTAKES_EACH, len(with_mistakes))
        got_wrong = rng.sample(with_mistakes, mistake_count) if makes_mistakes else []
        answers = {}
        for name in right_code:
            code = _pick(rng, wrong_code[name] if name in got_wrong else right_code[name])
            answers[name] = f"# {student}\n{code}"
        for question, texts in prose.items():
            answers[question] = texts[(number - 1) % len(texts)]  # the students take the texts in turn
        hands_in_blank = size > 1 and number == size
        notebook = filled(assignment.handout, {} if hands_in_blank else answers)
        files.write(folder / f"{student}.ipynb", json.dumps(notebook, indent=1).encode())


def _pick(rng: random.Random, answers: list[str]) -> str:
    """Choose one of the answers at random. As in a real class, the first few are the common ones."""
    weights = [1 / rank**2 for rank in range(1, len(answers) + 1)]
    return rng.choices(answers, weights)[0]


def prose_for(question: str) -> list[str]:
    """Return the sample answers to the written question with this ID, or one stock answer if it has none."""
    path = PROSE / f"{question}.md"
    return path.read_text("utf-8").strip().split("\n%%%\n") if path.is_file() else ["A sample answer."]
