"""A user's formula and data, or `x, y`, read into a task; and predictions dressed in the user's labels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arguments import listing
from rstack.core.arrays import Array, Floats
from rstack.core.notices import warn
from rstack.core.task import Task
from rstack.errors import InputError
from rstack.formula.blueprint import Blueprint
from rstack.formula.inputs import ModelData, check_paired, model_data
from rstack.models.family import Ability, Family
from rstack.rbase.factor import as_factor, is_factor
from rstack.rbase.frames import as_frame, as_series, has_column_names
from rstack.tuning.learner import Learner

MOST_CODED_CLASSES = 10
"""An outcome with no more whole values than this may be classes in disguise."""


@dataclass(frozen=True, eq=False)
class TrainingData:
    """`frame` holds the columns that were used, and `labels` the user's own values for the task's classes."""

    blueprint: Blueprint
    frame: pd.DataFrame
    task: Task
    labels: tuple[Any, ...]
    ordered: bool
    outcome_name: str | None
    rows_given: int | None = None
    """The length of a formula's data, before `subset` and `na_action`."""

    @classmethod
    def of(cls, found: ModelData, as_classes: bool, weights: Floats | None = None) -> "TrainingData":
        name = None if found.response.name is None else str(found.response.name)
        if not as_classes:
            task = Task(found.features, found.response.to_numpy(dtype=np.float64, copy=True), (), weights)
            return cls(found.blueprint, found.frame, task, (), False, name)
        factor = as_factor(found.response, "The outcome")
        if empty := [label for label, count in zip(factor.labels, factor.counts, strict=True) if not count]:
            warn(f"The outcome has no row of level {listing(empty)}, which is dropped.")
            factor = factor.without_empty_levels()
        if len(factor.labels) < 2:
            raise InputError(
                f"The outcome has the one class {listing(factor.labels)}. At least two are needed."
            )
        task = Task(found.features, factor.codes, factor.names, weights)
        return cls(found.blueprint, found.frame, task, factor.labels, factor.ordered, name)

    def without_rows(self) -> "TrainingData":
        none = np.arange(0)
        return replace(self, frame=self.frame.iloc[none].copy(), task=self.task.take(none))

    def outcome_values(self, values: Array) -> Any:
        """Class positions as a categorical of the user's labels; a regression's values as they are."""
        if self.task.is_regression:
            return values
        return pd.Categorical.from_codes(values, list(self.labels), ordered=self.ordered, validate=False)


def call_inputs(x: Any, y: Any, formula: Any, data: Any, subset: Any = None) -> tuple[Any, Any]:
    """The pair that `model_data` takes, from arguments given by position or by name."""
    if (formula is not None and x is not None) or (data is not None and y is not None):
        raise InputError("Give either a formula and data, or x and y; not both.")
    first, second = (x if formula is None else formula), (y if data is None else data)
    if first is None or second is None:
        raise InputError(
            'Give a formula and its data, as in ("y ~ .", data), or predictors and an outcome, (x, y).'
        )
    if data is not None and not isinstance(first, str):
        raise InputError(
            'data= goes with a formula such as "y ~ .". With predictors x, pass the outcome as y.'
        )
    if subset is None:
        return first, second
    if isinstance(first, str):
        return first, _subset(as_frame(second, "data"), subset)
    predictors, outcome = as_frame(first, "x"), as_series(second, "y")
    check_paired(len(predictors), len(outcome))
    rows = _subset(predictors, subset)
    return rows if has_column_names(first) else rows.to_numpy(), _subset(outcome, subset)


def _subset(table: Any, subset: Any) -> Any:
    rows = np.asarray(subset)
    is_mask = rows.dtype.kind == "b" and rows.shape == (len(table),)
    are_positions = rows.dtype.kind in "iu" and rows.ndim == 1 and ((rows >= 0) & (rows < len(table))).all()
    if not (is_mask or are_positions):
        raise InputError(
            f"subset must be {len(table)} True or False values, or positions from 0 to {len(table) - 1}."
        )
    return table.iloc[rows]


