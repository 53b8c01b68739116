"""Runs one answer on its test cases, and makes every fair allowance before a failure counts.

A *suite* is the hidden tests of one exercise, and a *verdict* is the judgement on one call. A *namespace* is the
notebook's code with one answer chosen for each exercise. A *stand-in* is a right function of ours that takes the place
of a student's wrong answer to an earlier exercise, so that one mistake costs once. `docs/grading.md` has the rules,
under "Other rules", "Which code runs" and "Results that depend on earlier calls".
"""

import ast
import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from olsgrade.grading.case import CaseSet
from olsgrade.grading.execution import earlier_calls, remote_function
from olsgrade.grading.execution.remote_function import FunctionSetup, RemoteFunction, StandIn, StudentProcess
from olsgrade.grading.notebook import libraries
from olsgrade.grading.notebook.program import Extent, Namespace
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.student import Caller, Verdict
from olsgrade.grading.suites import suite_run
from olsgrade.grading.suites.suite import Suite
from olsgrade.grading.variables import Variable
from olsgrade.sandbox import wire


@dataclass(frozen=True)
class RunOptions:
    """How an answer is run. The defaults are the plainest way, and each change from them is an allowance."""

    extent: Extent = Extent.NEEDED  # how much of the student's other code runs first
    older: bool = False  # imitate older versions of NumPy and Matplotlib
    with_stand_ins: tuple[Suite, ...] = ()  # the wrong earlier exercises that get a stand-in
    own_form: bool = False  # the stand-ins give the right numbers in the form that the student's own functions use
    afresh: bool = False  # load the code again for each call, so that no call can affect the next

    def has_same_stand_ins(self, other: "RunOptions") -> bool:
        return self.with_stand_ins == other.with_stand_ins and self.own_form == other.own_form


