"""Looks for a *repair*: one small edit that makes the student's own code right on all test cases.

docs/grading.md describes this under "The search for a small edit". Every edit is tried, the likeliest kinds first, so
the outcome depends on the code alone. The clock only ends a search that would hold up the class, and the answer is then
flagged.

A *verdict* is the outcome of one call on one case, and its `fault` is None if the result was right. A *fault of form*
is in how a result is given and not in its numbers, such as a spare axis. A `Leniency` corrects those before a result is
judged, so that an edit only has to mend the computation.
"""

import functools
import heapq
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from olsgrade.common.messages import Message
from olsgrade.grading.diagnosis import candidate_stuffing, result_form
from olsgrade.grading.diagnosis.edit_runner import EditedCode, EditRunner
from olsgrade.grading.diagnosis.edits import all_edits
from olsgrade.grading.diagnosis.edits.all_edits import Edit, EditKind
from olsgrade.grading.diagnosis.result_form import Leniency
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.student import Verdict
from olsgrade.sandbox import wire

MAX_SECONDS = 40
BATCH_SIZE = 24  # edits that go to the sandbox together
FAILING_PROBES = 6
PASSING_PROBES = 3


class OutOfTimeError(Exception):
    """The search took more than `MAX_SECONDS`."""


@dataclass(frozen=True)
class Repair:
    """An edit to one of the student's top-level statements, which is usually a `def`."""

    statement: Statement
    edit: Edit
    form_faults_left: set[Message] = field(default_factory=set)  # filled in when the edit is tried on all cases

    @property
    def edited_code(self) -> EditedCode:
        return EditedCode(self.statement, self.edit.source)

    @property
    def line_in_cell(self) -> int:
        """The number of the edited line in its notebook cell, counted from 1."""
        return self.statement.line + self.edit.line - 1


def find(attempt: Attempt, leniency: Leniency, verdicts: list[Verdict], kinds: list[EditKind]) -> Repair | None:
    """Return the first edit of these kinds that makes the answer right, or None if there is none.

    `verdicts` are those of the unedited answer, after `leniency` has corrected their faults of form. At least one must
    still have a fault. Raise OutOfTimeError if the search takes too long.
    """
    try:
        return _RepairSearch(attempt, leniency, verdicts).first_repair(kinds)
    finally:
        attempt.remote_function.student_process.unload_code()  # so that the next call loads the student's unedited code


