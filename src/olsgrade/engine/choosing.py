"""Picks, by content, the one notebook to grade among the files that a student handed in."""

from dataclasses import dataclass, field

from olsgrade import entries
from olsgrade.course import Assignment
from olsgrade.files import digest
from olsgrade.notebook import cells, titles
from olsgrade.notebook.answers import defined_names
from olsgrade.notebook.cells import Cell, UnreadableError
from olsgrade.words.doubts import Doubt
from olsgrade.words.messages import Message, Words, key_of, message

SUPPLEMENTS = (".py", ".png", ".jpg", ".jpeg", ".gif", ".webp")  # what a notebook may import or show


@dataclass(frozen=True)
class File:
    name: str  # empty where it stands for all the files, and their problem
    data: bytes = b""
    problem: Words = ""
    own_name: str = ""  # as the student named it, where an LMS has renamed it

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
class Pick:
    name: str = ""  # of the notebook; empty if there is none to grade
    cells: list[Cell] = field(default_factory=list)
    notes: list[Words] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def beside(files: list[File]) -> dict[str, bytes]:
    """What came with the notebook, under the names that the student gave it."""
    return {file.own_name or file.name: file.data for file in files if file.is_supplement and not file.problem}


def is_for_another(assignment: Assignment, files: list[File]) -> bool:
    fitting, rejected = _sorted(assignment, files)
    return not fitting and any(key_of(each) == "file.other-assignment" for _, each in rejected)


def choose(assignment: Assignment, files: list[File], one_student: bool) -> Pick:
    """`one_student` is certain for an LMS's download. A folder may turn out to hold a whole section."""
    fitting, rejected = _sorted(assignment, files)
    distinct: dict[tuple[str, ...], Pick] = {}  # by what the student added
    for each in fitting:
        distinct.setdefault(tuple(cell.source for cell in each.cells if not assignment.lesson.original(cell)), each)
    if not distinct:
        problems = [_said(name, problem) for name, problem in rejected] or [Message("file.none")]
        return Pick(doubts=[Doubt.of("doubt.no-notebook", problems=problems)])
    blank = distinct.pop((), None) if len(distinct) > 1 else None
    if len(distinct) > 1:
        return Pick(doubts=[Doubt.of("doubt.several-notebooks", ", ".join(each.name for each in distinct.values()))])
    (pick,) = distinct.values()
    pick.notes = [message("note.blank-passed-over", file=blank.name)] if blank else []
    unreadable = ((name, problem) for name, problem in rejected if entries.is_work(name) and not _is_mismatch(problem))
    pick.doubts = [Doubt.of("doubt.other-file", name, problem=problem) for name, problem in unreadable]
    owners = {titles.owner(each.name.split("/")[1:], assignment.name): each.name for each in fitting}
    if not one_student and len(owners.keys() - {""}) > 1:
        pick.doubts.append(Doubt.of("doubt.section", ", ".join(owners.values())))
    return pick


def _sorted(assignment: Assignment, files: list[File]) -> tuple[list[Pick], list[tuple[str, Words]]]:
    """The notebooks for this assignment, and the other files' names with what is wrong with each."""
    fitting, rejected = [], []
    for file in [file for file in files if not file.is_supplement] or files:
        try:
            content = file.cells()
            _check_assignment(assignment, content)
        except UnreadableError as error:
            rejected.append((file.name, error.problem))
        else:
            fitting.append(Pick(file.name, content))
    return fitting, rejected


def _check_assignment(assignment: Assignment, content: list[Cell]) -> None:
    defined = defined_names(content)
    counts = {each.name: len(defined & each.lesson.exercises.keys()) for each in assignment.siblings}
    best = max(counts, key=counts.__getitem__)
    if counts[best] > counts[assignment.name] < len(assignment.lesson.exercises) / 2:
        raise UnreadableError(message("file.other-assignment", assignment=best))
    if not counts[assignment.name]:
        raise UnreadableError(message("file.no-exercises", assignment=assignment.name))


def _is_mismatch(problem: Words) -> bool:
    return key_of(problem) in ("file.other-assignment", "file.no-exercises")


def _said(name: str, problem: Words) -> Message:
    return (
        message("file.problem", file=name, problem=problem) if name else message("file.problem-of-all", problem=problem)
    )
