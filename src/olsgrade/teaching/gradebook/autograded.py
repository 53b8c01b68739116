"""The notebook that nbgrader's formgrader and feedback show: our lesson, their answers, our findings."""

import base64
import html
import json
from pathlib import Path
from typing import Any

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, message, worded
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.grading.findings import ExerciseResult, WrittenResult
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.notebook.set_up import BEGIN, PLACE
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import markup, score_reasons


def path(books: Path, assignment: str, key: str) -> Path:
    return books / "autograded" / key / assignment / f"{assignment}.ipynb"


def write(target: Path, folder: ResultsFolder, final: FinalMark) -> None:
    """With the time and the secret under which nbgrader's exchange returns feedback."""
    files.write(target, json.dumps(notebook(folder, final)).encode())
    collected = (each.origin for each in [*final.student.versions, final.student.current] if not each.origin.lms)
    for origin in [origin for origin in collected if origin.submitted][-1:]:
        files.write(target.with_name("timestamp.txt"), f"{origin.submitted:%Y-%m-%d %H:%M:%S.%f} UTC".encode())
        if origin.feedback:
            files.write(target.with_name("submission_secret.txt"), origin.feedback.encode())


def notebook(folder: ResultsFolder, final: FinalMark) -> dict[str, Any]:
    _, lesson, wording, _ = translations.for_language(folder, final.language)
    with worded(wording):
        return _notebook(folder, lesson, final)


def _notebook(folder: ResultsFolder, lesson: Lesson, final: FinalMark) -> dict[str, Any]:
    results = folder.record_or_blank(final.student.current).findings.results
    set_up = (cell for cell in lesson.cells if BEGIN in cell.source or PLACE.search(cell.source))
    changes: dict[str, dict[str, Any]] = {cell.tag: {"source": PLACE.sub("", cell.source)} for cell in set_up}
    for number, each in enumerate(folder.scheme.applied(each) for each in results if each.name in final.scores):
        score = final.scores[each.name]
        if isinstance(each, WrittenResult):
            text = _as_text(each) + _as_list(score_reasons.rubric_lines(folder.scheme, score))
            changes[each.name] = {"cell_type": "markdown", "source": text}
            continue
        outputs = _outputs(each, score_reasons.override_reasons(score), [] if number else final.flags)
        if each.name in lesson.tests:
            changes[each.name] = {"source": each.text, "outputs": outputs}
        else:
            changes[each.name] = {"source": each.text} if each.text else {}
            source = f"# {message('feedback.hidden-checks', name=each.name)}"
            changes[CHECK_PREFIX + each.name] = {"source": source, "outputs": outputs}
    cells = [raw | changes.get(cell.tag, {}) for cell, raw in zip(lesson.cells, lesson.notebook["cells"], strict=True)]
    for cell in (each for each in cells if each["cell_type"] == "markdown" and "outputs" in each):
        del cell["outputs"], cell["execution_count"]  # it was code that is marked by hand
    return lesson.notebook | {"cells": cells}


def _outputs(result: ExerciseResult, why: list[Message], flags: list[Flag]) -> list[dict[str, Any]]:
    warnings = [str(message("feedback.attention", cause=flag.cause)) for flag in flags]
    text = "\n".join([*warnings, feedback(result), *map(str, why)])
    outputs: list[dict[str, Any]] = [{"output_type": "stream", "name": "stdout", "text": text}]
    if result.picture:
        image = {"image/png": base64.b64encode(result.picture).decode()}
        outputs.append({"output_type": "display_data", "data": image, "metadata": {}})
    # To nbgrader a test cell without a score or an error has passed, so it always gets one of them.
    if result.score is None:
        return [*outputs, {"output_type": "error", "ename": "NotGraded", "evalue": "", "traceback": ["Not graded."]}]
    score = {"text/plain": repr(float(result.score))}
    return [*outputs, {"output_type": "execute_result", "data": score, "metadata": {}, "execution_count": None}]


def _as_text(written: WrittenResult) -> str:
    """The formgrader would run any HTML in a Markdown cell, with the instructor's rights."""
    heading = f"({Message('feedback.elsewhere')}.)\n\n" if written.elsewhere else ""
    text = heading + (written.text or f"({Message('feedback.no-answer')})")
    pictures = "".join(f'<img src="{html.escape(address)}">' for address in written.pictures.values())
    return f'<pre style="white-space: pre-wrap; word-break: normal">{_escaped(text)}</pre>{pictures}'


def _as_list(rubric: list[score_reasons.RubricLine]) -> str:
    lines = (f"{'✓' if each.is_gain else '✗'} {each.verdict}, {each.points}: {each.text}" for each in rubric)
    return "".join(f"<p>{_escaped(line)}</p>" for line in lines)


def _escaped(text: str) -> str:
    return markup.inert(html.escape(text))
