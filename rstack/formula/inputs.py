"""A formula and its data, or predictors and an outcome, as what a model is fitted on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arguments import listing
from rstack.core.arrays import Array, Ints
from rstack.core.features import Features
from rstack.core.notices import warn_difference
from rstack.errors import InputError
from rstack.formula.absence import kept_rows, na_action_of
from rstack.formula.blueprint import Blueprint
from rstack.formula.columns import column_names, read_column, read_columns
from rstack.formula.design import Design, Evaluated, filled_frame, take, terms_and_frame
from rstack.formula.evaluation import Evaluator
from rstack.formula.guard import check_meant_as_factor
from rstack.formula.syntax import Name, Node, fault, names_in, title
from rstack.formula.terms import Terms
from rstack.formula.values import Logical, Matrix, Text
from rstack.rbase.factor import Factor
from rstack.rbase.frames import as_series, has_column_names


@dataclass(frozen=True, eq=False)
class ModelData:
    """`rows` are the positions kept. `frame` is a copy of the columns used, at those rows.

    `response` is categorical, with any unused levels, if the outcome is a factor, and float otherwise.
    """

    features: Features
    response: pd.Series
    rows: Ints
    frame: pd.DataFrame
    blueprint: Blueprint


def model_data(x: Any, y: Any, *, keep_factors: bool, na_action: str = "fail") -> ModelData:
    """`x, y` is a formula and its data, or predictors and an outcome, which pair by position.

    Factors become dummies as in `model.matrix`, unless `keep_factors` leaves them as codes.
    """
    action = na_action_of(na_action)
    terms, frame, response, outcome = _by_formula(x, y) if isinstance(x, str) else _by_columns(x, y)
    design = Design.of(terms, frame)
    rows = kept_rows(design, (response, outcome), action)
    _check_text(design, response, outcome)
    if len(rows) < len(frame):
        design, outcome = design.take(rows), take(outcome, rows)
    design = replace(design, values=tuple(map(_without_empty_levels, terms.variables, design.values)))
    named = isinstance(x, str) or has_column_names(x)
    blueprint, features = design.build(named=named, keep_factors=keep_factors)
    if not features.names:
        raise (
            fault("no predictors are left. Name at least one that varies.", 0)
            if terms.formula
            else _constant()
        )
    own = _own_copy(frame, {*blueprint.variables, *_columns_of(terms.response)}, rows)
    return ModelData(features, _series(outcome, own.index, title(response)), rows, own, blueprint)


def _constant() -> InputError:
    return InputError("Every predictor is a factor with one level, so there is nothing to learn from.")


def _by_formula(formula: str, data: Any) -> tuple[Terms, pd.DataFrame, Node, Evaluated]:
    if data is None:
        raise InputError(f"The formula {formula!r:.80} needs data: pass a data frame after it.")
    terms, frame = terms_and_frame(formula, data)
    if terms.response is None:
        raise fault("the outcome is missing. Name it before the ~.", 0)
    names = column_names(frame)
    used = [name for name in _columns_of(terms.response) if name in names]
    outcome = Evaluator(read_columns(frame, used)).variable(terms.response)
    if isinstance(outcome, Matrix):
        raise fault("the outcome must be one column.", terms.response.position)
    if gappy := [name for name in terms.removed if frame.iloc[:, names.index(name)].isna().any()]:
        warn_difference(
            f"R drops or refuses the rows where {listing(gappy)} is missing, though the formula removes it. "
            "rstack ignores removed columns."
        )
    return terms, frame, terms.response, outcome


def _by_columns(x: Any, y: Any) -> tuple[Terms, pd.DataFrame, Node, Evaluated]:
    frame = filled_frame(x, "x")
    if y is None or isinstance(y, str):
        raise InputError(
            f"y must hold the outcome of each row of x, not {y!r}. To name a column, use a formula: "
            "'outcome ~ .', then the data."
        )
    series = as_series(y, "y")
    if len(series) != len(frame):
        raise InputError(
            f"x has {len(frame)} rows but y has {len(series)} values. They must pair one to one."
        )
    name = "y" if series.name is None else str(series.name)
    return Terms.of_columns(column_names(frame)), frame, Name(name), read_column(series, "y")


def _columns_of(response: Node | None) -> list[str]:
    return [] if response is None else [name.text for name in names_in(response)]


def _check_text(design: Design, response: Node, outcome: Evaluated) -> None:
    for node, value in zip((response, *design.terms.variables), (outcome, *design.values), strict=True):
        if isinstance(value, Text) and isinstance(node, Name):
            check_meant_as_factor(value, node.text, is_outcome=node is response)


def _without_empty_levels(node: Node, value: Evaluated) -> Evaluated:
    """TRUE and FALSE are both known levels, whichever occur."""
    if not isinstance(value, Factor) or isinstance(value, Logical):
        return value
    used = value.without_empty_levels()
    if value.ordered and used is not value:
        warn_difference(
            f"The ordered factor {title(node)!r} has levels without rows. caret counts them when it forms "
            "polynomial contrasts; rstack drops them first."
        )
    return used


def _own_copy(frame: pd.DataFrame, wanted: set[str], rows: Ints) -> pd.DataFrame:
    names = column_names(frame)
    columns = [position for position, name in enumerate(names) if name in wanted]
    own = frame if len(columns) == len(names) else frame.take(columns, axis="columns")
    own = own.copy() if len(rows) == len(frame) else own.take(rows)
    if not all(isinstance(label, str) for label in own.columns.tolist()):
        own.columns = [names[position] for position in columns]
    return own


def _series(outcome: Evaluated, index: pd.Index, name: str) -> pd.Series:
    if isinstance(outcome, Logical | Text):
        outcome = outcome.without_empty_levels()
    values: Array | pd.Categorical
    values = outcome.categorical() if isinstance(outcome, Factor) else np.array(outcome, dtype=np.float64)
    return pd.Series(values, index=index, name=name, copy=False)
