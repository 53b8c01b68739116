"""Judges a plot of observations, a fitted line and a true line by what it shows."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from olsgrade.grading.display import show
from olsgrade.grading.expected import Expected, Fault
from olsgrade.ols.exact import Floats
from olsgrade.sandbox.wire import Drawing, Stroke, Value

SLACK = 1e-6  # of the data's size: far below a pixel


@dataclass(frozen=True)
class Shows(Expected):
    description: str
    objection: Callable[[Drawing], str | None]

    def __str__(self) -> str:
        return self.description

    def judge(self, value: Value) -> Fault | None:
        if not isinstance(value, Drawing):
            return Fault("type", f"It returns {show(value)}, where the Axes that it drew on is asked for.")
        with np.errstate(all="ignore"):
            text = self.objection(value)
        return Fault("property", text) if text else None


class FitPlot:
    """Each of `points`, `lines`, `labels` and `figure` is one thing that the plot must get right."""

    def __init__(self, x: Floats, y: Floats, b: Floats, b_true: Floats) -> None:
        self._x, self._y, self._coefficients = x, y, {"fitted": b, "true": b_true}
        self.points = Shows(f"the {len(x)} observations as points, all in view", self._points)
        self.lines = Shows(f"both lines, from x = {x.min():g} to {x.max():g} at least", self._lines)
        self.labels = Shows("a label on each axis, and a legend with entries", _labels)
        self.figure = Shows("a new figure that holds the plot", _figure)

    def _points(self, drawing: Drawing) -> str | None:
        wanted, drawn = np.c_[self._x, self._y], np.reshape(drawing.markers, (-1, 2))
        slack = SLACK * np.abs(wanted).max(axis=0)

        def all_drawn(points: Floats) -> bool:
            return bool((np.abs(wanted[:, None] - points) <= slack).all(axis=2).any(axis=1).all())

        if not len(drawn):
            return "The observations are not drawn as points. Use markers, and no line from one to the next."
        if not all_drawn(drawn):
            if all_drawn(drawn[:, ::-1]):
                return "The points have x and y swapped."
            if len(drawn) == len(wanted) and (np.sort(drawn, axis=0) == np.sort(wanted, axis=0)).all():
                return "The points pair each x with the wrong y. Was one of them sorted without the other?"
            return "Some observations are missing, or are not drawn at (x[i], y[i])."
        low, high = np.sort([drawing.xlim, drawing.ylim]).T
        if (wanted < low - slack).any() or (wanted > high + slack).any():
            return "The axis limits hide some of the observations. Let them follow the data."
        return None

    def _lines(self, drawing: Drawing) -> str | None:
        slack = SLACK * np.abs(self._x).max()
        for name, b in self._coefficients.items():
            if not (pieces := self._pieces(drawing, b)):
                return self._why_absent(drawing, name, b)
            reached = self._x.min()
            for start, end in sorted(pieces):
                reached = max(reached, end) if start <= reached + slack else reached
            if reached < self._x.max() - slack:
                return f"The {name} line does not cover the whole range of x. Go from the smallest x to the largest."
        return None

    def _why_absent(self, drawing: Drawing, name: str, b: Floats) -> str:
        for other, cause in (
            (b[::-1], "has its intercept and slope swapped"),
            (b * [0, 1], "lacks its intercept"),
            (b * [1, -1], "has the wrong sign in its slope"),
        ):
            if self._pieces(drawing, other):
                return f"The {name} line {cause}."
        source = "b" if name == "fitted" else "b_true"
        return f"The {name} line is not there. No line in the plot follows {source}[0] + {source}[1]·x."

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


def _labels(drawing: Drawing) -> str | None:
    for axis, label in (("x", drawing.xlabel), ("y", drawing.ylabel)):
        if not label.strip():
            return f"The {axis} axis has no label."
    if not any(map(str.strip, drawing.legend)):
        return "There is no legend with entries. Give each thing a label, and ask for the legend after drawing."
    return None


def _figure(drawing: Drawing) -> str | None:
    if not drawing.markers and not drawing.strokes:
        return "The Axes that it returns is empty. Return the one that you drew on."
    return None if drawing.new_figure else "It draws into a figure that was already open. Start a new one in each call."
