"""What a call was given, beyond its data and settings, so that R can repeat it."""

import copy
from dataclasses import dataclass
from typing import Any

from rstack.core.arrays import Array
from rstack.rbase.stream import Stream


@dataclass(frozen=True, eq=False)
class Origin:
    """`state` is the stream's when the call began.

    `arguments` holds the keywords that the user set, under their Python names; `tuneGrid` as a list of rows.
    """

    state: Array
    arguments: dict[str, Any]
    seconds: float = 0.0

    @classmethod
    def at(cls, stream: Stream, arguments: dict[str, Any]) -> "Origin":
        return cls(stream.state.copy(), copy.deepcopy(arguments))
