"""Students who handed in the model answers."""

from collections.abc import Iterator, Mapping

from olsgrade.copying import work
from olsgrade.copying.phrases import AS_CODE, AS_PROSE, Phrase, Reading
from olsgrade.copying.work import Work
from olsgrade.notebook.lesson import Lesson
from olsgrade.results.model_answers import ModelAnswer

# The share of a model's own phrases that must be there. Code is taken all together, since short answers are all alike.
OF_THE_CODE, OF_A_WRITTEN_ANSWER = 0.9, 0.5
SHORTEST = {AS_CODE: 60, AS_PROSE: 12}  # a model with fewer phrases of its own is one that anyone might write
MARKER = "BEGIN SOLUTION"  # only the solution notebook has it


def find(lesson: Lesson, models: Mapping[str, ModelAnswer], works: list[Work]) -> Iterator[tuple[Work, list[str]]]:
    """Each such student, with what they have of the models."""
    given = work.given(lesson)
    code = {name: AS_CODE.phrases(models[name].text) - given for name in lesson.exercises}
    prose = {name: AS_PROSE.phrases(models[name].text) - given for name in lesson.written}
    is_telling = not any(MARKER in cell.source for cell in lesson.cells)
    for each in works:
        found = ["the code"] if _has(each, AS_CODE, code, OF_THE_CODE) else []
        found += [
            lesson.title(name) for name in prose if _has(each, AS_PROSE, {name: prose[name]}, OF_A_WRITTEN_ANSWER)
        ]
        if is_telling and any(MARKER in text for text in each.texts.values()):
            found.append(f"the words {MARKER}")
        if found:
            yield each, found


def _has(student: Work, reading: Reading, models: dict[str, frozenset[Phrase]], share: float) -> bool:
    size = sum(map(len, models.values()))
    shared = sum(len(model & reading.phrases(student.texts.get(name, ""))) for name, model in models.items())
    return size >= SHORTEST[reading] and shared >= share * size
