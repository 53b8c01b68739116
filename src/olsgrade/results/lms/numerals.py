"""Numbers as a grade sheet writes them, such as 32,00 and 1,000.00."""

import re
from typing import NamedTuple

from olsgrade.common.rounding import rounded


class Numeral(NamedTuple):
    value: float
    decimal_mark: str
    decimals: int = 0  # how many it is written with


def read(text: str, usual_mark: str) -> Numeral | None:
    """None if it is no number, or could be either of two. `usual_mark` is the sheet's, as far as that is known."""
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3})", "", text.strip())
    if re.fullmatch(r"[0-9]+", text):
        return Numeral(float(text), usual_mark)
    if grouped := re.fullmatch(r"([0-9]{1,3}(?:([.,])[0-9]{3})+)(?!\2)([.,])([0-9]+)", text):
        return Numeral(float(f"{grouped[1].replace(grouped[2], '')}.{grouped[4]}"), grouped[3], len(grouped[4]))
    simple = re.fullmatch(r"([0-9]+)([.,])([0-9]+)", text)
    if simple is None or (len(simple[3]) == 3 and simple[2] != usual_mark):
        return None
    return Numeral(float(f"{simple[1]}.{simple[3]}"), simple[2], len(simple[3]))


def written(value: float, decimal_mark: str) -> str:
    return f"{rounded(value):.2f}".replace(".", decimal_mark)
