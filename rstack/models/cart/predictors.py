"""What the grower knows of a task's predictors. It is worked out once, for every tree of every resample."""

from dataclasses import dataclass

import numpy as np

from rstack.core.arrays import Array, Bools, Floats, Ints
from rstack.core.jit import kernel
from rstack.core.limits import check_limit
from rstack.core.task import Task
from rstack.errors import FitError
from rstack.models.cart.workspace import CASE_BITS, CASE_MASK, COLUMN
from rstack.models.trees.columns import SortedColumns, unordered_level_counts

CELLS_AT_A_TIME = 2**18
MOST_LEVELS_FOR_SUBSETS = 26
"""With three or more classes every subset of a factor's levels is tried."""


@dataclass(frozen=True, eq=False)
class Predictors:
    task: Task
    sorted: SortedColumns
    columns: Array
    """The workspace's `COLUMN` records, as they start."""
    is_ordered: Bools
    has_values: Bools
    """For each row, whether any predictor is present."""

    def is_usable(self, rows: Ints) -> Bools:
        """rpart leaves out the rows that no split could send anywhere."""
        usable = self.has_values[rows]
        if not usable.any():
            raise FitError("Every predictor is missing in all the training rows. Fill some of them in.")
        return usable


def prepare_predictors(task: Task) -> Predictors:
    ordered = _sort_and_rank(task)
    if len(task.classes) > 2:
        _check_levels(task, ordered)
    columns = np.zeros(len(ordered.values), dtype=COLUMN)
    columns["levels"], columns["missing_rank"] = ordered.level_counts, ordered.rank_counts
    columns["first_level"] = ordered.level_counts.cumsum() - ordered.level_counts
    columns["has_missing"] = np.isnan(ordered.values[np.arange(len(columns)), ordered.order[:, -1]])
    columns["origin"], columns["cost"] = task.x.level_counts > 0, 1.0
    is_ordered = task.x.level_counts > ordered.level_counts
    return Predictors(task, ordered, columns, is_ordered, ~np.isnan(ordered.values).all(axis=0))


def _sort_and_rank(task: Task) -> SortedColumns:
    """A block of columns at a time, to bound memory, and with numpy's quick unstable sorts."""
    values, level_counts = np.array(task.x.values.T, order="C"), unordered_level_counts(task)
    order, ranks = np.empty(values.shape, dtype=np.int32), np.empty(values.shape, dtype=np.int32)
    rank_counts, at_a_time = level_counts.copy(), 1 + CELLS_AT_A_TIME // len(task)
    for start in range(0, len(values), at_a_time):
        block = slice(start, start + at_a_time)
        keyed = np.argsort(values[block], axis=1)
        _rank(values[block], keyed, level_counts[block], ranks[block], rank_counts[block])
        keyed.sort(axis=1)
        order[block] = keyed & CASE_MASK
    return SortedColumns(values, order, ranks, rank_counts, level_counts)


@kernel
def _rank(values: Floats, order: Ints, level_counts: Ints, ranks: Array, rank_counts: Ints) -> None:
    """Fill in the ranks, and key `order` with them, so that sorting it puts equal values in row order."""
    for column in range(len(values)):
        distinct, previous, levels = 0, np.nan, level_counts[column]
        for place in range(values.shape[1]):
            row = order[column, place]
            value = values[column, row]
            if np.isnan(value):
                rank = levels or distinct
            else:
                distinct, previous = distinct + (value != previous), value
                rank = int(value) if levels else distinct - 1
            ranks[column, row], order[column, place] = rank, (rank << CASE_BITS) | row
        rank_counts[column] = levels or distinct


def _check_levels(task: Task, ordered: SortedColumns) -> None:
    for column in np.flatnonzero(ordered.level_counts > MOST_LEVELS_FOR_SUBSETS):
        check_limit(
            f"The number of levels of {task.x.names[column]!r} to divide into two sets",
            int(np.count_nonzero(np.bincount(ordered.ranks[column])[: ordered.level_counts[column]])),
            MOST_LEVELS_FOR_SUBSETS,
            "With three or more classes a tree tries every subset. Merge rare levels, make the factor "
            "ordered, or give train a formula, which turns it into dummy columns.",
        )
