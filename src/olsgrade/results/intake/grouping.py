"""Sorts the notebooks, folders and zips that the instructor gives into submissions, each with its student's id.

`docs/people.md` has the rules, under "Who is who". The id is the one that the instructor gives, or else the one that an
LMS put in the file's name, or else the name of the student's folder or file.

- An *entry* (`ListedFile`) is a file or a folder. Its `path_parts` are its path from the folder or zip that was given.
- An LMS *claims* an entry if the entry has a name as that LMS makes them. The claim is an `Origin`, with the id.
- A *title word* names the work and not a student, such as `hw` or `closed-form`. A name that has only such words
  gives no id.
- *Paperwork* is a file that is nobody's work, such as a grade sheet that lies beside the notebooks.
"""

import contextlib
import io
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from olsgrade.common.errors import UserError
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Words, message
from olsgrade.grading import file_listing
from olsgrade.grading.course import Assignment
from olsgrade.grading.file_listing import ListedFile
from olsgrade.grading.notebook import file_names, set_up
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.decisions.on_roster import PLAIN
from olsgrade.results.lms import registry, times
from olsgrade.results.lms.downloads import Origin

PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".md", ".txt", ".log", ".yml")
SUPPLEMENTS = (*PAPERWORK, ".png", ".jpg", ".svg", ".py")  # what a student may hand in beside their notebook
# nbgrader's exchange adds these two files to a submission: its time, and a secret under which its feedback goes back.
STAMP = "timestamp.txt"
SECRET = "submission_secret.txt"
MAX_STAMP_BYTES = 1 << 20  # for either of the two
MAX_SECRET_LENGTH = 200
SAKAI_FILES = "Submission attachment(s)"  # the folder with a student's files in Sakai. It has a STAMP beside it


@dataclass
class IncomingSubmission:
    """One student's files, found but not yet read."""

    origin: Origin  # the student's id, and whatever else the download says
    place: Path  # where it was found: the folder that named the student, or their loose files, as `class/s001.*`
    entries: list[ListedFile]
    flags: list[Flag] = field(default_factory=list)
    has_id_from_instructor: bool = False  # the instructor gave the id

    def vouched_for(self, student: str) -> "IncomingSubmission":
        """Return this submission under the id that the instructor gave.

        The ids that the LMS put on the files are kept only if `student` is one of them.
        """
        ids = self.origin.ids if student in self.origin.ids.values() else {PLAIN: student}
        origin = structs.replace(self.origin, student=student, ids=ids)
        return replace(self, origin=origin, has_id_from_instructor=True)


class Listing(NamedTuple):
    """A folder or a zip that the instructor gave, with all that is in it."""

    place: Path  # a zip's path lacks the `.zip`
    entries: list[ListedFile]
    is_zip: bool = False


@contextlib.contextmanager
def collect(
    assignment: Assignment, paths: Sequence[Path], skip: Collection[Path] = (), student: str | None = None
) -> Iterator["Intake"]:
    """Find the submissions in these paths. Their files can be read until the block ends, when the zips are closed.

    Files and folders in `skip` are left out of any folder. With `student`, all the files are that one student's. Raises
    UserError if paths were given and they hold no submission.
    """
    intake = Intake(assignment)
    with contextlib.ExitStack() as open_zips:
        listings = [_from_students_folder(assignment.name, listing) for listing in _list_paths(paths, skip, open_zips)]
        if student is not None:
            intake.add_for_one_student(student, listings)
        else:
            for listing in listings:
                intake.add(listing)
        if paths and not intake.incoming_submissions:
            raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
        yield intake


