"""Proves a course: its solutions, its blanks, its suites and its self-checks."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import nbformat

from olsgrade.authoring import embed, execution, release
from olsgrade.authoring.selfcheck.progress import PLACEHOLDER
from olsgrade.authoring.selfcheck.waiting import WAITING
from olsgrade.course import Assignment, Course
from olsgrade.errors import UserError
from olsgrade.grading import sampling, suite, trial
from olsgrade.grading.case_set import CaseSet
from olsgrade.grading.catalogue import Method
from olsgrade.grading.suite import Suite
from olsgrade.notebook import cells
from olsgrade.notebook.lesson import CHECK_PREFIX, Lesson
from olsgrade.run.engine import Engine
from olsgrade.sandbox import isolation
from olsgrade.sandbox.launcher import Sandbox

MIN_SOUND, MIN_MISTAKES = 4, 6
MIN_SELF_CHECKED = 0.7
HIDDEN = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


@dataclass
class Row:
    name: str
    points: float
    cases: int
    sound: int
    sound_passed: int
    mistakes: int
    caught: int
    self_checked: int


@dataclass
class Report:
    assignment: str
    rows: list[Row] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def self_checked(self) -> float:
        return sum(row.self_checked for row in self.rows) / (sum(row.mistakes for row in self.rows) or 1)

    def lines(self) -> Iterator[str]:
        yield f"{self.assignment:20} points  cases  sound pass  mistakes lose  self-check catches"
        for r in self.rows:
            shares = (f"{r.sound_passed}/{r.sound}", f"{r.caught}/{r.mistakes}", f"{r.self_checked}/{r.mistakes}")
            yield f"  {r.name:18} {r.points:6g} {r.cases:6} {shares[0]:>11} {shares[1]:>14} {shares[2]:>19}"
        if self.rows:
            yield f"  The self-checks catch {self.self_checked:.0%} of the mistakes."
        yield from (f"PROBLEM {self.assignment}: {problem}" for problem in self.problems)


def strays(course: Course) -> list[str]:
    """Files in `assignments/` that students should not get."""
    folder = course.root / "assignments"
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != ".DS_Store")
    return [
        f"PROBLEM {path} is not part of the release. Remove it."
        for path in sorted(set(found) - set(release.handout(course)))
    ]


def validate(assignment: Assignment, seeds: int) -> Report:
    report = Report(assignment.name)
    try:
        report.problems += release_problems(assignment)
        suites = suite.load(assignment)
        case_sets = [sampling.draw(suites, str(seed)) for seed in range(seeds)]
    except UserError as error:
        report.problems.append(str(error))
        return report
    report.problems += _ends(assignment, suites, case_sets[0])
    report.problems += blank_problems(assignment)
    try:
        passes_self_check = _self_checks(assignment, suites)
    except execution.RunStopped as stop:
        report.problems.append(f"the solution does not run from top to bottom. {stop}")
    else:
        for each in suites.values():
            report.rows.append(_catalogue(each, case_sets, passes_self_check, report.problems))
        if report.self_checked < MIN_SELF_CHECKED:
            report.problems.append(f"the self-checks catch less than {MIN_SELF_CHECKED:.0%} of the mistakes.")
    report.problems += [problem for each in suites.values() for problem in _unstated(assignment.lesson, each)]
    return report


def release_problems(assignment: Assignment) -> Iterator[str]:
    lesson, solution = assignment.lesson, embed.read_solution(assignment)
    if not embed.is_current(solution) or json.loads(release.generate(assignment)) != lesson.notebook:
        yield f"{assignment.released} is out of date. Run `olsgrade release`."
    if any(cell.get("outputs") for cell in lesson.notebook["cells"]):
        yield f"{assignment.released} holds outputs. Run `olsgrade release`."
    for cell in lesson.cells:
        if HIDDEN.search(cell.source):
            yield f"the released cell {cell.tag} holds a solution or a hidden test."
        elif cell.tag in lesson.points and cell.tag in solution.by_tag:
            model = solution.by_tag[cell.tag].source
            if cell.source == model and cell.kind == "code":
                yield f"the released cell {cell.tag} is the solution. Put it between BEGIN SOLUTION and END SOLUTION."
            elif cell.kind != "code" and cell.source.strip() != PLACEHOLDER:
                yield f"the released cell {cell.tag} holds part of the model answer."


def _ends(assignment: Assignment, suites: dict[str, Suite], cases: CaseSet) -> Iterator[str]:
    """The solution and the blank, graded as a student's notebook is."""
    with contextlib.closing(Sandbox(isolation.for_our_own())) as sandbox:
        engine = Engine(assignment, suites, cases, sandbox)
        for result in engine.grade(cells.read(assignment.solution.read_bytes())).exercises:
            if result.score != result.max_score:
                why = " ".join([str(result.doubt or ""), *result.explanation]).strip()
                yield f"the solution of {result.name} earns {result.score} of {result.max_score:g}. {why}"
        for result in engine.grade(assignment.lesson.cells).exercises:
            if result.score != 0:
                yield f"the blank {result.name} earns {result.score}."


