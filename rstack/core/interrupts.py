"""Ctrl-C, held back for the instant in which numba cannot survive it.

A kernel that ends calls into Python to wrap its results, which is just when a pending Ctrl-C is delivered.
numba does not expect an exception there, and crashes the process or reports a SystemError.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_WRAPPING_RESULTS = ("numba.core.serialize", "namedtuple_")


@contextmanager
def interruptible() -> Iterator[None]:
    """A handler that the program installed itself is left alone."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, _on_signal)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _on_signal(number: int, frame: FrameType | None) -> None:
    _interrupt_if_safe(frame)
    sys.setprofile(_interrupt_if_safe)  # Python calls it at each call and return, and drops it once it raises


def _interrupt_if_safe(frame: FrameType | None, *event: Any) -> None:
    while frame is not None:
        if str(frame.f_globals.get("__name__")).startswith(_WRAPPING_RESULTS):
            return
        frame = frame.f_back
    raise KeyboardInterrupt
