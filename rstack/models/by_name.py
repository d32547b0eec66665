"""Arguments that have a value for each class, stratum or predictor: a list in order, or a dict by name."""

from typing import Any

import numpy as np

from rstack.core.arguments import check_number, listing
from rstack.core.arrays import Floats
from rstack.errors import InputError
from rstack.rbase.factor import level_name


def plain_values(argument: str, given: Any) -> dict[str, Any] | tuple[Any, ...]:
    """A copy: a dict under R's text for the keys, or a tuple."""
    if hasattr(given, "items"):
        return {level_name(label): value for label, value in given.items()}
    if np.array(given, dtype=object).ndim != 1:
        raise InputError(f"{argument} must be a list in order, or a dict by name, not {given!r}.")
    return tuple(given)


def _is_unlabelled(values: dict[str, Any]) -> bool:
    """Whether the keys only count from 0, as those of a Series made from a list do."""
    return list(values) == [str(position) for position in range(len(values))]


def one_for_each(argument: str, given: Any, names: tuple[str, ...]) -> list[Any]:
    values = plain_values(argument, given)
    if isinstance(values, dict):
        if set(values) == set(names):
            return [values[name] for name in names]
        if not _is_unlabelled(values):
            raise InputError(f"{argument} must name {listing(names)}, not {listing(values)}.")
        values = tuple(values.values())
    if len(values) != len(names):
        raise InputError(f"{argument} has {len(values)} values. Give one for each of {listing(names)}.")
    return list(values)


def number_for_each(argument: str, given: Any, names: tuple[str, ...], *, positive: bool) -> Floats:
    """None may be negative or, if they must be `positive`, zero."""
    values = one_for_each(argument, given, names)
    return np.array([check_number(f"Each {argument}", value, 0, above_low=positive) for value in values])
