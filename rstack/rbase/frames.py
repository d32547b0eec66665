"""Whatever table or vector a user passes, as pandas holds it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rstack.errors import InputError


def as_frame(value: Any, argument: str) -> pd.DataFrame:
    """A frame, which may be the caller's own. A vector is one column; nameless columns become V1, V2, ..."""
    if isinstance(value, pd.DataFrame):
        return value
    if _is_polars(value, "DataFrame"):
        return pd.DataFrame({column.name: _from_polars(column) for column in value})
    if _is_table(value):
        return _from_other_table(value, argument)
    if isinstance(value, Mapping):
        return _from_columns(value, argument)
    if _is_records(value):
        return pd.DataFrame(value)
    if _is_labelled_vector(value):
        frame = as_series(value, argument).to_frame()
    else:
        array = _as_array(value, argument, "a data frame, a matrix or a dict of columns")
        frame = pd.DataFrame(array, copy=False)
        frame = frame.infer_objects() if array.dtype == object else frame
    if not has_column_names(value):
        frame.columns = [f"V{number}" for number in range(1, frame.shape[1] + 1)]
    return frame


def filled_frame(value: Any, argument: str) -> pd.DataFrame:
    frame = as_frame(value, argument)
    if frame.empty:
        raise InputError(f"{argument} is empty: it has {len(frame)} rows and {frame.shape[1]} columns.")
    return frame


def index_of(value: Any, rows: int) -> pd.Index:
    """The labels for results that have a row for each of a table's."""
    return value.index if isinstance(value, pd.DataFrame | pd.Series) else pd.RangeIndex(rows)


def has_column_names(value: Any) -> bool:
    """Whether the names in `as_frame(value)` are the user's own."""
    if _is_labelled_vector(value):
        return getattr(value, "name", None) not in (None, "")
    return _is_table(value) or isinstance(value, Mapping) or _is_records(value)


def as_series(value: Any, argument: str) -> pd.Series:
    """A series, which may be the caller's own. A table of one column counts as that column."""
    if isinstance(value, pd.Series):
        return value
    if _is_polars(value, "Series"):
        return _from_polars(value)
    if _is_labelled_vector(value):
        return pd.Series(value)
    if has_column_names(value):
        frame = as_frame(value, argument)
        _check_one_column(frame.shape[1], argument)
        return frame.iloc[:, 0]
    array = _as_array(value, argument, "a column, an array or a list")
    if array.ndim == 2:
        _check_one_column(array.shape[1], argument)
    series = pd.Series(array.reshape(-1), copy=False)
    return series.infer_objects() if array.dtype == object else series


def _check_one_column(count: int, argument: str) -> None:
    if count != 1:
        raise InputError(f"{argument} must be one column, not {count}. Select the column that you mean.")


def _is_table(value: Any) -> bool:
    return isinstance(value, pd.DataFrame) or hasattr(type(value), "columns")


def _is_polars(value: Any, kind: str) -> bool:
    return type(value).__name__ == kind and type(value).__module__.startswith("polars")


def _is_labelled_vector(value: Any) -> bool:
    pandas_vector = pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    return isinstance(value, pandas_vector) or _is_polars(value, "Series")


def _is_records(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.names is not None and value.ndim == 1
    return isinstance(value, list) and bool(value) and all(isinstance(row, Mapping) for row in value)


def _from_polars(column: Any) -> pd.Series:
    """Without polars' own `to_pandas`, which would make every Enum an ordered factor."""
    if column.dtype.is_numeric():
        return pd.Series(column.to_numpy(), name=column.name)
    kind = type(column.dtype).__name__
    if kind == "Enum":
        return pd.Series(pd.Categorical(column.to_list(), list(column.dtype.categories)), name=column.name)
    return pd.Series(column.to_list(), name=column.name)


def _from_other_table(table: Any, argument: str) -> pd.DataFrame:
    """As an array it would lose its names, and its columns would be matched by position."""
    if not hasattr(table, "to_pandas"):
        raise InputError(
            f"{argument} is a {type(table).__name__} that is not in memory. Make it a pandas frame."
        )
    return table.to_pandas()


def _from_columns(columns: Mapping[Any, Any], argument: str) -> pd.DataFrame:
    """Columns pair by position, and a single value is repeated down its column."""
    vectors = {
        name: as_series(column, f"Column {name!r} of {argument}").array
        for name, column in columns.items()
        if not pd.api.types.is_scalar(column)
    }
    lengths = {len(vector): name for name, vector in vectors.items()}
    if len(lengths) > 1:
        counts = ", ".join(f"{name!r} has {length}" for length, name in lengths.items())
        raise InputError(f"The columns of {argument} must be equally long, but {counts} values.")
    return pd.DataFrame({**columns, **vectors}, index=range(next(iter(lengths), 1)))


def _as_array(value: Any, argument: str, expected: str) -> np.ndarray:
    if hasattr(value, "toarray"):
        raise InputError(f"{argument} is a sparse matrix. Make it dense with .toarray().")
    if isinstance(value, str | bytes) or not (isinstance(value, Sequence) or hasattr(value, "__array__")):
        raise InputError(f"{argument} must be {expected}, not {value!r:.60}.")
    if isinstance(value, np.ma.MaskedArray):
        value = value.tolist()
    # Left to itself, numpy would turn the numbers of a list that also holds text into text.
    array = np.asarray(value, dtype=None if hasattr(value, "__array__") else object)
    if array.ndim not in (1, 2):
        raise InputError(f"{argument} must be {expected}, not an array of {array.ndim} dimensions.")
    return array
