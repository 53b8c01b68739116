"""Works out who handed in what. Nobody is dropped, and two students are never made one."""

import contextlib
import datetime
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import dateutil.parser
import dateutil.tz
from msgspec.structs import replace

from olsgrade.classroom import downloads, entries
from olsgrade.classroom.entries import Entry
from olsgrade.classroom.records import Origin
from olsgrade.course import Assignment
from olsgrade.errors import UserError
from olsgrade.notebook.cells import UnreadableError

PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".md", ".txt", ".log")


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
                _sort_out(assignment, given.with_suffix(""), _unzipped(given, archives), intake)
            else:
                loose[given.parent].append(entries.of_file(given, (entries.printable(given.name),)))
        for folder, named in loose.items():
            _sort_out(assignment, folder, named, intake)
        if not intake.submissions:
            raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
        _keep_apart(intake.submissions)
        yield intake


def in_own_folder(assignment: Assignment, student: str, found: list[Entry]) -> Submission:
    """In nbgrader's layout, the assignment has a subfolder, with the time in it."""
    ours = [entry for entry in found if assignment.name in entry.parts[:-1]] or found
    submission = Submission(Origin(student), [entry for entry in ours if entry.name != "timestamp.txt"])
    for stamp in (entry for entry in ours if entry.parts[-2:] == (assignment.name, "timestamp.txt")):
        try:
            time = dateutil.parser.parse(
                stamp.read(1 << 20), tzinfos=lambda name, offset: offset or dateutil.tz.gettz(name or "UTC")
            )
            submission.origin = Origin(student, submitted=time.astimezone(datetime.UTC))
        except (ValueError, OverflowError, UnreadableError):
            submission.doubts.append("Its timestamp.txt holds no time that can be read.")
    return submission


def _unzipped(path: Path, archives: contextlib.ExitStack) -> list[Entry]:
    try:
        found = entries.of_zip(archives.enter_context(path.open("rb", buffering=0)), entries.CLASS_ZIP)
    except UnreadableError as error:
        raise UserError(f"{path} {error}. Unpack it yourself, and name the folder.") from error
    # Zipping a class's folder puts that folder around everything. One student's own folder is left on.
    while len({entry.parts[0] for entry in found}) == 1 and _holds_a_class(found):
        found = [Entry(e.parts[1:], e.opener, e.size, e.problem) for e in found if len(e.parts) > 1]
    return found


def _holds_a_class(found: list[Entry]) -> bool:
    work = [entry for entry in found if len(entry.parts) > 1 and entry.name.lower().endswith((".ipynb", ".zip"))]
    return len(work) > 1 and not downloads.recognise(found)


def _sort_out(assignment: Assignment, place: Path, found: list[Entry], intake: Intake) -> None:
    claims = downloads.recognise(found)
    attempts: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry, origin in claims.items():
        attempts[origin.lms, origin.student].append(entry)
    intake.submissions += [_latest(group, claims) for group in attempts.values()]

    wrappers = {entry.parts[:depth] for entry in claims for depth in range(1, len(entry.parts))}
    folders: dict[str, list[Entry]] = defaultdict(list)
    stems: dict[str, list[Entry]] = defaultdict(list)
    for entry in found:
        if entry in claims or entry.parts in wrappers:
            continue
        inner = next(
            (entry.parts[n:] for n in range(len(entry.parts) - 1, 0, -1) if entry.parts[:n] in wrappers), entry.parts
        )
        if len(inner) > 1 or not entry.opener:
            folders[inner[0]].append(entry)
        elif _is_paperwork(entry):
            intake.ignored.append(entry.name)
        else:
            stems[PurePath(entry.name).stem].append(entry)

    own_name = entries.printable((place.parent if place.name == assignment.name else place).name)
    for name, group in folders.items():
        # A folder with nothing but assignments' folders in it is one student's, in nbgrader's layout.
        if not stems and set(folders) <= set(assignment.course.names):
            intake.submissions.append(in_own_folder(assignment, own_name, found))
            break
        intake.submissions.append(in_own_folder(assignment, name, group))
    alone = len(stems) == 1 and not folders and not claims
    for stem, group in stems.items():
        student = own_name if alone and stem == assignment.name else stem
        intake.submissions.append(Submission(Origin(student), group, own_folder=own_name if alone else ""))


def _latest(group: list[Entry], claims: dict[Entry, Origin]) -> Submission:
    """Where some attempt has no time, all of them are kept, and differing notebooks are flagged later."""
    times = [claims[entry].submitted for entry in group]
    latest = max(filter(None, times)) if all(times) else None
    group = [entry for entry in group if latest in (None, claims[entry].submitted)]
    origin = max((claims[entry] for entry in group), key=lambda each: bool(each.feedback))
    return Submission(replace(origin, submitted=latest), [e for e in group if not downloads.is_receipt(e)])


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
            each.origin = replace(each.origin, student=each.own_folder)
    taken = {each.origin.key.casefold() for each in submissions}
    seen: set[str] = set()
    for each in clashing():
        student, number = each.origin.student, 1
        each.doubts.append(f"Several submissions go by the id {student}. Rename them, and grade again.")
        if (key := each.origin.key.casefold()) in seen:
            while each.origin.key.casefold() in taken:
                each.origin = replace(each.origin, student=f"{student}~{(number := number + 1)}")
            taken.add(each.origin.key.casefold())
        seen.add(key)
