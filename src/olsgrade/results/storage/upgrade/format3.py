"""Upgrades a results folder of format 3. Format 4 only adds fields and kinds of decision, so it reads as it is.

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
    """Earlier releases kept no note of the points that went out, so all marks count as handed back."""
    if folder.register.format > FORMAT:
        return
    for name in (REGISTER, DECISIONS):
        if not (folder.path / BACKUP / name).exists():
            files.write(folder.path / BACKUP / name, (folder.path / name).read_bytes())
    students = folder.class_list.students
    points = {student.current.id: _automatic_points(folder, student.current) for student in students}
    folder.add_to_log(folder.handed_back.news(points))
    submissions = [_with_its_copy(folder, submission) for submission in folder.register.submissions]
    folder.update(replace(folder.register, format=files.FORMAT, submissions=submissions))


def _automatic_points(folder: ResultsFolder, submission: Submission) -> dict[str, float]:
    record = folder.record(submission)
    results = map(folder.scheme.applied, record.findings.results if record else ())
    return {result.name: result.score for result in results if result.score}


def _with_its_copy(folder: ResultsFolder, submission: Submission) -> Submission:
    """Give a submission from format 1 its copy, if an earlier release's upgrade did not find that."""
    record = None if submission.files or submission.places else folder.record(submission)
    if record is None:
        return submission
    copy = next(folder.path.glob(f"{format1.BACKUP}/notebooks/*.{format1.short(submission.works[0])}.ipynb"), None)
    if copy is None:
        return submission
    name = record.findings.file
    file = SubmittedFile(name, copy.read_bytes(), own_name=registry.own_name(name))
    return replace(submission, files=[folder.keep(file)], works=[file.work()])
