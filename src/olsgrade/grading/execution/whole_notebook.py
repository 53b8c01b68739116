"""Runs a student's notebooks from top to bottom, as nbgrader does, with the instructor's tests and locked cells."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from msgspec import field

from olsgrade.common import files
from olsgrade.common.messages import Message
from olsgrade.grading.execution.remote_function import MAX_FATAL_STATEMENTS
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import StoppedError
from olsgrade.sandbox.server import FIRST_NOTEBOOK, NEXT_NOTEBOOK

ANSWERS = ("answer", "by hand", "exercise")  # the roles of the cells that a student fills in
NO_OUTPUTS = wire.Outputs()


class WholeTests(files.Stored, frozen=True, kw_only=True):
    """What `release` keeps of an nbgrader assignment for grading it."""

    sources: dict[str, str]  # of the test cells by tag, with the hidden parts
    solution: dict[str, str] = field(default_factory=dict)  # the instructor's code cells, by tag
    timeout: float = 30  # the course's seconds for a cell, or 0 for no limit
    students_files: list[str] = field(default_factory=list)  # of the hand-out, where the student's copy counts


@dataclass
class Step:
    cell: Cell
    stopped: Message | None = None  # what it did for its process to end
    has_run: bool = False  # to its end or to an error, in a process that lived on
    value: wire.Value = None  # of its last line
    error: wire.Raised | None = None
    outputs: wire.Outputs = NO_OUTPUTS


def steps_for(lesson: Lesson, cells: list[Cell], tests: Mapping[str, str]) -> list[Step]:
    """Return the code cells to run, notebook by notebook. The instructor's own cells have negative numbers."""
    parts = dict.fromkeys(cell.part for cell in cells)
    in_order = (cell for part in parts for cell in _with_our_cells(lesson, part, cells, tests))
    return [Step(cell) for cell in in_order if cell.kind == "code"]


def run(
    sandbox: Sandbox, steps: list[Step], folder: Mapping[str, bytes], timeout: float, pictured: Collection[int] = ()
) -> None:
    """Fill in the steps. Each notebook has its own process, and all share one copy of the folder.

    After a cell that ends its process, all starts again without it. `pictured` has cells' numbers.
    """
    if not steps:
        return
    for _ in range(MAX_FATAL_STATEMENTS + 1):
        process, part = sandbox.start(FIRST_NOTEBOOK), steps[0].cell.part
        for name, content in folder.items():
            process.request(wire.DataFile(name, content), lambda _: wire.Reply())
        for step in (step for step in steps if not step.stopped):
            if step.cell.part != part:
                process, part = sandbox.start(NEXT_NOTEBOOK), step.cell.part
            request = wire.RunCell(step.cell.number, step.cell.source, timeout, step.cell.number in pictured)
            try:
                reply = process.request(request, lambda _: wire.Reply())
            except StoppedError as error:
                sandbox.ensure_healthy()
                step.has_run, step.stopped = False, error.deed
                break
            step.has_run, step.value, step.error = True, reply.value, reply.raised
            step.outputs = reply.outputs or NO_OUTPUTS
        else:
            break
    sandbox.stop()


def _with_our_cells(lesson: Lesson, part: str, cells: list[Cell], tests: Mapping[str, str]) -> list[Cell]:
    """Return one notebook's cells, with the instructor's version of each test and locked cell.

    One that is gone is put back, before the next of the lesson's cells that is there. Of several copies, the first
    that is below its answers counts, and the others run as the student's own.
    """
    fixed = (cell for cell in lesson.cells if cell.part == part and lesson.role(cell.tag) in ("test", "locked"))
    ours = {cell.tag: replace(cell, source=tests.get(cell.tag, cell.source), number=-cell.number) for cell in fixed}
    given = [cell for cell in cells if cell.part == part]
    tags = {cell.tag for cell in given}
    originals = [_in_lesson(lesson, cell, tags) for cell in given]
    gone = [cell for tag, cell in ours.items() if lesson.by_tag[tag] not in originals]
    pending, in_order = set(ours), list[Cell]()
    for position, (cell, original) in enumerate(zip(given, originals, strict=True)):
        while original and gone and -gone[0].number < original.number:
            in_order.append(gone.pop(0))
        if original and original.tag in pending and not _is_copied_up(lesson, original, originals[position + 1 :]):
            pending.remove(original.tag)
            in_order.append(ours[original.tag])
        else:
            in_order.append(replace(cell, tag="") if cell.tag in ours else cell)
    return in_order + gone


def _is_copied_up(lesson: Lesson, original: Cell, below: list[Cell | None]) -> bool:
    """Whether the cell comes again further down, as does an answer that belongs above it."""
    answers = (cell for cell in below if cell and lesson.role(cell.tag) in ANSWERS)
    return original in below and any(answer.number < original.number for answer in answers)


def _in_lesson(lesson: Lesson, cell: Cell, tags: set[str]) -> Cell | None:
    """Return the lesson's cell that this one is: by its tag, or else by the text of one whose tag is not in `tags`."""
    if cell.tag in lesson.by_tag:
        return lesson.by_tag[cell.tag]
    alike = [ours for ours in lesson.cells if ours.part == cell.part and ours.source.strip() == cell.source.strip()]
    return alike[0] if len(alike) == 1 and cell.source.strip() and alike[0].tag not in tags else None
