"""Marks nbgrader's test cells, and gives code that is marked by hand its outputs.

Code that has met a hidden test could repeat its values. So any output or error's message that a student may read comes
from a second run, which has only the hand-out's tests.
"""

import base64
import builtins
import dataclasses
import difflib
import itertools
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from olsgrade.common.errors import UserError
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, Words, message
from olsgrade.grading import display
from olsgrade.grading.execution import whole_notebook
from olsgrade.grading.execution.whole_notebook import ANSWERS, Step, WholeTests
from olsgrade.grading.findings import ExerciseResult, Mistake
from olsgrade.grading.notebook import written_answers
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox

INTERRUPTED = "KeyboardInterrupt"  # what a cell raises at the course's timeout
LONGEST_LINE = 200  # that feedback quotes


@dataclasses.dataclass
class Marker:
    """Marks the test cells of one assignment. `data` has the files of its hand-out."""

    sandbox: Sandbox
    lesson: Lesson
    tests: WholeTests
    data: Mapping[str, bytes]

    def grade(self, cells: list[Cell], handed_in: Mapping[str, bytes]) -> tuple[dict[str, ExerciseResult], list[Cell]]:
        """Return each test's result, and the cells again, with new outputs where a marker will look."""
        lesson = self.lesson
        students_own = {name: handed_in[name] for name in self.tests.students_files if name in handed_in}
        folder = {**handed_in, **self.data, **students_own}
        under_a_question = (cell for question, cell in written_answers.by_question(lesson, cells) if question)
        by_hand = {cell.number for cell in under_a_question if not lesson.original(cell)}
        steps = whole_notebook.steps_for(lesson, cells, self.tests.sources)
        whole_notebook.run(self.sandbox, steps, folder, self.tests.timeout, by_hand)
        shown = self._without_hidden_tests(steps, folder, by_hand)
        results = {tag: self._blank(tag) for tag in lesson.tests}
        outputs = {}
        for position, step in enumerate(steps):
            if (tag := step.cell.tag) in lesson.tests:
                results[tag] = self._result(steps[: position + 1], shown[position])
            elif step.cell.number in by_hand and shown[position].has_run:
                outputs[step.cell.number] = _outputs(shown[position])
        return results, [dataclasses.replace(cell, outputs=outputs.get(cell.number, cell.outputs)) for cell in cells]

    def prove_solution(self) -> None:
        """Raise `UserError`, with the reasons, if the instructor's own solution loses a point here."""
        solution = self.tests.solution
        if not solution:  # an earlier version of olsgrade kept none
            return
        cells = [dataclasses.replace(cell, source=solution.get(cell.tag, cell.source)) for cell in self.lesson.cells]
        steps = whole_notebook.steps_for(self.lesson, cells, self.tests.sources)
        whole_notebook.run(self.sandbox, steps, self.data, self.tests.timeout)
        troubles: list[str] = []
        for position, step in enumerate(steps):
            troubles += _troubles(step)
            points = self.lesson.tests.get(step.cell.tag)
            if points and self._result(steps[: position + 1], step).score != points:
                raise UserError(
                    f"The solution of {self.lesson.name} loses points in the test cell {step.cell.tag}, so a right "
                    f"answer would too. {' '.join(troubles)} Change the notebook or install what it needs, and run "
                    "`olsgrade release`. docs/nbgrader.md says what the sandbox refuses."
                )

    def _blank(self, test: str) -> ExerciseResult:
        return ExerciseResult(test, self.lesson.tests[test], "not attempted", 0)

    def _without_hidden_tests(self, steps: list[Step], folder: Mapping[str, bytes], by_hand: set[int]) -> list[Step]:
        """Return the steps as they go with the hand-out's tests. They are run only as far as any has words to show."""
        cells = [self._as_handed_out(step.cell) for step in steps]
        hidden = [position for position, step in enumerate(steps) if cells[position] != step.cell]
        if not hidden:
            return steps
        again = [Step(cell, stopped=step.stopped) for cell, step in zip(cells, steps, strict=True)]
        wanted = [position for position, step in enumerate(steps) if step.cell.number in by_hand or self._quotes(step)]
        if wanted and wanted[-1] >= hidden[0]:
            whole_notebook.run(self.sandbox, again[: wanted[-1] + 1], folder, self.tests.timeout, by_hand)
        return steps[: hidden[0]] + again[hidden[0] :]

    def _as_handed_out(self, cell: Cell) -> Cell:
        is_test = cell.tag in self.lesson.tests
        return dataclasses.replace(cell, source=self.lesson.by_tag[cell.tag].source) if is_test else cell

    def _quotes(self, step: Step) -> bool:
        """Whether the step is a test that fails at a visible line, with a message of the error's own."""
        return bool(
            step.error and step.error.message and step.cell.tag in self.lesson.tests and self._visible_line(step)
        )

    def _visible_line(self, step: Step) -> str:
        """Return the line at which a test failed, if the hand-out has it in that place."""
        number = step.outputs.line
        whole, visible = _lines(step.cell), _lines(self._as_handed_out(step.cell))
        shared = difflib.SequenceMatcher(None, whole, visible, autojunk=False).get_matching_blocks()
        return _line(step.cell, number) if any(start < number <= start + size for start, _, size in shared) else ""

    def _result(self, so_far: list[Step], shown: Step) -> ExerciseResult:
        """Return the result of the test that `so_far` ends with. What we refused before it puts a loss in doubt."""
        result = self._as_it_went(so_far, shown)
        refusal = next(self._refusals(so_far), None)
        if refusal is None or result.score == result.max_score:
            return result
        return _flagged_result(replace(result, mistake=None, explanation=[]), refusal)

    def _refusals(self, so_far: list[Step]) -> Iterator[Flag]:
        """Yield a flag for all that we refused or ended. The solution did without the lesson's own `!` lines."""
        test = so_far[-1].cell.tag
        for step in so_far:
            if step.stopped:
                yield Flag.with_key("doubt.test-after-stop", test, cell=self._named(step.cell), deed=step.stopped)
            for refused in step.outputs.refused:
                is_the_lessons = refused.startswith("!") and (step.cell.number < 0 or self.lesson.original(step.cell))
                if not is_the_lessons:
                    yield Flag.with_key("doubt.test-after-refusal", test, cell=self._named(step.cell), what=refused)

    def _named(self, cell: Cell) -> str:
        """Return the first line that the student sees in a cell."""
        return _line(self._as_handed_out(cell), 1) or cell.tag

    def _as_it_went(self, so_far: list[Step], shown: Step) -> ExerciseResult:
        """Return the result of the test that `so_far` ends with, as if we had refused nothing."""
        step = so_far[-1]
        blank = self._blank(step.cell.tag)
        notebook = [earlier for earlier in so_far if earlier.cell.part == step.cell.part]
        answer = _answer(self.lesson, notebook[:-1])
        result = replace(blank, text="\n\n".join(earlier.cell.source for earlier in answer))
        if not step.has_run:
            return _flagged_result(result, Flag.with_key("doubt.test-unreached", result.name))
        if step.error:
            modules = (earlier.error.missing_module for earlier in notebook if earlier.error)
            if (module := next(filter(None, modules), "")) and "AssertionError" not in step.error.types:
                return _flagged_result(result, Flag.with_key("doubt.test-needs-module", result.name, module=module))
            if answer and all(self.lesson.original(earlier.cell) for earlier in answer):
                return blank
            return _failed(result, list(self._about_error(notebook, answer, shown)))
        if step.outputs.complains:
            return _unclear_result(result, "test.complains")
        return _by_last_line(result, step.value)

    def _about_error(self, notebook: list[Step], answer: list[Step], shown: Step) -> Iterator[Words]:
        """Yield the feedback on a test that raised an error. `shown` is that test without its hidden part."""
        test = notebook[-1]
        assert test.error
        for step in notebook:
            if step.error and INTERRUPTED in step.error.types:
                yield message("test.timed-out", cell=self._named(step.cell), seconds=self.tests.timeout)
        if line := self._visible_line(test):
            is_same_failure = shown.error and self._visible_line(shown) == line
            error = display.described(shown.error) if shown.error and is_same_failure else _kind(test.error)
            yield message("test.fails", line=line, error=error)
        else:
            yield message("test.hidden-fails", kind=_kind(test.error))
        theirs = {step.cell.number: step.cell for step in notebook if step.cell.number > 0}
        earlier = [step.error for step in answer if step.error]
        for raised in (test.error, *earlier[:1]):
            if raised is not test.error:
                yield message("test.earlier-error", kind=_kind(raised))
            if raised.cell in theirs and raised.line:
                yield message("said.line", number=raised.line, line=_line(theirs[raised.cell], raised.line))


