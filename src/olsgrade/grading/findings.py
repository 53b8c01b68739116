"""What the engine found in one notebook."""

from typing import Literal

import msgspec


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
    attention: str = ""


class WrittenResult(msgspec.Struct, frozen=True):
    name: str
    max_score: float
    answer: str | None  # None if the notebook could not be read


class Findings(msgspec.Struct, frozen=True):
    exercises: list[ExerciseResult]
    written: list[WrittenResult]
    notes: list[str] = []
    attention: list[str] = []  # about the submission as a whole

    @property
    def reasons(self) -> list[str]:
        """Every reason why an instructor must look."""
        return self.attention + [f"{each.name}: {each.attention}" for each in self.exercises if each.attention]
