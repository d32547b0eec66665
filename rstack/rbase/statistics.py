"""Sums and means in R's own extended precision. The last bit decides ties between candidates.

They are slow on large tables and cannot run inside a kernel; `extended` serves there.
"""

from typing import Any

import numpy as np

from rstack.core.arrays import Array


def sum_in_order(terms: Array, axis: int) -> Array:
    """In extended precision, from first to last. numpy's own sum adds a contiguous axis in pairs."""
    if not terms.size:
        return terms.sum(axis=axis, dtype=np.longdouble)
    return np.add.accumulate(terms, axis=axis, dtype=np.longdouble).take(-1, axis=axis)


def r_sum(values: Array, axis: int = 0) -> Any:
    return sum_in_order(np.asarray(values), axis).astype(np.float64)[()]


def r_mean(values: Array, axis: int = 0) -> Any:
    """R's `mean`: an extended-precision quotient, corrected by the mean of its residuals."""
    wide = np.asarray(values, dtype=np.longdouble)
    n = wide.shape[axis]
    first = sum_in_order(wide, axis) / n
    with np.errstate(invalid="ignore"):
        corrected = first + sum_in_order(wide - np.expand_dims(first, axis), axis) / n
    return np.where(np.isfinite(first), corrected, first).astype(np.float64)[()]


def r_sd(values: Array, axis: int = 0) -> Any:
    n = values.shape[axis]
    residuals = values.astype(np.longdouble) - np.expand_dims(r_mean(values, axis), axis)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.sqrt(((residuals * residuals).sum(axis=axis) / (n - 1)).astype(np.float64))
