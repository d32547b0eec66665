"""The qda and rda figures of section 7.4 of the book at github.com/ranalytics/data-mining."""

import pandas as pd
import pytest

import rstack as rs

PETALS = "Species ~ Petal.Length + Petal.Width"


@pytest.fixture
def iris():
    yield rs.data("iris")
    rs.set_seed(0, sample_kind="Rejection")


def as_in_the_book(formula, iris, method, **arguments):
    """Its caret drew the folds straight from the seed, with the sampler of R before 3.6."""
    rs.set_seed(123, sample_kind="Rounding")
    control = rs.trainControl(method="cv", index=rs.createFolds(iris["Species"], 10, returnTrain=True))
    return rs.train(formula, iris, method=method, trControl=control, **arguments)


def test_qda_confusion_on_the_petals(iris):
    table = pd.crosstab(iris["Species"], rs.qda(PETALS, iris).predict())
    assert table.to_numpy().tolist() == [[50, 0, 0], [0, 49, 1], [0, 2, 48]]


@pytest.mark.parametrize("formula", [PETALS, "Species ~ ."])
def test_qda_by_ten_folds(iris, formula):
    results = as_in_the_book(formula, iris, "qda").results
    assert results[["Accuracy", "Kappa"]].round(7).to_numpy().tolist() == [[0.9733333, 0.96]]


def test_rda_on_the_default_grid(iris):
    fit = as_in_the_book("Species ~ .", iris, "rda")
    expected = [0.9733333, 0.98, 0.98, 0.9666667, 0.9666667, 0.96, 0.9133333, 0.92, 0.92]
    assert fit.results["Accuracy"].round(7).tolist() == expected
    assert fit.bestTune.to_dict("records") == [{"gamma": 0, "lambda": 1}]


def test_rda_on_the_finer_grid(iris):
    grid = rs.expand_grid({".lambda": [i / 10 for i in range(1, 6)], ".gamma": [i / 50 for i in range(1, 6)]})
    fit = as_in_the_book("Species ~ .", iris, "rda", tuneGrid=grid)
    assert (fit.predict(iris) == iris["Species"]).sum() == 147
