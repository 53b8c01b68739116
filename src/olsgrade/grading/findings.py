"""What the engine found in one notebook."""

from typing import Literal

import msgspec


class Doubt(msgspec.Struct, frozen=True):
    """Why a person must look before a mark can stand."""

    cause: str
    step: str = ""  # what the instructor can do about it; students are not shown this

    def __str__(self) -> str:
        return f"{self.cause} {self.step}".strip()

    @staticmethod
    def of_our_fault(error: Exception) -> "Doubt":
        step = "Grade again. If it recurs, it is a bug in olsgrade or in the suites."
        return Doubt(f"The grader failed: {error!r}", step)


class CheckResult(msgspec.Struct, frozen=True):
    name: str
    title: str
    points: float
    passed: bool


class Example(msgspec.Struct, frozen=True):
    call: str
    got: str
    expected: str
    remark: str


Status = Literal["right", "partly right", "wrong", "not attempted", "barred", "not graded"]


class ExerciseResult(msgspec.Struct, frozen=True):
    name: str
    max_score: float
    status: Status
    score: float | None  # None is "could not be graded", which is not 0
    code: str = ""
    checks: list[CheckResult] = []
    mistake: str = ""  # a short name that is the same for everyone who made it
    explanation: list[str] = []
    example: Example | None = None
    picture: bytes = b""
    floor: float = 0  # the points of the checks that passed
    share: float | None = None  # of the points, that a wrong answer keeps for its diagnosis
    reason: str = ""  # for that share
    highlight: tuple[int, int] | None = None  # the part of `code` to look at
    advice: list[str] = []  # which costs nothing
    doubt: Doubt | None = None


def points_for(share: float, max_score: float) -> float:
    """To the nearest twentieth of a point, but never rounded up to full marks."""
    rounded = round(share * max_score * 20) / 20
    return rounded if rounded < max_score else share * max_score


class WrittenResult(msgspec.Struct, frozen=True):
    name: str
    max_score: float
    answer: str | None  # None if the notebook could not be read
    pictures: dict[str, str] = {}  # data addresses, by what the answer calls them
    elsewhere: bool = False  # nothing was in its place, so this is all the prose that the student added


class Findings(msgspec.Struct, frozen=True):
    exercises: list[ExerciseResult]
    written: list[WrittenResult]
    notes: list[str] = []
    doubts: list[Doubt] = []  # about the submission as a whole

    @property
    def is_blank(self) -> bool:
        untouched = all(each.status == "not attempted" for each in self.exercises)
        return untouched and not any(each.answer for each in self.written)

    @property
    def exercise_doubts(self) -> dict[str, Doubt]:
        return {
            each.name: Doubt(f"{each.name}: {each.doubt.cause}", each.doubt.step)
            for each in self.exercises
            if each.doubt
        }

    @property
    def all_doubts(self) -> list[Doubt]:
        return [*self.doubts, *self.exercise_doubts.values()]
