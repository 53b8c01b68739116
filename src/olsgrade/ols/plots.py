"""Judges a plot of observations, a fitted line and a true line by what it shows."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from olsgrade.grading.display import show
from olsgrade.grading.expected import Expected, Fault, instead
from olsgrade.ols.exact import Floats
from olsgrade.sandbox.wire import Drawing, Stroke, Value
from olsgrade.words.messages import Message, Words, message

SLACK = 1e-6  # of the data's size: far below a pixel


@dataclass(frozen=True)
class Shows(Expected):
    description: Message
    objection: Callable[[Drawing], Message | None]

    @property
    def shown(self) -> Words:
        return self.description

    def judge(self, value: Value) -> Fault | None:
        if not isinstance(value, Drawing):
            return Fault("type", instead(show(value), Message("plot.the-axes")))
        with np.errstate(all="ignore"):
            text = self.objection(value)
        return Fault("property", text) if text else None


class FitPlot:
    """Each of `points`, `lines`, `labels` and `figure` is one thing that the plot must get right."""

    def __init__(self, x: Floats, y: Floats, b: Floats, b_true: Floats) -> None:
        self._x, self._y, self._coefficients = x, y, {"b": b, "b_true": b_true}
        self.points = Shows(message("plot.shows-points", count=len(x)), self._points)
        self.lines = Shows(message("plot.shows-lines", start=float(x.min()), end=float(x.max())), self._lines)
        self.labels = Shows(Message("plot.shows-labels"), lambda each: self._nothing(each) or _labels(each))
        self.figure = Shows(Message("plot.shows-figure"), lambda each: self._nothing(each) or _figure(each))

    def _nothing(self, drawing: Drawing) -> Message | None:
        """Labels and a figure count only around some of the data, however wrongly it is drawn."""
        corners = [*drawing.markers, *(point for stroke in drawing.strokes for point in stroke.points)]
        if not corners:
            return Message("plot.empty")
        has_points = np.isin(self._x, corners).all() and np.isin(self._y, corners).all()
        lines = (line for b in self._coefficients.values() for line in (b, *_near_misses(b).values()))
        return None if has_points or any(self._pieces(drawing, line) for line in lines) else Message("plot.no-data")

    def _points(self, drawing: Drawing) -> Message | None:
        wanted, drawn = np.c_[self._x, self._y], np.reshape(drawing.markers, (-1, 2))
        slack = SLACK * np.abs(wanted).max(axis=0)

        def all_drawn(points: Floats) -> bool:
            return bool((np.abs(wanted[:, None] - points) <= slack).all(axis=2).any(axis=1).all())

        if not len(drawn):
            return Message("plot.no-points")
        if not all_drawn(drawn):
            if all_drawn(drawn[:, ::-1]):
                return Message("plot.points-swapped")
            if len(drawn) == len(wanted) and (np.sort(drawn, axis=0) == np.sort(wanted, axis=0)).all():
                return Message("plot.points-mismatched")
            return Message("plot.points-missing")
        low, high = np.sort([drawing.xlim, drawing.ylim]).T
        if (wanted < low - slack).any() or (wanted > high + slack).any():
            return Message("plot.points-hidden")
        return None

    def _lines(self, drawing: Drawing) -> Message | None:
        slack = SLACK * np.abs(self._x).max()
        for name, b in self._coefficients.items():
            if not (pieces := self._pieces(drawing, b)):
                return self._why_absent(drawing, name, b)
            reached = self._x.min()
            for start, end in sorted(pieces):
                reached = max(reached, end) if start <= reached + slack else reached
            if reached < self._x.max() - slack:
                return message("plot.line-short", name=name)
        return None

    def _why_absent(self, drawing: Drawing, name: str, b: Floats) -> Message:
        for cause, other in _near_misses(b).items():
            if self._pieces(drawing, other):
                return message(cause, name=name)
        return message("plot.line-absent", name=name)

    def _pieces(self, drawing: Drawing, b: Floats) -> list[tuple[float, float]]:
        """The intervals of x over which some stroke runs along this line."""
        slack = SLACK * (abs(b[0]) + abs(b[1]) * np.abs(self._x).max())
        pieces = []
        for stroke in drawing.strokes:
            x, y = self._corners(stroke).T
            on_line = np.abs(b[0] + b[1] * x - y) <= slack + 1e-12 * np.abs(y)
            ends = itertools.compress(itertools.pairwise(x), on_line[:-1] & on_line[1:])
            pieces += [(min(pair), max(pair)) for pair in ends if pair[0] != pair[1]]
        return pieces

    def _corners(self, stroke: Stroke) -> Floats:
        points = np.reshape(stroke.points, (-1, 2))
        if not stroke.endless or len(points) != 2:
            return points
        (x0, y0), (x1, y1) = points
        ends = np.array([self._x.min(), self._x.max()])
        return np.column_stack([ends, y0 + (y1 - y0) / (x1 - x0) * (ends - x0)])


def _near_misses(b: Floats) -> dict[str, Floats]:
    return {"plot.line-swapped": b[::-1], "plot.line-no-intercept": b * [0, 1], "plot.line-wrong-sign": b * [1, -1]}


def _labels(drawing: Drawing) -> Message | None:
    for axis, label in (("x", drawing.xlabel), ("y", drawing.ylabel)):
        if not label.strip():
            return message("plot.no-label", axis=axis)
    if not any(map(str.strip, drawing.legend)):
        return Message("plot.no-legend")
    return None


def _figure(drawing: Drawing) -> Message | None:
    return None if drawing.new_figure else Message("plot.old-figure")
