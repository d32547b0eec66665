"""A case of the cross-check: one job written for both sides, and how their outputs are compared."""

import importlib
import json
import math
import pkgutil
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import rstack as rs
from r_reference import cases, datasets
from r_reference.tolerances import TOLERANCES
from rstack.rbridge.session import run

RECORDINGS = Path(__file__).parent / "recordings"

# Packages that an earlier case attached are detached, since they can mask caret's functions (pls has an R2).
_PRELUDE = """
library(caret)
for (other in setdiff(.packages(), c("base", getOption("defaultPackages"), "methods", "caret", "lattice", "ggplot2")))
  detach(paste0("package:", other), character.only = TRUE, force = TRUE)
icuSetCollate(locale = "en_US")
RNGkind("default", "default", "default")
options(width = 80, digits = 7)
printed <- function(x, ...) paste(capture.output(print(x, ...)), collapse = "\\n")
"""


@dataclass(frozen=True)
class Case:
    """`r` sees `data` and `printed(x)`, and ends in a named list; `python(data)` gives the same as a dict.

    `data` is a name in `datasets`, a function that makes a frame, or None. Frames compare as dicts of
    columns, and matrices as lists of rows; the names of an R vector or matrix are dropped.
    """

    name: str
    data: str | Callable | None
    r: str
    python: Callable
    tolerance: str = "exact"
    method: str | None = None
    """The method of `train`, if the case is a whole script around it."""

    @property
    def live_only(self):
        return self.data in datasets.MLBENCH

    def frame(self):
        return None if self.data is None else datasets.load(self.data)

    def run_r(self):
        return plain(run(_PRELUDE + self.r, {} if self.data is None else {"data": self.frame()}))

    def run_python(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rs.RStackWarning)
            try:
                return plain(self.python(self.frame()))
            finally:
                rs.set_seed(0, sample_kind="Rejection")

    def mismatches(self, ours, theirs):
        limit = TOLERANCES[self.tolerance]
        return [f"{path}: {detail}" for path, gap, detail in gaps(ours, theirs) if gap > limit]


def topics():
    return [module.name for module in pkgutil.iter_modules(cases.__path__)]


def cases_of(topic):
    return importlib.import_module(f"r_reference.cases.{topic}").CASES


def recording_of(topic):
    return json.loads((RECORDINGS / f"{topic}.json").read_text(encoding="utf-8"))


def plain(value):
    """Dicts, lists, numbers, text and None. R has no scalars, so a list of one is its item."""
    if isinstance(value, pd.DataFrame | Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if isinstance(value, str):
        return str(value).rstrip("\n")
    if hasattr(value, "__len__"):
        items = [plain(item) for item in value]
        return items[0] if len(items) == 1 else items
    return None if pd.isna(value) else value


def gaps(ours, theirs, path=""):
    """Yield (path, gap, detail) for each value that differs. Any difference but a numeric one is infinite."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        if list(ours) != list(theirs) and (path or set(ours) != set(theirs)):
            yield path, math.inf, f"keys {list(ours)}, R's {list(theirs)}"
        for key in [key for key in theirs if key in ours]:
            yield from gaps(ours[key], theirs[key], f"{path}/{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for position, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from gaps(*pair, f"{path}[{position}]")
    elif ours != theirs:
        numeric = all(isinstance(value, int | float) and math.isfinite(value) for value in (ours, theirs))
        gap = abs(ours - theirs) / max(1, abs(theirs)) if numeric else math.inf
        yield path, gap, f"ours\n{ours}\nR's\n{theirs}" if isinstance(ours, str) else f"{ours}, R's {theirs}"
