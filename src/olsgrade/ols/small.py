"""Strategies for cases in small whole numbers. Feedback shrinks on these; marks never depend on them."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from olsgrade.grading.case import Case
from olsgrade.ols import exact
from olsgrade.ols.describe import make_case
from olsgrade.ols.exact import Floats

SHAPES = [(2, 2), (3, 2), (2, 3), (1, 1), (2, 1), (1, 2), (3, 3), (4, 3)]
SCALES = st.sampled_from([1, 1, 1, 1, 0.5, 1e-6, 1e6])
# Entries shrink towards these and not towards all ones, on which many different mistakes give the same result.
PLAIN = [1, 2, 3, 1, 2, 1, 1, 3, 2, 2, 1, 1]
OFFSETS = st.sampled_from([0, -1, 1, -2, -3, -4])


@st.composite
def arrays(draw: st.DrawFn, *shape: int) -> Floats:
    return np.array([entry + draw(OFFSETS) for entry in np.resize(PLAIN, np.prod(shape))], dtype=float).reshape(shape)


@st.composite
def cases(draw: st.DrawFn, /, names: str, shapes: list[tuple[int, int]] = SHAPES, **more: Any) -> Case:
    """`names` is the matrix, then optionally a vector with an entry per row, then one with an entry per column.

    Each of `more` is a strategy, or a function from the matrix to a strategy.
    """
    m, n = draw(st.sampled_from(shapes))
    values = [draw(arrays(*shape)) for _, shape in zip(names.split(), [(m, n), (m,), (n,)], strict=False)]
    rank, scale = exact.rank(values[0]), draw(SCALES)
    values[:2] = [(value * scale).round(9) for value in values[:2]]
    args: dict[str, Any] = dict(zip(names.split(), values, strict=True))
    args |= {name: draw(value(values[0]) if callable(value) else value) for name, value in more.items()}
    return make_case(args, rank)
