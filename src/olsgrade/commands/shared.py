"""How commands end, and speak."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from olsgrade.report import summary
from olsgrade.results.folder import Folder
from olsgrade.run import batch
from olsgrade.week import desk


@contextlib.contextmanager
def changing(results: Path) -> Iterator[Folder]:
    """A folder with all its records, which is published when the block ends."""
    with desk.opened(results) as folder:
        batch.rebuild(folder)
        yield folder
        publish(folder)


def publish(folder: Folder) -> None:
    finals, said = desk.publish(folder)
    say([*said, *summary.closing(folder, finals)])


def say(lines: Iterable[str]) -> None:
    """Students' text is among these, and must not steer the terminal."""
    for line in lines:
        print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", line), flush=True)
