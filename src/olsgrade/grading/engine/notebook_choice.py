"""Picks, by content, the notebook to grade among a student's files, or one for each that the assignment has."""

import math
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from olsgrade.common.files import digest
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Message, Words, key_of, message
from olsgrade.grading import file_listing
from olsgrade.grading.course import Assignment
from olsgrade.grading.notebook import cells, file_names
from olsgrade.grading.notebook.answers import defined_names
from olsgrade.grading.notebook.cells import Cell, UnreadableError
from olsgrade.grading.notebook.lesson import Lesson, fingerprint

SUPPLEMENTS = (".py", ".png", ".jpg", ".jpeg", ".gif", ".webp")  # what a notebook may import or show


@dataclass(frozen=True)
class SubmittedFile:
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
class ChosenNotebook:
    name: str = ""  # of the notebook; empty if there is none to grade
    cells: list[Cell] = field(default_factory=list)
    notes: list[Words] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    beside: dict[str, bytes] = field(default_factory=dict)  # what came with it, under the student's own names


def is_for_another(assignment: Assignment, files: list[SubmittedFile]) -> bool:
    fitting, rejected = _sorted(assignment, files)
    return not fitting and any(key_of(each) == "file.other-assignment" for _, each in rejected)


def choose(assignment: Assignment, files: list[SubmittedFile], one_student: bool) -> ChosenNotebook:
    """`one_student` is certain for an LMS's download. A folder may turn out to hold a whole section."""
    fitting, rejected = _sorted(assignment, files)
    if not (parts := assignment.lesson.parts):
        supplements = {
            file.own_name or file.name: file.data for file in files if file.is_supplement and not file.problem
        }
        return replace(_one_of(assignment, fitting, rejected, one_student), beside=supplements)
    data_names = {PurePosixPath(name).name for name in assignment.data}  # which may be those of zips
    rejected = [(name, problem) for name, problem in rejected if PurePosixPath(name).name not in data_names]
    by_part = {part: [each for each in fitting if each.cells[0].part == part] for part in parts}
    picks = [_one_of(assignment, each, [], one_student) for each in by_part.values() if each]
    if not picks or not all(each.name for each in picks):
        return next((each for each in picks if not each.name), None) or _one_of(assignment, [], rejected, one_student)
    in_order = (cell for each in picks for cell in each.cells)
    whole = ChosenNotebook(picks[0].name, [replace(cell, number=number) for number, cell in enumerate(in_order, 1)])
    whole.notes = [note for each in picks for note in each.notes]
    whole.flags = [*(flag for each in picks for flag in each.flags), *_other_files(rejected)]
    whole.flags += [
        Flag.with_key("doubt.notebook-missing", f"{part}.ipynb") for part, each in by_part.items() if not each
    ]
    whole.flags += [
        Flag.with_key("doubt.file-left-out", file.name, problem=file.problem)
        for file in files
        if file.problem and not file_listing.is_work(file.name)
    ]
    whole.beside = _folder(files, whole.name)
    return whole


def _folder(files: list[SubmittedFile], notebook: str) -> dict[str, bytes]:
    """Return all that was handed in, by its path from the notebook. A file from elsewhere comes to lie beside that."""
    paths = {file.name: PurePosixPath(file.own_name or file.name) for file in files}
    home = paths[notebook].parent
    readable = {paths[file.name]: file.data for file in files if not file.problem}
    elsewhere = {path.name: data for path, data in readable.items() if not path.is_relative_to(home)}
    return elsewhere | {
        str(path.relative_to(home)): data for path, data in readable.items() if path.is_relative_to(home)
    }


