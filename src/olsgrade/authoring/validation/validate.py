"""The work of `olsgrade validate`: proves an assignment's release, solution, blank notebook, suites and self-checks.

An exercise's hidden tests are its *suite*, and its *self-check* has the visible examples that students run. Its
*catalogue* lists *methods*: right answers, which we call *sound*, and known mistakes. The *hand-out* is the students'
notebook. A cell's `tag` is its nbgrader ID. A lesson is *in our own format* if it is one notebook that only suites
grade. In the report, a *problem* is something wrong, a *note* is something not yet proved, and a *remark* only informs.
"""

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
from olsgrade.grading.case import Case, CaseSet, SuiteCases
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

# These three are the *full standard*. A lesson that falls short of one gets a note.
MIN_SOUND = 4  # sound methods for each exercise
MIN_MISTAKES = 6  # known mistakes for each exercise
MIN_SHARE_CAUGHT = 0.7  # the share of all the mistakes that the self-checks catch

CASES_PER_REDRAW = 100  # a sound method may fail one in so many of the cases that are drawn
QUIZ_TRIES = 30  # how many seeds each of the quiz's questions is made under
# A catalogued method may use these, whatever the notebook imports.
PRELUDE = "import matplotlib.pyplot as plt\nimport numpy as np\nplt.close('all')"


@dataclass(frozen=True)
class Options:
    """The options of `olsgrade validate`."""

    seeds: int  # how many sets of random test cases to try
    strict: bool = False  # what falls short of the full standard is a problem, and not a note
    mutants: bool = False  # try slightly edited solutions also for the exercises that meet that standard


def validate(assignment: Assignment, sandbox: Sandbox, options: Options) -> Report:
    """Prove one assignment, and return all that was found. An error that ends the proof early is its last problem."""
    report = Report(assignment.name)
    try:
        if assignment.is_own_format:
            solution = solution_file.read(assignment)
            # We search the self-checks' output for our own messages, so we word the messages in the lesson's language.
            with languages.as_written(assignment.course, solution):
                _prove_own_lesson(assignment, solution, sandbox, options, report)
        else:
            _prove_nbgrader_assignment(assignment, sandbox, options, report)
        report.problems += translating.missing_words(assignment)
        if too_few_questions := subject_questions.shortage(assignment, quiz_prompts.load(assignment)):
            report.remarks.append(too_few_questions)
    except UserError as error:
        report.problems.append(str(error))
    except SandboxError as error:
        raise UserError(f"{error}. Run the command again.") from error
    if options.strict:
        report.problems += report.notes
        report.notes = []
    return report


def _prove_own_lesson(
    assignment: Assignment, solution: Lesson, sandbox: Sandbox, options: Options, report: Report
) -> None:
    """Run every proof on a lesson in our own format, and add what is found to the report."""
    # The release is up to date, and its text states the points.
    report.problems += release_problems(assignment, solution)
    suites = suite.load(assignment)
    for omission in points_and_bars.omissions(assignment.handout, suites):
        report.problems.append(f"{assignment.solution_path}: {omission}")

    # The solution earns everything, and the blank notebook runs and earns nothing.
    case_sets = [sampling.draw(suites, str(seed)) for seed in range(options.seeds)]
    sandbox.probe()  # raises an error if the sandbox does not work
    engine = Engine(assignment, suites, case_sets[0], sandbox)
    solution_attempts: list[Attempt] = []  # the next line fills this with the run of each of the solution's answers
    report.problems += _points_lost_by_solution(engine, solution, solution_attempts)
    report.problems += _points_earned_by_blank(engine)
    report.problems += blank_problems(assignment)

    # Sound methods pass, and mistakes fail.
    self_check_reports = _run_self_checks(assignment, solution, suites)
    for exercise_suite in suites.values():
        _try_small_cases(exercise_suite)
        report.rows.append(_CatalogueTrial(exercise_suite, case_sets, self_check_reports, report.problems).tally())

    # Mutants, or slightly edited solutions, fail. They are tried on request, and where a catalogue has too few methods.
    for attempt in solution_attempts:
        is_function = not isinstance(attempt.suite.exercise, Variable)
        wants_mutants = options.mutants or _unproved_claims(attempt.suite)
        solution_passes = not attempt.suite_run.failures
        if is_function and wants_mutants and solution_passes:
            name = attempt.suite.name
            report.mutants[name] = mutants.try_all(attempt, case_sets[0].exercises[name])

    report.notes += _notes_on_what_is_unproved(suites, report)
    _try_the_quiz(assignment, suites)
    report.problems += translating.problems(assignment, solution)


