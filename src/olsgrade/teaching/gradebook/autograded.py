"""Makes a student's notebook in `autograded/`, which nbgrader's formgrader and feedback show.

It is not the notebook that the student handed in. It is our lesson, with their answers put in its cells and our
feedback as the output of its test cells. `final` is a student's final mark, which has a score for each question.
"""

import base64
import html
import json
from pathlib import Path
from typing import Any

from olsgrade.common import files
from olsgrade.common.messages import Message, message, worded
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.grading.findings import ExerciseResult, WrittenResult
from olsgrade.grading.notebook import set_up
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import markup, score_reasons

Json = dict[str, Any]


def path(home: Path, assignment: str, key: str) -> Path:
    """Return where nbgrader looks for a student's notebook. `home` holds the gradebook, and `key` is their id in it."""
    return home / "autograded" / key / assignment / f"{assignment}.ipynb"


def write(target: Path, folder: ResultsFolder, final: FinalMark) -> None:
    """Write the student's notebook at `target`, and beside it what nbgrader's exchange needs to return feedback.

    The exchange needs the time and the secret of one submission that came through it. We prefer the submission that
    counts for the mark, and otherwise take the last. With no submission from the exchange, we write only the notebook.
    """
    files.write(target, json.dumps(notebook(folder, final)).encode())
    submissions = (*final.student.versions, final.student.counting_version)  # the most preferred comes last
    origins = [submission.origin for submission in submissions]
    # Work that has a time of handing in, but came from no LMS, came through the exchange.
    from_the_exchange = [origin for origin in origins if origin.submitted and not origin.lms]
    if from_the_exchange:
        origin = from_the_exchange[-1]
        files.write(target.with_name("timestamp.txt"), f"{origin.submitted:%Y-%m-%d %H:%M:%S.%f} UTC".encode())
        secret = origin.feedback_name  # for work from the exchange, this is nbgrader's secret, if there was one
        if secret:
            files.write(target.with_name("submission_secret.txt"), secret.encode())


def notebook(folder: ResultsFolder, final: FinalMark) -> Json:
    """Return the JSON of the student's notebook, with the lesson and the feedback in the student's language."""
    translation = translations.for_language(folder, final.language)
    lesson = translation.lesson
    with worded(translation.wording):
        changes = _changes_to_cells(folder, lesson, final)
    cells = []
    for cell, cell_json in zip(lesson.cells, lesson.notebook["cells"], strict=True):
        changed = cell_json | changes.get(cell.tag, {})  # a cell's tag is its nbgrader id
        # The changes make every written answer a Markdown cell. If it was a code cell, two fields are now invalid.
        if changed["cell_type"] == "markdown" and "outputs" in changed:
            del changed["outputs"], changed["execution_count"]
        cells.append(changed)
    return lesson.notebook | {"cells": cells}


def _changes_to_cells(folder: ResultsFolder, lesson: Lesson, final: FinalMark) -> dict[str, Json]:
    """Return the fields to replace in the lesson's cells to show this student's work, by each cell's nbgrader id."""
    changes = _without_self_checks(lesson)
    all_results = folder.record_or_blank(final.student.counting_version).findings.results
    results_still_in_lesson = [result for result in all_results if result.name in final.scores]
    # Where the instructor has set the partial credit for a mistake, show that credit in place of the grader's.
    results = [folder.marking_scheme.with_instructors_share(result) for result in results_still_in_lesson]
    for result in results:
        question = result.name
        score = final.scores[question]
        flags = final.flags if result is results[0] else []  # all the student's flags are shown at the first question
        warnings = [str(message("feedback.attention", cause=flag.cause)) for flag in flags]
        if isinstance(result, WrittenResult):
            rubric = [_rubric_text(line) for line in score_reasons.rubric_lines(folder.marking_scheme, score)]
            source = _paragraphs(warnings) + _answer_html(result) + _paragraphs(rubric)
            changes[question] = {"cell_type": "markdown", "source": source}
            continue
        outputs = _outputs(result, score_reasons.override_reasons(score), warnings)
        if question in lesson.test_cells:  # the question is itself one of nbgrader's test cells
            changes[question] = {"source": result.text, "outputs": outputs}
        else:  # an exercise: its answer cell gets the student's code, and its test cell gets the feedback
            changes[question] = {"source": result.text} if result.text else {}  # without code, the lesson's stub stays
            source = f"# {message('feedback.hidden-checks', name=question)}"
            changes[CHECK_PREFIX + question] = {"source": source, "outputs": outputs}
    return changes


def _without_self_checks(lesson: Lesson) -> dict[str, Json]:
    """Return the changes that remove the code that loads the self-checks, by the nbgrader id of each cell that has it.

    That code has one of two forms:

    - A comment, perhaps with an `exec` under it. The pattern `PLACE` matches both lines, which are cut out here.
    - A block that starts with the comment `BEGIN`. The block is whole in the lesson's JSON, but `cell.source` keeps
      only the comment. So using `cell.source` as the new source is enough to remove the code.
    """
    return {
        cell.tag: {"source": set_up.PLACE.sub("", cell.source)}
        for cell in lesson.cells
        if set_up.BEGIN in cell.source or set_up.PLACE.search(cell.source)
    }


def _outputs(result: ExerciseResult, override_reasons: list[Message], warnings: list[str]) -> list[Json]:
    """Return the outputs of an exercise's test cell: the feedback as text, any picture, and the automatic score.

    The text starts with the `warnings`, and ends with the `override_reasons`, which tell of any manual mark. To
    nbgrader, a test cell without a score or an error has passed. So an exercise that has no score gets an error.
    """
    text = "\n".join([*warnings, feedback(result), *map(str, override_reasons)])
    outputs: list[Json] = [{"output_type": "stream", "name": "stdout", "text": text}]
    if result.picture:
        image = {"image/png": base64.b64encode(result.picture).decode()}
        outputs.append({"output_type": "display_data", "data": image, "metadata": {}})
    if result.score is None:
        outputs.append({"output_type": "error", "ename": "NotGraded", "evalue": "", "traceback": ["Not graded."]})
    else:
        score = {"text/plain": repr(float(result.score))}
        outputs.append({"output_type": "execute_result", "data": score, "metadata": {}, "execution_count": None})
    return outputs


def _answer_html(written: WrittenResult) -> str:
    """Return HTML that shows a written answer as plain text, followed by its pictures.

    The answer is escaped because the formgrader would run any HTML in a Markdown cell, with the instructor's rights.
    """
    text = written.text or f"({Message('feedback.no-answer')})"
    if written.elsewhere:  # the answer's own cell was empty, so this is all the prose that the student added
        text = f"({Message('feedback.elsewhere')}.)\n\n{text}"
    pictures = "".join(f'<img src="{html.escape(address)}">' for address in written.pictures.values())
    return f'<pre style="white-space: pre-wrap; word-break: normal">{_escaped(text)}</pre>{pictures}'


def _rubric_text(line: score_reasons.RubricLine) -> str:
    """Return a line of the rubric as text. Its `verdict` is a word such as "earned" or "missed"."""
    return f"{'✓' if line.is_gain else '✗'} {line.verdict}, {line.points}: {line.text}"


def _paragraphs(texts: list[str]) -> str:
    """Return HTML with a paragraph for each plain text."""
    return "".join(f"<p>{_escaped(text)}</p>" for text in texts)


def _escaped(text: str) -> str:
    """Escape a text so that Jupyter reads no HTML, Markdown or formula in it."""
    return markup.inert(html.escape(text))
