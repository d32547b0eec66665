"""The standard errors of a multinomial logit, from its observed information."""

import numpy as np

from rstack.core.arrays import Floats
from rstack.core.doubles import EPSILON

_CUTOFF = np.sqrt(EPSILON)


def information(design: Floats, posterior: Floats, weights: Floats) -> Floats:
    """The Hessian of the negative log-likelihood, class by class after the first, without any penalty."""
    others = range(1, posterior.shape[1])

    def block(a: int, b: int) -> Floats:
        # Summing the other classes keeps the digits that 1 - p would lose near 1.
        partner = np.delete(posterior, a, axis=1).sum(axis=1) if a == b else -posterior[:, b]
        return design.T @ (design * (weights * posterior[:, a] * partner)[:, None])

    return np.block([[block(a, b) for b in others] for a in others])


def covariance(hessian: Floats) -> tuple[Floats, int]:
    """R's generalised inverse, and the number of directions that it leaves out as too flat."""
    values, vectors = np.linalg.eigh(hessian)
    kept = values > _CUTOFF * max(values[-1], 0)
    return vectors[:, kept] / values[kept] @ vectors[:, kept].T, int(np.count_nonzero(~kept))
