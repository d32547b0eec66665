"""R's default generator, as kernels that other kernels can draw from.

A state is a uint32 array: the Mersenne Twister's 624 words (Matsumoto and Nishimura, 1998), the
position of the next one, and whether indices are drawn as before R 3.6.
"""

import numpy as np

from rstack.core.arrays import Array, Floats, Ints
from rstack.core.jit import kernel

WORDS = 624
POSITION = 624
ROUNDING = 625


@kernel
def seeded_state(seed: int, rounding: bool) -> Array:
    state = np.empty(WORDS + 2, dtype=np.uint32)
    word = seed & 0xFFFFFFFF
    for step in range(-51, WORDS):
        word = (69069 * word + 1) & 0xFFFFFFFF
        if step >= 0:
            state[step] = word
    state[POSITION] = WORDS
    state[ROUNDING] = rounding
    return state


@kernel
def _twist(state: Array) -> None:
    for i in range(WORDS):
        following = i + 1 if i + 1 < WORDS else 0
        far = i + 397 if i + 397 < WORDS else i + 397 - WORDS
        joined = (state[i] & 0x80000000) | (state[following] & 0x7FFFFFFF)
        state[i] = state[far] ^ (joined >> 1) ^ (0x9908B0DF * (joined & 1))
    state[POSITION] = 0


@kernel
def next_uniform(state: Array) -> float:
    if state[POSITION] >= WORDS:
        _twist(state)
    word = np.int64(state[state[POSITION]])
    state[POSITION] += 1
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    word ^= word >> 18
    return float(word) * 2.0**-32 if word else 0.5 / (2.0**32 - 1)


@kernel
def next_index(state: Array, n: int) -> int:
    """A position from 0 to n - 1, as `sample` draws it."""
    if state[ROUNDING]:
        return int(n * next_uniform(state))
    bits = 0
    while (1 << bits) < n:
        bits += 1
    while True:
        value = 0
        for _ in range(bits // 16 + 1):
            value = (value << 16) + int(65536 * next_uniform(state))
        value &= (1 << bits) - 1
        if value < n:
            return value


@kernel
def uniforms(state: Array, size: int) -> Floats:
    drawn = np.empty(size)
    for i in range(size):
        drawn[i] = next_uniform(state)
    return drawn


@kernel
def with_replacement(state: Array, n: int, size: int) -> Ints:
    drawn = np.empty(size, dtype=np.int64)
    for i in range(size):
        drawn[i] = next_index(state, n)
    return drawn


@kernel
def without_replacement(state: Array, n: int, size: int) -> Ints:
    pool = np.empty(n, dtype=np.int64)
    for i in range(n):
        pool[i] = i
    drawn = np.empty(size, dtype=np.int64)
    for i in range(size):
        position = next_index(state, n - i)
        drawn[i] = pool[position]
        pool[position] = pool[n - i - 1]
    return drawn


@kernel
def shrinking_positions(state: Array, n: int, size: int) -> Ints:
    """The positions that `without_replacement` would take from its pool."""
    drawn = np.empty(size, dtype=np.int64)
    for i in range(size):
        drawn[i] = next_index(state, n - i)
    return drawn


@kernel
def max_col(state: Array, scores: Floats) -> Ints:
    """Each row's largest column. Entries within 1e-5 of the running leader tie, and cost a draw."""
    chosen = np.zeros(len(scores), dtype=np.int64)
    for row in range(len(scores)):
        magnitude = 0.0
        for column in range(scores.shape[1]):
            if abs(scores[row, column]) < np.inf:
                magnitude = max(magnitude, abs(scores[row, column]))
        tolerance = 1e-5 * magnitude
        leader, tied = scores[row, 0], 1
        for column in range(1, scores.shape[1]):
            score = scores[row, column]
            if score > leader + tolerance:
                leader, tied, chosen[row] = score, 1, column
            elif score >= leader - tolerance:
                tied += 1
                if tied * next_uniform(state) < 1:
                    chosen[row] = column
    return chosen
