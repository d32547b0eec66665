"""`read_data` beside `pandas.read_csv`, both on every core."""

import os
import tempfile
import timeit
from pathlib import Path

import pandas as pd
import pyarrow

import rstack as rs
from benchmarks.timing import generated, print_header, print_row


def run(options):
    pyarrow.set_cpu_count(os.cpu_count())  # pandas reads on every core, whatever OMP_NUM_THREADS says
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        generated(650_000, 20, options.seed, factors=2).to_csv(path, index=False)
        title = f"Reading a CSV file of {path.stat().st_size / 1e6:.0f} MB"
        ours, theirs = (
            timeit.repeat(lambda f=f: f(path), number=1, repeat=7) for f in (rs.read_data, pd.read_csv)
        )
    print_header(title, "read", "read_data, s", "pandas.read_csv, s", "ratio")
    print_row("first in the process", ours[0], theirs[0], ours[0] / theirs[0])
    print_row("best of seven", min(ours), min(theirs), min(ours) / min(theirs))
