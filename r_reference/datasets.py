"""Data for the cross-check. Recorded cases use bundled or generated sets; mlbench's need R."""

import functools

import numpy as np
import pandas as pd

import rstack as rs

MLBENCH = {
    "Sonar": "Class",
    "Glass": "Type",
    "Vehicle": "Class",
    "BostonHousing": "medv",
    "HouseVotes84": "Class",
    "Satellite": "classes",
}


def _generated(n=240):
    """Numbers with ties, three kinds of factor, and a signal that uses them all."""
    random = np.random.RandomState(20)  # numpy keeps this generator's output frozen
    frame = pd.DataFrame(random.normal(size=(n, 3)).round(3), columns=["x1", "x2", "x3"])
    frame["size"] = random.lognormal(1, 0.6, n).round(1)
    frame["colour"] = pd.Categorical(random.choice(["blue", "green", "red", "white"], n))
    frame["sex"] = pd.Categorical(random.choice(["f", "m"], n))
    grades = ["low", "mid", "high"]
    frame["grade"] = pd.Categorical(random.choice(grades, n), grades, ordered=True)
    signal = frame.x1 + 0.8 * frame.x2**2 - 0.2 * frame["size"] + 0.6 * frame.grade.cat.codes
    signal += 1.2 * frame.colour.isin(["green", "white"]) + random.normal(0, 0.8, n)
    return frame, signal


def _mixed(shares=None, labels=None):
    frame, signal = _generated()
    if labels is None:
        return frame.assign(y=signal.round(4))
    return frame.assign(y=pd.qcut(signal, shares, labels).cat.as_unordered())


def _with_holes(frame, columns):
    random = np.random.RandomState(21)
    return frame.assign(
        **{name: frame[name].mask(random.uniform(size=len(frame)) < 0.08) for name in columns}
    )


def _numeric(frame):
    return frame.drop(columns=["colour", "sex", "grade"])


_MAKERS = {
    "iris": lambda: rs.data("iris"),
    "wine": lambda: rs.data("wine"),
    "breast_cancer": lambda: rs.data("breast_cancer"),
    "diabetes": lambda: rs.data("diabetes"),
    # Levels are out of alphabetical order on purpose, and classes are unbalanced.
    "mixed2": lambda: _mixed([0, 0.3, 1], ["yes", "no"]),
    "mixed3": lambda: _mixed([0, 0.25, 0.6, 1], ["small", "Medium", "large"]),
    "mixed5": lambda: _mixed([0, 0.15, 0.35, 0.6, 0.8, 1], ["e", "d", "c", "b", "a"]),
    "mixed_regression": _mixed,
    "numeric2": lambda: _numeric(load("mixed2")),
    "numeric3": lambda: _numeric(load("mixed3")),
    "numeric_regression": lambda: _numeric(load("mixed_regression")),
    "holes2": lambda: _with_holes(load("numeric2"), ["x1", "size"]),
    "mixed_holes3": lambda: _with_holes(load("mixed3"), ["x1", "size", "colour"]),
    "holes_regression": lambda: _with_holes(load("numeric_regression"), ["x1", "size"]),
}


def _from_mlbench(name):
    from rstack.rbridge.session import run

    found = run(f"data({name}, package='mlbench'); list(as.list({name}), lapply({name}, levels))")
    columns = {
        column: pd.Categorical(values, found[1][column]) if found[1][column] else pd.array(values, float)
        for column, values in found[0].items()
    }
    columns[MLBENCH[name]] = columns.pop(MLBENCH[name])
    return pd.DataFrame(columns)


@functools.cache
def _cached(name):
    return _from_mlbench(name) if name in MLBENCH else _MAKERS[name]()


def load(data):
    """A set by name, or from a function that makes one. The outcome is the last column."""
    return data() if callable(data) else _cached(data).copy()
