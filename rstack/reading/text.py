"""A text file as UTF-8, its first lines, and the way that they are split into fields."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import chardet
import clevercsv
import pyarrow as pa

from rstack.errors import InputError

# A few accents in a table of numbers cannot tell one 8-bit code page from another, so only one is offered.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_DETECTED_BYTES = 2**22
_SEPARATORS = [",", ";", "\t", "|", " "]
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")

NOT_UTF8 = "it is not UTF-8 throughout. Name its encoding, such as encoding='cp1252'."


class Dialect(NamedTuple):
    separator: str
    quote: str
    escape: str | None


def utf8_of(path: Path, encoding: str | None) -> pa.Buffer:
    """A file that is UTF-8 already is not copied, and is checked only as it is parsed."""
    with pa.input_stream(path, compression="detect") as stream:
        raw = stream.read_buffer()
    if encoding is None:
        start = raw[:_DETECTED_BYTES].to_pybytes()
        encoding = chardet.detect(start, max_bytes=_DETECTED_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("it is not text. If it is a workbook, Parquet or R data, give it that file ending.")
    try:
        if encoding not in ("ascii", "utf-8", "UTF-8-SIG"):
            raw = _buffer(str(raw, encoding).encode())
    except (LookupError, TypeError):
        raise InputError(f"{encoding!r} is not an encoding. Examples are 'utf-8' and 'cp1250'.") from None
    except UnicodeError as error:
        raise InputError(f"it is not {encoding} text ({error}). Name its encoding with encoding=.") from None
    return raw[3:] if raw[:3] == "\ufeff".encode() else raw


def _buffer(data: bytes) -> pa.Buffer:
    """A copy that Arrow owns, so that its threads never need the interpreter to release it."""
    stream = pa.BufferOutputStream()
    stream.write(data)
    return stream.getvalue()


def _line_ends(data: pa.Buffer) -> Iterator[int]:
    return (line.end() for line in _LINE.finditer(data))


def after_lines(data: pa.Buffer, count: int) -> pa.Buffer:
    return data[max(itertools.islice(_line_ends(data), count), default=0) :]


def lines_of(data: pa.Buffer) -> Iterator[str]:
    for start, end in itertools.pairwise(itertools.chain([0], _line_ends(data))):
        try:
            yield str(data[start:end], "utf-8")
        except UnicodeError:
            raise InputError(NOT_UTF8) from None


def _sample(data: pa.Buffer) -> str:
    """Enough lines to get past a title, and few if they are long."""
    sample = ""
    for number, line in enumerate(filter(str.strip, lines_of(data))):
        if number == 40 or (number > 3 and len(sample) > 10_000):
            break
        sample += line
    return sample


def dialect_of(data: pa.Buffer, sep: str | None) -> Dialect:
    if sep is not None and not (isinstance(sep, str) and re.fullmatch(r"[\t !#-~]", sep)):
        raise InputError(f"sep must be one character, such as ',' or '\\t', not {sep!r}.")
    if not (sample := _sample(data)):
        raise InputError("it is empty.")
    try:
        found = clevercsv.Sniffer().sniff(sample, delimiters=[sep] if sep else _SEPARATORS)
    except clevercsv.Error as error:
        raise InputError(f"it is not plain text ({error}). Correct it, or pass encoding=.") from None
    if found is None:
        if sep is None:
            raise InputError("its lines can be split in more than one way. Name the separator with sep=.")
        return Dialect(sep, '"', None)
    escape = "\\" if found.escapechar == "\\" else None
    return Dialect(sep or found.delimiter or ",", found.quotechar or '"', escape)


def without_padding(data: pa.Buffer, dialect: Dialect) -> pa.Buffer:
    """Without the spaces that align columns or stand before a quote, which Arrow would take as data."""
    separator, quote = re.escape(dialect.separator), re.escape(dialect.quote)
    padding = r"^ +| +(?=\r?$)|(?<= ) +" if dialect.separator == " " else rf"(?<={separator}) +(?={quote})"
    if not re.search(padding, _sample(data), flags=re.MULTILINE):
        return data
    quoted_or_padding = rf"({quote}[^{quote}]*{quote})|{padding}".encode()
    return _buffer(re.sub(quoted_or_padding, rb"\1", data.to_pybytes(), flags=re.MULTILINE))
