"""Finds pairs of students who share rare phrases. `docs/people.md` describes this under "Work that is alike".

A *phrase* is a run of a few words, or of a few pieces of code. It is *rare* if only a few students have it, and it is
not in the lesson, the model answer or a catalogued method. Pairs are found through those phrases, and not by trying
every pair. *Strength* measures what two students share, on a scale where 1 is just enough for them to be listed.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from olsgrade.grading.findings import Findings
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.storage.model_answers import ModelAnswer
from olsgrade.teaching.similarity.phrases import AS_CODE, AS_COMMENTS, AS_PICTURES, AS_PROSE, Phrase, Phrasing

MAX_CHARACTERS = 20_000  # of one answer, that are compared
MIN_LIKENESS_STRENGTH = 1 / 3  # a likeness of less strength is passed over
STRENGTH_DECIMALS = 6  # so that 14 times 1/14 is not less than 1
# A phrase is rare if at most one student in eight has it. But 3 students are always few, and more than 8 never are.
CLASS_SIZE_PER_HOLDER = 8
ALWAYS_FEW = 3
AT_MOST_FEW = 8


@dataclass(frozen=True)
class SubmissionTexts:
    """What is compared of one submission."""

    submission: str  # its id
    texts: dict[str, str]  # the answer to each question
    wrong: frozenset[str]  # the questions that are attempted and not known to be right. It matters only for code

    @staticmethod
    def from_findings(submission: str, findings: Findings) -> "SubmissionTexts":
        """Return the answers of a graded submission, each cut to `MAX_CHARACTERS`, and which of them are wrong."""
        texts = {result.name: result.text[:MAX_CHARACTERS] for result in findings.results}
        wrong = frozenset(result.name for result in findings.results if result.status not in ("right", "not attempted"))
        return SubmissionTexts(submission, texts, wrong)


@dataclass(frozen=True)
class Evidence:
    """A kind of thing that two students can share, with how much of it is suspicious."""

    name: str
    phrasing: Phrasing  # how a text is cut into phrases
    enough: int  # rare phrases in common, for a pair to be listed on this alone
    min_overlap: float  # the share of the shorter text's phrases that the two must have in common, rare or not


WRONG_CODE = Evidence("wrong code", AS_CODE, enough=14, min_overlap=0.6)
COMMENTS = Evidence("comments", AS_COMMENTS, enough=8, min_overlap=0)
PROSE = Evidence("prose", AS_PROSE, enough=16, min_overlap=0.4)
PICTURE = Evidence("picture", AS_PICTURES, enough=1, min_overlap=0)


@dataclass(frozen=True)
class Likeness:
    """The rare phrases of one kind that two students share in their answers to one question."""

    kind: Evidence
    question: str
    shared: frozenset[Phrase]

    @property
    def strength(self) -> float:
        """The number of shared phrases, as a share of what is enough for this kind of evidence."""
        return len(self.shared) / self.kind.enough


@dataclass(frozen=True)
class Pair:
    """Two submissions, with all that they share."""

    works: tuple[SubmissionTexts, SubmissionTexts]
    likenesses: list[Likeness]

    @property
    def strength(self) -> float:
        """The sum of the shared phrases' weights. A phrase weighs `1 / enough`, by its kind of evidence.

        For example, 7 phrases of wrong code and 4 of comments give 7/14 + 4/8 = 1. A phrase counts only once, even if
        it is in the answers to several questions, as a helper function may be.
        """
        weights = {phrase: 1 / likeness.kind.enough for likeness in self.likenesses for phrase in likeness.shared}
        return round(sum(weights.values()), STRENGTH_DECIMALS)


def phrases_in_lesson(lesson: Lesson) -> frozenset[Phrase]:
    """Return all the phrases that the lesson gives to every student, with each cell read both as code and as prose."""
    phrase_sets = (phrasing.phrases(cell.source) for cell in lesson.cells for phrasing in (AS_CODE, AS_PROSE))
    return frozenset().union(*phrase_sets)


def find(
    lesson: Lesson, models: Mapping[str, ModelAnswer], works: list[SubmissionTexts], translations: Iterable[Lesson] = ()
) -> list[Pair]:
    """Return the pairs of submissions that share enough rare phrases to be listed, the strongest first.

    `models` has the model answer to each question. `translations` are the lesson in its other languages.
    """
    lesson_phrases = phrases_in_lesson(lesson).union(*map(phrases_in_lesson, translations))
    likenesses_by_indices: dict[tuple[int, int], list[Likeness]] = defaultdict(list)
    for question, model in models.items():
        kinds = (WRONG_CODE, COMMENTS) if lesson.questions[question].kind.is_code else (PROSE, PICTURE)
        for kind in kinds:
            # `catalogue` is the source of the exercise's known methods and mistakes, which anyone might hit on.
            innocent = lesson_phrases | kind.phrasing.phrases(model.text) | kind.phrasing.phrases(model.catalogue)
            for indices, likeness in _likenesses(kind, question, innocent, works):
                likenesses_by_indices[indices].append(likeness)
    pairs = [
        Pair((works[first], works[second]), likenesses)
        for (first, second), likenesses in sorted(likenesses_by_indices.items())
    ]
    listed = [pair for pair in pairs if pair.strength >= 1]
    return sorted(listed, key=lambda pair: -pair.strength)


def _likenesses(
    kind: Evidence, question: str, innocent: frozenset[Phrase], works: list[SubmissionTexts]
) -> Iterator[tuple[tuple[int, int], Likeness]]:
    """Yield `((first, second), likeness)` for each pair of works whose answers to this question are alike.

    `first` and `second` are indices into `works`. The two must share enough rare phrases of this kind, and enough of
    their texts as a whole. The `innocent` phrases are those that anyone might have, and are never rare. For
    `WRONG_CODE`, both answers must be wrong, but all answers count in deciding what is rare.
    """
    phrases_by_work = [kind.phrasing.phrases(work.texts.get(question, "")) for work in works]
    rare = _held_by_few(phrases_by_work) - innocent
    holders: dict[Phrase, list[int]] = defaultdict(list)  # for each rare phrase, the indices of the works that have it
    for index, work in enumerate(works):
        is_right_code = kind is WRONG_CODE and question not in work.wrong
        if is_right_code:
            continue
        for phrase in phrases_by_work[index] & rare:
            holders[phrase].append(index)

    # For each pair of indices, the number of rare phrases that both works have.
    rare_in_common = Counter(pair for indices in holders.values() for pair in itertools.combinations(indices, 2))
    for (first, second), count in rare_in_common.items():
        if count < MIN_LIKENESS_STRENGTH * kind.enough:
            continue
        in_both = phrases_by_work[first] & phrases_by_work[second]
        shorter_length = min(len(phrases_by_work[first]), len(phrases_by_work[second]))
        if len(in_both) >= kind.min_overlap * shorter_length:
            yield (first, second), Likeness(kind, question, in_both & rare)


def _held_by_few(phrases_by_work: list[frozenset[Phrase]]) -> set[Phrase]:
    """Return the phrases that more than one student has, but only a few.

    A few is an eighth of the class, kept within 3 to 8: so 3 in a class of 10, 5 in one of 40, and 8 in one of 200.
    """
    share_of_class = len(phrases_by_work) // CLASS_SIZE_PER_HOLDER
    max_holders = min(max(share_of_class, ALWAYS_FEW), AT_MOST_FEW)
    holder_counts = Counter(itertools.chain.from_iterable(phrases_by_work))
    return {phrase for phrase, count in holder_counts.items() if 1 < count <= max_holders}