def _one_of(
    assignment: Assignment, fitting: list[ChosenNotebook], rejected: list[tuple[str, Words]], one_student: bool
) -> ChosenNotebook:
    distinct: dict[tuple[str, ...], ChosenNotebook] = {}  # by what the student added
    for each in fitting:
        distinct.setdefault(tuple(cell.source for cell in each.cells if not assignment.lesson.original(cell)), each)
    if not distinct:
        problems = [_said(name, problem) for name, problem in rejected] or [Message("file.none")]
        return ChosenNotebook(flags=[Flag.with_key("doubt.no-notebook", problems=problems)])
    blank = distinct.pop((), None) if len(distinct) > 1 else None
    if len(distinct) > 1:
        return ChosenNotebook(
            flags=[Flag.with_key("doubt.several-notebooks", ", ".join(each.name for each in distinct.values()))]
        )
    (pick,) = distinct.values()
    pick.notes = [message("note.blank-passed-over", file=blank.name)] if blank else []
    pick.flags = _other_files(rejected)
    owners = {file_names.owner(each.name.split("/")[1:], assignment.name): each.name for each in fitting}
    if not one_student and len(owners.keys() - {""}) > 1:
        pick.flags.append(Flag.with_key("doubt.section", ", ".join(owners.values())))
    return pick


def _other_files(rejected: list[tuple[str, Words]]) -> list[Flag]:
    unreadable = (
        (name, problem) for name, problem in rejected if file_listing.is_work(name) and not _is_mismatch(problem)
    )
    return [Flag.with_key("doubt.other-file", name, problem=problem) for name, problem in unreadable]


def _sorted(assignment: Assignment, files: list[SubmittedFile]) -> tuple[list[ChosenNotebook], list[tuple[str, Words]]]:
    """The notebooks for this assignment, and the other files' names with what is wrong with each."""
    fitting, rejected = [], []
    for file in [file for file in files if not file.is_supplement] or files:
        try:
            content = file.cells()
            _check_assignment(assignment, content)
        except UnreadableError as error:
            rejected.append((file.name, error.problem))
        else:
            fitting.append(ChosenNotebook(file.name, _placed(assignment.lesson, content)))
    return fitting, rejected


def _check_assignment(assignment: Assignment, content: list[Cell]) -> None:
    counts = {each.name: max(_likeness(each.lesson, content).values()) for each in assignment.siblings}
    best = max(counts, key=counts.__getitem__)
    lesson = assignment.lesson
    if counts[best] > counts[assignment.name] < (math.inf if lesson.parts else len(lesson.exercises) / 2):
        raise UnreadableError(message("file.other-assignment", assignment=best))
    if not counts[assignment.name]:
        raise UnreadableError(message("file.no-exercises", assignment=assignment.name))


def _likeness(lesson: Lesson, content: list[Cell]) -> dict[str, int]:
    """For each of the lesson's notebooks, how much of it is here: its exercises, or nbgrader's cells by ID or text."""
    if not lesson.parts:
        return {"": len(defined_names(content) & lesson.exercises.keys())}
    tags, texts = {cell.tag for cell in content}, {fingerprint(cell) for cell in content if cell.source.strip()}
    counts = dict.fromkeys(lesson.parts, 0)
    for part in (part for (part, tag), ours in lesson.own_tags.items() if tag in tags and ours in lesson.roles):
        counts[part] += 1
    for cell in (each for each in lesson.cells if fingerprint(each) in texts):
        counts[cell.part] += 1
    return counts


def _placed(lesson: Lesson, content: list[Cell]) -> list[Cell]:
    """With the notebook of the lesson that it is most like, and the tags that its cells have in the lesson."""
    counts = _likeness(lesson, content)
    part = max(counts, key=counts.__getitem__)
    if not part:
        return [replace(cell, part="") if cell.part else cell for cell in content]
    return [replace(cell, part=part, tag=lesson.own_tags.get((part, cell.tag), "")) for cell in content]


def _is_mismatch(problem: Words) -> bool:
    return key_of(problem) in ("file.other-assignment", "file.no-exercises")


def _said(name: str, problem: Words) -> Message:
    return (
        message("file.problem", file=name, problem=problem) if name else message("file.problem-of-all", problem=problem)
    )
