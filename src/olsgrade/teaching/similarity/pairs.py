"""Pairs of students who share rare phrases. They are found through those phrases, and not by trying every pair."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.storage.model_answers import ModelAnswer
from olsgrade.teaching.similarity import work
from olsgrade.teaching.similarity.phrases import AS_CODE, AS_COMMENTS, AS_PICTURES, AS_PROSE, Phrase, Phrasing
from olsgrade.teaching.similarity.work import SubmissionTexts

SLIGHTEST = 1 / 3  # a likeness of less strength is passed over


@dataclass(frozen=True)
class Evidence:
    name: str
    phrasing: Phrasing
    enough: int  # rare phrases in common, for a pair to be listed on this alone
    overlap: float  # the least share of the shorter text that the two must have in common, rare or not


WRONG_CODE = Evidence("wrong code", AS_CODE, 14, 0.6)
COMMENTS = Evidence("comments", AS_COMMENTS, 8, 0)
PROSE = Evidence("prose", AS_PROSE, 16, 0.4)
PICTURE = Evidence("picture", AS_PICTURES, 1, 0)


@dataclass(frozen=True)
class Likeness:
    kind: Evidence
    question: str
    shared: frozenset[Phrase]  # the rare ones

    @property
    def strength(self) -> float:
        return len(self.shared) / self.kind.enough


@dataclass(frozen=True)
class Pair:
    works: tuple[SubmissionTexts, SubmissionTexts]
    likenesses: list[Likeness]

    @property
    def strength(self) -> float:
        """A phrase counts once, though a helper function or a stray paragraph can stand under several questions."""
        weights = {phrase: 1 / each.kind.enough for each in self.likenesses for phrase in each.shared}
        return round(sum(weights.values()), 6)


def most_holders(size: int) -> int:
    """How many students of a class can have a phrase that still counts as rare."""
    return min(max(size // 8, 3), 8)


def find(
    lesson: Lesson, models: Mapping[str, ModelAnswer], works: list[SubmissionTexts], translations: Iterable[Lesson] = ()
) -> list[Pair]:
    """The strongest first."""
    given = work.given(lesson).union(*map(work.given, translations))
    found: dict[tuple[int, int], list[Likeness]] = defaultdict(list)
    for question, model in models.items():
        for kind in (WRONG_CODE, COMMENTS) if lesson.questions[question].kind.is_code else (PROSE, PICTURE):
            known = given | kind.phrasing.phrases(model.text) | kind.phrasing.phrases(model.catalogue)
            for students, likeness in _likenesses(kind, question, known, works):
                found[students].append(likeness)
    pairs = (Pair((works[first], works[second]), each) for (first, second), each in sorted(found.items()))
    return sorted((pair for pair in pairs if pair.strength >= 1), key=lambda pair: -pair.strength)


def _likenesses(
    kind: Evidence, question: str, known: frozenset[Phrase], works: list[SubmissionTexts]
) -> Iterator[tuple[tuple[int, int], Likeness]]:
    """Right code is no evidence, but it does show which phrases are common."""
    phrases = [kind.phrasing.phrases(each.texts.get(question, "")) for each in works]
    counts, most = Counter(itertools.chain.from_iterable(phrases)), most_holders(len(works))
    rare = {phrase for phrase, count in counts.items() if 2 <= count <= most} - known
    items: dict[Phrase, list[int]] = defaultdict(list)
    for index, each in enumerate(works):
        if kind is not WRONG_CODE or question in each.wrong:
            for phrase in phrases[index] & rare:
                items[phrase].append(index)
    in_common = Counter(pair for group in items.values() for pair in itertools.combinations(group, 2))
    for (first, second), count in in_common.items():
        if count < SLIGHTEST * kind.enough:
            continue
        both = phrases[first] & phrases[second]
        if len(both) >= kind.overlap * min(len(phrases[first]), len(phrases[second])):
            yield (first, second), Likeness(kind, question, both & rare)
