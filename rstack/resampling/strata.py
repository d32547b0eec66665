"""The groups within which caret's splitters draw: classes, or quantile bands of a numeric outcome."""

from collections.abc import Sequence

import numpy as np

from rstack.core.arrays import Array, Ints
from rstack.rbase.collation import sort_key
from rstack.rbase.intervals import interval_names
from rstack.rbase.quantiles import r_quantile


def in_level_order(y: Array, classes: Sequence[str], break_count: int = 5) -> list[Ints]:
    """The rows of each stratum that has any, in the order in which partitions visit them."""
    codes, names = _coded(y, classes, break_count)
    return rows_by_code(codes, range(len(names)))


def in_label_order(y: Array, classes: Sequence[str], folds: int) -> list[Ints]:
    """The same for folds, which sort the strata by their labels as text."""
    codes, names = _coded(y, classes, min(max(len(y) // folds, 2), 5))
    return rows_by_code(codes, sorted(range(len(names)), key=lambda code: sort_key(names[code])))


def rows_by_code(codes: Array, order: Sequence[int]) -> list[Ints]:
    rows = np.argsort(codes.astype(np.min_scalar_type(len(order))), kind="stable")
    ends = [0, *np.bincount(codes, minlength=len(order)).cumsum().tolist()]
    return [rows[ends[code] : ends[code + 1]] for code in order if ends[code] < ends[code + 1]]


def _coded(y: Array, classes: Sequence[str], break_count: int) -> tuple[Array, Sequence[str]]:
    if classes:
        return y, classes
    breaks = np.unique(r_quantile(y, np.linspace(0, 1, break_count)))
    return np.searchsorted(breaks[1:-1], y), interval_names(breaks) or ["all"]
