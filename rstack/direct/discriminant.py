"""`lda` and `qda`, as in MASS, and `rda`, as in klaR."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rstack.core.arguments import check_flag, check_number, check_whole
from rstack.core.arrays import Floats
from rstack.core.notices import gathering, warn, warn_difference
from rstack.core.task import Task
from rstack.direct.discriminant_fits import LdaFit, QdaFit, RdaFit, weighted_error
from rstack.direct.model import Inputs, direct_function, fit_direct, fit_read, read_direct
from rstack.errors import InputError
from rstack.models.discriminant import leave_one_out
from rstack.models.family import Candidate, crossed
from rstack.models.lda import Lda
from rstack.models.priors import Prior, prior_of
from rstack.models.qda import Qda
from rstack.models.rda import Rda
from rstack.rbase.random import stream_for
from rstack.rbase.stream import Stream
from rstack.tuning.control import TrainControl, trainControl
from rstack.tuning.learner import Learner
from rstack.tuning.plan import plan_resamples
from rstack.tuning.search import tune

__all__ = ["LdaFit", "LeaveOneOut", "QdaFit", "RdaFit", "lda", "qda", "rda"]

TUNED_VALUES = (0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


@dataclass(frozen=True, eq=False)
class LeaveOneOut:
    """Each training row's class and posteriors under the fit to the other rows."""

    class_: pd.Series
    posterior: pd.DataFrame


@direct_function
def lda(
    x: Any = None,
    y: Any = None,
    *,
    grouping: Any = None,
    prior: Prior = None,
    tol: float = 1e-4,
    method: str = "moment",
    CV: bool = False,
    **inputs: Unpack[Inputs],
) -> Any:
    """Linear discriminant analysis.

    Parameters
    ----------
    x, y
        A formula and its data, or predictors and classes. `grouping` is R's name for `y`.
    prior : list or dict, optional
        In level order, or by class. By default the class proportions.
    tol : float
        Directions in which the standardised predictors vary by less than this are dropped.
    method : {"moment", "mle"}
        Divide the pooled scatter by n − K, or by n.
    CV : bool
        Give leave-one-out classes and posteriors, not the fit.
    **inputs
        `formula`, `data`, `subset`, `na_action` and `seed`.

    Returns
    -------
    LdaFit, or LeaveOneOut

    Examples
    --------
    >>> import rstack as rs
    >>> rs.lda("Species ~ .", rs.data("iris")).svd.round(4)
    array([48.6426,  4.58  ])
    """
    family = Lda(prior=prior, tol=tol, method=method)
    fit = fit_direct(LdaFit, family, {}, x, outcome_of(y, grouping), inputs)
    if fit.model.sphering.shape[1] < len(fit.model.sphering):
        warn("The predictors are collinear. lda uses the directions in which they vary within the classes.")
    if check_flag("CV", CV):
        return _left_out(fit, leave_one_out.linear_posteriors, method, inputs.get("seed"))
    return fit


@direct_function
def qda(
    x: Any = None,
    y: Any = None,
    *,
    grouping: Any = None,
    prior: Prior = None,
    method: str = "moment",
    CV: bool = False,
    **inputs: Unpack[Inputs],
) -> Any:
    """Quadratic discriminant analysis. The arguments are those of `lda`, without `tol`.

    Returns
    -------
    QdaFit, or LeaveOneOut

    Examples
    --------
    >>> import rstack as rs
    >>> rs.qda("Species ~ .", rs.data("iris")).ldet.round(4)
    array([-13.0674, -10.8743,  -8.9271])
    """
    fit = fit_direct(QdaFit, Qda(prior=prior, method=method), {}, x, outcome_of(y, grouping), inputs)
    if check_flag("CV", CV):
        return _left_out(fit, leave_one_out.quadratic_posteriors, method, inputs.get("seed"))
    return fit


