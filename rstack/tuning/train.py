"""`train`: tune a model by resampling, and fit the winner on all the rows."""

import inspect
import time
from dataclasses import replace
from typing import Any

import numpy as np

from rstack.core.arguments import check_flag, check_whole, public
from rstack.core.notices import warn
from rstack.core.task import Task
from rstack.errors import InputError
from rstack.models.family import Ability, Grid
from rstack.preprocess.recipe import Recipe
from rstack.rbase.frames import has_column_names
from rstack.rbase.random import LARGEST_INTEGER, stream_for
from rstack.rbase.stream import Stream
from rstack.resampling.schemes import Resamples
from rstack.tuning import verbose
from rstack.tuning.control import TrainControl, check_control, trainControl
from rstack.tuning.grid import default_grid, feasible, given_grid, grid_rows
from rstack.tuning.learner import Learner
from rstack.tuning.methods import family_of
from rstack.tuning.metric import SMALLER_IS_BETTER, chosen_metric, metric_names
from rstack.tuning.origin import Origin
from rstack.tuning.plan import check_workload, plan_resamples, resamples_asked_for, warn_of_absent_classes
from rstack.tuning.result import TrainResult
from rstack.tuning.scoreboard import Scoreboard
from rstack.tuning.search import Tuning, tune
from rstack.tuning.seeds import Seeds
from rstack.tuning.training_data import TrainingData, call_inputs, read_training_data
from rstack.tuning.workers import check_n_jobs


@public
def train(
    x: Any = None,
    y: Any = None,
    method: Any = "rf",
    preProcess: Any = None,
    *,
    form: str | None = None,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    metric: str | None = None,
    maximize: bool | None = None,
    trControl: TrainControl | None = None,
    tuneGrid: Any = None,
    tuneLength: int | None = None,
    preProc: Any = None,
    seed: int | None = None,
    n_jobs: int = 1,
    **arguments: Any,
) -> TrainResult:
    """Tune a model as caret does, with the same folds, table and predictions from the same seed.

    Parameters
    ----------
    x, y
        A formula and its data (also as `form=` and `data=`), or predictors and an outcome. By formula,
        factors become dummies; by `x, y` they stay factors for the methods that can use them.
    method : str or estimator
        A name from `modelLookup()`, or any scikit-learn estimator.
    preProcess : list of str, optional
        Steps such as "center" and "scale", refitted inside each resample. `preProc` is the same.
    weights : vector or column name, optional
        Case weights.
    subset : row positions or a mask, optional
    na_action : {"fail", "omit", "pass"}, optional
        By formula the default is "fail". By `x, y` missing cells pass to a method or step that takes them.
    metric : str, optional
        "Accuracy" or "RMSE" by default.
    maximize : bool, optional
        True but for RMSE, MAE and logLoss.
    trControl : TrainControl, optional
        From `trainControl`; 25 bootstrap samples by default.
    tuneGrid : DataFrame or dict, optional
        A frame has a row for each candidate. A dict gives every combination of its values.
    tuneLength : int, optional
        The size of the default grid along each parameter (3).
    seed : int, optional
        Use a private stream, and leave the global one alone.
    n_jobs : int
        Workers; -1 is one for each core. The result does not depend on it.
    **arguments
        The model's own arguments, under R's names.

    Examples
    --------
    >>> import rstack as rs
    >>> rs.set_seed(123)
    >>> fit = rs.train("Species ~ .", rs.data("iris"), method="qda", trControl=rs.trainControl(method="cv"))
    >>> list(fit.results.columns)
    ['parameter', 'Accuracy', 'Kappa', 'AccuracySD', 'KappaSD']
    """
    started = time.perf_counter()
    control = trainControl() if trControl is None else check_control(trControl)
    if preProcess is not None and preProc is not None:
        raise InputError("preProc is another name for preProcess. Give only one.")
    steps = preProc if preProcess is None else preProcess
    rows = None if tuneGrid is None else grid_rows(tuneGrid)
    family = family_of(method, arguments, rows[0] if rows else (), _OWN_ARGUMENTS)
    recipe = None if steps is None else Recipe.of(steps, control.preProcOptions)
    learner = Learner(family, recipe if recipe and recipe.methods else None, control.sampling)
    grid = None if rows is None else given_grid(family, rows)
    inputs = call_inputs(x, y, form, data)
    by_formula = isinstance(inputs[0], str)
    if recipe and (by_formula or not has_column_names(inputs[0])):
        recipe.note_matrix_input()
    asked_na_action = na_action
    if na_action is None:
        na_action = "pass" if learner.takes_missing and not by_formula else "fail"
    training = read_training_data(
        learner, inputs, keep_factors=not by_formula, na_action=na_action, weights=weights, subset=subset
    )
    stream = stream_for(seed)
    given = {"metric": metric, "maximize": maximize, "tuneGrid": grid, "tuneLength": tuneLength, **arguments}
    origin = Origin.at(stream, given | {"na_action": asked_na_action})
    fit = train_on(
        learner, training, control, grid, tuneLength, metric, maximize, stream, check_n_jobs(n_jobs)
    )
    return replace(fit, origin=origin.finished(started))