class _RepairSearch:
    """The search for a repair of one answer.

    Most edits are wrong, so each goes through three stages that cost more and more. It is tried on the *sample*, which
    is one case that the answer fails. Then it is tried on the *probes*, which are a few failing and passing cases. Only
    then is it tried on all cases.
    """

    def __init__(self, attempt: Attempt, leniency: Leniency, verdicts: list[Verdict]) -> None:
        self._runner = EditRunner(attempt)
        self._leniency = leniency
        self._statements = attempt.own_statements
        self._deadline = time.monotonic() + MAX_SECONDS
        failing = [verdict for verdict in verdicts if verdict.fault]
        passing = [verdict for verdict in verdicts if not verdict.fault]
        self._probes = _evenly_spread(failing, FAILING_PROBES) + _evenly_spread(passing, PASSING_PROBES)
        # The sample should be quick to run, yet not trivial, so we take it from a quarter of the way up in size.
        # `size[-1]` counts the values in a case's input. A `degenerate` case has a single row or column and sorts last.
        by_size = sorted(failing, key=lambda verdict: (verdict.case.degenerate, verdict.case.size[-1]))
        self._sample = by_size[len(by_size) // 4]

    def first_repair(self, kinds: list[EditKind]) -> Repair | None:
        """Return the first edit of these kinds that passes all three stages.

        Return None if no edit passes. Also return None if the student wrote several guesses, and the edit only switches
        to the right guess, as from `return guesses[0]` to `return guesses[1]`.
        """
        if not self._statements or not self._fails_again_unedited():
            return None
        for repair in self._edits_that_mend_the_sample(kinds):
            replies = self._replies_to_probes(repair.statement, repair.edit.source)
            if self._are_all_right(self._probes, replies) and self._passes_all_cases(repair):
                run_probes = functools.partial(self._replies_to_probes, repair.statement)
                if candidate_stuffing.only_picks_a_candidate(repair.statement.source, repair.edit.source, run_probes):
                    return None
                return repair
        return None

    def _fails_again_unedited(self) -> bool:
        """Tell whether the unedited code fails the sample again, when it is run as the edits will be.

        If the code now passes, or gives no reply in time, then trying edits would prove nothing.

        The probes are run too, to see whether the student's own loops need many laps. The runner starts out *hurried*:
        it cuts a loop off after few laps, since many edits make a loop endless. If even the unedited code is cut off,
        on a case that it finished in grading, we switch hurrying off.
        """
        statement = self._statements[0]  # any will do, since it is replaced by itself
        # A `stopped` probe hit a limit in grading, such as the time limit. We skip it, as it would hit the limit again.
        probes = [self._sample] + [probe for probe in self._probes if not probe.stopped]
        (replies,) = self._runner.replies([EditedCode(statement, statement.source)], probes)
        for probe, reply in zip(probes, replies, strict=False):
            is_cut_off_now = reply.raised and reply.raised.is_endless_loop
            if is_cut_off_now and not probe.stopped:
                self._runner.is_hurried = False
        return bool(replies) and not self._are_all_right([self._sample], replies[:1])  # the sample's reply is first

    def _edits_that_mend_the_sample(self, kinds: list[EditKind]) -> Iterator[Repair]:
        """Yield, in order, each edit with which the answer is right on the sample. The edits are run in batches."""
        candidates = self._edits_in_order(kinds)
        while batch := list(itertools.islice(candidates, BATCH_SIZE)):
            self._raise_if_out_of_time()
            replies_by_edit = self._runner.replies([repair.edited_code for repair in batch], [self._sample])
            for repair, replies in zip(batch, replies_by_edit, strict=True):
                if self._are_all_right([self._sample], replies):
                    self._raise_if_out_of_time()
                    yield repair

    def _edits_in_order(self, kinds: list[EditKind]) -> Iterator[Repair]:
        """Yield the edits to all the student's statements, kind by kind, in the order in which they are tried.

        1. The likely kinds come first, on every line.
        2. If the sample raised an error, the other kinds are tried next, on the line of that error.
        3. All remaining edits come last. They are skipped if the task is a plot, which is slow to draw.
        """
        edits_by_statement = [
            map(functools.partial(Repair, statement), all_edits.edits(statement.source, kinds))
            for statement in self._statements
        ]
        error = self._sample.reply.raised
        is_plot = result_form.is_plot(self._sample.expected)
        postponed = []
        # An edit's `rank` is the position of its kind in the list of all kinds, which starts with the likely ones.
        for repair in heapq.merge(*edits_by_statement, key=lambda repair: repair.edit.rank):
            is_likely_kind = repair.edit.rank < len(all_edits.LIKELY_KINDS)
            is_at_the_error = error and (error.cell, error.line) == (repair.statement.cell_number, repair.line_in_cell)
            if is_likely_kind or is_at_the_error:  # groups 1 and 2
                yield repair
            elif is_plot:
                continue
            elif error:  # Group 3 has to wait, since more of group 2 may follow.
                postponed.append(repair)
            else:  # Without an error there is no group 2, so group 3 need not wait.
                yield repair
        yield from postponed

    def _passes_all_cases(self, repair: Repair) -> bool:
        """Tell whether the edited code is right on every case, and note in `repair` the faults of form that it has.

        The first case that it fails becomes a probe, so that similar edits are ruled out more cheaply.
        """
        for verdict in self._runner.verdicts(repair.edited_code):
            mended, form_faults = self._leniency.mend(verdict)
            repair.form_faults_left.update(form_faults)
            if mended.fault or mended.reply.barred:  # `barred` names any forbidden function that it called
                self._probes.append(mended)
                return False
        return True

    def _replies_to_probes(self, statement: Statement, source: str) -> list[wire.Reply]:
        """Return what the answer gives on each probe, with `source` in place of this statement."""
        (replies,) = self._runner.replies([EditedCode(statement, source)], self._probes)
        return replies

    def _are_all_right(self, probes: list[Verdict], replies: list[wire.Reply]) -> bool:
        """Tell whether each reply is right for its probe, apart from its form, and used no barred function.

        Code that did not run has no replies at all, and is not right.
        """
        for probe, reply in zip(probes, replies, strict=False):
            if reply.barred or not self._leniency.is_right(reply, probe.expected):
                return False
        return bool(replies)

    def _raise_if_out_of_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError


def _evenly_spread(verdicts: list[Verdict], max_count: int) -> list[Verdict]:
    """Return at most `max_count` of the verdicts, taken at equal steps through the list."""
    step = len(verdicts) // max_count + 1
    return verdicts[::step]
