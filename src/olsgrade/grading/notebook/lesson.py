"""The instructor's copy of a notebook: its questions, their points, and the cells that it provides.

A cell's *tag* is its nbgrader ID, or else its own id, and a question has the tag of its answer cell as its name. There
are three kinds of question: an *exercise* is graded by a hidden suite, a *written* question is marked by a person, and
a *test* is one of nbgrader's test cells.

An assignment that was made for nbgrader may have several notebooks. `joining.py` joins those into one lesson, and they
are then its *parts*. Joining also gives each cell a *role*, such as "test" or "locked".
"""

import dataclasses
import functools
import hashlib
import re
from collections.abc import Mapping
from typing import Any

from olsgrade.common.messages import ENGLISH
from olsgrade.grading.notebook import cells, statements
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.joining import OURS
from olsgrade.grading.notebook.questions import CHECK_PREFIX, EXERCISE, TEST, WRITTEN, Kind, Question

HEADING = re.compile(r"^#+ +(?P<text>.*?) *$", re.MULTILINE)  # "## Question A (3 points)"
# The points at the end of a heading, in any language: "(3 points)", "(1,5 Punkte)", "(points: 3)".
POINTS = re.compile(r"[(（](?:[^\W\d]+ ?: ?)?(?P<number>\d+(?:[.,]\d+)?)(?P<unit>\s?[^\s\d()（）]*)[)）]$")
LANGUAGE = re.compile(r"<!--\s*(?i:lesson\s+language)\s*:\s*(?P<code>.*?)\s*-->")  # <!-- lesson language: nl -->

KIND_BY_ROLE = {"test": TEST, "by hand": WRITTEN, "task": WRITTEN}
DROPPED_CELL = Cell(0, "markdown", "", "")  # stands for a cell of an earlier release that the lesson no longer has


@functools.lru_cache(maxsize=32)
def opened(data: bytes) -> tuple[dict[str, Any], list[Cell]]:
    """Return the JSON and the cells of one of the course's own notebooks. They are cached, so never change them."""
    notebook = cells.parse(data)
    return notebook, cells.cells_of(notebook)


