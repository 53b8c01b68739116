"""What the checks of a plot of a fit expect."""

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
    description: Message
    objection: Callable[[Drawing], Flaw | None]

    @property
    def shown(self) -> Words:
        return self.description

    def judge(self, value: Value) -> Fault | None:
        if not isinstance(value, Drawing):
            return Fault("type", instead(show(value), Message("plot.the-axes")))
        with np.errstate(all="ignore"):
            flaw = self.objection(value)
        return Fault("property", message(flaw[0], **flaw[1])) if flaw else None


class FitPlot:
    """Each of `points`, `lines`, `labels` and `figure` is one thing that the plot must get right."""

    def __init__(self, x: Floats, y: Floats, b: Floats, b_true: Floats) -> None:
        judge = PlotJudge(x, y, b, b_true)
        self.points = Shows(message("plot.shows-points", count=len(x)), judge.points)
        self.lines = Shows(message("plot.shows-lines", start=float(x.min()), end=float(x.max())), judge.lines)
        self.labels = Shows(Message("plot.shows-labels"), judge.labels)
        self.figure = Shows(Message("plot.shows-figure"), judge.figure)
