"""Spreadsheets. Their cells go through the same steps as those of a text file, so both read alike."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rstack.core.arguments import check_choice, check_whole, listing
from rstack.errors import InputError
from rstack.reading.cells import Notation
from rstack.reading.grid import frame_from_cells
from rstack.reading.header import find_header


def read_workbook(
    path: Path,
    sheet: str | int | None = None,
    skip: int | None = None,
    header: bool | None = None,
    keep_empty_rows: bool = False,
    **notation_options: Any,
) -> pd.DataFrame:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            values = _sheet(workbook, _sheet_name(workbook, sheet)).to_python(skip_empty_area=skip is None)
    except CalamineError as error:
        raise InputError(f"it is not a whole workbook ({error}).") from None
    rows = [list(map(_text, row)) for row in values[skip:]]
    found = find_header(enumerate(rows), header, titles=skip is None)
    cells = [
        pa.chunked_array([column], pa.string()) for column in zip(*rows[found.lines_above :], strict=True)
    ]
    return frame_from_cells(cells, Notation.of(found, None, **notation_options), keep_empty_rows)


def _sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_name(workbook: CalamineWorkbook, sheet: str | int | None) -> str:
    names = workbook.sheet_names
    if isinstance(sheet, str):
        return check_choice("sheet", sheet, names)
    if sheet is not None:
        return names[check_whole("sheet", sheet, 0, len(names) - 1)]
    # A sheet with a single column is taken for notes, if there is a wider one.
    widths = {name: _sheet(workbook, name).width for name in names} if len(names) > 1 else {}
    tables = [name for name in widths if widths[name] > 1] or [name for name in widths if widths[name]]
    if len(tables) > 1:
        raise InputError(f"the sheets {listing(tables)} all have data. Choose one with sheet=.")
    return (tables or names)[0]


def _text(value: Any) -> str:
    """A float's text reads back as the same float."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
