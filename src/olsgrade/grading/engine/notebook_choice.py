"""Picks the notebook to grade among a student's files, by what the files hold and not by their names.

A file *fits* if it is a notebook for this assignment, and is *rejected* otherwise. An assignment that was made for
nbgrader has *parts*, one for each of its notebooks, and a notebook is then picked for each part. A *flag* asks a person
to look before the mark is final.
"""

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

SUPPLEMENTS = (".py", ".png", ".jpg", ".jpeg", ".gif", ".webp")  # files that a notebook may import or show


@dataclass(frozen=True)
class SubmittedFile:
    """One file that a student handed in."""

    name: str  # it is empty if `problem` is about all their files together
    data: bytes = b""
    problem: Words = ""  # why the file cannot be used, if it cannot
    own_name: str = ""  # as the student named it, if an LMS has renamed it

    def cells(self) -> list[Cell]:
        """Return the file's cells, or raise `UnreadableError` if it is no readable notebook."""
        if self.problem:
            raise UnreadableError(self.problem)
        return cells.read(self.data)

    def work_digest(self) -> str:
        """Return a digest of what the student wrote. Running, saving or renaming a notebook does not change it."""
        try:
            file_cells = self.cells()
        except UnreadableError:
            return digest([self.data])
        texts = [cell.source for cell in file_cells if cell.source.strip()]
        pictures = [picture for cell in file_cells for picture in cell.pictures]
        return digest([*texts, *pictures])

    @property
    def is_supplement(self) -> bool:
        return self.name.lower().endswith(SUPPLEMENTS)


@dataclass
class ChosenNotebook:
    """A notebook to grade, with what there is to say about its choice."""

    name: str = ""  # it is empty if there is no notebook to grade, and `flags` then says why
    cells: list[Cell] = field(default_factory=list)
    notes: list[Words] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    # The files that came with it, under the student's names.
    other_files: dict[str, bytes] = field(default_factory=dict)


def is_for_another(assignment: Assignment, files: list[SubmittedFile]) -> bool:
    """Tell whether these files have a notebook for another assignment, and none for this one."""
    fitting, rejected = _fitting_and_rejected(assignment, files)
    return not fitting and any(key_of(file.problem) == "file.other-assignment" for file in rejected)


def choose(assignment: Assignment, files: list[SubmittedFile], one_student: bool) -> ChosenNotebook:
    """Return the notebook to grade among these files.

    `one_student` says that the files are certainly one student's, as in an LMS's download. A mere folder may turn out
    to hold the work of a whole section of the class.
    """
    if assignment.handout.notebook_names:
        return _choose_for_each_part(assignment, files, one_student)
    fitting, rejected = _fitting_and_rejected(assignment, files)
    chosen = _choose_one(assignment, fitting, rejected, one_student)
    chosen.other_files = {
        file.own_name or file.name: file.data for file in files if file.is_supplement and not file.problem
    }
    return chosen


def _choose_for_each_part(assignment: Assignment, files: list[SubmittedFile], one_student: bool) -> ChosenNotebook:
    """Choose a notebook for each part of an nbgrader assignment, and return them joined into one.

    A part without a notebook is flagged, and the others are graded. If a part has several, nothing is graded.
    """
    fitting, rejected = _fitting_and_rejected(assignment, files)
    # A rejected zip gets a flag below, as it may hold the student's work. The assignment's own data files need no flag.
    data_names = {PurePosixPath(name).name for name in assignment.data_files}
    rejected = [file for file in rejected if PurePosixPath(file.name).name not in data_names]
    if not fitting:
        return _no_notebook(rejected)

    whole = ChosenNotebook()
    missing_parts = []
    for part in assignment.handout.notebook_names:
        # `_with_part` has put the notebook's part in the `notebook_name` of all its cells.
        candidates = [notebook for notebook in fitting if notebook.cells[0].notebook_name == part]
        if not candidates:
            missing_parts.append(part)
            continue
        # The rejected files are flagged further down, once for all the parts.
        chosen = _choose_one(assignment, candidates, rejected=[], one_student=one_student)
        if not chosen.name:  # this part has several notebooks, and `chosen` has the flag that says so
            return chosen
        whole.name = whole.name or chosen.name  # the first notebook's name stands for all
        whole.cells += chosen.cells
        whole.notes += chosen.notes
        whole.flags += chosen.flags

    whole.cells = [replace(cell, number=number) for number, cell in enumerate(whole.cells, 1)]
    whole.other_files = _files_around(whole.name, files)
    whole.flags += _flags_on_unreadable_work(rejected)
    whole.flags += [Flag.with_key("doubt.notebook-missing", f"{part}.ipynb") for part in missing_parts]
    for file in files:
        # A notebook or a zip was flagged above.
        if file.problem and not file_listing.is_notebook_or_zip(file.name):
            whole.flags.append(Flag.with_key("doubt.file-left-out", file.name, problem=file.problem))
    return whole


