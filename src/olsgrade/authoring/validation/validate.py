"""Proves an assignment: its release, its solution, its blank, its suites and its self-checks."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import nbformat
import numpy as np

from olsgrade.authoring import kernel
from olsgrade.authoring.handout import (
    generating,
    nbgrader_assignment,
    packing,
    points_and_bars,
    selfcheck_file,
    set_up_cell,
    solution_file,
    student_version,
)
from olsgrade.authoring.translation import translating
from olsgrade.authoring.validation import mutants
from olsgrade.authoring.validation.report import Report, Tally
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Message
from olsgrade.grading import languages, quiz_prompts
from olsgrade.grading.author_errors import UnusableError, blaming
from olsgrade.grading.case import Case, CaseSet
from olsgrade.grading.catalogue import Method, inside
from olsgrade.grading.course import QUIZ, Assignment
from olsgrade.grading.engine.engine import Engine
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.selfcheck.failure import CAUSE
from olsgrade.grading.suites import sampling, suite, suite_run
from olsgrade.grading.suites.suite import Suite
from olsgrade.grading.variables import Variable
from olsgrade.results.storage import model_answers
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import SandboxError
from olsgrade.teaching.quiz import subject_questions

# The full standard.
MIN_SOUND, MIN_MISTAKES = 4, 6
MIN_SELF_CHECKED = 0.7
QUIZ_TRIES = 30
# A catalogued method may use these, whatever the notebook imports.
PRELUDE = "import matplotlib.pyplot as plt\nimport numpy as np\nplt.close('all')"


@dataclass(frozen=True)
class Options:
    seeds: int
    strict: bool = False  # what falls short of the full standard is a problem, and not a note
    mutants: bool = False  # also of exercises that meet that standard


def validate(assignment: Assignment, sandbox: Sandbox, options: Options) -> Report:
    report = Report(assignment.name)
    try:
        if assignment.is_own_format:
            solution = solution_file.read(assignment)
            with languages.as_written(assignment.course, solution):  # as its self-checks speak
                _prove(assignment, solution, sandbox, options, report)
        else:
            _prove_as_it_is(assignment, sandbox, options, report)
        report.problems += translating.missing_words(assignment)
        if shortage := subject_questions.shortage(assignment, quiz_prompts.load(assignment)):
            report.remarks.append(shortage)
    except UserError as error:
        report.problems.append(str(error))
    except SandboxError as error:
        raise UserError(f"{error}. Run the command again.") from error
    if options.strict:
        report.problems, report.notes = report.problems + report.notes, []
    return report


def _prove(assignment: Assignment, solution: Lesson, sandbox: Sandbox, options: Options, report: Report) -> None:
    report.problems += release_problems(assignment, solution)
    suites = suite.load(assignment)
    report.problems += [
        f"{assignment.solution}: {each}" for each in points_and_bars.omissions(assignment.lesson, suites)
    ]
    case_sets = [sampling.draw(suites, str(seed)) for seed in range(options.seeds)]
    sandbox.probe()
    engine, attempts = Engine(assignment, suites, case_sets[0], sandbox), list[Attempt]()
    report.problems += [*_solution_problems(engine, solution, attempts), *_blank_earnings(engine)]
    report.problems += blank_problems(assignment)
    try:
        faults = _self_checks(assignment, solution, suites)
    except kernel.RunStopped as stop:
        raise UserError(
            f"{assignment.solution} does not run from top to bottom. {str(stop).rstrip('.')}. Put that cell right."
        ) from stop
    for each in suites.values():
        with blaming(each.catalogue_path), inside(each.exercise.folder):
            _try_small_cases(each)
        with blaming(each.path):
            report.rows.append(_catalogue(each, case_sets, faults, report.problems))
    for attempt in attempts:
        name = attempt.suite.name
        is_code = not isinstance(attempt.suite.exercise, Variable)
        if is_code and (options.mutants or _shortfall(attempt.suite)) and not attempt.suite_run.failures:
            report.mutants[name] = mutants.try_all(attempt, case_sets[0].exercises[name])
    report.notes += _unproved(suites, report)
    _try_the_quiz(assignment, suites)
    report.problems += translating.problems(assignment, solution)


def _try_the_quiz(assignment: Assignment, suites: dict[str, Suite]) -> None:
    quiz = quiz_prompts.load(assignment)
    with blaming(assignment.suites / QUIZ):
        for rng in map(np.random.default_rng, range(QUIZ_TRIES)):
            for prompt in (*quiz.on_the_subject, *quiz.on_mistakes):
                subject_questions.question_from(prompt, suites, rng)


def _prove_as_it_is(assignment: Assignment, sandbox: Sandbox, options: Options, report: Report) -> None:
    solution = nbgrader_assignment.solution_of(assignment)
    assignment.require_released()
    mismatches = nbgrader_assignment.mismatches(solution, suite.load_all(assignment, assignment.solution))
    report.problems += [*mismatches, *release_problems(assignment, solution)]
    report.remarks.append(
        f"{assignment.name} is graded as nbgrader would: {len(solution.tests)} test cells, {len(solution.exercises)} "
        f"hidden suites and {len(solution.written)} questions to mark by hand. {nbgrader_assignment.SHARED_PROCESS}"
    )
    suites = suite.load(assignment)
    case_sets = [sampling.draw(suites, str(seed)) for seed in range(options.seeds)]
    sandbox.probe()
    engine = Engine(assignment, suites, case_sets[0], sandbox)
    report.problems += _solution_problems(engine, solution, [])
    report.notes += _blank_earnings(engine)
    for each in suites.values():
        with blaming(each.path):
            report.rows.append(_catalogue(each, case_sets, defaultdict(str), report.problems))


def release_problems(assignment: Assignment, solution: Lesson) -> Iterator[str]:
    lesson, guide, folder = assignment.lesson, assignment.course.guide, assignment.released.parent
    going, _ = packing.data_files(assignment)
    stale = [folder / name for name, path in going.items() if assignment.data.get(name) != path.read_bytes()]
    if assignment.is_own_format:
        suites = suite.load_all(assignment, assignment.solution)
        is_current = solution_file.is_same(solution, solution_file.refreshed(assignment, solution, suites))
    else:
        is_current = nbgrader_assignment.has_current_tests(assignment, solution)
    for name, notebook in generating.generate(assignment, solution).items():
        if not (
            is_current
            and (folder / name).is_file()
            and json.loads(notebook) == cells.parse((folder / name).read_bytes())
        ):
            stale.append(folder / name)
    if selfcheck_file.released(assignment) != selfcheck_file.generated(assignment, solution):
        stale.append(assignment.self_checks_in(ENGLISH))
    if packing.guide(assignment.course, [assignment]).decode() != guide.read_text("utf-8-sig"):
        stale.append(guide)
    yield from (f"{path} is out of date. Run `olsgrade release`." for path in stale)
    yield from (f"{path} is not part of the release. Delete it." for path in packing.strays(assignment))
    if any(cell.get("outputs") for cell in lesson.notebook["cells"]):
        yield f"{assignment.released} holds outputs. Run `olsgrade release`."
    yield from solution_file.futile_waits(assignment, solution)
    for tag, points in solution.written.items():
        _, scheme = model_answers.split_scheme(solution.by_tag[tag].source)
        total = sum(item.points for item in scheme if item.points > 0)
        if scheme and not math.isclose(total, points):
            yield f"the marking scheme of {tag} adds up to {total:g}, not {points:g}. Correct {assignment.solution}."
    for tag, leak in _leaks(lesson, solution):
        remedy = f"In {assignment.solution}, put that between BEGIN SOLUTION and END SOLUTION."
        yield f"the released cell {tag} {leak}. {remedy}"


def _leaks(lesson: Lesson, solution: Lesson) -> Iterator[tuple[str, str]]:
    for cell in lesson.cells:
        if packing.HIDDEN.search(cell.source):
            yield cell.tag, "holds a solution or a hidden test"
        elif cell.tag in lesson.points and cell.tag in solution.by_tag and not lesson.parts:
            if cell.kind == "code" and cell.source == solution.by_tag[cell.tag].source:
                yield cell.tag, "is the solution"
            elif cell.kind != "code" and cell.source.strip() != str(Message("placeholder.answer")):
                yield cell.tag, "holds part of the model answer"


def _solution_problems(engine: Engine, solution: Lesson, attempts: list[Attempt]) -> Iterator[str]:
    """It is graded as a student's notebook is, and its attempts are kept."""
    assignment = engine.assignment
    for result in engine.grade(solution.cells, witness=attempts.append).exercises:
        if result.score != result.max_score:
            call = [result.example.call] if result.example else []
            why = " ".join(map(str, [result.flag or "", *result.explanation])).strip()
            judge = engine.suites[result.name].catalogue_path if result.name in engine.suites else "that test cell"
            remedy = f"Make {_file_of(assignment, result.name)} and {judge} agree."
            yield "\n".join(
                [f"the solution of {result.name} earns {result.score} of {result.max_score:g}. {remedy} {why}", *call]
            )


