"""The model answers and marking schemes of an assignment, as read from the instructor's notebook.

A results folder keeps a copy of them, so that it can be marked away from its course. A *marking scheme* is a list of
items with points, written beside a model answer, from which that question's rubric starts.
"""

import contextlib
import re

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import DamagedError
from olsgrade.common.files import Stored
from olsgrade.grading.course import Assignment, Course
from olsgrade.grading.notebook import cells, outputs
from olsgrade.grading.notebook.lesson import opened
from olsgrade.results.storage.folder import MODELS, ResultsFolder, copy_name

# A line of nbgrader's that begins or ends a solution or a marking scheme.
DELIMITER = re.compile(r"^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?", re.MULTILINE)
POINTS = r"(?P<points>[-+]?\d+(?:[.,]\d+)?) *(?:points?|marks?|pts?)"
# A scheme is a block of items such as `- 1 point: Names the cause.` An item may go on in indented lines.
SCHEME_BLOCK = re.compile(r"BEGIN MARK SCHEME.*?(?:END MARK SCHEME|\Z)", re.DOTALL)
ITEM = re.compile(rf"^ *[-*+] +{POINTS} *: *(?P<text>.+(?:\n +[^-*+\s].*)*)\n?", re.MULTILINE | re.IGNORECASE)
# olsgrade 0.1 wrote a scheme as one sentence of clauses: `*Marking: 1 point for this; 1 point for that.*`
SCHEME_SENTENCE = re.compile(r"^\*Marking: (.+?)\.?\*$", re.MULTILINE | re.DOTALL)
CLAUSE = re.compile(rf"{POINTS}\s+for\s+(?P<text>.+)", re.DOTALL)


class SchemeItem(msgspec.Struct, frozen=True):
    text: str
    points: float


class ModelAnswer(msgspec.Struct, frozen=True):
    text: str = ""  # Markdown for a written question, and code for an exercise
    pictures: tuple[tuple[str, str], ...] = ()  # those attached to its cell: each one's name, and its data address
    scheme: tuple[SchemeItem, ...] = ()
    catalogue: str = ""  # the source code of an exercise's known methods and mistakes


class ModelAnswers(Stored, frozen=True, kw_only=True):
    """The content of `model-answers.json`."""

    answers: dict[str, ModelAnswer]  # by question


def stored_in(folder: ResultsFolder) -> dict[str, ModelAnswer]:
    """Return the folder's model answer for each question of its lesson. One that is not known is empty."""
    stored = _load(folder) or {}
    return {question: stored.get(question, ModelAnswer()) for question in folder.lesson.points}


def store(folder: ResultsFolder, course: Course) -> None:
    """Copy the assignment's model answers from a course into the results folder.

    They come from the folder's *own course*, which is the course that the folder lies in. For a folder that lies in no
    course, `course` is used, but it counts as the folder's own only if the instructor is working inside it.

    1. If the folder has no readable model answers, they are always stored.
    2. Model answers that are stored already are replaced only from the folder's own course, and only if that course
       still hands out the very lesson that the class is graded with.

    Nothing is stored if the course's notebooks cannot be read.
    """
    own_course = Course.around(folder.path)
    is_working_inside_course = not course.outside_folder  # if not, `course` is the one that comes with olsgrade
    if own_course is None and is_working_inside_course:
        own_course = course
    assignment = Assignment(own_course or course, folder.register.assignment)
    with contextlib.suppress(FileNotFoundError, cells.UnreadableError):
        handed_out = assignment.joined_content(assignment.handout_path)  # several notebooks are joined into one
        # The folder's copy of the hand-out is named by a digest of its content, so equal names mean equal notebooks.
        is_same_lesson = copy_name("lesson.ipynb", handed_out) == folder.grader_version.handout_copy
        may_replace = own_course is not None and is_same_lesson
        if may_replace or _load(folder) is None:  # rule 2, or rule 1
            files.save(folder.storage_path / MODELS, ModelAnswers(answers=read(assignment)))


def read(assignment: Assignment) -> dict[str, ModelAnswer]:
    """Return the model answers in the instructor's notebook of an assignment, by question."""
    suite_files = list(assignment.suites_folder.rglob("*.py"))
    _notebook_json, solution_cells = opened(assignment.joined_content(assignment.solution_path))
    answers = {}
    for cell in solution_cells:
        question = assignment.handout.questions.get(cell.tag)  # a question is named after its answer cell's nbgrader id
        if question is None:
            continue
        if question.kind.is_by_hand:  # a written question, which a person marks
            text, scheme = split_scheme(cell.source)
            if cell.kind == "code":
                text = outputs.fenced(text, "python")  # since a written question's model answer is shown as Markdown
        else:
            text = _without_delimiters(cell.source)
            scheme = ()
        # An exercise `gram` has its catalogue in `gram.py`, among the hidden tests. Without such a file, this is "".
        catalogue = "".join(path.read_text("utf-8") for path in suite_files if path.stem == cell.tag)
        answers[cell.tag] = ModelAnswer(text, cell.pictures, scheme, catalogue)
    return answers


def split_scheme(source: str) -> tuple[str, tuple[SchemeItem, ...]]:
    """Split the source of a solution's cell into the model answer and the items of its marking scheme.

    A scheme is a block of items (`SCHEME_BLOCK`) or a sentence of clauses (`SCHEME_SENTENCE`). A line of the block that
    is no item stays in the model answer, where the marker can read it. So does a sentence with any unreadable clause.
    """
    matches: list[re.Match[str]] = []
    if block := SCHEME_BLOCK.search(source):
        matches = list(ITEM.finditer(block[0]))
        block_without_items = ITEM.sub("", block[0])
        source = source.replace(block[0], block_without_items)
    elif sentence := SCHEME_SENTENCE.search(source):
        clauses = [CLAUSE.fullmatch(clause.strip()) for clause in sentence[1].split(";")]
        if all(clauses):
            matches = list(filter(None, clauses))  # this drops nothing, and only tells mypy that none is None
            source = source.replace(sentence[0], "")
    return _without_delimiters(source), tuple(map(_scheme_item, matches))


def _scheme_item(match: re.Match[str]) -> SchemeItem:
    """Return the item for a match of `ITEM` or `CLAUSE`, with its text on one line. `0,5 points` is read as 0.5."""
    text = " ".join(match["text"].split())
    points = float(match["points"].replace(",", "."))
    return SchemeItem(text, points)


def _without_delimiters(source: str) -> str:
    """Return a cell's source without nbgrader's lines such as `### BEGIN SOLUTION`."""
    return DELIMITER.sub("", source).strip()


def _load(folder: ResultsFolder) -> dict[str, ModelAnswer] | None:
    """Return the model answers that the folder has stored, by question. None if their file is missing or damaged."""
    try:
        return files.load(folder.storage_path / MODELS, ModelAnswers).answers
    except DamagedError:
        return None
