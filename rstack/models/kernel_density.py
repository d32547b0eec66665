"""Gaussian kernel densities on the grid of R's `density`, read at the nearest point as klaR reads them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rstack.core.arrays import Floats, Ints
from rstack.core.jit import kernel, kernel_with
from rstack.rbase.extended import column_variances

POINTS = 512
CUT = 3
"""The grid ends this many bandwidths past the data."""
PADDING = 4
"""The bins go this many bandwidths further still."""
KERNEL_REACH = 9.5
"""Bandwidths past which a bin adds nothing that a double can hold."""
EXACT_ROWS = 20_000
"""Up to here a deviation has R's last bit, which moves the grid and so decides for a value midway on it."""
FLOOR = 1e-17
"""As a share of the peak, the size of the noise in R's Fourier transform. No density is put below it."""


@dataclass(frozen=True, eq=False)
class KernelDensities:
    """For K classes and p columns: K × p bandwidths, K × p × 2 grid ends and K × p × 512 densities."""

    bandwidths: Floats
    ends: Floats
    heights: Floats

    @classmethod
    def of(cls, samples: list[Floats], counts: Ints, bandwidths: Floats) -> Self:
        """`samples[k][j]` starts with its `counts[k, j]` values, sorted. A bandwidth of 0 skips a column."""
        ends, heights = np.zeros((*counts.shape, 2)), np.ones((*counts.shape, POINTS))
        for group, sample in enumerate(samples):
            _tabulate(sample, counts[group], bandwidths[group], ends[group], heights[group])
        return cls(bandwidths, ends, heights)

    def grid(self, group: int, column: int) -> Floats:
        low, high = self.ends[group, column]
        return np.linspace(low, high, POINTS)


@kernel
def rule_of_thumb(sample: Floats, counts: Ints, deviations: Floats, least: Floats) -> Floats:
    """Silverman's bandwidth for each sorted row, with R's fallbacks, from a spread of at least `least`."""
    bandwidths = np.zeros(len(sample))
    for j in range(len(sample)):
        if counts[j]:
            values, deviation = sample[j, : counts[j]], deviations[j]
            spread = (_quantile(values, 0.75) - _quantile(values, 0.25)) / 1.34
            if spread == 0 or deviation < spread * (1 + 1e-9):
                if deviation > 0 and len(values) <= EXACT_ROWS:
                    deviation = np.sqrt(column_variances(values.reshape(-1, 1))[0])
                spread = deviation if spread == 0 else min(deviation, spread)
            spread = max(spread, least[j])
            if spread == 0:
                spread = abs(values[0]) if values[0] != 0 else 1.0
            bandwidths[j] = 0.9 * spread * float(counts[j]) ** -0.2
    return bandwidths


@kernel
def _quantile(ordered: Floats, probability: float) -> float:
    index = (len(ordered) - 1) * probability
    below = int(index)
    share = index - below
    if share == 0 or ordered[below] == ordered[below + 1]:
        return ordered[below]
    return (1 - share) * ordered[below] + share * ordered[below + 1]


@kernel
def _tabulate(sample: Floats, counts: Ints, bandwidths: Floats, ends: Floats, heights: Floats) -> None:
    for j in range(len(sample)):
        bandwidth, height = bandwidths[j], heights[j]
        if bandwidth == 0:
            continue
        values = sample[j, : counts[j]]
        low, high = values[0] - CUT * bandwidth, values[-1] + CUT * bandwidth
        ends[j, 0], ends[j, 1] = low, high
        origin = low - PADDING * bandwidth
        step = (high + PADDING * bandwidth - origin) / (POINTS - 1)
        smooth = _smoothed_bins(values, origin, step, bandwidth)
        first, stride, peak = (low - origin) / step, (high - low) / (POINTS - 1) / step, 0.0
        for i in range(POINTS):
            position = first + i * stride
            below = min(int(position), POINTS - 2)
            height[i] = smooth[below] + (smooth[below + 1] - smooth[below]) * (position - below)
            peak = max(peak, height[i])
        for i in range(POINTS):
            height[i] = max(height[i], FLOOR * peak)


@kernel
def _smoothed_bins(values: Floats, origin: float, step: float, bandwidth: float) -> Floats:
    """Linear binning, then the convolution summed directly, which leaves no noise in the gaps."""
    mass = np.zeros(POINTS)
    for value in values:
        position = (value - origin) / step
        below = min(int(position), POINTS - 2)
        mass[below] += 1 - (position - below)
        mass[below + 1] += position - below
    reach = int(min(KERNEL_REACH * bandwidth / step, POINTS - 1))
    bump = np.empty(2 * reach + 1)
    scale = 1 / (np.sqrt(2 * np.pi) * bandwidth * len(values))
    for i in range(reach + 1):
        z = i * step / bandwidth
        bump[reach - i] = bump[reach + i] = scale * np.exp(-0.5 * z * z)
    smooth = np.zeros(POINTS + 2 * reach)
    for i in range(POINTS):
        weight = mass[i]
        if weight != 0:
            window = smooth[i:]
            for offset in range(len(bump)):
                window[offset] += weight * bump[offset]
    return smooth[reach:]


@kernel_with(inline="always")
def nearest_point(value: float, low: float, high: float) -> int:
    """The position of the nearest grid point. Midway, the rounding of R's own grid decides."""
    step = (high - low) / (POINTS - 1)
    below = int(min(max((value - low) / step, 0.0), POINTS - 2.0))
    upper = high if below == POINTS - 2 else low + (below + 1) * step
    return below + (value >= upper or abs(upper - value) < abs(low + below * step - value))
