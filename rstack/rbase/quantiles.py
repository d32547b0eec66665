"""R's default quantiles (type 7), and its summary of a vector."""

import numpy as np

from rstack.core.arrays import Floats
from rstack.core.jit import kernel
from rstack.rbase.statistics import r_mean

SIX_NUMBERS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")


@kernel
def quantile_of_sorted(ordered: Floats, probability: float) -> float:
    """numpy interpolates in another order, which can move a row across a cut."""
    index = 1 + (len(ordered) - 1) * probability
    below = int(index) - 1
    share = index - (below + 1)
    if share == 0 or ordered[below] == ordered[below + 1]:
        return ordered[below]
    return (1 - share) * ordered[below] + share * ordered[below + 1]


def r_quantile(values: Floats, probabilities: Floats) -> Floats:
    ordered = np.sort(np.asarray(values, dtype=np.float64))
    return np.array([quantile_of_sorted(ordered, probability) for probability in probabilities])


def six_numbers(values: Floats) -> Floats:
    """R's `summary` of a vector, without its missing values."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.full(len(SIX_NUMBERS), np.nan)
    return np.insert(r_quantile(known, np.linspace(0, 1, 5)), 3, r_mean(known))
