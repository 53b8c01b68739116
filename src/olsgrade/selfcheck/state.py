"""What the self-checks know of the notebook that they run in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

Check = Callable[[], None]


@dataclass
class Notebook:
    names: dict[str, Any] = field(default_factory=dict)  # its global variables
    file_name: str = ""
    exercises: list[str] = field(default_factory=list)
    questions: dict[str, str] = field(default_factory=dict)  # the title of each written question, by its cell's id
    checks: dict[str, list[Check]] = field(default_factory=dict)  # by exercise
    may_change: dict[str, bool] = field(default_factory=dict)  # its arguments, by exercise
    endless: dict[str, object] = field(default_factory=dict)  # the functions that ran out of time, by exercise
    awaited: set[str] = field(default_factory=set)  # the exercises that the running cell has said it waits for
    checking: str = ""  # the exercise whose self-check is running
    examples_passed: int = 0  # in that self-check

    def owns(self, frame: FrameType) -> bool:
        """Is the frame's code written in one of the notebook's cells?"""
        return frame.f_globals is self.names

    def before(self, exercise: str) -> list[str]:
        return self.exercises[: self.exercises.index(exercise)] if exercise in self.exercises else []


NOTEBOOK = Notebook()
