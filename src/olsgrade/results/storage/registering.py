"""Enters what was handed in in the register: whose it is, and whether it is new. See `docs/people.md`."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, message
from olsgrade.grading.file_listing import printable
from olsgrade.results.decisions.base import now
from olsgrade.results.decisions.on_class import VersionChoice
from olsgrade.results.intake import notebook_files
from olsgrade.results.intake.grouping import IncomingSubmission
from olsgrade.results.lms.downloads import Origin
from olsgrade.results.people import ids
from olsgrade.results.people.submissions import StoredFile, Submission
from olsgrade.results.storage.folder import ResultsFolder


@dataclass
class _ReadSubmission:
    """A submission whose files have been read and kept."""

    incoming: IncomingSubmission
    places: tuple[str, str]
    files: list[StoredFile]
    works: list[str]


def register_submissions(
    folder: ResultsFolder, incoming_submissions: list[IncomingSubmission], whole_folders: bool = False
) -> list[str]:
    """Returns the id of each submission's submission, be it new or known."""
    registrar = _Registrar(folder)
    offers = [registrar.read(incoming, whole_folders) for incoming in incoming_submissions]
    offers.sort(key=registrar.is_stranger)  # so that those who come from where they came before keep their ids
    filed = [registrar.enter(offer) for offer in offers]
    folder.add_submissions(registrar.submissions.values())
    if vouched := [each for offer, each in zip(offers, filed, strict=True) if offer.incoming.vouched]:
        _let_count(folder, vouched)
    return filed


def passed_over(folder: ResultsFolder, filed: list[str]) -> Iterator[Message]:
    """The students for whom only versions that do not count were named."""
    named = set(filed)
    for student in sorted(set(map(folder.class_list.owner, filed)), key=lambda each: each.id):
        if not student.versions:
            yield message("grade.removed", student=student.id)
        elif student.current.id not in named:
            yield message("grade.other-version", student=student.id)


