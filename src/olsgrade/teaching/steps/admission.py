"""Decides which of the files that the instructor gave may be students' work. Nothing else is taken in.

An incoming submission is one student's files, which have been found but not yet stored. Its `entries` are those files,
and its `origin` says whose they are and from which LMS. An entry's `path_parts` are the parts of its path. A
submission's `place` is its student's folder or loose files, so `place.parent` is the folder that it shares with its
classmates' work.
"""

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
SUBMISSIONS_SAMPLED = 7  # so many are read to tell whether a download is for another assignment


def is_sample_class(results: Path) -> bool:
    """Tell whether this results folder is that of the made-up class, which `olsgrade demo` grades."""
    return (results / SAMPLE_CLASS).is_dir()


def check_paths(results: Path, assignment: Assignment, paths: Sequence[Path]) -> None:
    """Raise an error if a path is the zip that was handed out to students, or is real work for the sample class.

    The sample class takes only the made-up notebooks in its own results folder.
    """
    for path in paths:
        own_output.refuse_hand_out(path, assignment)
        if is_sample_class(results) and not path.resolve().is_relative_to(results / SAMPLE_CLASS):
            raise UserError(f"This is the made-up sample class. Give real work to {assignment.name} itself (--out).")


def admit(
    folder: ResultsFolder, assignment: Assignment, incoming: list[IncomingSubmission]
) -> tuple[list[IncomingSubmission], list[Message]]:
    """Return the submissions to take in, and a message for each one that is left out.

    A feedback page that we wrote is left out. So is a stray file such as `syllabus.pdf`, unless it lies among students'
    work, where a student may have handed it in by mistake. Raise an error if everything is left out, or if most of the
    work is for another assignment.
    """
    # An LMS says whose each of its files is. So a loose file beside an LMS's files is no student's mistake, and only
    # work that came without an LMS counts here.
    folders_with_work = set()
    for submission in incoming:
        has_notebook_or_zip = any(entry.is_notebook_or_zip for entry in submission.entries)
        if has_notebook_or_zip and not submission.origin.lms:
            folders_with_work.add(submission.place.parent)

    admitted = []
    left_out = []
    for submission in incoming:
        lies_among_work = submission.place.parent in folders_with_work
        if _is_our_feedback(submission):
            left_out.append(message("intake.own-feedback", name=submission.entries[0].name))
        elif not lies_among_work and _is_stray_file(folder, submission):
            left_out.append(message("intake.no-notebook", name=submission.entries[0].name))
        else:
            admitted.append(submission)
    if left_out and not admitted:
        raise UserError(f"Nothing was taken in. {left_out[0]} Give the work that the students handed in.")
    _refuse_another_assignment(assignment, admitted)
    return admitted, left_out


def _is_our_feedback(submission: IncomingSubmission) -> bool:
    """Tell whether a submission is just a feedback page that we wrote, either by itself or alone in a zip."""
    file_entries = [entry for entry in submission.entries if entry.is_file]
    if len(file_entries) != 1:
        return False
    if file_entries[0].name.lower().endswith(".zip"):
        contents = [file.data for file in notebook_files.read(file_entries)]  # the files in the zip
    else:
        contents = [file_entries[0].first_bytes(own_output.FEEDBACK_START_BYTES)]
    return len(contents) == 1 and own_output.FEEDBACK_START.match(contents[0]) is not None


def _is_stray_file(folder: ResultsFolder, submission: IncomingSubmission) -> bool:
    """Tell whether a submission is only loose files that hold no notebook and are named after nobody in the class.

    An example is `syllabus.pdf`. Files are no strays if an LMS or the instructor said whose they are.
    """
    has_known_owner = submission.origin.lms or submission.has_id_from_instructor
    # A loose file is in no folder of its own, so its path is only its name.
    is_loose = all(len(entry.path_parts) == 1 and entry.is_file for entry in submission.entries)
    if has_known_owner or not is_loose or not submission.entries:
        return False
    has_notebook = any(map(_is_notebook, notebook_files.read(submission.entries)))
    if has_notebook:
        return False
    id_from_file_name = submission.origin.student
    return folder.class_list.find(id_from_file_name) is None


def _is_notebook(file: SubmittedFile) -> bool:
    try:
        file.cells()
    except UnreadableError:
        return False
    return True


def _refuse_another_assignment(assignment: Assignment, incoming: list[IncomingSubmission]) -> None:
    """Raise an error if most of the first few submissions, and more than one, are for another assignment.

    One wrong notebook is a student's slip, and is flagged later. A class of them is the instructor's slip.
    """
    sample = [notebook_files.read(submission.entries) for submission in incoming[:SUBMISSIONS_SAMPLED]]
    wrong_count = sum(notebook_choice.is_for_another(assignment, files) for files in sample)
    if wrong_count > max(1, len(sample) / 2):
        raise UserError(f"Most of these notebooks are not for {assignment.name}. Check the name and the download.")
