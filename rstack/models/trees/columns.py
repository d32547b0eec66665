"""Each predictor sorted once, for every tree of every resample."""

from typing import NamedTuple

import numpy as np

from rstack.core.arrays import Array, Floats, Ints
from rstack.core.task import Task


class SortedColumns(NamedTuple):
    """The predictors column by column (p × n), in a form that kernels take whole."""

    values: Floats
    order: Array
    """int32 rows by increasing value; equal values keep their row order, and NaN comes last."""
    ranks: Array
    """int32 positions among the column's distinct values, with NaN last. A factor's are its codes."""
    rank_counts: Ints
    """The number of distinct values other than NaN, or of a factor's levels. It is also the rank of NaN."""
    level_counts: Ints
    """The number of levels of an unordered factor; 0 for a column that is split at a cut."""


def sort_columns(task: Task) -> SortedColumns:
    """Sort and rank every predictor. Resamples share the result through `Split.shared(sort_columns)`."""
    values = np.array(task.x.values.T, order="C")
    order = np.argsort(values, axis=1, kind="stable")
    ranks = np.empty(values.shape, dtype=np.int32)
    ascending = np.take_along_axis(values, order, axis=1)
    missing = np.isnan(ascending)
    starts_run = np.ones(values.shape, dtype=np.bool_)
    starts_run[:, 1:] = (ascending[:, 1:] != ascending[:, :-1]) & ~missing[:, :-1]
    np.put_along_axis(ranks, order, starts_run.cumsum(axis=1) - 1, axis=1)
    rank_counts = (starts_run & ~missing).sum(axis=1)
    level_counts = unordered_level_counts(task)
    for column in np.flatnonzero(level_counts):
        rank_counts[column] = level_counts[column]
        ranks[column] = np.nan_to_num(values[column], nan=level_counts[column])
    return SortedColumns(values, order.astype(np.int32), ranks, rank_counts, level_counts)


def unordered_level_counts(task: Task) -> Ints:
    counts = [0 if levels is None or levels.ordered else len(levels.names) for levels in task.x.levels]
    return np.array(counts, dtype=np.int64)
