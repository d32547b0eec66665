"""From priors and class densities to posteriors, in logs."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from rstack.core.arguments import check_number, listing
from rstack.core.arrays import Array, Floats, Ints
from rstack.core.features import Features
from rstack.core.jit import kernel
from rstack.core.task import Split
from rstack.errors import FitError, InputError
from rstack.models.family import Grid, GridPredictions, Model, StreamOf
from rstack.rbase.format import number_text
from rstack.rbase.stream import Stream

Prior = Sequence[float] | Mapping[Any, float] | Floats | None

LOG_SMALLEST = -745.13
"""Below this, `exp` gives 0."""
LOG_IMPRECISE = -726.0
"""Below this, `exp` keeps fewer than eight digits."""
LOG_LARGEST = 709.78
"""Above this, `exp` overflows."""
LOG_TWO_PI = float(np.log(2 * np.pi))


def plain_prior(prior: Any) -> Prior:
    """A copy of a user's prior: a tuple in level order, or a dict under R's text for the classes."""
    if prior is None:
        return None
    if hasattr(prior, "items") and not _is_unlabelled_series(prior):
        return {_class_text(label): check_number("Each prior", value, 0) for label, value in prior.items()}
    if isinstance(prior, str | Set) or not np.iterable(prior):
        raise InputError(f"prior must be a list in level order, or a dict by class, not {prior!r}.")
    return tuple(check_number("Each prior", value, 0) for value in prior)


def _is_unlabelled_series(prior: Any) -> bool:
    return hasattr(getattr(prior, "index", None), "step")


def _class_text(label: Any) -> str:
    if isinstance(label, bool | np.bool_):
        return str(label).upper()
    return number_text(label) if isinstance(label, float) else str(label)


def given_prior(prior: Prior, classes: tuple[str, ...], *, must_sum_to_one: bool) -> Floats | None:
    """A plain prior as an array in level order."""
    if prior is None:
        return None
    if isinstance(prior, Mapping):
        if set(prior) != set(classes):
            raise InputError(f"prior must name the classes {listing(classes)}, not {listing(prior)}.")
        prior = [prior[name] for name in classes]
    if len(prior) != len(classes):
        raise InputError(f"prior has {len(prior)} values. Give one for each of {listing(classes)}.")
    values = np.array(prior)
    if not values.any() or (must_sum_to_one and round(values.sum(), 5) != 1):
        raise InputError(f"prior must sum to 1, not {values.sum():.7g}.")
    return values if must_sum_to_one else values / values.sum()


def prior_of(given: Floats | None, present: Ints, counts: Ints) -> Floats:
    """The prior of the classes that have training rows; by default their proportions."""
    if given is None:
        return counts / counts.sum()
    if len(present) == len(given):
        return given
    if not given[present].any():
        raise FitError("prior gives no weight to any class that has training rows.")
    return given[present] / given[present].sum()


@kernel
def log_of(prior: Floats) -> Floats:
    """Compiled, so that a prior of 0 raises no warning."""
    logs = np.empty(len(prior))
    for group in range(len(prior)):
        logs[group] = np.log(prior[group])
    return logs


def normalised(scores: Floats) -> Floats:
    """Posteriors from n × K logs of prior times density."""
    posterior = np.empty(scores.shape)
    if not _softmax(scores, posterior):
        raise FitError(
            "A row lies too far from every class for its density to be computed. Check its values."
        )
    return posterior


@kernel
def _softmax(scores: Floats, posterior: Floats) -> bool:
    for row in range(len(scores)):
        top, total = -np.inf, 0.0
        for group in range(scores.shape[1]):
            top = max(top, scores[row, group])
        for group in range(scores.shape[1]):
            posterior[row, group] = np.exp(scores[row, group] - top)
            total += posterior[row, group]
        if not total >= 1:
            return False
        for group in range(scores.shape[1]):
            posterior[row, group] /= total
    return True


@dataclass(frozen=True, eq=False)
class BayesRule(Model):
    """A classifier by largest posterior. Of the task's `class_count` classes it knows those in `present`."""

    class_count: int
    present: Ints
    prior: Floats

    def log_scores(self, values: Floats) -> Floats:
        """The log of prior times density for each row and each class present, up to a constant in a row."""
        raise NotImplementedError

    def decide(self, values: Floats, stream: Stream, probabilities: bool) -> tuple[Ints, Floats]:
        """Classes and posteriors, among those present. Near ties are drawn, as MASS draws them."""
        posterior = normalised(self.log_scores(values))
        return stream.max_col(posterior), posterior

    def predict(self, x: Features, stream: Stream) -> Array:
        return self.present[self.decide(x.values, stream, probabilities=False)[0]]

    def posterior(self, x: Features, stream: Stream) -> Floats:
        posterior = np.zeros((len(x), self.class_count))
        posterior[:, self.present] = self.decide(x.values, stream, probabilities=True)[1]
        return posterior


def record(result: GridPredictions, position: int, present: Ints, decision: tuple[Ints, Floats]) -> None:
    """Enter one candidate's classes and posteriors, which cover only the classes present."""
    result.predicted[position] = present[decision[0]]
    if result.posterior is not None:
        result.posterior[position][:, present] = decision[1]


def squared_distances(values: Floats, means: Floats, axes: Floats | None, weights: Floats) -> Floats:
    """G × n × K weighted sums of squares of each row's offset from each class mean, along the class's axes.

    `axes` is K × p × p, or None for the columns themselves; `weights` is K × p × G. Either may have
    1 in place of K, if the classes share it.
    """
    distances = np.empty((weights.shape[2], len(values), len(means)))
    step = max(256, 2**15 // means.size)
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, len(values), step):
            along = values[start : start + step] - means[:, None]
            if axes is not None:
                along = along @ axes
            along *= along
            distances[:, start : start + step] = (along @ weights).T
    return distances


@dataclass(frozen=True, eq=False)
class QuadraticRule(BayesRule):
    """Normal classes. `scaling[k]` turns offsets from `means[k]` into independent standard normals."""

    means: Floats
    scaling: Floats
    log_determinants: Floats

    def log_scores(self, values: Floats) -> Floats:
        distances = squared_distances(values, self.means, self.scaling, np.ones((*self.means.shape, 1)))[0]
        return normal_scores(distances, self.log_determinants, self.prior, values.shape[1])


def normal_scores(distances: Floats, log_determinants: Floats, prior: Floats, columns: int) -> Floats:
    """The log of prior times normal density, from n × K squared Mahalanobis distances."""
    return log_of(prior) - 0.5 * (distances + (log_determinants + columns * LOG_TWO_PI))


def untuned_predictions(
    rule: BayesRule, split: Split, grid: Grid, stream_of: StreamOf, probabilities: bool
) -> GridPredictions:
    """`predict_grid` for a family with nothing to tune, whose one rule serves every candidate."""
    result = GridPredictions.blank(split, len(grid), probabilities)
    for position in range(len(grid)):
        decision = rule.decide(split.test.values, stream_of(position), probabilities)
        record(result, position, rule.present, decision)
    return result
