"""Pairs of students who share rare phrases. They are found through those phrases, and not by trying every pair."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from olsgrade.grading.findings import Findings
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.storage.model_answers import ModelAnswer
from olsgrade.teaching.similarity.phrases import AS_CODE, AS_COMMENTS, AS_PICTURES, AS_PROSE, Phrase, Phrasing

LONGEST = 20_000  # characters of one answer that are compared


@dataclass(frozen=True)
class SubmissionTexts:
    submission: str
    texts: dict[str, str]  # by question
    wrong: frozenset[str]  # the exercises that are attempted and not right

    @staticmethod
    def from_findings(submission: str, findings: Findings) -> "SubmissionTexts":
        wrong = (each.name for each in findings.results if each.status not in ("right", "not attempted"))
        return SubmissionTexts(
            submission, {each.name: each.text[:LONGEST] for each in findings.results}, frozenset(wrong)
        )


def given_phrases(lesson: Lesson) -> frozenset[Phrase]:
    """All the lesson's phrases, in its text and in its code."""
    phrasings = (phrasing.phrases(cell.source) for cell in lesson.cells for phrasing in (AS_CODE, AS_PROSE))
    return frozenset().union(*phrasings)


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
    given = given_phrases(lesson).union(*map(given_phrases, translations))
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
