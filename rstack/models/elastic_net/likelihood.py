"""The binomial, multinomial and Poisson likelihoods, with R's guards against certainty and overflow."""

import math
from typing import NamedTuple

import numpy as np

from rstack.core.arrays import Floats
from rstack.models.linear.products import vectorised

BINOMIAL, MULTINOMIAL, POISSON = range(3)
LEAST_PROBABILITY = 1e-9
_LARGEST_LOGIT = math.log(1 / LEAST_PROBABILITY - 1)
_LARGEST_EXPONENT = 250.0


class Likelihood(NamedTuple):
    """The data, and the state of their fit. Two classes have one output; more have one for each class."""

    kind: int
    table: Floats  # the standardised predictors, then a row of ones
    y: Floats  # outputs × observations
    weights: Floats  # they sum to 1
    null_loss: float
    perfect_loss: float
    fitted: Floats  # like `y`: probabilities, odds against a common base, or rates
    variances: Floats  # these two are weighted, and belong to the output last linearised
    residuals: Floats
    scratch: Floats


@vectorised
def combine(table: Floats, beta: Floats, out: Floats) -> None:
    """`out = beta @ table`, skipping the zeros of `beta`."""
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(len(beta)):
        factor = beta[j]
        if factor != 0.0:
            for i in range(len(out)):
                out[i] += factor * table[j, i]


@vectorised
def refit(data: Likelihood, output: int, beta: Floats) -> None:
    fitted = data.fitted[output]
    combine(data.table, beta, fitted)
    for i in range(len(fitted)):
        eta = fitted[i]
        if data.kind != BINOMIAL:
            fitted[i] = math.exp(min(max(eta, -_LARGEST_EXPONENT), _LARGEST_EXPONENT))
        elif abs(eta) > _LARGEST_LOGIT:
            fitted[i] = eta > 0
        else:
            fitted[i] = 1.0 / (1.0 + math.exp(-eta))


@vectorised
def _total_odds(data: Likelihood) -> Floats:
    fitted, total = data.fitted, data.scratch
    for i in range(len(total)):
        total[i] = fitted[0, i]
    for output in range(1, len(fitted)):
        for i in range(len(total)):
            total[i] += fitted[output, i]
    return total


@vectorised
def linearise(data: Likelihood, output: int) -> float:
    """Set `variances` and `residuals` for one output, and return the sum of the variances."""
    kind, y, fitted, weights = data.kind, data.y[output], data.fitted[output], data.weights
    variances, residuals = data.variances, data.residuals
    total = _total_odds(data) if kind == MULTINOMIAL else data.scratch
    mass = 0.0
    for i in range(len(y)):
        mean = fitted[i] / total[i] if kind == MULTINOMIAL else fitted[i]
        variance = weights[i] * (mean if kind == POISSON else mean * (1.0 - mean))
        if kind == MULTINOMIAL and not LEAST_PROBABILITY <= mean <= 1 - 2 * LEAST_PROBABILITY:
            variance = 0.0
        variances[i], residuals[i] = variance, weights[i] * (y[i] - mean)
        mass += variance
    return mass


@vectorised
def explained_share(data: Likelihood) -> float:
    """The share of the null deviance that the fit explains."""
    y, fitted, weights = data.y, data.fitted, data.weights
    loss = 0.0
    if data.kind == POISSON:
        for i in range(len(weights)):
            loss += weights[i] * (fitted[0, i] - y[0, i] * math.log(fitted[0, i]))
    elif data.kind == BINOMIAL:
        for i in range(len(weights)):
            chance = min(max(fitted[0, i], LEAST_PROBABILITY), 1.0 - LEAST_PROBABILITY)
            loss -= weights[i] * math.log(y[0, i] * chance + (1.0 - y[0, i]) * (1.0 - chance))
    else:
        total = _total_odds(data)
        for i in range(len(weights)):
            odds = 0.0
            for output in range(len(y)):
                odds += y[output, i] * fitted[output, i]
            loss -= weights[i] * math.log(odds / total[i])
    return (data.null_loss - loss) / (data.null_loss - data.perfect_loss)


def null_model(kind: int, table: Floats, y: Floats, weights: Floats) -> tuple[Likelihood, Floats]:
    """The likelihood at the fit without predictors, and that fit's intercepts."""
    mean = y @ weights
    intercepts = np.log(mean)
    null_loss, perfect_loss = -mean @ intercepts, 0.0
    if kind == BINOMIAL:
        null_loss -= (1 - mean[0]) * np.log1p(-mean[0])
        intercepts -= np.log1p(-mean)
    elif kind == POISSON:
        null_loss += mean[0]
        perfect_loss = weights @ (y[0] - y[0] * np.log(np.where(y[0] > 0, y[0], 1.0)))
    else:
        intercepts -= intercepts.mean()
        mean = np.exp(intercepts)
    fitted = np.repeat(mean[:, None], len(weights), axis=1)
    work = np.empty((3, len(weights)))
    return Likelihood(kind, table, y, weights, null_loss, perfect_loss, fitted, *work), intercepts
