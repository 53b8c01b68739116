"""Runs a student's notebooks from top to bottom, as nbgrader does, with the instructor's test cells and locked cells.

This is for an assignment that was made for nbgrader. Its notebooks are the *parts* of one lesson. A cell's *tag* is its
nbgrader ID, and its *role* says what it is for, such as "test". `docs/nbgrader.md` has the rules, under "How the
notebooks run".
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from msgspec import field

from olsgrade.common import files
from olsgrade.common.messages import Message
from olsgrade.grading.execution.remote_function import MAX_RESTARTS, no_stand_in
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import StoppedError
from olsgrade.sandbox.server import FIRST_NOTEBOOK, NEXT_NOTEBOOK

ANSWER_ROLES = ("answer", "by hand", "exercise")  # of the cells that a student fills in
FIXED_ROLES = ("test", "locked")  # of the cells that always run in the instructor's version
NO_OUTPUTS = wire.Outputs()


class WholeTests(files.Stored, frozen=True, kw_only=True):
    """What `olsgrade release` keeps of an nbgrader assignment for grading it."""

    sources: dict[str, str]  # the text of each test cell with its hidden tests, by tag
    solution: dict[str, str] = field(default_factory=dict)  # the instructor's code cells, by tag
    timeout: float = 30  # the seconds that a cell may take, or 0 for no limit
    students_files: list[str] = field(default_factory=list)  # files of the hand-out of which the student's copy counts


@dataclass
class Step:
    """One code cell to run. `run` fills in what happened."""

    cell: Cell
    stopped: Message | None = None  # how the cell ended its process, such as by a crash. None if it did not
    has_run: bool = False  # it ran to its end or to an error, and the process lived on
    value: wire.Value = None  # of its last line
    error: wire.Raised | None = None
    outputs: wire.Outputs = NO_OUTPUTS

    @property
    def is_students(self) -> bool:
        """Whether the cell is the student's, and not the instructor's version of a test cell or a locked cell."""
        return self.cell.number > 0


def steps_for(lesson: Lesson, cells: list[Cell], test_sources: Mapping[str, str]) -> list[Step]:
    """Return a step for each code cell to run: the student's `cells`, with the instructor's tests and locked cells.

    `test_sources` has the text of each test cell by tag, with the hidden tests that the lesson's own copy lacks.
    """
    steps = []
    for part in dict.fromkeys(cell.notebook_name for cell in cells):
        instructors_cells = {}
        for cell in lesson.cells:
            if cell.notebook_name == part and lesson.role(cell.tag) in FIXED_ROLES:
                source = test_sources.get(cell.tag, cell.source)
                # A negative number marks the cell as the instructor's.
                instructors_cells[cell.tag] = replace(cell, source=source, number=-cell.number)
        students_cells = [cell for cell in cells if cell.notebook_name == part]
        merged = _merged(lesson, students_cells, instructors_cells)
        steps += [Step(cell) for cell in merged if cell.kind == "code"]
    return steps


def run(
    sandbox: Sandbox,
    steps: list[Step],
    folder: Mapping[str, bytes],
    timeout: float,
    keep_plots_of: Collection[int] = (),
) -> None:
    """Run the steps' cells in order, and write what happened into each step.

    Each notebook has its own process, and they share one copy of the files in `folder`. If a cell ends its process, as
    by a crash, the run starts again from the first step and skips that cell. After `MAX_RESTARTS` new starts,
    the next such cell ends the run for good. `keep_plots_of` has the numbers of the cells whose plots are wanted.
    """
    if not steps:
        return
    for _ in range(MAX_RESTARTS + 1):  # the first run, and each new start
        process = sandbox.start(FIRST_NOTEBOOK)
        part = steps[0].cell.notebook_name
        for name, content in folder.items():
            # During a request, a process may ask the grader to call a function. `no_stand_in` gives it an empty reply.
            process.request(wire.DataFile(name, content), no_stand_in)
        for step in steps:
            cell = step.cell
            if step.stopped:  # this cell ended the process in an earlier run
                continue
            if cell.notebook_name != part:
                process = sandbox.start(NEXT_NOTEBOOK)  # a new process, with the same files
                part = cell.notebook_name
            request = wire.RunCell(cell.number, cell.source, timeout, with_pictures=cell.number in keep_plots_of)
            try:
                reply = process.request(request, no_stand_in)
            except StoppedError as stop:
                sandbox.ensure_healthy()  # this raises an error if the sandbox itself failed, and not the cell
                step.has_run = False
                step.stopped = stop.what_happened
                break
            step.has_run = True
            step.value = reply.value
            step.error = reply.raised
            step.outputs = reply.outputs or NO_OUTPUTS
        else:  # no cell ended its process, so there is no need to start again
            break
    sandbox.stop()


def _merged(lesson: Lesson, students_cells: list[Cell], instructors_cells: dict[str, Cell]) -> list[Cell]:
    """Return the cells of one notebook, with the instructor's version in place of each test cell and locked cell.

    `instructors_cells` has those versions by tag, each with its number in the lesson negated. Each is used once:

    1. If the student deleted the cell, it is put back before the next of the lesson's cells that is still there.
    2. Otherwise the instructor's version replaces the student's copy. If the student has several copies, it replaces
       the first copy that does not stand too early, as `_is_copied_up` decides. The last copy is never too early.
    3. Any other copy loses its tag, and runs as the student's own.
    """
    students_tags = {cell.tag for cell in students_cells}
    # For each of the student's cells, this has the lesson's cell that it came from, or None if they added it.
    originals = [_original_of(lesson, cell, students_tags) for cell in students_cells]
    deleted = [cell for tag, cell in instructors_cells.items() if lesson.by_tag[tag] not in originals]
    unplaced = dict(instructors_cells)  # those that have not yet replaced a cell
    merged = []
    for position, (cell, original) in enumerate(zip(students_cells, originals, strict=True)):
        # Rule 1. `deleted` is in the lesson's order, so those that belong above this cell are at its front.
        while original and deleted and abs(deleted[0].number) < original.number:
            merged.append(deleted.pop(0))
        originals_below = originals[position + 1 :]
        if original and original.tag in unplaced and not _is_copied_up(lesson, original, originals_below):
            merged.append(unplaced.pop(original.tag))  # rule 2
        elif cell.tag in instructors_cells:  # rule 3
            merged.append(replace(cell, tag=""))
        else:
            merged.append(cell)
    return merged + deleted  # what is left of `deleted` belongs at the end


def _is_copied_up(lesson: Lesson, original: Cell, originals_below: list[Cell | None]) -> bool:
    """Tell whether a copy of the lesson's cell `original` stands too early in a student's notebook to count.

    If the lesson has "answer, test" and the student has "test, answer, test", that is so for the first test.
    `originals_below` has the lesson's cell for each cell below the copy, or None for one that the student added.
    """
    has_later_copy = original in originals_below
    answers_below = (cell for cell in originals_below if cell and lesson.role(cell.tag) in ANSWER_ROLES)
    # In the lesson, a cell with a lower number stands above `original`, and so is meant to run before it.
    return has_later_copy and any(answer.number < original.number for answer in answers_below)


def _original_of(lesson: Lesson, cell: Cell, students_tags: set[str]) -> Cell | None:
    """Return the lesson's cell that a student's cell came from, or None if they added it.

    Cells are matched by tag. A cell that lost its tag is matched by its text, if exactly one of the lesson's cells has
    that text, and no other cell of the student's has that lesson cell's tag. `students_tags` has their cells' tags.
    """
    if cell.tag in lesson.by_tag:
        return lesson.by_tag[cell.tag]
    text = cell.source.strip()
    matches = [
        match for match in lesson.cells if match.notebook_name == cell.notebook_name and match.source.strip() == text
    ]
    if text and len(matches) == 1 and matches[0].tag not in students_tags:
        return matches[0]
    return None
