"""Gathers all the English that a student reads, as the entries that each PO file of a language must have.

A language has three kinds of file: one for olsgrade's own messages, one for the course's guide and fine print (the text
on how work is marked), and one for each assignment. A *segment* is one piece of a cell to translate, such as a
paragraph or a comment.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from babel.messages import Catalog

from olsgrade.authoring import segments
from olsgrade.authoring.handout import packing
from olsgrade.authoring.handout.student_version import PLACEHOLDERS
from olsgrade.authoring.segments import Segment
from olsgrade.common.messages import ENGLISH, FOR_STUDENTS, Message, entries_in
from olsgrade.grading import languages, quiz_prompts
from olsgrade.grading.course import QUIZ, Assignment, Course
from olsgrade.grading.findings import Mistake
from olsgrade.grading.notebook import set_up
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.suites.suite import Suite
from olsgrade.grading.variables import Variable
from olsgrade.results.storage import model_answers

FOR_THE_STAFF = re.compile(r"doubt\..*\.more")  # the keys of what an instructor should do next, which no student reads
MIN_WORDS = 3  # in a string of a suite, for it to be taken for a sentence


def olsgrade_messages() -> Catalog:
    """Return olsgrade's own messages for students. An entry's PO context is the message's key, like "check.title"."""
    catalog = Catalog()
    for key, text in sorted(entries_in(FOR_STUDENTS).items()):
        if not FOR_THE_STAFF.fullmatch(key):
            catalog.add(text, context=key)
    return catalog


def course_texts(course: Course, language: str) -> Catalog:
    """Return the texts of the students' guide and of the fine print.

    The guide lists only the assignments that are translated into this language.
    """
    guide = packing.guide(course, translated_assignments(course, language), only_chosen=True).decode()
    documents = {"guide": guide, "fine print": packing.text_of(course.fine_print)}
    return _catalog_of(
        (place, segment.text) for place, markdown in documents.items() for segment in segments.in_markdown(markdown)
    )


def assignment_texts(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> Catalog:
    """Return the texts of one assignment: its hand-out, its marking schemes, its suites' feedback and its quiz.

    The fine print and placeholders such as "YOUR CODE HERE" are left out, since the language's other files have them.
    """
    lesson = assignment.handout  # the students' copy of the notebook
    fine_print = segments.in_markdown(packing.text_of(assignment.course.fine_print))
    in_other_files = {*(segment.text for segment in fine_print), *map(str, PLACEHOLDERS)}
    texts = []  # pairs of a place, such as a cell's tag (its nbgrader ID), and a text
    for cell in lesson.cells:
        for segment in cell_segments(cell, lesson):
            if segment.text not in in_other_files:
                texts.append((f"cell {cell.tag}", segment.text))
    for tag in solution.written_questions:  # the questions that are answered in words
        _model_answer, scheme = model_answers.split_scheme(solution.by_tag[tag].source)  # nbgrader's mark scheme
        texts += [(f"rubric of {tag}", item.text) for item in scheme]
    for name, suite in suites.items():
        texts += [(f"feedback on {name}", text) for text in _feedback_texts(suite)]
    quiz = quiz_prompts.load(assignment)
    texts += [(QUIZ, prompt.text) for prompt in (*quiz.on_the_subject, *quiz.on_mistakes)]
    return _catalog_of(texts)


def cell_segments(cell: Cell, lesson: Lesson) -> list[Segment]:
    """Return the segments to translate in one of the lesson's cells.

    The comment `set_up.BEGIN`, "# region The self-checks", is left out, since olsgrade searches for its English text.
    """
    if cell.kind != "code":
        return segments.in_markdown(cell.source)
    in_code = segments.in_code(cell.source, lesson.exercises)  # without any string that is an exercise's name
    return [segment for segment in in_code if f"# {segment.text}" != set_up.BEGIN]  # a segment lacks the "# "


def translated_assignments(course: Course, language: str) -> list[Assignment]:
    """Return the assignments that have a PO file in this language, except any that is no longer written in English."""
    return [
        assignment
        for assignment in course.assignments
        if languages.file_of(course, language, assignment.name).is_file() and assignment.handout.language == ENGLISH
    ]


def _feedback_texts(suite: Suite) -> Iterator[str]:
    """Yield the texts in an exercise's hidden tests that feedback may show.

    They are the titles of its checks, the author's hint on each known mistake, and any other sentence in its files.
    A hint is yielded in two parts: its first sentence, which names the mistake, and the rest, which is the nudge.
    """
    exercise = suite.exercise
    # If the answer is a variable, `wrong` maps each wrong value that the author foresees to its hint.
    hints_on_values = list(exercise.wrong.values()) if isinstance(exercise, Variable) else []
    hints_on_mistakes = [mistake.hint for mistake in exercise.mistakes]
    yield from (check.title for check in suite.checks)
    for hint in hints_on_values + hints_on_mistakes:
        # `catalogued` splits the hint just as feedback will. It makes one message, with the two parts as its fields.
        (name_and_nudge,) = Mistake.catalogued(key="", words=hint).parts
        if isinstance(name_and_nudge, Message):  # it always is, but mypy cannot know
            yield from map(str, name_and_nudge.fields.values())
    # The file with the tests and the file with the known mistakes may be the same one.
    suite_files = dict.fromkeys([suite.path, suite.catalogue_path])
    for path in suite_files:
        # Skip the hints, which were yielded above. A hint on a mistake is a docstring, which `_sentences_in` leaves
        # out. A hint on a wrong value is an ordinary string, and must be left out here.
        yield from (text for text in _sentences_in(path) if text not in hints_on_values)


def _sentences_in(path: Path) -> Iterator[str]:
    """Yield the strings in a Python file that look like prose. Docstrings are left out."""
    for segment in segments.strings(path.read_text("utf-8"), with_docstrings=False):
        has_adjacent_words = re.search(r"[a-z]{2} [a-z]{2}", segment.text)
        if has_adjacent_words and len(segment.text.split()) >= MIN_WORDS:
            yield segment.text


def _catalog_of(texts: Iterable[tuple[str, str]]) -> Catalog:
    """Return a catalogue with an entry for each distinct text among these (place, text) pairs.

    The translator sees the text's first place as a comment.
    """
    catalog = Catalog()
    for place, text in texts:
        if text and text not in catalog:
            catalog.add(text, auto_comments=[place])
    return catalog
