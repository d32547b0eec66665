"""R's own `.rds` and `.RData` files."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arguments import check_choice, listing
from rstack.errors import InputError
from rstack.rbase.frames import as_frame
from rstack.reading.grid import with_row_names

Attributes = Mapping[str, Any]


def read_r_file(path: Path, name: str | None = None, encoding: str | None = None) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # rdata remarks on every class that it has no constructor for
        try:
            parsed = rdata.parser.parse_file(path)
            tables = {title: item for title, item in _objects(parsed.object) if _is_table(item)}
            chosen = replace(parsed, object=_choose(tables, name))
            table = rdata.conversion.convert(chosen, _CONSTRUCTORS, default_encoding=encoding)
        except (InputError, PermissionError):
            raise
        except Exception as error:  # rdata has no error class of its own
            raise InputError(f"it is damaged, or not data saved by R ({error!r:.100}).") from None
    return table if isinstance(table, pd.DataFrame) else _from_matrix(table)


def _tagged(pairs: Any) -> Iterator[tuple[str, Any]]:
    """The names and items of a parsed pairlist, which is how R stores a workspace and attributes."""
    while pairs is not None and pairs.info.type.name == "LIST":
        symbol = pairs.tag.referenced_object or pairs.tag
        item, pairs = pairs.value
        yield symbol.value.value.decode(errors="replace"), item


def _objects(root: Any) -> Iterator[tuple[str, Any]]:
    return _tagged(root) if root.info.type.name == "LIST" else iter([("", root)])


def _is_table(item: Any) -> bool:
    """Judged before converting, since a workspace may also hold functions and models that cannot be."""
    attributes = dict(_tagged(item.attributes))
    return "row.names" in attributes or ("dim" in attributes and len(attributes["dim"].value) == 2)


def _choose(tables: Mapping[str, Any], name: str | None) -> Any:
    if not tables:
        raise InputError("it holds no data frame or matrix. Save one from R, with saveRDS().")
    if name is not None:
        return tables[check_choice("name", name, tables)]
    if len(tables) > 1:
        raise InputError(f"it holds the tables {listing(tables)}. Choose one with name=.")
    return next(iter(tables.values()))


def _data_frame(columns: Any, attributes: Attributes) -> pd.DataFrame:
    if len(columns) < len(names := list(attributes.get("names", ()))):
        repeated = sorted({str(name) for name in names if names.count(name) > 1})
        raise InputError(f"more than one column is called {listing(repeated)}. Rename them in R.")
    frame = pd.DataFrame({str(name): _column(values, str(name)) for name, values in dict(columns).items()})
    row_names = attributes["row.names"]
    is_counted = np.ma.is_masked(row_names)  # R stores 1, ..., n as (NA, -n)
    return frame if is_counted else with_row_names(frame, np.asarray(row_names))


def _column(values: Any, name: str) -> Any:
    """The types that the same table has when read from text."""
    if isinstance(values, pd.Categorical | pd.Index):
        return values
    if isinstance(values, list | dict | pd.DataFrame) or np.shape(values)[1:] not in ((), (1,)):
        raise InputError(f"column {name!r} holds a list or a matrix. Make plain columns of it in R.")
    flat = np.ma.ravel(values if isinstance(values, np.ndarray) else np.asarray(values))
    if flat.dtype.kind == "b" and np.ma.is_masked(flat):
        return pd.arrays.BooleanArray(flat.data, flat.mask)
    if flat.dtype.kind == "f" or np.ma.is_masked(flat):
        numbers = np.ma.filled(flat.astype(np.float64), np.nan)
        return np.where(
            np.isnan(numbers), np.nan, numbers
        )  # R's NA is a signalling NaN, which numpy warns of
    return flat.data.astype(np.int64) if flat.dtype.kind == "i" else flat.data.tolist()


def _factor(codes: Any, attributes: Attributes) -> pd.Categorical:
    """A level that is itself NA, from `addNA`, is called "<NA>", as R prints it."""
    levels = ["<NA>" if level is None else str(level) for level in attributes["levels"]]
    return pd.Categorical.from_codes(np.ma.filled(codes, 0) - 1, levels, "ordered" in attributes["class"])


def _from_matrix(matrix: Any) -> pd.DataFrame:
    """rdata gives a matrix with dimnames as an xarray, and one without as a numpy array."""
    labelled = hasattr(matrix, "to_pandas")
    frame = matrix.to_pandas().rename_axis(index=None, columns=None) if labelled else as_frame(matrix, "it")
    return frame.rename(columns=lambda label: label if isinstance(label, str) else f"V{label + 1}")


_CONSTRUCTORS: dict[Any, Any] = {
    "data.frame": _data_frame,
    "factor": _factor,
    "Date": lambda days, _: pd.to_datetime(_column(days, "of dates"), unit="D"),
    "POSIXct": lambda seconds, _: pd.to_datetime(_column(seconds, "of times"), unit="s", utc=True),
    "integer64": lambda bits, _: np.ma.masked_equal(bits.view(np.int64), np.iinfo(np.int64).min),
}
