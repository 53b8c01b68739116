"""The self-check of a plot of observations with two lines."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from numpy.typing import NDArray

from olsgrade.selfcheck.calling import Answer, Trial
from olsgrade.selfcheck.failure import Failure

Points = NDArray[Any]  # a row (x, y) for each


def selfcheck_plot(function: Answer, x: list[float], y: list[float], b: list[float], b_true: list[float]) -> None:
    """The Axes that comes back must be in a new figure, and hold everything that the task lists."""
    figures: list[object] = [plt.figure()]
    for _ in range(2):
        trial = Trial(function, [x, y, b, b_true])
        ax = _returned_axes(trial)
        if ax.figure in figures:
            raise _flaw(trial, "It drew in an existing figure.", "Start a new one on every call.")
        figures.append(ax.figure)
    points, lines = _drawn(ax)
    if not all(np.isclose(points, observation).all(axis=1).any() for observation in np.transpose([x, y])):
        raise _flaw(trial, "The plot does not show every observation.", "Draw each (x, y) as a marker.")
    for name, (intercept, slope) in {"b": b, "b_true": b_true}.items():
        reach: list[float] = []
        for vertices, endless in lines:
            if np.allclose(vertices[:, 1], intercept + slope * vertices[:, 0]):
                reach.extend([-np.inf, np.inf] if endless else vertices[:, 0])
        if not reach:
            raise _flaw(trial, f"The plot has no line for {name}.", "Draw both lines. The intercept comes first.")
        if not _covers(reach, x):
            raise _flaw(trial, f"The line for {name} stops short.", "Draw it from min(x) to max(x).")
    for name, axis, values in [("x", ax.xaxis, x), ("y", ax.yaxis, y)]:
        if not _covers(list(axis.get_view_interval()), values):
            raise _flaw(trial, "Some observations are out of view.", f"Widen the {name} limits.")
        shared_label = getattr(ax.figure, f"get_sup{name}label")()
        if not (axis.get_label_text() + shared_label).strip():
            raise _flaw(trial, f"The {name} axis has no label.", "Label both axes.")
    if not any(legend.get_texts() for legend in ax.figure.findobj(Legend)):
        raise _flaw(trial, "The plot has no legend entries.", "Label what you draw, then add a legend.")


def _returned_axes(trial: Trial) -> Axes:
    ax = trial.result
    if not isinstance(ax, Axes):
        raise trial.failure({"Returned": f"a {type(ax).__name__}"}, "Return the Axes that you drew on.")
    if not ax.has_data():
        rows = {"Returned": "an empty Axes"}
        for call in trial.watch.library_calls:
            if (call.library, call.function) == ("matplotlib", "show"):
                hint = (
                    "plt.show() closes the figure, so a plt.gca() after it starts an empty one. Leave plt.show() out."
                )
                raise trial.failure(rows | {"Your line": call.line}, hint)
        raise trial.failure(rows, "Return the Axes that you drew on.")
    return ax


def _flaw(trial: Trial, problem: str, hint: str) -> Failure:
    """No one line is to blame for what a plot lacks."""
    return trial.failure({"Your line": "", "Problem": problem}, hint)


def _covers(reach: list[float], values: list[float]) -> bool:
    return min(reach) <= min(values) + 1e-6 and max(reach) >= max(values) - 1e-6


def _drawn(ax: Any) -> tuple[Points, list[tuple[Points, bool]]]:
    """The points and the lines, in data coordinates. Each line is its vertices, and whether it is endless."""
    points, lines = [np.empty((0, 2))], []
    for line in ax.lines:
        vertices = (line.get_transform() - ax.transData).transform(line.get_xydata())
        if line.get_visible() and str(line.get_marker()).strip().lower() not in ("none", ""):
            points.append(vertices)
        if line.get_visible() and line.get_linestyle() != "None":
            lines.append((vertices, type(line).__name__.endswith("AxLine")))
    for group in ax.collections:
        if group.get_visible() and hasattr(group, "get_segments"):
            lines += [(vertices, False) for vertices in group.get_segments()]
        elif group.get_visible():
            points.append(np.asarray(group.get_offsets()))
    return np.vstack(points), [(vertices, endless) for vertices, endless in lines if len(vertices) > 1]
