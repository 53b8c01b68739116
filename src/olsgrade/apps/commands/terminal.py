"""What all commands need of the terminal: the course in the working directory, printing, and a progress bar."""

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from olsgrade.common.messages import Words, as_lines
from olsgrade.grading.course import Course
from olsgrade.results.autograde.whole_class import Progress
from olsgrade.teaching.steps.session import ResultsSession

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # but not a tab or a newline


def current_course() -> Course:
    """Return the course that the working directory is in, or else the one that olsgrade comes with."""
    return Course.find(Path.cwd())


def session_at(results: Path) -> ResultsSession:
    """Return a session, which is the handle through which a command reads or changes this results folder."""
    return ResultsSession(current_course(), results)


def say(messages: Iterable[Words]) -> None:
    """Print the messages, with "?" in place of any control character.

    Students' text is among them, and must not steer the terminal.
    """
    for message in messages:
        text = "\n".join(as_lines(message))
        print(CONTROL_CHARACTER.sub("?", text), flush=True)


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a function `show(done, total)` that moves a progress bar, which appears after a second on a terminal."""
    # To tqdm, `disable=None` means "show the bar only if the file is a terminal".
    with tqdm(unit="student", leave=False, file=sys.stderr, disable=None, delay=1) as bar:

        def show(done: int, total: int) -> None:
            """Move the bar to `done` students of `total`."""
            bar.total = total
            bar.update(done - bar.n)  # `update` takes the increase, and `bar.n` is the count so far

        yield show
