"""What the hidden checks expect of a plot of a fit. A `Drawing` is what the student's Axes shows, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.display import show
from olsgrade.grading.expected import Expected, Fault, instead
from olsgrade.ols.exact import Floats
from olsgrade.ols.fit_plot import Flaw, PlotJudge
from olsgrade.sandbox.wire import Drawing, Value


@dataclass(frozen=True)
class Shows(Expected):
    """Expects an Axes in which `objection` finds no flaw. `description` tells the student what it must show."""

    description: Message
    objection: Callable[[Drawing], Flaw | None]

    @property
    def shown(self) -> Words:
        return self.description

    def judge(self, value: Value) -> Fault | None:
        """Return a fault if the returned value is no Axes, or if its drawing has a flaw. Otherwise None."""
        if not isinstance(value, Drawing):
            explanation = instead(found=show(value), wanted=Message("plot.the-axes"))
            return Fault("type", explanation)
        with np.errstate(all="ignore"):  # the student's coordinates may be huge, infinite or NaN
            flaw = self.objection(value)
        if not flaw:
            return None
        key, fields = flaw  # of the message that says what is wrong
        return Fault("property", message(key, **fields))


class FitPlot:
    """What is expected of a plot of the points (x, y), the fitted line `b` and the true line `b_true`.

    The exercise's reference solution returns a `FitPlot`. Each hidden check then judges the student's plot by one of
    its attributes: `points`, `lines`, `labels` or `figure`.
    """

    def __init__(self, x: Floats, y: Floats, b: Floats, b_true: Floats) -> None:
        judge = PlotJudge(x, y, b, b_true)
        self.points = Shows(message("plot.shows-points", count=len(x)), judge.points)
        self.lines = Shows(message("plot.shows-lines", start=float(x.min()), end=float(x.max())), judge.lines)
        self.labels = Shows(Message("plot.shows-labels"), judge.labels)
        self.figure = Shows(Message("plot.shows-figure"), judge.figure)
