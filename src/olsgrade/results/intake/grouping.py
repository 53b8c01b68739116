"""Sorts the files that were named into one submission for each student, by the rule in `docs/people.md`."""

import contextlib
import io
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from olsgrade.common.errors import UserError
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Words, message
from olsgrade.grading import file_listing
from olsgrade.grading.file_listing import ListedFile
from olsgrade.grading.notebook import file_names, set_up
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.decisions.on_roster import PLAIN
from olsgrade.results.lms import registry, times
from olsgrade.results.lms.downloads import Origin

PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".md", ".txt", ".log", ".yml")
SUPPLEMENTS = (*PAPERWORK, ".png", ".jpg", ".svg", ".py")
STAMP, SECRET = "timestamp.txt", "submission_secret.txt"  # which nbgrader's exchange adds
SAKAI_FILES = "Submission attachment(s)"  # Sakai has a stamp beside this folder


@dataclass
class IncomingSubmission:
    """One student's files, found but not yet read."""

    origin: Origin
    place: Path  # the folder that named the student, or the files, as `class/s001.*`
    entries: list[ListedFile]
    flags: list[Flag] = field(default_factory=list)
    vouched: bool = False  # the instructor gave the id

    def vouched_for(self, student: str) -> "IncomingSubmission":
        ids = self.origin.ids if student in self.origin.ids.values() else {PLAIN: student}
        return replace(self, origin=structs.replace(self.origin, student=student, ids=ids), vouched=True)


@contextlib.contextmanager
def collect(
    assignment: str, paths: Sequence[Path], skip: Collection[Path] = (), student: str | None = None
) -> Iterator["Intake"]:
    """With `student`, all the paths are that student's. The submissions can be read until the block ends."""
    intake = Intake(assignment)
    with contextlib.ExitStack() as archives:
        places = _listed(paths, skip, archives)
        if student is not None:
            intake.add_vouched(student, places)
        else:
            for place, found, zipped in places:
                intake.add(place, found, zipped)
        if paths and not intake.incoming_submissions:
            raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
        yield intake


Listing = tuple[Path, list[ListedFile], bool]  # a folder or zip, what is in it, and whether it is a zip