class _Registrar:
    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        self.submissions: dict[str, Submission] = {}
        self.owners = dict(folder.class_list.owners)
        self.taken: set[str] = set()
        self.by_name: dict[str, list[str]] = defaultdict(list)  # the id that it came with, and the one it has now
        self.works: dict[tuple[str, ...], list[str]] = {}  # by copies, which spares reading a notebook again
        self.seen: dict[str, _ReadSubmission] = {}  # the students of this run
        self.class_folders: set[Path] = set()  # in which work with no known place was met again
        for submission in folder.submissions.values():
            self._index(submission)

    def read(self, incoming: IncomingSubmission, whole_folder: bool) -> _ReadSubmission:
        found = (notebook_files.read_folder if whole_folder else notebook_files.read)(incoming.entries)
        kept = [self.folder.keep(each) for each in found]
        works = self.works.get(_copies(kept)) or sorted({each.work() for each in found})
        places = printable(str(incoming.place)), printable(os.path.relpath(incoming.place, self.folder.path))
        return _ReadSubmission(incoming, places, kept, works)

    def is_stranger(self, offer: _ReadSubmission) -> tuple[bool, bool]:
        earlier = self._named(offer.incoming.origin.student)
        same_source = any(_same_source(offer, each) for each in earlier)
        return not same_source, not any(_same_work(offer, each) for each in earlier)

    def enter(self, offer: _ReadSubmission) -> str:
        owner = self._owner(offer)
        self.seen[owner] = offer
        related = self._named(owner) + self._named(offer.incoming.origin.student)
        for known in related:
            belongs = self.owners[known.id] == owner or (_same_source(offer, known) and not offer.incoming.vouched)
            if belongs and _same_work(offer, known) and _same_attempt(offer.incoming.origin, known):
                return self._recognise(offer, known)
        submission = Submission(
            id=files.digest(owner, offer.incoming.origin, offer.files, len(self.submissions))[:16],
            student=owner,
            origin=offer.incoming.origin,
            places=offer.places,
            files=offer.files,
            works=offer.works,
            flags=offer.incoming.flags,
            arrived=now(),
        )
        self.owners[submission.id] = owner
        self._index(submission)
        return submission.id

    def _owner(self, offer: _ReadSubmission) -> str:
        incoming = offer.incoming
        name = incoming.origin.student
        earlier = self._named(name)
        if incoming.vouched and any(self.owners[each.id] == name for each in earlier):
            return name
        if same_source := [each for each in earlier if _same_source(offer, each)]:
            return self.owners[same_source[-1].id]
        unmet = [each for each in earlier if self.owners[each.id] not in self.seen]
        if same_work := [each for each in unmet if _same_work(offer, each)]:
            return self.owners[same_work[-1].id]
        placed = {self.owners[each.id] for each in earlier if each.places}
        if placeless := [each for each in unmet if self.owners[each.id] not in placed]:
            if incoming.place.parent not in self.class_folders and not incoming.origin.submitted:
                incoming.flags.append(Flag.with_key("doubt.unknown-place"))
            return self.owners[placeless[0].id]
        return self._unused(name)

    def _unused(self, name: str) -> str:
        student, number = name, 1
        while ids.folded(student) in self.taken:
            number += 1
            student = f"{name}~{number}"
        return student

    def _recognise(self, offer: _ReadSubmission, known: Submission) -> str:
        """Of a submission with no known place, little else is known. What came with it now is kept."""
        if not known.places:
            self.class_folders.add(offer.incoming.place.parent)
            origin = replace(
                known.origin, attempt=offer.incoming.origin.attempt, feedback=offer.incoming.origin.feedback
            )
            known = replace(
                known, origin=origin, places=offer.places, works=offer.works, files=offer.files or known.files
            )
        elif (origin := offer.incoming.origin).changed and origin.student == known.origin.student:
            changed = max(origin.changed, known.origin.changed or origin.changed)
            known = replace(known, origin=replace(known.origin, name=origin.name, changed=changed))
        self.submissions[known.id] = known
        return known.id

    def _named(self, name: str) -> list[Submission]:
        return [self.submissions[each] for each in self.by_name[name]]

    def _index(self, submission: Submission) -> None:
        owner = self.owners[submission.id]
        self.submissions[submission.id] = submission
        self.taken.add(ids.folded(owner))
        for name in {owner, submission.origin.student}:
            self.by_name[name].append(submission.id)
        if submission.places and len(submission.files) == len(submission.works):
            self.works[_copies(submission.files)] = submission.works


def _let_count(folder: ResultsFolder, vouched: list[str]) -> None:
    """What the instructor names with --student counts, also if it had been replaced or removed."""
    student = folder.class_list.owner(vouched[0])
    if not student.versions or student.current.id not in vouched:
        among = list(dict.fromkeys([*(each.id for each in student.versions), *vouched]))
        folder.decide([VersionChoice(submission=vouched[-1], among=among, via="grade --student")])


def _same_source(offer: _ReadSubmission, earlier: Submission) -> bool:
    """An LMS's id is the same student wherever it turns up. A plain name is so only in the same place."""
    origin = offer.incoming.origin
    if (origin.student, origin.lms) != (earlier.origin.student, earlier.origin.lms):
        return False
    if not origin.lms:
        return not set(offer.places).isdisjoint(earlier.places)
    # One upload has one name. If it has two, these are not an LMS's names, but only look like them.
    names = [{(each.own_name or each.name).split("/")[-1] for each in kept} for kept in (offer.files, earlier.files)]
    return not (origin.attempt and origin.attempt == earlier.origin.attempt and all(names) and not names[0] & names[1])


def _same_work(offer: _ReadSubmission, earlier: Submission) -> bool:
    if not earlier.places:  # only its notebook is known, whatever came with that
        return earlier.works[0] in offer.works
    return offer.works == earlier.works


def _same_attempt(origin: Origin, earlier: Submission) -> bool:
    """Work that is handed in again unchanged is a new version only if it comes with another time or number."""
    if not earlier.places:
        return earlier.origin.submitted in (None, origin.submitted)
    stamp = origin.submitted, origin.attempt, origin.late
    return not any(stamp) or stamp == (earlier.origin.submitted, earlier.origin.attempt, earlier.origin.late)


def _copies(kept: list[StoredFile]) -> tuple[str, ...]:
    return tuple(each.copy for each in kept)
