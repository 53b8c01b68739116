"""Judges a plot of observations, a fitted line and a true line by what it shows, for the grader and the self-check."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

Flaw = tuple[str, dict[str, str]]  # a message's key and fields
SLACK = 1e-6  # of the data's size: far below a pixel


class PlotJudge:
    """A drawing is what `describe` makes of an Axes."""

    def __init__(self, x: NDArray[Any], y: NDArray[Any], b: NDArray[Any], b_true: NDArray[Any]) -> None:
        self._x, self._y, self._coefficients = x, y, {"b": b, "b_true": b_true}

    def labels(self, drawing: Any) -> Flaw | None:
        return self._nothing(drawing) or _labels(drawing)

    def figure(self, drawing: Any) -> Flaw | None:
        return self._nothing(drawing) or (None if drawing.new_figure else ("plot.old-figure", {}))

    def _nothing(self, drawing: Any) -> Flaw | None:
        """Labels and a figure count only around some of the data, however wrongly it is drawn."""
        corners = [*drawing.markers, *(point for stroke in drawing.strokes for point in stroke.points)]
        if not corners:
            return "plot.empty", {}
        has_points = np.isin(self._x, corners).all() and np.isin(self._y, corners).all()
        lines = (line for b in self._coefficients.values() for line in (b, *_near_misses(b).values()))
        return None if has_points or any(self._pieces(drawing, line) for line in lines) else ("plot.no-data", {})

    def points(self, drawing: Any) -> Flaw | None:
        wanted, drawn = np.c_[self._x, self._y], np.reshape(drawing.markers, (-1, 2))
        slack = SLACK * np.abs(wanted).max(axis=0)

        def all_drawn(points: NDArray[Any]) -> bool:
            return bool((np.abs(wanted[:, None] - points) <= slack).all(axis=2).any(axis=1).all())

        if not len(drawn):
            return "plot.no-points", {}
        if not all_drawn(drawn):
            if all_drawn(drawn[:, ::-1]):
                return "plot.points-swapped", {}
            if len(drawn) == len(wanted) and (np.sort(drawn, axis=0) == np.sort(wanted, axis=0)).all():
                return "plot.points-mismatched", {}
            return "plot.points-missing", {}
        low, high = np.sort([drawing.xlim, drawing.ylim]).T
        if (wanted < low - slack).any() or (wanted > high + slack).any():
            return "plot.points-hidden", {}
        return None

    def lines(self, drawing: Any) -> Flaw | None:
        slack = SLACK * np.abs(self._x).max()
        for name, b in self._coefficients.items():
            if not (pieces := self._pieces(drawing, b)):
                return self._why_absent(drawing, name, b)
            reached = self._x.min()
            for start, end in sorted(pieces):
                reached = max(reached, end) if start <= reached + slack else reached
            if reached < self._x.max() - slack:
                return "plot.line-short", {"name": name}
        return None

    def _why_absent(self, drawing: Any, name: str, b: NDArray[Any]) -> Flaw:
        for cause, other in _near_misses(b).items():
            if self._pieces(drawing, other):
                return cause, {"name": name}
        return "plot.line-absent", {"name": name}

    def _pieces(self, drawing: Any, b: NDArray[Any]) -> list[tuple[float, float]]:
        """The intervals of x over which some stroke runs along this line."""
        slack = SLACK * (abs(b[0]) + abs(b[1]) * np.abs(self._x).max())
        pieces = []
        for stroke in drawing.strokes:
            x, y = self._corners(stroke).T
            on_line = np.abs(b[0] + b[1] * x - y) <= slack + 1e-12 * np.abs(y)
            ends = itertools.compress(itertools.pairwise(x), on_line[:-1] & on_line[1:])
            pieces += [(min(pair), max(pair)) for pair in ends if pair[0] != pair[1]]
        return pieces

    def _corners(self, stroke: Any) -> NDArray[Any]:
        points = np.reshape(stroke.points, (-1, 2))
        if not stroke.endless or len(points) != 2:
            return points
        (x0, y0), (x1, y1) = points
        ends = np.array([self._x.min(), self._x.max()])
        return np.column_stack([ends, y0 + (y1 - y0) / (x1 - x0) * (ends - x0)])


def _near_misses(b: NDArray[Any]) -> dict[str, NDArray[Any]]:
    return {"plot.line-swapped": b[::-1], "plot.line-no-intercept": b * [0, 1], "plot.line-wrong-sign": b * [1, -1]}


def _labels(drawing: Any) -> Flaw | None:
    for axis, label in (("x", drawing.xlabel), ("y", drawing.ylabel)):
        if not label.strip():
            return "plot.no-label", {"axis": axis}
    if not any(map(str.strip, drawing.legend)):
        return "plot.no-legend", {}
    return None
