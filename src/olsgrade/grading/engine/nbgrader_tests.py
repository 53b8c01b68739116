"""Marks nbgrader's test cells, and gives code that is marked by hand its outputs."""

import base64
import dataclasses
import itertools
from collections.abc import Mapping

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, Words, message
from olsgrade.grading import display
from olsgrade.grading.execution import whole_notebook
from olsgrade.grading.execution.remote_function import StudentProcess
from olsgrade.grading.execution.whole_notebook import Step
from olsgrade.grading.findings import ExerciseResult, Mistake
from olsgrade.grading.notebook import written_answers
from olsgrade.grading.notebook.answers import Answers
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.sandbox import wire


class WholeTests(files.Stored, frozen=True, kw_only=True):
    sources: dict[str, str]  # by tag, with the hidden parts


def grade(
    student_process: StudentProcess, answers: Answers, cells: list[Cell], tests: Mapping[str, str]
) -> tuple[dict[str, ExerciseResult], list[Cell]]:
    """Also gives the cells again, with new outputs where a marker will look."""
    lesson, results, outputs = answers.lesson, {}, {}
    modules = {name: wire.Run(0, 1, code.cell.source) for name, code in answers.files.modules.items()}
    under_a_question = (cell for question, cell in written_answers.by_question(lesson, cells) if question)
    for_a_marker = {cell.number for cell in under_a_question if not lesson.original(cell)}
    for part in lesson.parts:
        steps = whole_notebook.steps_for(lesson, part, cells, tests)
        by_hand = {each.cell.number for each in steps} & for_a_marker
        is_handed_in = any(cell.part == part for cell in cells)
        if is_handed_in and (by_hand or any(each.cell.tag in lesson.tests for each in steps)):
            whole_notebook.run(student_process, steps, modules, by_hand)
        for position, step in enumerate(steps):
            if (tag := step.cell.tag) in lesson.tests:
                blank = ExerciseResult(tag, lesson.tests[tag], "not attempted", 0)
                results[tag] = _result(lesson, blank, steps[:position], step) if is_handed_in else blank
            elif step.cell.number in by_hand and step.reply:
                outputs[step.cell.number] = _outputs(step.cell, step.reply)
    return results, [dataclasses.replace(cell, outputs=outputs.get(cell.number, cell.outputs)) for cell in cells]


def _result(lesson: Lesson, blank: ExerciseResult, before: list[Step], step: Step) -> ExerciseResult:
    answer = _answer(lesson, before)
    result = replace(blank, text="\n\n".join(each.cell.source for each in answer))
    reply = step.reply
    if step.stopped:
        return _failed(result, [message("test.stopped", deed=step.stopped)])
    if reply is None or reply.outputs is None:
        return _flagged_result(result, Flag.with_key("doubt.test-unreached", result.name))
    if reply.raised:
        errors = [each.reply.raised for each in [*before, step] if each.reply and each.reply.raised]
        module = next((error.missing_module for error in errors if error.missing_module), "")
        if module and "AssertionError" not in reply.raised.types:
            return _flagged_result(result, Flag.with_key("doubt.test-needs-module", result.name, module=module))
        if answer and all(lesson.original(each.cell) for each in answer):
            return blank
        return _failed(result, _about_error(lesson, before, answer, step))
    if reply.outputs.complains:
        return _flagged_result(result, Flag.with_key("doubt.test-unclear", result.name, sign=Message("test.complains")))
    return _by_last_line(result, reply.value)


def _by_last_line(result: ExerciseResult, value: wire.Value) -> ExerciseResult:
    """A test may end in the points that it gives."""
    if value is False:
        return _failed(result, [Message("test.false")])
    points = result.max_score if value is None or value is True else value
    if not isinstance(points, int | float) or not 0 <= points <= result.max_score:
        sign = message("test.odd-score", value=display.show(value))
        return _flagged_result(result, Flag.with_key("doubt.test-unclear", result.name, sign=sign))
    if points == result.max_score:
        return replace(result, status="right", score=points, floor=points)
    partly = _failed(result, [Message("test.partly")])
    return replace(partly, status="partly right" if points else "wrong", score=float(points), floor=float(points))


def _answer(lesson: Lesson, before: list[Step]) -> list[Step]:
    """What the student wrote for a test: back from it to the test of another answer."""
    found: list[Step] = []
    for step in reversed(before):
        if found and (step.cell.tag in lesson.points):
            break
        is_theirs = lesson.role(step.cell.tag) in ("answer", "by hand", "exercise") or not lesson.original(step.cell)
        found += [step] if is_theirs and step.cell.number > 0 else []
    in_order = found[::-1]
    return list(itertools.dropwhile(lambda each: not lesson.role(each.cell.tag), in_order)) or in_order


def _about_error(lesson: Lesson, before: list[Step], answer: list[Step], step: Step) -> list[Words]:
    """An error's message may hold what a hidden test asks for, so only that of a visible line is shown."""
    assert step.reply and step.reply.raised and step.reply.outputs
    error, number = step.reply.raised, step.reply.outputs.line
    line = _line(step.cell, number)
    visible = lesson.by_tag[step.cell.tag].source
    is_visible = line and line in map(str.strip, visible.split("\n")) and not _is_hidden(step.cell.source, number)
    said: list[Words] = [
        message("test.fails", line=line[:200], error=display.described(error))
        if is_visible
        else message("test.hidden-fails", kind=error.types[0])
    ]
    theirs = {each.cell.number: each.cell for each in before if each.cell.number > 0}
    earlier = [each.reply.raised for each in answer if each.reply and each.reply.raised]
    for each in (error, *earlier[:1]):
        said += [message("test.earlier-error", kind=each.types[0])] if each is not error else []
        if each.cell in theirs and each.line:
            said.append(message("said.line", number=each.line, line=_line(theirs[each.cell], each.line)[:200]))
    return said


def _is_hidden(source: str, number: int) -> bool:
    above = "\n".join(source.lstrip("\n").split("\n")[:number])
    return above.rfind("BEGIN HIDDEN TESTS") > above.rfind("END HIDDEN TESTS")


def _line(cell: Cell, number: int) -> str:
    """IPython counts from the first line that is not blank."""
    return "".join(cell.source.lstrip("\n").split("\n")[number - 1 : number]).strip() if number else ""


def _failed(result: ExerciseResult, said: list[Words]) -> ExerciseResult:
    return replace(result, status="wrong", mistake=Mistake.from_message(Message("wrong.test")), explanation=said)


def _flagged_result(result: ExerciseResult, flag: Flag) -> ExerciseResult:
    """A test without points holds up no mark."""
    return replace(
        result, status="not graded", score=None if result.max_score else 0, flag=flag if result.max_score else None
    )


def _outputs(cell: Cell, reply: wire.Reply) -> list[object]:
    """As a notebook saves them. Where the cell fails for us, the marker also sees what it showed the student."""
    assert reply.outputs
    pictures = [{"data": {"image/png": base64.b64encode(each).decode()}} for each in reply.outputs.pictures]
    fresh: list[object] = [{"text": reply.outputs.text}, *pictures]
    if not reply.raised:
        return fresh
    saved = cell.outputs if isinstance(cell.outputs, list) else []
    return [*(saved or fresh), {"text": display.described(reply.raised)}]
