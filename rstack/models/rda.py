"""Regularized discriminant analysis in klaR's form, which blends covariances without weighting them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rstack.core.arrays import Floats, Ints
from rstack.core.notices import warn_difference
from rstack.core.task import Split, Task
from rstack.errors import FitError
from rstack.models.bayes_rule import (
    LOG_IMPRECISE,
    LOG_LARGEST,
    LOG_SMALLEST,
    Prior,
    QuadraticRule,
    given_prior,
    normal_scores,
    normalised,
    plain_prior,
    prior_of,
    record,
    squared_distances,
)
from rstack.models.class_moments import ClassMoments, flagged, inverse_root
from rstack.models.family import (
    Ability,
    Candidate,
    Family,
    Grid,
    GridPredictions,
    Parameter,
    StreamOf,
    crossed,
    paired,
)
from rstack.rbase.stream import Stream

SINGULAR_INFLATION = 1e13
SPECTRAL_GAMMA = 1e-3
"""From here up, the ridge hides the error of the small eigenvalues, whatever the columns' units."""
EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class RdaModel(QuadraticRule):
    def decide(self, values: Floats, stream: Stream, probabilities: bool) -> tuple[Ints, Floats]:
        return _decide(self.log_scores(values), self.log_determinants, probabilities)


@dataclass(frozen=True)
class Rda(Family):
    name = "rda"
    label = "Regularized Discriminant Analysis"
    abilities = Ability.CLASSIFICATION | Ability.PROBABILITIES | Ability.EMPTY_CLASSES
    parameters = (Parameter("gamma", "Gamma", low=0, high=1), Parameter("lambda", "Lambda", low=0, high=1))

    prior: Prior | int = None

    def __post_init__(self) -> None:
        equal = isinstance(self.prior, int | float) and self.prior == 1  # klaR's shorthand
        object.__setattr__(self, "prior", 1 if equal else plain_prior(self.prior))

    def default_grid(self, task: Task, length: int, stream: Stream) -> Grid:
        steps = np.linspace(0, 1, length).tolist()
        return crossed({"gamma": steps, "lambda": steps})

    def random_grid(self, task: Task, length: int, stream: Stream) -> Grid:
        return paired({"gamma": stream.uniform(length).tolist(), "lambda": stream.uniform(length).tolist()})

    def complexity(self, candidate: Candidate) -> tuple[Any, ...]:
        return -candidate["lambda"], candidate["gamma"]

    def check(self, task: Task, grid: Grid, fewest_rows: int) -> None:
        self.prior_in_order(task)

    def fit(self, task: Task, candidate: Candidate, stream: Stream) -> RdaModel:
        covariances = Covariances(ClassMoments.of(task), self.prior_in_order(task))
        return covariances.model(candidate["lambda"], candidate["gamma"])

    def predict_grid(
        self, split: Split, grid: Grid, stream_of: StreamOf, probabilities: bool
    ) -> GridPredictions:
        moments = ClassMoments.of(split.whole, split.train_rows)
        covariances = Covariances(moments, self.prior_in_order(split.whole))
        result = GridPredictions.blank(split, len(grid), probabilities)
        for lambda_, positions in _batches(grid):
            gammas = [grid[position]["gamma"] for position in positions]
            try:
                scored = covariances.scores(lambda_, gammas, split.test.values)
                for position, (scores, log_determinants) in zip(positions, scored, strict=True):
                    record(
                        result, position, moments.present, _decide(scores, log_determinants, probabilities)
                    )
            except FitError as error:
                result.failures.update(dict.fromkeys(positions, str(error)))
        return result

    def prior_in_order(self, task: Task) -> Floats | None:
        prior = np.ones(len(task.classes)) if isinstance(self.prior, int) else self.prior
        return given_prior(prior, task.classes, must_sum_to_one=False)


def _batches(grid: Grid) -> list[tuple[float, list[int]]]:
    """The positions of candidates that can share a decomposition, with their lambda."""
    batches = defaultdict(list)
    for position, candidate in enumerate(grid):
        shares = SPECTRAL_GAMMA <= candidate["gamma"] < 1
        batches[candidate["lambda"], None if shares else position].append(position)
    return [(lambda_, positions) for (lambda_, _), positions in batches.items()]


