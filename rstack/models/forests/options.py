"""randomForest's arguments that have a value for each class or stratum."""

import math
from typing import Any

import numpy as np

from rstack.core.arguments import check_number, check_whole, listing
from rstack.core.arrays import Floats, Ints
from rstack.errors import FitError, InputError
from rstack.rbase.factor import level_name


def one_for_each(argument: str, given: Any, names: tuple[str, ...]) -> list[Any]:
    """Values in level order, from a sequence or from a dict by level."""
    if hasattr(given, "items"):
        by_name = {level_name(label): value for label, value in given.items()}
        if set(by_name) != set(names):
            raise InputError(f"{argument} must name {listing(names)}, not {listing(by_name)}.")
        return [by_name[name] for name in names]
    if np.shape(np.array(given, dtype=object)) != (len(names),):
        raise InputError(f"{argument} must have one value for each of {listing(names)}.")
    return list(given)


def _positive(argument: str, given: Any, classes: tuple[str, ...]) -> Floats:
    values = one_for_each(argument, given, classes)
    return np.array([check_number(f"Each {argument}", value, 0, above_low=True) for value in values])


def cutoffs(cutoff: Any, classes: tuple[str, ...], present: Ints) -> Floats:
    if cutoff is None:
        return np.full(len(present), 1 / len(present))
    values = _positive("cutoff", cutoff, classes)
    if round(math.fsum(values), 12) > 1:
        raise InputError(f"cutoff must sum to at most 1, not {values.sum():.7g}.")
    return values[present]


def class_weights(classwt: Any, classes: tuple[str, ...], present: Ints, counts: Ints) -> Floats:
    """The weight of one row of each class. By default it is 1, but for a rounding that decides ties."""
    n = counts.sum()
    if classwt is None:
        return counts / n * n / counts
    priors = _positive("classwt", classwt, classes)[present]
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
