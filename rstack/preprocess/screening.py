"""Finding the columns that say little: constant, nearly constant, or repeating others."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rstack.core.arrays import Bools, Floats, Ints
from rstack.core.jit import kernel
from rstack.rbase.extended import column_means

EXACT_SEARCH_BELOW = 100
TIE_DIGITS = 12
"""Mean correlations that agree this far are tied: copies of a column must not be ranked by rounding."""


def is_constant(values: Floats) -> Bools:
    return ~(np.fmax.reduce(values) > np.fmin.reduce(values))


@dataclass(frozen=True, eq=False)
class Frequencies:
    """For each column: how many values it takes, and the count of the commonest over that of the next."""

    distinct: Floats
    ratio: Floats
    rows: int

    @classmethod
    def of(cls, values: Floats) -> Self:
        ordered = np.array(values.T, order="C")
        ordered.sort()
        return cls(*_count_runs(ordered), len(values))

    @property
    def percent_unique(self) -> Floats:
        return 100 * self.distinct / self.rows

    def near_zero(self, freq_cut: float, unique_cut: float) -> Bools:
        return (self.distinct <= 1) | ((self.ratio > freq_cut) & (self.percent_unique <= unique_cut))


@kernel
def _count_runs(ordered: Floats) -> tuple[Floats, Floats]:
    p, n = ordered.shape
    distinct, ratio = np.zeros(p), np.zeros(p)
    for j in range(p):
        run = longest = second = 0
        for i in range(n):
            if np.isnan(ordered[j, i]):
                break
            run += 1
            if i + 1 == n or ordered[j, i + 1] != ordered[j, i]:
                distinct[j] += 1
                longest, second, run = max(longest, run), max(second, min(longest, run)), 0
        ratio[j] = longest / second if second else 0.0
    return distinct, ratio


@np.errstate(invalid="ignore", divide="ignore")
def correlations(values: Floats) -> Floats:
    """Each pair of columns over the rows that have both; 0 where that leaves one of them constant."""
    centred = values - column_means(values)
    missing = np.isnan(centred)
    if missing.any():
        centred[missing] = 0
        present = 1.0 - missing
        sums, counts = centred.T @ present, present.T @ present
        products = centred.T @ centred - sums * sums.T / counts
        squares = (centred**2).T @ present - sums**2 / counts
        squares[squares < 1e-12 * sums**2 / counts] = np.nan
    else:
        products = centred.T @ centred
        squares = products.diagonal()[:, None]
    sizes = np.sqrt(squares)
    return np.nan_to_num(products / (sizes * sizes.T), posinf=0, neginf=0).clip(-1, 1)


def too_correlated(correlation: Floats, cutoff: float, exact: bool | None = None) -> Ints:
    """The columns to remove so that no pair is correlated above `cutoff`, in caret's order."""
    strength = np.abs(correlation)
    np.fill_diagonal(strength, 0)
    if exact is None:
        exact = len(strength) < EXACT_SEARCH_BELOW
    totals = strength.sum(axis=0).round(TIE_DIGITS)
    if not exact:
        later, earlier = np.nonzero(np.tril(strength > cutoff))
        later_is_worse = totals[later] > totals[earlier]
        flagged = np.concatenate([later[later_is_worse], earlier[~later_is_worse]])
        return np.array(list(dict.fromkeys(flagged.tolist())), dtype=np.int64)
    order = np.argsort(-totals, kind="stable")
    return order[_remove_one_by_one(strength[np.ix_(order, order)], cutoff)]


def _remove_one_by_one(strength: Floats, cutoff: float) -> Bools:
    """The first of a pair goes if its mean correlation tops the mean of all the columns but the second."""
    removed = np.zeros(len(strength), dtype=bool)
    totals, others = strength.sum(axis=0), len(strength) - 1
    for first, second in np.argwhere(np.triu(strength > cutoff)).tolist():
        if not (removed[first] or removed[second]):
            excess = totals[first] / others - (totals[~removed].sum() - totals[second]) / others**2
            loser = first if round(excess, TIE_DIGITS) > 0 else second
            removed[loser] = True
            totals, others = totals - strength[loser], others - 1
    return removed
