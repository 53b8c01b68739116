"""All that an author's suites import from olsgrade, but for the subject's own package, `olsgrade.ols`.

Course copies from earlier releases import these names from the first four modules below, so those keep their paths.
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
