"""Marks the test cells of an nbgrader assignment, and gives fresh outputs to the code that a person marks.

A *step* is one code cell with what happened when it ran. A *test* is a test cell, named by its tag. A *flag* leaves a
test's mark to a person. `docs/nbgrader.md` has the rules, under "How the notebooks run".

Code that has met a hidden test could repeat that test's values. So any output or error message that a student may read
comes from a second run, which has only the hand-out's tests. Its steps are the *public* steps.

`lesson.cell_with_same_text(cell)` is None for a cell that the student wrote or changed. `step.is_students` is false
only for a test cell or a locked cell, which run in the instructor's version. `lesson.test_cells` has the points of each
test, by its tag.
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
from olsgrade.grading.execution.whole_notebook import ANSWER_ROLES, Step, WholeTests
from olsgrade.grading.findings import ExerciseResult, Mistake
from olsgrade.grading.notebook import written_answers
from olsgrade.grading.notebook.cells import Cell, line_of
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.statements import LONGEST_LINE
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox

TIMEOUT_ERROR = "KeyboardInterrupt"  # what a cell raises when it is interrupted at the course's timeout


@dataclasses.dataclass
class NbgraderTestRunner:
    """Marks the test cells of one assignment."""

    sandbox: Sandbox
    lesson: Lesson  # as it was handed out, so without the hidden tests
    tests: WholeTests
    data: Mapping[str, bytes]  # the hand-out's other files, by name

    def grade(self, cells: list[Cell], handed_in: Mapping[str, bytes]) -> tuple[dict[str, ExerciseResult], list[Cell]]:
        """Run a student's notebooks, and return each test's result by its tag, and a copy of the student's cells.

        In that copy, the code cells that a person will mark have the outputs of our run in place of the saved ones.
        """
        lesson = self.lesson
        # The hand-out's files replace the student's copies, except those that students may edit.
        editable_files = {name: handed_in[name] for name in self.tests.students_files if name in handed_in}
        folder = {**handed_in, **self.data, **editable_files}
        by_hand = {  # the numbers of the cells that the student wrote under a question that a person marks
            cell.number
            for question, cell in written_answers.by_question(lesson, cells)
            if question and not lesson.cell_with_same_text(cell)
        }
        steps = whole_notebook.steps_for(lesson, cells, self.tests.sources)
        # `run` writes what happened into the steps.
        whole_notebook.run(self.sandbox, steps, folder, self.tests.timeout, keep_plots_of=by_hand)
        public_steps = self._public_steps(steps, folder, by_hand)

        results = {tag: self._not_attempted(tag) for tag in lesson.test_cells}
        new_outputs = {}
        for position, public_step in enumerate(public_steps):
            cell = public_step.cell
            if cell.tag in lesson.test_cells:
                steps_so_far = steps[: position + 1]  # of the first run, which has the hidden tests and sets the mark
                results[cell.tag] = self._result(steps_so_far, public_step)
            elif cell.number in by_hand and public_step.has_run:
                new_outputs[cell.number] = _outputs_for_marker(public_step)
        new_cells = [dataclasses.replace(cell, outputs=new_outputs.get(cell.number, cell.outputs)) for cell in cells]
        return results, new_cells

    def prove_solution(self) -> None:
        """Raise `UserError`, with the reasons, if the instructor's own solution loses a point in the sandbox."""
        solution = self.tests.solution  # the text of the instructor's code cells, by tag
        if not solution:  # an earlier version of olsgrade kept none
            return
        cells = [dataclasses.replace(cell, source=solution.get(cell.tag, cell.source)) for cell in self.lesson.cells]
        steps = whole_notebook.steps_for(self.lesson, cells, self.tests.sources)
        whole_notebook.run(self.sandbox, steps, self.data, self.tests.timeout)
        troubles: list[str] = []
        for position, step in enumerate(steps):
            troubles += _troubles(step)
            points = self.lesson.test_cells.get(step.cell.tag)  # None unless the step is a test
            if not points:
                continue
            result = self._result(steps[: position + 1], public_step=step)  # nothing is hidden from the instructor
            if result.score != points:
                raise UserError(
                    f"The solution of {self.lesson.name} loses points in the test cell {step.cell.tag}, so a right "
                    f"answer would too. {' '.join(troubles)} Change the notebook or install what it needs, and run "
                    "`olsgrade release`. docs/nbgrader.md says what the sandbox refuses."
                )

    def _not_attempted(self, test: str) -> ExerciseResult:
        return ExerciseResult(test, self.lesson.test_cells[test], "not attempted", score=0)

    def _public_steps(self, steps: list[Step], folder: Mapping[str, bytes], by_hand: set[int]) -> list[Step]:
        """Run the cells of `steps` a second time without the hidden tests, and return one step for each.

        To save time, that run ends at the last step whose output will be shown, and later steps are returned without
        having run. Above the first hidden test, both runs are the same, so the first run's steps are returned there.
        `by_hand` has the numbers of the cells that a marker will see.
        """
        # A cell that hung or crashed in the first run keeps its `stopped`, so that the second run skips the cell.
        public_steps = [Step(self._as_handed_out(step.cell), stopped=step.stopped) for step in steps]
        # A cell has hidden tests if it differs from its public version.
        hidden_positions = [position for position, step in enumerate(steps) if public_steps[position].cell != step.cell]
        if not hidden_positions:
            return steps
        first_hidden = hidden_positions[0]
        shown_positions = [
            position for position, step in enumerate(steps) if step.cell.number in by_hand or self._is_quoted(step)
        ]
        last_shown = max(shown_positions, default=-1)
        needs_second_run = last_shown >= first_hidden
        if needs_second_run:
            steps_to_run = public_steps[: last_shown + 1]  # `run` writes what happened into these
            whole_notebook.run(self.sandbox, steps_to_run, folder, self.tests.timeout, keep_plots_of=by_hand)
        return steps[:first_hidden] + public_steps[first_hidden:]

    def _as_handed_out(self, cell: Cell) -> Cell:
        """Return a test cell without its hidden tests, and any other cell as it is."""
        is_test = cell.tag in self.lesson.test_cells
        return dataclasses.replace(cell, source=self.lesson.by_tag[cell.tag].source) if is_test else cell

    def _is_quoted(self, step: Step) -> bool:
        """Tell whether feedback will quote the step's error: it has a message, and is from a visible line of a test."""
        has_message = step.error and step.error.message
        return bool(has_message and step.cell.tag in self.lesson.test_cells and self._visible_failing_line(step))

    def _visible_failing_line(self, step: Step) -> str:
        """Return the line at which a test failed, or "" if that line is among the hidden tests."""
        number = step.outputs.line  # of the line that failed, from 1
        all_lines = _lines(step.cell)  # with the hidden tests
        visible_lines = _lines(self._as_handed_out(step.cell))
        comparison = difflib.SequenceMatcher(None, all_lines, visible_lines, autojunk=False)
        # Each matching block says that `all_lines[start : start + length]` are in the hand-out too.
        is_visible = any(start < number <= start + length for start, _, length in comparison.get_matching_blocks())
        return _quoted_line(step.cell, number) if is_visible else ""

    def _result(self, steps_so_far: list[Step], public_step: Step) -> ExerciseResult:
        """Return the result of the test that `steps_so_far` ends with. `public_step` is that test in the second run.

        If it loses points after the sandbox refused or stopped something, the loss may be our doing. So it is then left
        to a person, without the feedback that blames the answer.
        """
        result = self._result_as_run(steps_so_far, public_step)
        refusal = self._first_refusal(steps_so_far)
        if refusal is None or result.score == result.max_score:
            return result
        return _flagged(replace(result, mistake=None, explanation=[]), refusal)

    def _first_refusal(self, steps_so_far: list[Step]) -> Flag | None:
        """Return a flag that names the first thing that the sandbox stopped or refused in these steps, or else None.

        The flag is for the test that the steps end with. A refused shell line in a cell that the instructor wrote, such
        as `!pip install x`, does not count, since the solution earned its points without it.
        """
        test = steps_so_far[-1].cell.tag
        for step in steps_so_far:
            if step.stopped:  # how the cell ended its process, such as by a crash
                return Flag.with_key("doubt.test-after-stop", test, cell=self._label(step.cell), deed=step.stopped)
            for refused in step.outputs.refused:
                is_lessons_cell = not step.is_students or self.lesson.cell_with_same_text(step.cell)
                is_lessons_shell_line = is_lessons_cell and refused.startswith("!")
                if not is_lessons_shell_line:
                    return Flag.with_key("doubt.test-after-refusal", test, cell=self._label(step.cell), what=refused)
        return None

    def _label(self, cell: Cell) -> str:
        """Return what a message calls a cell: the first line that the student sees in it, or else its tag."""
        return _quoted_line(self._as_handed_out(cell), number=1) or cell.tag

    def _result_as_run(self, steps_so_far: list[Step], public_step: Step) -> ExerciseResult:
        """Return the result of the test that `steps_so_far` ends with, as if the sandbox had refused nothing.

        A test that raises an error has failed, with two exceptions. It is left to a person if a missing module may be
        the cause, and it is not attempted if its answer cells are still as they were handed out.

        A test that never ran, or that wrote to stderr, is left to a person too. Any other is marked by its last line.
        """
        test = steps_so_far[-1]
        # An assignment may have several notebooks. These are the steps of the test's own, from its top to the test.
        notebook = [step for step in steps_so_far if step.cell.notebook_name == test.cell.notebook_name]
        answer = _answer_steps(self.lesson, steps_above=notebook[:-1])
        not_attempted = self._not_attempted(test.cell.tag)
        result = replace(not_attempted, text="\n\n".join(step.cell.source for step in answer))
        if not test.has_run:
            return _flagged(result, Flag.with_key("doubt.test-unreached", result.name))
        if test.error:
            # The modules that the test, or any cell above it, could not import.
            missing = [step.error.missing_module for step in notebook if step.error and step.error.missing_module]
            if missing and "AssertionError" not in test.error.types:  # a failed `assert` is the answer's own fault
                return _flagged(result, Flag.with_key("doubt.test-needs-module", result.name, module=missing[0]))
            is_untouched = answer and all(self.lesson.cell_with_same_text(step.cell) for step in answer)
            if is_untouched:
                return not_attempted
            return _failed(result, list(self._feedback_on_error(notebook, answer, public_step)))
        if test.outputs.wrote_to_stderr:
            return _unclear(result, "test.complains")
        return _result_by_last_line(result, test.value)

    def _feedback_on_error(self, notebook: list[Step], answer: list[Step], public_step: Step) -> Iterator[Words]:
        """Yield the feedback on a test that raised an error.

        `notebook` has the steps from the top of its notebook to the test, and `answer` those that the student wrote for
        the test. The feedback names any cell that timed out, then the test's error, then the first error in `answer`.

        An error's message could give away a hidden test, so we usually name only the error's class. But if the test
        fails at the same visible line in both runs, we quote the message from `public_step`, which met no hidden test.
        """
        test = notebook[-1]
        assert test.error
        for step in notebook:
            if step.error and TIMEOUT_ERROR in step.error.types:
                yield message("test.timed-out", cell=self._label(step.cell), seconds=self.tests.timeout)

        line = self._visible_failing_line(test)
        if not line:  # it failed in a hidden test
            yield message("test.hidden-fails", kind=_builtin_class(test.error))
        elif public_step.error and self._visible_failing_line(public_step) == line:
            yield message("test.fails", line=line, error=display.described(public_step.error))
        else:
            yield message("test.fails", line=line, error=_builtin_class(test.error))
        yield from _students_line(test.error, notebook)

        if errors_in_answer := [step.error for step in answer if step.error]:
            yield message("test.earlier-error", kind=_builtin_class(errors_in_answer[0]))
            yield from _students_line(errors_in_answer[0], notebook)


