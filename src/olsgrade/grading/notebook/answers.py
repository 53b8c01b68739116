"""Finds each exercise's answer in a student's notebook, whatever happened to the cells.

An exercise has the name of the function that it asks for, and its *answer cell* has that name as its tag. But cells get
deleted, moved, split and retyped, so an answer is found by what the cells say. Each cell that defines the function is a
*copy* of the answer. An exercise's *blank* is its answer cell as it was handed out. `docs/grading.md` has the rule,
under "Which code runs".

`lesson.cell_with_same_text(cell)` is None for a cell that the student wrote or changed. `defining(code, name)` gives
the statements of a cell that make `name`, which are its definition and then any that wrap or change it.
"""

import ast
import builtins
import copy
import dataclasses
import re
from collections import Counter
from collections.abc import Mapping

from olsgrade.common.messages import Message, message
from olsgrade.grading.notebook import outputs, statements
from olsgrade.grading.notebook.cells import MAX_CODE, Cell
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.own_files import OwnFiles
from olsgrade.grading.notebook.program import Namespace, defining
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.notebook.statements import Code, Statement

FENCED_CODE = re.compile(r"^```[^\n]*\n(.*?)^```", re.DOTALL | re.MULTILINE)  # in Markdown
DEFINED_NAME = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)", re.MULTILINE)
MAX_PIECES = 6  # the most cells that are joined into one


def defined_names(cells: list[Cell]) -> set[str]:
    """Return the cells' tags, and the names after their `def` and `class`. This is quick, since nothing is parsed."""
    return {name for cell in cells for name in (cell.tag, *DEFINED_NAME.findall(cell.source))}


