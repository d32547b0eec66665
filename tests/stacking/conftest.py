import numpy as np
import pandas as pd
import pytest

import rstack as rs


@pytest.fixture
def iris():
    return rs.data("iris")


@pytest.fixture
def five_folds():
    """Row i is held out in fold i mod 5."""
    rows = np.arange(150)
    return rs.trainControl(method="cv", index=[rows[rows % 5 != fold] for fold in range(5)])


@pytest.fixture
def noise():
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(size=(200, 4)), columns=list("abcd")).assign(y=["u", "v"] * 100)


@pytest.fixture
def untidy():
    """Holes, a constant column, an empty one, a level of one row, an order, and a class of two rows."""
    random = np.random.default_rng(1)
    n = 90
    x = random.normal(size=n)
    return pd.DataFrame(
        {
            "x": x,
            "gappy": np.where(random.uniform(size=n) < 0.3, np.nan, x + random.normal(size=n)),
            "constant": 1.0,
            "empty": np.nan,
            "colour": ["rare", *random.choice(["red", "blue", None], n - 1)],
            "grade": pd.Categorical(random.choice(["lo", "mid", "hi"], n), ["lo", "mid", "hi"], ordered=True),
            "flag": random.uniform(size=n) < 0.5,
            "y": [*np.where(x[:-2] > 0, "up", "down"), "odd", "odd"],
        },
        index=np.arange(n)[::-1] * 2,
    )
