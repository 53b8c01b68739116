"""One function for each command. Each imports what only it needs, so that the others start quickly."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from olsgrade import files
from olsgrade.course import Assignment, Course
from olsgrade.errors import UserError
from olsgrade.intake import layouts
from olsgrade.report import summary
from olsgrade.results import corrections, filing, final, lateness, opening
from olsgrade.results.folder import Folder
from olsgrade.routes import desk
from olsgrade.run import batch
from olsgrade.sandbox import isolation
from olsgrade.sandbox.isolation import Isolation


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
        raise UserError(f"There is nothing to regrade in {out}. Name a notebook, a folder or a zip.")
    _grade(chosen, paths, out, isolation.for_students(unconfined), jobs, seed, student)


def mark(results: Path, imports: list[Path] | None, port: int, no_browser: bool) -> None:
    if imports:
        _import_marks(results, imports)
    else:
        _formgrader(results, port, no_browser)


def resolve(results: Path, student: str, drop_old_marks: bool) -> None:
    with _changing(results) as folder:
        _, standing = final.final_in(folder, folder.roll.find(student))
        folder.decide(corrections.resolve(standing, drop_old_marks))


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
            _say(history.lines(folder, found))
            return
        _publish(folder)


def report(results: Path) -> None:
    with desk.opened(results) as folder:
        _publish(folder)


def appeal(results: Path, student: str, exercise: str, everything: bool, unconfined: bool) -> None:
    from olsgrade.routes.appeal import replay

    with desk.opened(results) as folder:
        _say(replay(folder, student, exercise, isolation.for_students(unconfined), everything))


def deadline(results: Path, due: str | None, zone: str | None, penalty: float | None, extend: list[str]) -> None:
    with _changing(results) as folder:
        folder.decide(lateness.changes(folder.roll, due, zone, penalty, extend))
        _say([lateness.in_words(folder.roll)])


def export(results: Path, sheet: Path, column: str | None) -> None:
    from olsgrade.routes import lms

    with desk.opened(results) as folder:
        desk.publish(folder)
        _say(lms.export(folder, sheet, column))


def gradescope(assignment: str, out: Path | None, seed: int | None) -> None:
    from olsgrade.grading import sampling, suite
    from olsgrade.routes.gradescope import build

    chosen = Course.find().assignment(assignment)
    with desk.opened(out or chosen.results, chosen) as folder:
        case_set = sampling.draw(suite.load(chosen), batch.seed_for(folder, seed), folder.case_set())
        folder.use(chosen, case_set)
        build(chosen, case_set, target := folder.path / "export" / "gradescope.zip")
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
        secret = batch.seed_for(folder, seed)
        before = summary.standings(folder)
        filed = filing.file(folder, intake.bundles)
        job = batch.job_for(folder, assignment, kind, tuple(hidden))
        progress = batch.grade(job, folder, secret, folder.roll.students, jobs)
        _say([f"Graded {progress.graded}; {len(folder.roll.students) - progress.graded} unchanged."])
        _say(summary.listing("Not graded again", progress.without_copy))
        after = summary.standings(folder)
        _say(summary.listing("Marks that moved", summary.moves(before, after)))
        _say(summary.listing("Handed in again, with the same points", summary.resubmitted(before, after)))
        _say(summary.listing("Passed over; see `olsgrade student`", filing.passed_over(folder, filed), summary.LISTED))
        _say(summary.listing("Not submissions, so ignored", intake.ignored, summary.LISTED))
        _publish(folder)


def _import_marks(results: Path, paths: list[Path]) -> None:
    from olsgrade.routes import marksheet

    with _changing(results) as folder:
        _say(marksheet.enter(folder, paths))


def _formgrader(results: Path, port: int, no_browser: bool) -> None:
    from olsgrade.routes.nbgrader import formgrader, sync

    def keep_up() -> None:
        with contextlib.suppress(UserError), opening.opened(results) as folder:  # else it waits for the next round
            if sync.collect(folder):
                desk.publish(folder)

    with desk.opened(results) as folder:
        batch.rebuild(folder)
        _say(sync.write(folder, formgrader.books_for(folder)))
    _say([f"Marking {folder.register.assignment}. Press Ctrl-C when you are done."])
    try:
        formgrader.serve(folder, port, not no_browser, keep_up)
    finally:
        report(results)


@contextlib.contextmanager
def _changing(results: Path) -> Iterator[Folder]:
    """A folder with all its records, which is published when the block ends."""
    with desk.opened(results) as folder:
        batch.rebuild(folder)
        yield folder
        _publish(folder)


def _publish(folder: Folder) -> None:
    finals, said = desk.publish(folder)
    _say([*said, *summary.closing(folder, finals)])


def _say(lines: Iterable[str]) -> None:
    """Students' text is among these, and must not steer the terminal."""
    for line in lines:
        print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", line), flush=True)
