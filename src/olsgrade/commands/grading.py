"""Commands that grade a class, and put right who is who."""

from pathlib import Path

from olsgrade import files
from olsgrade.commands.arguments import Commands, positive, student_id
from olsgrade.commands.shared import publish, say
from olsgrade.course import Assignment, Course
from olsgrade.errors import UserError
from olsgrade.intake import candidates, layouts
from olsgrade.marks import corrections
from olsgrade.report import summary
from olsgrade.results import filing, opening
from olsgrade.run import batch
from olsgrade.sandbox import isolation
from olsgrade.sandbox.isolation import Isolation
from olsgrade.week import desk

SAMPLE = 7


def declare(commands: Commands) -> None:
    sub = commands.add(demo, "make a sample class and grade it", "--jobs")
    sub.add_argument("assignment", nargs="?", default="closed-form", help="default: closed-form")
    sub.add_argument("--out", type=Path, default=Path("olsgrade-demo"), metavar="DIR", help="default: olsgrade-demo")

    sub = commands.add(grade, "grade a class", "assignment", "--out", "--jobs", "--seed", "--unconfined")
    sub.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a notebook, a folder or a zip; none regrades")
    sub.add_argument("--student", type=student_id, metavar="ID", help="all the paths are this student's")

    sub = commands.add(student, "list a student's versions; choose one; rename, merge or remove the student", "results")
    sub.add_argument("student")
    one = sub.add_mutually_exclusive_group()
    one.add_argument("--choose", type=positive, metavar="N", help="let version N count")
    one.add_argument("--rename", type=student_id, metavar="ID", help="give the student a new id")
    one.add_argument("--merge-into", metavar="ID", help="give the student's versions to another student")
    one.add_argument("--remove", action="store_true", help="leave the student out; their files and marks are kept")
    sub.add_argument("--version", type=positive, metavar="N", help="rename, merge or remove only version N")

    commands.add(report, "write grades.csv and the pages again", "results")

    sub = commands.add(appeal, "replay one student's exercise on the saved cases", "results", "--unconfined")
    sub.add_argument("student")
    sub.add_argument("exercise")
    sub.add_argument("--all", action="store_true", dest="everything", help="show every failing case, not one a check")


def demo(assignment: str, out: Path, jobs: int | None) -> None:
    from olsgrade.authoring import samples

    chosen, notebooks = Course.find().assignment(assignment), out / "sample-class"
    if opening.holds_results(out) and not notebooks.is_dir():
        raise UserError(f"{out} holds a real class. Choose another --out for the demo.")
    with opening.opened(out, chosen):
        samples.write_class(chosen, notebooks, 24)
        cut_short = (notebooks / "s001.ipynb").read_bytes()[:5000]
        files.write(notebooks / "s025.ipynb", cut_short)
    _grade(chosen, [notebooks], out, isolation.for_our_own(), jobs)


def grade(
    assignment: str,
    paths: list[Path],
    out: Path | None,
    jobs: int | None,
    seed: int | None,
    student: str | None,
    unconfined: bool,
) -> None:
    chosen = Course.find().assignment(assignment)
    out = out or chosen.results
    if student and not paths:
        raise UserError("--student goes with the path of that student's file.")
    if not paths and not out.is_dir():
        raise UserError(f"There is nothing to regrade in {out}. Name a notebook, a folder or a zip, or give --out DIR.")
    _grade(chosen, paths, out, isolation.for_students(unconfined), jobs, seed, student)


def student(
    results: Path,
    student: str,
    choose: int | None,
    rename: str | None,
    merge_into: str | None,
    remove: bool,
    version: int | None,
) -> None:
    from olsgrade.report import history

    if version and not (rename or merge_into or remove):
        raise UserError("--version goes with --rename, --merge-into or --remove.")
    with desk.opened(results) as folder:
        found = folder.roll.find(student, removed_too=True)
        if choose:
            folder.decide(corrections.choose(found, choose))
        elif rename:
            folder.decide(corrections.rename(folder.roll, found, version, rename))
        elif merge_into:
            folder.decide(corrections.merge(folder.roll, found, version, merge_into))
        elif remove:
            folder.decide(corrections.remove(found, version))
        else:
            say(history.lines(folder, found))
            return
        publish(folder)


def report(results: Path) -> None:
    with desk.opened(results) as folder:
        publish(folder)


def appeal(results: Path, student: str, exercise: str, everything: bool, unconfined: bool) -> None:
    from olsgrade.run.appeal import replay

    with desk.opened(results) as folder:
        say(replay(folder, student, exercise, isolation.for_students(unconfined), everything))


def _grade(
    assignment: Assignment,
    paths: list[Path],
    out: Path,
    kind: Isolation,
    jobs: int | None,
    seed: int | None = None,
    student: str | None = None,
) -> None:
    named = [path.resolve() for path in paths]
    if out.resolve() in named:
        raise UserError("The results need a folder of their own. Choose another --out.")
    hidden = {path if path.is_dir() or len(paths) < 100 else path.parent for path in named}
    skip = {out.resolve(), assignment.results.parent}
    with layouts.collect(assignment, paths, skip, student) as intake, desk.opened(out, assignment) as folder:
        if folder.roll.students:
            _refuse_another_week(assignment, intake.bundles)
        secret = batch.seed_for(folder, seed)
        before = summary.standings(folder)
        filed = filing.file(folder, intake.bundles)
        job = batch.job_for(folder, assignment, kind, tuple(hidden))
        progress = batch.grade(job, folder, secret, folder.roll.students, jobs)
        say([f"Graded {progress.graded}; {len(folder.roll.students) - progress.graded} unchanged."])
        say(summary.listing("Not graded again", progress.without_copy))
        after = summary.standings(folder)
        say(summary.listing("Marks that moved", summary.moves(before, after)))
        say(summary.listing("Handed in again, with the same points", summary.resubmitted(before, after)))
        say(summary.listing("Passed over; see `olsgrade student`", filing.passed_over(folder, filed), summary.LISTED))
        say(summary.listing("Not submissions, so ignored", intake.ignored, summary.LISTED))
        publish(folder)


def _refuse_another_week(assignment: Assignment, bundles: list[layouts.Bundle]) -> None:
    """Another assignment's download would come in as everyone's latest version."""
    sample = [candidates.read(bundle.entries) for bundle in bundles[:SAMPLE]]
    strangers = sum(candidates.is_for_another(assignment, each) for each in sample)
    if strangers > max(1, len(sample) / 2):
        raise UserError(f"Most of these notebooks are not for {assignment.name}. Check the name and the download.")
