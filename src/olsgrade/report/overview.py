"""The figures of the class report. They cover the exercises alone, so that the written marking does not move them."""

import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from olsgrade.marks.final import Final
from olsgrade.notebook.lesson import Lesson

BINS = 10


class Rate(NamedTuple):
    exercise: str
    full: int  # how many have full marks
    graded: int
    mean: float
    out_of: float


def overview(lesson: Lesson, everyone: list[Final]) -> dict[str, object]:
    most = sum(lesson.exercises.values())
    complete = [final for final in everyone if final.total is not None]
    totals = [sum(final.scores[name].points or 0 for name in lesson.exercises) for final in complete]
    counts = Counter(max(0, min(int(total / most * BINS), BINS - 1)) for total in totals)
    rates = [_rate(name, out_of, everyone) for name, out_of in lesson.exercises.items()]
    with_losses = [rate for rate in rates if rate.full < rate.graded and rate.out_of]
    return {
        "most": most,
        "median": statistics.median(totals) if totals else None,
        "bins": [(100 * i // BINS, 100 * (i + 1) // BINS, counts[i]) for i in reversed(range(BINS))],
        "rates": rates,
        "worst": min(with_losses, key=lambda rate: (rate.mean / rate.out_of, rate.full), default=None),
        "mistakes": _mistakes(everyone),
    }


def _rate(name: str, out_of: float, everyone: list[Final]) -> Rate:
    scores = [points for final in everyone if (points := final.scores[name].points) is not None]
    return Rate(name, sum(points >= out_of for points in scores), len(scores), statistics.fmean(scores or [0]), out_of)


def _mistakes(everyone: list[Final]) -> list[tuple[tuple[str, str], list[Final]]]:
    """Each exercise and mistake with those who made it, the commonest first."""
    makers = defaultdict(list)
    for final in everyone:
        for mistake in final.mistakes.items():
            makers[mistake].append(final)
    return sorted(makers.items(), key=lambda each: -len(each[1]))
