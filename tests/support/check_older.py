"""Shows that the answers in `older_answers.py` are right on the real old libraries. It needs no olsgrade.

python -m venv old && old/bin/pip install numpy==1.26.4 matplotlib==3.8.0 && old/bin/python tests/support/check_older.py
"""

import warnings

import matplotlib.pyplot as plt
import numpy as np
import older_answers

X, y, b = np.array([[1.0, 2], [3, 1], [2, 5]]), np.array([1.0, 4, 2]), np.array([0.5, 2])
IS_RIGHT = {
    "gram": lambda gram: np.array_equal(gram(X), [[14, 15], [15, 30]]),
    "sse": lambda sse: np.shape(sse(X, y, b)) == () and np.isclose(sse(X, y, b), 93.5),
    "plot_fit": lambda plot_fit: len(plot_fit(y, y, b, b).get_legend().get_texts()) > 0,
}

if __name__ == "__main__":
    assert np.__version__.startswith("1.26"), "run this with the old libraries"
    warnings.simplefilter("ignore")
    for name, (exercise, before, body, _) in older_answers.CASES.items():
        namespace = {"np": np, "plt": plt}
        exec(older_answers.source(exercise, before, body), namespace)
        assert IS_RIGHT[exercise](namespace[exercise]), name
    print(f"{len(older_answers.CASES)} passed, 0 failed")