def _try_the_quiz(assignment: Assignment, suites: dict[str, Suite]) -> None:
    """Make each question of the author's quiz.py under many seeds, so that an error in it is raised now."""
    quiz = quiz_prompts.load(assignment)
    with blaming(assignment.suites_folder / QUIZ):
        for seed in range(QUIZ_TRIES):
            rng = np.random.default_rng(seed)
            for prompt in (*quiz.on_the_subject, *quiz.on_mistakes):
                subject_questions.question_from(prompt, suites, rng)


def _prove_nbgrader_assignment(assignment: Assignment, sandbox: Sandbox, options: Options, report: Report) -> None:
    """Run the proofs that apply to a plain nbgrader assignment, and add what is found to the report.

    No self-checks are run, and points that the blank notebook earns are only a note.
    """
    solution = nbgrader_assignment.solution_of(assignment)
    assignment.require_released()
    # We report the suites that do not fit their cells before we call `suite.load`, which raises an error on a mismatch.
    all_suites = suite.load_all(assignment, assignment.solution_path)
    mismatches = nbgrader_assignment.mismatches(solution, all_suites)
    report.problems += [*mismatches, *release_problems(assignment, solution)]
    report.remarks.append(
        f"{assignment.name} is graded as nbgrader would: {len(solution.test_cells)} test cells, "
        f"{len(solution.exercises)} hidden suites and {len(solution.written_questions)} questions to mark by hand. "
        f"{nbgrader_assignment.SHARED_PROCESS}"
    )
    suites = suite.load(assignment)
    case_sets = [sampling.draw(suites, str(seed)) for seed in range(options.seeds)]
    sandbox.probe()
    engine = Engine(assignment, suites, case_sets[0], sandbox)
    report.problems += _points_lost_by_solution(engine, solution, attempts=[])
    report.notes += _points_earned_by_blank(engine)
    no_reports: Mapping[Method, str] = defaultdict(str)  # as if the self-check passed every method
    for exercise_suite in suites.values():
        report.rows.append(_CatalogueTrial(exercise_suite, case_sets, no_reports, report.problems).tally())


def release_problems(assignment: Assignment, solution: Lesson) -> Iterator[str]:
    """Yield what is wrong with the released files, and what can be seen to be wrong without running any notebook."""
    handout = assignment.handout  # read first, so that a missing or damaged hand-out is not just called out of date
    for path in _outdated_files(assignment, solution):
        yield f"{path} is out of date. Run `olsgrade release`."
    yield from packing.complaints_about_strays(assignment)  # files that do not belong among the released ones
    if any(cell.get("outputs") for cell in handout.notebook["cells"]):
        yield f"{assignment.handout_path} holds outputs. Run `olsgrade release`."
    yield from solution_file.futile_waits(assignment, solution)  # cells that wait for an exercise that does not exist
    for tag, points in solution.written_questions.items():
        _model_answer, scheme = model_answers.split_scheme(solution.by_tag[tag].source)
        total = sum(item.points for item in scheme if item.points > 0)  # an item below 0 is a deduction
        if scheme and not math.isclose(total, points):
            yield (
                f"the marking scheme of {tag} adds up to {total:g}, not {points:g}. Correct {assignment.solution_path}."
            )
    remedy = f"In {assignment.solution_path}, put that between BEGIN SOLUTION and END SOLUTION."
    for tag, leak in _leaks(handout, solution):
        yield f"the released cell {tag} {leak}. {remedy}"


def _outdated_files(assignment: Assignment, solution: Lesson) -> list[Path]:
    """Return the data files, notebooks, file of self-checks and guide that a new release would write differently."""
    folder = assignment.handout_path.parent
    to_release, _withheld = packing.data_files(assignment)  # the paths of the data files beside the solution, by name
    # `assignment.data_files` has the bytes of each data file as it was last released.
    outdated = [
        folder / name for name, path in to_release.items() if assignment.data_files.get(name) != path.read_bytes()
    ]
    # A release also writes the points into the solution, or saves the test cells of a plain nbgrader assignment.
    # If a release would change the solution or the saved test cells, every released notebook counts as outdated.
    if assignment.is_own_format:
        suites = suite.load_all(assignment, assignment.solution_path)
        is_solution_current = solution_file.is_same(solution, solution_file.refreshed(assignment, solution, suites))
    else:
        is_solution_current = nbgrader_assignment.has_current_tests(assignment, solution)
    for name, notebook in generating.generate(assignment, solution).items():
        path = folder / name
        is_current = is_solution_current and path.is_file() and json.loads(notebook) == cells.parse(path.read_bytes())
        if not is_current:
            outdated.append(path)
    if selfcheck_file.released(assignment) != selfcheck_file.generated(assignment, solution):
        outdated.append(assignment.self_checks_in(ENGLISH))  # ENGLISH stands for the untranslated edition
    guide = assignment.course.guide
    if packing.guide(assignment.course, [assignment]).decode() != guide.read_text("utf-8-sig"):
        outdated.append(guide)
    return outdated


