"""Weighted least squares. As in R, a column is aliased when the earlier ones leave little of its norm."""

from dataclasses import dataclass

import numpy as np

from rstack.core.arrays import Bools, Floats
from rstack.core.task import Task
from rstack.models.cholesky import Root, root_of
from rstack.models.linear.sample import Moments, Sample, Table

EXACTLY_ALIASED = 1e-11
_MOST_INFLATION = 1e5  # cross-products lose digits in proportion to the summed variance inflation factors
_QR_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Solution:
    """An aliased column has slope 0. `variances` are those of the slopes, for a dispersion of 1."""

    intercept: float
    slopes: Floats
    estimated: Bools
    variances: Floats

    def __call__(self, x: Floats) -> Floats:
        return x @ self.slopes + self.intercept


def least_squares(sample: Sample, intercept: bool, tolerance: float) -> Solution:
    """From cross-products where they keep ten digits, and by QR elsewhere."""
    if len(sample) > sample.width:
        solution = from_moments(sample.moments, np.ones(sample.width, dtype=bool), intercept, tolerance)
        if solution is None and len(sample.split.test_rows):
            # A column that is a combination of earlier ones in all the rows is one in every resample.
            candidates = sample.split.shared(_independent_columns, intercept)
            solution = from_moments(sample.moments, candidates, intercept, tolerance)
        if solution is not None:
            return solution
    return from_rows(sample.table(), sample.weights, intercept, tolerance)


def _independent_columns(task: Task, intercept: bool) -> Bools:
    sample = Sample.of(task)
    return from_rows(sample.table(), sample.weights, intercept, EXACTLY_ALIASED).estimated


def well_conditioned_root(scatter: Floats) -> Root | None:
    """None if rounding in `scatter` would show in a fit."""
    root = root_of(scatter)
    return root if root.inflation <= _MOST_INFLATION else None


def from_moments(moments: Moments, candidates: Bools, intercept: bool, tolerance: float) -> Solution | None:
    """None unless the candidates that are not constant are far from aliased."""
    weight, mean, scatter = moments
    if not intercept:
        scatter, mean = scatter + weight * mean[:, None] * mean, np.zeros_like(mean)
    estimated = candidates & (scatter.diagonal()[:-1] > 0)
    kept = estimated.nonzero()[0]
    block = scatter.take(kept, axis=0).take(kept, axis=1)
    if (root := well_conditioned_root(block)) is None:
        return None
    inverse = root.inverse
    if (root.upper.diagonal() < 2 * tolerance * np.sqrt(weight) * np.abs(mean[kept])).any():
        return None
    slopes = np.zeros(len(estimated))
    slopes[kept] = inverse @ (scatter[-1, kept] @ inverse)
    variances = np.einsum("ij,ij->i", inverse, inverse)
    return Solution(float(mean[-1] - mean[:-1] @ slopes), slopes, estimated, variances)


def from_rows(table: Table, weights: Floats, intercept: bool, tolerance: float) -> Solution:
    """By QR. Columns after those that already fit every row are aliased, and need not be looked at."""
    width, rows = len(table.values) - 2, len(weights)
    if width > rows:
        leading = Table(table.values[[*range(rows), -2, -1]], table.origin[[*range(rows), -1]])
        found = _by_reflections(leading, weights, intercept, tolerance)
        if found.estimated.sum() + intercept == rows:
            slopes, estimated = np.zeros(width), np.zeros(width, dtype=bool)
            slopes[:rows], estimated[:rows] = found.slopes, found.estimated
            return Solution(found.intercept, slopes, estimated, found.variances)
    return _by_reflections(table, weights, intercept, tolerance)


def _by_reflections(table: Table, weights: Floats, intercept: bool, tolerance: float) -> Solution:
    width = len(table.values) - 2
    upper = _triangle(table.values, weights)
    upper[0, 1:] += upper[0, 0] * table.origin
    if not intercept:
        upper = np.linalg.qr(upper[:, 1:], mode="r")
    upper, kept = _without_aliased(upper, tolerance)
    inverse = np.linalg.inv(upper[:, :-1])
    coefficients = np.zeros(width + intercept)
    coefficients[kept] = inverse @ upper[:, -1]
    variances = np.einsum("ij,ij->i", inverse, inverse)
    if intercept:
        return Solution(float(coefficients[0]), coefficients[1:], kept[1:], variances[1:])
    return Solution(0.0, coefficients, kept, variances)


def _triangle(values: Floats, weights: Floats) -> Floats:
    """The R of the QR decomposition of [1, x, y], taken over blocks of rows to bound the memory."""
    upper = np.empty((0, len(values)))
    step = max(_QR_CELLS // len(values), 8 * len(values))
    for start in range(0, len(weights), step):
        block = np.roll(values[:, start : start + step], 1, axis=0) * np.sqrt(weights[start : start + step])
        upper = np.linalg.qr(np.hstack([upper.T, block]).T, mode="r")
    return upper


def _without_aliased(upper: Floats, tolerance: float) -> tuple[Floats, Bools]:
    """The square triangle of the columns that stay, with the response beside it, and which those are."""
    least = tolerance * np.linalg.norm(upper[:, :-1], axis=0)
    kept = np.arange(len(least))
    while True:
        rank = min(len(upper), len(kept))
        weak = np.flatnonzero(np.abs(upper.diagonal()[:rank]) <= least[kept[:rank]])
        if not len(weak):
            return upper[:rank, [*range(rank), -1]], np.isin(np.arange(len(least)), kept[:rank])
        # Every later column that the ones before `first` already span can go in the same round.
        first = weak[0]
        stays = np.linalg.norm(upper[first:, :-1], axis=0) > least[kept]
        stays[: first + 1] = np.arange(first + 1) < first
        kept, upper = kept[stays], upper[:, np.append(stays, True)]
        corner = np.linalg.qr(upper[first:, first:], mode="r")
        upper = upper[: first + len(corner)]
        upper[first:, first:] = corner
