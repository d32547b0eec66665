"""Compiled loops: cached on disk, free of the interpreter lock, and with IEEE arithmetic unless asked."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])


def kernel_with(**options: Any) -> Callable[[F], F]:
    """`kernel` with numba options, such as `inline="always"`."""

    def compile_lazily(function: F) -> F:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        try:
            compiled.enable_caching()
        except RuntimeError:
            _FirstCompilation.cached = False  # neither the package nor the home folder is writable
        return cast(F, compiled)

    return compile_lazily


def kernel(function: F) -> F:
    return kernel_with()(function)


bare_kernel = kernel_with(_nrt=False, no_cfunc_wrapper=True)
"""A kernel that allocates nothing, and so can drop the reference counts that would dominate short loops."""


class _FirstCompilation(event.Listener):
    """Explains the pause, once in a process."""

    cached = True
    announced = False

    def on_start(self, started: event.Event) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("rstack."):
            self.announced = True
            how_often = "once after installing" if self.cached else "on each run until NUMBA_CACHE_DIR is set"
            print(f"rstack: compiling numerical routines; this happens {how_often}.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
