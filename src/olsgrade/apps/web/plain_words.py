"""Turns what the steps say into a lecturer's words for the page: no options, folders or error numbers.

A step's messages are written for the terminal. Each is known by its *key*, such as `export.zero`.
"""

import re
from collections.abc import Iterable

from olsgrade.common.messages import Wording, Words, key_of
from olsgrade.grading.notebook.lesson import Lesson

# The keys of the messages that the screens leave out, because they show the same in their own way.
LEFT_OUT = """
    closing.files closing.flagged closing.nobody closing.unmarked deadline.extensions quiz.files release.done
    roster.absent roster.in-doubt roster.strays
"""
ON_THE_PAGE = Wording(dict.fromkeys(LEFT_OUT.split(), ""), hides_folders=True)
# A message that lists students is a warning, except for these.
CALM_LISTS = """
    export.penalised export.zero grade.moved grade.resubmitted history.marks import.replaced import.rubric
    roster.excused desk.merged
"""
# A message that lists nothing is no warning, except for these.
WARNINGS = """
    deadline.timeless desk.set-aside export.anonymous export.no-feedback export.own-penalty
    export.same-sheet grade.sheet-refused
    history.lms-keeps nbgrader.config nbgrader.taken-over resolve.nothing sheet.unknown-language
"""
OPTION = re.compile(r" \(--[a-z][^()]*\)")  # an error names the command's option in brackets, like " (--max)"
# The folders of an absolute path, such as /home/me/ in /home/me/a.csv. The path must open the text, or follow a space,
# a quote or a bracket.
FOLDER = re.compile(r"(?<![^\s'\"(])/(?:[^/\s]+/)+")


def is_warning(words: Words) -> bool:
    """Tell whether the instructor may have to act on this message, so that the page sets it apart.

    A message that lists items, such as students, is a warning unless its key is in `CALM_LISTS`. Any other is a warning
    only if its key is in `WARNINGS`.
    """
    # `words` is a plain text, or a `Message` whose `fields` are the values to fill into its text.
    is_list = not isinstance(words, str) and "items" in words.fields
    if is_list:
        return key_of(words) not in CALM_LISTS.split()
    return key_of(words) in WARNINGS.split()


def plain(text: str, known_folders: Iterable[object], lesson: Lesson | None) -> str:
    """Return the text without command-line options and folders, and with questions' titles in place of their names.

    For example, "/tmp/x/b.csv gives no maximum (--max)" becomes "b.csv gives no maximum".

    A title is put in only for a question of the `lesson` that is marked by hand, and only if its name has an
    underscore, as `why_qr` does. A name without one could be an ordinary word of the text.
    """
    # `FOLDER` cannot match a path with spaces. So each known folder first becomes "/folder/", which it does match.
    longest_first = sorted(map(str, known_folders), key=len, reverse=True)  # so a subfolder goes before its parent
    for folder in longest_first:
        text = text.replace(f"{folder}/", "/folder/")
    text = OPTION.sub("", text)
    text = FOLDER.sub("", text)
    if lesson is None:
        return text
    for question in lesson.questions.values():
        if question.kind.is_by_hand and "_" in question.name:
            replacement = f"“{question.title}”".replace("\\", r"\\")  # `re.sub` reads a backslash as an escape
            text = re.sub(rf"\b{re.escape(question.name)}\b", replacement, text)
    return text


def about_error(error: Exception) -> str:
    """Return the sentence to show for an error. An `OSError` comes without its number and its file name."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}. Nothing is lost. Put that right, and try again."
    return str(error)
