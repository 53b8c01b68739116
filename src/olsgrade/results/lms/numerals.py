"""Numbers as a grade sheet writes them, such as 32,00 and 1,000.00. A decimal mark is the "." or "," in them."""

import re
from typing import NamedTuple

from olsgrade.common.rounding import rounded

GROUP_SIZE = 3  # the digits after a thousands separator
SPACE_AS_SEPARATOR = re.compile(r"(?<=\d)[\s'’](?=\d{3})")  # in 1 000, and in the Swiss 1'000
INTEGER = re.compile(r"[0-9]+")
DECIMAL = re.compile(r"(?P<whole>[0-9]+)(?P<mark>[.,])(?P<decimals>[0-9]+)")
GROUPED_DECIMAL = re.compile(  # 1,000.00 or 1.000,00. The mark must differ from the separator, so not 1,000,000
    r"(?P<whole>[0-9]{1,3}(?P<separator>[.,])[0-9]{3}(?:(?P=separator)[0-9]{3})*)"
    r"(?!(?P=separator))(?P<mark>[.,])(?P<decimals>[0-9]+)"
)


class Numeral(NamedTuple):
    """A number, and how it was written."""

    value: float
    decimal_mark: str
    decimals: int = 0  # how many digits follow the decimal mark


def read(text: str, usual_decimal_mark: str) -> Numeral | None:
    """Parse an unsigned number. Return None if the text is not an unsigned number, or is ambiguous.

    `usual_decimal_mark` is the mark that the sheet is thought to use. With a comma as the usual mark, "1,500" is read
    as 1.5. With a point as the usual mark, "1,500" is ambiguous, because it could be 1.5 or 1500.
    """
    text = SPACE_AS_SEPARATOR.sub("", text.strip())
    if INTEGER.fullmatch(text):
        return Numeral(float(text), usual_decimal_mark)
    if match := GROUPED_DECIMAL.fullmatch(text):
        whole = match["whole"].replace(match["separator"], "")
    elif match := DECIMAL.fullmatch(text):
        whole = match["whole"]
        may_be_thousands = len(match["decimals"]) == GROUP_SIZE and match["mark"] != usual_decimal_mark
        if may_be_thousands:
            return None
    else:
        return None
    return Numeral(float(f"{whole}.{match['decimals']}"), match["mark"], len(match["decimals"]))


def written(value: float, decimal_mark: str) -> str:
    """Format a grade with two decimals, a half going up: 14.125 with a comma is "14,13"."""
    return f"{rounded(value):.2f}".replace(".", decimal_mark)
