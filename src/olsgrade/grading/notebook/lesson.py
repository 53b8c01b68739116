"""The instructor's copy of a notebook: its questions, their points, and the cells that it provides."""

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

HEADING = re.compile(r"^#+ +(.*?) *$", re.MULTILINE)
# How a heading ends, in any language: "(3 points)", "(1,5 Punkte)", "(points: 3)".
POINTS = re.compile(r"[(（](?:[^\W\d]+ ?: ?)?(?P<number>\d+(?:[.,]\d+)?)(?P<unit>\s?[^\s\d()（）]*)[)）]$")
LANGUAGE = re.compile(r"<!--\s*(?i:lesson\s+language)\s*:\s*(?P<code>.*?)\s*-->")  # <!-- lesson language: nl -->

KINDS = {"test": TEST, "by hand": WRITTEN, "task": WRITTEN}  # by role


@functools.lru_cache(maxsize=32)
def opened(data: bytes) -> tuple[dict[str, Any], list[Cell]]:
    """One of the course's own notebooks, and its cells. They are shared, so copy them before any change."""
    notebook = cells.parse(data)
    return notebook, cells.cells_of(notebook)


class Lesson:
    def __init__(self, name: str, data: bytes, earlier: Mapping[str, str] | None = None) -> None:
        """`earlier` has the tags of the cells of earlier releases and of other languages, by `fingerprint`."""
        self.name, self.earlier = name, earlier or {}
        self.notebook, self.cells = opened(data)
        self.roles: dict[str, dict[str, Any]] = {
            cell.tag: raw["metadata"]["nbgrader"]
            for cell, raw in zip(self.cells, self.notebook["cells"], strict=True)
            if "nbgrader" in raw["metadata"]
        }
        self.by_tag = {cell.tag: cell for cell in self.cells}
        # Only a lesson that was joined from an nbgrader assignment has these.
        pairs = zip(self.cells, self.notebook["cells"], strict=True)
        self._added = {cell.tag: raw["metadata"][OURS] for cell, raw in pairs if OURS in raw["metadata"]}
        self.parts = list(dict.fromkeys(cell.part for cell in self.cells if cell.part))
        answers = [
            cell for cell in self.cells if self.roles.get(cell.tag, {}).get("solution") or self.role(cell.tag) == "test"
        ]
        in_order = sorted(map(self._question, answers), key=lambda question: question.kind.is_by_hand)
        self.questions = {question.name: question for question in in_order}
        self.points = {question.name: question.points for question in in_order}
        self.exercises, self.written = self._points_of(EXERCISE), self._points_of(WRITTEN)
        self.tests = self._points_of(TEST)
        gone = Cell(0, "markdown", "", "")
        self._by_text = {text: self.by_tag.get(tag, gone) for text, tag in self.earlier.items()}
        self._by_text |= {fingerprint(cell): cell for cell in self.cells}

    @functools.cached_property
    def language(self) -> str:
        """The code of the language that a Markdown cell says the lesson is written in, or else that of English."""
        prose = "\n".join(cell.source for cell in self.cells if cell.kind == "markdown")
        stated = LANGUAGE.search(prose)
        return stated["code"] if stated else ENGLISH

    def role(self, tag: str) -> str:
        """As `joining.py` has it."""
        return str(self._added.get(tag, {}).get("role", ""))

    @functools.cached_property
    def own_tags(self) -> dict[tuple[str, str], str]:
        """Each cell's tag here, by its notebook and its tag there."""
        return {(each["part"], each["tag"]): tag for tag, each in self._added.items() if each["tag"]}

    def original(self, cell: Cell) -> Cell | None:
        """The released cell that has the same text, or that had it in an earlier release."""
        return self._by_text.get(fingerprint(cell))

    def counterpart(self, cell: Cell) -> Cell | None:
        """The released cell that this one is, though the student may have written in it."""
        extended = (
            each for each in self.cells if each.kind != "code" and each.source and cell.source.startswith(each.source)
        )
        return self.by_tag.get(cell.tag) or self.original(cell) or next(extended, None)

    def prompt(self, tag: str) -> Cell:
        """The cell just above an answer cell. A task is its own."""
        return self.by_tag[tag] if self.role(tag) == "task" else self.cells[self.by_tag[tag].number - 2]

    def title(self, tag: str) -> str:
        """The heading above a question, less its points."""
        found = heading(self.prompt(tag).source)
        title = POINTS.sub("", found[1]).rstrip() if found and self.prompt(tag).kind == "markdown" else tag
        return f"{self.by_tag[tag].part}, {title}" if len(self.parts) > 1 else title

    @functools.cached_property
    def provided(self) -> list[statements.Code]:
        """The lesson's own code, set-up first, without the answers and their self-checks."""
        code = (cell for cell in self.cells if cell.kind == "code" and cell.tag not in self.tests)
        return [_parsed(cell) for cell in code if cell.tag.removeprefix(CHECK_PREFIX) not in self.exercises]

    @functools.cached_property
    def blanks(self) -> dict[str, statements.Code]:
        return {name: _parsed(self.by_tag[name]) for name in self.exercises}

    def _question(self, answer: Cell) -> Question:
        kind = KINDS.get(self.role(answer.tag), EXERCISE if answer.kind == "code" else WRITTEN)
        points = self.roles.get(kind.points_prefix + answer.tag, {}).get("points", 0)
        return Question(answer.tag, kind, float(points), answer.tag if kind.is_code else self.title(answer.tag))

    def _points_of(self, kind: Kind) -> dict[str, float]:
        return {name: question.points for name, question in self.questions.items() if question.kind is kind}


def heading(text: str) -> re.Match[str] | None:
    """Of a question's text: the last heading that states points, or else the last one."""
    headings = list(HEADING.finditer(text))
    with_points = [each for each in headings if POINTS.search(each[1])]
    return next(reversed(with_points or headings), None)


def _parsed(cell: Cell) -> statements.Code:
    """The lesson's cells get negative numbers, to tell them from a student's."""
    return statements.parse(dataclasses.replace(cell, number=-cell.number))


def fingerprint(cell: Cell) -> str:
    return _digest(cell.source)


@functools.lru_cache(maxsize=500)
def _digest(text: str) -> str:
    squeezed = "\n".join(line.rstrip() for line in text.strip().split("\n"))
    return hashlib.sha256(squeezed.encode()).hexdigest()[:16]
