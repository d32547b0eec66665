"""Tuning several learners on shared folds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rstack.core.notices import announce, gathering, warn
from rstack.core.task import Task
from rstack.errors import FitError
from rstack.rbase.random import LARGEST_INTEGER
from rstack.rbase.stream import Stream
from rstack.resampling.schemes import Resamples
from rstack.stacking.library import default_library
from rstack.stacking.member import Member
from rstack.stacking.posteriors import held_out_means
from rstack.stacking.scores import WithProperScores, is_maximized
from rstack.stacking.specs import ModelSpec
from rstack.tuning.control import TrainControl
from rstack.tuning.metric import chosen_metric, metric_names
from rstack.tuning.plan import warn_of_absent_classes
from rstack.tuning.result import TrainResult
from rstack.tuning.train import train_on
from rstack.tuning.training_data import TrainingData
from rstack.tuning.workers import run_all


@dataclass(frozen=True, eq=False)
class Panel:
    """Learners, with the settings and the metric that tune them all."""

    members: dict[str, Member]
    control: TrainControl
    metric: str

    @classmethod
    def of(
        cls,
        specs: Mapping[str, ModelSpec] | None,
        data: TrainingData,
        control: TrainControl,
        metric: str | None,
    ) -> "Panel":
        """With no `specs`, the default library. Whatever is wrong with the call is refused here."""
        control = scoring_control(control, data.task)
        chosen = default_library(data.task) if specs is None else specs
        members = {name: Member.of(name, spec, data.task, control) for name, spec in chosen.items()}
        return cls(members, control, scoring_metric(metric, control, data))

    def fit(
        self, data: TrainingData, resamples: Resamples, stream: Stream, n_jobs: int = 1
    ) -> tuple[dict[str, TrainResult], dict[str, str]]:
        """The learners that could be fitted, and why each of the others could not."""
        warn_of_absent_classes(data.task, resamples)
        workers = n_jobs if self.control.allowParallel else 1
        # Whole learners make the better jobs, since their final fits run side by side too.
        across, within = (workers, 1) if len(self.members) > _worker_count(workers) else (1, workers)
        seeds = stream.sample(LARGEST_INTEGER, len(self.members), replace=True)
        job = _Fitting(self, data, resamples, [stream.spawn(seed) for seed in seeds], within)
        outcomes = dict(zip(self.members, run_all(job, len(self.members), across, "learners"), strict=True))
        left_out = {name: cause for name, cause in outcomes.items() if isinstance(cause, str)}
        if len(left_out) == len(outcomes):
            causes = " ".join(f"{name}: {cause}" for name, cause in list(left_out.items())[:3])
            raise FitError(f"No learner could be fitted. {causes}")
        return {name: fit for name, fit in outcomes.items() if not isinstance(fit, str)}, left_out


def warn_of_left_out(left_out: Mapping[str, str]) -> None:
    for name, cause in left_out.items():
        warn(f"The learner {name!r} is left out. {cause}")


def scoring_control(control: TrainControl, task: Task) -> TrainControl:
    """The settings with what stacking needs: held-out predictions and, for classes, proper scores."""
    saved = "all" if control.savePredictions == "all" else "final"
    control = replace(control, savePredictions=saved, returnData=True, classProbs=not task.is_regression)
    if task.is_regression:
        return control
    return replace(control, summaryFunction=WithProperScores.of(control.summaryFunction))


def scoring_metric(metric: str | None, control: TrainControl, data: TrainingData) -> str:
    if metric is None and not data.task.is_regression:
        return "Brier"
    return chosen_metric(metric, metric_names(control, data, "stack", Stream.seeded(0)), data.task)


@dataclass(frozen=True, eq=False)
class _Fitting:
    panel: Panel
    data: TrainingData
    resamples: Resamples
    streams: list[Stream]
    n_jobs: int

    def __call__(self, number: int) -> TrainResult | str:
        member = list(self.panel.members.values())[number]
        with gathering() as notices:
            try:
                fit = self._tuned(member, self.streams[number].copy())
                held_out_means(fit)  # raises if some row was never predicted
            except FitError as error:
                return str(error)
        # That a candidate of the stack's own choosing failed somewhere is no concern of the user's.
        if member.is_customised:
            announce(notices)
        return fit

    def _tuned(self, member: Member, stream: Stream) -> TrainResult:
        control, metric = self.panel.control, self.panel.metric
        try:
            grid = member.grid(self.data.task, min(self.resamples.train_sizes()), control.search)
            settings = (control, grid, member.spec.tuneLength, metric, is_maximized(metric))
            return train_on(member.learner, self.data, *settings, stream, self.n_jobs, self.resamples)
        except np.linalg.LinAlgError as error:
            raise FitError(f"Its linear algebra failed: {error}.") from error


def _worker_count(n_jobs: int) -> int:
    if n_jobs > 0:
        return n_jobs
    from joblib import effective_n_jobs

    return effective_n_jobs(n_jobs)