def _troubles(step: Step) -> Iterator[str]:
    """Yield, for the instructor, all that may have gone wrong in a step."""
    cell = f"The cell {step.cell.tag}"
    if step.stopped:
        yield f"{cell} {step.stopped}"
    if step.outputs.refused:
        yield f"{cell} is refused `{step.outputs.refused[0]}` by the sandbox."
    if step.error and INTERRUPTED in step.error.types:
        yield f"{cell} takes longer than `c.Execute.timeout` in nbgrader_config.py allows."
    elif step.error:
        yield f"{cell} raises {display.described(step.error).rstrip('.')}."
    if step.outputs.complains:
        yield f"{cell} writes to stderr."
    if step.value is not None and step.cell.number < 0:
        yield f"{cell} ends in {display.show(step.value)}."


def _by_last_line(result: ExerciseResult, value: wire.Value) -> ExerciseResult:
    """Return the result of a test that raised nothing. It may end in the points that it gives."""
    if value is False:
        return _failed(result, [Message("test.false")])
    points = result.max_score if value is None or value is True else value
    if not isinstance(points, int | float) or not 0 <= points <= result.max_score:
        return _unclear_result(result, "test.odd-score")
    if points == result.max_score:
        return replace(result, status="right", score=points, floor=points)
    partly = _failed(result, [Message("test.partly")])
    return replace(partly, status="partly right" if points else "wrong", score=float(points), floor=float(points))