def _students_line(error: wire.Raised, notebook: list[Step]) -> Iterator[Message]:
    """Yield the message that quotes the line where an error was raised, if that is in one of the student's cells."""
    for step in notebook:
        if step.is_students and step.cell.number == error.cell and error.line:
            yield message("said.line", number=error.line, line=_quoted_line(step.cell, error.line))


def _troubles(step: Step) -> Iterator[str]:
    """Yield a sentence for the instructor on each thing that may have gone wrong in a step of their solution."""
    the_cell = f"The cell {step.cell.tag}"
    if step.stopped:
        yield f"{the_cell} {step.stopped}"  # `stopped` is the rest of the sentence, and says how it hung or crashed
    if step.outputs.refused:
        yield f"{the_cell} is refused `{step.outputs.refused[0]}` by the sandbox."
    if step.error and TIMEOUT_ERROR in step.error.types:
        yield f"{the_cell} takes longer than `c.Execute.timeout` in nbgrader_config.py allows."
    elif step.error:
        yield f"{the_cell} raises {display.described(step.error).rstrip('.')}."
    if step.outputs.wrote_to_stderr:
        yield f"{the_cell} writes to stderr."
    is_test_or_locked = not step.is_students
    if is_test_or_locked and step.value is not None:  # the value of its last line, which may set a test's points
        yield f"{the_cell} ends in {display.show(step.value)}."


