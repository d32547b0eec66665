"""Clocks, generated data and the printed tables."""

import time
import tracemalloc
import warnings

import numpy as np
import pandas as pd

from rstack.rbridge.session import run

ENOUGH_SECONDS = 0.5
MOST_RUNS = 7


def seconds(job):
    """The best of up to seven runs; one that takes half a second is not repeated."""
    times = []
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
    return min(times)


def r_seconds(code, bindings=None, setup=""):
    """The same clock inside R, so that sending the data is not counted."""
    script = f"""
    library(caret); {setup}
    times <- numeric()
    while (length(times) < {MOST_RUNS} && sum(times) < {ENOUGH_SECONDS}) {{
      start <- Sys.time(); {code}
      times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
    }}
    min(times)"""
    return run(script, bindings)[0]


def peak_megabytes(job):
    """Allocations by numpy, numba and Python during the job, beyond what was held before."""
    tracemalloc.start()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def generated(rows, numbers, seed, classes=3, factors=0):
    """Correlated columns and a noisy, partly nonlinear outcome `y`; numeric if `classes` is 0."""
    random = np.random.default_rng(seed)
    x = (random.normal(size=(rows, numbers)) + 0.5 * random.normal(size=(rows, 1))).round(4)
    frame = pd.DataFrame(x, copy=False).add_prefix("x")
    signal = x[:, 0] + x[:, 1] * x[:, 2] + x[:, 3:8] @ random.normal(size=min(numbers, 8) - 3) / 2
    for number in range(factors):
        codes = random.integers(0, 4, rows)
        frame[f"f{number}"] = pd.Categorical.from_codes(codes, list("abcd"))
        signal += random.normal(size=4)[codes] / 2
    signal += random.normal(size=rows) / 2
    frame["y"] = pd.qcut(signal, classes, list("pqrst"[:classes])).as_unordered() if classes else signal
    return frame


def cell(value):
    if isinstance(value, str):
        return value
    return "–" if value is None or np.isnan(value) else f"{float(f'{value:.3g}'):,.10g}"


def print_row(*cells):
    print("| " + " | ".join(map(cell, cells)) + " |", flush=True)


def print_header(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def geometric_mean(ratios):
    return float(np.exp(np.nanmean(np.log(np.array(ratios, dtype=float)))))
