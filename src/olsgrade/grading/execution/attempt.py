"""Tries one copy of an answer, and gives it every fair allowance before a failure counts."""

import ast
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from olsgrade.grading.case import CaseSet
from olsgrade.grading.execution import earlier_calls, remote_function
from olsgrade.grading.execution.remote_function import FunctionSetup, RemoteFunction, StudentProcess
from olsgrade.grading.notebook import libraries
from olsgrade.grading.notebook.program import Extent, Namespace
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.student import Caller
from olsgrade.grading.suites import suite_run
from olsgrade.grading.suites.suite import Suite
from olsgrade.grading.variables import Variable
from olsgrade.sandbox import wire


@dataclass(frozen=True)
class RunOptions:
    """How an answer is run. The defaults are the plainest way."""

    extent: Extent = Extent.NEEDED
    older: bool = False  # with the libraries as they were
    mended: tuple[Suite, ...] = ()  # wrong earlier exercises, which give right numbers
    own_form: bool = False  # packed as the student packs them
    afresh: bool = False  # each call is the first since the code was loaded


@dataclass
class Attempt:
    suite: Suite
    namespace: Namespace
    options: RunOptions
    remote: RemoteFunction
    suite_run: suite_run.SuiteRun
    as_pasted: RemoteFunction  # as in a fresh kernel, with the student's own earlier exercises

    @property
    def cell(self) -> int:
        return self.namespace.answers[self.suite.name].cell.number

    @functools.cached_property
    def own_statements(self) -> list[Statement]:
        """The student's statements that the answer needs, the last one first. Other exercises are left out."""
        name = self.suite.name
        reached = self.namespace.reach(self.namespace.definition(name), self.namespace.answers.keys() - {name})
        return [statement for statement in reversed(reached) if statement.cell > 0]

    @property
    def can_keep_state(self) -> bool:
        is_function = not isinstance(self.suite.exercise, Variable)
        has_own_files = bool(self.namespace.modules)
        return is_function and (has_own_files or any(map(earlier_calls.can_keep_state, self.own_statements)))

    @functools.cached_property
    def depends_on_earlier_calls(self) -> bool:
        """It is right on some call, but not after certain others. A plot has a check of its own for that."""
        verdicts = self.suite_run.verdicts
        if self.options.afresh:
            return any(not verdict.fault or verdict.fault.slip for verdict in verdicts)
        if self.suite_run.failures or isinstance(verdicts[0].reply.value, wire.Drawing):
            return False
        return self.can_keep_state and earlier_calls.is_found(self.suite, self.remote, verdicts)

    @property
    def is_wrong(self) -> bool:
        return bool(self.suite_run.failures) or self.depends_on_earlier_calls

    @functools.cached_property
    def errors(self) -> list[wire.Raised]:
        """What the failing calls raised, and what the statements raised that should have made a missing name."""
        raised = [each.reply.raised for _, each in self.suite_run.failures if each.reply.raised]
        return [*raised, *(cause for each in raised for cause in self.remote.causes(each))]

    @functools.cached_property
    def missing_module(self) -> str:
        """A module that the answer failed for want of, also where it caught the ImportError."""
        if not any(each.fault and each.fault.kind in ("raised", "type") for _, each in self.suite_run.failures):
            return ""
        for error in self.errors:
            if error.missing_module:
                return error.missing_module
        needed = self.namespace.reach(self.namespace.definition(self.suite.name), self.remote.setting.stand_ins)
        return next(filter(None, (libraries.absent(self.namespace, each) for each in needed)), "")

    @functools.cached_property
    def barred(self) -> str:
        names = self.suite.exercise.barred
        lacked = self.missing_module if self.missing_module in names else ""
        return self.suite_run.barred or libraries.barred(self.namespace, self.suite.name, names) or lacked

    @property
    def score(self) -> float:
        """The points of the checks that it passes. No check holds if a result depends on earlier calls."""
        return 0 if self.barred or self.depends_on_earlier_calls else self.suite_run.score

    @property
    def rank(self) -> tuple[float, int, int, int]:
        """Of two runs that earn the same, the one that gets further says more about the answer itself."""
        failures = [verdict for _, verdict in self.suite_run.failures]
        crashes = sum(bool(verdict.reply.raised) for verdict in failures)
        misshapen = sum(verdict.fault.kind in ("shape", "type") for verdict in failures if verdict.fault)
        return 0 if self.barred else self.suite_run.score, -len(failures), -crashes, -misshapen

    @functools.cached_property
    def listing(self) -> str:
        """The answer's cell, after any own files and any helpers from cells that answer nothing themselves."""
        program, answer_cells = self.remote.setting.program, self.namespace.answer_cells
        files = [f"# {code.cell.tag}.py\n{code.cell.source}" for code in libraries.own_files(self.namespace, program)]
        helpers = [each.source for each in program if each.cell > 0 and each.cell not in answer_cells]
        return "\n\n".join([*files, *helpers, self.namespace.answers[self.suite.name].cell.source])


