"""Kernels for the work at a node, which is too short to pay for a call or for reference counts."""

from rstack.core.jit import kernel_with

inner = kernel_with(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""A step that is compiled into its caller. It cannot allocate, and Python must not call it."""

outer = kernel_with(_nrt=False, no_cfunc_wrapper=True)
"""A kernel that Python calls, and that works in arrays that Python allocated."""

inner_view = kernel_with(inline="always")
"""An `inner` step that returns a view, which without reference counts must be pasted in before typing."""
