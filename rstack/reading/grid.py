"""Named columns of text cells as a data frame: blanks dropped, row names set aside, types found."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rstack.core.arguments import listing
from rstack.core.arrays import Array
from rstack.core.notices import warn
from rstack.rbase.names import free_name
from rstack.reading.cells import Notation


def frame_from_cells(
    cells: Sequence[pa.ChunkedArray], notation: Notation, keep_empty_rows: bool
) -> pd.DataFrame:
    """A nameless first column holds row names. Any other is dropped if blank, and otherwise given a name."""
    if pc.any(blank := blank_rows(cells)).as_py():
        filled = pc.invert(blank)
        end = np.flatnonzero(filled.to_numpy()).max(initial=-1) + 1
        cells = [column[:end] if keep_empty_rows else column.filter(filled) for column in cells]
    notation = notation.for_all(cells)
    columns = [
        (name, notation.typed(name, column))
        for name, column in zip(notation.names, cells, strict=True)
        if name or not pc.all(_is_blank(column)).as_py()
    ]
    row_names = columns.pop(0)[1] if len(columns) > 1 and not columns[0][0] else None
    titles = _distinct([name or f"V{number}" for number, (name, _) in enumerate(columns, start=1)])
    table = pa.table([column for _, column in columns], titles)
    frame = table.to_pandas()
    for title, (_, column) in zip(titles, columns, strict=True):
        if column.type == pa.bool_() and column.null_count:
            frame[title] = frame[title].astype("boolean")
    return frame if row_names is None else with_row_names(frame, row_names.to_numpy())


def with_row_names(frame: pd.DataFrame, row_names: Array) -> pd.DataFrame:
    """R's 1, 2, 3, ... say nothing, and become pandas' own 0, 1, 2, ..."""
    if row_names.dtype.kind in "iu" and np.array_equal(row_names, np.arange(1, len(frame) + 1)):
        return frame
    return frame.set_axis(row_names, axis="index")


def _is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.equal(pc.utf8_trim_whitespace(column), "") if column.type == pa.string() else column.is_null()


def blank_rows(cells: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    blank = _is_blank(cells[0])
    for column in cells[1:]:
        if not pc.any(blank).as_py():
            break
        blank = pc.and_(blank, _is_blank(column))
    return blank


def _distinct(names: list[str]) -> list[str]:
    """As R's `make.unique`: a, a.1, a.2."""
    taken, result = set(names), dict[str, str]()
    for name in names:
        unique = free_name(name, taken) if name in result else name
        taken.add(unique)
        result[unique] = name
    if renamed := [unique for unique, name in result.items() if unique != name]:
        warn(f"Some columns share a name, so the later ones are called {listing(renamed)}.")
    return list(result)
