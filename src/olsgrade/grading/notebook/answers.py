"""Finds each exercise's answer in a submitted notebook by what the cells say, whatever happened to them."""

import ast
import builtins
import copy
import dataclasses
import re
from collections import Counter
from collections.abc import Mapping

from olsgrade.common.messages import Message, message
from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.cells import MAX_CODE, Cell
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.own_files import OwnFiles
from olsgrade.grading.notebook.program import Namespace, defining
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.notebook.statements import Code

FENCED = re.compile(r"^```[^\n]*\n(.*?)^```", re.DOTALL | re.MULTILINE)
DEF = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)", re.MULTILINE)
MAX_PIECES = 6


def defined_names(cells: list[Cell]) -> set[str]:
    """A quick look at which functions a notebook is about."""
    return {name for cell in cells for name in (cell.tag, *DEF.findall(cell.source))}


class Answers:
    """`copies` holds each exercise's distinct attempts in the notebook's order; `notes` says what was odd."""

    def __init__(self, lesson: Lesson, cells: list[Cell], handed_in: Mapping[str, bytes]) -> None:
        self.lesson, self._cells = lesson, cells
        self.files = OwnFiles(cells, handed_in)
        self.notes = _damage(lesson, cells)
        code = self._joined([cell for cell in cells if cell.kind == "code"])
        self.codes = [self.files.parse(cell) for cell in code if not lesson.original(cell)]
        self.copies = {name: self._attempts(name) for name in lesson.exercises}
        for cell in cells:
            if cell.kind != "code" and not lesson.original(cell):
                self._recover_from_text(cell)
        if lesson.exercises and any(code.has_magics for code in self.codes):  # a whole notebook runs with them
            self.notes.append(Message("note.magics"))
        for name in lesson.exercises:
            self._note_on(name, cells)

    def namespace(self, chosen: dict[str, Code]) -> Namespace:
        """The notebook's names, with each exercise standing for its chosen copy, else its last, else the blank."""
        blanks = {name: self.lesson.blanks[name] for name, copies in self.copies.items() if not copies}
        last = {name: copies[-1] for name, copies in self.copies.items() if copies}
        standing = blanks | last | chosen
        in_order = {name: standing[name] for name in self.lesson.exercises}
        return Namespace([*self.lesson.provided, *blanks.values(), *self.codes], in_order, self.files.modules)

    def with_cell(self, cell: Cell) -> "Answers":
        """The same notebook, but for one cell. The code of the others stays the very same."""
        other = copy.copy(self)
        other.codes = [statements.parse(cell) if code.cell.number == cell.number else code for code in self.codes]
        other.copies = {name: other._attempts(name) for name in self.copies}
        return other

    def passed_self_check(self, name: str) -> bool:
        """As the saved output has it. That is never a reason for points, only for a second look."""
        return any(cell.tag == CHECK_PREFIX + name and cell.ran_cleanly for cell in self._cells)

    def was_given(self, name: str) -> bool:
        """The handout defines the function whole, around a class or a variable for the student to write."""
        return any(not each.is_blank for each in defining(self.lesson.blanks[name], name)[-1:])

    def is_to_be_mended(self, name: str) -> bool:
        """The handout defines the function, and all that it needs. So it is there to be put right."""
        if not self.was_given(name):
            return False
        handout = Namespace([*self.lesson.provided, *self.lesson.blanks.values()], self.lesson.blanks, {})
        needed = handout.reach(handout.definition(name), self.lesson.exercises.keys() - {name})
        unknown = (read for each in needed for read in each.reads if not handout.lookup(read, each.cell))
        has_blank = any(statements.is_stub(node) for each in needed for node in each.walk())
        return not has_blank and all(hasattr(builtins, each) for each in unknown)

    def unusable(self, name: str) -> Code | None:
        """A cell in which the student worked on `name`, though it yields no such function."""
        for code in reversed(self.codes):
            if code.error and (code.cell.tag == name or name in DEF.findall(code.cell.source)):
                return code
        tagged = (code for code in self.codes if code.cell.tag == name)
        return next((code for code in tagged if code.statements and not defining(code, name)), None)

    def _attempts(self, name: str) -> list[Code]:
        found = [(code, each) for code in self.codes if (each := defining(code, name)) and not each[-1].is_blank]
        if self.is_to_be_mended(name):
            unmended = ast.dump(defining(self.lesson.blanks[name], name)[-1].node)
            found = [
                (code, each) for code, each in found if len(code.statements) > 1 or ast.dump(each[-1].node) != unmended
            ]
        # Outside its own cell, `gram = X.T @ X` is scratch work, unless there is nothing else.
        likely = [code for code, each in found if code.cell.tag == name or any(s.makes_function for s in each)]
        attempts: dict[str, Code] = {}
        for code in likely or [code for code, _ in found]:
            attempts.pop(code.cell.source, None)
            attempts[code.cell.source] = code
        return list(attempts.values())

    def _joined(self, cells: list[Cell]) -> list[Cell]:
        """Put a function that was split over several cells together again."""
        joined: list[Cell] = []
        while cells:
            first, pieces = cells[0], 1
            for count in range(min(MAX_PIECES, len(cells)), 1, -1) if DEF.search(first.source) else ():
                whole = "\n".join(cell.source for cell in cells[:count])
                continues = all(_continues(cell, first) for cell in cells[1:count])
                if continues and statements.is_python(whole):
                    first, pieces = dataclasses.replace(first, source=whole), count
                    self.notes.append(message("note.joined", cell=first.number))
                    break
            joined.append(first)
            cells = cells[pieces:]
        return joined

    def _recover_from_text(self, cell: Cell) -> None:
        wanted = [name for name in DEF.findall(cell.source) if name in self.copies and not self.copies[name]]
        if wanted and len(cell.source) < MAX_CODE:
            source = "\n".join(FENCED.findall(cell.source)) or cell.source
            self.codes.append(statements.parse(dataclasses.replace(cell, source=source)))
            self.codes.sort(key=lambda code: code.cell.number)
            for name in dict.fromkeys(wanted):
                self.copies[name] = self._attempts(name)
                self.notes.append(message("note.in-text-cell", name=name))

    def _note_on(self, name: str, cells: list[Cell]) -> None:
        copies = self.copies[name]
        if not copies and name not in defined_names(cells):
            self.notes.append(message("note.cell-missing", name=name))
        elif copies and any(cell.tag == name for cell in cells) and all(c.cell.tag != name for c in copies):
            self.notes.append(message("note.found-elsewhere", name=name, cell=copies[-1].cell.number))
        if any(
            statements.is_stub(node) for code in copies for statement in code.statements for node in statement.walk()
        ):
            self.notes.append(message("note.stub", name=name))


def _continues(cell: Cell, first: Cell) -> bool:
    lines = [line for line in cell.source.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    if not lines or lines[0][0].isspace():
        return bool(lines) or cell.tag == first.tag
    return cell.tag == first.tag and not statements.is_python(cell.source)


def _damage(lesson: Lesson, cells: list[Cell]) -> list[Message]:
    tags = [cell.tag for cell in cells if cell.tag in lesson.roles]
    if not tags and lesson.roles:
        return [Message("note.no-tags")]
    notes = []
    if repeated := [tag for tag, count in Counter(tags).items() if count > 1]:
        notes.append(message("note.duplicated", cells=repeated))
    present = {*tags, *(original.tag for cell in cells if (original := lesson.original(cell)))}
    # Of the other cells, an earlier release may have had fewer.
    if missing := [
        tag for tag in lesson.roles if tag not in present and tag.removeprefix(CHECK_PREFIX) in lesson.points
    ]:
        notes.append(message("note.deleted", cells=missing))
    if (order := list(dict.fromkeys(tags))) != [tag for tag in lesson.roles if tag in order]:
        notes.append(Message("note.out-of-order"))
    return notes
