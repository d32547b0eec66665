"""The choice of the winner."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rstack.core.arguments import check_whole, listing, suggestion
from rstack.core.notices import warn_difference
from rstack.errors import FitError, InputError
from rstack.models.family import Family
from rstack.tuning.grid import in_order
from rstack.tuning.scoreboard import Scoreboard

_TOLERANCE_PERCENT = 1.5

Rule = str | Callable[..., int]


class Goal(NamedTuple):
    metric: str
    maximize: bool


def choose(board: Scoreboard, family: Family, goal: Goal, rule: Rule) -> int:
    """The winner's position in the grid. Only the candidates with the fewest failures can win."""
    means = board.means[:, metric_column(goal.metric, board.metrics)]
    ordered = in_order(board.grid, range(len(board.grid)), board.columns)
    ordered.sort(key=lambda position: family.complexity(board.grid[position]))
    scored = [position for position in ordered if not np.isnan(means[position])]
    if not scored:
        if len(ordered) == 1:
            return ordered[0]
        raise FitError(
            f"{goal.metric} has no value for any candidate: the held-out parts are too small, or the "
            "predictions are constant. Choose another metric, or fewer folds."
        )
    fewest = board.failures[scored].min()
    eligible = [position for position in scored if board.failures[position] == fewest]
    winner = _by_rule(board, eligible, goal, rule)
    if len(eligible) < len(scored) and _by_rule(board, scored, goal, rule) not in eligible:
        warn_difference(
            "caret would choose a candidate that failed on some resamples, averaging it over the easier rest. "
            "Here only the candidates with the fewest failures can win."
        )
    return winner


def _by_rule(board: Scoreboard, positions: list[int], goal: Goal, rule: Rule) -> int:
    if callable(rule):
        chosen = rule(pd.DataFrame(board.table(positions)), *goal)
        return positions[check_whole("The result of selectionFunction", chosen, 0, len(positions) - 1)]
    column = board.metrics.index(goal.metric)
    losses = board.means[positions, column] * (-1 if goal.maximize else 1)
    best = int(losses.argmin())
    good_enough = np.arange(len(losses)) == best
    if rule == "oneSE" and len(board.scores) > 1:
        margin = board.deviations[positions[best], column] / np.sqrt(len(board.scores))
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
