"""The one way in which marks are rounded: a half goes up."""

from decimal import ROUND_HALF_UP, Decimal

NOISE_DIGITS = 9  # beyond these decimals, a sum of marks holds only the error of floating point


def rounded(value: float, decimals: int = 2) -> float:
    """Round to this many decimals, with a half going away from zero: 14.125 gives 14.13, and 13.875 gives 13.88."""
    without_noise = Decimal(f"{value:.{NOISE_DIGITS}f}")
    last_place = Decimal(10) ** -decimals
    return float(without_noise.quantize(last_place, ROUND_HALF_UP)) + 0.0  # adding 0.0 turns -0.0 into 0.0
