"""`calibration`, as in caret: predicted probabilities beside how often the event happened."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arguments import check_number, check_whole, public
from rstack.core.arrays import Bools, Floats
from rstack.errors import InputError
from rstack.formula.inputs import model_data
from rstack.judging.curves import Calibration
from rstack.judging.inference import binomial_interval
from rstack.metrics.pairs import class_position, complete_rows
from rstack.rbase.factor import as_factor
from rstack.rbase.intervals import interval_names

MOST_BINS = 10_000


@public
def calibration(x: str, data: Any, class_: Any = None, cuts: int | Sequence[float] = 11) -> Calibration:
    """Compare predicted probabilities with how often the event happened.

    Parameters
    ----------
    x : formula
        The true classes on the left, and each model's column of probabilities on the right.
    data : table
    class_ : class, optional
        The event that the probabilities are for; by default the first level.
    cuts : int or list of float
        The number of equal bins, or the edges between bins.

    Examples
    --------
    >>> import rstack as rs
    >>> scored = {"obs": ["a", "b", "b", "a"], "model": [0.9, 0.2, 0.6, 0.7]}
    >>> rs.calibration("obs ~ model", scored, cuts=2).data["Count"].tolist()
    [0, 2]
    """
    if not isinstance(x, str):
        raise InputError("x must be a formula, such as 'obs ~ lda + qda'.")
    found = model_data(x, data, keep_factors=True, na_action="pass")
    classes, edges = as_factor(found.response, "The outcome"), _edges(cuts)
    event = 0 if class_ is None else class_position("class_", class_, classes.labels)
    tables = []
    for name, levels, shares in zip(
        found.features.names, found.features.levels, found.features.values.T, strict=True
    ):
        if levels or ((shares < 0) | (shares > 1)).any():
            raise InputError(f"{name!r} must hold probabilities, from 0 to 1.")
        kept = complete_rows((classes.codes < 0) | np.isnan(shares), ("the outcome", repr(name)))
        tables.append(_binned(name, shares[kept], classes.codes[kept] == event, edges))
    stated = tuple(np.ravel(cuts).tolist())
    names, formula = list(found.features.names), str(found.blueprint.formula)
    return Calibration(pd.concat(tables, ignore_index=True), stated, classes.labels[event], names, formula)


def _edges(cuts: Any) -> Floats:
    if np.ndim(cuts) == 0:
        count = check_whole("cuts", cuts, 1, MOST_BINS)
        return np.arange(count + 1) / count
    return np.unique([0, *(check_number("Each of cuts", cut, 0, 1) for cut in cuts), 1])


def _binned(model: str, probabilities: Floats, is_event: Bools, edges: Floats) -> pd.DataFrame:
    bins = np.searchsorted(edges[1:-1], probabilities)
    rows, events = (np.bincount(some, minlength=len(edges) - 1) for some in (bins, bins[is_event]))
    lower, upper = binomial_interval(events, rows)
    columns = {
        "calibModelVar": model,
        "bin": interval_names(edges),
        "Percent": events / np.maximum(rows, 1) * 100,
        "Lower": 100 * lower,
        "Upper": 100 * upper,
        "Count": events,
        "midpoint": 50 * (edges[:-1] + edges[1:]),
    }
    return pd.DataFrame(columns)
