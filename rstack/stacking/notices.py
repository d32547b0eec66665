"""Which warnings a stack passes on."""

from collections.abc import Iterator
from contextlib import contextmanager

from rstack.core.notices import Notice, announce, gathering


@contextmanager
def apart_from_r() -> Iterator[None]:
    """A stack has no ancestor in R, so what R would do in its place is no news."""
    notices: list[Notice] = []
    try:
        with gathering() as notices:
            yield
    finally:
        announce(notice for notice in notices if not notice.differs_from_r)
