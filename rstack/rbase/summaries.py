"""What R's printed summaries are made of: rounded numbers, p-values and six-number summaries."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rstack.core.arrays import Floats
from rstack.rbase.format import format_number, format_numbers
from rstack.rbase.statistics import r_mean, r_quantile

SIX_NUMBERS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
EPSILON = float(np.finfo(float).eps)


def six_numbers(values: Floats) -> Floats:
    """R's `summary` of a vector, without its missing values."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.full(len(SIX_NUMBERS), np.nan)
    return np.insert(r_quantile(known, np.linspace(0, 1, 5)), 3, r_mean(known))


def r_round(values: Any, digits: int) -> Any:
    """R's `round` of a number or an array: the nearer candidate as a double, and the even one only in a tie."""
    scale = 10.0**digits
    with np.errstate(invalid="ignore", over="ignore"):
        below = np.floor(values * scale)
        down, up = below / scale, np.ceil(values * scale) / scale
        take_up = (up - values < values - down) | ((up - values == values - down) & (below % 2 == 1))
    return np.where(np.abs(below) < 1e15, np.where(take_up, up, down), values)[()]


def format_p_values(p_values: Iterable[float], digits: int) -> list[str]:
    """R's `format.pval`: large and small values are formatted apart, and the negligible as a bound."""
    values = np.array(list(p_values), dtype=np.float64)
    texts = np.full(len(values), "NA", dtype=object)
    large = values >= (1e-4 if digits > 1 else 1e-3)
    for group in (large, ~large & (values >= EPSILON)):
        texts[group] = format_numbers(values[group], digits)
    width = max(map(len, texts[values >= EPSILON]), default=None)
    digits = max(1, digits - 2)
    if width is not None and digits > 1 and digits + 6 > width:
        digits = max(1, width - 7)
    tight = digits == 1 and (width is None or width <= 6)
    texts[values < EPSILON] = ("<" if tight else "< ") + format_number(EPSILON, digits)
    return list(texts)
