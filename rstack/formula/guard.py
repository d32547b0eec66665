"""Text columns that were hardly meant as factors: numbers with a stray entry, and identifiers."""

import numpy as np

from rstack.core.arguments import listing
from rstack.errors import InputError
from rstack.formula.values import MISSING_MARKS, Text, parsed_number

# Codes such as "1", "2", "3", "4+" are ordinary levels. It takes many numbers to suspect a column, or a
# few along with other evidence: fractions, or strays that are only marks for a missing value.
_MANY_NUMBERS = 20
_FEW_NUMBERS = 5
# An identifier has at least this many distinct values, and they are at least this share of its rows.
_IDENTIFIERS = ((20, 0.9), (100, 0.5))


def check_meant_as_factor(column: Text, name: str, *, is_outcome: bool = False) -> None:
    if len(column.names) < _FEW_NUMBERS:
        return
    owner = f"The outcome {name!r}" if is_outcome else f"Column {name!r}"
    if_meant = f"If each value is really a {'class' if is_outcome else 'level'}, say so with factor()."
    if (cause := _why_numbers(column)) is not None:
        raise InputError(f"{owner} looks like numbers but is text{cause} {if_meant}")
    distinct, rows = len(column.names), int(column.counts.sum())
    if any(distinct >= fewest and distinct >= share * rows for fewest, share in _IDENTIFIERS):
        remedy = "Choose another outcome." if is_outcome else "Leave it out ('- name' in a formula does)."
        raise InputError(
            f"{owner} looks like an identifier: it has {distinct} different values in {rows} rows, such as "
            f"{listing(column.names[:2])}. {remedy} {if_meant}"
        )


def _why_numbers(column: Text) -> str | None:
    """The rest of the message, if the column is really numbers."""
    values = np.array([parsed_number(name) for name in column.names])
    loosely = np.array([parsed_number(name.strip("$£€% ").replace(",", "")) for name in column.names])
    is_number = ~np.isnan(loosely)
    count = np.count_nonzero(is_number)
    if count < _FEW_NUMBERS or count < 2 * (len(values) - count):
        return None
    words = [name for name, number in zip(column.names, is_number, strict=True) if not number]
    only_marks = bool(words) and all(word.strip().lower() in MISSING_MARKS for word in words)
    if not (count > _MANY_NUMBERS or only_marks or (values[is_number] % 1 > 0).any()):
        return None
    strays = np.flatnonzero(np.isnan(values) if is_number.all() else ~is_number)
    if not len(strays):
        return ". Convert it with pandas.to_numeric()."
    return (
        f", because of {listing((column.names[level] for level in strays), most=3)} (first at position "
        f"{np.isin(column.codes, strays).argmax()}). Correct those entries, or read them as missing "
        "with na_strings=, or convert it with pandas.to_numeric()."
    )
