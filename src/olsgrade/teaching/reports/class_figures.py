"""The figures of the class report. They leave out what is marked by hand, so that marking does not move them."""

import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from olsgrade.common.messages import key_of
from olsgrade.grading.findings import Mistake
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.marks.final_mark import FinalMark

BINS = 10
UNNAMED = {"wrong.one-edit", "wrong.value"}  # those who share one of these have nothing in common


class Rate(NamedTuple):
    exercise: str
    full: int  # how many have full marks
    graded: int
    mean: float
    out_of: float


def overview(lesson: Lesson, everyone: list[FinalMark]) -> dict[str, object]:
    maxima = {name: each.points for name, each in lesson.questions.items() if not each.kind.is_by_hand}
    most = sum(maxima.values())
    points = {name: [final.scores[name].points for final in everyone] for name in maxima}
    rows = zip(everyone, zip(*points.values(), strict=True), strict=False)
    totals = [sum(filter(None, row)) for final, row in rows if final.total is not None]
    counts = Counter(max(0, min(int(total / (most or 1) * BINS), BINS - 1)) for total in totals)
    rates = [_rate(name, out_of, points[name]) for name, out_of in maxima.items()]
    with_losses = [rate for rate in rates if rate.full < rate.graded and rate.out_of]
    return {
        "most": most,
        "median": statistics.median(totals) if totals else None,
        "bins": [(100 * i // BINS, 100 * (i + 1) // BINS, counts[i]) for i in reversed(range(BINS))],
        "rates": rates,
        "worst": min(with_losses, key=lambda rate: (rate.mean / rate.out_of, rate.full), default=None),
        "mistakes": _mistakes(everyone),
    }


def _rate(name: str, out_of: float, points: list[float | None]) -> Rate:
    scores = [each for each in points if each is not None]
    return Rate(name, sum(points >= out_of for points in scores), len(scores), statistics.fmean(scores or [0]), out_of)


def _mistakes(everyone: list[FinalMark]) -> list[tuple[str, Mistake, list[FinalMark]]]:
    """Each exercise and mistake with those who made it, the commonest first."""
    makers = defaultdict(list)
    for final in everyone:
        for name, mistake in final.mistakes.items():
            if not UNNAMED.issuperset(map(key_of, mistake.parts)):
                makers[name, mistake.key].append(final)
    found = [(name, finals[0].mistakes[name], finals) for (name, _), finals in makers.items()]
    return sorted(found, key=lambda each: -len(each[2]))