def _leaks(handout: Lesson, solution: Lesson) -> Iterator[tuple[str, str]]:
    """Yield the ID of each cell in the hand-out that gives an answer away, with words that say how it does.

    A plain nbgrader assignment is searched only for markers such as BEGIN SOLUTION.
    """
    is_plain_nbgrader = bool(handout.notebook_names)
    for cell in handout.cells:
        # An outdated hand-out may have a cell that the solution no longer has.
        is_answer_cell = cell.tag in handout.questions and cell.tag in solution.by_tag
        if packing.MARKER.search(cell.source):
            yield cell.tag, "holds a solution or a hidden test"
        elif is_answer_cell and not is_plain_nbgrader:
            if cell.kind == "code" and cell.source == solution.by_tag[cell.tag].source:
                yield cell.tag, "is the solution"
            elif cell.kind != "code" and cell.source.strip() != str(Message("placeholder.answer")):  # YOUR ANSWER HERE
                yield cell.tag, "holds part of the model answer"


def _points_lost_by_solution(engine: Engine, solution: Lesson, attempts: list[Attempt]) -> Iterator[str]:
    """Grade the solution as a student's notebook is graded, and yield a problem for each answer that loses points.

    Each answer's `Attempt`, with which it can be run again, is added to `attempts`.
    """
    for result in engine.grade(solution.cells, on_attempt=attempts.append).exercises:
        if result.score == result.max_score:
            continue
        notebook = _solution_file_with(engine.assignment, result.name)
        tests = engine.suites[result.name].catalogue_path if result.name in engine.suites else "that test cell"
        explanation = " ".join(map(str, [result.flag or "", *result.explanation])).strip()
        failing_call = f"\n{result.example.call}" if result.example else ""
        yield (
            f"the solution of {result.name} earns {result.score} of {result.max_score:g}. "
            f"Make {notebook} and {tests} agree. {explanation}{failing_call}"
        )


def _points_earned_by_blank(engine: Engine) -> Iterator[str]:
    """Grade the untouched hand-out, and yield a sentence for each exercise or test cell whose score is not 0.

    A test cell that the grader flags is left out, since a person must then decide on its mark.
    """
    handout = engine.assignment.handout
    for result in engine.grade(handout.cells).exercises:
        is_flagged_test = result.flag and result.name in handout.test_cells
        if result.score != 0 and not is_flagged_test:
            notebook = _solution_file_with(engine.assignment, result.name)
            yield f"the blank {result.name} earns {result.score}. Hide more of its answer in {notebook}."


def _solution_file_with(assignment: Assignment, tag: str) -> Path:
    """Return the path of the instructor's notebook that has the cell with this ID.

    Only the cells of a plain nbgrader assignment have a `notebook_name`, since it may have several notebooks.
    """
    notebook_name = assignment.handout.by_tag[tag].notebook_name or assignment.name
    return assignment.solution_path.with_name(f"{notebook_name}.ipynb")


def blank_problems(assignment: Assignment) -> Iterator[str]:
    """Run the untouched hand-out in a real kernel, and yield a problem for each cell that fails.

    A student who has written nothing yet must be able to run the whole lesson. Only the exercises and their
    self-checks may fail. A lesson that does not use our self-checks is not run.
    """
    handout = assignment.handout
    if not set_up_cell.has_marker(handout):
        return
    notebook = solution_file.as_notebook(handout.notebook)
    advice = f"In {assignment.solution_path}, put wait_for(...) before the line that uses an exercise."
    try:
        kernel.run(notebook, assignment.data_files | selfcheck_file.released(assignment))
    except kernel.RunStopped as stop:
        yield f"the blank notebook does not run to the end. {stop}. {advice}"
        return
    for cell, executed in zip(handout.cells, notebook.cells, strict=True):
        may_fail = cell.tag.removeprefix(CHECK_PREFIX) in handout.exercises  # `gram` or `check_gram`
        if not may_fail and kernel.fault(executed):
            yield f"the cell {cell.tag} fails in the blank notebook. {advice}"


