"""Finds students who handed in the model answers. `docs/people.md` describes this under "Work that is alike".

Texts are compared by their *phrases*, which are overlapping runs of a few words or a few pieces of code. A model
answer's *own* phrases are those that the lesson does not already give to every student.
"""

from collections.abc import Iterator, Mapping

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.storage.model_answers import ModelAnswer
from olsgrade.teaching.similarity import pairs
from olsgrade.teaching.similarity.pairs import SubmissionTexts
from olsgrade.teaching.similarity.phrases import AS_CODE, AS_PROSE, Phrase, Phrasing

# The share of the model answers' own phrases that a student must have.
MIN_SHARE = {AS_CODE: 0.9, AS_PROSE: 0.5}
# Model answers with fewer phrases of their own than this are ones that anyone might write.
MIN_OWN_PHRASES = {AS_CODE: 60, AS_PROSE: 12}
SOLUTION_MARKER = "BEGIN SOLUTION"  # normally, only the solution notebook has it


def find(
    lesson: Lesson, models: Mapping[str, ModelAnswer], works: list[SubmissionTexts]
) -> Iterator[tuple[SubmissionTexts, list[Words]]]:
    """Yield each submission that has model answers in it, with a list of what it has.

    The list can name the code, any written answer, and `SOLUTION_MARKER`, which shows that the solution notebook was
    copied. The code of all exercises is judged together, since short answers are all alike. Each written answer is
    judged by itself. `models` and each work's `texts` have the answers by the question's name.
    """
    lesson_phrases = pairs.phrases_in_lesson(lesson)
    model_code = {}  # by exercise, the model answer's own phrases
    model_prose = {}  # the same, by written question
    for name, question in lesson.questions.items():
        if question.kind.is_code:
            model_code[name] = AS_CODE.phrases(models[name].text) - lesson_phrases
        else:
            model_prose[name] = AS_PROSE.phrases(models[name].text) - lesson_phrases
    lesson_has_marker = any(SOLUTION_MARKER in cell.source for cell in lesson.cells)

    for work in works:
        leaked: list[Words] = []
        if _has_model_answers(work, AS_CODE, model_code):
            leaked.append(Message("leak.code"))
        for name, own_phrases in model_prose.items():
            if _has_model_answers(work, AS_PROSE, {name: own_phrases}):
                leaked.append(lesson.title(name))
        if not lesson_has_marker and any(SOLUTION_MARKER in text for text in work.texts.values()):
            leaked.append(message("leak.marker", marker=SOLUTION_MARKER))
        if leaked:
            yield work, leaked


def _has_model_answers(work: SubmissionTexts, phrasing: Phrasing, own_phrases: dict[str, frozenset[Phrase]]) -> bool:
    """Tell whether a submission has enough of some model answers' own phrases.

    `own_phrases` has those phrases by question, and all its questions are counted together. `phrasing` reads a text as
    code or as prose. The result is False if the model answers have so few own phrases that anyone might write them.
    """
    total = shared = 0
    for name, model_phrases in own_phrases.items():
        student_phrases = phrasing.phrases(work.texts.get(name, ""))
        total += len(model_phrases)
        shared += len(model_phrases & student_phrases)
    return total >= MIN_OWN_PHRASES[phrasing] and shared >= MIN_SHARE[phrasing] * total
