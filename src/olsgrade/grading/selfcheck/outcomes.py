"""Recognises a known mistake by what it does on the examples. A wrong name is worse than none.

An outcome is a short text. For wrong numbers it is their shape and one weighted sum of them.
"""

from collections.abc import Sequence

import numpy as np

from olsgrade.common.notebook_rules.comparing import items_in, numbers_in
from olsgrade.common.notebook_rules.dataframes import table_in

RIGHT, WRONG, EITHER = "ok", "wrong", "?"  # the last two where rounding decides the rest
CRASH, SEPARATOR = "crash", "; "
ENOUGH = 2  # evidence: see `_evidence`


def outcome_of(result: object) -> str:
    result = table.columns if (table := table_in(result)) else result
    array = numbers_in(result)
    if array is None:
        items = items_in(result)
        return repr(result)[:40].replace(";", ",") if items is None else ", ".join(map(outcome_of, items.values()))
    shape = "x".join(map(str, array.squeeze().shape))
    if not np.isfinite(array).all():
        return f"{shape}:not finite"
    entries = array.real.ravel() * 1.0
    total = entries @ np.log(np.arange(entries.size) + np.pi)
    return f"{shape}{'#' if (entries == np.round(entries)).all() else '~'}{total + 0:.7e}"


def is_same_outcome(known: str, seen: str) -> bool:
    if known == EITHER or (known == WRONG and seen != RIGHT):
        return True
    ours, theirs = known.split(", "), seen.split(", ")
    return len(ours) == len(theirs) and all(map(_is_same_item, ours, theirs))


def _is_same_item(known: str, seen: str) -> bool:
    """The sums agree in the digits that the known one has, give or take the last."""
    if known == seen:
        return True
    (shape, _, total), (other_shape, _, other) = (each.replace("#", "~").partition("~") for each in (known, seen))
    try:
        last_digit = 10.0 ** (int(total.partition("e")[2]) - len(total.partition(".")[2].partition("e")[0]))
        return shape == other_shape and float(total) != 0 and abs(float(total) - float(other)) < 1.5 * last_digit
    except ValueError:
        return False


def known_mistake(mistakes: Sequence[Sequence[str]], seen: Sequence[str]) -> str:
    """The words of the one mistake that does the same on every example. Empty if there is doubt."""
    fitting = {}
    for words, text in mistakes:
        known = text.split(SEPARATOR)
        if len(known) == len(seen) and all(map(is_same_outcome, known, seen)):
            fitting[words] = sum(map(_evidence, known))
    best = [words for words, evidence in fitting.items() if evidence >= max(ENOUGH, *fitting.values())]
    return best[0] if len(best) == 1 else ""


def _evidence(outcome: str) -> int:
    """Many mistakes crash, and several give the same whole numbers or word. Few give the same decimals."""
    return 0 if outcome in (RIGHT, WRONG, EITHER, CRASH) else ENOUGH if "~" in outcome else 1