_OWN_ARGUMENTS = [name for name in inspect.signature(train).parameters if name != "arguments"]


def train_on(
    learner: Learner,
    training: TrainingData,
    control: TrainControl,
    grid: Grid | None,
    length: int | None,
    metric: str | None,
    maximize: bool | None,
    stream: Stream,
    n_jobs: int = 1,
    resamples: Resamples | None = None,
) -> TrainResult:
    """`train` on data that are already read. The stream is drawn from in caret's order."""
    task, family = training.task, learner.family
    control = _suited(control, learner, task)
    untuned = control.scheme == "none"
    length = (1 if untuned else 3) if length is None else check_whole("tuneLength", length, 1)
    origin = Origin.at(stream, {})
    resampling_stream = stream.spawn(stream.sample(LARGEST_INTEGER, 1)[0] + 1)
    is_default = grid is None
    if grid is None:
        grid = default_grid(learner, task, length, control.search, stream)
    if resamples is None:
        check_workload(len(grid), resamples_asked_for(control, len(task)))
        resamples = plan_resamples(control, task, resampling_stream)
    fewest_rows = min(resamples.train_sizes(), default=len(task))
    if is_default:
        grid = feasible(family, learner.readable(task), grid, fewest_rows)
    else:
        family.check(learner.readable(task), grid, fewest_rows)
    metrics = metric_names(control, training, family.name, stream if untuned else stream.copy())
    metric = chosen_metric(metric, metrics, task)
    maximize = metric not in SMALLER_IS_BETTER if maximize is None else check_flag("maximize", maximize)
    if untuned:
        tuning = _untuned(grid, metrics, metric, maximize, resamples, control, stream)
    else:
        warn_of_absent_classes(task, resamples)
        workers = n_jobs if control.allowParallel else 1
        tuning = tune(
            learner, task, training.labels, grid, resamples, control, metric, maximize, stream, workers
        )
    if control.verboseIter:
        verbose.print_choice(
            {name.name: tuning.winner[name.name] for name in family.parameters}, len(grid), untuned
        )
    if tuning.seeds is not None:
        stream.reseed(tuning.seeds.final)
    fitted = learner.for_run(probabilities=control.classProbs, final=True).fit(task, tuning.winner, stream)
    return TrainResult(
        training if control.returnData else training.without_rows(), fitted, control, tuning, origin
    )


def _suited(control: TrainControl, learner: Learner, task: Task) -> TrainControl:
    """Refuse the settings that the method or the outcome cannot honour."""
    name, abilities = learner.family.name, learner.family.abilities
    if control.scheme == "oob" and Ability.OUT_OF_BAG not in abilities:
        raise InputError(
            f'{name} has no out-of-bag estimate. Use trainControl(method="cv"), or rf or treebag.'
        )
    if control.scheme == "oob" and control.summaryFunction.name != "defaultSummary":
        raise InputError(
            'method="oob" has only the default metrics. Drop summaryFunction, or use method="cv".'
        )
    if control.sampling and task.is_regression:
        raise InputError(
            "sampling balances classes, but the outcome is numeric. Leave it out, or use factor(y)."
        )
    if not control.returnData and control.savePredictions != "none":
        raise InputError(
            "savePredictions keeps the training outcomes, which returnData=False forbids. Drop one."
        )
    if control.classProbs and task.is_regression:
        warn("classProbs has no effect, because the outcome is numeric.")
        return replace(control, classProbs=False)
    if control.classProbs and Ability.PROBABILITIES not in abilities:
        raise InputError(f"{name} gives no probabilities. Set classProbs=False, or choose another method.")
    return control


def _untuned(
    grid: Grid,
    metrics: tuple[str, ...],
    metric: str,
    maximize: bool,
    resamples: Resamples,
    control: TrainControl,
    stream: Stream,
) -> Tuning:
    if len(grid) > 1:
        raise InputError(
            f'method="none" fits one candidate, but there are {len(grid)}. Give a tuneGrid of one row.'
        )
    board = Scoreboard(
        grid, tuple(grid[0]), metrics, np.empty((0, 1, len(metrics))), np.zeros(1, int), pooled=True
    )
    seeds = None if control.seeds is None else Seeds.given(control.seeds, stream, 0, 1)
    return Tuning(board, 0, metric, maximize, resamples, seeds)
