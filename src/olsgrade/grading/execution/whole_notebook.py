"""Runs a student's notebook from top to bottom, as nbgrader does, with the instructor's tests and locked cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from olsgrade.common.messages import Message
from olsgrade.grading.execution.remote_function import MAX_FATAL_STATEMENTS, StudentProcess
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError


@dataclass
class Step:
    cell: Cell
    reply: wire.Reply | None = None  # None if it was stopped, or never reached
    stopped: Message | None = None  # what it did


def steps_for(lesson: Lesson, part: str, cells: list[Cell], tests: Mapping[str, str]) -> list[Step]:
    """One of the instructor's cells that is gone is put back, before the next of the lesson's cells that is there."""
    fixed = (each for each in lesson.cells if each.part == part and lesson.role(each.tag) in ("test", "locked"))
    ours = {each.tag: replace(each, source=tests.get(each.tag, each.source), number=-each.number) for each in fixed}
    given = [(cell, _in_lesson(lesson, cell)) for cell in cells if cell.part == part]
    present = {original.tag for _, original in given if original}
    pending, in_order = dict(ours), list[Cell]()
    for cell, original in given:
        gone = [
            tag for tag, each in pending.items() if tag not in present and original and -each.number < original.number
        ]
        in_order += map(pending.pop, gone)
        if not original or original.tag not in ours:
            in_order.append(cell)
        elif original.tag in pending:
            in_order.append(pending.pop(original.tag))
    return [Step(cell) for cell in [*in_order, *pending.values()] if cell.kind == "code"]


def run(student_process: StudentProcess, steps: list[Step], modules: dict[str, wire.Run], pictured: set[int]) -> None:
    """After a cell that hangs or crashes, the notebook starts again without it. `pictured` has cells' numbers."""
    for _ in range(MAX_FATAL_STATEMENTS + 1):
        process = student_process.start(with_shell=True)
        process.request(wire.Begin(modules=modules), lambda _: wire.Reply())
        for step in (each for each in steps if not each.stopped):
            request = wire.RunCell(step.cell.number, 1, step.cell.source, step.cell.number in pictured)
            try:
                step.reply = process.request(request, lambda _: wire.Reply())
            except StoppedError as error:
                student_process.sandbox.ensure_healthy()
                step.reply, step.stopped = None, error.deed
                break
        else:
            break
    student_process.discard()


def _in_lesson(lesson: Lesson, cell: Cell) -> Cell | None:
    """By its tag or else its text, which several cells may share."""
    if cell.tag in lesson.by_tag:
        return lesson.by_tag[cell.tag]
    alike = [each for each in lesson.cells if each.part == cell.part and each.source.strip() == cell.source.strip()]
    return alike[0] if len(alike) == 1 and cell.source.strip() else None
