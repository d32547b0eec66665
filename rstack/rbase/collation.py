"""The order of text in a desktop R with an English locale, whatever this machine's locale.

It is the Unicode collation algorithm in small: letters decide first, then accents, then case.
"""

import functools
import unicodedata
from typing import Any

from rstack.core.arguments import check_choice, public

_MARKS = (
    "\t\n\v\f\r _-‐–—,;:!¡?¿.·'‘’‚‹›\"“”„«»()[]{}§¶@*/\\&#%‰†‡•"  # noqa: RUF001
    "`´¨^¯°©®+±÷×<=>¬|¦~−≤≥¤¢$£¥€"  # noqa: RUF001
)
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, slash, cedilla, ...
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335\u036f"
# Letters that sort as accented ones, though Unicode does not decompose them.
_SPELLED_OUT = str.maketrans(
    {"ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335", "ð": "d\u036f"}
    | {"æ": "a\u036fe", "œ": "o\u036fe", "ß": "s\u036fs"}
)

_by_code_point = False


@public
def set_collation(locale: str) -> None:
    """Choose how text is sorted into factor levels. Folds and the positive class depend on it.

    Parameters
    ----------
    locale : {"en", "C"}
        "en", the default, is the order of a desktop R in English. "C" is code-point order, for results
        from an R that ran in the C locale.

    Examples
    --------
    >>> import rstack as rs
    >>> rs.set_collation("C")
    >>> list(rs.factor(["no", "Yes"]).cat.categories)
    ['Yes', 'no']
    >>> rs.set_collation("en")
    >>> list(rs.factor(["no", "Yes"]).cat.categories)
    ['no', 'Yes']
    """
    global _by_code_point
    _by_code_point = check_choice("locale", locale, ("en", "C")) == "C"


def sorts_by_code_point() -> bool:
    return _by_code_point


def sort_key(text: str) -> tuple[Any, ...]:
    if _by_code_point:
        return (text,)
    weights = [weight for character in text for weight in _weights(character)]
    letters = tuple(letter for letter, _, _ in weights if letter)
    return letters, tuple(accent for _, accent, _ in weights), tuple(case for _, _, case in weights), text


@functools.cache
def _weights(character: str) -> tuple[tuple[int, int, bool], ...]:
    """The letter, accent and case of each part of a character."""
    if character in _MARKS:
        return ((_MARKS.index(character) + 1, 0, False),)
    parts = unicodedata.normalize("NFKD", character).lower().translate(_SPELLED_OUT)
    return tuple(
        (0, _accent_rank(part), False)
        if unicodedata.combining(part)
        else (_rank(part), 0, character.isupper())
        for part in parts
        if unicodedata.category(part) not in ("Cc", "Cf")
    )


def _accent_rank(accent: str) -> int:
    return _ACCENTS.find(accent) + 1 or ord(accent)


def _rank(character: str) -> int:
    """Marks come first, then other symbols, then digits and letters."""
    return _MARKS.find(character) + 1 or ord(character) + (1 + character.isalnum()) * 0x110000
