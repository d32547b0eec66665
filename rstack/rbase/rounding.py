"""R's `round`, `signif` and `zapsmall`."""

import math
from typing import Any

import numpy as np

from rstack.core.arrays import Floats


def r_round(values: Any, digits: int) -> Any:
    """R's `round` of a number or an array: the nearer candidate as a double, and the even one only in a tie."""
    scale = 10.0**digits
    with np.errstate(invalid="ignore", over="ignore"):
        below = np.floor(values * scale)
        down, up = below / scale, np.ceil(values * scale) / scale
        take_up = (up - values < values - down) | ((up - values == values - down) & (below % 2 == 1))
    return np.where(np.abs(below) < 1e15, np.where(take_up, up, down), values)[()]


def signif(value: float, digits: int) -> float:
    """R rounds the scaled double, so a near tie can go the other way than in exact decimal rounding."""
    if not 1e-290 < abs(value) < math.inf:
        return value
    places = digits - 1 - math.floor(math.log10(abs(value)))
    scale = 10.0 ** abs(places)
    return round(value * scale) / scale if places >= 0 else round(value / scale) * scale


def zapsmall(values: Floats, digits: int) -> Floats:
    """Every value keeps the decimals that give the largest so many digits."""
    largest = np.abs(values).max()
    return r_round(values, max(math.floor(digits - math.log10(largest) + 0.5), 0) if largest else 0)