def _answer(lesson: Lesson, before: list[Step]) -> list[Step]:
    """Return what the student wrote for a test: back from it to the test of another answer."""
    found: list[Step] = []
    for step in reversed(before):
        if found and (step.cell.tag in lesson.points):
            break
        is_theirs = lesson.role(step.cell.tag) in ANSWERS or not lesson.original(step.cell)
        found += [step] if is_theirs and step.cell.number > 0 else []
    in_order = found[::-1]
    return list(itertools.dropwhile(lambda step: not lesson.role(step.cell.tag), in_order)) or in_order


def _kind(error: wire.Raised) -> str:
    """Return the nearest of Python's own classes of an error. Any other name could be made to spell a hidden value."""
    return next((name for name in error.types if hasattr(builtins, name)), "Exception")


def _lines(cell: Cell) -> list[str]:
    """Return a cell's lines as IPython counts them: from the first that is not blank."""
    return cell.source.lstrip().split("\n")


def _line(cell: Cell, number: int) -> str:
    return "".join(_lines(cell)[number - 1 : number]).strip()[:LONGEST_LINE] if number else ""


def _failed(result: ExerciseResult, said: list[Words]) -> ExerciseResult:
    return replace(result, status="wrong", mistake=Mistake.from_message(Message("wrong.test")), explanation=said)


def _unclear_result(result: ExerciseResult, sign: str) -> ExerciseResult:
    return _flagged_result(result, Flag.with_key("doubt.test-unclear", result.name, sign=Message(sign)))


def _flagged_result(result: ExerciseResult, flag: Flag) -> ExerciseResult:
    """Leave the mark to a person. A test without points holds up no mark."""
    return replace(
        result, status="not graded", score=None if result.max_score else 0, flag=flag if result.max_score else None
    )


def _outputs(step: Step) -> list[object]:
    """Return outputs as a notebook saves them. Where the cell fails for us, the marker sees the student's."""
    pictures = [{"data": {"image/png": base64.b64encode(png).decode()}} for png in step.outputs.pictures]
    fresh: list[object] = [{"text": step.outputs.text}, *pictures]
    saved = step.cell.outputs if isinstance(step.cell.outputs, list) else []
    if step.error:
        return [*(saved or fresh), {"text": display.described(step.error)}]
    return saved if saved and step.outputs.refused else fresh
