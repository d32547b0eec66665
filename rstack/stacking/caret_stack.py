"""`caretStack`: combine models that are already fitted."""

from typing import Any

from rstack.core.arguments import check_flag, either, own_arguments, public
from rstack.rbase.random import stream_for
from rstack.stacking.caret_list import CaretList
from rstack.stacking.combining import DEFAULT_COMBINER, Combining, combined
from rstack.stacking.fitted_models import stackable
from rstack.stacking.folds import checked_control
from rstack.stacking.notices import apart_from_r
from rstack.stacking.result import Stack
from rstack.stacking.scores import scoring_control, scoring_metric
from rstack.tuning.control import TrainControl
from rstack.tuning.workers import check_n_jobs


@public
def caretStack(
    all_models: Any,
    method: Any = None,
    *,
    combiner: Any = None,
    tuneGrid: Any = None,
    tuneLength: int | None = None,
    metric: str | None = None,
    trControl: TrainControl | None = None,
    in_sample: bool = False,
    seed: int | None = None,
    n_jobs: int = 1,
    **arguments: Any,
) -> Stack:
    """Fit a combiner on the held-out posteriors of models that share their resamples.

    Parameters
    ----------
    all_models : caretList, or a list or dict of results of `train`
        Those that saved no held-out probabilities are resampled again, at their chosen parameters.
    method, combiner
        Either one names a combiner, as in `stack`, or any method of `train`.
    trControl : TrainControl, optional
        The resamples that tune the combiner; by default the models' own.
    tuneGrid, tuneLength, metric, in_sample, seed, n_jobs, **arguments
        As in `stack`.

    Examples
    --------
    >>> import rstack as rs
    >>> models = rs.caretList("Species ~ .", rs.data("iris"), methodList=["lda", "rpart"], seed=1)
    >>> float(rs.caretStack(models, method="convex").weights.sum().round(9))
    1.0
    """
    chosen = either(method=method, combiner=combiner)
    chosen = DEFAULT_COMBINER if chosen is None else chosen
    with apart_from_r():
        in_sample, n_jobs = check_flag("in_sample", in_sample), check_n_jobs(n_jobs)
        models = stackable(all_models, n_jobs)
        first = next(iter(models.values()))
        combining = Combining.of(chosen, first.data.task, tuneGrid, tuneLength, arguments, _OWN_ARGUMENTS)
        control = None if trControl is None else scoring_control(checked_control(trControl), first.data.task)
        metric = scoring_metric(
            metric, control or scoring_control(first.settings, first.data.task), first.data
        )
        left_out, groups = (
            (all_models.left_out, all_models.groups) if isinstance(all_models, CaretList) else ({}, None)
        )
        fit = combined(
            models, combining, metric, stream_for(seed), groups, control, in_sample=in_sample, n_jobs=n_jobs
        )
        return Stack(models, fit, dict(left_out), in_sample)


_OWN_ARGUMENTS = own_arguments(caretStack)
