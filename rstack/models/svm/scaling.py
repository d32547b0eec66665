"""Standardising as R's `scale` rounds it. The last bit can steer the solver."""

from dataclasses import dataclass

import numpy as np

from rstack.core.arrays import Bools, Floats
from rstack.core.jit import bare_kernel
from rstack.core.notices import warn_difference
from rstack.rbase.extended import add_as_long_double


@dataclass(frozen=True, eq=False)
class Scaling:
    """A constant column has an infinite `spread`: it says nothing, whatever it holds in new data."""

    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats, chosen: Bools) -> "Scaling":
        """Standardise the chosen columns and leave the others."""
        sums, squares = np.zeros((2, 3, values.shape[1]))
        _sum_columns(values, *sums)
        head, tail, reach = sums
        centre = ((head.astype(np.longdouble) + tail) / len(values)).astype(np.float64)
        # A power of two changes no digit, and keeps the squares within range.
        unit = np.ldexp(1.0, np.maximum(np.frexp(reach)[1], -1000))
        _sum_squares(values, centre, 1 / unit, squares[0], squares[1])
        spread = np.where(reach, unit * np.sqrt(squares[0] / max(len(values) - 1, 1)), np.inf)
        return cls(np.where(chosen, centre, 0.0), np.where(chosen, spread, 1.0))

    def apply(self, values: Floats) -> Floats:
        scaled = values - self.centre
        scaled /= self.spread
        return scaled

    def undo(self, values: Floats) -> Floats:
        return values * np.where(np.isinf(self.spread), 0.0, self.spread) + self.centre


def predictor_scaling(values: Floats, chosen: Bools) -> Scaling:
    scaling = Scaling.of(values, chosen)
    if np.isinf(scaling.spread).any():
        warn_difference(
            "A predictor is constant in the rows that an SVM is fitted on. R then scales none of the "
            "predictors; rstack ignores the constant ones and scales the others."
        )
    return scaling


@bare_kernel
def _sum_columns(values: Floats, head: Floats, tail: Floats, reach: Floats) -> None:
    """Also finds how far each column strays from its first value."""
    for row in range(len(values)):
        for k in range(len(head)):
            head[k], tail[k] = add_as_long_double(head[k], tail[k], values[row, k])
            reach[k] = max(reach[k], abs(values[row, k] - values[0, k]))


@bare_kernel
def _sum_squares(values: Floats, centre: Floats, factor: Floats, head: Floats, tail: Floats) -> None:
    for row in range(len(values)):
        for k in range(len(head)):
            residual = (values[row, k] - centre[k]) * factor[k]
            head[k], tail[k] = add_as_long_double(head[k], tail[k], residual * residual)
