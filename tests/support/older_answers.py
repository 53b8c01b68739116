"""Right answers that need NumPy 1.26 or Matplotlib 3.8. `check_older.py` runs them on those very libraries."""

import textwrap

PLOT = """_, ax = plt.subplots()
ax.scatter(x, y, label="data")
ax.plot(x, b[0] + b[1] * x, x, b_true[0] + b_true[1] * x)
ax.set(xlabel="x", ylabel="y")
ax.legend()
{}
return ax"""
LOOP = "G = np.zeros((len(X.T), len(X.T)), {})\nfor i, j in np.ndindex(G.shape):\n    {}\nreturn G"
SIGNATURES = {"gram": "X", "sse": "X, y, b", "plot_fit": "x, y, b, b_true"}
# The exercise, what comes before its function, the function's body, and a word of the advice.
CASES = {
    "float of 1x1": ("sse", "", "r = (y - X @ b)[:, None]\nreturn float(r.T @ r)", ".item()"),
    "float of a matrix": ("sse", "", "r = np.matrix(y - X @ b)\nreturn float(r * r.T)", ".item()"),
    "math of 1x1": ("sse", "import math", "r = (y - X @ b)[:, None]\nreturn math.sqrt(r.T @ r) ** 2", ".item()"),
    "printed 1x1": ("sse", "", "r = y - X @ b\nprint('%f %d' % (r[:1], r[:1]))\nreturn r @ r", ".item()"),
    "float64 of 1x1": ("sse", "", "r = (y - X @ b)[:, None]\nreturn np.float64(r.T @ r)", ".item()"),
    "tests for float64": (
        "sse",
        "",
        "r = y - X @ b\nassert isinstance(r @ r, np.float64) and np.issubdtype(r.dtype, np.float64)\n"
        "return min(r @ r, np.Inf)",
        "np.inf",
    ),
    "the type is float64": (
        "sse",
        "",
        "r = y - X @ b\nassert type(r @ r) is np.float64 and np.float64([1, 2]).size == 2 and np.float64() == 0\n"
        "return min(r @ r, np.Inf)",
        "np.inf",
    ),
    "stored in an entry": ("gram", "", LOOP.format("float", "G[i, j] = X[:, i] @ X[:, [j]]"), ".item()"),
    "in a complex entry": ("gram", "", LOOP.format("'complex_'", "G[i][j] = X[:, i] @ X[:, [j]]"), ".item()"),
    "itemset": ("gram", "", LOOP.format("np.float_", "G.itemset((i, j), X[:, i] @ X[:, j])"), "array[index]"),
    "mat": ("gram", "", "return np.mat(X).T * X", "np.asmatrix"),
    "imported mat": ("gram", "from numpy import mat as m", "return m(X).T * X", "np.asmatrix"),
    "star": ("gram", "from numpy import *", "return mat(X).T * X * max(1, 0.5) * min(1, Inf)", ""),
    "constants": ("gram", "", "return np.clip(X.T @ X, np.NINF, np.Inf) + np.PZERO", "np.inf"),
    "reductions": ("gram", "", "return X.T @ X * np.product([1]) * np.alltrue(np.in1d([1], [1]))", "np.prod"),
    "asfarray": ("gram", "", "return np.row_stack([np.asfarray(c) @ X for c in X.T])", "dtype=float"),
    "np.math": ("sse", "", "return np.math.fsum((y - X @ b) ** 2)", "`math`"),
    "linalg.linalg": ("sse", "from numpy.linalg.linalg import norm", "return norm(y - X @ b) ** 2", ""),
    "private module": ("gram", "from numpy.lib.twodim_base import eye", "return X.T @ eye(len(X)) @ X", ""),
    "ptp": ("gram", "", "return X.T @ X + 0 * X.ptp()", "np.ptp"),
    "copy": ("gram", "", "return np.array(X.tolist(), copy=False).T @ X", "np.asarray"),
    "generator": ("sse", "", "return np.sum(r * r for r in y - X @ b)", "`sum(x"),
    "newshape": ("gram", "", "return np.reshape(X.T @ X, newshape=(len(X.T), -1))", "(shape="),
    "empty is false": ("gram", "", "return None if X[:0] else X.T @ X", "size"),
    "get_cmap": ("plot_fit", "", PLOT.format("plt.cm.get_cmap('tab10', 3)"), "plt.get_cmap"),
    "legendHandles": ("plot_fit", "", PLOT.format("ax.legend().legendHandles[0].set_alpha(1)"), "legend_handles"),
    "mixed legend": ("plot_fit", "", PLOT.format("ax.legend(ax.lines, labels=['a', 'b'])"), "legend(lines, names)"),
    "plot_date": ("plot_fit", "", PLOT.format("plt.plot_date([], [], xdate=False)"), "`plot`"),
}


def source(exercise, before, body):
    return f"{before}\ndef {exercise}({SIGNATURES[exercise]}):\n{textwrap.indent(body, '    ')}"