def _run_self_checks(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> dict[Method, str]:
    """Run each catalogued method through its exercise's self-check, and return the reports. A pass gives "".

    We run the solution in a real kernel, with one cell added for each method. That cell defines the method as the
    answer, and then runs the self-check. Raise `UserError` if the solution itself does not run cleanly.
    """
    notebook = solution_file.as_notebook(student_version.completed(assignment, solution))  # it loads the self-checks
    cell_of_method = {}
    for name, exercise_suite in suites.items():
        self_check = solution.by_tag[CHECK_PREFIX + name].source
        for method in exercise_suite.exercise.sound_methods + exercise_suite.exercise.mistakes:
            with blaming(exercise_suite.catalogue_path):
                code = f"{PRELUDE}\n{method.as_answer(name)}\n{self_check}"
            # "raises-exception" tells Jupyter to go on to the next cell if this cell raises an error.
            cell_of_method[method] = nbformat.v4.new_code_cell(code, metadata={"tags": ["raises-exception"]})
            notebook.cells.append(cell_of_method[method])
    try:
        kernel.run(notebook, assignment.data_files | selfcheck_file.generated(assignment, solution))
        _require_clean_run(solution, notebook)
    except kernel.RunStopped as stop:
        raise UserError(
            f"{assignment.solution_path} does not run from top to bottom. {str(stop).rstrip('.')}. Put that cell right."
        ) from stop
    return {method: kernel.fault(cell) for method, cell in cell_of_method.items()}


def _require_clean_run(solution: Lesson, notebook: nbformat.NotebookNode) -> None:
    """Raise `RunStopped` if one of the solution's cells failed unexpectedly, or still waits for an exercise.

    A cell *waits* if it calls `wait_for(...)` on an exercise that is not solved. `notebook` has been run, and starts
    with the solution's cells.
    """
    for cell, executed in zip(solution.cells, notebook.cells, strict=False):
        fault = kernel.fault(executed)  # an error or a failed self-check's report, or "" if the cell ran well
        if fault and "raises-exception" not in executed.metadata.get("tags", ()):
            raise kernel.RunStopped(f"Cell {cell.tag}: {fault}")
        if kernel.is_waiting(executed):
            raise kernel.RunStopped(f"Cell {cell.tag}: {kernel.printed(executed).strip()}")


def _try_small_cases(exercise_suite: Suite) -> None:
    """Draw once from the exercise's strategy for small examples, and raise `UserError` unless that gives a `Case`.

    Only feedback uses that strategy, so a fault in it would otherwise first show when a student is graded.
    """
    exercise = exercise_suite.exercise
    if exercise.small is None:  # it has no such strategy
        return
    drawn: list[object] = []
    with blaming(exercise_suite.catalogue_path), inside(exercise.folder):  # the strategy may read data files there
        sampling.explore(exercise.small, drawn.append, seed="", examples=1)
        if not all(isinstance(case, Case) for case in drawn):
            raise UnusableError("`small` draws something that is not a Case. Build its values with Case.of(...).")


@dataclass
class _CatalogueTrial:
    """Tries one exercise's methods on its suite. They are the author's own code, so they need no sandbox."""

    suite: Suite
    case_sets: list[CaseSet]  # the test cases of all the exercises, under the seeds 0, 1 and so on
    self_check_reports: Mapping[Method, str]  # what the self-check says against each method, or "" if that passes
    problems: list[str]  # the report's list, to which we add

    def tally(self) -> Tally:
        """Try every method, add a problem for each that misbehaves, and return the counts."""
        sound_methods = self.suite.exercise.sound_methods
        mistakes = self.suite.exercise.mistakes
        with blaming(self.suite.path):
            self._check_that_few_cases_were_redrawn()
            return Tally(
                self.suite.name,
                self.suite.points,
                cases=len(self._cases_by_seed[0].cases),
                sound=len(sound_methods),
                sound_passed=sum(map(self._check_that_it_passes, sound_methods)),
                mistakes=len(mistakes),
                losing_points=sum(map(self._check_that_it_loses_points, mistakes)),
                caught=sum(1 for mistake in mistakes if self.self_check_reports[mistake]),
                named=sum(map(self._check_that_it_is_named, mistakes)),
            )

    @property
    def _cases_by_seed(self) -> list[SuiteCases]:
        """This exercise's test cases under each seed."""
        return [case_set.exercises[self.suite.name] for case_set in self.case_sets]

    def _check_that_few_cases_were_redrawn(self) -> None:
        """Add a problem if sound methods failed more than one of the drawn cases, and more than one in a hundred.

        Such a case is thrown away and drawn again. That must stay a rare accident, and not hide a wrong method.
        """
        reasons = [reason for drawn in self._cases_by_seed for reason in drawn.redrawn]  # one for each such case
        case_count = sum(len(drawn.cases) for drawn in self._cases_by_seed)
        if len(reasons) > max(1, case_count / CASES_PER_REDRAW):
            remedy = f"Correct the method or the tolerance in {self.suite.catalogue_path}, or draw other inputs."
            self._complain(f"{len(reasons)} cases were redrawn, as {reasons[0]}", remedy)

    def _check_that_it_passes(self, method: Method) -> bool:
        """Tell whether a sound method passes the suite under every seed, and the self-check. Add a problem if not."""
        catalogue = self.suite.catalogue_path
        if not all(suite_run.passes(self.suite, cases, method.caller()) for cases in self._cases_by_seed):
            self._complain(f"the sound method {method.name} fails the suite", f"Correct it in {catalogue}.")
            return False
        if failure := self.self_check_reports[method]:
            remedy = f"Correct the self-check, or the method in {catalogue}, which must work as an answer cell."
            self._complain(f"the sound method {method.name} fails the self-check ({failure})", remedy)
            return False
        return True

    def _check_that_it_loses_points(self, mistake: Method) -> bool:
        """Tell whether a mistake fails the suite under every seed. Add a problem if not, or if it has no docstring."""
        if not mistake.hint:
            remedy = f"Write one for the student, in {self.suite.catalogue_path}."
            self._complain(f"the mistake {mistake.name} has no docstring", remedy)
        for seed, cases in enumerate(self._cases_by_seed):
            if suite_run.passes(self.suite, cases, mistake.caller()):
                remedy = f"Add a case that shows it, in {self.suite.path}."
                self._complain(f"the mistake {mistake.name} earns full marks with seed {seed}", remedy)
                return False
        return True

    def _check_that_it_is_named(self, mistake: Method) -> bool:
        """Tell whether the self-check names the mistake. Add a problem if it takes the mistake for another one.

        A report that names a mistake ends with a label and that mistake's `hint`, which is its docstring.
        """
        report = self.self_check_reports[mistake]
        label = f"{Message(CAUSE)}: "
        for other in self.suite.exercise.mistakes:
            if other.hint != mistake.hint and report.endswith(label + other.hint):
                remedy = "Add an example to the self-check on which they differ."
                self._complain(f"the self-check takes the mistake {mistake.name} for {other.name}", remedy)
                return False
        # No other mistake is named, so a report that has the label names `mistake`.
        return f" {label}" in report  # the report's lines were joined with spaces, so a space comes before the label

    def _complain(self, problem: str, remedy: str) -> None:
        self.problems.append(f"{self.suite.name}: {problem.rstrip('.')}. {remedy}")


def _unproved_claims(exercise_suite: Suite) -> list[str]:
    """Return what the exercise's catalogue has too few methods to prove, as clauses that start with "that".

    An exercise whose answer is a variable, and not a function, needs no catalogue.
    """
    exercise = exercise_suite.exercise
    if isinstance(exercise, Variable):
        return []
    claims = []
    if len(exercise.sound_methods) < MIN_SOUND:
        claims.append(f"that other right answers pass (sound methods: {len(exercise.sound_methods)} of {MIN_SOUND})")
    if len(exercise.mistakes) < MIN_MISTAKES:
        claims.append(f"that common mistakes lose points (mistakes: {len(exercise.mistakes)} of {MIN_MISTAKES})")
    return claims


def _notes_on_what_is_unproved(suites: Mapping[str, Suite], report: Report) -> Iterator[str]:
    """Yield a note for a small catalogue, for mistakes with no share of the points, and for weak self-checks."""
    for name, exercise_suite in suites.items():
        catalogue = exercise_suite.catalogue_path
        if claims := _unproved_claims(exercise_suite):
            yield f"{name}: it is not yet proved {', or '.join(claims)}. Add them in {catalogue}."
        # A mistake's `keeps` is the share of the points that an answer with that mistake still earns.
        if without_share := [mistake.name for mistake in exercise_suite.exercise.mistakes if mistake.keeps is None]:
            yield f"{name}: no share of the points is set for {', '.join(without_share)}. Add `keeps` in {catalogue}."
    if report.share_caught < MIN_SHARE_CAUGHT:
        yield f"the self-checks catch less than {MIN_SHARE_CAUGHT:.0%} of the mistakes. Give them more examples."
