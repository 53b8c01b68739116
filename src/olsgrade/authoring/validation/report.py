"""What `olsgrade validate` found in one assignment, and how that is printed.

An exercise's author lists right answers, called *sound methods*, and known *mistakes*. They are tried on its hidden
tests, and on its *self-check*, which has the examples that students run. A *mutant* is a slightly edited solution.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from olsgrade.authoring.validation.mutants import Mutation

MAX_MUTANTS_SHOWN = 10


@dataclass
class Tally:
    """How one exercise's sound methods and mistakes fared. It is one row of the report's table."""

    name: str
    points: float
    cases: int  # the number of test cases under one seed
    sound: int
    sound_passed: int  # both the hidden tests and the self-check
    mistakes: int
    losing_points: int  # the mistakes that fail the hidden tests under every seed
    caught: int  # the mistakes that fail the self-check
    named: int  # the mistakes that the self-check names, in the grader's words

    def line(self) -> str:
        """Return this row of the table, in the columns of its heading."""
        sound = f"{self.sound_passed}/{self.sound}"
        losing = f"{self.losing_points}/{self.mistakes}"
        caught = f"{self.caught}/{self.mistakes}"
        return f"  {self.name:18} {self.points:6g} {self.cases:6} {sound:>11} {losing:>14} {caught:>19} {self.named:6}"


@dataclass
class Report:
    """All that was found in one assignment. Only `problems` make the command fail."""

    assignment: str
    rows: list[Tally] = field(default_factory=list)
    mutants: dict[str, Mutation] = field(default_factory=dict)  # by exercise
    remarks: list[str] = field(default_factory=list)  # what the author should know
    notes: list[str] = field(default_factory=list)  # what is not proved
    problems: list[str] = field(default_factory=list)  # what is wrong

    @property
    def mistakes(self) -> int:
        """The number of known mistakes in all the exercises."""
        return sum(row.mistakes for row in self.rows)

    @property
    def share_caught(self) -> float:
        """The share of the mistakes that the self-checks catch. It is 1 if there are no mistakes."""
        return sum(row.caught for row in self.rows) / self.mistakes if self.mistakes else 1

    def lines(self, every_mutant: bool = False) -> Iterator[str]:
        """Yield the lines to print. Without `every_mutant`, a long list of mutants is cut short."""
        yield from self.remarks
        if self.rows:
            yield f"{self.assignment:20} points  cases  sound pass  mistakes lose  self-check catches  names"
        yield from (row.line() for row in self.rows)
        if self.mistakes:
            share_named = sum(row.named for row in self.rows) / self.mistakes
            yield f"  The self-checks catch {self.share_caught:.0%} of the mistakes, and name {share_named:.0%}."
        for exercise, mutation in self.mutants.items():
            yield from _mutant_lines(exercise, mutation, every_mutant)
        yield from (f"NOTE {self.assignment}: {note}" for note in self.notes)
        yield from (f"PROBLEM {self.assignment}: {problem}" for problem in self.problems)


def _mutant_lines(exercise: str, mutation: Mutation, every_mutant: bool) -> Iterator[str]:
    """Yield how many of an exercise's mutants were tried, and then those that earned full marks."""
    count = len(mutation.survivors)
    yield f"  {exercise}: {mutation.tried} mutants tried. Those that differ and still earn full marks: {count}."
    shown = mutation.survivors if every_mutant else mutation.survivors[:MAX_MUTANTS_SHOWN]
    yield from (f"    {change}" for change in shown)
    if count > len(shown):
        yield f"    and {count - len(shown)} more, which --mutants shows"
