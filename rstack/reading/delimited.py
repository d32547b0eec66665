"""CSV and its relatives."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rstack.errors import InputError
from rstack.reading.cells import Notation
from rstack.reading.grid import blank_rows, frame_from_cells
from rstack.reading.header import find_header
from rstack.reading.text import NOT_UTF8, Dialect, after_lines, dialect_of, lines_of, utf8_of, without_padding


def read_delimited(
    path: Path,
    sep: str | None = None,
    encoding: str | None = None,
    skip: int | None = None,
    header: bool | None = None,
    keep_empty_rows: bool = False,
    **notation_options: Any,
) -> pd.DataFrame:
    data = after_lines(utf8_of(path, encoding), skip or 0)
    dialect = dialect_of(data, sep)
    data = without_padding(data, dialect)
    found = find_header(_rows(data, dialect), header, titles=skip is None)
    if found.names_rows and len(found.names) == 2 and sep is None and data[:1] != dialect.quote.encode():
        raise InputError(
            f"the header has one name, but {dialect.separator!r} splits each row in two. Pass "
            f"sep={dialect.separator!r} if the rows start with their names, sep=';' if there is one column, "
            "or skip=1 if the first line is a title."
        )
    notation = Notation.of(found, dialect.separator, **notation_options)
    lines_above = (skip or 0) + found.lines_above
    cells = _cells(after_lines(data, found.lines_above), dialect, notation, lines_above)
    return frame_from_cells(cells, notation, keep_empty_rows)


def _rows(data: pa.Buffer, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of lines above it."""
    reader = csv.reader(
        lines_of(data), delimiter=dialect.separator, quotechar=dialect.quote, escapechar=dialect.escape
    )
    lines_above = 0
    try:
        for row in reader:
            yield lines_above, row
            lines_above = reader.line_num
    except csv.Error as error:
        raise InputError(f"a row cannot be split ({error}). Is a quote left open?") from None


def _cells(body: pa.Buffer, dialect: Dialect, notation: Notation, lines_above: int) -> list[pa.ChunkedArray]:
    """Columns that start as numbers are parsed straight to numbers, which is faster, if they stay so."""
    types = notation.likely_types()
    with suppress(pa.ArrowInvalid):
        cells = _parsed(body, dialect, notation, types)
        if not pc.any(blank_rows(cells)).as_py():  # or else only the text tells an empty row from one of NA
            return cells
    ragged = []

    def skip_if_blank(row: Any) -> str:
        if not row.text.replace(dialect.separator, "").strip(f"\x1a \t{dialect.quote}"):
            return "skip"
        ragged.append(row)
        return "error"

    try:
        return _parsed(body, dialect, notation, [pa.string()] * len(types), skip_if_blank)
    except pa.ArrowInvalid as error:
        if ragged:
            raise _ragged_error(ragged[0], body, dialect, lines_above) from None
        cause = f"it cannot be split into cells ({error}). Is a quote left open?"
        raise InputError(NOT_UTF8 if "UTF8" in str(error) else cause) from None


def _parsed(
    body: pa.Buffer,
    dialect: Dialect,
    notation: Notation,
    types: Sequence[pa.DataType],
    on_ragged: Callable[[Any], str] | None = None,
) -> list[pa.ChunkedArray]:
    names = list(map(str, range(len(types))))
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(
            column_names=names, use_threads=on_ragged is None, block_size=max(2**20, 2**12 * len(names))
        ),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote,
            escape_char=dialect.escape or False,
            newlines_in_values=True,
            invalid_row_handler=on_ragged,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)),
            null_values=notation.absent,
            decimal_point=notation.dec,
        ),
    )
    last = table.columns[-1][-1].as_py()
    if "\n" in str(last) and not body[-100:].to_pybytes().rstrip().endswith(dialect.quote.encode()):
        raise InputError(f"the quote before {last[:40]!r} is never closed. Close it or remove it.")
    return table.columns


def _ragged_error(row: Any, body: pa.Buffer, dialect: Dialect, lines_above: int) -> InputError:
    text = re.split("[\r\n]", row.text)[0]
    lines = enumerate(lines_of(body), start=lines_above + 1)
    place = next((f"line {number}" for number, line in lines if line.rstrip("\r\n") == text), "a line")
    return InputError(
        f"{place} has {row.actual_columns} fields where the table has {row.expected_columns}: "
        f"{text[:80]!r}. Correct or remove it, or pass sep= if {dialect.separator!r} is not the separator."
    )
