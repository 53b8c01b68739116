"""Takes students' work in and grades it, and replays an appeal.

A student may hand in several versions, of which one counts. A record is what the grader found in one version. A class
shares its test cases, which are drawn from one secret seed.
"""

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

SHEET_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx")
MANY_PATHS = 100  # from so many on, the sandbox hides the files' folders in place of each file


def _ignore_progress(done: int, total: int) -> None:
    """Do nothing. This is for grading whose progress nobody watches."""


@dataclass(frozen=True)
class GradingOptions:
    """How to run the grader."""

    isolation: Isolation  # how the students' code is confined
    jobs: int | None = None  # the number of worker processes. None leaves it to the grader
    seed: int | None = None  # None takes the class's own seed, or draws one for a new class
    progress: Progress = _ignore_progress  # is called with the number done and the total


def grade(
    session: ResultsSession,
    assignment: Assignment,
    paths: Sequence[Path],
    run: GradingOptions,
    student: str | None = None,
) -> list[Message]:
    """Take in the work at these paths, grade all that is new or out of date, and return what to tell the instructor.

    A path that is a grade sheet is added to the roster. With no other path, the work that is in the folder already is
    regraded. With `student`, all the paths are that student's work, even one that is named like a sheet.
    """
    sheets = [] if student else [path for path in paths if is_sheet(path)]
    work_paths = [path for path in paths if path not in sheets]
    _check_paths(session, assignment, work_paths, student)
    hidden = _paths_to_hide(work_paths)
    folders_to_skip = {session.path, assignment.results.parent}  # these hold our results, and no new work
    with (
        grouping.collect(assignment, work_paths, folders_to_skip, student) as intake,
        session.changing(assignment) as folder,
    ):
        # Take the work in.
        incoming, left_out = admission.admit(folder, assignment, intake.incoming_submissions)
        if student:
            student_id = _id_for_work_of(folder.class_list, student)
            incoming = [submission.vouched_for(student_id) for submission in incoming]  # files it under that id
        seed = whole_class.seed_for(folder, run.seed)
        marks_before = {final.student.id: final for final in folder.final_marks if final.has_record}
        is_first_upload = not folder.class_list.students
        # A new folder takes its rules for lateness from another assignment's, as a list of at most one decision.
        inherited_policy = inherited_deadline.policy(folder) if is_first_upload else []
        is_for_nbgrader = not assignment.is_own_format  # all of a student's files are then kept, not just the notebook
        registered = registering.register_submissions(folder, incoming, whole_folders=is_for_nbgrader)
        folder.decide(inherited_policy)
        about_sheets = _take_in_sheets(folder, sheets)

        # Grade the versions that count. Then grade late students' earlier versions, which may earn a higher mark.
        batch = grade_students(session, assignment, folder.class_list.students, seed, run, hidden)
        if with_earlier_version := _with_ungraded_earlier_version(folder):
            grade_students(session, assignment, with_earlier_version, seed, run, hidden)
        closing_remarks = session.finish_step()  # this writes the reports
        return [
            message("grade.graded", graded=batch.graded, unchanged=len(folder.class_list.students) - batch.graded),
            *listing("grade.without-copy", batch.without_copy),
            *summary.changes(marks_before, folder.final_marks),
            *listing("grade.unused-shares", _unused_shares(folder)),
            *listing("grade.passed-over", registering.passed_over(folder, registered), most=LISTED),
            *listing("grade.ignored", [*left_out, *intake.ignored], most=LISTED),
            *about_sheets,
            *inherited_deadline.describe(inherited_policy),
            *summary.about_leaks(folder),
            *closing_remarks,
        ]


def is_sheet(path: Path) -> bool:
    """Tell whether a path is named like a grade sheet or another spreadsheet."""
    return path.suffix.lower() in SHEET_SUFFIXES and not path.is_dir()


def grade_students(
    session: ResultsSession,
    assignment: Assignment,
    students: list[Student],
    seed: str,
    run: GradingOptions,
    hidden: tuple[Path, ...],
) -> whole_class.Batch:
    """Grade the version that counts of each of these students, unless its record is up to date.

    Call this inside `session.changing()`. `hidden` has further paths that the students' code must not read. The
    lesson may have changed, so the folder's copies of its model answers and translations are renewed too.
    """
    folder = session.read_without_lock()  # the caller holds the lock already
    setup = WorkerSetup(assignment, run.isolation, folder.path / CASES, hidden)
    batch = whole_class.grade(setup, folder, seed, students, run.jobs, run.progress)
    model_answers.store(folder, session.course)
    translations.store(folder, assignment)
    return batch


