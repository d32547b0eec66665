"""How a fit was called, so that R can repeat the call."""

import copy
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arrays import Array
from rstack.core.notices import differences_so_far
from rstack.rbase.stream import Stream


@dataclass(frozen=True, eq=False)
class Origin:
    """`seed` and `state` are the stream's when the call began; `arguments` the keywords that the user set."""

    function: str
    arguments: dict[str, Any]
    seed: int
    state: Array
    seconds: float = 0.0
    differences: tuple[str, ...] = ()

    @classmethod
    def at(cls, stream: Stream, function: str, arguments: Mapping[str, Any]) -> "Origin":
        kept = {name: _own(value) for name, value in arguments.items() if value is not None}
        return cls(function, kept, stream.seed, stream.state.copy())

    def after(self, started: float) -> "Origin":
        """With the time since `started` added, and the differences from R that the call has met."""
        return replace(
            self, seconds=self.seconds + time.perf_counter() - started, differences=differences_so_far()
        )

    def stream(self) -> Stream:
        return Stream(self.state.copy(), self.seed)


def _own(value: Any) -> Any:
    if isinstance(value, pd.Series | pd.Index | pd.Categorical) or (
        isinstance(value, np.ndarray) and value.dtype.hasobject
    ):
        return value.tolist()
    return copy.deepcopy(value)
