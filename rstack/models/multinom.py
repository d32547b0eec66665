"""Multinomial logistic regression as nnet's `multinom` fits it: a network with no hidden layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rstack.core.arrays import Floats
from rstack.core.task import Task
from rstack.models.family import Ability, Candidate, Grid, Importance, paired
from rstack.models.networks.layout import Architecture
from rstack.models.networks.network import (
    DECAY,
    Network,
    NetworkFamily,
    Start,
    class_outputs,
    default_decays,
    random_decays,
)
from rstack.rbase.stream import Stream


@dataclass(frozen=True)
class Multinom(NetworkFamily):
    name = "multinom"
    label = "Penalized Multinomial Regression"
    abilities = Ability.CLASSIFICATION | Ability.PROBABILITIES | Ability.WEIGHTS
    parameters = (DECAY,)

    _intercept: bool = True

    def default_grid(self, task: Task, length: int, stream: Stream) -> Grid:
        return paired({"decay": default_decays(length)})

    def random_grid(self, task: Task, length: int, stream: Stream) -> Grid:
        return paired({"decay": random_decays(length, stream)})

    def complexity(self, candidate: Candidate) -> tuple[Any, ...]:
        return (-candidate["decay"],)

    def start(self, task: Task, candidate: Candidate, stream: Stream) -> Start:
        """From zero, where the first class stays."""
        outputs, kind = class_outputs(len(task.classes))
        architecture = Architecture(len(task.x.names), 0, outputs, True, kind)
        free = np.ones((outputs, 1 + architecture.inputs), dtype=np.bool_)
        free[:, 0] = self._intercept
        free[0] &= outputs == 1
        return Start(architecture, np.zeros(free.size), free.ravel())

    def variable_importance(self, model: Network, task: Task) -> Importance:
        return Importance(task.x.names, ("Overall",), np.abs(coefficients(model)[:, 1:]).sum(axis=0)[:, None])


def coefficients(model: Network) -> Floats:
    """A row for each class after the first: its intercept, then its slopes."""
    table = model.weights.reshape(model.architecture.outputs, -1)
    return table[1:] if len(table) > 1 else table