class Answers:
    """The code in one student's notebook.

    `codes` has the parsed cells that the student wrote or changed. `copies` has each exercise's copies, in the
    notebook's order. `notes` says what was odd about the notebook.
    """

    def __init__(self, lesson: Lesson, cells: list[Cell], handed_in: Mapping[str, bytes]) -> None:
        """Find the answers in `cells`. `handed_in` has the files that came with the notebook, by name."""
        self.lesson = lesson
        self._cells = cells
        self.files = OwnFiles(cells, handed_in)
        self.notes = _notes_on_damage(lesson, cells)
        code_cells = self._join_split_cells([cell for cell in cells if cell.kind == "code"])
        # `files.parse` also takes in what a cell's `%run` or `import *` gets from the student's own files.
        self.codes = [self.files.parse(cell) for cell in code_cells if not lesson.cell_with_same_text(cell)]
        self.copies = {name: self._copies_of(name) for name in lesson.exercises}
        for cell in cells:
            if cell.kind != "code" and not lesson.cell_with_same_text(cell):
                self._recover_from_text(cell)
        # The note says that magics were skipped. Only the grading of exercises skips them: test cells run with magics.
        if lesson.exercises and any(code.has_magics for code in self.codes):
            self.notes.append(Message("note.magics"))
        for name in lesson.exercises:
            self._add_notes_on(name)

    def namespace(self, chosen: dict[str, Code]) -> Namespace:
        """Return the notebook's code with one answer for each exercise.

        That is the exercise's copy in `chosen`, or else its last copy, or else its blank.
        """
        blanks = self.lesson.blank_answers
        blanks_of_unanswered = [blanks[name] for name, copies in self.copies.items() if not copies]
        last_copies = {name: copies[-1] for name, copies in self.copies.items() if copies}
        codes = [*self.lesson.provided_code, *blanks_of_unanswered, *self.codes]  # every cell that may run
        answer_by_exercise = blanks | last_copies | chosen  # each answer is one of `codes`
        return Namespace(codes, answer_by_exercise, self.files.modules)

    def with_cell(self, cell: Cell) -> "Answers":
        """Return these answers with `cell` in place of the one that has its number. No other cell is parsed again.

        The cell that is replaced must be among `codes`.
        """
        changed = copy.copy(self)
        changed.codes = [statements.parse(cell) if code.cell.number == cell.number else code for code in self.codes]
        changed.copies = {name: changed._copies_of(name) for name in self.copies}
        return changed

    def passed_self_check(self, name: str) -> bool:
        """Tell whether the saved output shows that the exercise's self-check passed for the student.

        An output can be forged, so this is never a reason for points, only for a person to look.
        """
        return any(cell.tag == CHECK_PREFIX + name and outputs.ran_cleanly(cell) for cell in self._cells)

    def was_given(self, name: str) -> bool:
        """Tell whether the hand-out has the exercise's function filled in already.

        The student is then to mend it, or to write a class or a variable that it uses.
        """
        return _is_filled_in(defining(self.lesson.blank_answers[name], name))

    def is_bug_to_fix(self, name: str) -> bool:
        """Tell whether the task is to fix a bug: the hand-out defines the function, and all that the function needs."""
        if not self.was_given(name):
            return False
        blanks = self.lesson.blank_answers
        handout = Namespace([*self.lesson.provided_code, *blanks.values()], answers=blanks, modules={})
        other_exercises = self.lesson.exercises.keys() - {name}
        for statement in handout.needed_by(name, leave_out=other_exercises):
            reads_undefined_name = any(
                not handout.lookup(read, statement.cell_number) and not hasattr(builtins, read)
                for read in statement.reads
            )
            # An undefined name, or a stub (`raise NotImplementedError`), means that the student must write new code.
            if reads_undefined_name or statement.has_stub:
                return False
        return True

    def unusable_cell(self, name: str) -> Code | None:
        """Return a cell in which the student tried to define the exercise's function but failed, or else None.

        We first look, from the end, for a cell that cannot be parsed and has the exercise's tag or its `def`. Then we
        look for an answer cell that has code, but does not define `name`.
        """
        for code in reversed(self.codes):
            if code.error and (code.cell.tag == name or name in DEFINED_NAME.findall(code.cell.source)):
                return code
        for code in self.codes:
            if code.cell.tag == name and code.statements and not defining(code, name):
                return code
        return None

    def _copies_of(self, name: str) -> list[Code]:
        """Return the cells in which the student answered an exercise. Of cells with the same text, keep the last.

        A cell counts if it defines `name` as more than a blank function, with two exceptions that are numbered below.
        """
        definitions = {code: defining(code, name) for code in self.codes}
        copies = [code for code, definition in definitions.items() if _is_filled_in(definition)]
        if self.is_bug_to_fix(name):  # 1. A cell that holds only the hand-out's buggy function is no answer.
            buggy_definition = defining(self.lesson.blank_answers[name], name)[-1]  # usually the `def` statement
            buggy_tree = ast.dump(buggy_definition.node)  # comparing trees ignores comments and layout
            copies = [
                code
                for code in copies
                if not (len(code.statements) == 1 and ast.dump(code.statements[0].node) == buggy_tree)
            ]
        # 2. Outside the answer cell, a plain value like `gram = X.T @ X` is scratch work, unless nothing else is left.
        likely_copies = [
            code
            for code in copies
            if code.cell.tag == name or any(statement.makes_function for statement in definitions[code])
        ]
        return _without_repeats(likely_copies or copies)

    def _join_split_cells(self, cells: list[Cell]) -> list[Cell]:
        """Return the code cells, with each function that was split over several of them in one cell again."""
        joined_cells = []
        while cells:
            whole, count = _first_whole_cell(cells)
            if count > 1:
                self.notes.append(message("note.joined", cell=whole.number))
            joined_cells.append(whole)
            cells = cells[count:]
        return joined_cells

    def _recover_from_text(self, cell: Cell) -> None:
        """Read a text cell as code, if it defines an exercise that has no copy yet.

        If the cell has fenced code blocks, only those are read.
        """
        defined = DEFINED_NAME.findall(cell.source)
        unanswered = [name for name in defined if name in self.lesson.exercises and not self.copies[name]]
        if not unanswered or len(cell.source) >= MAX_CODE:
            return
        source = "\n".join(FENCED_CODE.findall(cell.source)) or cell.source
        self.codes.append(statements.parse(dataclasses.replace(cell, source=source)))
        self.codes.sort(key=lambda code: code.cell.number)
        for name in dict.fromkeys(unanswered):
            self.copies[name] = self._copies_of(name)
            self.notes.append(message("note.in-text-cell", name=name))

    def _add_notes_on(self, name: str) -> None:
        """Note if an exercise's cell is gone, if its answer is outside its cell, or if nbgrader's stub is left."""
        copies = self.copies[name]
        if not copies:
            if name not in defined_names(self._cells):
                self.notes.append(message("note.cell-missing", name=name))
            return
        has_answer_cell = any(cell.tag == name for cell in self._cells)
        if has_answer_cell and all(code.cell.tag != name for code in copies):
            self.notes.append(message("note.found-elsewhere", name=name, cell=copies[-1].cell.number))
        if any(statement.has_stub for code in copies for statement in code.statements):
            self.notes.append(message("note.stub", name=name))