class Intake:
    """The submissions that have been found for one assignment."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.incoming_submissions: list[IncomingSubmission] = []
        self.ignored: list[Words] = []  # the files and folders that were left out, for the instructor to see

    def add_for_one_student(self, student: str, listings: list[Listing]) -> None:
        """Add these files as the work of the student whose id the instructor gave.

        If no LMS named any of them, they make one submission. Otherwise each upload to the LMS makes one, and the files
        that were in no upload go in `ignored`. Raises UserError if the LMS's names are several students'.
        """
        place = listings[0].place  # a submission notes only one place, so the first stands for all
        entries = [entry for listing in listings for entry in listing.entries]
        claims = registry.claims(entries, self.assignment.name)
        submissions = _lms_submissions(place, claims)
        if len({submission.origin.student for submission in submissions}) > 1:
            raise UserError("These files are several students'. With a student's id, give only that student's files.")
        if claims:
            unclaimed_files = (entry for entry in entries if entry.is_file and entry not in claims)
            self.ignored += ["/".join(entry.path_parts) for entry in unclaimed_files]
        else:
            submissions = [in_own_folder(self.assignment, place, entries)]
        self.incoming_submissions += [submission.vouched_for(student) for submission in submissions]

    def add(self, listing: Listing) -> None:
        """Add the submissions in a folder or a zip, which is an LMS's download, one student's work or a whole class."""
        entries = self._with_downloads_opened(listing.entries)
        if claims := registry.claims(entries, self.assignment.name):
            self.incoming_submissions += _lms_submissions(listing.place, claims)
            self._add_class(listing.place, _unclaimed(claims, entries), beside_download=True)
        else:
            self._add_without_lms(listing.place, entries, listing.is_zip)

    def _add_without_lms(self, place: Path, entries: list[ListedFile], is_zip: bool) -> None:
        """Add the submissions in a folder or a zip in which no LMS has named any file.

        First we step into each *wrapper*, which is a folder that only wraps all the work. A wrapper such as `hw/` names
        nobody. A wrapper that zipping made, such as `s001/` in `upload.zip`, may name the student.

        The entries inside are one student's work if they have nbgrader's time stamp, or a single notebook with a name
        like `hw.ipynb`. Otherwise they are a whole class.
        """
        # `student_folder` gives the id if the entries are one student's. For `s001/closed-form/`, it is `s001/`.
        student_folder = place.parent if place.name == self.assignment.name else place
        while wrapper := self._wrapper(place, entries, is_zip):
            may_name_a_student = not file_names.has_only_title_words(wrapper, self.assignment.name)
            if may_name_a_student:
                place = place if wrapper == place.name else place / wrapper  # `s001/` in `s001.zip` adds nothing
                student_folder = place
                is_zip = False  # zipping makes only one wrapper, so `_wrapper` must not look for another
            entries = _inside(wrapper, entries)
        if _has_stamp(self.assignment.name, entries):
            self.incoming_submissions.append(in_own_folder(self.assignment, student_folder, entries))
        elif notebook := self._lone_notebook(entries):
            self.incoming_submissions.append(self._named_after_folder(student_folder, notebook, entries))
        else:
            self._add_class(place, entries, beside_download=False)

    def _with_downloads_opened(self, entries: list[ListedFile]) -> list[ListedFile]:
        """Return the entries, with each zip that holds an LMS's download replaced by the files in it.

        We look into a zip only if no LMS named it. It must also lie at the top, or beside the files of a *flat* LMS,
        which has no folder for each student. The zip is a download in two cases:

        1. The zip holds several students' work, under names that an LMS made.
        2. The zip holds one student's work under such a name, and an LMS named entries outside the zip too.

        Any other zip is taken for a student's own, and stays closed.
        """
        claims_outside = registry.claims(entries, self.assignment.name)
        flat_files = (entry for entry, origin in claims_outside.items() if registry.DOWNLOADS[origin.lms].is_flat)
        searched_folders = {(), *(entry.path_parts[:-1] for entry in flat_files)}  # () is the top
        opened: list[ListedFile] = []
        for entry in entries:
            folder = entry.path_parts[:-1]
            is_unclaimed_zip = entry.name.lower().endswith(".zip") and entry not in claims_outside
            members = _zip_members(entry) if is_unclaimed_zip and folder in searched_folders else []
            work = [member for member in members if member.is_notebook_or_zip]
            students_inside = {origin.student for origin in registry.claims(work, self.assignment.name).values()}
            if len(students_inside) > 1 or (students_inside and claims_outside):  # cases 1 and 2
                opened += [replace(member, path_parts=(*folder, *member.path_parts)) for member in members]
            else:
                opened.append(entry)
        return opened

    def _wrapper(self, place: Path, entries: list[ListedFile], is_zip: bool) -> str:
        """Return the name of the folder that only wraps the work, or "" if there is no such wrapper.

        A wrapper holds every entry but the paperwork, and at least one notebook or zip. There are two kinds:

        - A folder whose name has only title words, such as `hw/`.
        - A folder that zipping made. It is in a zip, and has that zip's own name or holds several notebooks or zips.

        The assignment's folder with nbgrader's time stamp in it is never a wrapper.
        """
        if _has_stamp(self.assignment.name, entries):
            return ""
        top_names = {entry.path_parts[0] for entry in entries if not _is_paperwork(entry)}
        work = [entry for entry in entries if entry.is_notebook_or_zip]
        # A single name at the top could also be a loose notebook, whose path has only one part.
        is_all_in_one_folder = len(top_names) == 1 and work and len(work[0].path_parts) > 1
        if not is_all_in_one_folder:
            return ""
        name = top_names.pop()
        is_from_zipping = is_zip and (name == place.name or len(work) > 1)
        return name if is_from_zipping or file_names.has_only_title_words(name, self.assignment.name) else ""

    def _lone_notebook(self, entries: list[ListedFile]) -> ListedFile | None:
        """Return the only notebook or zip, if it lies at the top and its name starts with a title word. Else None.

        The names of the other files must start with a title word too, since `lee.pdf` could be another student's work.
        Only supplements, such as `plot.png`, may have any name.
        """
        work = [entry for entry in entries if entry.is_notebook_or_zip]
        if len(work) != 1 or len(work[0].path_parts) > 1:
            return None
        may_be_work = [entry for entry in entries if entry.is_file and not entry.name.lower().endswith(SUPPLEMENTS)]
        for entry in work + may_be_work:
            if not file_names.starts_with_title_word(file_names.stem(entry.name), self.assignment.name):
                return None
        return work[0]

    def _named_after_folder(self, folder: Path, notebook: ListedFile, entries: list[ListedFile]) -> IncomingSubmission:
        """Return the submission of a lone notebook, with its folder's name as the id.

        A name such as `hw-lee.ipynb` has more than title words, so the true id could be `lee` and not the folder's
        name. Such a submission is flagged, and its `place` is the notebook's path.
        """
        incoming = in_own_folder(self.assignment, folder, entries)
        if not file_names.has_only_title_words(file_names.stem(notebook.name), self.assignment.name):
            incoming.flags.append(Flag.with_key("doubt.folder-name", notebook.name))
            incoming.place = folder / notebook.name
        return incoming

    def _add_class(self, place: Path, entries: list[ListedFile], beside_download: bool) -> None:
        """Add a submission for each folder at the top, and one for each set of loose files such as `s001.*`.

        Loose paperwork is ignored. Beside an LMS's download, so is any loose file that is no notebook or zip.
        """
        by_folder: dict[str, list[ListedFile]] = defaultdict(list)
        by_stem: dict[str, list[ListedFile]] = defaultdict(list)
        for entry in entries:
            if not _is_loose_file(entry):
                by_folder[entry.path_parts[0]].append(entry)
            elif _is_paperwork(entry) or (beside_download and not entry.is_notebook_or_zip):
                self.ignored.append(entry.name)
            else:
                by_stem[file_names.stem(entry.name)].append(entry)
        for name, folder_entries in by_folder.items():
            self._add_student_folder(place, name, folder_entries)
        for stem, loose_files in by_stem.items():
            self.incoming_submissions.append(IncomingSubmission(Origin(stem), place / f"{stem}.*", loose_files))

    def _add_student_folder(self, place: Path, name: str, entries: list[ListedFile]) -> None:
        """Add the submission in one student's folder, unless nbgrader has collected only other assignments in it."""
        # nbgrader's layout is STUDENT/ASSIGNMENT/timestamp.txt.
        collected_assignments = {entry.path_parts[1] for entry in entries if entry.path_parts[2:] == (STAMP,)}
        has_this_assignment = _of_assignment(self.assignment.name, entries)
        if collected_assignments and not has_this_assignment:
            assignments = sorted(collected_assignments)
            self.ignored.append(message("intake.other-assignments", name=name, assignments=assignments))
        else:
            self.incoming_submissions.append(in_own_folder(self.assignment, place / name, entries))