@dataclass
class Attempt:
    """One run of an answer through its suite, and what follows from that run."""

    suite: Suite
    namespace: Namespace
    options: RunOptions
    remote_function: RemoteFunction  # the student's function in the sandbox, as it was run
    suite_run: suite_run.SuiteRun
    as_pasted: RemoteFunction  # the same function as the student would see it: in a fresh kernel, with no stand-ins

    @property
    def cell_number(self) -> int:
        """The number of the cell that holds the answer."""
        return self.namespace.answers[self.suite.name].cell.number

    @property
    def failed_verdicts(self) -> list[Verdict]:
        return [verdict for _, verdict in self.suite_run.failures]

    @functools.cached_property
    def own_statements(self) -> list[Statement]:
        """The student's statements that the answer needs, the last one first. Other exercises are left out."""
        other_exercises = self.namespace.answers.keys() - {self.suite.name}
        needed = self.namespace.needed_by(self.suite.name, leave_out=other_exercises)
        return [statement for statement in reversed(needed) if statement.is_students]

    @property
    def can_keep_state(self) -> bool:
        """Whether the answer's code could remember something from one call to the next."""
        if isinstance(self.suite.exercise, Variable):
            return False
        has_own_files = bool(self.namespace.own_modules)  # we do not look into the student's `.py` files
        return has_own_files or any(map(earlier_calls.can_keep_state, self.own_statements))

    @functools.cached_property
    def depends_on_earlier_calls(self) -> bool:
        """Whether the answer is right on some call, but gets that call wrong after certain others."""
        verdicts = self.suite_run.verdicts
        if self.options.afresh:
            # A run with `afresh` is kept only if reloading the code for each call changed the results, so earlier
            # calls do matter. It remains to ask whether any call is right. A fault that `is_only_form`, such as a
            # column for a vector, counts as right here.
            return any(not verdict.fault or verdict.fault.is_only_form for verdict in verdicts)
        if self.suite_run.failures:  # it is wrong in any case
            return False
        # All the results are right, so any one shows what kind they are. A plot's suite tests earlier calls itself.
        is_plot = isinstance(verdicts[0].reply.value, wire.Drawing)
        if is_plot or not self.can_keep_state:
            return False
        return earlier_calls.can_spoil_a_result(self.suite, self.remote_function, verdicts)

    @property
    def is_wrong(self) -> bool:
        return bool(self.suite_run.failures) or self.depends_on_earlier_calls

    @functools.cached_property
    def errors(self) -> list[wire.Raised]:
        """The errors that the failing calls raised, and then the earlier errors that left a name undefined for them."""
        errors = [verdict.reply.raised for verdict in self.failed_verdicts if verdict.reply.raised]
        causes = [cause for error in errors for cause in self.remote_function.causes(error)]
        return errors + causes

    @functools.cached_property
    def missing_module(self) -> str:
        """The name of a module for want of which the answer failed, or "" if there is none.

        The student's code may catch the ImportError, and then raise another error or return None. So if no error names
        a module, the answer's import statements are searched for a package that we lack.
        """
        suspect_kinds = ("raised", "type")  # a missing module leads to an error, or to a result such as None
        if not any(verdict.fault and verdict.fault.kind in suspect_kinds for verdict in self.failed_verdicts):
            return ""
        for error in self.errors:
            if error.missing_module:
                return error.missing_module
        # The imports of a function that was replaced by a stand-in cannot be to blame.
        for statement in self.namespace.needed_by(self.suite.name, leave_out=self.remote_function.setup.stand_ins):
            if package := libraries.missing_package(self.namespace, statement):
                return package
        return ""

    @functools.cached_property
    def barred(self) -> str:
        """The name of a function or package that the answer uses though the exercise bars it, or else ""."""
        if self.suite_run.barred:  # it was called while the answer ran
            return self.suite_run.barred
        barred_names = self.suite.exercise.barred
        if in_source := libraries.barred(self.namespace, self.suite.name, barred_names):
            return in_source
        # A barred package that is not installed shows in the failure to import it.
        return self.missing_module if self.missing_module in barred_names else ""

    @property
    def score(self) -> float:
        """The points of the checks that the answer passes, or 0 if it is barred or depends on earlier calls."""
        return 0 if self.barred or self.depends_on_earlier_calls else self.suite_run.score

    @property
    def rank(self) -> tuple[float, int, int, int]:
        """A key by which the better of two runs of one answer is the greater.

        The points come first. Then it is better to have fewer failures, then fewer errors, and then fewer results of
        the wrong shape or type, because a run that gets further says more about the answer itself.
        """
        points = 0 if self.barred else self.suite_run.score  # unlike `score`, this ignores the effect of earlier calls
        failures = self.failed_verdicts
        errors = sum(1 for verdict in failures if verdict.reply.raised)
        misshapen = sum(1 for verdict in failures if verdict.fault and verdict.fault.kind in ("shape", "type"))
        return points, -len(failures), -errors, -misshapen

    @functools.cached_property
    def listing(self) -> str:
        """The answer's code as shown for marking: the `.py` files that it imports, its helpers, and then its cell.

        The helpers are the student's statements that were run with it, from cells that answer no exercise.
        """
        program = self.remote_function.setup.program
        # Each `.py` file is held as one cell, whose tag is the module's name.
        files = [f"# {file.cell.tag}.py\n{file.cell.source}" for file in libraries.own_files(self.namespace, program)]
        helpers = [
            statement.source
            for statement in program
            if statement.is_students and statement.cell_number not in self.namespace.answer_cells
        ]
        return "\n\n".join([*files, *helpers, self.namespace.answers[self.suite.name].cell.source])


