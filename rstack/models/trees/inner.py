"""Kernels for the work at a node, which is too short to pay for a call or for reference counts."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba.extending import register_jitable

from rstack.core.jit import kernel_with

F = TypeVar("F", bound=Callable[..., Any])


def inner(function: F) -> F:
    """A step that is compiled into its caller, and cannot allocate.

    Unlike a kernel, it is not compiled again for each constant that it is called with.
    """
    return register_jitable(_nrt=False, forceinline=True, error_model="numpy", no_cfunc_wrapper=True)(
        function
    )


inner_view = kernel_with(inline="always")
"""An `inner` step that returns a view, which without reference counts must be pasted in before typing."""
