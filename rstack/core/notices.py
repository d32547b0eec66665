"""Warnings that are gathered during a public call and raised once, at the caller's line."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from rstack.errors import RDifferenceWarning, RStackWarning


class Notice(NamedTuple):
    message: str
    differs_from_r: bool


_gathered: ContextVar[list[Notice] | None] = ContextVar("notices", default=None)


def warn(message: str) -> None:
    announce([Notice(message, differs_from_r=False)])


def warn_difference(message: str) -> None:
    """Say in words what R does here. Keep counts out of the message, so that repeats merge."""
    announce([Notice(message, differs_from_r=True)])


def differences_so_far() -> tuple[str, ...]:
    return tuple(dict.fromkeys(notice.message for notice in _gathered.get() or () if notice.differs_from_r))


@contextmanager
def gathering() -> Iterator[list[Notice]]:
    """Hold back the notices of a block. Whoever wants them heard passes them to `announce`."""
    notices: list[Notice] = []
    token = _gathered.set(notices)
    try:
        yield notices
    finally:
        _gathered.reset(token)


def announce(notices: Iterable[Notice]) -> None:
    """Hand notices to the enclosing call or, at the outermost one, raise them."""
    enclosing = _gathered.get()
    if enclosing is not None:
        enclosing.extend(notices)
        return
    distinct = dict.fromkeys(notices)
    for notice in distinct:
        if not notice.differs_from_r:
            warnings.warn(notice.message, RStackWarning, stacklevel=3)
    if differences := [notice.message for notice in distinct if notice.differs_from_r]:
        warnings.warn("\n".join(differences), RDifferenceWarning, stacklevel=3)
