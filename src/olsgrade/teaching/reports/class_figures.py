"""Works out the figures of the class report.

They are about the exercises alone. What is marked by hand is left out, so that marking does not move them.
"""

import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from olsgrade.common.messages import key_of
from olsgrade.common.rounding import NOISE_DIGITS
from olsgrade.grading.findings import Mistake
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.marks.final_mark import FinalMark

BINS = 10  # the bars of a histogram of marks
# The keys of messages that name no cause, such as "Returns wrong numbers." Students who share one may have nothing else
# in common.
VAGUE_MISTAKES = {"wrong.one-edit", "wrong.value"}


class PassRate(NamedTuple):
    """How the class did on one exercise."""

    exercise: str
    full: int  # how many students have full marks
    graded: int  # how many have any points, 0 included
    mean: float
    out_of: float


def overview(lesson: Lesson, finals: list[FinalMark]) -> dict[str, object]:
    """Return the figures by the names under which the template `class.html` uses them.

    `finals` has each student's marks. `most` is the sum of the exercises' maxima. `worst` is the exercise whose mean is
    the smallest share of its maximum, and in a tie the one on which fewer students have full marks. It is None if
    nobody lost points. The median and the histogram leave out students who still lack points for an exercise.
    """
    maxima = exercise_maxima(lesson)
    most = sum(maxima.values())
    has_exercises = bool(maxima)
    # `total_before_penalty` is None until each of a student's exercises has points. We use it only for that test, since
    # its value also includes the written questions.
    complete = [final for final in finals if final.total_before_penalty is not None] if has_exercises else []
    totals = [sum(final.scores[name].points or 0 for name in maxima) for final in complete]
    rates = [_pass_rate(name, out_of, finals) for name, out_of in maxima.items()]
    with_losses = [rate for rate in rates if rate.full < rate.graded and rate.out_of]  # we divide by `out_of` below
    return {
        "most": most,
        "median": statistics.median(totals) if totals else None,
        "bins": _histogram(totals, most),
        "rates": rates,
        "worst": min(with_losses, key=lambda rate: (rate.mean / rate.out_of, rate.full), default=None),
        "mistakes": _mistakes(finals),
    }


def exercise_maxima(lesson: Lesson) -> dict[str, float]:
    """Return the maximum of each question that is graded automatically, by its name."""
    return {name: question.points for name, question in lesson.questions.items() if not question.kind.is_by_hand}


def bar_counts(marks: list[float], most: float) -> Counter[int]:
    """Return how many marks fall in each of `BINS` equal bars from 0 to `most`. The lowest bar is number 0.

    A mark on a boundary falls in the bar that starts there. One of `most` or more falls in the highest bar, and one
    below 0 in the lowest.
    """
    counts = Counter[int]()
    for mark in marks:
        bar = int(round(mark / (most or 1) * BINS, NOISE_DIGITS))  # unrounded, 2.4 of 3 gives 7.999...
        counts[max(0, min(bar, BINS - 1))] += 1
    return counts


def _histogram(totals: list[float], most: float) -> list[tuple[int, int, int]]:
    """Return each bar's two ends in percent of `most`, and its number of students, from 90-100% down to 0-10%."""
    counts = bar_counts(totals, most)
    width = 100 // BINS  # in percent
    return [(bar * width, (bar + 1) * width, counts[bar]) for bar in reversed(range(BINS))]


def _pass_rate(exercise: str, out_of: float, finals: list[FinalMark]) -> PassRate:
    """Return how the class did on one exercise, among the students who have points for it. With none, the mean is 0."""
    all_points = (final.scores[exercise].points for final in finals)
    graded = [points for points in all_points if points is not None]
    full = sum(points >= out_of for points in graded)
    return PassRate(exercise, full, len(graded), statistics.fmean(graded or [0]), out_of)


def _mistakes(finals: list[FinalMark]) -> list[tuple[str, Mistake, list[FinalMark]]]:
    """Return a row (exercise, mistake, students who made it) for each mistake that is not vague, commonest first."""
    makers = defaultdict(list)  # by exercise and the mistake's key
    for final in finals:
        for exercise, mistake in final.mistakes.items():
            # A mistake is described by one or more messages, which are its `parts`.
            is_vague = all(key_of(part) in VAGUE_MISTAKES for part in mistake.parts)
            if not is_vague:
                makers[exercise, mistake.key].append(final)
    # They all made the same mistake, so the first student's stands for it.
    rows = [(exercise, students[0].mistakes[exercise], students) for (exercise, _), students in makers.items()]
    return sorted(rows, key=lambda row: len(row[2]), reverse=True)  # by the number of students
