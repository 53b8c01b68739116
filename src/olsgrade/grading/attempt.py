"""Tries one copy of an answer, and gives it every fair chance before a failure counts."""

import ast
import functools
from dataclasses import dataclass

from olsgrade.grading import trial
from olsgrade.grading.case_set import SuiteCases
from olsgrade.grading.remote import Host, Remote
from olsgrade.grading.student import Caller
from olsgrade.grading.suite import Suite
from olsgrade.notebook import libraries
from olsgrade.notebook.program import Namespace
from olsgrade.notebook.statements import Statement
from olsgrade.sandbox import wire


@dataclass
class Attempt:
    suite: Suite
    namespace: Namespace
    remote: Remote
    trial: trial.Trial

    @property
    def cell(self) -> int:
        return self.namespace.answers[self.suite.name].cell.number

    @functools.cached_property
    def missing_package(self) -> str:
        """A package that the answer failed for want of, also where it caught the ImportError."""
        replies = [
            each.reply for _, each in self.trial.failures if each.fault and each.fault.kind in ("raised", "type")
        ]
        errors = [reply.raised for reply in replies if reply.raised]
        for error in [*errors, *(cause for each in errors for cause in self.remote.causes(each))]:
            if "ModuleNotFoundError" in error.types:
                return error.message
        needed = (
            self.namespace.reach(self.namespace.definition(self.suite.name), self.remote.stand_ins) if replies else []
        )
        return next((f"No module named '{package}'" for package in map(libraries.absent, needed) if package), "")

    @functools.cached_property
    def barred(self) -> str:
        names = self.suite.exercise.barred
        wanted = (name for name in names if f"'{name}'" in self.missing_package)
        return self.trial.barred or libraries.barred(self.namespace, self.suite.name, names) or next(wanted, "")

    @property
    def score(self) -> float:
        return 0 if self.barred else self.trial.score

    @property
    def listing(self) -> str:
        """The answer's cell, after any helpers from cells that answer nothing themselves."""
        helpers = [s.source for s in self.remote.program if s.cell > 0 and s.cell not in self.namespace.answer_cells]
        return "\n\n".join([*helpers, self.namespace.answers[self.suite.name].cell.source])


def best(host: Host, suite: Suite, cases: SuiteCases, namespace: Namespace, faulty: list[Suite]) -> Attempt:
    """`faulty` are the earlier exercises that are wrong in themselves, or blank."""

    def run(remote: Remote) -> Attempt:
        return Attempt(suite, namespace, remote, trial.run(suite, cases, remote))

    def load(program: list[Statement], stand_ins: dict[str, Caller]) -> Remote:
        return Remote(host, program, suite.exercise.barred, stand_ins)

    shared_process, needed = host.process is not None, namespace.program(suite.name)
    attempt = run(load(needed, {}))
    if attempt.trial.failures and shared_process and attempt.trial.stops < trial.MAX_STOPS:
        host.discard()  # an earlier answer may have left the process in a bad state
        attempt = run(load(needed, {}))
    if not attempt.trial.failures or attempt.barred:
        return attempt

    used = {name for statement in namespace.reach(namespace.definition(suite.name)) for name in statement.reads}
    if stand_ins := {each.name: _stand_in(each, namespace) for each in faulty if each.name in used}:
        attempt = max(run(load(namespace.program(suite.name, stand_ins), stand_ins)), attempt, key=_score)

    for program in namespace.fuller(suite.name, stand_ins):
        if attempt.trial.failures and not attempt.trial.stops and not host.overtaxed:
            remote, failed = load(program, stand_ins), {check: each.case for check, each in attempt.trial.failures}
            if any(not check.run(remote, case)[-1].fault for check, case in failed.items()):
                attempt = max(attempt, run(load(program, stand_ins)), key=_score)
            host.discard()
    return attempt


def _score(attempt: Attempt) -> float:
    return attempt.score


def _stand_in(suite: Suite, namespace: Namespace) -> Caller:
    """The exercise's plainest sound method, taking keywords by the names that the student gave them."""
    method, node = suite.exercise.sound_methods[0].caller(), namespace.definition(suite.name)[-1].node
    names = [parameter.arg for parameter in node.args.args] if isinstance(node, ast.FunctionDef) else []

    def call(request: wire.Call) -> wire.Reply:
        by_name = [request.kwargs[name] for name in names[len(request.args) :] if name in request.kwargs]
        return method(wire.Call(request.function, (*request.args, *by_name)) if names else request)

    return call
