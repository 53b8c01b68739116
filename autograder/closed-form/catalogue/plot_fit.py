import matplotlib.pyplot as plt
import numpy as np

from olsgrade.ols import small
from olsgrade.ols.plots import FitPlot
from olsgrade.toolkit import Exercise, require

exercise = Exercise(small=small.plots())


@exercise.reference
def reference(x, y, b, b_true):
    require(np.ptp(x) > 0)
    return FitPlot(x, y, b, b_true)


@exercise.sound
def pyplot(x, y, b, b_true):
    plt.figure()
    plt.scatter(x, y, label="observed")
    plt.plot(x, b[0] + b[1] * x, label="fitted")
    plt.plot(x, b_true[0] + b_true[1] * x, "--", label="true")
    plt.xlabel("x")
    plt.ylabel("y")
    plt.legend()
    return plt.gca()


@exercise.sound
def endless_lines(x, y, b, b_true):
    ax = plt.figure().add_subplot(xlabel="x", ylabel="y")
    ax.plot(x, y, "ko", label="observed")
    ax.axline((0, b[0]), slope=b[1], label="fitted")
    ax.axline((0, b_true[0]), slope=b_true[1], linestyle="--", label="true")
    ax.figure.legend()
    return ax


@exercise.sound
def with_residuals(x, y, b, b_true):
    ax = plt.figure().add_subplot(xlabel="x", ylabel="y")
    ends = np.array([x.min(), x.max()])
    ax.vlines(x, y, b[0] + b[1] * x, color="silver")
    ax.errorbar(x, y, fmt="s")
    lines = ax.plot(ends, np.c_[np.ones(2), ends] @ np.c_[b, b_true])
    ax.legend(lines, ["fitted", "true"])
    return ax


@exercise.sound
def line_collection(x, y, b, b_true):
    from matplotlib.collections import LineCollection

    ax = plt.figure().add_subplot(xlabel="x", ylabel="y")
    ends = [x.min() - np.ptp(x), x.max() + np.ptp(x)]
    ax.add_collection(LineCollection([[(t, c[0] + c[1] * t) for t in ends] for c in (b, b_true)], label="lines"))
    ax.scatter(x, y, label="observed")
    ax.legend()
    return ax


@exercise.mistake(keeps=0.75)
def joins_the_points(x, y, b, b_true):
    """The observations are joined by a line and not drawn as points."""
    ax = plt.figure().add_subplot(xlabel="x", ylabel="y")
    ax.plot(x, y, x, b[0] + b[1] * x, x, b_true[0] + b_true[1] * x)
    ax.legend(["observed", "fitted", "true"])
    return ax


@exercise.mistake(keeps=0.67)
def swaps_coefficients(x, y, b, b_true):
    """Intercept and slope are swapped."""
    ax = plt.figure().add_subplot(xlabel="x", ylabel="y")
    ax.plot(x, y, "o", x, np.polyval(b, x), x, np.polyval(b_true, x))
    ax.legend(["observed", "fitted", "true"])
    return ax


@exercise.mistake(keeps=0.67)
def one_line(x, y, b, b_true):
    """The true line is missing."""
    ax = plt.figure().add_subplot(xlabel="x", ylabel="y")
    ax.plot(x, y, "o", x, b[0] + b[1] * x)
    ax.legend(["observed", "fitted"])
    return ax


@exercise.mistake(keeps=0.75)
def starts_at_zero(x, y, b, b_true):
    """The lines start at 0, though x can be negative."""
    ax = plt.figure().add_subplot(xlabel="x", ylabel="y")
    t = np.array([0, x.max()])
    ax.plot(x, y, "o", t, b[0] + b[1] * t, t, b_true[0] + b_true[1] * t)
    ax.legend(["observed", "fitted", "true"])
    return ax


@exercise.mistake(keeps=0.75)
def empty_legend(x, y, b, b_true):
    """Nothing has a label, so the legend is empty."""
    ax = plt.figure().add_subplot(xlabel="x", ylabel="y")
    ax.plot(x, y, "o", x, b[0] + b[1] * x, x, b_true[0] + b_true[1] * x)
    ax.legend()
    return ax


@exercise.mistake(keeps=0.75)
def no_new_figure(x, y, b, b_true):
    """It draws into whatever figure is open."""
    ax = plt.gca()
    ax.plot(x, y, "o", x, b[0] + b[1] * x, x, b_true[0] + b_true[1] * x)
    ax.set(xlabel="x", ylabel="y")
    ax.legend(["observed", "fitted", "true"])
    return ax