def grade_what_now_counts(session: ResultsSession) -> None:
    """Grade each version that has come to count and was never graded, as after the instructor chose another version.

    Such a version must be graded like the rest of the class: in the sandbox, and with the same cases and tests. If
    that is not possible, the version stays ungraded.
    """
    folder = session.read_without_lock()
    name = folder.register.assignment
    ungraded = [final.student for final in folder.final_marks if not final.has_record]
    if not ungraded:
        return
    case_set = folder.case_set()
    # `obstacle()` says why the sandbox cannot run on this machine, if it cannot.
    if case_set is None or name not in session.course.names or isolation.obstacle():
        return
    assignment = session.course.assignment(name)
    has_same_tests = grader_version(assignment, case_set.seed) == folder.grader_version.version
    if has_same_tests:
        run = GradingOptions(isolation.for_students())
        grade_students(session, assignment, ungraded, case_set.seed, run, hidden=())


def appeal(session: ResultsSession, student: str, exercise: str, kind: Isolation, everything: bool) -> list[Words]:
    """Run a student's answer again on the class's saved cases, and return the evidence. Nothing is stored.

    `kind` says how the code is confined. With `everything`, all failing cases are shown, and not one for each check.
    """
    from olsgrade.results.autograde.appeal import replay  # slow to import

    with session.reading() as folder:
        assignment = session.course.assignment(folder.register.assignment)
        setup = WorkerSetup(assignment, kind, folder.storage_path / CASES, hidden=(folder.path,))
        return replay(setup, folder, folder.class_list.student(student), exercise, everything)


def _check_paths(session: ResultsSession, assignment: Assignment, paths: list[Path], student: str | None) -> None:
    """Raise an error if there is nothing to grade, or if one of the paths cannot be students' work."""
    if student and not paths:
        raise UserError("--student goes with the path of that student's file.")
    if not paths and not session.path.is_dir():
        raise UserError(
            f"There is nothing to regrade in {session.path}. Name a notebook, a folder or a zip, or give --out DIR."
        )
    if any(path.resolve() == session.path for path in paths):
        raise UserError("The results need a folder of their own. Choose another --out.")
    assignment.require_released()
    admission.check_paths(session.path, assignment, paths)


def _paths_to_hide(work_paths: list[Path]) -> tuple[Path, ...]:
    """Return the paths to hide from the students' code, so that nobody's code can read the work of the others.

    If there are very many, each file is replaced by its folder, to keep the list short.
    """
    paths = {path.resolve() for path in work_paths}
    if len(work_paths) >= MANY_PATHS:
        paths = {path if path.is_dir() else path.parent for path in paths}
    return tuple(paths)


def _take_in_sheets(folder: ResultsFolder, paths: list[Path]) -> list[Message]:
    """Add these sheets to the roster. A sheet that is refused is reported, and does not stop the grading."""
    remarks = []
    for path in paths:
        try:
            remarks += roster.take_in_sheet(folder, roster.GivenSheet(path))
        except UserError as error:
            remarks.append(message("grade.sheet-refused", error=str(error)))
    return remarks


def _with_ungraded_earlier_version(folder: ResultsFolder) -> list[Student]:
    """Return one `Student` object for each ungraded earlier version of a late student's work.

    An earlier version is worth grading, because its lower penalty may give it a higher mark than the late version.
    `grade_students` grades only the version that counts, so each object pretends that its earlier version counts.
    """
    students = []
    for final in folder.final_marks:
        for version in summary.earlier_versions(final):
            if not folder.record(version):
                students.append(folder.final_mark_with(final.student, version).student)
    return students


def _id_for_work_of(class_list: ClassList, who: str) -> str:
    """Return the id under which to file the work of `who`, which is an id, a student's name or a team's name.

    1. If that student or team has handed in work before, return the id of the earlier work.
    2. Otherwise, if `who` is the name of a student on the roster, return the roster's id for that student.
    3. Otherwise return `who` as it was typed.
    """
    found = class_list.find(who)
    if found is None:
        return who
    if isinstance(found, Student):  # they have work of their own
        return found.id
    # `found` is now someone on the roster. If `who` names a team, `found` is one of the team's members.
    if class_list.roster.teams_named(who):
        id_of_team_work = found.marked_work_id  # None if the team has no work yet
        return id_of_team_work or who
    is_persons_name = class_list.roster.people.with_name(who)
    return found.roster_row.id if is_persons_name else who


def _unused_shares(folder: ResultsFolder) -> list[str]:
    """Return a line for each mistake for which the instructor set the partial credit, but which nobody now makes."""
    made = {(exercise, mistake.key) for final in folder.final_marks for exercise, mistake in final.mistakes.items()}
    with_partial_credit = folder.marking_scheme.shares  # like `made`, it has pairs of an exercise and a mistake's key
    return [f"{exercise}: {key}" for exercise, key in with_partial_credit if (exercise, key) not in made]
