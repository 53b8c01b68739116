"""Students who handed in the model answers."""

from collections.abc import Iterator, Mapping

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.storage.model_answers import ModelAnswer
from olsgrade.teaching.similarity import pairs
from olsgrade.teaching.similarity.pairs import SubmissionTexts
from olsgrade.teaching.similarity.phrases import AS_CODE, AS_PROSE, Phrase, Phrasing

# The share of a model's own phrases that must be there. Code is taken all together, since short answers are all alike.
OF_THE_CODE, OF_A_WRITTEN_ANSWER = 0.9, 0.5
SHORTEST = {AS_CODE: 60, AS_PROSE: 12}  # a model with fewer phrases of its own is one that anyone might write
MARKER = "BEGIN SOLUTION"  # only the solution notebook has it


def find(
    lesson: Lesson, models: Mapping[str, ModelAnswer], works: list[SubmissionTexts]
) -> Iterator[tuple[SubmissionTexts, list[Words]]]:
    """Each such student, with what they have of the models."""
    given = pairs.given_phrases(lesson)
    questions = lesson.questions.values()
    code = {each.name: AS_CODE.phrases(models[each.name].text) - given for each in questions if each.kind.is_code}
    prose = {name: AS_PROSE.phrases(models[name].text) - given for name in lesson.questions if name not in code}
    is_telling = not any(MARKER in cell.source for cell in lesson.cells)
    for each in works:
        found: list[Words] = [Message("leak.code")] if _has(each, AS_CODE, code, OF_THE_CODE) else []
        found += [
            lesson.title(name) for name in prose if _has(each, AS_PROSE, {name: prose[name]}, OF_A_WRITTEN_ANSWER)
        ]
        if is_telling and any(MARKER in text for text in each.texts.values()):
            found.append(message("leak.marker", marker=MARKER))
        if found:
            yield each, found


def _has(student: SubmissionTexts, phrasing: Phrasing, models: dict[str, frozenset[Phrase]], share: float) -> bool:
    size = sum(map(len, models.values()))
    shared = sum(len(model & phrasing.phrases(student.texts.get(name, ""))) for name, model in models.items())
    return size >= SHORTEST[phrasing] and shared >= share * size