def _blank_earnings(engine: Engine) -> Iterator[str]:
    for result in engine.grade(engine.assignment.lesson.cells).exercises:
        if result.score != 0 and not (result.flag and result.name in engine.assignment.lesson.tests):
            place = _file_of(engine.assignment, result.name)
            yield f"the blank {result.name} earns {result.score}. Hide more of its answer in {place}."


def _file_of(assignment: Assignment, tag: str) -> Path:
    return assignment.solution.with_name(f"{assignment.lesson.by_tag[tag].part or assignment.name}.ipynb")


def blank_problems(assignment: Assignment) -> Iterator[str]:
    """A student who has written nothing yet must be able to run the whole lesson."""
    lesson = assignment.lesson
    if not set_up_cell.has_marker(lesson):
        return
    notebook = solution_file.as_notebook(lesson.notebook)
    advice = f"In {assignment.solution}, put wait_for(...) before the line that uses an exercise."
    try:
        kernel.run(notebook, assignment.data | selfcheck_file.released(assignment))
    except kernel.RunStopped as stop:
        yield f"the blank notebook does not run to the end. {stop}. {advice}"
        return
    for cell, executed in zip(lesson.cells, notebook.cells, strict=True):
        if cell.tag.removeprefix(CHECK_PREFIX) not in lesson.exercises and kernel.fault(executed):
            yield f"the cell {cell.tag} fails in the blank notebook. {advice}"


