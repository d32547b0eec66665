"""Curves that judge scores and probabilities: `roc` as in pROC, and `calibration` as in caret."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rstack.core.arguments import check_choice, check_number, check_whole, listing, public
from rstack.core.arrays import Bools, Floats
from rstack.core.notices import warn
from rstack.errors import InputError
from rstack.formula.inputs import model_data
from rstack.judging.inference import binomial_interval
from rstack.metrics.pairs import as_pair, class_position, complete_rows
from rstack.metrics.ranking import roc_area, roc_points
from rstack.rbase.factor import as_factor, level_name
from rstack.rbase.format import format_number
from rstack.rbase.intervals import interval_names
from rstack.rbase.numbers import as_numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_BINS = 10_000


@dataclass(frozen=True, eq=False)
class Roc:
    """`levels` is the control class and the case class; `direction` says which way their scores differ."""

    thresholds: Floats
    sensitivities: Floats
    specificities: Floats
    auc: float
    direction: str
    levels: tuple[Any, Any]
    controls: Floats
    cases: Floats

    @public
    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Figure":
        """The curve. Draw several on one `ax`, each with its `label`, to compare them."""
        from rstack.plots.curves import plot_roc

        return plot_roc(self, label, ax)

    def __repr__(self) -> str:
        control, case = map(level_name, self.levels)
        return (
            "\nCall:\nroc.default(response = response, predictor = predictor)\n\n"
            f"Data: predictor in {len(self.controls)} controls (response {control}) {self.direction} "
            f"{len(self.cases)} cases (response {case}).\nArea under the curve: {format_number(self.auc, 4)}"
        )


@public
def roc(
    response: Any,
    predictor: Any,
    *,
    levels: Sequence[Any] | None = None,
    direction: str = "auto",
    quiet: bool = True,
) -> Roc:
    """The receiver operating characteristic of a score.

    Parameters
    ----------
    response, predictor
        The classes and the scores, paired by position. A row that lacks either is left out, with a warning.
    levels : pair, optional
        The control class and the case class. By default, the first two levels.
    direction : {"auto", "<", ">"}
        "<" if controls score lower than cases. "auto" compares their medians, which flatters a weak score.
    quiet : bool
        Accepted for ported scripts. The levels and the direction are in the printed result.

    Examples
    --------
    >>> import rstack as rs
    >>> rs.roc(["no", "no", "yes", "yes"], [0.1, 0.4, 0.35, 0.8]).auc
    0.75
    """
    names = ("response", "predictor")
    classes, numbers = as_pair(response, predictor, names)
    factor, scores = as_factor(classes, "response"), as_numbers(numbers, "predictor")
    if np.isinf(scores).any():
        raise InputError("predictor has infinite values, beyond which no threshold can lie. Clip them.")
    kept = complete_rows((factor.codes < 0) | np.isnan(scores), names)
    pair = _control_and_case(factor.labels, levels)
    controls, cases = (scores[kept & (factor.codes == code)] for code in pair)
    labels = (factor.labels[pair[0]], factor.labels[pair[1]])
    if not (len(controls) and len(cases)):
        raise InputError(
            f"response has no row of class {labels[len(controls) > 0]!r}. A ROC curve needs both."
        )
    if check_choice("direction", direction, ("auto", "<", ">")) == "auto":
        direction = "<" if np.median(controls) <= np.median(cases) else ">"
    sign = 1 if direction == "<" else -1
    rising = sign * np.concatenate([controls, cases])[None]
    is_case = np.arange(rising.size) >= len(controls)
    thresholds = _thresholds(np.unique(rising))
    sensitivities, specificities = (points[0, : len(thresholds)] for points in roc_points(rising, is_case))
    area = float(roc_area(rising, is_case)[0])
    return Roc(sign * thresholds, sensitivities, specificities, area, direction, labels, controls, cases)


def _control_and_case(labels: Sequence[Any], levels: Any) -> list[int]:
    if levels is not None:
        pair = (
            [class_position("Each of levels", level, labels) for level in levels] if np.ndim(levels) else []
        )
        if len(pair) != 2 or pair[0] == pair[1]:
            raise InputError(f"levels must be two of the classes {listing(labels)}, not {levels!r}.")
        return pair
    if len(labels) < 2:
        raise InputError(f"A ROC curve needs two classes, and response has only {listing(labels)}.")
    if len(labels) > 2:
        warn(f"Of the {len(labels)} classes, only {listing(labels[:2])} are used. Choose two with levels.")
    return [0, 1]


def _thresholds(distinct: Floats) -> Floats:
    """Midway between scores or, if no number lies between, the upper: a case may equal its threshold."""
    middles = distinct[:-1] / 2 + distinct[1:] / 2
    return np.concatenate([[-np.inf], np.where(middles > distinct[:-1], middles, distinct[1:]), [np.inf]])


@dataclass(frozen=True, eq=False)
class Calibration:
    """`data` has a row for each model and bin: the `Percent` and `Count` of events, and a 95% interval."""

    data: pd.DataFrame
    cuts: tuple[float, ...]
    class_: Any
    probNames: list[str]
    formula: str

    @public
    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Each bin's observed share of events against its midpoint. Empty bins are left out."""
        from rstack.plots.curves import plot_calibration

        return plot_calibration(self, ax)

    def __repr__(self) -> str:
        return (
            f"\nCall:\ncalibration.formula(x = {self.formula}, data = data)\n\n"
            f"Models: {', '.join(self.probNames)} \nEvent:  {level_name(self.class_)} \n"
            f"Cuts: {' '.join(map(format_number, self.cuts))} "
        )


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
