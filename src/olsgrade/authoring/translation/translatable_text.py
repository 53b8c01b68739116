"""All that a student reads, as the entries that each file of a language must have."""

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

FOR_THE_STAFF = re.compile(r"doubt\..*\.more")  # the next step, in those catalogues


def olsgrade_messages() -> Catalog:
    found = Catalog()
    for key, text in sorted(entries_in(FOR_STUDENTS).items()):
        if not FOR_THE_STAFF.fullmatch(key):
            found.add(text, context=key)
    return found


def course_texts(course: Course, language: str) -> Catalog:
    guide = packing.guide(course, translated(course, language), alone=True).decode()
    texts = {"guide": guide, "fine print": packing.text_of(course.fine_print)}
    return _catalog((place, each.text) for place, text in texts.items() for each in segments.in_markdown(text))


def assignment_texts(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> Catalog:
    lesson, fine_print = assignment.lesson, segments.in_markdown(packing.text_of(assignment.course.fine_print))
    elsewhere = {*(each.text for each in fine_print), *map(str, PLACEHOLDERS)}
    in_cells = [(f"cell {cell.tag}", each.text) for cell in lesson.cells for each in cell_segments(cell, lesson)]
    rubrics = ((tag, model_answers.split_scheme(solution.by_tag[tag].source)[1]) for tag in solution.written)
    quiz = quiz_prompts.load(assignment)
    return _catalog(
        [
            *((place, text) for place, text in in_cells if text not in elsewhere),
            *((f"rubric of {tag}", item.text) for tag, scheme in rubrics for item in scheme),
            *((f"feedback on {name}", text) for name, each in suites.items() for text in _in_feedback(each)),
            *((QUIZ, each.text) for each in (*quiz.on_the_subject, *quiz.on_mistakes)),
        ]
    )


def cell_segments(cell: Cell, lesson: Lesson) -> list[Segment]:
    if cell.kind != "code":
        return segments.in_markdown(cell.source)
    found = segments.in_code(cell.source, lesson.exercises)
    return [each for each in found if not set_up.BEGIN.endswith(each.text)]


def translated(course: Course, language: str) -> list[Assignment]:
    """Return the assignments that have a file in this language. One that is no longer in English has no use for it."""
    with_a_file = (
        assignment
        for assignment in course.assignments
        if languages.file_of(course, language, assignment.name).is_file()
    )
    return [assignment for assignment in with_a_file if assignment.lesson.language == ENGLISH]


def _in_feedback(suite: Suite) -> Iterator[str]:
    """The titles of its checks, its mistakes, and any other sentence in its files."""
    exercise = suite.exercise
    foreseen = list(exercise.wrong.values()) if isinstance(exercise, Variable) else []
    yield from (check.title for check in suite.checks)
    for words in (*foreseen, *(each.hint for each in exercise.mistakes)):
        (part,) = Mistake.catalogued("", words).parts
        yield from map(str, part.fields.values()) if isinstance(part, Message) else ()
    for path in dict.fromkeys([suite.path, suite.catalogue_path]):
        yield from (text for text in _sentences(path) if text not in foreseen)


def _sentences(path: Path) -> Iterator[str]:
    found = segments.strings(path.read_text("utf-8"), with_docstrings=False)
    return (each.text for each in found if len(each.text.split()) > 2 and re.search(r"[a-z]{2} [a-z]{2}", each.text))


def _catalog(texts: Iterable[tuple[str, str]]) -> Catalog:
    """Each text comes after its place, which the translator sees as a comment."""
    found = Catalog()
    for place, text in texts:
        if text and text not in found:
            found.add(text, auto_comments=[place])
    return found
