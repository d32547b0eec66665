"""The link functions of a generalised linear model, with R's bounds on means and slopes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rstack.core.arrays import Floats
from rstack.core.doubles import EPSILON

_LARGEST_LOGIT = 30.0


class Link(NamedTuple):
    """`mean` is the inverse of `apply`, and `slope` the derivative of `mean`."""

    apply: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    positive: bool = False  # whether the linear predictor must be


def _odds(eta: Floats) -> Floats:
    odds = np.exp(eta)
    if len(extreme := np.flatnonzero(np.abs(eta) > _LARGEST_LOGIT)):
        odds[extreme] = np.where(eta[extreme] < 0, EPSILON, 1 / EPSILON)
    return odds


def _logistic(eta: Floats) -> Floats:
    odds = _odds(eta)
    return odds / (1 + odds)


def _logistic_slope(eta: Floats) -> Floats:
    odds = _odds(eta)
    return odds / (1 + odds) ** 2


def _probit(mean: Floats) -> Floats:
    from scipy.special import ndtri

    return ndtri(mean)


def _normal_probability(eta: Floats) -> Floats:
    from scipy.special import ndtr

    return _inside(ndtr(eta))


def _inside(probability: Floats) -> Floats:
    return np.clip(probability, EPSILON, 1 - EPSILON)


def _floored(values: Floats) -> Floats:
    return np.maximum(values, EPSILON)


LINKS = {
    "identity": Link(lambda mean: mean, lambda eta: eta, np.ones_like),
    "log": Link(np.log, lambda eta: _floored(np.exp(eta)), lambda eta: _floored(np.exp(eta))),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda eta: -1 / eta**2),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, positive=True),
    "1/mu^2": Link(lambda mean: mean**-2, lambda eta: eta**-0.5, lambda eta: -0.5 * eta**-1.5, positive=True),
    "logit": Link(lambda mean: np.log(mean / (1 - mean)), _logistic, _logistic_slope),
    "probit": Link(
        _probit, _normal_probability, lambda eta: _floored(np.exp(-0.5 * eta**2) / np.sqrt(2 * np.pi))
    ),
    "cauchit": Link(
        lambda mean: np.tan(np.pi * (mean - 0.5)),
        lambda eta: _inside(np.arctan2(1, -eta) / np.pi),
        lambda eta: _floored(1 / (np.pi * (1 + eta**2))),
    ),
    "cloglog": Link(
        lambda mean: np.log(-np.log1p(-mean)),
        lambda eta: _inside(-np.expm1(-np.exp(eta))),
        lambda eta: _floored(np.exp(eta - np.exp(eta))),
    ),
}
