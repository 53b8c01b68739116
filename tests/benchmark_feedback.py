"""Grades each labelled answer in the sandbox, and prints its explanation beside its label, to be read.

python tests/benchmark_feedback.py [--without-catalogue] FOLDER
"""

import argparse
import contextlib
from collections import Counter

import labelled

from olsgrade.course import Course
from olsgrade.grading import sampling, suite
from olsgrade.notebook.cells import Cell
from olsgrade.run.engine import Engine
from olsgrade.sandbox import isolation
from olsgrade.sandbox.launcher import Sandbox

VAGUE = ["The result differs from the right one by more than rounding explains."]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--without-catalogue", action="store_true", help="use the general patterns alone")
    args = parser.parse_args()
    counts = Counter()
    for assignment in Course.find().assignments:
        suites = suite.load(assignment)
        for each in suites.values() if args.without_catalogue else ():
            each.exercise.mistakes.clear()
        with contextlib.closing(Sandbox(isolation.for_students())) as sandbox:
            engine = Engine(assignment, suites, sampling.draw(suites, "0"), sandbox)
            for answer in labelled.read(args.folder, assignment.name):
                findings = engine.grade([Cell(1, "code", answer.source, answer.function)])
                result = next(each for each in findings.exercises if each.name == answer.function)
                marked = {"partly right": "wrong"}.get(result.status, result.status)
                counts[f"labelled {answer.label}, marked {marked}"] += 1
                if marked != "right" or answer.label != "right":
                    comment = answer.source.split("\n")[0].removeprefix("# ")
                    print(f"{answer.function} {answer.label}/{marked}: {comment}")
                    print("    " + " ".join([*result.explanation, *map(str, findings.all_doubts)]))
                if marked == "wrong":
                    hints = [[method.hint] for method in suites[answer.function].exercise.mistakes]
                    kind = "nothing specific" if result.explanation in (VAGUE, []) else "a general pattern"
                    counts[f"explained by {'the catalogue' if result.explanation in hints else kind}"] += 1
    for name, count in sorted(counts.items()):
        print(f"{count:5} {name}")


if __name__ == "__main__":
    main()