class Intake:
    def __init__(self, assignment: str) -> None:
        self.assignment = assignment
        self.incoming_submissions: list[IncomingSubmission] = []
        self.ignored: list[Words] = []

    def add_vouched(self, student: str, places: list[Listing]) -> None:
        found = [entry for _, listed, _ in places for entry in listed]
        attempts = _attempts(places[0][0], registry.claims(found, self.assignment))
        if len({incoming.origin.student for incoming in attempts}) > 1:
            raise UserError("These files are several students'. With a student's id, give only that student's files.")
        for incoming in attempts or [in_own_folder(self.assignment, places[0][0], found)]:
            self.incoming_submissions.append(incoming.vouched_for(student))

    def add(self, place: Path, found: list[ListedFile], zipped: bool) -> None:
        found = self._with_downloads_opened(found)
        if claims := registry.claims(found, self.assignment):
            self.incoming_submissions += _attempts(place, claims)
            self._add_class(place, _beside(claims, found), beside_download=True)
            return
        home = place.parent if place.name == self.assignment else place
        while not _has_stamp(self.assignment, found) and (wrapper := self._wrapper(place, found, zipped)):
            if not file_names.is_only_the_works(wrapper, self.assignment):
                home = place = place if wrapper == place.name else place / wrapper
                zipped = False
            found = [replace(entry, parts=entry.parts[1:]) for entry in found if _is_in(wrapper, entry)]
        if _has_stamp(self.assignment, found):
            self.incoming_submissions.append(in_own_folder(self.assignment, home, found))
        elif notebook := self._lone_notebook(found):
            self.incoming_submissions.append(self._named_after_folder(home, notebook, found))
        else:
            self._add_class(place, found, beside_download=False)

    def _with_downloads_opened(self, found: list[ListedFile]) -> list[ListedFile]:
        """A zip that holds an LMS's download stands for its files. One student's own zip does not."""
        claimed = registry.claims(found, self.assignment)
        flat = (entry for entry, origin in claimed.items() if registry.DOWNLOADS[origin.lms].is_flat)
        levels = {(), *(entry.parts[:-1] for entry in flat)}
        opened: list[ListedFile] = []
        for entry in found:
            above = entry.parts[:-1]
            is_loose_zip = above in levels and entry.name.lower().endswith(".zip") and entry not in claimed
            members = _members(entry) if is_loose_zip else []
            work = [member for member in members if member.is_work]
            students = {origin.student for origin in registry.claims(work, self.assignment).values()}
            if len(students) > 1 or (students and claimed):
                opened += [replace(member, parts=(*above, *member.parts)) for member in members]
            else:
                opened.append(entry)
        return opened

    def _wrapper(self, place: Path, found: list[ListedFile], zipped: bool) -> str:
        """The one folder around everything, if it is no student's: it is named after the work, or zipping made it."""
        tops = {entry.parts[0] for entry in found if not _is_paperwork(entry)}
        work = [entry for entry in found if entry.is_work]
        if len(tops) != 1 or not work or len(work[0].parts) == 1:
            return ""
        (name,) = tops
        from_zipping = zipped and (name == place.name or len(work) > 1)
        return name if from_zipping or file_names.is_only_the_works(name, self.assignment) else ""

    def _lone_notebook(self, found: list[ListedFile]) -> ListedFile | None:
        """The only notebook, if it is named after the work and no other file could be another student's."""
        work = [entry for entry in found if entry.is_work]
        if len(work) != 1 or len(work[0].parts) > 1:
            return None
        others = (each for each in found if each.opener and not each.name.lower().endswith(SUPPLEMENTS))
        named = all(
            file_names.starts_as_the_works(file_names.stem(each.name), self.assignment) for each in [*work, *others]
        )
        return work[0] if named else None

    def _named_after_folder(self, home: Path, notebook: ListedFile, found: list[ListedFile]) -> IncomingSubmission:
        incoming = in_own_folder(self.assignment, home, found)
        if not file_names.is_only_the_works(file_names.stem(notebook.name), self.assignment):
            incoming.flags.append(Flag.with_key("doubt.folder-name", notebook.name))
            incoming.place = home / notebook.name
        return incoming

    def _add_class(self, place: Path, found: list[ListedFile], beside_download: bool) -> None:
        """Each folder is a student's, and so are the loose files that share a stem."""
        folders: dict[str, list[ListedFile]] = defaultdict(list)
        stems: dict[str, list[ListedFile]] = defaultdict(list)
        for entry in found:
            if len(entry.parts) > 1 or not entry.opener:
                folders[entry.parts[0]].append(entry)
            elif _is_paperwork(entry) or (beside_download and not entry.is_work):
                self.ignored.append(entry.name)
            else:
                stems[file_names.stem(entry.name)].append(entry)
        for name, group in folders.items():
            collected = {entry.parts[1] for entry in group if entry.parts[2:] == (STAMP,)}
            if collected and not any(self.assignment in entry.parts[:-1] for entry in group):
                self.ignored.append(message("intake.other-assignments", name=name, assignments=sorted(collected)))
            else:
                self.incoming_submissions.append(in_own_folder(self.assignment, place / name, group))
        self.incoming_submissions += [
            IncomingSubmission(Origin(stem), place / f"{stem}.*", group) for stem, group in stems.items()
        ]


def in_own_folder(assignment: str, folder: Path, found: list[ListedFile]) -> IncomingSubmission:
    """In nbgrader's layout, the assignment has a subfolder, with the time and a secret for the feedback in it."""
    student = file_listing.printable(folder.name)
    ours = [entry for entry in found if assignment in entry.parts[:-1]] or found
    incoming = IncomingSubmission(
        Origin(student), folder, [entry for entry in ours if entry.name not in (STAMP, SECRET)]
    )
    homes = {entry.parts[:1] for entry in ours if entry.parts[1:2] == (SAKAI_FILES,)}
    homes |= {entry.parts[:-1] for entry in ours if entry.parts[-2:-1] == (assignment,)}
    added = {entry.name: entry for entry in ours if entry.parts[:-1] in homes}
    try:
        if STAMP in added:
            time, letters = times.stamped(added[STAMP].read(1 << 20).decode("utf-8-sig").strip())
            secret = added[SECRET].read(1 << 20).decode()[:200] if SECRET in added else ""
            incoming.origin = Origin(student, submitted=time, zone_letters=letters, feedback=secret)
    except (ValueError, OverflowError, UnreadableError):
        incoming.flags.append(Flag.with_key("doubt.no-time", STAMP))
    return incoming


