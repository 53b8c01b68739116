"""What an author does to a course copy, for the tests."""

import json
import re
from pathlib import Path

from helpers import ROOT, index, olsgrade, save

from olsgrade.authoring import samples
from olsgrade.authoring.handout import solution_file

BLOCK = re.compile(r"<!-- (file|cell|new cell) (\S+) -->\n```\w+\n(.*?)```", re.DOTALL)


def edit(path, old, new):
    text, count = re.subn(old, new, Path(path).read_text("utf-8"), count=1, flags=re.DOTALL)
    assert count
    Path(path).write_text(text, "utf-8")


def edit_cells(assignment, change=None, **texts):
    """Give the solution's cells new texts, by their ids. None deletes a cell."""
    content = json.loads(assignment.solution_path.read_bytes())
    for tag, text in texts.items():
        position = index(content["cells"], tag)
        content["cells"][position : position + 1] = (
            [] if text is None else [content["cells"][position] | {"source": text}]
        )
    if change:
        change(content["cells"])
    save(assignment.solution_path, json.dumps(content).encode())


def follow(page, course):
    """Do what a page of the manual says, in the working directory."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    for function in re.findall(r"olsgrade add logistic (\w+)", text):
        olsgrade("add", "logistic", function)
    for kind, name, body in BLOCK.findall(text):
        if kind == "file":
            save(course.root / name, body.encode())
        elif kind == "cell":
            edit_cells(course.assignment("logistic"), **{name: body.rstrip()})
        else:
            new = {
                "cell_type": "code",
                "id": name,
                "source": body,
                "metadata": {},
                "outputs": [],
                "execution_count": None,
            }
            edit_cells(course.assignment("logistic"), lambda cells, new=new: cells.insert(-1, new))


def answered(assignment, **answers):
    """The released notebook with the solutions filled in, but for `answers`."""
    solution = solution_file.read(assignment)
    right = {name: solution.by_tag[name].source for name in solution.exercises}
    return json.dumps(samples.filled(assignment.handout, right | answers)).encode()