class Lesson:
    """A lesson's notebook, with its questions in `questions` and their points in `points`, both by name.

    `exercises`, `written_questions` and `test_cells` have the points of the questions of each kind.
    """

    def __init__(self, name: str, data: bytes, earlier: Mapping[str, str] | None = None) -> None:
        """Read the notebook in `data`.

        Students may hold another version of the notebook: an earlier release, or a translation. For each cell of those
        versions, `earlier` maps the `fingerprint` of the cell's text to the cell's tag.
        """
        self.name = name
        self.earlier = earlier or {}
        self.notebook, self.cells = opened(data)
        self.by_tag = {cell.tag: cell for cell in self.cells}
        # The names of the lesson's parts. There are none unless it was joined from nbgrader's notebooks.
        self.notebook_names = list(dict.fromkeys(cell.notebook_name for cell in self.cells if cell.notebook_name))
        # nbgrader's own metadata for each cell, such as {"solution": True, "points": 2}.
        self.nbgrader_metadata = self._metadata_by_tag("nbgrader")
        self._joining_metadata = self._metadata_by_tag(OURS)  # each cell's "part", old "tag" and "role", if joined

        questions = [self._question(cell) for cell in self.cells if self._is_question(cell.tag)]
        questions.sort(key=lambda question: question.kind.is_by_hand)  # those that a person marks come last
        self.questions = {question.name: question for question in questions}
        self.points = {question.name: question.points for question in questions}
        self.exercises = self._points_of(EXERCISE)
        self.written_questions = self._points_of(WRITTEN)
        self.test_cells = self._points_of(TEST)

        # Each cell can be found by the fingerprint of its present text, or of a text that it had earlier.
        by_earlier_text = {digest: self.by_tag.get(tag, DROPPED_CELL) for digest, tag in self.earlier.items()}
        by_present_text = {fingerprint(cell): cell for cell in self.cells}
        self._by_fingerprint = by_earlier_text | by_present_text

    @functools.cached_property
    def language(self) -> str:
        """The code of the language that a Markdown cell says the lesson is written in, or else that of English."""
        prose = "\n".join(cell.source for cell in self.cells if cell.kind == "markdown")
        stated = LANGUAGE.search(prose)
        return stated["code"] if stated else ENGLISH

    def role(self, tag: str) -> str:
        """Return the role that `joining.py` gave a cell, such as "test" or "locked". It is "" if it has none."""
        return str(self._joining_metadata.get(tag, {}).get("role", ""))

    def is_task(self, tag: str) -> bool:
        """Tell whether a cell is one of nbgrader's tasks: a question with points, but with no cell for its answer."""
        return self.role(tag) == "task"

    @functools.cached_property
    def joined_tags(self) -> dict[tuple[str, str], str]:
        """Each cell's tag in the joined lesson, by the name of the notebook that it came from and its tag there.

        The two tags differ where notebooks share one, as in `{("problem2", "squares"): "problem2.squares"}`.
        """
        return {(origin["part"], origin["tag"]): tag for tag, origin in self._joining_metadata.items() if origin["tag"]}

    def cell_with_same_text(self, cell: Cell) -> Cell | None:
        """Return the lesson's cell that has the same text as `cell`, or that had it in an earlier release.

        None means that the student wrote or changed `cell`. For a cell that only an earlier release had, the result is
        `DROPPED_CELL`.
        """
        return self._by_fingerprint.get(fingerprint(cell))

    def counterpart(self, cell: Cell) -> Cell | None:
        """Return the lesson's cell that a student's cell came from, even if they wrote in it. None if they added it.

        We look for the same tag, and then for the same text. Last, we look for a text cell that the student extended,
        so that `cell` starts with the lesson's text.
        """
        if same_cell := self.by_tag.get(cell.tag) or self.cell_with_same_text(cell):
            return same_cell
        for released in self.cells:
            if released.kind != "code" and released.source and cell.source.startswith(released.source):
                return released
        return None

    def prompt(self, tag: str) -> Cell:
        """Return the cell that asks a question: the one just above its answer cell, or for a task, the task itself."""
        cell = self.by_tag[tag]
        if self.is_task(tag):
            return cell
        answer_index = cell.number - 1  # cells are numbered from 1
        return self.cells[answer_index - 1]

    def title(self, tag: str) -> str:
        """Return the heading above a question without its points, or the tag if there is no heading.

        If the lesson has several notebooks, the title starts with the name of the question's notebook.
        """
        prompt = self.prompt(tag)
        match = heading(prompt.source)
        title = tag
        if match and prompt.kind == "markdown":  # in a code cell, a line with `#` is a comment
            title = POINTS.sub("", match["text"]).rstrip()  # "Question A (3 points)" becomes "Question A"
        return f"{self.by_tag[tag].notebook_name}, {title}" if len(self.notebook_names) > 1 else title

    @functools.cached_property
    def provided_code(self) -> list[statements.Code]:
        """The code cells that the lesson provides for answers to use, such as its imports and data, parsed.

        Left out are the test cells, each exercise's answer cell, and its self-check, which has its visible examples.
        """
        code_cells = (cell for cell in self.cells if cell.kind == "code" and cell.tag not in self.test_cells)
        # The exercise `gram` has the cells `gram` and `check_gram`, so removing the prefix catches both.
        return [_parsed(cell) for cell in code_cells if cell.tag.removeprefix(CHECK_PREFIX) not in self.exercises]

    @functools.cached_property
    def blank_answers(self) -> dict[str, statements.Code]:
        """Each exercise's answer cell as the lesson has it, parsed."""
        return {name: _parsed(self.by_tag[name]) for name in self.exercises}

    def _metadata_by_tag(self, key: str) -> dict[str, dict[str, Any]]:
        """Return what the cells have under `key` in their metadata, by tag. Cells without that key are left out."""
        pairs = zip(self.cells, self.notebook["cells"], strict=True)
        return {cell.tag: raw["metadata"][key] for cell, raw in pairs if key in raw["metadata"]}

    def _is_question(self, tag: str) -> bool:
        """Tell whether a cell stands for a question: it is an answer cell for nbgrader, or a test cell."""
        is_answer_cell = self.nbgrader_metadata.get(tag, {}).get("solution")  # joining marks a task as one too
        return is_answer_cell or self.role(tag) == "test"

    def _question(self, cell: Cell) -> Question:
        """Return the question of an answer cell or a test cell.

        A role in `KIND_BY_ROLE` decides the kind. Otherwise code is an exercise, and text is a written question.
        """
        default_kind = EXERCISE if cell.kind == "code" else WRITTEN
        kind = KIND_BY_ROLE.get(self.role(cell.tag), default_kind)
        # The points of the exercise `gram` are on the cell `check_gram`. For the other kinds, the prefix is "".
        tag_with_points = kind.points_prefix + cell.tag
        points = self.nbgrader_metadata.get(tag_with_points, {}).get("points", 0)
        title = cell.tag if kind.is_code else self.title(cell.tag)
        return Question(cell.tag, kind, float(points), title)

    def _points_of(self, kind: Kind) -> dict[str, float]:
        """Return the points of each question of this kind, by name."""
        return {name: question.points for name, question in self.questions.items() if question.kind is kind}


def heading(text: str) -> re.Match[str] | None:
    """Return the match for the last heading in Markdown that states points, or else for the last heading, or None.

    The match's group "text" is the heading without its `#` signs, such as "Question A (3 points)".
    """
    headings = list(HEADING.finditer(text))
    with_points = [match for match in headings if POINTS.search(match["text"])]
    candidates = with_points or headings
    return candidates[-1] if candidates else None


def _parsed(cell: Cell) -> statements.Code:
    """Parse one of the lesson's cells. It gets a negative number, to tell it from a student's."""
    return statements.parse(dataclasses.replace(cell, number=-cell.number))


def fingerprint(cell: Cell) -> str:
    """Return a short digest of a cell's text, by which a cell that was handed out is recognised."""
    return _digest(cell.source)


@functools.lru_cache(maxsize=500)
def _digest(text: str) -> str:
    """Return a short digest of a text. White space around the text and at the ends of its lines does not count."""
    trimmed = "\n".join(line.rstrip() for line in text.strip().split("\n"))
    return hashlib.sha256(trimmed.encode()).hexdigest()[:16]
