"""Looks for one small edit that makes the student's own code right.

Every edit is tried, the likeliest kinds first, so the outcome depends on the code alone. The clock only ends a search
that would hold up the class, and the answer is then flagged.
"""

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
BATCH = 24
FAILING_PROBES, PASSING_PROBES = 6, 3


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class Repair:
    statement: Statement
    edit: Edit
    forms: set[Message] = field(default_factory=set)  # the faults of form that are left after it

    @property
    def version(self) -> EditedCode:
        return EditedCode(self.statement, self.edit.source)


def find(attempt: Attempt, leniency: Leniency, verdicts: list[Verdict], kinds: list[EditKind]) -> Repair | None:
    """Return the first edit of these kinds that mends the answer. `leniency` has put the verdicts' form right."""
    try:
        return _Finder(attempt, leniency, verdicts, kinds).find()
    finally:
        attempt.remote.student_process.vacate()


class _Finder:
    """An edit is tried on the sample, then on a few probes, and only then on all cases."""

    def __init__(self, attempt: Attempt, leniency: Leniency, verdicts: list[Verdict], kinds: list[EditKind]) -> None:
        self._search, self._leniency, self._kinds = EditRunner(attempt), leniency, kinds
        failing = [each for each in verdicts if each.fault]
        by_size = sorted(failing, key=lambda each: (each.case.degenerate, each.case.size[-1]))
        self._sample = by_size[len(by_size) // 4]  # quick to run, yet seldom a special case
        passing = [each for each in verdicts if not each.fault]
        self._probes = [*_spread(failing, FAILING_PROBES), *_spread(passing, PASSING_PROBES)]
        self._deadline = time.monotonic() + MAX_SECONDS
        self._own = attempt.own_statements

    def find(self) -> Repair | None:
        if not self._own or not self._fails_again():
            return None
        for repair in self._mending_the_sample():
            (replies,) = self._search.replies([repair.version], self._probes)
            if not self._are_right(self._probes, replies):
                continue
            for verdict in self._search.verdicts(repair.version):
                mended, forms = self._leniency.mend(verdict)
                repair.forms.update(forms)
                if mended.fault or mended.reply.barred:
                    self._probes.append(mended)
                    break
            else:
                return None if self._is_choice(repair) else repair
        return None

    def _fails_again(self) -> bool:
        """Unedited, and at little cost. An edit shows nothing where the fault comes and goes, or takes seconds."""
        unedited = EditedCode(self._own[0], self._own[0].source)
        probes = [self._sample, *(each for each in self._probes if not each.stopped)]
        (replies,) = self._search.replies([unedited], probes)
        pairs = zip(probes, replies, strict=False)
        if any(reply.raised and reply.raised.is_endless_loop and not probe.stopped for probe, reply in pairs):
            self._search.is_hurried = False
        return bool(replies) and not self._are_right(probes[:1], replies)

    def _mending_the_sample(self) -> Iterator[Repair]:
        candidates = self._candidates()
        while batch := list(itertools.islice(candidates, BATCH)):
            self._check_the_clock()
            replies = self._search.replies([each.version for each in batch], [self._sample])
            for repair, reply in zip(batch, replies, strict=True):
                if self._are_right([self._sample], reply):
                    self._check_the_clock()
                    yield repair

    def _candidates(self) -> Iterator[Repair]:
        """Yield the likely kinds, then the line that raises, then the rest. A plot is slow, and gets no rest."""
        streams = [map(Repair, itertools.repeat(own), all_edits.edits(own.source, self._kinds)) for own in self._own]
        raised, later = self._sample.reply.raised, []
        is_plot = result_form.is_plot(self._sample.expected)
        for repair in heapq.merge(*streams, key=lambda repair: repair.edit.rank):
            place = repair.statement.cell, repair.statement.line + repair.edit.line - 1
            is_suspect = place == (raised.cell, raised.line) if raised else not is_plot
            if is_suspect or repair.edit.rank < len(all_edits.LIKELY):
                yield repair
            elif not is_plot:
                later.append(repair)
        yield from later

    def _are_right(self, probes: list[Verdict], replies: list[wire.Reply]) -> bool:
        pairs = zip(probes, replies, strict=False)
        return bool(replies) and all(
            not reply.barred and self._leniency.is_right(reply, probe.expected) for probe, reply in pairs
        )

    def _is_choice(self, repair: Repair) -> bool:
        statement = repair.statement
        return candidate_stuffing.is_choice(
            statement.source,
            repair.edit.source,
            lambda source: self._search.replies([EditedCode(statement, source)], self._probes)[0],
        )

    def _check_the_clock(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError


def _spread(verdicts: list[Verdict], count: int) -> list[Verdict]:
    return verdicts[:: len(verdicts) // count + 1]
