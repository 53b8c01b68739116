"""Picks, by content, the one notebook to grade among the files that a student handed in."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field

from olsgrade import entries
from olsgrade.course import Assignment
from olsgrade.entries import Entry
from olsgrade.files import digest
from olsgrade.grading.findings import Doubt
from olsgrade.lms import downloads
from olsgrade.notebook import cells, titles
from olsgrade.notebook.answers import defined_names
from olsgrade.notebook.cells import Cell, UnreadableError

MAX_CANDIDATES = 20
MAX_SUPPLEMENTS = 40
SUPPLEMENTS = (".py", ".png", ".jpg", ".jpeg", ".gif", ".webp")  # what a notebook may import or show
NOTHING_GRADED = "Get the right file and grade it with `--student`, or enter a mark for each exercise."
ANOTHER_GRADED = "Another notebook was graded. Let that stand with `olsgrade resolve`."
WRONG_ASSIGNMENT = "is the wrong assignment"
SECTION = "If they are different students', name the folder or zip that holds them."


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = b""
    problem: str = ""

    def cells(self) -> list[Cell]:
        if self.problem:
            raise UnreadableError(self.problem)
        return cells.read(self.data)

    def work(self) -> str:
        """A digest of what was written, which running, saving or renaming a notebook does not change."""
        try:
            content = self.cells()
        except UnreadableError:
            return digest([self.data])
        texts = [cell.source for cell in content if cell.source.strip()]
        return digest([*texts, *(picture for cell in content for picture in cell.pictures)])

    @property
    def is_supplement(self) -> bool:
        return self.name.lower().endswith(SUPPLEMENTS)


@dataclass
class Choice:
    file: File | None = None
    cells: list[Cell] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def read(found: list[Entry]) -> list[File]:
    """The files that may be the notebook, looking one zip deep. Others count only if none is named like one."""
    files = list(_opened([entry for entry in found if entry.opener]))
    named = [entry for entry in files if entry.is_work]
    named += [entry for entry in files if ".ipynb." in entry.name.lower() and entry not in named]
    if len(named) > MAX_CANDIDATES:
        return [File("The submission", problem=f"holds more than {MAX_CANDIDATES} notebooks. {SECTION[:-1]}")]
    chosen = named or files[:MAX_CANDIDATES]
    if sum(entry.size for entry in chosen if entry.size <= cells.MAX_BYTES) > entries.MAX_FILE:
        return [File("The submission", problem=f"is larger than {entries.MAX_FILE >> 20} MB")]
    return [_file(entry) for entry in [*chosen, *(_supplements(files) if named else ())]]


def beside(files: list[File]) -> dict[str, bytes]:
    """What came with the notebook, under the names that the student gave it."""
    return {downloads.original_name(file.name): file.data for file in files if file.is_supplement and not file.problem}


def is_for_another(assignment: Assignment, files: list[File]) -> bool:
    choice = choose(assignment, files, one_student=True)
    return choice.file is None and any(WRONG_ASSIGNMENT in doubt.cause for doubt in choice.doubts)


def choose(assignment: Assignment, files: list[File], one_student: bool) -> Choice:
    """`one_student` is certain for an LMS's download. A folder may turn out to hold a whole section."""
    lesson, choice = assignment.lesson, Choice()
    fitting: dict[tuple[str, ...], tuple[File, list[Cell]]] = {}  # by what the student added
    others: list[Doubt] = []
    owners: dict[str, str] = {}
    for file in [file for file in files if not file.is_supplement] or files:
        try:
            content = file.cells()
        except UnreadableError as error:
            doubts = choice.doubts if entries.is_work(file.name) else others
            doubts.append(Doubt(f"{file.name} {error}."))
            continue
        if mismatch := _mismatch(assignment, content):
            others.append(Doubt(f"{file.name} {mismatch}."))
            continue
        owners[titles.owner(file.name.split("/")[1:], assignment)] = file.name
        added = tuple(cell.source for cell in content if not lesson.original(cell))
        fitting.setdefault(added, (file, content))
    if len(fitting) > 1 and () in fitting:
        choice.notes.append(f"{fitting.pop(())[0].name} is the blank notebook, and was passed over.")
    if len(fitting) == 1:
        choice.file, choice.cells = fitting.popitem()[1]
        choice.doubts = [Doubt(doubt.cause, ANOTHER_GRADED) for doubt in choice.doubts]
        if not one_student and len(owners.keys() - {""}) > 1:
            choice.doubts.append(Doubt(f"One notebook was graded of {', '.join(owners.values())}.", SECTION))
    elif fitting:
        listed = ", ".join(file.name for file, _ in fitting.values())
        step = "Grade the right one with `--student`." + ("" if one_student else f" {SECTION}")
        choice.doubts.append(Doubt(f"Several notebooks could be the answer: {listed}.", step))
    else:
        causes = [doubt.cause for doubt in choice.doubts + others] or ["No file was handed in."]
        choice.doubts = [Doubt(" ".join(causes), NOTHING_GRADED)]
    return choice


def _supplements(found: list[Entry]) -> Iterator[Entry]:
    """Code before pictures, and the nearest first, for as long as there is room."""
    room = cells.MAX_BYTES
    wanted = [entry for entry in found if entry.name.lower().endswith(SUPPLEMENTS) and not entry.problem]
    wanted.sort(key=lambda entry: (not entry.name.lower().endswith(".py"), len(entry.parts), entry.parts))
    for entry in wanted[:MAX_SUPPLEMENTS]:
        if entry.size <= room and ".ipynb." not in entry.name.lower():
            room -= entry.size
            yield entry


def _mismatch(assignment: Assignment, content: list[Cell]) -> str:
    defined = defined_names(content)
    counts = {each.name: len(defined & each.lesson.exercises.keys()) for each in assignment.siblings}
    best = max(counts, key=counts.__getitem__)
    if counts[best] > counts[assignment.name] < len(assignment.lesson.exercises) / 2:
        return f"{WRONG_ASSIGNMENT}: it answers {best}"
    return "" if counts[assignment.name] else f"holds none of the exercises of {assignment.name}"


def _opened(found: list[Entry]) -> Iterator[Entry]:
    unpacked = 0
    for entry in found:
        if not entry.name.lower().endswith(".zip"):
            yield entry
            continue
        try:
            if (unpacked := unpacked + entry.size) > entries.MAX_FILE:
                raise UnreadableError(f"is larger than {entries.MAX_FILE >> 20} MB")
            inner = entries.of_zip(io.BytesIO(entry.read()), entries.STUDENT_ZIP)
        except UnreadableError as error:
            yield Entry(entry.parts, entry.opener, problem=str(error))
        else:
            yield from (each for each in inner if each.opener)


def _file(entry: Entry) -> File:
    try:
        return File("/".join(entry.parts), entry.read(cells.MAX_BYTES))
    except UnreadableError as error:
        return File("/".join(entry.parts), problem=str(error))