class AnswerRunner:
    """Runs one answer in the plainest way, and then with each allowance that may help it. Use each runner once."""

    def __init__(
        self,
        student_process: StudentProcess,
        suite: Suite,
        case_set: CaseSet,
        namespace: Namespace,
        faulty: list[Suite],
    ) -> None:
        """Prepare to run the answer to `suite`. `faulty` has the earlier exercises that are blank or wrong."""
        self._student_process = student_process
        self._suite = suite
        self._case_set = case_set
        self._namespace = namespace
        self._tried_setups: set[object] = set()  # the keys of the set-ups that have been tried in a new process

        names_read = {name for statement in namespace.needed_by(suite.name) for name in statement.reads}
        # The faulty exercises that this answer uses, and that can get a stand-in.
        # A *model*, which is a class with `fit` and `predict`, cannot. Nor can a variable.
        self._faulty_helpers = tuple(
            earlier
            for earlier in faulty
            if earlier.name in names_read and not (earlier.exercise.is_model or isinstance(earlier.exercise, Variable))
        )

    def best_attempt(self) -> Attempt:
        """Return the attempt that counts. While the answer fails, each allowance that improves its run is kept."""
        starts_new_process = self._student_process.process is None  # no earlier exercise has left one running
        # Stand-ins are there from the start only if the student's own helper would hang or crash.
        attempt = self._run(RunOptions(with_stand_ins=self._faulty_helpers if self._has_hanging_helper() else ()))
        # A set-up that is noted as tried is never run again. A failure in a used process may be an earlier exercise's
        # doing, so the set-up is noted only if the process was new.
        if starts_new_process:
            self._tried_setups.add(attempt.remote_function.setup.key)
        while attempt.suite_run.failures and not attempt.barred:
            improved = self._with_one_more_allowance(attempt)
            if improved is None:
                break
            attempt = improved

        if self._faulty_helpers and not attempt.options.with_stand_ins and attempt.depends_on_earlier_calls:
            # It may be an earlier exercise that remembers something between calls, and one mistake costs only once.
            with_stand_ins = self._run(replace(attempt.options, with_stand_ins=self._faulty_helpers, afresh=False))
            if not with_stand_ins.is_wrong:
                attempt = with_stand_ins
        if attempt.suite_run.stops:  # some call hung or crashed
            self._student_process.hung.add(self._suite.name)
        return attempt

    def _has_hanging_helper(self) -> bool:
        """Tell whether the answer uses an earlier exercise that hung or crashed, and so should not be called again."""
        return any(helper.name in self._student_process.hung for helper in self._faulty_helpers)

    def _with_one_more_allowance(self, attempt: Attempt) -> Attempt | None:
        """Return the run with the first new allowance that improves on `attempt`, or None if none does."""
        for options in self._allowances(attempt):
            remote = self._remote(options)
            if remote.setup.key in self._tried_setups:
                continue
            self._tried_setups.add(remote.setup.key)
            self._student_process.discard()  # each allowance starts in a new process
            # To save time, skip the whole run if a few of the failed cases give the same replies as before. A change of
            # stand-ins always gets a whole run, since new stand-ins may be kept even if no reply changes.
            if options.has_same_stand_ins(attempt.options) and not _fails_differently(attempt, remote):
                continue
            self._student_process.discard()  # so that those few calls leave nothing behind
            new_attempt = self._run(options)
            if _is_improvement(attempt, new_attempt):
                return new_attempt
        return None

    def _allowances(self, attempt: Attempt) -> Iterator[RunOptions]:
        """Yield the options to try after a failure: the attempt's own, and then those with each allowance added."""
        options = attempt.options
        yield options  # unchanged but in a new process, in case an earlier exercise spoilt the old process
        if self._faulty_helpers:
            yield replace(options, with_stand_ins=self._faulty_helpers)
            if not self._has_hanging_helper():  # finding the student's own form means calling their function
                yield replace(options, with_stand_ins=self._faulty_helpers, own_form=True)
        # `afresh` and a larger extent both mean more loading, so they are left out if loading has cost too much time.
        if attempt.can_keep_state and not self._student_process.is_overtaxed:
            yield replace(options, afresh=True)
        yield replace(options, older=True)
        for extent in Extent:
            if extent > options.extent and not self._student_process.is_overtaxed:
                yield replace(options, extent=extent)

    def _run(self, options: RunOptions) -> Attempt:
        """Run the answer on all its cases with these options."""
        cases = self._case_set.exercises[self._suite.name]
        remote = self._remote(options)
        caller = remote_function.batched_caller(remote, suite_run.cases_in_order(self._suite, cases))
        as_pasted = self._remote(replace(options, with_stand_ins=(), own_form=False, afresh=True))
        run = suite_run.run(self._suite, cases, caller)
        return Attempt(self._suite, self._namespace, options, remote, run, as_pasted)

    def _remote(self, options: RunOptions) -> RemoteFunction:
        """Return the student's function, set up with these options. Nothing runs until it is called."""
        namespace = self._namespace
        exercise = self._suite.exercise
        stand_ins = {helper.name: _stand_in(helper, namespace) for helper in options.with_stand_ins}
        # For `own_form`, the student's wrong functions are loaded too, since the stand-ins copy their form.
        left_out = () if options.own_form else stand_ins
        program = namespace.program(self._suite.name, left_out, options.extent)

        earlier_exercises = namespace.exercises_before(self._suite.name)
        # The sandbox watches for calls of barred functions. Barred packages are found in the source.
        barred_functions = tuple(name for name in exercise.barred if not libraries.is_package(name))
        # `barred_in_libraries` lists functions that not even a library may call.
        # Inside the answers to earlier exercises, nothing is barred.
        bars = wire.Bars(barred_functions, exercise.barred_in_libraries, earlier_exercises)
        # The sandbox takes all code in the form of a cell to run, so each `.py` file has a made-up cell number.
        own_files = {
            name: wire.Run(file.cell.number, line=1, source=file.cell.source)
            for name, file in namespace.own_modules.items()
        }
        # `Begin` is the first message to the sandbox's process, and prepares that process for this exercise.
        begin = wire.Begin(tuple(stand_ins), options.own_form, bars, own_files, options.older)
        primers = self._primers(earlier_exercises, program)
        return RemoteFunction(self._student_process, FunctionSetup(program, primers, stand_ins, begin, options.afresh))

    def _primers(self, earlier_exercises: tuple[str, ...], program: list[Statement]) -> list[wire.Call]:
        """Return the calls to make before any test: one call to each earlier exercise's function that sets a global.

        In the student's notebook, a self-check cell has already called the function, so later code may use the global.
        """
        calls = []
        for name in earlier_exercises:
            if any(name in statement.binds and statement.sets_when_called for statement in program):
                first_case = self._case_set.exercises[name].cases[0]
                calls.append(wire.Call(name, tuple(first_case.args.values())))
        return calls


