"""The training rows of a resample as weights on the whole data, and their first two moments."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rstack.core.arrays import Floats, Ints
from rstack.core.jit import vectorised
from rstack.core.task import Split, Task, check_some_weight
from rstack.errors import FitError
from rstack.models.linear.products import cross_products

_MOST_CANCELLATION = 32.0  # a sum of squares found by subtraction may lose five bits
_BLOCK = 64  # rows, which stay in the cache while they are transposed
_SAFE_SQUARES = (1e-280, 1e280)


class Table(NamedTuple):
    """A row for each predictor and each response, less its `origin`, and last a row of ones."""

    values: Floats
    origin: Floats


class Moments(NamedTuple):
    """The total weight, means and centred cross-products of the predictors followed by the responses."""

    weight: float
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, products: Floats, origin: Floats) -> Self:
        """From the cross-products of a `Table`."""
        weight, sums = products[-1, -1], products[-1, :-1]
        shift = sums / weight
        return cls(weight, origin + shift, products[:-1, :-1] - shift[:, None] * sums)

    def is_accurate(self, products: Floats) -> bool:
        """Whether enough is left of the `products` that the scatter was subtracted from."""
        return bool((_MOST_CANCELLATION * self.scatter.diagonal() >= products.diagonal()[:-1]).all())


@dataclass(frozen=True, eq=False)
class Sample:
    """A row that a bootstrap repeats is held once, with its count in its weight."""

    split: Split

    @classmethod
    def of(cls, task: Task) -> Self:
        return cls(Split(task, np.arange(len(task)), np.arange(0)))

    def __len__(self) -> int:
        return len(self.split.train_rows)

    @property
    def whole(self) -> Task:
        return self.split.whole

    @property
    def width(self) -> int:
        return len(self.whole.x.names)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.split.train_rows, minlength=len(self.whole))

    @cached_property
    def all_weights(self) -> Floats:
        """A weight for every row of the whole data; 0 for those that do not train."""
        if self.whole.weights is None:
            return self.counts.astype(np.float64)
        weights = self.counts * self.whole.weights
        check_some_weight(weights)
        return weights

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.all_weights > 0)

    @cached_property
    def weights(self) -> Floats:
        return self.all_weights[self.rows]

    def table(self) -> Table:
        """A new table of `rows`, centred on their weighted means."""
        return _centred(self.whole, self.rows, self.weights)

    @cached_property
    def moments(self) -> Moments:
        table, total = self.split.shared(_table_and_products)
        if 2 * len(self) > len(self.whole) and self.counts.max() == 1:
            # A fold leaves out few rows: take their products from those of all rows.
            absent = np.flatnonzero(self.counts == 0)
            weights = self.whole.case_weights(absent)
            products, reference = total - cross_products(table.values.take(absent, axis=1), weights), total
        else:
            products = reference = cross_products(table.values, self.all_weights)
        if _MOST_CANCELLATION * products[-1, -1] > reference[-1, -1]:
            moments = Moments.of(products, table.origin)
            if moments.is_accurate(reference):
                return moments
        table = self.table()
        return Moments.of(cross_products(table.values, self.weights), table.origin)


def _table_and_products(task: Task) -> tuple[Table, Floats]:
    table = _centred(task, np.arange(len(task)), np.ones(len(task)))
    return table, cross_products(table.values, task.case_weights())


def _centred(task: Task, rows: Ints, weights: Floats) -> Table:
    """The responses are a regression's outcome, or an indicator for each class."""
    x, y = task.x.values, task.targets()
    width = x.shape[1]
    values = np.empty((width + y.shape[1] + 1, len(rows)))
    values[-1] = 1.0
    origin, squares = np.zeros((2, len(values) - 1))
    _centre(x, rows, weights, values[:width], origin[:width], squares[:width])
    _centre(np.ascontiguousarray(y), rows, weights, values[width:-1], origin[width:], squares[width:])
    _check_magnitudes(values[:-1], squares, task)
    return Table(values, origin)


@vectorised
def _centre(x: Floats, rows: Ints, weights: Floats, table: Floats, means: Floats, squares: Floats) -> None:
    """Fill the last three. Offsets from the first row leave a constant column exactly 0."""
    first, total = x[rows[0]], 0.0
    for i in range(len(rows)):
        row, weight = np.uint64(rows[i]), weights[i]
        total += weight
        for j in range(len(means)):
            means[j] += weight * (x[row, j] - first[j])
    for j in range(len(means)):
        means[j] = first[j] + means[j] / total
    for start in range(0, len(rows), _BLOCK):
        for j in range(len(means)):
            mean, total = means[j], 0.0
            for i in range(np.uint64(start), np.uint64(min(start + _BLOCK, len(rows)))):
                table[j, i] = offset = x[np.uint64(rows[i]), j] - mean
                total += offset * offset
            squares[j] += total


def _check_magnitudes(variables: Floats, squares: Floats, task: Task) -> None:
    extreme = np.flatnonzero(~((squares > _SAFE_SQUARES[0]) & (squares < _SAFE_SQUARES[1])))
    for position in extreme[variables[extreme].any(axis=1)]:
        what = f"Column {task.x.names[position]!r}" if position < len(task.x.names) else "The outcome"
        raise FitError(f"{what} has values too large or too small to be squared. Change its units.")
