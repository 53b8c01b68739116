"""The one way in which marks are rounded: a half goes up."""

from decimal import ROUND_HALF_UP, Decimal

NOISE_DIGITS = 9  # beyond these, a sum of marks holds only the error of floating point


def rounded(value: float, decimals: int = 2) -> float:
    """Round to this many decimals, so that 14.125 gives 14.13 and 13.875 gives 13.88."""
    exact = Decimal(f"{value:.{NOISE_DIGITS}f}")
    return float(exact.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)) + 0.0  # which turns -0.0 into 0.0
