"""Takes work in and grades it, and replays an appeal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, Words, listing, message
from olsgrade.grading.course import Assignment
from olsgrade.grading.engine import notebook_choice
from olsgrade.grading.engine.tasks import WorkerSetup
from olsgrade.results.autograde import whole_class
from olsgrade.results.autograde.whole_class import Progress
from olsgrade.results.intake import grouping, notebook_files
from olsgrade.results.intake.grouping import IncomingSubmission
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.student import Student
from olsgrade.results.storage import model_answers, registering, translations
from olsgrade.results.storage.folder import CASES, ResultsFolder, grader_version
from olsgrade.sandbox.confinement import isolation
from olsgrade.sandbox.confinement.isolation import Isolation
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps import inherited_deadline, roster
from olsgrade.teaching.steps.session import ResultsSession

SAMPLE = 7  # notebooks that tell whether a download is for another assignment
SHEETS = (".csv", ".tsv", ".xls", ".xlsx")


def _quietly(done: int, total: int) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class GradingOptions:
    """How to grade."""

    isolation: Isolation
    jobs: int | None = None
    seed: int | None = None
    progress: Progress = _quietly


def grade(
    desk: ResultsSession, assignment: Assignment, paths: Sequence[Path], run: GradingOptions, student: str | None = None
) -> list[Message]:
    """A path may be the LMS's sheet. With no other, it regrades. With `student`, all the paths are that student's."""
    sheets = [] if student else [path for path in paths if is_sheet(path)]
    paths = [path for path in paths if path not in sheets]
    named = [path.resolve() for path in paths]
    if student and not paths:
        raise UserError("--student goes with the path of that student's file.")
    if not paths and not desk.path.is_dir():
        raise UserError(
            f"There is nothing to regrade in {desk.path}. Name a notebook, a folder or a zip, or give --out DIR."
        )
    if desk.path in named:
        raise UserError("The results need a folder of their own. Choose another --out.")
    hidden = tuple({path if path.is_dir() or len(paths) < 100 else path.parent for path in named})
    skip = {desk.path, assignment.results.parent}
    with grouping.collect(assignment.name, paths, skip, student) as intake, desk.changing(assignment) as folder:
        if folder.roll.students:
            _refuse_another_week(assignment, intake.bundles)
        bundles = (
            [each.vouched_for(_id_of(folder.roll, student)) for each in intake.bundles] if student else intake.bundles
        )
        seed = whole_class.seed_for(folder, run.seed)
        before = {each.student.id: each for each in folder.finals if each.has_record}
        inherited = [] if folder.roll.students else inherited_deadline.policy(folder)
        filed = registering.register_submissions(folder, bundles)
        folder.decide(inherited)
        about_sheets = [each for path in sheets for each in _take_sheet(folder, path)]
        done = grade_students(desk, assignment, folder.roll.students, seed, run, hidden)
        if passed_over := _with_earlier_versions(folder):
            grade_students(desk, assignment, passed_over, seed, run, hidden)
        closing = desk.close()
        return [
            message("grade.graded", graded=done.graded, unchanged=len(folder.roll.students) - done.graded),
            *listing("grade.without-copy", done.without_copy),
            *summary.changes(before, folder.finals),
            *listing("grade.unused-shares", _unused_shares(folder)),
            *listing("grade.passed-over", registering.passed_over(folder, filed), most=LISTED),
            *listing("grade.ignored", intake.ignored, most=LISTED),
            *about_sheets,
            *inherited_deadline.described(inherited),
            *summary.about_leaks(folder),
            *closing,
        ]


def is_sheet(path: Path) -> bool:
    return path.suffix.lower() in SHEETS and not path.is_dir()


def grade_students(
    desk: ResultsSession,
    assignment: Assignment,
    students: list[Student],
    seed: str,
    run: GradingOptions,
    hidden: tuple[Path, ...],
) -> whole_class.Batch:
    """Call this while the desk is `changing`."""
    folder = desk.glance()
    done = whole_class.grade(
        WorkerSetup(assignment, run.isolation, folder.path / CASES, hidden),
        folder,
        seed,
        students,
        run.jobs,
        run.progress,
    )
    model_answers.store(folder, desk.course)  # the lesson may be another now
    translations.store(folder, assignment)
    return done


def grade_what_now_counts(desk: ResultsSession) -> None:
    """A version that was never graded, if that can be done just as for the class. Else its student stays flagged."""
    folder, name = desk.glance(), desk.glance().register.assignment
    lacking = [final.student for final in folder.finals if not final.has_record]
    case_set = folder.case_set() if lacking else None
    if case_set and name in desk.course.names and not isolation.obstacle():
        assignment = desk.course.assignment(name)
        if grader_version(assignment, case_set.seed) == folder.register.edition:
            grade_students(desk, assignment, lacking, case_set.seed, GradingOptions(isolation.for_students()), ())


def appeal(desk: ResultsSession, student: str, exercise: str, kind: Isolation, everything: bool) -> list[Words]:
    from olsgrade.results.autograde.appeal import replay  # slow to import

    with desk.reading() as folder:
        job = WorkerSetup(
            desk.course.assignment(folder.register.assignment), kind, folder.parts / CASES, (folder.path,)
        )
        return replay(job, folder, folder.roll.student(student), exercise, everything)


def _take_sheet(folder: ResultsFolder, path: Path) -> list[Message]:
    """One that is refused does not stop the grading."""
    try:
        return roster.take_file(folder, roster.GivenSheet(path))
    except UserError as error:
        return [message("grade.sheet-refused", error=str(error))]


def _with_earlier_versions(folder: ResultsFolder) -> list[Student]:
    """Late students, as they would be if an earlier version counted that was never graded. It may end higher."""
    versions = ((final.student, each) for final in folder.finals for each in summary.earlier_versions(final))
    return [folder.final_with(student, each).student for student, each in versions if not folder.record(each)]


def _id_of(roll: ClassList, text: str) -> str:
    """The id that the student's own work has, or is to have."""
    holder = roll.find(text)
    if isinstance(holder, Student):
        return holder.id
    if holder and roll.seating.teams_named(text):
        return holder.work or text
    return holder.member.id if holder and roll.seating.people.with_name(text) else text


def _refuse_another_week(assignment: Assignment, bundles: list[IncomingSubmission]) -> None:
    """Another assignment's download would come in as everyone's latest version."""
    sample = [notebook_files.read(bundle.entries) for bundle in bundles[:SAMPLE]]
    strangers = sum(notebook_choice.is_for_another(assignment, each) for each in sample)
    if strangers > max(1, len(sample) / 2):
        raise UserError(f"Most of these notebooks are not for {assignment.name}. Check the name and the download.")


def _unused_shares(folder: ResultsFolder) -> list[str]:
    made = {(name, mistake.key) for final in folder.finals for name, mistake in final.mistakes.items()}
    return [f"{name}: {mistake}" for name, mistake in folder.scheme.shares if (name, mistake) not in made]
