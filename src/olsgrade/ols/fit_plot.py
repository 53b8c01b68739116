"""Judges a plot of observations, a fitted line and a true line by what it shows, for the grader and the self-check.

A drawing is what the student's Axes shows, as plain data. Its `markers` are the points that are drawn as dots, and its
`strokes` are the drawn lines, each with its `points` in order. A line `b` is the pair of an intercept and a slope.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

Flaw = tuple[str, dict[str, str]]  # the key and the fields of a message that says what is wrong
SLACK = 1e-6  # how far off a point may be, as a share of the data's size: far below a pixel
LINE_ROUNDING = 1e-12  # a point of a line may also be off by this share of its own height
POINTS_OF_ENDLESS_LINE = 2


class PlotJudge:
    """Judges drawings of the points (x, y), the fitted line `b` and the true line `b_true`."""

    def __init__(self, x: NDArray[Any], y: NDArray[Any], b: NDArray[Any], b_true: NDArray[Any]) -> None:
        self._x = x
        self._y = y
        self._lines = {"b": b, "b_true": b_true}

    def labels(self, drawing: Any) -> Flaw | None:
        """Return a flaw unless the drawing shows some of the data, and has a label on each axis and a legend."""
        if flaw := self._lack_of_data(drawing):
            return flaw
        for axis, label in (("x", drawing.xlabel), ("y", drawing.ylabel)):
            if not label.strip():
                return "plot.no-label", {"axis": axis}
        if not any(map(str.strip, drawing.legend)):
            return "plot.no-legend", {}
        return None

    def figure(self, drawing: Any) -> Flaw | None:
        """Return a flaw unless the drawing shows some of the data, in a new figure that the student's function made."""
        if flaw := self._lack_of_data(drawing):
            return flaw
        return None if drawing.new_figure else ("plot.old-figure", {})

    def points(self, drawing: Any) -> Flaw | None:
        """Return a flaw unless every observation has a marker, within the limits of the axes.

        The flaw says so if x and y are swapped, or if the right values are paired up wrongly.
        """
        wanted = np.c_[self._x, self._y]  # a row (x, y) for each observation
        drawn = np.reshape(drawing.markers, (-1, 2))
        slack = SLACK * np.abs(wanted).max(axis=0)  # one for x, and one for y

        def marks_every_observation(markers: NDArray[Any]) -> bool:
            # Entry [i, j] says whether marker j lies on observation i.
            coincide = (np.abs(wanted[:, None] - markers) <= slack).all(axis=2)
            return bool(coincide.any(axis=1).all())

        if not len(drawn):
            return "plot.no-points", {}
        if not marks_every_observation(drawn):
            if marks_every_observation(drawn[:, ::-1]):  # each (x, y) turned into (y, x)
                return "plot.points-swapped", {}
            # Sorting each column by itself forgets which x goes with which y.
            if np.array_equal(np.sort(drawn, axis=0), np.sort(wanted, axis=0)):
                return "plot.points-mismatched", {}
            return "plot.points-missing", {}
        # Two corners (x, y) of the view. Each pair of limits is sorted, because an axis may run backwards.
        lower_left, upper_right = np.sort([drawing.xlim, drawing.ylim]).T
        if (wanted < lower_left - slack).any() or (wanted > upper_right + slack).any():
            return "plot.points-hidden", {}
        return None

    def lines(self, drawing: Any) -> Flaw | None:
        """Return a flaw unless both lines are drawn without a gap, from the smallest x to the largest."""
        slack = SLACK * np.abs(self._x).max()
        for name, b in self._lines.items():
            intervals = self._drawn_intervals(drawing, b)
            if not intervals:
                return self._why_absent(drawing, b), {"name": name}
            drawn_up_to = self._x.min()  # sweep from left to right, as far as the first gap
            for start, end in sorted(intervals):
                if start <= drawn_up_to + slack:  # this piece joins on
                    drawn_up_to = max(drawn_up_to, end)
            if drawn_up_to < self._x.max() - slack:
                return "plot.line-short", {"name": name}
        return None

    def _lack_of_data(self, drawing: Any) -> Flaw | None:
        """Return a flaw unless the drawing shows some of the data, however wrongly.

        Labels and a new figure earn nothing in a drawing without data.
        """
        drawn_points = list(drawing.markers)
        for stroke in drawing.strokes:
            drawn_points += stroke.points
        if not drawn_points:
            return "plot.empty", {}
        # It is enough that every x and every y occurs as either coordinate of some point.
        if np.isin(self._x, drawn_points).all() and np.isin(self._y, drawn_points).all():
            return None
        # It is also enough that a piece of either line is drawn, or of a common mistake for that line.
        for b in self._lines.values():
            if any(self._drawn_intervals(drawing, line) for line in (b, *_near_misses(b).values())):
                return None
        return "plot.no-data", {}

    def _why_absent(self, drawing: Any, b: NDArray[Any]) -> str:
        """Return the key of the message that says why the line `b` is not in the drawing.

        If a common wrong line is drawn instead, such as one without the intercept, the message names that mistake.
        """
        for key, near_miss in _near_misses(b).items():
            if self._drawn_intervals(drawing, near_miss):
                return key
        return "plot.line-absent"

    def _drawn_intervals(self, drawing: Any, b: NDArray[Any]) -> list[tuple[float, float]]:
        """Return the intervals of x over which some stroke runs along the line `b`. They may overlap."""
        intercept, slope = b[:2]  # any further coefficients are ignored
        height_bound = abs(intercept) + abs(slope) * np.abs(self._x).max()  # bounds the line's |y| over the data
        slack = SLACK * height_bound
        intervals = []
        for stroke in drawing.strokes:
            x, y = self._points_of(stroke).T
            distances = np.abs(intercept + slope * x - y)
            is_on_line = distances <= slack + LINE_ROUNDING * np.abs(y)
            both_ends_on_line = is_on_line[:-1] & is_on_line[1:]  # for each segment between two points in a row
            segments = itertools.pairwise(x)  # the x at which each segment starts, and the x at which it ends
            segments_on_line = itertools.compress(segments, both_ends_on_line)
            for start, end in segments_on_line:
                if start != end:  # an upright segment, or a repeated point, covers no x
                    intervals.append((min(start, end), max(start, end)))
        return intervals

    def _points_of(self, stroke: Any) -> NDArray[Any]:
        """Return a stroke's points as rows (x, y).

        An `endless` stroke, as `axline` draws it, runs on beyond the two points that define it. For such a stroke,
        return the points at which it passes the smallest and the largest x of the observations.
        """
        points = np.reshape(stroke.points, (-1, 2))
        if not stroke.endless or len(points) != POINTS_OF_ENDLESS_LINE:
            return points
        (x0, y0), (x1, y1) = points
        if x0 == x1:  # a vertical line passes no other x
            return points
        slope = (y1 - y0) / (x1 - x0)
        ends = np.array([self._x.min(), self._x.max()])
        return np.column_stack([ends, y0 + slope * (ends - x0)])


def _near_misses(b: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Return the lines that students often draw in place of `b`, each by the key of the message that names it."""
    return {"plot.line-swapped": b[::-1], "plot.line-no-intercept": b * [0, 1], "plot.line-wrong-sign": b * [1, -1]}
