"""The model answers and marking schemes. A results folder keeps them, so that it can be marked away from its course."""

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

MARKER = re.compile(r"^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?", re.MULTILINE)
SCHEME = re.compile(r"BEGIN MARK SCHEME.*?(?:END MARK SCHEME|\Z)", re.DOTALL)
POINTS = r"(?P<points>[-+]?\d+(?:[.,]\d+)?) *(?:points?|marks?|pts?)"
ITEM = re.compile(rf"^ *[-*+] +{POINTS} *: *(?P<text>.+(?:\n +[^-*+\s].*)*)\n?", re.MULTILINE | re.IGNORECASE)
# As olsgrade 0.1 wrote it: *Marking: 1 point for this; 1 point for that.*
SENTENCE = re.compile(r"^\*Marking: (.+?)\.?\*$", re.MULTILINE | re.DOTALL)
CLAUSE = re.compile(rf"{POINTS}\s+for\s+(?P<text>.+)", re.DOTALL)


class SchemeItem(msgspec.Struct, frozen=True):
    text: str
    points: float


class ModelAnswer(msgspec.Struct, frozen=True):
    text: str = ""  # Markdown, or an exercise's code
    pictures: tuple[tuple[str, str], ...] = ()
    scheme: tuple[SchemeItem, ...] = ()
    catalogue: str = ""  # the source of an exercise's known methods and mistakes


class ModelAnswers(Stored, frozen=True, kw_only=True):
    answers: dict[str, ModelAnswer]


def stored_in(folder: ResultsFolder) -> dict[str, ModelAnswer]:
    """By question. A question whose model answer is not known has an empty one."""
    kept = _kept(folder) or {}
    return {name: kept.get(name, ModelAnswer()) for name in folder.lesson.points}


def store(folder: ResultsFolder, course: Course) -> None:
    """Follow the course that we are in, while it hands out this lesson. A folder that has none takes any course's."""
    own = Course.around(folder.path) or (None if course.away else course)
    assignment = Assignment(own or course, folder.register.assignment)
    with contextlib.suppress(FileNotFoundError, cells.UnreadableError):
        is_this_lesson = copy_name("lesson.ipynb", assignment.whole(assignment.released)) == folder.grader.lesson
        if (own and is_this_lesson) or _kept(folder) is None:
            files.save(folder.parts / MODELS, ModelAnswers(answers=read(assignment)))


def read(assignment: Assignment) -> dict[str, ModelAnswer]:
    found, sources = {}, list(assignment.suites.rglob("*.py"))
    _, solution = opened(assignment.whole(assignment.solution))
    for cell in solution:
        question = assignment.lesson.questions.get(cell.tag)
        if question is None:
            continue
        text, scheme = split_scheme(cell.source) if question.kind.is_by_hand else (_unmarked(cell.source), ())
        text = outputs.fenced(text, "python") if question.kind.is_by_hand and cell.kind == "code" else text
        catalogue = "".join(path.read_text("utf-8") for path in sources if path.stem == cell.tag)
        found[cell.tag] = ModelAnswer(text, cell.pictures, scheme, catalogue)
    return found


def split_scheme(source: str) -> tuple[str, tuple[SchemeItem, ...]]:
    """A scheme in any other form stays with the model answer, where the marker can read it."""
    items: list[re.Match[str]] = []
    if block := SCHEME.search(source):
        items = list(ITEM.finditer(block[0]))
        source = source.replace(block[0], ITEM.sub("", block[0]))
    elif sentence := SENTENCE.search(source):
        clauses = [CLAUSE.fullmatch(each.strip()) for each in sentence[1].split(";")]
        if all(clauses):
            items = list(filter(None, clauses))
            source = source.replace(sentence[0], "")
    scheme = (SchemeItem(" ".join(each["text"].split()), float(each["points"].replace(",", "."))) for each in items)
    return _unmarked(source), tuple(scheme)


def _unmarked(source: str) -> str:
    return MARKER.sub("", source).strip()


def _kept(folder: ResultsFolder) -> dict[str, ModelAnswer] | None:
    try:
        return files.load(folder.parts / MODELS, ModelAnswers).answers
    except DamagedError:
        return None
