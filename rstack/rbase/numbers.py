"""A user's table or column as an array of numbers."""

import numpy as np
import pandas as pd

from rstack.core.arguments import listing
from rstack.core.arrays import Floats
from rstack.errors import InputError
from rstack.rbase.factor import as_factor, is_factor


def numbers_or_codes(column: pd.Series) -> Floats:
    """A column that is not numeric gives the positions of its levels."""
    column = column.infer_objects()
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    codes = as_factor(column, f"The column {column.name!r}").codes
    return np.where(codes < 0, np.nan, codes)


def as_matrix(frame: pd.DataFrame, argument: str) -> Floats:
    """Finite numbers and NaN. True and False count as 1 and 0."""
    frame = frame.infer_objects()
    others = [i for i, dtype in enumerate(frame.dtypes) if dtype.kind not in "iufb"]
    # A column of nothing but None has no numeric type, and a one-row frame often has such a column.
    if text := [frame.columns[i] for i in others if frame.iloc[:, i].notna().any()]:
        raise InputError(f"{argument} must have numbers in {listing(text)}. Convert or drop such columns.")
    values = (frame.astype("Float64") if others else frame).to_numpy(dtype=np.float64, na_value=np.nan)
    if (infinite := np.isinf(values).any(axis=0)).any():
        raise InputError(
            f"{argument} has infinite values in {listing(frame.columns[infinite])}. Replace them with NaN."
        )
    return values


def as_numbers(values: pd.Series, argument: str) -> Floats:
    if values.dtype == np.float64:
        return np.array(values.values)
    if is_factor(values):
        raise InputError(f"{argument} must hold numbers, but it holds classes such as {listing(values[:1])}.")
    try:
        return values.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    except (TypeError, ValueError):
        raise InputError(f"{argument} must hold numbers, not {values.dtype} values.") from None
