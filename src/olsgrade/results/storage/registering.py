"""Enters incoming submissions in the register, after working out whose each one is and whether it is new.

`docs/people.md` has the rules, under "Who is who". An id from an LMS always means the same student. An id that is only
a file's name is less sure, since two people may both call their file `lee.ipynb`. So such a file is the same student's
only if it comes from the same *place*, which is the folder or zip where it was found, or if it holds the same *work*,
which is the same text in its notebook. Otherwise it is kept apart, as `lee~2`.

An *offer* is an incoming submission whose files have been read. It is *vouched* for if the instructor gave its id. A
submission from an early release of olsgrade has no `places`, and only its notebook is known.
"""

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
class _Offer:
    """An incoming submission whose files have been read, and copied into the results folder."""

    incoming: IncomingSubmission
    origin: Origin  # that of `incoming`: the id that it came with, and whatever else the download says
    places: tuple[str, str]  # its place, as an absolute path and as a path from the results folder
    files: list[StoredFile]
    works: list[str]  # a digest of the work in each file, sorted and without repeats


def register_submissions(
    folder: ResultsFolder, incoming_submissions: list[IncomingSubmission], whole_folders: bool = False
) -> list[str]:
    """Store the incoming submissions, and return their ids. One that is in the register already keeps the id it has.

    With `whole_folders`, all of a student's files are kept, and not only their notebook and its supplements. The ids
    need not be in the order of `incoming_submissions`.
    """
    registrar = _Registrar(folder)
    offers = [registrar.read(incoming, whole_folders) for incoming in incoming_submissions]
    offers.sort(key=registrar.turn)
    submission_ids = []
    vouched_ids = []
    for offer in offers:
        submission_id = registrar.enter(offer)
        submission_ids.append(submission_id)
        if offer.incoming.has_id_from_instructor:
            vouched_ids.append(submission_id)
    folder.add_submissions(registrar.submissions.values())
    if vouched_ids:
        _let_count(folder, vouched_ids)
    return submission_ids


def passed_over(folder: ResultsFolder, submission_ids: list[str]) -> Iterator[Message]:
    """Yield a line for each owner of these submissions whose mark rests on none of them.

    Either all of that student's work was removed, or the version that counts is not among these submissions.
    """
    given_ids = set(submission_ids)
    students = set(map(folder.class_list.owner, submission_ids))
    for student in sorted(students, key=lambda student: student.id):
        if not student.versions:  # all their submissions are removed
            yield message("grade.removed", student=student.id)
        elif student.counting_version.id not in given_ids:
            yield message("grade.other-version", student=student.id)


