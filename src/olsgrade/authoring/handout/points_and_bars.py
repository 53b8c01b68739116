"""Writes points and bars into a lesson's text. Places are found by their form, so the language does not matter.

Each function returns the new text of cells, by their numbers.
"""

import json
import re
from collections.abc import Iterator, Mapping

from olsgrade.authoring.handout import set_up_cell
from olsgrade.common.messages import Message
from olsgrade.grading.catalogue import Exercise
from olsgrade.grading.notebook.lesson import POINTS, Lesson, heading
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.suites.suite import Suite

NUMBERED = re.compile(r"^([^\W\d]+ )\d+(?= ?[:.] +`)")  # as in "Exercise 3: `gram`"
BARS_MARK = "<!-- bars -->"
BARS_LABEL = "**Barred:**"
# A paragraph that opens with a bold label, and may go on with a list of names.
LABELLED = re.compile(r"^(?P<label>\*\*[^*\n]+\*\*:?) *(?P<names>`\w+`(?:,\s+`\w+`)*)?(?P<rest>(?:.|\n(?=.))*)", re.M)
IN_SELF_CHECK = re.compile(r"\bbarred=\[[^\]]*\](?P<indirect>,\s*indirect=\w+)?")


def number(points: float, like: str = "") -> str:
    """With a decimal comma, if the number that it replaces had one."""
    return f"{points:g}".replace(".", "," if "," in like else ".")


def headings(lesson: Lesson) -> dict[int, str]:
    texts = {}
    for position, (tag, points) in enumerate(lesson.points.items(), 1):
        cell = lesson.prompt(tag)
        if cell.kind == "markdown" and (found := heading(cell.source)):
            line = NUMBERED.sub(rf"\g<1>{position}", found[1]) if tag in lesson.exercises else found[1]
            texts[cell.number] = (
                cell.source[: found.start(1)] + _with_points(line, points) + cell.source[found.end(1) :]
            )
    return texts


def overruled(saved: Lesson, refreshed: Lesson) -> Iterator[str]:
    """Yield a sentence for each heading whose points were changed, which says where they are set."""
    for tag, points in refreshed.points.items():
        found = heading(saved.prompt(tag).source)
        typed = found and POINTS.search(found[1])
        if typed and typed["number"].replace(",", ".") != number(points):
            place = (
                f"the checks of test_{tag}.py" if tag in refreshed.exercises else "the answer cell's nbgrader points"
            )
            yield f"The heading of {tag} said {typed['number']} points, and now says {points:g}. Set them in {place}."


def bars(lesson: Lesson, suites: Mapping[str, Suite]) -> dict[int, str]:
    marked = (each for cell in lesson.cells for each in LABELLED.finditer(cell.source) if BARS_MARK in each[0])
    label = next((each["label"] for each in marked), str(Message("check.barred")))
    texts = {}
    for name, suite in suites.items():
        task, check = lesson.prompt(name), lesson.by_tag[CHECK_PREFIX + name]
        if task.kind == "markdown":
            texts[task.number] = _with_bars(task.source, _shown(suite.exercise), label)
        texts[check.number] = _in_self_check(check.source, suite.exercise, set_up_cell.has_marker(lesson))
    return texts


def omissions(lesson: Lesson, suites: Mapping[str, Suite]) -> Iterator[str]:
    """Where there is no place to write in."""
    for name in suites:
        task, points = lesson.prompt(name), number(lesson.points[name])
        found = heading(task.source)
        if task.kind != "markdown":
            yield f"{name} has no task. Put a Markdown cell with a heading just above its answer."
        elif not (found and POINTS.search(found[1])) and not re.search(rf"\b{points} points?\b", task.source):
            yield f"the text above {name} does not state its points. End its heading with ({points} points)."


def _with_points(line: str, points: float) -> str:
    found = POINTS.search(line)
    if not found:
        return line
    unit = found["unit"]
    if unit in (" point", " points"):
        unit = " point" if points == 1 else " points"
    return line[: found.start("number")] + number(points, found["number"]) + unit + line[found.end("unit") :]


def _shown(exercise: Exercise) -> tuple[str, ...]:
    return exercise.barred or exercise.barred_in_libraries


def _with_bars(task: str, names: tuple[str, ...], label: str) -> str:
    quoted = [f"`{name}`" for name in names]
    paragraphs = list(LABELLED.finditer(task))
    marked = [each for each in paragraphs if BARS_MARK in each[0] or each["label"] == BARS_LABEL]
    likely = [
        each for each in paragraphs if each["names"] in quoted or set(quoted) & set(str(each["names"]).split(", "))
    ]
    found = next(iter(marked or likely), None)
    if found is None:
        return f"{task.rstrip()}\n\n{label} {', '.join(quoted)} {BARS_MARK}" if names else task
    before, after = task[: found.start()], task[found.end() :]
    if not names:
        return before.rstrip("\n") + after if found["names"] else task
    rest = found["rest"].replace(BARS_MARK, "").rstrip()
    gap = " " if rest and not found["names"] else ""
    mark = f" {BARS_MARK}" if BARS_MARK in found[0] or found["label"] != BARS_LABEL else ""
    return f"{before}{found['label']} {', '.join(quoted)}{gap}{rest}{mark}{after}"


def _in_self_check(source: str, exercise: Exercise, has_our_self_checks: bool) -> str:
    names = _shown(exercise)
    is_indirect = has_our_self_checks and names and set(names) <= set(exercise.barred_in_libraries)
    options = f"barred={json.dumps(names)}" + (", indirect=True" if is_indirect else "")
    return IN_SELF_CHECK.sub(lambda _: options, source)
