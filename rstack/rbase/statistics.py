"""Sums and means rounded as R rounds them. The last bit decides ties between candidates."""

from typing import Any

import numpy as np

from rstack.core.arrays import Array, Floats


def sum_in_order(wide: Array, axis: int) -> Array:
    """A sum from first to last. numpy's own adds a contiguous axis in pairs."""
    if not wide.size:
        return wide.sum(axis=axis, keepdims=True, dtype=np.longdouble)
    return wide.cumsum(axis=axis, dtype=np.longdouble).take([-1], axis=axis)


def r_sum(values: Array, axis: int = 0) -> Any:
    return sum_in_order(np.asarray(values), axis).squeeze(axis).astype(np.float64)[()]


def r_mean(values: Array, axis: int = 0) -> Any:
    """R's `mean`: an extended-precision quotient, corrected by the mean of its residuals."""
    wide = np.asarray(values, dtype=np.longdouble)
    n = wide.shape[axis]
    first = sum_in_order(wide, axis) / n
    with np.errstate(invalid="ignore"):
        corrected = first + sum_in_order(wide - first, axis) / n
    return np.where(np.isfinite(first), corrected, first).squeeze(axis).astype(np.float64)[()]


def r_sd(values: Array, axis: int = 0) -> Any:
    n = values.shape[axis]
    residuals = values.astype(np.longdouble) - np.expand_dims(r_mean(values, axis), axis)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.sqrt(((residuals * residuals).sum(axis=axis) / (n - 1)).astype(np.float64))


def r_quantile(values: Floats, probabilities: Floats) -> Floats:
    """Type 7 quantiles. numpy interpolates in another order, which can move a row across a cut."""
    ordered = np.sort(values)
    index = 1 + (len(ordered) - 1) * np.asarray(probabilities)
    share = index - np.floor(index)
    low, high = ordered[np.floor(index).astype(int) - 1], ordered[np.ceil(index).astype(int) - 1]
    return np.where(low == high, low, (1 - share) * low + share * high)