def in_own_folder(assignment: Assignment, folder: Path, entries: list[ListedFile]) -> IncomingSubmission:
    """Return the submission in one student's folder, with the folder's name as their id.

    A time stamp of nbgrader's or Sakai's gives the submission its time, and one that cannot be read flags it.
    """
    student = file_listing.printable(folder.name)
    entries = _without_other_assignments(assignment, entries)
    students_files = [entry for entry in entries if entry.name not in (STAMP, SECRET)]
    incoming = IncomingSubmission(Origin(student), folder, students_files)
    try:
        incoming.origin = _stamped_origin(student, assignment.name, entries)
    except (ValueError, OverflowError, UnreadableError):
        incoming.flags.append(Flag.with_key("doubt.no-time", STAMP))
    return incoming


def _without_other_assignments(assignment: Assignment, entries: list[ListedFile]) -> list[ListedFile]:
    """Return those entries of one student's folder that may be their work for this assignment.

    1. If there is no subfolder with the assignment's name, all entries are returned.
    2. If that subfolder has nbgrader's time stamp, or the assignment was made for nbgrader, only the subfolder's
       entries are returned. In nbgrader's layout, any folder beside it may be an assignment that we do not know.
    3. Otherwise only the folders of the course's other assignments are left out. The subfolder may be the unpacked
       hand-out, and the student's real work may lie beside it.
    """
    in_subfolder = _of_assignment(assignment.name, entries)
    if not in_subfolder:
        return entries
    has_stamp = any(entry.name == STAMP for entry in in_subfolder)
    if has_stamp or not assignment.is_own_format:  # the only format other than olsgrade's own is nbgrader's
        return in_subfolder
    assignment_names = {sibling.name for sibling in assignment.released_assignments}  # with `assignment.name`
    in_no_assignment_folder = [entry for entry in entries if assignment_names.isdisjoint(entry.path_parts[:-1])]
    return in_subfolder + in_no_assignment_folder


