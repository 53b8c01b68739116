"""What the marking page can ask of a results folder. Only a change locks it, so `grade` can run meanwhile."""

import threading
from pathlib import Path

from olsgrade import files
from olsgrade.errors import UserError
from olsgrade.marking import board, live
from olsgrade.marking.changes import AnyChange
from olsgrade.marking.content import Reader
from olsgrade.results.folder import DECISIONS, REGISTER, Folder
from olsgrade.web.publisher import Publisher
from olsgrade.week import desk


class UnavailableError(Exception):
    """Nothing is wrong with the change, and the page offers it again."""


class Session:
    def __init__(self, folder: Folder) -> None:
        self.path, self.assignment = folder.path, folder.register.assignment
        self.journal = files.digest(folder.register.id, str(folder.path))[:16]
        self._id, self._folder, self._reader = folder.register.id, folder, Reader(folder)
        self._publisher, self._changing = Publisher(folder.path), threading.Lock()
        self._is_closed = False

    def sheet(self, seen: str) -> dict[str, object]:
        """The sheet is left out if the folder is still at the revision that the page has seen."""
        revision = files.digest([_stamp(self.path / part) for part in (REGISTER, DECISIONS, "records")])[:16]
        if revision == seen:
            return {"revision": revision}
        folder = self._same(Folder(self.path))
        self._folder, self._reader = folder, Reader(folder)
        return {"revision": revision, "sheet": board.of(folder)}

    def content(self, submission: str, question: str) -> str:
        folder = self._folder
        versions = [each for each in folder.register.submissions if each.id == submission]
        record = folder.record(versions[0]) if versions else None
        if record is None:
            raise UserError("This answer is no longer in the results folder.")
        return self._reader.html(record, question, [folder.roll.everyone[folder.roll.owners[submission]]])

    def change(self, change: AnyChange) -> None:
        """A `UserError` refuses the change for good."""
        with self._changing:
            if self._is_closed:
                raise UnavailableError("olsgrade mark has stopped.")
            try:
                refusal = self._enter(change)
            except (UserError, OSError) as error:
                raise UnavailableError(str(error)) from error
        if refusal:
            raise refusal

    def close(self) -> None:
        with self._changing:
            self._is_closed = True
        self._publisher.close()

    def _enter(self, change: AnyChange) -> UserError | None:
        with desk.opened(self.path) as folder:
            self._same(folder)
            try:
                decisions = live.decisions_for(folder, change)
            except UserError as refusal:
                return refusal
            self._publisher.expect(live.whose_pages(folder, change))
            folder.decide(decisions)
        return None

    def _same(self, folder: Folder) -> Folder:
        if folder.register.id != self._id:
            raise UnavailableError(f"{self.path} now holds another class.")
        return folder


def _stamp(path: Path) -> tuple[int, int, int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
