"""Writes each question's points, and each exercise's bars, into the text of a lesson.

A *bar* is a library function that students may not use in an exercise. The hidden suites state the bars and the
exercises' points, and the lesson's text is made to follow them. The places to write in are found by their form, so the
language does not matter. A cell's `tag` is its nbgrader ID, and its `number` counts from 1. The *prompt* of a question
is the cell just above its answer cell. An exercise's *self-check* is the cell with the examples that students run.
"""

import json
import re
from collections.abc import Iterator, Mapping

from olsgrade.authoring.handout import set_up_cell
from olsgrade.common.messages import Message
from olsgrade.grading.notebook.lesson import POINTS, Lesson, heading
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.suites.suite import Suite

EXERCISE_NUMBER = re.compile(r"^([^\W\d]+ )\d+(?= ?[:.] +`)")  # as in "Exercise 3: `gram`"
# The paragraph that lists a task's bars has this comment at its end, or opens with this label.
BARS_MARK = "<!-- bars -->"
BARS_LABEL = "**Barred:**"
# A paragraph that opens with a bold label, and may go on with a list of names. In "**Barred:** `inv`, `solve` and so
# on", the names are "`inv`, `solve`", and the rest, which runs up to the next empty line, is " and so on".
LABELLED = re.compile(r"^(?P<label>\*\*[^*\n]+\*\*:?) *(?P<names>`\w+`(?:,\s+`\w+`)*)?(?P<rest>(?:.|\n(?=.))*)", re.M)
# The arguments of a self-check's call that state the bars: `barred=["inv", "solve"], indirect=True`.
BARS_IN_SELF_CHECK = re.compile(r"\bbarred=\[[^\]]*\](?P<indirect>,\s*indirect=\w+)?")


def format_points(points: float, like: str = "") -> str:
    """Return the points as text, in the style of the old text `like`: 1.5 gives "1,5" if `like` has a comma."""
    return f"{points:g}".replace(".", "," if "," in like else ".")


def updated_headings(lesson: Lesson) -> dict[int, str]:
    """Return the text of each question's prompt, by the cell's number, with the right points in its heading.

    An exercise whose heading starts like "Exercise 3:" also gets its right number.
    """
    texts = {}
    # `lesson.points` has the exercises before the written questions, so an exercise's position is its number.
    for position, (tag, points) in enumerate(lesson.points.items(), 1):
        prompt = lesson.prompt(tag)
        match = heading(prompt.source)  # its "text" is the heading without the `#` signs
        if prompt.kind != "markdown" or not match:
            continue
        title = match["text"]
        if tag in lesson.exercises:
            title = EXERCISE_NUMBER.sub(rf"\g<1>{position}", title)  # group 1 is the word before the number
        start, end = match.span("text")
        texts[prompt.number] = prompt.source[:start] + _with_points(title, points) + prompt.source[end:]
    return texts


def overruled(saved: Lesson, refreshed: Lesson) -> Iterator[str]:
    """Yield a sentence for each heading in which the author typed other points than the question really has.

    `saved` is the lesson as the author left it, and `refreshed` is the same with the right points written in. The
    sentence tells the author that the heading was corrected, and where the points are really set.
    """
    for tag, points in refreshed.points.items():
        old_heading = heading(saved.prompt(tag).source)
        typed = old_heading and POINTS.search(old_heading["text"])  # the "(3 points)" at its end, if it has that
        if not typed:
            continue
        typed_points = typed["number"].replace(",", ".")  # it may have a decimal comma
        if typed_points != format_points(points):
            is_exercise = tag in refreshed.exercises
            place = f"the checks of test_{tag}.py" if is_exercise else "the answer cell's nbgrader points"
            yield f"The heading of {tag} said {typed['number']} points, and now says {points:g}. Set them in {place}."


def updated_bars(lesson: Lesson, suites: Mapping[str, Suite]) -> dict[int, str]:
    """Return the text of each exercise's prompt and self-check, by the cell's number, with the suite's bars in it.

    An exercise has two lists of bars. The student's own code may not call a function in `barred`. A function in
    `barred_in_libraries` may not even be called indirectly, by a library. We write `barred`, or `barred_in_libraries`
    if `barred` is empty. A self-check is changed only where it has the argument `barred=[...]` already.
    """
    label = _label_for_bars(lesson)
    texts = {}
    for name, suite in suites.items():
        bars = suite.exercise.barred or suite.exercise.barred_in_libraries
        prompt = lesson.prompt(name)
        if prompt.kind == "markdown":
            texts[prompt.number] = _prompt_with_bars(prompt.source, bars, label)
        # `indirect=True` makes a self-check apply all its bars to libraries too. Only olsgrade's self-checks take
        # `indirect`. A lesson asks for them with a marker in its set-up cell, or else it defines its own.
        has_our_self_checks = set_up_cell.has_marker(lesson)
        are_all_barred_in_libraries = bars and set(bars) <= set(suite.exercise.barred_in_libraries)
        indirect = ", indirect=True" if are_all_barred_in_libraries and has_our_self_checks else ""
        options = f"barred={json.dumps(bars)}{indirect}".replace("\\", r"\\")  # `sub` would read a backslash
        self_check = lesson.by_tag[CHECK_PREFIX + name]
        texts[self_check.number] = BARS_IN_SELF_CHECK.sub(options, self_check.source)
    return texts


