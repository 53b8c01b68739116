"""What the grader found in one notebook: a result for each question, in the class for that kind of question.

A wrong answer earns the points of the checks that it passes, or a *share* of the question's points if that is more.
`docs/grading.md` has the rule, under "Partial credit". A *flag* asks a person to look before the mark is final. These
classes are stored in the results folder, so their stored names, such as "floor" and "doubt", must not change.
"""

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
VERDICTS = {  # the key of the message for each status
    "right": "status.right",
    "partly right": "status.partly-right",
    "wrong": "status.wrong",
    "not attempted": "status.not-attempted",
    "barred": "status.barred",
    "not graded": "status.not-graded",
    "awaits marking": "status.awaits-marking",
}
STEPS_PER_POINT = 20  # the points for a share are rounded to the nearest 0.05

# Takes a text, and the names of pictures in it that must stay as they are. It returns the changed text, for example
# with the student's name blacked out.
Rewriter = Callable[[str, Collection[str]], str]
NO_PICTURES = ()  # a rewriter's second argument, for a text without pictures


class Mistake(msgspec.Struct, frozen=True):
    """What is wrong with an answer, in a form by which students who did the same can be grouped."""

    key: str  # the same for everyone who made it, whatever the words. For a mistake in the catalogue, it is its name
    parts: tuple[Words, ...]  # the sentences that describe it

    @staticmethod
    def from_message(part: Message) -> "Mistake":
        """Return the mistake that one message describes.

        Its key is the message's key and then each field that is a string, joined by colons, as in `form.changed:X`.
        """
        details = (value for value in part.fields.values() if isinstance(value, str))
        return Mistake(":".join([part.key, *details]), (part,))

    @staticmethod
    def catalogued(key: str, words: str) -> "Mistake":
        """Return a mistake that the exercise's author has described in `words`.

        The first sentence names the mistake, and the rest is a hint. "It uses the mean. What is asked for?" has the
        name "It uses the mean." and the hint, or nudge, "What is asked for?".
        """
        first_sentence, full_stop, nudge = words.partition(". ")
        name = first_sentence + full_stop.strip()  # with only one sentence, `full_stop` and `nudge` are both ""
        return Mistake(key, (message("mistake.catalogued", name=name, nudge=nudge),))

    @staticmethod
    def joined(mistakes: Iterable["Mistake"]) -> "Mistake":
        """Return one mistake that stands for making all of these."""
        mistakes = list(mistakes)
        key = "+".join(mistake.key for mistake in mistakes)
        return Mistake(key, tuple(part for mistake in mistakes for part in mistake.parts))

    @property
    def title(self) -> str:
        """A short name for the mistake: its sentences, without their hints."""
        return " ".join(map(brief, self.parts))  # `brief` gives a message's text without its hint


class CheckResult(msgspec.Struct, frozen=True):
    """How an answer did on one check, which is one test function of a hidden suite."""

    name: str
    title: str
    points: float  # that the check is worth, whether it passed or not
    passed: bool


class Example(msgspec.Struct, frozen=True):
    """A small input on which an answer goes wrong, for the feedback."""

    call: str  # code that the student can paste
    got: Words
    expected: Words
    remark: Words


class Result(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="kind"):
    """The result of one question of any kind: all that marks, tables and the search for copied work need of it."""

    name: str  # of the question
    max_score: float
    status: Status
    score: float | None  # None means that a person must mark this, which is not the same as 0
    text: str = ""  # the answer
    mistake: Mistake | None = None
    explanation: list[Words] = []
    flag: Flag | None = msgspec.field(default=None, name="doubt")
    is_unexplained: bool = False  # it is a real attempt but wrong, and the grader found no reason to give it a share

    @property
    def verdict(self) -> Message:
        """The status, in words for a reader."""
        return Message(VERDICTS[self.status])

    @property
    def is_read(self) -> bool:
        """Whether the answer could be read at all. An unreadable notebook gives neither a text nor a score."""
        return bool(self.text) or self.score is not None

    @property
    def answer_digest(self) -> str:
        """A short digest of the answer, which shows whether a new version changed it. It is "" if it was not read."""
        return files.digest(self._content())[:16] if self.is_read else ""

    def with_share(self, share: float, reason: Message) -> Self:
        """Return the result with this share of the points. `reason` is unused here, but `ExerciseResult` keeps it."""
        return replace(self, score=points_for(share, self.max_score))

    def rewritten(self, rewrite: Rewriter) -> Self:
        """Return the result with the answer's text passed through `rewrite`."""
        return replace(self, text=rewrite(self.text, NO_PICTURES))

    def _content(self) -> object:
        """Return what `answer_digest` is taken of."""
        return self.text


