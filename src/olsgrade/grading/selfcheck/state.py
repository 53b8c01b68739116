"""What the self-checks know of the notebook that they run in. There is one such state, `NOTEBOOK`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

Examples = Callable[[], None]  # tries an answer on one or more examples, and raises `Failure` if it gets one wrong


@dataclass
class ExerciseRules:
    """The rules of one exercise, as `olsgrade release` copies them from its hidden suite."""

    barred: Sequence[str] = ()  # the functions and packages that the answer may not use
    barred_in_libraries: Sequence[str] = ()  # the functions that not even a library may call for it
    may_change_arguments: bool = False
    list_arguments: Sequence[int] = ()  # the positions at which the hidden checks pass a list, and not an array
    is_variable: bool = False  # the answer is a number or, if there are options, a choice
    options: Sequence[str] = ()
    mistakes: Sequence[Sequence[str]] = ()  # for each known mistake, its description and its outcomes on the examples


@dataclass
class Notebook:
    """The lesson, and how far its self-checks have got. An exercise is known by the name of its function."""

    variables: dict[str, Any] = field(default_factory=dict)  # the notebook's globals, with the student's answers
    file_name: str = ""
    exercises: dict[str, ExerciseRules] = field(default_factory=dict)  # in the lesson's order
    questions: dict[str, str] = field(default_factory=dict)  # the title of each written question, by its cell's id
    words: dict[str, str] = field(default_factory=dict)  # each message's template in the notebook's language, by key
    checks: dict[str, list[Examples]] = field(default_factory=dict)  # by exercise, once its self-check cell has run
    timed_out: dict[str, object] = field(default_factory=dict)  # the function that ran out of time, by exercise
    awaited: set[str] = field(default_factory=set)  # the exercises that the running cell has said it waits for
    current_exercise: str = ""  # the one whose self-check is running, or "" if none is
    examples_passed: int = 0  # in that self-check
    # What each example gave, in short, while all of them are tried in search of a known mistake. Otherwise None.
    survey_outcomes: list[str] | None = None

    def rules_of(self, exercise: str) -> ExerciseRules:
        """Return the exercise's rules, or the defaults for a function that is no exercise of this lesson."""
        return self.exercises.get(exercise, ExerciseRules())

    def owns_frame(self, frame: FrameType) -> bool:
        """Tell whether the frame runs code that is written in one of the notebook's cells."""
        return frame.f_globals is self.variables

    def owns_function(self, value: object) -> bool:
        """Tell whether the value is a function that is written in one of the notebook's cells."""
        return getattr(value, "__globals__", None) is self.variables

    def exercises_before(self, exercise: str) -> list[str]:
        """Return the exercises that come before this one in the lesson. There are none for an unknown name."""
        in_order = list(self.exercises)
        return in_order[: in_order.index(exercise)] if exercise in in_order else []


NOTEBOOK = Notebook()


def message_text(key: str, **fields: object) -> str:
    """Return the message with this key in the notebook's language, with its fields filled in."""
    return NOTEBOOK.words[key].format(**fields)