class _Registrar:
    """A working copy of the register, to which one run's offers are added one by one."""

    def __init__(self, folder: ResultsFolder) -> None:
        """Start from the submissions that the folder has."""
        self.folder = folder
        self.submissions: dict[str, Submission] = {}  # by id
        self.owners = dict(folder.class_list.owner_ids)  # maps a submission's id to its present student's id
        self.taken_ids: set[str] = set()  # the students' ids, folded to lower case
        # Maps a student's id to the ids of the submissions that came with that id or have it now.
        self.by_student: dict[str, list[str]] = defaultdict(list)
        # A cache, so that no notebook is parsed twice. It maps the hashes of a submission's files to its work digests.
        self.digests_by_content: dict[tuple[str, ...], list[str]] = {}
        self.met_in_this_run: set[str] = set()  # the ids of the students who have had an offer
        # An early version of olsgrade did not store where it found a file. If this run finds such a file again, its
        # folder is noted here, and the other files in that folder are trusted to be this class's work.
        self.class_folders: set[Path] = set()
        for submission in folder.submissions.values():
            self._index(submission)

    def read(self, incoming: IncomingSubmission, whole_folder: bool) -> _Offer:
        """Read an incoming submission's files, store copies of them, and return it as an offer."""
        read_files = notebook_files.read_folder if whole_folder else notebook_files.read
        submitted_files = read_files(incoming.entries)
        stored_files = [self.folder.store_copy(file) for file in submitted_files]
        works = self.digests_by_content.get(_copy_names(stored_files))  # known if the very same files came in before
        if not works:
            works = sorted({file.work_digest() for file in submitted_files})
        absolute_place = printable(str(incoming.place))
        relative_place = printable(os.path.relpath(incoming.place, self.folder.path))
        return _Offer(incoming, incoming.origin, (absolute_place, relative_place), stored_files, works)

    def turn(self, offer: _Offer) -> tuple[bool, bool]:
        """Return a sort key that puts first the offers from a known source, and then those with known work.

        So if two `lee.ipynb` come in together, the one that we had before keeps the id `lee`.
        """
        earlier = self._with_student_id(offer.origin.student)
        has_known_source = any(_same_source(offer, submission) for submission in earlier)
        has_known_work = any(_same_work(offer, submission) for submission in earlier)
        return not has_known_source, not has_known_work  # False sorts before True

    def enter(self, offer: _Offer) -> str:
        """Add an offer to the working copy unless it is there already, and return the id of its submission."""
        owner = self._owner(offer)
        self.met_in_this_run.add(owner)
        if known := self._same_submission(offer, owner):
            self.submissions[known.id] = self._amended(known, offer)
            return known.id
        submission = Submission(
            # With the count in it, the id is new even if all else is as in an earlier submission.
            id=files.digest(owner, offer.origin, offer.files, len(self.submissions))[:16],
            student=owner,
            origin=offer.origin,
            places=offer.places,
            files=offer.files,
            work_digests=offer.works,
            flags=offer.incoming.flags,
            arrived=now(),
        )
        self.owners[submission.id] = owner
        self._index(submission)
        return submission.id

    def _owner(self, offer: _Offer) -> str:
        """Return the id of the student to whom an offer belongs.

        Say that the offer came with the id `lee`. The "earlier" submissions are then the ones that came as `lee` or
        belong to `lee` now. The first rule that applies decides who gets the offer:

        1. The student `lee`, if that student exists and the instructor gave the id.
        2. The present owner of the newest earlier submission with the same source.
        3. The present owner of the newest earlier submission with the same work.
        4. An owner whose earlier submissions are all from an early release, which did not store where a file was
           found. This is a guess, so the offer may be flagged.
        5. A new student, with the id `lee`, or `lee~2` if `lee` is taken.

        Rules 3 and 4 skip a student who already got an offer in this run: a second `lee` is taken for a second person.
        """
        student_id = offer.origin.student
        earlier = self._with_student_id(student_id)
        student_exists = any(self.owners[submission.id] == student_id for submission in earlier)
        if offer.incoming.has_id_from_instructor and student_exists:  # rule 1
            return student_id
        for submission in reversed(earlier):  # rule 2
            if _same_source(offer, submission):
                return self.owners[submission.id]
        # For rules 3 and 4: the earlier submissions whose students have had no offer in this run yet.
        unclaimed = [submission for submission in earlier if self.owners[submission.id] not in self.met_in_this_run]
        for submission in reversed(unclaimed):  # rule 3
            if _same_work(offer, submission):
                return self.owners[submission.id]
        owners_with_place = {self.owners[submission.id] for submission in earlier if submission.places}
        for submission in unclaimed:  # rule 4
            owner = self.owners[submission.id]
            has_only_early_submissions = owner not in owners_with_place
            if has_only_early_submissions:
                self._flag_unless_plausible(offer)
                return owner
        return self._unused_id(student_id)  # rule 5

    def _flag_unless_plausible(self, offer: _Offer) -> None:
        """Flag an offer whose owner was only guessed, unless one of two things backs the guess up.

        - The offer has a time of handing in, so it was collected by an LMS or nbgrader, and is no stray file.
        - The offer lies in one of the `class_folders`, beside a classmate's unchanged work. Those folders are known by
          now, since `turn` sorts the offers with unchanged work first.
        """
        is_with_the_class = offer.incoming.place.parent in self.class_folders
        is_plausible = is_with_the_class or offer.origin.submitted
        if not is_plausible:
            offer.incoming.flags.append(Flag.with_key("doubt.unknown-place"))

    def _unused_id(self, wanted: str) -> str:
        """Return the first of `lee`, `lee~2`, `lee~3` and so on that no student has, in upper or lower case."""
        student_id = wanted
        number = 1
        while ids.folded(student_id) in self.taken_ids:
            number += 1
            student_id = f"{wanted}~{number}"
        return student_id

    def _same_submission(self, offer: _Offer, owner: str) -> Submission | None:
        """Return the registered submission that an offer only repeats. None if the offer is a new version.

        A repeat has the same work and is the same upload. `owner` is the student to whom the offer belongs. The
        registered submission must be one of these:

        1. A submission that belongs to `owner` now.
        2. A submission from the offer's source, even if the instructor has reassigned it to another student. This case
           does not apply if the instructor gave the offer's id, since they have then just said whose the offer is.
        """
        for known in self._with_student_id(owner) + self._with_student_id(offer.origin.student):
            is_owners = self.owners[known.id] == owner  # case 1
            matches_by_source = _same_source(offer, known) and not offer.incoming.has_id_from_instructor  # case 2
            if (is_owners or matches_by_source) and _same_work(offer, known) and _same_attempt(offer, known):
                return known
        return None

    def _amended(self, known: Submission, offer: _Offer) -> Submission:
        """Return the registered submission `known`, updated from an offer that repeats it.

        - If `known` is from an early release, it takes from the offer the places, the files, the work
          digests, the upload's number and the name for its feedback. The offer's folder also joins `class_folders`.
        - Otherwise `known` changes only if the offer has the same id and says when its files were saved, as Moodle's
          downloads do. `known` then gets the student's name from the offer, and the later of the two times of saving.
        """
        if not known.places:  # it is from an early release
            self.class_folders.add(offer.incoming.place.parent)
            origin = replace(known.origin, attempt=offer.origin.attempt, feedback_name=offer.origin.feedback_name)
            return replace(known, origin=origin, places=offer.places, work_digests=offer.works, files=offer.files)
        saved_at = offer.origin.changed
        if saved_at and offer.origin.student == known.origin.student:
            last_saved_at = max(saved_at, known.origin.changed or saved_at)
            return replace(known, origin=replace(known.origin, name=offer.origin.name, changed=last_saved_at))
        return known

    def _with_student_id(self, student_id: str) -> list[Submission]:
        """Return the submissions that came with this student's id or have it now, oldest first."""
        return [self.submissions[submission_id] for submission_id in self.by_student[student_id]]

    def _index(self, submission: Submission) -> None:
        """Add a submission to the working copy, and to its look-ups. It must be in `self.owners` already."""
        owner = self.owners[submission.id]
        self.submissions[submission.id] = submission
        self.taken_ids.add(ids.folded(owner))
        for student_id in {owner, submission.origin.student}:
            self.by_student[student_id].append(submission.id)
        # Let `read` reuse the work digests only if they surely cover every file. A submission from an early release
        # (which has no places) has a digest of its notebook alone.
        has_a_work_for_each_file = len(submission.files) == len(submission.work_digests)
        if submission.places and has_a_work_for_each_file:
            self.digests_by_content[_copy_names(submission.files)] = submission.work_digests


