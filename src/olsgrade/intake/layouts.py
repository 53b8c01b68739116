"""Works out who handed in what. Nobody is dropped, and two students are never made one."""

import contextlib
import datetime
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

import dateutil.parser
import dateutil.tz
from msgspec import structs

from olsgrade.course import Assignment
from olsgrade.errors import UserError
from olsgrade.intake import downloads, entries, names
from olsgrade.intake.entries import Entry
from olsgrade.intake.origin import Origin
from olsgrade.notebook.cells import UnreadableError

PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".md", ".txt", ".log")
SUPPLEMENTS = (*PAPERWORK, ".png", ".jpg", ".svg")
STAMP, SECRET = "timestamp.txt", "submission_secret.txt"  # which nbgrader's exchange adds


@dataclass
class Submission:
    origin: Origin
    entries: list[Entry]
    doubts: list[str] = field(default_factory=list)
    own_folder: str = ""  # a better name for the student, should the file's stem not be unique


@dataclass
class Intake:
    submissions: list[Submission] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


@contextlib.contextmanager
def collect(assignment: Assignment, paths: Sequence[Path], skip: Collection[Path] = ()) -> Iterator[Intake]:
    intake = Intake()
    with contextlib.ExitStack() as archives:
        loose: dict[Path, list[Entry]] = defaultdict(list)
        for given in dict.fromkeys(path.resolve() for path in paths):
            if not given.exists():
                raise UserError(f"{given} does not exist. Name a notebook, a folder or a zip.")
            if given.is_dir():
                _sort_out(assignment, given, list(entries.of_folder(given, skip)), intake)
            elif given.suffix.lower() == ".zip":
                _sort_out(assignment, given.with_suffix(""), _unzipped(given, archives), intake, zipped=True)
            else:
                loose[given.parent].append(entries.of_file(given, (entries.printable(given.name),)))
        for folder, named in loose.items():
            _sort_out(assignment, folder, named, intake)
        if not intake.submissions:
            raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
        _keep_apart(intake.submissions)
        yield intake


def in_own_folder(assignment: Assignment, student: str, found: list[Entry]) -> Submission:
    """In nbgrader's layout, the assignment has a subfolder, with the time and a secret for the feedback in it."""
    ours = [entry for entry in found if assignment.name in entry.parts[:-1]] or found
    submission = Submission(Origin(student), [entry for entry in ours if entry.name not in (STAMP, SECRET)])
    added = {entry.name: entry for entry in ours if entry.parts[-2:-1] == (assignment.name,)}
    try:
        if STAMP in added:
            time = dateutil.parser.parse(added[STAMP].read(1 << 20), tzinfos=_zone).astimezone(datetime.UTC)
            secret = added[SECRET].read(1 << 20).decode()[:200] if SECRET in added else ""
            submission.origin = Origin(student, submitted=time, feedback=secret)
    except (ValueError, OverflowError, UnreadableError):
        submission.doubts.append(f"Its {STAMP} holds no time that can be read.")
    return submission


def _zone(name: str | None, offset: int | None) -> datetime.tzinfo | int | None:
    return offset or dateutil.tz.gettz(name or "UTC")


def _unzipped(path: Path, archives: contextlib.ExitStack) -> list[Entry]:
    try:
        return entries.of_zip(archives.enter_context(path.open("rb", buffering=0)), entries.CLASS_ZIP)
    except UnreadableError as error:
        raise UserError(f"{path} {error}. Unpack it yourself, and name the folder.") from error


