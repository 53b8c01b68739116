"""Do our marks for an nbgrader assignment equal nbgrader's own, and how long does each take?

    python benchmarks/beside_nbgrader.py FOLDER [--students N] [--more N]

FOLDER holds the assignment's source notebooks. nbgrader runs them unconfined, so name only a folder that you trust.
The first student has every answer right. For the others, an answer is right, blank, or has one small edit.
"""

import argparse
import json
import random
import shutil
import tempfile
from pathlib import Path

from nbgrader.api import Gradebook
from speed import timed

from olsgrade.authoring.handout import nbgrader_assignment, solution_file
from olsgrade.common import files
from olsgrade.grading.course import Course
from olsgrade.grading.diagnosis.edits import all_edits
from olsgrade.grading.diagnosis.edits.places import NP
from olsgrade.grading.notebook import cells, statements
from olsgrade.results.storage import opening

NAME = "course"


def answer(rng, right, blank):
    choice = rng.random()
    edited = list(all_edits.edits(right)) if choice < 0.3 and statements.is_python(right) else []
    return rng.choice(edited).source.replace(NP, "__import__('numpy')") if edited else blank if choice > 0.85 else right


def hand_in(assignment, folder, count):
    for number in range(count):
        rng = random.Random(number)
        for path in assignment.notebooks(assignment.released):
            content = json.loads(path.read_bytes())
            solved = cells.read(assignment.solution.with_name(path.name).read_bytes())
            for raw, right in zip(content["cells"], solved, strict=True):
                if raw["cell_type"] == "code" and raw["metadata"].get("nbgrader", {}).get("solution"):
                    given = answer(rng, right.source, "".join(raw["source"])) if number else right.source
                    raw["source"] = given.replace("SOLUTION", "") + f"\n# s{number}" * (given != "".join(raw["source"]))
            files.write(folder / f"s{number}" / NAME / path.name, json.dumps(content).encode())


def by_nbgrader(assignment, root, count):
    """Seconds, and the points by student and test cell."""
    shutil.copytree(assignment.solution.parent, root / "source" / NAME)
    for path in assignment.notebooks(assignment.solution):
        files.write(root / "source" / NAME / path.name, solution_file.encoded(nbgrader_assignment.readable(path)))
    hand_in(assignment, root / "submitted", count)
    timed("nbgrader", "generate_assignment", NAME, cwd=root)
    seconds = sum(timed("nbgrader", step, NAME, cwd=root)[0] for step in ("autograde", "generate_feedback"))
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        notebooks = [each for submission in book.assignment_submissions(NAME) for each in submission.notebooks]
        tags = assignment.lesson.own_tags
        return seconds, {(n.student.id, tags[n.name, g.name]): g.auto_score for n in notebooks for g in n.grades}


def by_olsgrade(assignment, root, count):
    hand_in(assignment, root / "submitted", count)
    seconds = timed("olsgrade", "grade", NAME, root / "submitted", "--out", root / "out", cwd=assignment.course.root)[0]
    with opening.reading(root / "out") as folder:
        records = {each.id: folder.record_or_blank(each.current).findings for each in folder.class_list.students}
    return seconds, {(student, each.name): each for student, found in records.items() for each in found.exercises}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--students", type=int, default=7, help="that both grade")
    parser.add_argument("--more", type=int, default=61, help="that olsgrade is timed on")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        Course.find(Path.cwd()).copy_to(root / "ours")
        shutil.copytree(args.folder, root / "ours/solutions" / NAME)
        timed("olsgrade", "release", NAME, cwd=root / "ours")
        assignment = Course(root / "ours").assignment(NAME)
        (their_one, _), (their_all, theirs) = (by_nbgrader(assignment, root / f"n{n}", n) for n in (1, args.students))
        (our_one, _), (our_all, ours) = (by_olsgrade(assignment, root / f"o{n}", n) for n in (1, args.more))
    compared = [key for key in theirs if key in ours]
    differing = [key for key in compared if ours[key].score != theirs[key]]
    for key in differing:
        print(
            *key, f"nbgrader {theirs[key]}, olsgrade {ours[key].score}:", ours[key].flag or "", *ours[key].explanation
        )
    zeros = sum(not theirs[key] for key in compared)
    print(f"{len(compared) - len(differing)} of {len(compared)} marks are equal, and {zeros} are 0")
    each = (their_all - their_one) / (args.students - 1), (our_all - our_one) / (args.more - 1)
    print(f"The first student: {their_one:.1f} s against {our_one:.1f} s")
    print(f"Each further one: {each[0]:.2f} s against {each[1]:.3f} s, which is {each[0] / each[1]:.0f} times less")


if __name__ == "__main__":
    main()
