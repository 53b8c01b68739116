"""Turns arguments into a case, noting what kind of input they are, so that feedback can say where code fails."""

from typing import Any

import numpy as np

from olsgrade.grading.case import Case
from olsgrade.sandbox import wire

ILL_CONDITIONED = 1e6  # of XᵀX


def make_case(args: dict[str, Any], rank: int | None = None) -> Case:
    """The first argument is the data. `rank` is the rank that it is meant to have, whatever rounding did to it."""
    name, data = next(iter(args.items()))
    X = data.reshape(len(data), -1)
    m, n = X.shape
    sizes = [np.abs(values).max() or 1 for values in (X, args.get("y", X))]
    traits = {
        f"{name} is a vector": data.ndim == 1,
        f"{name} holds integers": X.dtype.kind == "i",
        f"{name} holds whole numbers only": (X == X.round()).all(),
        f"{name} has one row": m == 1,
        f"{name} has one column": n == 1,
        f"{name} has at most two columns": n <= 2,
        f"{name} does not have exactly two columns": n != 2,
        f"{name} has one row or one column": min(m, n) == 1,
        f"{name} is square": m == n,
        f"{name} is symmetric": m == n and (X == X.T).all(),
        f"{name} has more columns than rows": m < n,
        f"{name} has more rows than columns": m > n,
        f"{name} has a negative entry": (X < 0).any(),
        f"{name} has a zero entry": (X == 0).any(),
        f"{name} has a column of zeros": not X.any(axis=0).all(),
        f"{name} has a column of ones": (X == 1).all(axis=0).any(),
        f"{name} has a constant column": (X == X[0]).all(axis=0).any(),
        "the data are very small (look for a fixed threshold or constant)": min(sizes) < 1e-3,
        "the data are very small or very large (look for a fixed threshold or constant)": min(sizes) < 1e-3
        or max(sizes) > 1e4,
        "the data are very large": max(sizes) > 1e4,
    }
    for other, value in args.items():
        if isinstance(value, int | float):
            traits |= {f"{other} is 0": value == 0, f"{other} is 1": value == 1, f"{other} is negative": value < 0}
        else:
            traits[f"{other} is all zeros"] = not value.any()
    remark = ""
    if rank:
        s = np.linalg.svd(X, compute_uv=False)
        condition = (s[0] / s[rank - 1]) ** 2
        traits[f"the columns of {name} are dependent"] = rank < n
        traits[f"{name} is ill-conditioned"] = condition > ILL_CONDITIONED
        if rank < n:
            remark = f"The columns of {name} are dependent: its rank is {rank}."
        elif condition > ILL_CONDITIONED / 10:
            remark = f"The columns are nearly dependent: the condition number of {name}ᵀ{name} is {condition:.1e}."
    packed: dict[str, Any] = {k: wire.pack(v.item() if isinstance(v, np.generic) else v) for k, v in args.items()}
    facts: dict[str, int | float] = {} if rank is None else {"rank": rank}
    return Case(packed, facts, tuple(trait for trait, holds in traits.items() if holds), remark)