def _files_around(notebook: str, files: list[SubmittedFile]) -> dict[str, bytes]:
    """Return all the readable files, by their paths from the folder of the notebook with this name.

    A file from outside that folder is put beside the notebook, unless a file there already has its name.
    """
    paths = {file.name: PurePosixPath(file.own_name or file.name) for file in files}
    folder = paths[notebook].parent
    readable = {paths[file.name]: file.data for file in files if not file.problem}
    outside = {path.name: data for path, data in readable.items() if not path.is_relative_to(folder)}
    inside = {str(path.relative_to(folder)): data for path, data in readable.items() if path.is_relative_to(folder)}
    return outside | inside


def _choose_one(
    assignment: Assignment, fitting: list[ChosenNotebook], rejected: list[SubmittedFile], one_student: bool
) -> ChosenNotebook:
    """Return the one notebook among `fitting` that holds the student's work, with its notes and flags.

    Notebooks with the same work count as one, and a blank one is passed over. If that leaves none or several, return a
    `ChosenNotebook` with no name and with a flag.
    """
    if not fitting:
        return _no_notebook(rejected)
    by_work: dict[tuple[str, ...], ChosenNotebook] = {}  # by the texts of the cells that the student changed
    for notebook in fitting:
        work = tuple(cell.source for cell in notebook.cells if not assignment.handout.cell_with_same_text(cell))
        by_work.setdefault(work, notebook)
    no_work = ()  # the key of a blank notebook, in which no cell was changed
    blank = by_work.pop(no_work, None) if len(by_work) > 1 else None  # it stays if it is the only notebook
    if len(by_work) > 1:
        names = ", ".join(notebook.name for notebook in by_work.values())
        return ChosenNotebook(flags=[Flag.with_key("doubt.several-notebooks", names)])

    (chosen,) = by_work.values()
    chosen.notes = [message("note.blank-passed-over", file=blank.name)] if blank else []
    chosen.flags = _flags_on_unreadable_work(rejected)
    if not one_student:
        chosen.flags += _flags_on_several_owners(assignment, fitting)
    return chosen


def _flags_on_several_owners(assignment: Assignment, notebooks: list[ChosenNotebook]) -> list[Flag]:
    """Return a flag if the notebooks' paths name several people, since this may then be a whole section's work.

    We took the top folder of a path to be one student's, so only the names below that folder count. For example,
    `monday/lee.ipynb` and `monday/kim.ipynb` name two people, while `lee/hw.ipynb` names nobody.
    """
    by_owner = {}
    for notebook in notebooks:
        _top_folder, *path_below = notebook.name.split("/")
        by_owner[file_names.owner(path_below, assignment.name)] = notebook.name
    named_owners = by_owner.keys() - {""}  # the owner is "" if the path names nobody
    return [Flag.with_key("doubt.section", ", ".join(by_owner.values()))] if len(named_owners) > 1 else []


def _no_notebook(rejected: list[SubmittedFile]) -> ChosenNotebook:
    """Return the choice of nothing, with a flag that says what is wrong with each file."""
    problems = [
        message("file.problem", file=file.name, problem=file.problem)
        if file.name
        else message("file.problem-of-all", problem=file.problem)
        for file in rejected
    ]
    return ChosenNotebook(flags=[Flag.with_key("doubt.no-notebook", problems=problems or [Message("file.none")])])


def _flags_on_unreadable_work(rejected: list[SubmittedFile]) -> list[Flag]:
    """Return a flag for each notebook or zip that could not be read, since it may hold the student's real work."""
    was_read_but_does_not_fit = ("file.other-assignment", "file.no-exercises")
    return [
        Flag.with_key("doubt.other-file", file.name, problem=file.problem)
        for file in rejected
        if file_listing.is_notebook_or_zip(file.name) and key_of(file.problem) not in was_read_but_does_not_fit
    ]


