"""Upgrades a results folder of format 3 to format 4.

Format 4 only adds fields and kinds of decision, so the files of format 3 can be read as they are. The upgrade keeps the
old register and log in `format-3/`, and supplies two things that they lack:

- Format 4 notes which automatic points were handed back to students, so that a regrade does not lower them unasked.
  Format 3 kept no such note, so all of its points count as handed back.
- A submission that came from format 1 may have no stored file, because an earlier release's upgrade did not find it.
  It gets its notebook from `format-1/`.

The register is the folder's list of submissions, and the log is its list of decisions. A submission's *record* is what
the grader found in it.

The register is written last, so an upgrade that was interrupted goes on when the folder is next opened.
"""

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.results.lms import registry
from olsgrade.results.people.submissions import Submission
from olsgrade.results.storage.folder import DECISIONS, REGISTER, ResultsFolder
from olsgrade.results.storage.upgrade import format1

BACKUP = "format-3"
FORMAT = 3


def upgrade(folder: ResultsFolder) -> None:
    """Upgrade the folder in place, unless its format is a later one than 3."""
    if folder.register.format > FORMAT:
        return
    for name in (REGISTER, DECISIONS):
        backup = folder.path / BACKUP / name
        if not backup.exists():  # an interrupted upgrade may have changed the log since it made the backup
            files.write(backup, (folder.path / name).read_bytes())
    submissions_that_count = [student.counting_version for student in folder.class_list.students]
    points = {submission.id: _automatic_points(folder, submission) for submission in submissions_that_count}
    # Log these points as handed back. That adds nothing if an interrupted upgrade has logged them already.
    folder.add_to_log(folder.handed_back.decisions_to_note(points))
    submissions = [_with_its_notebook(folder, submission) for submission in folder.register.submissions]
    folder.save_register(replace(folder.register, format=files.FORMAT, submissions=submissions))


def _automatic_points(folder: ResultsFolder, submission: Submission) -> dict[str, float]:
    """Return the submission's automatic points by question, for the questions that have more than 0.

    Where the instructor set the partial credit (the *share*) for a mistake, that takes the place of the grader's.
    """
    record = folder.record(submission)
    if record is None:
        return {}
    results = map(folder.marking_scheme.with_instructors_share, record.findings.results)
    return {result.name: result.score for result in results if result.score}


def _with_its_notebook(folder: ResultsFolder, submission: Submission) -> Submission:
    """Return the submission with its notebook from format 1's backup, if it was graded but has no stored file.

    Any other submission is returned as it is, and so is one whose notebook is not in the backup.
    """
    is_from_format_1 = not submission.places  # only later formats note where a submission was found
    if submission.files or not is_from_format_1:
        return submission
    record = folder.record(submission)
    if record is None:
        return submission
    # A submission from format 1 has one digest, that of its notebook. The start of it is in the backup's file name.
    digest = format1.short_digest(submission.work_digests[0])
    copy = next(folder.path.glob(f"{format1.BACKUP}/notebooks/*.{digest}.ipynb"), None)
    if copy is None:
        return submission
    name = record.findings.file  # the name of the notebook that was graded
    own_name = registry.own_name(name)  # that name without what an LMS added to it
    file = SubmittedFile(name, copy.read_bytes(), own_name=own_name)
    todays_digest = file.work_digest()  # which may differ from the one that format 1 made
    return replace(submission, files=[folder.store_copy(file)], work_digests=[todays_digest])
