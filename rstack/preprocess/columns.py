"""A user's table as the preprocessing functions read it."""

from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arguments import listing
from rstack.core.arrays import Floats
from rstack.errors import InputError
from rstack.rbase.factor import as_factor
from rstack.rbase.frames import as_frame


def read_table(value: Any, argument: str) -> pd.DataFrame:
    frame = as_frame(value, argument)
    if frame.empty:
        raise InputError(f"{argument} is empty: it has {len(frame)} rows and {frame.shape[1]} columns.")
    return frame.infer_objects()


def numbers_or_codes(column: pd.Series) -> Floats:
    """A column that is not numeric gives the positions of its levels."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    codes = as_factor(column, f"The column {column.name!r}").codes
    return np.where(codes < 0, np.nan, codes)


def read_numbers(frame: pd.DataFrame, argument: str) -> Floats:
    """Finite numbers and NaN. True and False count as 1 and 0."""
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
