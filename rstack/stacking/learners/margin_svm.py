"""A radial SVM whose probabilities are read from its margins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rstack.core.arrays import Ints
from rstack.core.task import Task
from rstack.models.svm.kernlab import SvmRadial
from rstack.models.svm.machine import Classification, Regression
from rstack.models.svm.scaling import Scaling

_LOG_ODDS_AT_THE_MARGIN = 2.0


@dataclass(frozen=True)
class MarginSvm(SvmRadial):
    """Platt's scaling would refit each machine three times, for a slope that the combiner learns anyway."""

    name = "svmMargin"
    label = "Radial Support Vector Machine with Probabilities from its Margins"

    scaled: bool | Sequence[bool] = False

    def _pose(self, task: Task, identities: Ints) -> Any:
        """The predictors arrive standardised, and the machine would then leave the outcome unscaled too."""
        if not task.is_regression:
            return super()._pose(task, identities)
        outcome = Scaling.of(task.y[:, None], np.array([True]))
        posed = super()._pose(replace(task, y=outcome.apply(task.y)), identities)
        return posed._replace(rule=Regression(outcome))

    def _rules(
        self, posed: Any, trainer: Any, costs: Sequence[float], streams: Any
    ) -> Sequence[Classification | Regression]:
        rule = posed.rule
        if isinstance(rule, Classification):
            sigmoids = np.tile([-_LOG_ODDS_AT_THE_MARGIN, 0.0], (len(posed.problems), 1))
            rule = replace(rule, sigmoids=sigmoids, as_kernlab=False)
        return [rule] * len(costs)
