"""What the self-checks know of the notebook that they run in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

Examples = Callable[[], None]


@dataclass
class ExerciseInfo:
    """What `olsgrade release` tells of an exercise."""

    barred: Sequence[str] = ()
    barred_in_libraries: Sequence[str] = ()
    may_change_arguments: bool = False
    list_arguments: Sequence[int] = ()  # the positions at which the hidden checks pass a list, and not an array
    is_variable: bool = False  # a number or, if it has options, a choice
    options: Sequence[str] = ()
    mistakes: Sequence[Sequence[str]] = ()  # for each, the grader's words and its outcome on each example


@dataclass
class Notebook:
    names: dict[str, Any] = field(default_factory=dict)  # its global variables
    file_name: str = ""
    exercises: dict[str, ExerciseInfo] = field(default_factory=dict)
    questions: dict[str, str] = field(default_factory=dict)  # the title of each written question, by its cell's id
    words: dict[str, str] = field(default_factory=dict)  # in the notebook's language, by key
    checks: dict[str, list[Examples]] = field(default_factory=dict)  # by exercise
    endless: dict[str, object] = field(default_factory=dict)  # the functions that ran out of time, by exercise
    awaited: set[str] = field(default_factory=set)  # the exercises that the running cell has said it waits for
    checking: str = ""  # the exercise whose self-check is running
    examples_passed: int = 0  # in that self-check
    outcomes: list[str] | None = None  # of its examples, while they are all tried to find a known mistake

    def info(self, exercise: str) -> ExerciseInfo:
        return self.exercises.get(exercise, ExerciseInfo())

    def owns(self, frame: FrameType) -> bool:
        """Is the frame's code written in one of the notebook's cells?"""
        return frame.f_globals is self.names

    def before(self, exercise: str) -> list[str]:
        in_order = list(self.exercises)
        return in_order[: in_order.index(exercise)] if exercise in in_order else []


NOTEBOOK = Notebook()


def message_text(key: str, **fields: object) -> str:
    return NOTEBOOK.words[key].format(**fields)
