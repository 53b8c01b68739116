"""Recognises a known mistake by what it gives on a self-check's examples. To name the wrong one is worse than none.

An outcome is a short text that sums up what an answer gave on one example. `olsgrade release` stores the outcomes of
each known mistake, and the student's are compared with those. For wrong numbers, the outcome is their shape and one
weighted sum of them, such as `2x3~1.2345678e+01`. A `#` in place of the `~` says that they are all whole numbers.
"""

from collections.abc import Sequence

import numpy as np

from olsgrade.common.notebook_rules.comparing import items_in, numbers_in
from olsgrade.common.notebook_rules.dataframes import table_in

RIGHT = "ok"  # the example passes
CRASH = "crash"  # it raises an exception
# These two are only stored, for a mistake whose result depends on rounding.
WRONG = "wrong"  # it fails, with any result
EITHER = "?"  # it may pass or fail
SEPARATOR = "; "  # between the outcomes of the examples, as they are stored
MAX_OUTCOME_TEXT = 40  # characters of a result that is no number
ENOUGH_EVIDENCE = 2  # to name a mistake: see `_evidence`


def outcome_of(result: object) -> str:
    """Return the outcome of a wrong result, which is a short text that sums it up.

    - A number or an array of numbers gives its shape and a weighted sum of its entries, as in `2x3~1.2345678e+01`.
    - A tuple, list or dict that makes no such array gives the outcomes of its items, joined with commas.
    - Anything else gives the start of its `repr`.
    """
    if table := table_in(result):  # a pandas table, of which only the entries count
        result = table.columns
    array = numbers_in(result)
    if array is None:
        items = items_in(result)  # a dict of the items by key or position, or None if the result is no container
        if items is None:
            return repr(result)[:MAX_OUTCOME_TEXT].replace(";", ",")  # a semicolon would pass for the separator
        return ", ".join(map(outcome_of, items.values()))

    shape = "x".join(map(str, array.squeeze().shape))  # without axes of length 1, and so empty for one number
    if not np.isfinite(array).all():
        return f"{shape}:not finite"
    entries = array.real.ravel() * 1.0  # as floats, also if they were integers or booleans
    weights = np.log(np.arange(entries.size) + np.pi)  # irregular, so that other entries hardly ever give the same sum
    weighted_sum = entries @ weights + 0  # adding 0 turns -0.0 into 0.0
    are_whole_numbers = (entries == np.round(entries)).all()
    symbol = "#" if are_whole_numbers else "~"
    return f"{shape}{symbol}{weighted_sum:.7e}"


def is_same_outcome(stored: str, observed: str) -> bool:
    """Tell whether an observed outcome fits the one that is stored for a mistake, item by item.

    A stored `EITHER` fits any outcome, and a stored `WRONG` fits any but a pass.
    """
    if stored == EITHER or (stored == WRONG and observed != RIGHT):
        return True
    stored_items = stored.split(", ")  # several items if the result was a container, and otherwise one
    observed_items = observed.split(", ")
    return len(stored_items) == len(observed_items) and all(map(_is_same_item, stored_items, observed_items))


def _is_same_item(stored: str, observed: str) -> bool:
    """Tell whether two outcomes of one item are equal, or have the same shape and nearly the same sum.

    A sum is stored with fewer digits if its last digits vary from run to run. Only the stored digits must agree, give
    or take 1 in the last. So a stored `2x3~1.234e+01` fits an observed `2x3~1.2345678e+01`.
    """
    if stored == observed:
        return True
    # For example, `2x3~1.234e+01` has the shape `2x3`, the decimals `234` and the exponent `+01`.
    stored_shape, _, stored_sum = stored.replace("#", "~").partition("~")
    observed_shape, _, observed_sum = observed.replace("#", "~").partition("~")
    mantissa, _, exponent = stored_sum.partition("e")
    _, _, decimals = mantissa.partition(".")
    try:
        unit_of_last_digit = 10.0 ** (int(exponent) - len(decimals))
        difference = abs(float(stored_sum) - float(observed_sum))
    except ValueError:  # one of them is not the outcome of numbers
        return False
    is_stored_sum_zero = float(stored_sum) == 0  # `0.000e+00` must match exactly, or every tiny sum would fit it
    are_sums_close = difference < 1.5 * unit_of_last_digit
    return stored_shape == observed_shape and are_sums_close and not is_stored_sum_zero


def known_mistake(mistakes: Sequence[Sequence[str]], observed: Sequence[str]) -> str:
    """Return the description of the known mistake that gives the `observed` outcomes on all examples, or "".

    Each of `mistakes` is a pair of a description and one outcome for each example, as in `("No .T", "ok; crash")`.
    Of several mistakes that fit, the one with the most evidence wins. A tie, or too little evidence, gives "".
    """
    evidence = {}  # for each mistake that fits, by its description
    for description, joined_outcomes in mistakes:
        stored = joined_outcomes.split(SEPARATOR)
        if len(stored) == len(observed) and all(map(is_same_outcome, stored, observed)):
            evidence[description] = sum(map(_evidence, stored))
    most = max(evidence.values(), default=0)
    best = [description for description in evidence if evidence[description] == most]
    return best[0] if len(best) == 1 and most >= ENOUGH_EVIDENCE else ""


def _evidence(outcome: str) -> int:
    """Return how strongly one matching outcome points to a mistake: 0, 1, or enough by itself.

    A pass or a crash is no evidence, since many mistakes give one. Whole numbers or a word count 1, since several
    mistakes give the same. Numbers with decimals are enough, since hardly any two mistakes give the same.
    """
    if outcome in (RIGHT, WRONG, EITHER, CRASH):
        return 0
    has_decimals = "~" in outcome  # as in `2x3~1.234e+01`, where whole numbers have a `#`
    return ENOUGH_EVIDENCE if has_decimals else 1