def _stamped_origin(student: str, assignment: str, entries: list[ListedFile]) -> Origin:
    """Return a student's origin, with the time and the secret that nbgrader or Sakai added to their files, if any.

    The files `STAMP` and `SECRET` count only in the assignment's folder, or beside Sakai's folder of attachments. A
    secret without a stamp is ignored. Raises if one of the two files cannot be read, or if the stamp holds no time.
    """
    # Sakai has STUDENT/Submission attachment(s)/FILE, with the stamp in STUDENT/.
    sakai_folders = {entry.path_parts[:1] for entry in entries if entry.path_parts[1:2] == (SAKAI_FILES,)}
    # nbgrader has .../ASSIGNMENT/FILE, with the stamp in ASSIGNMENT/.
    nbgrader_folders = {entry.path_parts[:-1] for entry in entries if entry.path_parts[-2:-1] == (assignment,)}
    stamp_folders = sakai_folders | nbgrader_folders
    by_name = {entry.name: entry for entry in entries if entry.path_parts[:-1] in stamp_folders}
    if STAMP not in by_name:
        return Origin(student)
    stamp = by_name[STAMP].read(MAX_STAMP_BYTES).decode("utf-8-sig")
    time, zone_letters = times.stamped(stamp.strip())
    secret = by_name[SECRET].read(MAX_STAMP_BYTES).decode() if SECRET in by_name else ""
    return Origin(student, submitted=time, zone_letters=zone_letters, feedback_name=secret[:MAX_SECRET_LENGTH])


def _list_paths(paths: Sequence[Path], skip: Collection[Path], open_zips: contextlib.ExitStack) -> list[Listing]:
    """Return a listing of each folder and zip among the paths. The zips stay open until `open_zips` is closed.

    Files that were named one by one are listed together, as if their folder held nothing else.
    """
    listings = []
    files_by_folder: dict[Path, list[ListedFile]] = defaultdict(list)
    for path in dict.fromkeys(path.resolve() for path in paths):
        if not path.exists():
            raise UserError(f"{path} does not exist. Name a notebook, a folder or a zip.")
        if path.is_dir():
            listings.append(Listing(path, list(file_listing.list_folder(path, skip))))
        elif path.suffix.lower() == ".zip":
            listings.append(Listing(path.with_suffix(""), _list_given_zip(path, open_zips), is_zip=True))
        else:
            name = file_listing.printable(path.name)
            files_by_folder[path.parent].append(file_listing.list_file(path, (name,)))
    return listings + [Listing(folder, entries) for folder, entries in files_by_folder.items()]


def _from_students_folder(assignment: str, listing: Listing) -> Listing:
    """Return a listing of `s001/closed-form/` as one of `s001/`, if nbgrader collected it. Return any other as it is.

    nbgrader's time stamp counts only inside a folder with the assignment's name, so the paths must show that folder.
    """
    has_stamp_at_top = any(entry.path_parts == (STAMP,) for entry in listing.entries)
    if listing.place.name != assignment or not has_stamp_at_top:
        return listing
    entries = [replace(entry, path_parts=(assignment, *entry.path_parts)) for entry in listing.entries]
    return Listing(listing.place.parent, entries)


def _list_given_zip(path: Path, open_zips: contextlib.ExitStack) -> list[ListedFile]:
    """Open a zip that the instructor gave, and return its entries. Raises UserError if it is damaged or too large."""
    file = open_zips.enter_context(path.open("rb", buffering=0))
    try:
        return file_listing.list_zip(file, file_listing.CLASS_ZIP)
    except UnreadableError as error:
        raise UserError(f"{path} {error}. Download it again, or unpack it yourself and give its files.") from error