def _fitting_and_rejected(
    assignment: Assignment, files: list[SubmittedFile]
) -> tuple[list[ChosenNotebook], list[SubmittedFile]]:
    """Return the notebooks for this assignment, and the other files, each with its problem.

    Supplements, such as pictures, are in neither list, unless nothing else was handed in.
    """
    candidates = [file for file in files if not file.is_supplement] or files
    fitting = []
    rejected = []
    for file in candidates:
        try:
            file_cells = file.cells()
            _check_assignment(assignment, file_cells)
        except UnreadableError as error:
            rejected.append(SubmittedFile(file.name, problem=error.problem))
        else:
            fitting.append(ChosenNotebook(file.name, _with_part(assignment.handout, file_cells)))
    return fitting, rejected


def _check_assignment(assignment: Assignment, file_cells: list[Cell]) -> None:
    """Raise `UnreadableError` if these cells belong to another of the course's assignments, or to none.

    The cells belong to the assignment that they are most like, and `assignment` wins a tie. If `assignment` was not
    made for nbgrader, it also accepts any notebook that has at least half of its exercises.
    """
    # For each of the course's assignments, this one too, the likeness to its best-matching part.
    likeness = {
        sibling.name: max(_likeness(sibling.handout, file_cells).values())
        for sibling in assignment.released_assignments
    }
    most_alike = max(likeness, key=lambda name: likeness[name])
    likeness_to_this = likeness[assignment.name]
    lesson = assignment.handout
    fits_another_better = likeness[most_alike] > likeness_to_this
    # A lesson that was not made for nbgrader has no `notebook_names`. Its likeness is a count of exercises.
    has_half_of_exercises = not lesson.notebook_names and likeness_to_this >= len(lesson.exercises) / 2
    if fits_another_better and not has_half_of_exercises:
        raise UnreadableError(message("file.other-assignment", assignment=most_alike))
    if not likeness_to_this:
        raise UnreadableError(message("file.no-exercises", assignment=assignment.name))


def _likeness(lesson: Lesson, file_cells: list[Cell]) -> dict[str, int]:
    """Count, for each part of the lesson, how much of that part is among these cells.

    For an nbgrader assignment, a cell of the lesson counts once if its nbgrader ID is there, and once if its text is.
    Any other lesson has the single part "", and each exercise that is there counts once.
    """
    if not lesson.notebook_names:
        return {"": len(defined_names(file_cells) & lesson.exercises.keys())}
    tags = {cell.tag for cell in file_cells}
    fingerprints = {fingerprint(cell) for cell in file_cells if cell.source.strip()}
    counts = dict.fromkeys(lesson.notebook_names, 0)
    # A cell's tag is its nbgrader ID, if it has one. `lesson` joins all the parts, and renames a tag that two parts
    # share: `squares` may become `problem2.squares`. The student's cell still has the handed-out tag, `squares`.
    for (part, handed_out_tag), tag_in_lesson in lesson.joined_tags.items():
        is_nbgrader_id = tag_in_lesson in lesson.nbgrader_metadata
        if is_nbgrader_id and handed_out_tag in tags:
            counts[part] += 1
    for cell in lesson.cells:
        if fingerprint(cell) in fingerprints:
            counts[cell.notebook_name] += 1
    return counts


def _with_part(lesson: Lesson, file_cells: list[Cell]) -> list[Cell]:
    """Return a notebook's cells, each with `notebook_name` set to the part that the notebook is most like.

    Each cell's tag is changed to the tag of the same cell in `lesson`, such as `problem2.squares` for `squares`. A cell
    that the part lacks gets the tag "". For a lesson without parts, the tags stay, and `notebook_name` is cleared.
    """
    if not lesson.notebook_names:
        return [replace(cell, notebook_name="") for cell in file_cells]
    likeness = _likeness(lesson, file_cells)
    part = max(likeness, key=lambda name: likeness[name])
    return [replace(cell, notebook_name=part, tag=lesson.joined_tags.get((part, cell.tag), "")) for cell in file_cells]
