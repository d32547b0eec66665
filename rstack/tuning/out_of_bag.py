"""Scores from a bagged model's own left-out rows, with no resampling."""

from functools import partial

import numpy as np

from rstack.core.arrays import Floats
from rstack.errors import FitError
from rstack.metrics.functions import defaultSummary
from rstack.models.family import GridPredictions
from rstack.tuning.loop import Run
from rstack.tuning.scoreboard import Scoreboard
from rstack.tuning.workers import run_all


def out_of_bag_scores(run: Run, n_jobs: int) -> Scoreboard:
    scored = list(run_all(partial(_score, run), len(run.grid), n_jobs, run.learner.family.name))
    scores = np.array([[values for _, values in scored]])
    failures = np.zeros(len(run.grid), dtype=np.int64)
    return Scoreboard(run.grid, tuple(run.grid[0]), scored[0][0], scores, failures, pooled=True)


def _score(run: Run, position: int) -> tuple[tuple[str, ...], Floats]:
    fitted = run.learner.fit(run.task, run.grid[position], run.seeds.stream(0, position))
    predicted = fitted.model.out_of_bag()
    rows = np.arange(len(run.task)) if fitted.rows is None else fitted.rows
    known = ~np.isnan(predicted) if run.task.is_regression else predicted >= 0
    if not known.any():
        raise FitError("No row was ever out of bag. Grow more trees, or use another resampling method.")
    metrics, scores = run.score(defaultSummary, rows[known], GridPredictions(predicted[np.newaxis, known]))
    if not run.task.is_regression:
        return metrics, scores[0]
    # A forest's R² is the share of variance that it explains, not a squared correlation.
    rmse = scores[0, 0]
    return metrics[:2], np.array([rmse, 1 - rmse**2 / run.task.y.var()])
