"""All that an author's suites import from olsgrade, but for the subject's own package, `olsgrade.ols`.

- `Exercise` holds the right methods and the known mistakes of an exercise whose answer is a function or a class.
- `Number` and `MultipleChoice` take its place where the answer is a variable.
- `assert_agrees` judges a call of the student's function, in a check.
- `Case` is one set of arguments, and `require` throws out a case that the task does not allow.
- `Close`, `Word`, `Raises` and `Satisfies` say what is right, where a plain value will not do.
- `Quiz` and `Ask` make the questions of the quiz.

`help()` on each shows its parameters and an example. docs/exercises.md has whole suites.

Course copies from earlier releases import these names from `grading.case`, `grading.catalogue`, `grading.expected` and
`grading.student`, so those modules keep their paths.
"""

from olsgrade.grading.case import Case, require
from olsgrade.grading.catalogue import Exercise
from olsgrade.grading.expected import Close, Raises, Satisfies, Word
from olsgrade.grading.quiz_prompts import Ask, Quiz
from olsgrade.grading.student import assert_agrees
from olsgrade.grading.variables import MultipleChoice, Number

__all__ = [
    "Ask",
    "Case",
    "Close",
    "Exercise",
    "MultipleChoice",
    "Number",
    "Quiz",
    "Raises",
    "Satisfies",
    "Word",
    "assert_agrees",
    "require",
]
