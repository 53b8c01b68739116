"""The self-check of a plot of observations with two lines. A lesson that calls it gets this file's code."""

import numpy as np
from matplotlib.axes import Axes

from olsgrade.common.notebook_rules.figure import describe
from olsgrade.grading.selfcheck.calling import Answer, ExampleCall
from olsgrade.grading.selfcheck.failure import CAUSE
from olsgrade.grading.selfcheck.hints import error_rows
from olsgrade.grading.selfcheck.state import message_text
from olsgrade.ols.fit_plot import PlotJudge


def selfcheck_plot(function: Answer, x: list[float], y: list[float], b: list[float], b_true: list[float]) -> None:
    """The Axes that comes back must be in a new figure, and hold everything that the task lists."""
    judge = PlotJudge(*(np.array(each, dtype=float) for each in (x, y, b, b_true)))
    figures: list[object] = []
    for _ in range(2):
        call = ExampleCall(function, [x, y, b, b_true], may_raise=True)
        ax = call.result
        if call.raised:
            raise call.failure(error_rows(call.raised))
        if not isinstance(ax, Axes):
            raise call.failure({"row.returned": type(ax).__name__, CAUSE: message_text("form.axes-not-returned")})
        drawing = describe(ax, ax.figure not in figures)
        figures.append(ax.figure)
        for key, fields in filter(
            None, (each(drawing) for each in (judge.figure, judge.points, judge.lines, judge.labels))
        ):
            rows = {"row.your-line": "", CAUSE: message_text(key, **fields)}  # no one line is to blame
            is_shown = key == "plot.empty" and "show" in function.__code__.co_names
            raise call.failure(rows | ({"row.hint": message_text("plot.shown-early")} if is_shown else {}))
