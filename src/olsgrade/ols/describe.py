"""Turns arguments into a case, noting what kind of input they are, so that feedback can say where code fails."""

from typing import Any

import numpy as np

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.case import Case
from olsgrade.sandbox import wire

ILL_CONDITIONED = 1e6  # of XᵀX


def make_case(args: dict[str, Any], rank: int | None = None) -> Case:
    """The first argument is the data. `rank` is the rank that it is meant to have, whatever rounding did to it."""
    name, data = next(iter(args.items()))
    X = data.reshape(len(data), -1)
    m, n = X.shape
    sizes = [np.abs(values).max() or 1 for values in (X, args.get("y", X))]
    of_the_data = {
        "trait.vector": data.ndim == 1,
        "trait.integers": X.dtype.kind == "i",
        "trait.whole-numbers": (X == X.round()).all(),
        "trait.one-row": m == 1,
        "trait.one-column": n == 1,
        "trait.few-columns": n <= 2,
        "trait.not-two-columns": n != 2,
        "trait.one-row-or-column": min(m, n) == 1,
        "trait.square": m == n,
        "trait.symmetric": m == n and (X == X.T).all(),
        "trait.wide": m < n,
        "trait.tall": m > n,
        "trait.negative-entry": (X < 0).any(),
        "trait.zero-entry": (X == 0).any(),
        "trait.zero-column": not X.any(axis=0).all(),
        "trait.ones-column": (X == 1).all(axis=0).any(),
        "trait.constant-column": (X == X[0]).all(axis=0).any(),
    }
    is_small, is_large = min(sizes) < 1e-3, max(sizes) > 1e4
    of_the_scale = {"trait.small": is_small, "trait.small-or-large": is_small or is_large, "trait.large": is_large}
    traits = [*_holding(of_the_data, name=name), *_holding(of_the_scale)]
    for other, value in args.items():
        if isinstance(value, int | float):
            traits += _holding({"trait.0": value == 0, "trait.1": value == 1, "trait.negative": value < 0}, name=other)
        else:
            traits += _holding({"trait.all-zeros": not value.any()}, name=other)
    remark: Words = ""
    if rank:
        s = np.linalg.svd(X, compute_uv=False)
        condition = (s[0] / s[rank - 1]) ** 2
        traits += _holding(
            {"trait.dependent": rank < n, "trait.ill-conditioned": condition > ILL_CONDITIONED}, name=name
        )
        if rank < n:
            remark = message("remark.dependent", name=name, rank=int(rank))
        elif condition > ILL_CONDITIONED / 10:
            remark = message("remark.nearly-dependent", name=name, condition=condition)
    packed: dict[str, Any] = {k: wire.pack(v.item() if isinstance(v, np.generic) else v) for k, v in args.items()}
    facts: dict[str, int | float] = {} if rank is None else {"rank": rank}
    return Case(packed, facts, tuple(traits), remark)


def _holding(traits: dict[str, Any], **fields: str) -> list[Message]:
    return [Message(key, {**fields}) for key, holds in traits.items() if holds]
