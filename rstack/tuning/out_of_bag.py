"""Scores from a bagged model's own left-out rows, with no resampling."""

from functools import partial

import numpy as np

from rstack.core.arrays import Array, Floats, Ints
from rstack.errors import FitError
from rstack.metrics.functions import defaultSummary
from rstack.models.family import GridPredictions
from rstack.tuning.loop import Run
from rstack.tuning.scoreboard import Scoreboard
from rstack.tuning.workers import run_all


def out_of_bag_metrics(is_regression: bool) -> tuple[str, ...]:
    return ("RMSE", "Rsquared") if is_regression else ("Accuracy", "Kappa")


def out_of_bag_scores(run: Run, n_jobs: int) -> Scoreboard:
    scores = np.stack(
        list(run_all(partial(_score, run), len(run.grid), n_jobs, run.learner.family.name)), axis=1
    )
    metrics, failures = out_of_bag_metrics(run.task.is_regression), np.zeros(len(run.grid), dtype=np.int64)
    return Scoreboard(run.grid, tuple(run.grid[0]), metrics, scores, failures, pooled=len(scores) == 1)


def _score(run: Run, position: int) -> Floats:
    """One row of metrics for the ensemble, or one for each of its members."""
    fitted = run.learner.fit(run.task, run.grid[position], run.seeds.stream(0, position))
    predicted = fitted.model.out_of_bag()
    rows = np.arange(len(run.task)) if fitted.rows is None else fitted.rows
    scores = np.array([_of_one(run, rows, member) for member in np.atleast_2d(predicted)])
    if run.task.is_regression and predicted.ndim == 1:
        # A forest's R² is the share of variance that it explains, not a squared correlation.
        scores[:, 1] = 1 - scores[:, 0] ** 2 / run.task.y.var()
    return scores


def _of_one(run: Run, rows: Ints, predicted: Array) -> Floats:
    known = ~np.isnan(predicted) if run.task.is_regression else predicted >= 0
    if not known.any():
        raise FitError("No row was ever out of bag. Grow more trees, or use another resampling method.")
    found = GridPredictions(predicted[np.newaxis, known].astype(run.task.y.dtype))
    return run.score(defaultSummary, rows[known], found)[1][0, :2]
