"""Times `olsgrade grade` beside stock nbgrader, on one class of distinct notebooks, a third with mistakes.

    python benchmarks/speed.py            both graders, every assignment
    python benchmarks/speed.py remedies   both graders, the assignments that are named
    python benchmarks/speed.py --bare     also nbgrader without the self-checks' file
    python benchmarks/speed.py --scale    olsgrade alone, on 300 and 3,000 notebooks

Three in four of the mistakes are answers from tests/answers that the catalogue does not name.
nbgrader runs `autograde` and `generate_feedback` with the visible checks only. Without their file, every
self-check and most cells that use an answer fail at once. It then marks nothing, which is the least that it can cost.
"""

import argparse
import contextlib
import functools
import json
import os
import random
import shutil
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import labelled
import psutil

from olsgrade.authoring import samples
from olsgrade.authoring.handout import solution_file, student_version
from olsgrade.common.messages import ENGLISH
from olsgrade.grading.course import Course
from olsgrade.grading.engine.worker import Worker, WorkerSetup
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.suites import suite
from olsgrade.sandbox.confinement import isolation

SHARE_NAMED = 0.25  # of the mistakes, by the catalogue

os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]


def timed(*command, cwd, watch=False):
    """Run a command, and return its wall seconds and, with `watch`, the peak memory of all its processes in MB."""
    start = time.perf_counter()
    peak = 0
    with psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while watch and run.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(process.memory_info().rss for process in [run, *run.children(recursive=True)]))
            time.sleep(0.5)
        assert run.wait() == 0, command
    return time.perf_counter() - start, peak / 2**20


@functools.cache
def wrong_answers(assignment):
    """Return two lists of labelled wrong answers: those whose mistake the catalogue names, and the others."""
    named, unnamed = [], []
    with contextlib.closing(Worker(WorkerSetup(assignment, isolation.for_students()))) as worker:
        worker.draw_cases("0")
        for answer in (entry for folder in labelled.FOLDERS for entry in labelled.read(folder, assignment.name)):
            findings = worker.engine.grade([Cell(1, "code", answer.source, answer.function)])
            keys = {key for result in findings.exercises if result.mistake for key in result.mistake.key.split("+")}
            is_named = any(mistake.name in keys for mistake in worker.suites[answer.function].exercise.mistakes)
            if answer.label == "wrong":
                (named if is_named else unnamed).append(answer)
    return named, unnamed


def write_class(assignment, folder, size):
    """Write the notebooks of `size` students, of whom every third makes two mistakes."""
    rng = random.Random(0)
    suites = suite.load(assignment)
    named, unnamed = wrong_answers(assignment)
    folder.mkdir()
    for number in range(1, size + 1):
        answers = {
            name: rng.choice(exercise_suite.exercise.sound_methods).as_answer(name)
            for name, exercise_suite in suites.items()
        }
        mistakes = {}
        makes_mistakes = (number + 1) % 3 == 0
        while makes_mistakes and len(mistakes) < samples.MISTAKES_EACH:
            mistake = rng.choice(named if rng.random() < SHARE_NAMED else unnamed)
            mistakes[mistake.function] = mistake.source
        answers = {name: f"# s{number}\n{text}" for name, text in (answers | mistakes).items()}
        answers |= dict.fromkeys(assignment.handout.written_questions, f"The answer of s{number}.")
        (folder / f"s{number:04}.ipynb").write_text(json.dumps(samples.filled(assignment.handout, answers)), "utf-8")


@contextlib.contextmanager
def class_of(assignment, size):
    """Provide a temporary folder that has the notebooks of `size` students in `class/`."""
    with tempfile.TemporaryDirectory() as name:
        write_class(assignment, Path(name, "class"), size)
        yield Path(name)


def olsgrade_seconds(assignment, size):
    """Return how long olsgrade takes to grade a class of this size."""
    with class_of(assignment, size) as root:
        return timed("olsgrade", "grade", assignment.name, "class", "--out", "out", cwd=root)[0]


def nbgrader_seconds(assignment, size, is_bare=False):
    """Return how long nbgrader takes on a class of this size. With `is_bare`, it lacks the self-checks' file."""
    name = assignment.name
    with class_of(assignment, size) as root:
        shutil.copytree(assignment.solution_path.parent, root / "source" / name)
        whole = solution_file.encoded(student_version.completed(assignment, solution_file.read(assignment)))
        (root / "source" / name / assignment.solution_path.name).write_bytes(whole)
        if not is_bare:
            shutil.copy(assignment.self_checks_in(ENGLISH), root / "source" / name)
        for path in sorted((root / "class").iterdir()):
            (folder := root / "submitted" / path.stem / name).mkdir(parents=True)
            shutil.copy(path, folder / f"{name}.ipynb")
        timed("nbgrader", "generate_assignment", name, cwd=root)
        return sum(timed("nbgrader", step, name, cwd=root)[0] for step in ("autograde", "generate_feedback"))


def compare(assignment, with_bare):
    """Print how long each grader takes for one notebook, and for each further one."""
    our_first = olsgrade_seconds(assignment, 1)
    our_further = (olsgrade_seconds(assignment, 301) - our_first) / 300
    print(f"{assignment.name}: olsgrade, one notebook {our_first:.1f} s, each further one {our_further:.3f} s")
    for is_bare in (False, True) if with_bare else (False,):
        first = nbgrader_seconds(assignment, 1, is_bare)
        further = (nbgrader_seconds(assignment, 13, is_bare) - first) / 12
        label = "nbgrader without self-checks" if is_bare else "nbgrader"
        print(f"  {label}: {first:.1f} s and {further:.2f} s, which is {further / our_further:.0f} times as much")


def scale(assignment):
    """Print olsgrade's time, memory and size of report for two large classes."""
    start_up = olsgrade_seconds(assignment, 1)
    for size in (300, 3000):
        with class_of(assignment, size) as root:
            command = ("olsgrade", "grade", assignment.name, "class", "--out", "out")
            first, peak = timed(*command, cwd=root, watch=True)
            per_notebook = (first - start_up) / (size - 1)
            report = (root / "out/index.html").stat().st_size / 2**20
            print(f"{size}: {first:.0f} s, {per_notebook:.3f} s each, {peak:.0f} MB, report {report:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--bare", action="store_true")
    parser.add_argument("--scale", action="store_true")
    args = parser.parse_args()
    course = Course.find(Path.cwd())
    if args.scale:
        scale(course.assignment("closed-form"))
    else:
        print(f"olsgrade --help: {timed('olsgrade', '--help', cwd='.')[0]:.2f} s")
        for name in args.names or course.names:
            compare(course.assignment(name), args.bare)