def _result_by_last_line(result: ExerciseResult, value: wire.Value) -> ExerciseResult:
    """Return `result` with the points of a test that raised nothing, and whose last line gave `value`.

    None and True give full marks, and False gives 0. A number from 0 to the test's points gives that many. Anything
    else is left to a person.
    """
    if value is False:
        return _failed(result, [Message("test.false")])
    points = result.max_score if value is None or value is True else value
    if not isinstance(points, int | float) or not 0 <= points <= result.max_score:
        return _unclear(result, "test.odd-score")
    if points == result.max_score:
        return replace(result, status="right", score=points, points_of_checks=points)
    result = _failed(result, [Message("test.partly")])
    return replace(
        result, status="partly right" if points else "wrong", score=float(points), points_of_checks=float(points)
    )


def _answer_steps(lesson: Lesson, steps_above: list[Step]) -> list[Step]:
    """Return the steps that hold the student's answer for a test, out of those above that test.

    We look between the previous question and the test. The answer starts at the first answer cell there, and takes in
    the later answer cells and the later cells that the student added or changed. If there is no answer cell, the answer
    is all the added or changed cells.
    """
    answer: list[Step] = []
    for step in reversed(steps_above):  # upwards from the test
        is_question = step.cell.tag in lesson.questions  # a test, an exercise, or a cell that is marked by hand
        if answer and is_question:  # with no answer yet we go on, since several tests in a row share one answer
            break
        is_answer_cell = lesson.role(step.cell.tag) in ANSWER_ROLES
        is_added_or_changed = not lesson.cell_with_same_text(step.cell)
        if step.is_students and (is_answer_cell or is_added_or_changed):
            answer.append(step)
    answer.reverse()
    # An answer cell has a `role`, and a cell that the student added has none.
    from_first_answer_cell = list(itertools.dropwhile(lambda step: not lesson.role(step.cell.tag), answer))
    return from_first_answer_cell or answer