class Covariances:
    """The class and pooled covariances of one training set, which every candidate blends."""

    def __init__(self, moments: ClassMoments, given: Floats | None) -> None:
        self.moments = moments
        self.prior = prior_of(given, moments.present, moments.counts)
        varies = moments.squares > 0
        scatter = np.array([moments.scatter(group) for group in range(len(varies))])
        if not varies.all():
            scatter *= varies[:, None] & varies[:, :, None]
        self.pooled = scatter.sum(axis=0) / max(moments.counts.sum() - len(scatter), 1)
        self.by_class = scatter / np.maximum(moments.counts - 1, 1)[:, None, None]

    def model(self, lambda_: float, gamma: float) -> RdaModel:
        blended, mean_variances = self._blend(lambda_)
        shrunk = (1 - gamma) * blended
        np.einsum("kjj->kj", shrunk)[:] += gamma * mean_variances[:, None]
        scaling, log_determinants = zip(
            *(self._factor(matrix, group, lambda_) for group, matrix in enumerate(shrunk)), strict=True
        )
        moments = self.moments
        return RdaModel(
            len(moments.task.classes),
            moments.present,
            self.prior,
            moments.means,
            np.array(scaling),
            np.array(log_determinants),
        )

    def scores(self, lambda_: float, gammas: list[float], values: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each gamma of a batch, the log scores of the rows and the log determinants."""
        if len(gammas) == 1 and gammas[0] < 1:
            model = self.model(lambda_, gammas[0])
            yield model.log_scores(values), model.log_determinants
            return
        blended, mean_variances = self._blend(lambda_)
        if gammas == [1]:
            eigenvalues, axes = np.zeros(blended.shape[:2]), None
        else:
            eigenvalues, axes = np.linalg.eigh(blended)
        step = max(1, 2**23 // max(len(values) * len(self.prior), 1))
        for start in range(0, len(gammas), step):
            gamma = np.array(gammas[start : start + step])
            variances = (1 - gamma) * eigenvalues[:, :, None] + gamma * mean_variances[:, None, None]
            distances = squared_distances(values, self.moments.means, axes, 1 / variances)
            for each, log_determinants in zip(distances, np.log(variances).sum(axis=1).T, strict=True):
                yield normal_scores(each, log_determinants, self.prior, values.shape[1]), log_determinants

    def _blend(self, lambda_: float) -> tuple[Floats, Floats]:
        """Each class's blend with the pooled covariance (one for all at lambda 1), and its mean variance."""
        if self._lone_class is not None:
            if lambda_ < 1:
                raise FitError(
                    f"Class {self._lone_class!r} has 1 training row, and rda needs 2 for its covariance. "
                    "Use lambda=1, which pools the classes."
                )
            warn_difference(
                "With a class of one row klaR's rda gives no posteriors and predicts the last class; "
                "at lambda=1 rstack needs only the pooled covariance."
            )
        blended = self.pooled[None] if lambda_ == 1 else (1 - lambda_) * self.by_class + lambda_ * self.pooled
        mean_variances = np.einsum("kjj->k", blended) / len(self.pooled)
        if not mean_variances.all():
            where = self._where(int(mean_variances.argmin()), lambda_)
            raise FitError(f"rda finds every predictor constant {where}. Add a predictor that varies.")
        return blended, mean_variances

    @cached_property
    def _lone_class(self) -> str | None:
        counts = self.moments.counts
        return self.moments.class_name(int(counts.argmin())) if counts.min() == 1 else None

    def _factor(self, covariance: Floats, group: int, lambda_: float) -> tuple[Floats, float]:
        scaling, log_determinant, inflation = inverse_root(covariance)
        variances = covariance.diagonal()
        if not inflation < SINGULAR_INFLATION:
            raise FitError(f"{self._why_singular(variances, group, lambda_)} Use a gamma above 0.")
        condition_bound = inflation * len(variances) ** 2 * (variances.max() / variances.min())
        if condition_bound * EPSILON > 1:
            condition = np.linalg.norm(covariance, 1) * np.linalg.norm(scaling @ scaling.T, 1)
            if condition * EPSILON > 1:
                warn_difference(
                    "The predictors' units differ so much that klaR's rda calls a covariance singular and "
                    "stops; rstack's test does not depend on units."
                )
        return scaling, log_determinant

    def _why_singular(self, variances: Floats, group: int, lambda_: float) -> str:
        where = self._where(group, lambda_)
        if not variances.all():
            return f"rda cannot use {flagged(self.moments.task, variances == 0)}: constant {where}."
        return f"rda finds the predictors collinear {where}, or too few rows for {len(variances)} of them."

    def _where(self, group: int, lambda_: float) -> str:
        return "within the classes" if lambda_ > 0 else f"in class {self.moments.class_name(group)!r}"


def _decide(scores: Floats, log_determinants: Floats, probabilities: bool) -> tuple[Ints, Floats]:
    """The last of the most probable classes, and the posteriors."""
    posterior = normalised(scores)
    last = scores.shape[1] - 1
    chosen = last - scores[:, ::-1].argmax(axis=1)
    if _klar_loses_densities(scores, chosen, log_determinants, probabilities):
        warn_difference(
            "Some densities are too small or too large for a double. klaR's rda then gives NaN posteriors "
            "and the last class; rstack works in logs."
        )
    return chosen, posterior


def _klar_loses_densities(
    scores: Floats, chosen: Ints, log_determinants: Floats, probabilities: bool
) -> bool:
    if not -LOG_LARGEST < log_determinants.min() <= log_determinants.max() < -LOG_SMALLEST:
        return True
    top = scores[np.arange(len(scores)), chosen]
    if probabilities:
        return bool((top < LOG_IMPRECISE).any())
    return bool((chosen[top < LOG_SMALLEST] != scores.shape[1] - 1).any())