def _is_filled_in(definition: list[Statement]) -> bool:
    """Tell whether the statements that make a name, as `defining` gives them, come to more than a blank function.

    The last one decides, since a blank `def gram` may be followed by `gram = lambda X: ...`.
    """
    return bool(definition) and not definition[-1].is_blank


def _without_repeats(codes: list[Code]) -> list[Code]:
    """Return the cells in their order. Of several with the same text, only the last is kept."""
    by_source: dict[str, Code] = {}
    for code in codes:
        by_source.pop(code.cell.source, None)  # so that the later cell also takes the later place
        by_source[code.cell.source] = code
    return list(by_source.values())


def _first_whole_cell(cells: list[Cell]) -> tuple[Cell, int]:
    """Return the first cell, joined with any that continue its function, and the number of cells that this used.

    Only a cell with a `def` or a `class` can be continued. As many cells as possible are joined, up to `MAX_PIECES`.
    Each must continue the first, and together they must be valid Python.
    """
    first = cells[0]
    if DEFINED_NAME.search(first.source):
        for count in range(min(MAX_PIECES, len(cells)), 1, -1):  # from the most cells down to two
            source = "\n".join(cell.source for cell in cells[:count])
            if all(_continues(cell, first) for cell in cells[1:count]) and statements.is_python(source):
                return dataclasses.replace(first, source=source), count
    return first, 1


def _continues(cell: Cell, first: Cell) -> bool:
    """Tell whether `cell` looks like a piece that was split off from the cell `first`.

    It does if its code starts with an indent. It also does if it has the same tag, and has no code or is not valid
    Python by itself.
    """
    code_lines = [line for line in cell.source.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    has_same_tag = cell.tag == first.tag
    if not code_lines:
        return has_same_tag
    starts_indented = code_lines[0][0].isspace()
    return starts_indented or (has_same_tag and not statements.is_python(cell.source))


def _notes_on_damage(lesson: Lesson, cells: list[Cell]) -> list[Message]:
    """Return notes on the lesson's cells that lost their tags, or were duplicated, deleted or put out of order."""
    lessons_tags = lesson.nbgrader_metadata  # its keys are the tags of nbgrader's cells, in the lesson's order
    tags = [cell.tag for cell in cells if cell.tag in lessons_tags]
    if lessons_tags and not tags:
        return [Message("note.no-tags")]
    notes = []
    if duplicated := [tag for tag, count in Counter(tags).items() if count > 1]:
        notes.append(message("note.duplicated", cells=duplicated))

    recognised_by_text = {original.tag for original in map(lesson.cell_with_same_text, cells) if original}
    present = recognised_by_text.union(tags)
    # Only questions and their self-checks must be there. An earlier hand-out may have had fewer of the other cells.
    expected = [tag for tag in lessons_tags if tag.removeprefix(CHECK_PREFIX) in lesson.questions]
    if deleted := [tag for tag in expected if tag not in present]:
        notes.append(message("note.deleted", cells=deleted))

    students_order = list(dict.fromkeys(tags))
    lessons_order = [tag for tag in lessons_tags if tag in students_order]
    if students_order != lessons_order:
        notes.append(Message("note.out-of-order"))
    return notes
