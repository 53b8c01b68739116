"""The lessons, run as a student runs them."""

import copy
import re
from collections import ChainMap

import nbformat
import pytest
from helpers import ROOT

from olsgrade.authoring import kernel
from olsgrade.authoring.handout import selfcheck_file, solution_file, student_version
from olsgrade.grading.course import Course

ASSIGNMENTS = {each.name: each for each in Course(ROOT).assignments}
WAITING = re.compile(r"^Waiting for Exercise \d+: (\w+) (.*)", re.MULTILINE)


@pytest.fixture(scope="module")
def skipping():
    """For each exercise, its lesson's cells after a run with only that one blank. Pictures are not rendered."""
    content, runs = nbformat.v4.new_notebook(), {}
    content.cells.append(nbformat.v4.new_code_cell("import gc, matplotlib.pyplot; gc.freeze()"))  # for quick resets
    for assignment in ASSIGNMENTS.values():
        solution = solution_file.as_notebook(student_version.completed(assignment, solution_file.read(assignment)))
        for exercise in assignment.handout.exercises:
            cells = {cell.id: cell for cell in copy.deepcopy(solution.cells) if cell.cell_type == "code"}
            for tag, cell in cells.items():
                cell.id = f"{exercise}-{tag}"
            cells[exercise].source = assignment.handout.by_tag[exercise].source
            content.cells += [*cells.values(), nbformat.v4.new_code_cell("plt.close('all')\n%reset -f")]
            runs[exercise] = cells
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MPLBACKEND", "agg")
        files = (selfcheck_file.released(assignment) for assignment in ASSIGNMENTS.values())
        kernel.run(content, dict(ChainMap(*files)))
    return runs


@pytest.mark.parametrize("exercise", [name for each in ASSIGNMENTS.values() for name in each.handout.exercises])
def test_a_skipped_exercise_strands_no_one(skipping, exercise):
    cells = skipping[exercise]
    for tag, cell in cells.items():
        if (fault := kernel.fault(cell)) and tag != exercise:  # the placeholder of a variable raises at once
            assert tag.startswith("check_")
            assert "not written yet" in fault
        for awaited, reason in WAITING.findall(kernel.printed(cell)):
            assert awaited == exercise or reason.startswith(f"calls {exercise},")
    assert re.search(rf"TO DO  Exercise \d: {exercise} is not written yet", kernel.printed(cells["progress"]))


def test_a_cell_shows_what_it_can(skipping):
    comparison = kernel.printed(skipping["lasso"]["comparison"])
    assert len(re.findall(r"lasso +waiting", comparison)) == 2
    assert comparison.count("-64.901") == 2
    inverse = kernel.printed(skipping["inverse_2x2"]["coffee_inverse"])
    assert inverse.index("Gram matrix") < inverse.index("Waiting for Exercise 3")
    assert kernel.printed(skipping["design_matrix"]["sse_bowl"]).count("Waiting for Exercise 1") == 1
    assert "SSE of the true line" in kernel.printed(skipping["fit_ols"]["sse_bowl"])


def test_longleys_data_give_the_certified_fit(skipping):
    """NIST certifies 1829.15146461355 for the year, which depends on every figure in the table."""
    table = kernel.printed(skipping["lasso"]["longley_digits"])
    exact, formula, repaired = (float(line.split()[-1]) for line in table.splitlines()[1:])
    assert exact == pytest.approx(1829.15146461355, rel=1e-14)
    assert 5 < formula < 10 < repaired


@pytest.mark.parametrize("assignment", ASSIGNMENTS.values(), ids=ASSIGNMENTS)
def test_marking_schemes_add_up_and_stay_hidden(assignment):
    solution, released = solution_file.read(assignment), assignment.handout_path.read_text("utf-8")
    for tag, points in solution.written_questions.items():
        scheme = solution.by_tag[tag].source.split("=== BEGIN MARK SCHEME ===")[1].split("=== END MARK SCHEME ===")[0]
        items = [re.fullmatch(r"- ([\d.]+) points?: (.+)", line) for line in scheme.strip().splitlines()]
        assert 2 <= len(items) <= 4
        assert sum(float(item[1]) for item in items) == points
        assert not any(item[2] in released for item in items)
