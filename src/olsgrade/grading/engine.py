"""Grades one notebook. Every route to a mark goes through `Engine.grade`."""

import contextlib
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from olsgrade.course import Assignment
from olsgrade.grading import explain, shrink, trial
from olsgrade.grading.remote import Host, Remote
from olsgrade.grading.results import ExerciseResult, Findings, Recording, Status, WrittenResult
from olsgrade.grading.suite import Suite
from olsgrade.notebook import barred, written
from olsgrade.notebook.answers import Answers
from olsgrade.notebook.cells import Cell
from olsgrade.notebook.program import Namespace
from olsgrade.notebook.statements import Code
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import StoppedError

MAX_COPIES = 4


@dataclass
class Attempt:
    """One copy of an answer, and the trial that counts for it."""

    code: Code
    namespace: Namespace
    remote: Remote
    trial: trial.Trial
    barred: str

    @property
    def score(self) -> float:
        return 0 if self.barred else self.trial.score

    @property
    def listing(self) -> str:
        """The answer's cell, after any helpers from cells that answer nothing themselves."""
        answer_cells = {code.cell.number for code in self.namespace.answers.values()}
        helpers = [s.source for s in self.remote.program if s.cell > 0 and s.cell not in answer_cells]
        return "\n\n".join([*helpers, self.code.cell.source])


@dataclass
class Engine:
    assignment: Assignment
    suites: dict[str, Suite]
    recording: Recording
    sandbox: Sandbox

    def grade(self, cells: list[Cell]) -> Findings:
        lesson = self.assignment.lesson
        marking = Marking(self, Answers(lesson, cells))
        with contextlib.closing(marking):
            exercises = [marking.mark(suite) for suite in self.suites.values()]
        texts = [
            WrittenResult(tag, points, written.answer(lesson, cells, tag)) for tag, points in lesson.written.items()
        ]
        return Findings(exercises, texts, marking.notes)


class Marking:
    """Goes through one notebook's exercises in order."""

    def __init__(self, engine: Engine, answers: Answers) -> None:
        self.engine, self.answers = engine, answers
        self.notes = list(answers.notes)
        self.attempts: dict[str, Attempt] = {}
        self._host = Host(engine.sandbox)
        self._faulty: list[str] = []  # earlier exercises that are wrong in themselves, or blank

    def close(self) -> None:
        self._host.discard()

    def mark(self, suite: Suite) -> ExerciseResult:
        try:
            result = self._mark(suite)
        except Exception as error:  # our fault, which must cost the student nothing and stop no one else
            self._host.discard()
            result = ExerciseResult(
                suite.name, suite.points, "not graded", None, attention=f"The grader failed: {error!r}"
            )
        attempt = self.attempts.get(suite.name)
        if not attempt or attempt.trial.failures:
            self._faulty.append(suite.name)
        return result

    def _mark(self, suite: Suite) -> ExerciseResult:
        copies = self.answers.copies[suite.name]
        if not copies:
            return explain.no_function(suite, self.answers.unusable(suite.name))
        own_cell = [code for code in copies if code.cell.tag == suite.name]
        attempts: list[Attempt] = []
        for code in list(dict.fromkeys([copies[-1], *own_cell[::-1], *copies[::-1]]))[:MAX_COPIES]:
            attempts.append(self._attempt(suite, code))
            if attempts[-1].score == suite.points:
                break
        best = self.attempts[suite.name] = max(attempts, key=lambda attempt: attempt.score)
        result = self._result(suite, best)
        if len(copies) > 1:
            places = ", ".join(str(code.cell.number) for code in copies)
            self.notes.append(f"{suite.name} is defined in cells {places}; cell {best.code.cell.number} was graded.")
            if best.code is not copies[-1] and [best.code] != own_cell:
                doubt = f"Its copies earn different marks. The best counts, in cell {best.code.cell.number}."
                result = replace(result, attention=result.attention or doubt)
        return result

    def _attempt(self, suite: Suite, code: Code) -> Attempt:
        chosen = {name: attempt.code for name, attempt in self.attempts.items()} | {suite.name: code}
        namespace = self.answers.namespace(chosen)
        in_source = barred.find(namespace, suite.name, suite.exercise.barred)

        def run(stand_ins: list[str]) -> Attempt:
            callers = {name: self.engine.suites[name].exercise.sound_methods[0].caller() for name in stand_ins}
            remote = Remote(self._host, namespace.program(suite.name, stand_ins), suite.exercise.barred, callers)
            outcome = trial.run(suite, self.engine.recording.exercises[suite.name], remote)
            missing = explain.missing_package(outcome, remote)
            wanted = next((name for name in suite.exercise.barred if f"'{name}'" in missing), "")
            return Attempt(code, namespace, remote, outcome, in_source or outcome.barred or wanted)

        shared_process = self._host.process is not None
        attempt = run([])
        if attempt.trial.failures and shared_process and attempt.trial.stops < trial.MAX_STOPS:
            self._host.discard()  # an earlier answer may have left the process in a bad state
            attempt = run([])
        used = {name for statement in namespace.reach(namespace.definition(suite.name)) for name in statement.reads}
        if attempt.trial.failures and not attempt.barred and (faulty := [n for n in self._faulty if n in used]):
            return max(run(faulty), attempt, key=lambda each: each.score)
        return attempt

    def _result(self, suite: Suite, attempt: Attempt) -> ExerciseResult:
        status: Status = "right" if not attempt.trial.failures else "partly right" if attempt.score else "wrong"
        result = ExerciseResult(suite.name, suite.points, status, attempt.score, attempt.listing)
        if attempt.barred:
            text = f"It calls `{attempt.barred}`, which this exercise bars: the point is to build that step yourself."
            return replace(result, status="barred", mistake="Calls a barred function.", explanation=[text])
        if package := explain.missing_package(attempt.trial, attempt.remote):
            doubt = f"It needs a package that the grading machine lacks ({package}). Install it and grade again."
            return replace(result, status="not graded", score=None, attention=doubt)
        result = replace(result, checks=attempt.trial.checks)
        try:
            with np.errstate(all="ignore"):
                return self._explained(suite, attempt, result)
        except Exception as error:  # the mark is settled, and stands
            self._host.discard()
            self.notes.append(f"The grader could not write the feedback on {suite.name}: {error!r}")
            return result

    def _explained(self, suite: Suite, attempt: Attempt, result: ExerciseResult) -> ExerciseResult:
        result = replace(result, picture=self._picture(attempt))
        if attempt.trial.failures:
            mistake, sentences = explain.failures(suite, attempt.trial, attempt.remote, attempt.namespace)
            example = shrink.smallest_example(suite, attempt.trial, attempt.remote)
            result = replace(result, mistake=mistake, explanation=sentences, example=example)
        if attempt.remote.stand_ins:
            names = " and ".join(f"`{name}`" for name in attempt.remote.stand_ins)
            text = f"It relies on your {names}, where points were lost already. It was marked as if that were right."
            result = replace(result, explanation=[*result.explanation, text])
        return result

    def _picture(self, attempt: Attempt) -> bytes:
        """The plot that was drawn last. Suites therefore end on an everyday case."""
        if not isinstance(attempt.trial.verdicts[-1].reply.value, wire.Drawing):
            return b""
        with contextlib.suppress(StoppedError):
            png = attempt.remote(wire.Photograph()).png
            return png if png.startswith(b"\x89PNG") else b""
        return b""