def _fails_differently(attempt: Attempt, remote: RemoteFunction) -> bool:
    """Tell whether `remote` gives another reply on a sample of the cases that the attempt failed.

    The sample has one case for each check and kind of fault. A case that hung or crashed is not waited for again.
    """
    sample = {(check, verdict.fault.kind): verdict for check, verdict in attempt.suite_run.failures if verdict.fault}
    for (check, fault_kind), verdict in sample.items():
        # `run` gives a verdict for each of the check's assertions, and ends with the first that fails.
        if fault_kind != "stopped" and check.run(remote, verdict.case)[-1].reply != verdict.reply:
            return True
    return False


def _is_improvement(before: Attempt, after: Attempt) -> bool:
    """Tell whether to keep the allowance that turned the run `before` into the run `after`.

    The higher rank wins. At equal rank, it depends on the allowance:

    - Stand-ins where there were none are kept, since the later search for an edit that mends the answer may need them.
    - Switching stand-ins that were already there to `own_form` is not kept.
    - Any other allowance is kept if it changed a reply.
    """
    if after.rank != before.rank:
        return after.rank > before.rank
    if not after.options.has_same_stand_ins(before.options):
        stand_ins_are_new = not before.options.with_stand_ins
        return stand_ins_are_new
    old_replies = [verdict.reply for verdict in before.suite_run.verdicts]
    return old_replies != [verdict.reply for verdict in after.suite_run.verdicts]


def _stand_in(suite: Suite, namespace: Namespace) -> StandIn:
    """Return the stand-in for an exercise: a function that turns a student's call into a call of a right answer.

    The author's right answers are called *sound methods*, and the first is used. The student may pass arguments by
    keyword, under the parameter names of their own function. Extra arguments are dropped.
    """
    method = suite.exercise.sound_methods[0]
    node = namespace.definition(suite.name)[-1].node  # the student's `def`, or a later line like `f = cache(f)`
    students_names = [parameter.arg for parameter in node.args.args] if isinstance(node, ast.FunctionDef) else []
    # There is one name for each of the method's parameters: the student's where they have one, and otherwise ours.
    # Their `(A, b)` and our `(X, y, lam)` give `A`, `b` and `lam`.
    names = students_names[: len(method.parameters)] + method.parameters[len(students_names) :]

    def resolve(call: wire.Call) -> tuple[Caller, wire.Call]:
        """Return the sound method, and the student's call with all its arguments by position."""
        by_position = call.args[: len(names)]
        by_keyword = [call.kwargs[name] for name in names[len(call.args) :] if name in call.kwargs]
        return method.caller(), wire.Call(call.function, (*by_position, *by_keyword))

    return resolve
