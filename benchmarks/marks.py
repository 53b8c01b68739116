"""Are the marks right under many seeds? Tries the catalogue, and labelled answers: by default, those in tests/answers.

    python benchmarks/marks.py [--seeds N] [--first N] [FOLDER...]

The answers run in this process, for speed, so name only folders that you trust.
"""

import argparse
import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import labelled
import matplotlib.pyplot as plt
import numpy as np

from olsgrade.grading.catalogue import Method
from olsgrade.grading.course import Course
from olsgrade.grading.suites import sampling, suite, suite_run


def compiled(answer):
    """Run a labelled answer's code in this process, and return its function as a `Method`."""
    namespace = {"np": np, "plt": plt, "print": lambda *_, **__: None}
    exec(answer.source, namespace)
    return Method(namespace[answer.function])


def try_seed(folders, seed):
    """Grade the catalogues and the labelled answers under one seed. Return counts of the tries and the wrong marks."""
    tried, errors = Counter(), Counter()
    for assignment in Course.find(Path.cwd()).assignments:
        suites = suite.load(assignment)
        recorded = sampling.draw(suites, str(seed)).exercises
        methods = [
            ("catalogue", name, label, method.name, method)
            for name, exercise_suite in suites.items()
            for label, group in (
                ("right", exercise_suite.exercise.sound_methods),
                ("wrong", exercise_suite.exercise.mistakes),
            )
            for method in group
        ]
        for folder in folders:
            answers = [answer for answer in labelled.read(folder, assignment.name) if answer.label != "barred"]
            methods += [(folder, answer.function, answer.label, answer.name, compiled(answer)) for answer in answers]
        for origin, function, label, name, method in methods:
            tried[origin, label] += 1
            if suite_run.passes(suites[function], recorded[function], method.caller()) != (label == "right"):
                errors[f"{origin} {function} {label}: {name}"] += 1
        for name, drawn in recorded.items():
            tried["cases", "drawn"] += len(drawn.cases)
            tried.update(("redrawn", f"{name}: {reason}") for reason in drawn.redrawn)
    return tried, errors


def main():
    """Try all the seeds, print the counts, and tell whether any mark was wrong."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=[str(folder) for folder in labelled.FOLDERS])
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    args = parser.parse_args()
    tried, errors = Counter(), Counter()
    with ProcessPoolExecutor() as pool:
        for more, wrong in pool.map(partial(try_seed, args.folders), range(args.first, args.first + args.seeds)):
            tried += more
            errors += wrong
    for key, count in sorted(tried.items()):
        print(f"{count:8} {' '.join(key)}")
    for key, count in sorted(errors.items()):
        print(f"{count:8} WRONG MARK for {key}")
    print(f"{errors.total()} wrong marks over {args.seeds} seeds")
    return bool(errors)


if __name__ == "__main__":
    raise SystemExit(main())
