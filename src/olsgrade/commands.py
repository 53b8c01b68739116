"""One function for each command. Each imports what it needs, since nbgrader alone takes seconds to load."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from olsgrade import files
from olsgrade.course import Assignment, Course
from olsgrade.errors import UserError
from olsgrade.intake import layouts
from olsgrade.results.folder import Folder
from olsgrade.run import batch
from olsgrade.run.tasks import Job
from olsgrade.sandbox import isolation
from olsgrade.sandbox.isolation import Isolation


def demo(assignment: str, out: Path, jobs: int | None) -> None:
    from olsgrade.authoring import samples

    chosen, folder = Course.find().assignment(assignment), Folder(out)
    notebooks = folder.path / "sample-class"
    if folder.keys() and not notebooks.is_dir():
        raise UserError(f"{out} holds a real class. Choose another --out for the demo.")
    with folder.prepared(chosen):
        samples.write_class(chosen, notebooks, 24)
        files.write(
            notebooks / "s025.ipynb", (notebooks / "s001.ipynb").read_bytes()[:5000]
        )  # an upload that broke off
    _grade(chosen, [notebooks], folder, isolation.for_our_own(), jobs, None)


def grade(
    assignment: str, paths: list[Path], out: Path | None, jobs: int | None, seed: int | None, unconfined: bool
) -> None:
    chosen = Course.find().assignment(assignment)
    _grade(chosen, paths, Folder(out or chosen.results), isolation.for_students(unconfined), jobs, seed)


def mark(results: Path, port: int, no_browser: bool) -> None:
    from olsgrade.routes import formgrader

    folder = Folder(results)
    _say([f"Marking {folder.settings.assignment}. Press Ctrl-C when you are done."])
    formgrader.serve(folder, port, not no_browser)
    report(results)


def resolve(results: Path, student: str, drop_old_marks: bool) -> None:
    from olsgrade.results import final

    with Folder(results).opened() as folder:
        final.resolve(folder, student, drop_old_marks)
        _publish(folder)


def report(results: Path) -> None:
    with Folder(results).opened() as folder:
        _publish(folder)


def appeal(results: Path, student: str, exercise: str, everything: bool, unconfined: bool) -> None:
    from olsgrade.routes.appeal import replay

    _say(replay(Folder(results), student, exercise, isolation.for_students(unconfined), everything))


def deadline(results: Path, due: str | None, zone: str | None, penalty: float | None, extend: list[str]) -> None:
    from olsgrade.results.deadline import change

    with Folder(results).opened() as folder:
        _say([change(folder, due, zone, penalty, extend)])
        _publish(folder)


def export(results: Path, sheet: Path, column: str | None) -> None:
    from olsgrade.routes import lms

    with Folder(results).opened() as folder:
        _say(lms.export(folder, sheet, column))


def gradescope(assignment: str, out: Path | None, seed: int | None) -> None:
    from olsgrade.grading import sampling, suite
    from olsgrade.routes.gradescope import build

    chosen = Course.find().assignment(assignment)
    with Folder(out or chosen.results).prepared(chosen) as folder:
        cases = sampling.draw(suite.load(chosen), batch.seed_for(folder, seed), folder.case_set())
        files.save(folder.cases, cases)
        build(chosen, cases, target := folder.path / "export" / "gradescope.zip")
    _say([f"Upload {target} as the autograder. Its points: {sum(chosen.lesson.exercises.values()):g}."])


def init(folder: Path) -> None:
    Course.find().copy_to(folder)
    _say([f"The course is in {folder}. Commands that you run inside it use that copy."])


def release(archive: Path | None) -> None:
    from olsgrade.authoring import release

    course = Course.find()
    if Course.around(Path.cwd()):
        release.release(course)
        _say([f"{course.root / 'assignments'} is up to date."])
    elif not archive:
        raise UserError("This is not a course folder. Make one with `olsgrade init DIR`, or pass --zip FILE.")
    if archive:
        release.write_zip(course, archive)
        _say([f"Give students {archive}."])


def validate(names: list[str], seeds: int) -> bool:
    from olsgrade.authoring import validate

    course = Course.find()
    chosen = [course.assignment(name) for name in names] or course.assignments
    _say(problems := validate.strays(course))
    for assignment in chosen:
        found = validate.validate(assignment, seeds)
        _say([*found.lines(), ""])
        problems += found.problems
    _say([f"Problems: {len(problems)}." if problems else "The course is sound."])
    return bool(problems)


def _grade(
    assignment: Assignment, paths: list[Path], folder: Folder, kind: Isolation, jobs: int | None, seed: int | None
) -> None:
    if folder.path in (path.resolve() for path in paths):
        raise UserError("The results need a folder of their own. Choose another --out.")
    hidden = {path.resolve() if path.is_dir() or len(paths) < 100 else path.resolve().parent for path in paths}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    skip = {folder.path, assignment.results.parent}
    with layouts.collect(assignment, paths, skip) as found, folder.prepared(assignment):
        job = Job(assignment, kind, folder.cases, tuple(hidden))
        progress = batch.grade(job, folder, found.submissions, jobs or cores, seed)
        from olsgrade.report.summary import LISTED, listing

        _say([f"Graded {progress.graded}; {len(folder.keys()) - progress.graded} unchanged."])
        _say(
            listing("Marks that moved", sorted(progress.moved))
            + listing("Not submissions, so ignored", found.ignored, LISTED)
        )
        _publish(folder)


def _publish(folder: Folder) -> None:
    from olsgrade.report.publish import publish
    from olsgrade.report.summary import closing

    _say(closing(folder, publish(folder)))


def _say(lines: Iterable[str]) -> None:
    """Students' text is among these, and must not steer the terminal."""
    for line in lines:
        print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", line), flush=True)
