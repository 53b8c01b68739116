"""The self-check of a plot of observations with two lines. A lesson that calls it gets this file's code.

A `Failure` explains itself in rows: a dict from the key of a label, such as `row.hint`, to its text. An empty text
hides its row. `CAUSE` is the label of the row that names the mistake.
"""

import numpy as np
from matplotlib.axes import Axes

from olsgrade.common.notebook_rules.figure import describe
from olsgrade.grading.selfcheck.calling import Answer, ExampleCall
from olsgrade.grading.selfcheck.failure import CAUSE
from olsgrade.grading.selfcheck.hints import error_rows
from olsgrade.grading.selfcheck.state import message_text
from olsgrade.ols.fit_plot import PlotJudge


def selfcheck_plot(function: Answer, x: list[float], y: list[float], b: list[float], b_true: list[float]) -> None:
    """Raise `Failure` unless the function returns an Axes in a new figure, with all that the task lists.

    That is the points (x, y), the lines with the coefficients `b` and `b_true`, labels and a legend. The function is
    called twice, to see whether it draws in the same figure again.
    """
    args = [x, y, b, b_true]
    judge = PlotJudge(*(np.array(values, dtype=float) for values in args))
    used_figures: list[object] = []
    for _ in range(2):
        # This calls the function. With `may_raise`, neither an exception nor a result of None raises `Failure` yet.
        # Both are reported below, where None gets a message that asks for the Axes.
        call = ExampleCall(function, args, may_raise=True)
        if call.raised:
            raise call.failure(error_rows(call.raised))
        axes = call.result
        if not isinstance(axes, Axes):
            cause = message_text("form.axes-not-returned")
            raise call.failure({"row.returned": type(axes).__name__, CAUSE: cause})
        drawing = describe(axes, new_figure=axes.figure not in used_figures)  # what the Axes shows, as plain data
        used_figures.append(axes.figure)

        for find_flaw in (judge.figure, judge.points, judge.lines, judge.labels):
            if flaw := find_flaw(drawing):
                key, fields = flaw  # of the message that says what is wrong
                # The row that quotes the student's line of code is hidden, since no one line is to blame.
                rows = {"row.your-line": "", CAUSE: message_text(key, **fields)}
                # `plt.show()` closes the figure, so an answer that then returns `plt.gca()` returns an empty Axes.
                # `co_names` has the names that the function's code mentions.
                if key == "plot.empty" and "show" in function.__code__.co_names:
                    rows["row.hint"] = message_text("plot.shown-early")
                raise call.failure(rows)