def _listed(paths: Sequence[Path], skip: Collection[Path], archives: contextlib.ExitStack) -> list[Listing]:
    """Files that were named one by one are listed together, as if their folder held nothing else."""
    places: list[Listing] = []
    loose: dict[Path, list[ListedFile]] = defaultdict(list)
    for path in dict.fromkeys(path.resolve() for path in paths):
        if not path.exists():
            raise UserError(f"{path} does not exist. Name a notebook, a folder or a zip.")
        if path.is_dir():
            places.append((path, list(file_listing.list_folder(path, skip)), False))
        elif path.suffix.lower() == ".zip":
            places.append((path.with_suffix(""), _unzipped(path, archives), True))
        else:
            loose[path.parent].append(file_listing.list_file(path, (file_listing.printable(path.name),)))
    return places + [(folder, named, False) for folder, named in loose.items()]


def _unzipped(path: Path, archives: contextlib.ExitStack) -> list[ListedFile]:
    try:
        return file_listing.list_zip(archives.enter_context(path.open("rb", buffering=0)), file_listing.CLASS_ZIP)
    except UnreadableError as error:
        raise UserError(f"{path} {error}. Download it again, or unpack it yourself and give its files.") from error


def _members(archive: ListedFile) -> list[ListedFile]:
    try:
        return file_listing.list_zip(io.BytesIO(archive.read()), file_listing.STUDENT_ZIP)
    except UnreadableError:
        return []  # it then counts as a student's zip, and is flagged as unreadable


def _attempts(place: Path, claims: dict[ListedFile, Origin]) -> list[IncomingSubmission]:
    """A submission for each time. Where some of a student's files have none, all stay together."""
    untimed = {origin.student for origin in claims.values() if not origin.submitted}
    groups: dict[object, list[ListedFile]] = defaultdict(list)
    for entry, origin in claims.items():
        time = None if origin.student in untimed else origin.submitted
        groups[origin.lms, origin.student, time].append(entry)
    incoming_submissions = []
    for group in groups.values():
        origin = min((claims[entry] for entry in group), key=lambda each: (not each.feedback, each.attempt))
        if origin.student in untimed:
            changed = max(filter(None, (claims[entry].changed for entry in group)), default=None)
            origin = structs.replace(origin, submitted=None, changed=changed)
        incoming_submissions.append(
            IncomingSubmission(
                origin, place, [entry for entry in group if not registry.DOWNLOADS[origin.lms].is_receipt(entry)]
            )
        )
    return incoming_submissions


def _beside(claims: dict[ListedFile, Origin], found: list[ListedFile]) -> list[ListedFile]:
    """What lies beside an LMS's files, without the folders that the download was unpacked into."""
    wrappers = {entry.parts[:depth] for entry in claims for depth in range(1, len(entry.parts))}
    rest = []
    for entry in found:
        depth = sum(entry.parts[:n] in wrappers for n in range(1, len(entry.parts) + 1))
        if entry not in claims and entry.parts[depth:]:
            rest.append(replace(entry, parts=entry.parts[depth:]))
    return rest


def _has_stamp(assignment: str, found: list[ListedFile]) -> bool:
    return any(entry.parts == (assignment, STAMP) for entry in found)


def _is_in(folder: str, entry: ListedFile) -> bool:
    return entry.parts[0] == folder and len(entry.parts) > 1


def _is_paperwork(entry: ListedFile) -> bool:
    """A loose file such as a roster, unless it is a notebook under another name."""
    name = entry.name.lower()
    if len(entry.parts) == 1 and set_up.is_self_checks_file(name):
        return True
    looks_like_it = name == "index.html" or (name.endswith(PAPERWORK) and ".ipynb" not in name)
    if len(entry.parts) > 1 or not entry.opener or not looks_like_it:
        return False
    with contextlib.suppress(UnreadableError):
        return b'"cell_type"' not in entry.read()
    return True
