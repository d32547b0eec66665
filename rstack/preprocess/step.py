"""What every fitted preprocessing step is."""

from dataclasses import dataclass
from typing import Self

from rstack.core.arrays import Bools
from rstack.core.features import Features
from rstack.preprocess.options import Options


@dataclass(frozen=True, eq=False)
class Step:
    """A transformation of the numeric columns. NaN passes through, unless the step imputes."""

    @classmethod
    def fit(cls, x: Features, complete: Bools, options: Options) -> Self:
        """`complete` marks the rows that lacked no cell before any imputation, in a factor either."""
        return cls()

    def apply(self, x: Features) -> Features:
        raise NotImplementedError

    def treated(self, x: Features) -> tuple[str, ...]:
        """Those of its columns that caret's reports count."""
        return x.names
