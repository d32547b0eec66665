"""Summary functions: caret's own, which score all candidates at once, and a user's."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arguments import check_choice, listing, public
from rstack.errors import InputError
from rstack.metrics.held_out import HeldOut
from rstack.metrics.pairs import read_summary_data
from rstack.metrics.scorers import SCORERS, Scores


@dataclass(frozen=True)
class Summary:
    """One of caret's summary functions. Give it to `trainControl(summaryFunction=)`, or call it."""

    name: str

    @property
    def needs_probabilities(self) -> bool:
        return SCORERS[self.name].needs_probabilities

    @public
    def __call__(self, data: Any, lev: Sequence[Any] | None = None, model: str | None = None) -> pd.Series:
        """Score the columns `obs` and `pred` of `data`, and its probabilities: a column for each of `lev`."""
        return self.named_scores(read_summary_data(data, lev, model))

    def named_scores(self, held_out: HeldOut) -> pd.Series:
        names, scores = self.score(held_out)
        return pd.Series(scores[0], index=_index_of(tuple(names)).view(), copy=False)

    def score(self, held_out: HeldOut) -> Scores:
        self.check_outcome(held_out.labels)
        if self.needs_probabilities and held_out.posterior is None:
            raise InputError(
                f"{self.name} needs a column of probabilities for each class ({listing(held_out.labels)}). "
                "In train, set trainControl(classProbs=True)."
            )
        return SCORERS[self.name].score(held_out)

    def check_outcome(self, labels: Sequence[Any]) -> None:
        """Refuse an outcome with these classes (none in a regression) if it cannot be scored."""
        outcome = SCORERS[self.name].outcome
        if outcome != "anything" and not len(labels):
            raise InputError(
                f"{self.name} scores {outcome}, but the outcome is numeric. "
                "Use defaultSummary, or make the outcome a factor."
            )
        if outcome == "two classes" and len(labels) != 2:
            raise InputError(
                f"{self.name} scores two classes, but the outcome has {len(labels)}: {listing(labels)}. "
                "Use multiClassSummary."
            )


@dataclass(frozen=True)
class UserSummary(Summary):
    """A user's `function(data, lev, model)`, called once for each candidate."""

    function: Callable[..., Any]

    @property
    def needs_probabilities(self) -> bool:
        return False

    def check_outcome(self, labels: Sequence[Any]) -> None:
        """Only the function itself knows what it can score."""

    def score(self, held_out: HeldOut) -> Scores:
        rows = [self._score_one(held_out, candidate) for candidate in range(len(held_out.predicted))]
        for row in rows:
            if row.keys() != rows[0].keys():
                raise InputError(
                    f"The summary function {self.name} returned {listing(rows[0])} and then {listing(row)}. "
                    "Return the same names each time, with NaN for a metric that has no value."
                )
        return tuple(rows[0]), np.array([[row[name] for name in rows[0]] for row in rows])

    def _score_one(self, held_out: HeldOut, candidate: int) -> dict[str, float]:
        try:
            returned = self.function(
                held_out.frame(candidate), list(held_out.labels) or None, held_out.method
            )
        except KeyError as error:
            if held_out.posterior is None and any(label in error.args for label in held_out.labels):
                raise InputError(
                    f"The summary function {self.name} reads the probabilities of {error}. "
                    "Set trainControl(classProbs=True)."
                ) from error
            raise
        return self._metrics(returned)

    def _metrics(self, returned: Any) -> dict[str, float]:
        pairs = list(returned.items()) if isinstance(returned, Mapping | pd.Series) else []
        names = [name for name, _ in pairs]
        if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
            found = f"the names {listing(names)}" if names else repr(returned)[:60]
            raise InputError(
                f"The summary function {self.name} must return a dict or Series with a distinct name for "
                f"each metric, such as {{'Error': 0.1}}; it returned {found}."
            )
        return {name: self._number(name, value) for name, value in pairs}

    def _number(self, name: str, value: Any) -> float:
        if value is None or value is pd.NA:
            return np.nan
        if not isinstance(value, Real | np.bool_):
            raise InputError(
                f"The summary function {self.name} must return one number for {name!r}, "
                f"not a {type(value).__name__}."
            )
        return float(value)


@functools.lru_cache(maxsize=32)
def _index_of(names: tuple[str, ...]) -> pd.Index:
    """Building an index of text takes longer than scoring a few hundred rows."""
    return pd.Index(names)


def as_summary(function: Any) -> Summary:
    """`summaryFunction` as a `Summary`: a built-in one, the name of one, or a user's function."""
    if isinstance(function, Summary):
        return function
    if isinstance(function, str):
        return Summary(check_choice("summaryFunction", function, SCORERS))
    try:
        inspect.signature(function).bind("data", "lev", "model")
    except (TypeError, ValueError):
        raise InputError(
            f"summaryFunction must be one of {', '.join(SCORERS)}, or a function of (data, lev, model); "
            f"{function!r} is neither."
        ) from None
    return UserSummary(getattr(function, "__name__", type(function).__name__), function)
