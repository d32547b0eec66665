"""Sampling with unequal probabilities, item for item as R draws it."""

import numpy as np

from rstack.core.arrays import Array, Floats, Ints
from rstack.core.jit import kernel
from rstack.rbase.stream import Stream
from rstack.rbase.twister import next_index, next_uniform


def weighted_sample(stream: Stream, weights: Floats, size: int, replace: bool) -> Ints:
    shares = weights / np.cumsum(weights)[-1]
    if replace and np.count_nonzero(len(shares) * shares > 0.1) > 200:
        return _by_alias_table(stream.state, stream.rounding, shares, size)
    order = _heapsort_descending(shares)
    if replace or size < 2:
        bounds = np.cumsum(shares[order])[:-1]
        return order[np.searchsorted(bounds, stream.uniform(size))]
    return _one_by_one(shares, order, stream.uniform(size))


@kernel
def _heapsort_descending(keys: Floats) -> Ints:
    """The sort is not stable, and the order in which it leaves equal weights decides the draws."""
    heap = np.arange(len(keys))
    for root in range(len(keys) // 2 - 1, -1, -1):
        _sift_down(keys, heap, root, len(keys))
    for end in range(len(keys) - 1, 0, -1):
        heap[0], heap[end] = heap[end], heap[0]
        _sift_down(keys, heap, 0, end)
    return heap


@kernel
def _sift_down(keys: Floats, heap: Ints, parent: int, end: int) -> None:
    while 2 * parent + 1 < end:
        child = 2 * parent + 1
        if child + 1 < end and keys[heap[child]] > keys[heap[child + 1]]:
            child += 1
        if keys[heap[parent]] <= keys[heap[child]]:
            return
        heap[parent], heap[child] = heap[child], heap[parent]
        parent = child


@kernel
def _one_by_one(shares: Floats, pool: Ints, uniforms: Floats) -> Ints:
    drawn = np.empty(len(uniforms), dtype=np.int64)
    remaining = 1.0
    for i in range(len(uniforms)):
        last = len(pool) - i - 1
        position, mass = 0, shares[pool[0]]
        while position < last and remaining * uniforms[i] > mass:
            position += 1
            mass += shares[pool[position]]
        drawn[i] = pool[position]
        remaining -= shares[drawn[i]]
        for later in range(position, last):
            pool[later] = pool[later + 1]
    return drawn


@kernel
def _by_alias_table(state: Array, rounding: bool, shares: Floats, size: int) -> Ints:
    """Walker's (1977) method: each light item is topped up to a full column by one heavy item."""
    n = len(shares)
    heights = shares * n
    alias = np.arange(n)
    queue = np.concatenate((np.nonzero(heights < 1)[0], np.nonzero(heights >= 1)[0][::-1]))
    first_heavy = np.count_nonzero(heights < 1)
    for light in queue[: n - 1]:
        if not 0 < first_heavy < n:
            break
        alias[light] = heavy = queue[first_heavy]
        heights[heavy] += heights[light] - 1
        first_heavy += heights[heavy] < 1
    drawn = np.empty(size, dtype=np.int64)
    for i in range(size):
        if rounding:
            spot = next_uniform(state) * n
            column = int(spot)
            own = spot < heights[column] + column
        else:
            column = next_index(state, n)
            own = next_uniform(state) < heights[column]
        drawn[i] = column if own else alias[column]
    return drawn