def _builtin_class(error: wire.Raised) -> str:
    """Return the name of the error's class if that is built in, and otherwise of its nearest built-in base class.

    A class of the student's own is never named, since their code could put a hidden test's values into its name.
    """
    return next((name for name in error.types if hasattr(builtins, name)), "Exception")


def _lines(cell: Cell) -> list[str]:
    """Return a cell's lines as IPython counts them: from the first that is not blank."""
    return cell.source.lstrip().split("\n")


def _quoted_line(cell: Cell, number: int) -> str:
    """Return a line of a cell by IPython's number for it, cut short if it is too long for feedback."""
    return line_of(cell.source.lstrip(), number)[:LONGEST_LINE]


def _failed(result: ExerciseResult, explanation: list[Words]) -> ExerciseResult:
    """Return the result as that of a test which the answer failed."""
    mistake = Mistake.from_message(Message("wrong.test"))
    return replace(result, status="wrong", mistake=mistake, explanation=explanation)


def _unclear(result: ExerciseResult, reason_key: str) -> ExerciseResult:
    """Return the result of a test that neither passed nor failed, flagged with the message that has this key."""
    return _flagged(result, Flag.with_key("doubt.test-unclear", result.name, sign=Message(reason_key)))


def _flagged(result: ExerciseResult, flag: Flag) -> ExerciseResult:
    """Return the result with its mark left to a person. A test that is worth 0 points keeps its 0, with no flag."""
    return result.left_to_a_person(flag) if result.max_score else replace(result, status="not graded")


def _outputs_for_marker(step: Step) -> list[object]:
    """Return the outputs to show under a cell, in the form in which a notebook saves them.

    We show the text and the plots of our run. But if our run raised an error, or the sandbox refused something, we
    prefer any outputs that the student saved. The error of our run is added at the end.
    """
    pictures = [{"data": {"image/png": base64.b64encode(png).decode()}} for png in step.outputs.pictures]
    outputs: list[object] = [{"text": step.outputs.text}, *pictures]
    if step.error or step.outputs.refused:
        outputs = step.cell.output_list or outputs
    if step.error:
        return [*outputs, {"text": display.described(step.error)}]
    return outputs
