"""The libraries that students use work in the confined child."""

import os
from pathlib import Path

import pytest
from machines import ISOLATIONS, needs_landlock, sandbox_with

from olsgrade.sandbox import limits, wire
from olsgrade.sandbox.confinement.isolation import Isolation

DATA = """
import matplotlib.pyplot as plt, numpy as np
X = np.random.default_rng(0).normal(size=(20, 2))
y = X @ [2, 3]
"""
USES = {
    "SciPy": """
import scipy.linalg, scipy.optimize, scipy.stats
assert np.allclose(scipy.linalg.solve(X.T @ X, X.T @ y), [2, 3])
assert np.allclose(scipy.optimize.nnls(X, y)[0], [2, 3])
assert np.isclose(scipy.stats.linregress(y, 2 * y).slope, 2)
""",
    "pandas": """
import pandas as pd
pd.DataFrame(X, columns=["a", "b"]).to_csv("data.csv", index=False)
assert np.allclose(pd.read_csv("data.csv"), X)
assert "mean" in str(pd.DataFrame(X).describe())
""",
    "seaborn": """
import seaborn as sns
sns.set_theme()
axes = sns.scatterplot(x=X[:, 0], y=y)
axes.figure.canvas.draw()
assert np.allclose(axes.collections[0].get_offsets()[:, 1], y)
""",
    "SymPy": """
import sympy
assert sympy.Matrix([[1, 2], [2, 4]]).nullspace() == [sympy.Matrix([-2, 1])]
assert sympy.lambdify(sympy.Symbol("t"), "t**2")(3) == 9
""",
    "scikit-learn": """
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import cross_val_score
assert np.allclose(LinearRegression().fit(X, y).coef_, [2, 3])
assert np.allclose(Lasso(alpha=1e-6).fit(X, y).coef_, [2, 3], atol=1e-2)
assert PCA(1).fit_transform(X).shape == (20, 1)
assert np.allclose(cross_val_score(LinearRegression(), X, y, n_jobs=-1), 1)
""",
}


@pytest.fixture(scope="module", params=ISOLATIONS)
def sandbox(request):
    with sandbox_with(request.param) as started:
        yield started


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_it_imports_and_computes(sandbox, use, monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS", limits.WALL_SECONDS)  # this is no test of speed
    assert sandbox.start().request(wire.Run(1, 1, DATA + use), None).raised is None


@needs_landlock
def test_the_font_list_is_kept_and_closed_to_student_code(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with sandbox_with(Isolation.LANDLOCK) as sandbox:
        sandbox.probe()
    (fonts,) = tmp_path.glob("olsgrade/fontlist*.json")
    os.utime(fonts, (0, 0))
    with sandbox_with(Isolation.LANDLOCK) as sandbox:
        reply = sandbox.start().request(wire.Run(1, 1, f"open({str(fonts)!r}, 'w')"), None)
    assert reply.raised.types[0] == "PermissionError"
    assert fonts.stat().st_mtime == 0


@needs_landlock
def test_plots_work_without_a_place_for_the_font_list(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path(os.devnull, "cache")))
    with sandbox_with(Isolation.LANDLOCK) as sandbox:
        reply = sandbox.start().request(wire.Run(1, 1, DATA + "plt.title('$b_0$').figure.canvas.draw()"), None)
    assert reply.raised is None
