"""A learning problem, and one resample of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from rstack.core.arrays import Array, Floats, Ints
from rstack.core.features import Features
from rstack.errors import FitError

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Task:
    """`y` holds int64 positions in `classes` or, with no classes, the float64 outcome of a regression."""

    x: Features
    y: Array
    classes: tuple[str, ...] = ()
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @cached_property
    def class_counts(self) -> Ints:
        return np.bincount(self.y, minlength=len(self.classes))

    def case_weights(self, rows: Ints | None = None) -> Floats:
        """Of these rows, or of all; 1 each if the task has none."""
        if self.weights is None:
            return np.ones(len(self if rows is None else rows))
        return self.weights if rows is None else self.weights[rows]

    def targets(self) -> Floats:
        """The n × K class indicators, or the outcome as one column."""
        return self.y[:, None] if self.is_regression else np.eye(len(self.classes)).take(self.y, axis=0)

    def with_x(self, x: Features) -> "Task":
        return Task(x, self.y, self.classes, self.weights)

    def take(self, rows: Ints) -> "Task":
        weights = None if self.weights is None else self.weights[rows]
        return Task(self.x.take(rows), self.y[rows], self.classes, weights)


@dataclass(frozen=True, eq=False)
class Split:
    """Rows of `whole` that train (a bootstrap repeats some) and rows to predict. Copies are made on demand."""

    whole: Task
    train_rows: Ints
    test_rows: Ints
    memo: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def train(self) -> Task:
        return self.whole.take(self.train_rows)

    @cached_property
    def test(self) -> Features:
        return self.whole.x.take(self.test_rows)

    def shared(self, compute: Callable[..., T], *arguments: Any) -> T:
        """`compute(whole, *arguments)`, done once for all the resamples of a run.

        It is for work that cannot leak the held-out rows, such as sorting each column. A resample
        that is preprocessed has a `whole` of its own, and shares nothing.
        """
        key = (compute, arguments)
        if key not in self.memo:
            self.memo[key] = compute(self.whole, *arguments)
        return self.memo[key]


def check_some_weight(weights: Floats | None) -> None:
    if weights is not None and not weights.any():
        raise FitError("Every training row has weight 0. Give more rows a positive weight.")
