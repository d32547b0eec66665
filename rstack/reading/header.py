"""Where a table starts among the first rows of a file, and what its columns are called."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rstack.core.arguments import listing
from rstack.core.notices import warn
from rstack.errors import InputError
from rstack.formula.values import MISSING_MARKS

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 200, 10, 20_000

Row = Sequence[str]

_NUMBER = re.compile(r"[-+]?[.,]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?")


class Header(NamedTuple):
    """For each field, its name ("" if it has none) and its first cells. `lines_above` precede the data."""

    names: list[str]
    first_cells: Sequence[Row]
    lines_above: int
    names_rows: bool


def find_header(numbered_rows: Iterable[tuple[int, Row]], header: bool | None, *, titles: bool) -> Header:
    """Rows come with the number of lines above each. With `titles`, other text may stand above the table."""
    head, starts = _head(numbered_rows)
    rows = list(head.values())
    fields = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    top = _count_titles(rows, fields) if titles else 0
    first_row = top if header is False else top + 1
    body = rows[first_row:]
    if not body:
        raise InputError(f"it has the header {listing(rows[top], most=4)} but no rows.")
    if top and _may_be_header(rows[top - 1], body):
        above, below = list(head)[top - 1 : top + 1]
        raise InputError(
            f"its header could be {listing(rows[top - 1], most=4)} or {listing(rows[top], most=4)}. Pass "
            f"skip={above} for the first, or skip={below} for the second."
        )
    if header is None and _looks_like_data(rows[top], body):
        raise InputError(
            f"its first row, {listing(rows[top], most=4)}, looks like data. Pass header=False if it is, or "
            "header=True if these are the names."
        )
    names = [f"V{number + 1}" for number in range(fields)] if header is False else rows[top]
    names_rows = len(names) == fields - 1 and any(_length(row) == fields for row in body)
    if _length(names) > fields or len(names) + names_rows < _length(body[0]) <= fields:
        raise InputError(
            f"its header has {len(names)} names but its rows have {fields} fields. Correct that, name the "
            "separator with sep=, or give the number of lines above the header with skip=."
        )
    if _is_units(body):
        warn(
            f"The row under the header, {listing(body[0], most=4)}, has no numbers though the next ones do. "
            "If it holds units or notes, remove it: it turns columns of numbers into text."
        )
    padded = [*[""] * names_rows, *names, *[""] * fields][:fields]
    first_cells = [*itertools.zip_longest(*body, [""] * fields, fillvalue="")][:fields]
    header_line = list(head)[top]
    return Header(padded, first_cells, starts[starts.index(header_line) + (header is not False)], names_rows)


def _head(numbered_rows: Iterable[tuple[int, Row]]) -> tuple[dict[int, Row], list[int]]:
    """The first rows that are not blank, with their cells trimmed; and where the rows start, blank ones too."""
    head: dict[int, Row] = {}
    starts = []
    for number, row in numbered_rows:
        starts.append(number)
        if any(trimmed := [cell.strip() for cell in row]):
            head[number] = trimmed
        if len(head) == _MOST_ROWS or (len(head) >= _FEWEST_ROWS and len(head) * len(row) > _MOST_CELLS):
            break
    if not head:
        raise InputError("it is empty.")
    return head, starts


def _count_titles(rows: Sequence[Row], fields: int) -> int:
    """A title is a lone cell, or any line above a full row of words that has numbers under it."""
    regular = [row for row in rows if len(row) == fields]
    width = len({column for row in regular for column, cell in enumerate(row) if cell})
    lone = 0
    while lone < len(rows) - 1 and _filled(rows[lone]) == 1 and _is_lone_title(rows[lone], fields, width):
        lone += 1
    for number, row in enumerate(rows[lone:], start=lone):
        is_full = len(row) in (fields, fields - 1) and _filled(row) >= max(width - 1, min(width, 2))
        if is_full and (len(row) == fields or not _heads_numbers(rows[number + 1 :])):
            return number if _heads_numbers(rows[number:]) else lone
    return lone


def _is_lone_title(row: Row, fields: int, width: int) -> bool:
    """Over two columns, one name may be a header whose rows start with their names."""
    return width > 2 or (width == 2 and len(row) == fields and bool(row[0]))


def _heads_numbers(rows: Sequence[Row]) -> bool:
    has_numbers = [any(map(_NUMBER.fullmatch, row)) for row in rows[:4]]
    return any(has_numbers) and not has_numbers[0]


def _looks_like_data(first: Row, body: Sequence[Row]) -> bool:
    """Whether the first row has a number or a gap above every column of numbers, and no blank for row names."""
    numeric = [column for column, cell in enumerate(body[0]) if _NUMBER.fullmatch(cell)]
    if not numeric or len(first) != len(body[0]) or (numeric[0] == 0 and not first[0] and _counts_rows(body)):
        return False
    above = [first[column] for column in numeric]
    return any(map(_NUMBER.fullmatch, above)) and all(
        _NUMBER.fullmatch(cell) or cell.lower() in MISSING_MARKS for cell in above
    )


def _counts_rows(body: Sequence[Row]) -> bool:
    starts = [row[0] for row in body]
    return all(start.isdigit() for start in starts) and len(set(starts)) == len(starts)


def _may_be_header(row: Row, body: Sequence[Row]) -> bool:
    """Whether it has a name for each of two or more columns that most rows fill."""
    filled = Counter(column for below in body for column, cell in enumerate(below) if cell)
    usual = [column for column, count in filled.items() if 2 * count > len(body)]
    return len(usual) > 1 and all(column < len(row) and row[column] for column in usual)


def _is_units(body: Sequence[Row]) -> bool:
    if len(body) < 3 or any(map(_NUMBER.fullmatch, body[0])):
        return False
    tops = zip(*body[:3], strict=False)
    return sum(top not in ("", "NA") and all(map(_NUMBER.fullmatch, below)) for top, *below in tops) > 1


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _length(row: Row) -> int:
    """The number of fields up to the last that is filled."""
    return max(column for column, cell in enumerate(row) if cell) + 1