def read_training_data(
    learner: Learner,
    inputs: tuple[Any, Any],
    *,
    keep_factors: bool,
    na_action: str,
    weights: Any = None,
    subset: Any = None,
    as_classes: bool = False,
) -> TrainingData:
    """`inputs` are as `call_inputs` gives them without a subset."""
    first, second = inputs
    if isinstance(first, str):
        second = as_frame(second, "data")
        if isinstance(weights, str):
            weights, second = _weight_column(second, weights)
    if weights is not None:
        table = as_frame(second, "data") if isinstance(first, str) else as_frame(first, "x")
        weights = _checked_weights(learner.family, weights, len(table))
        weights = weights if subset is None else _subset(pd.Series(weights), subset).to_numpy()
    found = model_data(
        *call_inputs(first, second, None, None, subset), keep_factors=keep_factors, na_action=na_action
    )
    if not learner.takes_missing:
        _refuse_missing(learner.family, found)
    as_classes = as_classes or _is_classification(learner.family, found)
    data = TrainingData.of(found, as_classes, None if weights is None else weights[found.rows])
    return replace(data, rows_given=len(second)) if isinstance(first, str) else data


def _weight_column(data: pd.DataFrame, name: str) -> tuple[pd.Series, pd.DataFrame]:
    """The column, and the data without it: weights are not a predictor."""
    if name not in data.columns:
        raise InputError(f"weights names the column {name!r}, which the data lack.")
    return data[name], data.drop(columns=name)


def _checked_weights(family: Family, weights: Any, rows: int) -> Floats:
    if Ability.WEIGHTS not in family.abilities:
        raise InputError(
            f"{family.name} takes no case weights. Leave out weights=, or choose another method."
        )
    series = as_series(weights, "weights")
    if len(series) != rows:
        raise InputError(f"weights has {len(series)} values for {rows} rows. Give one for each row.")
    values = pd.to_numeric(series, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
    if not (np.isfinite(values).all() and (values >= 0).all() and values.any()):
        raise InputError("weights must be finite numbers, none negative or missing, and not all zero.")
    return values


def _refuse_missing(family: Family, found: ModelData) -> None:
    holes = np.isnan(found.features.values)
    if holes.any():
        columns = listing(found.features.names_where(holes.any(axis=0)))
        raise InputError(
            f"{columns} has missing values, which {family.name} cannot use. Drop those rows with "
            'na_action="omit", or fill the cells with preProcess="medianImpute" in train.'
        )


def few_whole_values(outcome: pd.Series) -> int:
    """The number of distinct values if they are whole and few enough to be class codes; otherwise 0."""
    values = outcome.to_numpy(dtype=np.float64)
    if (values != np.floor(values)).any():
        return 0
    count = len(pd.unique(values))
    return count if count <= MOST_CODED_CLASSES else 0


def _is_classification(family: Family, found: ModelData) -> bool:
    outcome, abilities = found.response, family.abilities
    name = "y" if outcome.name is None else str(outcome.name)
    if is_factor(outcome):
        if Ability.CLASSIFICATION not in abilities:
            raise InputError(
                f"{family.name} is for regression, but the outcome {name!r} is a factor. "
                "Choose a classifier, such as glm or multinom."
            )
        return True
    if Ability.REGRESSION not in abilities:
        values = outcome.to_numpy(dtype=np.float64)
        if (values != np.floor(values)).any() or len(pd.unique(values)) > max(
            len(values) / 4, MOST_CODED_CLASSES
        ):
            raise InputError(
                f"{family.name} is for classification, but the outcome {name!r} is continuous. "
                "Choose a regression method, such as lm or rf, or write factor(y) if its values are classes."
            )
        return True
    if (
        Ability.CLASSIFICATION in abilities
        and not name.startswith("as.numeric(")
        and few_whole_values(outcome)
    ):
        warn(
            f"The outcome {name!r} is a few whole numbers, and is fitted as a regression, as in R. "
            f"To classify, write factor({name}); to confirm the regression, as.numeric({name})."
        )
    return False