def _sort_out(assignment: Assignment, place: Path, found: list[Entry], intake: Intake, zipped: bool = False) -> None:
    """Add the submissions in one folder or zip that was named."""
    claims = downloads.recognise(found)
    attempts: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry, origin in claims.items():
        attempts[origin.lms, origin.student].append(entry)
    intake.submissions += [_latest(group, claims) for group in attempts.values()]
    found = _unwrapped([entry for entry in found if entry not in claims], claims)

    own_name = entries.printable((place.parent if place.name == assignment.name else place).name)
    work = [entry for entry in found if entry.is_work]
    if not claims and _is_one_students(assignment, found):
        intake.submissions.append(in_own_folder(assignment, own_name, found))
        return

    folders: dict[str, list[Entry]] = defaultdict(list)
    stems: dict[str, list[Entry]] = defaultdict(list)
    for entry in found:
        if len(entry.parts) > 1 or not entry.opener:
            folders[entry.parts[0]].append(entry)
        elif _is_paperwork(entry):
            intake.ignored.append(entry.name)
        else:
            stems[PurePath(entry.name).stem].append(entry)

    if len(folders) == 1 and not stems and not claims:
        ((name, group),) = folders.items()
        # One folder around everything is the class's if its name says so, or if zipping put it there.
        if work and (names.is_common(name, assignment) or (zipped and _has_several_owners(assignment, work))):
            _sort_out(assignment, place, [replace(e, parts=e.parts[1:]) for e in group if e.parts[1:]], intake, zipped)
            return
    for name, group in folders.items():
        collected = {entry.parts[1] for entry in group if entry.parts[2:] == (STAMP,)}
        if collected and not any(assignment.name in entry.parts[:-1] for entry in group):
            intake.ignored.append(f"{name}, who has submitted only {' and '.join(sorted(collected))}")
        else:
            intake.submissions.append(in_own_folder(assignment, name, group))
    alone = len(stems) == 1 and not folders and not claims
    intake.submissions += [
        Submission(Origin(stem), group, [], own_name if alone else "") for stem, group in stems.items()
    ]


def _is_one_students(assignment: Assignment, found: list[Entry]) -> bool:
    """One notebook whose path names nobody, or nbgrader's folders for one student: the place is the student's own."""
    work = [entry for entry in found if entry.is_work]
    if len(work) == 1 and not names.owner(work[0].parts, assignment):
        others = (entry for entry in found if entry.opener and not entry.name.lower().endswith(SUPPLEMENTS))
        return not any(names.owner([*entry.parts[:-1], PurePath(entry.name).stem], assignment) for entry in others)
    return any(entry.parts == (assignment.name, STAMP) for entry in found)


def _has_several_owners(assignment: Assignment, work: list[Entry]) -> bool:
    return len({names.owner(entry.parts[1:2], assignment) for entry in work} - {"", *assignment.course.names}) > 1


def _unwrapped(rest: list[Entry], claims: dict[Entry, Origin]) -> list[Entry]:
    """What lies beside an LMS's files, without the folders that the download was unpacked into."""
    wrappers = {entry.parts[:depth] for entry in claims for depth in range(1, len(entry.parts))}
    depths = (sum(entry.parts[:n] in wrappers for n in range(1, len(entry.parts) + 1)) for entry in rest)
    return [replace(entry, parts=entry.parts[n:]) for entry, n in zip(rest, depths, strict=True) if entry.parts[n:]]


def _latest(group: list[Entry], claims: dict[Entry, Origin]) -> Submission:
    """Where some attempt has no time, all of them are kept, and differing notebooks are flagged later."""
    times = [claims[entry].submitted for entry in group]
    latest = max(filter(None, times)) if all(times) else None
    last = [entry for entry in group if latest in (None, claims[entry].submitted)]
    origin = max((claims[entry] for entry in last), key=lambda each: bool(each.feedback))
    submission = Submission(structs.replace(origin, submitted=latest), [e for e in last if not downloads.is_receipt(e)])
    if any(entry.is_work for entry in group) and not any(entry.is_work for entry in last):
        submission.doubts.append("The latest attempt has no notebook, but an earlier one has.")
    return submission


def _is_paperwork(entry: Entry) -> bool:
    name = entry.name.lower()
    if name != "index.html" and (not name.endswith(PAPERWORK) or ".ipynb" in name):
        return False
    with contextlib.suppress(UnreadableError):
        return b'"cell_type"' not in entry.read()
    return True


def _keep_apart(submissions: list[Submission]) -> None:
    def clashing() -> list[Submission]:
        counts = Counter(each.origin.key.casefold() for each in submissions)
        return [each for each in submissions if counts[each.origin.key.casefold()] > 1]

    folders = Counter(each.own_folder for each in submissions)
    for each in clashing():
        if each.own_folder and folders[each.own_folder] == 1:
            each.origin = structs.replace(each.origin, student=each.own_folder)
    taken = {each.origin.key.casefold() for each in submissions}
    seen: set[str] = set()
    for each in clashing():
        student, number = each.origin.student, 1
        each.doubts.append(f"Several submissions go by the id {student}. Rename them, and grade again.")
        if (key := each.origin.key.casefold()) in seen:
            while each.origin.key.casefold() in taken:
                each.origin = structs.replace(each.origin, student=f"{student}~{(number := number + 1)}")
            taken.add(each.origin.key.casefold())
        seen.add(key)