def _let_count(folder: ResultsFolder, vouched_ids: list[str]) -> None:
    """Let the work that the instructor gave with `--student` count, even if it had been replaced or removed.

    `vouched_ids` are the ids of that one student's submissions. If none of them counts yet, the last is chosen.
    """
    student = folder.class_list.owner(vouched_ids[0])  # any of them gives the same student
    # `student.versions` is empty if all their submissions were removed.
    one_counts_already = student.versions and student.counting_version.id in vouched_ids
    if one_counts_already:
        return
    version_ids = [version.id for version in student.versions]
    # A `VersionChoice` restores every removed submission in its `among`, so the vouched ones must be listed there.
    among = list(dict.fromkeys(version_ids + vouched_ids))
    folder.decide([VersionChoice(submission=vouched_ids[-1], among=among, via="grade --student")])


def _same_source(offer: _Offer, earlier: Submission) -> bool:
    """Tell whether an offer comes from the same student as an earlier submission, going by its id and its place.

    The two must have come with the same id, and from the same LMS or both from none. An id from an LMS is then the same
    student's wherever it turns up, unless the names only look like an LMS's. An id that is only the name of a file or
    a folder must also come from the same place.
    """
    if offer.origin.student != earlier.origin.student or offer.origin.lms != earlier.origin.lms:
        return False
    if offer.origin.lms:
        return not _only_look_like_lms_names(offer, earlier)
    return any(place in earlier.places for place in offer.places)  # either the absolute or the relative path will do


def _only_look_like_lms_names(offer: _Offer, earlier: Submission) -> bool:
    """Tell whether two submissions have the same number of an upload in their names, but no file name in common.

    Canvas names a file `NAME_STUDENT_UPLOAD_OWNNAME`, so `lab_2026_001_s1.ipynb` and `lab_2026_001_s2.ipynb` both read
    as upload 1 of student 2026. But a real upload has the same file names in every download. Since `s1.ipynb` is not
    `s2.ipynb`, these must be two students' files whose names only look like Canvas's.
    """
    upload_number = offer.origin.attempt  # 0 if there is none
    if not upload_number or upload_number != earlier.origin.attempt:
        return False
    names = _own_names(offer.files)
    earlier_names = _own_names(earlier.files)
    return bool(names and earlier_names) and names.isdisjoint(earlier_names)


def _same_work(offer: _Offer, earlier: Submission) -> bool:
    """Tell whether an offer holds the same work as an earlier submission, in all its files.

    Of a submission from an early release only the notebook is known, so any other files that come with it do not count.
    """
    if not earlier.places:  # it is from an early release, so its only work is that of its notebook
        return earlier.work_digests[0] in offer.works
    return offer.works == earlier.work_digests


def _same_attempt(offer: _Offer, earlier: Submission) -> bool:
    """Tell whether an offer with the same work as an earlier submission is also the same upload.

    The upload is the same if the LMS's details (time, upload number and lateness) agree, or if the offer has none.
    Otherwise the student handed in the same work again, which makes a new version.
    """
    if not earlier.places:  # an early release stored only the time, and a missing time agrees with any offer
        return earlier.origin.submitted in (None, offer.origin.submitted)
    details = offer.origin.submitted, offer.origin.attempt, offer.origin.late
    earlier_details = earlier.origin.submitted, earlier.origin.attempt, earlier.origin.late
    return not any(details) or details == earlier_details


def _own_names(stored_files: list[StoredFile]) -> set[str]:
    """Return the names that the student gave these files, without their folders or what an LMS put around them."""
    return {(file.own_name or file.name).split("/")[-1] for file in stored_files}


def _copy_names(stored_files: list[StoredFile]) -> tuple[str, ...]:
    """Return the names of our copies of these files. A copy is named after its content."""
    return tuple(file.copy_name for file in stored_files)