def blank_problems(assignment: Assignment) -> Iterator[str]:
    """A student who has written nothing yet must be able to run the whole lesson."""
    if not embed.has_marker(assignment.lesson):
        return
    notebook = nbformat.read(assignment.released, 4)
    advice = "Put wait_for(...) before the line that uses an exercise."
    try:
        execution.run(notebook)
    except execution.RunStopped as stop:
        yield f"the blank notebook does not run to the end. {stop}. {advice}"
        return
    for cell, executed in zip(assignment.lesson.cells, notebook.cells, strict=True):
        if not cell.tag.startswith(CHECK_PREFIX) and execution.fault(executed):
            yield f"the cell {cell.tag} fails in the blank notebook. {advice}"


def _self_checks(assignment: Assignment, suites: dict[str, Suite]) -> dict[Method, bool]:
    """In a real kernel: the solution from top to bottom, then each catalogued method under its self-check."""
    notebook = nbformat.read(assignment.solution, 4)
    solution = embed.read_solution(assignment)
    own, trials = len(notebook.cells), []
    for name, each in suites.items():
        check = solution.by_tag.get(CHECK_PREFIX + name)
        for method in [*each.exercise.sound_methods, *each.exercise.mistakes]:
            source = f"{method.as_answer(name)}\nplt.close('all')\n{check.source if check else ''}"
            notebook.cells.append(nbformat.v4.new_code_cell(source, metadata={"tags": ["raises-exception"]}))
            trials.append(method)
    execution.run(notebook)
    for cell, executed in zip(solution.cells, notebook.cells[:own], strict=True):
        if (fault := execution.fault(executed)) and "raises-exception" not in executed.metadata.get("tags", ()):
            raise execution.RunStopped(f"Cell {cell.tag}: {fault}")
        if WAITING in (text := execution.printed(executed)):
            raise execution.RunStopped(f"Cell {cell.tag}: {text.strip()}")
    return {method: not execution.fault(cell) for method, cell in zip(trials, notebook.cells[own:], strict=True)}


def _catalogue(each: Suite, case_sets: list[CaseSet], self_check: dict[Method, bool], problems: list[str]) -> Row:
    cases = [one.exercises[each.name] for one in case_sets]
    sound, mistakes = each.exercise.sound_methods, each.exercise.mistakes
    if len(sound) < MIN_SOUND or len(mistakes) < MIN_MISTAKES:
        problems.append(f"{each.name} needs at least {MIN_SOUND} sound methods and {MIN_MISTAKES} mistakes.")
    # Sampling redraws what a sound method fails. That must stay a rare accident, and not hide a wrong method.
    redrawn = [reason for one in cases for reason in one.redrawn]
    if len(redrawn) > max(1, sum(len(one.cases) for one in cases) / 100):
        problems.append(f"{each.name}: {len(redrawn)} cases were redrawn, as {redrawn[0]}.")
    passed = caught = 0
    for method in sound:
        hidden = all(trial.passes(each, one, method.caller()) for one in cases)
        passed += hidden and self_check[method]
        if not (hidden and self_check[method]):
            problems.append(
                f"{each.name}: the sound method {method.name} fails the {'self-check' if hidden else 'suite'}."
            )
    for method in mistakes:
        if not method.hint:
            problems.append(f"{each.name}: the mistake {method.name} needs a docstring for the student to read.")
        if lucky := [seed for seed, one in enumerate(cases) if trial.passes(each, one, method.caller())]:
            problems.append(f"{each.name}: the mistake {method.name} earns full marks with seed {lucky[0]}.")
        caught += not lucky
    seen = sum(not self_check[method] for method in mistakes)
    return Row(each.name, each.points, len(cases[0].cases), len(sound), passed, len(mistakes), caught, seen)


def _unstated(lesson: Lesson, each: Suite) -> Iterator[str]:
    task = lesson.prompt(each.name).source
    if not re.search(rf"\b{re.escape(f'{each.points:g}')} points?\b", task):
        yield f"the text above {each.name} does not say that it is worth {each.points:g} points."
    for name in each.exercise.barred:
        if f"`{name}`" not in task:
            yield f"the text above {each.name} does not say that `{name}` is barred."