def omissions(lesson: Lesson, suites: Mapping[str, Suite]) -> Iterator[str]:
    """Yield a sentence for each exercise that has no Markdown prompt, or whose prompt does not state its points."""
    for name in suites:
        prompt = lesson.prompt(name)
        points = format_points(lesson.points[name])
        match = heading(prompt.source)
        # A heading's "(3 points)" may have any number, since a release corrects it. Points that are stated elsewhere in
        # the prompt are not corrected, so they count only if the number is right.
        in_heading = match and POINTS.search(match["text"])  # "text" is the heading without the `#` signs
        in_prompt = re.search(rf"(?<![\d.,]){re.escape(points)} points?\b", prompt.source)  # 5, but not 2.5 or 15
        if prompt.kind != "markdown":
            yield f"{name} has no task. Put a Markdown cell with a heading just above its answer."
        elif not in_heading and not in_prompt:
            yield f"the text above {name} does not state its points. End its heading with ({points} points)."


def _with_points(title: str, points: float) -> str:
    """Return the heading with these points in its ending: for 1 point, "Gram (3 points)" becomes "Gram (1 point)".

    A heading without such an ending is returned as it is.
    """
    ending = POINTS.search(title)
    if not ending:
        return title
    unit = ending["unit"]
    if unit in (" point", " points"):  # we know the plural only in English
        unit = " point" if points == 1 else " points"
    number = format_points(points, like=ending["number"])
    return title[: ending.start("number")] + number + unit + title[ending.end("unit") :]


def _label_for_bars(lesson: Lesson) -> str:
    """Return the bold label with which a new paragraph of bars is to start, such as "**Barred:**".

    It is copied from the lesson's first paragraph that has `BARS_MARK`. If there is none, it is olsgrade's own label in
    the lesson's language.
    """
    for cell in lesson.cells:
        for paragraph in LABELLED.finditer(cell.source):
            if BARS_MARK in paragraph[0]:
                return paragraph["label"]
    return str(Message("check.barred"))


def _prompt_with_bars(prompt: str, bars: tuple[str, ...], label: str) -> str:
    """Return the prompt with these bars in its paragraph of bars, which is like "**Barred:** `inv`, `solve` and so on".

    `label` is the bold start for a new paragraph. The HTML comment `BARS_MARK` lets the next release find a paragraph
    of bars, whatever its label. The cases are:

    1. The prompt has no such paragraph: one with this `label` is added at its end, unless there are no bars.
    2. It has one, but there are no bars: the whole paragraph is removed if it lists names, and kept if it does not.
    3. Otherwise the paragraph's names are replaced. The author's own label, and any text after the names, stay.
    """
    quoted = [f"`{name}`" for name in bars]
    paragraph = _paragraph_of_bars(prompt, quoted)
    if paragraph is None:  # case 1
        return f"{prompt.rstrip()}\n\n{label} {', '.join(quoted)} {BARS_MARK}" if bars else prompt
    before = prompt[: paragraph.start()]
    after = prompt[paragraph.end() :]
    listed_names = paragraph["names"]
    if not bars:  # case 2
        return (before.rstrip("\n") + after) if listed_names else prompt
    rest = paragraph["rest"].replace(BARS_MARK, "").rstrip()  # the author's text after the names
    if rest and not listed_names:
        rest = f" {rest}"  # a space to part this text from the names that are put in before it
    had_mark = BARS_MARK in paragraph[0]
    needs_mark = paragraph["label"] != BARS_LABEL  # a paragraph with the standard label is found without the mark
    if had_mark or needs_mark:
        rest += f" {BARS_MARK}"
    return f"{before}{paragraph['label']} {', '.join(quoted)}{rest}{after}"


def _paragraph_of_bars(prompt: str, quoted_bars: list[str]) -> re.Match[str] | None:
    """Return the paragraph of the prompt that lists its bars, as a match of `LABELLED`, or None if there is none.

    It is the first with `BARS_MARK` or `BARS_LABEL`. Failing that, it is the first whose list has one of these bars.
    """
    paragraphs = list(LABELLED.finditer(prompt))
    for paragraph in paragraphs:
        if BARS_MARK in paragraph[0] or paragraph["label"] == BARS_LABEL:
            return paragraph
    for paragraph in paragraphs:
        listed = re.split(r",\s+", paragraph["names"] or "")
        if set(listed) & set(quoted_bars):
            return paragraph
    return None
