"""The proper scores that a stack adds to a summary function: the Brier score and the log loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rstack.metrics.held_out import HeldOut
from rstack.metrics.ranking import log_loss
from rstack.metrics.scorers import Scores
from rstack.metrics.summary import Summary
from rstack.tuning.metric import SMALLER_IS_BETTER


@dataclass(frozen=True)
class WithProperScores(Summary):
    """`Brier` is the squared distance from the probabilities to the class indicators: from 0 to 2."""

    base: Summary

    @classmethod
    def of(cls, base: Summary) -> "WithProperScores":
        return base if isinstance(base, cls) else cls(base.name, base)

    @property
    def needs_probabilities(self) -> bool:
        return True

    def check_outcome(self, labels: Any) -> None:
        self.base.check_outcome(labels)

    def score(self, held_out: HeldOut) -> Scores:
        names, scores = self.base.score(held_out)
        if held_out.posterior is None:
            return names, scores
        errors = held_out.posterior - np.eye(len(held_out.labels))[held_out.observed]
        proper = {
            "Brier": np.einsum("cnk,cnk->c", errors, errors) / len(held_out.observed),
            "logLoss": log_loss(held_out.posterior, held_out.observed),
        }
        added = {name: values for name, values in proper.items() if name not in names}
        return (*names, *added), np.column_stack([scores, *added.values()])


def is_maximized(metric: str) -> bool:
    return metric not in (*SMALLER_IS_BETTER, "Brier")
