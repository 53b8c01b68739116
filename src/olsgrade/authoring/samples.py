"""Fills released notebooks with the catalogue's code and with sample prose: the demo class and the benchmark's."""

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
SKETCH = "sketch.svg"


def filled(lesson: Lesson, answers: Mapping[str, str]) -> dict[str, Any]:
    """The released notebook, with the cells named in `answers` replaced."""
    notebook = copy.deepcopy(lesson.notebook)
    for cell, raw in zip(lesson.cells, notebook["cells"], strict=True):
        raw["source"] = answers.get(cell.tag, "".join(raw["source"]))
        if f"attachment:{SKETCH}" in raw["source"]:
            raw["attachments"] = {SKETCH: {"image/svg+xml": base64.b64encode((PROSE / SKETCH).read_bytes()).decode()}}
    return notebook


def write_class(assignment: Assignment, folder: Path, size: int) -> None:
    """Every third student makes two mistakes, and the last hands in the blank notebook."""
    suites, rng = suite.load(assignment), random.Random(0)
    sources = {
        name: [[m.as_answer(name) for m in ms] for ms in (each.exercise.sound_methods, each.exercise.mistakes)]
        for name, each in suites.items()
    }
    fallible = [name for name, each in suites.items() if each.exercise.mistakes]
    prose = {name: prose_for(name) for name in assignment.lesson.written}
    for number in range(1, size + 1):
        student = f"s{number:0{max(3, len(str(size)))}}"
        wrong = rng.sample(fallible, min(2, len(fallible))) if number % 3 == 2 else []
        answers = {name: f"# {student}\n{_pick(rng, sources[name][name in wrong])}" for name in suites}
        answers |= {name: texts[(number - 1) % len(texts)] for name, texts in prose.items()}
        notebook = filled(assignment.lesson, {} if number == size > 1 else answers)
        files.write(folder / f"{student}.ipynb", json.dumps(notebook, indent=1).encode())


def _pick(rng: random.Random, sources: list[str]) -> str:
    """As in a real class, the first few are the common ones."""
    return rng.choices(sources, [1 / rank**2 for rank in range(1, len(sources) + 1)])[0]


def prose_for(question: str) -> list[str]:
    path = PROSE / f"{question}.md"
    return path.read_text("utf-8").strip().split("\n%%%\n") if path.is_file() else ["A sample answer."]