def run_with_retries(
    student_process: StudentProcess, suite: Suite, case_set: CaseSet, namespace: Namespace, faulty: list[Suite]
) -> Attempt:
    """Each allowance that changes what a failing answer does, and not for the worse, is kept.

    `faulty` are the earlier exercises that are wrong in themselves, or blank.
    """
    cases = case_set.exercises[suite.name]
    needed = namespace.reach(namespace.definition(suite.name))
    functions = (each for each in faulty if not each.exercise.is_model and not isinstance(each.exercise, Variable))
    used = tuple(each for each in functions if any(each.name in statement.reads for statement in needed))

    def remote(options: RunOptions) -> RemoteFunction:
        return RemoteFunction(student_process, _setting(suite, case_set, namespace, options))

    def run(options: RunOptions) -> Attempt:
        function = remote(options)
        caller = remote_function.in_advance(function, suite_run.cases_in_order(suite, cases))
        as_pasted = remote(replace(options, mended=(), own_form=False, afresh=True))
        return Attempt(suite, namespace, options, function, suite_run.run(suite, cases, caller), as_pasted)

    is_process_shared = student_process.process is not None
    attempt = run(RunOptions(mended=used) if student_process.hung & {each.name for each in used} else RunOptions())
    tried = set() if is_process_shared else {_setting(suite, case_set, namespace, attempt.options).key}
    while attempt.suite_run.failures and not attempt.barred:
        for options in _allowances(attempt, used, student_process):
            other = remote(options)
            if other.setting.key in tried:
                continue
            tried.add(other.setting.key)
            student_process.discard()
            is_mending = (options.mended, options.own_form) != (attempt.options.mended, attempt.options.own_form)
            if is_mending or _behaves_otherwise(attempt, other):
                student_process.discard()
                if _is_progress(attempt, again := run(options)):
                    attempt = again
                    break
        else:
            break
    if used and not attempt.options.mended and attempt.depends_on_earlier_calls:  # perhaps through an earlier exercise
        again = run(replace(attempt.options, mended=used, afresh=False))
        attempt = attempt if again.is_wrong else again
    if attempt.suite_run.stops:
        student_process.hung.add(suite.name)
    return attempt


def _allowances(attempt: Attempt, used: tuple[Suite, ...], student_process: StudentProcess) -> Iterator[RunOptions]:
    """Yield options that go further than the attempt's in one respect. The first only has a process to itself."""
    options = attempt.options
    yield options
    if used:
        yield replace(options, mended=used)
    if used and not student_process.hung & {each.name for each in used}:
        yield replace(options, mended=used, own_form=True)
    if attempt.can_keep_state and not student_process.overtaxed:
        yield replace(options, afresh=True)
    yield replace(options, older=True)
    for extent in Extent:
        if extent > options.extent and not student_process.overtaxed:
            yield replace(options, extent=extent)


def _behaves_otherwise(attempt: Attempt, other: RemoteFunction) -> bool:
    """A quick look, at one case for each check and kind of fault. A hang is not waited for again."""
    failed = {(check, each.fault.kind): each for check, each in attempt.suite_run.failures if each.fault}
    samples = ((check, each) for (check, kind), each in failed.items() if kind != "stopped")
    return any(check.run(other, each.case)[-1].reply != each.reply for check, each in samples)


def _is_progress(before: Attempt, after: Attempt) -> bool:
    """Tell whether an allowance is kept.

    Right earlier exercises are kept unless they do harm, since a repair may need them. Their own form must help.
    """
    if after.rank != before.rank:
        return after.rank > before.rank
    if (after.options.mended, after.options.own_form) != (before.options.mended, before.options.own_form):
        return not before.options.mended
    old, new = ([verdict.reply for verdict in attempt.suite_run.verdicts] for attempt in (before, after))
    return old != new


def _setting(suite: Suite, case_set: CaseSet, namespace: Namespace, options: RunOptions) -> FunctionSetup:
    stand_ins = {each.name: _stand_in(each, namespace) for each in options.mended}
    program = namespace.program(suite.name, () if options.own_form else stand_ins, options.extent)
    earlier = namespace.before(suite.name)
    # An earlier answer may set a global when its self-check calls it.
    setters = [name for name in earlier if any(name in each.binds and each.sets_when_called for each in program)]
    primers = [wire.Call(name, tuple(case_set.exercises[name].cases[0].args.values())) for name in setters]
    functions = tuple(name for name in suite.exercise.barred if not libraries.is_package(name))
    bars = wire.Bars(functions, suite.exercise.barred_in_libraries, earlier)
    modules = {name: wire.Run(code.cell.number, 1, code.cell.source) for name, code in namespace.modules.items()}
    begin = wire.Begin(tuple(stand_ins), options.own_form, bars, modules, options.older)
    return FunctionSetup(program, primers, stand_ins, begin, options.afresh)


def _stand_in(suite: Suite, namespace: Namespace) -> Callable[[wire.Call], tuple[Caller, wire.Call]]:
    """The exercise's plainest sound method. It takes the student's names for its arguments, and no extra ones."""
    method, node = suite.exercise.sound_methods[0], namespace.definition(suite.name)[-1].node
    own = [parameter.arg for parameter in node.args.args] if isinstance(node, ast.FunctionDef) else []
    names = [*own, *method.parameters[len(own) :]][: len(method.parameters)]

    def resolve(request: wire.Call) -> tuple[Caller, wire.Call]:
        by_name = [request.kwargs[name] for name in names[len(request.args) :] if name in request.kwargs]
        return method.caller(), wire.Call(request.function, (*request.args[: len(names)], *by_name))

    return resolve
