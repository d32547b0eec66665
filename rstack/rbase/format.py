"""Numbers as R prints them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from rstack.core.arrays import Array
from rstack.core.doubles import EPSILON


def format_numbers(values: Iterable[float], digits: int = 7, nsmall: int = 0, na: str = "NA") -> list[str]:
    """R's `format` of a vector: one width and notation, with the fewest digits that serve every entry.

    NaN stands for R's missing value, and prints as `na`.
    """
    numbers = [float(value) + 0.0 for value in values]
    notation = _notation([number for number in numbers if math.isfinite(number)], digits, nsmall)
    special = {math.inf: "Inf", -math.inf: "-Inf"}
    return pad_left(format(x, notation) if math.isfinite(x) else special.get(x, na) for x in numbers)


def format_number(value: float, digits: int = 7, nsmall: int = 0) -> str:
    """One number, as `format` and `cat` give it."""
    return format_numbers([value], digits, nsmall)[0]


def number_text(value: float) -> str:
    """R's `as.character` of a number."""
    return format_number(value, digits=15)


def format_column(values: Iterable[Any], digits: int = 7, na: str = "NA") -> list[str]:
    """R's `format` of a logical, integer, double or text column."""
    items = list(values)
    if all(isinstance(item, bool | np.bool_) for item in items):
        return pad_left(str(item).upper() for item in items)
    if all(isinstance(item, int | np.integer) for item in items):
        return pad_left(str(item) for item in items)
    if all(isinstance(item, int | float | np.number) for item in items):
        return format_numbers(items, digits, na=na)
    texts = [str(item) for item in items]
    width = max(map(len, texts))
    return [text.ljust(width) for text in texts]


def pad_left(texts: Iterable[str]) -> list[str]:
    items = list(texts)
    width = max(map(len, items), default=0)
    return [item.rjust(width) for item in items]


def _notation(numbers: list[float], digits: int, nsmall: int) -> str:
    """A format specification: fixed, unless scientific notation is narrower."""
    if not numbers:
        return ""
    whole_width, decimals, significant, exponent_width = 1, 0, 1, 4
    for number in numbers:
        mantissa, power = f"{abs(number):.{digits - 1}e}".split("e")
        exponent = int(power)
        needed = max(len(mantissa.replace(".", "").rstrip("0")), 1)
        whole_width = max(whole_width, max(exponent + 1, 1) + (number < 0))
        decimals = max(decimals, needed - exponent - 1)
        significant = max(significant, needed)
        exponent_width = max(exponent_width, len(power) + 1)
    fixed_width = whole_width + (decimals + 1 if decimals else 0)
    scientific_width = (min(numbers) < 0) + significant + (significant > 1) + exponent_width
    return f".{max(decimals, nsmall)}f" if fixed_width <= scientific_width else f".{significant - 1}e"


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


def format_cells(values: Array) -> Array:
    """A matrix with all its cells in one format, as R prints a table."""
    return np.reshape(format_column(values.ravel()), values.shape)
