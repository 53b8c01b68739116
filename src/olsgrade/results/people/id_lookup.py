"""The one rule for who is who. Filing, the roster, teams, export, the term and every command look people up here.

Two things are one person's if they share an id of the same kind, where a plain id may be of any kind. A name counts
only where there is no id to go by. A look-up gives all who fit, and its caller flags more than one.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Generic, NamedTuple, TypeVar

from olsgrade.results.decisions.on_roster import NUMBER, PARTICIPANT, PLAIN, TEAM, USER
from olsgrade.results.people import ids, names

T = TypeVar("T", bound=Hashable)
Ids = Mapping[str, str]  # by kind


class _Card(NamedTuple):
    place: int  # of its holder
    kind: str
    value: str


class IdLookup(Generic[T]):
    def __init__(self) -> None:
        self.items: list[T] = []
        self._numbers: dict[int, str] = {}
        self._by_id: dict[str, list[_Card]] = defaultdict(list)
        self._by_name: dict[tuple[str, ...], list[int]] = defaultdict(list)

    def add(self, holder: T, known: Ids, name: str = "") -> None:
        """The same holder may be added again, with more ids."""
        place = len(self.items)
        self.items.append(holder)
        for kind, value in known.items():
            for spelling in _spellings(kind, value):
                self._by_id[spelling].append(_Card(place, kind, value))
        if NUMBER in known:
            self._numbers[place] = _loosely(known[NUMBER])
        if words := names.words(name):
            self._by_name[words].append(place)

    def with_ids(self, wanted: Ids) -> list[T]:
        places = (card.place for kind, value in wanted.items() for card in self._cards(kind, value, wanted))
        return self._at(list(places))

    def with_name(self, name: str) -> list[T]:
        """In either order, and whatever the case, the accents and the punctuation."""
        return self._at(self._by_name.get(names.words(name), []))

    def _cards(self, kind: str, value: str, wanted: Ids) -> list[_Card]:
        """An id that is spelt exactly so goes before one that differs in case, or in zeros at its start."""
        alike = self._by_id.get(_spellings(kind, value)[0], [])
        fitting = [card for card in alike if PLAIN in (kind, card.kind) or kind == card.kind]
        fitting = [card for card in fitting if not self._is_anothers(card, wanted)]
        return [card for card in fitting if card.value == value] or fitting

    def _is_anothers(self, card: _Card, wanted: Ids) -> bool:
        """An address or a username may pass to someone else. A student's number does not, nor the LMS's own id."""
        number = self._numbers.get(card.place)
        return (
            card.kind not in (USER, PARTICIPANT) and NUMBER in wanted and number not in (None, _loosely(wanted[NUMBER]))
        )

    def _at(self, places: list[int]) -> list[T]:
        return list(dict.fromkeys(self.items[place] for place in places))


def _spellings(kind: str, value: str) -> list[str]:
    """An LMS squeezes a team's name in its files. Team 1 also goes by `team 1`, which tells it from student 1."""
    if kind == TEAM:
        return [names.squeezed(value) or value, _loosely(value), f"team{names.squeezed(value)}"]
    return [_loosely(value)]


def _loosely(value: str) -> str:
    """A spreadsheet drops the zeros at the start of a number."""
    return (value.lstrip("0") or "0") if value.isdecimal() else ids.folded(value)
