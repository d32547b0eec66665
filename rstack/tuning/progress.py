"""A progress bar for long work, in a terminal or a notebook."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

SECONDS_BEFORE_SHOWING = 2.0

silenced: ContextVar[bool] = ContextVar("silenced", default=False)
"""Set inside work that an outer bar already counts."""


def tracked(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield the items, with a bar once they have taken a while and somebody is there to see it."""
    remaining = iter(items)
    if not silenced.get() and _is_watched():
        start = time.monotonic()
        for done, item in enumerate(remaining, 1):
            yield item
            if done < total and time.monotonic() - start > SECONDS_BEFORE_SHOWING:
                from tqdm import tqdm

                yield from tqdm(remaining, desc=label, total=total, initial=done, leave=False)
                return
    yield from remaining


def _is_watched() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())
