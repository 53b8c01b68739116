"""Takes work in and grades it, and replays an appeal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, Words, listing, message
from olsgrade.grading.course import Assignment
from olsgrade.grading.engine.worker import WorkerSetup
from olsgrade.results.autograde import whole_class
from olsgrade.results.autograde.whole_class import Progress
from olsgrade.results.intake import grouping
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.student import Student
from olsgrade.results.storage import model_answers, registering, translations
from olsgrade.results.storage.folder import CASES, ResultsFolder, grader_version
from olsgrade.sandbox.confinement import isolation
from olsgrade.sandbox.confinement.isolation import Isolation
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps import admission, inherited_deadline, roster
from olsgrade.teaching.steps.session import ResultsSession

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
    session: ResultsSession,
    assignment: Assignment,
    paths: Sequence[Path],
    run: GradingOptions,
    student: str | None = None,
) -> list[Message]:
    """A path may be the LMS's sheet. With no other, it regrades. With `student`, all the paths are that student's."""
    sheets = [] if student else [path for path in paths if is_sheet(path)]
    paths = [path for path in paths if path not in sheets]
    named = [path.resolve() for path in paths]
    if student and not paths:
        raise UserError("--student goes with the path of that student's file.")
    if not paths and not session.path.is_dir():
        raise UserError(
            f"There is nothing to regrade in {session.path}. Name a notebook, a folder or a zip, or give --out DIR."
        )
    if session.path in named:
        raise UserError("The results need a folder of their own. Choose another --out.")
    admission.check_paths(session.path, assignment, paths)
    hidden = tuple({path if path.is_dir() or len(paths) < 100 else path.parent for path in named})
    skip = {session.path, assignment.results.parent}
    with grouping.collect(assignment.name, paths, skip, student) as intake, session.changing(assignment) as folder:
        incoming_submissions, left_out = admission.admitted(folder, assignment, intake.incoming_submissions)
        if student:
            own_id = _id_of(folder.class_list, student)
            incoming_submissions = [submission.vouched_for(own_id) for submission in incoming_submissions]
        seed = whole_class.seed_for(folder, run.seed)
        before = {each.student.id: each for each in folder.finals if each.has_record}
        inherited = [] if folder.class_list.students else inherited_deadline.policy(folder)
        filed = registering.register_submissions(folder, incoming_submissions, not assignment.is_own_format)
        folder.decide(inherited)
        about_sheets = [each for path in sheets for each in _take_sheet(folder, path)]
        done = grade_students(session, assignment, folder.class_list.students, seed, run, hidden)
        if passed_over := _with_earlier_versions(folder):
            grade_students(session, assignment, passed_over, seed, run, hidden)
        closing = session.close()
        return [
            message("grade.graded", graded=done.graded, unchanged=len(folder.class_list.students) - done.graded),
            *listing("grade.without-copy", done.without_copy),
            *summary.changes(before, folder.finals),
            *listing("grade.unused-shares", _unused_shares(folder)),
            *listing("grade.passed-over", registering.passed_over(folder, filed), most=LISTED),
            *listing("grade.ignored", [*left_out, *intake.ignored], most=LISTED),
            *about_sheets,
            *inherited_deadline.described(inherited),
            *summary.about_leaks(folder),
            *closing,
        ]


def is_sheet(path: Path) -> bool:
    return path.suffix.lower() in SHEETS and not path.is_dir()


def grade_students(
    session: ResultsSession,
    assignment: Assignment,
    students: list[Student],
    seed: str,
    run: GradingOptions,
    hidden: tuple[Path, ...],
) -> whole_class.Batch:
    """Call this while the session is `changing`."""
    folder = session.glance()
    done = whole_class.grade(
        WorkerSetup(assignment, run.isolation, folder.path / CASES, hidden),
        folder,
        seed,
        students,
        run.jobs,
        run.progress,
    )
    model_answers.store(folder, session.course)  # the lesson may be another now
    translations.store(folder, assignment)
    return done


def grade_what_now_counts(session: ResultsSession) -> None:
    """A version that was never graded, if that can be done just as for the class. Else its student stays flagged."""
    folder = session.glance()
    name = folder.register.assignment
    lacking = [final.student for final in folder.finals if not final.has_record]
    case_set = folder.case_set() if lacking else None
    if case_set and name in session.course.names and not isolation.obstacle():
        assignment = session.course.assignment(name)
        if grader_version(assignment, case_set.seed) == folder.grader.version:
            grade_students(session, assignment, lacking, case_set.seed, GradingOptions(isolation.for_students()), ())


def appeal(session: ResultsSession, student: str, exercise: str, kind: Isolation, everything: bool) -> list[Words]:
    from olsgrade.results.autograde.appeal import replay  # slow to import

    with session.reading() as folder:
        setup = WorkerSetup(
            session.course.assignment(folder.register.assignment), kind, folder.parts / CASES, (folder.path,)
        )
        return replay(setup, folder, folder.class_list.student(student), exercise, everything)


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


def _id_of(class_list: ClassList, text: str) -> str:
    """The id that the student's own work has, or is to have."""
    holder = class_list.find(text)
    if isinstance(holder, Student):
        return holder.id
    if holder and class_list.roster.teams_named(text):
        return holder.student_id or text
    return holder.roster_row.id if holder and class_list.roster.people.with_name(text) else text


def _unused_shares(folder: ResultsFolder) -> list[str]:
    made = {(name, mistake.key) for final in folder.finals for name, mistake in final.mistakes.items()}
    return [f"{name}: {mistake}" for name, mistake in folder.scheme.shares if (name, mistake) not in made]