def _self_checks(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> dict[Method, str]:
    """In a real kernel: the solution from top to bottom, then what its self-check says against each method."""
    notebook = solution_file.as_notebook(student_version.completed(assignment, solution))
    own, methods = len(notebook.cells), []
    for name, each in suites.items():
        for method in [*each.exercise.sound_methods, *each.exercise.mistakes]:
            with blaming(each.catalogue_path):
                text = f"{PRELUDE}\n{method.as_answer(name)}\n{solution.by_tag[CHECK_PREFIX + name].source}"
            notebook.cells.append(nbformat.v4.new_code_cell(text, metadata={"tags": ["raises-exception"]}))
            methods.append(method)
    kernel.run(notebook, assignment.data | selfcheck_file.generated(assignment, solution))
    for cell, executed in zip(solution.cells, notebook.cells[:own], strict=True):
        if (fault := kernel.fault(executed)) and "raises-exception" not in executed.metadata.get("tags", ()):
            raise kernel.RunStopped(f"Cell {cell.tag}: {fault}")
        if kernel.is_waiting(executed):
            raise kernel.RunStopped(f"Cell {cell.tag}: {kernel.printed(executed).strip()}")
    return {method: kernel.fault(cell) for method, cell in zip(methods, notebook.cells[own:], strict=True)}


def _try_small_cases(each: Suite) -> None:
    """Else a fault in them would first show in a student's feedback."""
    drawn: list[object] = []
    if each.exercise.small is not None:
        sampling.explore(each.exercise.small, drawn.append, "", examples=1)
    if not all(isinstance(case, Case) for case in drawn):
        raise UnusableError("`small` draws something that is not a Case. Build its values with Case.of(...).")


def _catalogue(each: Suite, case_sets: list[CaseSet], faults: Mapping[Method, str], problems: list[str]) -> Tally:
    """The methods are the author's own, so they need no sandbox."""
    cases = [one.exercises[each.name] for one in case_sets]
    sound, mistakes = each.exercise.sound_methods, each.exercise.mistakes

    def complain(text: str, remedy: str) -> None:
        problems.append(f"{each.name}: {text.rstrip('.')}. {remedy}")

    # Sampling redraws what a sound method fails. That must stay a rare accident, and not hide a wrong method.
    redrawn = [reason for one in cases for reason in one.redrawn]
    if len(redrawn) > max(1, sum(len(one.cases) for one in cases) / 100):
        remedy = f"Correct the method or the tolerance in {each.catalogue_path}, or draw other inputs."
        complain(f"{len(redrawn)} cases were redrawn, as {redrawn[0]}", remedy)
    passed = caught = 0
    for method in sound:
        if not all(suite_run.passes(each, one, method.caller()) for one in cases):
            complain(f"the sound method {method.name} fails the suite", f"Correct it in {each.catalogue_path}.")
        elif faults[method]:
            remedy = f"Correct the self-check, or the method in {each.catalogue_path}, which must work as an answer cell."
            complain(f"the sound method {method.name} fails the self-check ({faults[method]})", remedy)
        else:
            passed += 1
    for method in mistakes:
        if not method.hint:
            complain(f"the mistake {method.name} has no docstring", f"Write one for the student, in {each.catalogue_path}.")
        if lucky := [seed for seed, one in enumerate(cases) if suite_run.passes(each, one, method.caller())]:
            remedy = f"Add a case that shows it, in {each.path}."
            complain(f"the mistake {method.name} earns full marks with seed {lucky[0]}", remedy)
        caught += not lucky
    named = 0
    for method in mistakes:
        others = [
            other.name
            for other in mistakes
            if other.hint != method.hint and faults[method].endswith(f"{Message(CAUSE)}: {other.hint}")
        ]
        if others:
            remedy = "Add an example to the self-check on which they differ."
            complain(f"the self-check takes the mistake {method.name} for {others[0]}", remedy)
        named += f" {Message(CAUSE)}: " in faults[method] and not others
    seen = sum(bool(faults[method]) for method in mistakes)
    return Tally(each.name, each.points, len(cases[0].cases), len(sound), passed, len(mistakes), caught, seen, named)


def _shortfall(each: Suite) -> list[str]:
    sound, mistakes = len(each.exercise.sound_methods), len(each.exercise.mistakes)
    unproved = {
        f"that other right answers pass (sound methods: {sound} of {MIN_SOUND})": sound < MIN_SOUND,
        f"that common mistakes lose points (mistakes: {mistakes} of {MIN_MISTAKES})": mistakes < MIN_MISTAKES,
    }
    return [claim for claim, holds in unproved.items() if holds and not isinstance(each.exercise, Variable)]


def _unproved(suites: Mapping[str, Suite], report: Report) -> Iterator[str]:
    for name, each in suites.items():
        if claims := _shortfall(each):
            yield f"{name}: it is not yet proved {', or '.join(claims)}. Add them in {each.catalogue_path}."
        if unshared := [method.name for method in each.exercise.mistakes if method.keeps is None]:
            yield f"{name}: no share of the points is set for {', '.join(unshared)}. Add `keeps` in {each.catalogue_path}."
    if report.self_checked is not None and report.self_checked < MIN_SELF_CHECKED:
        yield f"the self-checks catch less than {MIN_SELF_CHECKED:.0%} of the mistakes. Give them more examples."