@direct_function
def rda(
    x: Any = None,
    y: Any = None,
    *,
    grouping: Any = None,
    prior: Prior | int = None,
    gamma: float | None = None,
    lambda_: float | None = None,
    crossval: bool = True,
    fold: int = 10,
    train_fraction: float = 0.5,
    estimate_error: bool = True,
    **inputs: Unpack[Inputs],
) -> RdaFit:
    """Regularized discriminant analysis.

    Parameters
    ----------
    x, y
        A formula and its data, or predictors and classes. `grouping` is R's name for `y`.
    prior : list, dict or 1, optional
        In level order, or by class; 1 means equal. By default the class proportions.
    gamma, lambda_ : float, optional
        From 0 to 1: how far each covariance moves to a sphere, and to the pooled one. Whichever is
        left out is chosen from a grid, by the resampled error rate.
    crossval, fold, train_fraction
        That resampling: `fold` folds or, with `crossval=False`, `fold` random splits that train on
        `train_fraction` of the rows.
    estimate_error : bool
        Whether `error_rate` holds the error on the training rows.
    **inputs
        `formula`, `data`, `subset`, `na_action` and `seed`.

    Examples
    --------
    >>> import rstack as rs
    >>> fit = rs.rda("Species ~ .", rs.data("iris"), gamma=0.05, lambda_=0.2)
    >>> fit.error_rate.round(3).to_dict()
    {'APER': 0.02}
    """
    family = Rda(prior=prior)
    control = trainControl(
        method="cv" if check_flag("crossval", crossval) else "LGOCV",
        number=check_whole("fold", fold, 2 if crossval else 1),
        p=check_number("train_fraction", train_fraction, 0, 0.999, above_low=True),
        savePredictions="all",
    )
    data = read_direct(family, x, outcome_of(y, grouping), inputs)
    seed = inputs.get("seed")
    candidate: Candidate = {"gamma": gamma, "lambda": lambda_}
    resampled = {}
    tuned = tuple(name for name, value in candidate.items() if value is None)
    if tuned:
        candidate, error = _tuned(family, data.task, candidate, control, stream_for(seed))
        resampled = {"crossval" if crossval else "bootstrap": error}
    fit = fit_read(RdaFit, family, candidate, data, seed)
    return replace(
        fit,
        tuned=tuned,
        resampled_error=resampled,
        estimate_error=check_flag("estimate_error", estimate_error),
    )


def outcome_of(y: Any, grouping: Any) -> Any:
    if y is not None and grouping is not None:
        raise InputError("grouping is another name for y. Give only one of them.")
    return y if grouping is None else grouping


def _left_out(
    fit: LdaFit | QdaFit, posteriors: Callable[[Any, Task, bool], Floats], method: str, seed: int | None
) -> LeaveOneOut:
    posterior = posteriors(fit.model, fit.task, method == "moment")
    classes, index = fit.data.outcome_values(stream_for(seed).max_col(posterior)), fit.data.frame.index
    return LeaveOneOut(
        pd.Series(classes, index, name=fit.data.outcome_name),
        pd.DataFrame(posterior, index, list(fit.labels)),
    )


def _tuned(
    family: Rda, task: Task, given: Candidate, control: TrainControl, stream: Stream
) -> tuple[Candidate, float]:
    """The simplest candidate with the lowest held-out error, and that error. A failed fit is all wrong."""
    columns = {
        each.name: TUNED_VALUES if given[each.name] is None else [each.checked(given[each.name])]
        for each in family.parameters
    }
    grid = sorted(crossed(columns), key=family.complexity)
    prior = prior_of(family.prior_in_order(task), np.arange(len(task.classes)), task.class_counts)
    with gathering():  # candidates that fail are part of the search, and no news
        resamples = plan_resamples(control, task, stream)
        tuning = tune(Learner(family), task, task.classes, grid, resamples, control, "Accuracy", True, stream)
    held_out = tuning.held_out
    assert held_out is not None
    errors = [weighted_error(task.y[held_out.rows], predicted, prior) for predicted in held_out.predicted]
    best = int(np.round(errors, 12).argmin())
    warn_difference(
        "klaR's rda tunes gamma and lambda by a search from a random start. rstack takes the best of a grid, "
        "so its choice and the draws that follow are not R's. Give both to get R's numbers."
    )
    return grid[best], errors[best]
