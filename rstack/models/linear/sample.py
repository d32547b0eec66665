"""The training rows of a resample as weights on the whole data, and their first two moments."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rstack.core.arrays import Floats, Ints
from rstack.core.task import Split, Task, check_some_weight
from rstack.errors import FitError
from rstack.models.linear.products import cross_products

_MOST_CANCELLATION = 32.0  # a sum of squares found by subtraction may lose five bits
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
        task = self.whole if len(self.rows) == len(self.whole) else self.whole.take(self.rows)
        return _centred(task, self.weights)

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
    table = _centred(task, np.ones(len(task)))
    return table, cross_products(table.values, task.case_weights())


def _centred(task: Task, weights: Floats) -> Table:
    """The responses are a regression's outcome, or an indicator for each class."""
    width = len(task.x.names)
    values = np.empty((width + max(len(task.classes), 1) + 1, len(task)))
    for start in range(0, len(task), 4096):  # transposing by blocks stays in the cache
        values[:width, start : start + 4096] = task.x.values[start : start + 4096].T
    values[width:-1] = task.y if task.is_regression else task.y == np.arange(len(task.classes))[:, None]
    values[-1] = 1.0
    variables = values[:-1]
    first = variables[:, 0].copy()
    with np.errstate(over="ignore", invalid="ignore"):
        variables -= first[:, None]  # leaves a constant column exactly 0, as its rounded mean would not
        shift = variables @ weights / weights.sum()
        variables -= shift[:, None]
        _check_magnitudes(variables, task)
    return Table(values, first + shift)


def _check_magnitudes(variables: Floats, task: Task) -> None:
    squares = np.einsum("ij,ij->i", variables, variables)
    extreme = np.flatnonzero(~((squares > _SAFE_SQUARES[0]) & (squares < _SAFE_SQUARES[1])))
    for position in extreme[variables[extreme].any(axis=1)]:
        what = f"Column {task.x.names[position]!r}" if position < len(task.x.names) else "The outcome"
        raise FitError(f"{what} has values too large or too small to be squared. Change its units.")
