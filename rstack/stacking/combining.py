"""Tuning a combiner on the learners' posteriors."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from rstack.combiners.registry import COMBINERS
from rstack.core.arguments import check_names, check_whole, listing, suggestion
from rstack.core.arrays import Ints
from rstack.core.features import Features
from rstack.core.notices import announce, gathering
from rstack.core.task import Task
from rstack.errors import InputError
from rstack.formula.inputs import model_data
from rstack.models.family import Ability, Family, Grid
from rstack.models.registry import METHODS
from rstack.preprocess.recipe import Recipe
from rstack.rbase.stream import Stream
from rstack.resampling.schemes import Resamples
from rstack.stacking.member import NEED_FULL_RANK
from rstack.stacking.scores import is_maximized
from rstack.tuning.control import TrainControl
from rstack.tuning.grid import given_grid, grid_rows
from rstack.tuning.learner import Learner
from rstack.tuning.methods import family_of
from rstack.tuning.result import TrainResult
from rstack.tuning.train import train_on
from rstack.tuning.training_data import TrainingData

DEFAULT_COMBINER = "pool"
_GRID_LENGTHS = {"ridge": 9, "pcr": 8, "nw": 7, "pool": 1}


@dataclass(frozen=True, eq=False)
class Combining:
    """A combiner, or any method of `train`, with its grid."""

    family: Family
    grid: Grid | None = None
    length: int | None = None

    @classmethod
    def of(
        cls,
        method: Any,
        task: Task,
        tuneGrid: Any = None,
        tuneLength: Any = None,
        arguments: Mapping[str, Any] | None = None,
        also_known: Collection[str] = (),
    ) -> "Combining":
        rows = None if tuneGrid is None else grid_rows(tuneGrid)
        family = _family(method, arguments or {}, rows[0] if rows else (), also_known)
        if not suits(family.abilities, task):
            need = "a numeric outcome" if task.is_regression else "class probabilities"
            fitting = [name for name, kind in COMBINERS.items() if suits(kind.abilities, task)]
            raise InputError(f"The combiner {family.name} cannot give {need}. Use {listing(fitting)}.")
        usual = _GRID_LENGTHS.get(family.name)
        length = usual if tuneLength is None else check_whole("tuneLength", tuneLength, 1)
        return cls(family, None if rows is None else given_grid(family, rows), length)

    def fit(
        self,
        data: TrainingData,
        resamples: Resamples | None,
        control: TrainControl,
        metric: str,
        stream: Stream,
        n_jobs: int = 1,
    ) -> TrainResult:
        """`data` has the posteriors for predictors."""
        # The posteriors are already those of balanced learners; balancing again would only discard rows.
        control = replace(control, sampling=None, seeds=None, verboseIter=False)
        is_singular = self.family.name in NEED_FULL_RANK and not data.task.is_regression
        # Each learner's block sums to 1; the components that vary carry all that it says.
        recipe = Recipe.of(["zv", "pca"], {"thresh": 1 - 1e-9}) if is_singular else None
        learner = Learner(self.family, recipe)
        with gathering() as notices:
            settings = (control, self.grid, self.length, metric, is_maximized(metric))
            fit = train_on(learner, data, *settings, stream, n_jobs, resamples)
        if self.grid is not None:
            announce(notices)
        return fit


def suits(abilities: Ability, task: Task) -> bool:
    return (
        Ability.REGRESSION if task.is_regression else Ability.CLASSIFICATION | Ability.PROBABILITIES
    ) in abilities


def _family(
    method: Any, arguments: Mapping[str, Any], tuned: Collection[str], also_known: Collection[str]
) -> Family:
    if isinstance(method, str) and method in COMBINERS:
        kind = COMBINERS[method]
        own = [field.name for field in fields(kind)]
        for parameter in kind.parameters:
            if {parameter.name, f"{parameter.name}_"} & set(arguments):
                raise InputError(f"{method} tunes {parameter.name!r}. Give its values in tuneGrid.")
        check_names(arguments, [*own, *also_known], f"A stack under {method!r}")
        return kind(**arguments)
    if isinstance(method, str) and method not in METHODS:
        raise InputError(
            f"There is no combiner {method!r}.{suggestion(method, [*COMBINERS, *METHODS])} "
            f"Use {listing(COMBINERS)}, or any method of train."
        )
    return family_of(method, arguments, tuned, also_known)


def posterior_data(data: TrainingData, posteriors: Features, rows: Ints) -> TrainingData:
    """The training outcome at `rows`, with the posteriors for predictors."""
    frame = pd.DataFrame(posteriors.values, data.frame.index[rows], list(posteriors.names), copy=False)
    found = model_data(frame, np.zeros(len(rows)), keep_factors=False)
    task = Task(posteriors, data.task.y[rows], data.task.classes)
    return replace(data, blueprint=found.blueprint, frame=found.frame, task=task)
