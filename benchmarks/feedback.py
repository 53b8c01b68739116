"""Grades labelled answers in the sandbox, and sets our marks beside the markers'.

    python benchmarks/feedback.py [--show] [FOLDER...]

The default folders are those in tests/answers. A folder's marks.csv has the columns function, answer and cause, and one
for each marker, whose name starts with "marker" or is "share".
--show prints each explanation beside the cause, to be read.
"""

import argparse
import contextlib
import csv
import statistics
from collections import Counter
from pathlib import Path

import labelled

from olsgrade.common.messages import key_of, sentences
from olsgrade.grading.course import Course
from olsgrade.grading.engine.worker import Worker, WorkerSetup
from olsgrade.grading.notebook.cells import Cell
from olsgrade.sandbox.confinement import isolation

SHORT_EXAMPLE = 200  # characters


def results(folder):
    """Grade each labelled answer in the folder, and yield it with its exercise's result."""
    for assignment in Course.find(Path.cwd()).assignments:
        with contextlib.closing(Worker(WorkerSetup(assignment, isolation.for_students()))) as worker:
            worker.draw_cases("0")
            for answer in labelled.read(folder, assignment.name):
                findings = worker.engine.grade([Cell(1, "code", answer.source, answer.function)])
                assert "note.no-feedback" not in map(key_of, findings.notes), findings.notes
                yield answer, next(result for result in findings.exercises if result.name == answer.function)


def measure(folder, show):
    """Print how far our marks for one folder's answers are from the markers', and each verdict that differs."""
    with (folder / "marks.csv").open(encoding="utf-8") as file:
        marks = {(row["function"], row["answer"]): row for row in csv.DictReader(file)}
    counts = Counter()
    ours = []  # our marks for the wrong answers, in percent
    theirs = []  # the markers' mean for each
    for answer, result in results(folder):
        verdict = {"partly right": "wrong"}.get(result.status, result.status)
        counts[f"labelled {answer.label}, marked {verdict}"] += 1
        if verdict != answer.label:
            print(f"DIFFERS {answer.function} {answer.name}: {verdict} {sentences(result.explanation)} {result.flag}")
        elif verdict == "wrong":
            row = marks[answer.function, answer.name]
            ours.append(100 * result.score / result.max_score)
            theirs.append(statistics.fmean(float(row[name]) for name in row if name.startswith(("marker", "share"))))
            counts["given 0, though the markers give points"] += bool(theirs[-1] and not ours[-1])
            counts["given points, though the markers give 0"] += bool(ours[-1] and not theirs[-1])
            counts["left to a person"] += result.is_unexplained
            counts["with an example"] += result.example is not None
            counts["with an example of under 200 characters"] += bool(
                result.example and len(result.example.call) < SHORT_EXAMPLE
            )
            if show:
                print(f"{answer.function} {answer.name}: ours {ours[-1]:.0f}, theirs {theirs[-1]:.0f}. {row['cause']}")
                print("    " + sentences(result.explanation))
    distance = statistics.fmean(abs(one - other) for one, other in zip(ours, theirs, strict=True))
    print(f"{folder.name}: distance {distance:.1f} points, correlation {statistics.correlation(ours, theirs):.2f}")
    for name, count in sorted(counts.items()):
        print(f"{count:5} {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        default=[folder for folder in labelled.FOLDERS if (folder / "marks.csv").is_file()],
    )
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    for folder in args.folders:
        measure(folder, args.show)
