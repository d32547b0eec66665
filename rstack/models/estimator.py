"""Any scikit-learn estimator as a model family."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rstack.core.arguments import check_names, suggestion
from rstack.core.arrays import Array, Floats
from rstack.core.features import Features
from rstack.core.task import Task
from rstack.errors import FitError, InputError
from rstack.models.family import Ability, Candidate, Family, Model, Parameter
from rstack.rbase.stream import Stream


@dataclass(frozen=True, eq=False)
class EstimatorModel(Model):
    estimator: Any

    def predict(self, x: Features, stream: Stream) -> Array:
        return np.asarray(self._call("predict", x)).reshape(len(x))

    def posterior(self, x: Features, stream: Stream) -> Floats:
        return np.asarray(self._call("predict_proba", x), dtype=np.float64)

    def _call(self, method: str, x: Features) -> Array:
        try:
            return getattr(self.estimator, method)(x.values)
        except ValueError as error:
            raise FitError(f"{type(self.estimator).__name__} could not predict: {error}") from error


@dataclass(frozen=True, eq=False)
class OutsideEstimator(Family):
    """The estimator sees dummies for factors, and the classes as 0, 1, ... in level order."""

    estimator: Any
    tuned: tuple[str, ...]

    def __post_init__(self) -> None:
        # What other families declare on their class comes here from the estimator.
        name = type(self.estimator).__name__
        parameters = tuple(Parameter(column, column, object) for column in self.tuned)
        vars(self).update(name=name, label=name, abilities=_abilities(self.estimator), parameters=parameters)

    @classmethod
    def of(
        cls, estimator: Any, arguments: Mapping[str, Any], tuned: Collection[str], also_known: Collection[str]
    ) -> "OutsideEstimator":
        from sklearn.base import clone

        if isinstance(estimator, type) and hasattr(estimator, "get_params"):
            raise InputError(
                f"method is the class {estimator.__name__}. Pass an instance: {estimator.__name__}()."
            )
        if not all(hasattr(estimator, name) for name in ("fit", "predict", "get_params", "__sklearn_tags__")):
            raise InputError(
                f"method must be a method's name or a scikit-learn estimator, not {estimator!r}."
            )
        name, known = type(estimator).__name__, estimator.get_params()
        check_names(arguments, [*known, *also_known], name)
        for column in tuned:
            if column not in known:
                raise InputError(
                    f"tuneGrid has {column!r}, which {name} does not take.{suggestion(column, known)}"
                )
        return cls(clone(estimator).set_params(**arguments), tuple(tuned))

    def fit(self, task: Task, candidate: Candidate, stream: Stream) -> EstimatorModel:
        from sklearn.base import clone

        estimator = clone(self.estimator).set_params(**candidate)
        for name, value in estimator.get_params().items():
            if value is None and name.split("__")[-1] == "random_state":
                estimator.set_params(**{name: int(stream.sample(2**31 - 1, 1)[0])})
        weights = {} if task.weights is None else {"sample_weight": task.weights}
        try:
            # Some estimators scale their input in place.
            return EstimatorModel(estimator.fit(task.x.values.copy(), task.y.copy(), **weights))
        except ValueError as error:
            raise FitError(f"{self.name} could not be fitted: {error}") from error


def _abilities(estimator: Any) -> Ability:
    from sklearn.utils import get_tags
    from sklearn.utils.validation import has_fit_parameter

    tags = get_tags(estimator)
    found = {
        Ability.CLASSIFICATION: tags.estimator_type == "classifier",
        Ability.REGRESSION: tags.estimator_type == "regressor",
        Ability.PROBABILITIES: hasattr(estimator, "predict_proba"),
        Ability.WEIGHTS: has_fit_parameter(estimator, "sample_weight"),
        Ability.MISSING: tags.input_tags.allow_nan,
    }
    return Ability(sum(ability.value for ability, has in found.items() if has))
