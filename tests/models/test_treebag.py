import numpy as np
import pytest

import rstack as rs
from r_reference.datasets import load
from rstack.rbase.stream import Stream


def _bagged(data, **arguments):
    return rs.train("y ~ .", data, method="treebag", trControl=rs.trainControl("none"), seed=1, **arguments)


def test_out_of_bag_votes_never_come_from_a_tree_that_saw_the_row():
    data = load("numeric2").assign(y=np.random.default_rng(0).choice(["a", "b"], 240))
    fit = _bagged(data, coob=True)
    assert (fit.predict(data, seed=1) == data["y"]).mean() > 0.97
    assert 0.4 < fit.finalModel.err < 0.6
    assert 0.4 < (fit.finalModel.model.pooled_out_of_bag(Stream.seeded(1)) != fit.data.task.y).mean() < 0.6


def test_weights_are_used_with_a_warning():
    data = load("numeric_regression")
    with pytest.warns(rs.RDifferenceWarning, match="ignores"):
        fit = _bagged(data, weights=np.where(data["y"] > 2, 20.0, 1.0))
    assert fit.predict(data).mean() > _bagged(data).predict(data).mean() + 0.3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nbagg": 0}, "nbagg"),
        ({"ns": 2.5}, "ns"),
        ({"nbagg": 1, "coob": True}, "single tree"),
        ({"control": {"minsplt": 2}}, "minsplit"),
        ({"comb": []}, "comb"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(rs.RStackError, match=message):
        _bagged(load("numeric2"), **arguments)
