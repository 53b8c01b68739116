"""Do our marks for an nbgrader assignment equal nbgrader's own, and how long does each take?

    python benchmarks/beside_nbgrader.py FOLDER [--config FILE] [--students N]

FOLDER holds the assignment's source notebooks, and any header lies beside it. FILE has the course's nbgrader settings.
nbgrader runs the notebooks unconfined, so name only a folder that you trust. The first student has every answer right,
and the second hands in the blank. For the others, an answer is right, blank, or has one small edit.
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook
from nbgrader.nbgraderformat import MetadataValidator
from speed import timed

from olsgrade.authoring.handout import nbgrader_assignment
from olsgrade.common import files
from olsgrade.grading.course import Course
from olsgrade.grading.diagnosis.edits import all_edits
from olsgrade.grading.diagnosis.edits.places import NP
from olsgrade.grading.notebook import cells, statements
from olsgrade.results.storage import opening

NAME = "course"
BLANK_STUDENT = 1
SHARE_EDITED = 0.3
SHARE_NOT_BLANK = 0.85


def answer(rng, right, blank):
    """Return one made-up answer: mostly the right one, at times with a small edit, and at times the blank."""
    choice = rng.random()
    edited = list(all_edits.edits(right)) if choice < SHARE_EDITED and statements.is_python(right) else []
    if edited:
        return rng.choice(edited).source.replace(NP, "__import__('numpy')")
    return blank if choice > SHARE_NOT_BLANK else right


def hand_in(assignment, folder, count):
    """Write a class's submissions, each with the files of the hand-out."""
    for number in range(count):
        rng = random.Random(number)
        home = folder / f"s{number}" / NAME
        shutil.copytree(assignment.handout_path.parent, home)
        for path in [] if number == BLANK_STUDENT else assignment.notebooks(assignment.handout_path):
            content = json.loads(path.read_bytes())
            solved = cells.cells_of(
                nbgrader_assignment.with_header_and_footer(assignment.solution_path.with_name(path.name))
            )
            for raw, right in zip(content["cells"], solved, strict=True):
                if raw["cell_type"] == "code" and raw["metadata"].get("nbgrader", {}).get("solution"):
                    blank = "".join(raw["source"])
                    code = answer(rng, right.source, blank) if number else right.source
                    signature = f"\n# s{number}" if code != blank else ""  # so that no two students' code is the same
                    raw["source"] = code.replace("SOLUTION", "") + signature
            files.write(home / path.name, json.dumps(content).encode())


def set_up(args, root, sources):
    """Put the assignment, its header and the course's settings in a course. Old notebooks get today's metadata."""
    shutil.copytree(args.folder, root / sources / NAME)
    for header in args.folder.parent.glob("*.ipynb"):
        files.write(root / "source" / header.name, header.read_bytes())
    for path in root.glob("source/**/*.ipynb"):
        nbformat.write(MetadataValidator().upgrade_notebook_metadata(nbformat.read(path, 4)), path)
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"\nc = get_config()\n{args.config.read_text('utf-8') if args.config else ''}")


def by_nbgrader(assignment, args, root):
    """Grade the class with nbgrader, and return the seconds and the points by student and test cell.

    Its hand-out must have the same text as ours.
    """
    set_up(args, root, "source")
    hand_in(assignment, root / "submitted", args.students)
    timed("nbgrader", "generate_assignment", NAME, cwd=root)
    for ours in assignment.notebooks(assignment.handout_path):
        assert texts_of(ours) == texts_of(root / "release" / NAME / ours.name), "the hand-outs differ"
    seconds = sum(timed("nbgrader", step, NAME, cwd=root)[0] for step in ("autograde", "generate_feedback"))
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        notebooks = [notebook for submission in book.assignment_submissions(NAME) for notebook in submission.notebooks]
        tags = assignment.handout.joined_tags
        return seconds, {(n.student.id, tags[n.name, g.name]): g.auto_score for n in notebooks for g in n.grades}


def texts_of(notebook):
    """Return the text of each cell of the notebook at this path."""
    return [cell.source for cell in cells.read(notebook.read_bytes())]


def by_olsgrade(assignment, args, root):
    """Grade the class on one core, as nbgrader does, and return the seconds and the results by student and cell."""
    hand_in(assignment, root / "submitted", args.students)
    command = ("olsgrade", "grade", NAME, root / "submitted", "--out", root / "out", "--jobs", "1")
    seconds = timed(*command, cwd=assignment.course.root)[0]
    with opening.reading(root / "out") as folder:
        records = {
            student.id: folder.record_or_blank(student.counting_version).findings
            for student in folder.class_list.students
        }
    return seconds, {
        (student, result.name): result for student, findings in records.items() for result in findings.exercises
    }


def main():
    """Grade one class with both graders, and print the marks that differ and the times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--config", type=Path)
    parser.add_argument("--students", type=int, default=7)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        Course.find(Path.cwd()).copy_to(root / "ours")
        set_up(args, root / "ours", "solutions")
        subprocess.run(["olsgrade", "release", NAME], cwd=root / "ours", check=True, stdout=subprocess.DEVNULL)
        assignment = Course(root / "ours").assignment(NAME)
        their_seconds, theirs = by_nbgrader(assignment, args, root / "theirs")
        our_seconds, ours = by_olsgrade(assignment, args, root / "class")
    differing = [key for key in ours if ours[key].score != theirs[key]]
    for key in differing:
        print(
            *key, f"nbgrader {theirs[key]}, olsgrade {ours[key].score}:", ours[key].flag or "", *ours[key].explanation
        )
    zeros = sum(not theirs[key] for key in ours)
    flagged = sum(bool(result.flag) for result in ours.values())
    print(f"{len(ours) - len(differing)} of {len(ours)} marks are equal. {zeros} are 0, and {flagged} are flagged.")
    print(f"{their_seconds:.1f} s against {our_seconds:.1f} s, which is {their_seconds / our_seconds:.1f} times less")


if __name__ == "__main__":
    main()
