"""A radial SVM whose probabilities are read from its margins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rstack.models.svm.kernlab import SvmRadial
from rstack.models.svm.machine import Classification, Regression

_LOG_ODDS_AT_THE_MARGIN = 2.0


@dataclass(frozen=True)
class MarginSvm(SvmRadial):
    """Platt's scaling would refit each machine three times, for a slope that the combiner learns anyway."""

    name = "svmMargin"
    label = "Radial Support Vector Machine with Probabilities from its Margins"

    scaled: bool | Sequence[bool] = False

    def _rules(
        self, posed: Any, trainer: Any, costs: Sequence[float], streams: Any
    ) -> Sequence[Classification | Regression]:
        rule = posed.rule
        if isinstance(rule, Classification):
            sigmoids = np.tile([-_LOG_ODDS_AT_THE_MARGIN, 0.0], (len(posed.problems), 1))
            rule = replace(rule, sigmoids=sigmoids, as_kernlab=False)
        return [rule] * len(costs)