class ExerciseResult(Result, frozen=True, tag=EXERCISE.name):
    """The result of an exercise with a hidden suite, or of one of nbgrader's test cells."""

    checks: list[CheckResult] = []
    example: Example | None = None
    picture: bytes = b""  # a PNG of what a wrong answer plots
    points_of_checks: float = msgspec.field(default=0, name="floor")  # the points of the checks that passed
    share: float | None = None  # the part of the points that a wrong answer keeps. None if it was given none
    reason: Words = ""  # for that share
    highlight: tuple[int, int] | None = None  # the start and the end of the place in `text` to look at
    advice: list[Words] = []  # on outdated library features, which cost no points

    def with_share(self, share: float, reason: Words) -> Self:
        """Return the result with this share of the points, from 0 to 1, and the status to match.

        It never gets less than the points of the checks that it passed. An answer that used a function which the
        exercise forbids keeps the status "barred", whatever share it gets.
        """
        score = max(self.points_of_checks, points_for(share, self.max_score))
        if self.status == "barred":
            status = "barred"
        elif share == 1:
            status = "right"
        else:
            status = "partly right" if score else "wrong"
        return replace(self, status=status, score=score, share=share, reason=reason)

    def left_to_a_person(self, flag: Flag) -> Self:
        """Return the result without a score, and with a flag that says why a person must mark it."""
        return replace(self, status="not graded", score=None, flag=flag)

    def rewritten(self, rewrite: Rewriter) -> Self:
        """Return the result with the answer's text passed through `rewrite`, and the same code highlighted."""
        start, end = self.highlight or (0, 0)  # no highlight becomes an empty one
        # The three pieces are rewritten apart, because their lengths may change, and the highlight must move with them.
        pieces = (self.text[:start], self.text[start:end], self.text[end:])
        before, highlighted, after = (rewrite(piece, NO_PICTURES) for piece in pieces)
        return replace(self, text=before + highlighted + after, highlight=(len(before), len(before + highlighted)))


class WrittenResult(Result, frozen=True, tag=WRITTEN.name):
    """The answer to a question that a person marks."""

    pictures: dict[str, str] = {}  # `data:` addresses, by what the answer calls them
    elsewhere: bool = False  # nothing was added under the question, so the text is from other places in the notebook

    def rewritten(self, rewrite: Rewriter) -> Self:
        """Return the result with the answer's text passed through `rewrite`, which spares the names of its pictures."""
        return replace(self, text=rewrite(self.text, self.pictures))

    def _content(self) -> object:
        """Return what `answer_digest` is taken of. A changed picture is a changed answer too."""
        return self.text, self.pictures


AnyResult = ExerciseResult | WrittenResult
RESULT_CLASSES: dict[str, type[AnyResult]] = {EXERCISE.name: ExerciseResult, WRITTEN.name: WrittenResult}


class Findings(msgspec.Struct, frozen=True):
    """All that the grader found in one submission."""

    results: list[AnyResult]  # in the order of the lesson's questions
    notes: list[Words] = []
    flags: list[Flag] = msgspec.field(default_factory=list, name="doubts")  # about the submission as a whole
    file: str = ""  # the name of the notebook that was graded, or "" if none was
    language: str = ENGLISH  # of that notebook

    @staticmethod
    def ungraded(questions: Iterable[Question], flags: list[Flag]) -> "Findings":
        """Return findings in which no question has a score. `flags` say why."""
        results = []
        for question in questions:
            result_class = RESULT_CLASSES[question.kind.name]
            results.append(result_class(question.name, question.points, "not graded", score=None))
        return Findings(results, flags=flags)

    @property
    def by_name(self) -> dict[str, AnyResult]:
        """The results, by the name of their question."""
        return {result.name: result for result in self.results}

    @property
    def exercises(self) -> list[ExerciseResult]:
        """The results that come from a hidden suite or a test cell."""
        return [result for result in self.results if isinstance(result, ExerciseResult)]

    @property
    def all_flags(self) -> list[Flag]:
        """The flags on the submission as a whole, and then those on its questions."""
        return self.flags + [result.flag for result in self.results if result.flag]


def points_for(share: float, max_score: float) -> float:
    """Return the points for a share, rounded to the nearest 0.05 with a half going up. A third of 4 points gives 1.35.

    The points are left exact if the share is full, or if rounding would give a wrong answer full marks.
    """
    exact_points = share * max_score
    rounded_points = rounded(exact_points * STEPS_PER_POINT, decimals=0) / STEPS_PER_POINT
    return exact_points if (share >= 1 or rounded_points >= max_score) else rounded_points
