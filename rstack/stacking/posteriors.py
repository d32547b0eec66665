"""What learners say of rows, side by side: n × cK posteriors or, in a regression, n × c predictions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arrays import Floats, Ints
from rstack.core.features import Features
from rstack.core.task import Task
from rstack.errors import InputError
from rstack.rbase.stream import Stream
from rstack.resampling.schemes import Resamples
from rstack.tuning.result import TrainResult


def side_by_side(blocks: Mapping[str, Floats], classes: tuple[str, ...]) -> Features:
    names = [f"{name}.{label}" for name in blocks for label in classes] or list(blocks)
    return Features.numeric(np.hstack(list(blocks.values())), names)


def opinion(fit: TrainResult, x: Features, stream: Stream) -> Floats:
    """The final model's n × K posteriors, or its predictions as one column."""
    found = _final_output(fit, x, stream)
    unanswered = np.flatnonzero(np.isnan(found).any(axis=1))
    if len(unanswered):
        found[unanswered] = _final_output(fit, _filled(x.take(unanswered), fit.data.task.x), stream)
    return found


def _final_output(fit: TrainResult, x: Features, stream: Stream) -> Floats:
    if fit.data.task.is_regression:
        return fit.fitted.predict(x, stream, regression=True)[:, None]
    return fit.fitted.posterior(x, stream, len(fit.labels))


def _filled(x: Features, training: Features) -> Features:
    """For a model from plain `train`. A lower median is a value that occurs, so it serves factors too."""
    medians = np.nanquantile(training.values, 0.5, axis=0, method="lower")
    return x.with_values(np.where(np.isnan(x.values), medians, x.values))


def in_sample(models: Mapping[str, TrainResult], stream: Stream) -> tuple[Features, Ints]:
    task = next(iter(models.values())).data.task
    blocks = {name: opinion(fit, fit.data.task.x, stream) for name, fit in models.items()}
    return side_by_side(blocks, task.classes), np.arange(len(task))


def out_of_fold(models: Mapping[str, TrainResult]) -> tuple[Features, Ints]:
    """Each row's mean over the resamples that held it out, and the positions of the rows that any did."""
    first = next(iter(models.values()))
    task, resamples = first.data.task, first.tuning.resamples
    rows = np.unique(np.concatenate([resamples.test_rows(number) for number in range(len(resamples))]))
    blocks = {name: _held_out_means(name, fit, rows) for name, fit in models.items()}
    return side_by_side(blocks, task.classes), rows


def _held_out_means(name: str, fit: TrainResult, rows: Ints) -> Floats:
    assert fit.tuning.held_out is not None
    task, held = fit.data.task, fit.tuning.held_out.only(fit.tuning.best)
    values = (held.predicted[0, :, None] if held.posterior is None else held.posterior[0]).copy()
    for number in np.unique(held.resample[np.isnan(values).any(axis=1)]):
        if (only := sole_class(task, fit.tuning.resamples, number)) is not None:
            values[held.resample == number] = np.eye(len(task.classes))[only]
    known = np.isfinite(values).all(axis=1)
    counts = np.bincount(held.rows[known], minlength=len(task))[rows]
    if not counts.all():
        raise InputError(
            f"The model {name!r} failed on some resamples, so {(counts == 0).sum()} rows have no held-out "
            "prediction. Leave it out, or mend what its warning from train named."
        )
    sums = [np.bincount(held.rows[known], column, len(task))[rows] for column in values[known].T]
    return np.column_stack(sums) / counts[:, None]


def sole_class(task: Task, resamples: Resamples, number: int) -> int | None:
    """The class of all the training rows, if they have only one. Any learner would predict it."""
    y = task.y[resamples.train_rows(number)]
    return None if task.is_regression or (y != y[0]).any() else int(y[0])


def of_new_rows(models: Mapping[str, TrainResult], newdata: Any, stream: Stream) -> tuple[Features, pd.Index]:
    """With the index of `newdata`; None is the training rows. A new level counts as missing."""
    first = next(iter(models.values())).data
    if newdata is None:
        return in_sample(models, stream)[0], first.frame.index
    blueprints = dict.fromkeys(fit.data.blueprint for fit in models.values())
    read = {blueprint: blueprint.features(newdata, unseen="missing") for blueprint in blueprints}
    blocks = {name: opinion(fit, read[fit.data.blueprint], stream) for name, fit in models.items()}
    found = side_by_side(blocks, first.task.classes)
    return found, newdata.index if isinstance(newdata, pd.DataFrame | pd.Series) else pd.RangeIndex(
        len(found)
    )
