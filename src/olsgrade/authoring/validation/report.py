"""What `validate` found in one assignment, and how it is printed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from olsgrade.authoring.validation.mutants import Mutation

MAX_SHOWN = 10  # mutants


@dataclass
class Tally:
    name: str
    points: float
    cases: int
    sound: int
    sound_passed: int
    mistakes: int
    caught: int
    self_checked: int
    named: int  # by the self-check, in the grader's words


@dataclass
class Report:
    assignment: str
    rows: list[Tally] = field(default_factory=list)
    mutants: dict[str, Mutation] = field(default_factory=dict)  # by exercise
    remarks: list[str] = field(default_factory=list)  # what the author should know
    notes: list[str] = field(default_factory=list)  # what is not proved
    problems: list[str] = field(default_factory=list)  # what is wrong

    @property
    def self_checked(self) -> float | None:
        """The share of the mistakes that the self-checks catch. None if there are no mistakes."""
        mistakes = sum(row.mistakes for row in self.rows)
        return sum(row.self_checked for row in self.rows) / mistakes if mistakes else None

    def lines(self, every_mutant: bool = False) -> Iterator[str]:
        yield from self.remarks
        if self.rows:
            yield f"{self.assignment:20} points  cases  sound pass  mistakes lose  self-check catches  names"
        for r in self.rows:
            shares = (f"{r.sound_passed}/{r.sound}", f"{r.caught}/{r.mistakes}", f"{r.self_checked}/{r.mistakes}")
            yield f"  {r.name:18} {r.points:6g} {r.cases:6} {shares[0]:>11} {shares[1]:>14} {shares[2]:>19} {r.named:6}"
        if self.self_checked is not None:
            named = sum(row.named for row in self.rows) / sum(row.mistakes for row in self.rows)
            yield f"  The self-checks catch {self.self_checked:.0%} of the mistakes, and name {named:.0%}."
        for name, outcome in self.mutants.items():
            yield from _mutant_lines(name, outcome, every_mutant)
        yield from (f"NOTE {self.assignment}: {note}" for note in self.notes)
        yield from (f"PROBLEM {self.assignment}: {problem}" for problem in self.problems)


def _mutant_lines(name: str, outcome: Mutation, everything: bool) -> Iterator[str]:
    differing = outcome.survivors
    yield f"  {name}: {outcome.tried} mutants tried. Those that differ and still earn full marks: {len(differing)}."
    shown = differing if everything else differing[:MAX_SHOWN]
    yield from (f"    {each}" for each in shown)
    if len(differing) > len(shown):
        yield f"    and {len(differing) - len(shown)} more, which --mutants shows"
