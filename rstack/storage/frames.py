"""pandas objects taken apart into arrays and lists, in a form that no pandas version owns."""

from typing import Any

import numpy as np
import pandas as pd


def to_parts(table: pd.DataFrame | pd.Series) -> dict[str, Any]:
    if isinstance(table, pd.Series):
        return {"index": _index_parts(table.index), "name": table.name, "values": _column_parts(table)}
    columns = [_column_parts(column) for _, column in table.items()]
    return {"index": _index_parts(table.index), "names": _index_parts(table.columns), "columns": columns}


def from_parts(parts: dict[str, Any]) -> pd.DataFrame | pd.Series:
    index = _index(parts["index"])
    if "values" in parts:
        return pd.Series(_column(parts["values"]), index=index, name=parts["name"])
    frame = pd.DataFrame(dict(enumerate(map(_column, parts["columns"]))), index=pd.RangeIndex(len(index)))
    return frame.set_axis(index).set_axis(_index(parts["names"]), axis=1)


def _index_parts(index: pd.Index) -> dict[str, Any]:
    levels = [_column_parts(index.get_level_values(level)) for level in range(index.nlevels)]
    return {"levels": levels, "names": list(index.names)}


def _index(parts: dict[str, Any]) -> pd.Index:
    levels = [_column(level) for level in parts["levels"]]
    if len(levels) == 1:
        return pd.Index(levels[0], name=parts["names"][0])
    return pd.MultiIndex.from_arrays(levels, names=parts["names"])


def _column_parts(column: pd.Series | pd.Index) -> dict[str, Any]:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        held = column.array
        return {"codes": held.codes, "categories": _column_parts(held.categories), "ordered": held.ordered}
    if isinstance(dtype, np.dtype) and not dtype.hasobject:
        return {"array": column.to_numpy()}
    if isinstance(dtype, pd.DatetimeTZDtype):
        return {"array": column.array.tz_convert(None).to_numpy(), "zone": str(dtype.tz)}
    if dtype.kind in "iuf":
        return {"array": column.to_numpy(dtype=np.float64, na_value=np.nan)}
    codes, distinct = pd.factorize(column)
    parts = {"codes": codes, "items": [_scalar(item) for item in distinct.tolist()]}
    if isinstance(dtype, pd.PeriodDtype):
        return parts | {"ordinals": distinct.asi8, "period": dtype.name}
    if isinstance(dtype, pd.IntervalDtype):
        return parts | {
            "ends": [_column_parts(distinct.left), _column_parts(distinct.right)],
            "closed": dtype.closed,
        }
    return parts | ({"dates": True} if distinct.inferred_type == "date" else {})


def _scalar(item: Any) -> Any:
    """Other objects can only be row labels or levels here, and are kept as their text."""
    return item if isinstance(item, str | int | float | np.generic) else str(item)


def _column(parts: dict[str, Any]) -> Any:
    if "zone" in parts:
        return pd.DatetimeIndex(parts["array"], tz="UTC").tz_convert(parts["zone"]).array
    if "array" in parts:
        return parts["array"]
    if "categories" in parts:
        return pd.Categorical.from_codes(
            parts["codes"], _column(parts["categories"]), ordered=parts["ordered"]
        )
    if "period" in parts:
        periods = pd.arrays.PeriodArray(parts["ordinals"], dtype=pd.PeriodDtype(parts["period"]))
        return periods.take(parts["codes"], allow_fill=True)
    if "ends" in parts:
        intervals = pd.arrays.IntervalArray.from_arrays(*map(_column, parts["ends"]), closed=parts["closed"])
        return intervals.take(parts["codes"], allow_fill=True)
    items = [pd.Timestamp(item).date() for item in parts["items"]] if "dates" in parts else parts["items"]
    return np.array([*items, None], dtype=object)[parts["codes"]]
