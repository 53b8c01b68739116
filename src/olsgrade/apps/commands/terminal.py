"""What a command takes from where it runs, and how it speaks."""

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


def course() -> Course:
    return Course.find(Path.cwd())


def session_at(results: Path) -> ResultsSession:
    return ResultsSession(course(), results)


def say(said: Iterable[Words]) -> None:
    """Students' text is among these, and must not steer the terminal."""
    for words in said:
        print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", "\n".join(as_lines(words))), flush=True)


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    with tqdm(unit="student", leave=False, file=sys.stderr, disable=None, delay=1) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
