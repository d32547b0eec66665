"""Telling the user which candidates could not be fitted, and why."""

from collections.abc import Sequence

import numpy as np

from rstack.core.arrays import Ints
from rstack.core.notices import warn
from rstack.errors import FitError
from rstack.models.family import Grid
from rstack.tuning.grid import candidate_text


def report_failures(method: str, grid: Grid, failures: Sequence[dict[int, str]]) -> Ints:
    """Count each candidate's failed resamples and say why they failed. If all did, that is the error."""
    counts = np.zeros(len(grid), dtype=np.int64)
    causes: dict[int, str] = {}
    for failed in failures:
        for position, cause in failed.items():
            counts[position] += 1
            causes.setdefault(position, cause)
    if (counts == len(failures)).all():
        raise FitError(
            f"{method} failed on every resample. {' '.join(list(dict.fromkeys(causes.values()))[:3])}"
        )
    lines = [
        f"{', '.join(candidate_text(grid[position])) or method}: {counts[position]} of {len(failures)}. {cause}"
        for position, cause in sorted(causes.items())
    ]
    if lines:
        more = [f"... and {len(lines) - 10} more candidates."] if len(lines) > 10 else []
        warn(
            "\n  ".join(
                [f"{method} failed on some resamples, which its averages leave out:", *lines[:10], *more]
            )
        )
    return counts
