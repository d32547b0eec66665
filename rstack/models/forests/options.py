"""randomForest's arguments that have a value for each class or stratum."""

import math
from typing import Any

import numpy as np

from rstack.core.arguments import check_whole
from rstack.core.arrays import Floats, Ints
from rstack.errors import FitError, InputError
from rstack.models.by_name import number_for_each, one_for_each


def cutoffs(cutoff: Any, classes: tuple[str, ...], present: Ints) -> Floats:
    if cutoff is None:
        return np.full(len(present), 1 / len(present))
    values = number_for_each("cutoff", cutoff, classes, positive=True)
    if round(math.fsum(values), 12) > 1:
        raise InputError(f"cutoff must sum to at most 1, not {values.sum():.7g}.")
    return values[present]


def class_weights(classwt: Any, classes: tuple[str, ...], present: Ints, counts: Ints) -> Floats:
    """The weight of one row of each class. By default it is 1, but for a rounding that decides ties."""
    n = counts.sum()
    if classwt is None:
        return counts / n * n / counts
    priors = number_for_each("classwt", classwt, classes, positive=True)[present]
    return priors / priors.cumsum()[-1] * n / counts


def is_stratified(sampsize: Any) -> bool:
    return hasattr(sampsize, "__len__") and not isinstance(sampsize, str)


def sample_size(sampsize: Any, n: int, replace: bool) -> int:
    if sampsize is None:
        return n if replace else math.ceil(0.632 * n)
    size = check_whole("sampsize", sampsize, 1)
    if size > n:
        raise FitError(f"sampsize is {size}, but there are only {n} training rows. Lower it.")
    return size


def stratum_sizes(sampsize: Any, names: tuple[str, ...], counts: Ints) -> Ints:
    sizes = [check_whole("Each sampsize", size, 1) for size in one_for_each("sampsize", sampsize, names)]
    for name, size, count in zip(names, sizes, counts, strict=True):
        if size > count:
            raise FitError(f"sampsize asks for {size} rows of {name!r}, which has only {count}. Lower it.")
    return np.array(sizes, dtype=np.int64)
