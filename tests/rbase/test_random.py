import pickle

import numpy as np
import pytest

import rstack as rs
from rstack.rbase.stream import Stream


def test_R10_a_bare_number_is_refused_with_both_readings():
    with pytest.raises(ValueError, match=r"range\(2\).*range\(1, 2 \+ 1\)"):
        rs.sample(2, 10, True, prob=[0.7, 0.3])


def test_R9_minus_is_the_other_rows_or_an_error(iris):
    rows = rs.createDataPartition(iris["Species"], p=0.8, list=False)
    assert sorted([*iris.iloc[rows].index, *iris.iloc[-rows].index]) == list(range(150))
    assert (-pickle.loads(pickle.dumps(rows))).tolist() == (-rows).tolist()
    folds = rs.createFolds(iris["Species"], 3)
    assert (-np.concatenate([folds[0], folds[1]])).tolist() == folds[2].tolist()
    assert type(rows + 1) is np.ndarray
    with pytest.raises(rs.RStackError, match="setdiff1d"):
        iris.iloc[-np.sort(rs.sample(range(150), 120))]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rs.sample([1, 2], 3), "replace=True"),
        (lambda: rs.sample([1, 2], prob=[1]), "one for each"),
        (lambda: rs.sample([1, 2], prob=[1, 0]), "2 positive"),
        (lambda: rs.runif(-1), "n must"),
        (lambda: rs.rnorm(1, sd=-1), "sd"),
        (lambda: rs.set_seed(2**31), "seed"),
        (lambda: rs.set_seed(1, sample_kind="rounding"), "Did you mean 'Rounding'"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(rs.RStackError, match=message):
        call()


@pytest.mark.parametrize("count", [0, 1, 623, 624, 625, 5000])
def test_a_stream_knows_how_far_it_is_from_its_seed(count):
    stream = Stream.seeded(5)
    stream.uniform(count)
    assert stream.draws_since_seeding() == count
