"""Every candidate's scores over the resamples, and the choice of the winner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arguments import check_whole, listing, suggestion
from rstack.core.arrays import Floats, Ints
from rstack.core.notices import warn, warn_difference
from rstack.errors import FitError, InputError
from rstack.models.family import Candidate, Family, Grid
from rstack.rbase.format import format_column
from rstack.rbase.statistics import r_sd, sum_in_order
from rstack.tuning.grid import NO_PARAMETER, in_order

_TOLERANCE_PERCENT = 1.5
_BOOT632_WEIGHT = 1 - np.exp(-1)


@dataclass(frozen=True, eq=False)
class Scoreboard:
    """`scores` is resamples × candidates × metrics; if `pooled`, one layer scores all held-out rows at once.

    `failures` counts each candidate's failed resamples. `apparent` holds boot632's scores on the training rows.
    """

    grid: Grid
    columns: tuple[str, ...]
    metrics: tuple[str, ...]
    scores: Floats
    failures: Ints
    pooled: bool = False
    apparent: Floats | None = None

    @cached_property
    def means(self) -> Floats:
        """Summed in extended precision and rounded once, as in R: the last bit decides ties."""
        known = ~np.isnan(self.scores)
        with np.errstate(invalid="ignore"):
            totals = sum_in_order(np.where(known, self.scores, 0), axis=0)
            means = (totals / known.sum(axis=0)).astype(np.float64)
        return (
            means
            if self.apparent is None
            else _BOOT632_WEIGHT * means + (1 - _BOOT632_WEIGHT) * self.apparent
        )

    @cached_property
    def deviations(self) -> Floats:
        deviations = r_sd(self.scores)
        for candidate, metric in np.argwhere(np.isnan(self.scores).any(axis=0)):
            scores = self.scores[:, candidate, metric]
            known = scores[~np.isnan(scores)]
            deviations[candidate, metric] = r_sd(known) if len(known) > 1 else np.nan
        return deviations

    def parameters(
        self, positions: Sequence[int] | Ints, columns: Sequence[str] | None = None
    ) -> dict[str, Any]:
        """The grid's columns at these candidates."""
        if not self.columns:
            return {name: [value] * len(positions) for name, value in NO_PARAMETER.items()}
        return {
            name: [self.grid[position][name] for position in positions] for name in columns or self.columns
        }

    def table(self, positions: Sequence[int]) -> dict[str, Any]:
        """The columns of caret's `results` for these candidates."""
        layers = {"": self.means, "SD": None if self.pooled else self.deviations, "Apparent": self.apparent}
        return self.parameters(positions) | {
            metric + suffix: layer[positions, column]
            for suffix, layer in layers.items()
            if layer is not None
            for column, metric in enumerate(self.metrics)
        }

    def choose(self, family: Family, metric: str, maximize: bool, rule: str | Callable[..., int]) -> int:
        """The winner's position in the grid. Only the candidates with the fewest failures can win."""
        means = self.means[:, metric_column(metric, self.metrics)]
        ordered = in_order(self.grid, range(len(self.grid)), self.columns)
        ordered.sort(key=lambda position: family.complexity(self.grid[position]))
        scored = [position for position in ordered if not np.isnan(means[position])]
        if not scored:
            if len(ordered) == 1:
                return ordered[0]
            raise FitError(
                f"{metric} has no value for any candidate: the held-out parts are too small, or the predictions "
                "are constant. Choose another metric, or fewer folds."
            )
        fewest = self.failures[scored].min()
        eligible = [position for position in scored if self.failures[position] == fewest]
        winner = self._by_rule(eligible, metric, maximize, rule)
        if len(eligible) < len(scored) and self._by_rule(scored, metric, maximize, rule) not in eligible:
            warn_difference(
                "caret would choose a candidate that failed on some resamples, averaging it over the easier rest. "
                "Here only the candidates with the fewest failures can win."
            )
        return winner

    def _by_rule(
        self, positions: list[int], metric: str, maximize: bool, rule: str | Callable[..., int]
    ) -> int:
        if callable(rule):
            chosen = rule(pd.DataFrame(self.table(positions)), metric, maximize)
            return positions[check_whole("The result of selectionFunction", chosen, 0, len(positions) - 1)]
        column = self.metrics.index(metric)
        losses = self.means[positions, column] * (-1 if maximize else 1)
        best = int(losses.argmin())
        good_enough = np.arange(len(losses)) == best
        if rule == "oneSE" and len(self.scores) > 1:
            margin = self.deviations[positions[best], column] / np.sqrt(len(self.scores))
            good_enough |= losses <= losses[best] + margin
        elif rule == "tolerance" and losses[best] != 0:
            good_enough |= (losses - losses[best]) / abs(losses[best]) * 100 < _TOLERANCE_PERCENT
        return positions[int(good_enough.argmax())]


def metric_column(metric: str, metrics: Sequence[str]) -> int:
    if metric not in metrics:
        raise InputError(
            f"metric is {metric!r}, but the summary function gives {listing(metrics, most=20)}. "
            f"Choose one of those, or change summaryFunction.{suggestion(metric, metrics)}"
        )
    return metrics.index(metric)


def candidate_text(candidate: Candidate, digits: int = 7, equals: str = " = ") -> list[str]:
    """Each parameter as `name = value`."""
    return [f"{name}{equals}{format_column([value], digits)[0]}" for name, value in candidate.items()]


def report_failures(method: str, grid: Grid, failures: Sequence[dict[int, str]]) -> Ints:
    """Count each candidate's failed resamples and say why they failed. If all did, that is the error."""
    counts = np.zeros(len(grid), dtype=np.int64)
    causes: dict[int, str] = {}
    for failed in failures:
        for position, cause in failed.items():
            counts[position] += 1
            causes.setdefault(position, cause)
    if (counts == len(failures)).all():
        raise FitError(
            f"{method} failed on every resample. {' '.join(list(dict.fromkeys(causes.values()))[:3])}"
        )
    lines = [
        f"{', '.join(candidate_text(grid[position])) or method}: {counts[position]} of {len(failures)}. {cause}"
        for position, cause in sorted(causes.items())
    ]
    if lines:
        more = [f"... and {len(lines) - 10} more candidates."] if len(lines) > 10 else []
        warn(
            "\n  ".join(
                [f"{method} failed on some resamples, which its averages leave out:", *lines[:10], *more]
            )
        )
    return counts