def _zip_members(archive: ListedFile) -> list[ListedFile]:
    """Return the entries of a zip that lies among the given files, or none if it cannot be read."""
    try:
        return file_listing.list_zip(io.BytesIO(archive.read()), file_listing.STUDENT_ZIP)
    except UnreadableError:
        return []  # it then counts as a student's zip, and is flagged as unreadable


def _lms_submissions(place: Path, claims: dict[ListedFile, Origin]) -> list[IncomingSubmission]:
    """Return a submission for each student and each time at which they uploaded, from the files that an LMS named.

    If any of a student's files has no time of upload, all that student's files make one submission. That submission has
    no time of upload, but notes when its newest file was saved. The LMS's own receipts are left out.
    """
    students_without_time = {origin.student for origin in claims.values() if not origin.submitted}
    uploads: dict[object, list[ListedFile]] = defaultdict(list)
    for entry, origin in claims.items():
        time = None if origin.student in students_without_time else origin.submitted
        uploads[origin.lms, origin.student, time].append(entry)
    submissions = []
    for entries in uploads.values():
        origins = [claims[entry] for entry in entries]
        # The submission takes the origin of one of its files. We prefer an origin with a `feedback_name`, which the LMS
        # needs to take feedback back. A tie goes to the earliest upload, which has the lowest `attempt`.
        origin = min(origins, key=lambda candidate: (not candidate.feedback_name, candidate.attempt))
        if origin.student in students_without_time:
            last_saved = max((candidate.changed for candidate in origins if candidate.changed), default=None)
            origin = structs.replace(origin, submitted=None, changed=last_saved)
        download = registry.DOWNLOADS[origin.lms]
        students_files = [entry for entry in entries if not download.is_receipt(entry)]
        submissions.append(IncomingSubmission(origin, place, students_files))
    return submissions


def _unclaimed(claims: dict[ListedFile, Origin], entries: list[ListedFile]) -> list[ListedFile]:
    """Return the entries that no LMS named, without the folders that the LMS's download was unpacked into.

    If the LMS's files are in `week1/`, then `week1/s001.ipynb` is returned as `s001.ipynb`, and `week1/` not at all.
    """
    # Every folder above a claimed entry: `a/b/hw.ipynb` gives ("a",) and ("a", "b").
    download_folders = {entry.path_parts[:depth] for entry in claims for depth in range(1, len(entry.path_parts))}
    unclaimed = []
    for entry in entries:
        depth = 0  # how many of the first parts of its path are folders of the download
        while depth < len(entry.path_parts) and entry.path_parts[: depth + 1] in download_folders:
            depth += 1
        rest_of_path = entry.path_parts[depth:]  # empty for one of those folders itself
        if entry not in claims and rest_of_path:
            unclaimed.append(replace(entry, path_parts=rest_of_path))
    return unclaimed


def _inside(folder: str, entries: list[ListedFile]) -> list[ListedFile]:
    """Return the entries that are inside this folder at the top, with their paths starting from there."""
    inside = (entry for entry in entries if entry.path_parts[0] == folder and len(entry.path_parts) > 1)
    return [replace(entry, path_parts=entry.path_parts[1:]) for entry in inside]


def _of_assignment(assignment: str, entries: list[ListedFile]) -> list[ListedFile]:
    """Return the entries that lie, at any depth, in a folder with the assignment's name."""
    return [entry for entry in entries if assignment in entry.path_parts[:-1]]


def _has_stamp(assignment: str, entries: list[ListedFile]) -> bool:
    """Tell whether there is an `ASSIGNMENT/timestamp.txt`, as in a student's folder that nbgrader has collected."""
    return any(entry.path_parts == (assignment, STAMP) for entry in entries)


def _is_loose_file(entry: ListedFile) -> bool:
    """Tell whether an entry is a file at the top, and so neither a folder nor in one."""
    return len(entry.path_parts) == 1 and entry.is_file


def _is_paperwork(entry: ListedFile) -> bool:
    """Tell whether an entry is a loose file that is nobody's work, such as a roster or the hand-out's self-checks.

    A file such as `s001.txt` could be a renamed notebook, so we read it. It counts as paperwork unless we find notebook
    cells in it. A file named like `s001.ipynb.txt` is taken for a notebook without being read.
    """
    name = entry.name.lower()
    if len(entry.path_parts) == 1 and set_up.is_self_checks_file(name):  # at the top
        return True
    has_paperwork_name = name == "index.html" or (name.endswith(PAPERWORK) and ".ipynb" not in name)
    if not _is_loose_file(entry) or not has_paperwork_name:
        return False
    try:
        return b'"cell_type"' not in entry.read()  # every notebook has that text
    except UnreadableError:
        return True
