"""The type of a column of text cells: logical, whole numbers, numbers or text, tried in R's order."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from rstack.errors import InputError
from rstack.reading.header import Header

_TRUE = ["TRUE", "T", "True", "true"]
_FALSE = ["FALSE", "F", "False", "false"]
_MOST_JUDGED = 200
_WHOLE = re.compile(r"-?[0-9]{1,18}")
# By decimal mark: what may stand between groups of thousands, and a whole cell that is a number.
_GROUPERS = {".": "[, '\u00a0\u202f]", ",": "[. '\u00a0\u202f]"}
_NUMBERS = {
    mark: re.compile(
        rf"^[-+]?(([1-9][0-9]{{0,2}}({grouper}[0-9]{{3}})+|[0-9]+)([{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"([eE][-+]?[0-9]+)?$|^[-+]?[Ii]nf$|^NaN$|^nan$"
    )
    for mark, grouper in _GROUPERS.items()
}


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers and missing values. `samples` are each column's first present cells.

    `separator` is None for a workbook, and `is_settled` whether the user or the first rows gave the decimal mark.
    """

    dec: str
    is_settled: bool
    separator: str | None
    names: list[str]
    text_columns: Collection[str]
    absent: list[str]
    samples: list[list[str]]

    @classmethod
    def of(
        cls,
        header: Header,
        separator: str | None,
        dec: str | None = None,
        na_strings: Sequence[str] = ("NA",),
        text_columns: Collection[str] = (),
    ) -> "Notation":
        absent = ["", *na_strings]
        samples = [
            [] if name in text_columns else [cell for cell in column if cell not in absent]
            for name, column in zip(header.names, header.first_cells, strict=True)
        ]
        mark = dec or _decimal_mark(zip(header.names, samples, strict=True), separator)
        shown = any(
            _all_numbers(sample, mark) and not all(map(_WHOLE.fullmatch, sample)) for sample in samples
        )
        return cls(mark, dec is not None or shown, separator, header.names, text_columns, absent, samples)

    def for_all(self, cells: Sequence[pa.ChunkedArray]) -> "Notation":
        """The first rows may have held only whole numbers, so the mark is judged again on the other cells."""
        if self.is_settled:
            return self
        samples = [
            sample + self._not_whole(column) if self._may_hide_a_mark(name, sample, column) else sample
            for name, sample, column in zip(self.names, self.samples, cells, strict=True)
        ]
        return replace(self, dec=_decimal_mark(zip(self.names, samples, strict=True), self.separator))

    def _may_hide_a_mark(self, name: str, sample: list[str], cells: pa.ChunkedArray) -> bool:
        return (
            cells.type == pa.string() and name not in self.text_columns and all(map(_WHOLE.fullmatch, sample))
        )

    def _not_whole(self, cells: pa.ChunkedArray) -> list[str]:
        present = self._present(cells)
        return present.filter(pc.invert(pc.match_substring_regex(present, f"^{_WHOLE.pattern}$")))[
            :_MOST_JUDGED
        ].to_pylist()

    def likely_types(self) -> list[pa.DataType]:
        return [
            pa.string()
            if not (sample and _all_numbers(sample, self.dec))
            else (pa.int64() if all(map(_WHOLE.fullmatch, sample)) else pa.float64())
            for sample in self.samples
        ]

    def typed(self, name: str, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if cells.type != pa.string():
            return cells
        present = self._present(cells)
        if name in self.text_columns:
            return present
        if present.null_count == len(present):
            return present.cast(pa.float64())
        first = next(cell.as_py() for cell in present if cell.is_valid)
        if first in _TRUE + _FALSE and pc.all(pc.is_in(present, pa.array([*_TRUE, *_FALSE, None]))).as_py():
            return pc.if_else(present.is_null(), None, pc.is_in(present, pa.array(_TRUE)))
        number = _NUMBERS[self.dec]
        if number.match(first) and pc.all(pc.match_substring_regex(present, number.pattern)).as_py():
            return self._numbers(present)
        return present

    def _present(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        trimmed = pc.utf8_trim_whitespace(cells)
        absent = pc.is_in(trimmed, pa.array(self.absent))
        return pc.if_else(absent, None, trimmed) if pc.any(absent).as_py() else trimmed

    def _numbers(self, present: pa.ChunkedArray) -> pa.ChunkedArray:
        """Arrow rounds each double correctly, which pandas by default does not."""
        plain = pc.replace_substring(
            pc.replace_substring_regex(present, _GROUPERS[self.dec], ""), self.dec, "."
        )
        with suppress(pa.ArrowInvalid):
            return plain.cast(pa.int64())
        return plain.cast(pa.float64())


def _all_numbers(texts: Sequence[str], dec: str) -> bool:
    return all(map(_NUMBERS[dec].match, texts))


def _decimal_mark(samples: Iterable[tuple[str, list[str]]], separator: str | None) -> str:
    """The mark that the first rows call for. "1,5" must have a decimal comma, but "1,500" may not."""
    usual, unusual = (",", ".") if separator == ";" else (".", ",")
    certain, possible = list[tuple[str, str]](), list[tuple[str, str]]()
    for name, sample in samples:
        as_usual, as_unusual = _all_numbers(sample, usual), _all_numbers(sample, unusual)
        if as_usual and not as_unusual:
            return usual
        if as_unusual and (marked := [(name, cell) for cell in sample if unusual in cell]):
            (possible if as_usual else certain).append(marked[0])
    # Between commas or in a workbook, "1,5" may as well be a list of two answers.
    if certain and separator not in (",", None):
        return unusual
    if doubts := certain + possible:
        name, cell = doubts[0]
        raise InputError(
            f"column {name!r} has {cell!r}, whose {unusual!r} may or may not be a decimal mark. "
            f"Pass dec={unusual!r} if it is, and dec={usual!r} if not."
        )
    return usual
