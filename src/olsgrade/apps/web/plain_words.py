"""Turns what the steps say into a lecturer's words for the page: no options, folders or error numbers."""

import re
from collections.abc import Iterable

from olsgrade.common.messages import Wording, Words, key_of
from olsgrade.grading.notebook.lesson import Lesson

# The messages that the screens leave out, because they show the same in their own way.
LEFT_OUT = """
    closing.files closing.flagged closing.nobody closing.unmarked deadline.extensions quiz.files release.done
    roster.absent roster.in-doubt roster.strays
"""
ON_THE_PAGE = Wording(dict.fromkeys(LEFT_OUT.split(), ""), hides_folders=True)
# A list of students is a warning, and any other message is not, but for these.
CALM_LISTS = """
    export.penalised export.zero grade.moved grade.resubmitted history.marks import.replaced import.rubric
    roster.excused desk.merged
"""
WARNINGS = """
    deadline.timeless desk.set-aside export.anonymous export.no-feedback export.own-penalty
    export.same-sheet grade.sheet-refused
    history.lms-keeps nbgrader.config nbgrader.taken-over resolve.nothing sheet.unknown-language
"""
OPTION = re.compile(r" \(--[a-z][^()]*\)")  # an error names the command's option in brackets
FOLDER = re.compile(r"(?<![^\s'\"(])/(?:[^/\s]+/)+")


def is_warning(words: Words) -> bool:
    """Tell whether the instructor may have to act on this."""
    is_list = not isinstance(words, str) and "items" in words.fields
    return key_of(words) not in CALM_LISTS.split() if is_list else key_of(words) in WARNINGS.split()


def plain(text: str, folders: Iterable[object] = (), lesson: Lesson | None = None) -> str:
    """Return the text without options and folders, and with each written question under its title.

    `folders` are those whose names may have spaces.
    """
    for folder in sorted(map(str, folders), key=len, reverse=True):
        text = text.replace(f"{folder}/", "/folder/")
    text = FOLDER.sub("", OPTION.sub("", text))
    for question in lesson.questions.values() if lesson else ():
        if question.kind.is_by_hand and "_" in question.name:  # a name without one may be an ordinary word
            text = re.sub(rf"\b{re.escape(question.name)}\b", f"“{question.title}”".replace("\\", r"\\"), text)
    return text


def about_error(error: Exception) -> str:
    """Return the sentence for an error. That of the operating system comes without its number and its file."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}. Nothing is lost. Put that right, and try again."
    return str(error)
