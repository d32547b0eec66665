"""A bounded store of kernel columns, shared by every problem posed on the same rows.

Columns are single precision, as in LIBSVM, whose path depends on that rounding. Rows come grouped in
blocks, one for each class, and a column is computed only on the blocks that have been asked for.
"""

from typing import NamedTuple

import numpy as np

from rstack.core.arrays import Array, Bools, Floats, Ints
from rstack.errors import FitError
from rstack.models.simd.lanes import WIDTH, bare_kernel, load, padded, spread, store
from rstack.models.svm.kernels import Kernel, Shape, apply_kernel

CACHE_BYTES = 256 * 2**20
_PANEL = 4 * WIDTH
_SQUARES, DIAGONAL, _PRODUCTS, _SCRATCH = range(4)


class KernelCache(NamedTuple):
    shape: Shape
    panels: Floats
    """The rows, transposed sixteen at a time, so that a column's sums stream through memory."""
    by_row: Floats
    starts: Ints
    columns: Array
    slot_of: Ints
    row_in: Ints
    """The row whose column each slot holds; the last entry is the clock hand of the eviction."""
    filled: Bools
    """For each slot, the blocks that are computed; the last entry says that it was used lately."""


def kernel_cache(x: Floats, starts: Ints, kernel: Kernel) -> KernelCache:
    width = padded(len(x), _PANEL)
    rows = np.zeros((width, x.shape[1]))
    rows[: len(x)] = x
    slots = min(len(x), max(CACHE_BYTES // (4 * width), 1))
    cache = KernelCache(
        kernel.shape,
        rows.reshape(-1, _PANEL, x.shape[1]).transpose(0, 2, 1).copy(),
        np.zeros((4, width)),
        starts,
        np.empty((slots, width), dtype=np.float32),
        np.full(len(x), -1),
        np.zeros(slots + 1, dtype=np.int64),
        np.zeros((slots, len(starts)), dtype=np.bool_),
    )
    _measure_rows(cache)
    if not np.abs(cache.by_row[DIAGONAL]).max() < np.finfo(np.float32).max:
        raise FitError(
            f"The {kernel.name} kernel overflows on these predictors. Scale them, or lower the degree."
        )
    return cache


@bare_kernel
def _measure_rows(cache: KernelCache) -> None:
    squares, diagonal = cache.by_row[_SQUARES], cache.by_row[DIAGONAL]
    for row in range(len(cache.slot_of)):
        for feature in range(cache.panels.shape[1]):
            value = cache.panels[row // _PANEL, feature, row % _PANEL]
            squares[row] += value * value
        diagonal[row] = squares[row]
        apply_kernel(
            cache.shape, diagonal[row : row + 1], squares[row], squares[row:], cache.by_row[_SCRATCH]
        )


@bare_kernel
def fetch(cache: KernelCache, row: int, blocks: Ints) -> int:
    """The slot of `columns` with the kernel of `row`. It is valid on `blocks`, and until the next call."""
    slot = cache.slot_of[row]
    if slot < 0:
        slot = _claim_slot(cache, row)
    cache.filled[slot, -1] = True
    for k in range(len(blocks)):
        if not cache.filled[slot, blocks[k]]:
            _compute(cache, row, blocks[k], cache.columns[slot])
            cache.filled[slot, blocks[k]] = True
    return slot


@bare_kernel
def _claim_slot(cache: KernelCache, row: int) -> int:
    """Take the next slot that has not been used since the hand last passed it."""
    slot = cache.row_in[-1]
    while cache.filled[slot, -1]:
        cache.filled[slot, -1] = False
        slot = (slot + 1) % len(cache.filled)
    if cache.slot_of[cache.row_in[slot]] == slot:
        cache.slot_of[cache.row_in[slot]] = -1
    for block in range(cache.filled.shape[1]):
        cache.filled[slot, block] = False
    cache.slot_of[row], cache.row_in[slot] = slot, row
    cache.row_in[-1] = (slot + 1) % len(cache.filled)
    return slot


@bare_kernel
def _compute(cache: KernelCache, row: int, block: int, values: Array) -> None:
    """Each inner product adds its terms in feature order, so equal rows get equal values."""
    panels, products, squares = cache.panels, cache.by_row[_PRODUCTS], cache.by_row[_SQUARES]
    first, stop = cache.starts[block] // _PANEL * _PANEL, cache.starts[block + 1]
    own, features = panels[row // _PANEL], panels.shape[1]
    for start in range(first, stop, _PANEL):
        a = b = c = d = spread(0.0)
        for feature in range(features):
            value = spread(own[feature, row % _PANEL])
            offset = start * features + feature * _PANEL
            a = a + value * load(panels, offset)
            b = b + value * load(panels, offset + WIDTH)
            c = c + value * load(panels, offset + 2 * WIDTH)
            d = d + value * load(panels, offset + 3 * WIDTH)
        store(products, start, a)
        store(products, start + WIDTH, b)
        store(products, start + 2 * WIDTH, c)
        store(products, start + 3 * WIDTH, d)
    computed, kept = products[first:stop], values[first:stop]
    apply_kernel(cache.shape, computed, squares[row], squares[first:], cache.by_row[_SCRATCH])
    for k in range(len(kept)):
        kept[k] = computed[k]
