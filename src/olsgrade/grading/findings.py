"""What the engine found in one notebook: a result for each question, in the class of that question's kind."""

from collections.abc import Callable, Collection, Iterable
from typing import Literal, Self

import msgspec
from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.common.messages import ENGLISH, Message, Words, brief, message
from olsgrade.common.rounding import rounded
from olsgrade.grading.notebook.questions import EXERCISE, WRITTEN, Question

Status = Literal["right", "partly right", "wrong", "not attempted", "barred", "not graded", "awaits marking"]
VERDICTS = {
    "right": "status.right",
    "partly right": "status.partly-right",
    "wrong": "status.wrong",
    "not attempted": "status.not-attempted",
    "barred": "status.barred",
    "not graded": "status.not-graded",
    "awaits marking": "status.awaits-marking",
}
Rewriter = Callable[[str, Collection[str]], str]  # of a text, sparing these addresses in it


class Mistake(msgspec.Struct, frozen=True):
    """Everyone who made it has the same key, whatever the words. That of a catalogued mistake is its name."""

    key: str
    parts: tuple[Words, ...]

    @staticmethod
    def from_message(part: Message) -> "Mistake":
        details = (value for value in part.fields.values() if isinstance(value, str))
        return Mistake(":".join([part.key, *details]), (part,))

    @staticmethod
    def catalogued(key: str, words: str) -> "Mistake":
        """An author's words are one sentence that names the mistake, and then a nudge."""
        name, stop, nudge = words.partition(". ")
        return Mistake(key, (message("mistake.catalogued", name=name + stop.strip(), nudge=nudge),))

    @staticmethod
    def joined(mistakes: Iterable["Mistake"]) -> "Mistake":
        several = list(mistakes)
        return Mistake("+".join(each.key for each in several), tuple(part for each in several for part in each.parts))

    @property
    def title(self) -> str:
        return " ".join(map(brief, self.parts))


class CheckResult(msgspec.Struct, frozen=True):
    name: str
    title: str
    points: float
    passed: bool


class Example(msgspec.Struct, frozen=True):
    call: str
    got: Words
    expected: Words
    remark: Words


class Result(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="kind"):
    """All that marks, tables and the search for copies need to know of an answer."""

    name: str
    max_score: float
    status: Status
    score: float | None  # None is "a person must mark this", which is not 0
    text: str = ""  # the answer
    mistake: Mistake | None = None
    explanation: list[Words] = []
    flag: Flag | None = msgspec.field(default=None, name="doubt")
    is_unexplained: bool = False  # it is a real attempt, and no ground for a share was found

    @property
    def verdict(self) -> Message:
        return Message(VERDICTS[self.status])

    @property
    def is_read(self) -> bool:
        return bool(self.text) or self.score is not None

    @property
    def digest(self) -> str:
        """Tells whether a resubmission changed the answer. It is empty if the answer could not be read."""
        return files.digest(self._content())[:16] if self.is_read else ""

    def with_share(self, share: float, reason: Message) -> Self:
        return replace(self, score=points_for(share, self.max_score))

    def rewritten(self, rewrite: Rewriter) -> Self:
        return replace(self, text=rewrite(self.text, ()))

    def _content(self) -> object:
        return self.text


class ExerciseResult(Result, frozen=True, tag=EXERCISE.name):
    checks: list[CheckResult] = []
    example: Example | None = None
    picture: bytes = b""
    floor: float = 0  # the points of the checks that passed
    share: float | None = None  # of the points, that a wrong answer keeps for its diagnosis
    reason: Words = ""  # for that share
    highlight: tuple[int, int] | None = None  # the part of `text` to look at
    advice: list[Words] = []  # which costs nothing

    def with_share(self, share: float, reason: Words) -> Self:
        """Passed checks stay the floor."""
        score = max(self.floor, points_for(share, self.max_score))
        status = (
            self.status if self.status == "barred" else "right" if share == 1 else "partly right" if score else "wrong"
        )
        return replace(self, status=status, score=score, share=share, reason=reason)

    def rewritten(self, rewrite: Rewriter) -> Self:
        start, end = self.highlight or (0, 0)
        pieces = (self.text[:start], self.text[start:end], self.text[end:])
        before, marked, after = (rewrite(piece, ()) for piece in pieces)
        return replace(self, text=before + marked + after, highlight=(len(before), len(before + marked)))


class WrittenResult(Result, frozen=True, tag=WRITTEN.name):
    pictures: dict[str, str] = {}  # data addresses, by what the answer calls them
    elsewhere: bool = False  # nothing was in its place, so this is all the prose that the student added

    def rewritten(self, rewrite: Rewriter) -> Self:
        return replace(self, text=rewrite(self.text, self.pictures))

    def _content(self) -> object:
        return self.text, self.pictures


AnyResult = ExerciseResult | WrittenResult
RESULTS: dict[str, type[AnyResult]] = {EXERCISE.name: ExerciseResult, WRITTEN.name: WrittenResult}


class Findings(msgspec.Struct, frozen=True):
    results: list[AnyResult]  # in the order of the lesson's questions
    notes: list[Words] = []
    flags: list[Flag] = msgspec.field(default_factory=list, name="doubts")  # about the submission as a whole
    file: str = ""  # the name of the notebook that was graded; empty if none was
    language: str = ENGLISH  # of that notebook

    @staticmethod
    def ungraded(questions: Iterable[Question], flags: list[Flag]) -> "Findings":
        results = [RESULTS[each.kind.name](each.name, each.points, "not graded", None) for each in questions]
        return Findings(results, flags=flags)

    @property
    def by_name(self) -> dict[str, AnyResult]:
        return {each.name: each for each in self.results}

    @property
    def exercises(self) -> list[ExerciseResult]:
        """The results that come from a hidden suite."""
        return [each for each in self.results if isinstance(each, ExerciseResult)]

    @property
    def all_flags(self) -> list[Flag]:
        return [*self.flags, *(each.flag for each in self.results if each.flag)]


def points_for(share: float, max_score: float) -> float:
    """Round a share of the points to a twentieth of a point. Only a share of 100% is full marks."""
    points = rounded(share * max_score * 20, 0) / 20
    return points if share < 1 and points < max_score else share * max_score
