"""Decides which of the files that were given may be students' work. Nothing else is taken in."""

from collections.abc import Sequence
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.grading.course import Assignment
from olsgrade.grading.engine import notebook_choice
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.intake import notebook_files
from olsgrade.results.intake.grouping import IncomingSubmission
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.steps import own_output

SAMPLE_CLASS = "sample-class"  # the folder of made-up notebooks, in the results folder of the sample class
NOTEBOOKS_TRIED = 7  # to tell whether a download is for another assignment


def is_sample_class(results: Path) -> bool:
    return (results / SAMPLE_CLASS).is_dir()


def check_paths(results: Path, assignment: Assignment, paths: Sequence[Path]) -> None:
    """Refuse the hand-out, and real work for the sample class."""
    for path in paths:
        own_output.refuse_hand_out(path, assignment)
        if is_sample_class(results) and not path.resolve().is_relative_to(results / SAMPLE_CLASS):
            raise UserError(f"This is the made-up sample class. Give real work to {assignment.name} itself (--out).")


def admitted(
    folder: ResultsFolder, assignment: Assignment, incoming: list[IncomingSubmission]
) -> tuple[list[IncomingSubmission], list[Message]]:
    """Return the submissions to take in, and why each of the others is left out. If that is all of them, refuse."""
    plain = [submission for submission in incoming if not submission.origin.lms]
    folders_with_work = {one.place.parent for one in plain if any(entry.is_work for entry in one.entries)}
    work, left_out = [], []
    for submission in incoming:
        if _is_our_feedback(submission):
            left_out.append(message("intake.own-feedback", name=submission.entries[0].name))
        elif submission.place.parent not in folders_with_work and _is_stray_file(folder, submission):
            left_out.append(message("intake.no-notebook", name=submission.entries[0].name))
        else:
            work.append(submission)
    if left_out and not work:
        raise UserError(f"Nothing was taken in. {left_out[0]} Give the work that the students handed in.")
    _refuse_another_assignment(assignment, work)
    return work, left_out


def _is_our_feedback(submission: IncomingSubmission) -> bool:
    """A student's feedback is a single file, or a zip with a single file."""
    found = [entry for entry in submission.entries if entry.opener]
    if len(found) != 1:
        return False
    if found[0].name.lower().endswith(".zip"):
        starts = [file.data for file in notebook_files.read(found)]
    else:
        starts = [found[0].start(own_output.TELLING_BYTES)]
    return len(starts) == 1 and own_output.is_feedback(starts[0])


def _is_stray_file(folder: ResultsFolder, submission: IncomingSubmission) -> bool:
    """Tell whether these are loose files that hold no notebook, and whose name is nobody's."""
    is_loose = all(len(entry.parts) == 1 and entry.opener for entry in submission.entries)
    if submission.origin.lms or submission.vouched or not is_loose or not submission.entries:
        return False
    is_notebook = any(map(_is_notebook, notebook_files.read(submission.entries)))
    return not is_notebook and folder.class_list.find(submission.origin.student) is None


def _is_notebook(file: SubmittedFile) -> bool:
    try:
        file.cells()
    except UnreadableError:
        return False
    return True


def _refuse_another_assignment(assignment: Assignment, incoming: list[IncomingSubmission]) -> None:
    """One wrong notebook is a student's slip, and is flagged. A class of them is the instructor's."""
    sample = [notebook_files.read(submission.entries) for submission in incoming[:NOTEBOOKS_TRIED]]
    strangers = sum(notebook_choice.is_for_another(assignment, files) for files in sample)
    if strangers > max(1, len(sample) / 2):
        raise UserError(f"Most of these notebooks are not for {assignment.name}. Check the name and the download.")
