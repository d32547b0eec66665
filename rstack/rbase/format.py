"""Numbers as R prints them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np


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
