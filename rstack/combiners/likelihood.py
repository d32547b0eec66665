"""The multinomial likelihood, against the last class."""

from typing import Any

import numpy as np

from rstack.core.arrays import Floats
from rstack.core.task import Task


def mnlogit(task: Task, design: Any) -> Any:
    """statsmodels' reference class is the first, so the classes are numbered backwards."""
    from statsmodels.discrete.discrete_model import MNLogit

    return MNLogit(len(task.classes) - 1 - task.y, design, check_rank=False)


class LightLikelihood:
    """MNLogit's three methods without its set-up, which costs more than the whole fit of a resample."""

    def __init__(self, task: Task, design: Floats) -> None:
        self.columns = np.ascontiguousarray(design.T)
        self.observed = np.ascontiguousarray(task.targets().T[-2::-1])
        self._at: Floats | None = None

    def loglike(self, flat: Floats) -> float:
        self._move_to(flat)
        return self._loglike

    def score(self, flat: Floats) -> Floats:
        self._move_to(flat)
        return ((self.observed - self._fitted) @ self.columns.T).ravel()

    def hessian(self, flat: Floats) -> Floats:
        self._move_to(flat)
        free, width = len(self.observed), len(self.columns)
        weighted = (self._fitted[:, None] * self.columns).reshape(len(flat), -1)
        blocks = (weighted @ weighted.T).reshape(free, width, free, width)
        blocks[range(free), :, range(free)] -= (weighted @ self.columns.T).reshape(free, width, width)
        return blocks.reshape(len(flat), len(flat))

    def _move_to(self, flat: Floats) -> None:
        if flat is not self._at:
            scores = flat.reshape(len(self.observed), -1) @ self.columns
            odds = np.exp(scores)
            totals = 1 + odds.sum(axis=0)
            self._at, self._fitted = flat, odds / totals
            self._loglike = float(np.vdot(scores, self.observed) - np.log(totals).sum())
