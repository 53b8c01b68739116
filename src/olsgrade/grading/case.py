"""A test case: one input to an exercise, with what its maker knows about it.

Its arguments are kept packed, which means as the plain data of `sandbox/wire.py` that can be saved, and sent to the
student's process. There, `wire.Array` is an array of numbers, and `wire.Items` a tuple, a list or a dict.
"""

from typing import Any

import msgspec
import numpy as np

from olsgrade.common.files import Stored
from olsgrade.common.messages import Message, Words
from olsgrade.grading.author_errors import UnusableError
from olsgrade.sandbox import wire

# A reader will still work through a case by hand if it stays under both of these.
BY_HAND_CHARACTERS = 160  # of all its numbers, written out
BY_HAND_ENTRIES = 40  # of any one array
SMALL_NUMBER = 100  # a whole number under this is easy to work with


class UnfairError(Exception):
    """The case lies outside what the notebook promises, so it is drawn again."""

    def __init__(self, reason: Message | None = None) -> None:
        self.reason = reason or Message("unfit.refused")
        super().__init__(self.reason)


def require(condition: object) -> None:
    """Throw out the current case unless `condition` is true, so that another is drawn in its place.

    Call it in a check, in an `@exercise.reference` or in a question of the quiz. In a Hypothesis strategy, use
    `.filter` instead. It returns nothing, and throws the case out by raising `UnfairError`, which olsgrade catches.

    >>> def inverse(x):
    ...     require(x != 0)
    ...     return 1 / x
    >>> inverse(4)
    0.25
    >>> inverse(0)
    Traceback (most recent call last):
    olsgrade.grading.case.UnfairError: the reference refuses it, or its result is not finite
    """
    if not condition:
        raise UnfairError


class Case(msgspec.Struct, frozen=True, eq=False):
    """One set of arguments for the student's function. Make one with `Case.of`.

    Attributes:
        args: The packed arguments by name, in the order in which the function takes them.
        facts: Numbers that the maker knows, such as `{"rank": 2}`. The reference can ask for them by name. The
            student's function never gets them.
        traits: Phrases that complete "when ...", such as "X has more columns than rows". Feedback uses them to say on
            which kind of input an answer fails.
        remark: A sentence that goes with the case where feedback shows it.

    Each argument and each fact is also an attribute. An argument comes as a fresh copy every time.

    >>> case = Case.of(X=np.eye(2), lam=0.5)
    >>> case.X.shape, case.lam
    ((2, 2), 0.5)
    >>> Case(case.args, facts={"rank": 2}).rank
    2
    """

    args: dict[str, wire.Value]
    facts: dict[str, int | float] = {}
    traits: tuple[Words, ...] = ()
    remark: Words = ""

    @staticmethod
    def of(**args: object) -> "Case":
        """Return a case with these arguments. Give them by name, in the order in which the function takes them.

        Each can be a number, a string, an array of numbers or of strings, a pandas table, or a tuple, a list or a dict
        of those. Anything else raises `UnusableError`.
        """
        return Case({name: packed(name, value) for name, value in args.items()})

    def __getattr__(self, name: str) -> Any:
        """Return the fact with this name, or else the unpacked argument."""
        if name in self.facts:
            return self.facts[name]
        if name not in self.args:
            raise AttributeError(name)
        return wire.unpack(self.args[name])

    @property
    def degenerate(self) -> bool:
        """Whether some array has an axis of length 1. Different mistakes then look alike, which teaches little."""
        return any(isinstance(value, wire.Array) and 1 in value.shape for value in self.args.values())

    @property
    def has_empty(self) -> bool:
        """Whether every argument that is a container or an array is empty. It is False if there is no such argument."""
        containers = [wire.unpack(value) for value in self.args.values() if isinstance(value, wire.Items | wire.Array)]
        sizes = [container.size if isinstance(container, np.ndarray) else len(container) for container in containers]
        return bool(sizes) and not any(sizes)

    @property
    def by_hand(self) -> bool:
        """Whether the case has so few and such short numbers that a reader can work through it by hand."""
        arrays = self._arrays
        if any(array.size >= BY_HAND_ENTRIES for array in arrays):
            return False
        return sum(len(repr(array.tolist())) for array in arrays) < BY_HAND_CHARACTERS

    @property
    def is_whole(self) -> bool:
        """Whether its arrays hold only small whole numbers."""
        return all(((array % 1 == 0) & (abs(array) < SMALL_NUMBER)).all() for array in self._arrays)

    @property
    def size(self) -> tuple[bool, bool, bool, int]:
        """A key that sorts cases from the best example for feedback to the worst.

        A good case can be done by hand, is not degenerate, and has only small whole numbers, in that order of
        importance. Among equally good cases, the one that holds less data comes first.
        """
        # `leaves` flattens nested containers. A whole array is only one leaf, so its entries are counted separately.
        value_count = sum(len(wire.leaves(value)) for value in self.args.values())
        entry_count = sum(array.size for array in self._arrays)
        # False sorts before True, so each flag is False for a good case.
        return not self.by_hand, self.degenerate, not self.is_whole, value_count + entry_count

    @property
    def _arrays(self) -> list[Any]:
        """The arguments' numbers as NumPy arrays: one for each array, list of numbers, and table column of numbers.

        An argument that is a single number is left out, and so is a container that makes no array, such as a dict.
        """
        candidates = []
        for value in self.args.values():
            if isinstance(value, wire.Items):
                container = wire.unpack(value)
                candidates.append(wire.pack(container))  # `pack` turns a list of numbers into one `wire.Array`
            elif isinstance(value, wire.DataTable):
                candidates += map(wire.pack, value.columns)
            else:
                candidates.append(value)
        return [wire.unpack(value) for value in candidates if isinstance(value, wire.Array)]


class DerivedCase(Case, frozen=True, eq=False, kw_only=True):
    """The arguments of a call that a check worked out from the case `origin`, as in `student.gram(2 * case.X)`.

    Feedback shows these arguments, and not those of `origin`, since it must show the call as it was made.
    """

    origin: Case


def packed(name: str, value: object) -> wire.Value:
    """Return an argument in packed form. Raise `UnusableError`, with its `name`, if any part cannot be packed."""
    packed_value = wire.pack_argument(value)
    for leaf in wire.leaves(packed_value):
        if isinstance(leaf, wire.Other):  # which stands in for a value that could not be packed
            raise UnusableError(
                f"the argument `{name}` holds a {leaf.kind}, which cannot be saved with a case. Use numbers, strings, "
                f"tables or arrays of up to {wire.MAX_ENTRIES:,} numbers, arrays of up to {wire.MAX_ITEMS:,} strings, "
                "or tuples, lists and dicts of those."
            )
    return packed_value


class SuiteCases(msgspec.Struct, frozen=True):
    """The cases that were drawn for one exercise."""

    version: str  # of the exercise's test file and catalogue entry
    cases: list[Case]
    checks: dict[str, list[int]]  # the positions in `cases` of those that each check uses, by the check's name
    redrawn: list[Words]  # the reason for each case that was thrown away because a right answer failed it


class CaseSet(Stored, frozen=True, kw_only=True):
    """All cases of one class for one assignment, by exercise, with the seed that they were drawn from."""

    seed: str
    exercises: dict[str, SuiteCases]
